//! Growable runs of values that belong to an object: its out-of-line slots, and its elements.
//!
//! The object points straight at the first value. The word before it holds the capacity, and how many values have
//! been dropped from the front, so that `shift` moves one word rather than the array. Unused values are holes.
//! The owner is what is traced and what takes the write barrier.

use surmise_gc::Header;

use crate::short::copy_values;
use crate::{Gc, Kind, Store, Value, Visitor};

#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct Prefix {
    pub capacity: u32,
    /// Inverted, so that the word reads as a number if the collector finds it in a remembered slot.
    not_dropped: u32,
}

#[repr(C, align(8))]
struct Empty(Prefix);

static EMPTY: Empty = Empty(Prefix { capacity: 0, not_dropped: !0 });

#[repr(C)]
pub(crate) struct StorageCell {
    header: Header,
    pub prefix: Prefix,
}

#[derive(Clone, Copy)]
#[repr(transparent)]
pub(crate) struct Storage(*mut Value);

impl Storage {
    /// Above this capacity the collector remembers single slots rather than the owner.
    pub const LARGE: usize = 512;

    #[inline(always)]
    pub fn empty() -> Storage {
        Storage((&raw const EMPTY).wrapping_add(1).cast_mut().cast())
    }

    /// Room for at least `capacity` values.
    #[inline(always)]
    pub fn new(store: &mut Store, capacity: usize) -> Storage {
        if capacity == 0 {
            return Storage::empty();
        }
        let bytes = Storage::cell_bytes(capacity);
        Storage::in_cell(store.allocate(Kind::Bytes, bytes - size_of::<StorageCell>()), bytes)
    }

    #[inline(always)]
    fn cell_bytes(capacity: usize) -> usize {
        surmise_gc::Heap::rounded_size(size_of::<StorageCell>() + capacity * size_of::<Value>())
    }

    #[inline(always)]
    fn in_cell(cell: Gc<StorageCell>, bytes: usize) -> Storage {
        let capacity = ((bytes - size_of::<StorageCell>()) / size_of::<Value>()) as u32;
        // SAFETY: the cell is fresh.
        unsafe { (*cell.as_ptr()).prefix = Prefix { capacity, not_dropped: !0 } };
        Storage(cell.tail())
    }

    #[inline(always)]
    fn prefix(self) -> Prefix {
        // SAFETY: a prefix stands before the values.
        unsafe { self.0.cast::<Prefix>().sub(1).read() }
    }

    #[inline(always)]
    pub fn capacity(self) -> usize {
        self.prefix().capacity as usize
    }

    #[inline(always)]
    pub fn as_ptr(self) -> *mut Value {
        self.0
    }

    #[inline(always)]
    pub fn values<'a>(self) -> &'a mut [Value] {
        // SAFETY: the prefix counts the values. Callers keep the borrow short.
        unsafe { std::slice::from_raw_parts_mut(self.0, self.capacity()) }
    }

    /// The first `kept` values, with room for at least `capacity`. This storage may be left empty.
    #[inline]
    pub fn resized(self, store: &mut Store, kept: usize, capacity: usize) -> Storage {
        if kept <= Storage::LARGE {
            return Storage::starting_with(store, &self.values()[..kept], capacity);
        }
        self.moved(store, kept, 0, capacity)
    }

    /// Like [`resized`](Self::resized), with room [in front](Self::with_room_in_front) for at least `before` values.
    pub fn moved(self, store: &mut Store, kept: usize, mut before: usize, capacity: usize) -> Storage {
        const PERIOD: usize = surmise_gc::MOVE_ALIGNMENT / size_of::<Value>();
        assert!(kept <= self.capacity().min(capacity));
        if kept > 16 * PERIOD {
            before += (!self.prefix().not_dropped as usize).wrapping_sub(before) % PERIOD;
        }
        let storage = Storage::new(store, before + capacity).skipping(before);
        // SAFETY: it is fresh, and has the room.
        unsafe { surmise_gc::move_contents(self.0.cast(), storage.0.cast(), kept * size_of::<Value>()) };
        storage
    }

    /// A copy of `values`, with room for at least `capacity` in all.
    #[inline(always)]
    pub fn starting_with(store: &mut Store, values: &[Value], capacity: usize) -> Storage {
        const LONG: usize = 128;
        if values.len() >= LONG {
            return Storage::long_copy(store, values, capacity.max(values.len()));
        }
        let storage = Storage::new(store, capacity.max(values.len()));
        // SAFETY: it is fresh, and has the room.
        unsafe { copy_values(storage.0, values) };
        storage
    }

    #[inline(never)]
    fn long_copy(store: &mut Store, values: &[Value], capacity: usize) -> Storage {
        let (bytes, start) = (Storage::cell_bytes(capacity), size_of::<StorageCell>());
        // SAFETY: the cell has the room, and the values fill what is not zeroed.
        unsafe {
            let cell =
                Gc::<StorageCell>::from_cell(store.heap.allocate_to_fill(bytes, start..start + size_of_val(values)));
            cell.header().kind.set(Kind::Bytes as u8);
            let storage = Storage::in_cell(cell, bytes);
            copy_values(storage.0, values);
            storage
        }
    }

    pub fn without_first(self, count: usize) -> Storage {
        if count >= self.capacity() {
            return Storage::empty();
        }
        self.values()[..count].fill(Value::HOLE);
        self.skipping(count)
    }

    /// The first `count` values must be holes, and must not be all.
    fn skipping(self, count: usize) -> Storage {
        if count == 0 {
            return self;
        }
        let Prefix { capacity, not_dropped } = self.prefix();
        // SAFETY: the new prefix lands on the last value that is dropped.
        unsafe {
            self.0.sub(1).write(Value::HOLE);
            let rest = self.0.add(count);
            rest.cast::<Prefix>()
                .sub(1)
                .write(Prefix { capacity: capacity - count as u32, not_dropped: not_dropped - count as u32 });
            Storage(rest)
        }
    }

    /// Takes back room that was dropped from the front, as holes.
    pub fn with_room_in_front(self, count: usize) -> Option<Storage> {
        // The empty storage is a static, and must not be written to.
        if count == 0 {
            return Some(self);
        }
        let Prefix { capacity, not_dropped } = self.prefix();
        // SAFETY: the dropped values are still part of the cell, and were cleared.
        (!not_dropped as usize >= count).then(|| unsafe {
            self.0.sub(1).write(Value::HOLE);
            let all = self.0.sub(count);
            all.cast::<Prefix>()
                .sub(1)
                .write(Prefix { capacity: capacity + count as u32, not_dropped: not_dropped + count as u32 });
            Storage(all)
        })
    }

    /// Keeps the cell alive, and the first `used` values.
    #[inline(always)]
    pub fn trace(self, visitor: &mut Visitor, used: usize) {
        let prefix = self.prefix();
        if prefix.capacity != 0 {
            let cell = self.0.wrapping_sub(!prefix.not_dropped as usize).cast::<StorageCell>().wrapping_sub(1);
            // SAFETY: that is where the storage was allocated.
            visitor.mark_leaf(unsafe { Gc::<StorageCell>::from_cell(std::ptr::NonNull::new_unchecked(cell.cast())) });
            visitor.mark_values(&self.values()[..used.min(prefix.capacity as usize)]);
        }
    }
}
