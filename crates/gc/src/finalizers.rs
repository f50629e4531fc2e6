//! The few cells that need something done when they die.

use std::ops::Range;

use crate::cell::CellPtr;
use crate::marks;
use crate::policy::Collection;

const BETWEEN_CHECKS: usize = 256;

/// Runs all that remain when dropped.
#[derive(Default)]
pub(crate) struct Finalizers {
    /// The old cells, then the young ones.
    entries: Vec<(CellPtr, unsafe fn(CellPtr))>,
    old_count: usize,
    /// The entries that the last collection has yet to look at. Those from `old_count` up to here are spent.
    unsorted: Range<usize>,
}

impl Finalizers {
    /// # Safety
    /// As for [`Heap::on_death`](crate::Heap::on_death).
    #[inline]
    pub(crate) unsafe fn add(&mut self, cell: CellPtr, finalize: unsafe fn(CellPtr)) {
        self.entries.push((cell, finalize));
    }

    /// Says that marking has ended.
    pub(crate) fn start(&mut self, kind: Collection) {
        if kind == Collection::Full {
            self.old_count = 0;
        }
        self.unsorted = self.old_count..self.entries.len();
    }

    pub(crate) fn are_pending(&self) -> bool {
        !self.unsorted.is_empty()
    }

    /// Finalizes the dead, until `is_hurried` says to leave the rest for later.
    ///
    /// # Safety
    /// Marks and dead cells must be as they were at [`start`](Self::start).
    pub(crate) unsafe fn run(&mut self, is_hurried: &dyn Fn() -> bool) {
        while let Some(index) = self.unsorted.next() {
            let (cell, finalize) = self.entries[index];
            // SAFETY: the caller's promise, and the one made to `add`.
            unsafe {
                if marks::is_set(cell.addr().get()) {
                    self.entries[self.old_count] = (cell, finalize);
                    self.old_count += 1;
                } else {
                    finalize(cell);
                }
            }
            if (index + 1).is_multiple_of(BETWEEN_CHECKS) && self.are_pending() && is_hurried() {
                return;
            }
        }
        self.drop_spent();
    }

    fn drop_spent(&mut self) {
        self.entries.drain(self.old_count..self.unsorted.start);
        self.unsorted = self.old_count..self.old_count;
    }
}

impl Drop for Finalizers {
    fn drop(&mut self) {
        self.drop_spent();
        for (cell, finalize) in self.entries.drain(..) {
            // SAFETY: the promise made to `add`; the heap drops its finalizers before its memory.
            unsafe { finalize(cell) };
        }
    }
}
