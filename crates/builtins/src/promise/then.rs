//! `then` and `finally`.

use surmise_runtime::promise::{Capability, Outcome, Promise, Reaction};
use surmise_runtime::*;

pub(super) fn then(vm: &mut Vm, args: &Args) -> JsResult {
    let promise = vm.expect_instance::<Promise>(args.this(), "Promise.prototype.then")?;
    if vm.has_plain_species(promise) {
        let derived = vm.new_promise().into();
        vm.when_settled(promise, Reaction::new(resolve_native, [args.get(0), args.get(1), derived]));
        return Ok(derived);
    }
    let constructor = vm.species_constructor(promise.object(), Standard::Promise)?;
    let capability = Capability::new(vm, constructor.into())?;
    let boxed = Value::cell(vm.new_boxed(capability));
    vm.when_settled(promise, Reaction::new(resolve_capability, [args.get(0), args.get(1), boxed]));
    Ok(capability.promise())
}

/// Gives the outcome to the handler for it, if there is one.
#[inline(always)]
fn handle(vm: &mut Vm, &[on_value, on_reason, _]: &[Value; 3], outcome: Outcome) -> JsResult<Outcome> {
    let (handler, argument) = outcome.map_or_else(|reason| (on_reason, reason), |value| (on_value, value));
    if !handler.is_callable() {
        return Ok(outcome);
    }
    let result = vm.call_inline(handler, Value::UNDEFINED, [argument]);
    vm.outcome_of(result)
}

fn resolve_native(vm: &mut Vm, data: &[Value; 3], outcome: Outcome) -> JsResult<()> {
    let outcome = handle(vm, data, outcome)?;
    vm.resolve_promise(Promise::known(data[2]), outcome)
}

fn resolve_capability(vm: &mut Vm, data: &[Value; 3], outcome: Outcome) -> JsResult<()> {
    let outcome = handle(vm, data, outcome)?;
    data[2].as_boxed::<Capability>().expect("the reaction holds a capability").resolve(vm, outcome).map(drop)
}

struct Finally {
    callback: Value,
    constructor: Gc<Object>,
}

trace_fields!(Finally { callback, constructor });

pub(super) fn finally(vm: &mut Vm, args: &Args) -> JsResult {
    static GIVE: Builtin = Builtin::new("", 0, |_, args| Ok(args.captured()));
    static THROW: Builtin = Builtin::new("", 0, |vm, args| Err(vm.throw(args.captured())));
    static HANDLERS: [Builtin; 2] = [
        Builtin::new("", 1, |vm, args| run_finally(vm, args, &GIVE)),
        Builtin::new("", 1, |vm, args| run_finally(vm, args, &THROW)),
    ];
    let (promise, callback) = (super::this_object(vm, args, "Promise.prototype.finally")?, args.get(0));
    let constructor = vm.species_constructor(promise, Standard::Promise)?;
    let handlers = if callback.is_callable() {
        let shared = Value::cell(vm.new_boxed(Finally { callback, constructor }));
        HANDLERS.each_ref().map(|handler| vm.new_native_closure(handler, shared).into())
    } else {
        [callback; 2]
    };
    vm.invoke(promise, vm.names.then, &handlers)
}

/// `restore` brings back the original outcome once the callback's own has come.
fn run_finally(vm: &mut Vm, args: &Args, restore: &'static Builtin) -> JsResult {
    let shared = args.captured().as_boxed::<Finally>().expect("the handler captures its callback");
    let result = vm.call(shared.callback, Value::UNDEFINED, &[])?;
    let promise = vm.promise_for(shared.constructor, result)?;
    let restore = vm.new_native_closure(restore, args.get(0));
    vm.invoke(promise, vm.names.then, &[restore.into()])
}
