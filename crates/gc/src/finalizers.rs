//! The few cells that need something done when they die.

use crate::cell::CellPtr;
use crate::tracer::Tracer;

/// Runs all that remain when dropped.
#[derive(Default)]
pub(crate) struct Finalizers {
    /// The old cells, then the young ones.
    entries: Vec<(CellPtr, unsafe fn(CellPtr))>,
    old_count: usize,
}

impl Finalizers {
    /// # Safety
    /// As for [`Heap::on_death`](crate::Heap::on_death).
    #[inline]
    pub(crate) unsafe fn add(&mut self, cell: CellPtr, finalize: unsafe fn(CellPtr)) {
        self.entries.push((cell, finalize));
    }

    /// # Safety
    /// Marking must have ended, and nothing may have been swept yet.
    pub(crate) unsafe fn run_for_dead(&mut self, tracer: &Tracer) {
        let first = if tracer.is_full() { 0 } else { self.old_count };
        // SAFETY: every listed cell was alive after the previous collection, or is younger.
        let dead = self.entries.extract_if(first.., |&mut (cell, _)| !unsafe { tracer.is_marked(cell) });
        for (cell, finalize) in dead {
            // SAFETY: the promise made to `add`; the cell is still intact.
            unsafe { finalize(cell) };
        }
        self.old_count = self.entries.len();
    }
}

impl Drop for Finalizers {
    fn drop(&mut self) {
        for (cell, finalize) in self.entries.drain(..) {
            // SAFETY: the promise made to `add`; the heap drops its finalizers before its memory.
            unsafe { finalize(cell) };
        }
    }
}
