//! Accesses with a computed key.

use smallvec::SmallVec;
use surmise_bytecode::{Comparison, KeyedSlot};
use surmise_deopt::DeoptReason;
use surmise_feedback::KeyedFlags;
use surmise_runtime::helpers::Helper;
use surmise_runtime::{BinaryOp, Indexing, Scalar, StoreMode, Types, Value, numeric};
use surmise_snapshot::{KeyedProfile, Known, Profile};

use super::Builder;
use super::convert::NUMERIC;
use super::facts::Range;
use super::flow::Edge;
use crate::ir::*;
use crate::place::Place;

/// Kinds of receiver that share their code.
type Group = SmallVec<[Indexing; 4]>;

const ARRAYS: [Indexing; 3] = [Indexing::Int32, Indexing::Double, Indexing::Any];
const READABLE: [Indexing; 5] = [Indexing::Int32, Indexing::Double, Indexing::Any, Indexing::Sealed, Indexing::Frozen];
const MISSES: KeyedFlags = KeyedFlags::OUT_OF_BOUNDS.union(KeyedFlags::HOLE);

fn element_types(kind: Indexing) -> Types {
    match kind {
        Indexing::Int32 => Types::INT,
        Indexing::Double => Types::DOUBLE,
        _ => Types::ANY,
    }
}

/// How an access is to be compiled.
enum Plan {
    Named(Known, Profile),
    Indexed(Vec<Group>),
    Generic,
}

impl Builder<'_, '_> {
    fn plan_keyed(&mut self, object: NodeId, key: NodeId, slot: KeyedSlot, profile: &KeyedProfile) -> Plan {
        if profile.indexings.is_empty() && profile.flags.is_empty() {
            self.never_ran();
        }
        let shapes = self.snapshot.keyed_name_profile(self.subject(), slot);
        if let Some(name) = self.known(key).and_then(|key| self.snapshot.name(key)) {
            return Plan::Named(name, if profile.name == Some(name) { shapes } else { Profile::Generic });
        }
        if !self.may_speculate() {
            return Plan::Generic;
        }
        if let Some(name) =
            profile.name.filter(|_| profile.indexings.is_empty() && profile.flags == KeyedFlags::ONE_NAME)
        {
            let expected = self.constant(name);
            let same = self.strictly_equal(key, Types::ANY, expected, name.types());
            self.guard(same, DeoptReason::WrongValue);
            return Plan::Named(name, shapes);
        }
        let has_names =
            profile.flags.intersects(KeyedFlags::ONE_NAME | KeyedFlags::MANY_NAMES) && !self.is(key, Types::NUMBER);
        let known = match self.known(object).and_then(|known| self.snapshot.typed_array(known)) {
            Some(array) => Some(array.indexing),
            None => self.peek(Place::INDEXING, object).and_then(|byte| Indexing::all().nth(byte as usize)),
        };
        let kinds: Group = known.map_or_else(|| profile.indexings.clone(), |kind| [kind][..].into());
        let is_fast = |kind: &Indexing| *kind == Indexing::String || *kind >= Indexing::Object;
        if has_names
            || kinds.is_empty()
            || !kinds.iter().all(is_fast)
            || (profile.flags.contains(KeyedFlags::GENERIC) && !self.may_guess())
        {
            return Plan::Generic;
        }
        let arrays: Group = kinds.iter().copied().filter(|kind| kind.is_dense_array()).collect();
        let others = kinds.into_iter().filter(|kind| !kind.is_dense_array()).map(|kind| [kind][..].into());
        Plan::Indexed(Some(arrays).filter(|arrays| !arrays.is_empty()).into_iter().chain(others).collect())
    }

    fn index(&mut self, key: NodeId, flags: KeyedFlags) -> NodeId {
        let key = self.unwrapped(key);
        if self.is(key, Types::INT) || (self.repr(key) != Repr::Double && !flags.contains(KeyedFlags::DOUBLE_INDEX)) {
            return self.int(key);
        }
        self.expect_types(key, Types::NUMBER, DeoptReason::NotNumber);
        let double = self.double(key, Types::NUMBER);
        self.exact_int(double, true)
    }

    fn indexing_of(&mut self, object: NodeId) -> NodeId {
        if let Some(array) = self.known(object).and_then(|known| self.snapshot.typed_array(known)) {
            return self.int_constant(array.indexing as i32);
        }
        self.expect_types(object, Types::CELL, DeoptReason::NotObject);
        let cell = self.tagged(object);
        self.load(Place::INDEXING, cell)
    }

    fn has_indexing(&mut self, indexing: NodeId, kinds: &[Indexing]) -> NodeId {
        self.one_of(indexing, kinds.iter().map(|&kind| kind as i32))
    }

    fn on_groups(
        &mut self,
        object: NodeId,
        groups: &[Group],
        mut body: impl FnMut(&mut Self, &Group) -> NodeId,
    ) -> NodeId {
        let indexing = self.indexing_of(object);
        self.dispatch(
            groups,
            DeoptReason::WrongShape,
            |builder, group| builder.has_indexing(indexing, group),
            |builder, group| {
                builder.learn_types(object, if group[0] == Indexing::String { Types::STRING } else { Types::OBJECT });
                body(builder, group)
            },
        )
    }

    /// Guards that the value is a dense array, and gives its kind.
    pub(super) fn expect_dense_array(&mut self, array: NodeId) -> NodeId {
        let indexing = self.indexing_of(array);
        let is_dense = self.has_indexing(indexing, &ARRAYS);
        self.guard(is_dense, DeoptReason::WrongType);
        indexing
    }

    /// The same for an array that is only to be read.
    pub(super) fn expect_readable_array(&mut self, array: NodeId) -> NodeId {
        let indexing = self.indexing_of(array);
        let is_readable = self.has_indexing(indexing, &READABLE);
        self.guard(is_readable, DeoptReason::WrongType);
        indexing
    }

    /// Guards that a string or an array has an element at the index, and gives it.
    pub(super) fn load_present(&mut self, object: NodeId, index: NodeId, kind: Indexing) -> NodeId {
        self.load_element(object, index, &[kind], KeyedFlags::empty())
    }

    /// The number of valid indices, and for anything but a string the address of the first element.
    pub(super) fn extent(&mut self, object: NodeId, kind: Indexing) -> (NodeId, NodeId) {
        if kind == Indexing::String {
            return (self.string_length(object), object);
        }
        if kind.is_readable() {
            let elements = self.load(Place::ELEMENTS, object);
            let length = if kind == Indexing::Object {
                self.load(Place::ELEMENT_CAPACITY, elements)
            } else {
                self.load(Place::ARRAY_LENGTH, object)
            };
            self.learn_range(length, Range::up_to(1 << 30));
            return (length, elements);
        }
        if let Some(array) = self.known(object).and_then(|known| self.snapshot.typed_array(known)) {
            self.rely_on_assumptions();
            return (self.int_constant(array.length), self.word_constant(array.data as u64));
        }
        let mut length = self.load(Place::VIEW_LENGTH, object);
        if self.snapshot.assume_attached() {
            self.rely_on_assumptions();
        } else {
            let (buffer, zero) = (self.load(Place::VIEW_BUFFER, object), self.word_constant(0));
            let data = self.load(Place::BUFFER_DATA, buffer);
            let is_detached = self.emit(Op::Same, Repr::Bool, &[data, zero]);
            length = self.select(is_detached, zero, length);
        }
        (self.count(length), self.load(Place::VIEW_DATA, object))
    }

    /// Goes on where the index is below `length`. If the site has seen others, gives the edge for them.
    fn check_bounds(&mut self, index: NodeId, length: NodeId, tolerant: bool, kind: Indexing) -> Option<Edge> {
        let inside = self.below(index, length);
        if !tolerant {
            self.guard(inside, DeoptReason::OutOfBounds);
            return None;
        }
        let mut outside = self.split(inside);
        // A negative number is a name, except to a typed array.
        if kind.scalar().is_none() {
            self.within(&mut outside, |builder| {
                let natural = builder.compare_with(Comparison::GreaterEqual, index, 0);
                builder.guard(natural, DeoptReason::OutOfBounds);
            });
        }
        Some(outside)
    }

    /// Merges the current value with `undefined` from the other edges.
    fn or_undefined(&mut self, value: NodeId, others: impl IntoIterator<Item = Edge>) -> NodeId {
        let undefined = self.constant(Known::UNDEFINED);
        let mut edges = vec![self.leave_with(value)];
        for mut edge in others {
            edge.flow.value = Some(undefined);
            edges.push(edge);
        }
        self.merge_values(edges)
    }

    /// Whether reads may give `undefined`, or writes fill holes, without a look at the prototypes. `None` if the
    /// site needs that and cannot have it.
    fn tolerates(&mut self, flags: KeyedFlags, groups: &[Group]) -> Option<KeyedFlags> {
        let misses = flags & MISSES;
        if !misses.is_empty() && groups.iter().any(|group| group[0].scalar().is_none()) {
            self.snapshot.assume_plain_holes().then_some(())?;
            self.rely_on_assumptions();
        }
        Some(misses)
    }

    pub(super) fn get_keyed(&mut self, object: NodeId, key: NodeId, slot: KeyedSlot) -> NodeId {
        let profile = self.snapshot.keyed(self.subject(), slot);
        let specialized = match self.plan_keyed(object, key, slot, &profile) {
            Plan::Named(name, shapes) => {
                // With the name known, a site that has met many is no longer in doubt about which it wants.
                let by_table = matches!(shapes, Profile::OwnSlots)
                    || (profile.flags == KeyedFlags::MANY_NAMES && !self.loops.is_empty());
                self.load_named(object, object, name, shapes)
                    .or_else(|| by_table.then(|| self.load_by_table(object, name))?)
            }
            Plan::Indexed(groups) => self.tolerates(profile.flags, &groups).map(|misses| {
                let index = self.index(key, profile.flags);
                self.on_groups(object, &groups, |builder, group| {
                    builder.load_element(object, index, group, misses | profile.flags & KeyedFlags::BIG_UNSIGNED)
                })
            }),
            Plan::Generic => None,
        };
        specialized.unwrap_or_else(|| {
            if profile.flags.contains(KeyedFlags::MANY_NAMES) {
                self.dispatch_on_name(object, key);
            }
            let site = self.snapshot.site_address(self.subject(), slot);
            let probes = profile.flags == KeyedFlags::MANY_NAMES;
            self.get_enumerated(object, key, |builder| {
                builder.cached_load(Helper::LoadKeyed, object, key, site, probes)
            })
        })
    }

    fn load_element(&mut self, object: NodeId, index: NodeId, group: &[Indexing], flags: KeyedFlags) -> NodeId {
        let (length, base) = self.extent(object, group[0]);
        let mut missing: Vec<Edge> =
            self.check_bounds(index, length, flags.contains(KeyedFlags::OUT_OF_BOUNDS), group[0]).into_iter().collect();
        let value = match group[0].scalar() {
            Some(scalar) => {
                let raw = self.load_at(Place::scalar(scalar), base, Some(index));
                match scalar {
                    Scalar::Uint32 => {
                        let unsigned = self.emit(Op::UnsignedToDouble, Repr::Double, &[raw]);
                        if flags.contains(KeyedFlags::BIG_UNSIGNED) { unsigned } else { self.int(unsigned) }
                    }
                    _ => raw,
                }
            }
            None if group[0] == Indexing::String => {
                let unit = self.emit_int(Op::CodeUnit, Range::up_to(u16::MAX.into()), &[object, index]);
                self.emit_typed(Op::UnitString, Types::STRING, &[unit])
            }
            None => {
                let element = self.load_at(Place::ELEMENT, base, Some(index));
                let is_hole = self.is_value(element, Value::HOLE);
                let is_present = self.not(is_hole);
                if flags.contains(KeyedFlags::HOLE) || (group[0] == Indexing::Object && !missing.is_empty()) {
                    missing.push(self.split(is_present));
                } else {
                    self.guard(is_present, DeoptReason::Hole);
                }
                self.learn_types(element, group.iter().map(|&kind| element_types(kind)).collect());
                element
            }
        };
        self.or_undefined(value, missing)
    }

    pub(super) fn has_element(&mut self, object: NodeId, key: NodeId, slot: KeyedSlot) -> Option<NodeId> {
        let profile = self.snapshot.keyed(self.subject(), slot);
        let groups = match self.plan_keyed(object, key, slot, &profile) {
            Plan::Indexed(groups) => groups,
            Plan::Named(name, shapes) => return self.has_named(object, name, shapes),
            Plan::Generic => return None,
        };
        groups.iter().all(|group| group[0].is_readable()).then_some(())?;
        let misses = self.tolerates(profile.flags, &groups)?;
        let index = self.index(key, profile.flags);
        Some(self.on_groups(object, &groups, |builder, group| {
            let (length, elements) = builder.extent(object, group[0]);
            let outside = builder.check_bounds(index, length, !misses.is_empty(), group[0]);
            let element = builder.load_at(Place::ELEMENT, elements, Some(index));
            let is_hole = builder.is_value(element, Value::HOLE);
            let is_present = builder.not(is_hole);
            let Some(mut outside) = outside else {
                builder.guard(is_present, DeoptReason::Hole);
                return builder.bool_constant(true);
            };
            outside.flow.value = Some(builder.bool_constant(false));
            let edges = vec![builder.leave_with(is_present), outside];
            builder.merge_values(edges)
        }))
    }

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
                extern "C" fn clamp(number: f64) -> f64 {
                    numeric::clamp_to_byte(number).into()
                }
                let double = self.double(value, seen);
                let clamped = self.emit(Op::Math(clamp as *const () as usize), Repr::Double, &[double]);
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

    /// One step of a `for`-`of` loop over an array: the element, the next cursor, and the edge for the end.
    pub(super) fn next_element(&mut self, array: NodeId, cursor: NodeId) -> (NodeId, NodeId, Edge) {
        let position = self.int(cursor);
        self.learn_types(array, Types::OBJECT);
        let indexing = self.expect_readable_array(array);
        let kinds = self
            .known_int(indexing)
            .and_then(|byte| Indexing::all().nth(byte as usize))
            .map_or(ARRAYS.to_vec(), |kind| vec![kind]);
        let (length, _) = self.extent(array, Indexing::Any);
        let inside = self.below(position, length);
        let end = self.split(inside);
        let (element, one) = (self.load_element(array, position, &kinds, KeyedFlags::empty()), self.int_constant(1));
        (element, self.wrapping(BinaryOp::Add, position, one), end)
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
