//! Marking: what each kind of cell points at, visited in steps of bounded length.

use std::cell::Cell;
use std::ops::Range;

use surmise_gc::{CellPtr, Header, Tracer};

use super::ephemerons::Ephemerons;
use crate::payload::Payload;
use crate::{Abandoned, Boxed, Gc, Instance, Kind, Object, Shape, ShapeId, Str, Symbol, Trace, Value, Values, Watch};

/// The most values or entries of one cell that are visited at a time.
const PIECE: usize = 4096;
/// Work is counted in values looked at. A cell costs more, as it is rarely in the processor's cache.
pub(super) const CELL_WORK: usize = 8;
const WORK_BETWEEN_CHECKS: usize = 1 << 16;

/// What is left of something too large for one visit.
pub(super) enum Rest {
    /// Inside a marked cell. They may have changed since, but are still values.
    Values(*const [Value]),
    Slots(Vec<*const usize>),
    Payload(*mut Payload<()>),
}

/// One collection in progress.
pub struct Visitor {
    pub(super) tracer: Tracer,
    pub(super) shapes: *const Option<Gc<Boxed<Shape>>>,
    pub(super) last_shape: ShapeId,
    pub(crate) pinned_ids: Vec<ShapeId>,
    /// Null while roots are traced.
    pub(super) current: *mut Payload<()>,
    /// This collection or an earlier one has traced the current payload before.
    pub(super) is_retrace: bool,
    /// Tracing must show everything and change nothing.
    pub(super) is_verifying: bool,
    pub(super) is_stressed: bool,
    pub(super) rests: Vec<Rest>,
    pub(super) roots_have_rest: bool,
    pub(super) deferred: Vec<*mut Payload<()>>,
    pub(super) ephemerons: Ephemerons,
    /// Done in this slice.
    pub(super) work: usize,
    /// The work after which the slice ends.
    pub(super) budget: usize,
    pub(super) watch: Option<Watch>,
}

impl Visitor {
    pub(super) fn new(tracer: Tracer, is_stressed: bool) -> Visitor {
        Visitor {
            tracer,
            shapes: std::ptr::null(),
            last_shape: ShapeId::NONE,
            pinned_ids: Vec::new(),
            current: std::ptr::null_mut(),
            is_retrace: false,
            is_verifying: false,
            is_stressed,
            rests: Vec::new(),
            roots_have_rest: false,
            deferred: Vec::new(),
            ephemerons: Ephemerons::default(),
            work: 0,
            budget: 0,
            watch: None,
        }
    }

    /// A minor collection visits only young cells and old ones that were written to.
    #[inline(always)]
    pub fn is_full(&self) -> bool {
        self.tracer.is_full()
    }

    /// Whether this is a full collection's first visit, for which nothing counts that earlier ones have seen.
    #[inline]
    pub(crate) fn starts_afresh(&self) -> bool {
        self.is_full() && !self.is_retrace
    }

    /// Whether the visit only checks the heap, and so should change nothing.
    #[inline]
    pub fn is_verifying(&self) -> bool {
        self.is_verifying
    }

    /// Keeps the cell alive, with all that it refers to.
    #[inline(always)]
    pub fn mark<T>(&mut self, cell: Gc<T>) {
        // SAFETY: a `Gc` is a live cell.
        unsafe { self.tracer.mark(cell.cell()) }
    }

    #[inline(always)]
    pub(crate) fn mark_leaf<T>(&mut self, cell: Gc<T>) {
        // SAFETY: a `Gc` is a live cell.
        unsafe { self.tracer.mark_leaf(cell.cell()) }
    }

    #[inline(always)]
    pub(crate) fn mark_few(&mut self, values: &[Value]) {
        values.iter().for_each(|value| value.trace(self));
    }

    /// The values must lie in a marked cell.
    #[inline(always)]
    pub(crate) fn mark_values(&mut self, mut values: &[Value]) {
        if values.len() > PIECE {
            values = self.first_piece(values);
        }
        self.work += values.len();
        self.mark_few(values);
    }

    #[cold]
    fn first_piece<'a>(&mut self, values: &'a [Value]) -> &'a [Value] {
        if self.is_verifying {
            return values;
        }
        self.rests.push(Rest::Values(&raw const values[PIECE..]));
        &values[..PIECE]
    }

    /// For a sequence of `len` items that grows only at its end: which of them to trace now. `seen` counts those
    /// that have been. If they are too many for one visit, [`Trace::trace`] is called again.
    pub fn unseen(&mut self, seen: &Cell<u32>, len: usize) -> Range<usize> {
        if self.is_verifying {
            return 0..len;
        }
        let start = if self.starts_afresh() { 0 } else { len.min(seen.get() as usize) };
        // All other roots are traced again too, so a root takes more at a time.
        let end = len.min(start + if self.current.is_null() { 16 * PIECE } else { PIECE });
        seen.set(end as u32);
        self.work += 2 * (end - start);
        if end < len && self.current.is_null() {
            self.roots_have_rest = true;
        } else if end < len {
            self.rests.push(Rest::Payload(self.current));
        }
        start..end
    }

    #[inline(always)]
    pub(super) fn shape(&self, id: ShapeId) -> Option<Gc<Boxed<Shape>>> {
        // SAFETY: ids index the table, which does not change during a slice.
        unsafe { self.shapes.add(id.0 as usize).read() }
    }

    /// Keeps the shape alive.
    #[inline(always)]
    pub fn mark_shape(&mut self, id: ShapeId) {
        if std::mem::replace(&mut self.last_shape, id) != id {
            self.shape(id).trace(self);
        }
    }

    /// Like [`mark_shape`](Self::mark_shape), and also keeps the id from being used again if it has been given up.
    pub fn pin_shape(&mut self, id: ShapeId) {
        self.mark_shape(id);
        if self.is_full() && self.shape(id).is_some_and(|shape| shape.is_dictionary()) {
            self.pinned_ids.push(id);
        }
    }

    /// Whether the cell is known to survive.
    #[inline]
    pub fn is_marked<T>(&self, cell: Gc<T>) -> bool {
        // SAFETY: a `Gc` is a cell that no finished collection has found dead.
        unsafe { self.tracer.is_marked(cell.cell()) }
    }

    /// Whether the value survives, as every value does that is no cell.
    #[inline]
    pub fn is_live(&self, value: Value) -> bool {
        value.is_hole() || value.as_cell().is_none_or(|cell| self.is_marked(cell))
    }

    /// Whether any value can still have this id.
    pub fn is_live_shape(&self, id: ShapeId) -> bool {
        id.is_primitive() || self.shape(id).is_some_and(|shape| self.is_marked(shape) && shape.id() == id)
    }

    /// Reports memory outside the heap that the payload being traced keeps.
    pub fn retain(&mut self, bytes: usize) {
        // Tracing takes time in proportion, though much of such memory holds no pointers.
        self.work += bytes.min(1 << 20) / 64;
        if !self.is_retrace {
            self.tracer.retain(bytes);
        }
    }

    /// Asks for [`Trace::sweep`] on the payload being traced.
    pub fn defer(&mut self) {
        assert!(!self.current.is_null(), "only a payload can be deferred");
        if !self.is_verifying && self.deferred.last() != Some(&self.current) {
            self.deferred.push(self.current);
        }
    }

    /// Whether the script is to be stopped. A long [`Trace::sweep`] may then return early, and is called again later.
    #[inline]
    pub fn is_hurried(&self) -> bool {
        self.watch.as_ref().is_some_and(Watch::says_stop)
    }

    #[inline]
    pub(crate) fn check_at(&self, turn: usize) -> Result<(), Abandoned> {
        if turn % PIECE == PIECE - 1 && self.is_hurried() { Err(Abandoned) } else { Ok(()) }
    }

    /// Traces until nothing is left, unless the slice ends first.
    pub(super) fn drain(&mut self) -> Result<(), Abandoned> {
        loop {
            let until = self.budget.min(self.work + WORK_BETWEEN_CHECKS);
            let is_plain = !self.is_stressed && !self.ephemerons.wait_for_cells();
            if if is_plain { self.trace_until::<false>(until) } else { self.trace_until::<true>(until) } {
                return Ok(());
            }
            if self.work >= self.budget || self.is_hurried() {
                return Err(Abandoned);
            }
        }
    }

    /// Returns whether nothing is left.
    #[inline(never)]
    fn trace_until<const CAREFUL: bool>(&mut self, work: usize) -> bool {
        while self.work < work {
            if let Some(cell) = self.tracer.pop() {
                self.work += CELL_WORK;
                if CAREFUL {
                    super::verify::check_header(cell);
                    self.wake_ephemerons(cell);
                }
                // SAFETY: the tracer yields live cells, and their kinds say what they are.
                unsafe {
                    let upcoming = self.tracer.upcoming().map(|cell| Gc::<Header>::from_cell(cell));
                    upcoming
                        .filter(|cell| cell.kind().is_object())
                        .inspect(|cell| cell.cast::<Object>().prefetch_storage());
                    self.trace_cell(cell);
                }
            } else if let Some(rest) = self.rests.pop() {
                self.trace_rest(rest);
            } else {
                return true;
            }
        }
        false
    }

    #[inline(never)]
    fn trace_rest(&mut self, rest: Rest) {
        match rest {
            // SAFETY: nothing is freed while a collection runs.
            Rest::Values(values) => self.mark_values(unsafe { &*values }),
            Rest::Slots(mut slots) => {
                self.work += CELL_WORK * slots.len().min(PIECE);
                slots.drain(slots.len().saturating_sub(PIECE)..).for_each(|slot| self.mark_slot(slot));
                if !slots.is_empty() {
                    self.rests.push(Rest::Slots(slots));
                }
            }
            // SAFETY: its cell is marked.
            Rest::Payload(payload) => unsafe { self.trace_payload(payload, true) },
        }
    }

    pub(super) fn mark_slot(&mut self, slot: *const usize) {
        // SAFETY: a remembered slot holds a value, or a word that reads as a number.
        unsafe { Value::from_bits(slot.read() as u64) }.trace(self);
    }

    #[inline(always)]
    pub(super) unsafe fn trace_cell(&mut self, cell: CellPtr) {
        // SAFETY: the kind says what the cell is.
        unsafe {
            let cell = Gc::<Header>::from_cell(cell);
            let kind = cell.kind();
            if kind.is_object() {
                let object = cell.cast::<Object>();
                object.trace_parts(self);
                if kind == Kind::Closure {
                    self.mark_few(std::slice::from_raw_parts(object.tail(), 2));
                } else if kind.has_payload() {
                    let payload = &raw mut (*cell.cast::<Instance<()>>().as_ptr()).payload;
                    self.trace_payload(payload, self.tracer.is_retrace());
                }
            } else if kind == Kind::String {
                cell.cast::<Str>().trace_links(self);
            } else if kind == Kind::Values {
                self.mark_values(cell.cast::<Values>().as_slice());
            } else if kind == Kind::Symbol {
                cell.cast::<Symbol>().description.trace(self);
            } else if kind != Kind::Bytes {
                self.trace_payload(&raw mut (*cell.cast::<Boxed<()>>().as_ptr()).payload, self.tracer.is_retrace());
            }
        }
    }

    unsafe fn trace_payload(&mut self, payload: *mut Payload<()>, is_retrace: bool) {
        (self.current, self.is_retrace) = (payload, is_retrace || self.is_verifying);
        // SAFETY: the class belongs to the data behind it.
        unsafe { ((*payload).class.trace)(payload.add(1).cast(), self) }
    }

    pub(super) fn sweep_deferred(&mut self) -> Result<(), Abandoned> {
        for index in 0..self.deferred.len() {
            let payload = self.deferred[index];
            // SAFETY: the class belongs to the data behind it, whose cell is marked.
            unsafe { ((*payload).class.sweep)(payload.add(1).cast(), self) };
            if self.is_hurried() {
                return Err(Abandoned);
            }
        }
        Ok(())
    }
}
