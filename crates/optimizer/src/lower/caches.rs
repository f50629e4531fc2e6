//! The lookups of megamorphic sites, written out in machine code.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self, InstBuilder, MemFlagsData, types};
use surmise_feedback::{Action, Entry, SharedCache, SlotTable};
use surmise_runtime::{Types, Value, layout};

use super::{Lowering, WORD};

/// Where a field of an entry is in its line.
fn field(offset: usize) -> i32 {
    (SharedCache::ENTRY_OFFSET + offset) as i32
}

impl Lowering<'_> {
    /// Ids beyond the table all read its entry for no shape, which is zero.
    pub(super) fn find_slot(&mut self, table: usize, shape: ir::Value) -> ir::Value {
        let is_beyond = self.out.ins().icmp_imm_u(IntCC::UnsignedGreaterThanOrEqual, shape, SlotTable::SHAPES as i64);
        let shape = self.unless_rarely(shape, is_beyond, |lowering| lowering.out.ins().iconst(types::I32, 0));
        let table = self.word(table as u64);
        let address = self.indexed(table, shape, size_of::<u16>());
        self.out.ins().uload16(types::I32, MemFlagsData::trusted(), address, 0)
    }

    pub(super) fn slot_address(&mut self, object: ir::Value, entry: ir::Value) -> ir::Value {
        let (slots, is_outer) = (self.read(WORD, object, layout::SLOTS), self.out.ins().band_imm_u(entry, 1));
        let outer = self.out.ins().iadd_imm_s(slots, -1);
        let base = self.out.ins().select(is_outer, outer, object);
        self.indexed(base, entry, 1)
    }

    /// [`SharedCache::find`] and [`Entry::load`], for a slot of the receiver or of a prototype, or an absent name.
    pub(super) fn probe_cache(&mut self, object: ir::Value, key: ir::Value) -> ir::Value {
        let ([miss, inherited, other], (fetch, holder), (done, result)) =
            ([(); 3].map(|()| self.out.create_block()), self.join_block(WORD), self.join_block(WORD));
        let line = self.find_line(self.graph.addresses.load_cache, object, key, miss);
        let action = self.read_byte(line, field(offset_of!(Entry, action)));
        let is_other = self.out.ins().icmp_imm_u(IntCC::NotEqual, action, Action::Load as i64);
        self.out.ins().brif(is_other, inherited, &[], fetch, &[object.into()]);

        let was_cold = std::mem::replace(&mut self.is_cold, true);
        self.switch_to(inherited);
        let is_inherited = self.out.ins().icmp_imm_u(IntCC::Equal, action, Action::LoadInherited as i64);
        self.require(is_inherited, other);
        self.require_chain(line, miss);
        let prototype = self.read(WORD, line, field(Entry::HOLDER_OFFSET));
        self.jump_with(fetch, prototype);

        self.switch_to(other);
        let is_absent = self.out.ins().icmp_imm_u(IntCC::Equal, action, Action::Absent as i64);
        self.require(is_absent, miss);
        // An object without a prototype has no chain to check, and is left to the runtime.
        let chain = self.read(WORD, line, field(Entry::CHAIN_OFFSET));
        self.require(chain, miss);
        self.require_chain(line, miss);
        let undefined = self.word(Value::UNDEFINED.bits());
        self.jump_with(done, undefined);

        self.is_cold = was_cold;

        self.switch_to(fetch);
        let address = self.entry_address(holder, line);
        let value = self.read(WORD, address, 0);
        self.jump_with(done, value);

        self.in_cold_block(miss, |lowering| {
            let hole = lowering.word(Value::HOLE.bits());
            lowering.jump_with(done, hole);
        });
        self.switch_to(done);
        result
    }

    /// [`SharedCache::find`], for a store that overwrites a slot. Gives the slot's address.
    pub(super) fn probe_store(&mut self, object: ir::Value, key: ir::Value, stored: ir::Value) -> ir::Value {
        let (miss, (done, result)) = (self.out.create_block(), self.join_block(WORD));
        let line = self.find_line(self.graph.addresses.store_cache, object, key, miss);
        let action = self.read_byte(line, field(offset_of!(Entry, action)));
        let replaces = self.out.ins().icmp_imm_u(IntCC::Equal, action, Action::Replace as i64);
        self.require(replaces, miss);
        let accepts = self.read_byte(line, field(offset_of!(Entry, accepts)));
        let refused = self.out.ins().band_not(stored, accepts);
        self.leave_if(refused, miss);
        let address = self.entry_address(object, line);
        self.jump_with(done, address);
        self.switch_to(miss);
        let nowhere = self.word(0);
        self.jump_with(done, nowhere);
        self.switch_to(done);
        result
    }

    /// The line for the value's shape and the key, in the cache at this address.
    fn find_line(&mut self, cache: usize, object: ir::Value, key: ir::Value, miss: ir::Block) -> ir::Value {
        let is_cell = self.has_immediate_type(object, Types::CELL);
        self.require(is_cell, miss);
        let hash = match self.constant_bits(key) {
            Some(bits) => self.out.ins().iconst(types::I32, i64::from(SharedCache::key_hash(bits))),
            None => {
                let (low, multiplier) = (
                    self.out.ins().ireduce(types::I32, key),
                    self.out.ins().iconst(types::I32, i64::from(SharedCache::KEY_MULTIPLIER)),
                );
                let product = self.out.ins().imul(low, multiplier);
                self.out.ins().ushr_imm_u(product, i64::from(SharedCache::KEY_SHIFT))
            }
        };
        let shape = self.read(types::I32, object, layout::SHAPE);
        let sum = self.out.ins().iadd(shape, hash);
        let index = self.out.ins().band_imm_u(sum, SharedCache::LINES as i64 - 1);
        let offset = self.out.ins().imul_imm_u(index, SharedCache::LINE_BYTES as i64);
        let lines = self.word(cache as u64);
        let line = self.indexed(lines, offset, 1);
        for (expected, ty, at) in
            [(key, WORD, SharedCache::KEY_OFFSET as i32), (shape, types::I32, field(offset_of!(Entry, shape)))]
        {
            let actual = self.read(ty, line, at);
            let matches = self.out.ins().icmp(IntCC::Equal, expected, actual);
            self.require(matches, miss);
        }
        line
    }

    fn require_chain(&mut self, line: ir::Value, miss: ir::Block) {
        let chain = self.read(WORD, line, field(Entry::CHAIN_OFFSET));
        let (now, then) =
            (self.read(types::I32, chain, 0), self.read(types::I32, line, field(offset_of!(Entry, epoch))));
        let holds = self.out.ins().icmp(IntCC::Equal, now, then);
        self.require(holds, miss);
    }

    /// An in-object slot is a byte offset, and any other the complement of an index.
    fn entry_address(&mut self, holder: ir::Value, line: ir::Value) -> ir::Value {
        let slot = self.read(types::I32, line, field(offset_of!(Entry, slot)));
        let (slots, index) = (self.read(WORD, holder, layout::SLOTS), self.out.ins().bnot(slot));
        let (inside, outside) = (self.indexed(holder, slot, 1), self.indexed(slots, index, size_of::<Value>()));
        let is_outside = self.out.ins().icmp_imm_s(IntCC::SignedLessThan, slot, 0);
        self.out.ins().select(is_outside, outside, inside)
    }

    fn constant_bits(&self, value: ir::Value) -> Option<u64> {
        let dfg = &self.out.func.dfg;
        match dfg.insts[dfg.value_def(value).inst()?] {
            ir::InstructionData::UnaryImm { opcode: ir::Opcode::Iconst, imm } => Some(imm.bits() as u64),
            _ => None,
        }
    }
}
