//! The steps of a collection, as far as they do not depend on what cells contain.

use std::mem;
use std::ops::Range;

use super::{Bump, Heap};
use crate::cell::{CellPtr, cell_at};
use crate::policy::Collection;
use crate::tracer::Tracer;
use crate::{marks, platform};

impl Heap {
    /// Starts a collection, and [scans](Self::scan_roots) the roots.
    ///
    /// # Safety
    /// As for [`scan_roots`](Self::scan_roots). No collection may be running.
    pub unsafe fn begin(&mut self, kind: Collection, stack_base: *const u8, ranges: &[Range<*const usize>]) -> Tracer {
        debug_assert!(self.policy.running.is_none(), "a collection is already running");
        self.tidy(&|| false);
        self.is_collecting = true;
        self.bumps.fill(Bump::default());
        self.policy.started(kind);
        if kind == Collection::Full {
            self.remembered.clear();
            self.remembered_slots.clear();
            self.blocks.retire_marks();
            self.huge.clear_marks();
        }
        let mut tracer = Tracer {
            kind,
            worklist: mem::take(&mut self.worklist),
            remembered: mem::take(&mut self.remembered),
            slots: mem::take(&mut self.remembered_slots),
            external_bytes: 0,
            retracing: false,
            last_leaf: None,
            fetching: [None; _],
            oldest: 0,
            fetched: 0,
        };
        // SAFETY: the caller's promise.
        unsafe { self.scan_roots(&mut tracer, stack_base, ranges) };
        tracer
    }

    /// Lets the program run in the middle of a collection. New cells start unmarked, and the barrier reports stores
    /// into traced ones. The heap soon [wants](Self::wanted) the collection to [go on](Self::resume).
    pub fn suspend(&mut self) {
        (self.is_collecting, self.is_suspended) = (false, true);
        self.policy.suspended();
    }

    /// Goes on with a suspended collection. Before it can finish, all roots must be marked once more, and all that
    /// follows from them, without another suspension.
    pub fn resume(&mut self, tracer: &mut Tracer) {
        (self.is_collecting, self.is_suspended) = (true, false);
        tracer.slots.append(&mut self.remembered_slots);
    }

    /// Marks every cell that a word in the registers, the native stack or `ranges` points at, into, or just past, and
    /// hands over the remembered cells. A null `stack_base` leaves out the registers and the stack.
    ///
    /// # Safety
    /// `tracer` must come from this heap. `stack_base` must be null or an address in a calling frame of this thread,
    /// and `ranges` must be readable and aligned.
    pub unsafe fn scan_roots(&mut self, tracer: &mut Tracer, stack_base: *const u8, ranges: &[Range<*const usize>]) {
        tracer.remembered.append(&mut self.remembered);
        // SAFETY: the caller vouches for `ranges` and for the extent of the stack.
        let mut scan = |words| unsafe { self.scan(words, tracer) };
        if !stack_base.is_null() {
            platform::with_native_roots(stack_base, &mut scan);
        }
        ranges.iter().cloned().for_each(scan);
    }

    /// # Safety
    /// `words` must be readable and aligned.
    unsafe fn scan(&self, words: Range<*const usize>, tracer: &mut Tracer) {
        let count = words.end.addr().saturating_sub(words.start.addr()) / size_of::<usize>();
        for index in 0..count {
            // SAFETY: the caller's promise. Volatile, because a stack has slots that the compiler thinks unset.
            let word = unsafe { words.start.add(index).read_volatile() };
            let inside = self.cell_containing(word);
            // Cells end on a word boundary, and a pointer into the middle of one is not past another.
            let may_be_past = word.is_multiple_of(8) && inside.is_none_or(|cell| cell.addr().get() == word);
            let before = if may_be_past { self.cell_containing(word.wrapping_sub(1)) } else { None };
            // SAFETY: only cells that have not been freed are found.
            let before = before.filter(|cell| (self.is_walked)(unsafe { cell.as_ref() }.kind.get()));
            // SAFETY: as above.
            inside
                .into_iter()
                .chain(before)
                .chain(self.foreign.owners(word))
                .for_each(|cell| unsafe { tracer.mark(cell) });
        }
    }

    #[inline]
    fn cell_containing(&self, address: usize) -> Option<CellPtr> {
        let start = self.blocks.cell_containing(address).or_else(|| self.huge.cell_containing(address))?;
        // SAFETY: the spaces report only cells that are in use, or zeroed and waiting in a run.
        unsafe {
            let cell = cell_at(start);
            (cell.as_ref().kind.get() != 0).then_some(cell)
        }
    }

    /// Every marked cell, for a verifier.
    pub fn marked_cells(&self) -> Vec<CellPtr> {
        let mut addresses = Vec::new();
        self.blocks.list_marked(&mut addresses);
        self.huge.list_marked(&mut addresses);
        // SAFETY: they are addresses of cells.
        addresses.into_iter().map(|address| unsafe { cell_at(address) }).collect()
    }

    /// Ends a collection: finalizes and frees the unmarked cells, and sets new budgets.
    ///
    /// # Safety
    /// `tracer` must come from this heap and have nothing left to pop. No unmarked cell may be used again.
    pub unsafe fn finish(&mut self, tracer: Tracer) {
        // SAFETY: the caller's promise.
        unsafe { self.finish_unless(tracer, &|| false) };
        self.tidy(&|| false);
    }

    /// Like [`finish`](Self::finish), but takes little time once `is_hurried` returns `true`. The finalizers that
    /// are then left, and in any case the returning of memory, wait for [`tidy`](Self::tidy).
    ///
    /// # Safety
    /// As for [`finish`](Self::finish).
    pub unsafe fn finish_unless(&mut self, tracer: Tracer, is_hurried: &dyn Fn() -> bool) {
        debug_assert!(tracer.worklist.is_empty() && tracer.remembered.is_empty(), "marking has not ended");
        debug_assert!(self.remembered.is_empty(), "the roots have not been scanned since the last suspension");
        let poison = self.policy.stress;
        self.bumps.fill(Bump::default());
        self.remembered_slots.clear();
        // SAFETY: marking has ended, and sweeping comes next.
        unsafe { self.foreign.forget_dead(&tracer) };
        self.finalizers.start(tracer.kind);
        // SAFETY: marking has ended, and sweeping comes next.
        unsafe { self.finalizers.run(&|| !poison && is_hurried()) };
        self.huge.sweep(&mut self.unwanted);
        match tracer.kind {
            Collection::Minor => {
                self.blocks.sweep_young(poison);
                self.record_survivors(&tracer);
                self.minor_collections += 1;
                self.worklist = tracer.worklist;
                self.remembered = tracer.remembered;
                if self.over_limit() {
                    self.demand_collection();
                }
            }
            Collection::Full => {
                let is_short = self.policy.ceiling.is_reached();
                self.blocks.sweep_all(poison);
                self.record_survivors(&tracer);
                self.blocks.reorganize(if is_short { 0 } else { self.policy.headroom() }, &mut self.unwanted);
                self.full_collections += 1;
            }
        }
        if self.finalizers.are_pending() {
            self.blocks.start_quarantine();
        }
        self.is_collecting = false;
    }

    fn record_survivors(&mut self, tracer: &Tracer) {
        let gaps = self.blocks.occupied_bytes() - self.blocks.live_bytes();
        self.policy.collected(tracer.kind, self.blocks.live_bytes() + self.huge.bytes(), gaps, tracer.external_bytes);
    }

    /// Whether the last collection found the cell alive.
    ///
    /// # Safety
    /// The cell must have been in this heap then, and neither [`tidy`](Self::tidy) nor another collection may have
    /// begun since.
    #[inline]
    pub unsafe fn has_survived(cell: CellPtr) -> bool {
        // SAFETY: until then, its mark is mapped and unchanged.
        unsafe { marks::is_set(cell.addr().get()) }
    }

    /// Does what [`finish_unless`](Self::finish_unless) left, until `is_hurried`. Returns whether all is done.
    pub fn tidy(&mut self, is_hurried: &dyn Fn() -> bool) -> bool {
        if self.finalizers.are_pending() {
            // SAFETY: the quarantine has kept the dead cells, and a new collection comes here first.
            unsafe { self.finalizers.run(is_hurried) };
            if self.finalizers.are_pending() {
                return false;
            }
            self.blocks.end_quarantine();
        }
        while self.unmap_some() || self.blocks.discard_some() {
            if is_hurried() {
                return false;
            }
        }
        true
    }

    fn unmap_some(&mut self) -> bool {
        self.unwanted.last_mut().is_some_and(|mapping| mapping.shrink()) || self.unwanted.pop().is_some()
    }
}
