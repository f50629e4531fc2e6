//! Accesses with a computed key.

use smallvec::SmallVec;
use surmise_bytecode::{Comparison, KeyedSlot};
use surmise_deopt::DeoptReason;
use surmise_feedback::KeyedFlags;
use surmise_runtime::helpers::Helper;
use surmise_runtime::{BinaryOp, Indexing, Scalar, Types, Value};
use surmise_snapshot::{KeyedProfile, Known, Profile};

use super::Builder;
use super::facts::Range;
use super::flow::Edge;
use crate::ir::*;
use crate::place::Place;

/// Kinds of receiver that share their code.
pub(super) type Group = SmallVec<[Indexing; 4]>;

const ARRAYS: [Indexing; 3] = [Indexing::Int32, Indexing::Double, Indexing::Any];
const READABLE: [Indexing; 5] = [Indexing::Int32, Indexing::Double, Indexing::Any, Indexing::Sealed, Indexing::Frozen];
pub(super) const MISSES: KeyedFlags = KeyedFlags::OUT_OF_BOUNDS.union(KeyedFlags::HOLE);

fn element_types(kind: Indexing) -> Types {
    match kind {
        Indexing::Int32 => Types::INT,
        Indexing::Double => Types::DOUBLE,
        _ => Types::ANY,
    }
}

/// How an access is to be compiled.
pub(super) enum Plan {
    Named(Known, Profile),
    Indexed(Vec<Group>),
    Generic,
}

impl Builder<'_, '_> {
    pub(super) fn plan_keyed(&mut self, object: NodeId, key: NodeId, slot: KeyedSlot, profile: &KeyedProfile) -> Plan {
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

    pub(super) fn index(&mut self, key: NodeId, flags: KeyedFlags) -> NodeId {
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

    pub(super) fn has_indexing(&mut self, indexing: NodeId, kinds: &[Indexing]) -> NodeId {
        self.one_of(indexing, kinds.iter().map(|&kind| kind as i32))
    }

    pub(super) fn on_groups(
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
    pub(super) fn check_bounds(
        &mut self,
        index: NodeId,
        length: NodeId,
        tolerant: bool,
        kind: Indexing,
    ) -> Option<Edge> {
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
    pub(super) fn or_undefined(&mut self, value: NodeId, others: impl IntoIterator<Item = Edge>) -> NodeId {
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
    pub(super) fn tolerates(&mut self, flags: KeyedFlags, groups: &[Group]) -> Option<KeyedFlags> {
        let misses = flags & MISSES;
        if !misses.is_empty() && groups.iter().any(|group| group[0].scalar().is_none()) {
            self.snapshot.assume_plain_holes().then_some(())?;
            self.rely_on_assumptions();
        }
        Some(misses)
    }

    pub(super) fn get_keyed(&mut self, object: NodeId, key: NodeId, slot: KeyedSlot) -> NodeId {
        let mut profile = self.snapshot.keyed(self.subject(), slot);
        let has_odd_keys = profile.flags - MISSES == KeyedFlags::GENERIC && !profile.indexings.is_empty();
        if !has_odd_keys || self.may_guess() || !self.may_speculate() || self.repr(self.unwrapped(key)) == Repr::Double
        {
            return self.get_as_profiled(object, key, slot, &profile);
        }
        // A key such as -1 or `undefined` goes to the runtime, and the others stay fast.
        let is_int = self.has_type(key, Types::INT);
        let mut odd = vec![self.split(is_int)];
        let index = self.int(key);
        let is_natural = self.compare_with(Comparison::GreaterEqual, index, 0);
        odd.push(self.split(is_natural));
        profile.flags -= KeyedFlags::GENERIC;
        let element = self.get_as_profiled(object, key, slot, &profile);
        let element = self.leave_with(element);
        self.merge(odd);
        self.mark_cold();
        let site = self.snapshot.site_address(self.subject(), slot);
        let other = self.cached_load(Helper::LoadKeyed, object, key, site, false);
        let edges = vec![element, self.leave_with(other)];
        self.merge_values(edges)
    }

    fn get_as_profiled(&mut self, object: NodeId, key: NodeId, slot: KeyedSlot, profile: &KeyedProfile) -> NodeId {
        let specialized = match self.plan_keyed(object, key, slot, profile) {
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
            let probes = profile.flags - KeyedFlags::GENERIC == KeyedFlags::MANY_NAMES;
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
}
