//! An engine, and the one door through which the host enters it.

use std::cell::Cell;
use std::ptr::NonNull;
use std::rc::{Rc, Weak};

use surmise_bytecode::Source;
use surmise_runtime::{Collection, JsResult, Value as Raw, Vm, trace_fields};

use crate::limits::Clock;
use crate::{Error, Result, Value};

/// A JavaScript engine with one global object. Engines share nothing.
pub struct Engine(Rc<Machine>);

struct Machine {
    owned: NonNull<Vm>,
    /// The right to use the machine. Whoever enters takes it, and a call of a host function lends it back, so
    /// there is never more than one live `&mut Vm`. After a panic it is gone for good.
    access: Cell<Option<NonNull<Vm>>>,
    clock: Clock,
}

impl Drop for Machine {
    fn drop(&mut self) {
        // SAFETY: it came from a box, and every entry holds an `Engine`, so nothing is running.
        drop(unsafe { Box::from_raw(self.owned.as_ptr()) });
    }
}

/// Knows an engine without keeping it alive.
#[derive(Clone, Default)]
pub(crate) struct WeakEngine(Weak<Machine>);

trace_fields!(WeakEngine {});

impl WeakEngine {
    pub fn of(vm: &mut Vm) -> WeakEngine {
        vm.state::<WeakEngine>().clone()
    }

    pub fn upgrade(&self) -> Result<Engine> {
        self.0.upgrade().map(Engine).ok_or(Error::EngineDropped)
    }
}

impl Engine {
    pub(crate) fn new(mut vm: Box<Vm>, clock: Clock) -> Engine {
        Engine(Rc::new_cyclic(|weak| {
            *vm.state() = WeakEngine(weak.clone());
            let owned = NonNull::from(Box::leak(vm));
            Machine { owned, access: Cell::new(Some(owned)), clock }
        }))
    }

    pub(crate) fn clock(&self) -> &Clock {
        &self.0.clock
    }

    pub(crate) fn enter<T>(&self, body: impl FnOnce(&mut Vm) -> Result<T>) -> Result<T> {
        let mut vm = self.0.access.take().ok_or(Error::Busy)?;
        // SAFETY: the right to use it was just taken.
        let machine = unsafe { vm.as_mut() };
        let result = if machine.is_entered() {
            body(machine)
        } else {
            machine.enter(|vm| {
                let result = self.0.clock.start(vm).and_then(|()| body(vm));
                // A limit also counts if it was met where no error could be reported, as in describing an exception.
                let result = vm.stopped().map_or(result, |reason| Err(Error::stopped(vm, reason)));
                vm.recover();
                result
            })
        };
        self.0.access.set(Some(vm));
        result
    }

    /// Lets `body` enter the engine that `vm` is running.
    pub(crate) fn lend<T>(vm: &mut Vm, body: impl FnOnce(&Engine) -> T) -> Result<T> {
        struct Loan(Engine);

        impl Drop for Loan {
            fn drop(&mut self) {
                self.0.0.access.set(None);
            }
        }

        let loan = Loan(WeakEngine::of(vm).upgrade()?);
        loan.0.0.access.set(Some(NonNull::from(vm)));
        Ok(body(&loan.0))
    }

    /// Enters, and roots the result.
    pub(crate) fn produce(&self, body: impl FnOnce(&mut Vm) -> JsResult) -> Result<Value> {
        self.enter(|vm| match body(vm) {
            Ok(value) => Ok(Value::new(vm, value)),
            Err(thrown) => Err(Error::caught(vm, thrown)),
        })
    }

    /// Runs a script and gives its completion value. `name` is what errors and stacks call it. After an
    /// [`Error::Syntax`], none of it has run.
    pub fn eval(&self, source: &str, name: &str) -> Result<Value> {
        self.enter(|vm| {
            let source = Source::new(name, source);
            let compiled = vm
                .parse(|options| surmise_bytecode::compile_script(&source, options))
                .map_err(|thrown| Error::refused(vm, thrown))?;
            let script = vm.instantiate(compiled, Raw::UNDEFINED);
            let result = vm.call(script, vm.realm.global, &[]).map_err(|thrown| Error::caught(vm, thrown))?;
            Ok(Value::new(vm, result))
        })
    }

    /// The global object.
    pub fn global(&self) -> Result<Value> {
        self.produce(|vm| Ok(vm.realm.global.into()))
    }

    pub fn string(&self, text: &str) -> Result<Value> {
        self.produce(|vm| {
            if text.len() > surmise_runtime::Str::MAX_LEN {
                return Err(vm.string_too_long());
            }
            Ok(vm.new_string(text).into())
        })
    }

    /// Frees everything that neither scripts nor handles can reach.
    pub fn collect_garbage(&self) -> Result<()> {
        self.enter(|vm| {
            vm.collect_garbage(Collection::Full);
            Ok(())
        })
    }
}
