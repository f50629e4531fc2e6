//! `arguments`: reading it without its object, and making that object.

use super::Builder;
use crate::ir::*;
use crate::place::Place;
use surmise_bytecode::Reg;
use surmise_deopt::DeoptReason;
use surmise_runtime::{Indexing, Kind, Slot, layout};
use surmise_snapshot::Known;

impl Builder<'_, '_> {
    /// The arguments of an inlined function that keeps them.
    pub(super) fn known_arguments(&mut self) -> Option<Vec<NodeId>> {
        let [start, count] = self.frame().arguments?;
        let Op::WordConstant(count) = self.op(count) else { return None };
        Some((0..count as i32).map(|index| self.load(Place::ARGUMENT.at(index), start)).collect())
    }

    /// Guards that nothing has needed the `arguments` object, if the site is `clean` of it.
    pub(super) fn expect_no_arguments_object(&mut self, reg: Reg, clean: bool) -> Option<()> {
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

    pub(super) fn arguments_object(&mut self) -> Option<NodeId> {
        let arguments = self.known_arguments().filter(|arguments| arguments.len() <= super::allocate::MAX_ELEMENTS)?;
        let ((shape, others), count) =
            (self.snapshot.arguments_model(self.subject()), self.int_constant(arguments.len() as i32));
        let mut slots = vec![self.tagged(count)];
        slots.extend(others.into_iter().map(|slot| slot.map_or(self.get(Reg::CALLEE), |known| self.constant(known))));
        let elements = (!arguments.is_empty()).then(|| self.new_storage(&arguments, arguments.len()));
        let length = Place::field(Slot::inline(0), self.snapshot.key(|vm| vm.names.length));
        let header = layout::object_header(shape, Kind::Arguments, Indexing::Object, slots.len() as u8);
        Some(self.new_object(header, elements, &slots, &[Place::SHAPE, Place::INDEXING, length]))
    }
}
