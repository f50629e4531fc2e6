//! Async functions, and `await`. The coroutine's driver is the function's promise.

use super::{Coroutine, Pause, Role, async_generator, resumption};
use crate::promise::{Outcome, Promise, Reaction};
use crate::*;

/// A coroutine that no script can reach.
#[inline]
pub(crate) fn new_coroutine(vm: &mut Vm, promise: Value) -> Gc<Instance<Coroutine>> {
    static SITE: u8 = 0;
    let shape = vm.kept_shape(&SITE, |vm| vm.root_shape(Kind::Instance, None, InlineSlots::NONE));
    vm.new_instance_of_shape(shape, Coroutine::new(Role::AsyncFunction, promise))
}

pub(crate) fn new_async_function(vm: &mut Vm, _: &[Value]) -> JsResult {
    let promise = vm.new_promise();
    Ok(new_coroutine(vm, promise.into()).into())
}

pub(crate) fn await_value(vm: &mut Vm, arguments: &[Value]) -> JsResult {
    let coroutine = Coroutine::known(arguments[0]);
    if coroutine.role == Role::AsyncGenerator {
        vm.await_value(arguments[1], Reaction::new(async_generator::wake, [coroutine.into()]))?;
        coroutine.edit_untraced().pause = Pause::Await;
        return Ok(Value::UNDEFINED);
    }
    vm.await_value(arguments[1], Reaction::new(wake, [coroutine.into()]))?;
    Ok(coroutine.driver)
}

fn wake(vm: &mut Vm, data: &[Value; 3], outcome: Outcome) -> JsResult<()> {
    let (mode, sent) = resumption(outcome);
    vm.resume(Coroutine::known(data[0]), mode, sent).map(drop)
}

pub(crate) fn resolve(vm: &mut Vm, arguments: &[Value]) -> JsResult {
    conclude(vm, arguments[0], Ok(arguments[1]))
}

pub(crate) fn reject(vm: &mut Vm, arguments: &[Value]) -> JsResult {
    conclude(vm, arguments[0], Err(arguments[1]))
}

#[inline(always)]
fn conclude(vm: &mut Vm, coroutine: Value, outcome: Outcome) -> JsResult {
    let promise = Coroutine::known(coroutine).driver;
    vm.resolve_promise(Promise::known(promise), outcome)?;
    Ok(promise)
}
