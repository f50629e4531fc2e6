//! Raw bytes, and the part of array buffers and typed arrays that fast paths and compiled code read.

use std::any::Any;
use std::sync::Arc;

use surmise_gc::Header;

use crate::{Abandoned, Boxed, Gc, Instance, Kind, Store, Trace, Visitor};

/// A cell of zeroed bytes, aligned to 8.
#[repr(C)]
pub struct Bytes {
    header: Header,
    len: usize,
}

impl Gc<Bytes> {
    /// How many items it has.
    #[inline]
    pub fn len(self) -> usize {
        self.len
    }

    /// Whether its length is zero.
    #[inline]
    pub fn is_empty(self) -> bool {
        self.len == 0
    }

    /// The first byte.
    #[inline]
    pub fn data(self) -> *mut u8 {
        self.tail()
    }
}

impl Store {
    /// Temporary items for a built-in, each made by `item`. Unlike a `Vec`, they count toward the limit and cost
    /// nothing to drop. They last while a local variable points at them, and keep nothing alive.
    #[inline]
    pub fn scratch<'a, T: Copy>(&mut self, len: usize, item: impl Fn(usize) -> T) -> Result<&'a mut [T], Abandoned> {
        const { assert!(align_of::<T>() <= 8) };
        let items = self.new_bytes(len * size_of::<T>()).data().cast::<T>();
        for index in 0..len {
            self.watch.check_at(index)?;
            // SAFETY: the cell is aligned and large enough.
            unsafe { items.add(index).write(item(index)) };
        }
        // SAFETY: as above, and all have been written.
        Ok(unsafe { std::slice::from_raw_parts_mut(items, len) })
    }

    /// A cell of `len` zeros.
    pub fn new_bytes(&mut self, len: usize) -> Gc<Bytes> {
        let bytes = self.allocate::<Bytes>(Kind::Bytes, len);
        // SAFETY: the cell is fresh.
        unsafe { (*bytes.as_ptr()).len = len };
        bytes
    }
}

/// The type of a typed array's elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u8)]
pub enum Scalar {
    /// `i8`
    Int8,
    /// `u8`
    Uint8,
    /// `u8`, to which numbers are rounded and clamped.
    Uint8Clamped,
    /// `i16`
    Int16,
    /// `u16`
    Uint16,
    /// `i32`
    Int32,
    /// `u32`
    Uint32,
    /// `f32`
    Float32,
    /// `f64`
    Float64,
    /// A float of half precision.
    Float16,
    /// `i64`, as a BigInt.
    BigInt64,
    /// `u64`, as a BigInt.
    BigUint64,
}

impl Scalar {
    /// Whether its values are BigInts.
    #[inline]
    pub fn is_bigint(self) -> bool {
        matches!(self, Scalar::BigInt64 | Scalar::BigUint64)
    }

    /// The size of one element.
    #[inline]
    pub const fn bytes(self) -> usize {
        match self {
            Scalar::Int8 | Scalar::Uint8 | Scalar::Uint8Clamped => 1,
            Scalar::Int16 | Scalar::Uint16 | Scalar::Float16 => 2,
            Scalar::Int32 | Scalar::Uint32 | Scalar::Float32 => 4,
            Scalar::Float64 | Scalar::BigInt64 | Scalar::BigUint64 => 8,
        }
    }
}

/// The payload of an `ArrayBuffer` or `SharedArrayBuffer`.
#[repr(C)]
pub struct Buffer {
    /// Null once detached, which must also fire [`Store::buffers_stay_attached`].
    pub data: *mut u8,
    /// Stale if the memory is shared and can grow: see [`Buffer::current_length`].
    pub byte_length: usize,
    /// Present if the buffer can be resized.
    pub max_byte_length: Option<usize>,
    /// Unless the memory is shared: the [`Bytes`] that `data` points into, or a cell that owns a host's memory.
    pub bytes: Option<Gc<Header>>,
    /// Owns memory that other engines see too. It is a cell of its own so that other buffers need no destructor.
    pub shared: Option<Gc<Boxed<Arc<dyn SharedBytes>>>>,
}

impl Buffer {
    /// The cell that holds the bytes, if they are in the heap.
    #[inline]
    pub fn heap_bytes(&self) -> Option<Gc<Bytes>> {
        // SAFETY: the kind says what the cell is.
        self.bytes.filter(|cell| cell.kind() == Kind::Bytes).map(|cell| unsafe { cell.cast() })
    }

    /// Whether its memory has been taken away.
    #[inline(always)]
    pub fn is_detached(&self) -> bool {
        self.data.is_null()
    }

    /// In bytes, and zero once detached.
    #[inline(always)]
    pub fn current_length(&self) -> usize {
        self.shared.map_or(self.byte_length, |memory| memory.byte_length())
    }
}

/// Memory that several engines see. It never moves or shrinks.
pub trait SharedBytes: Any + Send + Sync {
    /// Its length now.
    fn byte_length(&self) -> usize;

    /// What is allocated, in bytes.
    fn capacity(&self) -> usize;
}

impl Trace for Arc<dyn SharedBytes> {
    fn trace(&self, visitor: &mut Visitor) {
        visitor.retain(self.capacity());
    }
}

impl Trace for Buffer {
    fn trace(&self, visitor: &mut Visitor) {
        (self.bytes, self.shared).trace(visitor);
    }
}

/// The payload of a typed array. Its [`Indexing`](crate::Indexing) names its scalar only if the buffer can neither
/// be resized nor shared; fast paths then trust `data` and `length` for as long as the buffer is attached.
#[repr(C)]
pub struct View {
    /// The first element.
    pub data: *mut u8,
    /// In elements, unless it tracks its buffer's.
    pub length: usize,
    /// What it is a view of.
    pub buffer: Gc<Instance<Buffer>>,
    /// Where in the buffer it starts.
    pub byte_offset: usize,
    /// The type of its elements.
    pub scalar: Scalar,
    /// The length follows a resizable buffer's.
    pub tracks_length: bool,
}

impl View {
    /// `None` if the buffer is detached, or has become too short.
    #[inline(always)]
    pub fn current_length(&self) -> Option<usize> {
        if self.buffer.is_detached() {
            return None;
        }
        if self.buffer.max_byte_length.is_none() {
            return Some(self.length);
        }
        let room = self.buffer.current_length().checked_sub(self.byte_offset)? >> self.scalar.bytes().trailing_zeros();
        if self.tracks_length { Some(room) } else { (self.length <= room).then_some(self.length) }
    }
}

impl Trace for View {
    fn trace(&self, visitor: &mut Visitor) {
        visitor.mark(self.buffer);
    }
}
