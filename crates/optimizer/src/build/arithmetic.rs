//! Arithmetic, specialized by its feedback and by the ranges of its operands.

use surmise_bytecode::{Comparison, Instr, Operand};
use surmise_deopt::DeoptReason;
use surmise_feedback::Operands;
use surmise_runtime::helpers::Helper;
use surmise_runtime::{BinaryOp, Types, UnaryOp, Value, binary_parts, numeric, shortcuts};

use super::Builder;
use super::convert::NUMERIC;
use super::facts::Range;
use crate::ir::*;

/// The exact bounds of a sum, a difference or a product.
pub(super) fn result_range(op: BinaryOp, a: Range, b: Range) -> Range {
    let apply = |(a, b): (i64, i64)| match op {
        BinaryOp::Add => a.saturating_add(b),
        BinaryOp::Sub => a.saturating_sub(b),
        _ => a.saturating_mul(b),
    };
    let corners = [(a.min, b.min), (a.min, b.max), (a.max, b.min), (a.max, b.max)].map(apply);
    Range { min: corners.into_iter().fold(i64::MAX, i64::min), max: corners.into_iter().fold(i64::MIN, i64::max) }
}

pub(super) fn wrapping_range(op: BinaryOp, a: Range, b: Range) -> Range {
    let shift = (b.min == b.max).then_some(b.min & 31);
    let range = match op {
        BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul => result_range(op, a, b),
        BinaryOp::BitAnd => {
            [a, b].into_iter().filter(|side| side.min >= 0).map(|side| side.max).min().map_or(Range::INT, Range::up_to)
        }
        BinaryOp::BitOr | BinaryOp::BitXor if a.min >= 0 && b.min >= 0 => {
            Range::up_to(((a.max | b.max) as u64 + 1).next_power_of_two() as i64 - 1)
        }
        BinaryOp::Shl => shift.map_or(Range::INT, |shift| Range { min: a.min << shift, max: a.max << shift }),
        BinaryOp::Shr if a.min < 0 => shift.map_or(Range::INT, |shift| Range::up_to(i64::from(u32::MAX) >> shift)),
        BinaryOp::Sar | BinaryOp::Shr => {
            shift.map_or(a.join(Range::only(0)), |shift| Range { min: a.min >> shift, max: a.max >> shift })
        }
        BinaryOp::Rem if b.min > 0 => Range { min: if a.min < 0 { 1 - b.max } else { 0 }, max: b.max - 1 },
        _ => Range::INT,
    };
    if range.fits_int() { range } else { Range::INT }
}

impl Builder<'_, '_> {
    /// What an operand will be: its known types, or else those of the feedback.
    pub(super) fn expected(&self, value: NodeId, seen: Types) -> Types {
        match self.types(value) {
            // A double may be whole, and the interpreter may have had it as an int32.
            Types::DOUBLE if seen == Types::INT => seen,
            known if known.intersects(seen) => known & seen,
            known => known,
        }
    }

    /// `None` if the operation must be generic.
    pub(super) fn binary(&mut self, op: BinaryOp, a: NodeId, b: NodeId, seen: Operands) -> Option<NodeId> {
        let inputs = if self.may_speculate() && !seen.never_ran() { seen.inputs() } else { Types::ANY };
        let (left, right) = (self.expected(a, inputs), self.expected(b, inputs));
        if op == BinaryOp::Add && (left == Types::STRING || right == Types::STRING) {
            return self.concatenate(a, left, b, right);
        }
        if left | right == Types::BIGINT {
            return Some(self.bigint_binary(op, a, b));
        }
        if !NUMERIC.contains(left | right) {
            return None;
        }
        if let Some((a, b)) = self.known_number(a).zip(self.known_number(b)) {
            return Some(self.immediate(Value::number(op.on_numbers(a, b))));
        }
        let stays_int = !seen.overflowed() && inputs != Types::ANY;
        if op.is_bitwise() {
            let (a, b) = (self.truncated(a, left), self.truncated(b, right));
            let result = self.wrapping(op, a, b);
            if op != BinaryOp::Shr || self.range(result).min >= 0 {
                return Some(result);
            }
            let unsigned = self.emit(Op::UnsignedToDouble, Repr::Double, &[result]);
            return Some(if stays_int && !self.result_is_truncated() {
                self.exact_int(unsigned, false)
            } else {
                unsigned
            });
        }
        if left | right == Types::INT && op != BinaryOp::Pow {
            let wraps = matches!(op, BinaryOp::Add | BinaryOp::Sub) && self.result_is_truncated();
            if stays_int && !wraps {
                let (a, b) = (self.int(a), self.int(b));
                return Some(self.exact(op, a, b));
            }
        }
        let (a, b) = (self.double(a, left), self.double(b, right));
        let result = match op {
            BinaryOp::Rem => self.emit(Op::Math(numeric::remainder as *const () as usize), Repr::Double, &[a, b]),
            BinaryOp::Pow => self.power(a, b),
            _ => self.emit(Op::Double(op), Repr::Double, &[a, b]),
        };
        // The interpreter makes these results int32s where it can, and their users have seen nothing else.
        Some(if stays_int && matches!(op, BinaryOp::Div | BinaryOp::Rem | BinaryOp::Pow) {
            self.int(result)
        } else {
            result
        })
    }

    pub(super) fn power(&mut self, base: NodeId, exponent: NodeId) -> NodeId {
        match self.known_number(exponent) {
            Some(2.0) => self.emit(Op::Double(BinaryOp::Mul), Repr::Double, &[base, base]),
            _ => self.emit(Op::Math(numeric::power as *const () as usize), Repr::Double, &[base, exponent]),
        }
    }

    /// Whether the instruction's result goes only to a bitwise operator, perhaps through more additions. The sign of
    /// a zero is then lost, and a sum is best kept as an exact double, which that operator makes an unchecked addition.
    fn result_is_truncated(&self) -> bool {
        let frame = self.frame();
        if frame.info.bytecode.handler(frame.pc).is_some() {
            return false;
        }
        let Some(mut sum) = frame.info.bytecode.code[frame.pc.index()].result() else { return false };
        for (instr, pc) in frame.info.bytecode.code.iter().zip(0..).skip(frame.pc.index() + 1).take(24) {
            if frame.info.bytecode.handler(surmise_bytecode::Pc(pc)).is_some() {
                return false;
            }
            let (mut reads, mut jumps) = (false, false);
            instr.operands(|_, operand| {
                reads |= operand == Operand::Read(sum);
                jumps |= matches!(operand, Operand::Jump(_) | Operand::Switch(_));
            });
            let is_last_use = instr.result() == Some(sum)
                || (instr.falls_through() && !frame.info.liveness.before(surmise_bytecode::Pc(pc + 1)).contains(sum));
            match binary_parts(instr).filter(|_| reads && is_last_use) {
                Some((op, ..)) if op.is_bitwise() => return true,
                Some((BinaryOp::Add | BinaryOp::Sub, next, ..)) => sum = next.0,
                _ if reads || jumps || is_last_use || matches!(instr, Instr::Return { .. }) => return false,
                _ => {}
            }
        }
        false
    }

    pub(super) fn wrapping(&mut self, op: BinaryOp, a: NodeId, b: NodeId) -> NodeId {
        let range = wrapping_range(op, self.range(a), self.range(b));
        match (op, self.known_int(a), self.known_int(b)) {
            _ if range.min == range.max => self.int_constant(range.min as i32),
            (_, Some(a), Some(b)) if op.is_bitwise() => {
                self.int_constant(numeric::to_int32(op.on_numbers(a.into(), b.into())))
            }
            (
                BinaryOp::Add
                | BinaryOp::Sub
                | BinaryOp::BitOr
                | BinaryOp::BitXor
                | BinaryOp::Shl
                | BinaryOp::Sar
                | BinaryOp::Shr,
                _,
                Some(0),
            )
            | (BinaryOp::Mul, _, Some(1))
            | (BinaryOp::BitAnd, _, Some(-1)) => a,
            // Only an addition can leave its operand's register alone.
            (BinaryOp::Sub, _, Some(step)) => {
                let step = self.int_constant(step.wrapping_neg());
                self.emit_int(Op::Int(BinaryOp::Add), range, &[a, step])
            }
            _ => self.emit_int(Op::Int(op), range, &[a, b]),
        }
    }

    pub(super) fn compare_with(&mut self, op: Comparison, int: NodeId, constant: i32) -> NodeId {
        let constant = self.int_constant(constant);
        self.compare_ints(op, int, constant)
    }

    /// Arithmetic on int32s that leaves unless the true result is one.
    pub(super) fn exact(&mut self, op: BinaryOp, a: NodeId, b: NodeId) -> NodeId {
        if matches!(op, BinaryOp::Div | BinaryOp::Rem) {
            return self.divide(op, a, b);
        }
        let (left, right) = (self.range(a), self.range(b));
        let range = result_range(op, left, right);
        let result = if range.fits_int() {
            self.wrapping(op, a, b)
        } else if let Some(result) = self.checked_by_order(op, a, b) {
            self.learn_range(result, range.meet(Range::INT));
            result
        } else {
            let key = Op::CheckedInt(op, ExitId(0));
            self.numbered(key, &[a, b]).unwrap_or_else(|| {
                let exit = self.exit(DeoptReason::Overflow);
                let result = self.emit_int(Op::CheckedInt(op, exit), range.meet(Range::INT), &[a, b]);
                self.number(key, &[a, b], result);
                result
            })
        };
        if op == BinaryOp::Mul && a != b && ((left.contains(0) && right.min < 0) || (right.contains(0) && left.min < 0))
        {
            self.guard_against_negative_zero(result, &[a, b]);
        }
        result
    }

    /// Adding or subtracting what is not negative has overflowed if the result went the wrong way. That comparison is
    /// shorter than Cranelift's test of the flag.
    fn checked_by_order(&mut self, op: BinaryOp, a: NodeId, b: NodeId) -> Option<NodeId> {
        let is_natural = |id| self.range(id).min >= 0;
        let (order, start) = match op {
            _ if self.known_int(b).is_some() => return None,
            BinaryOp::Add if is_natural(b) => (Comparison::GreaterEqual, a),
            BinaryOp::Add if is_natural(a) => (Comparison::GreaterEqual, b),
            BinaryOp::Sub if is_natural(b) => (Comparison::LessEqual, a),
            _ => return None,
        };
        let result = self.wrapping(op, a, b);
        let fits = self.compare_ints(order, result, start);
        self.guard(fits, DeoptReason::Overflow);
        Some(result)
    }

    /// Whether the next instruction uses the result up by adding an int32 to it, which turns -0 into 0.
    fn result_is_added_to_int(&self) -> bool {
        let (info, pc) = (self.frame().info, self.frame().pc);
        let (Some(result), Some(next)) = (self.instr().result(), info.bytecode.code.get(pc.index() + 1)) else {
            return false;
        };
        let adds_int = match *next {
            Instr::AddInt { a, .. } => a == result,
            Instr::Add { a, b, .. } if (a == result) != (b == result) => {
                self.is(self.get(if a == result { b } else { a }), Types::INT)
            }
            _ => false,
        };
        adds_int
            && info.bytecode.handler(pc.next()).is_none()
            && (next.result() == Some(result) || !info.liveness.before(pc.next().next()).contains(result))
    }

    /// Leaves if `result` is zero while an operand is negative.
    fn guard_against_negative_zero(&mut self, result: NodeId, operands: &[NodeId]) {
        let may_be_negative = operands.iter().any(|&operand| self.range(operand).min < 0);
        if may_be_negative && !self.result_is_truncated() && !self.result_is_added_to_int() {
            let is_right = self.emit(Op::HasTrueSign, Repr::Bool, &[&[result], operands].concat());
            self.guard(is_right, DeoptReason::NegativeZero);
        }
    }

    fn divide(&mut self, op: BinaryOp, a: NodeId, b: NodeId) -> NodeId {
        if !self.may_guess() && self.range(b).min <= 0 {
            let (a, b) = (self.double(a, Types::INT), self.double(b, Types::INT));
            let op =
                if op == BinaryOp::Div { Op::Double(op) } else { Op::Math(numeric::remainder as *const () as usize) };
            let result = self.emit(op, Repr::Double, &[a, b]);
            return self.int(result);
        }
        let positive = self.compare_with(Comparison::Greater, b, 0);
        self.guard(positive, DeoptReason::WrongValue);
        let divisor = self.known_int(b).filter(|&divisor| divisor > 0);
        if divisor.is_some() && self.may_guess() {
            let natural = self.compare_with(Comparison::GreaterEqual, a, 0);
            self.guard(natural, DeoptReason::WrongValue);
        }
        let (quotient, rest) = match divisor.filter(|_| self.range(a).min >= 0) {
            Some(divisor) if divisor.count_ones() == 1 => {
                let (shift, mask) =
                    (self.int_constant(divisor.trailing_zeros() as i32), self.int_constant(divisor - 1));
                (self.wrapping(BinaryOp::Sar, a, shift), self.wrapping(BinaryOp::BitAnd, a, mask))
            }
            Some(divisor) => {
                let quotient =
                    self.emit_int(Op::DivideBy(divisor), Range::up_to(self.range(a).max / i64::from(divisor)), &[a]);
                let product = self.wrapping(BinaryOp::Mul, quotient, b);
                (quotient, self.emit_int(Op::Int(BinaryOp::Sub), Range::up_to(i64::from(divisor) - 1), &[a, product]))
            }
            None => (self.emit(Op::Int(BinaryOp::Div), Repr::Int, &[a, b]), self.wrapping(BinaryOp::Rem, a, b)),
        };
        if op == BinaryOp::Rem {
            self.guard_against_negative_zero(rest, &[a]);
            return rest;
        }
        let whole = self.compare_with(Comparison::Equal, rest, 0);
        self.guard(whole, DeoptReason::Fraction);
        quotient
    }

    pub(super) fn unary(&mut self, op: UnaryOp, value: NodeId, seen: Operands) -> Option<NodeId> {
        let is_bigint =
            self.may_speculate() && !seen.never_ran() && self.expected(value, seen.inputs()) == Types::BIGINT;
        let Some((binary, operand)) = op.as_binary() else {
            if self.is(value, Types::NUMBER) {
                return Some(value);
            }
            return match self.expected(value, seen.inputs()) {
                _ if !self.may_speculate() || seen.never_ran() => None,
                Types::INT => Some(self.int(value)),
                Types::STRING => {
                    self.expect_types(value, Types::STRING, DeoptReason::NotString);
                    Some(self.shortcut(shortcuts::TO_NUMBER, &[value, value], Self::generic_result))
                }
                Types::BIGINT if op == UnaryOp::ToNumeric => Some(self.expect_bigint(value)),
                types => NUMERIC.contains(types).then(|| self.double(value, types)),
            };
        };
        if is_bigint {
            let operand = self.snapshot.bigint(operand);
            let operand = self.constant(operand);
            return Some(self.bigint_binary(binary, value, operand));
        }
        let operand = self.int_constant(operand);
        self.binary(binary, value, operand, seen)
    }

    /// `a + b`, where one will be a string.
    fn concatenate(&mut self, a: NodeId, left: Types, b: NodeId, right: Types) -> Option<NodeId> {
        if (left | right).intersects(Types::OBJECT | Types::SYMBOL) {
            return None;
        }
        let (a, b) = (self.stringified(a, left), self.stringified(b, right));
        if let Some(empty) = [a, b]
            .iter()
            .position(|&part| self.known(part).and_then(|part| self.snapshot.string_length(part)) == Some(0))
        {
            return Some([b, a][empty]);
        }
        let joined = self.helper(Helper::Concat, &[a, b]);
        self.learn_types(joined, Types::STRING);
        Some(joined)
    }

    /// The text of a value that will have one of these types, which include no object or symbol.
    pub(super) fn stringified(&mut self, value: NodeId, expected: Types) -> NodeId {
        if expected == Types::STRING {
            self.expect_types(value, expected, DeoptReason::NotString);
            return self.tagged(value);
        }
        self.expect_types(value, Types::ANY - Types::OBJECT - Types::SYMBOL, DeoptReason::WrongType);
        let value = self.tagged(value);
        self.emit_typed(Op::Helper(Helper::ToString, 0), Types::STRING, &[value])
    }
}
