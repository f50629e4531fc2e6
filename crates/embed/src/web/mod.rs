//! The globals that browsers and Node have in common. Each is made when a script first reads it.

mod base64;
mod class;
mod clone;
mod exception;
mod registry;
mod text;
mod timers;

use std::time::{Duration, Instant, SystemTime};

pub(crate) use registry::Registry;
use surmise_runtime::*;
pub(crate) use timers::{cancel_timers, escalate_rejections};

/// A method as the web has them, which is enumerable.
macro_rules! operation {
    ($name:literal, $length:literal, $call:expr) => {
        Member::Lazy {
            name: $name,
            attributes: Attributes::DEFAULT,
            make: |vm| {
                static BUILTIN: Builtin = Builtin::new($name, $length, $call);
                vm.new_native(&BUILTIN).into()
            },
        }
    };
}
pub(crate) use operation;

macro_rules! interface {
    ($name:literal, $class:expr) => {
        Member::Lazy { name: $name, attributes: Attributes::HIDDEN, make: |vm| $class.constructor(vm).into() }
    };
}

static GLOBALS: &[Member] = &[
    operation!("setTimeout", 1, |vm, args| timers::start(vm, args, timers::Repeat::Never)),
    operation!("setInterval", 1, |vm, args| timers::start(vm, args, timers::Repeat::Always)),
    operation!("clearTimeout", 0, timers::clear),
    operation!("clearInterval", 0, timers::clear),
    operation!("queueMicrotask", 1, timers::queue_microtask),
    operation!("structuredClone", 1, clone::structured_clone),
    operation!("atob", 1, base64::atob),
    operation!("btoa", 1, base64::btoa),
    interface!("DOMException", exception::CLASS),
    interface!("TextEncoder", text::ENCODER),
    interface!("TextDecoder", text::DECODER),
    Member::Lazy {
        name: "performance",
        attributes: Attributes::DEFAULT,
        make: |vm| {
            let performance = vm.new_object();
            vm.install_members(performance, PERFORMANCE);
            performance.into()
        },
    },
];

static PERFORMANCE: &[Member] = &[
    Member::method("now", 0, |vm, _| Ok(Value::number(now(vm)))),
    Member::Lazy {
        name: "timeOrigin",
        attributes: Attributes::ENUMERABLE,
        make: |vm| Value::number(milliseconds(SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default()) - now(vm)),
    },
    Member::tag("Performance"),
];

struct Origin(Instant);

impl Default for Origin {
    fn default() -> Origin {
        Origin(Instant::now())
    }
}

trace_fields!(Origin {});

fn milliseconds(time: Duration) -> f64 {
    time.as_micros() as f64 / 1000.0
}

/// The milliseconds since the engine started, or at least since this was first asked.
pub(crate) fn now(vm: &mut Vm) -> f64 {
    milliseconds(vm.state::<Origin>().0.elapsed())
}

pub(crate) fn install(vm: &mut Vm) {
    vm.state::<Origin>();
    vm.install_members(vm.realm.global, GLOBALS);
}

/// One member of an options object, which may be left out.
pub(crate) fn option(vm: &mut Vm, options: Value, name: &str) -> JsResult {
    match options.as_object() {
        Some(options) => {
            let key = vm.key(name);
            vm.get(options, key)
        }
        None if options.is_nullish() => Ok(Value::UNDEFINED),
        None => Err(vm.type_error(format!("The options must be an object, not {}", vm.describe(options)))),
    }
}

fn first_argument(vm: &mut Vm, args: &Args, function: &str) -> JsResult {
    args.all().first().copied().ok_or_else(|| vm.type_error(format!("{function} needs an argument")))
}
