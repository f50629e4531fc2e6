//! Leaving optimized code through guards that hold, so that frame states get used. The code stays, and nothing is
//! blamed.

use std::cell::Cell;

/// The gaps between such exits take every length up to this prime, so that no loop's period hides a guard.
const LONGEST_GAP: u32 = 251;
const STRIDE: u32 = 97;

pub(crate) struct Stress {
    /// The guards that are still to be passed. Only code that was compiled under stress counts them.
    countdown: Cell<u32>,
    gap: Cell<u32>,
    /// How many of these exits have not returned yet.
    nesting: Cell<u32>,
}

impl Default for Stress {
    fn default() -> Stress {
        Stress { countdown: Cell::new(STRIDE), gap: Cell::new(STRIDE), nesting: Cell::new(0) }
    }
}

impl Stress {
    pub fn countdown_address(&self) -> usize {
        self.countdown.as_ptr() as usize
    }

    pub fn is_due(&self) -> bool {
        self.countdown.get() == 0
    }

    /// A resumed loop enters the code again, deeper in the native stack, so the gaps double with each level.
    pub fn leave<T>(&self, resume: impl FnOnce() -> T) -> T {
        let (gap, nesting) = ((self.gap.get() + STRIDE) % LONGEST_GAP, self.nesting.get());
        self.gap.set(gap);
        self.countdown.set((gap + 1).saturating_mul(2u32.saturating_pow(nesting)));
        self.nesting.set(nesting + 1);
        let result = resume();
        self.nesting.set(nesting);
        self.countdown.set(gap + 1);
        result
    }
}
