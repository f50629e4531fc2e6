//! The ordered keys of a shape, and what is known of each field.

use std::cell::Cell;
use std::hash::BuildHasher;
use std::rc::Rc;

use crate::shards::Shards;
use crate::{Key, Types, Value, Watchpoint};

bitflags::bitflags! {
    /// What may be done with a property, and what its slot holds.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct Attributes: u8 {
        /// It may be assigned.
        const WRITABLE = 1;
        /// `for`-`in` lists it.
        const ENUMERABLE = 1 << 1;
        /// It may be deleted or redefined.
        const CONFIGURABLE = 1 << 2;
        /// The slot holds a cell of two values: the getter and the setter.
        const ACCESSOR = 1 << 3;
        /// The slot holds a recipe for the value, which the runtime follows at first use.
        const LAZY = 1 << 4;

        /// What an assignment creates.
        const DEFAULT = Self::WRITABLE.bits() | Self::ENUMERABLE.bits() | Self::CONFIGURABLE.bits();
        /// What methods have.
        const HIDDEN = Self::WRITABLE.bits() | Self::CONFIGURABLE.bits();
    }
}

/// What holds for one property in every object of a shape and of the shapes that extend it. It only widens.
#[derive(Debug)]
pub struct Field {
    representation: Cell<Types>,
    overwritten: Cell<bool>,
    /// Fires when the representation widens.
    pub widening: Watchpoint,
    /// Fires when the field is first overwritten.
    pub overwriting: Watchpoint,
    /// Fires when a dictionary's property is deleted, reconfigured or moved.
    pub removal: Watchpoint,
}

impl Field {
    pub(crate) fn new(representation: Types, overwritten: bool) -> Rc<Field> {
        Rc::new(Field {
            representation: Cell::new(representation),
            overwritten: Cell::new(overwritten),
            widening: Watchpoint::default(),
            overwriting: Watchpoint::default(),
            removal: Watchpoint::default(),
        })
    }

    /// The types that it may hold.
    #[inline]
    pub fn representation(&self) -> Types {
        self.representation.get()
    }

    /// No object has changed this field since it got it.
    #[inline]
    pub fn is_constant(&self) -> bool {
        !self.overwritten.get()
    }

    #[inline]
    pub(crate) fn admit(&self, value: Value) {
        if !self.representation().admits(value) {
            self.representation.set((self.representation() | Types::of(value)).representation());
            self.widening.fire();
        }
    }

    #[inline]
    pub(crate) fn note_overwrite(&self) {
        if !self.overwritten.replace(true) {
            self.overwriting.fire();
        }
    }
}

#[derive(Clone)]
pub(crate) struct Entry {
    /// [`Key::NONE`] where a dictionary's property was deleted.
    pub key: Key,
    pub attributes: Attributes,
    /// Stands in for `field` in a dictionary, which makes a `Field` only when compiled code asks for it.
    pub overwritten: bool,
    pub field: Option<Rc<Field>>,
}

/// Entries in order of insertion. An entry's position is its property's slot.
#[derive(Default)]
pub(crate) struct KeyTable {
    pub entries: Vec<Entry>,
    /// Empty while a scan is faster.
    index: Shards<u32>,
    hasher: foldhash::fast::RandomState,
}

const SCAN_LIMIT: usize = 8;

impl KeyTable {
    /// Roughly what one entry costs, index included.
    pub const ENTRY_BYTES: usize = size_of::<Entry>() + 16;

    pub fn from_entries(entries: Vec<Entry>) -> KeyTable {
        let mut table = KeyTable { entries, ..KeyTable::default() };
        table.index_from(0);
        table
    }

    /// The same keys and attributes, with nothing known about the fields.
    pub fn duplicate(&self) -> KeyTable {
        let entries = self.entries.iter().map(|entry| Entry { field: None, overwritten: false, ..*entry }).collect();
        KeyTable { entries, index: self.index.clone(), hasher: self.hasher.clone() }
    }

    /// Looks among the first `count` entries. Keys beyond them may be dead, so keys are only ever compared by bits.
    #[inline(always)]
    pub fn find(&self, key: Key, count: usize) -> Option<usize> {
        if count <= SCAN_LIMIT {
            return self.entries[..count].iter().position(|entry| entry.key == key);
        }
        self.find_hashed(key, count)
    }

    fn find_hashed(&self, key: Key, count: usize) -> Option<usize> {
        let hash = self.hasher.hash_one(key);
        let position = self.index.table_for(hash).find(hash, |&at| self.entries[at as usize].key == key)?;
        Some(*position as usize).filter(|&position| position < count)
    }

    /// An empty table that is about to get `count` entries.
    pub fn with_capacity(count: usize) -> KeyTable {
        KeyTable { entries: Vec::with_capacity(count), ..KeyTable::default() }
    }

    pub fn push(&mut self, entry: Entry) {
        self.entries.push(entry);
        let len = self.entries.len();
        self.index_from(if len == SCAN_LIMIT + 1 { 0 } else { len - 1 });
    }

    fn index_from(&mut self, start: usize) {
        let KeyTable { entries, index, hasher } = self;
        if entries.len() > SCAN_LIMIT {
            let hash = |&at: &u32| hasher.hash_one(entries[at as usize].key);
            if start == 0 {
                *index = Shards::with_capacity(entries.capacity());
            }
            for at in (start as u32..entries.len() as u32).filter(|&at| entries[at as usize].key != Key::NONE) {
                index.insert(hash(&at), at, hash);
            }
        }
    }

    /// Takes back entries that were only just pushed, and so have no fields.
    pub fn forget_from(&mut self, count: usize) {
        assert!(count <= self.entries.len());
        // SAFETY: it gets shorter. Dropping the entries one by one would only take time.
        unsafe { self.entries.set_len(count) };
        self.index = Shards::default();
        self.index_from(0);
    }

    /// Leaves a gap at `position`.
    pub fn remove(&mut self, position: usize) -> Entry {
        let hash = self.hasher.hash_one(self.entries[position].key);
        if let Ok(found) = self.index.table_for_mut(hash).find_entry(hash, |&at| at as usize == position) {
            found.remove();
        }
        let gap = Entry { key: Key::NONE, attributes: Attributes::empty(), overwritten: false, field: None };
        std::mem::replace(&mut self.entries[position], gap)
    }
}
