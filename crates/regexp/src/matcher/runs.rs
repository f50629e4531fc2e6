//! Moving along a run of one class. A run may cover the whole subject, so each move polls after every stretch.

use crate::class::Symbol;
use crate::ir::Direction;
use crate::program::Run;
use crate::text::{Unit, char_before, splits_pair};
use crate::{MatchError, Poll};

const STRETCH: u32 = 1 << 18;

/// `Ok` with the position that was wanted, or `Err` with how far the run got.
pub(super) type Reached = Result<usize, usize>;

/// The steps are paid for when the move ends.
#[cold]
fn pause(poll: Poll<'_>) -> Result<(), MatchError> {
    if poll(0).is_break() { Err(MatchError::Interrupted) } else { Ok(()) }
}

impl Run {
    #[inline(always)]
    pub(super) fn may_end<U: Unit>(&self, subject: &[U], position: usize) -> bool {
        self.follow.contains(Symbol::at(subject, position))
    }

    /// Passes over at most `limit` members. Returns the position reached and how many there were.
    #[inline(always)]
    pub(super) fn span<U: Unit>(
        &self,
        subject: &[U],
        mut position: usize,
        limit: u32,
        poll: Poll<'_>,
    ) -> Result<(usize, u32), MatchError> {
        let mut total = 0;
        loop {
            let (end, count) = self.class.span(subject, position, STRETCH.min(limit - total));
            (position, total) = (end, total + count);
            if count < STRETCH {
                return Ok((position, total));
            }
            pause(poll)?;
        }
    }

    /// Passes over the required characters.
    #[inline(always)]
    pub(super) fn required<U: Unit>(
        &self,
        subject: &[U],
        mut position: usize,
        poll: Poll<'_>,
    ) -> Result<Reached, MatchError> {
        for count in 1..=self.min {
            let Some(next) = self.class.step(subject, position, Direction::Forward) else { return Ok(Err(position)) };
            position = next;
            if count.is_multiple_of(STRETCH) {
                pause(poll)?;
            }
        }
        Ok(Ok(position))
    }

    /// The last place before `position`, down to `floor`, at which the run may end.
    #[inline(always)]
    pub(super) fn shrink<U: Unit>(
        &self,
        subject: &[U],
        mut position: usize,
        floor: usize,
        poll: Poll<'_>,
    ) -> Result<Option<usize>, MatchError> {
        loop {
            let mut near = floor.max(position.saturating_sub(STRETCH as usize));
            if U::WIDE && near > floor && splits_pair(subject, near) {
                near -= 1;
            }
            let found = self.shrink_within(subject, position, near);
            if found.is_some() || near == floor {
                return Ok(found);
            }
            position = near;
            pause(poll)?;
        }
    }

    #[inline(always)]
    fn shrink_within<U: Unit>(&self, subject: &[U], mut position: usize, floor: usize) -> Option<usize> {
        if !(U::WIDE && self.class.pairs) {
            let found = subject[floor..position].iter().rposition(|&unit| self.follow.contains(Symbol::of(unit)));
            return found.map(|offset| floor + offset);
        }
        while position > floor {
            position = char_before(subject, position, true)?.1;
            if self.may_end(subject, position) {
                return Some(position);
            }
        }
        None
    }

    /// Takes at least one more character, up to the next place where the run may end.
    #[inline(always)]
    pub(super) fn grow<U: Unit>(
        &self,
        subject: &[U],
        mut position: usize,
        extra: &mut u32,
        poll: Poll<'_>,
    ) -> Result<Reached, MatchError> {
        while *extra > 0
            && let Some(next) = self.class.step(subject, position, Direction::Forward)
        {
            (position, *extra) = (next, *extra - 1);
            if self.may_end(subject, position) {
                return Ok(Ok(position));
            }
            if extra.is_multiple_of(STRETCH) && *extra > 0 {
                pause(poll)?;
            }
        }
        Ok(Err(position))
    }
}
