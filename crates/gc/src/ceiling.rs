//! Staying clear of the operating system's limit on memory.
//!
//! Neither a cell nor a `Vec` can be refused gracefully at the moment that it is needed. So the heap looks ahead:
//! whenever it has grown by a step, it checks that the system would grant the worst that could be asked for before
//! the next check. If not, the heap counts as full.

use std::cell::Cell;

use crate::platform::system_would_grant;

const MIB: usize = 1 << 20;
const SMALLEST_STEP: usize = 4 * MIB;
/// For whatever does not grow with the heap: threads, the compiler, reporting the error.
const MARGIN: usize = 16 * MIB;
/// A request of this size has a check to itself.
const LARGE: usize = MIB;

pub(crate) struct Ceiling {
    /// The size that the heap may reach without another check.
    checked: Cell<usize>,
    /// The largest cell that may be asked for at any time.
    promised: Cell<usize>,
    /// The system has refused since the last full collection.
    is_reached: Cell<bool>,
    /// The size that the heap may reach although the full check fails.
    overdraft: Cell<usize>,
}

impl Ceiling {
    pub(crate) fn new() -> Ceiling {
        Ceiling { checked: SMALLEST_STEP.into(), promised: LARGE.into(), is_reached: false.into(), overdraft: 0.into() }
    }

    /// Whether a heap of `used` bytes may take `more`.
    #[inline]
    pub(crate) fn admits(&self, used: usize, more: usize) -> bool {
        (more < LARGE && used.saturating_add(more) <= self.checked.get()) || self.check(used, more)
    }

    #[cold]
    fn check(&self, used: usize, more: usize) -> bool {
        if more < LARGE && self.is_reached.get() {
            return false;
        }
        let next = used.saturating_add(SMALLEST_STEP.max(used / 16));
        // One list may be the whole heap and then double; text is built in a list that doubles, and then copied.
        let promised = self.promised.get();
        let is_granted = system_would_grant(&[next, next, more, more, more, promised, promised, MARGIN]);
        if is_granted {
            self.checked.set(next);
            self.overdraft.set(0);
        } else if more < LARGE {
            self.is_reached.set(true);
        }
        is_granted
    }

    /// Whether a cell of `bytes` can be had at any later time.
    #[inline]
    pub(crate) fn promise(&self, used: usize, bytes: usize) -> bool {
        bytes <= self.promised.get() || self.raise_promise(used, bytes)
    }

    #[cold]
    fn raise_promise(&self, used: usize, bytes: usize) -> bool {
        let roomy = bytes.saturating_add(bytes / 8);
        let is_granted = self.check(used, roomy);
        if is_granted {
            self.promised.set(roomy);
        }
        is_granted
    }

    pub(crate) fn is_reached(&self) -> bool {
        self.is_reached.get()
    }

    /// Lets a heap that has reached the ceiling take `more` out of what was kept in hand.
    pub(crate) fn overdraw(&self, used: usize, more: usize) {
        if system_would_grant(&[more, more, MARGIN / 2]) {
            self.overdraft.set(used.saturating_add(more));
            self.reset();
        }
    }

    /// After a full collection, when the heap has a new size and the rest of the process may have too.
    pub(crate) fn reset(&self) {
        self.checked.set(self.overdraft.get());
        self.is_reached.set(false);
    }
}
