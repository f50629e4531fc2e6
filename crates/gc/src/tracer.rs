//! Marking. The tracer holds the worklist; its user, who knows what cells contain, drives the loop.

use std::mem;

use crate::cell::{Age, CellPtr};
use crate::policy::Collection;
use crate::{marks, platform};

const FETCHED: usize = 16;

/// A collection in progress, from [`Heap::begin`](crate::Heap::begin) to [`Heap::finish`](crate::Heap::finish).
#[must_use = "a collection ends with `Heap::finish`"]
pub struct Tracer {
    pub(crate) kind: Collection,
    pub(crate) worklist: Vec<CellPtr>,
    /// A ring of cells that have left the worklist, and are on their way into the processor's cache.
    pub(crate) fetching: [Option<CellPtr>; FETCHED],
    pub(crate) oldest: usize,
    pub(crate) fetched: usize,
    pub(crate) remembered: Vec<CellPtr>,
    pub(crate) slots: Vec<*const usize>,
    pub(crate) external_bytes: usize,
    pub(crate) retracing: bool,
    pub(crate) last_leaf: Option<CellPtr>,
}

// SAFETY: its pointers lead into the heap that it came from, and are used only by whoever has that.
unsafe impl Send for Tracer {}

impl Tracer {
    /// Which kind of collection this is.
    #[inline]
    pub fn kind(&self) -> Collection {
        self.kind
    }

    /// Whether old cells are visited too.
    #[inline]
    pub fn is_full(&self) -> bool {
        self.kind == Collection::Full
    }

    /// Makes the cell old and queues it for [`pop`](Self::pop), unless it is already marked.
    ///
    /// # Safety
    /// `cell` must belong to the heap being collected, and no earlier collection may have found it dead.
    #[inline]
    pub unsafe fn mark(&mut self, cell: CellPtr) {
        // SAFETY: the caller's promise.
        if unsafe { marks::set(cell.addr().get()) } {
            self.worklist.push(cell);
        }
    }

    /// Marks a cell that has no children, without queueing it.
    ///
    /// # Safety
    /// As for [`mark`](Self::mark).
    #[inline]
    pub unsafe fn mark_leaf(&mut self, cell: CellPtr) {
        // SAFETY: the caller's promise.
        unsafe {
            if marks::set(cell.addr().get()) {
                cell.as_ref().age.set(Age::Old);
                self.last_leaf = Some(cell);
            }
        }
    }

    /// The latest cell that was marked and not yet popped, and the latest leaf. A verifier traces a cell that should
    /// have nothing more to give, and sees whether these change.
    pub fn latest_marked(&self) -> [Option<CellPtr>; 2] {
        [self.worklist.last().copied(), self.last_leaf]
    }

    /// Whether the cell is known to survive. In a minor collection every old cell does.
    ///
    /// # Safety
    /// As for [`mark`](Self::mark).
    #[inline]
    pub unsafe fn is_marked(&self, cell: CellPtr) -> bool {
        // SAFETY: the caller's promise.
        unsafe { marks::is_set(cell.addr().get()) }
    }

    /// The next cell whose children must be marked.
    #[inline]
    pub fn pop(&mut self) -> Option<CellPtr> {
        while self.fetched < FETCHED
            && let Some(cell) = self.worklist.pop()
        {
            platform::prefetch(cell.as_ptr().cast());
            self.fetching[(self.oldest + self.fetched) % FETCHED] = Some(cell);
            self.fetched += 1;
        }
        if let Some(cell) = self.fetching[self.oldest % FETCHED].take() {
            (self.oldest, self.fetched, self.retracing) = ((self.oldest + 1) % FETCHED, self.fetched - 1, false);
            // SAFETY: only live cells are marked.
            unsafe { cell.as_ref() }.age.set(Age::Old);
            return Some(cell);
        }
        self.pop_remembered()
    }

    /// A cell that will be popped soon and should be in the cache by now, so that what it owns can be sent for too.
    #[inline]
    pub fn upcoming(&self) -> Option<CellPtr> {
        self.fetching[(self.oldest + FETCHED / 2) % FETCHED]
    }

    fn pop_remembered(&mut self) -> Option<CellPtr> {
        while let Some(cell) = self.remembered.pop() {
            // SAFETY: a remembered cell is not freed before this collection ends.
            let (age, is_marked) = unsafe { (&cell.as_ref().age, self.is_marked(cell)) };
            // The others have been traced since their store, or will be if they are ever reached.
            if age.get() == Age::Remembered && is_marked {
                age.set(Age::Old);
                self.retracing = true;
                return Some(cell);
            }
        }
        None
    }

    /// Whether the cell last popped came from the remembered set. It has then been traced before, which counted
    /// its external memory, so [`retain`](Self::retain) should be skipped.
    #[inline]
    pub fn is_retrace(&self) -> bool {
        self.retracing
    }

    /// The slots remembered since the last call, for the user to read and mark.
    pub fn take_slots(&mut self) -> Vec<*const usize> {
        mem::take(&mut self.slots)
    }

    /// Reports memory outside the heap that a surviving cell keeps alive.
    #[inline]
    pub fn retain(&mut self, external_bytes: usize) {
        self.external_bytes = self.external_bytes.saturating_add(external_bytes);
    }
}
