//! Makes optimized code leave when it need not, so that frame states get used.
//!
//! A forced exit goes through a guard that holds; the code stays, and nothing is blamed. A forced invalidation breaks
//! the code's assumptions during one of its calls, as a watchpoint would.

use std::cell::Cell;
use std::num::NonZeroU32;

use surmise_optimizer::Countdowns;

/// Varied gaps between forced exits take every length up to this prime.
const LONGEST_GAP: u32 = 251;
const STRIDE: u32 = 97;

pub(crate) struct Stress {
    /// Only code that was compiled under stress counts these down.
    countdowns: Countdowns,
    period: Option<NonZeroU32>,
    gap: Cell<u32>,
}

impl Stress {
    /// Code lasts longer after each setback, so that a long run is not spent compiling.
    pub fn new(period: Option<NonZeroU32>, setbacks: u32) -> Stress {
        let gap = period.map_or(STRIDE, NonZeroU32::get);
        let calls = gap.saturating_mul(4u32.saturating_pow(setbacks));
        let countdowns = Countdowns { guards: Cell::new(gap), calls: Cell::new(calls) };
        Stress { countdowns, period, gap: Cell::new(gap) }
    }

    pub fn countdown_address(&self) -> usize {
        std::ptr::from_ref(&self.countdowns) as usize
    }

    pub fn is_due(&self) -> bool {
        self.countdowns.guards.get() == 0
    }

    /// Counts down to the next forced exit.
    pub fn rearm(&self) {
        let gap = self.period.map_or_else(|| (self.gap.get() + STRIDE - 1) % LONGEST_GAP + 1, NonZeroU32::get);
        self.gap.set(gap);
        self.countdowns.guards.set(gap);
    }
}
