//! The optimized matcher finds what plain backtracking finds. The input is three lines: flags, pattern and subject.
#![no_main]

use std::ops::ControlFlow;

use libfuzzer_sys::fuzz_target;
use surmise_regexp::ir::Pattern;
use surmise_regexp::{Flags, Regex, Scratch, Text, UNMATCHED, validate};

const STEP_BUDGET: usize = 200_000;

/// The offsets of the groups, unless the search was given up.
fn captures(regex: &Regex, subject: Text) -> Option<Vec<u32>> {
    let mut captures = vec![UNMATCHED; 2 * regex.group_count()];
    let mut spent = 0;
    let mut poll = |steps| {
        spent += steps;
        if spent > STEP_BUDGET { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    regex.search(subject, 0, &mut captures, &mut Scratch::new(), &mut poll).ok()?;
    Some(captures)
}

fuzz_target!(|text: &str| {
    let lines: Vec<Vec<u16>> = text.splitn(3, '\n').map(|line| line.encode_utf16().collect()).collect();
    let [flags, source, subject] = &lines[..] else { return };
    let Ok(flags) = Flags::parse(&flags[..]) else { return };
    let validity = validate(&source[..], flags);
    let Ok(pattern) = Pattern::parse(&source[..], flags) else { return };
    validity.expect("a pattern that compiles is valid");

    let Some(expected) = captures(&Regex::unoptimized(&pattern), Text::Utf16(subject)) else { return };
    let optimized = Regex::from_pattern(&pattern);
    let narrow: Option<Vec<u8>> = subject.iter().map(|&unit| unit.try_into().ok()).collect();
    let subjects = [Some(Text::Utf16(subject)), narrow.as_deref().map(Text::Latin1)];
    for found in subjects.into_iter().flatten().filter_map(|subject| captures(&optimized, subject)) {
        assert_eq!(found, expected);
    }
});
