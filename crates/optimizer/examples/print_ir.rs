//! Warms a function up in the interpreter, optimizes it, and prints its graph.

use surmise_bytecode::Source;
use surmise_optimizer::{Request, Start, build};
use surmise_runtime::{Closure, Vm};
use surmise_snapshot::Snapshot;

const SCRIPT: &str = "
    function lengthSquared(vector) { return vector.x * vector.x + vector.y * vector.y }
    function distanceSquared(x, y) { return lengthSquared({ x: x - 0.5, y: y - 0.5 }) }
    for (let i = 0; i < 100; i++) distanceSquared(i + 0.25, 0.75);
    distanceSquared";

fn run(vm: &mut Vm) {
    let function = vm.run_script(&Source::new("distance.js", SCRIPT)).expect("it does not throw");
    let context = Closure::of(function).expect("the script gives a function").context;

    let mut snapshot = Snapshot::new(vm);
    let request = Request { subject: snapshot.subject(context), start: Start::Call, closure: None, prunes: true };
    let built = build(&mut snapshot, &request).expect("it is small enough");
    let listing = built.graph.to_string();
    println!("{listing}");

    // The call is inlined, the object is never made, and what is left is arithmetic on doubles.
    assert_eq!(built.inlined.iter().filter(|call| call.refusal.is_none()).count(), 1);
    assert!(!listing.contains("Call") && !listing.contains("Alloc"));
    assert_eq!(listing.lines().filter(|line| line.contains("Double =") && line.contains("Mul")).count(), 2);
}

fn main() {
    // SAFETY: everything happens inside `enter`, and every value is in a local variable.
    let mut vm = unsafe { Vm::new(surmise_interpreter::hooks(surmise_builtins::definition)) };
    vm.enter(run);
}
