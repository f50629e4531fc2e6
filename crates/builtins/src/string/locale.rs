//! The `locales` argument.

use icu_locale_core::Locale;
use surmise_runtime::*;

fn parse(vm: &mut Vm, tag: Value) -> JsResult<Locale> {
    const LONGEST_TAG: usize = 1000;
    if !tag.is_string() && !tag.is_object() {
        return Err(vm.type_error("A locale must be a string or an object"));
    }
    let tag = vm.to_string(tag)?;
    let locale = (tag.len() <= LONGEST_TAG).then(|| Locale::try_from_str(&tag.to_lossy()).ok()).flatten();
    locale.ok_or_else(|| vm.range_error(format!("Invalid language tag: {}", vm.describe(tag.into()))))
}

/// The first of one tag or a list of them, all of which must be valid.
pub(super) fn first_locale(vm: &mut Vm, locales: Value) -> JsResult<Option<Locale>> {
    if locales.is_undefined() || locales.is_string() {
        return locales.is_string().then(|| parse(vm, locales)).transpose();
    }
    let (list, mut first) = (vm.to_object(locales)?, None);
    for index in 0..vm.length_of(list)? {
        vm.poll()?;
        let key = vm.integer_key(index);
        if vm.has_property(list, key)? {
            first.get_or_insert(vm.get(list, key).and_then(|tag| parse(vm, tag))?);
        }
    }
    Ok(first)
}
