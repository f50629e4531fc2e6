//! `atob` and `btoa`, whose bytes are the units of a string.

use std::borrow::Cow;

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use surmise_runtime::*;

use super::{exception, first_argument};

const CODEC: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new()
        .with_decode_allow_trailing_bits(true)
        .with_decode_padding_mode(DecodePaddingMode::RequireNone),
);

fn invalid(vm: &mut Vm, message: &str) -> Thrown {
    exception::throw(vm, "InvalidCharacterError", message)
}

/// Converts the argument to a string and gives `convert` its units, if they are all bytes.
fn with_bytes(vm: &mut Vm, argument: Value, convert: fn(&mut Vm, &[u8]) -> JsResult) -> JsResult {
    let string = vm.to_string(argument)?;
    // Room for a narrowed copy, and for the result.
    vm.reserve(string.len() / 3 * 7)?;
    let bytes = match string.units(vm) {
        Units::Latin1(bytes) => Cow::Borrowed(bytes),
        wide @ Units::Utf16(_) if wide.fits_latin1() => wide.iter().map(|unit| unit as u8).collect(),
        Units::Utf16(_) => return Err(invalid(vm, "Invalid character")),
    };
    convert(vm, &bytes)
}

pub(super) fn btoa(vm: &mut Vm, args: &Args) -> JsResult {
    let argument = first_argument(vm, args, "btoa")?;
    with_bytes(vm, argument, |vm, bytes| {
        let length = base64::encoded_len(bytes.len(), true).filter(|&length| length <= Str::MAX_LEN);
        let length = length.ok_or_else(|| vm.string_too_long())?;
        Ok(vm.new_latin1(length, |text| _ = CODEC.encode_slice(bytes, text)).into())
    })
}

pub(super) fn atob(vm: &mut Vm, args: &Args) -> JsResult {
    let argument = first_argument(vm, args, "atob")?;
    with_bytes(vm, argument, |vm, text| {
        let mut text = text.to_vec();
        text.retain(|byte| !byte.is_ascii_whitespace());
        let unpadded = text.strip_suffix(b"==").or(text.strip_suffix(b"=")).filter(|_| text.len() % 4 == 0);
        match CODEC.decode(unpadded.unwrap_or(&text)) {
            Ok(bytes) => Ok(vm.new_string_from(Units::Latin1(&bytes)).into()),
            Err(_) => Err(invalid(vm, "The string to be decoded is not correctly encoded.")),
        }
    })
}
