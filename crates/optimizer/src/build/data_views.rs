//! The accessors of `DataView`.

use surmise_bytecode::Comparison;
use surmise_deopt::DeoptReason;
use surmise_runtime::{BinaryOp, Indexing, Kind, Scalar, Types};

use super::Builder;
use super::facts::Range;
use crate::ir::*;
use crate::place::Width;

impl Builder<'_, '_> {
    /// Guards that the view is open to direct access. Gives its length, which is zero once detached, and its data.
    fn view_extent(&mut self, view: NodeId) -> (NodeId, NodeId) {
        self.expect_types(view, Types::OBJECT, DeoptReason::NotObject);
        let view = self.tagged(view);
        let is_direct = self.has_kind(view, Comparison::Equal, Kind::DataView);
        self.guard(is_direct, DeoptReason::WrongType);
        self.extent(view, Indexing::Uint8Array)
    }

    pub(super) fn view_length(&mut self, view: NodeId) -> NodeId {
        let (length, _) = self.view_extent(view);
        // The getter throws for a detached buffer.
        let has_bytes = self.compare_with(Comparison::Greater, length, 0);
        self.guard(has_bytes, DeoptReason::OutOfBounds);
        length
    }

    /// The first operands of a load or a store.
    fn locate_bytes(&mut self, view: NodeId, scalar: Scalar, offset: NodeId, little: Option<&NodeId>) -> [NodeId; 3] {
        let ((length, data), offset) = (self.view_extent(view), self.index_of(offset));
        let rest = self.int_constant(scalar.bytes() as i32 - 1);
        let (is_natural, end) =
            (self.compare_with(Comparison::GreaterEqual, offset, 0), self.wrapping(BinaryOp::Sub, length, rest));
        self.guard(is_natural, DeoptReason::OutOfBounds);
        let fits = self.compare_ints(Comparison::Less, offset, end);
        self.guard(fits, DeoptReason::OutOfBounds);
        let is_little = match little {
            Some(&little) => self.truthy(little, Types::BOOLEAN),
            None => self.bool_constant(false),
        };
        [data, offset, if cfg!(target_endian = "little") { self.not(is_little) } else { is_little }]
    }

    /// Guards that a value is a number that is an int32.
    pub(super) fn index_of(&mut self, value: NodeId) -> NodeId {
        if self.is(value, Types::INT) || self.repr(self.unwrapped(value)) == Repr::Double {
            return self.int(value);
        }
        let is_int = self.has_type(value, Types::INT);
        let whole = |builder: &mut Self| {
            builder.mark_cold();
            builder.expect_types(value, Types::NUMBER, DeoptReason::NotNumber);
            let double = builder.double(value, Types::NUMBER);
            builder.exact_int(double, true)
        };
        self.choose(is_int, |builder| builder.int(value), whole)
    }

    pub(super) fn view_get(&mut self, view: NodeId, scalar: Scalar, arguments: &[NodeId]) -> Option<NodeId> {
        Indexing::of_scalar(scalar).scalar()?;
        let operands = self.locate_bytes(view, scalar, *arguments.first()?, arguments.get(1));
        let number = self.emit(Op::LoadBytes(scalar), Width::Scalar(scalar).repr(), &operands);
        self.learn_range(number, Range::of_scalar(scalar));
        Some(if scalar == Scalar::Uint32 { self.emit(Op::UnsignedToDouble, Repr::Double, &[number]) } else { number })
    }

    pub(super) fn view_set(&mut self, view: NodeId, scalar: Scalar, arguments: &[NodeId]) -> Option<NodeId> {
        let (&[offset, value, ..], Some(_)) = (arguments, Indexing::of_scalar(scalar).scalar()) else { return None };
        let number = match Width::Scalar(scalar).repr() {
            Repr::Double => self.double(value, Types::NUMBER),
            _ => self.truncated(value, Types::NUMBER),
        };
        let [data, offset, is_swapped] = self.locate_bytes(view, scalar, offset, arguments.get(2));
        self.emit(Op::StoreBytes(scalar), Repr::Nothing, &[data, offset, is_swapped, number]);
        Some(self.constant(surmise_snapshot::Known::UNDEFINED))
    }
}
