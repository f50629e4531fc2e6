//! The machine's state, its safepoint, and its roots.

use std::any::{Any, TypeId};
use std::ops::{Deref, DerefMut};
use std::rc::Rc;
use std::sync::Arc;

use surmise_bytecode::{EntrySlot, Pc};
use surmise_events::{Event, Listener, Topic};
use surmise_feedback::SharedCache;

use crate::convert::NumberStrings;
use crate::*;

/// What the crates above supply.
#[derive(Clone, Copy)]
pub struct Hooks {
    /// The entry point of a function that has no optimized code.
    pub interpret: EntryPoint,
    /// The same for a call site's private context, which the caller has put in [`Vm::private_callee`].
    pub interpret_private: EntryPoint,
    /// Runs a frame from [`Vm::push_frame`] until it returns, and pops it. With `throwing`, the instruction at its
    /// `pc` has just thrown the pending exception.
    pub resume: unsafe fn(&mut Vm, frame: *mut Frame, throwing: bool) -> JsResult,
    /// Describes each standard object.
    pub definition: fn(Standard) -> &'static Definition,
}

/// A faster tier than the interpreter.
pub trait Tiering: Trace {
    /// The heat at which a function is reported for the first time.
    fn threshold(&self) -> u32;

    /// The context on which the closure has just been called has reached its threshold.
    fn hot_call(&self, vm: &mut Vm, closure: Gc<Closure>, context: Gc<Boxed<Context>>);

    /// The frame's context has reached its threshold at a loop or a resumption, whose slot has no code yet. The
    /// frame goes on at `pc`.
    ///
    /// # Safety
    /// `frame` must be the top frame, with its registers as they are before `pc`.
    unsafe fn hot_entry(&self, vm: &mut Vm, frame: *mut Frame, pc: Pc, slot: EntrySlot);

    /// A pattern has taken as many steps on subjects of this encoding as a hot function has.
    fn hot_pattern(&self, vm: &mut Vm, regex: &Arc<surmise_regexp::Regex>, encoding: surmise_regexp::program::Encoding);

    /// Installs whatever has been compiled in the background.
    fn poll(&self, vm: &mut Vm);

    /// The functions that run in the context's valid code: itself, and those inlined. None if it has no such code.
    fn compiled_with(&self, context: Gc<Boxed<Context>>) -> Vec<Gc<Boxed<Context>>>;

    /// Compiles a closure that has run, however cold it is, and waits for the code.
    fn optimize_now(&self, vm: &mut Vm, closure: Gc<Closure>);

    /// Discards all of the context's code.
    fn deoptimize_now(&self, vm: &mut Vm, context: Gc<Boxed<Context>>);
}

trait Extension: Trace + Any {}

impl<T: Trace + Any> Extension for T {}

/// One engine. It must not move, so it lives in a box.
#[repr(C)]
pub struct Vm {
    store: Store,
    /// The innermost frame, whenever anything but a fast path is running.
    pub top_frame: *mut Frame,
    /// Where interpreter frames and arguments lie.
    pub stack: ValueStack,
    /// The realm of the running function.
    pub realm: Gc<Boxed<Realm>>,
    pub(crate) exception: Value,
    /// The pending exception is one that scripts cannot catch.
    pub(crate) terminating: Option<Stop>,
    /// The word that polls test.
    pub interrupt: Arc<Interrupt>,
    /// Where a helper that preserves all registers leaves its result.
    pub helper_result: u64,
    /// Where a helper leaves a second value. It is read at once, so it is no root.
    pub second_result: Value,
    /// The context whose entry point is being called. It is read at once, so it is no root.
    pub private_callee: Value,
    /// Native recursion stops here.
    native_limit: usize,
    /// The size of the heap when frames were last [aged](Frame::has_aged).
    live_when_aged: usize,
    /// The top of the outermost entry's stack; zero outside.
    native_base: usize,
    /// Serves the loads that have met too many shapes.
    pub load_cache: SharedCache,
    /// Serves the stores that have met too many shapes.
    pub store_cache: SharedCache,
    pub(crate) define_cache: SharedCache,
    /// Keys that are needed often.
    pub names: Names,
    /// The well-known symbols.
    pub symbols: Symbols,
    /// The interpreter and the standard library.
    pub hooks: Hooks,
    /// The faster tier, if there is one.
    pub tiering: Option<Rc<dyn Tiering>>,
    /// How many shapes a site caches before it turns megamorphic.
    pub max_polymorphism: usize,
    /// Whether optimized code should now and then leave through a guard that holds.
    pub stress_deopt: bool,
    /// Fires when a second realm is made.
    pub single_realm: Watchpoint,
    listener: Option<Box<dyn Listener>>,
    pub(crate) observer: Option<Rc<std::cell::RefCell<observe::Observer>>>,
    pub(crate) number_strings: NumberStrings,
    pub(crate) jobs: job::Jobs,
    pub(crate) limits: limits::Limits,
    extensions: Vec<(TypeId, Box<dyn Extension>)>,
}

impl Deref for Vm {
    type Target = Store;

    #[inline(always)]
    fn deref(&self) -> &Store {
        &self.store
    }
}

impl DerefMut for Vm {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Store {
        &mut self.store
    }
}

/// Left free below the limit, for whatever runs between two checks and for reporting the overflow.
const STACK_MARGIN: usize = match (Vm::HAS_LARGE_FRAMES, cfg!(debug_assertions)) {
    (true, _) => 176 << 10,
    (false, true) => 96 << 10,
    (false, false) => 64 << 10,
};
const SMALL_HEAP: usize = 1 << 20;
const MAX_NATIVE_STACK: usize = 4 << 20;
const LIMIT_STEP: usize = 64 << 10;

impl Vm {
    /// Whether this is an unoptimized build, in which the interpreter's frame alone takes about 50 KB.
    pub const HAS_LARGE_FRAMES: bool = matches!(env!("SURMISE_OPT_LEVEL").as_bytes(), b"0");

    /// What [`max_polymorphism`](Self::max_polymorphism) starts as.
    pub const DEFAULT_MAX_POLYMORPHISM: usize = 8;

    /// A machine with one realm.
    ///
    /// # Safety
    /// As for [`Store::new`]. Anything that can collect must run inside [`Vm::enter`].
    pub unsafe fn new(hooks: Hooks) -> Box<Vm> {
        let interrupt = Arc::new(Interrupt::new());
        // SAFETY: the caller's promise.
        let mut store = unsafe { Store::new(interrupt.clone()) };
        let mut vm = Box::new(Vm {
            names: Names::new(&mut store),
            symbols: Symbols::new(&mut store),
            realm: Realm::empty(&mut store),
            limits: limits::Limits::new(store.heap.limit()),
            store,
            top_frame: std::ptr::null_mut(),
            stack: ValueStack::new(),
            exception: Value::UNDEFINED,
            terminating: None,
            interrupt,
            helper_result: 0,
            second_result: Value::HOLE,
            private_callee: Value::HOLE,
            native_limit: 0,
            live_when_aged: SMALL_HEAP,
            native_base: 0,
            load_cache: SharedCache::default(),
            store_cache: SharedCache::default(),
            define_cache: SharedCache::default(),
            hooks,
            tiering: None,
            stress_deopt: false,
            max_polymorphism: Vm::DEFAULT_MAX_POLYMORPHISM,
            single_realm: Watchpoint::default(),
            listener: None,
            observer: None,
            number_strings: NumberStrings::default(),
            jobs: job::Jobs::default(),
            extensions: Vec::new(),
        });
        vm.populate_realm();
        vm
    }

    /// Runs `body` with the collector watching the stack from here down.
    #[inline(always)]
    pub fn enter<T>(&mut self, body: impl FnOnce(&mut Vm) -> T) -> T {
        #[inline(never)]
        fn below<T>(vm: &mut Vm, body: impl FnOnce(&mut Vm) -> T) -> T {
            body(vm)
        }
        #[inline(never)]
        fn outermost<T>(vm: &mut Vm, body: impl FnOnce(&mut Vm) -> T) -> T {
            vm.native_base = platform::stack_pointer();
            // In steps, so that entries from about the same depth agree on it.
            let deepest = vm.native_base.saturating_sub(MAX_NATIVE_STACK) & !(LIMIT_STEP - 1);
            let limit = deepest.max(platform::stack_end() + STACK_MARGIN);
            if std::mem::replace(&mut vm.native_limit, limit) != limit {
                // The first poll sets the limit that generated code compares with.
                vm.interrupt.raise();
            }
            let result = below(vm, body);
            vm.native_base = 0;
            result
        }
        if self.is_entered() { body(self) } else { outermost(self, body) }
    }

    /// Whether this is on the stack of the outermost entry, with room to go deeper. A host may have switched stacks.
    #[inline(always)]
    pub fn is_within_stack(&self) -> bool {
        (self.native_limit..self.native_base).contains(&platform::stack_pointer())
    }

    /// Whether this is within [`enter`](Self::enter).
    #[inline(always)]
    pub fn is_entered(&self) -> bool {
        self.native_base != 0
    }

    /// How much deeper native recursion may go, in bytes.
    pub fn stack_room(&self) -> usize {
        platform::stack_pointer().saturating_sub(self.native_limit)
    }

    /// The lowest address that native recursion may reach.
    pub fn native_limit(&self) -> usize {
        self.native_limit
    }

    /// For native code that recurses without calling a function.
    #[inline(always)]
    pub fn check_depth(&mut self) -> JsResult<()> {
        if platform::stack_pointer() < self.native_limit { Err(self.stack_overflow()) } else { Ok(()) }
    }

    /// The safepoint: may collect, install code, or end the script. Long native loops must call it.
    #[inline(always)]
    pub fn poll(&mut self) -> JsResult<()> {
        if self.interrupt.is_raised() { self.serve_interrupt() } else { Ok(()) }
    }

    #[cold]
    fn serve_interrupt(&mut self) -> JsResult<()> {
        self.interrupt.reset(self.native_limit);
        self.book_ticks();
        self.check_stop()?;
        if let Some(kind) = self.heap.wanted() {
            self.serve_collector(kind)?;
        }
        if let Some(tiering) = self.tiering.clone() {
            tiering.poll(self);
        }
        Ok(())
    }

    /// Runs a whole collection of this kind, after finishing any that has begun.
    pub fn collect_garbage(&mut self, kind: Collection) {
        self.collect_afresh(kind, Pace::ToTheEnd);
    }

    pub(crate) fn collect_afresh(&mut self, kind: Collection, pace: Pace) {
        if !self.is_collecting() || self.run_collector(kind, pace).is_some() {
            self.run_collector(kind, pace);
        }
    }

    /// See [`Store::advance_collection`].
    pub(crate) fn run_collector(&mut self, kind: Collection, pace: Pace) -> Option<Collection> {
        // The collector's own frames are scanned too.
        platform::wipe_stack();
        let finished = self.run_collector_below(kind, pace);
        // A heap that doubles may be held by a stale word, which should go before the next full collection.
        let live = self.heap.used().max(SMALL_HEAP);
        if finished.is_some_and(|kind| kind == Collection::Full || live >= 2 * self.live_when_aged) {
            self.live_when_aged = live;
            self.age_frames();
        }
        finished
    }

    #[inline(never)]
    fn run_collector_below(&mut self, kind: Collection, pace: Pace) -> Option<Collection> {
        assert!(self.native_base != 0, "collections happen inside `Vm::enter`");
        if !(self.native_limit.saturating_sub(STACK_MARGIN)..self.native_base).contains(&platform::stack_pointer()) {
            // The host has switched to another stack, and what lies between the two cannot be scanned.
            return None;
        }
        let _doing = self.doing(observe::Activity::Collecting);
        let Vm { store, realm, exception, names, symbols, jobs, tiering, extensions, .. } = self;
        let exact = &mut ExactRoots {
            fixed: [realm, exception, names, symbols, jobs],
            tiering: tiering.as_deref(),
            extensions,
            number_strings: &mut self.number_strings,
            caches: [&mut self.load_cache, &mut self.store_cache, &mut self.define_cache],
        };
        let roots = &mut Roots { stack_base: self.native_base as *const u8, ranges: &[self.stack.used()], exact };
        // SAFETY: these are all the roots, and `enter` recorded where the stack starts.
        unsafe { store.advance_collection(kind, pace, roots) }
    }

    /// The engine-wide state of type `T`, made at first use. It is a root, so it needs no write barrier, and it
    /// takes part in the sweeping phase of every collection.
    #[inline]
    pub fn state<T: Trace + Default + 'static>(&mut self) -> &mut T {
        let known = self.extensions.iter().position(|(id, _)| *id == TypeId::of::<T>());
        let position = known.unwrap_or_else(|| self.add_state::<T>());
        // SAFETY: it is stored under its own type.
        unsafe { &mut *(&raw mut *self.extensions[position].1).cast() }
    }

    #[cold]
    fn add_state<T: Trace + Default + 'static>(&mut self) -> usize {
        self.extensions.push((TypeId::of::<T>(), Box::new(T::default())));
        self.extensions.len() - 1
    }

    /// Chooses who receives the events.
    pub fn set_listener(&mut self, listener: Option<Box<dyn Listener>>) {
        self.listener = listener;
    }

    /// Whether anybody wants events of this topic.
    #[inline]
    pub fn is_heard(&self, topic: Topic) -> bool {
        self.listener.as_ref().is_some_and(|listener| listener.wants(topic)) || self.records(topic)
    }

    /// Builds and reports an event, if somebody listens to its topic.
    #[inline]
    pub fn emit(&mut self, topic: Topic, event: impl FnOnce(&Vm) -> Event) {
        self.emit_under(&[topic], event);
    }

    /// The same, for an event that belongs to several topics.
    #[inline]
    pub fn emit_under(&mut self, topics: &[Topic], event: impl FnOnce(&Vm) -> Event) {
        if topics.iter().any(|&topic| self.is_heard(topic)) {
            let event = event(self);
            self.record_event(&event);
            let wants = |listener: &&mut Box<dyn Listener>| topics.iter().any(|&topic| listener.wants(topic));
            if let Some(listener) = self.listener.as_mut().filter(wants) {
                listener.event(event);
            }
        }
    }
}

struct ExactRoots<'a> {
    fixed: [&'a dyn Trace; 5],
    tiering: Option<&'a dyn Tiering>,
    extensions: &'a mut [(TypeId, Box<dyn Extension>)],
    number_strings: &'a mut NumberStrings,
    caches: [&'a mut SharedCache; 3],
}

impl Trace for ExactRoots<'_> {
    fn trace(&self, visitor: &mut Visitor) {
        self.fixed.iter().for_each(|root| root.trace(visitor));
        self.tiering.inspect(|tiering| tiering.trace(visitor));
        self.extensions.iter().for_each(|(_, state)| state.trace(visitor));
    }

    fn sweep(&mut self, visitor: &mut Visitor) {
        self.number_strings.clear();
        if visitor.is_full() {
            self.caches.iter_mut().for_each(|cache| cache.clear());
        }
        self.extensions.iter_mut().for_each(|(_, state)| (**state).sweep(visitor));
    }
}
