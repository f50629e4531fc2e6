//! What ends a script against its will: the heap limit, a deadline, and a request from another thread.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use crate::*;

/// Why a script was ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    OutOfMemory,
    TimedOut,
    Interrupted,
}

/// Stops an engine's script from any thread.
#[derive(Clone, Debug)]
pub struct InterruptHandle {
    requested: Arc<AtomicBool>,
    interrupt: Arc<Interrupt>,
}

impl InterruptHandle {
    /// Ends the script that is running, or if none is, the next one. Does nothing once the engine is gone.
    pub fn interrupt(&self) {
        self.requested.store(true, Ordering::Relaxed);
        self.interrupt.raise();
    }

    /// Takes back a request that came too late for the script that it was meant for.
    pub fn withdraw(&self) {
        self.requested.store(false, Ordering::Relaxed);
    }
}

/// Shows a number of bytes in the largest unit that divides it.
pub struct ByteSize(pub usize);

impl fmt::Display for ByteSize {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut units = [(30, "GB"), (20, "MB"), (10, "KB")].into_iter();
        let (shift, unit) = units.find(|&(shift, _)| self.0.trailing_zeros() >= shift).unwrap_or((0, "bytes"));
        write!(f, "{} {unit}", self.0 >> shift)
    }
}

pub(crate) struct Limits {
    /// What the host asked for. The heap's own limit is higher while it recovers.
    heap: usize,
    deadline: Option<Instant>,
    requested: Arc<AtomicBool>,
    /// Stays until the outermost entry ends, so that a host function cannot swallow it.
    stopped: Option<Stop>,
}

impl Limits {
    pub(crate) fn new(heap: usize) -> Limits {
        Limits { heap, deadline: None, requested: Arc::default(), stopped: None }
    }

    fn due(&self) -> Option<Stop> {
        self.stopped
            .or_else(|| self.requested.load(Ordering::Relaxed).then_some(Stop::Interrupted))
            .or_else(|| self.deadline.is_some_and(|deadline| Instant::now() >= deadline).then_some(Stop::TimedOut))
    }
}

/// A heap with less than this fraction free would spend all its time collecting.
const BREATHING_ROOM: usize = 32;
/// After the limit was reached, the room that the next scripts get in which to let go of memory.
const GRACE: usize = 1 << 20;
/// No amount of grace takes the heap beyond this many times its limit.
const MOST_OVERDRAFT: usize = 3;

impl Vm {
    pub fn interrupt_handle(&self) -> InterruptHandle {
        InterruptHandle { requested: self.limits.requested.clone(), interrupt: self.interrupt.clone() }
    }

    /// The deadline is looked at only when the interrupt has been raised, which is for the caller to arrange.
    pub fn set_deadline(&mut self, deadline: Option<Instant>) {
        self.limits.deadline = deadline;
    }

    pub fn set_heap_limit(&mut self, bytes: usize) {
        self.limits.heap = bytes;
        self.heap.set_limit(bytes);
    }

    pub fn heap_limit(&self) -> usize {
        self.limits.heap
    }

    /// Throws what no script can catch, and makes every poll do the same until [`recover`](Self::recover).
    #[cold]
    pub fn stop(&mut self, reason: Stop) -> Thrown {
        self.terminating = Some(*self.limits.stopped.get_or_insert(reason));
        self.interrupt.raise();
        // A module that was running keeps this, and throws it at later importers.
        self.throw_error(Standard::ErrorPrototype, "The script was stopped by one of the host's limits")
    }

    /// Why the script was ended, if it was.
    pub fn stopped(&self) -> Option<Stop> {
        self.limits.stopped
    }

    pub(crate) fn check_stop(&mut self) -> JsResult<()> {
        self.limits.due().map_or(Ok(()), |reason| Err(self.stop(reason)))
    }

    /// For long work that cannot poll: whether the next poll will end the script.
    #[inline]
    pub fn is_about_to_stop(&mut self) -> bool {
        if self.interrupt.is_raised() {
            self.limits.stopped = self.limits.due();
        }
        self.limits.stopped.is_some()
    }

    /// For work that cannot collect, and so is allowed as much temporary memory as the whole heap.
    pub(crate) fn objection_to(&self, temporary_bytes: usize) -> Option<Stop> {
        self.limits.due().or((temporary_bytes > self.limits.heap).then_some(Stop::OutOfMemory))
    }

    /// Makes the engine ready for another script, if the last was stopped. No script may be running.
    #[inline]
    pub fn recover(&mut self) {
        let Some(reason) = self.limits.stopped.take() else { return };
        self.jobs.abandon();
        self.heap.take_outgrown();
        match reason {
            Stop::Interrupted => self.limits.requested.store(false, Ordering::Relaxed),
            Stop::TimedOut => {}
            Stop::OutOfMemory => {
                self.collect_garbage(Collection::Full);
                let limit = self.limits.heap;
                let needed = self.heap.used() + self.heap.used() / (BREATHING_ROOM / 2) + GRACE;
                self.heap.set_limit(needed.min(limit.saturating_mul(MOST_OVERDRAFT).max(2 * GRACE)).max(limit));
            }
        }
    }

    /// After a full collection: ends the grace if it is no longer needed, and the script if the heap is full.
    pub(crate) fn check_heap(&mut self) -> JsResult<()> {
        let limit = self.limits.heap;
        if self.heap.used() <= limit - limit / (BREATHING_ROOM / 2) {
            self.heap.set_limit(limit);
        }
        let spare = self.heap.take_outgrown().max(self.heap.limit() / BREATHING_ROOM);
        if self.heap.has_room(spare) { Ok(()) } else { Err(self.stop(Stop::OutOfMemory)) }
    }

    /// Ends the script unless an allocation whose size it chose will fit. May collect.
    #[inline]
    pub fn reserve(&mut self, bytes: usize) -> JsResult<()> {
        if bytes < 1 << 16 { Ok(()) } else { self.reserve_large(bytes) }
    }

    fn reserve_large(&mut self, bytes: usize) -> JsResult<()> {
        if !self.heap.has_room(bytes) && bytes <= self.heap.limit() {
            self.collect_garbage(Collection::Full);
            self.check_heap()?;
        }
        if self.heap.has_room(bytes) && system_grants(bytes) { Ok(()) } else { Err(self.stop(Stop::OutOfMemory)) }
    }

    /// For the buffers that the language lets scripts probe for: one that could never fit is a `RangeError`.
    #[inline]
    pub fn reserve_buffer(&mut self, bytes: usize) -> JsResult<()> {
        if bytes > self.limits.heap {
            let limit = ByteSize(self.limits.heap);
            return Err(self.range_error(format!("Array buffer allocation failed: the heap limit is {limit}")));
        }
        self.reserve(bytes)
    }

    /// Checks that there is room to turn the object's dense elements into properties, which are far larger.
    #[inline]
    pub fn reserve_sparse(&mut self, object: Gc<Object>) -> JsResult<()> {
        const BYTES_PER_PROPERTY: usize = 64;
        self.reserve(object.dense_elements().iter().filter(|value| !value.is_hole()).count() * BYTES_PER_PROPERTY)
    }
}

/// The heap aborts if the system refuses it memory, so a large amount is first asked for in a way that can fail.
fn system_grants(bytes: usize) -> bool {
    bytes < 64 << 20 || std::hint::black_box(&mut Vec::<u8>::new()).try_reserve_exact(bytes).is_ok()
}
