//! The one door through which the host enters an engine, and why that is sound.
//!
//! Two things guard the [`Vm`]. The *lock* admits one thread. Within that thread, the *access* is the right to make
//! a `&mut Vm`: whoever enters takes it, and it is lent back only around host code that may enter again. Host code
//! that runs anywhere else, such as a destructor within a collection, finds it missing and gets [`Error::Busy`].

use std::cell::{Cell, RefCell};
use std::ptr::NonNull;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use surmise_runtime::{InterruptHandle, JsResult, Stop, Vm};

use crate::asynchronous::{Signal, cancel_tasks};
use crate::handles::Borrow;
use crate::limits::Clock;
use crate::lock::Lock;
use crate::shield::shield;
use crate::{Engine, Error, Result, Value};

/// What an engine and its handles share. It outlives the [`Vm`] for as long as there are handles.
pub(crate) struct Machine {
    lock: Lock,
    /// The [`Engine`] has been dropped, and whoever next releases the lock frees the [`Vm`].
    is_closed: AtomicBool,
    pub interrupter: InterruptHandle,
    pub signal: Arc<Signal>,
    guarded: Guarded,
}

/// What only the holder of the lock touches.
pub(crate) struct Guarded {
    owned: Cell<Option<NonNull<Vm>>>,
    /// Gone for good after a panic in the engine itself.
    access: Cell<Option<NonNull<Vm>>>,
    pub clock: Clock,
    pub borrows: RefCell<Vec<Borrow>>,
}

// SAFETY: the `Vm` shares no `Rc` or cell with anything outside it and keeps nothing in thread-local storage, it
// measures the stack afresh at each outermost entry, and all host data in it is `Send`.
unsafe impl Send for Guarded {}
// SAFETY: it is reached only under the lock.
unsafe impl Sync for Guarded {}

impl std::panic::RefUnwindSafe for Machine {}

impl Machine {
    pub fn new(vm: Box<Vm>, clock: Clock) -> Machine {
        let interrupter = vm.interrupt_handle();
        let owned = Cell::new(Some(NonNull::from(Box::leak(vm))));
        Machine {
            lock: Lock::default(),
            is_closed: AtomicBool::new(false),
            interrupter,
            signal: Arc::default(),
            guarded: Guarded { access: owned.clone(), owned, clock, borrows: RefCell::default() },
        }
    }

    /// Waits until no other thread uses the engine.
    #[inline(always)]
    pub fn lock(&self) -> Session<'_> {
        Session { machine: self, is_first: self.lock.acquire(), leaves_work: false, thread: Default::default() }
    }

    pub fn is_closed(&self) -> bool {
        self.is_closed.load(Ordering::Relaxed)
    }

    /// Ends any running script, and frees the `Vm` as soon as that has left.
    pub fn close(&self) {
        self.is_closed.store(true, Ordering::Relaxed);
        self.interrupter.interrupt();
        drop(self.lock());
    }

    #[cold]
    fn free(&self) {
        self.guarded.access.set(None);
        if let Some(vm) = self.guarded.owned.take() {
            // SAFETY: it came from a box, and this is the end of the outermost session, so nothing is running.
            let vm = unsafe { Box::from_raw(vm.as_ptr()) };
            _ = shield(|| drop(vm));
            self.guarded.clock.retire();
            self.signal.wake_all();
        }
    }

    #[cold]
    fn refusal(&self) -> Error {
        if self.is_closed() { Error::EngineDropped } else { Error::Busy }
    }

    #[inline(always)]
    fn with_access<T>(&self, body: impl FnOnce(&mut Vm) -> Result<T>) -> Result<T> {
        let Some(mut vm) = self.guarded.access.take() else { return Err(self.refusal()) };
        // SAFETY: the right to use it was just taken.
        let result = body(unsafe { vm.as_mut() });
        self.guarded.access.set(Some(vm));
        result
    }

    #[cold]
    fn recover(&self, vm: &mut Vm, reason: Stop) -> Error {
        cancel_tasks(vm, reason);
        crate::web::cancel_timers(vm);
        vm.recover();
        self.signal.wake_all();
        if self.is_closed() { Error::EngineDropped } else { Error::stopped(vm, reason) }
    }
}

/// Holds the lock.
pub(crate) struct Session<'a> {
    machine: &'a Machine,
    is_first: bool,
    /// Scripts may have queued jobs, which whoever awaits the engine should run.
    leaves_work: bool,
    thread: std::marker::PhantomData<*const ()>,
}

impl std::ops::Deref for Session<'_> {
    type Target = Guarded;

    #[inline(always)]
    fn deref(&self) -> &Guarded {
        &self.machine.guarded
    }
}

impl Session<'_> {
    /// Runs `body` under the limits, with `due` as the deadline unless a script is running already.
    #[inline(always)]
    pub fn enter<T>(&self, due: Option<Instant>, body: impl FnOnce(&mut Vm) -> Result<T>) -> Result<T> {
        self.machine.with_access(|vm| {
            let is_outermost = !vm.is_entered();
            if is_outermost {
                self.clock.start(vm, due)?;
            } else if !vm.is_within_stack() {
                return Err(Error::TooDeep);
            }
            vm.enter(|vm| {
                let result = body(vm);
                // A limit also counts if it was met where no error could be reported, as in describing an exception.
                match vm.stopped().filter(|_| is_outermost) {
                    Some(reason) => Err(self.machine.recover(vm, reason)),
                    None => result,
                }
            })
        })
    }

    /// Keeps anything from running or collecting until the result is dropped.
    pub fn freeze(&self) -> Result<impl Drop> {
        struct Frozen<'a>(&'a Guarded, NonNull<Vm>);

        impl Drop for Frozen<'_> {
            fn drop(&mut self) {
                self.0.access.set(Some(self.1));
            }
        }

        Ok(Frozen(self, self.access.take().ok_or_else(|| self.machine.refusal())?))
    }
}

impl Drop for Session<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        if self.is_first {
            if self.machine.is_closed() {
                self.machine.free();
            }
            self.machine.lock.release();
            if self.leaves_work {
                self.machine.signal.notify_if_awaited();
            }
        }
    }
}

/// An engine whose access is lent to host code on this thread.
#[derive(Clone, Copy)]
pub(crate) struct Loan<'a> {
    pub engine: &'a Engine,
    thread: std::marker::PhantomData<*const ()>,
}

impl Loan<'_> {
    /// Takes the machine back for a moment, which needs no lock.
    #[inline(always)]
    pub fn with_vm<T>(self, body: impl FnOnce(&mut Vm) -> Result<T>) -> Result<T> {
        self.engine.machine.with_access(body)
    }
}

impl Engine {
    #[inline(always)]
    pub(crate) fn enter<T>(&self, body: impl FnOnce(&mut Vm) -> Result<T>) -> Result<T> {
        let mut session = self.machine.lock();
        session.leaves_work = true;
        session.enter(if session.is_first { session.clock.due() } else { None }, body)
    }

    /// Enters, and roots the result.
    pub(crate) fn produce(&self, body: impl FnOnce(&mut Vm) -> JsResult) -> Result<Value> {
        self.enter(|vm| match body(vm) {
            Ok(value) => Ok(Value::new(vm, value)),
            Err(thrown) => Err(Error::caught(vm, thrown)),
        })
    }

    /// Runs host code that may enter the engine. `vm` must be this engine's.
    #[inline(always)]
    pub(crate) fn lend<T>(&self, vm: &mut Vm, body: impl FnOnce(Loan<'_>) -> Result<T>) -> Result<T> {
        let Guarded { access, owned, .. } = &self.machine.guarded;
        debug_assert_eq!(owned.get(), Some(NonNull::from(&*vm)));
        access.set(Some(NonNull::from(vm)));
        let result = shield(|| body(Loan { engine: self, thread: Default::default() }));
        if access.take().is_none() {
            // A panic has passed through the engine's own code, whose state cannot be trusted after that.
            self.machine.close();
        }
        result?
    }
}
