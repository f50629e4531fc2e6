//! The loop over the positions at which a match may start, a vector of units at a time.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{Block, InstBuilder, MemFlagsData, Value, types};
use surmise_regexp::ir::UNBOUNDED;
use surmise_regexp::program::{Encoding, Prefilter, Symbol, SymbolSet};

use super::NO_MATCH;
use super::lower::{Lowering, WORD};

const LANES: usize = 16;
/// How many offsets of a match the scan looks at.
const MAX_OFFSETS: usize = 3;

/// A byte is a member if the entries for its two halves share a bit. Bytes beyond ASCII may pass wrongly.
fn nibble_tables(bytes: impl Iterator<Item = u8>) -> [[u8; LANES]; 2] {
    let [mut low, mut high] = [[0; LANES]; 2];
    for byte in bytes {
        let bit = 1 << (byte >> 4 & 7);
        low[usize::from(byte & 15)] |= bit;
        high[usize::from(byte >> 4)] = bit;
    }
    [low, high]
}

impl Lowering<'_> {
    pub(super) fn vector(&mut self, bytes: [u8; LANES]) -> Value {
        let constant = self.out.func.dfg.constants.insert(bytes.as_slice().into());
        self.out.ins().vconst(types::I8X16, constant)
    }

    /// Sixteen units as bytes. One that does not fit becomes 0 or 255.
    pub(super) fn bytes_at(&mut self, position: Value, offset: usize) -> Value {
        let (address, flags) = (self.address(position), MemFlagsData::new().with_notrap());
        if self.encoding == Encoding::Latin1 {
            return self.out.ins().load(types::I8X16, flags, address, offset as i32);
        }
        let [low, high] =
            [0, LANES].map(|half| self.out.ins().load(types::I16X8, flags, address, (2 * offset + half) as i32));
        self.out.ins().unarrow(low, high)
    }

    /// Lanes that are all ones where the byte cannot stand for a member.
    fn lanes_outside(&mut self, bytes: Value, set: SymbolSet) -> Value {
        let narrowed =
            [0, u8::MAX].into_iter().filter(|_| self.encoding == Encoding::Utf16 && set.contains(Symbol::WIDE));
        let members: Vec<u8> = set.iter().filter_map(|symbol| symbol.index().try_into().ok()).chain(narrowed).collect();
        if let [only] = members[..] {
            let only = self.vector([only; LANES]);
            return self.out.ins().icmp(IntCC::NotEqual, bytes, only);
        }
        let [low, high] = nibble_tables(members.into_iter()).map(|table| self.vector(table));
        let [mask, zero] = [15, 0].map(|byte| self.vector([byte; LANES]));
        let (low_half, high_half) = (self.out.ins().band(bytes, mask), self.out.ins().ushr_imm_u(bytes, 4));
        let (low, high) = (self.out.ins().swizzle(low, low_half), self.out.ins().swizzle(high, high_half));
        let shared = self.out.ins().band(low, high);
        self.out.ins().icmp(IntCC::Equal, shared, zero)
    }

    fn require_candidate(&mut self, position: Value, last: Value, otherwise: Block) {
        let is_allowed = self.out.ins().icmp(IntCC::UnsignedLessThanOrEqual, position, last);
        self.require(is_allowed, otherwise);
    }

    /// Goes from the position to `attempt` at each candidate up to `last`. Gives the block for a failed attempt.
    pub(super) fn scan(&mut self, prefilter: &Prefilter, last: Value, attempt: Block) -> Block {
        let [failed, each, single, skip, chosen, none] = [(); 6].map(|()| self.out.create_block());
        let first = self.here();
        self.out.def_var(self.origin, first);
        let has_choice = self.out.ins().icmp(IntCC::NotEqual, first, last);
        self.require(has_choice, chosen);
        if prefilter.has_anchored_path {
            self.require(first, chosen);
        }
        self.jump(each);

        self.out.switch_to_block(failed);
        let origin = self.out.use_var(self.origin);
        self.move_to(origin);
        let has_more = self.out.ins().icmp(IntCC::UnsignedLessThan, origin, last);
        self.require(has_more, none);
        if let Some(class) = &prefilter.hopeless_run {
            self.span(class, 0, UNBOUNDED);
        }
        self.jump(skip);

        self.out.switch_to_block(skip);
        self.advance(1);
        self.jump(each);

        self.out.switch_to_block(each);
        let (position, offsets) = (self.here(), prefilter.telling_offsets(MAX_OFFSETS));
        self.require_candidate(position, last, none);
        if offsets.iter().any(|offset| offset.1 == SymbolSet::NONE) {
            self.jump(none);
        } else if offsets.is_empty() {
            self.jump(single);
        } else {
            self.scan_vector(&offsets, last, [each, single, chosen, none]);
        }

        self.out.switch_to_block(single);
        if offsets.is_empty() {
            let position = self.here();
            self.out.def_var(self.origin, position);
            self.poll();
        }
        self.require_next(prefilter.entry, skip);
        self.jump(chosen);

        self.out.switch_to_block(chosen);
        let position = self.here();
        self.out.def_var(self.origin, position);
        self.start_stack();
        self.jump(attempt);

        self.out.switch_to_block(none);
        self.finish_with(NO_MATCH);
        failed
    }

    fn scan_vector(&mut self, offsets: &[(usize, SymbolSet)], last: Value, [each, single, chosen, none]: [Block; 4]) {
        let (position, clear) = (self.here(), self.out.create_block());
        let reach = LANES + offsets.iter().map(|offset| offset.0).max().unwrap_or(0);
        let end = self.out.ins().iadd_imm_u(position, reach as i64);
        let fits = self.out.ins().icmp(IntCC::UnsignedLessThanOrEqual, end, self.length);
        self.require(fits, single);
        let mut outside = None;
        for &(offset, set) in offsets {
            let bytes = self.bytes_at(position, offset);
            let lanes = self.lanes_outside(bytes, set);
            outside = Some(outside.map_or(lanes, |earlier| self.out.ins().bor(earlier, lanes)));
        }
        let misses = self.out.ins().vhigh_bits(types::I32, outside.expect("there is an offset"));
        let hits = self.out.ins().bxor_imm_u(misses, i64::from(u16::MAX));
        self.require(hits, clear);
        let distance = self.out.ins().ctz(hits);
        let distance = self.out.ins().uextend(WORD, distance);
        let found = self.out.ins().iadd(position, distance);
        self.move_to(found);
        self.require_candidate(found, last, none);
        self.jump(chosen);

        self.out.switch_to_block(clear);
        self.out.def_var(self.origin, position);
        self.poll();
        self.advance(LANES as i64);
        self.jump(each);
    }
}
