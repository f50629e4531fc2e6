//! Stores with a computed key, and growing or shrinking an array.

use super::Builder;
use super::convert::NUMERIC;
use super::elements::{MISSES, Plan};
use crate::ir::*;
use crate::place::Place;
use surmise_bytecode::{Comparison, KeyedSlot};
use surmise_deopt::DeoptReason;
use surmise_feedback::KeyedFlags;
use surmise_runtime::helpers::Helper;
use surmise_runtime::{BinaryOp, Indexing, Scalar, StoreMode, Types, Value, numeric};
use surmise_snapshot::Known;

impl Builder<'_, '_> {
    pub(super) fn set_keyed(
        &mut self,
        object: NodeId,
        key: NodeId,
        value: NodeId,
        slot: KeyedSlot,
        mode: StoreMode,
    ) -> Option<()> {
        let profile = self.snapshot.keyed(self.subject(), slot);
        let groups = match self.plan_keyed(object, key, slot, &profile) {
            Plan::Indexed(groups) => groups,
            plan => {
                if let Plan::Named(name, shapes) = plan
                    && self.store_named(object, name, value, shapes, mode).is_some()
                {
                    return Some(());
                }
                let has_only_names = profile.indexings.is_empty()
                    && [KeyedFlags::ONE_NAME, KeyedFlags::MANY_NAMES].contains(&profile.flags);
                return (has_only_names && !mode.defines())
                    .then(|| self.cached_store(self.instr(), object, key, value));
            }
        };
        let values = self.expected(value, profile.values);
        let typed = groups.iter().any(|group| group[0].scalar().is_some());
        let unsuitable = groups.iter().any(|group| matches!(group[0], Indexing::String | Indexing::Frozen))
            || (groups.iter().any(|group| group[0] == Indexing::Sealed)
                && (mode.defines() || profile.flags.intersects(MISSES)))
            || (typed && (mode.defines() || !NUMERIC.contains(values)));
        // Any dense store may fill a hole.
        self.tolerates(MISSES, &groups).filter(|_| !unsuitable)?;
        let (index, grows) = (self.index(key, profile.flags), profile.flags.contains(KeyedFlags::OUT_OF_BOUNDS));
        self.on_groups(object, &groups, |builder, group| {
            match group[0].scalar() {
                Some(scalar) => builder.store_scalar(object, index, value, values, scalar, grows),
                None if group[0] == Indexing::Sealed => {
                    builder.load_present(object, index, Indexing::Sealed);
                    let element = builder.tagged(value);
                    builder.store_dense(object, Indexing::Sealed, index, element, false);
                }
                None => {
                    let element = builder.prepare_element(object, group, value, values);
                    builder.store_dense(object, group[0], index, element, grows);
                }
            }
            builder.constant(Known::UNDEFINED)
        });
        Some(())
    }

    fn store_scalar(
        &mut self,
        array: NodeId,
        index: NodeId,
        value: NodeId,
        seen: Types,
        scalar: Scalar,
        tolerant: bool,
    ) {
        let kind = Indexing::of_scalar(scalar);
        let converted = match scalar {
            Scalar::Float32 | Scalar::Float64 => self.double(value, seen),
            Scalar::Uint8Clamped if seen == Types::INT => {
                let (int, low, high) = (self.int(value), self.int_constant(0), self.int_constant(255));
                let int = self.extreme(Comparison::Greater, int, low);
                self.extreme(Comparison::Less, int, high)
            }
            Scalar::Uint8Clamped => {
                let (mut clamped, rounder) = (self.double(value, seen), self.double_constant(numeric::ROUNDER));
                for (inside, bound) in [(Comparison::Greater, 0.0), (Comparison::Less, 255.0)] {
                    let bound = self.double_constant(bound);
                    let is_inside = self.emit(Op::CompareDoubles(inside), Repr::Bool, &[clamped, bound]);
                    clamped = self.select(is_inside, clamped, bound);
                }
                for op in [BinaryOp::Add, BinaryOp::Sub] {
                    clamped = self.emit(Op::Double(op), Repr::Double, &[clamped, rounder]);
                }
                self.truncated(clamped, seen)
            }
            _ => self.truncated(value, seen),
        };
        let (length, data) = self.extent(array, kind);
        let outside = self.check_bounds(index, length, tolerant, kind);
        self.store_at(Place::scalar(scalar), data, data, Some(index), converted, Barrier::None);
        let edges = [self.leave()].into_iter().chain(outside).collect();
        self.merge(edges);
    }

    /// The greater or the lesser of two int32s.
    pub(super) fn extreme(&mut self, op: Comparison, a: NodeId, b: NodeId) -> NodeId {
        let first_wins = self.compare_ints(op, a, b);
        self.select(first_wins, a, b)
    }

    /// Widens an array of one of these kinds as far as the values need, and boxes the value for it.
    fn prepare_element(&mut self, array: NodeId, kinds: &[Indexing], value: NodeId, values: Types) -> NodeId {
        let needed = match values {
            Types::INT => Indexing::Int32,
            Types::NUMBER | Types::DOUBLE => Indexing::Double,
            _ => Indexing::Any,
        };
        if kinds[0] == Indexing::Object || kinds == [Indexing::Any] {
            return self.tagged(value);
        }
        let indexing = self.load(Place::INDEXING, array);
        if needed == Indexing::Any {
            let any = self.int_constant(Indexing::Any as i32);
            self.store(Place::INDEXING, array, any, Barrier::None);
            return self.tagged(value);
        }
        if needed == Indexing::Int32 && !kinds.contains(&Indexing::Double) {
            return self.element_for(needed, value);
        }
        // Numbers go as doubles into an array of doubles, and as they are into any other.
        let as_doubles: &[Indexing] =
            if needed == Indexing::Double { &[Indexing::Int32, Indexing::Double] } else { &[Indexing::Double] };
        let wants_double = if kinds.iter().all(|kind| as_doubles.contains(kind)) {
            self.bool_constant(true)
        } else {
            self.has_indexing(indexing, as_doubles)
        };
        let double_form = |builder: &mut Self| {
            let element = builder.element_for(Indexing::Double, value);
            if needed == Indexing::Double && kinds.contains(&Indexing::Int32) {
                let is_narrow = builder.has_indexing(indexing, &[Indexing::Int32]);
                builder.rarely(is_narrow, |builder| _ = builder.helper(Helper::WidenToDouble, &[array]));
            }
            builder.opaque(element)
        };
        self.choose(wants_double, double_form, |builder| {
            let element = builder.element_for(if needed == Indexing::Int32 { needed } else { Indexing::Any }, value);
            builder.opaque(element)
        })
    }

    /// Hides a boxed number's value, so that a merge keeps its form.
    fn opaque(&mut self, boxed: NodeId) -> NodeId {
        if self.known(boxed).is_some() { self.emit_typed(Op::Offset(0), self.types(boxed), &[boxed]) } else { boxed }
    }

    fn store_dense(&mut self, object: NodeId, kind: Indexing, index: NodeId, element: NodeId, grows: bool) {
        let (length, _) = self.extent(object, kind);
        if let Some(outside) = self.check_bounds(index, length, grows, kind) {
            let inside = self.leave();
            self.enter(outside);
            let elements = self.load(Place::ELEMENTS, object);
            let capacity = self.load(Place::ELEMENT_CAPACITY, elements);
            let is_full = self.compare_ints(Comparison::GreaterEqual, index, capacity);
            self.rarely(is_full, |builder| {
                // No script can see the room, so the guard may still go back to the start of the instruction.
                let position = builder.word(index);
                let grown = builder.helper(Helper::GrowElements, &[object, position]);
                let is_dense = builder.is_value(grown, Value::TRUE);
                builder.guard(is_dense, DeoptReason::OutOfBounds);
            });
            if kind != Indexing::Object {
                let one = self.int_constant(1);
                let longer = self.wrapping(BinaryOp::Add, index, one);
                self.store(Place::ARRAY_LENGTH, object, longer, Barrier::None);
            }
            let edges = vec![inside, self.leave()];
            self.merge(edges);
        }
        let elements = self.load(Place::ELEMENTS, object);
        self.store_at(Place::ELEMENT, object, elements, Some(index), element, Barrier::Slot);
    }

    /// `array.push(value)`, once the array is known to be dense and its holes plain. Gives the new length.
    pub(super) fn push(&mut self, array: NodeId, indexing: NodeId, value: NodeId) -> NodeId {
        let (length, elements) = self.extent(array, Indexing::Any);
        let (capacity, one) = (self.load(Place::ELEMENT_CAPACITY, elements), self.int_constant(1));
        let longer = self.wrapping(BinaryOp::Add, length, one);
        let has_room = self.compare_ints(Comparison::Less, length, capacity);
        let mut slow = vec![self.split(has_room)];
        let mut done = Vec::new();
        let mut finish = |builder: &mut Self, element: NodeId| {
            builder.store_at(Place::ELEMENT, array, elements, Some(length), element, Barrier::Slot);
            builder.store(Place::ARRAY_LENGTH, array, longer, Barrier::None);
            done.push(builder.leave());
        };
        if self.types(value).intersects(Types::NUMBER) {
            for kind in [Indexing::Any, Indexing::Int32, Indexing::Double] {
                let matches = self.has_indexing(indexing, &[kind]);
                let other = self.split(matches);
                if kind != Indexing::Any {
                    let fits = self.has_type(value, if kind == Indexing::Int32 { Types::INT } else { Types::NUMBER });
                    slow.push(self.split(fits));
                }
                let element = if kind == Indexing::Double { self.element_for(kind, value) } else { self.tagged(value) };
                finish(self, element);
                self.enter(other);
            }
            slow.push(self.leave());
        } else {
            let (any, element) = (self.int_constant(Indexing::Any as i32), self.tagged(value));
            self.store(Place::INDEXING, array, any, Barrier::None);
            finish(self, element);
        }
        let is_always_slow = done.iter().all(|edge| edge.flow.dead);
        self.merge(slow);
        if !is_always_slow {
            self.mark_cold();
        }
        let element = self.tagged(value);
        self.helper(Helper::Push, &[array, element]);
        done.push(self.leave());
        self.merge(done);
        longer
    }

    /// `array.pop()`, for a dense array.
    pub(super) fn pop(&mut self, array: NodeId) -> NodeId {
        let (length, elements) = self.extent(array, Indexing::Any);
        let has_any = self.compare_with(Comparison::Greater, length, 0);
        let (empty, one, hole) = (self.split(has_any), self.int_constant(1), self.constant(Known::HOLE));
        let last = self.wrapping(BinaryOp::Sub, length, one);
        let element = self.load_at(Place::ELEMENT, elements, Some(last));
        let is_hole = self.same(element, hole);
        self.guard_not(is_hole, DeoptReason::Hole);
        self.store_at(Place::ELEMENT, array, elements, Some(last), hole, Barrier::None);
        self.store(Place::ARRAY_LENGTH, array, last, Barrier::None);
        self.or_undefined(element, [empty])
    }
}
