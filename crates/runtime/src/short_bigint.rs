//! Arithmetic on BigInts that needs no digits. Whatever would overflow or throw is left to the general way.

use crate::*;

#[inline(always)]
fn sum(a: ShortInt, negative: bool, magnitude: u128) -> Option<ShortInt> {
    Some(if a.is_negative() == negative {
        ShortInt::new(negative, a.magnitude().checked_add(magnitude)?)
    } else {
        ShortInt::new(negative == (magnitude > a.magnitude()), a.magnitude().abs_diff(magnitude))
    })
}

#[inline(always)]
fn bitwise(a: ShortInt, b: ShortInt, op: fn(u128, u128) -> u128) -> Option<ShortInt> {
    if !a.is_negative() && !b.is_negative() {
        return Some(ShortInt::new(false, op(a.magnitude(), b.magnitude())));
    }
    Some((op(a.to_i128()? as u128, b.to_i128()? as u128) as i128).into())
}

#[inline(always)]
pub(crate) fn binary(op: BinaryOp, a: ShortInt, b: ShortInt) -> Option<ShortInt> {
    let (left, right, signs_differ) = (a.magnitude(), b.magnitude(), a.is_negative() != b.is_negative());
    let count = || u32::try_from(right).ok().filter(|_| !b.is_negative());
    Some(match op {
        BinaryOp::Add => sum(a, b.is_negative(), right)?,
        BinaryOp::Sub => sum(a, !b.is_negative(), right)?,
        BinaryOp::Mul => ShortInt::new(signs_differ, left.checked_mul(right)?),
        BinaryOp::Div => ShortInt::new(signs_differ, left.checked_div(right)?),
        BinaryOp::Rem => ShortInt::new(a.is_negative(), left.checked_rem(right)?),
        BinaryOp::Pow => ShortInt::new(a.is_negative() && right & 1 == 1, left.checked_pow(count()?)?),
        BinaryOp::BitAnd => bitwise(a, b, |a, b| a & b)?,
        BinaryOp::BitOr => bitwise(a, b, |a, b| a | b)?,
        BinaryOp::BitXor => bitwise(a, b, |a, b| a ^ b)?,
        BinaryOp::Shl => {
            ShortInt::new(a.is_negative(), left.checked_shl(count().filter(|&count| count <= left.leading_zeros())?)?)
        }
        BinaryOp::Sar if a.is_negative() => a.to_i128()?.checked_shr(count()?)?.into(),
        BinaryOp::Sar => ShortInt::new(false, left.checked_shr(count()?)?),
        BinaryOp::Shr => return None,
    })
}
