//! A hash table that never grows all at once.

use hashbrown::HashTable;

const SHARDS: usize = 256;
/// Rehashing this many items takes a few milliseconds.
const LARGEST_WHOLE: usize = 7 << 14;

/// One table while it is small, and many when rehashing one would be a long pause.
#[derive(Clone)]
pub struct Shards<T> {
    whole: HashTable<T>,
    parts: Option<Box<[HashTable<T>; SHARDS]>>,
}

impl<T> Default for Shards<T> {
    fn default() -> Self {
        Shards::with_capacity(0)
    }
}

impl<T> Shards<T> {
    pub(crate) fn with_capacity(capacity: usize) -> Self {
        Shards { whole: HashTable::with_capacity(capacity.min(LARGEST_WHOLE)), parts: None }
    }

    /// From bits of the hash that the tables do not look at.
    #[inline(always)]
    pub(crate) fn number_for(hash: u64) -> usize {
        (hash >> 40) as usize % SHARDS
    }

    /// The table that has any item with this hash.
    #[inline(always)]
    pub fn table_for(&self, hash: u64) -> &HashTable<T> {
        self.parts.as_ref().map_or(&self.whole, |parts| &parts[Self::number_for(hash)])
    }

    #[inline(always)]
    pub(crate) fn table_for_mut(&mut self, hash: u64) -> &mut HashTable<T> {
        self.parts.as_mut().map_or(&mut self.whole, |parts| &mut parts[Self::number_for(hash)])
    }

    /// All of the tables.
    pub fn tables(&mut self) -> &mut [HashTable<T>] {
        self.parts.as_mut().map_or(std::slice::from_mut(&mut self.whole), |parts| &mut parts[..])
    }

    /// Adds an item that is not there yet.
    #[inline(always)]
    pub fn insert(&mut self, hash: u64, item: T, hasher: impl Fn(&T) -> u64) {
        if self.whole.len() == LARGEST_WHOLE {
            self.split(&hasher);
        }
        self.table_for_mut(hash).insert_unique(hash, item, hasher);
    }

    #[cold]
    fn split(&mut self, hasher: &dyn Fn(&T) -> u64) {
        self.parts = Some(Box::new(std::array::from_fn(|_| HashTable::with_capacity(2 * LARGEST_WHOLE / SHARDS))));
        for item in std::mem::take(&mut self.whole) {
            let hash = hasher(&item);
            self.table_for_mut(hash).insert_unique(hash, item, hasher);
        }
    }
}
