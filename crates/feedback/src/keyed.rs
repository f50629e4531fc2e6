//! The inline cache of one access with a computed key.

use surmise_events::CacheState;
use surmise_object::{Indexing, Key, Types, Value};

use crate::PropertySite;

bitflags::bitflags! {
    /// What a computed access has met, besides elements that were there.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    #[repr(transparent)]
    pub struct KeyedFlags: u8 {
        /// An index was beyond the elements.
        const OUT_OF_BOUNDS = 1;
        /// An element was a hole.
        const HOLE = 1 << 1;
        /// An index came in double form.
        const DOUBLE_INDEX = 1 << 2;
        /// The key was a name, and always the one in `key`.
        const ONE_NAME = 1 << 3;
        /// The key was a name, and not always the same.
        const MANY_NAMES = 1 << 4;
        /// Something came that has no fast path.
        const GENERIC = 1 << 5;
        /// Names were looked up in a dictionary, which the shared cache does not serve.
        const HASH_MAP = 1 << 7;
        /// A `Uint32Array` gave a value beyond the int32s.
        const BIG_UNSIGNED = 1 << 6;
    }
}

/// The inline cache of an access with a computed key.
#[derive(Debug)]
#[repr(C)]
pub struct KeyedSite {
    /// The cache for `key`.
    pub named: PropertySite,
    /// Meaningful with [`KeyedFlags::ONE_NAME`].
    pub key: Key,
    indexings: u32,
    /// What else it has met.
    pub flags: KeyedFlags,
    /// The values that were stored under an index.
    pub values: Types,
}

impl KeyedSite {
    /// Records a receiver's kind of elements.
    #[inline(always)]
    pub fn note_indexing(&mut self, indexing: Indexing) {
        self.indexings |= 1 << indexing as u8;
    }

    /// A fast path may only serve kinds that the site has recorded, so that each change of state is reported.
    #[inline(always)]
    pub fn knows(&self, indexing: Indexing) -> bool {
        self.indexings >> indexing as u8 & 1 == 1
    }

    /// Notes an element that was read from `receiver`.
    #[inline(always)]
    pub fn note_element(&mut self, receiver: Value, element: Value) {
        if !element.is_int() && receiver.as_cell().is_some_and(|cell| cell.indexing() == Indexing::Uint32Array) {
            self.flags |= KeyedFlags::BIG_UNSIGNED;
        }
    }

    /// The kinds of receiver that have met an index.
    pub fn indexings(&self) -> impl Iterator<Item = Indexing> {
        Indexing::all().filter(|&indexing| self.knows(indexing))
    }

    /// Returns whether the site has only ever had this name, so that `named` is the cache for it.
    #[inline]
    pub fn note_name(&mut self, key: Key) -> bool {
        if self.flags.contains(KeyedFlags::ONE_NAME) && self.key != key {
            self.forget_name();
        } else if !self.flags.intersects(KeyedFlags::ONE_NAME | KeyedFlags::MANY_NAMES) {
            self.key = key;
            self.flags |= KeyedFlags::ONE_NAME;
        }
        self.flags.contains(KeyedFlags::ONE_NAME)
    }

    /// Forgets all but what indices have done.
    pub(crate) fn forget_keys(&mut self) {
        self.flags -= KeyedFlags::ONE_NAME | KeyedFlags::MANY_NAMES | KeyedFlags::GENERIC | KeyedFlags::HASH_MAP;
        // SAFETY: a site starts with zero, which equals no key. Fast paths compare it without looking at the flags.
        (self.key, self.named) = (unsafe { std::mem::zeroed() }, PropertySite::default());
    }

    /// Goes back to being megamorphic, with the flags that it had then.
    pub(crate) fn give_up_again(&mut self, flags: KeyedFlags, own_slots: bool) {
        self.flags |= flags - KeyedFlags::ONE_NAME;
        if self.has_many_names() {
            self.forget_name();
        } else if flags.contains(KeyedFlags::ONE_NAME) {
            self.named.give_up_again(own_slots);
        }
    }

    #[cold]
    fn forget_name(&mut self) {
        self.flags = (self.flags - KeyedFlags::ONE_NAME) | KeyedFlags::MANY_NAMES;
        self.named = PropertySite::default();
    }

    /// Whether it has met more than one name.
    #[inline(always)]
    pub fn has_many_names(&self) -> bool {
        self.flags.contains(KeyedFlags::MANY_NAMES)
    }

    /// How many shapes it has met.
    #[inline]
    pub fn state(&self) -> CacheState {
        if self.flags.intersects(KeyedFlags::MANY_NAMES | KeyedFlags::GENERIC) || self.named.is_megamorphic() {
            return CacheState::Megamorphic;
        }
        match self.indexings.count_ones() as usize + self.named.entries().count() {
            0 => CacheState::Uninitialized,
            1 => CacheState::Monomorphic,
            _ => CacheState::Polymorphic,
        }
    }
}
