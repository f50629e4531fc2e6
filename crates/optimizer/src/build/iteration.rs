//! The steps of `for`-`of` and `for`-`in` loops.

use std::mem::offset_of;

use surmise_bytecode::{Comparison, Dst, Instr, Jump, Reg};
use surmise_deopt::DeoptReason;
use surmise_runtime::helpers::Helper;
use surmise_runtime::{BinaryOp, Boxed, Enumeration, Indexing, QuickStep, Scalar, Types, Value, layout};

use super::Builder;
use super::facts::Range;
use crate::ir::*;
use crate::place::{Place, Width};

fn field(offset: usize, width: Width) -> Place {
    Place::enumeration(Boxed::<Enumeration>::DATA_OFFSET + offset, width)
}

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
            // This is no guard, since deopt stress leaves through those that hold.
            let stepped = self.split_rare(declined);
            self.terminate(Terminator::Deopt(exit));
            self.enter(stepped);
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

    /// While the object keeps its shape the next key is just the next in the list. Otherwise the runtime checks it.
    pub(super) fn next_key(&mut self, instr: &Instr, dst: Dst, state: NodeId, done: Jump) {
        let int = Width::Scalar(Scalar::Int32);
        let position_place = field(offset_of!(Enumeration, position), int);
        let (keys, position) =
            (self.load(field(offset_of!(Enumeration, keys), Width::Tagged), state), self.load(position_place, state));
        self.learn_range(position, Range::NATURAL);
        let count = self.load(Place::fixed(layout::SHAPE as usize, int), keys);
        let has_more = self.compare_ints(Comparison::Less, position, count);
        let end = self.split(has_more);
        self.jump(end, done.from(self.frame().pc));

        let object = self.load(field(offset_of!(Enumeration, object), Width::Tagged), state);
        let (shape, unchanged) =
            (self.load(Place::SHAPE, object), self.load(field(offset_of!(Enumeration, unchanged_shape), int), state));
        let is_unchanged = self.compare_ints(Comparison::Equal, shape, unchanged);
        let changed = self.split(is_unchanged);
        let (key, one) = (
            self.load_at(Place::fixed(layout::FIRST_VALUE as usize, Width::Tagged), keys, Some(position)),
            self.int_constant(1),
        );
        self.learn_types(key, Types::STRING);
        let next = self.wrapping(BinaryOp::Add, position, one);
        self.store(position_place, state, next, Barrier::None);
        self.set(dst, key);
        let stepped = self.leave();

        self.enter(changed);
        self.generic(instr, false);
        let edges = vec![stepped, self.leave()];
        self.merge(edges);
    }
}
