//! The lock that lets one thread at a time, any number of times over, use an engine.

use std::cell::Cell;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Condvar, Mutex, PoisonError};
use std::time::Duration;

const NOBODY: usize = 0;

/// Releasing is a plain store, which can miss a thread that is just starting to wait. That one looks again this soon.
const LOOK_AGAIN: Duration = Duration::from_millis(1);

#[inline(always)]
fn this_thread() -> usize {
    thread_local! {
        static MARKER: Cell<u8> = const { Cell::new(0) };
    }
    MARKER.with(|marker| std::ptr::from_ref(marker).addr())
}

/// Costs one atomic instruction when no other thread has it, and none when this one has.
#[derive(Default)]
pub(crate) struct Lock {
    holder: AtomicUsize,
    waiting: AtomicUsize,
    queue: Mutex<()>,
    released: Condvar,
}

impl Lock {
    /// Returns whether this call took the lock, and so must release it.
    #[inline(always)]
    pub fn acquire(&self) -> bool {
        let thread = this_thread();
        if self.holder.load(Ordering::Relaxed) == thread {
            return false;
        }
        if !self.try_take(thread) {
            self.wait(thread);
        }
        true
    }

    #[inline(always)]
    fn try_take(&self, thread: usize) -> bool {
        self.holder.compare_exchange(NOBODY, thread, Ordering::Acquire, Ordering::Relaxed).is_ok()
    }

    #[cold]
    fn wait(&self, thread: usize) {
        self.waiting.fetch_add(1, Ordering::SeqCst);
        let mut queue = self.queue.lock().unwrap_or_else(PoisonError::into_inner);
        while !self.try_take(thread) {
            queue = self.released.wait_timeout(queue, LOOK_AGAIN).unwrap_or_else(PoisonError::into_inner).0;
        }
        self.waiting.fetch_sub(1, Ordering::Relaxed);
    }

    #[inline(always)]
    pub fn release(&self) {
        self.holder.store(NOBODY, Ordering::Release);
        if self.waiting.load(Ordering::Relaxed) != 0 {
            self.released.notify_one();
        }
    }
}
