//! Runs a script with no standard library but one function of our own.

use surmise_bytecode::Source;
use surmise_runtime::{Definition, Member, Standard, Value, Vm};

static GLOBAL: Definition = Definition::object(
    Standard::Global,
    &[Member::method("half", 1, |vm, args| Ok(Value::number(vm.to_number(args.get(0))? / 2.0)))],
);
static EMPTY: Definition = Definition::object(Standard::ObjectPrototype, &[]);

const SCRIPT: &str = "
    function steps(n) { return n === 1 ? 0 : 1 + steps(n % 2 ? 3 * n + 1 : half(n)) }
    steps(27)";

fn main() {
    let hooks = surmise_interpreter::hooks(|id| if id == Standard::Global { &GLOBAL } else { &EMPTY });
    // SAFETY: the script runs inside `enter`, and only a number comes out.
    let mut vm = unsafe { Vm::new(hooks) };
    let steps =
        vm.enter(|vm| vm.run_script(&Source::new("collatz.js", SCRIPT)).expect("it does not throw").as_number());
    println!("27 reaches 1 in {steps:?} steps");
    assert_eq!(steps, Some(111.0));
}
