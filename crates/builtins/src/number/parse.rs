//! `parseInt` and `parseFloat`.

use surmise_runtime::*;

/// The text after leading white space.
#[inline(always)]
fn numeric_start<'a>(vm: &mut Vm, string: Gc<Str>) -> JsResult<Units<'a>> {
    let units = string.read(vm)?;
    let start = vm.pass(|watch| watch.find_unit(units, 0, |unit| !numeric::is_space(unit)))?;
    Ok(units.slice(start.unwrap_or(units.len())..units.len()))
}

pub(super) fn parse_float(vm: &mut Vm, args: &Args) -> JsResult {
    if let Some(number) = args.get(0).as_number() {
        return Ok(Value::number(number + 0.0));
    }
    let text = vm.to_string(args.get(0)).and_then(|string| numeric_start(vm, string))?;
    let text = vm.condensed_numeral(text, None)?;
    Ok(numeric::parse_decimal_prefix(&text).map_or(Value::NAN, |(number, _)| Value::number(number)))
}

pub(super) fn parse_int(vm: &mut Vm, args: &Args) -> JsResult {
    let (input, radix) = (args.get(0), args.get(1));
    // Such a number is written without an exponent.
    if let Some(number) = input.as_number().filter(|number| input.is_int() || (1e-6..1e21).contains(&number.abs()))
        && (radix.is_undefined() || matches!(radix.as_int(), Some(0 | 10)))
    {
        return Ok(if input.is_int() { input } else { Value::number(number.trunc()) });
    }
    let (string, radix) = (vm.to_string(input)?, vm.to_uint32(radix)?);
    let text = numeric_start(vm, string)?;
    let byte = |index| text.get(index).and_then(|unit| u8::try_from(unit).ok());
    let (sign, start) = if byte(0) == Some(b'-') { (-1.0, 1) } else { (1.0, usize::from(byte(0) == Some(b'+'))) };
    let (radix, start) = match (radix, byte(start), byte(start + 1)) {
        (0 | 16, Some(b'0'), Some(b'x' | b'X')) => (16, start + 2),
        (0, ..) => (10, start),
        (2..=36, ..) => (radix, start),
        _ => return Ok(Value::NAN),
    };
    let digits = vm.condensed_numeral(text.slice(start..text.len()), Some(radix))?;
    Ok(Value::number(sign * leading_integer(&digits, radix)))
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
