//! Sets of types: the lattice behind field representations and type feedback.

use crate::{Kind, Value};

bitflags::bitflags! {
    /// A set of types.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    #[repr(transparent)]
    pub struct Types: u8 {
        /// A number in int32 form.
        const INT = 1;
        /// A number in double form, whole or not.
        const DOUBLE = 1 << 1;
        /// A string.
        const STRING = 1 << 2;
        /// An object, which may be a function.
        const OBJECT = 1 << 3;
        /// `true` or `false`
        const BOOLEAN = 1 << 4;
        /// `null` or `undefined`
        const NULLISH = 1 << 5;
        /// A BigInt.
        const BIGINT = 1 << 6;
        /// A symbol.
        const SYMBOL = 1 << 7;

        /// A number in either form.
        const NUMBER = Self::INT.bits() | Self::DOUBLE.bits();
        /// Anything that is a pointer.
        const CELL = Self::STRING.bits() | Self::OBJECT.bits() | Self::BIGINT.bits() | Self::SYMBOL.bits();
        /// Every type.
        const ANY = !0;
    }
}

impl Types {
    /// The type of one value.
    #[inline(always)]
    pub fn of(value: Value) -> Types {
        if value.is_int() {
            Types::INT
        } else if let Some(cell) = value.as_cell() {
            match cell.kind() {
                kind if kind.is_object() => Types::OBJECT,
                Kind::String => Types::STRING,
                Kind::BigInt => Types::BIGINT,
                _ => Types::SYMBOL,
            }
        } else if value.is_number() {
            Types::DOUBLE
        } else if value.is_nullish() {
            Types::NULLISH
        } else {
            Types::BOOLEAN
        }
    }

    /// Whether the value has one of these types.
    #[inline(always)]
    pub fn admits(self, value: Value) -> bool {
        self == Types::ANY || self.intersects(Types::of(value))
    }

    /// The narrowest field representation that covers the set. There are few, so a field widens twice at most.
    pub fn representation(self) -> Types {
        [Types::INT, Types::NUMBER, Types::OBJECT, Types::STRING]
            .into_iter()
            .find(|representation| representation.contains(self))
            .unwrap_or(Types::ANY)
    }
}
