//! Runs one match in every way that must give the same answer.

use std::ops::ControlFlow;

use surmise_regexp::ir::Pattern;
use surmise_regexp::{Flags, MatchError, Regex, Scratch, Text};

/// Patterns that take longer than this are exponential, and are given up.
const STEP_BUDGET: usize = 1_000_000;

/// The capture offsets, after checking that they depend on neither optimization nor encoding.
pub fn captures(pattern: &Pattern, subject: &[u16], start: usize) -> Result<Option<Vec<u32>>, MatchError> {
    let mut scratch = Scratch::new();
    let mut run = |regex: &Regex, subject: Text<'_>| {
        let mut captures = vec![0; 2 * regex.group_count()];
        let mut spent = 0;
        let mut poll = |steps| {
            spent += steps;
            if spent > STEP_BUDGET { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        let execute = if regex.flags().contains(Flags::STICKY) { Regex::match_at } else { Regex::search };
        Ok(execute(regex, subject, start, &mut captures, &mut scratch, &mut poll)?.map(|_| captures))
    };
    let (plain, optimized) = (Regex::unoptimized(pattern), Regex::from_pattern(pattern));
    let expected = run(&plain, subject.into())?;
    assert_eq!(run(&optimized, subject.into())?, expected, "optimized");
    if let Ok(latin1) = subject.iter().map(|&unit| u8::try_from(unit)).collect::<Result<Vec<_>, _>>() {
        assert_eq!(run(&optimized, Text::Latin1(&latin1))?, expected, "Latin-1");
    }
    Ok(expected)
}

pub fn utf16(text: &str) -> Vec<u16> {
    text.encode_utf16().collect()
}
