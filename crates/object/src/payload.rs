//! Cells that hold a Rust value.

use std::any::TypeId;
use std::cell::UnsafeCell;
use std::mem::offset_of;
use std::ops::Deref;

use surmise_gc::{CellPtr, Header};

use crate::{Gc, Kind, Object, ShapeId, Store, Trace, Visitor};

/// What the collector needs to know of a payload's type.
pub(crate) struct Class {
    type_id: TypeId,
    pub name: fn() -> &'static str,
    pub trace: unsafe fn(*mut u8, &mut Visitor),
    pub sweep: unsafe fn(*mut u8, &mut Visitor),
}

/// A payload behind its class.
#[repr(C)]
pub(crate) struct Payload<T> {
    pub class: &'static Class,
    pub data: UnsafeCell<T>,
}

impl<T: Trace + 'static> Payload<T> {
    const CLASS: Class = Class {
        type_id: TypeId::of::<T>(),
        name: std::any::type_name::<T>,
        // SAFETY: the collector passes the payload that this class stands in front of.
        trace: |data, visitor| unsafe { (*data.cast::<T>()).trace(visitor) },
        // SAFETY: as above.
        sweep: |data, visitor| unsafe { (*data.cast::<T>()).sweep(visitor) },
    };

    /// # Safety
    /// `cell` must be a fresh `Owner`, with its payload `OFFSET` bytes in.
    unsafe fn install<const OFFSET: usize>(store: &mut Store, cell: CellPtr, data: T) {
        const { assert!(align_of::<T>() <= 8, "cells are aligned to 8 bytes: box the payload") };
        unsafe fn finalize<T, const OFFSET: usize>(cell: CellPtr) {
            // SAFETY: the cell was registered with its payload in place, and dies once.
            unsafe { cell.byte_add(OFFSET).cast::<Payload<T>>().drop_in_place() }
        }
        // SAFETY: the caller's promise.
        unsafe {
            cell.byte_add(OFFSET).cast().write(Payload { class: &Self::CLASS, data: UnsafeCell::new(data) });
            if std::mem::needs_drop::<T>() {
                store.heap.on_death(cell, finalize::<T, OFFSET>);
            }
        }
    }
}

/// A Rust value in the heap.
#[repr(C)]
pub struct Boxed<T> {
    header: Header,
    pub(crate) payload: Payload<T>,
}

/// An object with a Rust value for its internal state.
#[repr(C)]
pub struct Instance<T> {
    object: Object,
    pub(crate) payload: Payload<T>,
}

macro_rules! payload_access {
    ($($owner:ident),*) => {$(
        impl<T> $owner<T> {
            /// Where the payload starts in the cell.
            pub const DATA_OFFSET: usize = offset_of!($owner<()>, payload.data);
        }

        impl<T> Deref for $owner<T> {
            type Target = T;

            #[inline(always)]
            fn deref(&self) -> &T {
                // SAFETY: `edit` asks that its borrow end before any other starts.
                unsafe { &*self.payload.data.get() }
            }
        }

        impl<T> Gc<$owner<T>> {
            /// Opens the payload for writing, with the write barrier. The borrow must end before the payload is
            /// borrowed again, and before anything can collect or run JavaScript.
            #[inline(always)]
            pub fn edit<'a>(self, store: &mut Store) -> &'a mut T {
                store.barrier(self);
                self.edit_untraced()
            }

            /// Like [`edit`](Self::edit), for a change that stores no pointer to a cell.
            #[inline(always)]
            pub fn edit_untraced<'a>(self) -> &'a mut T {
                // SAFETY: the documented limit on the borrow.
                unsafe { &mut *self.payload.data.get() }
            }
        }
    )*};
}

payload_access!(Boxed, Instance);

/// The word before a payload, for generated code that makes one. The payload must need no destructor.
pub fn class_address<T: Trace + 'static>() -> u64 {
    const { assert!(!std::mem::needs_drop::<T>()) };
    let class: &'static Class = &Payload::<T>::CLASS;
    std::ptr::from_ref(class) as u64
}

impl<T> Gc<Instance<T>> {
    /// As a plain object.
    #[inline(always)]
    pub fn object(self) -> Gc<Object> {
        // SAFETY: an instance starts with an object.
        unsafe { self.cast() }
    }
}

impl Gc<Object> {
    /// The object, if its payload is a `T`.
    #[inline(always)]
    pub fn as_instance<T: Trace + 'static>(self) -> Option<Gc<Instance<T>>> {
        // SAFETY: these kinds have a class, and the class names the payload's type.
        unsafe {
            let matches =
                self.kind().has_payload() && self.cast::<Instance<()>>().payload.class.type_id == TypeId::of::<T>();
            matches.then(|| self.cast())
        }
    }
}

impl crate::Value {
    /// The cell, if the value was made by [`Value::cell`](crate::Value::cell) from a boxed `T`.
    #[inline]
    pub fn as_boxed<T: Trace + 'static>(self) -> Option<Gc<Boxed<T>>> {
        let cell = self.as_cell().filter(|cell| cell.kind() == Kind::Boxed)?;
        // SAFETY: the class names the payload's type.
        unsafe { (cell.cast::<Boxed<()>>().payload.class.type_id == TypeId::of::<T>()).then(|| cell.cast()) }
    }
}

impl Store {
    /// Moves Rust data into a cell.
    #[inline(always)]
    pub fn new_boxed<T: Trace + 'static>(&mut self, data: T) -> Gc<Boxed<T>> {
        self.new_boxed_with_tail(data, 0)
    }

    /// A boxed value that is followed in its cell by `tail` zeroed bytes.
    #[inline(always)]
    pub fn new_boxed_with_tail<T: Trace + 'static>(&mut self, data: T, tail: usize) -> Gc<Boxed<T>> {
        let cell = self.allocate::<Boxed<T>>(Kind::Boxed, tail);
        // SAFETY: the cell is fresh, and the offset is its type's.
        unsafe { Payload::install::<{ offset_of!(Boxed<()>, payload) }>(self, cell.cell(), data) };
        cell
    }

    /// An object without properties, of the kind that `shape` is for.
    #[inline(always)]
    pub fn new_instance_of_shape<T: Trace + 'static>(&mut self, shape: ShapeId, data: T) -> Gc<Instance<T>> {
        let kind = self.shape(shape).object_kind();
        assert!(kind.has_payload());
        // SAFETY: the object gets the room for an instance, and then its payload.
        unsafe {
            let cell = self.allocate_object(kind, shape, size_of::<Instance<T>>());
            Payload::install::<{ offset_of!(Instance<()>, payload) }>(self, cell.cell(), data);
            cell.cast()
        }
    }

    /// An object of a special kind, with Rust data as its payload.
    #[inline(always)]
    pub fn new_instance_of_kind<T: Trace + 'static>(
        &mut self,
        kind: Kind,
        prototype: Option<Gc<Object>>,
        data: T,
    ) -> Gc<Instance<T>> {
        let shape = self.root_shape(kind, prototype, crate::InlineSlots::NONE);
        self.new_instance_of_shape(shape, data)
    }

    /// An ordinary object with internal state.
    #[inline(always)]
    pub fn new_instance<T: Trace + 'static>(&mut self, prototype: Gc<Object>, data: T) -> Gc<Instance<T>> {
        self.new_instance_of_kind(Kind::Instance, Some(prototype), data)
    }
}
