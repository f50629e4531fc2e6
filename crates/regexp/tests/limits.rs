//! No pattern or subject takes unbounded stack, memory or time away from the host.

use std::ops::{ControlFlow, Range};

use surmise_regexp::{Flags, MatchError, Regex, Scratch, SyntaxError, validate};

type Outcome = Result<Option<Range<usize>>, MatchError>;

fn compile(source: &str) -> Result<Regex, SyntaxError> {
    Regex::new(source.as_bytes(), Flags::UNICODE_SETS)
}

fn search(source: &str, subject: &str, scratch: &mut Scratch, mut budget: usize) -> Outcome {
    compile(source).unwrap().search(subject.as_bytes(), 0, &mut [], scratch, &mut |steps| {
        budget = budget.saturating_sub(steps);
        if budget == 0 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    })
}

#[test]
fn nesting_is_bounded_and_fits_a_small_stack() {
    let nest = |open: &str, close: &str, depth| format!("{}a{}", open.repeat(depth), close.repeat(depth));
    let check = move || {
        for (open, close, depth) in [("(b|", ")?", 4096), ("(?=", ")a", 4096), ("[", "]", 32)] {
            assert_eq!(search(&nest(open, close, depth), "a", &mut Scratch::new(), usize::MAX).map(drop), Ok(()));
            assert_eq!(compile(&nest(open, close, depth + 1)).err(), Some(SyntaxError::TooDeep));
        }
    };
    std::thread::Builder::new().stack_size(256 << 10).spawn(check).unwrap().join().unwrap();
}

#[test]
fn oversized_patterns_are_refused() {
    assert_eq!(compile(&"()".repeat(40_000)).err(), Some(SyntaxError::TooManyCaptures));
    let many_sets = r"\p{L}".repeat(20_000);
    assert_eq!(validate(many_sets.as_bytes(), Flags::UNICODE), Ok(()));
    assert_eq!(compile(&many_sets).err(), Some(SyntaxError::TooLarge));
    assert_eq!(validate(&vec![b'a'; 1 << 24][..], Flags::empty()), Err(SyntaxError::TooLarge));
}

#[test]
fn counted_repetition_is_not_unrolled() {
    let size = |source| compile(source).unwrap().memory_size();
    assert_eq!(size("(?:x{1000000}y){1000000}"), size("(?:x{2}y){2}"));
    assert_eq!(search("(?:){4000000000}", "", &mut Scratch::new(), 1), Ok(Some(0..0)));
}

#[test]
fn an_exponential_match_can_be_interrupted_and_its_scratch_reused() {
    let mut scratch = Scratch::new();
    assert_eq!(search("(a+)+b", &"a".repeat(64), &mut scratch, 100_000), Err(MatchError::Interrupted));
    assert_eq!(search("(a+)+b", "caab", &mut scratch, 100_000), Ok(Some(1..4)));
}

#[test]
fn the_backtrack_stack_is_capped() {
    let outcome = search("(?:ab)*ab$", &"ab".repeat(10_000), &mut Scratch::with_limit(4096), usize::MAX);
    assert_eq!(outcome, Err(MatchError::BacktrackLimit));
}

#[test]
fn simple_loops_use_constant_stack() {
    let subject = "ab".repeat(10_000);
    for source in [".*b", ".*?$", "(?:ab)*$", "(?:ab){10000}", r"(?:[^\\]|\\.)*$"] {
        assert_eq!(search(source, &subject, &mut Scratch::with_limit(64), usize::MAX), Ok(Some(0..20_000)), "{source}");
    }
}

#[test]
fn a_leading_run_is_not_retried_from_each_of_its_characters() {
    let subject = "a".repeat(10_000) + "!";
    for source in [r"\w+$", r"(.*)b", r"a*?\d"] {
        assert_eq!(search(source, &subject, &mut Scratch::new(), 50_000), Ok(None), "{source}");
    }
}

#[test]
fn one_long_run_polls_and_gives_the_same_match() {
    let subject = Vec::from_iter(format!("b{}c", "😀".repeat(300_000)).encode_utf16());
    let whole = Some(0..subject.len());
    for (source, expected) in [("^.*", &whole), ("^.*?c", &whole), ("^.{300001,}c", &whole), ("^.*b", &Some(0..1))] {
        let (regex, mut pauses) = (Regex::new(source.as_bytes(), Flags::UNICODE).unwrap(), 0);
        let poll = &mut |steps| {
            pauses += usize::from(steps == 0);
            std::ops::ControlFlow::Continue(())
        };
        assert_eq!(&regex.search(&subject[..], 0, &mut [], &mut Scratch::new(), poll).unwrap(), expected);
        assert!(pauses > 0, "{source}");
    }
}
