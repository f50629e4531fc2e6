//! Settings of the optimizing tier that serve tests and fuzzers.

use std::num::NonZeroU32;

/// Changes when and how code is optimized, and never what a script computes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tuning {
    /// How many calls, or about as many iterations, make a function hot. `None` leaves it to the mode.
    pub warm_up: Option<u32>,
    /// Whether optimized code may take over a running frame.
    pub osr: bool,
    /// Whether code that never ran is left out.
    pub prunes: bool,
    /// Under deopt stress, every nth guard leaves. `None` varies the gaps, so that no loop's period hides a guard.
    pub exit_period: Option<NonZeroU32>,
    /// Every nth instruction is compiled as if it had guessed wrong before, and a quarter of those without any bet.
    pub distrust_period: Option<NonZeroU32>,
}

impl Default for Tuning {
    fn default() -> Tuning {
        Tuning { warm_up: None, osr: true, prunes: true, exit_period: None, distrust_period: None }
    }
}
