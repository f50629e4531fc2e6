//! No construct keeps a function out of the optimizer.

use surmise::{Event, Jit};

use crate::Observed;

/// Each declares `hot`, which is then called with a number and gives a value, a promise or an iterator.
const CONSTRUCTS: &[&str] = &[
    "function* hot(n) { const sent = yield n; yield* [sent, n]; try { yield 1 } finally { yield 2 } }",
    "async function hot(n) { try { await Promise.reject(n) } catch (e) { return e + await n } }",
    "async function* hot(n) { yield await n; yield* [n, Promise.resolve(1)]; return n }",
    "const hot = async (n) => { let s = 0; for await (const x of [n, Promise.resolve(2), 3]) { s += x; if (x == 2) break } return s }",
    "function hot(n) { for (;;) try { if (n & 1) throw n; break } catch { return -n } finally { n++ } return n }",
    "function hot(n) { with ({ a: n, f() { return this.a } }) { a++; return f() + typeof b } }",
    "function hot(n) { eval('var made = n + 1'); return made + eval(...['n']) + delete made }",
    "function hot(n) { class A { x = n; static y = 2; static { this.y++ } get [n]() { return 1 } } return new A().x + A.y }",
    "class A { constructor(n) { this.n = n } } class hot extends A { k = 1; constructor(...a) { super(...a); this.n += new.target.length } }
     hot = ((C) => (n) => new C(n).n)(hot)",
    "class A { #x = 1; #m() { return this.#x++ } get #g() { return 2 } hot(n) { return this.#m() + this.#g + (#x in this) + n } }
     const a = new A(), hot = a.hot.bind(a)",
    "const o = { __proto__: { f: (n) => n, v: 1 }, hot(n) { super.v = n; return super.f(n) + super['v'] } }, hot = o.hot.bind(o)",
    "function hot(n) { const log = []; { using a = { [Symbol.dispose]() { log.push(n) } }, b = null; log.push(0) } return log }",
    "async function hot(n) { const log = []; { await using a = { async [Symbol.asyncDispose]() { log.push(n) } } } return log }",
    "function hot(n) { a: { b: for (let i = 0; i < 4; i++) do { if (i == n % 5) break a; continue b } while (1); n = -n } return n }",
    "function hot(n) { switch (n % 4) { case 0: n++; case 1: break; default: n--; case 3: let m = n; n += m } switch ('k' + n) { case 'k1': return 0 } return n }",
    "function hot(n, { a = 1, ['b']: [b, , ...c], ...d } = { b: 'wxyz', n }) { [a, d.e] = [b, a]; return [a, c, d] }",
    "const tag = (s, ...v) => s.raw.join(v); function hot(n) { return tag`a${n}\\n` + `${n}!` }",
    "function hot(n) { return [Math.max(...[n, 9]), new Array(...[n, 1]), [0, , ...'ab'], { ...{ n }, get g() { return 1 }, [n]: 0 }] }",
    "function hot(n, m) { arguments[0]++; m = 5; return [n, arguments.length, arguments.callee.name, ...arguments] }",
    "function hot(n) { const o = n & 1 ? { f: () => n } : null; let v; v ??= o?.f?.(); v ||= 3; v &&= v ** 2; return [v, delete o?.f] }",
    "function hot(n) { const all = []; for (let k in { a: 1, 0: 2 }) for (const v of new Set([n])) all.push(() => k + v); return all.map((f) => f()) }",
    "function hot(n) { debugger; { function inner() { return n } } return [inner(), `${BigInt(n) << 70n}`, /(?<d>\\d)$/v.exec(n).groups.d] }",
    "function hot(n) { return import('missing' + n).catch(() => n) }",
];

const DRIVER: &str = "var results = [];
    (async () => {
        for (let n = 0; n < 40; n++) {
            const value = hot(n);
            results.push(value?.next ? await Array.fromAsync(value) : await value);
        }
    })()";

/// Checks that `run` leaves the same `results` as in the interpreter, and that the function `name` was optimized,
/// alone or inside its caller.
fn check(source: &str, name: &str, run: impl Fn(&Observed)) {
    let [(expected, _), (actual, events)] = [Jit::Off, Jit::Eager].map(|jit| {
        let observed = Observed::with_jit(jit);
        run(&observed);
        observed.engine.finish_jobs().unwrap();
        observed.engine.check_rejections().unwrap();
        (observed.eval("JSON.stringify(results)"), observed.take_events())
    });
    assert_eq!(actual, expected, "{source}");
    let refusal = events.iter().find(|event| matches!(event, Event::NotOptimized { .. }));
    assert_eq!(refusal, None, "{source}");
    let optimizes = |event: &Event| {
        matches!(event, Event::Optimized { site, .. } if &*site.function == name)
            || matches!(event, Event::Inlined { callee, .. } if !name.is_empty() && &**callee == name)
    };
    assert!(events.iter().any(optimizes), "never optimized: {source}");
}

#[test]
fn every_construct_of_a_function_is_optimized() {
    for source in CONSTRUCTS {
        check(source, "hot", |observed| _ = observed.eval(&format!("{source};\n{DRIVER}")));
    }
}

#[test]
fn a_loop_at_the_top_of_a_script_or_an_eval_is_optimized() {
    let looping = "var results = []; for (let n = 0; n < 40; n++) results.push(n * n)";
    for source in [looping.to_owned(), format!("eval({looping:?})")] {
        check(&source, "", |observed| _ = observed.eval(&source));
    }
}

#[test]
fn a_module_with_top_level_await_is_optimized() {
    let source = "export let sum = 0; globalThis.results = [];
        for (let n = 0; n < 40; n++) results.push(sum += await n, typeof import.meta)";
    check(source, "", |observed| _ = observed.engine.run_module(source, "main").unwrap());
}
