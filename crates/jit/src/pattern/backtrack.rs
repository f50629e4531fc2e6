//! Registers, and the stack of what to undo or try when a path fails.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{Block, InstBuilder, MemFlagsData, Value};
use surmise_regexp::program::{Register, Stack};

use super::lower::{Lowering, WORD};

/// A kind, and two words that go with it.
const FRAME_WORDS: usize = 3;
const FRAME_BYTES: i64 = (FRAME_WORDS * size_of::<u32>()) as i64;

/// The kinds of frame. Each choice in the pattern has one of its own, after these.
const BOTTOM: i64 = 0;
/// Holds a register's offset and its old value.
const RESTORE: i64 = 1;
/// A choice within a lookaround that is over.
const CANCELLED: i64 = 2;
const FIRST_CHOICE: i64 = 3;

fn offset(word: usize) -> i32 {
    (word * size_of::<u32>()) as i32
}

impl Lowering<'_> {
    fn read_word(&mut self, base: Value, word: usize) -> Value {
        self.out.ins().uload32(MemFlagsData::trusted(), base, offset(word))
    }

    fn write_word(&mut self, value: Value, base: Value, word: usize) {
        self.out.ins().istore32(MemFlagsData::trusted(), value, base, offset(word));
    }

    pub(super) fn get(&mut self, register: Register) -> Value {
        self.read_word(self.registers, register.index())
    }

    pub(super) fn set(&mut self, register: Register, value: Value) {
        self.write_word(value, self.registers, register.index());
    }

    pub(super) fn set_undoably(&mut self, register: Register, value: Value) {
        let words = [self.word(offset(register.index()).into()), self.get(register)];
        self.push(RESTORE, &words);
        self.set(register, value);
    }

    pub(super) fn start_stack(&mut self) {
        self.write_frame(self.stack, BOTTOM, &[]);
    }

    fn write_frame(&mut self, frame: Value, kind: i64, words: &[Value]) {
        let kind = self.word(kind);
        for (index, &word) in [kind].iter().chain(words).enumerate() {
            self.write_word(word, frame, index);
        }
        let top = self.out.ins().iadd_imm_s(frame, FRAME_BYTES);
        self.out.def_var(self.top, top);
    }

    pub(super) fn push(&mut self, kind: i64, words: &[Value]) {
        let top = self.out.use_var(self.top);
        let last = self.out.ins().iadd_imm_s(self.stack, size_of::<Stack>() as i64 - FRAME_BYTES);
        let has_room = self.out.ins().icmp(IntCC::UnsignedLessThanOrEqual, top, last);
        self.require(has_room, self.decline);
        self.write_frame(top, kind, words);
    }

    /// A block at which to resume, and the kind of frame that leads there.
    pub(super) fn new_choice(&mut self) -> (Block, i64) {
        let block = self.out.create_block();
        self.resumers.push(block);
        (block, FIRST_CHOICE + self.resumers.len() as i64 - 1)
    }

    /// The words of the frame that is being resumed.
    pub(super) fn popped(&mut self) -> [Value; 2] {
        let frame = self.out.use_var(self.top);
        [1, 2].map(|word| self.read_word(frame, word))
    }

    pub(super) fn poll(&mut self) {
        let address = self.word(self.interrupt as i64);
        let word = self.out.ins().load(WORD, MemFlagsData::trusted(), address, 0);
        let is_clear = self.out.ins().icmp_imm_s(IntCC::NotEqual, word, -1);
        self.require(is_clear, self.decline);
    }

    /// Fills in the block for a path that has failed. With no choice left, it goes to `bottom`.
    pub(super) fn backtrack(&mut self, bottom: Block) {
        let restore = self.out.create_block();
        self.out.switch_to_block(self.fail);
        self.poll();
        let top = self.out.use_var(self.top);
        let frame = self.out.ins().iadd_imm_s(top, -FRAME_BYTES);
        self.out.def_var(self.top, frame);
        let kind = self.read_word(frame, 0);
        self.require(kind, bottom);
        self.branch_by_table(kind, &[&[bottom, restore, self.fail], &self.resumers[..]].concat());

        self.out.switch_to_block(restore);
        let [register, value] = self.popped();
        let address = self.out.ins().iadd(self.registers, register);
        self.write_word(value, address, 0);
        self.jump(self.fail);
    }

    pub(super) fn note_height(&mut self, height: Register) {
        let top = self.out.use_var(self.top);
        let bytes = self.out.ins().isub(top, self.stack);
        self.set(height, bytes);
    }

    /// Cancels the choices above a noted height. What undoes registers stays.
    pub(super) fn cancel_choices(&mut self, height: Register) {
        let (top, bytes, [each, done]) =
            (self.out.use_var(self.top), self.get(height), [(); 2].map(|()| self.out.create_block()));
        let (first, frame) = (self.out.ins().iadd(self.stack, bytes), self.out.append_block_param(each, WORD));
        self.out.ins().jump(each, &[first.into()]);
        self.out.switch_to_block(each);
        let is_inside = self.out.ins().icmp(IntCC::UnsignedLessThan, frame, top);
        self.require(is_inside, done);
        let (kind, cancelled) = (self.read_word(frame, 0), self.word(CANCELLED));
        let kind = self.out.ins().umin(kind, cancelled);
        self.write_word(kind, frame, 0);
        let next = self.out.ins().iadd_imm_s(frame, FRAME_BYTES);
        self.out.ins().jump(each, &[next.into()]);
        self.out.switch_to_block(done);
    }
}
