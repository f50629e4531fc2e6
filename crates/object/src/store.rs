//! One engine's heap, with the tables that go with it, and the write barrier.

use std::sync::Arc;

use surmise_gc::{Age, Heap, Interrupt};

use crate::atoms::Atoms;
use crate::collect::Cycle;
use crate::joins::Joins;
use crate::shape::Shapes;
use crate::storage::Storage;
use crate::{Gc, Kind, Object, Str, Value, Watch, Watchpoint};

const BUSY_OWNERS: usize = 7;

/// A heap, with the shapes and interned strings of what lives in it.
#[repr(C)]
pub struct Store {
    /// Where its cells are.
    pub heap: Heap,
    pub(crate) unit_strings: [Option<Gc<Str>>; 256],
    pub(crate) shapes: Shapes,
    pub(crate) atoms: Atoms,
    pub(crate) joins: Joins,
    /// Tells long work when to give up.
    pub watch: Watch,
    pub(crate) cycle: Option<Box<Cycle>>,
    /// The addresses of some large objects, and how many of their slots have been remembered one by one.
    busy_owners: [(usize, usize); BUSY_OWNERS],
    /// Until it fires, a hole reads as `undefined` and can be filled without looking at prototypes.
    pub prototypes_lack_elements: Watchpoint,
    /// Fires when the first array buffer is detached.
    pub buffers_stay_attached: Watchpoint,
}

impl Store {
    /// `interrupt` is raised when a collection is due.
    ///
    /// # Safety
    /// Values and cells from this store must be used with no other, must not outlive it, and must be kept where
    /// the collector finds them: see the crate's documentation. The caller also takes on what the methods of cells ask
    /// for and do not check:
    ///
    /// - A [`Slot`](crate::Slot), [`Property`](crate::Property) or [`ShapeId`](crate::ShapeId) is used only with an
    ///   object that has the shape that it came from.
    /// - A reference into a cell, whose lifetime is the caller's choice, ends before the cell is changed in another
    ///   way or freed.
    /// - [`Value::HOLE`] is never given to a type test.
    pub unsafe fn new(interrupt: Arc<Interrupt>) -> Store {
        Store {
            watch: Watch::new(interrupt.clone()),
            cycle: None,
            heap: Heap::new(interrupt).with_walked_kinds(crate::Kind::may_be_walked),
            unit_strings: [None; 256],
            shapes: Shapes::new(),
            atoms: Atoms::new(),
            joins: Joins::EMPTY,
            busy_owners: [(0, 0); _],
            prototypes_lack_elements: Watchpoint::default(),
            buffers_stay_attached: Watchpoint::default(),
        }
    }

    /// A zeroed `T` with `tail` more bytes.
    #[inline(always)]
    pub(crate) fn allocate<T>(&mut self, kind: Kind, tail: usize) -> Gc<T> {
        // SAFETY: the cell has the size, and the caller fills it in before anything can collect.
        let cell: Gc<T> = unsafe { Gc::from_cell(self.heap.allocate(size_of::<T>() + tail)) };
        cell.header().kind.set(kind as u8);
        cell
    }

    /// Must accompany every store of a pointer into `owner`, and every change of its shape.
    #[inline(always)]
    pub fn barrier<T>(&mut self, owner: Gc<T>) {
        if owner.header().age.get() == Age::Old {
            // SAFETY: the owner is a live cell.
            unsafe { self.heap.remember(owner.cell()) };
        }
    }

    /// The write barrier for storing `value`, which is skipped if that is no pointer.
    #[inline(always)]
    pub fn barrier_for<T>(&mut self, owner: Gc<T>, value: Value) {
        if value.is_cell() {
            self.barrier(owner);
        }
    }

    /// The barrier for a property or an element.
    #[inline(always)]
    pub(crate) fn slot_barrier(&mut self, owner: Gc<Object>, slot: *mut Value, value: Value) {
        if value.is_cell() && owner.header().age.get() == Age::Old {
            self.remember_slot(owner, slot);
        }
    }

    /// The barrier's slow path, after a store to `slot` of an old object. Tracing a large object again would cost
    /// too much, so only the slot is remembered, until enough stores have paid for that.
    #[cold]
    #[expect(clippy::not_unsafe_ptr_arg_deref, reason = "covered by the contract of `Store::new`")]
    pub fn remember_slot(&mut self, owner: Gc<Object>, slot: *mut Value) {
        let capacity = owner.elements.get().capacity().max(owner.slots.get().capacity());
        let (busy, stores) = &mut self.busy_owners[owner.address() / size_of::<Object>() % BUSY_OWNERS];
        *stores = if std::mem::replace(busy, owner.address()) == owner.address() { *stores + 1 } else { 0 };
        if capacity <= Storage::LARGE || *stores > capacity / 4 {
            *stores = 0;
            return self.barrier(owner);
        }
        // SAFETY: the slot was just written. Its cell is not freed before the next collection reads it.
        unsafe {
            if !(*slot).is_hole() && (*slot).as_cell().is_some_and(|cell| self.heap.may_be_unmarked(&cell)) {
                self.heap.remember_slot(slot.cast());
            }
        }
    }
}
