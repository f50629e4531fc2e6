//! Numbers at any byte of a buffer, in either byte order.

use cranelift_codegen::ir::{self, InstBuilder, MemFlagsData, types};
use surmise_runtime::Scalar;

use super::Lowering;
use crate::ir::*;

fn bits_type(scalar: Scalar) -> ir::Type {
    ir::Type::int_with_byte_size(scalar.bytes() as u16).expect("scalars have the sizes of integers")
}

fn unaligned() -> MemFlagsData {
    MemFlagsData::new().with_notrap()
}

impl Lowering<'_> {
    fn byte_address(&mut self, inputs: &[NodeId]) -> ir::Value {
        let (data, offset) = (self.value(inputs[0]), self.value(inputs[1]));
        self.indexed(data, offset, 1)
    }

    fn reordered(&mut self, scalar: Scalar, bits: ir::Value, is_swapped: NodeId) -> ir::Value {
        let op = self.graph[is_swapped].op;
        if scalar.bytes() == 1 || op == Op::BoolConstant(false) {
            return bits;
        }
        let swapped = self.out.ins().bswap(bits);
        if op == Op::BoolConstant(true) {
            return swapped;
        }
        let is_swapped = self.value(is_swapped);
        self.out.ins().select(is_swapped, swapped, bits)
    }

    pub(super) fn load_bytes(&mut self, scalar: Scalar, inputs: &[NodeId]) -> ir::Value {
        let address = self.byte_address(inputs);
        let bits = self.out.ins().load(bits_type(scalar), unaligned(), address, 0);
        let bits = self.reordered(scalar, bits, inputs[2]);
        match scalar {
            Scalar::Int8 | Scalar::Int16 => self.out.ins().sextend(types::I32, bits),
            Scalar::Uint8 | Scalar::Uint8Clamped | Scalar::Uint16 => self.out.ins().uextend(types::I32, bits),
            Scalar::Int32 | Scalar::Uint32 => bits,
            Scalar::Float64 => self.out.ins().bitcast(types::F64, MemFlagsData::new(), bits),
            Scalar::Float32 => {
                let single = self.out.ins().bitcast(types::F32, MemFlagsData::new(), bits);
                self.out.ins().fpromote(types::F64, single)
            }
            Scalar::Float16 | Scalar::BigInt64 | Scalar::BigUint64 => unreachable!("not open to direct access"),
        }
    }

    pub(super) fn store_bytes(&mut self, scalar: Scalar, inputs: &[NodeId]) {
        let (address, mut number) = (self.byte_address(inputs), self.value(inputs[3]));
        if scalar == Scalar::Float32 {
            number = self.out.ins().fdemote(types::F32, number);
        }
        if matches!(scalar, Scalar::Float32 | Scalar::Float64) {
            number = self.out.ins().bitcast(bits_type(scalar), MemFlagsData::new(), number);
        } else if scalar.bytes() < size_of::<i32>() {
            number = self.out.ins().ireduce(bits_type(scalar), number);
        }
        let bits = self.reordered(scalar, number, inputs[2]);
        self.out.ins().store(unaligned(), bits, address, 0);
    }
}
