//! `for`-`in` loops. While an object's shape lists the loop's very keys, it has each of them, in a known place.

use std::mem::offset_of;

use surmise_bytecode::{Comparison, Dst, Instr, Jump};
use surmise_deopt::{DeoptReason, RemovedObject};
use surmise_feedback::SlotTable;
use surmise_runtime::{BinaryOp, Boxed, Enumeration, Scalar, Types, Value, layout, shortcuts};

use super::Builder;
use super::facts::Range;
use super::flow::Edge;
use crate::ir::*;
use crate::place::{Place, Width};

const INT: Width = Width::Scalar(Scalar::Int32);
const ITEM: Place = Place::fixed(layout::FIRST_VALUE as usize, Width::Tagged);

/// A cell that the loop's state points at.
const fn part(offset: usize) -> Place {
    Place::fixed(Boxed::<Enumeration>::DATA_OFFSET + offset, Width::Tagged)
}

const OBJECT: Place = part(offset_of!(Enumeration, object));
const KEYS: Place = part(offset_of!(Enumeration, keys));
const SLOTS: Place = part(offset_of!(Enumeration, slots));

/// Where a key has come from.
#[derive(Clone, Copy)]
pub(super) struct Step {
    keys: NodeId,
    slots: NodeId,
    block: BlockId,
    /// Of the next key.
    position: NodeId,
}

impl Builder<'_, '_> {
    /// Bets that the source is an object. The loop's state is then born virtual, however its parts were found.
    pub(super) fn open_keys(&mut self, source: NodeId) -> Option<NodeId> {
        (self.may_guess() && self.may_speculate() && self.types(source).intersects(Types::OBJECT)).then_some(())?;
        self.expect_types(source, Types::OBJECT, DeoptReason::NotObject);
        let source = self.represent(source, Repr::Tagged);
        let slots = self.try_shortcut(shortcuts::LISTED_SLOTS, &[source]);
        let is_unknown = self.is_value(slots, Value::HOLE);
        let (shape, start) = (self.load(Place::SHAPE, source), self.immediate(Value::int(0)));
        let (keys, class) =
            (self.emit(Op::ListedNames, Repr::Tagged, &[shape]), layout::class_address::<Enumeration>());
        let words = vec![self.word_constant(class), source, keys, slots, start];
        let contents = RemovedObject { header: layout::boxed_header(), bias: 0, words };
        let state = self.new_virtual(Repr::Tagged, contents, &[OBJECT, KEYS, SLOTS]);
        self.rarely(is_unknown, |builder| {
            let opened = builder.generic_result();
            for place in [KEYS, SLOTS] {
                let part = builder.load(place, opened);
                builder.virtual_store(state, place, part);
            }
        });
        Some(state)
    }

    fn lists_keys(&mut self, object: NodeId, keys: NodeId) -> NodeId {
        if self.remembers(Place::LISTED_NAMES, object, keys) {
            return self.bool_constant(true);
        }
        let shape = self.load(Place::SHAPE, object);
        let listed = self.emit(Op::ListedNames, Repr::Tagged, &[shape]);
        self.emit(Op::Same, Repr::Bool, &[listed, keys])
    }

    /// Goes on where the object's shape lists the keys.
    fn split_on_listing(&mut self, object: NodeId, keys: NodeId) -> Edge {
        let is_listed = self.lists_keys(object, keys);
        let other = self.split(is_listed);
        if !self.flow.dead && !self.remembers(Place::LISTED_NAMES, object, keys) {
            self.remember(Place::LISTED_NAMES, self.resolve(object), None, keys);
        }
        other
    }

    fn load_position(&mut self, place: Place, state: NodeId) -> NodeId {
        let boxed = self.load(place, state);
        self.learn_types(boxed, Types::INT);
        let position = self.int(boxed);
        self.learn_range(position, Range::NATURAL);
        position
    }

    pub(super) fn next_key(&mut self, instr: &Instr, dst: Dst, state: NodeId, done: Jump) {
        let place =
            Place::enumeration(Boxed::<Enumeration>::DATA_OFFSET + offset_of!(Enumeration, position), Width::Tagged);
        let (keys, position) = (self.load(KEYS, state), self.load_position(place, state));
        let count = self.load(Place::fixed(layout::SHAPE as usize, INT), keys);
        let has_more = self.compare_ints(Comparison::Less, position, count);
        let end = self.split(has_more);
        self.jump(end, done.from(self.frame().pc));

        let (object, slots) = (self.load(OBJECT, state), self.load(SLOTS, state));
        self.learn_types(object, Types::OBJECT);
        let (key, one) = (self.load_at(ITEM, keys, Some(position)), self.int_constant(1));
        self.learn_types(key, Types::STRING);
        let unlisted = self.split_on_listing(object, keys);
        let listed = self.leave();
        self.enter(unlisted);
        if self.may_guess() && !self.snapshot.has_unlisted_keys(self.subject()) {
            self.mark_cold();
            self.deopt(DeoptReason::WrongValue);
        }
        let answer = self.try_shortcut(shortcuts::STILL_HAS, &[object, key]);
        let is_present = self.is_value(answer, Value::TRUE);
        let changed = self.split(is_present);
        let edges = vec![listed, self.leave()];
        self.merge(edges);
        let next = self.wrapping(BinaryOp::Add, position, one);
        let boxed = self.tagged(next);
        self.store(place, state, boxed, Barrier::None);
        self.set(dst, key);
        let stepped = self.leave_with(next);

        self.enter(changed);
        self.generic(instr, false);
        let next = self.load_position(place, state);
        let edges = vec![stepped, self.leave_with(next)];
        let position = self.merge_values(edges);
        if !self.flow.dead {
            self.enumerated.insert(self.get(dst.0), Step { keys, slots, block: self.block, position });
        }
    }

    /// For a key from a loop, gives `listed` of it where the value is an object that lists it, or else `otherwise`.
    /// `listed` may add edges for more of the latter.
    fn by_listing(
        &mut self,
        (value, key): (NodeId, NodeId),
        listed: impl FnOnce(&mut Self, Step, &mut Vec<Edge>) -> NodeId,
        otherwise: impl FnOnce(&mut Self) -> NodeId,
    ) -> NodeId {
        let Some(&step) = self.enumerated.get(&key).filter(|step| self.dominates(step.block, self.block)) else {
            return otherwise(self);
        };
        let (is_object, value) = (self.has_type(value, Types::OBJECT), self.tagged(value));
        let mut others = vec![self.split(is_object), self.split_on_listing(value, step.keys)];
        let result = listed(self, step, &mut others);
        let found = self.leave_with(result);
        self.merge(others);
        let result = otherwise(self);
        let edges = vec![found, self.leave_with(result)];
        self.merge_values(edges)
    }

    /// `object[key]`
    pub(super) fn get_enumerated(
        &mut self,
        object: NodeId,
        key: NodeId,
        otherwise: impl FnOnce(&mut Self) -> NodeId,
    ) -> NodeId {
        let read = |builder: &mut Self, Step { slots, position, .. }, others: &mut Vec<Edge>| {
            let entry = builder.load_at(ITEM.at(-1), slots, Some(position));
            let entry = builder.emit(Op::UnboxInt, Repr::Int, &[entry]);
            let is_plain = builder.compare_with(Comparison::NotEqual, entry, 0);
            others.push(builder.split(is_plain));
            let object = builder.tagged(object);
            let address = builder.emit(Op::SlotAddress, Repr::Word, &[object, entry]);
            // It is not remembered, since a store to a named field would not make it forgotten.
            let place = Place { offset: -(SlotTable::BIAS as i32), ..Place::ANY_FIELD };
            builder.emit(Op::Load(place), Repr::Tagged, &[address])
        };
        self.by_listing((object, key), read, otherwise)
    }

    /// `Object.hasOwn(object, key)`
    pub(super) fn has_own(&mut self, object: NodeId, key: NodeId, general: impl FnOnce(&mut Self) -> NodeId) -> NodeId {
        self.by_listing(
            (object, key),
            |builder, _, _| builder.bool_constant(true),
            |builder| builder.shortcut(shortcuts::HAS_OWN, &[object, key], general),
        )
    }
}
