//! Changing a value's representation, with a guard where its type is not known.

use surmise_deopt::DeoptReason;
use surmise_runtime::{BinaryOp, Types, Value, numeric};

use super::Builder;
use super::facts::Range;
use crate::ir::*;

/// What converts to a number without looking at memory.
pub(super) const NUMERIC: Types = Types::NUMBER.union(Types::BOOLEAN).union(Types::NULLISH);

impl Builder<'_, '_> {
    pub(super) fn expect_types(&mut self, value: NodeId, types: Types, reason: DeoptReason) {
        let test = self.has_type(value, types);
        self.guard(test, reason);
    }

    /// For a value whose types fit the representation.
    pub(super) fn represent(&mut self, value: NodeId, repr: Repr) -> NodeId {
        match repr {
            Repr::Int => self.truncated(value, Types::INT),
            Repr::Double => self.double(value, Types::NUMBER),
            Repr::Bool => self.truthy(value, Types::ANY),
            Repr::Tagged | Repr::Word | Repr::Nothing => {
                let boxed = self.tagged(value);
                self.materialize(boxed)
            }
        }
    }

    /// The unboxed node behind a box, or else the node itself.
    pub(super) fn unwrapped(&self, value: NodeId) -> NodeId {
        match self.op(value) {
            Op::BoxInt | Op::BoxNumber | Op::BoxDouble | Op::BoxBool => self.input(value, 0),
            _ => self.resolve(value),
        }
    }

    /// A virtual cell stays virtual.
    pub(super) fn tagged(&mut self, value: NodeId) -> NodeId {
        if let Some(known) = self.known(value) {
            return self.constant(known);
        }
        match (self.repr(value), self.op(value)) {
            (Repr::Tagged | Repr::Word | Repr::Nothing, _) => self.resolve(value),
            (Repr::Int, Op::UnboxInt) if self.repr(self.input(value, 0)) == Repr::Tagged => self.input(value, 0),
            (Repr::Int, _) => self.emit_typed(Op::BoxInt, Types::INT, &[value]),
            (Repr::Double, Op::ToDouble(types)) if Types::NUMBER.contains(types) => self.input(value, 0),
            (Repr::Double, Op::IntToDouble) => self.tagged(self.input(value, 0)),
            (Repr::Double, _) => self.emit_typed(Op::BoxNumber, Types::NUMBER, &[value]),
            (Repr::Bool, _) => self.emit_typed(Op::BoxBool, Types::BOOLEAN, &[value]),
        }
    }

    /// Boxes a double in double form.
    pub(super) fn boxed_double(&mut self, double: NodeId) -> NodeId {
        match (self.known_number(double), self.op(double)) {
            (Some(number), _) => self.immediate(Value::double(number)),
            (None, Op::ToDouble(Types::DOUBLE)) => self.input(double, 0),
            (None, _) => self.emit_typed(Op::BoxDouble, Types::DOUBLE, &[double]),
        }
    }

    /// An int32 that is not negative, as a raw word.
    pub(super) fn word(&mut self, int: NodeId) -> NodeId {
        match self.known_int(int) {
            Some(known) => self.word_constant((known as u32).into()),
            None => self.emit(Op::IntToWord, Repr::Word, &[int]),
        }
    }

    /// A raw word that is known to be a small count.
    pub(super) fn count(&mut self, word: NodeId) -> NodeId {
        match self.op(word) {
            Op::WordConstant(bits) => self.int_constant(bits as i32),
            Op::IntToWord => self.input(word, 0),
            _ => self.emit_int(Op::UnboxInt, Range::NATURAL, &[word]),
        }
    }

    pub(super) fn int(&mut self, value: NodeId) -> NodeId {
        let value = self.unwrapped(value);
        if let Some(int) = self.known_number(value).and_then(|number| Value::number(number).as_int()) {
            return self.int_constant(int);
        }
        match self.repr(value) {
            Repr::Int => value,
            Repr::Double => self.exact_int(value, false),
            _ if self.types(value) == Types::DOUBLE => {
                let double = self.double(value, Types::NUMBER);
                self.exact_int(double, false)
            }
            _ => {
                self.expect_types(value, Types::INT, DeoptReason::NotInt32);
                let value = self.tagged(value);
                self.emit(Op::UnboxInt, Repr::Int, &[value])
            }
        }
    }

    pub(super) fn exact_int(&mut self, double: NodeId, zero_is_unsigned: bool) -> NodeId {
        match self.op(double) {
            Op::IntToDouble => return self.input(double, 0),
            Op::UnsignedToDouble => {
                let (int, zero) = (self.input(double, 0), self.int_constant(0));
                let fits = self.compare_ints(surmise_bytecode::Comparison::GreaterEqual, int, zero);
                self.guard(fits, DeoptReason::Overflow);
                return int;
            }
            _ => {}
        }
        let key = Op::ExactInt { zero_is_unsigned, exit: ExitId(0) };
        self.numbered(key, &[double]).unwrap_or_else(|| {
            let exit = self.exit(DeoptReason::Fraction);
            let int = self.emit(Op::ExactInt { zero_is_unsigned, exit }, Repr::Int, &[double]);
            self.number(key, &[double], int);
            int
        })
    }

    /// Guards that the value is a number, or one of the `seen` types that convert like one. Gives its types then.
    fn expect_numeric(&mut self, value: NodeId, seen: Types) -> Types {
        if !self.is(value, NUMERIC) {
            self.expect_types(
                value,
                if seen == Types::INT { seen } else { seen & NUMERIC | Types::NUMBER },
                DeoptReason::NotNumber,
            );
        }
        self.types(value) & NUMERIC
    }

    fn numeric_constant(&self, value: NodeId) -> Option<f64> {
        let known = self.known(value)?.as_immediate()?;
        Some(known.as_number().or(known.as_bool().map(f64::from)).unwrap_or(if known.is_null() {
            0.0
        } else {
            f64::NAN
        }))
    }

    pub(super) fn double(&mut self, value: NodeId, seen: Types) -> NodeId {
        let value = self.unwrapped(value);
        if let Some(number) = self.numeric_constant(value) {
            return self.double_constant(number);
        }
        if self.repr(value) == Repr::Double {
            return value;
        }
        match self.expect_numeric(value, seen) {
            Types::INT | Types::BOOLEAN => {
                let int = self.truncated(value, seen);
                self.emit(Op::IntToDouble, Repr::Double, &[int])
            }
            types => self.emit(Op::ToDouble(types), Repr::Double, &[value]),
        }
    }

    /// Bounds on a double that is known to be a whole number.
    pub(super) fn whole_range(&self, double: NodeId, depth: u32) -> Option<Range> {
        let range = match self.op(double) {
            Op::IntToDouble => self.range(self.input(double, 0)),
            Op::UnsignedToDouble => Range::up_to(u32::MAX.into()),
            Op::DoubleConstant(bits) => Some(f64::from_bits(bits))
                .filter(|number| number.fract() == 0.0)
                .map(|number| Range::only(number as i64))?,
            Op::Double(op @ (BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul)) if depth > 0 => {
                super::arithmetic::result_range(
                    op,
                    self.whole_range(self.input(double, 0), depth - 1)?,
                    self.whole_range(self.input(double, 1), depth - 1)?,
                )
            }
            _ => return None,
        };
        (range.min > -(1 << 53) && range.max < 1 << 53).then_some(range)
    }

    /// The value modulo 2^32. Exact arithmetic on whole doubles becomes arithmetic on int32s that wraps.
    pub(super) fn truncated(&mut self, value: NodeId, seen: Types) -> NodeId {
        let value = self.unwrapped(value);
        if let Some(number) = self.numeric_constant(value) {
            return self.int_constant(numeric::to_int32(number));
        }
        match (self.repr(value), self.op(value)) {
            (Repr::Int, _) => value,
            (Repr::Double, Op::IntToDouble | Op::UnsignedToDouble) => self.input(value, 0),
            (Repr::Double, Op::Double(op)) if self.whole_range(value, 8).is_some() => {
                let [a, b] = [0, 1].map(|index| self.truncated(self.input(value, index), seen));
                self.wrapping(op, a, b)
            }
            (Repr::Double, _) => self.emit(Op::Truncate, Repr::Int, &[value]),
            _ => match self.expect_numeric(value, seen) {
                Types::INT => self.int(value),
                Types::BOOLEAN => {
                    let test = self.truthy(value, Types::ANY);
                    self.emit_int(Op::BoolToInt, Range::up_to(1), &[test])
                }
                types => self.emit(Op::TruncateValue(types), Repr::Int, &[value]),
            },
        }
    }

    /// Boxes a value for a field, and guards that the field admits it.
    pub(super) fn conformed(&mut self, value: NodeId, admitted: Types) -> NodeId {
        let value = self.resolve(value);
        match (admitted, self.repr(value)) {
            (Types::INT, Repr::Double) => {
                let int = self.int(value);
                self.tagged(int)
            }
            // Readers of such a field then meet one form, and predict it.
            (Types::NUMBER, _) if self.known_number(value).is_some() => self.boxed_double(value),
            (Types::NUMBER, Repr::Double) if !matches!(self.op(value), Op::IntToDouble | Op::ToDouble(_)) => {
                self.boxed_double(value)
            }
            _ => {
                self.expect_types(value, admitted, DeoptReason::WrongType);
                self.tagged(value)
            }
        }
    }
}
