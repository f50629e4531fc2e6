//! The characters that cannot stand as they are in a JSON string.

use surmise_runtime::*;

use crate::string::output::Output;
use crate::string::units::pair_at;

/// The letter after the backslash, and the character that it stands for.
const SHORT_ESCAPES: [(u8, u8); 7] =
    [(b'"', b'"'), (b'\\', b'\\'), (b'n', b'\n'), (b't', b'\t'), (b'r', b'\r'), (b'b', 0x08), (b'f', 0x0C)];

/// For each ASCII character, the letter of its short escape or zero.
const LETTERS: [u8; 128] = {
    let (mut letters, mut index) = ([0; 128], 0);
    while index < SHORT_ESCAPES.len() {
        letters[SHORT_ESCAPES[index].1 as usize] = SHORT_ESCAPES[index].0;
        index += 1;
    }
    letters
};

pub(super) fn unescape(letter: u8) -> Option<u8> {
    SHORT_ESCAPES.into_iter().chain([(b'/', b'/')]).find(|escape| escape.0 == letter).map(|escape| escape.1)
}

#[inline(always)]
fn is_special(unit: u16) -> bool {
    unit < 0x20 || unit == u16::from(b'"') || unit == u16::from(b'\\')
}

/// Looks at eight bytes at a time. A borrow can flag a byte wrongly only after one that is flagged rightly.
#[inline(always)]
fn plain_bytes(bytes: &[u8]) -> usize {
    let each = |byte: u8| u64::from_ne_bytes([byte; 8]);
    let below = |word: u64, bound: u8| word.wrapping_sub(each(bound)) & !word;
    let (words, tail) = bytes.as_chunks::<8>();
    for (index, &word) in words.iter().enumerate() {
        let word = u64::from_le_bytes(word);
        let flags = (below(word, 0x20) | below(word ^ each(b'"'), 1) | below(word ^ each(b'\\'), 1)) & each(0x80);
        if flags != 0 {
            return index * 8 + flags.trailing_zeros() as usize / 8;
        }
    }
    words.len() * 8 + tail.iter().take_while(|&&byte| !is_special(byte.into())).count()
}

/// How many units come before the first quote, backslash or control character, or with `surrogates` one of those.
/// It looks no further than one [`Watch::PIECE`].
#[inline(always)]
pub(super) fn plain_len(units: Units<'_>, surrogates: bool) -> usize {
    match units.slice(0..units.len().min(Watch::PIECE)) {
        Units::Latin1(bytes) => plain_bytes(bytes),
        Units::Utf16(wide) => {
            let stops = |&unit: &u16| is_special(unit) || (surrogates && (0xD800..0xE000).contains(&unit));
            wide.iter().position(stops).unwrap_or(wide.len())
        }
    }
}

#[inline(always)]
pub(super) fn quote(vm: &mut Vm, output: &mut Output, string: Gc<Str>) -> JsResult<()> {
    let units = string.read(vm)?;
    let plain = plain_len(units, true);
    let text = output.room(vm, plain + 2)?;
    text.push_unit(b'"'.into());
    text.push(units.slice(0..plain));
    if plain < units.len() {
        return finish_quoting(vm, output, units.slice(plain..units.len()));
    }
    text.push_unit(b'"'.into());
    Ok(())
}

fn finish_quoting(vm: &mut Vm, output: &mut Output, mut rest: Units<'_>) -> JsResult<()> {
    while let Some(unit) = rest.get(0) {
        let pair = pair_at(rest, 0);
        match (pair, LETTERS.get(usize::from(unit))) {
            (Some(character), _) => output.push_char(vm, character)?,
            (None, _) if plain_len(rest.slice(0..1), true) == 1 => output.push_unit(vm, unit)?,
            (None, Some(0) | None) => output.push_hex(vm, r"\u", unit, 4)?,
            (None, Some(&letter)) => output.push(vm, Units::Latin1(&[b'\\', letter]))?,
        }
        rest = rest.slice(pair.map_or(1, char::len_utf16)..rest.len());
        let plain = plain_len(rest, true);
        output.push(vm, rest.slice(0..plain))?;
        rest = rest.slice(plain..rest.len());
    }
    output.push_unit(vm, b'"')
}
