//! Reading the subject, and testing a unit against a set.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{Block, InstBuilder, MemFlagsData, Value};
use surmise_regexp::ir::Direction;
use surmise_regexp::program::{Class, Encoding, Symbol, SymbolSet};

use super::lower::{Lowering, WORD};

/// A class with more ranges than this beyond Latin-1 leaves such characters to the matcher.
const MAX_WIDE_RANGES: usize = 12;
const SURROGATES: (u32, u32) = (0xD800, 0xDFFF);

type Table = [u8; Symbol::COUNT];

/// Bytes by symbol, at addresses that do not change.
#[derive(Default)]
pub(super) struct Tables {
    #[expect(clippy::vec_box, reason = "code holds their addresses")]
    tables: Vec<Box<Table>>,
    /// Eight sets share a table, a bit each. This gives the table's index.
    sets: Vec<(SymbolSet, usize)>,
}

impl Tables {
    pub fn bytes(&self) -> usize {
        self.tables.len() * size_of::<Table>()
    }

    /// Gives the table's address.
    pub fn keep(&mut self, table: Table) -> usize {
        self.tables.push(Box::new(table));
        self.tables[self.tables.len() - 1].as_ptr() as usize
    }

    /// The address of a table, and the bit that the set's members have in it.
    fn bit_of(&mut self, set: SymbolSet) -> (usize, u8) {
        let position = self.sets.iter().position(|known| known.0 == set).unwrap_or_else(|| {
            let count = self.sets.len();
            let table = if count.is_multiple_of(8) {
                self.keep([0; _]);
                self.tables.len() - 1
            } else {
                self.sets[count - 1].1
            };
            set.iter().for_each(|symbol| self.tables[table][symbol.index()] |= 1 << (count % 8));
            self.sets.push((set, table));
            count
        });
        (self.tables[self.sets[position].1].as_ptr() as usize, 1 << (position % 8))
    }
}

impl Lowering<'_> {
    pub(super) fn address(&mut self, position: Value) -> Value {
        let bytes = match self.encoding {
            Encoding::Latin1 => position,
            Encoding::Utf16 => self.out.ins().ishl_imm_u(position, 1),
        };
        self.out.ins().iadd(self.subject, bytes)
    }

    pub(super) fn unit_at(&mut self, position: Value) -> Value {
        let address = self.address(position);
        match self.encoding {
            Encoding::Latin1 => self.out.ins().uload8(WORD, MemFlagsData::trusted(), address, 0),
            Encoding::Utf16 => self.out.ins().uload16(WORD, MemFlagsData::trusted(), address, 0),
        }
    }

    /// The unit on one side of the position. Goes to `at_edge` if there is none.
    pub(super) fn adjacent(&mut self, direction: Direction, at_edge: Block) -> Value {
        let here = self.here();
        let position = if direction == Direction::Forward { here } else { self.out.ins().iadd_imm_s(here, -1) };
        let exists = self.out.ins().icmp(IntCC::UnsignedLessThan, position, self.length);
        self.require(exists, at_edge);
        self.unit_at(position)
    }

    /// The byte for a unit's symbol, in the table at this address.
    pub(super) fn look_up(&mut self, table: usize, unit: Value) -> Value {
        let (table, wide) = (self.word(table as i64), self.word(Symbol::WIDE.index() as i64));
        let symbol = if self.encoding == Encoding::Latin1 { unit } else { self.out.ins().umin(unit, wide) };
        let address = self.out.ins().iadd(table, symbol);
        self.out.ins().uload8(WORD, MemFlagsData::trusted(), address, 0)
    }

    fn is_within(&mut self, unit: Value, (first, last): (u32, u32), wanted: bool) -> Value {
        let distance = if first == 0 { unit } else { self.out.ins().iadd_imm_s(unit, -i64::from(first)) };
        let condition = if wanted { IntCC::UnsignedLessThanOrEqual } else { IntCC::UnsignedGreaterThan };
        self.out.ins().icmp_imm_u(condition, distance, i64::from(last - first))
    }

    /// The units of this encoding whose symbols are in the set, if they are one range.
    fn sole_range(&self, set: SymbolSet) -> Option<(u32, u32)> {
        let last_symbol = if self.encoding == Encoding::Latin1 { u8::MAX.into() } else { Symbol::WIDE.index() };
        let members: Vec<usize> = set.iter().map(Symbol::index).filter(|&symbol| symbol <= last_symbol).collect();
        let (&first, &last) =
            members.first().zip(members.last()).filter(|(first, last)| *last - *first + 1 == members.len())?;
        Some((first as u32, if last == Symbol::WIDE.index() { u16::MAX.into() } else { last as u32 }))
    }

    fn require_symbol(&mut self, unit: Value, set: SymbolSet, otherwise: Block) {
        let is_member = match (self.sole_range(set), self.sole_range(set.complement())) {
            (Some(range), _) => self.is_within(unit, range, true),
            (None, Some(range)) => self.is_within(unit, range, false),
            (None, None) => {
                let (table, bit) = self.tables.bit_of(set);
                let bits = self.look_up(table, unit);
                self.out.ins().band_imm_u(bits, i64::from(bit))
            }
        };
        self.require(is_member, otherwise);
    }

    /// Goes on if the symbol at the position, which may be the end, is in the set.
    pub(super) fn require_next(&mut self, set: SymbolSet, otherwise: Block) {
        if set != SymbolSet::ALL {
            let next = self.out.create_block();
            let unit = self.adjacent(Direction::Forward, if set.contains(Symbol::END) { next } else { otherwise });
            self.require_symbol(unit, set, otherwise);
            self.jump(next);
            self.out.switch_to_block(next);
        }
    }

    pub(super) fn require_member(&mut self, unit: Value, class: &Class, otherwise: Block) {
        let (first_wide, last_unit) = (Symbol::WIDE.index() as u32, u32::from(u16::MAX));
        let wide = class.wide.ranges().iter().filter(|range| range.1 >= first_wide && range.0 <= last_unit);
        let wide: Vec<(u32, u32)> = wide.map(|range| (range.0.max(first_wide), range.1.min(last_unit))).collect();
        let symbols_suffice =
            !class.symbols.contains(Symbol::WIDE) || (wide == [(first_wide, last_unit)] && !class.pairs);
        if self.encoding == Encoding::Latin1 || symbols_suffice {
            return self.require_symbol(unit, class.symbols, otherwise);
        }
        let [beyond, member] = [(); 2].map(|()| self.out.create_block());
        let is_narrow = self.is_within(unit, (0, u8::MAX.into()), true);
        self.require(is_narrow, beyond);
        self.require_symbol(unit, class.symbols, otherwise);
        self.jump(member);

        self.out.switch_to_block(beyond);
        if class.pairs {
            let is_whole = self.is_within(unit, SURROGATES, false);
            self.require(is_whole, self.decline);
        }
        for &range in wide.iter().take(MAX_WIDE_RANGES) {
            let is_outside = self.is_within(unit, range, false);
            self.require(is_outside, member);
        }
        self.jump(if wide.len() > MAX_WIDE_RANGES { self.decline } else { otherwise });
        self.out.switch_to_block(member);
    }
}
