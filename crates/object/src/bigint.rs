//! BigInts. One whose magnitude fits 128 bits, as the product of any two words does, is a plain cell. Only a longer
//! one has digits outside the heap, and a destructor.

use std::borrow::Cow;
use std::cmp::Ordering;

use num_bigint::{BigInt as Big, Sign};
use surmise_gc::Header;

use crate::{Boxed, Gc, Kind, ShapeId, Store, Trace, Visitor};

/// A boxed `Magnitude` or `Big`, as the header's `extra` byte says.
#[repr(C)]
pub struct BigInt {
    header: Header,
}

const NEGATIVE: u8 = 1;
const LONG: u8 = 2;

/// The low word and the high one, since cells are not aligned for a `u128`.
struct Magnitude([u64; 2]);

impl Trace for Magnitude {
    fn trace(&self, _: &mut Visitor) {}
}

impl Trace for Big {
    fn trace(&self, visitor: &mut Visitor) {
        visitor.retain(self.bits() as usize / 8);
    }
}

/// An integer whose magnitude fits 128 bits. Zero is not negative.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ShortInt {
    negative: bool,
    magnitude: u128,
}

impl ShortInt {
    /// From a sign and a size.
    #[inline(always)]
    pub fn new(negative: bool, magnitude: u128) -> ShortInt {
        ShortInt { negative: negative && magnitude != 0, magnitude }
    }

    /// Whether it is below zero.
    #[inline(always)]
    pub fn is_negative(self) -> bool {
        self.negative
    }

    /// Its size, without the sign.
    #[inline(always)]
    pub fn magnitude(self) -> u128 {
        self.magnitude
    }

    /// The integer, if it fits.
    #[inline(always)]
    pub fn to_i128(self) -> Option<i128> {
        if self.negative { 0i128.checked_sub_unsigned(self.magnitude) } else { self.magnitude.try_into().ok() }
    }
}

impl From<i128> for ShortInt {
    #[inline(always)]
    fn from(integer: i128) -> ShortInt {
        ShortInt { negative: integer < 0, magnitude: integer.unsigned_abs() }
    }
}

impl Gc<BigInt> {
    /// The value, unless it is too long.
    #[inline(always)]
    pub fn short(self) -> Option<ShortInt> {
        let flags = self.header.extra.get();
        (flags & LONG == 0).then(|| {
            // SAFETY: the flag says so.
            let [low, high] = unsafe { self.cast::<Boxed<Magnitude>>() }.0;
            ShortInt { negative: flags == NEGATIVE, magnitude: u128::from(high) << 64 | u128::from(low) }
        })
    }

    /// The digits of a long one are outside the heap, so the borrow must end before anything can collect.
    #[inline]
    pub fn to_big<'a>(self) -> Cow<'a, Big> {
        match self.short() {
            Some(ShortInt { negative: true, magnitude }) => Cow::Owned(-Big::from(magnitude)),
            Some(ShortInt { magnitude, .. }) => Cow::Owned(magnitude.into()),
            // SAFETY: the flag says so.
            None => Cow::Borrowed(unsafe { self.cast::<Boxed<Big>>() }.edit_untraced()),
        }
    }

    /// Whether it is `0n`.
    #[inline]
    pub fn is_zero(self) -> bool {
        self.short().is_some_and(|short| short.magnitude == 0)
    }

    /// The integer modulo 2^64.
    #[inline]
    pub fn low_word(self) -> u64 {
        let low = match self.short() {
            Some(short) => short.magnitude as u64,
            None => self.to_big().iter_u64_digits().next().unwrap_or(0),
        };
        if self.header.extra.get() & NEGATIVE == 0 { low } else { low.wrapping_neg() }
    }

    /// Compares the two integers.
    #[inline]
    pub fn order(self, other: Gc<BigInt>) -> Ordering {
        match self.short().zip(other.short()) {
            Some((a, b)) if a.negative => b.negative.cmp(&true).then(b.magnitude.cmp(&a.magnitude)),
            Some((a, b)) => b.negative.cmp(&false).then(a.magnitude.cmp(&b.magnitude)),
            None => self.to_big().cmp(&other.to_big()),
        }
    }

    pub(crate) fn hashed(self, store: &Store) -> u32 {
        self.short().map_or_else(|| store.hash_of(self.to_big()), |short| store.hash_of(short))
    }
}

#[inline(always)]
fn as_bigint<T>(cell: Gc<Boxed<T>>, flags: u8) -> Gc<BigInt> {
    let header = cell.header();
    header.kind.set(Kind::BigInt as u8);
    header.word.set(ShapeId::BIGINT.0);
    header.extra.set(flags);
    // SAFETY: it has just become one.
    unsafe { cell.cast() }
}

impl Store {
    /// A BigInt from a machine integer.
    #[inline(always)]
    pub fn new_short_bigint(&mut self, value: impl Into<ShortInt>) -> Gc<BigInt> {
        let ShortInt { negative, magnitude } = value.into();
        let cell = self.new_boxed(Magnitude([magnitude as u64, (magnitude >> 64) as u64]));
        as_bigint(cell, if negative { NEGATIVE } else { 0 })
    }

    /// Moves a BigInt into a cell.
    pub fn new_bigint(&mut self, value: Big) -> Gc<BigInt> {
        let negative = value.sign() == Sign::Minus;
        if let Ok(magnitude) = u128::try_from(value.magnitude()) {
            return self.new_short_bigint(ShortInt::new(negative, magnitude));
        }
        self.heap.charge(value.bits() as usize / 8);
        as_bigint(self.new_boxed(value), if negative { LONG | NEGATIVE } else { LONG })
    }
}
