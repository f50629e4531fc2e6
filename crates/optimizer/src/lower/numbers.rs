//! Boxing, conversions and integer arithmetic.

use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::{self, InstBuilder, MemFlagsData, types};
use surmise_runtime::helpers::Helper;
use surmise_runtime::{BinaryOp, Types, Value};

use super::{Lowering, WORD};
use crate::ir::*;

impl Lowering<'_> {
    fn bits_of(&mut self, double: ir::Value) -> ir::Value {
        self.out.ins().bitcast(WORD, MemFlagsData::new(), double)
    }

    pub(super) fn box_int(&mut self, int: ir::Value) -> ir::Value {
        let wide = self.out.ins().uextend(WORD, int);
        self.out.ins().bor_imm_u(wide, Value::INT_TAG as i64)
    }

    pub(super) fn box_double(&mut self, double: ir::Value) -> ir::Value {
        let bits = self.bits_of(double);
        let boxed = self.out.ins().iadd_imm_u(bits, Value::DOUBLE_OFFSET as i64);
        if !self.has_foreign_doubles {
            return boxed;
        }
        let is_nan = self.out.ins().fcmp(FloatCC::Unordered, double, double);
        self.unless_rarely(boxed, is_nan, |lowering| lowering.word(Value::NAN.bits()))
    }

    pub(super) fn box_number(&mut self, double: ir::Value) -> ir::Value {
        let (int, is_exact) = self.nearest_int(double, false);
        let (as_int, as_double) = (self.box_int(int), self.box_double(double));
        self.out.ins().select(is_exact, as_int, as_double)
    }

    /// An int32, and whether the double equals it.
    pub(super) fn nearest_int(&mut self, double: ir::Value, zero_is_unsigned: bool) -> (ir::Value, ir::Value) {
        // This sum has any int32 in its low half, without the branches of Cranelift's conversions.
        let shift = self.out.ins().f64const(surmise_runtime::numeric::ROUNDER);
        let shifted = self.out.ins().fadd(double, shift);
        let bits = self.bits_of(shifted);
        let int = self.out.ins().ireduce(types::I32, bits);
        let back = self.out.ins().fcvt_from_sint(types::F64, int);
        if zero_is_unsigned {
            return (int, self.out.ins().fcmp(FloatCC::Equal, back, double));
        }
        let (back, original) = (self.bits_of(back), self.bits_of(double));
        (int, self.out.ins().icmp(IntCC::Equal, back, original))
    }

    pub(super) fn convert_to_double(&mut self, value: ir::Value, possible: Types) -> ir::Value {
        if !possible.contains(Types::DOUBLE) {
            return self.other_to_double(value, possible);
        }
        let bits = self.out.ins().iadd_imm_s(value, Value::DOUBLE_OFFSET.wrapping_neg() as i64);
        let double = self.out.ins().bitcast(types::F64, MemFlagsData::new(), bits);
        if possible == Types::DOUBLE {
            return double;
        }
        // Taking the offset away leaves every other kind of value above all doubles.
        let is_other = self.out.ins().icmp_imm_u(
            IntCC::UnsignedGreaterThanOrEqual,
            bits,
            (Value::INT_TAG - Value::DOUBLE_OFFSET) as i64,
        );
        self.unless_rarely(double, is_other, |lowering| lowering.other_to_double(value, possible - Types::DOUBLE))
    }

    /// For an int32, a boolean, `null` or `undefined`.
    fn other_to_double(&mut self, value: ir::Value, possible: Types) -> ir::Value {
        let mut int = self.out.ins().ireduce(types::I32, value);
        if possible != Types::INT {
            // Of the others, only `true` has its lowest bit set.
            let (is_int, lowest) = (self.has_immediate_type(value, Types::INT), self.out.ins().band_imm_u(int, 1));
            int = self.out.ins().select(is_int, int, lowest);
        }
        let double = self.out.ins().fcvt_from_sint(types::F64, int);
        if !possible.contains(Types::NULLISH) {
            return double;
        }
        let (is_undefined, nan) = (self.is_constant(value, Value::UNDEFINED), self.out.ins().f64const(f64::NAN));
        self.out.ins().select(is_undefined, nan, double)
    }

    pub(super) fn truncate(&mut self, double: ir::Value) -> ir::Value {
        let wide = self.out.ins().fcvt_to_sint_sat(WORD, double);
        let shifted = self.out.ins().iadd_imm_s(wide, i64::MIN + 1);
        let saturated = self.out.ins().icmp_imm_u(IntCC::UnsignedLessThan, shifted, 2);
        let wide = self.unless_rarely(wide, saturated, |lowering| {
            let bits = lowering.bits_of(double);
            lowering.helper(Helper::Truncate, &[bits])
        });
        self.out.ins().ireduce(types::I32, wide)
    }

    pub(super) fn truncate_value(&mut self, value: ir::Value, possible: Types) -> ir::Value {
        let (other, (done, result)) = (self.out.create_block(), self.join_block(types::I32));
        let (is_int, low) = (self.has_immediate_type(value, Types::INT), self.out.ins().ireduce(types::I32, value));
        self.out.ins().brif(is_int, done, &[low.into()], other, &[]);
        self.switch_to(other);
        let double = self.convert_to_double(value, possible - Types::INT);
        let int = self.truncate(double);
        self.jump_with(done, int);
        self.switch_to(done);
        result
    }

    pub(super) fn wrapping(&mut self, op: BinaryOp, a: ir::Value, b: ir::Value) -> ir::Value {
        let ins = self.out.ins();
        match op {
            BinaryOp::Add => ins.iadd(a, b),
            BinaryOp::Sub => ins.isub(a, b),
            BinaryOp::Mul => ins.imul(a, b),
            BinaryOp::Div => ins.sdiv(a, b),
            BinaryOp::Rem => ins.srem(a, b),
            BinaryOp::BitAnd => ins.band(a, b),
            BinaryOp::BitOr => ins.bor(a, b),
            BinaryOp::BitXor => ins.bxor(a, b),
            BinaryOp::Shl => ins.ishl(a, b),
            BinaryOp::Sar => ins.sshr(a, b),
            BinaryOp::Shr => ins.ushr(a, b),
            BinaryOp::Pow => unreachable!("powers are computed on doubles"),
        }
    }

    pub(super) fn checked(&mut self, op: BinaryOp, a: NodeId, b: NodeId, exit: ExitId) -> ir::Value {
        let (left, right, exit) = (self.value(a), self.value(b), self.exit_block(exit));
        // Against a constant, comparing with the limit is shorter than Cranelift's test of the flag.
        if let (Op::IntConstant(constant), BinaryOp::Add | BinaryOp::Sub) = (self.graph[b].op, op) {
            let step = if op == BinaryOp::Add { i64::from(constant) } else { -i64::from(constant) };
            let (condition, limit) = if step > 0 {
                (IntCC::SignedLessThanOrEqual, i64::from(i32::MAX) - step)
            } else {
                (IntCC::SignedGreaterThanOrEqual, i64::from(i32::MIN) - step)
            };
            let fits = self.out.ins().icmp_imm_s(condition, left, limit);
            self.require(fits, exit);
            return self.out.ins().iadd_imm_s(left, i64::from(step as i32));
        }
        let (result, overflowed) = match op {
            BinaryOp::Add => self.out.ins().sadd_overflow(left, right),
            BinaryOp::Sub => self.out.ins().ssub_overflow(left, right),
            _ => self.out.ins().smul_overflow(left, right),
        };
        self.leave_if(overflowed, exit);
        result
    }

    /// Multiplies by the reciprocal, rounded up to 31 more bits than the divisor has. The error then stays below
    /// what could change the quotient of any dividend under 2^31.
    pub(super) fn divide_by(&mut self, dividend: ir::Value, divisor: i32) -> ir::Value {
        let shift = 31 + (divisor as u32).next_power_of_two().trailing_zeros();
        let wide = self.out.ins().uextend(WORD, dividend);
        let reciprocal = self.word((1u64 << shift).div_ceil(divisor as u64));
        let product = self.out.ins().imul(wide, reciprocal);
        let quotient = self.out.ins().ushr_imm_u(product, i64::from(shift));
        self.out.ins().ireduce(types::I32, quotient)
    }
}
