//! `parseInt` and `parseFloat`.

use std::borrow::Cow;

use surmise_runtime::*;

/// The text after leading white space, up to where no number could go on.
fn numeric_start(units: Units<'_>) -> Cow<'_, [u8]> {
    let start = units.iter().position(|unit| !numeric::is_space(unit)).unwrap_or(units.len());
    match units.slice(start..units.len()) {
        Units::Latin1(bytes) => bytes.into(),
        Units::Utf16(wide) => {
            wide.iter().map_while(|&unit| u8::try_from(unit).ok().filter(u8::is_ascii_graphic)).collect()
        }
    }
}

pub(super) fn parse_float(vm: &mut Vm, args: &Args) -> JsResult {
    if let Some(number) = args.get(0).as_number() {
        return Ok(Value::number(number + 0.0));
    }
    let text = numeric_start(vm.to_string(args.get(0))?.units(vm));
    Ok(numeric::parse_decimal_prefix(&text).map_or(Value::NAN, |(number, _)| Value::number(number)))
}

pub(super) fn parse_int(vm: &mut Vm, args: &Args) -> JsResult {
    let (input, radix) = (args.get(0), args.get(1));
    // Such a number is written without an exponent.
    if let Some(number) = input.as_number().filter(|number| input.is_int() || (1e-6..1e21).contains(&number.abs()))
        && (radix.is_undefined() || matches!(radix.as_int(), Some(0 | 10)))
    {
        return Ok(Value::number(number.trunc()));
    }
    let (string, radix) = (vm.to_string(input)?, vm.to_uint32(radix)?);
    let text = numeric_start(string.units(vm));
    let (sign, unsigned) = match &*text {
        [b'-', rest @ ..] => (-1.0, rest),
        [b'+', rest @ ..] | rest => (1.0, rest),
    };
    let (radix, digits) = match (radix, unsigned) {
        (0 | 16, [b'0', b'x' | b'X', digits @ ..]) => (16, digits),
        (0, _) => (10, unsigned),
        (2..=36, _) => (radix, unsigned),
        _ => return Ok(Value::NAN),
    };
    Ok(Value::number(sign * leading_integer(digits, radix)))
}

fn leading_integer(text: &[u8], radix: u32) -> f64 {
    let values = text.iter().map_while(|&digit| char::from(digit).to_digit(radix));
    let (count, sum) =
        values.fold((0, 0.0), |(count, sum), digit| (count + 1, sum * f64::from(radix) + f64::from(digit)));
    match radix {
        _ if count == 0 => f64::NAN,
        _ if sum <= numeric::MAX_SAFE_INTEGER as f64 => sum,
        10 => numeric::parse_decimal_prefix(&text[..count]).map_or(sum, |(number, _)| number),
        2 | 4 | 8 | 16 | 32 => numeric::parse_binary_digits(&text[..count], radix),
        _ => sum,
    }
}
