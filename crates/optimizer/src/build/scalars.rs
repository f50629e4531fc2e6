//! Built-ins that test a number, or pick one element or code point.

use surmise_bytecode::Comparison;
use surmise_deopt::DeoptReason;
use surmise_runtime::{BinaryOp, Indexing, NumberTest, Types, numeric};
use surmise_snapshot::Known;

use super::Builder;
use super::facts::Range;
use crate::ir::*;

impl Builder<'_, '_> {
    /// False for anything but a number.
    pub(super) fn test_number(&mut self, test: NumberTest, value: NodeId) -> NodeId {
        let value = self.unwrapped(value);
        if self.repr(value) == Repr::Double {
            return self.test_double(test, value);
        }
        let is_int = self.has_type(value, Types::INT);
        let other = |builder: &mut Self| {
            let is_number = builder.has_type(value, Types::NUMBER);
            let on_double = |builder: &mut Self| {
                let double = builder.double(value, Types::NUMBER);
                builder.test_double(test, double)
            };
            builder.choose(is_number, on_double, |builder| builder.bool_constant(false))
        };
        self.choose(is_int, |builder| builder.bool_constant(test != NumberTest::NaN), other)
    }

    fn test_double(&mut self, test: NumberTest, x: NodeId) -> NodeId {
        let compare = |builder: &mut Self, op, a, b| builder.emit(Op::CompareDoubles(op), Repr::Bool, &[a, b]);
        let is_within = |builder: &mut Self, limit: f64| {
            let (size, limit) = (builder.emit(Op::Abs, Repr::Double, &[x]), builder.double_constant(limit));
            compare(builder, Comparison::LessEqual, size, limit)
        };
        // An infinity leaves NaN.
        let is_whole = |builder: &mut Self| {
            let (whole, zero) =
                (builder.emit(Op::Round(Rounding::Trunc), Repr::Double, &[x]), builder.double_constant(0.0));
            let fraction = builder.emit(Op::Double(BinaryOp::Sub), Repr::Double, &[x, whole]);
            compare(builder, Comparison::Equal, fraction, zero)
        };
        match test {
            NumberTest::NaN => compare(self, Comparison::NotEqual, x, x),
            NumberTest::Finite => is_within(self, f64::MAX),
            NumberTest::Integer => is_whole(self),
            NumberTest::SafeInteger => {
                let is_safe = is_within(self, numeric::MAX_SAFE_INTEGER as f64);
                self.choose(is_safe, is_whole, |builder| builder.bool_constant(false))
            }
        }
    }

    /// What `read` gives for an index below `length`, or else `undefined`.
    fn if_inside(&mut self, index: NodeId, length: NodeId, read: impl FnOnce(&mut Self) -> NodeId) -> NodeId {
        let inside = self.below(index, length);
        let boxed = |builder: &mut Self| {
            let value = read(builder);
            builder.tagged(value)
        };
        self.choose(inside, boxed, |builder| builder.constant(Known::UNDEFINED))
    }

    /// `at`, for a string or an array of this kind.
    pub(super) fn element_at(&mut self, receiver: NodeId, kind: Indexing, position: NodeId) -> NodeId {
        if kind == Indexing::String {
            self.expect_types(receiver, Types::STRING, DeoptReason::NotString);
        } else {
            self.expect_readable_array(receiver);
        }
        let (receiver, position) = (self.tagged(receiver), self.index_of(position));
        let (length, _) = self.extent(receiver, kind);
        let (is_backwards, from_end) =
            (self.compare_with(Comparison::Less, position, 0), self.wrapping(BinaryOp::Add, position, length));
        let index = self.select(is_backwards, from_end, position);
        self.if_inside(index, length, |builder| builder.load_present(receiver, index, kind))
    }

    pub(super) fn code_point_at(&mut self, string: NodeId, index: NodeId) -> NodeId {
        const LEADS: i32 = 0xD800;
        const TRAILS: i32 = 0xDC00;
        const SURROGATES: i32 = 0x400;
        self.expect_types(string, Types::STRING, DeoptReason::NotString);
        let (string, index) = (self.tagged(string), self.index_of(index));
        let length = self.string_length(string);
        let plus = |builder: &mut Self, int, constant| {
            let constant = builder.int_constant(constant);
            builder.wrapping(BinaryOp::Add, int, constant)
        };
        let unit_at =
            |builder: &mut Self, index| builder.emit_int(Op::CodeUnit, Range::up_to(u16::MAX.into()), &[string, index]);
        self.if_inside(index, length, |builder| {
            let (unit, count) = (unit_at(builder, index), builder.int_constant(SURROGATES));
            let (high, next) = (plus(builder, unit, -LEADS), plus(builder, index, 1));
            let (is_lead, has_next) = (builder.below(high, count), builder.below(next, length));
            let mut edges = vec![builder.split_rare(is_lead), builder.split(has_next)];
            let second = unit_at(builder, next);
            let low = plus(builder, second, -TRAILS);
            let is_trail = builder.below(low, count);
            edges.push(builder.split(is_trail));
            edges.iter_mut().for_each(|edge| edge.flow.value = Some(unit));
            let upper = builder.wrapping(BinaryOp::Mul, high, count);
            let offset = builder.wrapping(BinaryOp::Add, upper, low);
            let pair = plus(builder, offset, 0x10000);
            edges.push(builder.leave_with(pair));
            builder.merge_values(edges)
        })
    }
}
