//! Whatever a frame state and its buffer stand for, the interpreter finds just that in its frames.

use std::collections::HashMap;

use proptest::collection::vec;
use proptest::prelude::*;
use surmise_bytecode::{Instr, Pc, Reg, Source as Script};
use surmise_deopt::{FrameRecord, FrameState, Origin, RemovedObject, Source};
use surmise_runtime::*;

const OBJECTS: usize = 3;
const FIRST: Reg = Reg::FIRST_PARAMETER;

/// A function that gives its frame's values after those of the frame above, and an object to copy the form of.
const SCRIPT: &str = "function frame(a, b, c, inner) { return [inner(), a, b, c]; }
    frame(0, 0, 0, () => 0);
    [frame, { p: null, q: 0.5 }]";

/// A value, in the form in which optimized code holds it.
#[derive(Clone, Copy, Debug)]
enum Held {
    Constant(i32),
    Word(bool),
    /// The rest of its word is rubbish.
    Int(i32, u32),
    Double(f64),
    Boolean(bool, u32),
    Object(usize),
}

fn held() -> impl Strategy<Value = Held> {
    prop_oneof![
        any::<i32>().prop_map(Held::Constant),
        any::<bool>().prop_map(Held::Word),
        any::<(i32, u32)>().prop_map(|(int, rubbish)| Held::Int(int, rubbish)),
        (prop::num::f64::ANY | prop::num::f64::SIGNALING_NAN).prop_map(Held::Double),
        any::<i32>().prop_map(|int| Held::Double(int.into())),
        any::<(bool, u32)>().prop_map(|(flag, rubbish)| Held::Boolean(flag, rubbish)),
        (0..OBJECTS).prop_map(Held::Object),
    ]
}

fn store(value: Held, buffer: &mut Vec<u64>) -> Source {
    let (source, word): (fn(u32) -> Source, u64) = match value {
        Held::Constant(int) => return Source::Constant(Value::int(int).bits()),
        Held::Object(index) => return Source::Object(index as u32),
        Held::Word(flag) => (Source::Word, Value::bool(flag).bits()),
        Held::Int(int, rubbish) => (Source::Int, u64::from(rubbish) << 32 | u64::from(int as u32)),
        Held::Double(number) => (Source::Double, number.to_bits()),
        Held::Boolean(flag, rubbish) => (Source::Boolean, u64::from(rubbish) << 8 | u64::from(flag)),
    };
    buffer.push(word);
    source(buffer.len() as u32 - 1)
}

/// The model's objects, and the cells that have been found for them.
struct Model<'a> {
    objects: &'a [[Held; 2]],
    cells: HashMap<usize, Value>,
}

impl Model<'_> {
    fn check(&mut self, expected: Held, found: Value) {
        match expected {
            Held::Constant(int) | Held::Int(int, _) => assert_eq!(found.as_int(), Some(int)),
            Held::Word(flag) | Held::Boolean(flag, _) => assert_eq!(found.as_bool(), Some(flag)),
            Held::Double(number) if number.is_nan() => assert!(found.as_number().unwrap().is_nan()),
            Held::Double(number) => assert_eq!(found.as_number().map(f64::to_bits), Some(number.to_bits())),
            Held::Object(index) if self.cells.contains_key(&index) => assert_eq!(self.cells[&index], found),
            Held::Object(index) => {
                assert!(self.cells.values().all(|&other| other != found), "two objects have become one");
                self.cells.insert(index, found);
                for (slot, field) in (0..).map(Slot::inline).zip(self.objects[index]) {
                    self.check(field, found.as_object().unwrap().slot(slot));
                }
            }
        }
    }
}

/// The words of a real object, with other values in its two fields.
fn removed_like(object: Gc<Object>, fields: [Source; 2]) -> RemovedObject {
    let before_fields = Slot::inline(0).offset() / size_of::<u64>();
    // SAFETY: the object's fields lie in it, after these words.
    let words = unsafe { std::slice::from_raw_parts(object.as_ptr().cast::<u64>(), before_fields) };
    let rest = words[1..].iter().map(|&word| Source::Constant(word)).chain(fields);
    RemovedObject { header: words[0], bias: 0, words: rest.collect() }
}

fn round_trip(vm: &mut Vm, frames: &[[Held; 3]], objects: &[[Held; 2]]) {
    let made = vm.run_script(&Script::new("test.js", SCRIPT)).unwrap().as_object().unwrap();
    let &[function, sample] = made.dense_elements() else { panic!("the script gives a pair") };
    let context = Closure::of(function).unwrap().context;
    let code = &context.code.body().function.code;
    let call = Pc(code.iter().position(|instr| matches!(instr, Instr::Call { .. })).unwrap() as u32);

    let (mut buffer, undefined) = (Vec::new(), Source::Constant(Value::UNDEFINED.bits()));
    let records = frames.iter().enumerate().map(|(depth, values)| {
        let mut registers: Vec<_> = (FIRST.0..).map(Reg).zip(values.map(|value| store(value, &mut buffer))).collect();
        // The others wait for their call. The innermost has just come back from it.
        let is_innermost = depth + 1 == frames.len();
        registers.extend(code[call.index()].result().filter(|_| is_innermost).map(|result| (result, undefined)));
        let origin = Origin { context: Value::cell(context).bits(), pc: if is_innermost { call.next() } else { call } };
        FrameRecord { origin, registers, new_target: undefined, arguments: None }
    });
    let mut state = FrameState { frames: records.collect(), objects: Vec::new() };
    for fields in objects {
        state.objects.push(removed_like(sample.as_object().unwrap(), fields.map(|field| store(field, &mut buffer))));
    }
    assert_eq!(state.map(|source| source), state);
    assert_eq!(state.map(|_| 1).values().sum::<usize>(), state.values().count());

    // SAFETY: the state names live registers of a context that a global keeps alive, and words of the buffer.
    let mut result = unsafe { state.resume(vm, buffer.as_ptr()) }.unwrap();
    let mut model = Model { objects, cells: HashMap::new() };
    for values in frames {
        let found = result.as_object().unwrap().dense_elements();
        values.iter().zip(&found[1..]).for_each(|(&expected, &found)| model.check(expected, found));
        result = found[0];
    }
    assert_eq!(result, Value::UNDEFINED);
}

proptest! {
    #![proptest_config(ProptestConfig { failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn frames_and_objects_are_rebuilt(
        frames in vec([held(), held(), held()], 1..5),
        objects in vec([held(), held()], OBJECTS),
    ) {
        let hooks = Hooks {
            interpret: surmise_interpreter::interpret,
            interpret_private: surmise_interpreter::interpret_private,
            resume: surmise_interpreter::resume,
            definition: surmise_builtins::definition,
        };
        // SAFETY: these are the engine's own hooks, and no value leaves `enter`.
        unsafe { Vm::new(hooks) }.enter(|vm| round_trip(vm, &frames, &objects));
    }
}
