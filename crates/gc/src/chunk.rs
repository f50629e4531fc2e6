//! A chunk is one mapping, cut into 64 blocks. The first holds the mark bitmap. Each of the others is free, holds
//! cells of one size class, or is part of a span: neighbouring blocks that hold one medium cell.

use std::ops::Range;

use crate::cell::{self, POISON};
use crate::marks::{self, BITMAP_BYTES, CHUNK_BYTES};
use crate::platform::Mapping;
use crate::size_class::SizeClass;

pub(crate) const BLOCK_BYTES: usize = BITMAP_BYTES;
pub(crate) const BLOCKS_PER_CHUNK: usize = CHUNK_BYTES / BLOCK_BYTES;
pub(crate) const LARGEST_SPAN_BYTES: usize = CHUNK_BYTES - BITMAP_BYTES;

/// One bit per block of a chunk.
type BlockSet = u64;
const USABLE_BLOCKS: BlockSet = !1;

fn block_set(first: usize, count: usize) -> BlockSet {
    ((1 << count) - 1) << first
}

#[derive(Clone, Copy)]
pub(crate) enum Usage {
    Free,
    Cells(SizeClass),
    Span { bytes: u32 },
    SpanTail { head: u8 },
}

impl Usage {
    pub(crate) fn block_count(self) -> usize {
        match self {
            Usage::Span { bytes } => (bytes as usize).div_ceil(BLOCK_BYTES),
            Usage::Free | Usage::Cells(_) | Usage::SpanTail { .. } => 1,
        }
    }
}

#[derive(Clone, Copy)]
struct Block {
    usage: Usage,
    /// How far the allocator has come since the last collection. It takes every unmarked cell that it passes, so
    /// an unmarked cell is young if it lies before this offset, and dead otherwise.
    frontier: u16,
    /// As of the last collection.
    live_bytes: u32,
}

const FREE_BLOCK: Block = Block { usage: Usage::Free, frontier: 0, live_bytes: 0 };

pub(crate) struct Chunk {
    mapping: Mapping,
    free: BlockSet,
    /// The blocks that may have physical memory behind them.
    resident: BlockSet,
    blocks: [Block; BLOCKS_PER_CHUNK],
}

impl Chunk {
    pub(crate) fn new(mapping: Mapping) -> Chunk {
        Chunk { mapping, free: USABLE_BLOCKS, resident: 0, blocks: [FREE_BLOCK; BLOCKS_PER_CHUNK] }
    }

    /// Frees every block, whatever lives in it.
    pub(crate) fn reset(&mut self) {
        for index in (0..BLOCKS_PER_CHUNK).filter(|&index| !self.is_free(index) && index > 0) {
            // SAFETY: the block is inside this chunk.
            unsafe { marks::mask(self.address(index), &[0; BLOCK_BYTES / marks::BYTES_PER_WORD]) };
        }
        (self.free, self.blocks) = (USABLE_BLOCKS, [FREE_BLOCK; BLOCKS_PER_CHUNK]);
    }

    pub(crate) fn into_mapping(self) -> Mapping {
        self.mapping
    }

    pub(crate) fn address(&self, block: usize) -> usize {
        self.mapping.base() + block * BLOCK_BYTES
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.free == USABLE_BLOCKS
    }

    pub(crate) fn is_free(&self, block: usize) -> bool {
        self.free & block_set(block, 1) != 0
    }

    pub(crate) fn live_bytes(&self, block: usize) -> usize {
        self.blocks[block].live_bytes as usize
    }

    /// The first of `count` free blocks in a row.
    pub(crate) fn find_free(&self, count: usize) -> Option<usize> {
        let starts = (1..count).fold(self.free, |starts, _| starts & (starts >> 1));
        (starts != 0).then(|| starts.trailing_zeros() as usize)
    }

    pub(crate) fn claim(&mut self, first: usize, usage: Usage) {
        let count = usage.block_count();
        let claimed = block_set(first, count);
        debug_assert_eq!(self.free & claimed, claimed);
        self.free &= !claimed;
        self.resident |= claimed;
        self.blocks[first].usage = usage;
        for tail in &mut self.blocks[first + 1..first + count] {
            tail.usage = Usage::SpanTail { head: first as u8 };
        }
    }

    /// Takes the block's next run of dead cells: at most `most` bytes, but at least one cell.
    #[inline]
    pub(crate) fn next_run(&mut self, block: usize, class: SizeClass, most: usize) -> Option<Range<usize>> {
        let (base, size) = (self.address(block), class.bytes());
        let block_end = base + BLOCK_BYTES;
        let block = &mut self.blocks[block];
        let mut start = base + usize::from(block.frontier);
        // SAFETY: the address is inside this chunk.
        while start + size <= block_end && unsafe { marks::is_set(start) } {
            start += size;
        }
        if start + size > block_end {
            return None;
        }
        let bound = block_end.min(start + most.max(size));
        // SAFETY: the range is inside this chunk.
        let mut end = unsafe { marks::next_set(start, bound) };
        if end == bound {
            end -= (end - start) % size;
        }
        block.frontier = (end - base) as u16;
        Some(start..end)
    }

    /// The cell around `address`, an address of this chunk, unless it was found dead or never allocated.
    #[inline]
    pub(crate) fn cell_containing(&self, address: usize) -> Option<usize> {
        let index = address % CHUNK_BYTES / BLOCK_BYTES;
        let block = &self.blocks[index];
        let base = self.address(index);
        match block.usage {
            Usage::Free => None,
            Usage::Cells(class) => {
                let start = address - ((address - base) as u32 % class.bytes() as u32) as usize;
                let is_whole = start + class.bytes() <= base + BLOCK_BYTES;
                // SAFETY: it is only asked of a cell that lies inside this chunk.
                let is_old = || unsafe { marks::is_set(start) || marks::was_set(start) };
                (is_whole && (start < base + usize::from(block.frontier) || is_old())).then_some(start)
            }
            Usage::Span { bytes } => (address < base + bytes as usize).then_some(base),
            Usage::SpanTail { head } => {
                let Usage::Span { bytes } = self.blocks[usize::from(head)].usage else { return None };
                let base = self.address(usize::from(head));
                (address < base + bytes as usize).then_some(base)
            }
        }
    }

    pub(crate) fn retire_marks(&mut self) {
        for index in (0..BLOCKS_PER_CHUNK).filter(|&index| self.live_bytes(index) > 0) {
            // SAFETY: the block is inside this chunk.
            unsafe { marks::retire(self.address(index), BLOCK_BYTES) };
        }
    }

    pub(crate) fn forget_former_marks(&mut self, index: usize) {
        if self.live_bytes(index) > 0 {
            let starts = if let Usage::Cells(class) = self.blocks[index].usage { class.cell_starts() } else { &[1] };
            // SAFETY: the block is inside this chunk.
            unsafe { marks::mask(self.address(index), starts) };
        }
    }

    pub(crate) fn list_marked(&self, cells: &mut Vec<usize>) {
        for (index, block) in self.blocks.iter().enumerate() {
            let size = match block.usage {
                Usage::Free | Usage::SpanTail { .. } => continue,
                Usage::Cells(class) => class.bytes(),
                Usage::Span { .. } => BLOCK_BYTES,
            };
            let (mut next, end) = (self.address(index), self.address(index + 1));
            while next < end {
                // SAFETY: the block is inside this chunk.
                let found = unsafe { marks::next_set(next, end) };
                if found == end {
                    break;
                }
                let start = found - (found - next) % size;
                cells.extend((start == found).then_some(start));
                next = start + size;
            }
        }
    }

    /// Recounts what lives in a block after marking, and frees the block if nothing does.
    pub(crate) fn sweep(&mut self, index: usize, poison: bool) {
        let base = self.address(index);
        let usage = self.blocks[index].usage;
        let (size, footprint) = match usage {
            Usage::Free | Usage::SpanTail { .. } => return,
            Usage::Cells(class) => (class.bytes(), class.bytes()),
            Usage::Span { bytes } => (bytes as usize, usage.block_count() * BLOCK_BYTES),
        };
        if poison {
            for start in (0..(BLOCK_BYTES / size).max(1)).map(|nth| base + nth * size) {
                // SAFETY: the cell is inside this chunk, and marking has ended, so it is dead if unmarked.
                unsafe {
                    if !marks::is_set(start) {
                        cell::fill(start, size, POISON);
                    }
                }
            }
        }
        // SAFETY: the block is inside this chunk.
        let live_bytes = unsafe { marks::count(base, BLOCK_BYTES) } * footprint;
        if live_bytes == 0 {
            self.blocks[index..index + usage.block_count()].fill(FREE_BLOCK);
            self.free |= block_set(index, usage.block_count());
        } else {
            self.blocks[index] = Block { usage, frontier: 0, live_bytes: live_bytes as u32 };
        }
    }

    /// The class of a swept block that has enough dead cells to repay allocating between the live ones.
    pub(crate) fn reusable_class(&self, block: usize, least_room: usize) -> Option<SizeClass> {
        let Usage::Cells(class) = self.blocks[block].usage else { return None };
        let room = BLOCK_BYTES - self.live_bytes(block);
        (room >= class.bytes().max(least_room)).then_some(class)
    }

    /// The blocks that hold anything.
    pub(crate) fn occupied_bytes(&self) -> usize {
        (USABLE_BLOCKS & !self.free).count_ones() as usize * BLOCK_BYTES
    }

    /// Memory that is free but still held from the operating system.
    pub(crate) fn idle_bytes(&self) -> usize {
        (self.free & self.resident).count_ones() as usize * BLOCK_BYTES
    }

    pub(crate) fn discard_idle(&mut self) {
        let mut idle = self.free & self.resident;
        self.resident &= !idle;
        while idle != 0 {
            let first = idle.trailing_zeros() as usize;
            let count = (idle >> first).trailing_ones() as usize;
            // SAFETY: the blocks are free.
            unsafe { self.mapping.discard(self.address(first)..self.address(first + count)) };
            idle &= !block_set(first, count);
        }
    }
}
