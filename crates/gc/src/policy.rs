//! When to collect, and how much. This module only counts bytes.

const MIB: usize = 1 << 20;
const DEFAULT_LIMIT: usize = 2048 * MIB;
const SMALLEST_NURSERY: usize = 4 * MIB;
const LARGEST_NURSERY: usize = 32 * MIB;
const SMALLEST_OLD_BUDGET: usize = 16 * MIB;
const STRESS_NURSERY: usize = 8 << 10;
const STRESS_MINORS_PER_FULL: u32 = 3;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Collection {
    /// Frees only cells allocated since the last collection.
    Minor,
    Full,
}

pub(crate) struct Policy {
    pub(crate) limit: usize,
    pub(crate) stress: bool,
    nursery_budget: usize,
    old_budget: usize,
    /// Allocated or charged since the last collection.
    young_bytes: usize,
    old_cell_bytes: usize,
    old_external_bytes: usize,
    /// Charged since the last full collection and not retained by a minor one. It has either been freed or belongs
    /// to old cells, and only a full collection can tell which.
    unconfirmed_bytes: usize,
    minors_since_full: u32,
    is_due: bool,
}

impl Policy {
    pub(crate) fn new() -> Policy {
        Policy {
            limit: DEFAULT_LIMIT,
            stress: false,
            nursery_budget: SMALLEST_NURSERY,
            old_budget: SMALLEST_OLD_BUDGET,
            young_bytes: 0,
            old_cell_bytes: 0,
            old_external_bytes: 0,
            unconfirmed_bytes: 0,
            minors_since_full: 0,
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

    pub(crate) fn has_room(&self, bytes: usize) -> bool {
        self.used().saturating_add(bytes) <= self.limit
    }

    /// How much the heap may grow before the next full collection, and so how much free memory is worth keeping.
    pub(crate) fn headroom(&self) -> usize {
        (self.old_budget - self.old_bytes()).saturating_add(self.nursery_budget)
    }

    /// Counts new memory, and returns whether a collection is due.
    #[inline]
    pub(crate) fn spend(&mut self, bytes: usize) -> bool {
        self.young_bytes = self.young_bytes.saturating_add(bytes);
        // Scaled, or a stressed run would take time quadratic in the size of its heap.
        let budget = if self.stress { STRESS_NURSERY.max(self.old_cell_bytes / 64) } else { self.nursery_budget };
        self.is_due |= self.young_bytes >= budget || !self.has_room(0);
        self.is_due
    }

    pub(crate) fn note_external(&mut self, bytes: usize) {
        self.unconfirmed_bytes = self.unconfirmed_bytes.saturating_add(bytes);
    }

    pub(crate) fn demand_collection(&mut self) {
        self.is_due = true;
    }

    #[inline]
    pub(crate) fn wanted(&self) -> Option<Collection> {
        self.is_due.then(|| if self.needs_full() { Collection::Full } else { Collection::Minor })
    }

    fn needs_full(&self) -> bool {
        self.old_bytes() >= self.old_budget
            || self.unconfirmed_bytes >= self.old_budget
            || !self.has_room(self.unconfirmed_bytes)
            || (self.stress && self.minors_since_full >= STRESS_MINORS_PER_FULL)
    }

    /// Sets the next budgets, given the size of all marked cells and what this collection was told to retain.
    pub(crate) fn collected(&mut self, kind: Collection, cell_bytes: usize, retained_bytes: usize) {
        match kind {
            Collection::Minor => {
                self.resize_nursery(cell_bytes - self.old_cell_bytes);
                self.old_cell_bytes = cell_bytes;
                self.old_external_bytes = self.old_external_bytes.saturating_add(retained_bytes);
                self.unconfirmed_bytes = self.unconfirmed_bytes.saturating_sub(retained_bytes);
                self.minors_since_full = self.minors_since_full.saturating_add(1);
            }
            Collection::Full => {
                self.old_cell_bytes = cell_bytes;
                self.old_external_bytes = retained_bytes;
                self.unconfirmed_bytes = 0;
                self.minors_since_full = 0;
                self.old_budget = self.old_bytes().saturating_mul(2).max(SMALLEST_OLD_BUDGET);
            }
        }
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
