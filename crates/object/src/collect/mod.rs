//! The order of a collection's phases, and where one may be suspended.
//!
//! 1. *Marking* goes in slices, between which scripts run. It ends with a slice that marks all roots again, and all
//!    that follows from them.
//! 2. *Clearing* makes weak tables forget what is unmarked. Forgetting is harmless until scripts can see it, so a
//!    stop can abandon it: the next poll, which comes before any script, returns to the end of marking.
//! 3. *Tidying* sweeps the atoms, runs finalizers and returns memory. What a stop leaves of it waits for the next poll.

mod ephemerons;
mod trace;
mod verify;
mod visitor;

use std::ops::Range;

use surmise_gc::Collection;

pub use self::trace::Trace;
pub use self::visitor::Visitor;
use self::visitor::{CELL_WORK, Rest};
use crate::{Abandoned, ShapeId, Store};

/// A few milliseconds' worth.
const FULL_SLICE: usize = 250_000 * CELL_WORK;
/// Enough for all but the rarest minor collection.
const MINOR_SLICE: usize = 3 * FULL_SLICE;
/// Clearing starts from the beginning each time, so under very short timeouts it must at some point be let finish.
const MOST_ABANDONED_CLEARINGS: u32 = 8;

/// How long the collector may go on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pace {
    /// For a few milliseconds, or until the script is to be stopped.
    Slice,
    /// Until it is done, or the script is to be stopped.
    UntilStopped,
    /// Until it is done, however long that takes.
    ToTheEnd,
}

/// Everything that keeps cells alive.
pub struct Roots<'a> {
    /// The native stack and the registers are scanned conservatively up to here, unless it is null.
    pub stack_base: *const u8,
    /// Also scanned conservatively.
    pub ranges: &'a [Range<*const usize>],
    /// Takes part in both phases of [`Trace`].
    pub exact: &'a mut dyn Trace,
}

/// A collection that has begun.
pub(crate) struct Cycle {
    visitor: Visitor,
    /// How often marking seemed to be done and then was not. Each time doubles the slices, so that it ends.
    false_ends: u32,
    abandoned_clearings: u32,
}

impl Store {
    /// Frees what cannot be reached from `roots`, from the native stack up to `stack_base`, or from `ranges`.
    ///
    /// # Safety
    /// As for [`advance_collection`](Self::advance_collection).
    pub unsafe fn collect(
        &mut self,
        kind: Collection,
        stack_base: *const u8,
        ranges: &[Range<*const usize>],
        roots: &mut dyn Trace,
    ) {
        let roots = &mut Roots { stack_base, ranges, exact: roots };
        for _ in 0..=usize::from(self.is_collecting()) {
            // SAFETY: the caller's promise.
            unsafe { self.advance_collection(kind, Pace::ToTheEnd, roots) };
        }
    }

    /// Whether a collection has begun and is waiting for its next slice.
    pub fn is_collecting(&self) -> bool {
        self.cycle.is_some()
    }

    /// Goes on with the running collection, or begins one of this kind. If that ends, gives its kind.
    ///
    /// # Safety
    /// The stack and the ranges must be readable, and no cell may be used later that the roots do not reach.
    pub unsafe fn advance_collection(&mut self, kind: Collection, pace: Pace, roots: &mut Roots) -> Option<Collection> {
        let watch = (pace != Pace::ToTheEnd).then(|| self.watch.clone());
        let is_hurried = || watch.as_ref().is_some_and(|watch| watch.says_stop());
        let is_new = !self.is_collecting();
        if is_new && !self.tidy(&is_hurried) {
            return None;
        }
        let mut cycle = self.cycle.take().unwrap_or_else(|| {
            // SAFETY: the caller's promise.
            let tracer = unsafe { self.heap.begin(kind, roots.stack_base, roots.ranges) };
            Box::new(Cycle {
                visitor: Visitor::new(tracer, self.heap.is_stressed()),
                false_ends: 0,
                abandoned_clearings: 0,
            })
        });
        let kind = cycle.visitor.tracer.kind();
        let slice = if pace == Pace::Slice { self.slice_work(kind) << cycle.false_ends } else { usize::MAX };
        let visitor = &mut cycle.visitor;
        (visitor.shapes, visitor.last_shape) = (self.shapes.table, ShapeId::NONE);
        (visitor.work, visitor.budget, visitor.watch) = (0, slice, watch.clone());
        self.heap.resume(&mut visitor.tracer);

        // SAFETY: the caller's promise.
        let marked = if is_new { self.start_marking(visitor, roots) } else { unsafe { self.go_on(&mut cycle, roots) } };
        if marked.and_then(|()| self.clear(&mut cycle, roots)).is_err() {
            self.cycle = Some(cycle);
            self.heap.suspend();
            if is_hurried() {
                self.heap.demand_collection();
            }
            return None;
        }
        self.joins = crate::joins::Joins::EMPTY;
        // SAFETY: everything reachable is marked, and the weak tables have forgotten the rest.
        unsafe { self.heap.finish_unless(cycle.visitor.tracer, &is_hurried) };
        if kind == Collection::Full {
            self.atoms.start_sweeping();
        }
        self.tidy(&is_hurried);
        Some(kind)
    }

    fn slice_work(&self, kind: Collection) -> usize {
        let stats = self.heap.stats();
        // Under stress, full collections take a few slices, and now and then a minor one does.
        match (kind, self.heap.is_stressed()) {
            (Collection::Full, false) => FULL_SLICE,
            (Collection::Minor, false) => MINOR_SLICE,
            (Collection::Full, true) => 64 + stats.live_bytes / 32,
            (Collection::Minor, true) if stats.minor_collections % 4 == 3 => 64 + stats.young_bytes / 64,
            (Collection::Minor, true) => MINOR_SLICE,
        }
    }

    fn start_marking(&mut self, visitor: &mut Visitor, roots: &mut Roots) -> Result<(), Abandoned> {
        if visitor.is_stressed && !visitor.is_full() {
            visitor.tracer.take_slots().into_iter().for_each(|slot| visitor.mark_slot(slot));
            visitor.verify(&self.heap, "before a minor collection");
        }
        self.mark_from_roots(visitor, roots, false)
    }

    unsafe fn go_on(&mut self, cycle: &mut Cycle, roots: &mut Roots) -> Result<(), Abandoned> {
        let visitor = &mut cycle.visitor;
        visitor.rests.push(Rest::Slots(visitor.tracer.take_slots()));
        visitor.drain()?;
        // The end gets a whole slice's work, so that it is not counted as false for lack of that.
        visitor.work = 0;
        // SAFETY: the promise made to `advance_collection`.
        unsafe { self.heap.scan_roots(&mut visitor.tracer, roots.stack_base, roots.ranges) };
        let marked = self.mark_from_roots(visitor, roots, true);
        if visitor.work >= visitor.budget {
            cycle.false_ends = (cycle.false_ends + 1).min(24);
        }
        marked
    }

    fn mark_from_roots(&mut self, visitor: &mut Visitor, roots: &Roots, mut is_again: bool) -> Result<(), Abandoned> {
        visitor.rests.push(Rest::Slots(visitor.tracer.take_slots()));
        self.unit_strings.trace(visitor);
        self.atoms.trace(visitor);
        if !visitor.is_full() {
            self.shapes.trace_young(visitor);
        }
        loop {
            (visitor.current, visitor.is_retrace, visitor.roots_have_rest) = (std::ptr::null_mut(), is_again, false);
            roots.exact.trace(visitor);
            visitor.drain()?;
            if !visitor.roots_have_rest {
                return visitor.settle_ephemerons();
            }
            is_again = true;
        }
    }

    fn clear(&mut self, cycle: &mut Cycle, roots: &mut Roots) -> Result<(), Abandoned> {
        let visitor = &mut cycle.visitor;
        if visitor.is_stressed {
            visitor.verify(&self.heap, "after marking");
        }
        visitor.watch.take_if(|_| cycle.abandoned_clearings >= MOST_ABANDONED_CLEARINGS);
        cycle.abandoned_clearings += 1;
        visitor.sweep_deferred()?;
        roots.exact.sweep(visitor);
        if visitor.is_hurried() {
            return Err(Abandoned);
        }
        self.shapes.sweep(visitor)
    }

    /// Returns whether all is done.
    fn tidy(&mut self, is_hurried: &dyn Fn() -> bool) -> bool {
        let is_done = self.atoms.sweep(is_hurried) && self.heap.tidy(is_hurried);
        if !is_done {
            self.heap.demand_collection();
        }
        is_done
    }
}
