//! Where feedback would give up: private contexts, dominant targets, and recovery.

use surmise::{Event, Jit, Tuning};

use crate::Observed;

/// The events of a script, whose result must be the interpreter's.
#[track_caller]
fn events_of(script: &str) -> Vec<Event> {
    events_with(Tuning { warm_up: Some(100), ..Tuning::default() }, script)
}

#[track_caller]
fn events_with(tuning: Tuning, script: &str) -> Vec<Event> {
    let engine = Observed::new(surmise::builder().jit(Jit::Eager).tuning(tuning));
    assert_eq!(engine.eval(script), Observed::with_jit(Jit::Off).eval(script));
    engine.take_events()
}

/// The lines whose calls got the function to themselves.
fn private_callers(events: &[Event], function: &str) -> Vec<u32> {
    let line = |event: &Event| match event {
        Event::PrivateFeedback { site, call: Some(call) } if &*site.function == function => Some(call.line),
        _ => None,
    };
    let mut lines: Vec<u32> = events.iter().filter_map(line).collect();
    lines.sort_unstable();
    lines
}

fn last_graph<'a>(events: &'a [Event], function: &str) -> &'a str {
    let graph = |event: &'a Event| match event {
        Event::Graph { site, listing } if &*site.function == function => Some(listing.as_str()),
        _ => None,
    };
    events.iter().rev().find_map(graph).expect("the function was optimized")
}

fn is_inlined(events: &[Event], name: &str) -> bool {
    events.iter().any(|event| matches!(event, Event::Inlined { callee, .. } if &**callee == name))
}

fn compilations(events: &[Event], function: &str) -> usize {
    events.iter().filter(|event| matches!(event, Event::Optimized { site, .. } if &*site.function == function)).count()
}

fn settled_lines(events: &[Event]) -> Vec<u32> {
    events.iter().filter_map(|event| if let Event::Settled { site } = event { Some(site.line) } else { None }).collect()
}

#[test]
fn each_caller_of_a_confused_helper_gets_its_own_feedback() {
    let events = events_of(
        "function pluck(row, key) { return row[key] }
        function sum(rows, key) { let s = 0; for (let i = 0; i < rows.length; i++) s += pluck(rows[i], key); return s }
        const [a, b] = ['a', 'b'].map((key) => Array.from({ length: 40 }, (_, i) => ({ [key]: i })));
        function report() {
            return sum(a, 'a') +
                sum(b, 'b');
        }
        let total = 0; for (let i = 0; i < 600; i++) total += report(); total",
    );
    assert_eq!(private_callers(&events, "sum"), [5, 6]);
    let graph = last_graph(&events, "report");
    assert!(["FindSlot", "ProbeCache", "Helper(", "Call("].iter().all(|slow| !graph.contains(slow)), "{graph}");
}

#[test]
fn a_helper_that_all_use_alike_is_not_copied() {
    let events = events_of(
        "function x(p) { return p.x } function f(p) { return x(p) + x(p) }
        let total = 0; for (let i = 0; i < 3000; i++) total += f({ x: i }); total",
    );
    assert!(is_inlined(&events, "x") && private_callers(&events, "x").is_empty());
}

#[test]
fn a_lukewarm_caller_is_not_worth_a_copy() {
    let script = |calls| {
        format!(
            "function get(o, k) {{ return o[k] }} function both(o, a, b) {{ return get(o, a) + get(o, b) }}
        let total = 0; for (let i = 0; i < {calls}; i++) total += both.call(null, {{ x: 1, y: 2 }}, ...'xy'); total"
        )
    };
    assert!(private_callers(&events_of(&script(300)), "get").is_empty());
    assert_eq!(private_callers(&events_of(&script(30_000)), "get"), [1, 1]);
}

#[test]
fn the_copies_of_one_function_are_bounded() {
    let calls: String =
        (0..200).map(|i| format!("for (let i = 0; i < 600; i++) total += get(row, 'k{i}') ?? 1;")).collect();
    let calls = calls.replace("for (", "(() => { for (").replace("?? 1;", "?? 1 })();");
    let events = events_with(
        Tuning { warm_up: Some(2), osr: false, ..Tuning::default() },
        &format!("function get(o, k) {{ return o[k] }} let total = 0, row = {{}}; {calls} total"),
    );
    assert_eq!(private_callers(&events, "get").len(), 128);
}

#[test]
fn sort_is_compiled_with_each_comparator() {
    let events = events_of(
        "const items = Array.from({ length: 50 }, (_, i) => (i * 37) % 50), comparators = [];
        for (let i = 0; i < 6; i++) comparators.push(new Function('a', 'b', `return a - b + ${i} * 0`));
        for (const compare of comparators) items.slice().sort(compare);
        function downwards(a, b) { return b - a }
        let total = 0; for (let i = 0; i < 200; i++) total += items.slice().sort(downwards)[i % 50]; total",
    );
    assert!(private_callers(&events, "sort").contains(&5) && is_inlined(&events, "downwards"));
}

#[test]
fn a_megamorphic_call_inlines_its_dominant_target_and_calls_the_rest() {
    let events = events_of(
        "function common(x) { return x + 1 }
        const rare = Array.from({ length: 12 }, (_, i) => new Function('x', `return x * ${i}`));
        const queue = Array.from({ length: 60 }, (_, i) => (i % 5 ? common : rare[i / 5]));
        function run() { let s = 0; for (let i = 0; i < queue.length; i++) s += queue[i](i); return s }
        let total = 0; for (let i = 0; i < 100; i++) total += run(); total",
    );
    assert!(is_inlined(&events, "common") && !is_inlined(&events, "anonymous"));
    assert_eq!(last_graph(&events, "run").matches("Call(").count(), 1);
}

const MANY_SHAPES: &str = "function total(rows) {
        let s = 0; for (let i = 0; i < rows.length; i++) s += +rows[i].id; return s
    }
    const odd = Array.from({ length: 30 }, (_, i) => ({ ['pad' + i]: 0, id: i % 2 ? i : String(i) }));
    const plain = Array.from({ length: 30 }, (_, id) => ({ id }));
    let sum = 0;
    const run = (rows, times) => { while (times--) sum += [total][0].call(null, rows); return sum };";

#[test]
fn sites_that_have_settled_are_specialized_again() {
    let events = events_of(&format!("{MANY_SHAPES} run(odd, 100); run(plain, 5000)"));
    assert!(settled_lines(&events).len() >= 2 && settled_lines(&events).iter().all(|&line| line == 2));
    let settled = events.iter().rposition(|event| matches!(event, Event::Settled { .. })).unwrap();
    let graph = events[settled..].iter().rev().find_map(|event| match event {
        Event::Graph { listing, .. } => Some(listing),
        _ => None,
    });
    assert!(graph.is_some_and(|graph| !graph.contains("FindSlot") && !graph.contains("Countdown")), "{graph:?}");
}

#[test]
fn a_site_that_stays_megamorphic_keeps_its_code() {
    let [short, long] = [300, 10_000].map(|times| events_of(&format!("{MANY_SHAPES} run(odd, {times})")));
    assert!(settled_lines(&long).is_empty());
    assert_eq!(compilations(&long, "total"), compilations(&short, "total"));
}

#[test]
fn phases_that_keep_changing_cost_ever_fewer_compilations() {
    let script =
        |cycles| format!("{MANY_SHAPES} for (let i = 0; i < {cycles}; i++) run(odd, 5), run(plain, 1500); sum");
    let [few, many] = [8, 32].map(|cycles| settled_lines(&events_of(&script(cycles))).len());
    assert!(few > 0 && many <= 2 * few, "{few} and {many}");
}
