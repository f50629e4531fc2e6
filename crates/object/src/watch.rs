//! How long work that cannot reach a safepoint learns that the script is to be stopped.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use surmise_gc::Interrupt;

/// Work was given up because the script is to be stopped. Whatever it was changing is in a valid state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Abandoned;

/// The reasons for stopping a script that can arise at any moment. Whoever causes one also raises the interrupt.
#[derive(Clone, Debug)]
pub struct Watch {
    interrupt: Arc<Interrupt>,
    pub requested: Arc<AtomicBool>,
    pub deadline: Option<Instant>,
}

impl Watch {
    /// How many items a pass handles between two checks: well under a millisecond's worth if each is cheap, and a
    /// few milliseconds' if each misses the processor's cache.
    pub const PIECE: usize = 1 << 15;

    pub(crate) fn new(interrupt: Arc<Interrupt>) -> Watch {
        Watch { interrupt, requested: Arc::default(), deadline: None }
    }

    pub fn is_requested(&self) -> bool {
        self.requested.load(Ordering::Relaxed)
    }

    pub fn is_overdue(&self) -> bool {
        self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }

    #[inline]
    pub fn says_stop(&self) -> bool {
        self.interrupt.is_raised() && self.has_reason()
    }

    #[cold]
    fn has_reason(&self) -> bool {
        self.is_requested() || self.is_overdue()
    }

    #[inline]
    pub fn check(&self) -> Result<(), Abandoned> {
        if self.says_stop() { Err(Abandoned) } else { Ok(()) }
    }

    /// For a loop that counts its turns: checks once in each [piece](Self::PIECE), and never in a short loop.
    #[inline(always)]
    pub fn check_at(&self, turn: usize) -> Result<(), Abandoned> {
        if turn % Watch::PIECE == Watch::PIECE - 1 { self.check() } else { Ok(()) }
    }

    /// Calls `work` with consecutive parts of `0..len`, until it gives something.
    #[inline(always)]
    pub fn find_in_pieces<T>(
        &self,
        len: usize,
        mut work: impl FnMut(Range<usize>) -> Option<T>,
    ) -> Result<Option<T>, Abandoned> {
        let mut start = 0;
        loop {
            let end = len.min(start + Watch::PIECE);
            let found = work(start..end);
            if found.is_some() || end == len {
                return Ok(found);
            }
            self.check()?;
            start = end;
        }
    }

    /// Calls `work` with consecutive parts of `0..len`.
    #[inline(always)]
    pub fn in_pieces(&self, len: usize, mut work: impl FnMut(Range<usize>)) -> Result<(), Abandoned> {
        self.find_in_pieces(len, |piece| {
            work(piece);
            None::<()>
        })
        .map(drop)
    }
}
