//! The steps of `for`-`of` loops and of built-in iterators.

use surmise_bytecode::{Comparison, Dst, Jump, Reg};
use surmise_deopt::DeoptReason;
use surmise_runtime::helpers::Helper;
use surmise_runtime::{Indexing, QuickStep, Slot, Types, Value};
use surmise_snapshot::Known;

use super::Builder;
use crate::ir::*;
use crate::place::{Place, Width};

impl Builder<'_, '_> {
    pub(super) fn has_array_shape(&mut self, value: NodeId) -> NodeId {
        self.rely_on_assumptions();
        let (is_object, expected) = (self.has_type(value, Types::OBJECT), self.snapshot.array_shape());
        let compare = |builder: &mut Self| {
            let shape = builder.load(Place::SHAPE, value);
            builder.compare_with(Comparison::Equal, shape, expected.0 as i32)
        };
        self.choose(is_object, compare, |builder| builder.bool_constant(false))
    }

    /// One step of an iteration whose site has `seen` this. `None` if it must be generic.
    pub(super) fn next_value(
        &mut self,
        seen: Types,
        dst: Dst,
        iterator: NodeId,
        cursor: Reg,
        done: Jump,
    ) -> Option<()> {
        (self.may_speculate() && !seen.is_empty() && seen != Types::ANY).then_some(())?;
        let (done, position) = (done.from(self.frame().pc), self.get(cursor));
        let mut outcomes = Vec::new();
        if seen.contains(Types::INT) {
            if seen == Types::INT {
                self.expect_types(position, Types::INT, DeoptReason::NotInt32);
            }
            let is_array = self.has_type(position, Types::INT);
            let other = self.split(is_array);
            let (value, next, end) = self.next_element(iterator, position);
            self.jump(end, done);
            self.set(Dst(cursor), next);
            self.set(dst, value);
            outcomes.push(self.leave());
            self.enter(other);
        } else {
            self.expect_types(position, Types::OBJECT, DeoptReason::WrongType);
        }
        let operands = [iterator, position].map(|operand| self.represent(operand, Repr::Tagged));
        let (is_quick, has_pairs) =
            (!seen.contains(QuickStep::SLOW), seen - Types::INT - QuickStep::END == QuickStep::PAIRS);
        let mut value = if is_quick {
            // A step that is declined has done nothing, so the instruction can start again.
            let exit = self.exit(DeoptReason::WrongType);
            let step = self.helper(if has_pairs { Helper::StepPair } else { Helper::StepQuickly }, &operands);
            let declined = self.is_exception(step);
            self.leave_if_declined(declined, exit);
            step
        } else {
            self.helper(Helper::Step, &operands)
        };
        let is_done = self.is_value(value, Value::HOLE);
        let goes_on = self.not(is_done);
        let end = self.split(goes_on);
        self.jump(end, done);
        if has_pairs {
            let address = self.word_constant(self.graph.addresses.second_result as u64);
            let second = self.load(Place::runtime(0, Width::Tagged), address);
            value = self.new_array(Indexing::Any, &[value, second]).expect("a pair is short");
        }
        self.set(dst, value);
        outcomes.push(self.leave());
        self.merge(outcomes);
        Some(())
    }

    /// A call of a built-in iterator's `next`. Its result is born virtual.
    pub(super) fn iterator_result(
        &mut self,
        iterator: NodeId,
        next: NodeId,
        otherwise: impl FnOnce(&mut Self) -> NodeId,
    ) -> NodeId {
        let operands = [iterator, next].map(|operand| self.tagged(operand));
        let exit = self.may_guess().then(|| self.exit(DeoptReason::WrongType));
        let step = self.helper(Helper::StepQuickly, &operands);
        let declined = self.is_exception(step);
        if let Some(exit) = exit {
            self.leave_if_declined(declined, exit);
        }
        let wrap = |builder: &mut Self| {
            let (is_done, undefined) = (builder.is_value(step, Value::HOLE), builder.constant(Known::UNDEFINED));
            let values = [builder.select(is_done, undefined, step), builder.tagged(is_done)];
            let (shape, inline_slots, names) = builder.snapshot.iterator_result();
            let places = [0, 1].map(|index| Place::field(Slot::inline(index), names[index]));
            builder.new_plain_object(shape, inline_slots, &values, &places)
        };
        if exit.is_some() { wrap(self) } else { self.choose(declined, otherwise, wrap) }
    }

    /// This is no guard, since deopt stress leaves through those that hold.
    fn leave_if_declined(&mut self, declined: NodeId, exit: ExitId) {
        let stepped = self.split_rare(declined);
        self.terminate(Terminator::Deopt(exit));
        self.enter(stepped);
    }
}
