//! `Math`. Every function is computed in Rust, so all tiers and all platforms agree to the last bit.

use std::f64::consts;
use std::hash::{BuildHasher, RandomState};

use num_bigint::BigInt as Big;
use num_traits::{Signed, ToPrimitive};
use surmise_runtime::*;

/// A function of one number, which optimized code calls directly unless it has an intrinsic of its own.
macro_rules! unary {
    ($name:literal, $function:expr) => {{
        extern "C" fn apply(number: f64) -> f64 {
            $function(number)
        }
        unary!($name, apply, Intrinsic::Unary(apply))
    }};
    ($name:literal, $function:expr, $intrinsic:expr) => {
        Member::intrinsic($name, 1, |vm, args| Ok(Value::number($function(vm.to_number(args.get(0))?))), $intrinsic)
    };
}

macro_rules! binary {
    ($name:literal, $function:path) => {
        Member::intrinsic(
            $name,
            2,
            |vm, args| Ok(Value::number($function(vm.to_number(args.get(0))?, vm.to_number(args.get(1))?))),
            Intrinsic::Binary($function),
        )
    };
}

pub(crate) static DEFINITIONS: &[Definition] = &[Definition::object(
    Standard::Math,
    &[
        unary!("abs", f64::abs, Intrinsic::MathAbs),
        unary!("acos", libm::acos),
        unary!("acosh", |number| if number < 1.0 { f64::NAN } else { libm::acosh(number) }),
        unary!("asin", libm::asin),
        unary!("asinh", libm::asinh),
        unary!("atan", libm::atan),
        unary!("atanh", libm::atanh),
        binary!("atan2", atan2),
        unary!("ceil", f64::ceil, Intrinsic::MathCeil),
        unary!("cbrt", libm::cbrt),
        unary!("expm1", libm::expm1),
        Member::intrinsic(
            "clz32",
            1,
            |vm, args| Ok(vm.to_int32(args.get(0))?.leading_zeros().into()),
            Intrinsic::MathClz32,
        ),
        unary!("cos", libm::cos),
        unary!("cosh", libm::cosh),
        unary!("exp", libm::exp),
        unary!("floor", f64::floor, Intrinsic::MathFloor),
        unary!("fround", |number| f64::from(number as f32), Intrinsic::MathFround),
        Member::method("hypot", 2, hypot),
        Member::intrinsic(
            "imul",
            2,
            |vm, args| Ok(vm.to_int32(args.get(0))?.wrapping_mul(vm.to_int32(args.get(1))?).into()),
            Intrinsic::MathImul,
        ),
        unary!("log", libm::log),
        unary!("log1p", libm::log1p),
        unary!("log2", libm::log2),
        unary!("log10", libm::log10),
        Member::intrinsic("max", 2, extreme::<true>, Intrinsic::MathMax),
        Member::intrinsic("min", 2, extreme::<false>, Intrinsic::MathMin),
        binary!("pow", numeric::power),
        Member::method("random", 0, |vm, _| Ok(Value::double(vm.state::<Random>().fraction()))),
        unary!("round", numeric::round, Intrinsic::MathRound),
        unary!("sign", |number: f64| if number == 0.0 { number } else { number.signum() }),
        unary!("sin", libm::sin),
        unary!("sinh", libm::sinh),
        unary!("sqrt", f64::sqrt, Intrinsic::MathSqrt),
        unary!("tan", libm::tan),
        unary!("tanh", libm::tanh),
        unary!("trunc", f64::trunc, Intrinsic::MathTrunc),
        unary!("f16round", |number| numeric::from_half(numeric::to_half(number))),
        Member::method("sumPrecise", 1, sum_precise),
        Member::Number { name: "E", value: consts::E },
        Member::Number { name: "LN10", value: consts::LN_10 },
        Member::Number { name: "LN2", value: consts::LN_2 },
        Member::Number { name: "LOG10E", value: consts::LOG10_E },
        Member::Number { name: "LOG2E", value: consts::LOG2_E },
        Member::Number { name: "PI", value: consts::PI },
        Member::Number { name: "SQRT1_2", value: consts::FRAC_1_SQRT_2 },
        Member::Number { name: "SQRT2", value: consts::SQRT_2 },
        Member::tag("Math"),
    ],
)];

extern "C" fn atan2(y: f64, x: f64) -> f64 {
    libm::atan2(y, x)
}

fn extreme<const LARGEST: bool>(vm: &mut Vm, args: &Args) -> JsResult {
    let pick =
        |best: i32, next: &Value| next.as_int().map(|next| if LARGEST { best.max(next) } else { best.min(next) });
    if let Some(best) = args.get(0).as_int().and_then(|first| args.from(1).iter().try_fold(first, pick)) {
        return Ok(Value::int(best));
    }
    let mut best = if LARGEST { f64::NEG_INFINITY } else { f64::INFINITY };
    for &argument in args.all() {
        let number = vm.to_number(argument)?;
        if number.is_nan() || (!best.is_nan() && number.total_cmp(&best).is_gt() == LARGEST) {
            best = number;
        }
    }
    Ok(Value::number(best))
}

fn hypot(vm: &mut Vm, args: &Args) -> JsResult {
    let first = if args.is_empty() { 0.0 } else { vm.to_number(args.get(0))?.abs() };
    let add_side = |length, &side| Ok(diagonal(length, vm.to_number(side)?));
    args.from(1).iter().try_fold(first, add_side).map(Value::number)
}

/// Only squares that overflow or vanish need the library's care.
fn diagonal(a: f64, b: f64) -> f64 {
    let square = a * a + b * b;
    if (1e-280..1e280).contains(&square) { square.sqrt() } else { libm::hypot(a, b) }
}

/// A xoroshiro128+ generator, seeded for each engine.
struct Random([u64; 2]);

trace_fields!(Random {});

impl Default for Random {
    fn default() -> Random {
        let entropy = RandomState::new();
        Random([entropy.hash_one(0), entropy.hash_one(1) | 1])
    }
}

impl Random {
    fn fraction(&mut self) -> f64 {
        let [a, b] = self.0;
        let mixed = a ^ b;
        self.0 = [a.rotate_left(24) ^ mixed ^ (mixed << 16), mixed.rotate_left(37)];
        (a.wrapping_add(b) >> 11) as f64 / (1u64 << 53) as f64
    }
}

/// A sum without rounding, counted in the smallest double. Each bin takes the terms of neighbouring exponents.
struct ExactSum {
    bins: [i128; 2048 / ExactSum::EXPONENTS_PER_BIN],
    /// The sum of the terms that have no bits to add: zeros, infinities and NaN.
    special: f64,
}

impl ExactSum {
    const EXPONENTS_PER_BIN: usize = 16;

    fn add(&mut self, term: f64) {
        if term == 0.0 || !term.is_finite() {
            self.special += term;
            return;
        }
        self.special += 0.0;
        let bits = term.abs().to_bits();
        let exponent = (bits >> 52).saturating_sub(1);
        let mantissa = i128::from(bits - (exponent << 52)) << (exponent as usize % Self::EXPONENTS_PER_BIN);
        self.bins[exponent as usize / Self::EXPONENTS_PER_BIN] += if term < 0.0 { -mantissa } else { mantissa };
    }

    fn rounded(&self) -> f64 {
        let used = self.bins.iter().enumerate().filter(|(_, bin)| **bin != 0);
        let total: Big = used.map(|(index, &bin)| Big::from(bin) << (index * Self::EXPONENTS_PER_BIN)).sum();
        let Some(zeros) = total.trailing_zeros() else { return self.special };
        let dropped = total.bits().saturating_sub(64);
        // The lowest bit stands for all that were dropped.
        let leading = (total.magnitude() >> dropped).to_u64().expect("64 bits are left") | u64::from(zeros < dropped);
        let magnitude = libm::scalbn(leading as f64, dropped as i32 - 1074);
        match self.special.is_finite() {
            true if total.is_negative() => -magnitude,
            true => magnitude,
            false => self.special,
        }
    }
}

fn sum_precise(vm: &mut Vm, args: &Args) -> JsResult {
    let mut sum = Box::new(ExactSum { bins: [0; _], special: -0.0 });
    vm.iterate(args.get(0))?.for_each(vm, |vm, term| {
        sum.add(term.as_number().ok_or_else(|| vm.type_error(format!("{} is not a number", vm.describe(term))))?);
        Ok(())
    })?;
    Ok(Value::number(sum.rounded()))
}
