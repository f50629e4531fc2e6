//! The language's operations without any tier: objects, native functions, conversions, exceptions and jobs.

use surmise_runtime::numeric::BinaryOp;
use surmise_runtime::promise::Reaction;
use surmise_runtime::{Builtin, Definition, Hooks, JsResult, Standard, Value, Vm};

static EMPTY: Definition = Definition::object(Standard::ObjectPrototype, &[]);
static FORTY: Builtin = Builtin::new("valueOf", 0, |_, _| Ok(Value::int(40)));

unsafe extern "C" fn no_tier(_: *mut Vm, _: *const Value, _: usize, _: Value) -> Value {
    unreachable!("no function here has bytecode")
}

fn run(vm: &mut Vm) -> JsResult<()> {
    // `({ valueOf: () => 40 }) + 2`
    let (object, key, method) = (vm.new_object(), vm.key("valueOf"), vm.new_native(&FORTY));
    vm.set(object, key, method.into())?;
    let sum = vm.binary(BinaryOp::Add, object.into(), Value::int(2))?;
    assert_eq!(sum.as_number(), Some(42.0));

    // An `Err` only says that an exception is pending.
    let thrown = vm.call(sum, Value::UNDEFINED, &[]).expect_err("a number is no function");
    let error = vm.catch(thrown)?;
    let message = vm.get_value(error, vm.names.message)?;
    let message = vm.to_string(message)?.to_lossy();
    println!("{message}");
    assert!(message.ends_with("is not a function"));

    // A reaction waits for the job queue, even if its promise is settled.
    let promise = vm.new_promise();
    vm.settle_promise(promise, Ok(sum));
    let keep = |vm: &mut Vm, &[target, ..]: &[Value; 3], outcome: Result<Value, Value>| {
        let target = vm.to_object(target)?;
        vm.set(target, vm.names.value, outcome.unwrap_or_default())
    };
    vm.when_settled(promise, Reaction::new(keep, [object.into()]));
    assert!(vm.get(object, vm.names.value)?.is_undefined());
    vm.run_jobs()?;
    assert_eq!(vm.get(object, vm.names.value)?, sum);
    Ok(())
}

fn main() {
    let hooks = Hooks {
        interpret: no_tier,
        interpret_private: no_tier,
        resume: |_, _, _| unreachable!("no function here has bytecode"),
        definition: |_| &EMPTY,
    };
    // SAFETY: everything happens inside `enter`, and every value is in a local variable.
    let mut vm = unsafe { Vm::new(hooks) };
    vm.enter(run).expect("every exception is caught");
}
