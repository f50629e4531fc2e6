//! The heap: allocation, its limit, and the barrier's slow path.

mod collection;

use std::mem::{self, offset_of};
use std::ops::Range;
use std::sync::Arc;

use crate::blocks::BlockSpace;
use crate::cell::{self, Age, CellPtr, Header, cell_at};
use crate::chunk::{BLOCK_BYTES, LARGEST_SPAN_BYTES};
use crate::finalizers::Finalizers;
use crate::foreign::Foreign;
use crate::huge::HugeSpace;
use crate::interrupt::Interrupt;
use crate::platform::Mapping;
use crate::policy::{Collection, Policy};
use crate::size_class::SizeClass;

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
    /// The next free address.
    pub cursor: usize,
    /// The end of the free run.
    pub limit: usize,
}

/// A heap's sizes and counts.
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
    /// How many have finished.
    pub minor_collections: u64,
    /// How many have finished.
    pub full_collections: u64,
}

/// A garbage-collected heap. Cells never move, and allocation never collects.
#[repr(C)]
pub struct Heap {
    bumps: [Bump; SizeClass::COUNT],
    is_suspended: bool,
    remembered: Vec<CellPtr>,
    remembered_slots: Vec<*const usize>,
    /// Declared before the spaces, so that finalizers run while their cells are still mapped.
    finalizers: Finalizers,
    blocks: BlockSpace,
    huge: HugeSpace,
    foreign: Foreign,
    /// Holds only dead cells, and is still to be unmapped.
    unwanted: Vec<Mapping>,
    policy: Policy,
    on_pressure: Arc<Interrupt>,
    /// Kept between collections for its capacity.
    worklist: Vec<CellPtr>,
    is_collecting: bool,
    is_walked: fn(u8) -> bool,
    outgrown_bytes: usize,
    minor_collections: u64,
    full_collections: u64,
}

// SAFETY: every pointer leads into memory that this heap owns, and `on_death` demands finalizers that can run on
// whichever thread has the heap.
unsafe impl Send for Heap {}

impl Heap {
    /// For generated code: the offset of a byte that is not zero while a collection is [suspended](Self::suspend).
    pub const SUSPENDED_OFFSET: usize = offset_of!(Heap, is_suspended);

    /// An empty heap, which raises `on_pressure` when it wants a collection. Nothing is mapped yet.
    pub fn new(on_pressure: Arc<Interrupt>) -> Heap {
        Heap {
            bumps: [Bump::default(); _],
            is_suspended: false,
            remembered: Vec::new(),
            remembered_slots: Vec::new(),
            finalizers: Finalizers::default(),
            blocks: BlockSpace::new(),
            huge: HugeSpace::default(),
            foreign: Foreign::default(),
            unwanted: Vec::new(),
            policy: Policy::new(),
            on_pressure,
            worklist: Vec::new(),
            is_collecting: false,
            is_walked: |_| true,
            outgrown_bytes: 0,
            minor_collections: 0,
            full_collections: 0,
        }
    }

    /// Narrows the kinds of cell that a pointer just past the end keeps alive to those whose contents some loop
    /// walks. Every pointer to a cell is also just past its neighbour, which can hold much garbage.
    pub fn with_walked_kinds(mut self, is_walked: fn(u8) -> bool) -> Heap {
        self.is_walked = is_walked;
        self
    }

    /// A zeroed, 8-aligned cell of at least `bytes`, header included.
    ///
    /// This succeeds even over the limit, and aborts if the operating system has no memory to give. So ask
    /// [`has_room`](Self::has_room) first when the size comes from untrusted input.
    ///
    /// # Panics
    /// Between [`begin`](Self::begin) and [`finish`](Self::finish), unless the collection is suspended.
    #[inline(always)]
    pub fn allocate(&mut self, bytes: usize) -> CellPtr {
        let Some(class) = SizeClass::of(bytes) else { return self.allocate_large(bytes, 0..0) };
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
    fn allocate_large(&mut self, bytes: usize, filled: Range<usize>) -> CellPtr {
        assert!(!self.is_collecting, "allocation during a collection");
        let bytes = Self::rounded_size(bytes);
        let address = if bytes <= LARGEST_SPAN_BYTES {
            let address = self.blocks.take_span(bytes);
            // SAFETY: the span was free until now.
            unsafe { cell::zero_around(address, bytes, filled) };
            address
        } else {
            self.huge.allocate(bytes, self.blocks.pages.best())
        };
        self.spend(Self::footprint(bytes));
        // SAFETY: both spaces return mapped addresses.
        unsafe { cell_at(address) }
    }

    /// Like [`allocate`](Self::allocate), but may leave the bytes in `filled` as they were, which saves a pass over a
    /// long copy.
    ///
    /// # Safety
    /// `filled` must lie within `bytes`, after the header, and the caller must write it before anything reads it.
    pub unsafe fn allocate_to_fill(&mut self, bytes: usize, filled: Range<usize>) -> CellPtr {
        let Some(class) = SizeClass::of(bytes) else { return self.allocate_large(bytes, filled) };
        assert!(!self.is_collecting, "allocation during a collection");
        let run = self.blocks.take_run(class, 0);
        self.spend(run.len());
        // SAFETY: the run is one unused cell of a chunk.
        unsafe {
            cell::zero_around(run.start, run.len(), filled);
            cell_at(run.start)
        }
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

    /// Whether a cell of `bytes` fits under the limit, and under the operating system's with as much to spare as the
    /// heap could need next. Garbage counts until it is collected.
    #[inline]
    pub fn has_room(&self, bytes: usize) -> bool {
        isize::try_from(bytes).is_ok() && self.policy.has_room(Self::footprint(bytes))
    }

    /// Whether a cell of `bytes` fits in an empty heap, and the operating system would grant it. If so, the heap
    /// keeps that much in hand from now on, for a user who will allocate it where nothing can fail.
    #[inline]
    pub fn promise(&self, bytes: usize) -> bool {
        bytes <= self.policy.limit && self.policy.ceiling.promise(self.used(), bytes)
    }

    /// Lets a heap that the operating system has stopped grow by `bytes`, out of what it kept in hand.
    pub fn overdraw(&mut self, bytes: usize) {
        self.policy.ceiling.overdraw(self.used(), bytes);
    }

    /// Sets the size past which the heap signals pressure and wants a full collection. It starts at 2 GiB.
    pub fn set_limit(&mut self, bytes: usize) {
        self.policy.limit = bytes;
        self.spend(0);
    }

    /// The most bytes that it should hold.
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
    /// refund: collections recount such memory from [`Tracer::retain`](crate::Tracer::retain).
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

    /// Lets a conservative root that points into `addresses`, outside the heap, keep `owner` alive.
    ///
    /// # Safety
    /// `owner` must be a live cell of this heap, and own the memory until it dies.
    pub unsafe fn adopt(&mut self, owner: CellPtr, addresses: std::ops::Range<usize>) {
        self.foreign.add(addresses, owner);
    }

    /// The write barrier's slow path: has an old cell traced again.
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

    /// Whether a slot that points at `cell` must be [remembered](Self::remember_slot).
    #[inline]
    pub fn may_be_unmarked(&self, cell: &Header) -> bool {
        cell.age.get() == Age::Young || self.is_suspended
    }

    /// The barrier for owners too big to trace again: just this slot is reported to the tracer.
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

    /// Makes a collection due, or the next slice of the running one.
    #[cold]
    pub fn demand_collection(&mut self) {
        self.policy.demand_collection();
        self.on_pressure.raise();
    }

    /// The collection that is due to begin or to go on, if any budget is used up.
    #[inline]
    pub fn wanted(&self) -> Option<Collection> {
        self.policy.wanted()
    }

    /// Flushes out missing roots and barriers: budgets are tiny, full collections frequent, and dead cells are
    /// filled with [`POISON`](crate::POISON) or unmapped at once.
    pub fn set_stress(&mut self, on: bool) {
        self.policy.stress = on;
    }

    /// Whether it asks for collections all the time.
    pub fn is_stressed(&self) -> bool {
        self.policy.stress
    }

    /// Its sizes and counts.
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
