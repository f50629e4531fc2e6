//! `Number`, and the global functions on numbers.

pub(crate) mod format;
mod parse;

use num_traits::ToPrimitive;
use surmise_runtime::numeric::MAX_SAFE_INTEGER;
use surmise_runtime::*;

pub(crate) static GLOBALS: &[Member] = &[
    Member::intrinsic(
        "isFinite",
        1,
        |vm, args| Ok(vm.to_number(args.get(0))?.is_finite().into()),
        Intrinsic::ConvertedIs(NumberTest::Finite),
    ),
    Member::intrinsic(
        "isNaN",
        1,
        |vm, args| Ok(vm.to_number(args.get(0))?.is_nan().into()),
        Intrinsic::ConvertedIs(NumberTest::NaN),
    ),
];

pub(crate) static DEFINITIONS: &[Definition] = &[
    Definition::function(Standard::ParseInt, Builtin::new("parseInt", 2, parse::parse_int), &[]),
    Definition::function(Standard::ParseFloat, Builtin::new("parseFloat", 1, parse::parse_float), &[]),
    Definition::function(
        Standard::Number,
        Builtin::constructor("Number", 1, construct).intrinsic(Intrinsic::ToNumber),
        &[
            Member::prototype(Standard::NumberPrototype),
            Member::intrinsic(
                "isFinite",
                1,
                |_, args| is_number_that(args, f64::is_finite),
                Intrinsic::NumberIs(NumberTest::Finite),
            ),
            Member::intrinsic(
                "isInteger",
                1,
                |_, args| is_number_that(args, is_integer),
                Intrinsic::NumberIs(NumberTest::Integer),
            ),
            Member::intrinsic(
                "isNaN",
                1,
                |_, args| is_number_that(args, f64::is_nan),
                Intrinsic::NumberIs(NumberTest::NaN),
            ),
            Member::intrinsic(
                "isSafeInteger",
                1,
                |_, args| is_number_that(args, is_safe_integer),
                Intrinsic::NumberIs(NumberTest::SafeInteger),
            ),
            Member::standard("parseFloat", Standard::ParseFloat),
            Member::standard("parseInt", Standard::ParseInt),
            Member::Number { name: "MAX_VALUE", value: f64::MAX },
            Member::Number { name: "MIN_VALUE", value: f64::from_bits(1) },
            Member::Number { name: "NaN", value: f64::NAN },
            Member::Number { name: "NEGATIVE_INFINITY", value: f64::NEG_INFINITY },
            Member::Number { name: "POSITIVE_INFINITY", value: f64::INFINITY },
            Member::Number { name: "MAX_SAFE_INTEGER", value: MAX_SAFE_INTEGER as f64 },
            Member::Number { name: "MIN_SAFE_INTEGER", value: -(MAX_SAFE_INTEGER as f64) },
            Member::Number { name: "EPSILON", value: f64::EPSILON },
        ],
    ),
    Definition::custom(
        Standard::NumberPrototype,
        |vm| {
            let prototype = vm.standard(Standard::ObjectPrototype);
            vm.new_wrapper(prototype, Value::int(0))
        },
        &[
            Member::standard("constructor", Standard::Number),
            Member::method("toExponential", 1, to_exponential),
            Member::method("toFixed", 1, to_fixed),
            Member::method("toPrecision", 1, to_precision),
            Member::method("toString", 1, to_string),
            Member::method("valueOf", 0, |vm, args| this_number(vm, args).map(Value::number)),
            Member::method("toLocaleString", 0, |vm, args| {
                let number = this_number(vm, args)?;
                Ok(vm.new_string(&format::for_people(number)).into())
            }),
        ],
    ),
];

fn construct(vm: &mut Vm, args: &Args) -> JsResult {
    let numeric = if args.is_empty() { Value::int(0) } else { vm.to_numeric(args.get(0))? };
    let number = numeric.as_bigint().and_then(|bigint| bigint.to_big().to_f64()).map_or(numeric, Value::number);
    if args.new_target().is_undefined() {
        return Ok(number);
    }
    let prototype = vm.prototype_for(args.new_target(), Standard::NumberPrototype)?;
    Ok(vm.new_wrapper(prototype, number).into())
}

fn is_number_that(args: &Args, test: fn(f64) -> bool) -> JsResult {
    Ok(args.get(0).as_number().is_some_and(test).into())
}

pub(crate) fn is_integer(number: f64) -> bool {
    number.is_finite() && numeric::to_integer(number) == number
}

fn is_safe_integer(number: f64) -> bool {
    number.abs() <= MAX_SAFE_INTEGER as f64 && is_integer(number)
}

fn this_number(vm: &mut Vm, args: &Args) -> JsResult<f64> {
    args.this().as_number().map_or_else(
        || vm.this_primitive(args.this(), Types::NUMBER, "Number").and_then(|number| vm.to_number(number)),
        Ok,
    )
}

fn shortest(vm: &mut Vm, number: f64) -> JsResult {
    vm.to_string(Value::number(number)).map(Value::from)
}

fn digit_count(vm: &mut Vm, count: f64, fewest: u8, method: &str) -> JsResult<u8> {
    if (fewest.into()..=100.0).contains(&count) {
        Ok(count as u8)
    } else {
        Err(vm.range_error(format!("{method}() argument must be between {fewest} and 100")))
    }
}

/// The argument of `toString`.
pub(crate) fn radix_argument(vm: &mut Vm, radix: Value) -> JsResult<u32> {
    match if radix.is_undefined() { 10.0 } else { vm.to_integer(radix)? } {
        radix @ 2.0..=36.0 => Ok(radix as u32),
        _ => Err(vm.range_error("toString() radix must be between 2 and 36")),
    }
}

fn to_string(vm: &mut Vm, args: &Args) -> JsResult {
    let (number, radix) = (this_number(vm, args)?, radix_argument(vm, args.get(0))?);
    if radix == 10 || !number.is_finite() {
        return shortest(vm, number);
    }
    Ok(vm.new_string_from(Units::Latin1(&format::in_radix(number, radix))).into())
}

fn to_fixed(vm: &mut Vm, args: &Args) -> JsResult {
    let (number, places) = (this_number(vm, args)?, vm.to_integer(args.get(0))?);
    let places = digit_count(vm, places, 0, "toFixed")?;
    if !number.is_finite() || number.abs() >= 1e21 {
        return shortest(vm, number);
    }
    Ok(vm.new_string_from(Units::Latin1(&format::fixed(number, places))).into())
}

fn to_exponential(vm: &mut Vm, args: &Args) -> JsResult {
    let (number, places) = (this_number(vm, args)?, vm.to_integer(args.get(0))?);
    if !number.is_finite() {
        return shortest(vm, number);
    }
    let digits = match digit_count(vm, places, 0, "toExponential")? {
        _ if args.get(0).is_undefined() => format::Decimal::shortest(number),
        places => format::Decimal::rounded(number, usize::from(places) + 1),
    };
    Ok(vm.new_string_from(Units::Latin1(&digits.exponential())).into())
}

fn to_precision(vm: &mut Vm, args: &Args) -> JsResult {
    let (number, precision) = (this_number(vm, args)?, vm.to_integer(args.get(0))?);
    if args.get(0).is_undefined() || !number.is_finite() {
        return shortest(vm, number);
    }
    let precision = digit_count(vm, precision, 1, "toPrecision")?;
    Ok(vm.new_string_from(Units::Latin1(&format::Decimal::rounded(number, precision.into()).general())).into())
}
