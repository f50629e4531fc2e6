//! The space of small and medium cells: which block to allocate from next, and which ones a collection sweeps.

use std::mem;
use std::ops::Range;

use crate::chunk::{BLOCK_BYTES, BLOCKS_PER_CHUNK, Chunk, Usage};
use crate::marks::CHUNK_BYTES;
use crate::pages::PageChoice;
use crate::platform::Mapping;
use crate::size_class::SizeClass;
use crate::spare;

/// The free bytes that make a block worth allocating from again. A block that stays in the nursery has its gaps
/// searched for in every cycle, so it needs more.
const ROOM_AFTER_MINOR: usize = BLOCK_BYTES / 8 * 7;
const ROOM_AFTER_FULL: usize = BLOCK_BYTES / 4;

/// Valid until the next full collection, which may drop chunks.
#[derive(Clone, Copy)]
struct BlockId {
    chunk: usize,
    index: usize,
}

pub(crate) struct BlockSpace {
    chunks: Vec<Chunk>,
    /// Each chunk's base address and its place in `chunks`, sorted.
    by_address: Vec<(usize, usize)>,
    /// For each number of blocks, a chunk before which none has that many free in a row.
    search_from: [usize; BLOCKS_PER_CHUNK],
    /// Blocks that minor collections freed, the warmest last. A span may have taken some since.
    recently_freed: Vec<BlockId>,
    current: [Option<BlockId>; SizeClass::COUNT],
    reusable: [Vec<BlockId>; SizeClass::COUNT],
    /// The blocks allocated into since the last collection: all that a minor one sweeps.
    nursery: Vec<BlockId>,
    live_bytes: usize,
    /// The chunks whose free blocks are to go back to the operating system.
    surplus: Vec<usize>,
    pub(crate) pages: PageChoice,
}

impl Drop for BlockSpace {
    fn drop(&mut self) {
        if self.chunks.len() == 1 {
            self.chunks.drain(..).for_each(spare::offer);
        }
    }
}

impl BlockSpace {
    pub(crate) fn new() -> BlockSpace {
        BlockSpace {
            chunks: Vec::new(),
            by_address: Vec::new(),
            search_from: [0; _],
            recently_freed: Vec::new(),
            current: [None; _],
            reusable: [const { Vec::new() }; _],
            nursery: Vec::new(),
            live_bytes: 0,
            surplus: Vec::new(),
            pages: PageChoice::NEW,
        }
    }

    pub(crate) fn live_bytes(&self) -> usize {
        self.live_bytes
    }

    pub(crate) fn occupied_bytes(&self) -> usize {
        self.chunks.iter().map(Chunk::occupied_bytes).sum()
    }

    pub(crate) fn mapped_bytes(&self) -> usize {
        self.chunks.len() * CHUNK_BYTES
    }

    /// Takes a run of unused cells, not yet zeroed: at most `most` bytes, but at least one cell.
    #[inline]
    pub(crate) fn take_run(&mut self, class: SizeClass, most: usize) -> Range<usize> {
        loop {
            if let Some(block) = self.current[class.index()]
                && let Some(run) = self.chunks[block.chunk].next_run(block.index, class, most)
            {
                return run;
            }
            let block = self.reusable[class.index()].pop().unwrap_or_else(|| self.claim(Usage::Cells(class)));
            self.nursery.push(block);
            self.current[class.index()] = Some(block);
        }
    }

    /// Takes room for one medium cell, not yet zeroed.
    pub(crate) fn take_span(&mut self, bytes: usize) -> usize {
        let block = self.claim(Usage::Span { bytes: bytes as u32 });
        self.nursery.push(block);
        self.chunks[block.chunk].address(block.index)
    }

    fn claim(&mut self, usage: Usage) -> BlockId {
        let block = self.find_free(usage.block_count());
        self.chunks[block.chunk].claim(block.index, usage);
        block
    }

    fn find_free(&mut self, count: usize) -> BlockId {
        while count == 1
            && let Some(block) = self.recently_freed.pop()
        {
            if self.chunks[block.chunk].is_free(block.index) {
                return block;
            }
        }
        loop {
            let chunk = self.search_from[count];
            if chunk == self.chunks.len() {
                self.grow();
            }
            match self.chunks[chunk].find_free(count) {
                Some(index) => return BlockId { chunk, index },
                None => self.search_from[count] += 1,
            }
        }
    }

    fn grow(&mut self) {
        let spare = if self.chunks.is_empty() { spare::take() } else { None };
        let chunk = spare.unwrap_or_else(|| Chunk::new(self.pages.map_chunk()));
        let entry = (chunk.address(0), self.chunks.len());
        self.by_address.insert(self.by_address.partition_point(|&other| other < entry), entry);
        self.chunks.push(chunk);
    }

    /// The cell around `address`, unless it was found dead or never allocated.
    #[inline]
    pub(crate) fn cell_containing(&self, address: usize) -> Option<usize> {
        let base = address - address % CHUNK_BYTES;
        if base < self.by_address.first()?.0 || base > self.by_address.last()?.0 {
            return None;
        }
        let found = self.by_address.binary_search_by_key(&base, |&(base, _)| base).ok()?;
        self.chunks[self.by_address[found].1].cell_containing(address)
    }

    /// Starts a full collection. Until it ends, marks do not show the gaps, so only empty blocks are allocated from.
    pub(crate) fn retire_marks(&mut self) {
        self.chunks.iter_mut().for_each(Chunk::retire_marks);
        self.forget_gaps();
    }

    fn forget_gaps(&mut self) {
        self.current.fill(None);
        self.reusable.iter_mut().for_each(Vec::clear);
    }

    /// Leaves every dead cell intact, by allocating only from new chunks until [`BlockSpace::end_quarantine`].
    pub(crate) fn start_quarantine(&mut self) {
        self.forget_gaps();
        self.recently_freed.clear();
        self.search_from.fill(self.chunks.len());
    }

    pub(crate) fn end_quarantine(&mut self) {
        self.search_from.fill(0);
    }

    pub(crate) fn list_marked(&self, cells: &mut Vec<usize>) {
        self.chunks.iter().for_each(|chunk| chunk.list_marked(cells));
    }

    pub(crate) fn sweep_young(&mut self, poison: bool) {
        self.current.fill(None);
        let mut first_with_room = self.chunks.len();
        for block in self.nursery.drain(..) {
            let chunk = &mut self.chunks[block.chunk];
            self.live_bytes -= chunk.live_bytes(block.index);
            chunk.sweep(block.index, poison);
            self.live_bytes += chunk.live_bytes(block.index);
            if chunk.is_free(block.index) {
                first_with_room = first_with_room.min(block.chunk);
                self.recently_freed.push(block);
            } else if let Some(class) = chunk.reusable_class(block.index, ROOM_AFTER_MINOR) {
                self.reusable[class.index()].push(block);
            }
        }
        self.search_from = self.search_from.map(|chunk| chunk.min(first_with_room));
        // Spans add entries without ever taking one. The search finds whatever is forgotten here.
        if self.recently_freed.len() > self.chunks.len() * BLOCKS_PER_CHUNK {
            self.recently_freed.clear();
        }
    }

    /// Sweeps every block. [`BlockSpace::reorganize`] must follow before the next allocation.
    pub(crate) fn sweep_all(&mut self, poison: bool) {
        self.live_bytes = 0;
        for chunk in &mut self.chunks {
            for index in 0..BLOCKS_PER_CHUNK {
                chunk.forget_former_marks(index);
                chunk.sweep(index, poison);
                self.live_bytes += chunk.live_bytes(index);
            }
        }
    }

    /// Gives up free memory beyond about `spare_bytes`, and lists the reusable blocks anew.
    pub(crate) fn reorganize(&mut self, mut spare_bytes: usize, unwanted: &mut Vec<Mapping>) {
        let (mut chunks, mut surplus) = (Vec::with_capacity(self.chunks.len()), Vec::new());
        for chunk in mem::take(&mut self.chunks) {
            if spare_bytes > 0 {
                spare_bytes = spare_bytes.saturating_sub(chunk.idle_bytes());
            } else if chunk.is_empty() {
                unwanted.push(chunk.into_mapping());
                continue;
            } else {
                surplus.push(chunks.len());
            }
            chunks.push(chunk);
        }
        let BlockSpace { live_bytes, pages, .. } = mem::replace(self, BlockSpace::new());
        (self.live_bytes, self.pages, self.surplus) = (live_bytes, pages, surplus);
        // The earliest chunks are filled first, which lets the later ones drain.
        for (place, chunk) in chunks.iter().enumerate().rev() {
            self.by_address.push((chunk.address(0), place));
            for index in (0..BLOCKS_PER_CHUNK).rev() {
                if let Some(class) = chunk.reusable_class(index, ROOM_AFTER_FULL) {
                    self.reusable[class.index()].push(BlockId { chunk: place, index });
                }
            }
        }
        self.by_address.sort_unstable();
        self.chunks = chunks;
    }

    /// Returns the free blocks of one chunk to the operating system, or `false` if no more are to go.
    pub(crate) fn discard_some(&mut self) -> bool {
        self.surplus.pop().map(|place| self.chunks[place].discard_idle()).is_some()
    }
}
