//! The parts of matching that only read the subject.

use std::ops::Range;

use crate::case::FOLDS_INTO_ASCII;
use crate::charset::{LINE_TERMINATORS, WORD};
use crate::ir::{Assertion, Direction, Folding};
use crate::text::{Unit, char_after, splits_pair};

#[inline(always)]
fn is_in(ranges: &[(u32, u32)], unit: u32) -> bool {
    ranges.iter().fold(false, |found, &(first, last)| found | (first..=last).contains(&unit))
}

#[inline(always)]
pub(super) fn holds<U: Unit>(assertion: Assertion, subject: &[U], position: usize) -> bool {
    let before = || subject.get(position.wrapping_sub(1)).map(|&unit| unit.into());
    let after = || subject.get(position).map(|&unit| unit.into());
    match assertion {
        Assertion::Start => position == 0,
        Assertion::End => position == subject.len(),
        Assertion::LineStart => before().is_none_or(|unit| is_in(LINE_TERMINATORS, unit)),
        Assertion::LineEnd => after().is_none_or(|unit| is_in(LINE_TERMINATORS, unit)),
        Assertion::WordBoundary { negated, folded } => {
            let is_word =
                |unit| is_in(WORD, unit) || U::WIDE && folded && FOLDS_INTO_ASCII.iter().any(|fold| fold.0 == unit);
            (before().is_some_and(is_word) != after().is_some_and(is_word)) != negated
        }
    }
}

/// Matches the text of `captured` again, and returns the position on its other side.
#[inline(never)]
pub(super) fn repeat_capture<U: Unit>(
    subject: &[U],
    captured: Range<usize>,
    position: usize,
    direction: Direction,
    folding: Option<Folding>,
    unicode: bool,
) -> Option<usize> {
    let original = &subject[captured];
    // Case folding never changes a character's length in UTF-16.
    let (copy, next) = match direction {
        Direction::Forward => (subject[position..].get(..original.len())?, position + original.len()),
        Direction::Backward => {
            let start = position.checked_sub(original.len())?;
            (&subject[start..position], start)
        }
    };
    let same = original == copy
        || folding.is_some_and(|folding| folded(original, folding, unicode).eq(folded(copy, folding, unicode)));
    (same && !(unicode && splits_pair(subject, next))).then_some(next)
}

fn folded<U: Unit>(text: &[U], folding: Folding, unicode: bool) -> impl Iterator<Item = u32> {
    std::iter::successors(char_after(text, 0, unicode), move |&(_, next)| char_after(text, next, unicode))
        .map(move |(character, _)| folding.canonical(character))
}
