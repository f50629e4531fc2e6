//! `Promise`.

mod combinators;
mod then;

use combinators::{Combinator, combine};
use surmise_runtime::promise::{Capability, Promise};
use surmise_runtime::*;

pub(crate) static DEFINITIONS: &[Definition] = &[
    Definition::function(
        Standard::Promise,
        Builtin::constructor("Promise", 1, construct),
        &[
            Member::prototype(Standard::PromisePrototype),
            Member::method("all", 1, |vm, args| combine(vm, args, Combinator::All)),
            Member::method("allSettled", 1, |vm, args| combine(vm, args, Combinator::AllSettled)),
            Member::method("any", 1, |vm, args| combine(vm, args, Combinator::Any)),
            Member::intrinsic("resolve", 1, resolve, Intrinsic::PromiseResolve),
            Member::method("withResolvers", 0, with_resolvers),
            Member::method("race", 1, |vm, args| combine(vm, args, Combinator::Race)),
            Member::method("reject", 1, |vm, args| rejected(vm, args.this(), args.get(0))),
            Member::method("try", 1, attempt),
            Member::SPECIES,
        ],
    ),
    Definition::object(
        Standard::PromisePrototype,
        &[
            Member::standard("constructor", Standard::Promise),
            Member::intrinsic("then", 2, then::then, Intrinsic::PromiseThen),
            Member::method("catch", 1, |vm, args| {
                vm.invoke(args.this(), vm.names.then, &[Value::UNDEFINED, args.get(0)])
            }),
            Member::method("finally", 1, then::finally),
            Member::tag("Promise"),
        ],
    ),
];

fn construct(vm: &mut Vm, args: &Args) -> JsResult {
    let executor = args.get(0);
    if args.new_target().is_undefined() {
        return Err(vm.type_error("Promise constructor cannot be invoked without 'new'"));
    } else if !executor.is_callable() {
        return Err(vm.type_error(format!("Promise resolver {} is not a function", vm.describe(executor))));
    }
    let promise = if args.new_target() == args.callee().into() {
        vm.new_promise()
    } else {
        let prototype = vm.prototype_for(args.new_target(), Standard::PromisePrototype)?;
        vm.new_instance(prototype, Promise::PENDING)
    };
    Capability::of(promise).lend_to(vm, executor, Value::UNDEFINED)?;
    Ok(promise.into())
}

fn this_object(vm: &mut Vm, args: &Args, method: &str) -> JsResult<Gc<Object>> {
    args.this().as_object().ok_or_else(|| vm.type_error(format!("{method} called on a non-object")))
}

fn resolve(vm: &mut Vm, args: &Args) -> JsResult {
    let constructor = this_object(vm, args, "Promise.resolve")?;
    vm.promise_for(constructor, args.get(0))
}

fn rejected(vm: &mut Vm, constructor: Value, reason: Value) -> JsResult {
    let capability = Capability::new(vm, constructor)?;
    capability.resolve(vm, Err(reason))?;
    Ok(capability.promise())
}

fn attempt(vm: &mut Vm, args: &Args) -> JsResult {
    let capability = Capability::new(vm, args.this())?;
    let result = vm.expect_callable(args.get(0)).and_then(|callback| vm.call(callback, Value::UNDEFINED, args.from(1)));
    let outcome = vm.outcome_of(result)?;
    capability.resolve(vm, outcome)?;
    Ok(capability.promise())
}

fn with_resolvers(vm: &mut Vm, args: &Args) -> JsResult {
    static NAMES: [&str; 3] = ["promise", "resolve", "reject"];
    let mut capability = Capability::new(vm, args.this())?;
    let [resolve, reject] = capability.functions(vm);
    Ok(vm.new_record(&NAMES, [capability.promise(), resolve, reject]).into())
}
