//! Who waits at which place in a piece of shared memory.

use std::collections::BTreeMap;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use crate::array_buffer::SharedMemory;

/// No update under these locks can be left half done, so a poisoned one is as good as any.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Tells apart the waits that share a [`Bell`].
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct WaitId(pub u64);

/// How a notification reaches the thread that waits.
#[derive(Default)]
pub(super) struct Bell {
    notified: Mutex<Vec<WaitId>>,
    rung: Condvar,
}

impl Bell {
    fn ring(&self, id: WaitId) {
        lock(&self.notified).push(id);
        self.rung.notify_one();
    }

    /// Takes the waits that have been notified, after sleeping up to `patience` for there to be one.
    pub(super) fn listen(&self, patience: Duration) -> Vec<WaitId> {
        let mut notified = lock(&self.notified);
        if notified.is_empty() && !patience.is_zero() {
            notified = self.rung.wait_timeout(notified, patience).unwrap_or_else(PoisonError::into_inner).0;
        }
        std::mem::take(&mut notified)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Ticket {
    byte_offset: usize,
    arrival: u64,
}

#[derive(Default)]
struct Queue {
    waiting: BTreeMap<Ticket, (Arc<Bell>, WaitId)>,
    arrivals: u64,
}

#[derive(Default)]
pub(crate) struct WaiterList(Mutex<Queue>);

impl WaiterList {
    /// Wakes the earliest `count` at the offset. Returns how many there were.
    pub(super) fn notify(&self, byte_offset: usize, count: usize) -> usize {
        let here = Ticket { byte_offset, arrival: 0 }..=Ticket { byte_offset, arrival: u64::MAX };
        let mut queue = lock(&self.0);
        queue.waiting.extract_if(here, |_, _| true).take(count).map(|(_, (bell, id))| bell.ring(id)).count()
    }
}

/// A place in a list, which is given up when this is dropped.
pub(super) struct Waiter {
    pub memory: Arc<SharedMemory>,
    ticket: Ticket,
}

impl Waiter {
    /// Joins the list if `should_wait` says so. No notification can come between the two.
    pub(super) fn enlist<E>(
        memory: Arc<SharedMemory>,
        byte_offset: usize,
        call: (Arc<Bell>, WaitId),
        should_wait: impl FnOnce() -> Result<bool, E>,
    ) -> Result<Option<Waiter>, E> {
        let mut queue = lock(&memory.waiters.0);
        if !should_wait()? {
            return Ok(None);
        }
        queue.arrivals += 1;
        let ticket = Ticket { byte_offset, arrival: queue.arrivals };
        queue.waiting.insert(ticket, call);
        drop(queue);
        Ok(Some(Waiter { memory, ticket }))
    }

    /// Leaves the list. Returns `false` if a notification has taken the waiter off already.
    pub(super) fn withdraw(&self) -> bool {
        lock(&self.memory.waiters.0).waiting.remove(&self.ticket).is_some()
    }
}

impl Drop for Waiter {
    fn drop(&mut self) {
        self.withdraw();
    }
}
