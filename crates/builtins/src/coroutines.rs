//! The constructors and prototypes of generators, async functions and async iterators.

use surmise_bytecode::FunctionKind;
use surmise_bytecode::ResumeMode::{Next, Return, Throw};
use surmise_runtime::coroutine::{async_from_sync, async_generator, generator};
use surmise_runtime::promise::{Promise, Reaction};
use surmise_runtime::*;

use crate::function::construct_dynamic;

/// Unlike most links between constructors and prototypes, these are read-only and configurable.
const fn link(name: &'static str, id: Standard) -> Member {
    Member::Standard { name, attributes: Attributes::CONFIGURABLE, id }
}

pub(crate) static DEFINITIONS: &[Definition] = &[
    Definition::function(
        Standard::GeneratorFunction,
        Builtin::constructor("GeneratorFunction", 1, |vm, args| construct_dynamic(vm, args, FunctionKind::Generator)),
        &[Member::prototype(Standard::GeneratorFunctionPrototype)],
    )
    .inheriting(Standard::Function),
    Definition::object(
        Standard::GeneratorFunctionPrototype,
        &[
            link("prototype", Standard::GeneratorPrototype),
            link("constructor", Standard::GeneratorFunction),
            Member::tag("GeneratorFunction"),
        ],
    )
    .inheriting(Standard::FunctionPrototype),
    Definition::object(
        Standard::GeneratorPrototype,
        &[
            link("constructor", Standard::GeneratorFunctionPrototype),
            Member::Method(
                Builtin::new("next", 1, |vm, args| generator::send(vm, args.this(), Next, args.get(0)))
                    .stepping(generator::step),
            ),
            Member::method("return", 1, |vm, args| generator::send(vm, args.this(), Return, args.get(0))),
            Member::method("throw", 1, |vm, args| generator::send(vm, args.this(), Throw, args.get(0))),
            Member::tag("Generator"),
        ],
    )
    .inheriting(Standard::IteratorPrototype),
    Definition::function(
        Standard::AsyncFunction,
        Builtin::constructor("AsyncFunction", 1, |vm, args| construct_dynamic(vm, args, FunctionKind::Async)),
        &[Member::prototype(Standard::AsyncFunctionPrototype)],
    )
    .inheriting(Standard::Function),
    Definition::object(
        Standard::AsyncFunctionPrototype,
        &[link("constructor", Standard::AsyncFunction), Member::tag("AsyncFunction")],
    )
    .inheriting(Standard::FunctionPrototype),
    Definition::function(
        Standard::AsyncGeneratorFunction,
        Builtin::constructor("AsyncGeneratorFunction", 1, |vm, args| {
            construct_dynamic(vm, args, FunctionKind::AsyncGenerator)
        }),
        &[Member::prototype(Standard::AsyncGeneratorFunctionPrototype)],
    )
    .inheriting(Standard::Function),
    Definition::object(
        Standard::AsyncGeneratorFunctionPrototype,
        &[
            link("prototype", Standard::AsyncGeneratorPrototype),
            link("constructor", Standard::AsyncGeneratorFunction),
            Member::tag("AsyncGeneratorFunction"),
        ],
    )
    .inheriting(Standard::FunctionPrototype),
    Definition::object(
        Standard::AsyncGeneratorPrototype,
        &[
            link("constructor", Standard::AsyncGeneratorFunctionPrototype),
            Member::method("next", 1, |vm, args| async_generator::send(vm, args.this(), Next, args.get(0))),
            Member::method("return", 1, |vm, args| async_generator::send(vm, args.this(), Return, args.get(0))),
            Member::method("throw", 1, |vm, args| async_generator::send(vm, args.this(), Throw, args.get(0))),
            Member::tag("AsyncGenerator"),
        ],
    )
    .inheriting(Standard::AsyncIteratorPrototype),
    Definition::object(
        Standard::AsyncIteratorPrototype,
        &[
            Member::method("[Symbol.asyncIterator]", 0, |_, args| Ok(args.this())),
            Member::method("[Symbol.asyncDispose]", 0, dispose_iterator),
        ],
    ),
    Definition::object(
        Standard::AsyncFromSyncIteratorPrototype,
        &[
            Member::method("next", 1, |vm, args| async_from_sync::send(vm, args, Next)),
            Member::method("return", 1, |vm, args| async_from_sync::send(vm, args, Return)),
            Member::method("throw", 1, |vm, args| async_from_sync::send(vm, args, Throw)),
        ],
    )
    .inheriting(Standard::AsyncIteratorPrototype),
];

fn dispose_iterator(vm: &mut Vm, args: &Args) -> JsResult {
    let promise = vm.new_promise();
    if let Err(thrown) = close_iterator(vm, args.this(), promise) {
        vm.resolve_promise_with(promise, Err(thrown))?;
    }
    Ok(promise.into())
}

fn close_iterator(vm: &mut Vm, iterator: Value, promise: Gc<Instance<Promise>>) -> JsResult<()> {
    let Some(method) = vm.get_method(iterator, vm.names.r#return)? else {
        return vm.resolve_promise(promise, Ok(Value::UNDEFINED));
    };
    let result = vm.call(method, iterator, &[])?;
    let closed = Reaction::new(
        |vm, data, outcome| vm.resolve_promise(Promise::known(data[0]), outcome.map(|_| Value::UNDEFINED)),
        [promise.into()],
    );
    vm.await_value(result, closed)
}
