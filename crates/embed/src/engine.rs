//! An engine, as the host holds it.

use std::ops::Deref;
use std::sync::Arc;

use surmise_bytecode::Source;
use surmise_runtime::{Collection, Value as Raw, Vm};

use crate::convert::{read, write};
use crate::entry::Machine;
use crate::error::Catch;
use crate::limits::Clock;
use crate::roots::Roots;
use crate::{Error, FromJs, IntoJs, Object, Result, Value};

/// A JavaScript engine with one global object.
///
/// Engines share nothing, so any number run in parallel. An engine and its handles may go to any thread; while one
/// thread is in the engine, others that use it wait. Dropping it ends any running script and frees the heap, after
/// which its handles give [`Error::EngineDropped`].
pub struct Engine {
    pub(crate) machine: Arc<Machine>,
    is_owner: bool,
}

/// An [`Engine`] that is not kept alive by this, for closures and futures to hold. A host function gets one by
/// taking it as a parameter.
#[derive(Debug)]
pub struct WeakEngine(Engine);

impl Deref for WeakEngine {
    type Target = Engine;

    #[inline(always)]
    fn deref(&self) -> &Engine {
        &self.0
    }
}

impl Clone for WeakEngine {
    fn clone(&self) -> WeakEngine {
        self.0.downgrade()
    }
}

impl WeakEngine {
    pub(crate) fn of(vm: &mut Vm) -> WeakEngine {
        vm.state::<Roots>().engine().clone()
    }
}

impl Drop for Engine {
    fn drop(&mut self) {
        if self.is_owner {
            self.machine.close();
        }
    }
}

impl std::fmt::Debug for Engine {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Engine").finish_non_exhaustive()
    }
}

impl Engine {
    pub(crate) fn new(vm: Box<Vm>, clock: Clock) -> Engine {
        let engine = Engine { machine: Arc::new(Machine::new(vm, clock)), is_owner: true };
        let joined = engine.machine.lock().enter(None, |vm| {
            vm.state::<Roots>().belong_to(engine.downgrade());
            Ok(())
        });
        joined.expect("a new engine is free, and has no limit to meet");
        engine
    }

    #[inline(always)]
    pub(crate) fn is(&self, other: &Engine) -> bool {
        Arc::ptr_eq(&self.machine, &other.machine)
    }

    /// A reference that does not keep the engine alive.
    pub fn downgrade(&self) -> WeakEngine {
        WeakEngine(Engine { machine: self.machine.clone(), is_owner: false })
    }

    /// Runs a script and gives its completion value. `name` is what errors and stacks call it. After an
    /// [`Error::Syntax`], none of it has run.
    pub fn eval(&self, source: &str, name: &str) -> Result<Value> {
        self.eval_as(source, name)
    }

    /// Like [`eval`](Self::eval), and converts the value.
    pub fn eval_as<T: FromJs>(&self, source: &str, name: &str) -> Result<T> {
        self.enter(|vm| run_script(vm, source, name).and_then(|result| read(vm, result)))
    }

    /// The global object.
    pub fn global(&self) -> Result<Object> {
        self.produce(|vm| Ok(vm.realm.global.into()))?.to()
    }

    /// Converts a Rust value.
    pub fn value(&self, value: impl IntoJs) -> Result<Value> {
        self.create(value)
    }

    /// Converts into JavaScript, and gives a handle of the type that comes of it.
    pub(crate) fn create<T: FromJs>(&self, value: impl IntoJs) -> Result<T> {
        self.enter(|vm| write(vm, value).and_then(|raw| read(vm, raw)))
    }

    /// The error with which a host function throws `value`.
    pub fn throw(&self, value: impl IntoJs) -> Error {
        self.enter(|vm| write(vm, value).map(|raw| Error::thrown(vm, raw))).unwrap_or_else(|error| error)
    }

    /// Frees everything that neither scripts nor handles can reach.
    pub fn collect_garbage(&self) -> Result<()> {
        self.enter(|vm| {
            vm.collect_garbage(Collection::Full);
            Ok(())
        })
    }
}

fn run_script(vm: &mut Vm, source: &str, name: &str) -> Result<Raw> {
    let source = Source::new(name, source);
    let compiled = vm
        .parse(|options| surmise_bytecode::compile_script(&source, options))
        .map_err(|thrown| Error::refused(vm, thrown))?;
    let script = vm.instantiate(compiled, Raw::UNDEFINED).catch(vm)?;
    vm.call(script, vm.realm.global, &[]).catch(vm)
}
