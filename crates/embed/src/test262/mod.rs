//! The globals that the conformance suite expects of its host.

mod agent;

use std::sync::Arc;

use surmise_bytecode::Source;
use surmise_runtime::*;

use crate::builder::Settings;
use crate::{Console, Stream};

#[derive(Clone)]
struct Host {
    settings: Settings,
    output: Arc<dyn Console>,
}

trace_fields!(Host {});

impl Host {
    fn of(vm: &mut Vm) -> Host {
        vm.state::<Option<Host>>().clone().expect("it was installed")
    }
}

static GLOBALS: &[Member] = &[
    Member::method("print", 1, print),
    Member::Lazy { name: "$262", attributes: Attributes::HIDDEN, make: |vm| object_with(vm, HOST) },
];

static HOST: &[Member] = &[
    Member::Lazy { name: "agent", attributes: Attributes::HIDDEN, make: |vm| object_with(vm, agent::METHODS) },
    Member::method("createRealm", 0, create_realm),
    Member::method("detachArrayBuffer", 1, |vm, args| {
        surmise_builtins::detach_array_buffer(vm, args.get(0)).map(|()| Value::NULL)
    }),
    Member::method("evalScript", 1, eval_script),
    Member::method("gc", 0, |vm, _| {
        vm.collect_garbage(Collection::Full);
        Ok(Value::UNDEFINED)
    }),
    Member::standard("global", Standard::Global),
];

pub(crate) fn install(vm: &mut Vm, settings: Settings, output: Arc<dyn Console>) {
    *vm.state() = Some(Host { settings, output });
    vm.install_members(vm.realm.global, GLOBALS);
}

fn object_with(vm: &mut Vm, members: &'static [Member]) -> Value {
    let object = vm.new_object();
    vm.install_members(object, members);
    object.into()
}

fn print(vm: &mut Vm, args: &Args) -> JsResult {
    let words = args.all().iter().map(|&value| Ok(vm.to_string(value)?.to_lossy()));
    let text = words.collect::<JsResult<Vec<_>>>()?.join(" ");
    crate::shield::shield(|| Host::of(vm).output.line(Stream::Output, &text)).map_err(|error| error.throw(vm))?;
    Ok(Value::UNDEFINED)
}

fn create_realm(vm: &mut Vm, _: &Args) -> JsResult {
    let (realm, key) = (vm.new_realm(), vm.key("$262"));
    vm.in_realm(realm, |vm| vm.install_members(realm.global, GLOBALS));
    vm.get(realm.global, key)
}

fn eval_script(vm: &mut Vm, args: &Args) -> JsResult {
    let text: Vec<u16> = vm.to_string(args.get(0))?.units(vm).iter().collect();
    vm.run_script(&Source::from_utf16("<evalScript>", &text))
}
