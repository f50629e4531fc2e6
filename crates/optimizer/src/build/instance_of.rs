//! `instanceof` with a known class.

use surmise_bytecode::{CallSlot, Comparison};
use surmise_deopt::DeoptReason;
use surmise_runtime::{Intrinsic, Types};
use surmise_snapshot::{Access, CallTarget, Callee, Profile};

use super::Builder;
use super::facts::Range;
use super::flow::Edge;
use crate::ir::*;
use crate::place::Place;

impl Builder<'_, '_> {
    pub(super) fn instance_of(&mut self, value: NodeId, class: NodeId, slot: CallSlot) -> Option<NodeId> {
        let profile = self.snapshot.call_profile(self.subject(), slot);
        if profile.never_ran {
            self.never_ran();
        }
        let known = match (self.known(class), &profile.targets[..]) {
            _ if !self.may_speculate() || (profile.has_others && self.known(class).is_none()) => return None,
            (Some(known), _) | (None, &[(CallTarget::Exactly(known), _)]) => known,
            _ => return None,
        };
        let prototype = self.prototype_property(known)?;
        let (name, shape) = (self.snapshot.key(|vm| vm.symbols.has_instance), self.snapshot.shape_now(known)?);
        let Some(Access::Constant(method)) = self.snapshot.load(shape, name, Some(known)) else { return None };
        let is_plain = matches!(
            self.snapshot.shape_kind(shape),
            Some(surmise_runtime::Kind::Closure | surmise_runtime::Kind::Native)
        );
        (is_plain && matches!(self.snapshot.callee(method), Callee::Intrinsic(Intrinsic::FunctionHasInstance)))
            .then_some(())?;
        let class = self.expect_value(class, known, DeoptReason::WrongTarget);
        self.load_named(class, class, name, Profile::Generic)?;
        self.expect_types(prototype, Types::OBJECT, DeoptReason::NotObject);
        Some(self.inherits(value, prototype))
    }

    fn inherits(&mut self, value: NodeId, prototype: NodeId) -> NodeId {
        let known = self.known(prototype);
        let shape = known.filter(|_| self.is(value, Types::OBJECT)).and_then(|_| self.certain_shape(value));
        if let Some(answer) = shape.zip(known).and_then(|(shape, known)| self.snapshot.inherits(shape, known)) {
            return self.bool_constant(answer);
        }
        let mut answers = Vec::new();
        self.answer_unless(value, Types::CELL, &mut answers);
        if let Some(usual) = known.and_then(|known| self.snapshot.usual_instance_shape(known)) {
            let cell = self.tagged(value);
            let shape = self.load(Place::SHAPE, cell);
            let (is_usual, yes) =
                (self.compare_with(Comparison::Equal, shape, usual.0 as i32), self.bool_constant(true));
            let other = self.split(is_usual);
            answers.push(self.leave_with(yes));
            self.enter(other);
        }
        self.answer_unless(value, Types::OBJECT, &mut answers);
        let cell = self.tagged(value);
        let found = self.emit_int(Op::FindPrototype, Range::up_to(2), &[cell, prototype]);
        let is_certain = self.compare_with(Comparison::Less, found, 2);
        self.guard(is_certain, DeoptReason::WrongType);
        let answer = self.compare_with(Comparison::NotEqual, found, 0);
        answers.push(self.leave_with(answer));
        self.merge_values(answers)
    }

    /// Goes on where the value has one of the types. Elsewhere the answer is no.
    fn answer_unless(&mut self, value: NodeId, types: Types, answers: &mut Vec<Edge>) {
        let test = self.has_type(value, types);
        let mut other = self.split(test);
        other.flow.value = Some(self.bool_constant(false));
        answers.push(other);
    }
}
