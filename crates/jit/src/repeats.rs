//! A check for debug builds: a deoptimization must teach the optimizer something.
//!
//! The interpreter usually widens the feedback of the instruction that failed. Where it does not, the count of the
//! instruction's failures does, up to a limit. Code that comes out the same beyond that would fail for ever.

use surmise_deopt::Exit;
use surmise_events::DeoptReason;
use surmise_optimizer::{Graph, MAX_FAILURES};
use surmise_runtime::Position;

/// Tells one compilation's bets from another's. Zero in a release build.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Bets(u64);

impl Bets {
    pub fn of(graph: &Graph) -> Bets {
        Bets(if cfg!(debug_assertions) { graph.fingerprint() } else { 0 })
    }
}

/// The latest code of a function that failed where failures no longer count.
#[derive(Default)]
pub(crate) struct LastLoss(Option<(Bets, DeoptReason, surmise_events::Site)>);

impl LastLoss {
    /// # Safety
    /// The exit has just been blamed, and its contexts are still pinned.
    pub unsafe fn note(&mut self, bets: Bets, exit: &Exit) {
        // SAFETY: the caller's promise.
        let Position { context, pc } = unsafe { exit.origin.position() };
        let is_beyond = || context.failures.iter().any(|failure| failure.0 == pc && failure.1.count > MAX_FAILURES);
        self.0 = (cfg!(debug_assertions) && is_beyond()).then(|| (bets, exit.reason, context.locate(pc)));
    }

    /// # Panics
    /// If new code makes the same bets.
    pub fn check(&self, bets: Bets) {
        if let Some((_, reason, site)) = self.0.as_ref().filter(|loss| loss.0 == bets) {
            panic!("recompiled from unchanged feedback after a deoptimization in {site}: {reason}");
        }
    }
}
