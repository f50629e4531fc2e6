//! Objects with a shape to themselves: hash maps, prototypes and the global object.
//!
//! Such a shape changes in place. Caches can still use it, because it takes a new id whenever a change could make
//! one of them wrong. A prototype also has an epoch, which advances when any object in its chain gains, loses or
//! reconfigures a property, so one comparison checks a whole chain.

use std::cell::Cell;
use std::collections::BTreeSet;
use std::ops::Range;

use crate::key_table::{Entry, KeyTable};
use crate::storage::Storage;
use crate::{Abandoned, Attributes, Boxed, Gc, Key, Object, Property, Shape, Store, Value, Visitor, Watchpoint};

#[derive(Default)]
pub(crate) struct Dictionary {
    gaps: u32,
    /// How many of the entries the collector has seen.
    pub traced: Cell<u32>,
    ever_cached: bool,
    /// A cache relies on where a property is.
    presence_cached: bool,
    /// A cache relies on a property not being there.
    absence_cached: bool,
    renewals: u8,
    epoch: u32,
    /// This prototype, and so each one above it, has registered with the next in this epoch.
    chain_watched: bool,
    chain_change: Watchpoint,
    /// The prototypes that inherit directly from this one. Weak.
    heirs: Vec<Gc<Boxed<Shape>>>,
    /// The indices among the first `ordered` entries, which grows when something needs them in order.
    indices: BTreeSet<u32>,
    ordered: usize,
}

/// A dictionary that has needed this many new ids is a hash map, and not worth caching.
const MAX_RENEWALS: u8 = 32;

impl Dictionary {
    #[inline]
    pub fn was_cached(&self) -> bool {
        self.ever_cached
    }

    pub fn forget_dead(&mut self, visitor: &Visitor) {
        self.heirs.retain(|heir| visitor.is_marked(*heir));
    }
}

impl Gc<Boxed<Shape>> {
    fn state<'a>(self) -> &'a mut Dictionary {
        self.edit_untraced().dictionary.as_mut().expect("a dictionary")
    }

    /// Asks to cache, by this shape's id, that a property is present or absent. Returns whether that is allowed.
    #[inline]
    pub fn allow_caching(self, present: bool) -> bool {
        let Some(state) = &mut self.edit_untraced().dictionary else { return true };
        if state.renewals >= MAX_RENEWALS {
            return false;
        }
        state.ever_cached = true;
        *(if present { &mut state.presence_cached } else { &mut state.absence_cached }) = true;
        true
    }

    /// Keeps a dictionary cacheable however often it has changed.
    #[inline]
    pub fn forgive_changes(self) {
        self.state().renewals = 0;
    }

    /// Whether anything depends on the prototype chain from this shape's object.
    pub fn is_chain_watched(self) -> bool {
        self.dictionary.as_ref().is_some_and(|state| state.chain_watched)
    }

    /// The counter of a prototype whose chain is watched.
    #[inline]
    pub fn epoch_address(self) -> *const u32 {
        &raw const self.state().epoch
    }

    /// Fires when the epoch advances.
    #[inline]
    pub fn chain_change<'a>(self) -> &'a Watchpoint {
        &self.state().chain_change
    }

    fn advance_epochs(self) {
        let (mut next, mut pending) = (Some(self), Vec::new());
        while let Some(shape) = next {
            let state = shape.state();
            if std::mem::take(&mut state.chain_watched) {
                state.epoch += 1;
                state.chain_change.fire();
                pending.append(&mut state.heirs);
            }
            next = pending.pop();
        }
    }
}

impl Store {
    /// Gives the object a shape of its own, unless it has one, and returns that.
    pub fn make_dictionary(&mut self, object: Gc<Object>) -> Gc<Boxed<Shape>> {
        let shared = self.shape_of(object);
        if shared.is_dictionary() {
            return shared;
        }
        let own_entry = |entry: &Entry| Entry { field: None, overwritten: false, ..*entry };
        let mut shape = shared.detached(KeyTable::from_entries(shared.entries().iter().map(own_entry).collect()));
        shape.dictionary = Some(Box::default());
        self.heap.charge(size_of::<Dictionary>() + shape.slot_count() * KeyTable::ENTRY_BYTES);
        let shape = self.add_shape(shape);
        shared.departure.fire();
        object.set_shape_id(shape.id);
        self.barrier(object);
        shape
    }

    /// A dictionary with the same keys in the same slots, that no cache knows.
    pub(crate) fn duplicate_dictionary(&mut self, original: Gc<Boxed<Shape>>) -> Gc<Boxed<Shape>> {
        let mut shape = original.detached(original.table().duplicate());
        shape.dictionary = Some(Box::new(Dictionary { gaps: original.state().gaps, ..Dictionary::default() }));
        self.heap.charge(size_of::<Dictionary>() + shape.slot_count() * KeyTable::ENTRY_BYTES);
        self.add_shape(shape)
    }

    /// Makes the chain from `prototype` report its changes, and returns the shape that has its epoch. Only the part
    /// before any proxy is covered.
    pub fn watch_chain(&mut self, prototype: Gc<Object>) -> Gc<Boxed<Shape>> {
        let start = self.make_dictionary(prototype);
        let mut heir = start;
        while !std::mem::replace(&mut heir.state().chain_watched, true) {
            heir.state().ever_cached = true;
            let Some(parent) = heir.prototype.map(|parent| self.make_dictionary(parent)) else { break };
            let heirs = &mut parent.state().heirs;
            if heirs.len() == heirs.capacity() {
                // An heir registers again in each epoch.
                heirs.sort_unstable_by_key(|heir| heir.address());
                heirs.dedup();
                heirs.reserve(heirs.len());
            }
            heirs.push(heir);
            heir = parent;
        }
        start
    }

    /// Makes every cache that knows the dictionary's id miss.
    fn renew_shape_id(&mut self, object: Gc<Object>) {
        let shape = self.make_dictionary(object);
        let state = shape.state();
        if state.presence_cached || state.absence_cached {
            (state.presence_cached, state.absence_cached) = (false, false);
            shape.departure.fire();
            object.set_shape_id(self.shapes.assign_id(shape));
        }
    }

    /// Prepares for a change to the dictionary that `stale` caches cannot survive.
    fn before_change(&mut self, object: Gc<Object>, stale: impl Fn(&Dictionary) -> bool) -> Gc<Boxed<Shape>> {
        let shape = self.make_dictionary(object);
        if stale(shape.state()) {
            shape.state().renewals += 1;
            self.renew_shape_id(object);
        }
        shape.advance_epochs();
        (shape.edit_untraced().enumeration, shape.edit_untraced().notes) = (Value::HOLE, Value::HOLE);
        shape
    }

    pub(crate) fn add_to_dictionary(
        &mut self,
        object: Gc<Object>,
        key: Key,
        attributes: Attributes,
    ) -> Gc<Boxed<Shape>> {
        let shape = self.before_change(object, |state| state.absence_cached && key.as_index().is_none());
        shape.table().push(Entry { key, attributes, overwritten: false, field: None });
        shape.edit(self).count += 1;
        self.heap.charge(KeyTable::ENTRY_BYTES);
        shape
    }

    /// Adds `count` elements as properties: all of them, or none if that is abandoned.
    pub(crate) fn add_all_to_dictionary(
        &mut self,
        object: Gc<Object>,
        count: usize,
        elements: impl Iterator<Item = (Key, Value)>,
    ) -> Result<(), Abandoned> {
        let shape = self.before_change(object, |_| false);
        let attributes = object.indexing().attributes();
        let (known, inline, slots) = (shape.slot_count(), usize::from(shape.inline), object.slots.get());
        let outer = (known + count).saturating_sub(inline);
        if outer > slots.capacity() {
            object.slots.set(slots.resized(self, slots.capacity(), outer));
            self.barrier(object);
        }
        shape.table().entries.reserve(count);
        for (turn, (key, value)) in elements.enumerate() {
            self.watch.check_at(turn).inspect_err(|_| shape.table().forget_from(known))?;
            shape.table().push(Entry { key, attributes, overwritten: false, field: None });
            object.set_slot(self, shape.slot(known + turn), value);
        }
        shape.edit(self).count += count as u32;
        self.heap.charge(count * KeyTable::ENTRY_BYTES);
        Ok(())
    }

    /// Takes a property from an object that is a dictionary.
    pub fn remove_from_dictionary(&mut self, object: Gc<Object>, property: Property) {
        let shape = self.before_change(object, |state| state.presence_cached && property.key.as_index().is_none());
        shape.table().remove(property.position as usize).field.inspect(|field| field.removal.fire());
        object.set_slot(self, property.slot, Value::UNDEFINED);
        if let Some(index) = property.key.as_index() {
            shape.state().indices.remove(&index);
        }
        shape.state().gaps += 1;
        if shape.state().gaps > 8.max(shape.count / 2) {
            // Gaps do no harm, so this can wait.
            _ = self.compact_dictionary(object, |_| true);
        }
    }

    /// The indices in `range` that the object stores as properties, in order. The borrow must end before they change.
    pub fn sparse_indices<'a>(
        &self,
        object: Gc<Object>,
        range: Range<u32>,
    ) -> Result<impl DoubleEndedIterator<Item = u32> + use<'a>, Abandoned> {
        let shape = self.shape_of(object);
        // A shared shape has no indices.
        if !shape.is_dictionary() || range.is_empty() {
            return Ok(std::collections::btree_set::Range::default().copied());
        }
        let state = shape.state();
        let unordered = &shape.entries()[state.ordered..];
        self.watch.in_pieces(unordered.len(), |piece| {
            state.ordered += piece.len();
            state.indices.extend(unordered[piece].iter().filter_map(|entry| entry.key.as_index()));
        })?;
        Ok(state.indices.range(range).copied())
    }

    /// Closes the gaps, and drops the properties that are not to be kept. Changes nothing if it is abandoned.
    pub(crate) fn compact_dictionary(
        &mut self,
        object: Gc<Object>,
        is_kept: impl Fn(&Entry) -> bool,
    ) -> Result<(), Abandoned> {
        let shape = self.before_change(object, |state| state.presence_cached);
        let (inline, mut count) = (usize::from(shape.inline), 0);
        let is_kept = |entry: &&Entry| entry.key != Key::NONE && is_kept(entry);
        let entries = shape.entries();
        self.watch.in_pieces(entries.len(), |piece| count += entries[piece].iter().filter(is_kept).count())?;
        let (mut table, outer) = (KeyTable::with_capacity(count), Storage::new(self, count.saturating_sub(inline)));
        let mut inner = vec![Value::UNDEFINED; inline];
        for (position, entry) in entries.iter().enumerate() {
            self.watch.check_at(position)?;
            entry.field.as_ref().inspect(|field| field.removal.fire());
            if is_kept(&entry) {
                let next = table.entries.len();
                let slot = next.checked_sub(inline).map_or_else(|| &mut inner[next], |next| &mut outer.values()[next]);
                *slot = object.slot(shape.slot(position));
                table.push(entry.clone());
            }
        }
        inner.into_iter().enumerate().for_each(|(position, value)| object.set_slot(self, shape.slot(position), value));
        object.slots.set(outer);
        self.barrier(object);
        shape.edit(self).count = count as u32;
        *shape.table() = table;
        let state = shape.state();
        (state.gaps, state.ordered, state.indices) = (0, 0, BTreeSet::new());
        state.traced.set(0);
        Ok(())
    }

    /// Also makes every cache and all compiled code forget the property.
    pub fn reconfigure_in_dictionary(&mut self, object: Gc<Object>, property: Property, attributes: Attributes) {
        let shape = self.before_change(object, |state| state.presence_cached);
        let entry = &mut shape.table().entries[property.position as usize];
        entry.attributes = attributes;
        entry.field.take().inspect(|field| field.removal.fire());
    }

    pub(crate) fn retarget_dictionary(&mut self, object: Gc<Object>, prototype: Option<Gc<Object>>, extensible: bool) {
        prototype.inspect(|&prototype| self.note_prototype(prototype));
        let shape = self.before_change(object, |state| state.absence_cached).edit(self);
        (shape.prototype, shape.extensible) = (prototype, extensible);
    }

    /// Gives a dictionary's property its first real value: that of a lazy property, or of a binding that was the
    /// hole. No cache has seen the old one, so the property still counts as constant.
    pub fn initialize_property(&mut self, object: Gc<Object>, property: Property, value: Value) {
        let shape = self.make_dictionary(object);
        shape.table().entries[property.position as usize].attributes.remove(Attributes::LAZY);
        object.set_slot(self, property.slot, value);
    }
}
