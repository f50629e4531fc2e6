//! Text in the engine's two forms, borrowed or being built.

use std::cmp::Ordering;
use std::ops::Range;

use crate::short::{copy_bytes, order_bytes, same_bytes};

/// The code units of a string. The wide form may hold text that would fit the narrow one.
#[derive(Clone, Copy, Debug)]
pub enum Units<'a> {
    /// One byte for each unit.
    Latin1(&'a [u8]),
    /// Any units, lone surrogates included.
    Utf16(&'a [u16]),
}

/// Evaluates `$body` with `$slice` bound to either form's slice.
#[macro_export]
macro_rules! with_units {
    ($units:expr, |$slice:ident| $body:expr) => {
        match $units {
            $crate::Units::Latin1($slice) => $body,
            $crate::Units::Utf16($slice) => $body,
        }
    };
}

impl<'a> Units<'a> {
    /// In UTF-16 units.
    #[inline(always)]
    pub fn len(self) -> usize {
        with_units!(self, |units| units.len())
    }

    /// Whether its length is zero.
    #[inline]
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    /// One unit, unless the index is out of range.
    #[inline(always)]
    pub fn get(self, index: usize) -> Option<u16> {
        match self {
            Units::Latin1(units) => units.get(index).map(|&unit| unit.into()),
            Units::Utf16(units) => units.get(index).copied(),
        }
    }

    /// A part. Panics if the range is out of bounds.
    #[inline(always)]
    pub fn slice(self, range: Range<usize>) -> Units<'a> {
        match self {
            Units::Latin1(units) => Units::Latin1(&units[range]),
            Units::Utf16(units) => Units::Utf16(&units[range]),
        }
    }

    /// The units, in order.
    #[inline]
    pub fn iter(self) -> impl DoubleEndedIterator<Item = u16> + ExactSizeIterator + Clone + 'a {
        (0..self.len()).map(move |index| self.get(index).unwrap_or_default())
    }

    /// Whether every unit is below 256.
    #[inline(always)]
    pub fn fits_latin1(self) -> bool {
        match self {
            Units::Latin1(_) => true,
            Units::Utf16(units) => all_narrow(units),
        }
    }

    /// Lone surrogates become U+FFFD.
    pub fn to_lossy(self) -> String {
        match self {
            Units::Latin1(units) => units.iter().map(|&unit| char::from(unit)).collect(),
            Units::Utf16(units) => String::from_utf16_lossy(units),
        }
    }

    /// The array index that the text spells in canonical form.
    #[inline]
    pub fn to_index(self) -> Option<u32> {
        let first = self.get(0).filter(|unit| (0x30..=0x39).contains(unit))?;
        if self.len() > 10 || (first == 0x30 && self.len() > 1) {
            return None;
        }
        let digit = |unit: u16| unit.checked_sub(0x30).filter(|digit| *digit < 10);
        let index = self.iter().try_fold(0u32, |sum, unit| sum.checked_mul(10)?.checked_add(digit(unit)?.into()))?;
        (index <= crate::Key::MAX_INDEX).then_some(index)
    }

    /// Copies to `to`, which is as long. Wide units must fit.
    #[inline(always)]
    pub(crate) fn copy_to_narrow(self, to: &mut [u8]) {
        match self {
            Units::Latin1(units) => copy_bytes(to, units),
            Units::Utf16(units) => to.iter_mut().zip(units).for_each(|(to, &unit)| *to = unit as u8),
        }
    }

    #[inline]
    pub(crate) fn copy_to_wide(self, to: &mut [u16]) {
        match self {
            Units::Latin1(units) => to.iter_mut().zip(units).for_each(|(to, &unit)| *to = unit.into()),
            Units::Utf16(units) => to.copy_from_slice(units),
        }
    }
}

fn all_narrow(units: &[u16]) -> bool {
    units.chunks(64).all(|chunk| chunk.iter().fold(0, |all, unit| all | unit) < 0x100)
}

fn same_text(narrow: &[u8], wide: &[u16]) -> bool {
    narrow.len() == wide.len() && narrow.iter().zip(wide).all(|(&a, &b)| u16::from(a) == b)
}

fn order_text(narrow: &[u8], wide: &[u16]) -> Ordering {
    narrow.iter().map(|&unit| u16::from(unit)).cmp(wide.iter().copied())
}

impl PartialEq for Units<'_> {
    #[inline(always)]
    fn eq(&self, other: &Self) -> bool {
        match (*self, *other) {
            (Units::Latin1(a), Units::Latin1(b)) => same_bytes(a, b),
            (Units::Utf16(a), Units::Utf16(b)) => a == b,
            (Units::Latin1(narrow), Units::Utf16(wide)) | (Units::Utf16(wide), Units::Latin1(narrow)) => {
                same_text(narrow, wide)
            }
        }
    }
}

impl Eq for Units<'_> {}

impl PartialOrd for Units<'_> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Units<'_> {
    #[inline(always)]
    fn cmp(&self, other: &Self) -> Ordering {
        match (*self, *other) {
            (Units::Latin1(a), Units::Latin1(b)) => order_bytes(a, b),
            (Units::Utf16(a), Units::Utf16(b)) => a.cmp(b),
            (Units::Latin1(a), Units::Utf16(b)) => order_text(a, b),
            (Units::Utf16(a), Units::Latin1(b)) => order_text(b, a).reverse(),
        }
    }
}

/// Text under construction. It stays narrow for as long as it can.
#[derive(Clone, Debug)]
pub enum StrBuilder {
    /// One byte for each unit.
    Latin1(Vec<u8>),
    /// Any units, lone surrogates included.
    Utf16(Vec<u16>),
}

impl Default for StrBuilder {
    fn default() -> Self {
        StrBuilder::Latin1(Vec::new())
    }
}

impl StrBuilder {
    /// An empty one, with room for `capacity`.
    #[inline]
    pub fn with_capacity(capacity: usize) -> Self {
        StrBuilder::Latin1(Vec::with_capacity(capacity))
    }

    /// The text so far.
    #[inline]
    pub fn units(&self) -> Units<'_> {
        match self {
            StrBuilder::Latin1(units) => Units::Latin1(units),
            StrBuilder::Utf16(units) => Units::Utf16(units),
        }
    }

    /// In UTF-16 units.
    #[inline]
    pub fn len(&self) -> usize {
        self.units().len()
    }

    /// Whether its length is zero.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Keeps only the first `len`.
    pub fn truncate(&mut self, len: usize) {
        match self {
            StrBuilder::Latin1(units) => units.truncate(len),
            StrBuilder::Utf16(units) => units.truncate(len),
        }
    }

    /// Appends one unit.
    #[inline(always)]
    pub fn push_unit(&mut self, unit: u16) {
        match self {
            StrBuilder::Latin1(units) if unit < 0x100 => units.push(unit as u8),
            StrBuilder::Utf16(units) => units.push(unit),
            StrBuilder::Latin1(_) => self.push_wide(&[unit]),
        }
    }

    /// Appends a character, as one unit or two.
    pub fn push_code_point(&mut self, code_point: u32) {
        match char::from_u32(code_point) {
            Some(c) => self.push(Units::Utf16(c.encode_utf16(&mut [0; 2]))),
            None => self.push_unit(code_point as u16),
        }
    }

    /// Appends Rust text.
    #[inline]
    pub fn push_str(&mut self, text: &str) {
        if text.is_ascii() {
            self.push(Units::Latin1(text.as_bytes()));
        } else {
            text.encode_utf16().for_each(|unit| self.push_unit(unit));
        }
    }

    /// Appends units.
    #[inline(always)]
    pub fn push(&mut self, more: Units<'_>) {
        match more {
            Units::Latin1([]) => {}
            Units::Latin1(more) => self.push_narrow(more),
            Units::Utf16(more) => self.push_wide(more),
        }
    }

    #[inline]
    fn push_narrow(&mut self, more: &[u8]) {
        const ROUNDED: usize = 32;
        match self {
            // Making room of a fixed size takes no call.
            StrBuilder::Latin1(units) if more.len() <= ROUNDED && units.capacity() - units.len() >= ROUNDED => {
                let start = units.len();
                units.extend_from_slice(&[0; ROUNDED]);
                units.truncate(start + more.len());
                copy_bytes(&mut units[start..], more);
            }
            StrBuilder::Latin1(units) => units.extend_from_slice(more),
            StrBuilder::Utf16(units) => units.extend(more.iter().map(|&unit| u16::from(unit))),
        }
    }

    fn push_wide(&mut self, more: &[u16]) {
        match self {
            StrBuilder::Utf16(units) => units.extend_from_slice(more),
            StrBuilder::Latin1(units) if all_narrow(more) => units.extend(more.iter().map(|&unit| unit as u8)),
            StrBuilder::Latin1(units) => {
                *self = StrBuilder::Utf16(units.iter().map(|&unit| unit.into()).chain(more.iter().copied()).collect());
            }
        }
    }
}

impl std::fmt::Write for StrBuilder {
    fn write_str(&mut self, text: &str) -> std::fmt::Result {
        self.push_str(text);
        Ok(())
    }
}
