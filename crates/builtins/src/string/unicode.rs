//! Well-formedness and normalization.

use std::cell::Cell;

use icu_normalizer::{ComposingNormalizer, DecomposingNormalizer};
use surmise_runtime::*;

use super::output::Output;
use super::this_string;
use super::units::{characters, pair_at};

/// The library sorts a run of combining marks in one step, so a longer one than this is refused.
pub(super) const LONGEST_CLUSTER: usize = 1 << 17;

fn is_surrogate(unit: u16) -> bool {
    (0xD800..0xE000).contains(&unit)
}

fn next_lone_surrogate(vm: &mut Vm, units: Units<'_>, mut from: usize) -> JsResult<Option<usize>> {
    let Units::Utf16(_) = units else { return Ok(None) };
    while let Some(index) = vm.pass(|watch| watch.check().and_then(|()| watch.find_unit(units, from, is_surrogate)))? {
        if pair_at(units, index).is_none() {
            return Ok(Some(index));
        }
        from = index + 2;
    }
    Ok(None)
}

pub(super) fn is_well_formed(vm: &mut Vm, args: &Args) -> JsResult {
    let units = this_string(vm, args)?.read(vm)?;
    Ok(next_lone_surrogate(vm, units, 0)?.is_none().into())
}

pub(super) fn to_well_formed(vm: &mut Vm, args: &Args) -> JsResult {
    let string = this_string(vm, args)?;
    let units = string.read(vm)?;
    if next_lone_surrogate(vm, units, 0)?.is_none() {
        return Ok(string.into());
    }
    let mut output = Output::with_capacity(units.len());
    characters(units).try_for_each(|decoded| output.push_char(vm, decoded.unwrap_or(char::REPLACEMENT_CHARACTER)))?;
    output.finish(vm).map(Value::from)
}

/// Passes each stretch between lone surrogates through `convert`, and keeps those as they are.
pub(super) fn convert_stretches(
    vm: &mut Vm,
    units: Units<'_>,
    mut convert: impl FnMut(&mut Vm, Units<'_>, &mut Output) -> JsResult<()>,
) -> JsResult {
    let (mut output, mut start) = (Output::with_capacity(units.len()), 0);
    while let Some(lone) = next_lone_surrogate(vm, units, start)? {
        convert(vm, units.slice(start..lone), &mut output)?;
        output.push(vm, units.slice(lone..lone + 1))?;
        start = lone + 1;
    }
    convert(vm, units.slice(start..units.len()), &mut output)?;
    output.finish(vm).map(Value::from)
}

pub(super) fn normalize(vm: &mut Vm, args: &Args) -> JsResult {
    let string = this_string(vm, args)?;
    let form = if args.get(0).is_undefined() { vm.atom("NFC") } else { vm.to_string(args.get(0))? };
    let form = if form.len() <= "NFKC".len() { form.to_lossy() } else { String::new() };
    let units = string.read(vm)?;
    macro_rules! using {
        ($normalizer:expr) => {
            match units {
                Units::Latin1(bytes) if form == "NFC" || vm.pass(|watch| watch.all(bytes, <[u8]>::is_ascii))? => {
                    Ok(string.into())
                }
                Units::Utf16(wide) if wide.len() <= LONGEST_CLUSTER && $normalizer.is_normalized_utf16(wide) => {
                    Ok(string.into())
                }
                Units::Latin1(_) | Units::Utf16(_) => convert_stretches(vm, units, |vm, stretch, output| {
                    let unanswered = Cell::new(0);
                    let input = characters(stretch).flatten().take_while(|_| {
                        unanswered.set(unanswered.get() + 1);
                        unanswered.get() <= LONGEST_CLUSTER
                    });
                    for character in $normalizer.normalize_iter(input) {
                        if unanswered.take() > LONGEST_CLUSTER {
                            let limit = LONGEST_CLUSTER;
                            return Err(
                                vm.range_error(format!("Cannot normalize over {limit} combining marks in a row"))
                            );
                        }
                        output.push_char(vm, character)?;
                    }
                    Ok(())
                }),
            }
        };
    }
    match form.as_str() {
        "NFC" => using!(ComposingNormalizer::new_nfc()),
        "NFKC" => using!(ComposingNormalizer::new_nfkc()),
        "NFD" => using!(DecomposingNormalizer::new_nfd()),
        "NFKD" => using!(DecomposingNormalizer::new_nfkd()),
        _ => Err(vm.range_error("The normalization form should be one of NFC, NFD, NFKC, NFKD.")),
    }
}
