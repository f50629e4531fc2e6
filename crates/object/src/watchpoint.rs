//! Facts that compiled code relies on without checking them.

use std::cell::{Cell, RefCell};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use crate::Marker;

/// One flag for everything that a piece of compiled code assumes. It only ever goes from valid to broken.
#[derive(Clone, Debug, Default)]
pub struct Assumptions(Arc<Flag>);

#[derive(Debug, Default)]
struct Flag {
    is_broken: AtomicBool,
    witness: Option<Arc<Marker>>,
    breach: OnceLock<Breach>,
}

/// How assumptions were first broken.
#[derive(Clone, Copy, Debug)]
pub struct Breach {
    /// The address of the one that fired.
    pub watchpoint: usize,
    /// The marker's word at the time.
    pub place: u64,
}

impl Assumptions {
    /// With a marker, they remember their [`breach`](Self::breach).
    pub fn witnessed_by(marker: Option<&Arc<Marker>>) -> Assumptions {
        Assumptions(Arc::new(Flag { witness: marker.cloned(), ..Flag::default() }))
    }

    /// What broke them, if that was recorded.
    pub fn breach(&self) -> Option<Breach> {
        self.0.breach.get().copied()
    }

    /// Whether the code that made them must no longer run.
    #[inline]
    pub fn are_broken(&self) -> bool {
        self.0.is_broken.load(Ordering::Relaxed)
    }

    /// Breaks them.
    #[inline]
    pub fn invalidate(&self) {
        self.0.is_broken.store(true, Ordering::Relaxed);
    }

    /// A byte that is zero while the assumptions hold.
    #[inline]
    pub fn flag_address(&self) -> usize {
        self.0.is_broken.as_ptr() as usize
    }
}

/// The code that depends on one fact.
#[derive(Debug, Default)]
pub struct Watchpoint {
    fired: Cell<bool>,
    /// How often it has fired while it was watched.
    breaches: Cell<u8>,
    watchers: RefCell<Vec<Assumptions>>,
}

impl Watchpoint {
    /// Whether the fact has stopped being true.
    #[inline]
    pub fn has_fired(&self) -> bool {
        self.fired.get()
    }

    /// Whether it has broken code again and again, which only one that is watched anew after firing can.
    pub fn is_restless(&self) -> bool {
        self.breaches.get() >= 4
    }

    /// Makes `assumptions` break when it fires.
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

    /// Breaks all that watch it.
    #[inline]
    pub fn fire(&self) {
        self.fired.set(true);
        if !self.watchers.borrow().is_empty() {
            self.break_watchers();
        }
    }

    #[cold]
    fn break_watchers(&self) {
        self.breaches.set(self.breaches.get().saturating_add(1));
        for watcher in self.watchers.take() {
            watcher.invalidate();
            if let Some(marker) = &watcher.0.witness {
                watcher.0.breach.get_or_init(|| Breach { watchpoint: &raw const *self as usize, place: marker.get() });
            }
        }
    }
}
