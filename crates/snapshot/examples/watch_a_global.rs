//! Asks what a compiler may assume about a global, and sees the assumption break when a script changes it.

use surmise_bytecode::Source;
use surmise_runtime::{Value, Vm};
use surmise_snapshot::{Access, Snapshot};

fn run(vm: &mut Vm) {
    vm.run_script(&Source::new("settings.js", "let scale = 3")).expect("it does not throw");
    let name = Value::from(vm.atom("scale"));

    let mut snapshot = Snapshot::new(vm);
    let name = snapshot.known(name);
    let access = snapshot.global(name, false);
    println!("reading `scale` compiles to {access:?}");
    assert!(matches!(access, Some(Access::Constant(value)) if value.as_immediate() == Some(Value::int(3))));
    // Compiled code would keep these, and test the flag.
    let pins = snapshot.finish();
    assert!(!pins.assumptions.are_broken());

    vm.run_script(&Source::new("later.js", "scale = 4")).expect("it does not throw");
    assert!(pins.assumptions.are_broken());
}

fn main() {
    // SAFETY: everything happens inside `enter`, and every value is in a local variable.
    let mut vm = unsafe { Vm::new(surmise_interpreter::hooks(surmise_builtins::definition)) };
    vm.enter(run);
}
