//! Reading `arguments` without its object.

use super::Builder;
use crate::ir::*;
use crate::place::Place;
use surmise_deopt::DeoptReason;
use surmise_runtime::Indexing;
use surmise_snapshot::Known;

impl Builder<'_, '_> {
    /// The arguments of an inlined function that keeps them.
    pub(super) fn known_arguments(&mut self) -> Option<Vec<NodeId>> {
        let [start, count] = self.frame().arguments?;
        let Op::WordConstant(count) = self.op(count) else { return None };
        Some((0..count as i32).map(|index| self.load(Place::ARGUMENT.at(index), start)).collect())
    }

    /// Guards that nothing has needed the `arguments` object, if the site is `clean` of it.
    pub(super) fn expect_no_arguments_object(&mut self, reg: surmise_bytecode::Reg, clean: bool) -> Option<()> {
        (clean && self.may_speculate())
            .then(|| _ = self.expect_value(self.get(reg), Known::HOLE, DeoptReason::WrongValue))
    }

    pub(super) fn argument_at(&mut self, key: NodeId) -> Option<NodeId> {
        let [start, count] = self.frame().arguments.filter(|_| self.snapshot.assume_plain_holes())?;
        self.rely_on_assumptions();
        let (index, count) = (self.int(key), self.count(count));
        let outside = self.check_bounds(index, count, true, Indexing::Object);
        let argument = self.load_at(Place::ARGUMENT, start, Some(index));
        Some(self.or_undefined(argument, outside))
    }
}
