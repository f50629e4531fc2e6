//! `BigInt`.

use num_bigint::BigInt as Big;
use num_traits::{FromPrimitive, One, Signed};
use surmise_runtime::*;

use crate::number;

pub(crate) static DEFINITIONS: &[Definition] = &[
    Definition::function(
        Standard::BigInt,
        Builtin::constructor("BigInt", 1, convert).intrinsic(Intrinsic::Shortcut(FROM_INTEGER)),
        &[
            Member::prototype(Standard::BigIntPrototype),
            Member::shortcut(
                "asUintN",
                2,
                wrap::<false>,
                Shortcut::new(wrap_word::<false>, Types::BIGINT).often_declining(),
            ),
            Member::shortcut(
                "asIntN",
                2,
                wrap::<true>,
                Shortcut::new(wrap_word::<true>, Types::BIGINT).often_declining(),
            ),
        ],
    ),
    Definition::object(
        Standard::BigIntPrototype,
        &[
            Member::standard("constructor", Standard::BigInt),
            Member::method("toLocaleString", 0, |vm, args| {
                let digits = this_bigint(vm, args)?.to_big().to_str_radix(10);
                Ok(vm.new_string(&number::format::grouped(digits.as_bytes())).into())
            }),
            Member::method("toString", 0, |vm, args| {
                let (bigint, radix) = (this_bigint(vm, args)?, number::radix_argument(vm, args.get(0))?);
                Ok(vm.new_string(&bigint.to_big().to_str_radix(radix)).into())
            }),
            Member::method("valueOf", 0, |vm, args| this_bigint(vm, args).map(Value::from)),
            Member::tag("BigInt"),
        ],
    ),
];

fn this_bigint(vm: &mut Vm, args: &Args) -> JsResult<Gc<BigInt>> {
    vm.this_primitive(args.this(), Types::BIGINT, "BigInt").and_then(|bigint| vm.to_bigint(bigint))
}

const FROM_INTEGER: Shortcut = Shortcut::new(from_integer, Types::BIGINT).often_declining();

extern "C" fn from_integer(vm: &mut Vm, _: Value, value: Value, _: Value) -> Value {
    let exact = |number: f64| Some(number as i64).filter(|&whole| whole as f64 == number && whole != i64::MAX);
    let whole = value.as_int().map(i64::from).or_else(|| exact(value.as_number()?));
    whole.map_or(Value::HOLE, |whole| vm.new_short_bigint(i128::from(whole)).into())
}

fn convert(vm: &mut Vm, args: &Args) -> JsResult {
    if !args.new_target().is_undefined() {
        return Err(vm.type_error("BigInt is not a constructor"));
    }
    let primitive = vm.to_primitive(args.get(0), Hint::Number)?;
    if let Some(bigint) = from_integer(vm, Value::UNDEFINED, primitive, Value::UNDEFINED).present() {
        return Ok(bigint);
    }
    let Some(number) = primitive.as_number() else { return vm.to_bigint(primitive).map(Value::from) };
    match Big::from_f64(number).filter(|_| number::is_integer(number)) {
        Some(whole) => vm.bigint_value(whole),
        None => Err(vm.range_error(format!(
            "The number {} cannot be converted to a BigInt because it is not an integer",
            vm.describe(primitive)
        ))),
    }
}

/// [`wrap`], for at most 64 bits.
extern "C" fn wrap_word<const SIGNED: bool>(vm: &mut Vm, _: Value, bits: Value, value: Value) -> Value {
    let (Some(bits @ 1..=64), Some(bigint)) = (bits.as_int(), value.as_bigint()) else { return Value::HOLE };
    let (high, unused) = (bigint.low_word() << (64 - bits), 64 - bits);
    vm.new_short_bigint(if SIGNED { i128::from(high as i64 >> unused) } else { i128::from(high >> unused) }).into()
}

/// The lowest bits of a BigInt, in two's complement.
fn wrap<const SIGNED: bool>(vm: &mut Vm, args: &Args) -> JsResult {
    let bits = vm.to_index(args.get(0), "Invalid value: not (convertible to) a safe integer")?;
    let bigint = vm.to_bigint(args.get(1))?;
    if let Some(word) = wrap_word::<SIGNED>(vm, Value::UNDEFINED, bits.into(), bigint.into()).present() {
        return Ok(word);
    }
    let value = &*bigint.to_big();
    if value.bits() + u64::from(SIGNED) <= bits && (SIGNED || !value.is_negative()) {
        return Ok(bigint.into());
    }
    // Any more bits give a result that is refused just the same.
    let modulus = Big::one() << bits.min(Vm::MAX_BIGINT_BITS + 2);
    let low: Big = value & (&modulus - 1);
    vm.bigint_value(if SIGNED && bits > 0 && low.bit(bits - 1) { low - modulus } else { low })
}
