//! Bound functions that the code makes itself. They are born virtual, and a call of one goes straight to its target.

use std::mem::offset_of;

use surmise_deopt::RemovedObject;
use surmise_runtime::{Bound, Indexing, Instance, Kind, Scalar, ShapeId, layout};
use surmise_snapshot::Known;

use super::Builder;
use super::calls::Call;
use crate::ir::*;
use crate::place::{Place, Width};

const MAX_ARGUMENTS: usize = 8;

const fn field(offset: usize) -> Place {
    Place::fixed(Instance::<Bound>::DATA_OFFSET + offset, Width::Tagged)
}

const TARGET: Place = field(offset_of!(Bound, target));
const THIS: Place = field(offset_of!(Bound, this));
const ARGUMENTS: Place = field(offset_of!(Bound, arguments));
const COUNT: Place = Place::fixed(layout::SHAPE as usize, Width::Scalar(Scalar::Int32));
const FIRST: Place = Place::fixed(layout::FIRST_VALUE as usize, Width::Tagged);

impl Builder<'_, '_> {
    /// `target.bind(...arguments)`, for a known closure whose `length` and `name` nothing has looked at.
    pub(super) fn bind(&mut self, target: NodeId, arguments: &[NodeId]) -> Option<NodeId> {
        let subject = self.known_subject(target).filter(|_| arguments.len() <= MAX_ARGUMENTS)?;
        let target_shape = ShapeId(self.peek(Place::SHAPE, target)? as u32);
        let shape = self.snapshot.binding(target_shape)?;
        let mut values: Vec<NodeId> = arguments.iter().map(|&argument| self.tagged(argument)).collect();
        let this = if values.is_empty() { self.constant(Known::UNDEFINED) } else { values.remove(0) };
        let places: Vec<Place> = (0..values.len() as i32).map(|index| FIRST.at(index)).chain([COUNT]).collect();
        let list = RemovedObject { header: layout::values_header(values.len() as u32), bias: 0, words: values };
        let list = self.new_virtual(Repr::Tagged, list, &places);
        let constructs = self.snapshot.kind_of(subject).is_constructor();
        let payload = [
            self.word_constant(layout::class_address::<Bound>()),
            target,
            this,
            list,
            self.word_constant(constructs.into()),
        ];
        let header = layout::object_header(shape, Kind::Bound, Indexing::Object, 0);
        Some(self.new_object(header, None, &payload, &[Place::KIND, TARGET, THIS, ARGUMENTS]))
    }

    pub(super) fn is_fresh_binding(&mut self, function: NodeId) -> bool {
        self.peek(Place::KIND, function) == Some(Kind::Bound as i32)
    }

    /// The call that a call of such a function comes to.
    pub(super) fn unbound(&mut self, call: &Call) -> Option<Call> {
        (call.new_target.is_none() && self.is_fresh_binding(call.callee)).then_some(())?;
        let [callee, this, list] = [TARGET, THIS, ARGUMENTS].map(|place| self.load(place, call.callee));
        let bound: Vec<NodeId> = (0..self.peek(COUNT, list)?).map(|index| self.load(FIRST.at(index), list)).collect();
        Some(Call { callee, this, new_target: None, arguments: [bound, call.arguments.clone()].concat() })
    }
}
