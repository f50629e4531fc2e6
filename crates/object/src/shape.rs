//! Shapes and their transitions.
//!
//! A shape gives an object's kind, prototype, keys in order, attributes and field representations. Objects that
//! were built the same way share one, reached from a root by adding one key at a time, and the shapes along such a
//! path share one key table. A dictionary has a shape to itself, which changes in place: see `dictionary.rs`.

use std::cell::{Cell, UnsafeCell};
use std::rc::Rc;

use hashbrown::{HashMap, HashSet};

use crate::dictionary::Dictionary;
use crate::key_table::{Entry, KeyTable};
use crate::shards::Shards;
use crate::{
    Abandoned, Attributes, Boxed, Field, Gc, Key, Kind, Object, Property, Slot, Store, Trace, Types, Value, Visitor,
    Watchpoint,
};

/// Names a shape in an object's header. An id is used again only after a full collection has cleared the caches.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(transparent)]
pub struct ShapeId(pub u32);

impl ShapeId {
    /// No value has it, so an empty cache never matches.
    pub const NONE: ShapeId = ShapeId(0);
    /// Stands for every string.
    pub const STRING: ShapeId = ShapeId(1);
    /// Stands for every symbol.
    pub const SYMBOL: ShapeId = ShapeId(2);
    /// Stands for every BigInt.
    pub const BIGINT: ShapeId = ShapeId(3);
    /// Stands for every number.
    pub const NUMBER: ShapeId = ShapeId(4);
    /// Stands for both booleans.
    pub const BOOLEAN: ShapeId = ShapeId(5);
    const FIRST_OBJECT: ShapeId = ShapeId(6);

    /// Primitives get one id for each type.
    #[inline(always)]
    pub fn of(value: Value) -> ShapeId {
        match value.as_cell() {
            Some(cell) => ShapeId(cell.word.get()),
            None if value.is_number() => ShapeId::NUMBER,
            None if value.is_nullish() => ShapeId::NONE,
            None => ShapeId::BOOLEAN,
        }
    }

    /// Whether it stands for a type of primitive, and so has no [`Shape`].
    #[inline]
    pub fn is_primitive(self) -> bool {
        self < ShapeId::FIRST_OBJECT
    }
}

/// How many in-object slots a root shape's objects get.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum InlineSlots {
    /// This many.
    Exactly(u8),
    /// Plenty for the first few objects, and from then on as many as those came to use.
    Learned,
}

impl InlineSlots {
    /// All slots are out of line.
    pub const NONE: InlineSlots = InlineSlots::Exactly(0);
    /// The most that any object has.
    pub const MAX: u8 = 64;
    const WHILE_LEARNING: u8 = 32;
    const LEARNING_OBJECTS: u8 = 8;

    /// For an object that starts with `count` properties.
    pub fn for_literal(count: usize) -> InlineSlots {
        InlineSlots::Exactly(if count == 0 { 4 } else { count.min(InlineSlots::MAX.into()) as u8 })
    }
}

type ShapeCell = Gc<Boxed<Shape>>;

#[derive(Default)]
enum Transitions {
    #[default]
    None,
    One(Key, Attributes, ShapeCell),
    Many(Box<HashMap<(Key, Attributes), ShapeCell>>),
}

/// What objects with the same prototype, keys and attributes share.
pub struct Shape {
    pub(crate) id: ShapeId,
    pub(crate) kind: Kind,
    pub(crate) inline: u8,
    pub(crate) extensible: bool,
    /// Objects still to be made before a learning root settles on its size.
    learning: Cell<u8>,
    /// The number of slots, which in a dictionary includes gaps.
    pub(crate) count: u32,
    pub(crate) prototype: Option<Gc<Object>>,
    parent: Option<ShapeCell>,
    table: Rc<UnsafeCell<KeyTable>>,
    transitions: Transitions,
    pub(crate) dictionary: Option<Box<Dictionary>>,
    /// Fires before any object goes from this shape's id to another.
    pub departure: Watchpoint,
    /// For the runtime to keep a list of the enumerable keys in; the hole at first.
    pub enumeration: Value,
    /// For whatever else the runtime has worked out while that list was here; the hole at first.
    pub notes: Value,
}

impl Shape {
    /// What objects and caches know it by.
    #[inline(always)]
    pub fn id(&self) -> ShapeId {
        self.id
    }

    /// What kind of object has it.
    #[inline(always)]
    pub fn object_kind(&self) -> Kind {
        self.kind
    }

    /// What its objects inherit from.
    #[inline(always)]
    pub fn prototype(&self) -> Option<Gc<Object>> {
        self.prototype
    }

    /// Whether its objects take new properties.
    #[inline(always)]
    pub fn is_extensible(&self) -> bool {
        self.extensible
    }

    /// Whether it belongs to one object, and changes with it.
    #[inline(always)]
    pub fn is_dictionary(&self) -> bool {
        self.dictionary.is_some()
    }

    /// How many slots its objects have room for in themselves.
    #[inline(always)]
    pub fn inline_slots(&self) -> u8 {
        self.inline
    }

    /// How many slots its objects use.
    #[inline(always)]
    pub fn slot_count(&self) -> usize {
        self.count as usize
    }

    /// The shape without the last property.
    #[inline]
    pub fn parent(&self) -> Option<ShapeCell> {
        self.parent
    }

    #[inline(always)]
    pub(crate) fn table<'a>(&self) -> &'a mut KeyTable {
        // SAFETY: one thread uses the table, and each borrow ends before the next starts.
        unsafe { &mut *self.table.get() }
    }

    #[inline(always)]
    pub(crate) fn entries(&self) -> &[Entry] {
        &self.table().entries[..self.slot_count()]
    }

    /// Where the property at `position` lives.
    #[inline(always)]
    pub fn slot(&self, position: usize) -> Slot {
        match position.checked_sub(self.inline.into()) {
            Some(outer) => Slot::outer(outer),
            None => Slot::inline(position),
        }
    }

    /// The key is [`Key::NONE`] where a dictionary has a gap.
    #[inline(always)]
    pub fn property(&self, position: usize) -> Property {
        let entry = &self.entries()[position];
        Property { key: entry.key, attributes: entry.attributes, position: position as u32, slot: self.slot(position) }
    }

    /// The own property with this key.
    #[inline(always)]
    pub fn lookup(&self, key: Key) -> Option<Property> {
        self.table().find(key, self.slot_count()).map(|position| self.property(position))
    }

    /// In order of creation.
    #[inline]
    pub fn properties(&self) -> impl DoubleEndedIterator<Item = Property> + '_ {
        (0..self.slot_count()).map(|position| self.property(position)).filter(|property| property.key != Key::NONE)
    }

    /// What is known of the values that a property has held.
    pub fn field(&self, property: Property) -> Rc<Field> {
        let entry = &mut self.table().entries[property.position as usize];
        let overwritten = entry.overwritten;
        entry.field.get_or_insert_with(|| Field::new(Types::ANY, overwritten)).clone()
    }

    /// The types that may be stored in the property without widening it.
    #[inline]
    pub fn representation(&self, property: Property) -> Types {
        self.entries()[property.position as usize].field.as_ref().map_or(Types::ANY, |field| field.representation())
    }

    /// Whether nothing has overwritten this dictionary property, or relied on that.
    pub fn is_untouched(&self, property: Property) -> bool {
        let entry = &self.entries()[property.position as usize];
        !entry.overwritten && entry.field.is_none()
    }

    /// Records that the property is not constant, and can hold `value`.
    #[inline]
    pub fn note_overwrite(&self, property: Property, value: Value) {
        let entry = &mut self.table().entries[property.position as usize];
        entry.overwritten = true;
        if let Some(field) = &entry.field {
            field.note_overwrite();
            field.admit(value);
        }
    }

    /// Widens the fields of a shape that is no dictionary, so that they can hold `values`.
    #[inline(always)]
    pub fn admit_all(&self, values: &[Value]) {
        for (entry, &value) in self.entries().iter().zip(values) {
            entry.field.as_ref().inspect(|field| field.admit(value));
        }
    }

    /// The shape with one more property, if an object has had it.
    #[inline]
    pub fn transition(&self, key: Key, attributes: Attributes) -> Option<ShapeCell> {
        match &self.transitions {
            Transitions::None => None,
            Transitions::One(known, with, next) => ((*known, *with) == (key, attributes)).then_some(*next),
            Transitions::Many(all) => all.get(&(key, attributes)).copied(),
        }
    }

    /// The shapes that add one key to this one.
    pub fn successors(&self) -> Vec<ShapeCell> {
        match &self.transitions {
            Transitions::None => Vec::new(),
            Transitions::One(.., next) => vec![*next],
            Transitions::Many(all) => all.values().copied().collect(),
        }
    }

    /// Whether an object of this shape still looks like a record, rather than a hash map, with `key` added.
    /// A name that is written out in the source is more likely to belong to a record.
    pub fn can_share_addition(&self, key: Key, is_written_out: bool) -> bool {
        const MAX_TRANSITIONS: usize = 512;
        let max_properties = if is_written_out { 1024 } else { 128 };
        let crowded = matches!(&self.transitions, Transitions::Many(all) if all.len() >= MAX_TRANSITIONS);
        !self.is_dictionary()
            && ((self.slot_count() < max_properties && !crowded) || self.transition(key, Attributes::DEFAULT).is_some())
    }

    /// A shape like this one with a table of its own, and no transitions.
    pub(crate) fn detached(&self, table: KeyTable) -> Shape {
        Shape {
            learning: Cell::new(0),
            parent: None,
            table: Rc::new(UnsafeCell::new(table)),
            transitions: Transitions::None,
            dictionary: None,
            departure: Watchpoint::default(),
            enumeration: Value::HOLE,
            notes: Value::HOLE,
            ..*self
        }
    }

    fn forget_dead(&mut self, visitor: &Visitor) {
        match &mut self.transitions {
            Transitions::One(.., next) if !visitor.is_marked(*next) => self.transitions = Transitions::None,
            Transitions::Many(all) => all.retain(|_, next| visitor.is_marked(*next)),
            Transitions::One(..) | Transitions::None => {}
        }
        if let Some(dictionary) = &mut self.dictionary {
            dictionary.forget_dead(visitor);
        }
    }
}

impl Trace for Shape {
    fn trace(&self, visitor: &mut Visitor) {
        self.prototype.trace(visitor);
        self.parent.trace(visitor);
        (self.enumeration, self.notes).trace(visitor);
        let count = self.slot_count();
        let untraced = match &self.dictionary {
            Some(dictionary) => visitor.unseen(&dictionary.traced, count),
            None => count.saturating_sub(1)..count,
        };
        visitor.retain(size_of::<KeyTable>() + (count - untraced.start) * KeyTable::ENTRY_BYTES);
        self.entries()[untraced].iter().for_each(|entry| entry.key.trace(visitor));
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct RootKey {
    prototype: Option<Gc<Object>>,
    kind: Kind,
    inline: InlineSlots,
    extensible: bool,
}

impl RootKey {
    fn hashed(self) -> u64 {
        std::hash::BuildHasher::hash_one(&foldhash::fast::FixedState::default(), self)
    }

    /// Never zero.
    #[inline(always)]
    fn packed(self) -> u64 {
        let RootKey { prototype, kind, inline, extensible } = self;
        let slots = if let InlineSlots::Exactly(count) = inline { count } else { u8::MAX };
        prototype.map_or(0, Gc::address) as u64 | u64::from(extensible) | (kind as u64) << 48 | u64::from(slots) << 56
    }
}

/// Every shape by its id. All of it is weak in a full collection.
pub(crate) struct Shapes {
    by_id: Vec<Option<ShapeCell>>,
    /// Where `by_id` starts, for generated code.
    pub table: *const Option<ShapeCell>,
    free: Vec<ShapeId>,
    young: Vec<ShapeId>,
    roots: Shards<(RootKey, ShapeCell)>,
    /// By their packed keys.
    recent_roots: [(u64, ShapeId); 64],
    pub births: Option<Box<crate::marker::Births>>,
}

impl Shapes {
    pub fn new() -> Shapes {
        let by_id = vec![None; ShapeId::FIRST_OBJECT.0 as usize];
        Shapes {
            table: by_id.as_ptr(),
            by_id,
            free: Vec::new(),
            young: Vec::new(),
            roots: Shards::default(),
            recent_roots: [(0, ShapeId::NONE); _],
            births: None,
        }
    }

    #[inline(always)]
    pub fn get(&self, id: ShapeId) -> Option<ShapeCell> {
        self.by_id[id.0 as usize]
    }

    /// Gives `shape` an id that no cache knows. Any earlier id is freed by the next full collection.
    pub fn assign_id(&mut self, shape: ShapeCell) -> ShapeId {
        let id = self.free.pop().unwrap_or_else(|| {
            self.by_id.push(None);
            self.table = self.by_id.as_ptr();
            ShapeId(self.by_id.len() as u32 - 1)
        });
        self.by_id[id.0 as usize] = Some(shape);
        self.young.push(id);
        if let Some(births) = &mut self.births {
            births.note(id);
        }
        shape.edit_untraced().id = id;
        id
    }

    /// A minor collection does not visit the caches, so it keeps every shape that one might know.
    pub fn trace_young(&self, visitor: &mut Visitor) {
        let cacheable = |shape: &ShapeCell| shape.dictionary.as_ref().is_none_or(|dictionary| dictionary.was_cached());
        self.young.iter().filter_map(|&id| self.get(id)).filter(cacheable).for_each(|shape| visitor.mark(shape));
    }

    pub fn sweep(&mut self, visitor: &Visitor) -> Result<(), Abandoned> {
        let dead = if visitor.is_full() {
            self.forget_dead(visitor)?
        } else {
            let is_dead = |&id: &ShapeId| self.get(id).is_some_and(|shape| !visitor.is_marked(shape));
            self.young.iter().copied().filter(is_dead).collect()
        };
        self.young.clear();
        dead.into_iter().for_each(|id| self.release(id));
        Ok(())
    }

    /// Cuts every path to the dead shapes, and lists the ids that can then be used again.
    fn forget_dead(&mut self, visitor: &Visitor) -> Result<Vec<ShapeId>, Abandoned> {
        self.recent_roots.fill((0, ShapeId::NONE));
        for roots in self.roots.tables() {
            roots.retain(|(_, root)| visitor.is_marked(*root));
            if visitor.is_hurried() {
                return Err(Abandoned);
            }
        }
        let pinned: HashSet<ShapeId> = visitor.pinned_ids.iter().copied().collect();
        let mut dead = Vec::new();
        for id in (0..self.by_id.len() as u32).rev().map(ShapeId) {
            visitor.check_at(id.0 as usize)?;
            match self.get(id) {
                Some(shape) if visitor.is_live_shape(id) => shape.edit_untraced().forget_dead(visitor),
                Some(_) if !pinned.contains(&id) => dead.push(id),
                Some(_) | None => {}
            }
        }
        Ok(dead)
    }

    fn release(&mut self, id: ShapeId) {
        self.by_id[id.0 as usize] = None;
        self.free.push(id);
    }
}

impl Store {
    /// The live shape with this id.
    #[inline(always)]
    pub fn shape(&self, id: ShapeId) -> Gc<Boxed<Shape>> {
        self.shapes.get(id).expect("a live object shape")
    }

    pub(crate) fn add_shape(&mut self, shape: Shape) -> ShapeCell {
        self.heap.charge(size_of::<KeyTable>() + KeyTable::ENTRY_BYTES);
        let cell = self.new_boxed(shape);
        self.shapes.assign_id(cell);
        cell
    }

    /// The shape of an object without properties.
    #[inline(always)]
    pub fn root_shape(&mut self, kind: Kind, prototype: Option<Gc<Object>>, inline: InlineSlots) -> ShapeId {
        self.recent_root(RootKey { prototype, kind, inline, extensible: true })
    }

    #[inline(always)]
    fn recent_root(&mut self, key: RootKey) -> ShapeId {
        let packed = key.packed();
        let line = (packed.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 58) as usize;
        if self.shapes.recent_roots[line].0 != packed {
            self.shapes.recent_roots[line] = (packed, self.root(key).id);
        }
        self.shapes.recent_roots[line].1
    }

    fn root(&mut self, key: RootKey) -> ShapeCell {
        let hash = key.hashed();
        if let Some(&(_, root)) = self.shapes.roots.table_for(hash).find(hash, |known| known.0 == key) {
            return root;
        }
        key.prototype.inspect(|&prototype| self.note_prototype(prototype));
        let (inline, learning) = match key.inline {
            InlineSlots::Exactly(count) => (count, 0),
            InlineSlots::Learned => (InlineSlots::WHILE_LEARNING, InlineSlots::LEARNING_OBJECTS),
        };
        let root = self.add_shape(Shape {
            id: ShapeId::NONE,
            kind: key.kind,
            inline,
            extensible: key.extensible,
            learning: Cell::new(learning),
            count: 0,
            prototype: key.prototype,
            parent: None,
            table: Rc::default(),
            transitions: Transitions::None,
            dictionary: None,
            departure: Watchpoint::default(),
            enumeration: Value::HOLE,
            notes: Value::HOLE,
        });
        self.shapes.roots.insert(hash, (key, root), |known| known.0.hashed());
        root
    }

    /// The shape that `from`, which is no dictionary, has with one more property, which can hold `value`.
    #[inline]
    pub fn extend_shape(&mut self, from: ShapeCell, key: Key, attributes: Attributes, value: Value) -> ShapeCell {
        let Some(next) = from.transition(key, attributes) else {
            return self.add_transition(from, key, attributes, value);
        };
        next.entries()[from.slot_count()].field.as_ref().inspect(|field| field.admit(value));
        next
    }

    #[cold]
    fn add_transition(&mut self, from: ShapeCell, key: Key, attributes: Attributes, value: Value) -> ShapeCell {
        from.departure.fire();
        let table = if from.table().entries.len() == from.slot_count() {
            from.table.clone()
        } else {
            self.heap.charge(from.slot_count() * KeyTable::ENTRY_BYTES);
            Rc::new(UnsafeCell::new(KeyTable::from_entries(from.entries().to_vec())))
        };
        let next = self.add_shape(Shape {
            learning: Cell::new(0),
            count: from.count + 1,
            parent: Some(from),
            table,
            transitions: Transitions::None,
            dictionary: None,
            departure: Watchpoint::default(),
            enumeration: Value::HOLE,
            notes: Value::HOLE,
            ..**from
        });
        let representation =
            if attributes.contains(Attributes::ACCESSOR) { Types::ANY } else { Types::of(value).representation() };
        next.table().push(Entry {
            key,
            attributes,
            overwritten: false,
            field: Some(Field::new(representation, false)),
        });
        let transitions = &mut from.edit_untraced().transitions;
        match transitions {
            Transitions::None => *transitions = Transitions::One(key, attributes, next),
            Transitions::One(known, with, other) => {
                *transitions = Transitions::Many(Box::new(
                    [((*known, *with), *other), ((key, attributes), next)].into_iter().collect(),
                ));
            }
            Transitions::Many(all) => drop(all.insert((key, attributes), next)),
        }
        next
    }

    /// Moves `object` to the shared shape with the same keys and these traits. Slots stay where they are.
    pub(crate) fn reshape(
        &mut self,
        object: Gc<Object>,
        prototype: Option<Gc<Object>>,
        extensible: bool,
        attributes: impl Fn(Property) -> Attributes,
    ) {
        let old = self.shape_of(object);
        let root = self.recent_root(RootKey {
            prototype,
            kind: old.kind,
            inline: InlineSlots::Exactly(old.inline),
            extensible,
        });
        let mut shape = self.shape(root);
        for position in 0..old.slot_count() {
            let property = old.property(position);
            let value = object.slot(property.slot);
            // The object could come back to this shape with another value.
            old.note_overwrite(property, value);
            shape = self.extend_shape(shape, property.key, attributes(property), value);
        }
        old.departure.fire();
        object.set_shape_id(shape.id);
        self.barrier(object);
    }

    /// Counts an object made from a root, which may end its learning.
    #[inline(always)]
    pub(crate) fn note_construction(&mut self, root: ShapeCell) {
        match root.learning.get() {
            0 => {}
            1 => self.settle_inline_slots(root.id),
            left => root.learning.set(left - 1),
        }
    }

    /// Ends a root's learning. No shape under it uses more slots than are kept, so no object changes.
    #[cold]
    pub fn settle_inline_slots(&mut self, root: ShapeId) {
        let root = self.shape(root);
        if root.learning.replace(0) == 0 {
            return;
        }
        let mut family = vec![root];
        let mut visited = 0;
        while let Some(shape) = family.get(visited) {
            family.extend(shape.successors());
            visited += 1;
        }
        let used = family.iter().map(|shape| shape.count).max().unwrap_or(0);
        let inline = used.clamp(1, root.inline.into()) as u8;
        family.iter().for_each(|shape| shape.edit_untraced().inline = inline);
    }

    /// The shape of a literal with these distinct names, whose fields can hold `values`.
    pub fn literal_shape(&mut self, prototype: Gc<Object>, keys: &[Key], values: &[Value]) -> ShapeId {
        let root = self.root_shape(Kind::Object, Some(prototype), InlineSlots::for_literal(keys.len()));
        let root = self.shape(root);
        let add = |shape, (&key, &value)| self.extend_shape(shape, key, Attributes::DEFAULT, value);
        keys.iter().zip(values).fold(root, add).id
    }
}
