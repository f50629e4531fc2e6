//! Arithmetic on numbers, shared by the interpreter, compiled code and constant folding.

/// An arithmetic or bitwise operator with two operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u8)]
pub enum BinaryOp {
    /// `+`
    Add,
    /// `-`
    Sub,
    /// `*`
    Mul,
    /// `/`
    Div,
    /// `%`
    Rem,
    /// `**`
    Pow,
    /// `&`
    BitAnd,
    /// `|`
    BitOr,
    /// `^`
    BitXor,
    /// `<<`
    Shl,
    /// `>>`
    Sar,
    /// `>>>`
    Shr,
}

/// A numeric operation with one operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u8)]
pub enum UnaryOp {
    /// `-`
    Negate,
    /// `~`
    BitNot,
    /// Adds one.
    Increment,
    /// Subtracts one.
    Decrement,
    /// `+`
    ToNumber,
    /// Converts to a number, unless it is a BigInt.
    ToNumeric,
}

impl BinaryOp {
    /// Whether it works on 32-bit integers.
    pub fn is_bitwise(self) -> bool {
        use BinaryOp::*;
        matches!(self, BitAnd | BitOr | BitXor | Shl | Sar | Shr)
    }

    /// The result, if it is an int32.
    #[inline(always)]
    pub fn on_ints(self, a: i32, b: i32) -> Option<i32> {
        match self {
            BinaryOp::Add => a.checked_add(b),
            BinaryOp::Sub => a.checked_sub(b),
            BinaryOp::Mul => a.checked_mul(b).filter(|&product| product != 0 || (a | b) >= 0),
            BinaryOp::Div => a.checked_div(b).filter(|&quotient| quotient.wrapping_mul(b) == a && (a != 0 || b > 0)),
            BinaryOp::Rem => a.checked_rem(b).filter(|&rest| rest != 0 || a >= 0),
            BinaryOp::Pow => a.checked_pow(b.try_into().ok()?),
            BinaryOp::BitAnd => Some(a & b),
            BinaryOp::BitOr => Some(a | b),
            BinaryOp::BitXor => Some(a ^ b),
            BinaryOp::Shl => Some(a.wrapping_shl(b as u32)),
            BinaryOp::Sar => Some(a.wrapping_shr(b as u32)),
            BinaryOp::Shr => (a as u32).wrapping_shr(b as u32).try_into().ok(),
        }
    }

    /// Applies it to two numbers.
    #[inline(always)]
    pub fn on_numbers(self, a: f64, b: f64) -> f64 {
        match self {
            BinaryOp::Add => a + b,
            BinaryOp::Sub => a - b,
            BinaryOp::Mul => a * b,
            BinaryOp::Div => a / b,
            BinaryOp::Rem => remainder(a, b),
            BinaryOp::Pow => power(a, b),
            BinaryOp::Shr => (to_int32(a) as u32).wrapping_shr(to_int32(b) as u32).into(),
            BinaryOp::BitAnd | BinaryOp::BitOr | BinaryOp::BitXor | BinaryOp::Shl | BinaryOp::Sar => {
                self.on_ints(to_int32(a), to_int32(b)).unwrap_or_default().into()
            }
        }
    }
}

impl UnaryOp {
    /// The operator and the right operand that do the same. A conversion has none.
    #[inline]
    pub fn as_binary(self) -> Option<(BinaryOp, i32)> {
        match self {
            UnaryOp::Negate => Some((BinaryOp::Mul, -1)),
            UnaryOp::BitNot => Some((BinaryOp::BitXor, -1)),
            UnaryOp::Increment => Some((BinaryOp::Sub, -1)),
            UnaryOp::Decrement => Some((BinaryOp::Sub, 1)),
            UnaryOp::ToNumber | UnaryOp::ToNumeric => None,
        }
    }

    /// Applies it to a number.
    pub fn on_number(self, number: f64) -> f64 {
        match self {
            UnaryOp::Negate => -number,
            UnaryOp::BitNot => (!to_int32(number)).into(),
            UnaryOp::Increment => number + 1.0,
            UnaryOp::Decrement => number - 1.0,
            UnaryOp::ToNumber | UnaryOp::ToNumeric => number,
        }
    }
}

/// The largest length of an array-like.
pub const MAX_SAFE_INTEGER: u64 = (1 << 53) - 1;

/// The whole part, modulo 2^32.
#[inline(always)]
pub extern "C" fn to_int32(number: f64) -> i32 {
    if number.abs() < 9e18 { number as i64 as i32 } else { (number % 4_294_967_296.0) as i64 as i32 }
}

/// The int32 that equals the number, as 0 does -0.
#[inline]
pub fn exact_int(number: f64) -> Option<i32> {
    Some(number as i32).filter(|&int| f64::from(int) == number)
}

/// The whole part, where NaN and -0 give 0.
#[inline]
pub fn to_integer(number: f64) -> f64 {
    if number.abs() < 9e18 {
        number as i64 as f64
    } else if number.is_nan() {
        0.0
    } else {
        number
    }
}

/// `a % b`
#[inline]
pub extern "C" fn remainder(a: f64, b: f64) -> f64 {
    let (whole_a, whole_b) = (a as i64, b as i64);
    let exact = whole_a as f64 == a && whole_b as f64 == b && whole_a < i64::MAX && whole_b < i64::MAX;
    if a == 0.0 && b > 0.0 {
        return a;
    }
    if exact && whole_a > 0 && whole_b > 0 { (whole_a % whole_b) as f64 } else { libm::fmod(a, b) }
}

/// `a ** b`
pub extern "C" fn power(a: f64, b: f64) -> f64 {
    if b == 2.0 {
        a * a
    } else if b.is_nan() || (a.abs() == 1.0 && b.is_infinite()) {
        f64::NAN
    } else if let Some(exact) = whole_power(a, b) {
        exact
    } else {
        pxfm::f_pow(a, b)
    }
}

/// A power of a positive integer that is a safe integer.
fn whole_power(a: f64, b: f64) -> Option<f64> {
    let (base, exponent) = (a as u32, b as u8);
    (base > 0 && f64::from(base) == a && f64::from(exponent) == b).then_some(())?;
    u64::from(base).checked_pow(exponent.into()).filter(|&power| power <= MAX_SAFE_INTEGER).map(|power| power as f64)
}

/// `Math.round`: halves go up.
pub extern "C" fn round(number: f64) -> f64 {
    let ceiling = number.ceil();
    if ceiling - 0.5 > number { ceiling - 1.0 } else { ceiling }
}

/// The doubles around it are all whole, and their low bits are their distance from it.
pub const ROUNDER: f64 = (3u64 << 51) as f64;

/// For a `Uint8ClampedArray`.
pub extern "C" fn clamp_to_byte(number: f64) -> i32 {
    // Adding this much rounds to a whole number, halves to the even one.
    ((number + ROUNDER - ROUNDER) as u8).into()
}

/// White space or a line terminator.
#[inline]
pub fn is_space(unit: u16) -> bool {
    matches!(unit, 0x9..=0xD | 0x20 | 0xA0 | 0x1680 | 0x2000..=0x200A | 0x2028 | 0x2029 | 0x202F | 0x205F | 0x3000 | 0xFEFF)
}

/// The text without white space around it, if that is ASCII.
#[inline(always)]
fn trimmed_ascii(units: crate::Units<'_>) -> Option<std::borrow::Cow<'_, [u8]>> {
    let start = units.iter().position(|unit| !is_space(unit)).unwrap_or(0);
    let end = units.iter().rposition(|unit| !is_space(unit)).map_or(0, |last| last + 1);
    match units.slice(start..end) {
        crate::Units::Latin1(bytes) => bytes.is_ascii().then(|| bytes.into()),
        wide => wide
            .iter()
            .map(|unit| u8::try_from(unit).ok().filter(u8::is_ascii))
            .collect::<Option<Vec<u8>>>()
            .map(Into::into),
    }
}

/// Splits off a `0x`, `0o` or `0b`.
pub fn radix_prefix(text: &[u8]) -> Option<(u32, &[u8])> {
    match text {
        [b'0', b'x' | b'X', digits @ ..] => Some((16, digits)),
        [b'0', b'o' | b'O', digits @ ..] => Some((8, digits)),
        [b'0', b'b' | b'B', digits @ ..] => Some((2, digits)),
        _ => None,
    }
}

/// Digits in a radix that is a power of two, rounded once. NaN if there are none, or anything else.
pub fn parse_binary_digits(digits: &[u8], radix: u32) -> f64 {
    let (mut leading, mut dropped) = (0u64, 0i32);
    for &digit in digits {
        let Some(digit) = char::from(digit).to_digit(radix) else { return f64::NAN };
        if leading >> 58 == 0 {
            leading = leading * u64::from(radix) + u64::from(digit);
        } else {
            // The lowest bit is far below the rounding position, and stands for all that follows.
            leading |= u64::from(digit != 0);
            dropped = dropped.saturating_add(radix.ilog2() as i32);
        }
    }
    if digits.is_empty() { f64::NAN } else { libm::scalbn(leading as f64, dropped) }
}

/// The longest decimal literal at the start of `text`, with a sign, and its length.
pub fn parse_decimal_prefix(text: &[u8]) -> Option<(f64, usize)> {
    let sign = usize::from(matches!(text.first(), Some(b'+' | b'-')));
    match text.get(sign)? {
        b'0'..=b'9' | b'.' => fast_float2::parse_partial(text).ok(),
        _ => text[sign..]
            .starts_with(b"Infinity")
            .then(|| (if text[0] == b'-' { -f64::INFINITY } else { f64::INFINITY }, sign + 8)),
    }
}

/// `Number(text)`
#[inline]
pub fn parse_number(units: crate::Units<'_>) -> f64 {
    if let crate::Units::Latin1(text @ [b'0'..=b'9', ..]) = units
        && let Ok(number) = fast_float2::parse(text)
    {
        return number;
    }
    let Some(text) = trimmed_ascii(units) else { return f64::NAN };
    match radix_prefix(&text) {
        _ if text.is_empty() => 0.0,
        Some((radix, digits)) => parse_binary_digits(digits, radix),
        None => parse_decimal_prefix(&text)
            .filter(|(_, length)| *length == text.len())
            .map_or(f64::NAN, |(number, _)| number),
    }
}

/// The bits of the nearest half float.
pub fn to_half(number: f64) -> u16 {
    // The library ignores the low word, which still decides what looks like a tie.
    let sticky = u64::from(number.to_bits() as u32 != 0) << 32;
    half::f16::from_f64_const(f64::from_bits(number.to_bits() | sticky)).to_bits()
}

/// The number that a float of half precision stands for.
#[inline]
pub fn from_half(bits: u16) -> f64 {
    half::f16::from_bits(bits).to_f64()
}
