//! Noting the sites that have given up, so that the code can be reviewed once it has passed them often.

use surmise_deopt::{DeoptReason, Origin};
use surmise_snapshot::Subject;

use super::Builder;
use crate::ir::*;

/// The most places that count down outside loops. As many again may do so inside them.
const MAX_COUNTDOWNS: usize = 4;

/// The instructions that are compiled generically because of what their sites have met.
#[derive(Default)]
pub struct Doubts {
    /// The instructions in question.
    pub sites: Vec<Origin>,
    /// The functions that hold them, and those through which these were inlined.
    pub subjects: Vec<Subject>,
    /// Outside loops, and inside.
    countdowns: [usize; 2],
}

impl Builder<'_, '_> {
    /// The current instruction takes a generic path. Like a guard, this must come before its effects.
    pub(super) fn doubt(&mut self) {
        if self.flow.dead || !self.snapshot.is_broad(self.subject(), self.frame().pc) {
            return;
        }
        let origin = self.frame().origin();
        if !self.doubts.sites.contains(&origin) {
            self.doubts.sites.push(origin);
        }
        for frame in &self.frames {
            if !self.doubts.subjects.contains(&frame.info.subject) {
                self.doubts.subjects.push(frame.info.subject);
            }
        }
        let countdowns = &mut self.doubts.countdowns[usize::from(!self.loops.is_empty())];
        if !std::mem::replace(&mut self.flow.has_counted, true) && *countdowns < MAX_COUNTDOWNS {
            *countdowns += 1;
            let exit = self.exit(DeoptReason::Review);
            self.emit(Op::Countdown(exit), Repr::Nothing, &[]);
        }
    }
}
