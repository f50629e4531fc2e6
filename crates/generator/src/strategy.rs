//! Programs for proptest.

use proptest::prelude::*;
use proptest::strategy::{NewTree, ValueTree};
use proptest::test_runner::TestRunner;

use crate::Program;
use crate::shrink::Shrinker;

/// Random programs. Give a failure a few thousand `max_shrink_iters`.
pub fn programs() -> impl Strategy<Value = Program> {
    Programs
}

#[derive(Debug)]
struct Programs;

impl Strategy for Programs {
    type Tree = Shrinking;
    type Value = Program;

    fn new_tree(&self, runner: &mut TestRunner) -> NewTree<Self> {
        Ok(Shrinking { shrinker: Shrinker::new(Program::from_seed(runner.rng().next_u64())), proposal: None })
    }
}

struct Shrinking {
    shrinker: Shrinker,
    proposal: Option<Program>,
}

impl ValueTree for Shrinking {
    type Value = Program;

    fn current(&self) -> Program {
        self.proposal.as_ref().unwrap_or(&self.shrinker.best).clone()
    }

    fn simplify(&mut self) -> bool {
        if let Some(proposal) = self.proposal.take() {
            self.shrinker.accept(proposal);
        }
        self.complicate()
    }

    fn complicate(&mut self) -> bool {
        self.proposal = self.shrinker.propose();
        self.proposal.is_some()
    }
}
