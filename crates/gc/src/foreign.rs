//! Memory outside the heap that counts as part of a cell when roots are looked for.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::cell::CellPtr;
use crate::tracer::Tracer;

/// The end and the owner of each range, by its start.
#[derive(Default)]
pub(crate) struct Foreign(BTreeMap<usize, (usize, CellPtr)>);

impl Foreign {
    pub(crate) fn add(&mut self, addresses: Range<usize>, owner: CellPtr) {
        self.0.insert(addresses.start, (addresses.end, owner));
    }

    /// The owner of the memory that `address` points into, or just past.
    #[inline]
    pub(crate) fn owners(&self, address: usize) -> impl Iterator<Item = CellPtr> {
        self.0.range(..=address).rev().map_while(move |(_, &(end, owner))| (address <= end).then_some(owner))
    }

    /// # Safety
    /// Marking must have ended, and nothing may have been swept yet.
    pub(crate) unsafe fn forget_dead(&mut self, tracer: &Tracer) {
        // SAFETY: every owner was alive after the previous collection, or is younger.
        self.0.retain(|_, &mut (_, owner)| unsafe { tracer.is_marked(owner) });
    }
}
