//! Sequences of values that the collector can see.

use std::marker::PhantomData;
use std::ops::Deref;

use surmise_gc::Header;

use crate::short::copy_values;
use crate::{Abandoned, Gc, Key, Kind, Store, Trace, Value, Visitor};

/// A cell with a fixed number of values, at first all holes.
#[repr(C)]
pub struct Values {
    header: Header,
}

impl Gc<Values> {
    /// How many items it has.
    #[inline(always)]
    pub fn len(self) -> usize {
        self.header.word.get() as usize
    }

    /// Whether its length is zero.
    #[inline]
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    /// All the values.
    #[inline(always)]
    pub fn as_slice<'a>(self) -> &'a [Value] {
        // SAFETY: the header counts the values that follow it.
        unsafe { std::slice::from_raw_parts(self.tail(), self.len()) }
    }

    /// One value. Panics if the index is out of range.
    #[inline(always)]
    pub fn get(self, index: usize) -> Value {
        self.as_slice()[index]
    }

    /// Stores one value. Panics if the index is out of range.
    #[inline(always)]
    pub fn set(self, store: &mut Store, index: usize, value: Value) {
        assert!(index < self.len());
        // SAFETY: checked just above.
        unsafe { self.set_unchecked(store, index, value) }
    }

    /// # Safety
    /// `index` must be in range.
    #[inline(always)]
    pub unsafe fn get_unchecked(self, index: usize) -> Value {
        debug_assert!(index < self.len());
        // SAFETY: the caller's promise.
        unsafe { self.tail::<Value>().add(index).read() }
    }

    /// # Safety
    /// `index` must be in range.
    #[inline(always)]
    pub unsafe fn set_unchecked(self, store: &mut Store, index: usize, value: Value) {
        debug_assert!(index < self.len());
        // SAFETY: the caller's promise.
        unsafe { self.tail::<Value>().add(index).write(value) };
        store.barrier_for(self, value);
    }
}

impl Store {
    /// A cell of `count` holes.
    #[inline(always)]
    pub fn new_values(&mut self, count: usize) -> Gc<Values> {
        let cell = self.allocate::<Values>(Kind::Values, count.max(1) * size_of::<Value>());
        cell.header.word.set(count as u32);
        cell
    }

    /// A cell with a copy of the values.
    #[inline]
    pub fn new_values_from(&mut self, values: &[Value]) -> Gc<Values> {
        let cell = self.new_values(values.len());
        // SAFETY: the cell is fresh and has the room.
        unsafe { copy_values(cell.tail(), values) };
        cell
    }
}

/// A type that is a [`Value`] to the collector.
///
/// # Safety
/// It must be 64 bits that read as a value or a pointer to a cell.
pub unsafe trait Word: Copy {}

// SAFETY: it is one.
unsafe impl Word for Value {}
// SAFETY: a transparent wrapper of one.
unsafe impl Word for Key {}
// SAFETY: a pointer is boxed as it is.
unsafe impl<T> Word for Gc<T> {}

/// A growable list whose items survive a collection while the list is in a local variable or a traced payload.
/// In a payload, change it through `edit`.
pub struct List<T: Word = Value> {
    items: Option<Gc<Values>>,
    len: usize,
    item: PhantomData<T>,
}

impl<T: Word> Default for List<T> {
    fn default() -> Self {
        List { items: None, len: 0, item: PhantomData }
    }
}

impl<T: Word> List<T> {
    /// An empty list, which has no cell yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// An empty one, with room for `capacity`.
    #[inline]
    pub fn with_capacity(store: &mut Store, capacity: usize) -> Self {
        List { items: Some(store.new_values(capacity)), ..Self::default() }
    }

    /// A list with a copy of the items.
    pub fn from_slice(store: &mut Store, items: &[T]) -> Self {
        let mut list = Self::default();
        list.extend(store, items);
        list
    }

    fn base(&self) -> *mut T {
        self.items.map_or(std::ptr::dangling_mut(), Gc::tail)
    }

    /// Adds an item at the end.
    #[inline(always)]
    pub fn push(&mut self, store: &mut Store, item: T) {
        self.extend(store, &[item]);
    }

    /// Adds items at the end.
    #[inline(always)]
    pub fn extend(&mut self, store: &mut Store, more: &[T]) {
        let needed = self.len + more.len();
        let items = match self.items {
            Some(items) if needed <= items.len() => items,
            _ => self.grow(store, needed),
        };
        // SAFETY: there is room for `needed` items.
        unsafe { self.base().add(self.len).copy_from_nonoverlapping(more.as_ptr(), more.len()) };
        self.len = needed;
        store.barrier(items);
    }

    #[cold]
    fn grow(&mut self, store: &mut Store, needed: usize) -> Gc<Values> {
        let grown = store.new_values(needed.max(self.len * 2).max(4));
        // SAFETY: the new cell is larger.
        unsafe { surmise_gc::move_contents(self.base().cast(), grown.tail(), self.len * size_of::<T>()) };
        *self.items.insert(grown)
    }

    /// Like [`extend`](Self::extend), for any number of items.
    pub fn watched_extend(&mut self, store: &mut Store, more: &[T]) -> Result<(), Abandoned> {
        more.chunks(crate::Watch::PIECE).enumerate().try_for_each(|(turn, piece)| {
            if turn > 0 {
                store.watch.check()?;
            }
            self.extend(store, piece);
            Ok(())
        })
    }

    /// The items in a cell of just their length.
    pub fn into_values(self, store: &mut Store) -> Gc<Values> {
        match self.items {
            Some(items) if items.len() == self.len => items,
            Some(_) | None => {
                let values = store.new_values(self.len);
                // SAFETY: the cell is fresh and has the room, and the list is not used again.
                unsafe { surmise_gc::move_contents(self.base().cast(), values.tail(), self.len * size_of::<T>()) };
                values
            }
        }
    }

    /// Takes the last item.
    pub fn pop(&mut self) -> Option<T> {
        let last = self.last().copied()?;
        self.truncate(self.len - 1);
        Some(last)
    }

    /// Keeps only the first `len`.
    pub fn truncate(&mut self, len: usize) {
        if len < self.len {
            // SAFETY: the range is inside the list, and zero is the hole.
            unsafe { self.base().add(len).write_bytes(0, self.len - len) };
            self.len = len;
        }
    }

    /// The items, for writing. The borrow must end before anything can collect.
    pub fn edit(&mut self, store: &mut Store) -> &mut [T] {
        self.items.inspect(|&items| store.barrier(items));
        // SAFETY: `len` items are initialized.
        unsafe { std::slice::from_raw_parts_mut(self.base(), self.len) }
    }
}

impl<T: Word> Deref for List<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        // SAFETY: `len` items are initialized.
        unsafe { std::slice::from_raw_parts(self.base(), self.len) }
    }
}

impl<T: Word> Trace for List<T> {
    fn trace(&self, visitor: &mut Visitor) {
        self.items.trace(visitor);
    }
}
