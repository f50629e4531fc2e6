//! Upper and lower case.

use icu_casemap::CaseMapper;
use icu_locale_core::LanguageIdentifier;
use surmise_runtime::*;

use super::locale::first_locale;
use super::this_string;
use super::unicode::convert_stretches;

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

    /// The capitals of µ, ß and ÿ are not single Latin-1 characters.
    #[inline(always)]
    fn stays_latin1(self, text: &[u8]) -> bool {
        self == Case::Lower || text.is_ascii() || memchr::memchr3(0xB5, 0xDF, 0xFF, text).is_none()
    }
}

const CASE_BIT: u8 = 0x20;

#[inline(always)]
fn convert_latin1(vm: &mut Vm, string: Gc<Str>, text: &[u8], case: Case) -> JsResult {
    if !text.chunks(32).any(|chunk| chunk.iter().fold(false, |any, &unit| any | case.flips(unit))) {
        return Ok(string.into());
    }
    vm.reserve(text.len())?;
    let convert = |unit: u8| unit ^ if case.flips(unit) { CASE_BIT } else { 0 };
    if let [unit] = *text {
        return Ok(vm.unit_string(convert(unit).into()).into());
    }
    Ok(vm.new_latin1(text.len(), |to| to.iter_mut().zip(text).for_each(|(to, &unit)| *to = convert(unit))).into())
}

fn convert_any(vm: &mut Vm, string: Gc<Str>, case: Case, language: &LanguageIdentifier) -> JsResult {
    convert_stretches(vm, string, |vm, stretch, output| {
        let converted = match case {
            Case::Lower => CaseMapper::new().lowercase_to_string(stretch, language),
            Case::Upper => CaseMapper::new().uppercase_to_string(stretch, language),
        };
        converted.chars().try_for_each(|character| output.push_char(vm, character))
    })
}

#[inline(always)]
pub(super) fn convert(vm: &mut Vm, args: &Args, case: Case) -> JsResult {
    let string = this_string(vm, args)?;
    match string.units(vm) {
        Units::Latin1(text) if case.stays_latin1(text) => convert_latin1(vm, string, text, case),
        // A slice of wide text is often plain ASCII.
        units @ Units::Utf16(wide) if wide.iter().all(|&unit| unit < 0x80) => {
            let narrow: smallvec::SmallVec<[u8; 128]> = units.iter().map(|unit| unit as u8).collect();
            convert_latin1(vm, string, &narrow, case)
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
