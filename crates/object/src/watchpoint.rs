//! Facts that compiled code relies on without checking them.

use std::cell::{Cell, RefCell};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

/// One flag for everything that a piece of compiled code assumes. It only ever goes from valid to broken.
#[derive(Clone, Debug, Default)]
pub struct Assumptions(Arc<AtomicBool>);

impl Assumptions {
    #[inline]
    pub fn are_broken(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }

    #[inline]
    pub fn invalidate(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    /// A byte that is zero while the assumptions hold.
    #[inline]
    pub fn flag_address(&self) -> usize {
        self.0.as_ptr() as usize
    }
}

/// The code that depends on one fact.
#[derive(Debug, Default)]
pub struct Watchpoint {
    fired: Cell<bool>,
    watchers: RefCell<Vec<Assumptions>>,
}

impl Watchpoint {
    #[inline]
    pub fn has_fired(&self) -> bool {
        self.fired.get()
    }

    pub fn watch(&self, assumptions: &Assumptions) {
        let mut watchers = self.watchers.borrow_mut();
        if watchers.last().is_some_and(|last| Arc::ptr_eq(&last.0, &assumptions.0)) {
            return;
        }
        if watchers.len() == watchers.capacity() {
            // Dropped code invalidates itself, so this keeps the list as long as the live code needs.
            watchers.retain(|watcher| !watcher.are_broken());
            let live = watchers.len();
            watchers.reserve(live);
        }
        watchers.push(assumptions.clone());
    }

    pub fn fire(&self) {
        self.fired.set(true);
        self.watchers.take().iter().for_each(Assumptions::invalidate);
    }
}
