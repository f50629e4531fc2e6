//! Objects, and the storage of their named properties. Nothing here checks attributes or extensibility.

use std::cell::Cell;

use surmise_gc::Header;

use crate::short::copy_values;
use crate::storage::Storage;
use crate::{
    Abandoned, Attributes, Boxed, Gc, Indexing, InlineSlots, Key, Kind, Shape, ShapeId, Store, Value, Visitor,
};

/// The start of every object. In the header, `word` is the shape, `flags` the [`Indexing`], and `extra` the number
/// of in-object slots, which follow.
#[repr(C)]
pub struct Object {
    header: Header,
    pub(crate) slots: Cell<Storage>,
    pub(crate) elements: Cell<Storage>,
}

/// In the header's `extra` byte.
const IS_PROTOTYPE: u8 = 0x80;

/// Where a named property's value is: in the object, or out of line.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Slot(i32);

impl Slot {
    /// A slot in the object itself.
    #[inline(always)]
    pub const fn inline(index: usize) -> Slot {
        Slot((size_of::<Object>() + index * size_of::<Value>()) as i32)
    }

    /// A slot in the object's out-of-line storage.
    #[inline(always)]
    pub const fn outer(index: usize) -> Slot {
        Slot(!(index as i32))
    }

    /// Whether it is in the object itself.
    #[inline(always)]
    pub fn is_inline(self) -> bool {
        self.0 >= 0
    }

    /// In bytes, from the object or from its out-of-line slots.
    #[inline(always)]
    pub fn offset(self) -> usize {
        if self.is_inline() { self.0 as usize } else { !self.0 as usize * size_of::<Value>() }
    }
}

/// The answer to a lookup.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Property {
    /// Its name.
    pub key: Key,
    /// What may be done with it.
    pub attributes: Attributes,
    /// Where its value is.
    pub slot: Slot,
    pub(crate) position: u32,
}

impl Gc<Object> {
    /// The id of its present shape.
    #[inline(always)]
    pub fn shape_id(self) -> ShapeId {
        ShapeId(self.header.word.get())
    }

    #[inline(always)]
    pub(crate) fn set_shape_id(self, id: ShapeId) {
        self.header.word.set(id.0);
    }

    /// Whether other objects inherit from it.
    #[inline]
    pub fn is_prototype(self) -> bool {
        self.header.extra.get() & IS_PROTOTYPE != 0
    }

    #[inline(always)]
    fn slot_address(self, slot: Slot) -> *mut Value {
        let base = if slot.is_inline() { self.as_ptr().cast() } else { self.slots.get().as_ptr() };
        base.wrapping_byte_add(slot.offset())
    }

    /// `slot` must come from this object's shape.
    #[inline(always)]
    pub fn slot(self, slot: Slot) -> Value {
        // SAFETY: the shape says that the slot exists.
        unsafe { self.slot_address(slot).read() }
    }

    /// `slot` must come from this object's shape, whose field must be ready for the value.
    #[inline(always)]
    pub fn set_slot(self, store: &mut Store, slot: Slot, value: Value) {
        let address = self.slot_address(slot);
        // SAFETY: the shape says that the slot exists.
        unsafe { address.write(value) };
        store.slot_barrier(self, address, value);
    }

    /// Follows a transition that adds `slot`, whose field must be ready for the value.
    #[inline(always)]
    pub fn add_slot(self, store: &mut Store, shape: ShapeId, slot: Slot, value: Value) {
        self.make_room_for(store, slot);
        self.set_shape_id(shape);
        // SAFETY: the shape says that the slot exists.
        unsafe { self.slot_address(slot).write(value) };
        store.barrier(self);
    }

    #[inline(always)]
    fn make_room_for(self, store: &mut Store, slot: Slot) {
        if !slot.is_inline() && slot.offset() >= self.slots.get().capacity() * size_of::<Value>() {
            self.grow_slots(store);
        }
    }

    /// Makes room for more out-of-line slots.
    #[inline(never)]
    pub fn grow_slots(self, store: &mut Store) {
        let slots = self.slots.get();
        self.slots.set(slots.resized(store, slots.capacity(), (slots.capacity() * 2).max(4)));
        store.barrier(self);
    }

    #[inline(always)]
    pub(crate) fn prefetch_storage(self) {
        for storage in [&self.slots, &self.elements] {
            surmise_gc::prefetch(storage.get().as_ptr().wrapping_sub(1).cast());
        }
    }

    #[inline(always)]
    pub(crate) fn trace_parts(self, visitor: &mut Visitor) {
        visitor.mark_shape(self.shape_id());
        let inline = self.header.extra.get() & !IS_PROTOTYPE;
        // SAFETY: the header counts the slots that follow.
        visitor.mark_few(unsafe { std::slice::from_raw_parts(self.tail(), inline.into()) });
        self.slots.get().trace(visitor, usize::MAX);
        let numeric = matches!(self.indexing(), Indexing::Int32 | Indexing::Double);
        self.elements.get().trace(visitor, if numeric { 0 } else { self.dense_len() });
    }
}

impl Store {
    /// # Safety
    /// `bytes` must cover an object of this kind, and the caller must fill in whatever follows the `Object`.
    #[inline(always)]
    pub unsafe fn allocate_object(&mut self, kind: Kind, shape: ShapeId, bytes: usize) -> Gc<Object> {
        let object = self.allocate::<Object>(kind, bytes - size_of::<Object>());
        object.set_shape_id(shape);
        object.set_indexing(if kind.is_exotic() { Indexing::Exotic } else { Indexing::Object });
        object.slots.set(Storage::empty());
        object.elements.set(Storage::empty());
        object
    }

    /// An object of a shape without a payload, with a value for each of its properties. The shape's fields must be
    /// ready for them: see [`Shape::admit_all`].
    #[inline(always)]
    pub fn new_object_of_shape(&mut self, id: ShapeId, values: &[Value]) -> Gc<Object> {
        let shape = self.shape(id);
        assert!(matches!(shape.kind, Kind::Object | Kind::Arguments) && values.len() == shape.slot_count());
        self.note_construction(shape);
        let (inline, outer) = values.split_at(values.len().min(shape.inline.into()));
        // SAFETY: the slots are allocated here, and the zeroes in those that stay unused are holes.
        unsafe {
            let object = self.allocate_object(
                shape.kind,
                id,
                size_of::<Object>() + usize::from(shape.inline) * size_of::<Value>(),
            );
            object.header.extra.set(shape.inline);
            for (index, &value) in inline.iter().enumerate() {
                object.tail::<Value>().add(index).write_volatile(value);
            }
            self.fill_outer_slots(object, outer);
            object
        }
    }

    /// A plain object with the same prototype, properties and elements.
    #[inline]
    pub fn duplicate(&mut self, source: Gc<Object>) -> Gc<Object> {
        let shape = self.shape_of(source);
        assert!(shape.kind == Kind::Object);
        let shape = if shape.is_dictionary() { self.duplicate_dictionary(shape) } else { shape };
        let (inline, used) = (usize::from(shape.inline), shape.slot_count());
        // SAFETY: both objects have the slots that the shape counts.
        unsafe {
            let object = self.allocate_object(shape.kind, shape.id, size_of::<Object>() + inline * size_of::<Value>());
            object.header.extra.set(shape.inline);
            copy_values(object.tail(), std::slice::from_raw_parts(source.tail(), used.min(inline)));
            self.fill_outer_slots(object, &source.slots.get().values()[..used.saturating_sub(inline)]);
            object.set_indexing(source.indexing());
            let elements = source.dense_elements();
            let used = elements.iter().rposition(|value| !value.is_hole()).map_or(0, |last| last + 1);
            object.elements.set(Storage::starting_with(self, &elements[..used], 0));
            object
        }
    }

    /// Gives a fresh object its out-of-line values.
    #[inline(always)]
    pub(crate) fn fill_outer_slots(&mut self, object: Gc<Object>, values: &[Value]) {
        if !values.is_empty() {
            object.slots.set(Storage::starting_with(self, values, 0));
        }
    }

    /// Gives a fresh object without in-object slots all the properties of `shape`, which extends its own.
    #[inline(always)]
    pub fn fill_shape(&mut self, object: Gc<Object>, shape: ShapeId, values: &[Value]) {
        let full = self.shape(shape);
        assert!(full.kind == object.kind() && full.inline == 0 && full.slot_count() == values.len());
        full.admit_all(values);
        self.fill_outer_slots(object, values);
        object.set_shape_id(shape);
        self.barrier(object);
    }

    /// An ordinary object without properties.
    pub fn new_object_with_prototype(&mut self, prototype: Option<Gc<Object>>) -> Gc<Object> {
        let shape = self.root_shape(Kind::Object, prototype, InlineSlots::for_literal(0));
        self.new_object_of_shape(shape, &[])
    }

    /// The object's present shape.
    #[inline(always)]
    pub fn shape_of(&self, object: Gc<Object>) -> Gc<Boxed<Shape>> {
        self.shape(object.shape_id())
    }

    /// Finds a named property, or a sparse element.
    #[inline(always)]
    pub fn lookup(&self, object: Gc<Object>, key: Key) -> Option<Property> {
        self.shape_of(object).lookup(key)
    }

    /// Adds a property that the object lacks. An index is only for an object without dense elements.
    pub fn add_property(&mut self, object: Gc<Object>, key: Key, value: Value, attributes: Attributes) {
        let shape = self.shape_of(object);
        let position = shape.slot_count();
        let shared =
            shape.can_share_addition(key, false) && key.as_index().is_none() && !attributes.contains(Attributes::LAZY);
        if shared {
            let next = self.extend_shape(shape, key, attributes, value);
            return object.add_slot(self, next.id, next.slot(position), value);
        }
        let slot = self.add_to_dictionary(object, key, attributes).slot(position);
        object.make_room_for(self, slot);
        object.set_slot(self, slot, value);
    }

    /// Gives a property a new value, and widens its field if need be.
    #[inline]
    pub fn overwrite_property(&mut self, object: Gc<Object>, property: Property, value: Value) {
        self.shape_of(object).note_overwrite(property, value);
        object.set_slot(self, property.slot, value);
    }

    /// Changes a property's attributes and value together.
    pub fn reconfigure_property(
        &mut self,
        object: Gc<Object>,
        property: Property,
        value: Value,
        attributes: Attributes,
    ) {
        let shape = self.shape_of(object);
        // Adding a setter to a getter is a definition like any other, after which the pair can count as constant.
        let is_new_pair = shape.is_dictionary() && attributes.contains(Attributes::ACCESSOR);
        if attributes == property.attributes && !is_new_pair {
            if object.slot(property.slot) != value {
                self.overwrite_property(object, property, value);
            }
        } else if shape.is_dictionary() {
            self.reconfigure_in_dictionary(object, property, attributes);
            object.set_slot(self, property.slot, value);
        } else {
            object.set_slot(self, property.slot, value);
            let changed = |other: Property| if other.key == property.key { attributes } else { other.attributes };
            self.reshape(object, shape.prototype, shape.extensible, changed);
        }
    }

    /// Takes a property away, whatever its attributes say.
    pub fn remove_property(&mut self, object: Gc<Object>, property: Property) {
        let shape = self.shape_of(object);
        match shape.parent() {
            Some(parent) if property.position == parent.count => {
                // The same key may be added again with another value.
                shape.note_overwrite(property, object.slot(property.slot));
                object.set_slot(self, property.slot, Value::UNDEFINED);
                shape.departure.fire();
                object.set_shape_id(parent.id);
            }
            _ => self.remove_from_dictionary(object, property),
        }
    }

    /// Takes all properties from an object that is no dictionary, to be added again before anything can collect.
    pub fn take_properties(&mut self, object: Gc<Object>) -> Vec<(Property, Value)> {
        let shape = self.shape_of(object);
        let taken: Vec<_> = shape.properties().map(|property| (property, object.slot(property.slot))).collect();
        taken.iter().rev().for_each(|&(property, _)| self.remove_property(object, property));
        taken
    }

    /// Changes the prototype, without the checks that the language asks for.
    pub fn replace_prototype(&mut self, object: Gc<Object>, prototype: Option<Gc<Object>>) {
        let shape = self.shape_of(object);
        if shape.is_dictionary() {
            self.retarget_dictionary(object, prototype, shape.extensible);
        } else {
            self.reshape(object, prototype, shape.extensible, |property| property.attributes);
        }
    }

    /// Makes the object not extensible, and takes `lost` from the attributes of all properties but private ones.
    pub fn restrict(&mut self, object: Gc<Object>, lost: Attributes) {
        self.regardless(|store| store.watched_restrict(object, lost));
    }

    /// Like [`restrict`](Self::restrict). If it is abandoned, some properties may have kept their attributes.
    pub fn watched_restrict(&mut self, object: Gc<Object>, lost: Attributes) -> Result<(), Abandoned> {
        let keeps_elements = object.indexing().is_readable_array() && lost.contains(Attributes::CONFIGURABLE);
        if keeps_elements {
            let kind = if lost.contains(Attributes::WRITABLE) { Indexing::Frozen } else { Indexing::Sealed };
            object.set_indexing(kind.max(object.indexing()));
            object.as_array().filter(|_| kind == Indexing::Frozen).inspect(|array| array.freeze_length(self));
        } else {
            self.watched_make_sparse(object)?;
        }
        let shape = self.shape_of(object);
        let restricted = |property: Property| {
            if property.key.is_private() { property.attributes } else { property.attributes - lost }
        };
        if !shape.is_dictionary() {
            self.reshape(object, shape.prototype, false, restricted);
            return Ok(());
        }
        self.retarget_dictionary(object, shape.prototype, false);
        for position in 0..shape.slot_count() {
            self.watch.check_at(position)?;
            let property = shape.property(position);
            if property.key != Key::NONE && restricted(property) != property.attributes {
                self.reconfigure_in_dictionary(object, property, restricted(property));
            }
        }
        Ok(())
    }

    /// Records that something inherits from the object. Making a shape with it as the prototype does that too.
    pub fn note_prototype(&mut self, object: Gc<Object>) {
        object.header.extra.set(object.header.extra.get() | IS_PROTOTYPE);
        let has_sparse_elements =
            || self.shape_of(object).properties().any(|property| property.key.as_index().is_some());
        let exotic = object.kind().is_exotic() && !self.is_empty_string_object(object);
        if exotic
            || object.elements.get().capacity() > 0
            || (object.indexing().may_be_sparse() && has_sparse_elements())
        {
            self.prototypes_lack_elements.fire();
        }
    }

    fn is_empty_string_object(&self, object: Gc<Object>) -> bool {
        object.as_instance::<Gc<crate::Str>>().is_some_and(|string| string.is_empty())
    }
}
