//! Strings: flat, rope or slice, in Latin-1 or UTF-16.
//!
//! Every form but a rope has a pointer to its units, so reading one costs the same in all of them. A rope becomes
//! a slice of a buffer when it is first read, and a string that has been used as a key points into its atom.

use std::cell::Cell;
use std::ops::Range;

use smallvec::SmallVec;
use surmise_gc::Header;

use crate::short::copy_bytes;
use crate::{Abandoned, Bytes, Gc, Indexing, Key, Kind, ShapeId, Store, StrBuilder, Units, Visitor, Watch};

/// A string: flat, a rope, or a slice of another.
#[repr(C)]
pub struct Str {
    header: Header,
    pub(crate) len: Cell<u32>,
    /// Zero until it is needed.
    pub(crate) hash: Cell<u32>,
    /// Null in a rope.
    pub(crate) data: Cell<*const u8>,
}

/// What follows a string that does not hold its own units: a rope's halves, or a slice's owner.
#[repr(C)]
struct Links {
    left: Cell<Option<Gc<Header>>>,
    right: Cell<Option<Gc<Header>>>,
}

/// Below this length, copying is cheaper than a rope or a slice.
const SHORT: usize = 24;

impl Str {
    /// The most code units that a string may have.
    pub const MAX_LEN: usize = (1 << 29) - 24;

    pub(crate) const WIDE: u8 = 1;
    pub(crate) const ATOM: u8 = 2;
    /// `data` points into the equal atom.
    pub(crate) const FORWARDED: u8 = 4;
    /// The atom spells an array index.
    pub(crate) const INDEX: u8 = 8;
    const LINKED: u8 = 16;

    /// In UTF-16 units.
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.len.get() as usize
    }

    /// Whether its length is zero.
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    #[inline(always)]
    pub(crate) fn has(&self, flags: u8) -> bool {
        self.header.extra.get() & flags != 0
    }

    #[inline(always)]
    pub(crate) fn add_flags(&self, flags: u8) {
        self.header.extra.set(self.header.extra.get() | flags);
    }

    /// Two different atoms are never equal.
    #[inline(always)]
    pub fn is_atom(&self) -> bool {
        self.has(Str::ATOM)
    }

    #[inline]
    pub(crate) fn owns_units(&self) -> bool {
        !self.has(Str::LINKED | Str::FORWARDED)
    }
}

impl Gc<Str> {
    fn links<'a>(self) -> &'a Links {
        debug_assert!(self.has(Str::LINKED));
        // SAFETY: a linked string was allocated with them.
        unsafe { &*self.tail() }
    }

    fn halves(self) -> [Gc<Str>; 2] {
        // SAFETY: both links of a rope are strings.
        [&self.links().left, &self.links().right].map(|link| unsafe { link.get().unwrap_unchecked().cast() })
    }

    /// The atom with this text, if the string is it or has met it.
    #[inline(always)]
    pub fn known_atom(self) -> Option<Gc<Str>> {
        // SAFETY: an atom's units follow its `Str`, and a forwarded string points at them.
        self.has(Str::ATOM | Str::FORWARDED)
            .then(|| unsafe { crate::Value::from_bits(self.data.get() as u64 - size_of::<Str>() as u64).assume() })
    }

    #[inline(always)]
    pub(crate) fn known_name(self) -> Option<Key> {
        self.known_atom().filter(|_| !self.has(Str::INDEX)).map(|atom| Key(atom.into()))
    }

    /// The units, unless this is a rope.
    #[inline(always)]
    pub fn flat_units<'a>(self) -> Option<Units<'a>> {
        let data = self.data.get();
        // SAFETY: `data` points at `len` units inside a cell, which a pointer to them keeps alive.
        (!data.is_null()).then(|| unsafe {
            if self.has(Str::WIDE) {
                Units::Utf16(std::slice::from_raw_parts(data.cast(), self.len()))
            } else {
                Units::Latin1(std::slice::from_raw_parts(data, self.len()))
            }
        })
    }

    /// The units. They stay valid, across collections too, while a local variable holds them.
    #[inline(always)]
    pub fn units<'a>(self, store: &mut Store) -> Units<'a> {
        if self.data.get().is_null() {
            self.flatten_regardless(store);
        }
        // SAFETY: it is no rope now.
        unsafe { self.flat_units().unwrap_unchecked() }
    }

    /// Like [`units`](Self::units), which is for callers that have no way to fail.
    #[inline(always)]
    pub fn watched_units<'a>(self, store: &mut Store) -> Result<Units<'a>, Abandoned> {
        if self.data.get().is_null() {
            self.flatten(store)?;
        }
        // SAFETY: it is no rope now.
        Ok(unsafe { self.flat_units().unwrap_unchecked() })
    }

    #[inline(never)]
    fn flatten_regardless(self, store: &mut Store) {
        store.regardless(|store| self.flatten(store));
    }

    /// Hands the text after the first `skip` units to `copy` with its place, last piece first, for as long as it is
    /// true that `goes_on`.
    #[inline(always)]
    fn copy_backwards(
        self,
        skip: usize,
        goes_on: impl Fn() -> Result<(), Abandoned>,
        mut copy: impl FnMut(Range<usize>, Units<'_>),
    ) -> Result<(), Abandoned> {
        let mut pending: SmallVec<[Gc<Str>; 16]> = SmallVec::new();
        // Appending makes ropes whose right halves are flat, and for those the list is not needed.
        let (mut piece, mut before, mut end) = (self, None, self.len());
        loop {
            let Some(mut units) = piece.flat_units() else {
                let [left, right] = piece.halves();
                if let Some(earlier) = before.replace(left) {
                    pending.push(earlier);
                    goes_on()?;
                }
                piece = right;
                continue;
            };
            while units.len() > Watch::PIECE {
                copy(end - Watch::PIECE..end, units.slice(units.len() - Watch::PIECE..units.len()));
                (units, end) = (units.slice(0..units.len() - Watch::PIECE), end - Watch::PIECE);
                goes_on()?;
            }
            copy(end - units.len()..end, units);
            end -= units.len();
            let Some(next) = (end > skip).then(|| before.take().or_else(|| pending.pop())).flatten() else {
                return Ok(());
            };
            piece = next;
            goes_on()?;
        }
    }

    /// For messages and output. Lone surrogates become U+FFFD.
    pub fn to_lossy(self) -> String {
        if let Some(units) = self.flat_units() {
            return units.to_lossy();
        }
        let mut units = vec![0; self.len()];
        _ = self.copy_backwards(0, || Ok(()), |range, piece| piece.copy_to_wide(&mut units[range]));
        String::from_utf16_lossy(&units)
    }

    /// A loop that appends to a string and reads it stays linear: the buffer gets spare room the second time that
    /// its text starts a rope, and later ropes are written into that room.
    #[inline(never)]
    fn flatten(self, store: &mut Store) -> Result<(), Abandoned> {
        let width = 1 + usize::from(self.has(Str::WIDE));
        let size = self.len() * width;
        let (mut first, is_long) = (self, self.len() > Watch::PIECE);
        while first.data.get().is_null() {
            first = first.halves()[0];
            if is_long {
                store.watch.check()?;
            }
        }
        let extended = first.sole_buffer().filter(|_| first.has(Str::WIDE) == self.has(Str::WIDE));
        let (buffer, skip) = match extended {
            Some(buffer) if buffer.len() >= size => (buffer, first.len()),
            Some(_) if first.len() > self.len() / 2 => (store.new_bytes(size + size / 2), 0),
            _ => (store.new_bytes(size), 0),
        };
        let goes_on = || if is_long { store.watch.check() } else { Ok(()) };
        // SAFETY: the buffer has `size` bytes, and no string shows the part that is written.
        unsafe {
            let base = buffer.data();
            if width == 2 {
                self.copy_backwards(skip, goes_on, |at, piece| {
                    piece.copy_to_wide(std::slice::from_raw_parts_mut(base.cast::<u16>().add(at.start), at.len()))
                })?;
            } else {
                self.copy_backwards(skip, goes_on, |at, piece| {
                    piece.copy_to_narrow(std::slice::from_raw_parts_mut(base.add(at.start), at.len()))
                })?;
            }
            self.links().left.set(Some(buffer.cast()));
        }
        buffer.header().word.set(size as u32);
        self.links().right.set(None);
        self.data.set(buffer.data());
        store.barrier(self);
        Ok(())
    }

    /// The buffer whose whole used part this string shows.
    fn sole_buffer(self) -> Option<Gc<Bytes>> {
        let owner = self.owner();
        // SAFETY: a string's owner is a string or a buffer.
        let buffer: Gc<Bytes> = (owner.kind() == Kind::Bytes).then(|| unsafe { owner.cast() })?;
        (buffer.header().word.get() as usize == self.len() << usize::from(self.has(Str::WIDE))).then_some(buffer)
    }

    /// The cell that holds a flat string's units.
    fn owner(self) -> Gc<Header> {
        match self.known_atom() {
            None if self.has(Str::LINKED) => self.links().left.get().expect("a flat string has an owner"),
            // SAFETY: every cell starts with a header.
            atom => unsafe { atom.unwrap_or(self).cast() },
        }
    }

    #[inline]
    pub(crate) fn trace_links(self, visitor: &mut Visitor) {
        if self.data.get().is_null() {
            self.halves().into_iter().for_each(|half| visitor.mark(half));
        } else if !self.owns_units() {
            visitor.mark(self.owner());
        }
    }

    /// Whether both have the same units. It may flatten them.
    #[inline(always)]
    pub fn equals(self, store: &mut Store, other: Gc<Str>) -> bool {
        self == other || (self.may_equal(other) && store.regardless(|store| self.same_units(store, other)))
    }

    /// Like [`equals`](Self::equals), which is for callers that have no way to fail.
    #[inline(always)]
    pub fn watched_equals(self, store: &mut Store, other: Gc<Str>) -> Result<bool, Abandoned> {
        Ok(self == other || (self.may_equal(other) && self.same_units(store, other)?))
    }

    #[inline(always)]
    fn may_equal(self, other: Gc<Str>) -> bool {
        self.len() == other.len() && !(self.is_atom() && other.is_atom())
    }

    fn same_units(self, store: &mut Store, other: Gc<Str>) -> Result<bool, Abandoned> {
        let (a, b) = (self.watched_units(store)?, other.watched_units(store)?);
        store.watch.same_text(a, b)
    }
}

impl Store {
    #[inline(always)]
    fn allocate_string(&mut self, len: usize, flags: u8, tail: usize) -> Gc<Str> {
        let string = self.allocate::<Str>(Kind::String, tail);
        string.header.word.set(ShapeId::STRING.0);
        string.header.flags.set(Indexing::String as u8);
        string.header.extra.set(flags);
        string.len.set(len as u32);
        string
    }

    /// A narrow string of `len` units, which `fill` writes. That must not be more than [`Str::MAX_LEN`].
    #[inline(always)]
    pub fn new_latin1(&mut self, len: usize, fill: impl FnOnce(&mut [u8])) -> Gc<Str> {
        // SAFETY: the units are bytes.
        let (string, units) = unsafe { self.blank_string(len) };
        fill(units);
        string
    }

    /// A string of zeroes, with its units for the caller to write before anything reads it.
    ///
    /// # Safety
    /// `U` must be `u8` or `u16`.
    #[inline(always)]
    pub(crate) unsafe fn blank_string<'a, U>(&mut self, len: usize) -> (Gc<Str>, &'a mut [U]) {
        let string = self.allocate_string(len, if size_of::<U>() > 1 { Str::WIDE } else { 0 }, len * size_of::<U>());
        string.data.set(string.tail());
        // SAFETY: the tail has the room, and is zeroed.
        (string, unsafe { std::slice::from_raw_parts_mut(string.tail(), len) })
    }

    /// A string that holds its own copy of the parts, in the narrowest form.
    #[inline(always)]
    pub(crate) fn new_flat<const N: usize>(&mut self, parts: [Units<'_>; N]) -> Gc<Str> {
        let len = parts.iter().map(|part| part.len()).sum();
        let wide = !parts.iter().all(|part| part.fits_latin1());
        let string = self.allocate_string(len, if wide { Str::WIDE } else { 0 }, len << usize::from(wide));
        string.data.set(string.tail());
        let mut start = 0;
        for part in parts {
            // SAFETY: the tail has room for all parts.
            unsafe {
                if wide {
                    part.copy_to_wide(std::slice::from_raw_parts_mut(string.tail::<u16>().add(start), part.len()));
                } else {
                    part.copy_to_narrow(std::slice::from_raw_parts_mut(string.tail::<u8>().add(start), part.len()));
                }
            }
            start += part.len();
        }
        string
    }

    /// The text must not be longer than [`Str::MAX_LEN`].
    #[inline(always)]
    pub fn new_string_from(&mut self, units: Units<'_>) -> Gc<Str> {
        match units {
            Units::Latin1(units) => self.copy_of_narrow(units),
            Units::Utf16(units) => self.copy_of_wide(units),
        }
    }

    fn copy_of_narrow(&mut self, units: &[u8]) -> Gc<Str> {
        match *units {
            [] => self.empty_string(),
            [unit] => self.unit_string(unit.into()),
            [_, _, ..] => self.new_latin1(units.len(), |text| copy_bytes(text, units)),
        }
    }

    fn copy_of_wide(&mut self, units: &[u16]) -> Gc<Str> {
        match *units {
            [] => self.empty_string(),
            [unit] => self.unit_string(unit),
            [_, _, ..] => self.new_flat([Units::Utf16(units)]),
        }
    }

    /// Neither is empty, and together they are short.
    #[inline(never)]
    pub(crate) fn join_short(&mut self, left: Gc<Str>, right: Gc<Str>) -> Gc<Str> {
        let (Units::Latin1(front), Units::Latin1(back)) = (left.units(self), right.units(self)) else {
            return self.join_wide(left, right);
        };
        self.new_latin1(front.len() + back.len(), |text| {
            copy_bytes(&mut text[..front.len()], front);
            copy_bytes(&mut text[front.len()..], back);
        })
    }

    #[inline(never)]
    fn join_wide(&mut self, left: Gc<Str>, right: Gc<Str>) -> Gc<Str> {
        let parts = [left.units(self), right.units(self)];
        self.new_flat(parts)
    }

    /// A string with a copy of the text.
    #[inline]
    pub fn new_string(&mut self, text: &str) -> Gc<Str> {
        if text.is_ascii() {
            return self.new_string_from(Units::Latin1(text.as_bytes()));
        }
        let mut builder = StrBuilder::default();
        builder.push_str(text);
        self.new_string_from(builder.units())
    }

    /// `None` if the result would be too long, or too large for the heap when it is flattened, which cannot fail.
    #[inline(always)]
    pub fn try_concat(&mut self, left: Gc<Str>, right: Gc<Str>) -> Option<Gc<Str>> {
        let len = left.len() + right.len();
        if left.is_empty() || right.is_empty() {
            return Some(if left.is_empty() { right } else { left });
        }
        if len < SHORT {
            let are_words = left.has(Str::ATOM) && right.has(Str::ATOM) && left.len() > 1 && right.len() > 1;
            return Some(if are_words { self.join_atoms([left, right]) } else { self.join_short(left, right) });
        }
        let wide = (left.header.extra.get() | right.header.extra.get()) & Str::WIDE;
        if len > Str::MAX_LEN || !self.heap.promise(len << wide) {
            return None;
        }
        let rope = self.allocate_string(len, wide | Str::LINKED, size_of::<Links>());
        // SAFETY: every cell starts with a header.
        unsafe {
            rope.links().left.set(Some(left.cast()));
            rope.links().right.set(Some(right.cast()));
        }
        Some(rope)
    }

    /// A range of a string's units, which may share its memory.
    pub fn substring(&mut self, string: Gc<Str>, range: Range<usize>) -> Gc<Str> {
        if range == (0..string.len()) {
            return string;
        }
        let units = string.units(self).slice(range);
        if units.len() < SHORT {
            return self.new_string_from(units);
        }
        let flags = string.header.extra.get() & Str::WIDE | Str::LINKED;
        let slice = self.allocate_string(units.len(), flags, size_of::<Links>());
        slice.data.set(crate::with_units!(units, |units| units.as_ptr().cast()));
        slice.links().left.set(Some(string.owner()));
        slice
    }
}
