//! What a report says about patterns that the examples do not have.

use surmise::Jit;
use surmise::explain::{Cause, DifferenceKind, SiteKind, State, StepKind, Tier};

use crate::*;

/// Objects with `x` in `count` shapes.
fn shapes(count: usize) -> String {
    format!("Array.from({{ length: {count} }}, (_, i) => ({{ ['k' + i]: 0, x: i }}))")
}

#[test]
fn mild_polymorphism_and_cold_megamorphic_helpers_are_normal() {
    let report = explain(&format!(
        "const hot = o => o.x, cold = o => o.x, few = {};
        {}.forEach(cold);
        let sum = 0;
        for (let i = 0; i < 2e6; i++) sum += hot(few[i % 3]);",
        shapes(3),
        shapes(20)
    ));
    is_healthy(&report);
    let states = ["hot", "cold"].map(|name| site(function(&report, name), SiteKind::Load, "x").state);
    assert_eq!(states, [State::Polymorphic, State::Megamorphic]);
    assert_eq!(site(function(&report, "cold"), SiteKind::Load, "x").cases.len(), 20);
}

#[test]
fn the_odd_shape_has_its_first_caller() {
    let report = explain(
        "const read = o => o.x;
        function usual() { for (let i = 0; i < 99; i++) read({ x: 1 }); }
        function odd() { read({ x: 0.5, y: 1 }); }
        usual(); odd(); read({ x: 0.5, y: 1 });",
    );
    let [usual, odd] = &site(function(&report, "read"), SiteKind::Load, "x").cases[..] else { panic!("{report}") };
    assert_eq!((usual.count, odd.count, &*odd.text), (99, 2, "{x: number, y: int32}"));
    assert_eq!(differences(odd), [DifferenceKind::ExtraField, DifferenceKind::Fraction]);
    let callers = [usual, odd].map(|case| case.first_caller.as_ref().map(|place| (&*place.function, place.line)));
    assert_eq!(callers, [Some(("usual", 2)), Some(("odd", 3))]);
}

#[test]
fn a_site_that_settles_has_recovered() {
    let report = explain(&format!(
        "function total(all) {{ let sum = 0; for (let i = 0; i < all.length; i++) sum += all[i].x; return sum; }}
        const run = all => total(all), same = Array(100).fill({{ x: 1 }});
        for (let i = 0; i < 100000; i++) run(i ? same : {});",
        shapes(12)
    ));
    is_healthy(&report);
    let total = function(&report, "total");
    assert_eq!(site(total, SiteKind::Load, "x").state, State::Monomorphic);
    let histories = report.functions.iter().flat_map(|function| &function.history);
    let ways_out = [StepKind::Recovered, StepKind::PrivateFeedback];
    assert!(histories.filter(|step| ways_out.contains(&step.event)).count() > 0, "{report}");
}

#[test]
fn deleting_makes_dictionaries() {
    let report = explain(
        "const all = Array.from({ length: 50 }, () => { const o = { old: 1, x: 1, y: 2 };
            delete o.old; return o; });
        let sum = 0;
        for (let i = 0; i < 1e6; i++) sum += all[i % 50].x;",
    );
    assert_eq!((report.findings[0].cause, report.findings[0].place.line), (Cause::Shapes, 4));
    says(&report, &["a shape to itself since test.js:2", "`delete`"]);
}

#[test]
fn arithmetic_on_strings_is_a_finding_and_joining_them_is_not() {
    let script =
        |operator| format!("const all = [1, '2']; for (let i = 0; i < 4e5; i++) all.last = all[i & 1] {operator} i;");
    let report = explain(&script("*"));
    assert_eq!(report.findings[0].cause, Cause::Types);
    says(&report, &["`*`: meets int32, string"]);
    is_healthy(&explain(&script("+")));
}

#[test]
fn a_call_says_why_it_is_not_inlined() {
    let report = explain(&format!(
        "function large(n) {{ {} return n; }} function* lazy() {{}}
        function caller(n) {{ lazy(); return large(n); }}
        for (let i = 0; i < 5000; i++) caller(i);",
        "n = (n * 3 + 1) & 255;".repeat(120)
    ));
    let why = |name| site(function(&report, "caller"), SiteKind::Call, name).cases[0].why_not.as_deref();
    assert_eq!([why("large"), why("lazy")], [Some("it is too large"), Some("it is a generator or an async function")]);
}

#[test]
fn a_function_says_why_it_was_never_optimized() {
    let source = format!(
        "function once() {{}} once();
        function huge(n) {{ if (n < 0) {{ {} }} for (let i = 0; i < 1e5; i++) n ^= i; }} huge(1);",
        "n = n * 3 + 1;".repeat(16_000)
    );
    let report = explain(&source);
    let why = |name| function(&report, name).never_optimized.as_deref();
    assert_eq!([why("once"), why("huge")], [Some("it hardly ran"), Some("it is too long")]);
    assert_eq!((report.findings[0].cause, function(&report, "huge").tier), (Cause::NotOptimized, Tier::Interpreted));

    let engine = observed().jit(Jit::Off).build();
    engine.eval("for (let i = 0; i < 1e5; i++);", "test.js").unwrap();
    says(&report_of(&engine), &["never optimized: the optimizer is off"]);
}

#[test]
fn a_built_in_counts_as_its_caller() {
    let report = explain(
        "const twice = n => n * 2, numbers = Array(100).fill(1);
        function scale() { return numbers.map(twice); }
        for (let i = 0; i < 100; i++) scale();",
    );
    let scale = function(&report, "scale");
    assert!(report.function("map").is_none() && scale.time.builtins > scale.time.interpreted, "{report}");
    let inner = scale.sites.iter().find(|site| site.within.as_deref() == Some("map")).unwrap();
    assert_eq!((inner.line, inner.kind, &*inner.cases[0].text), (2, SiteKind::Call, "twice"));
}

#[test]
fn a_deopt_shows_both_shapes_and_both_callees() {
    let report = explain(
        "const first = () => 1, second = () => 2;
        function read(o) { return o.x; }
        function call(f) { return f(); }
        Array(4000).fill({ x: 1 }).forEach(read.bind()); read({ y: 1, x: 1 });
        Array(4000).fill(first).forEach(call.bind()); call(second);",
    );
    let surprise = |name| function(&report, name).deopts.first().map(|deopt| (&*deopt.expected, &*deopt.actual));
    assert_eq!(surprise("read"), Some(("{x: int32}", "{y: int32, x: int32}")));
    assert_eq!(surprise("call"), Some(("first (test.js:1)", "second (test.js:1)")));
}

#[test]
fn removed_allocations_are_in_the_history() {
    let report = explain("function f(n) { const p = { n }; return p.n + 1; } for (let i = 0; i < 4000; i++) f(i);");
    let optimized = function(&report, "f").history.iter().find(|step| step.event == StepKind::Optimized);
    says(&optimized.unwrap().detail, &["1 allocation"]);
}
