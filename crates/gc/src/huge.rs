//! The space of cells too big for a chunk. Each has a mapping to itself, laid out like a chunk with one span.

use std::collections::BTreeMap;

use crate::marks::{self, BITMAP_BYTES, CHUNK_BYTES};
use crate::platform::{self, Mapping, Pages};

struct HugeCell {
    mapping: Mapping,
    bytes: usize,
}

#[derive(Default)]
pub(crate) struct HugeSpace {
    by_address: BTreeMap<usize, HugeCell>,
    young: Vec<usize>,
    bytes: usize,
}

impl HugeSpace {
    pub(crate) fn bytes(&self) -> usize {
        self.bytes
    }

    /// The address of a new, zeroed cell.
    pub(crate) fn allocate(&mut self, bytes: usize, pages: Pages) -> usize {
        let mapping = Mapping::new(bytes.saturating_add(BITMAP_BYTES), CHUNK_BYTES, pages);
        let address = mapping.base() + BITMAP_BYTES;
        self.by_address.insert(address, HugeCell { mapping, bytes });
        self.young.push(address);
        self.bytes += bytes;
        address
    }

    #[inline]
    pub(crate) fn cell_containing(&self, address: usize) -> Option<usize> {
        let (&start, cell) = self.by_address.range(..=address).next_back()?;
        (address - start < cell.bytes).then_some(start)
    }

    /// Makes every cell young again, so that the next sweep looks at all of them.
    pub(crate) fn clear_marks(&mut self) {
        self.young = self.by_address.keys().copied().collect();
        for &address in &self.young {
            // SAFETY: the cell's mapping starts with a bitmap that covers its first byte.
            unsafe { marks::mask(address, &[0]) };
        }
    }

    pub(crate) fn list_marked(&self, cells: &mut Vec<usize>) {
        // SAFETY: each cell's mapping starts with a bitmap that covers its first byte.
        cells.extend(self.by_address.keys().filter(|&&address| unsafe { marks::is_set(address) }));
    }

    pub(crate) fn sweep(&mut self, unwanted: &mut Vec<Mapping>) {
        for address in self.young.drain(..) {
            // SAFETY: the cell's mapping starts with a bitmap that covers its first byte.
            if !unsafe { marks::is_set(address) }
                && let Some(cell) = self.by_address.remove(&address)
            {
                self.bytes -= cell.bytes;
                unwanted.push(cell.mapping);
            }
        }
    }
}

/// See [`move_contents`].
pub const MOVE_ALIGNMENT: usize = CHUNK_BYTES;

/// Copies from one cell to another, and may leave zeroes behind. Where the system can move pages, this takes next to
/// no time or memory, provided that the offsets into the cells differ by a multiple of [`MOVE_ALIGNMENT`].
///
/// # Safety
/// Each range must lie in a live cell of its own.
pub unsafe fn move_contents(from: *mut u8, to: *mut u8, bytes: usize) {
    /// The system may refuse a range that earlier moves have made up of several, and none is smaller than this.
    const PIECE: usize = CHUNK_BYTES;
    let mut done = 0;
    // SAFETY: the caller's promise. Cells with room for a piece have mappings of their own.
    unsafe {
        if bytes >= CHUNK_BYTES + PIECE && from.addr() % CHUNK_BYTES == to.addr() % CHUNK_BYTES {
            done = from.addr().next_multiple_of(CHUNK_BYTES) - from.addr();
            to.copy_from_nonoverlapping(from, done);
            while done + PIECE <= bytes && platform::move_pages(from.add(done), to.add(done), PIECE) {
                done += PIECE;
            }
        }
        to.add(done).copy_from_nonoverlapping(from.add(done), bytes - done);
    }
}
