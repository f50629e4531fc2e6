//! `BigInt`.

use num_bigint::BigInt as Big;
use num_traits::{FromPrimitive, One, Signed};
use surmise_runtime::*;

use crate::number;

pub(crate) static DEFINITIONS: &[Definition] = &[
    Definition::function(
        Standard::BigInt,
        Builtin::constructor("BigInt", 1, convert),
        &[
            Member::prototype(Standard::BigIntPrototype),
            Member::method("asUintN", 2, wrap::<false>),
            Member::method("asIntN", 2, wrap::<true>),
        ],
    ),
    Definition::object(
        Standard::BigIntPrototype,
        &[
            Member::standard("constructor", Standard::BigInt),
            Member::method("toLocaleString", 0, |vm, args| {
                let digits = this_bigint(vm, args)?.to_str_radix(10);
                Ok(vm.new_string(&number::format::grouped(digits.as_bytes())).into())
            }),
            Member::method("toString", 0, |vm, args| {
                let (bigint, radix) = (this_bigint(vm, args)?, number::radix_argument(vm, args.get(0))?);
                Ok(vm.new_string(&bigint.to_str_radix(radix)).into())
            }),
            Member::method("valueOf", 0, |vm, args| this_bigint(vm, args).map(Value::from)),
            Member::tag("BigInt"),
        ],
    ),
];

fn this_bigint(vm: &mut Vm, args: &Args) -> JsResult<Gc<BigInt>> {
    vm.this_primitive(args.this(), Types::BIGINT, "BigInt").and_then(|bigint| vm.to_bigint(bigint))
}

fn convert(vm: &mut Vm, args: &Args) -> JsResult {
    if !args.new_target().is_undefined() {
        return Err(vm.type_error("BigInt is not a constructor"));
    }
    let primitive = vm.to_primitive(args.get(0), Hint::Number)?;
    if let Some(int) = primitive.as_int() {
        return vm.bigint_value(int);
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

/// The lowest bits of a BigInt, in two's complement.
fn wrap<const SIGNED: bool>(vm: &mut Vm, args: &Args) -> JsResult {
    let bits = vm.to_index(args.get(0), "Invalid value: not (convertible to) a safe integer")?;
    let bigint = vm.to_bigint(args.get(1))?;
    let value: &Big = &bigint;
    if value.bits() + u64::from(SIGNED) <= bits && (SIGNED || !value.is_negative()) {
        return Ok(bigint.into());
    }
    if (1..=64).contains(&bits) {
        let (low, unused) = (value.iter_u64_digits().next().unwrap_or(0), 64 - bits);
        let high = if value.is_negative() { low.wrapping_neg() } else { low } << unused;
        return if SIGNED { vm.bigint_value(high as i64 >> unused) } else { vm.bigint_value(high >> unused) };
    }
    // Any more bits give a result that is refused just the same.
    let modulus = Big::one() << bits.min(Vm::MAX_BIGINT_BITS + 2);
    let low: Big = value & (&modulus - 1);
    vm.bigint_value(if SIGNED && bits > 0 && low.bit(bits - 1) { low - modulus } else { low })
}
