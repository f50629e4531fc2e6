//! What each node becomes.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self, InstBuilder, types};
use surmise_runtime::{BinaryOp, Value, layout};

use super::{Lowering, WORD};
use crate::ir::*;
use crate::place::Place;

impl Lowering<'_> {
    pub(super) fn node(&mut self, id: NodeId) -> Option<ir::Value> {
        let node = &self.graph[id];
        macro_rules! apply {
            (|$($operand:ident),*| $body:expr) => {{
                let mut inputs = node.inputs.iter();
                $(let $operand = self.value(*inputs.next().expect("an operand"));)*
                $body
            }};
        }
        Some(match node.op {
            Op::Constant(known) => self.word(known.bits()),
            Op::WordConstant(bits) => self.word(bits),
            Op::IntConstant(int) => self.out.ins().iconst(types::I32, i64::from(int as u32)),
            Op::BoolConstant(flag) => self.out.ins().iconst(types::I8, i64::from(flag)),
            Op::DoubleConstant(bits) => self.out.ins().f64const(f64::from_bits(bits)),
            Op::EntryPointer => self.entry[1],
            Op::ArgumentCount => self.entry[2],
            Op::NewTarget => self.entry[3],
            Op::Parameter(index) => self.parameter(index),
            Op::Phi | Op::Virtual => unreachable!("{:?} has no code", node.op),

            Op::BoxInt => apply!(|int| self.box_int(int)),
            Op::BoxNumber => apply!(|double| self.box_number(double)),
            Op::BoxDouble => apply!(|double| self.box_double(double)),
            Op::BoxBool => apply!(|flag| {
                let flag = self.out.ins().uextend(WORD, flag);
                self.out.ins().bor_imm_u(flag, Value::FALSE.bits() as i64)
            }),
            Op::UnboxInt => apply!(|word| self.out.ins().ireduce(types::I32, word)),
            Op::ToDouble(possible) => apply!(|value| self.convert_to_double(value, possible)),
            Op::IntToDouble => apply!(|int| self.out.ins().fcvt_from_sint(types::F64, int)),
            Op::UnsignedToDouble => apply!(|int| {
                let wide = self.out.ins().uextend(WORD, int);
                self.out.ins().fcvt_from_sint(types::F64, wide)
            }),
            Op::BoolToInt => apply!(|flag| self.out.ins().uextend(types::I32, flag)),
            Op::IntToWord => apply!(|int| self.out.ins().uextend(WORD, int)),
            Op::Truncate => apply!(|double| self.truncate(double)),
            Op::TruncateValue(possible) => apply!(|value| self.truncate_value(value, possible)),
            Op::ExactInt { zero_is_unsigned, exit } => apply!(|double| {
                let ((int, is_exact), exit) = (self.nearest_int(double, zero_is_unsigned), self.exit_block(exit));
                self.require(is_exact, exit);
                int
            }),

            Op::Int(op) => apply!(|a, b| self.wrapping(op, a, b)),
            Op::CheckedInt(op, exit) => self.checked(op, node.inputs[0], node.inputs[1], exit),
            Op::DivideBy(divisor) => apply!(|int| self.divide_by(int, divisor)),
            Op::LeadingZeros => apply!(|int| self.out.ins().clz(int)),
            Op::Double(op) => apply!(|a, b| match op {
                BinaryOp::Add => self.out.ins().fadd(a, b),
                BinaryOp::Sub => self.out.ins().fsub(a, b),
                BinaryOp::Mul => self.out.ins().fmul(a, b),
                _ => self.out.ins().fdiv(a, b),
            }),
            Op::Abs => apply!(|x| self.out.ins().fabs(x)),
            Op::Sqrt => apply!(|x| self.out.ins().sqrt(x)),
            Op::Round(Rounding::Floor) => apply!(|x| self.out.ins().floor(x)),
            Op::Round(Rounding::Ceil) => apply!(|x| self.out.ins().ceil(x)),
            Op::Round(Rounding::Trunc) => apply!(|x| self.out.ins().trunc(x)),
            Op::Round(Rounding::Single) => apply!(|x| {
                let single = self.out.ins().fdemote(types::F32, x);
                self.out.ins().fpromote(types::F64, single)
            }),
            Op::Min => apply!(|a, b| self.out.ins().fmin(a, b)),
            Op::Max => apply!(|a, b| self.out.ins().fmax(a, b)),
            Op::Math(address) => {
                let (arguments, function) = (self.operands(id), self.word(address as u64));
                self.call_address(function, &arguments, types::F64)
            }
            Op::Select => apply!(|test, then, otherwise| self.out.ins().select(test, then, otherwise)),
            Op::Offset(bytes) => apply!(|word| self.out.ins().iadd_imm_s(word, i64::from(bytes))),

            Op::CompareInts(_)
            | Op::Below
            | Op::CompareDoubles(_)
            | Op::Same
            | Op::OneOf
            | Op::HasType { .. }
            | Op::IsTruthy(_)
            | Op::StrictlyEqual(..)
            | Op::Not
            | Op::HasTrueSign => self.test_value(id),

            Op::Load(place) => self.load(place, &node.inputs),
            Op::Store(place, barrier) => {
                self.store(place, barrier, &node.inputs);
                return None;
            }
            Op::LoadBytes(scalar) => self.load_bytes(scalar, &node.inputs),
            Op::StoreBytes(scalar) => {
                self.store_bytes(scalar, &node.inputs);
                return None;
            }
            Op::ListedNames => apply!(|id| {
                let shape = self.shape(id);
                self.read(WORD, shape, layout::SHAPE_ENUMERATION)
            }),
            Op::Shortcut { address, .. } => apply!(|this, first, second| {
                let (function, vm) = (self.word(address as u64), self.vm());
                self.call_address(function, &[vm, this, first, second], WORD)
            }),
            Op::New { header, bias } => self.allocate(header, bias, &node.inputs),
            Op::CodeUnit => apply!(|string, index| self.code_unit(string, index)),
            Op::UnitString => apply!(|unit| self.unit_string(unit)),
            Op::FindPrototype => apply!(|object, prototype| self.find_prototype(object, prototype)),
            Op::FindSlot(table) => apply!(|shape| self.find_slot(table, shape)),
            Op::SlotAddress => apply!(|object, entry| self.slot_address(object, entry)),
            Op::ProbeStore => apply!(|object, key, types| self.probe_store(object, key, types)),
            Op::ProbeCache => apply!(|object, key| self.probe_cache(object, key)),

            Op::Countdown(exit) => {
                let (left, exit) = (self.decrement(self.graph.addresses.countdown), self.exit_block(exit));
                self.require(left, exit);
                return None;
            }
            Op::Guard(exit) => {
                let (next, exit) = (self.out.create_block(), self.exit_block(exit));
                self.branch(node.inputs[0], next, exit);
                self.switch_to(next);
                return None;
            }
            Op::CheckAssumptions(exit) => {
                let flag = self.word(self.graph.addresses.broken_flag as u64);
                let (is_broken, exit) = (self.read_byte(flag, 0), self.exit_block(exit));
                self.leave_if(is_broken, exit);
                return None;
            }
            Op::Propagate => {
                apply!(|result| self.propagate(result));
                return None;
            }
            Op::Poll(site, exit) => {
                self.poll(site, false, &node.inputs, exit);
                return None;
            }
            Op::Call(kind, site) => self.call(kind, site, &node.inputs),
            Op::Helper(helper, site) => {
                let arguments = self.operands(id);
                self.record_site(site);
                self.helper(helper, &arguments)
            }
            Op::Execute { instr, harmless, site } => self.execute(instr, harmless, site, &node.inputs),
            Op::Output(index) => {
                self.out.ins().stack_load(WORD, WORD, self.scratch, Place::ARGUMENT.at(index.into()).offset)
            }
        })
    }

    fn operands(&mut self, id: NodeId) -> Vec<ir::Value> {
        (0..self.graph[id].inputs.len()).map(|index| self.operand(id, index)).collect()
    }

    fn parameter(&mut self, index: u16) -> ir::Value {
        let [_, window, count, _] = self.entry;
        let (missing, (done, argument)) = (self.out.create_block(), self.join_block(WORD));
        let is_passed = self.out.ins().icmp_imm_u(IntCC::UnsignedGreaterThan, count, i64::from(index));
        self.require(is_passed, missing);
        let passed = self.read(WORD, window, Place::ARGUMENT.at(2 + i32::from(index)).offset);
        self.jump_with(done, passed);
        self.in_cold_block(missing, |lowering| {
            let undefined = lowering.word(Value::UNDEFINED.bits());
            lowering.jump_with(done, undefined);
        });
        self.switch_to(done);
        argument
    }
}
