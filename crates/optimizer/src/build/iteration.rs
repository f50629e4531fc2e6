//! The steps of `for`-`in` loops.

use std::mem::offset_of;

use surmise_bytecode::{Comparison, Dst, Instr, Jump};
use surmise_runtime::{BinaryOp, Boxed, Enumeration, Scalar, Types, layout};

use super::Builder;
use super::facts::Range;
use crate::ir::*;
use crate::place::{Place, Width};

fn field(offset: usize, width: Width) -> Place {
    Place::enumeration(Boxed::<Enumeration>::DATA_OFFSET + offset, width)
}

impl Builder<'_, '_> {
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
