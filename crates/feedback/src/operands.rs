//! The types that an operation has met.

use surmise_object::{Types, Value};

/// For arithmetic it widens from int32 through number, string and BigInt to anything.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(transparent)]
pub struct Operands(pub Types);

impl Operands {
    /// Arithmetic on a symbol only throws, so there its bit is free to say that a result was no int32.
    const OVERFLOW: Types = Types::SYMBOL;

    /// Records operands of these types.
    #[inline(always)]
    pub fn note(&mut self, types: Types) {
        self.0 |= types;
    }

    /// Records one operand.
    #[inline(always)]
    pub fn note_value(&mut self, value: Value) {
        self.note(Types::of(value));
    }

    /// Notes an operand of arithmetic.
    #[inline]
    pub fn note_numeric(&mut self, value: Value) {
        self.note(Some(Types::of(value)).filter(|&types| types != Types::SYMBOL).unwrap_or(Types::ANY));
    }

    /// Records what the operation gave.
    #[inline(always)]
    pub fn note_result(&mut self, result: Value) {
        if result.is_number() && !result.is_int() {
            self.note(Operands::OVERFLOW);
        }
    }

    /// Whether nothing has been recorded.
    #[inline]
    pub fn never_ran(self) -> bool {
        self.0.is_empty()
    }

    /// The operands of arithmetic.
    #[inline]
    pub fn inputs(self) -> Types {
        if self.0 == Types::ANY { self.0 } else { self.0 - Operands::OVERFLOW }
    }

    /// Whether arithmetic has given a number that was no int32.
    #[inline]
    pub fn overflowed(self) -> bool {
        self.0.contains(Operands::OVERFLOW)
    }
}
