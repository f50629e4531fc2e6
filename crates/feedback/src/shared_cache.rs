//! The engine-wide table from a shape and a key to an entry, behind megamorphic sites and the built-ins.

use std::mem::offset_of;

use surmise_object::{Key, ShapeId};

use crate::Entry;

#[derive(Clone, Copy)]
#[repr(C)]
struct Line {
    key: u64,
    entry: Entry,
}

/// Direct-mapped. It keeps nothing alive, so every full collection must clear it.
pub struct SharedCache {
    lines: Box<[Line; SharedCache::LINES]>,
}

impl SharedCache {
    /// How many entries it holds.
    pub const LINES: usize = 1 << 12;
    /// The distance between two lines, for generated code.
    pub const LINE_BYTES: usize = size_of::<Line>();
    /// Where a line's key is.
    pub const KEY_OFFSET: usize = offset_of!(Line, key);
    /// Where a line's entry is.
    pub const ENTRY_OFFSET: usize = offset_of!(Line, entry);

    /// A line's index is this plus the shape, modulo the number of lines. One key's shapes are close together, so
    /// they neither collide nor spread over the processor's cache.
    #[inline(always)]
    pub fn key_hash(key_bits: u64) -> u32 {
        (key_bits as u32).wrapping_mul(SharedCache::KEY_MULTIPLIER) >> SharedCache::KEY_SHIFT
    }

    /// Part of the hash, which generated code repeats.
    pub const KEY_MULTIPLIER: u32 = 0x9E37_79B1;
    /// Part of the hash, which generated code repeats.
    pub const KEY_SHIFT: u32 = 20;

    #[inline(always)]
    fn index(shape: ShapeId, key: Key) -> usize {
        SharedCache::key_hash(key.bits()).wrapping_add(shape.0) as usize % SharedCache::LINES
    }

    /// The entry for this shape and key, if it is still there.
    #[inline(always)]
    pub fn find(&self, shape: ShapeId, key: Key) -> Option<&Entry> {
        let line = &self.lines[SharedCache::index(shape, key)];
        (line.key == key.bits() && line.entry.matches(shape)).then_some(&line.entry)
    }

    /// Adds an entry, in place of whichever had its line.
    pub fn insert(&mut self, key: Key, entry: Entry) {
        self.lines[SharedCache::index(entry.shape, key)] = Line { key: key.bits(), entry };
    }

    /// Forgets everything.
    pub fn clear(&mut self) {
        self.lines.iter_mut().filter(|line| line.key != 0).for_each(|line| line.key = 0);
    }

    /// Where the first line is.
    #[inline]
    pub fn address(&self) -> usize {
        self.lines.as_ptr() as usize
    }
}

impl Default for SharedCache {
    fn default() -> Self {
        // SAFETY: all zeroes is an empty line. The pages stay untouched until they are used.
        SharedCache { lines: unsafe { Box::new_zeroed().assume_init() } }
    }
}
