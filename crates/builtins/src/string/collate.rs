//! `localeCompare`. Without a locale, the order is Unicode's default one.

use std::cmp::Ordering;

use icu_collator::options::{AlternateHandling, CaseLevel, CollatorOptions, Strength};
use icu_collator::preferences::{CollationCaseFirst, CollationNumericOrdering};
use icu_collator::{Collator, CollatorBorrowed, CollatorPreferences};
use surmise_runtime::*;

use super::locale::first_locale;
use super::this_string;
use super::units::as_ascii;

#[derive(Clone, Copy, Default, PartialEq)]
struct Settings {
    preferences: CollatorPreferences,
    sensitivity: Option<(Strength, CaseLevel)>,
    punctuation: Option<AlternateHandling>,
}

/// A sort asks for the same collator again and again.
#[derive(Default)]
struct LatestCollator(Option<(Settings, CollatorBorrowed<'static>)>);

trace_fields!(LatestCollator {});

fn option(vm: &mut Vm, options: Value, name: &str) -> JsResult<Option<Value>> {
    let key = vm.key(name);
    Ok(Some(vm.get_value(options, key)?).filter(|value| !value.is_undefined()))
}

fn flag<T>(vm: &mut Vm, options: Value, name: &str, on: T, off: T) -> JsResult<Option<T>> {
    Ok(option(vm, options, name)?.map(|value| if value.is_truthy() { on } else { off }))
}

fn choice<T: Copy>(vm: &mut Vm, options: Value, name: &str, choices: &[(&str, T)]) -> JsResult<Option<T>> {
    let Some(value) = option(vm, options, name)? else { return Ok(None) };
    let text = vm.to_string(value)?;
    let units = text.read(vm)?;
    match choices.iter().find(|(known, _)| Units::Latin1(known.as_bytes()) == units) {
        Some(&(_, chosen)) => Ok(Some(chosen)),
        None => {
            Err(vm.range_error(format!("Value {} is out of range for the option {name}", vm.describe(text.into()))))
        }
    }
}

impl Settings {
    fn read(vm: &mut Vm, locales: Value, options: Value) -> JsResult<Settings> {
        let mut preferences = first_locale(vm, locales)?.map_or_else(Default::default, |locale| (&locale).into());
        if options.is_undefined() {
            return Ok(Settings { preferences, ..Settings::default() });
        }
        let CollatorPreferences { numeric_ordering, case_first, .. } = &mut preferences;
        *numeric_ordering =
            flag(vm, options, "numeric", CollationNumericOrdering::True, CollationNumericOrdering::False)?
                .or(*numeric_ordering);
        let orders = [
            ("upper", CollationCaseFirst::Upper),
            ("lower", CollationCaseFirst::Lower),
            ("false", CollationCaseFirst::False),
        ];
        *case_first = choice(vm, options, "caseFirst", &orders)?.or(*case_first);
        let sensitivities = [
            ("base", (Strength::Primary, CaseLevel::Off)),
            ("accent", (Strength::Secondary, CaseLevel::Off)),
            ("case", (Strength::Primary, CaseLevel::On)),
            ("variant", (Strength::Tertiary, CaseLevel::Off)),
        ];
        let sensitivity = choice(vm, options, "sensitivity", &sensitivities)?;
        let punctuation =
            flag(vm, options, "ignorePunctuation", AlternateHandling::Shifted, AlternateHandling::NonIgnorable)?;
        Ok(Settings { preferences, sensitivity, punctuation })
    }

    fn collator(self, latest: &mut LatestCollator) -> Option<&CollatorBorrowed<'static>> {
        if latest.0.as_ref().is_none_or(|(known, _)| *known != self) {
            let mut options = CollatorOptions::default();
            (options.strength, options.case_level) = self.sensitivity.unzip();
            options.alternate_handling = self.punctuation;
            latest.0 = Some((self, Collator::try_new(self.preferences, options).ok()?));
        }
        latest.0.as_ref().map(|(_, collator)| collator)
    }
}

/// Printable ASCII in the default order, without the capitals, which differ from small letters only in case.
const ASCII_ORDER: &[u8] = b" _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$0123456789abcdefghijklmnopqrstuvwxyz";

/// One more than each byte's place in that order, and zero for the rest.
const RANKS: [u8; 256] = {
    let (mut ranks, mut index) = ([0; 256], 0);
    while index < ASCII_ORDER.len() {
        ranks[ASCII_ORDER[index] as usize] = index as u8 + 1;
        ranks[ASCII_ORDER[index].to_ascii_uppercase() as usize] = index as u8 + 1;
        index += 1;
    }
    ranks
};

/// The default order, if printable ASCII settles it. Latin-1 has nothing that combines with what went before.
fn order_plainly(left: &[u8], right: &[u8]) -> Option<Ordering> {
    let rank =
        |byte: Option<&u8>| byte.map_or(Some(0), |&byte| Some(RANKS[usize::from(byte)]).filter(|&rank| rank > 0));
    for index in 0..left.len().max(right.len()) {
        let order = rank(left.get(index))?.cmp(&rank(right.get(index))?);
        if order.is_ne() {
            return Some(order);
        }
    }
    // Only case is left, and small letters come first.
    Some(right.cmp(left))
}

/// The library cannot be interrupted, so it gets no more than this of each string.
const LONGEST_COMPARED: usize = 1 << 18;

/// Drops the start that both have, up to a space: nothing combines with one that follows it.
fn without_common_words<'a>(watch: &Watch, left: Units<'a>, right: Units<'a>) -> Result<[Units<'a>; 2], Abandoned> {
    let shared = watch.differing_piece(left, right)?.map_or(left.len().min(right.len()), |piece| piece.start);
    let start = match watch.find_last_unit(left.slice(0..shared), |unit| matches!(unit, 0x0A | 0x20))? {
        _ if shared == left.len().max(right.len()) => shared,
        space => space.unwrap_or(0),
    };
    Ok([left, right].map(|text| text.slice(start..text.len())))
}

pub(super) fn locale_compare(vm: &mut Vm, args: &Args) -> JsResult {
    let (left, right) = (this_string(vm, args)?, vm.to_string(args.get(0))?);
    if args.get(1).is_undefined()
        && args.get(2).is_undefined()
        && let (Units::Latin1(left), Units::Latin1(right)) = (left.read(vm)?, right.read(vm)?)
        && left.len().max(right.len()) <= LONGEST_COMPARED
        && let Some(order) = order_plainly(left, right)
    {
        return Ok(Value::int(order as i32));
    }
    let settings = Settings::read(vm, args.get(1), args.get(2))?;
    let mut texts = [left.read(vm)?, right.read(vm)?];
    let is_short = |text: &Units<'_>| text.len() <= LONGEST_COMPARED;
    if !texts.iter().all(is_short) {
        texts = vm.pass(|watch| without_common_words(watch, texts[0], texts[1]))?;
    }
    let Some(collator) = settings.collator(vm.state()) else {
        return Err(vm.range_error("There is no collation for this locale"));
    };
    let widen = |units: Units<'_>| units.iter().take(LONGEST_COMPARED).collect::<smallvec::SmallVec<[u16; 64]>>();
    if !texts.iter().all(is_short) {
        // U+FFFF follows every letter, so a text that is still first with it is first whatever was cut off.
        let precedes = |a, b| collator.compare_utf16(&[&widen(a)[..], &[u16::MAX]].concat(), &widen(b)).is_lt();
        let order = [(texts[0], texts[1], -1), (texts[1], texts[0], 1)].into_iter().find(|&(a, b, _)| precedes(a, b));
        return order.map(|(.., order)| Value::int(order)).ok_or_else(|| {
            vm.range_error(format!(
                "Cannot collate strings that have the same letters for over {LONGEST_COMPARED} units"
            ))
        });
    }
    let order = match texts.map(as_ascii) {
        [Some(left), Some(right)] => collator.compare(left, right),
        _ => collator.compare_utf16(&widen(texts[0]), &widen(texts[1])),
    };
    Ok(Value::int(order as i32))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_plain_order_is_the_collators() {
        let mut latest = LatestCollator::default();
        let collator = Settings::default().collator(&mut latest).unwrap();
        let words: [&[u8]; _] = [b"", b"ab", b"aB", b"Ab", b"Aa", b"a b", b"a\x01", b"l\xB7", b"l\xB7a", b"a\xE9"];
        let texts = Vec::from_iter((0..=u8::MAX).map(|byte| vec![byte]).chain(words.map(<[u8]>::to_vec)));
        let widen = |text: &[u8]| Vec::from_iter(Units::Latin1(text).iter());
        for (left, right) in texts.iter().flat_map(|left| texts.iter().map(move |right| (left, right))) {
            if let Some(order) = order_plainly(left, right) {
                assert_eq!(order, collator.compare_utf16(&widen(left), &widen(right)), "{left:?} {right:?}");
            }
        }
        assert_eq!(order_plainly(b"a", b"B"), Some(Ordering::Less));
    }
}
