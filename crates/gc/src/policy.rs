//! When to collect, and how much. This module only counts bytes.

use crate::ceiling::Ceiling;

const MIB: usize = 1 << 20;
const DEFAULT_LIMIT: usize = 2048 * MIB;
const SMALLEST_NURSERY: usize = 4 * MIB;
const LARGEST_NURSERY: usize = 32 * MIB;
const SMALLEST_OLD_BUDGET: usize = 16 * MIB;
const SMALLEST_GAP_BUDGET: usize = 8 * MIB;
/// What may be allocated between two slices of a collection.
const SLICE_ALLOWANCE: usize = 2 * MIB;
const STRESS_NURSERY: usize = 8 << 10;
const STRESS_MINORS_PER_FULL: u32 = 3;

/// How much of the heap a collection looks at.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Collection {
    /// Frees only cells allocated since the last collection.
    Minor,
    /// All cells.
    Full,
}

pub(crate) struct Policy {
    pub(crate) limit: usize,
    pub(crate) ceiling: Ceiling,
    pub(crate) stress: bool,
    /// The collection that has begun and not finished.
    pub(crate) running: Option<Collection>,
    /// The value of `young_bytes` at which that wants to go on.
    next_slice: usize,
    /// The value of `young_bytes` when it began.
    began_at: usize,
    nursery_budget: usize,
    old_budget: usize,
    /// Allocated or charged since the last collection.
    young_bytes: usize,
    old_cell_bytes: usize,
    old_external_bytes: usize,
    /// The free room in blocks that hold old cells. Minor collections leave most of it unused.
    gap_bytes: usize,
    gap_budget: usize,
    /// Charged since the last full collection and not retained by a minor one. It has either been freed or belongs
    /// to old cells, and only a full collection can tell which.
    unconfirmed_bytes: usize,
    minors_since_full: u32,
    /// The last full collection freed much, so the heap fills up to its budget whatever minor ones do.
    old_cells_die: bool,
    /// Young cells are living too long for minor collections to free them, so the next one is full.
    skips_minors: bool,
    is_due: bool,
}

impl Policy {
    pub(crate) fn new() -> Policy {
        Policy {
            limit: DEFAULT_LIMIT,
            ceiling: Ceiling::new(),
            stress: false,
            running: None,
            next_slice: 0,
            began_at: 0,
            nursery_budget: SMALLEST_NURSERY,
            old_budget: SMALLEST_OLD_BUDGET,
            young_bytes: 0,
            old_cell_bytes: 0,
            old_external_bytes: 0,
            gap_bytes: 0,
            gap_budget: SMALLEST_GAP_BUDGET,
            unconfirmed_bytes: 0,
            minors_since_full: 0,
            old_cells_die: false,
            skips_minors: false,
            is_due: false,
        }
    }

    pub(crate) fn young_bytes(&self) -> usize {
        self.young_bytes
    }

    pub(crate) fn external_bytes(&self) -> usize {
        self.old_external_bytes
    }

    pub(crate) fn cell_bytes(&self) -> usize {
        self.old_cell_bytes
    }

    fn old_bytes(&self) -> usize {
        self.old_cell_bytes.saturating_add(self.old_external_bytes)
    }

    pub(crate) fn used(&self) -> usize {
        self.old_bytes().saturating_add(self.young_bytes)
    }

    fn is_under_limit(&self, bytes: usize) -> bool {
        self.used().saturating_add(bytes) <= self.limit
    }

    #[inline]
    pub(crate) fn has_room(&self, bytes: usize) -> bool {
        self.is_under_limit(bytes) && self.ceiling.admits(self.used(), bytes)
    }

    /// How much the heap may grow before the next full collection, and so how much free memory is worth keeping.
    pub(crate) fn headroom(&self) -> usize {
        self.old_budget.saturating_sub(self.old_bytes()).saturating_add(self.nursery_budget)
    }

    /// Counts new memory, and returns whether a collection is due.
    #[inline]
    pub(crate) fn spend(&mut self, bytes: usize) -> bool {
        self.young_bytes = self.young_bytes.saturating_add(bytes);
        let budget = match self.running {
            Some(_) => self.next_slice,
            None if self.stress => self.stress_nursery(),
            None if self.skips_minors => self.headroom(),
            None => self.nursery_budget,
        };
        self.is_due |= self.young_bytes >= budget || !self.has_room(0);
        self.is_due
    }

    /// Scaled, or a stressed run would take time quadratic in the size of its heap.
    fn stress_nursery(&self) -> usize {
        STRESS_NURSERY.max(self.old_cell_bytes / 32)
    }

    pub(crate) fn started(&mut self, kind: Collection) {
        (self.running, self.began_at) = (Some(kind), self.young_bytes);
        if kind == Collection::Full {
            self.unconfirmed_bytes = 0;
        }
    }

    pub(crate) fn suspended(&mut self) {
        self.next_slice = self.young_bytes + if self.stress { self.stress_nursery() / 8 } else { SLICE_ALLOWANCE };
        self.is_due = false;
    }

    pub(crate) fn note_external(&mut self, bytes: usize) {
        self.unconfirmed_bytes = self.unconfirmed_bytes.saturating_add(bytes);
    }

    pub(crate) fn demand_collection(&mut self) {
        self.is_due = true;
    }

    #[inline]
    pub(crate) fn wanted(&self) -> Option<Collection> {
        let next = || if self.needs_full() { Collection::Full } else { Collection::Minor };
        self.is_due.then(|| self.running.unwrap_or_else(next))
    }

    fn needs_full(&self) -> bool {
        self.old_bytes() >= self.old_budget
            || self.gap_bytes >= self.gap_budget
            || (self.skips_minors && self.young_bytes >= self.headroom())
            || self.unconfirmed_bytes >= self.old_budget
            || !self.is_under_limit(self.unconfirmed_bytes)
            || self.ceiling.is_reached()
            || (self.stress && self.minors_since_full >= STRESS_MINORS_PER_FULL)
    }

    /// Sets the next budgets, given the size of all marked cells, the room between them, and what this collection was
    /// told to retain.
    pub(crate) fn collected(&mut self, kind: Collection, cell_bytes: usize, gap_bytes: usize, retained_bytes: usize) {
        self.gap_bytes = gap_bytes;
        match kind {
            Collection::Minor => {
                let promoted = cell_bytes - self.old_cell_bytes;
                self.skips_minors = self.old_cells_die && promoted > LARGEST_NURSERY / 4 * 3;
                self.resize_nursery(promoted);
                self.old_cell_bytes = cell_bytes;
                self.old_external_bytes = self.old_external_bytes.saturating_add(retained_bytes);
                self.unconfirmed_bytes = self.unconfirmed_bytes.saturating_sub(retained_bytes);
                self.minors_since_full = self.minors_since_full.saturating_add(1);
            }
            Collection::Full => {
                self.old_cells_die = cell_bytes < self.old_cell_bytes.saturating_add(self.young_bytes) / 3 * 2;
                self.skips_minors = false;
                self.old_cell_bytes = cell_bytes;
                self.old_external_bytes = retained_bytes;
                self.minors_since_full = 0;
                // Close to the limit, the next one starts early enough to be done in slices.
                let (live, spare) = (self.old_bytes(), self.limit.saturating_sub(self.old_bytes()));
                // What was allocated meanwhile has mostly survived, whether or not it has died since.
                let doubling = live.saturating_sub(2 * (self.young_bytes - self.began_at)).max(live / 2);
                let growth = doubling.min((spare / 4 * 3).max(live / 8));
                self.old_budget = live.saturating_add(growth).max(SMALLEST_OLD_BUDGET);
                self.gap_budget = gap_bytes + (2 * live).max(SMALLEST_GAP_BUDGET);
                self.ceiling.reset();
            }
        }
        self.running = None;
        self.young_bytes = 0;
        self.is_due = false;
    }

    /// A bigger nursery gives cells longer to die; a smaller one stays in the cache.
    fn resize_nursery(&mut self, promoted_bytes: usize) {
        if promoted_bytes > self.nursery_budget / 10 {
            self.nursery_budget = (self.nursery_budget * 2).min(LARGEST_NURSERY);
        } else if promoted_bytes < self.young_bytes / 50 {
            self.nursery_budget = (self.nursery_budget / 2).max(SMALLEST_NURSERY);
        }
    }
}
