//! The insertion-ordered hash table behind maps and sets, weak or not.
//!
//! Entries lie in one cell, in the order of their insertion, followed by the heads of the hash chains. Removal
//! leaves a hole, and holes go when the table is rebuilt. A table does not know its cursors. Instead each entry has
//! a serial number, from which a cursor finds its place again; until a rebuild drops holes, that is the position.

use std::cell::Cell;
use std::marker::PhantomData;

use crate::{Abandoned, Bytes, Gc, Key, Kind, Store, Trace, Value, Visitor, Watch};

/// What a table keeps beside each key: a [`Value`], or nothing.
pub trait Item: Copy + 'static {
    /// The value in it, if there is one.
    fn value(&self) -> Option<&Value>;
}

impl Item for Value {
    #[inline(always)]
    fn value(&self) -> Option<&Value> {
        Some(self)
    }
}

impl Item for () {
    #[inline(always)]
    fn value(&self) -> Option<&Value> {
        None
    }
}

/// One more than a position; zero ends a chain.
type Link = u32;

#[derive(Clone, Copy)]
struct Entry<V> {
    key: Value,
    item: V,
    hash: u32,
    next: Link,
}

/// A key in the one form that a table holds it in, with its hash.
#[derive(Clone, Copy)]
pub struct Probe {
    key: Value,
    hash: u32,
    /// Other bits may stand for an equal key.
    by_content: bool,
}

impl Probe {
    /// Hashes a key, which is compared as `Map` compares it.
    #[inline(always)]
    pub fn new(store: &mut Store, key: Value) -> Probe {
        let by_bits = |key: Value| Probe { key, hash: store.hash_of(key.bits()), by_content: false };
        if key.is_int() {
            by_bits(key)
        } else if let Some(cell) = key.as_cell() {
            match (key.as_string(), key.as_bigint()) {
                _ if cell.kind() >= Kind::Object => by_bits(key),
                (Some(string), _) => Probe { key, hash: store.string_hash(string), by_content: true },
                (_, Some(bigint)) => Probe { key, hash: bigint.hashed(store), by_content: true },
                (None, None) => by_bits(key),
            }
        } else {
            by_bits(key.as_number().map_or(key, |number| Value::number(number + 0.0)))
        }
    }

    /// Like [`new`](Self::new), for a key that may be a long string.
    #[inline(always)]
    pub fn watched(store: &mut Store, key: Value) -> Result<Probe, Abandoned> {
        match key.as_string() {
            Some(string) => Ok(Probe { key, hash: store.watched_hash(string)?, by_content: true }),
            None => Ok(Probe::new(store, key)),
        }
    }

    /// For a table of nothing but property keys, which are equal if their bits are.
    #[inline]
    pub fn of_key(store: &Store, key: Key) -> Probe {
        Probe { key: key.0, hash: store.hash_of(key.bits()), by_content: false }
    }

    /// The key, with -0 as 0.
    #[inline]
    pub fn key(self) -> Value {
        self.key
    }

    #[inline(always)]
    fn matches<V>(self, entry: &Entry<V>) -> bool {
        entry.key == self.key || (self.by_content && entry.hash == self.hash && same_content(self.key, entry.key))
    }
}

/// Strings that have a hash are flat.
fn same_content(a: Value, b: Value) -> bool {
    match a.as_string().zip(b.as_string()) {
        Some((a, b)) => a.flat_units() == b.flat_units(),
        None => a.as_bigint().zip(b.as_bigint()).is_some_and(|(a, b)| a.order(b).is_eq()),
    }
}

/// A place in a table that stays right whatever happens to the table.
#[derive(Clone, Copy, Debug, Default)]
pub struct Cursor {
    /// No entry with a lower serial number is still to come.
    serial: u64,
    /// Valid while the table's `dropped` is the same.
    position: usize,
    dropped: u64,
}

/// Keys are equal as for a `Map`. It lives in a payload, and is changed through `edit`.
pub struct Table<V> {
    storage: Option<Gc<Bytes>>,
    /// Zero or a power of two, and also the number of chains.
    capacity: u32,
    /// Entries in use, holes included.
    end: u32,
    live: u32,
    /// Only holes come before this position, so that using the table as a queue does not pass them again and again.
    first: u32,
    /// The entries before this position have been through a collection, so a minor one skips them.
    traced: Cell<u32>,
    /// In a weak table, the entries before this position are known to have live keys.
    swept: Cell<u32>,
    has_cursors: Cell<bool>,
    /// The serial numbers of the entries that the last compaction kept. Later ones count on from their position.
    serials: Option<Gc<Bytes>>,
    /// How many holes have been dropped under cursors.
    dropped: u64,
    item: PhantomData<V>,
}

impl<V> Default for Table<V> {
    fn default() -> Self {
        Table {
            storage: None,
            capacity: 0,
            end: 0,
            live: 0,
            first: 0,
            traced: Cell::new(0),
            swept: Cell::new(0),
            has_cursors: Cell::new(false),
            serials: None,
            dropped: 0,
            item: PhantomData,
        }
    }
}

impl<V: Item> Table<V> {
    /// The most entries that a table can have.
    pub const MAX_LEN: usize = 1 << 30;
    const SMALLEST: u32 = 4;
    const BYTES_PER_ENTRY: usize = size_of::<Entry<V>>() + size_of::<Link>();

    /// How many items it has.
    #[inline]
    pub fn len(&self) -> usize {
        self.live as usize
    }

    /// Whether its length is zero.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.live == 0
    }

    /// How much the next insertion of a new key allocates.
    #[inline]
    pub fn growth_bytes(&self) -> usize {
        if self.end < self.capacity { 0 } else { self.fitting_capacity() as usize * Self::BYTES_PER_ENTRY }
    }

    /// At least a third of it is free, which pays for the rebuild.
    fn fitting_capacity(&self) -> u32 {
        (self.live + self.live / 2).next_power_of_two().max(Self::SMALLEST)
    }

    #[inline(always)]
    fn base(&self) -> *mut Entry<V> {
        self.storage.map_or(std::ptr::dangling_mut(), |storage| storage.data().cast())
    }

    #[inline(always)]
    fn entries(&self) -> &[Entry<V>] {
        // SAFETY: the storage starts with `end` entries.
        unsafe { std::slice::from_raw_parts(self.base(), self.end as usize) }
    }

    #[inline(always)]
    fn entries_mut(&mut self) -> &mut [Entry<V>] {
        // SAFETY: as in `entries`, and no other table has this storage.
        unsafe { std::slice::from_raw_parts_mut(self.base(), self.end as usize) }
    }

    /// Points into the storage if there is any.
    #[inline(always)]
    fn chain(&self, hash: u32) -> *mut Link {
        let heads = self.base().wrapping_add(self.capacity as usize).cast::<Link>();
        heads.wrapping_add((hash & self.capacity.wrapping_sub(1)) as usize)
    }

    /// The link to the first entry in a chain that `is_wanted`, and that entry's position.
    #[inline(always)]
    fn search(&self, hash: u32, is_wanted: impl Fn(&Entry<V>) -> bool) -> Option<(*mut Link, usize)> {
        self.storage?;
        let mut link = self.chain(hash);
        // SAFETY: there is storage, and links lead only to entries in use.
        unsafe {
            loop {
                let position = link.read().checked_sub(1)? as usize;
                let entry = self.base().add(position);
                if is_wanted(&*entry) {
                    return Some((link, position));
                }
                link = &raw mut (*entry).next;
            }
        }
    }

    #[inline(always)]
    fn find(&self, probe: Probe) -> Option<(*mut Link, usize)> {
        self.search(probe.hash, |entry| probe.matches(entry))
    }

    /// The item of a key.
    #[inline(always)]
    pub fn get(&self, probe: Probe) -> Option<V> {
        self.find(probe).map(|(_, position)| self.entries()[position].item)
    }

    /// A key that is present keeps its place.
    #[inline(always)]
    pub fn insert(&mut self, store: &mut Store, probe: Probe, item: V) {
        store.regardless(|store| self.watched_insert(store, probe, item));
    }

    /// Like [`insert`](Self::insert), for a table that may take long to grow.
    #[inline(always)]
    pub fn watched_insert(&mut self, store: &mut Store, probe: Probe, item: V) -> Result<(), Abandoned> {
        match self.find(probe) {
            Some((_, position)) => self.overwrite(store, position, item),
            None => {
                if self.end == self.capacity {
                    self.rebuild(store)?;
                }
                self.append(Entry { key: probe.key, item, hash: probe.hash, next: 0 });
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn overwrite(&mut self, store: &mut Store, position: usize, item: V) {
        self.entries_mut()[position].item = item;
        if position < self.traced.get() as usize
            && let Some(slot) = self.entries()[position].item.value()
            && slot.as_cell().is_some_and(|cell| store.heap.may_be_unmarked(&cell))
        {
            // SAFETY: storage that has been traced is an old cell.
            unsafe { store.heap.remember_slot(std::ptr::from_ref(slot).cast()) };
        }
    }

    #[inline(always)]
    fn append(&mut self, entry: Entry<V>) {
        assert!(self.end < self.capacity);
        // SAFETY: there is room, as just checked.
        unsafe {
            let next = self.chain(entry.hash).replace(self.end + 1);
            self.base().add(self.end as usize).write(Entry { next, ..entry });
        }
        self.end += 1;
        self.live += 1;
    }

    /// Returns whether the key was present.
    #[inline]
    pub fn remove(&mut self, store: &mut Store, probe: Probe) -> bool {
        let Some(found) = self.find(probe) else { return false };
        self.unlink(found);
        if self.live < self.capacity / 8 && self.capacity > 8 * Self::SMALLEST {
            // Shrinking can wait.
            _ = self.rebuild(store);
        }
        true
    }

    #[inline]
    fn unlink(&mut self, (link, position): (*mut Link, usize)) {
        // SAFETY: `search` found the link in this storage.
        unsafe { link.write(self.entries()[position].next) };
        self.entries_mut()[position].key = Value::HOLE;
        self.live -= 1;
        while self.entries().get(self.first as usize).is_some_and(|entry| entry.key.is_hole()) {
            self.first += 1;
        }
    }

    /// Removes every entry.
    pub fn clear(&mut self) {
        *self = Table { dropped: self.dropped + u64::from(self.end), ..Table::default() };
    }

    /// An empty table with room for `count` entries.
    #[inline]
    pub fn with_capacity(store: &mut Store, count: u32) -> Table<V> {
        let capacity = count.next_power_of_two().max(Self::SMALLEST);
        Table {
            storage: Some(store.new_bytes(capacity as usize * Self::BYTES_PER_ENTRY)),
            capacity,
            ..Table::default()
        }
    }

    /// The same entries in the same order, with room to grow.
    pub fn duplicate(&self, store: &mut Store) -> Result<Table<V>, Abandoned> {
        let capacity = self.fitting_capacity();
        let mut copy = Table::with_capacity(store, capacity);
        if capacity as usize > Watch::PIECE {
            // SAFETY: the storage is fresh, and ends with that many chains.
            let chains = unsafe { std::slice::from_raw_parts_mut(copy.chain(0), capacity as usize) };
            // Otherwise the first piece of entries would wait for all of their pages.
            store.watch.edit(chains, |piece| piece[0] = std::hint::black_box(0))?;
        }
        let entries = self.entries();
        store.watch.in_pieces(entries.len(), |piece| {
            entries[piece].iter().filter(|entry| !entry.key.is_hole()).for_each(|entry| copy.append(*entry));
        })?;
        Ok(copy)
    }

    #[inline(never)]
    fn rebuild(&mut self, store: &mut Store) -> Result<(), Abandoned> {
        let mut rebuilt = self.duplicate(store)?;
        (rebuilt.serials, rebuilt.dropped) = (self.serials, self.dropped);
        rebuilt.has_cursors.set(self.has_cursors.get());
        if self.has_cursors.get() && self.live < self.end {
            let serials = store.new_bytes(self.len() * size_of::<u64>());
            for (index, (position, _)) in self.live_from(0).enumerate() {
                store.watch.check_at(index)?;
                // SAFETY: there is room for every live entry.
                unsafe { serials.data().cast::<u64>().add(index).write(self.serial(position)) };
            }
            rebuilt.serials = Some(serials);
            rebuilt.dropped += u64::from(self.end - self.live);
        }
        *self = rebuilt;
        Ok(())
    }

    #[inline(always)]
    fn serials(&self) -> &[u64] {
        // SAFETY: the cell was filled with them.
        self.serials.map_or(&[], |cell| unsafe {
            std::slice::from_raw_parts(cell.data().cast(), cell.len() / size_of::<u64>())
        })
    }

    #[inline(always)]
    fn serial(&self, position: usize) -> u64 {
        self.serials().get(position).copied().unwrap_or(position as u64 + self.dropped)
    }

    #[cold]
    #[inline(never)]
    fn seek(&self, serial: u64) -> usize {
        let counted = serial.saturating_sub(self.dropped) as usize;
        if counted >= self.serials().len() { counted } else { self.serials().partition_point(|&kept| kept < serial) }
    }

    #[inline(never)]
    fn next_live(&self, start: usize) -> Option<(usize, &Entry<V>)> {
        self.live_from(start).next()
    }

    #[inline(always)]
    fn live_from(&self, start: usize) -> impl Iterator<Item = (usize, &Entry<V>)> {
        let start = start.max(self.first as usize);
        (start..).zip(self.entries().get(start..).unwrap_or_default()).filter(|(_, entry)| !entry.key.is_hole())
    }

    /// The entry at the cursor, which moves past it.
    #[inline(always)]
    pub fn advance(&self, cursor: &mut Cursor) -> Option<(Value, V)> {
        let start = if cursor.dropped == self.dropped { cursor.position } else { self.seek(cursor.serial) };
        let (position, entry) = match self.entries().get(start) {
            Some(entry) if !entry.key.is_hole() => (start, entry),
            _ => self.next_live(start)?,
        };
        self.has_cursors.set(true);
        *cursor = Cursor { serial: self.serial(position) + 1, position: position + 1, dropped: self.dropped };
        Some((entry.key, entry.item))
    }

    /// For a walk during which the table does not change.
    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = (Value, V)> {
        self.live_from(0).map(|(_, entry)| (entry.key, entry.item))
    }

    /// Marks the table's own cells, and gives the next entries that may hold unmarked ones.
    fn untraced(&self, visitor: &mut Visitor) -> impl Iterator<Item = &Entry<V>> + use<'_, V> {
        [self.storage, self.serials].into_iter().flatten().for_each(|cell| visitor.mark_leaf(cell));
        self.entries()[visitor.unseen(&self.traced, self.end as usize)].iter().filter(|entry| !entry.key.is_hole())
    }
}

impl<V: Item> Trace for Table<V> {
    fn trace(&self, visitor: &mut Visitor) {
        self.untraced(visitor).for_each(|entry| (entry.key, entry.item.value().copied()).trace(visitor));
    }
}

/// A table whose entries last only as long as their keys, which are objects or symbols.
pub struct WeakTable<V>(pub Table<V>);

impl<V> Default for WeakTable<V> {
    fn default() -> Self {
        WeakTable(Table::default())
    }
}

impl<V: Item> Trace for WeakTable<V> {
    fn trace(&self, visitor: &mut Visitor) {
        if visitor.starts_afresh() {
            self.0.swept.set(0);
        }
        for entry in self.0.untraced(visitor) {
            entry.item.value().inspect(|&&value| visitor.mark_while(entry.key, value));
        }
        visitor.defer();
    }

    fn sweep(&mut self, visitor: &mut Visitor) {
        let table = &mut self.0;
        for position in table.swept.get()..table.end {
            if visitor.check_at(position as usize).is_err() {
                return;
            }
            table.swept.set(position + 1);
            let Entry { key, hash, .. } = table.entries()[position as usize];
            if !visitor.is_live(key) {
                table.unlink(table.search(hash, |entry| entry.key == key).expect("every entry is in its chain"));
            }
        }
    }
}
