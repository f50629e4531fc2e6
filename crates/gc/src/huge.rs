//! The space of cells too big for a chunk. Each has a mapping to itself, laid out like a chunk with one span.

use std::collections::BTreeMap;

use crate::marks::{self, BITMAP_BYTES, CHUNK_BYTES};
use crate::platform::{Mapping, Pages};

struct HugeCell {
    _mapping: Mapping,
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
    pub(crate) fn allocate(&mut self, bytes: usize) -> usize {
        let mapping = Mapping::new(bytes.saturating_add(BITMAP_BYTES), CHUNK_BYTES, Pages::Huge);
        let address = mapping.base() + BITMAP_BYTES;
        self.by_address.insert(address, HugeCell { _mapping: mapping, bytes });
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
            unsafe { marks::clear(address, 1) };
        }
    }

    pub(crate) fn sweep(&mut self) {
        for address in self.young.drain(..) {
            // SAFETY: the cell's mapping starts with a bitmap that covers its first byte.
            if !unsafe { marks::is_set(address) }
                && let Some(cell) = self.by_address.remove(&address)
            {
                self.bytes -= cell.bytes;
            }
        }
    }
}
