//! Rust closures as JavaScript functions.

use std::panic::{AssertUnwindSafe, catch_unwind};

use surmise_runtime::{Args, Attributes, Builtin, JsResult, OwnProperty, Standard, Value as Raw, Vm, trace_fields};

use crate::{Engine, Result, Value};

type Callback = dyn Fn(&Engine, &[Value]) -> Result<Value>;

struct HostFunction(Box<Callback>);

trace_fields!(HostFunction {});

static CALL: Builtin = Builtin::new("", 0, call);

impl Engine {
    /// A function that calls `body` with its arguments. An error that it returns is thrown, and so is a panic. The
    /// handles that it captures keep their values alive for as long as the function is.
    pub fn function(&self, name: &str, body: impl Fn(&Engine, &[Value]) -> Result<Value> + 'static) -> Result<Value> {
        self.produce(|vm| {
            let body = vm.new_boxed(HostFunction(Box::new(body)));
            let (function, name, key) = (vm.new_native_closure(&CALL, Raw::cell(body)), vm.atom(name), vm.names.name);
            vm.put_own(function, key, OwnProperty::data(name.into(), Attributes::CONFIGURABLE));
            Ok(function.into())
        })
    }
}

fn call(vm: &mut Vm, args: &Args) -> JsResult {
    let body = args.captured().as_boxed::<HostFunction>().expect("made by `Engine::function`");
    let arguments: Vec<Value> = args.all().iter().map(|&argument| Value::new(vm, argument)).collect();
    let outcome = catch_unwind(AssertUnwindSafe(|| Engine::lend(vm, |engine| body.0(engine, &arguments))));
    // A limit ends the script whatever the function has made of the error.
    vm.poll()?;
    match outcome {
        Ok(result) => result.flatten().and_then(|value| value.raw(vm)).map_err(|error| error.throw(vm)),
        Err(_) => Err(vm.throw_error(Standard::ErrorPrototype, "A host function panicked")),
    }
}
