//! Tracing: what each kind of cell points at, and the order of a collection's phases.

use std::ops::Range;

use hashbrown::HashMap;
use smallvec::SmallVec;
use surmise_gc::{CellPtr, Collection, Header, Tracer};

use crate::payload::Payload;
use crate::{Boxed, Gc, Instance, Key, Kind, Object, Shape, ShapeId, Store, Str, Symbol, Value, Values};

/// A Rust value that may point at cells.
pub trait Trace {
    /// Marks everything that is held strongly.
    fn trace(&self, visitor: &mut Visitor);

    /// For a payload that called [`Visitor::defer`]: marks what is reachable given the marks so far. It is called
    /// until that marks nothing more.
    fn trace_conditionally(&self, _visitor: &mut Visitor) {}

    /// For a payload that called [`Visitor::defer`]: forgets every cell that is not marked.
    fn sweep(&mut self, _visitor: &mut Visitor) {}
}

/// Implements [`Trace`] for a struct by naming the fields that hold cells.
#[macro_export]
macro_rules! trace_fields {
    ($ty:ty { $($field:tt),* $(,)? }) => {
        impl $crate::Trace for $ty {
            fn trace(&self, _visitor: &mut $crate::Visitor) {
                $($crate::Trace::trace(&self.$field, _visitor);)*
            }
        }
    };
}

impl Trace for Value {
    #[inline(always)]
    fn trace(&self, visitor: &mut Visitor) {
        if self.is_cell() && !self.is_hole() {
            // SAFETY: tested just above.
            visitor.mark(unsafe { self.assume::<Header>() });
        }
    }
}

trace_fields!(Key { 0 });

impl<T> Trace for Gc<T> {
    #[inline(always)]
    fn trace(&self, visitor: &mut Visitor) {
        visitor.mark(*self);
    }
}

impl<T: Trace> Trace for Option<T> {
    #[inline(always)]
    fn trace(&self, visitor: &mut Visitor) {
        self.as_ref().inspect(|inner| inner.trace(visitor));
    }
}

impl<T: Trace + Copy> Trace for std::cell::Cell<T> {
    fn trace(&self, visitor: &mut Visitor) {
        self.get().trace(visitor);
    }
}

impl<T: Trace + ?Sized> Trace for Box<T> {
    fn trace(&self, visitor: &mut Visitor) {
        (**self).trace(visitor);
    }
}

impl<A: Trace, B: Trace> Trace for (A, B) {
    fn trace(&self, visitor: &mut Visitor) {
        self.0.trace(visitor);
        self.1.trace(visitor);
    }
}

macro_rules! trace_items {
    ($(impl[$($generics:tt)*] $ty:ty;)*) => {$(
        impl<T: Trace, $($generics)*> Trace for $ty {
            fn trace(&self, visitor: &mut Visitor) {
                self.iter().for_each(|item| item.trace(visitor));
            }
        }
    )*};
}

trace_items! {
    impl[] [T];
    impl[const N: usize] [T; N];
    impl[] Vec<T>;
    impl[] std::collections::VecDeque<T>;
}

/// One collection in progress.
pub struct Visitor {
    tracer: Tracer,
    shapes: *const Option<Gc<Boxed<Shape>>>,
    last_shape: ShapeId,
    pub(crate) pinned_ids: hashbrown::HashSet<ShapeId>,
    current: *mut Payload<()>,
    deferred: Vec<*mut Payload<()>>,
    /// Keys that are not marked yet, each with the value that it would keep alive.
    ephemerons: Vec<(Value, Value)>,
}

impl Visitor {
    /// A minor collection visits only young cells and old ones that were written to.
    #[inline(always)]
    pub fn is_full(&self) -> bool {
        self.tracer.is_full()
    }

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
    pub(crate) fn mark_values(&mut self, values: &[Value]) {
        values.iter().for_each(|value| value.trace(self));
    }

    #[inline(always)]
    fn shape(&self, id: ShapeId) -> Option<Gc<Boxed<Shape>>> {
        // SAFETY: ids index the table, which does not change while cells are marked.
        unsafe { self.shapes.add(id.0 as usize).read() }
    }

    #[inline(always)]
    pub fn mark_shape(&mut self, id: ShapeId) {
        if std::mem::replace(&mut self.last_shape, id) != id {
            self.shape(id).trace(self);
        }
    }

    /// Like [`mark_shape`](Self::mark_shape), and also keeps the id from being used again if it has been given up.
    pub fn pin_shape(&mut self, id: ShapeId) {
        self.mark_shape(id);
        if self.shape(id).is_some_and(|shape| shape.id() != id) {
            self.pinned_ids.insert(id);
        }
    }

    #[inline]
    pub fn is_marked<T>(&self, cell: Gc<T>) -> bool {
        // SAFETY: a `Gc` is a cell that was live when the collection began.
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
        if !self.tracer.is_retrace() {
            self.tracer.retain(bytes);
        }
    }

    /// Asks for the later phases of [`Trace`] on the payload being traced.
    pub fn defer(&mut self) {
        assert!(!self.current.is_null(), "only a payload can be deferred");
        self.deferred.push(self.current);
    }

    /// Marks `value` if `key`, an object or a symbol, turns out to be live.
    pub fn mark_while(&mut self, key: Value, value: Value) {
        if self.is_live(key) {
            value.trace(self);
        } else if !self.is_live(value) {
            self.ephemerons.push((key, value));
        }
    }

    /// Traces the values of keys that have been marked since. Returns whether there were any.
    fn drain_ephemerons(&mut self) -> bool {
        const PASSES: usize = 4;
        for pass in 0..PASSES {
            std::mem::take(&mut self.ephemerons).into_iter().for_each(|(key, value)| self.mark_while(key, value));
            if !self.drain() {
                return pass > 0;
            }
        }
        // A chain through weak maps would need a pass for each link, so each cell now asks what waits for it.
        let mut waiting: HashMap<u64, SmallVec<[(Value, Value); 1]>> = HashMap::new();
        loop {
            while let Some((key, value)) = self.ephemerons.pop() {
                if self.is_live(key) {
                    value.trace(self);
                } else {
                    waiting.entry(key.bits()).or_default().push((key, value));
                }
            }
            let Some(cell) = self.tracer.pop() else { break };
            self.ephemerons.extend(waiting.remove(&(cell.addr().get() as u64)).unwrap_or_default());
            // SAFETY: the tracer yields live cells.
            unsafe { self.trace_cell(cell) };
        }
        self.ephemerons.extend(waiting.into_values().flatten());
        true
    }

    /// Traces until nothing is left. Returns whether there was anything.
    fn drain(&mut self) -> bool {
        let mut any = false;
        while let Some(cell) = self.tracer.pop() {
            any = true;
            // SAFETY: the tracer yields live cells.
            unsafe { self.trace_cell(cell) };
        }
        any
    }

    #[inline(always)]
    unsafe fn trace_cell(&mut self, cell: CellPtr) {
        // SAFETY: the kind says what the cell is.
        unsafe {
            let cell = Gc::<Header>::from_cell(cell);
            let kind = cell.kind();
            if kind.is_object() {
                let object = cell.cast::<Object>();
                object.trace_parts(self);
                if kind == Kind::Closure {
                    self.mark_values(std::slice::from_raw_parts(object.tail(), 2));
                } else if kind.has_payload() {
                    self.trace_payload(&raw mut (*cell.cast::<Instance<()>>().as_ptr()).payload);
                }
            } else if kind == Kind::String {
                cell.cast::<Str>().trace_links(self);
            } else if kind == Kind::Values {
                self.mark_values(cell.cast::<Values>().as_slice());
            } else if kind == Kind::Symbol {
                cell.cast::<Symbol>().description.trace(self);
            } else if kind != Kind::Bytes {
                self.trace_payload(&raw mut (*cell.cast::<Boxed<()>>().as_ptr()).payload);
            }
        }
    }

    unsafe fn trace_payload(&mut self, payload: *mut Payload<()>) {
        self.current = payload;
        // SAFETY: the class belongs to the data behind it.
        unsafe { ((*payload).class.trace)(payload.add(1).cast(), self) }
    }

    fn each_deferred(&mut self, phase: fn(&crate::payload::Class) -> unsafe fn(*mut u8, &mut Visitor)) {
        for index in 0..self.deferred.len() {
            let payload = self.deferred[index];
            // SAFETY: the class belongs to the data behind it, whose cell is marked.
            unsafe { phase((*payload).class)(payload.add(1).cast(), self) }
        }
    }
}

impl Store {
    /// Frees what cannot be reached from `roots`, from the native stack up to `stack_base`, or from `ranges`, which
    /// are scanned conservatively. `roots` takes part in every phase of [`Trace`].
    ///
    /// # Safety
    /// The stack and the ranges must be readable, and no cell may be used later that they and `roots` do not reach.
    pub unsafe fn collect(
        &mut self,
        kind: Collection,
        stack_base: *const u8,
        ranges: &[Range<*const usize>],
        roots: &mut dyn Trace,
    ) {
        // SAFETY: the caller's promise.
        let tracer = unsafe { self.heap.begin(kind, stack_base, ranges) };
        let mut visitor = Visitor {
            tracer,
            shapes: self.shapes.table,
            last_shape: ShapeId::NONE,
            pinned_ids: Default::default(),
            current: std::ptr::null_mut(),
            deferred: Vec::new(),
            ephemerons: Vec::new(),
        };
        for slot in visitor.tracer.take_slots() {
            // SAFETY: a remembered slot holds a value, or a word that reads as a number.
            unsafe { Value::from_bits(slot.read() as u64) }.trace(&mut visitor);
        }
        roots.trace(&mut visitor);
        self.unit_strings.trace(&mut visitor);
        self.atoms.trace(&mut visitor);
        if !visitor.is_full() {
            self.shapes.trace_young(&mut visitor);
        }
        visitor.drain();
        loop {
            visitor.each_deferred(|class| class.trace_conditionally);
            if !(visitor.drain() | visitor.drain_ephemerons()) {
                break;
            }
        }
        visitor.each_deferred(|class| class.sweep);
        roots.sweep(&mut visitor);
        if visitor.is_full() {
            self.atoms.sweep(&visitor);
        }
        self.shapes.sweep(&visitor);
        // SAFETY: everything reachable is marked, and the weak tables have forgotten the rest.
        unsafe { self.heap.finish(visitor.tracer) };
    }
}
