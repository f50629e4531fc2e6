//! Reports on an observed engine, for its host and, through `surmise:inspect`, for its scripts.

use std::io;
use std::path::Path;

use surmise_explain::{Clock, Function, ReadFile, Report};
use surmise_runtime::*;

use crate::convert::write;
use crate::{Builder, Engine, Result, Serde};

/// What the host has asked for.
#[derive(Clone, Copy, Default)]
pub(crate) struct Observing {
    clock: Option<Clock>,
    provides_module: bool,
}

impl Builder {
    /// Measures everything that runs, for [`Engine::report`].
    pub fn observe(mut self, clock: Clock) -> Builder {
        self.observing.clock = Some(clock);
        self
    }

    /// Lets scripts import `surmise:inspect`, with which they can look at the engine's feedback and move functions
    /// between its tiers. The engine is then observed, by default on [`Clock::Steps`].
    pub fn inspect_module(mut self, on: bool) -> Builder {
        self.observing.provides_module = on;
        self
    }
}

impl Observing {
    pub fn install(self, vm: &mut Vm) {
        let Some(clock) = self.clock.or(self.provides_module.then_some(Clock::Steps)) else { return };
        // The report's unit shows it if the system had no thread for sampling.
        vm.observe(clock).or_else(|_| vm.observe(Clock::Steps)).expect("counting steps needs no thread");
        if self.provides_module {
            vm.enter(|vm| {
                let exports = vm.new_object();
                vm.install_members(exports, EXPORTS);
                // Only a heap limit too small for any script makes this fail, and the first one then meets it too.
                _ = vm.provide_module("surmise:inspect", exports).map_err(|thrown| vm.take_exception(thrown));
            });
        }
    }
}

fn no_files(_: &Path) -> io::Result<String> {
    Err(io::Error::other("the host lets no file be read"))
}

impl Engine {
    /// Explains all that has run so far; `None` unless the engine is [observed](Builder::observe). It works after a
    /// limit has ended a script, too. No file is read, so only inline source maps are followed.
    pub fn report(&self) -> Result<Option<Report>> {
        self.report_with(&no_files)
    }

    /// Like [`report`](Self::report), and opens the source maps that scripts name with `read`, such as
    /// [`read_source`](crate::read_source).
    pub fn report_with(&self, read: ReadFile) -> Result<Option<Report>> {
        let observation = self.machine.lock().enter(None, |vm| Ok(vm.observation(None)))?;
        Ok(observation.map(|observation| Report::new(&observation, read)))
    }
}

static EXPORTS: &[Member] = &[
    Member::method("tier", 1, |vm, args| {
        let closure = subject(vm, args)?;
        let tier = if vm.is_optimized(closure) { "optimized" } else { "interpreted" };
        Ok(vm.new_string(tier).into())
    }),
    Member::method("feedback", 1, |vm, args| gather(vm, args, |function| function.sites)),
    Member::method("deopts", 1, |vm, args| gather(vm, args, |function| function.deopts)),
    Member::method("sameShape", 2, |vm, args| match args.get(0).as_object().zip(args.get(1).as_object()) {
        Some((a, b)) => Ok((a.shape_id() == b.shape_id()).into()),
        None => Err(vm.type_error("sameShape takes two objects")),
    }),
    Member::method("optimize", 1, |vm, args| {
        let closure = subject(vm, args)?;
        vm.optimize_now(closure);
        Ok(vm.is_optimized(closure).into())
    }),
    Member::method("deoptimize", 1, |vm, args| {
        let closure = subject(vm, args)?;
        vm.deoptimize_now(closure);
        Ok(Value::UNDEFINED)
    }),
];

fn subject(vm: &mut Vm, args: &Args) -> JsResult<Gc<Closure>> {
    let closure = Closure::of(args.get(0)).filter(|closure| !closure.context.code.template.builtin);
    closure.ok_or_else(|| {
        vm.type_error(format!("{} is not a function that a script has defined", vm.describe(args.get(0))))
    })
}

/// One part of the report on a function, from each set of feedback that it runs on.
fn gather<T: serde::Serialize>(vm: &mut Vm, args: &Args, part: fn(Function) -> Vec<T>) -> JsResult {
    let closure = subject(vm, args)?;
    let observation = vm.observation(Some(closure)).expect("the module comes with an observer");
    let items: Vec<T> = Report::new(&observation, &no_files).functions.into_iter().flat_map(part).collect();
    write(vm, Serde(items)).map_err(|error| error.throw(vm))
}
