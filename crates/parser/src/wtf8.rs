//! UTF-8 extended to lone surrogates, which the standard library cannot hold.

use crate::names::Text;
use crate::options::Supervisor;

/// The first code point of `bytes` and its length, or `None` at the end.
#[inline]
pub(crate) fn decode(bytes: &[u8]) -> Option<(u32, usize)> {
    let lead = *bytes.first()?;
    let len = lead.leading_ones().max(1) as usize;
    let start = u32::from(lead) & (0xFF >> len);
    Some((bytes.get(1..len)?.iter().fold(start, |point, &byte| point << 6 | u32::from(byte & 0x3F)), len))
}

pub(crate) fn code_points(mut bytes: &[u8]) -> impl Iterator<Item = u32> {
    std::iter::from_fn(move || {
        let (point, len) = decode(bytes)?;
        bytes = &bytes[len..];
        Some(point)
    })
}

pub(crate) fn is_continuation(byte: u8) -> bool {
    byte & 0xC0 == 0x80
}

/// The UTF-16 length of the code point that `byte` starts, if it starts one.
pub(crate) fn utf16_width(byte: u8) -> u32 {
    u32::from(!is_continuation(byte)) + u32::from(byte >= 0xF0)
}

pub(crate) fn is_line_terminator(point: u32) -> bool {
    matches!(point, 0x0A | 0x0D | 0x2028 | 0x2029)
}

pub(crate) fn push_utf16(units: &mut Vec<u16>, point: u32) {
    match char::from_u32(point) {
        Some(c) => units.extend_from_slice(c.encode_utf16(&mut [0; 2])),
        None => units.push(point as u16),
    }
}

/// Like [`push_text`], in pieces. Returns whether the supervisor let it finish.
pub(crate) fn push_supervised(bytes: &mut Vec<u8>, mut text: Text, supervisor: Option<Supervisor>) -> bool {
    const PIECE: usize = Text::PIECE;
    loop {
        let (piece, rest) = match text {
            Text::Latin1(units) if units.len() > PIECE => {
                (Text::Latin1(&units[..PIECE]), Text::Latin1(&units[PIECE..]))
            }
            Text::Utf16(units) if units.len() > PIECE => {
                let end = if (0xD800..0xDC00).contains(&units[PIECE - 1]) { PIECE - 1 } else { PIECE };
                (Text::Utf16(&units[..end]), Text::Utf16(&units[end..]))
            }
            Text::Latin1(_) | Text::Utf16(_) => {
                push_text(bytes, text);
                return true;
            }
        };
        push_text(bytes, piece);
        if supervisor.is_some_and(|allows| !allows(bytes.len())) {
            return false;
        }
        text = rest;
    }
}

pub(crate) fn push_text(bytes: &mut Vec<u8>, text: Text) {
    let push = |bytes: &mut Vec<u8>, c: char| bytes.extend_from_slice(c.encode_utf8(&mut [0; 4]).as_bytes());
    match text {
        Text::Latin1(ascii) if ascii.is_ascii() => bytes.extend_from_slice(ascii),
        Text::Latin1(latin1) => latin1.iter().for_each(|&byte| push(bytes, char::from(byte))),
        Text::Utf16(units) => {
            for decoded in char::decode_utf16(units.iter().copied()) {
                match decoded.map_err(|error| error.unpaired_surrogate()) {
                    Ok(c) => push(bytes, c),
                    Err(unit) => bytes.extend([0xED, 0x80 | (unit >> 6 & 0x3F) as u8, 0x80 | (unit & 0x3F) as u8]),
                }
            }
        }
    }
}
