//! What ends a script against its will: the heap limit, a deadline, and a request from another thread.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use crate::*;

/// Why a script was ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    /// The heap limit was reached.
    OutOfMemory,
    /// The deadline has passed.
    TimedOut,
    /// An [`InterruptHandle`] was used.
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
    /// The heap's size when the operating system, rather than the limit, last left it no room.
    refused_at: Option<usize>,
    /// Stays until the outermost entry ends, so that a host function cannot swallow it.
    stopped: Option<Stop>,
}

impl Limits {
    pub(crate) fn new(heap: usize) -> Limits {
        Limits { heap, refused_at: None, stopped: None }
    }
}

/// A heap with less than this fraction free would spend all its time collecting.
const BREATHING_ROOM: usize = 32;
/// After the limit was reached, the room that the next scripts get in which to let go of memory.
const GRACE: usize = 1 << 20;
/// No amount of grace takes the heap beyond this many times its limit.
const MOST_OVERDRAFT: usize = 3;

impl Vm {
    /// The way for another thread to stop a script.
    pub fn interrupt_handle(&self) -> InterruptHandle {
        InterruptHandle { requested: self.watch.requested.clone(), interrupt: self.interrupt.clone() }
    }

    /// The deadline is looked at only when the interrupt has been raised, which is for the caller to arrange.
    pub fn set_deadline(&mut self, deadline: Option<Instant>) {
        self.watch.deadline = deadline;
    }

    /// Sets the most bytes that scripts may keep alive.
    pub fn set_heap_limit(&mut self, bytes: usize) {
        self.limits.heap = bytes;
        self.heap.set_limit(bytes);
    }

    /// The most bytes that scripts may keep alive.
    pub fn heap_limit(&self) -> usize {
        self.limits.heap
    }

    /// Throws what no script can catch, and makes every poll do the same until [`recover`](Self::recover).
    #[cold]
    pub fn stop(&mut self, reason: Stop) -> Thrown {
        self.limits.refused_at.take_if(|_| self.limits.stopped.is_none());
        self.terminating = Some(*self.limits.stopped.get_or_insert(reason));
        self.interrupt.raise();
        // A module that was running keeps this, and throws it at later importers.
        self.throw_error(Standard::ErrorPrototype, "The script was stopped by one of the host's limits")
    }

    /// Why the script was ended, if it was.
    pub fn stopped(&self) -> Option<Stop> {
        self.limits.stopped
    }

    /// If the last script to be stopped was ended because the operating system had no more to give, the heap's size at the time.
    pub fn refused_at(&self) -> Option<usize> {
        self.limits.refused_at
    }

    fn due_stop(&self) -> Option<Stop> {
        self.limits
            .stopped
            .or_else(|| self.watch.is_requested().then_some(Stop::Interrupted))
            .or_else(|| self.watch.is_overdue().then_some(Stop::TimedOut))
    }

    /// Ends the script if work that looks at the [`Watch`] was given up.
    #[inline(always)]
    pub(crate) fn or_stop<T>(&mut self, outcome: Result<T, Abandoned>) -> JsResult<T> {
        outcome.map_err(|Abandoned| self.stop_after_abandoning())
    }

    #[cold]
    fn stop_after_abandoning(&mut self) -> Thrown {
        // Without a reason, the request has been withdrawn too late.
        self.stop(self.due_stop().unwrap_or(Stop::Interrupted))
    }

    pub(crate) fn check_stop(&mut self) -> JsResult<()> {
        self.due_stop().map_or(Ok(()), |reason| Err(self.stop(reason)))
    }

    /// For long work that cannot poll: whether the next poll will end the script.
    #[inline]
    pub fn is_about_to_stop(&mut self) -> bool {
        if self.interrupt.is_raised() {
            self.limits.stopped = self.due_stop();
        }
        self.limits.stopped.is_some()
    }

    /// For work that cannot collect, and so is allowed as much temporary memory as the whole heap.
    pub(crate) fn objection_to(&self, temporary_bytes: usize) -> Option<Stop> {
        self.due_stop()
            .or((temporary_bytes > self.limits.heap || !self.heap.promise(temporary_bytes))
                .then_some(Stop::OutOfMemory))
    }

    /// Makes the engine ready for another script, if the last was stopped. No script may be running.
    #[inline]
    pub fn recover(&mut self) {
        let Some(reason) = self.limits.stopped.take() else { return };
        self.jobs.abandon();
        self.heap.take_outgrown();
        match reason {
            Stop::Interrupted => self.watch.requested.store(false, Ordering::Relaxed),
            Stop::TimedOut => {}
            Stop::OutOfMemory => {
                self.collect_afresh(Collection::Full, Pace::UntilStopped);
                let (limit, used) = (self.limits.heap, self.heap.used());
                let grace = used / (BREATHING_ROOM / 2) + GRACE;
                self.heap.overdraw(grace);
                self.heap.set_limit((used + grace).min(limit.saturating_mul(MOST_OVERDRAFT).max(2 * GRACE)).max(limit));
            }
        }
    }

    /// Does a slice of the collection that the heap wants, or all of it if the heap is full.
    pub(crate) fn serve_collector(&mut self, kind: Collection) -> JsResult<()> {
        let was_running = self.is_collecting();
        let pace = if self.heap.over_limit() { Pace::UntilStopped } else { Pace::Slice };
        let finished = self.run_collector(kind, pace);
        self.check_stop()?;
        match finished {
            // What died while the collection ran may still be counted.
            Some(Collection::Full) if was_running && !self.has_breathing_room(0) => self.make_room(),
            Some(Collection::Full) => self.check_heap(),
            Some(Collection::Minor) | None => Ok(()),
        }
    }

    fn make_room(&mut self) -> JsResult<()> {
        self.collect_afresh(Collection::Full, Pace::UntilStopped);
        self.check_stop()?;
        self.check_heap()
    }

    fn has_breathing_room(&self, least: usize) -> bool {
        let limit = self.heap.limit();
        self.heap.used().saturating_add(least.max(limit / BREATHING_ROOM)) <= limit && !self.heap.over_limit()
    }

    /// After a full collection: ends the grace if it is no longer needed, and the script if the heap is full.
    fn check_heap(&mut self) -> JsResult<()> {
        let limit = self.limits.heap;
        if self.heap.used() <= limit - limit / (BREATHING_ROOM / 2) {
            self.heap.set_limit(limit);
        }
        let outgrown = self.heap.take_outgrown();
        if self.has_breathing_room(outgrown) { Ok(()) } else { Err(self.out_of_memory(outgrown)) }
    }

    /// Ends the script, for which `bytes` more were too many.
    #[cold]
    pub fn out_of_memory(&mut self, bytes: usize) -> Thrown {
        let (used, limit, thrown) = (self.heap.used(), self.heap.limit(), self.stop(Stop::OutOfMemory));
        self.limits.refused_at = (used.saturating_add(bytes) < limit - limit / (BREATHING_ROOM / 2)).then_some(used);
        thrown
    }

    /// Ends the script unless an allocation whose size it chose will fit. May collect.
    #[inline]
    pub fn reserve(&mut self, bytes: usize) -> JsResult<()> {
        if bytes < 1 << 16 { Ok(()) } else { self.reserve_large(bytes) }
    }

    fn reserve_large(&mut self, bytes: usize) -> JsResult<()> {
        if self.heap.has_room(bytes) {
            return Ok(());
        }
        if bytes <= self.heap.limit() {
            self.make_room()?;
        }
        if self.heap.has_room(bytes) { Ok(()) } else { Err(self.out_of_memory(bytes)) }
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

    /// Turns the object's dense elements into properties, if there is room for those, which are far larger.
    #[inline]
    pub fn make_sparse_if_room(&mut self, object: Gc<Object>) -> JsResult<()> {
        const BYTES_PER_PROPERTY: usize = 64;
        let count = self.watched(|store| store.count_dense(object))?;
        self.reserve(count * BYTES_PER_PROPERTY)?;
        self.watched(|store| store.watched_make_sparse(object))
    }
}
