//! What `using` declarations, and disposable stacks, have to dispose of.

use super::nothing;
use crate::*;

/// What a scope with `using`, or a disposable stack, has to dispose of.
#[derive(Default)]
pub struct Resources {
    /// Three values for each resource: its receiver, its method or `undefined`, and its [`Timing`].
    stack: List,
    failure: Option<Value>,
    /// An asynchronous resource was `null` or `undefined`, which is worth one pause if nothing else causes any.
    owes_pause: bool,
    has_paused: bool,
}

trace_fields!(Resources { stack, failure });

#[derive(Clone, Copy, PartialEq, Eq)]
enum Timing {
    Sync,
    Async,
    /// An asynchronous resource with a synchronous method, whose result is not awaited.
    Adapted,
}

impl Timing {
    const ALL: [Timing; 3] = [Timing::Sync, Timing::Async, Timing::Adapted];
}

impl Vm {
    /// Looks up the value's disposal method now, to be called later.
    pub fn add_resource(&mut self, resources: Gc<Boxed<Resources>>, value: Value, is_async: bool) -> JsResult<()> {
        if value.is_nullish() {
            if is_async {
                push(self, resources, value, Value::UNDEFINED, Timing::Async);
            }
            return Ok(());
        }
        let choices = [(self.symbols.async_dispose, Timing::Async), (self.symbols.dispose, Timing::Adapted)];
        let choices = if is_async { &choices[..] } else { &[(self.symbols.dispose, Timing::Sync)] };
        for &(key, timing) in choices.iter().filter(|_| value.is_object()) {
            if let Some(method) = self.get_method(value, key)? {
                push(self, resources, value, method.into(), timing);
                return Ok(());
            }
        }
        Err(self.type_error(format!("{} is not disposable", self.describe(value))))
    }

    /// Adds a function that disposal calls without a receiver or arguments.
    pub fn add_disposer(&mut self, resources: Gc<Boxed<Resources>>, function: Value, is_async: bool) {
        push(self, resources, Value::UNDEFINED, function, if is_async { Timing::Async } else { Timing::Sync });
    }

    /// Keeps what a disposer threw, wrapped with any earlier error.
    pub fn record_disposal_error(&mut self, resources: Gc<Boxed<Resources>>, mut error: Value) {
        if let Some(suppressed) = resources.failure {
            let both = self.new_error(Standard::SuppressedErrorPrototype, "An error was suppressed during disposal");
            for (name, value) in [("error", error), ("suppressed", suppressed)] {
                let key = self.key(name);
                self.add_property(both.object(), key, value, Attributes::HIDDEN);
            }
            error = both.into();
        }
        resources.edit(self).failure = Some(error);
    }

    /// Disposes, latest first, until there is a value to await. If that rejects, record the error and call this
    /// again. At the end it gives `None`, or throws what has been recorded.
    pub fn dispose_resources(&mut self, resources: Gc<Boxed<Resources>>) -> JsResult<Option<Value>> {
        while let Some(&[receiver, method, timing]) = resources.stack.last_chunk() {
            self.poll()?;
            let timing = Timing::ALL[super::site(timing)];
            if timing == Timing::Sync && take_owed_pause(resources) {
                return Ok(Some(Value::UNDEFINED));
            }
            let state = resources.edit_untraced();
            state.stack.truncate(state.stack.len() - 3);
            if method.is_undefined() {
                state.owes_pause = true;
                continue;
            }
            let result = self.call(method, receiver, &[]);
            if let Err(thrown) = result {
                let error = self.catch(thrown)?;
                self.record_disposal_error(resources, error);
            }
            let awaited = match timing {
                Timing::Sync => None,
                Timing::Async => result.ok(),
                Timing::Adapted => Some(Value::UNDEFINED),
            };
            if awaited.is_some() {
                resources.edit_untraced().has_paused = true;
                return Ok(awaited);
            }
        }
        if take_owed_pause(resources) {
            return Ok(Some(Value::UNDEFINED));
        }
        resources.edit_untraced().failure.take().map_or(Ok(None), |failure| Err(self.throw(failure)))
    }
}

fn push(vm: &mut Vm, resources: Gc<Boxed<Resources>>, receiver: Value, method: Value, timing: Timing) {
    resources.edit(vm).stack.extend(vm, &[receiver, method, Value::int(timing as i32)]);
}

fn take_owed_pause(resources: Gc<Boxed<Resources>>) -> bool {
    std::mem::take(&mut resources.edit_untraced().owes_pause) && !resources.has_paused
}

fn resources(argument: Value) -> Gc<Boxed<Resources>> {
    argument.as_boxed().expect("the compiler passes a scope's resources")
}

pub(super) fn add(vm: &mut Vm, args: &[Value]) -> JsResult {
    vm.add_resource(resources(args[0]), args[1], args[2].is_truthy()).map(nothing)
}

pub(super) fn record_error(vm: &mut Vm, args: &[Value]) -> JsResult {
    vm.record_disposal_error(resources(args[0]), args[1]);
    Ok(Value::UNDEFINED)
}

pub(super) fn dispose(vm: &mut Vm, args: &[Value]) -> JsResult {
    Ok(vm.dispose_resources(resources(args[0]))?.unwrap_or(Value::HOLE))
}
