//! Plays the part of optimized code that gives up inside an inlined call: describes both frames, and lets the
//! interpreter finish them.

use surmise_bytecode::{Instr, Pc, Reg};
use surmise_deopt::{FrameRecord, FrameState, Origin, Source};
use surmise_runtime::{Closure, Value, Vm};

const SCRIPT: &str = "
    function area(width, height) { return width * height }
    function padded(width, height) { return area(width, height) + 100 }
    padded(1, 1);
    [padded, area]";

/// A frame of `function`, at the first instruction that `is_wanted`.
fn frame(function: Value, is_wanted: fn(&Instr) -> bool, parameters: &[Source]) -> FrameRecord {
    let context = Closure::of(function).expect("a function").context;
    let pc = context.code.body().function.code.iter().position(is_wanted).expect("it has the instruction");
    let undefined = Source::Constant(Value::UNDEFINED.bits());
    let fixed = [Source::Constant(function.bits()), undefined];
    FrameRecord {
        origin: Origin { context: Value::cell(context).bits(), pc: Pc(pc as u32) },
        registers: (0..).map(Reg).zip(fixed.iter().chain(parameters).copied()).collect(),
        new_target: undefined,
        arguments: None,
    }
}

fn run(vm: &mut Vm) -> Option<f64> {
    let functions = vm.run_script(&surmise_bytecode::Source::new("area.js", SCRIPT)).ok()?.as_object()?;
    let &[padded, area] = functions.dense_elements() else { return None };
    let state = FrameState {
        frames: vec![
            frame(padded, |instr| matches!(instr, Instr::Call { .. }), &[]),
            frame(area, |instr| matches!(instr, Instr::Mul { .. }), &[Source::Int(0), Source::Double(1)]),
        ],
        objects: Vec::new(),
    };
    // What the machine's registers held: an int32 and a double, neither of them boxed.
    let words = [6, 0.25_f64.to_bits()];
    // SAFETY: global variables keep both functions alive, the frames list every live register, and nothing is running.
    unsafe { state.resume(vm, words.as_ptr()) }.ok()?.as_number()
}

fn main() {
    // SAFETY: everything happens inside `enter`, and every value is in a local variable.
    let mut vm = unsafe { Vm::new(surmise_interpreter::hooks(surmise_builtins::definition)) };
    let result = vm.enter(run);
    println!("the rebuilt frames gave {result:?}");
    assert_eq!(result, Some(6.0 * 0.25 + 100.0));
}
