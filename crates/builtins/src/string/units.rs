//! Reading code units: as code points, as digits, and in code that is compiled for each form.

use surmise_runtime::*;

pub(crate) trait Unit: Copy + PartialEq + Into<u16> + From<u8> {
    fn units(slice: &[Self]) -> Units<'_>;
}

impl Unit for u8 {
    #[inline(always)]
    fn units(slice: &[u8]) -> Units<'_> {
        Units::Latin1(slice)
    }
}

impl Unit for u16 {
    #[inline(always)]
    fn units(slice: &[u16]) -> Units<'_> {
        Units::Utf16(slice)
    }
}

/// Characters, with a lone surrogate as an error.
pub(crate) fn characters(units: Units<'_>) -> impl Iterator<Item = Result<char, u16>> + '_ {
    char::decode_utf16(units.iter()).map(|decoded| decoded.map_err(|lone| lone.unpaired_surrogate()))
}

/// The character that a surrogate pair at `index` spells.
#[inline(always)]
pub(crate) fn pair_at(units: Units<'_>, index: usize) -> Option<char> {
    let lead = units.get(index).filter(|lead| (0xD800..0xDC00).contains(lead))?;
    char::decode_utf16([lead, units.get(index + 1)?]).next()?.ok()
}

/// The position after the unit at `index`, or with `pairs` after the code point.
#[inline(always)]
pub(crate) fn advance(units: Units<'_>, index: usize, pairs: bool) -> usize {
    index + 1 + usize::from(pairs && pair_at(units, index).is_some())
}

/// The value of `width` hexadecimal digits at `index`; at most four.
pub(crate) fn hex_at(units: Units<'_>, index: usize, width: usize) -> Option<u16> {
    (index..index + width)
        .try_fold(0, |sum, at| Some(sum << 4 | char::from_u32(units.get(at)?.into())?.to_digit(16)? as u16))
}

/// The text, if it is ASCII in the narrow form.
#[inline]
pub(crate) fn as_ascii(units: Units<'_>) -> Option<&str> {
    match units {
        Units::Latin1(bytes) if bytes.is_ascii() => std::str::from_utf8(bytes).ok(),
        Units::Latin1(_) | Units::Utf16(_) => None,
    }
}

pub(crate) fn is_ascii_unit(unit: Option<u16>, ascii: u8) -> bool {
    unit == Some(ascii.into())
}
