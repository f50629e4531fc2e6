//! Operators on BigInts.

use std::cmp::Ordering;

use num_bigint::{BigInt as Big, Sign};
use num_traits::{FromPrimitive, Signed, ToPrimitive, Zero};

use crate::*;

impl Vm {
    /// No operation on BigInts can be interrupted, so their size is bounded.
    pub const MAX_BIGINT_BITS: u64 = 1 << 20;

    fn check_bigint_bits(&mut self, bits: u64) -> JsResult<()> {
        if bits > Vm::MAX_BIGINT_BITS { Err(self.range_error("Maximum BigInt size exceeded")) } else { Ok(()) }
    }

    /// Boxes a result, unless it is too large.
    #[inline(always)]
    pub fn bigint_value(&mut self, value: impl Into<Big>) -> JsResult {
        let value = value.into();
        self.check_bigint_bits(value.bits())?;
        Ok(self.new_bigint(value).into())
    }

    #[inline(always)]
    pub(crate) fn bigint_binary(&mut self, op: BinaryOp, a: Gc<BigInt>, b: Gc<BigInt>) -> JsResult {
        match a.short().zip(b.short()).and_then(|(a, b)| short_bigint::binary(op, a, b)) {
            Some(result) => Ok(self.new_short_bigint(result).into()),
            None => self.long_binary(op, a, b),
        }
    }

    #[inline(never)]
    fn long_binary(&mut self, op: BinaryOp, a: Gc<BigInt>, b: Gc<BigInt>) -> JsResult {
        let (a, b) = (&*a.to_big(), &*b.to_big());
        let amount = b.magnitude().to_u64().unwrap_or(u64::MAX);
        let result = match op {
            BinaryOp::Div | BinaryOp::Rem if b.is_zero() => return Err(self.range_error("Division by zero")),
            BinaryOp::Pow if b.is_negative() => return Err(self.range_error("Exponent must be non-negative")),
            BinaryOp::Shr => return Err(self.type_error("BigInts have no unsigned right shift, use >> instead")),
            BinaryOp::Add => a + b,
            BinaryOp::Sub => a - b,
            BinaryOp::Mul => a * b,
            BinaryOp::Div => a / b,
            BinaryOp::Rem => a % b,
            BinaryOp::BitAnd => a & b,
            BinaryOp::BitOr => a | b,
            BinaryOp::BitXor => a ^ b,
            BinaryOp::Pow if a.bits() <= 1 => a.pow(if b.is_zero() { 0 } else { 2 + u32::from(b.bit(0)) }),
            BinaryOp::Pow => {
                self.check_bigint_bits((a.bits() - 1).saturating_mul(amount))?;
                a.pow(amount as u32)
            }
            BinaryOp::Shl | BinaryOp::Sar if a.is_zero() || (op == BinaryOp::Sar) != b.is_negative() => {
                a >> amount.min(a.bits())
            }
            BinaryOp::Shl | BinaryOp::Sar => {
                self.check_bigint_bits(a.bits().saturating_add(amount))?;
                a << amount
            }
        };
        self.bigint_value(result)
    }

    pub(crate) fn bigint_unary(&mut self, op: UnaryOp, bigint: Gc<BigInt>) -> JsResult {
        let Some((op, operand)) = op.as_binary() else { return Ok(bigint.into()) };
        let operand = self.new_short_bigint(i128::from(operand));
        self.bigint_binary(op, bigint, operand)
    }

    /// `None` if the text spells no integer.
    pub fn parse_bigint(&mut self, string: Gc<Str>) -> JsResult<Option<Big>> {
        let units = string.read(self)?;
        let text = self.trimmed(units)?;
        let start: Vec<u8> = text.iter().take(2).map(|unit| unit.try_into().unwrap_or(0)).collect();
        let (sign, radix, first) = match (numeric::radix_prefix(&start), &*start) {
            (_, []) => return Ok(Some(Big::ZERO)),
            (Some((radix, _)), _) => (Sign::Plus, radix, 2),
            (None, [b'-', ..]) => (Sign::Minus, 10, 1),
            (None, start) => (Sign::Plus, 10, usize::from(start[0] == b'+')),
        };
        let value = |unit: u16| char::from_u32(unit.into())?.to_digit(radix).map(|digit| digit as u8);
        if first == text.len()
            || self.pass(|watch| watch.find_unit(text, first, |unit| value(unit).is_none()))?.is_some()
        {
            return Ok(None);
        }
        let first = self.pass(|watch| watch.find_unit(text, first, |unit| unit != b'0'.into()))?;
        let significant = text.slice(first.unwrap_or(text.len())..text.len());
        self.check_bigint_bits(significant.len().saturating_sub(1) as u64 * u64::from(radix.ilog2()))?;
        Ok(Some(
            from_digits(&Vec::from_iter(significant.iter().filter_map(value)), radix)
                * if sign == Sign::Minus { -1 } else { 1 },
        ))
    }

    /// Converts as a BigInt array does for its elements: a number is refused.
    pub fn to_bigint(&mut self, value: Value) -> JsResult<Gc<BigInt>> {
        let primitive = self.to_primitive(value, Hint::Number)?;
        let complaint = |vm: &Vm| format!("Cannot convert {} to a BigInt", vm.describe(primitive));
        let converted = match primitive.unpack() {
            Unpacked::BigInt(bigint) => return Ok(bigint),
            Unpacked::Boolean(flag) => u8::from(flag).into(),
            Unpacked::String(string) => self.parse_bigint(string)?.ok_or_else(|| self.syntax_error(complaint(self)))?,
            _ => return Err(self.type_error(complaint(self))),
        };
        self.check_bigint_bits(converted.bits())?;
        Ok(self.new_bigint(converted))
    }
}

/// The library reads digits in quadratic time, so many are read in halves. Each must be below the radix.
pub(crate) fn from_digits(digits: &[u8], radix: u32) -> Big {
    if digits.len() <= 1 << 12 || radix.is_power_of_two() {
        return Big::from_radix_be(Sign::Plus, digits, radix).expect("the digits were checked");
    }
    let (high, low) = digits.split_at(digits.len() / 2);
    from_digits(high, radix) * Big::from(radix).pow(low.len() as u32) + from_digits(low, radix)
}

/// Exact, and `None` against NaN.
pub(crate) fn compare_with_number(bigint: Gc<BigInt>, number: f64) -> Option<Ordering> {
    if let Some(short) = bigint.short().and_then(ShortInt::to_i128).filter(|_| number.abs() < i64::MAX as f64) {
        let whole = number as i64;
        return Some(short.cmp(&whole.into()).then((whole as f64).partial_cmp(&number)?));
    }
    match Big::from_f64(number.trunc()) {
        Some(whole) => Some((*bigint.to_big()).cmp(&whole).then(0.0.partial_cmp(&number.fract())?)),
        None => 0.0.partial_cmp(&number),
    }
}
