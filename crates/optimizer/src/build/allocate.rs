//! Literals, closures and environments, all born virtual.

use surmise_bytecode::{AllocSlot, Const, EnvSlot, Regs};
use surmise_deopt::{DeoptReason, RemovedObject};
use surmise_runtime::regexp::RegExp;
use surmise_runtime::{Indexing, Kind, ShapeId, Slot, Types, Value, layout};
use surmise_snapshot::Known;

use super::Builder;
use crate::ir::*;
use crate::place::Place;

/// The most elements that an array is allocated in line with.
pub(super) const MAX_ELEMENTS: usize = 64;
/// The room that an array gets when it starts empty.
const FIRST_CAPACITY: usize = 4;

impl Builder<'_, '_> {
    /// `rest` follows the two storage pointers.
    pub(super) fn new_object(
        &mut self,
        header: u64,
        elements: Option<NodeId>,
        rest: &[NodeId],
        places: &[Place],
    ) -> NodeId {
        let empty = self.word_constant(layout::empty_storage() as u64);
        let words = [empty, elements.unwrap_or(empty)].into_iter().chain(rest.iter().copied()).collect();
        self.new_virtual(Repr::Tagged, RemovedObject { header, bias: 0, words }, places)
    }

    /// A plain object whose first slots hold `values`.
    pub(super) fn new_plain_object(
        &mut self,
        shape: ShapeId,
        inline_slots: u8,
        values: &[NodeId],
        places: &[Place],
    ) -> NodeId {
        let mut slots = values.to_vec();
        slots.resize(inline_slots.into(), self.constant(Known::HOLE));
        self.new_object(
            layout::object_header(shape, Kind::Object, Indexing::Object, inline_slots),
            None,
            &slots,
            &[&[Place::SHAPE], places].concat(),
        )
    }

    pub(super) fn object_literal(&mut self, values: Regs, keys: Const, slot: AllocSlot) -> Option<NodeId> {
        let Some((shape, inline_slots, admitted)) = self.snapshot.literal(self.subject(), slot) else {
            return self.never_ran().map(|()| self.constant(Known::UNDEFINED));
        };
        self.may_speculate().then_some(())?;
        let values: Vec<NodeId> =
            values.iter().zip(admitted).map(|(reg, admitted)| self.conformed(self.get(reg), admitted)).collect();
        let keys = self.literal(keys);
        let places: Vec<Place> = self
            .snapshot
            .list(keys)
            .into_iter()
            .enumerate()
            .take(4)
            .map(|(index, name)| Place::field(Slot::inline(index), name))
            .collect();
        Some(self.new_plain_object(shape, inline_slots, &values, &places))
    }

    /// Slots or elements with room for `capacity` values.
    pub(super) fn new_storage(&mut self, values: &[NodeId], capacity: usize) -> NodeId {
        let mut words = vec![self.word_constant(layout::storage_prefix(capacity as u32))];
        words.extend(values);
        words.resize(1 + capacity, self.constant(Known::HOLE));
        self.new_virtual(
            Repr::Word,
            RemovedObject { header: layout::storage_header(), bias: layout::STORAGE_VALUES as u8, words },
            &[],
        )
    }

    /// Boxes a value as a dense array of this kind holds it, and guards that it can.
    pub(super) fn element_for(&mut self, kind: Indexing, value: NodeId) -> NodeId {
        match kind {
            _ if self.known(value) == Some(Known::HOLE) => value,
            Indexing::Int32 => {
                let int = self.int(value);
                self.tagged(int)
            }
            Indexing::Double => {
                self.expect_types(value, Types::NUMBER, DeoptReason::NotNumber);
                let double = self.double(value, Types::NUMBER);
                self.boxed_double(double)
            }
            _ => self.tagged(value),
        }
    }

    pub(super) fn new_array(&mut self, kind: Indexing, values: &[NodeId]) -> Option<NodeId> {
        (values.len() <= MAX_ELEMENTS).then_some(())?;
        let values: Vec<NodeId> = values.iter().map(|&value| self.element_for(kind, value)).collect();
        let storage = self.new_storage(&values, if values.is_empty() { FIRST_CAPACITY } else { values.len() });
        let (shape, length) = (self.snapshot.array_shape(), self.word_constant(values.len() as u64));
        let places = [Place::SHAPE, Place::INDEXING, Place::ELEMENTS, Place::ARRAY_LENGTH];
        Some(self.new_object(layout::object_header(shape, Kind::Array, kind, 0), Some(storage), &[length], &places))
    }

    pub(super) fn array_literal(&mut self, values: &[NodeId], slot: AllocSlot) -> Option<NodeId> {
        let Some(reached) = self.snapshot.array_kind(self.subject(), slot) else {
            return self.never_ran().map(|()| self.constant(Known::UNDEFINED));
        };
        let is_other = |&value: &NodeId| !self.types(value).intersects(Types::NUMBER);
        self.new_array(
            if self.may_speculate() && !values.iter().any(is_other) { reached } else { Indexing::Any },
            values,
        )
    }

    pub(super) fn constant_array(&mut self, list: Const, slot: AllocSlot) -> Option<NodeId> {
        let list = self.literal(list);
        let items = Some(self.snapshot.list(list)).filter(|items| items.len() <= MAX_ELEMENTS)?;
        let values: Vec<NodeId> = items.into_iter().map(|item| self.constant(item)).collect();
        self.array_literal(&values, slot)
    }

    /// The elements of an array that is still virtual and has no holes.
    pub(super) fn virtual_elements(&mut self, array: NodeId) -> Option<Vec<NodeId>> {
        let [kind, length] = [Place::KIND, Place::ARRAY_LENGTH]
            .map(|place| self.virtual_load(array, place).and_then(|word| self.known_int(word)));
        let storage = self.virtual_load(array, Place::ELEMENTS).filter(|_| kind == Some(Kind::Array as i32))?;
        let elements = (0..length?)
            .map(|index| self.virtual_load(storage, Place::ELEMENT.at(index)))
            .collect::<Option<Vec<_>>>()?;
        // A merge of an element with a hole is a phi, and nothing else can be one.
        elements
            .iter()
            .all(|&element| {
                self.known(element) != Some(Known::HOLE)
                    && (self.op(element) != Op::Phi || self.types(element) != Types::ANY)
            })
            .then_some(elements)
    }

    pub(super) fn append_virtual(&mut self, array: NodeId, more: &[NodeId]) -> Option<()> {
        let mut elements =
            self.virtual_elements(array).filter(|elements| elements.len() + more.len() <= MAX_ELEMENTS)?;
        elements.extend(more.iter().map(|&value| self.tagged(value)));
        let storage = self.new_storage(&elements, elements.len().max(1));
        let (length, kind) = (self.int_constant(elements.len() as i32), self.int_constant(Indexing::Any as i32));
        for (place, value) in [(Place::ELEMENTS, storage), (Place::ARRAY_LENGTH, length), (Place::INDEXING, kind)] {
            self.store(place, array, value, Barrier::Cell);
        }
        Some(())
    }

    pub(super) fn closure(&mut self, env: NodeId, slot: AllocSlot) -> Option<NodeId> {
        let Some((subject, shape)) = self.snapshot.closure_site(self.subject(), slot) else {
            return self.never_ran().map(|()| self.constant(Known::UNDEFINED));
        };
        let context = self.constant(subject.cell());
        let places = [Place::KIND, Place::CLOSURE_CONTEXT, Place::CLOSURE_ENV];
        Some(self.new_object(
            layout::object_header(shape, Kind::Closure, Indexing::Object, 0),
            None,
            &[context, env],
            &places,
        ))
    }

    pub(super) fn regexp_literal(&mut self, slot: AllocSlot) -> Option<NodeId> {
        let (shape, [pattern, realm]) = self.snapshot.regexp_literal(self.subject(), slot)?;
        let payload =
            [self.word_constant(layout::class_address::<RegExp>()), self.constant(pattern), self.constant(realm)];
        let header = layout::object_header(shape, Kind::Instance, Indexing::Object, 0);
        let (regexp, last_index) =
            (self.new_object(header, None, &payload, &[Place::SHAPE]), self.immediate(Value::int(0)));
        let slots = self.new_storage(&[last_index], 1);
        self.store(Place::SLOTS, regexp, slots, Barrier::Cell);
        Some(self.resolve(regexp))
    }

    /// A cell of values, whose pointer has a `bias`.
    pub(super) fn new_values(&mut self, repr: Repr, bias: i32, words: Vec<NodeId>) -> NodeId {
        self.new_virtual(
            repr,
            RemovedObject { header: layout::values_header(words.len() as u32), bias: bias as u8, words },
            &[],
        )
    }

    /// Empty, or a copy of `original`.
    pub(super) fn new_env(&mut self, parent: NodeId, size: u32, original: Option<NodeId>) -> NodeId {
        let hole = self.constant(Known::HOLE);
        let slots =
            (0..size).map(|slot| original.map_or(hole, |original| self.load(Place::variable(EnvSlot(slot)), original)));
        let words = [parent].into_iter().chain(slots).collect();
        let env = self.new_values(Repr::Tagged, 0, words);
        if size as usize > MAX_ELEMENTS { self.materialize(env) } else { env }
    }
}
