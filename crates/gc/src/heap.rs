//! The heap: allocation, the barrier's slow path, and the two ends of a collection.

use std::mem::{self, offset_of};
use std::ops::Range;
use std::sync::Arc;

use crate::blocks::BlockSpace;
use crate::cell::{self, Age, CellPtr, cell_at};
use crate::chunk::{BLOCK_BYTES, LARGEST_SPAN_BYTES};
use crate::finalizers::Finalizers;
use crate::huge::HugeSpace;
use crate::interrupt::Interrupt;
use crate::platform;
use crate::policy::{Collection, Policy};
use crate::size_class::SizeClass;
use crate::tracer::Tracer;

/// How much is zeroed at a time: little enough to be still in the nearest cache when it is used.
const RUN_BYTES: usize = 4096;
const STRESS_RUN_BYTES: usize = 128;
const MOST_REMEMBERED_SLOTS: usize = 1 << 20;

pub(crate) const BUMPS_OFFSET: usize = offset_of!(Heap, bumps);

/// The zeroed run that one size class allocates from. Generated code may take the cell at `cursor` and add the
/// class's size to `cursor`, as long as the sum does not exceed `limit`.
#[repr(C)]
#[derive(Clone, Copy, Default, Debug)]
pub struct Bump {
    pub cursor: usize,
    pub limit: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, Default, Debug)]
pub struct Stats {
    /// The cells that survived the last collection.
    pub live_bytes: usize,
    /// The memory outside the heap that those cells retain.
    pub external_bytes: usize,
    /// Allocated or charged since the last collection.
    pub young_bytes: usize,
    /// Obtained from the operating system, though not necessarily resident.
    pub mapped_bytes: usize,
    pub minor_collections: u64,
    pub full_collections: u64,
}

/// A garbage-collected heap. Cells never move, and allocation never collects.
#[repr(C)]
pub struct Heap {
    bumps: [Bump; SizeClass::COUNT],
    remembered: Vec<CellPtr>,
    remembered_slots: Vec<*const usize>,
    /// Declared before the spaces, so that finalizers run while their cells are still mapped.
    finalizers: Finalizers,
    blocks: BlockSpace,
    huge: HugeSpace,
    policy: Policy,
    on_pressure: Arc<Interrupt>,
    /// Kept between collections for its capacity.
    worklist: Vec<CellPtr>,
    is_collecting: bool,
    outgrown_bytes: usize,
    minor_collections: u64,
    full_collections: u64,
}

// SAFETY: every pointer leads into memory that this heap owns, and `on_death` demands finalizers that can run on
// whichever thread has the heap.
unsafe impl Send for Heap {}

impl Heap {
    /// An empty heap, which raises `on_pressure` when it wants a collection. Nothing is mapped yet.
    pub fn new(on_pressure: Arc<Interrupt>) -> Heap {
        Heap {
            bumps: [Bump::default(); _],
            remembered: Vec::new(),
            remembered_slots: Vec::new(),
            finalizers: Finalizers::default(),
            blocks: BlockSpace::new(),
            huge: HugeSpace::default(),
            policy: Policy::new(),
            on_pressure,
            worklist: Vec::new(),
            is_collecting: false,
            outgrown_bytes: 0,
            minor_collections: 0,
            full_collections: 0,
        }
    }

    /// A zeroed, 8-aligned cell of at least `bytes`, header included.
    ///
    /// This succeeds even over the limit, and aborts if the operating system has no memory to give. So ask
    /// [`has_room`](Self::has_room) first when the size comes from untrusted input.
    ///
    /// # Panics
    /// Between [`begin`](Self::begin) and [`finish`](Self::finish).
    #[inline(always)]
    pub fn allocate(&mut self, bytes: usize) -> CellPtr {
        let Some(class) = SizeClass::of(bytes) else { return self.allocate_large(bytes) };
        let bump = &mut self.bumps[class.index()];
        let (start, next) = (bump.cursor, bump.cursor + class.bytes());
        if next > bump.limit {
            return self.allocate_from_new_run(class);
        }
        bump.cursor = next;
        // SAFETY: the run is not empty, so it lies in a chunk.
        unsafe { cell_at(start) }
    }

    #[cold]
    #[inline(never)]
    fn allocate_from_new_run(&mut self, class: SizeClass) -> CellPtr {
        assert!(!self.is_collecting, "allocation during a collection");
        let run = self.blocks.take_run(class, if self.policy.stress { STRESS_RUN_BYTES } else { RUN_BYTES });
        self.bumps[class.index()] = Bump { cursor: run.start + class.bytes(), limit: run.end };
        self.spend(run.len());
        // SAFETY: the run lies in a chunk and holds no live cell.
        unsafe {
            cell::fill(run.start, run.len(), 0);
            cell_at(run.start)
        }
    }

    #[inline(never)]
    fn allocate_large(&mut self, bytes: usize) -> CellPtr {
        assert!(!self.is_collecting, "allocation during a collection");
        let bytes = Self::rounded_size(bytes);
        let address = if bytes <= LARGEST_SPAN_BYTES {
            let address = self.blocks.take_span(bytes);
            // SAFETY: the span was free until now.
            unsafe { cell::fill(address, bytes, 0) };
            address
        } else {
            self.huge.allocate(bytes)
        };
        self.spend(Self::footprint(bytes));
        // SAFETY: both spaces return mapped addresses.
        unsafe { cell_at(address) }
    }

    /// The usable size of a cell allocated with `bytes`.
    #[inline]
    pub const fn rounded_size(bytes: usize) -> usize {
        match SizeClass::of(bytes) {
            Some(class) => class.bytes(),
            None => bytes.saturating_add(7) & !7,
        }
    }

    /// What a cell allocated with `bytes` counts toward the limit.
    fn footprint(bytes: usize) -> usize {
        if SizeClass::of(bytes).is_none() && bytes <= LARGEST_SPAN_BYTES {
            bytes.next_multiple_of(BLOCK_BYTES)
        } else {
            Self::rounded_size(bytes)
        }
    }

    #[inline]
    fn spend(&mut self, bytes: usize) {
        if self.policy.spend(bytes) {
            self.on_pressure.raise();
        }
    }

    /// Whether a cell of `bytes` fits under the limit. Garbage counts until it is collected.
    #[inline]
    pub fn has_room(&self, bytes: usize) -> bool {
        isize::try_from(bytes).is_ok() && self.policy.has_room(Self::footprint(bytes))
    }

    /// Sets the size past which the heap signals pressure and wants a full collection. It starts at 2 GiB.
    pub fn set_limit(&mut self, bytes: usize) {
        self.policy.limit = bytes;
        self.spend(0);
    }

    pub fn limit(&self) -> usize {
        self.policy.limit
    }

    /// Says that a cell of `bytes` was just copied to a larger one, for which both had to exist at once.
    pub fn note_outgrown(&mut self, bytes: usize) {
        if self.over_limit() {
            self.outgrown_bytes = self.outgrown_bytes.max(bytes);
        }
    }

    /// The largest cell that was outgrown over the limit since the last call.
    pub fn take_outgrown(&mut self) -> usize {
        mem::take(&mut self.outgrown_bytes)
    }

    /// What counts toward the limit.
    pub fn used(&self) -> usize {
        self.policy.used()
    }

    /// If this is still true after a full collection, the heap is out of memory.
    pub fn over_limit(&self) -> bool {
        !self.policy.has_room(0)
    }

    /// Counts memory allocated outside the heap on a cell's behalf toward the budgets and the limit. There is no
    /// refund: collections recount such memory from [`Tracer::retain`].
    #[inline]
    pub fn charge(&mut self, bytes: usize) {
        self.policy.note_external(bytes);
        self.spend(bytes);
    }

    /// Has `finalize` called once, when a collection finds the cell dead or the heap is dropped.
    ///
    /// # Safety
    /// `cell` must be a live cell of this heap. `finalize` must be sound to call with it then, on whichever thread
    /// has the heap. It may read cells that die with it, but must not use the heap or keep a dead cell.
    #[inline]
    pub unsafe fn on_death(&mut self, cell: CellPtr, finalize: unsafe fn(CellPtr)) {
        // SAFETY: the caller's promise.
        unsafe { self.finalizers.add(cell, finalize) }
    }

    /// The write barrier's slow path: has the next minor collection trace an old cell again.
    ///
    /// # Safety
    /// `owner` must be a live cell of this heap.
    #[cold]
    pub unsafe fn remember(&mut self, owner: CellPtr) {
        // SAFETY: the caller's promise.
        let age = unsafe { &owner.as_ref().age };
        // Whatever survives a running collection is old, so a store made during one needs no record.
        if age.get() == Age::Old && !self.is_collecting {
            age.set(Age::Remembered);
            self.remembered.push(owner);
        }
    }

    /// The barrier for owners too big to trace again: the next minor collection reports just this slot.
    ///
    /// # Safety
    /// `slot` must stay readable until the next collection ends, as a slot inside an old cell does.
    #[inline]
    pub unsafe fn remember_slot(&mut self, slot: *const usize) {
        if self.remembered_slots.last() == Some(&slot) {
            return;
        }
        self.remembered_slots.push(slot);
        if self.remembered_slots.len() >= MOST_REMEMBERED_SLOTS {
            self.demand_collection();
        }
    }

    #[cold]
    fn demand_collection(&mut self) {
        self.policy.demand_collection();
        self.on_pressure.raise();
    }

    /// The collection that is due, if any budget is used up.
    #[inline]
    pub fn wanted(&self) -> Option<Collection> {
        self.policy.wanted()
    }

    /// Flushes out missing roots and barriers: budgets are tiny, full collections frequent, and dead cells are
    /// filled with [`POISON`](crate::POISON) or unmapped at once.
    pub fn set_stress(&mut self, on: bool) {
        self.policy.stress = on;
    }

    /// Starts a collection by marking every cell that a word in the registers, the native stack or `ranges` points
    /// at, into, or just past. A null `stack_base` leaves out the registers and the stack.
    ///
    /// # Safety
    /// `stack_base` must be null or an address in a calling frame of this thread, and `ranges` must be readable and
    /// aligned. No collection may be running.
    pub unsafe fn begin(&mut self, kind: Collection, stack_base: *const u8, ranges: &[Range<*const usize>]) -> Tracer {
        debug_assert!(!self.is_collecting, "a collection is already running");
        self.is_collecting = true;
        self.bumps.fill(Bump::default());

        // Roots are found before any mark is cleared, because marks are what tells old cells from dead ones.
        let mut roots = Vec::new();
        // SAFETY: the caller vouches for `ranges` and for the extent of the stack.
        let mut scan = |words| unsafe { self.scan(words, &mut roots) };
        if !stack_base.is_null() {
            platform::with_native_roots(stack_base, &mut scan);
        }
        ranges.iter().cloned().for_each(scan);

        match kind {
            Collection::Minor => {
                for owner in &self.remembered {
                    // SAFETY: a remembered cell is old, and only a full collection frees those.
                    unsafe { owner.as_ref() }.age.set(Age::Old);
                }
            }
            Collection::Full => {
                self.remembered.clear();
                self.remembered_slots.clear();
                self.blocks.clear_marks();
                self.huge.clear_marks();
            }
        }
        let mut tracer = Tracer {
            kind,
            worklist: mem::take(&mut self.worklist),
            remembered: mem::take(&mut self.remembered),
            slots: mem::take(&mut self.remembered_slots),
            external_bytes: 0,
            retracing: false,
            fetching: [None; _],
            oldest: 0,
            fetched: 0,
        };
        for root in roots {
            // SAFETY: `scan` finds only cells that have not been freed.
            unsafe { tracer.mark(root) };
        }
        tracer
    }

    /// # Safety
    /// `words` must be readable and aligned.
    unsafe fn scan(&self, words: Range<*const usize>, roots: &mut Vec<CellPtr>) {
        let count = words.end.addr().saturating_sub(words.start.addr()) / size_of::<usize>();
        for index in 0..count {
            // SAFETY: the caller's promise. Volatile, because a stack has slots that the compiler thinks unset.
            let word = unsafe { words.start.add(index).read_volatile() };
            let inside = self.cell_containing(word);
            roots.extend(inside);
            // Cells end on a word boundary, and a pointer into the middle of one is not past another.
            if word.is_multiple_of(8) && inside.is_none_or(|cell| cell.addr().get() == word) {
                roots.extend(self.cell_containing(word.wrapping_sub(1)));
            }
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

    /// Ends a collection: finalizes and frees the unmarked cells, and sets new budgets.
    ///
    /// # Safety
    /// `tracer` must come from this heap and have nothing left to pop. No unmarked cell may be used again.
    pub unsafe fn finish(&mut self, tracer: Tracer) {
        debug_assert!(tracer.worklist.is_empty() && tracer.remembered.is_empty(), "marking has not ended");
        // SAFETY: marking has ended, and sweeping comes next.
        unsafe { self.finalizers.run_for_dead(&tracer) };
        self.huge.sweep();
        match tracer.kind {
            Collection::Minor => {
                self.blocks.sweep_young(self.policy.stress);
                self.record_survivors(&tracer);
                self.minor_collections += 1;
                self.worklist = tracer.worklist;
                self.remembered = tracer.remembered;
                if self.over_limit() {
                    self.demand_collection();
                }
            }
            Collection::Full => {
                self.blocks.sweep_all(self.policy.stress);
                self.record_survivors(&tracer);
                self.blocks.reorganize(self.policy.headroom());
                self.full_collections += 1;
            }
        }
        self.remembered_slots.clear();
        self.is_collecting = false;
    }

    fn record_survivors(&mut self, tracer: &Tracer) {
        self.policy.collected(tracer.kind, self.blocks.live_bytes() + self.huge.bytes(), tracer.external_bytes);
    }

    pub fn stats(&self) -> Stats {
        Stats {
            live_bytes: self.policy.cell_bytes(),
            external_bytes: self.policy.external_bytes(),
            young_bytes: self.policy.young_bytes(),
            mapped_bytes: self.blocks.mapped_bytes() + self.huge.bytes(),
            minor_collections: self.minor_collections,
            full_collections: self.full_collections,
        }
    }
}
