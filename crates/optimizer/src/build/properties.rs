//! Named properties and globals: cache entries become guards and loads.

use smallvec::SmallVec;
use surmise_bytecode::{Comparison, Const, PropertySlot};
use surmise_deopt::DeoptReason;
use surmise_runtime::helpers::Helper;
use surmise_runtime::{BinaryOp, Scalar, ShapeId, Slot, StoreMode, Types, Value};
use surmise_snapshot::{Access, Known, Location, Profile};

use super::Builder;
use super::calls::Call;
use super::facts::Range;
use crate::ir::*;
use crate::place::{Place, Width};

/// The shapes for which an access does the same.
struct Case<T> {
    shapes: SmallVec<[ShapeId; 4]>,
    action: T,
}

/// Joins two accesses that differ at most in what a field can hold.
fn joined(a: Access, b: Access, storing: bool) -> Option<Access> {
    match (a, b) {
        (Access::Slot(a), Access::Slot(b)) if !storing && (a.holder, a.slot) == (b.holder, b.slot) => {
            Some(Access::Slot(Location { types: a.types | b.types, ..a }))
        }
        _ => (a == b).then_some(a),
    }
}

impl Builder<'_, '_> {
    /// The shape that an object is certain to have. One that no object has ever left is known even after a call.
    pub(super) fn certain_shape(&mut self, object: NodeId) -> Option<ShapeId> {
        let object = self.resolve(object);
        if let Some(id) = self.peek(Place::SHAPE, object) {
            return Some(ShapeId(id as u32));
        }
        let former = self.known(object).map_or(self.former_shape(object), |known| self.snapshot.shape_now(known));
        let shape = former.filter(|&shape| self.snapshot.assume_stable(shape))?;
        self.rely_on_assumptions();
        let id = self.int_constant(shape.0 as i32);
        self.remember(Place::SHAPE, object, None, id);
        Some(shape)
    }

    /// The shapes to compile for: the one that the value is known or certain to have, or else those of the profile.
    fn shapes_of(&mut self, value: NodeId, profile: Profile) -> Option<SmallVec<[ShapeId; 4]>> {
        let known = match self.types(value) {
            Types::STRING => Some(ShapeId::STRING),
            Types::OBJECT if self.known(value).is_none() => self.certain_shape(value),
            _ => self
                .known(value)
                .and_then(|known| self.snapshot.shape_now(known))
                .filter(|&shape| shape != ShapeId::NONE && self.may_speculate()),
        };
        match (known, profile) {
            (None, Profile::Shapes(shapes)) if self.may_speculate() => Some(shapes),
            (known, Profile::NeverRan) => {
                self.never_ran();
                known.map(|shape| [shape][..].into())
            }
            (known, _) => known.map(|shape| [shape][..].into()),
        }
    }

    fn cases(
        &mut self,
        shapes: &[ShapeId],
        storing: bool,
        mut plan: impl FnMut(&mut Self, ShapeId) -> Option<Access>,
    ) -> Option<Vec<Case<Access>>> {
        let mut cases: Vec<Case<Access>> = Vec::new();
        for &shape in shapes {
            let action = plan(self, shape)?;
            match cases.iter_mut().find_map(|case| Some((joined(case.action, action, storing)?, case))) {
                Some((action, case)) => {
                    case.action = action;
                    case.shapes.push(shape);
                }
                None => cases.push(Case { shapes: [shape][..].into(), action }),
            }
        }
        Some(cases)
    }

    /// The value's shape id. Guards that it is a cell, unless a shape says otherwise.
    fn shape_id(&mut self, value: NodeId, shapes: &[ShapeId]) -> NodeId {
        let immediates = [(Types::NUMBER, ShapeId::NUMBER), (Types::BOOLEAN, ShapeId::BOOLEAN)];
        if let Some(&(types, id)) = immediates.iter().find(|immediate| shapes.contains(&immediate.1)) {
            let rest: Vec<ShapeId> = shapes.iter().copied().filter(|&shape| shape != id).collect();
            let test = self.has_type(value, types);
            return self.choose(
                test,
                |builder| builder.int_constant(id.0 as i32),
                |builder| builder.shape_id(value, &rest),
            );
        }
        if shapes == [ShapeId::STRING] || self.is(value, Types::STRING) {
            self.expect_types(value, Types::STRING, DeoptReason::NotString);
            return self.int_constant(ShapeId::STRING.0 as i32);
        }
        self.expect_types(value, Types::CELL, DeoptReason::NotObject);
        let cell = self.tagged(value);
        if self.known(cell).is_some() {
            self.certain_shape(cell);
        }
        self.load(Place::SHAPE, cell)
    }

    fn on_shapes<T>(
        &mut self,
        value: NodeId,
        cases: &[Case<T>],
        mut body: impl FnMut(&mut Self, &T) -> NodeId,
    ) -> NodeId {
        let all: Vec<ShapeId> = cases.iter().flat_map(|case| case.shapes.clone()).collect();
        let id = self.shape_id(value, &all);
        let test =
            |builder: &mut Self, case: &Case<T>| builder.one_of(id, case.shapes.iter().map(|shape| shape.0 as i32));
        self.dispatch(cases, DeoptReason::WrongShape, test, |builder, case| {
            if case.shapes.iter().all(|shape| !shape.is_primitive()) {
                builder.learn_types(value, Types::OBJECT);
                if let [shape] = case.shapes[..] {
                    builder.learn_shape(builder.resolve(value), shape);
                }
            } else if case.shapes[..] == [ShapeId::STRING] {
                builder.learn_types(value, Types::STRING);
            }
            body(builder, &case.action)
        })
    }

    /// The owner of a location, and what its place is relative to.
    fn base_of(&mut self, receiver: NodeId, location: Location) -> (NodeId, NodeId) {
        let owner = location.holder.map_or(receiver, |holder| self.constant(holder));
        (owner, if location.slot.is_inline() { owner } else { self.load(Place::SLOTS, owner) })
    }

    fn read(&mut self, access: Access, object: NodeId, receiver: NodeId, name: Known) -> NodeId {
        match access {
            Access::Constant(value) => self.constant(value),
            Access::Slot(location) | Access::Add { location, .. } => {
                let (_, base) = self.base_of(object, location);
                let value = self.load(Place::field(location.slot, name), base);
                self.learn_types(value, location.types);
                value
            }
            Access::Call(_) | Access::CallPair(_) => self.call_accessor(access, object, receiver, name, None),
            Access::ArrayLength => {
                let length = self.load(Place::ARRAY_LENGTH, object);
                let length = self.emit(Op::UnsignedToDouble, Repr::Double, &[length]);
                if self.may_speculate() { self.int(length) } else { length }
            }
            Access::StringLength => self.string_length(object),
        }
    }

    pub(super) fn string_length(&mut self, string: NodeId) -> NodeId {
        if let Some(length) = self.known(string).and_then(|known| self.snapshot.string_length(known)) {
            return self.int_constant(length);
        }
        let length = self.load(Place::STRING_LENGTH, string);
        self.learn_range(length, Range::up_to(surmise_runtime::Str::MAX_LEN as i64));
        length
    }

    fn call_accessor(
        &mut self,
        access: Access,
        object: NodeId,
        this: NodeId,
        name: Known,
        value: Option<NodeId>,
    ) -> NodeId {
        let callee = match access {
            Access::CallPair(location) => {
                let pair = self.read(Access::Slot(location), object, this, name);
                let function = self.load(Place::accessor(value.is_some()), pair);
                self.expect_types(function, Types::OBJECT, DeoptReason::WrongValue);
                function
            }
            Access::Call(function) => self.constant(function),
            _ => unreachable!("not an accessor"),
        };
        self.call(Call { callee, this, new_target: None, arguments: value.into_iter().collect() }, 1.0)
    }

    /// `None` if the access must be generic.
    pub(super) fn load_named(
        &mut self,
        object: NodeId,
        receiver: NodeId,
        name: Known,
        profile: Profile,
    ) -> Option<NodeId> {
        let known = self.known(object);
        if let Some(access) = known.and_then(|known| self.snapshot.dictionary_property(known, name, false)) {
            self.rely_on_assumptions();
            return Some(self.read(access, object, receiver, name));
        }
        let shapes = self.shapes_of(object, profile)?;
        let cases = self.cases(&shapes, false, |builder, shape| builder.snapshot.load(shape, name, known))?;
        if !cases.iter().all(|case| {
            matches!(
                case.action,
                Access::Slot(Location { holder: None, types: Types::ANY, .. })
                    | Access::ArrayLength
                    | Access::StringLength
            )
        }) {
            self.rely_on_assumptions();
        }
        if let Some(value) = self.load_without_branches(object, name, &cases) {
            return Some(value);
        }
        let call = self
            .method_call_ahead()
            .filter(|_| cases.len() > 1 && cases.iter().all(|case| matches!(case.action, Access::Constant(_))));
        Some(self.on_shapes(object, &cases, |builder, &access| {
            let value = builder.read(access, object, receiver, name);
            call.inspect(|&call| builder.run_ahead(value, call));
            value
        }))
    }

    /// With several shapes that keep a field in different slots, picks the slot without a branch that could be
    /// mispredicted.
    fn load_without_branches(&mut self, object: NodeId, name: Known, cases: &[Case<Access>]) -> Option<NodeId> {
        let own = |case: &Case<Access>| match case.action {
            Access::Slot(location) if location.holder.is_none() => Some(location),
            _ => None,
        };
        let locations: Vec<Location> = cases.iter().map(own).collect::<Option<_>>().filter(|_| cases.len() > 2)?;
        let id = self.shape_id(object, &[]);
        let mut by_slot = |answer: fn(Slot) -> usize| {
            let answers = cases.iter().zip(&locations).flat_map(|(case, location)| {
                case.shapes.iter().map(move |&shape| (shape, answer(location.slot) as i32))
            });
            self.by_shape(id, &answers.collect::<Vec<_>>())
        };
        let word = by_slot(|slot| slot.offset() / size_of::<Value>());
        let has_outer = locations.iter().any(|location| !location.slot.is_inline());
        let is_outer = has_outer.then(|| by_slot(|slot| usize::from(!slot.is_inline())));
        let found = self.compare_with(Comparison::GreaterEqual, word, 0);
        self.guard(found, DeoptReason::WrongShape);
        self.learn_types(object, Types::OBJECT);
        let base = is_outer.map_or(object, |is_outer| {
            let (slots, inside) = (self.load(Place::SLOTS, object), self.emit(Op::Offset(0), Repr::Word, &[object]));
            let is_outer = self.compare_with(Comparison::NotEqual, is_outer, 0);
            self.select(is_outer, slots, inside)
        });
        let value = self.load_at(Place::field(Slot::outer(0), name), base, Some(word));
        self.learn_types(value, locations.iter().map(|location| location.types).collect());
        Some(value)
    }

    /// The small number that goes with a shape id, or -1. Ids that lie close together are looked up in a table.
    fn by_shape(&mut self, id: NodeId, answers: &[(ShapeId, i32)]) -> NodeId {
        if let Some(table) = self.snapshot.shape_table(answers) {
            let (first, count) = (self.int_constant(table.first.0 as i32), self.int_constant(table.count as i32));
            let (index, address) = (self.wrapping(BinaryOp::Sub, id, first), self.word_constant(table.address as u64));
            let is_listed = self.below(index, count);
            self.guard(is_listed, DeoptReason::WrongShape);
            return self.load_at(Place::fixed(0, Width::Scalar(Scalar::Int8)), address, Some(index));
        }
        let none = self.int_constant(-1);
        answers.iter().fold(none, |otherwise, &(shape, answer)| {
            let (matches, answer) =
                (self.compare_with(Comparison::Equal, id, shape.0 as i32), self.int_constant(answer));
            self.select(matches, answer, otherwise)
        })
    }

    pub(super) fn select(&mut self, test: NodeId, then: NodeId, otherwise: NodeId) -> NodeId {
        match self.known_int(test) {
            Some(outcome) => [otherwise, then][usize::from(outcome != 0)],
            None => {
                let chosen = self.emit(Op::Select, self.repr(then), &[test, then, otherwise]);
                self.learn_range(chosen, self.range(then).join(self.range(otherwise)));
                chosen
            }
        }
    }

    pub(super) fn get_property(
        &mut self,
        object: NodeId,
        receiver: NodeId,
        name: Const,
        slot: PropertySlot,
    ) -> Option<NodeId> {
        let (name, profile) = (self.literal(name), self.snapshot.profile(self.subject(), slot));
        let (by_table, probes) =
            (matches!(profile, Profile::OwnSlots), matches!(profile, Profile::OwnSlots | Profile::Generic));
        self.load_named(object, receiver, name, profile)
            .or_else(|| by_table.then(|| self.load_by_table(object, name))?)
            .or_else(|| {
                let (key, site) = (self.constant(name), self.snapshot.site_address(self.subject(), slot));
                (object == receiver).then(|| self.cached_load(Helper::LoadNamed, object, key, site, probes))
            })
    }

    fn write(&mut self, access: Access, object: NodeId, name: Known, value: NodeId) {
        let (location, next) = match access {
            Access::Slot(location) => (location, None),
            Access::Add { location, next } => (location, Some(next)),
            Access::Call(_) | Access::CallPair(_) => {
                self.call_accessor(access, object, object, name, Some(value));
                return;
            }
            Access::Constant(_) | Access::ArrayLength | Access::StringLength => unreachable!("not a way to store"),
        };
        let value = self.conformed(value, location.types);
        if next.is_some() && !location.slot.is_inline() {
            self.make_room_for(object, location.slot);
        }
        let (owner, base) = self.base_of(object, location);
        // A new shape's barrier serves the value too.
        let barrier = if next.is_some() { Barrier::None } else { Barrier::Slot };
        self.store_at(Place::field(location.slot, name), owner, base, None, value, barrier);
        if let Some(next) = next {
            let id = self.int_constant(next.0 as i32);
            self.store(Place::SHAPE, object, id, Barrier::Always);
            self.learn_shape(self.resolve(object), next);
        }
    }

    fn make_room_for(&mut self, object: NodeId, slot: Slot) {
        const FIRST_CAPACITY: usize = 4;
        let slots = self.load(Place::SLOTS, object);
        if self.op(slots) == Op::WordConstant(surmise_runtime::layout::empty_storage() as u64) && slot.offset() == 0 {
            let storage = self.new_storage(&[], FIRST_CAPACITY);
            return self.store(Place::SLOTS, object, storage, Barrier::Cell);
        }
        let capacity = self.load(Place::SLOT_CAPACITY, slots);
        let is_full = self.compare_with(Comparison::LessEqual, capacity, (slot.offset() / size_of::<Value>()) as i32);
        self.rarely(is_full, |builder| _ = builder.helper(Helper::GrowSlots, &[object]));
    }

    pub(super) fn store_named(
        &mut self,
        object: NodeId,
        name: Known,
        value: NodeId,
        profile: Profile,
        mode: StoreMode,
    ) -> Option<()> {
        let own = self.known(object).filter(|_| !mode.defines() && !matches!(profile, Profile::NeverRan));
        if let Some(access) = own.and_then(|known| self.snapshot.dictionary_property(known, name, true)) {
            self.rely_on_assumptions();
            self.write(access, object, name, value);
            return Some(());
        }
        let shapes = self.shapes_of(object, profile).filter(|_| self.may_speculate())?;
        let cases = self.cases(&shapes, true, |builder, shape| builder.snapshot.store(shape, name, mode))?;
        if !cases.iter().all(|case| matches!(case.action, Access::Slot(_))) {
            self.rely_on_assumptions();
        }
        self.on_shapes(object, &cases, |builder, &access| {
            builder.write(access, object, name, value);
            builder.constant(Known::UNDEFINED)
        });
        Some(())
    }

    pub(super) fn set_property(
        &mut self,
        object: NodeId,
        name: Const,
        value: NodeId,
        slot: PropertySlot,
        mode: StoreMode,
    ) -> Option<()> {
        let (name, profile) = (self.literal(name), self.snapshot.profile(self.subject(), slot));
        let is_megamorphic = matches!(profile, Profile::OwnSlots | Profile::Generic) && !mode.defines();
        let by_table = is_megamorphic && matches!(profile, Profile::OwnSlots);
        self.store_named(object, name, value, profile, mode)
            .or_else(|| by_table.then(|| self.store_by_table(object, name, value))?)
            .or_else(|| {
                let key = self.constant(name);
                is_megamorphic.then(|| self.cached_store(self.instr(), object, key, value))
            })
    }

    pub(super) fn load_global(&mut self, name: Const, slot: PropertySlot) -> Option<NodeId> {
        if !self.snapshot.global_has_run(self.subject(), slot) {
            self.never_ran();
        }
        let (name, unused) = (self.literal(name), self.constant(Known::UNDEFINED));
        let access = self.snapshot.global(name, false)?;
        self.rely_on_assumptions();
        Some(self.read(access, unused, unused, name))
    }

    pub(super) fn store_global(&mut self, name: Const, value: NodeId, slot: PropertySlot) -> Option<()> {
        if !self.snapshot.global_has_run(self.subject(), slot) {
            return self.never_ran();
        }
        let name = self.literal(name);
        let access = self.snapshot.global(name, true)?;
        self.rely_on_assumptions();
        self.write(access, value, name, value);
        Some(())
    }

    /// `name in object`
    pub(super) fn has_named(&mut self, object: NodeId, name: Known, profile: Profile) -> Option<NodeId> {
        let shapes = self.shapes_of(object, profile)?;
        let cases = self.cases(&shapes, false, |builder, shape| builder.snapshot.has(shape, name))?;
        self.rely_on_assumptions();
        Some(self.on_shapes(object, &cases, |builder, &access| builder.read(access, object, object, name)))
    }

    pub(super) fn get_prototype(&mut self, object: NodeId, slot: PropertySlot) -> Option<NodeId> {
        let profile = self.snapshot.profile(self.subject(), slot);
        let shapes = self.shapes_of(object, profile)?;
        let cases =
            self.cases(&shapes, false, |builder, shape| builder.snapshot.prototype(shape).map(Access::Constant))?;
        Some(self.on_shapes(object, &cases, |builder, &access| builder.read(access, object, object, Known::UNDEFINED)))
    }

    /// Guards, if `seen` or known, that the value is an array whose iteration just walks its elements.
    pub(super) fn expect_plain_array(&mut self, value: NodeId, seen: bool) -> Option<()> {
        (seen && self.may_speculate() && self.snapshot.assume_plain_array_iteration()).then_some(())?;
        self.rely_on_assumptions();
        let cases = [Case { shapes: [self.snapshot.array_shape()][..].into(), action: () }];
        self.on_shapes(value, &cases, |builder, ()| builder.constant(Known::UNDEFINED));
        Some(())
    }

    /// The `prototype` of a known function, if reading it runs no JavaScript.
    pub(super) fn prototype_property(&mut self, function: Known) -> Option<NodeId> {
        let name = self.snapshot.key(|vm| vm.names.prototype);
        let (access, function) = (self.snapshot.dictionary_property(function, name, false)?, self.constant(function));
        self.rely_on_assumptions();
        Some(self.read(access, function, function, name))
    }
}
