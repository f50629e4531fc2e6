//! The two encodings of patterns and subjects.

use crate::accelerator::Encoding;

/// A string in either encoding. Bytes are Latin-1, not UTF-8; UTF-16 may hold lone surrogates.
#[derive(Clone, Copy, Debug)]
pub enum Text<'a> {
    /// One byte for each unit.
    Latin1(&'a [u8]),
    /// Any units, lone surrogates included.
    Utf16(&'a [u16]),
}

impl Text<'_> {
    /// Which variant it is.
    #[inline(always)]
    pub fn encoding(self) -> Encoding {
        match self {
            Text::Latin1(_) => Encoding::Latin1,
            Text::Utf16(_) => Encoding::Utf16,
        }
    }

    #[inline]
    pub(crate) fn get(self, index: usize) -> Option<u32> {
        match self {
            Text::Latin1(units) => units.get(index).map(|&unit| unit.into()),
            Text::Utf16(units) => units.get(index).map(|&unit| unit.into()),
        }
    }
}

impl<'a> From<&'a [u8]> for Text<'a> {
    #[inline]
    fn from(units: &'a [u8]) -> Self {
        Text::Latin1(units)
    }
}

impl<'a, const N: usize> From<&'a [u8; N]> for Text<'a> {
    fn from(units: &'a [u8; N]) -> Self {
        Text::Latin1(units)
    }
}

impl<'a> From<&'a [u16]> for Text<'a> {
    #[inline]
    fn from(units: &'a [u16]) -> Self {
        Text::Utf16(units)
    }
}

/// A code unit. Code that is generic over it loses its surrogate handling when compiled for Latin-1.
pub(crate) trait Unit: Copy + Eq + Into<u32> {
    const WIDE: bool;

    fn as_latin1(units: &[Self]) -> Option<&[u8]>;
}

impl Unit for u8 {
    const WIDE: bool = false;

    fn as_latin1(units: &[u8]) -> Option<&[u8]> {
        Some(units)
    }
}

impl Unit for u16 {
    const WIDE: bool = true;

    fn as_latin1(_: &[u16]) -> Option<&[u8]> {
        None
    }
}

pub(crate) const MAX_UNIT: u32 = 0xFFFF;
pub(crate) const MAX_CODE_POINT: u32 = 0x10_FFFF;
pub(crate) const FIRST_SURROGATE: u32 = 0xD800;
pub(crate) const LAST_SURROGATE: u32 = 0xDFFF;

/// The code point that two units spell, if they are a surrogate pair.
#[inline]
pub(crate) fn join_surrogates(lead: u32, trail: u32) -> Option<u32> {
    (lead >> 10 == 0x36 && trail >> 10 == 0x37).then(|| 0x1_0000 + ((lead & 0x3FF) << 10 | trail & 0x3FF))
}

pub(crate) fn push_utf16(units: &mut Vec<u16>, code_point: u32) {
    match char::from_u32(code_point) {
        Some(scalar) => units.extend_from_slice(scalar.encode_utf16(&mut [0; 2])),
        None => units.push(code_point as u16),
    }
}

/// Whether `position` lies between the halves of a surrogate pair.
#[inline]
pub(crate) fn splits_pair<U: Unit>(text: &[U], position: usize) -> bool {
    U::WIDE
        && position > 0
        && position < text.len()
        && join_surrogates(text[position - 1].into(), text[position].into()).is_some()
}

/// The character that starts at `position`, and where it ends. With `pairs`, a surrogate pair is one character.
#[inline(always)]
pub(crate) fn char_after<U: Unit>(text: &[U], position: usize, pairs: bool) -> Option<(u32, usize)> {
    let unit = (*text.get(position)?).into();
    if U::WIDE
        && pairs
        && let Some(joined) = text.get(position + 1).and_then(|&trail| join_surrogates(unit, trail.into()))
    {
        return Some((joined, position + 2));
    }
    Some((unit, position + 1))
}

/// The character that ends at `position`, and where it starts.
#[inline(always)]
pub(crate) fn char_before<U: Unit>(text: &[U], position: usize, pairs: bool) -> Option<(u32, usize)> {
    let last = position.checked_sub(1)?;
    let start = last - usize::from(pairs && splits_pair(text, last));
    char_after(text, start, start != last).map(|(character, _)| (character, start))
}
