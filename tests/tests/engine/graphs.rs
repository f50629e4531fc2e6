//! What the optimizer makes of small functions, by the text of their graphs.

use surmise::{Event, Jit};

use crate::Observed;

/// The last graph that was built for calls of `f`, and the script's result.
fn graph_of_f(source: &str) -> (String, String) {
    let observed = Observed::with_jit(Jit::Eager);
    let result = observed.eval(source);
    let graphs = observed.take_events().into_iter().filter_map(|event| match event {
        Event::Graph { site, listing } if &*site.function == "f" && site.offset == 0 => Some(listing),
        _ => None,
    });
    (graphs.last().expect("`f` was optimized"), result)
}

/// Calls `call` often enough to outlast a few setbacks, and gives its last result. Each call comes from a new
/// script, into which nothing is inlined.
fn warmed(definitions: &str, call: &str) -> (String, String) {
    graph_of_f(&format!(
        "{definitions}; let last; for (let round = 0; round < 200; round++) last = (0, eval)(`{call} //` + round); last"
    ))
}

/// The blocks from the header of the graph's only loop to its back edge.
fn loop_of(graph: &str) -> &str {
    let header = graph.find(" = Phi").expect("there is a loop");
    &graph[header..graph.rfind("Poll").expect("a loop polls")]
}

#[test]
fn constants_fold_across_an_inlined_call() {
    let (graph, result) =
        warmed("function twice(x) { return 2 * x } function f() { return twice(3) + twice(4) }", "f()");
    assert_eq!(result, "14");
    assert!(!graph.contains("Call") && !graph.contains("Int("), "{graph}");
}

#[test]
fn a_shape_is_checked_once_for_two_loads() {
    let (graph, result) = warmed("function f(p) { return p.x + p.y } var point = { x: 1, y: 2 }", "f(point)");
    assert_eq!(result, "3");
    assert_eq!(graph.matches("CompareInts(Equal)").count(), 1, "{graph}");
    assert!(!graph.contains("wanted: Types(INT)"), "the fields are known to hold int32s: {graph}");
}

#[test]
fn a_loop_keeps_only_the_work_that_varies() {
    let source =
        "function f(a, n) { let sum = 0.5; for (let i = 0; i < n; i++) sum += a.step; return sum } var o = { step: 2 }";
    let (graph, result) = warmed(source, "f(o, 10)");
    assert_eq!(result, "20.5");
    let body = loop_of(&graph);
    assert!(
        !body.contains("Load") && !body.contains("Box") && !body.contains("Guard") && !body.contains("Checked"),
        "{body}"
    );
}

#[test]
fn objects_that_a_loop_replaces_are_never_allocated() {
    let source = "class V { constructor(x) { this.x = x } plus(o) { return new V(this.x + o.x) } }
        function f(n) { let v = new V(0); for (let i = 0; i < n; i++) v = v.plus(new V(i)); return v.x }";
    let (graph, result) = warmed(source, "f(10)");
    assert_eq!(result, "45");
    assert!(!graph.contains("New {") && !graph.contains("Call"), "{graph}");
}

#[test]
fn a_constructor_that_escapes_is_one_allocation() {
    let (graph, _) = warmed("function P(x) { this.x = x; this.y = x } function f(x) { return new P(x) }", "f(1)");
    assert_eq!(graph.matches("New {").count(), 1, "{graph}");
    assert!(!graph.contains("Store"), "{graph}");
}

#[test]
fn a_getter_and_its_setter_are_inlined() {
    let source = "class C { #v = 0; get v() { return this.#v } set v(v) { this.#v = v } } var c = new C; function f(o) { o.v = 7; return o.v }";
    let (graph, result) = warmed(source, "f(c)");
    assert_eq!(result, "7");
    assert!(!graph.contains("Call") && !graph.contains("Execute") && !graph.contains("Helper"), "{graph}");
}

#[test]
fn a_truncated_sum_is_not_checked() {
    let (graph, result) = warmed("function f(a, b) { return (a + b + a) | 0 }", "f(2147483647, 5)");
    assert_eq!(result, "3");
    assert!(!graph.contains("Checked") && !graph.contains("Double("), "{graph}");
}

#[test]
fn a_megamorphic_site_leaves_its_neighbours_specialized() {
    let source = "var all = Array.from({ length: 20 }, (_, i) => ({ ['pad' + i]: 0, x: i })), unit = { scale: 3 };
        function f(many, one) { return many.x * one.scale }";
    let (graph, result) = warmed(source, "f(all[${round % 20}], unit)");
    assert_eq!(result, "57");
    assert_eq!(graph.matches("FindSlot").count(), 1, "{graph}");
    assert!(graph.contains("CheckedInt(Mul") && !graph.contains("Execute") && !graph.contains("LoadNamed"), "{graph}");
}

#[test]
fn closures_from_one_factory_specialize_apart() {
    let source = "const pick = (key) => function f(row) { return row[key] };
        var [byA, byB, rowA, rowB] = [pick('a'), pick('b'), { a: 1 }, { b: 2 }];
        byA(rowA), byB(rowB)";
    let (graph, result) = warmed(source, "byA(rowA) + byB(rowB)");
    assert_eq!(result, "3");
    assert!(!graph.contains("LoadKeyed"), "{graph}");
}
