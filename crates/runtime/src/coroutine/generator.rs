//! Generators.

use surmise_bytecode::ResumeMode;

use super::{Coroutine, Pause, Role, State};
use crate::*;

pub(crate) fn new_generator(vm: &mut Vm, arguments: &[Value]) -> JsResult {
    vm.new_generator(arguments[0], Standard::GeneratorPrototype, Coroutine::new(Role::Generator, Value::UNDEFINED))
}

pub(crate) fn yield_result_as_is(_: &mut Vm, arguments: &[Value]) -> JsResult {
    Coroutine::known(arguments[0]).edit_untraced().pause = Pause::Delegate;
    Ok(Value::UNDEFINED)
}

enum Step {
    Yielded(Value),
    /// An inner iterator's result object.
    Delegated(Value),
    Returned(Value),
}

#[inline(always)]
fn advance(vm: &mut Vm, this: Value, mode: ResumeMode, sent: Value) -> JsResult<Step> {
    let Some(generator) = Coroutine::with_role(this, Role::Generator) else {
        return Err(vm.type_error(format!("{} is not a generator", vm.describe(this))));
    };
    match generator.state {
        State::Running => Err(vm.type_error("Generator is already running")),
        State::Suspended if generator.started || mode == ResumeMode::Next => {
            let value = vm.resume(generator, mode, sent)?;
            Ok(match (generator.state, generator.pause) {
                (State::Finished, _) => Step::Returned(value),
                (_, Pause::Delegate) => Step::Delegated(value),
                (_, Pause::Yield | Pause::Await) => Step::Yielded(value),
            })
        }
        State::Suspended | State::Finished => {
            generator.edit_untraced().finish();
            match mode {
                ResumeMode::Next => Ok(Step::Returned(Value::UNDEFINED)),
                ResumeMode::Return => Ok(Step::Returned(sent)),
                ResumeMode::Throw => Err(vm.throw(sent)),
            }
        }
    }
}

/// `next`, `throw` or `return`.
pub fn send(vm: &mut Vm, this: Value, mode: ResumeMode, sent: Value) -> JsResult {
    Ok(match advance(vm, this, mode, sent)? {
        Step::Yielded(value) => vm.new_iterator_result(value, false).into(),
        Step::Delegated(result) => result,
        Step::Returned(value) => vm.new_iterator_result(value, true).into(),
    })
}

/// The [`StepFn`] of `next`.
pub fn step(vm: &mut Vm, this: Value) -> JsResult<Option<Value>> {
    match advance(vm, this, ResumeMode::Next, Value::UNDEFINED)? {
        Step::Yielded(value) => Ok(Some(value)),
        Step::Delegated(result) if vm.get_value(result, vm.names.done)?.is_truthy() => Ok(None),
        Step::Delegated(result) => vm.get_value(result, vm.names.value).map(Some),
        Step::Returned(_) => Ok(None),
    }
}
