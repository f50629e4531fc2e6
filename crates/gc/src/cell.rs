//! What every cell starts with.

use std::cell::Cell;
use std::ptr::{self, NonNull};

/// The first 8 bytes of every cell. All but `age` belong to the heap's user.
#[repr(C, align(8))]
#[derive(Debug)]
pub struct Header {
    /// Free for the heap's user.
    pub word: Cell<u32>,
    /// Zero means "not a cell yet": conservative scanning passes it over.
    pub kind: Cell<u8>,
    /// What the write barrier tests.
    pub age: Cell<Age>,
    /// Free for the heap's user.
    pub flags: Cell<u8>,
    /// Free for the heap's user.
    pub extra: Cell<u8>,
}

/// A cell's generation. The write barrier has work to do only when the owner is `Old`.
#[repr(u8)]
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Age {
    /// Allocated since the last collection.
    Young = 0,
    /// Survived a collection, or has been traced by the running one.
    Old = 1,
    /// Old, and queued to be traced again by the running collection or the next minor one.
    Remembered = 2,
}

/// The address of a cell.
pub type CellPtr = NonNull<Header>;

/// The byte that fills dead cells under [`Heap::set_stress`](crate::Heap::set_stress).
pub const POISON: u8 = 0xDB;

/// # Safety
/// `address` must not be zero.
#[inline(always)]
pub(crate) unsafe fn cell_at(address: usize) -> CellPtr {
    // SAFETY: the caller's promise.
    unsafe { NonNull::new_unchecked(ptr::with_exposed_provenance_mut(address)) }
}

/// # Safety
/// The range must be heap memory that holds no live cell.
pub(crate) unsafe fn fill(address: usize, bytes: usize, value: u8) {
    // SAFETY: the caller's promise.
    unsafe { ptr::with_exposed_provenance_mut::<u8>(address).write_bytes(value, bytes) }
}

/// Zeroes the `bytes` from `address`, but for the offsets in `spared`.
///
/// # Safety
/// As for [`fill`].
pub(crate) unsafe fn zero_around(address: usize, bytes: usize, spared: std::ops::Range<usize>) {
    // SAFETY: the caller's promise.
    unsafe {
        fill(address, spared.start, 0);
        fill(address + spared.end, bytes - spared.end, 0);
    }
}
