//! `localeCompare`. Without a locale, the order is Unicode's default one.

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
    let units = text.units(vm);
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

pub(super) fn locale_compare(vm: &mut Vm, args: &Args) -> JsResult {
    let (left, right) = (this_string(vm, args)?, vm.to_string(args.get(0))?);
    let settings = Settings::read(vm, args.get(1), args.get(2))?;
    let (left, right) = (left.units(vm), right.units(vm));
    let Some(collator) = settings.collator(vm.state()) else {
        return Err(vm.range_error("There is no collation for this locale"));
    };
    let widen = |units: Units<'_>| units.iter().collect::<smallvec::SmallVec<[u16; 64]>>();
    let order = match (as_ascii(left), as_ascii(right)) {
        (Some(left), Some(right)) => collator.compare(left, right),
        _ => collator.compare_utf16(&widen(left), &widen(right)),
    };
    Ok(Value::int(order as i32))
}
