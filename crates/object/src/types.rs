//! Sets of types: the lattice behind field representations and type feedback.

use crate::{Kind, Value};

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    #[repr(transparent)]
    pub struct Types: u8 {
        const INT = 1;
        /// A number in double form, whole or not.
        const DOUBLE = 1 << 1;
        const STRING = 1 << 2;
        const OBJECT = 1 << 3;
        const BOOLEAN = 1 << 4;
        const NULLISH = 1 << 5;
        const BIGINT = 1 << 6;
        const SYMBOL = 1 << 7;

        const NUMBER = Self::INT.bits() | Self::DOUBLE.bits();
        const CELL = Self::STRING.bits() | Self::OBJECT.bits() | Self::BIGINT.bits() | Self::SYMBOL.bits();
        const ANY = !0;
    }
}

impl Types {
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
