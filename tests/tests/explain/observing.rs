//! Observing changes nothing, and a report comes whatever happens.

use std::sync::mpsc::{self, Sender};
use std::time::Duration;

use surmise::explain::{Clock, SiteKind, State, Unit};
use surmise::{Error, Event, Jit, Listener, Topic};

use crate::*;

const MIXED: &str = "
    class A { m() { return 1; } } class B { m() { return 2.5; } }
    const all = [new A, new B, { m: () => 3 }, { k: 0, m() { return '4'; } }, { j: 0, m: Math.abs }];
    function* each() { for (const one of all) yield one; }
    const pluck = (key) => (object) => object[key];
    let sum = 0;
    for (let i = 0; i < 300; i++) {
        for (const one of each()) try { sum += +one.m(i) + all.map(pluck(i & 1 ? 'k' : 'j')).length; } catch {}
        if (i === 150) A.prototype.m = () => { throw 0; };
        if (i % 50 === 0) sum += (0, eval)(`(o => o.p${i})({ p${i}: 1 })`);
    }
    sum";

struct Decisions(Sender<String>);

impl Listener for Decisions {
    fn wants(&self, topic: Topic) -> bool {
        topic != Topic::Addresses && topic != Topic::Graphs
    }

    fn event(&mut self, event: Event) {
        let line = match event {
            Event::Simplified { .. } => return,
            Event::Optimized { site, osr, .. } => format!("{site} {osr}"),
            other => other.to_string(),
        };
        self.0.send(line).unwrap();
    }
}

#[test]
fn the_engine_decides_the_same_when_it_is_observed() {
    let run = |builder: Builder| {
        let (sender, decisions) = mpsc::channel();
        let sum: f64 = builder.jit(Jit::Eager).listener(Decisions(sender)).build().eval_as(MIXED, "test.js").unwrap();
        (sum, decisions.try_iter().collect::<Vec<_>>())
    };
    let alone = run(surmise::builder());
    assert!(alone.1.iter().any(|line| line.starts_with("[deopt]")));
    for clock in [Clock::Steps, Clock::Time] {
        assert_eq!(run(surmise::builder().observe(clock)), alone);
    }
}

#[test]
fn steps_repeat_exactly() {
    assert_eq!(explain(MIXED), explain(MIXED));
}

#[test]
fn collected_functions_and_shapes_are_still_reported() {
    let engine = observed().jit(Jit::Eager).stress_gc(true).build();
    let source = "(function gone() { for (let i = 0; i < 20; i++) (i & 1 ? { a: 1, x: 1 } : { b: 1, x: 1 }).x; })(); 0";
    engine.eval(source, "gone.js").unwrap();
    engine.eval(&MIXED.replace("300", "3"), "test.js").unwrap();
    engine.collect_garbage().unwrap();
    let report = report_of(&engine);
    let x = site(function(&report, "gone"), SiteKind::Load, "x");
    assert_eq!((x.cases.len(), x.state), (2, State::Polymorphic), "{report}");
    assert!(x.source.is_some());
}

#[test]
fn a_report_follows_an_exception_and_each_limit() {
    let attempt = |builder: Builder, body: &str| {
        let engine = builder.build();
        let error = engine.eval(&format!("function work() {{ {body} }} work()"), "test.js").unwrap_err();
        assert!(function(&report_of(&engine), "work").time.total() > 0.0);
        error
    };
    assert!(matches!(attempt(observed(), "throw 1"), Error::Exception(_)));
    assert!(matches!(attempt(observed(), "work()"), Error::Exception(_)));
    assert!(matches!(attempt(observed().timeout(Duration::from_millis(500)), "for (;;);"), Error::TimedOut));
    let hoard = "for (globalThis.all = []; ; ) all.push(Array(1000).fill(0));";
    assert!(matches!(attempt(observed().heap_limit(8 << 20), hoard), Error::OutOfMemory { .. }));
}

#[test]
fn sampled_time_goes_to_the_function_that_is_inlined() {
    let engine = surmise::builder().observe(Clock::Time).build();
    let source = "function work(n) { return Math.sqrt(Math.sqrt(n) / 3) / 7; }
        function loop() { let sum = 0; for (let i = 0; i < 1e6; i++) sum += work(i); return sum; }";
    engine.eval(source, "test.js").unwrap();
    // However slow the machine is, the samples come in the end.
    let has_arrived =
        |report: Report| report.unit == Unit::Milliseconds && function(&report, "work").time.inlined > 0.0;
    assert!((0..100_000).any(|_| engine.eval("loop()", "again.js").is_ok() && has_arrived(report_of(&engine))));
}

#[test]
fn an_engine_that_is_not_observed_has_no_report() {
    assert_eq!(surmise::builder().build().report().unwrap(), None);
}

#[test]
fn the_summary_fits_a_screen_and_a_scripts_text_stays_text() {
    let name = "\x1b[2J\u{202e}\u{9b}</script>";
    let all = "Array.from({ length: 12 }, (_, i) => ({ [name + i]: 0, x: i }))";
    let functions = (0..5).map(|i| {
        format!(
            "({{ '{name}'() {{ for (let i = 0; i < 3e5; i++) /*{name}*/ {{ const o = all[i % 12]; sum ^= o.x + o.x + o.x + {i}; }} }} }})[name]();\n"
        )
    });
    let report =
        explain(&format!("const name = '{name}', all = {all}; let sum = 0;\n{}", functions.collect::<String>()));
    assert_eq!((report.findings.len(), &*report.functions[0].name), (5, name));
    let text = report.to_string();
    assert!(!text.contains(['\x1b', '\u{202e}', '\u{9b}']) && text.contains("\\u{1b}[2J\\u{202e}"), "{text}");
    assert!(text.lines().all(|line| line.chars().count() <= 80), "{text}");
    assert!(text.lines().position(|line| line.starts_with("──")).unwrap() <= 24, "{text}");
    says(&text, &["more findings below"]);
    assert_eq!(report.to_html().matches("</script>").count(), 2);
}
