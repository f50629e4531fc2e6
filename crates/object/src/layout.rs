//! Byte offsets and bit patterns, for generated code.

use std::mem::offset_of;

use surmise_gc::{Age, Header};

pub use crate::payload::class_address;
use crate::storage::{Prefix, Storage, StorageCell};
use crate::{Array, Buffer, Indexing, Instance, Kind, Object, Shape, ShapeId, Store, Str, Values, View};

/// Where an object's shape id is.
pub const SHAPE: i32 = offset_of!(Header, word) as i32;
/// Where a cell's [`Kind`] is.
pub const KIND: i32 = offset_of!(Header, kind) as i32;
/// Where a cell's age is.
pub const AGE: i32 = offset_of!(Header, age) as i32;
/// Where an object's [`Indexing`] is.
pub const INDEXING: i32 = offset_of!(Header, flags) as i32;
/// A cell of this age needs the write barrier.
pub const OLD: u8 = Age::Old as u8;

/// Where an object points at its out-of-line slots.
pub const SLOTS: i32 = offset_of!(Object, slots) as i32;
/// Where an object points at its elements.
pub const ELEMENTS: i32 = offset_of!(Object, elements) as i32;
/// The size of an object without its in-object slots.
pub const OBJECT_BYTES: i32 = size_of::<Object>() as i32;
/// Where an array's length is.
pub const ARRAY_LENGTH: i32 = offset_of!(Array, length) as i32;
/// The size of an array without its elements.
pub const ARRAY_BYTES: i32 = size_of::<Array>() as i32;

/// From the first slot or element.
pub const CAPACITY: i32 = offset_of!(Prefix, capacity) as i32 - size_of::<Prefix>() as i32;
/// With more slots or elements than this, the barrier remembers single ones.
pub const LARGE_CAPACITY: usize = Storage::LARGE;
/// Where the slots or elements start in their cell.
pub const STORAGE_VALUES: i32 = size_of::<StorageCell>() as i32;
/// Where the values of a [`Values`] cell start.
pub const FIRST_VALUE: i32 = size_of::<Values>() as i32;

/// Where a string's length is.
pub const STRING_LENGTH: i32 = offset_of!(Str, len) as i32;
/// Where a flat string points at its units.
pub const STRING_DATA: i32 = offset_of!(Str, data) as i32;
/// Where a string's flags are.
pub const STRING_FLAGS: i32 = offset_of!(Header, extra) as i32;
/// The flag of a string whose units take two bytes.
pub const STRING_IS_WIDE: u8 = Str::WIDE;
/// With either of these flags, the string's units are those of its atom.
pub const STRING_HAS_ATOM: u8 = Str::ATOM | Str::FORWARDED;

/// Where a typed array points at its first element.
pub const VIEW_DATA: i32 = (Instance::<View>::DATA_OFFSET + offset_of!(View, data)) as i32;
/// Where a typed array's length is.
pub const VIEW_LENGTH: i32 = (Instance::<View>::DATA_OFFSET + offset_of!(View, length)) as i32;
/// Where a typed array points at its buffer.
pub const VIEW_BUFFER: i32 = (Instance::<View>::DATA_OFFSET + offset_of!(View, buffer)) as i32;
/// Where a buffer points at its bytes.
pub const BUFFER_DATA: i32 = (Instance::<Buffer>::DATA_OFFSET + offset_of!(Buffer, data)) as i32;

/// Where a store's heap is.
pub const STORE_HEAP: i32 = offset_of!(Store, heap) as i32;
/// A byte that is not zero while an old cell may be unmarked.
pub const STORE_IS_MARKING: i32 = STORE_HEAP + surmise_gc::Heap::SUSPENDED_OFFSET as i32;
/// A pointer to the shapes, by id.
pub const STORE_SHAPES: i32 = offset_of!(Store, shapes.table) as i32;
/// Where a shape points at its prototype.
pub const SHAPE_PROTOTYPE: i32 = (crate::Boxed::<Shape>::DATA_OFFSET + offset_of!(Shape, prototype)) as i32;
/// See [`Shape::enumeration`].
pub const SHAPE_ENUMERATION: i32 = (crate::Boxed::<Shape>::DATA_OFFSET + offset_of!(Shape, enumeration)) as i32;
/// 256 pointers, null until first needed.
pub const STORE_UNIT_STRINGS: i32 = offset_of!(Store, unit_strings) as i32;

/// What an object without out-of-line slots or elements points at.
#[inline]
pub fn empty_storage() -> usize {
    Storage::empty().as_ptr() as usize
}

/// The word before fresh storage.
#[inline]
pub fn storage_prefix(capacity: u32) -> u64 {
    u64::from(capacity) | u64::from(u32::MAX) << 32
}

fn header(word: u32, kind: Kind, flags: u8, extra: u8) -> u64 {
    let byte = |value: u8, offset: i32| u64::from(value) << (offset * 8);
    u64::from(word) | byte(kind as u8, KIND) | byte(flags, INDEXING) | byte(extra, STRING_FLAGS)
}

/// The first word of a new object.
#[inline]
pub fn object_header(shape: ShapeId, kind: Kind, indexing: Indexing, inline_slots: u8) -> u64 {
    header(shape.0, kind, indexing as u8, inline_slots)
}

/// The first word of a new [`Values`] cell.
#[inline]
pub fn values_header(count: u32) -> u64 {
    header(count, Kind::Values, 0, 0)
}

/// The first word of a new cell for slots or elements.
#[inline]
pub fn storage_header() -> u64 {
    header(0, Kind::Bytes, 0, 0)
}

/// The first word of a fresh [`Boxed`](crate::Boxed) cell.
#[inline]
pub fn boxed_header() -> u64 {
    header(0, Kind::Boxed, 0, 0)
}
