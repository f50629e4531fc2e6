//! Well-formedness and normalization.

use icu_normalizer::{ComposingNormalizer, DecomposingNormalizer};
use surmise_runtime::*;

use super::output::Output;
use super::this_string;
use super::units::{as_ascii, characters};

fn lacks_lone_surrogates(units: Units<'_>) -> bool {
    match units {
        Units::Latin1(_) => true,
        Units::Utf16(wide) => char::decode_utf16(wide.iter().copied()).all(|decoded| decoded.is_ok()),
    }
}

pub(super) fn is_well_formed(vm: &mut Vm, args: &Args) -> JsResult {
    Ok(lacks_lone_surrogates(this_string(vm, args)?.units(vm)).into())
}

pub(super) fn to_well_formed(vm: &mut Vm, args: &Args) -> JsResult {
    let string = this_string(vm, args)?;
    let units = string.units(vm);
    if lacks_lone_surrogates(units) {
        return Ok(string.into());
    }
    let mut output = Output::with_capacity(units.len());
    characters(units).try_for_each(|decoded| output.push_char(vm, decoded.unwrap_or(char::REPLACEMENT_CHARACTER)))?;
    output.finish(vm).map(Value::from)
}

/// Passes each stretch between lone surrogates through `convert`, and keeps those as they are.
pub(super) fn convert_stretches(
    vm: &mut Vm,
    string: Gc<Str>,
    mut convert: impl FnMut(&mut Vm, &str, &mut Output) -> JsResult<()>,
) -> JsResult {
    const MOST_UTF8_BYTES_PER_UNIT: usize = 3;
    vm.reserve(string.len() * MOST_UTF8_BYTES_PER_UNIT)?;
    let (mut output, mut stretch) = (Output::with_capacity(string.len()), String::with_capacity(string.len()));
    for decoded in characters(string.units(vm)) {
        match decoded {
            Ok(character) => stretch.push(character),
            Err(surrogate) => {
                convert(vm, &stretch, &mut output)?;
                stretch.clear();
                output.push_unit(vm, surrogate)?;
            }
        }
    }
    convert(vm, &stretch, &mut output)?;
    output.finish(vm).map(Value::from)
}

pub(super) fn normalize(vm: &mut Vm, args: &Args) -> JsResult {
    let string = this_string(vm, args)?;
    let form = if args.get(0).is_undefined() { "NFC".into() } else { vm.to_string(args.get(0))?.to_lossy() };
    let units = string.units(vm);
    macro_rules! using {
        ($normalizer:expr) => {
            match units {
                Units::Latin1(_) if form == "NFC" || as_ascii(units).is_some() => Ok(string.into()),
                Units::Utf16(wide) if $normalizer.is_normalized_utf16(wide) => Ok(string.into()),
                Units::Latin1(_) | Units::Utf16(_) => convert_stretches(vm, string, |vm, stretch, output| {
                    $normalizer
                        .normalize_iter(stretch.chars())
                        .try_for_each(|character| output.push_char(vm, character))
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
