//! Loads, stores, allocation, and the walks that are written out in machine code.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self, InstBuilder, MemFlagsData, types};
use surmise_gc::{Bump, SizeClass};
use surmise_runtime::helpers::Helper;
use surmise_runtime::{Kind, Scalar, Types, Value, layout};

use super::{Lowering, WORD};
use crate::ir::*;
use crate::place::{Place, Width};

impl Lowering<'_> {
    pub(super) fn indexed(&mut self, base: ir::Value, index: ir::Value, bytes: usize) -> ir::Value {
        let wide = self.out.ins().uextend(WORD, index);
        let scaled = if bytes == 1 { wide } else { self.out.ins().ishl_imm_u(wide, i64::from(bytes.ilog2())) };
        self.out.ins().iadd(base, scaled)
    }

    fn address(&mut self, place: Place, base: NodeId, index: Option<&NodeId>) -> ir::Value {
        let base = self.value(base);
        let Some(&index) = index else { return base };
        let index = self.value(index);
        self.indexed(base, index, place.width.bytes())
    }

    pub(super) fn load(&mut self, place: Place, inputs: &[NodeId]) -> ir::Value {
        let (address, flags, offset) =
            (self.address(place, inputs[0], inputs.get(1)), MemFlagsData::trusted(), place.offset);
        let Width::Scalar(scalar) = place.width else { return self.read(WORD, address, offset) };
        match scalar {
            Scalar::Int8 => self.out.ins().sload8(types::I32, flags, address, offset),
            Scalar::Uint8 | Scalar::Uint8Clamped => self.read_byte(address, offset),
            Scalar::Int16 => self.out.ins().sload16(types::I32, flags, address, offset),
            Scalar::Uint16 => self.out.ins().uload16(types::I32, flags, address, offset),
            Scalar::Int32 | Scalar::Uint32 => self.read(types::I32, address, offset),
            Scalar::Float64 => self.read(types::F64, address, offset),
            Scalar::Float32 => {
                let single = self.read(types::F32, address, offset);
                self.out.ins().fpromote(types::F64, single)
            }
            Scalar::Float16 | Scalar::BigInt64 | Scalar::BigUint64 => unreachable!("not open to direct access"),
        }
    }

    pub(super) fn store(&mut self, place: Place, barrier: Barrier, inputs: &[NodeId]) {
        let (address, value) = (self.address(place, inputs[1], inputs.get(3)), self.value(inputs[2]));
        match (place.width, place.width.bytes()) {
            (_, 1) => _ = self.out.ins().istore8(MemFlagsData::trusted(), value, address, place.offset),
            (_, 2) => _ = self.out.ins().istore16(MemFlagsData::trusted(), value, address, place.offset),
            (Width::Scalar(Scalar::Float32), _) => {
                let single = self.out.ins().fdemote(types::F32, value);
                self.write(single, address, place.offset);
            }
            _ => self.write(value, address, place.offset),
        }
        if barrier == Barrier::None {
            return;
        }
        let (owner, done, slow) = (self.value(inputs[0]), self.out.create_block(), self.out.create_block());
        let age = self.read_byte(owner, layout::AGE);
        let is_old = self.out.ins().icmp_imm_u(IntCC::Equal, age, i64::from(layout::OLD));
        self.out.ins().brif(is_old, slow, &[], done, &[]);
        self.in_cold_block(slow, |lowering| {
            if barrier != Barrier::Always {
                let is_cell = lowering.has_immediate_type(value, Types::CELL);
                lowering.require(is_cell, done);
            }
            if barrier != Barrier::Slot {
                lowering.helper(Helper::RememberCell, &[owner]);
            } else {
                // A small owner is remembered whatever the value's age, so that its next store skips all this.
                let slot = lowering.out.ins().iadd_imm_s(address, i64::from(place.offset));
                lowering.skip_if_large_and_old(owner, value, done);
                lowering.helper(Helper::RememberSlot, &[owner, slot]);
            }
            lowering.out.ins().jump(done, &[]);
        });
        self.switch_to(done);
    }

    fn skip_if_large_and_old(&mut self, owner: ir::Value, value: ir::Value, done: ir::Block) {
        let (age, remember) = (self.read_byte(value, layout::AGE), self.out.create_block());
        self.require(age, remember);
        let vm = self.vm();
        let is_marking = self.read_byte(vm, layout::STORE_IS_MARKING);
        self.leave_if(is_marking, remember);
        for storage in [layout::ELEMENTS, layout::SLOTS] {
            let storage = self.read(WORD, owner, storage);
            let capacity = self.read(types::I32, storage, layout::CAPACITY);
            let is_large =
                self.out.ins().icmp_imm_u(IntCC::UnsignedGreaterThan, capacity, layout::LARGE_CAPACITY as i64);
            self.leave_if(is_large, done);
        }
        self.out.ins().jump(remember, &[]);
        self.switch_to(remember);
    }

    pub(super) fn allocate(&mut self, header: u64, bias: u8, words: &[NodeId]) -> ir::Value {
        let bytes = (1 + words.len()) * size_of::<u64>();
        let ask_heap = |lowering: &mut Self| {
            let bytes = lowering.word(bytes as u64);
            lowering.helper(Helper::Allocate, &[bytes])
        };
        let cell = match SizeClass::of(bytes) {
            None => ask_heap(self),
            Some(class) => {
                let [cursor, limit] = [offset_of!(Bump, cursor), offset_of!(Bump, limit)]
                    .map(|field| layout::STORE_HEAP + (class.bump_offset() + field) as i32);
                let (slow, (done, cell)) = (self.out.create_block(), self.join_block(WORD));
                let vm = self.vm();
                let start = self.read(WORD, vm, cursor);
                let (end, limit) = (self.out.ins().iadd_imm_u(start, class.bytes() as i64), self.read(WORD, vm, limit));
                let fits = self.out.ins().icmp(IntCC::UnsignedLessThanOrEqual, end, limit);
                self.require(fits, slow);
                self.write(end, vm, cursor);
                self.jump_with(done, start);
                self.in_cold_block(slow, |lowering| {
                    let fresh = ask_heap(lowering);
                    lowering.jump_with(done, fresh);
                });
                self.switch_to(done);
                cell
            }
        };
        let header = self.word(header);
        self.write(header, cell, 0);
        for (index, &word) in words.iter().enumerate() {
            // The heap hands out zeroes.
            if !matches!(self.graph[word].op, Op::Constant(surmise_snapshot::Known::HOLE) | Op::WordConstant(0)) {
                let value = self.value(word);
                self.write(value, cell, ((1 + index) * size_of::<u64>()) as i32);
            }
        }
        if bias == 0 { cell } else { self.out.ins().iadd_imm_u(cell, i64::from(bias)) }
    }

    pub(super) fn code_unit(&mut self, string: ir::Value, index: ir::Value) -> ir::Value {
        let data = self.read(WORD, string, layout::STRING_DATA);
        let is_rope = self.out.ins().icmp_imm_u(IntCC::Equal, data, 0);
        let data = self.unless_rarely(data, is_rope, |lowering| {
            lowering.helper(Helper::Flatten, &[string]);
            lowering.read(WORD, string, layout::STRING_DATA)
        });
        let (flags, wide, (done, unit)) =
            (self.read_byte(string, layout::STRING_FLAGS), self.out.create_block(), self.join_block(types::I32));
        let is_wide = self.out.ins().band_imm_u(flags, i64::from(layout::STRING_IS_WIDE));
        self.leave_if(is_wide, wide);
        let address = self.indexed(data, index, 1);
        let narrow_unit = self.read_byte(address, 0);
        self.jump_with(done, narrow_unit);
        self.in_cold_block(wide, |lowering| {
            let address = lowering.indexed(data, index, 2);
            let wide_unit = lowering.out.ins().uload16(types::I32, MemFlagsData::trusted(), address, 0);
            lowering.jump_with(done, wide_unit);
        });
        self.switch_to(done);
        unit
    }

    pub(super) fn unit_string(&mut self, unit: ir::Value) -> ir::Value {
        let (slow, (done, string)) = (self.out.create_block(), self.join_block(WORD));
        let is_narrow = self.out.ins().icmp_imm_u(IntCC::UnsignedLessThanOrEqual, unit, i64::from(u8::MAX));
        self.require(is_narrow, slow);
        let vm = self.vm();
        let address = self.indexed(vm, unit, size_of::<Value>());
        let kept = self.read(WORD, address, layout::STORE_UNIT_STRINGS);
        self.out.ins().brif(kept, done, &[kept.into()], slow, &[]);
        self.in_cold_block(slow, |lowering| {
            let unit = lowering.out.ins().uextend(WORD, unit);
            let made = lowering.helper(Helper::UnitString, &[unit]);
            lowering.jump_with(done, made);
        });
        self.switch_to(done);
        string
    }

    pub(super) fn shape(&mut self, id: ir::Value) -> ir::Value {
        let shapes = self.read_vm(layout::STORE_SHAPES);
        let address = self.indexed(shapes, id, size_of::<usize>());
        self.read(WORD, address, 0)
    }

    pub(super) fn find_prototype(&mut self, object: ir::Value, prototype: ir::Value) -> ir::Value {
        /// A longer chain is left to the runtime, which can be interrupted.
        const MAX_STEPS: i64 = 1024;
        let ((step, member), (done, answer)) = (self.join_block(WORD), self.join_block(types::I32));
        let (steps_left, steps) =
            (self.out.append_block_param(step, types::I32), self.out.ins().iconst(types::I32, MAX_STEPS));
        self.out.ins().jump(step, &[object.into(), steps.into()]);
        self.switch_to(step);
        let answer_if = |lowering: &mut Self, test: ir::Value, answer: i64| {
            let (answer, next) = (lowering.out.ins().iconst(types::I32, answer), lowering.out.create_block());
            lowering.out.ins().brif(test, done, &[answer.into()], next, &[]);
            lowering.switch_to(next);
        };
        let id = self.read(types::I32, member, layout::SHAPE);
        let shape = self.shape(id);
        let next = self.read(WORD, shape, layout::SHAPE_PROTOTYPE);
        let found = self.out.ins().icmp(IntCC::Equal, next, prototype);
        answer_if(self, found, 1);
        let ([end, further, too_long], steps_left) =
            ([(); 3].map(|()| self.out.create_block()), self.out.ins().iadd_imm_s(steps_left, -1));
        self.out.ins().brif(next, further, &[], end, &[]);
        self.switch_to(further);
        self.out.ins().brif(steps_left, step, &[next.into(), steps_left.into()], too_long, &[]);
        self.in_cold_block(too_long, |lowering| {
            let unknown = lowering.out.ins().iconst(types::I32, 2);
            lowering.jump_with(done, unknown);
        });
        self.switch_to(end);
        // A proxy's shape has no prototype, so only the last member can be one.
        let kind = self.read_byte(member, layout::KIND);
        let distance = self.out.ins().iadd_imm_s(kind, -(Kind::Proxy as i64));
        let is_proxy = self.out.ins().icmp_imm_u(
            IntCC::UnsignedLessThanOrEqual,
            distance,
            Kind::CallableProxy as i64 - Kind::Proxy as i64,
        );
        answer_if(self, is_proxy, 2);
        let absent = self.out.ins().iconst(types::I32, 0);
        self.jump_with(done, absent);
        self.switch_to(done);
        answer
    }
}
