//! Each script in examples/ has a report that names its true cause, and the line.

use std::path::Path;

use surmise::FileLoader;
use surmise::explain::DifferenceKind::*;
use surmise::explain::{Cause, DeoptKind, Function, Privacy, Report, SiteKind, State, StepKind, Tier};

use crate::*;

fn example(name: &str) -> Report {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../examples").join(name);
    let (engine, source) =
        (observed().module_loader(FileLoader::default()).build(), surmise::read_source(&path).unwrap());
    if name.ends_with(".mjs") {
        engine.run_module(&source, &FileLoader::name_of(&path).unwrap()).unwrap();
    } else {
        engine.eval(&source, name).unwrap();
    }
    report_of(&engine)
}

fn history(function: &Function) -> Vec<StepKind> {
    function.history.iter().map(|step| step.event).collect()
}

fn causes(report: &Report) -> Vec<(Cause, u32)> {
    let mut causes: Vec<_> = report.findings.iter().map(|finding| (finding.cause, finding.place.line)).collect();
    causes.sort();
    causes
}

#[test]
fn one_shape() {
    let report = example("one-shape.js");
    is_healthy(&report);
    let (norm, total) = (function(&report, "norm"), function(&report, "total"));
    let x = site(norm, SiteKind::Load, "x");
    assert_eq!((norm.tier, x.line, x.column, x.state, x.cases.len()), (Tier::Optimized, 5, 21, State::Monomorphic, 1));
    assert!(x.cases[0].count.abs_diff(20_000_000) < 50_000, "{x:?}");
    assert_eq!(site(total, SiteKind::Call, "norm").cases[0].inlined, Some(true));
    says(&report, &["{x: int32, y: int32} of Object.prototype, created at one-shape.js:15"]);
}

#[test]
fn five_shapes() {
    let report = example("five-shapes.js");
    assert_eq!(causes(&report), [(Cause::Shapes, 5)]);
    let x = site(function(&report, "norm"), SiteKind::Load, "x");
    assert_eq!(x.state, State::Polymorphic);
    let mut shapes: Vec<_> =
        x.cases.iter().map(|case| (case.created.as_ref().unwrap().line, differences(case))).collect();
    shapes.sort();
    let expected =
        [(17, vec![Prototype]), (22, vec![]), (23, vec![Order]), (24, vec![ExtraField]), (27, vec![AddedLater])];
    assert_eq!(shapes, expected);
    // A third of the points are of the usual kind, and a sixth of each other.
    for (case, sixths) in x.cases.iter().zip([2.0, 1.0, 1.0, 1.0, 1.0]) {
        assert!((case.count as f64 / 20e6 - sixths / 6.0).abs() < 0.02, "{case:?}");
    }
    says(&report, &["5 shapes", "another order: y before x; first brought by total at five-shapes.js:10"]);
}

#[test]
fn an_integer_field_turned_fractional() {
    let report = example("fractional-field.js");
    is_healthy(&report);
    let [deopt] = &function(&report, "total").deopts[..] else { panic!("{report}") };
    let broken = deopt.broken_at.as_ref().unwrap();
    assert_eq!((deopt.line, deopt.kind, broken.line, &*broken.function), (6, DeoptKind::WarmUp, 11, "discount"));
    says(
        &report,
        &["the field price to hold only int32s", "a fraction", "price held int32s until fractional-field.js:11"],
    );
}

#[test]
fn a_changed_prototype() {
    let report = example("changed-prototype.js");
    is_healthy(&report);
    let total = function(&report, "total");
    let [deopt] = &total.deopts[..] else { panic!("{report}") };
    assert_eq!((deopt.line, deopt.broken_at.as_ref().unwrap().line, total.tier), (15, 20, Tier::Optimized));
    says(&report, &["the prototype chain from Square.prototype not to change", "in installPlugin"]);
}

#[test]
fn a_table_against_a_switch() {
    let report = example("dispatch.js");
    assert_eq!(causes(&report), [(Cause::Keys, 14), (Cause::Targets, 15)]);
    let call = site(function(&report, "byTable"), SiteKind::Call, "operation");
    assert_eq!((call.state, call.cases.len()), (State::Megamorphic, 6));
    assert!(call.cases.iter().any(|case| case.why_not.is_some()));
    let calls: Vec<_> = function(&report, "bySwitch").sites.iter().filter(|site| site.kind == SiteKind::Call).collect();
    assert_eq!(calls.len(), 6);
    assert!(calls.iter().all(|call| call.state == State::Monomorphic && call.cases[0].inlined == Some(true)));
    says(&report, &["6 names", "`switch`"]);
}

#[test]
fn a_shared_callback_helper() {
    let report = example("shared-helper.js");
    is_healthy(&report);
    let copy = |function: &'_ Function| {
        let caller = function.feedback.as_ref().filter(|_| &*function.name == "fold")?.call.as_ref()?.line;
        let call = site(function, SiteKind::Call, "combine");
        assert_eq!((call.line, call.state, call.cases[0].inlined), (7, State::Monomorphic, Some(true)));
        Some(format!("{caller} {}", call.cases[0].text))
    };
    let mut copies: Vec<String> = report.functions.iter().filter_map(copy).collect();
    copies.sort();
    assert_eq!(copies, ["21 add", "22 larger", "23 smaller", "24 mix", "25 countOdd"]);
    let shared = report.functions.iter().find(|function| &*function.name == "fold" && function.feedback.is_none());
    assert_eq!(site(shared.unwrap(), SiteKind::Call, "combine").state, State::Megamorphic);
}

#[test]
fn closures_from_one_factory() {
    let report = example("closure-factory.js");
    is_healthy(&report);
    let copies = |feedback: Option<Privacy>| -> Vec<&Function> {
        report
            .functions
            .iter()
            .filter(|function| &*function.name == "sumColumn" && function.feedback == feedback)
            .collect()
    };
    let (own, shared) = (copies(Some(Privacy { call: None })), copies(None));
    assert_eq!(own.len(), 3);
    for key in ["\"width\"", "\"height\"", "\"depth\""] {
        let mut sites = own.iter().flat_map(|function| &function.sites);
        assert!(sites.any(|site| (&*site.name, site.line, site.state) == (key, 8, State::Monomorphic)), "{report}");
    }
    assert!(shared[0].sites.iter().any(|site| site.line == 8 && site.state == State::Megamorphic));
    says(&report, &["given private feedback for one closure"]);
}

#[test]
fn on_stack_replacement() {
    let report = example("osr.js");
    is_healthy(&report);
    assert_eq!(history(function(&report, "estimatePi")), [StepKind::Interpreted, StepKind::Osr]);
    says(&report, &["entered by OSR at osr.js:11", "inlined into estimatePi"]);
}

#[test]
fn a_change_of_type() {
    let report = example("type-change.js");
    is_healthy(&report);
    let [deopt] = &function(&report, "sumAll").deopts[..] else { panic!("{report}") };
    assert_eq!((&*deopt.function, deopt.line, deopt.kind, deopt.inlined_at[0].line), ("add", 6, DeoptKind::WarmUp, 11));
    assert_eq!((&*deopt.expected, &*deopt.actual), ("int32", "string \"digits: \" and int32 1"));
    assert_eq!(site(function(&report, "add"), SiteKind::Arithmetic, "+").types, ["int32", "string"]);
}

#[test]
fn thrashing() {
    let report = example("thrashing.js");
    assert_eq!(causes(&report), [(Cause::Thrashing, 22)]);
    let advance = &report.functions[report.findings[0].function];
    let deopt = &advance.deopts[0];
    assert_eq!((&*advance.name, deopt.line, deopt.kind), ("advance", 16, DeoptKind::Thrashing));
    assert!(deopt.count >= 5 && advance.time.interpreted > advance.time.optimized, "{report}");
    let cycle = [StepKind::Interpreted, StepKind::Optimized, StepKind::Deoptimized, StepKind::BackedOff];
    assert_eq!(history(advance)[..4], cycle);
}

#[test]
fn a_benchmark_against_its_program() {
    let [benchmark, program] =
        ["benchmark", "program"].map(|name| example(&format!("benchmark-and-program/{name}.mjs")));
    is_healthy(&benchmark);
    assert_eq!(causes(&program), [(Cause::Shapes, 3)]);
    let diff = benchmark.diff(&program);
    let change = &diff.changes[0];
    assert_eq!((&*change.places[1].function, change.sites[0].place.line), ("totalArea", 3));
    assert_eq!((change.sites[0].states, change.sites[0].cases), ([State::Monomorphic, State::Megamorphic], [1, 10]));
    assert!(change.speed.is_some_and(|speed| speed.per_call && speed.ratio() > 1.25), "{diff}");
    says(&diff, &[".width, .height monomorphic → megamorphic", "times as slow"]);
    assert!(program.diff(&program).changes.is_empty());
}
