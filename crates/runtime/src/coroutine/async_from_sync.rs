//! The wrapper that lets `for await` and an async `yield*` use a synchronous iterator.

use surmise_bytecode::ResumeMode;

use crate::promise::{Outcome, Promise, Reaction};
use crate::*;

struct Wrapper(Iter);

trace_fields!(Wrapper { 0 });

pub(crate) fn get_async_iterator(vm: &mut Vm, arguments: &[Value]) -> JsResult {
    let iterable = arguments[0];
    if !iterable.is_nullish() {
        if let Some(method) = vm.get_method(iterable, vm.symbols.async_iterator)? {
            let iterator = vm.call(method, iterable, &[])?;
            if !iterator.is_object() {
                return Err(vm.type_error("Result of the Symbol.asyncIterator method is not an object"));
            }
            return Ok(iterator);
        }
        if let Some(method) = vm.get_method(iterable, vm.symbols.iterator)? {
            let iterator = vm.call(method, iterable, &[])?;
            let inner = Iter::direct(vm, iterator)?;
            let prototype = vm.standard(Standard::AsyncFromSyncIteratorPrototype);
            return Ok(vm.new_instance(prototype, Wrapper(inner)).into());
        }
    }
    Err(vm.operand_error(iterable, "is not async iterable"))
}

/// `next`, `throw` or `return`.
pub fn send(vm: &mut Vm, args: &Args, mode: ResumeMode) -> JsResult {
    let inner = vm.expect_instance::<Wrapper>(args.this(), "next")?.0;
    let promise = vm.new_promise();
    if let Err(thrown) = relay(vm, inner, mode, &args.all()[..args.len().min(1)], promise) {
        vm.resolve_promise_with(promise, Err(thrown))?;
    }
    Ok(promise.into())
}

fn relay(vm: &mut Vm, inner: Iter, mode: ResumeMode, sent: &[Value], promise: Gc<Instance<Promise>>) -> JsResult<()> {
    let method = match mode {
        ResumeMode::Next => Some(vm.expect_callable(inner.cursor)?),
        ResumeMode::Throw => vm.get_method(inner.iterator, vm.names.throw)?,
        ResumeMode::Return => vm.get_method(inner.iterator, vm.names.r#return)?,
    };
    let Some(method) = method else {
        if mode == ResumeMode::Throw {
            inner.close(vm)?;
            return Err(vm.type_error("The iterator does not provide a 'throw' method"));
        }
        return deliver(vm, promise, Ok(sent.first().copied().unwrap_or_default()), true);
    };
    let result = vm.call(method, inner.iterator, sent)?;
    let result = vm.expect_iterator_result(result)?;
    let done = vm.get(result, vm.names.done)?.is_truthy();
    let value = vm.get(result, vm.names.value)?;
    let to_close = if done || mode == ResumeMode::Return { Value::UNDEFINED } else { inner.iterator };
    vm.await_value(value, Reaction::new(awaited, [promise.into(), done.into(), to_close]))
        .map_err(|thrown| abort(vm, to_close, thrown))
}

/// Closes `iterator` unless it is `undefined`.
fn abort(vm: &mut Vm, iterator: Value, thrown: Thrown) -> Thrown {
    if iterator.is_undefined() { thrown } else { Iter { iterator, cursor: Value::UNDEFINED }.abort(vm, thrown) }
}

fn awaited(vm: &mut Vm, &[promise, done, to_close]: &[Value; 3], outcome: Outcome) -> JsResult<()> {
    let result = outcome.map_err(|reason| vm.throw(reason)).map_err(|thrown| abort(vm, to_close, thrown));
    deliver(vm, Promise::known(promise), result, done.is_truthy())
}

fn deliver(vm: &mut Vm, promise: Gc<Instance<Promise>>, result: JsResult, done: bool) -> JsResult<()> {
    let result = result.map(|value| vm.new_iterator_result(value, done).into());
    vm.resolve_promise_with(promise, result)
}
