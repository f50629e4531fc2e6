//! Operators that have met only BigInts.

use surmise_bytecode::Comparison;
use surmise_deopt::DeoptReason;
use surmise_runtime::helpers::Helper;
use surmise_runtime::{BinaryOp, Types};

use super::Builder;
use crate::ir::*;

impl Builder<'_, '_> {
    pub(super) fn expect_bigint(&mut self, value: NodeId) -> NodeId {
        self.expect_types(value, Types::BIGINT, DeoptReason::WrongType);
        self.tagged(value)
    }

    pub(super) fn bigint_binary(&mut self, op: BinaryOp, a: NodeId, b: NodeId) -> NodeId {
        let operands = [self.word_constant(op as u64), self.expect_bigint(a), self.expect_bigint(b)];
        let result = self.helper(Helper::BigIntBinary, &operands);
        self.learn_types(result, Types::BIGINT);
        result
    }

    pub(super) fn order_bigints(&mut self, op: Comparison, a: NodeId, b: NodeId) -> NodeId {
        let operands = [self.expect_bigint(a), self.expect_bigint(b)];
        let order = self.helper(Helper::OrderBigInts, &operands);
        let order = self.emit(Op::UnboxInt, Repr::Int, &[order]);
        self.compare_with(op, order, 0)
    }
}
