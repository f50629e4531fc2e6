//! Upper and lower case.

use std::sync::OnceLock;

use icu_casemap::CaseMapper;
use icu_locale_core::LanguageIdentifier;
use icu_properties::CodePointSetData;
use icu_properties::props::{CaseIgnorable, Cased};
use surmise_runtime::*;

use super::locale::first_locale;
use super::output::Output;
use super::this_string;
use super::unicode::{LONGEST_CLUSTER, convert_stretches};
use super::units::{characters, pair_at};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Case {
    Lower,
    Upper,
}

impl Case {
    /// Whether a Latin-1 character is a letter of the other case, whose counterpart differs by one bit.
    #[inline(always)]
    fn flips(self, unit: u8) -> bool {
        let capital = if self == Case::Lower { unit } else { unit ^ CASE_BIT };
        matches!(capital, b'A'..=b'Z' | 0xC0..=0xD6 | 0xD8..=0xDE)
    }

    /// What a unit becomes, or [`IRREGULAR`] if that is not always one and the same unit.
    #[inline(always)]
    fn of_unit(self, unit: u16) -> u16 {
        static PAGES: [[OnceLock<Box<[u16; 256]>>; 256]; 2] = [const { [const { OnceLock::new() }; 256] }; 2];
        let [high, low] = unit.to_be_bytes();
        PAGES[self as usize][usize::from(high)].get_or_init(|| self.page(high))[usize::from(low)]
    }

    #[cold]
    fn page(self, high: u8) -> Box<[u16; 256]> {
        let convert = |unit: u16| {
            let character = char::from_u32(unit.into()).filter(|&character| character != 'Σ')?;
            let converted =
                Vec::from_iter(self.of_text(&character.to_string(), &LanguageIdentifier::UNKNOWN).encode_utf16());
            (converted.len() == 1).then(|| converted[0])
        };
        Box::new(std::array::from_fn(|low| convert(u16::from_be_bytes([high, low as u8])).unwrap_or(IRREGULAR)))
    }

    fn of_text<'a>(self, text: &'a str, language: &LanguageIdentifier) -> std::borrow::Cow<'a, str> {
        match self {
            Case::Lower => CaseMapper::new().lowercase_to_string(text, language),
            Case::Upper => CaseMapper::new().uppercase_to_string(text, language),
        }
    }

    /// The capitals of µ, ß and ÿ are not single Latin-1 characters.
    #[inline(always)]
    fn stays_latin1(self, text: &[u8]) -> bool {
        self == Case::Lower || text.is_ascii() || memchr::memchr3(0xB5, 0xDF, 0xFF, text).is_none()
    }
}

const CASE_BIT: u8 = 0x20;
/// A surrogate, which no regular unit becomes.
const IRREGULAR: u16 = 0xD800;

#[inline(always)]
fn convert_latin1(vm: &mut Vm, string: Gc<Str>, text: &[u8], case: Case) -> JsResult {
    let has_none =
        |text: &[u8]| !text.chunks(32).any(|some| some.iter().fold(false, |any, &unit| any | case.flips(unit)));
    if vm.pass(|watch| watch.all(text, has_none))? {
        return Ok(string.into());
    }
    vm.reserve(text.len())?;
    let convert = |unit: u8| unit ^ if case.flips(unit) { CASE_BIT } else { 0 };
    if let [unit] = *text {
        return Ok(vm.unit_string(convert(unit).into()).into());
    }
    let fill = |start, to: &mut [u8]| to.iter_mut().zip(&text[start..]).for_each(|(to, &unit)| *to = convert(unit));
    vm.watched(|store| store.build_latin1(text.len(), fill)).map(Value::from)
}

/// Whether the first character that case does not ignore, going from `index` towards one end, has a case.
fn meets_cased(vm: &mut Vm, text: Units<'_>, mut index: usize, end: End) -> JsResult<bool> {
    loop {
        let character = match end {
            End::First => {
                let pair = index.checked_sub(2).and_then(|lead| pair_at(text, lead));
                pair.or_else(|| char::from_u32(text.get(index.checked_sub(1)?)?.into()))
            }
            End::Last => pair_at(text, index).or_else(|| char::from_u32(text.get(index)?.into())),
        };
        let Some(character) = character else { return Ok(false) };
        if !CodePointSetData::new::<CaseIgnorable>().contains(character) {
            return Ok(CodePointSetData::new::<Cased>().contains(character));
        }
        index = if end == End::First { index - character.len_utf16() } else { index + character.len_utf16() };
        vm.pass(Watch::check)?;
    }
}

/// The library cannot be interrupted, so it gets a piece at a time. In most languages only a sigma depends on its
/// neighbours, and that is settled here. In the others, pieces end after white space.
fn convert_stretch(
    vm: &mut Vm,
    text: Units<'_>,
    output: &mut Output,
    case: Case,
    language: &LanguageIdentifier,
) -> JsResult<()> {
    let cuts_anywhere = !["az", "el", "lt", "tr"].contains(&language.language.as_str());
    let (mut piece, mut index, mut start) = (String::with_capacity(text.len().min(Watch::PIECE)), 0, 0);
    for mut character in characters(text).flatten() {
        if (character, case) == ('Σ', Case::Lower) {
            let is_final = meets_cased(vm, text, index, End::First)? && !meets_cased(vm, text, index + 1, End::Last)?;
            character = if is_final { 'ς' } else { 'σ' };
        }
        piece.push(character);
        index += character.len_utf16();
        if index == text.len() || (index - start >= Watch::PIECE && (cuts_anywhere || character.is_whitespace())) {
            let converted = case.of_text(&piece, language);
            output.room(vm, converted.len())?.push_str(&converted);
            piece.clear();
            start = index;
        } else if index - start > Watch::PIECE + LONGEST_CLUSTER {
            return Err(vm.range_error(format!("Cannot change the case of a word of over {LONGEST_CLUSTER} letters")));
        }
    }
    Ok(())
}

fn convert_any(vm: &mut Vm, string: Gc<Str>, case: Case, language: &LanguageIdentifier) -> JsResult {
    let units = string.read(vm)?;
    convert_stretches(vm, units, |vm, stretch, output| convert_stretch(vm, stretch, output, case, language))
}

#[inline(always)]
pub(super) fn convert(vm: &mut Vm, args: &Args, case: Case) -> JsResult {
    let string = this_string(vm, args)?;
    match string.read(vm)? {
        Units::Latin1(text) if vm.pass(|watch| watch.all(text, |piece| case.stays_latin1(piece)))? => {
            convert_latin1(vm, string, text, case)
        }
        // A slice of wide text is often plain ASCII.
        units @ Units::Utf16(wide) if wide.len() <= 32 * Watch::PIECE && wide.iter().all(|&unit| unit < 0x80) => {
            let narrow: smallvec::SmallVec<[u8; 128]> = units.iter().map(|unit| unit as u8).collect();
            convert_latin1(vm, string, &narrow, case)
        }
        Units::Utf16(wide)
            if vm
                .pass(|watch| watch.all(wide, |piece| piece.iter().all(|&unit| case.of_unit(unit) != IRREGULAR)))? =>
        {
            vm.reserve(size_of_val(wide))?;
            let fill = |start, to: &mut [u16]| {
                to.iter_mut().zip(&wide[start..]).for_each(|(to, &unit)| *to = case.of_unit(unit))
            };
            vm.watched(|store| store.build_utf16(wide.len(), fill)).map(Value::from)
        }
        Units::Latin1(_) | Units::Utf16(_) => convert_any(vm, string, case, &LanguageIdentifier::UNKNOWN),
    }
}

pub(super) fn convert_for_locale(vm: &mut Vm, args: &Args, case: Case) -> JsResult {
    if args.get(0).is_undefined() {
        return convert(vm, args, case);
    }
    let string = this_string(vm, args)?;
    let language = first_locale(vm, args.get(0))?.map_or(LanguageIdentifier::UNKNOWN, |locale| locale.id);
    convert_any(vm, string, case, &language)
}
