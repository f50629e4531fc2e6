//! Entering optimized code and leaving it. Compilation is eager, so the events repeat exactly.

use std::ops::RangeInclusive;

use surmise::{DeoptReason, Event, Jit};

use crate::Observed;

/// The result of one script, and the events during it.
struct Step {
    result: String,
    events: Vec<Event>,
}

/// Runs the scripts in order, and checks that the interpreter alone gets the same results.
#[track_caller]
fn run<const N: usize>(scripts: [&str; N]) -> [Step; N] {
    let (eager, interpreter) = (Observed::with_jit(Jit::Eager), Observed::with_jit(Jit::Off));
    scripts.map(|script| {
        let result = eager.eval(script);
        assert_eq!(result, interpreter.eval(script), "{script}");
        Step { result, events: eager.take_events() }
    })
}

impl Step {
    #[track_caller]
    fn has(&self, count: RangeInclusive<usize>, is_wanted: impl Fn(&Event) -> bool) {
        let found = self.events.iter().filter(|event| is_wanted(event)).count();
        let trace: Vec<_> = self.events.iter().map(Event::to_string).collect();
        assert!(count.contains(&found), "{found} such events in:\n{}", trace.join("\n"));
    }
}

const NONE: RangeInclusive<usize> = 0..=0;
const SOME: RangeInclusive<usize> = 1..=usize::MAX;

fn optimizes(name: &str) -> impl Fn(&Event) -> bool {
    move |event| matches!(event, Event::Optimized { site, .. } if &*site.function == name)
}

fn inlines(name: &str) -> impl Fn(&Event) -> bool {
    move |event| matches!(event, Event::Inlined { callee, .. } if &**callee == name)
}

fn leaves(name: &str) -> impl Fn(&Event) -> bool {
    move |event| matches!(event, Event::Deoptimized { site, .. } if &*site.function == name)
}

#[test]
fn a_running_loop_is_replaced_on_the_stack() {
    let [step] = run(["
        function count(limit) {
            let sum = 0, half = 0.5, text = 'kept';
            for (let i = 0; i < limit; i++) sum += i * half;
            return `${sum} ${text}`;
        }
        count(10000)"]);
    assert_eq!(step.result, "24997500 kept");
    step.has(SOME, |event| matches!(event, Event::Optimized { site, osr: true, .. } if site.line == 4));
    // Only optimized code can be left, so it was entered.
    step.has(1..=1, leaves("count"));
}

#[test]
fn a_deopt_rebuilds_inlined_frames_and_repeats_no_effect() {
    let [warm, changed] = run([
        "var effects = 0;
        function inner(a, b) { effects++; return a + b; }
        function middle(a, b) { const before = a * 2; effects++; return inner(a, b) + before; }
        function outer(a, b) { const before = a * 3; effects++; return middle(a, b) + before; }
        for (let i = 0; i < 100; i++) outer(i, 1);",
        "effects = 0; outer(1, 'x') + ' ' + effects",
    ]);
    warm.has(SOME, inlines("inner"));
    assert_eq!(changed.result, "1x23 3");
    changed.has(1..=1, |event| {
        matches!(event, Event::Deoptimized { site, reason: DeoptReason::NotInt32, frames: 3 } if site.line == 2)
    });
}

#[test]
fn code_on_the_stack_is_invalidated() {
    // A call from `JSON.parse` cannot be inlined, so `total` is in optimized code when the method is replaced.
    let [warm, changed] = run([
        "class Unit { size() { return 1; } }
        function total(unit, hook) {
            const before = unit.size();
            JSON.parse('0', hook);
            return before + unit.size();
        }
        const hooks = [() => {}, () => {}, () => {}];
        for (let i = 0; i < 100; i++) total(new Unit(), hooks[i % 3]);",
        "total(new Unit(), () => { Unit.prototype.size = () => 10; })",
    ]);
    warm.has(SOME, inlines("size"));
    assert_eq!(changed.result, "11");
    changed.has(1..=1, |event| matches!(event, Event::Invalidated { site } if &*site.function == "total"));
    changed.has(
        1..=1,
        |event| matches!(event, Event::Deoptimized { site, reason: DeoptReason::Invalidated, .. } if site.line >= 4),
    );
}

#[test]
fn a_stack_trace_shows_inlined_frames_without_a_deopt() {
    let [warm, traced] = run([
        "function inner() { return new Error('here'); }\n\
         function middle() { return inner(); }\n\
         function outer() { return middle(); }\n\
         for (let i = 0; i < 100; i++) outer();",
        "outer().stack",
    ]);
    warm.has(SOME, optimizes("outer"));
    warm.has(SOME, inlines("middle"));
    assert_eq!(
        traced.result,
        "Error: here\n    at inner (test.js:1:27)\n    at middle (test.js:2:28)\n    at outer (test.js:3:27)\n    \
         at test.js:1:1"
    );
    traced.has(NONE, |event| matches!(event, Event::Deoptimized { .. }));
}

#[test]
fn a_function_that_keeps_failing_backs_off_and_ends_up_optimized() {
    // Each phase takes a branch for the first time, and then changes the types in it.
    let branches: String = (0..60).map(|n| format!("if (phase === {n}) return a + {n};")).collect();
    let define = format!(
        "function unstable(phase, a) {{ {branches} return a * 2; }}
        function drive(rounds) {{
            let length = 0;
            for (let phase = 0; phase < 60; phase++)
                for (let i = 0; i < rounds; i++)
                    for (const a of [1, 0.5, 'text']) length += String(Reflect.apply(unstable, null, [phase, a])).length;
            return length;
        }}
        drive(50)"
    );
    let [failing, settling, settled] = run([&define, "drive(500)", "drive(50)"]);
    failing.has(3..=16, optimizes("unstable"));
    settling.has(0..=2, optimizes("unstable"));
    settled.has(NONE, |event| optimizes("unstable")(event) || leaves("unstable")(event));
    let steps = [failing, settling, settled];
    let mut history = steps.iter().flat_map(|step| &step.events);
    let last = history.rfind(|event| optimizes("unstable")(event) || leaves("unstable")(event));
    assert!(last.is_some_and(optimizes("unstable")), "{last:?}");
}

#[test]
fn a_function_whose_prototype_keeps_changing_ends_up_optimized() {
    let define = "
        class Point { get() { return 1 } }
        function read(point) { return point.get() }
        let serial = 0;
        function drive(rounds) {
            let sum = 0;
            for (let round = 0; round < rounds; round++) {
                Point.prototype['more' + serial++] = 0;
                for (let i = 0; i < 50; i++) sum += Reflect.apply(read, null, [new Point()]);
            }
            return sum;
        }
        drive(500)";
    let [changing, settled] = run([define, "drive(500)"]);
    changing.has(5..=10, optimizes("read"));
    settled.has(NONE, |event| optimizes("read")(event) || leaves("read")(event));
    let last = changing.events.iter().rfind(|event| optimizes("read")(event) || leaves("read")(event));
    assert!(last.is_some_and(optimizes("read")), "{last:?}");
}
