//! The `surmise:inspect` module.

use surmise::Jit;

fn check_with(jit: Jit, body: &str) {
    let prelude = "import { tier, feedback, deopts, sameShape, optimize, deoptimize } from 'surmise:inspect';
        function same(got, wanted) {
            if (JSON.stringify(got) !== JSON.stringify(wanted)) throw new Error(JSON.stringify(got));
        }";
    let engine = surmise::builder().jit(jit).inspect_module(true).build();
    engine.run_module(&format!("{prelude}\n{body}"), "test.mjs").unwrap_or_else(|error| panic!("{error}"));
}

fn check(body: &str) {
    check_with(Jit::On, body);
}

#[test]
fn the_host_must_enable_it() {
    assert!(surmise::builder().build().run_module("import 'surmise:inspect'", "test.mjs").is_err());
}

#[test]
fn a_hot_function_stays_optimized_until_its_types_change() {
    check(
        "function add(a, b) { return a + b; }
        same(tier(add), 'interpreted');
        for (let i = 0; i < 20000; i++) add(i, 1);
        same([tier(add), deopts(add)], ['optimized', []]);
        add('a', 'b');
        same(deopts(add).map(({ line, reason }) => [line, reason]), [[5, 'not an int32']]);",
    );
}

#[test]
fn feedback_lists_the_sites() {
    check(
        "const read = (o) => o.x;
        same(feedback(read), []);
        read({ x: 1 }); read({ x: 1 }); read({ y: 1, x: 1 });
        const [{ kind, state, name, cases }] = feedback(read);
        same([kind, state, name], ['load', 'polymorphic', 'x']);
        same(cases.map(({ text, count }) => [text, count]), [['{x: int32}', 2], ['{y: int32, x: int32}', 1]]);",
    );
}

#[test]
fn a_function_moves_between_the_tiers_at_once() {
    let body = "const twice = (n) => n * 2, caller = (n) => twice(n);
        same(optimize(twice), false);
        caller(1);
        same([optimize(caller), tier(caller), tier(twice), caller(2)], [true, 'optimized', 'optimized', 4]);
        deoptimize(twice);
        same([tier(caller), tier(twice), caller(3)], ['interpreted', 'interpreted', 6]);
        same([optimize(twice), optimize(twice), twice(4)], [true, true, 8]);";
    check(body);
    check_with(
        Jit::Off,
        "const f = () => 1; f(); deoptimize(f); same([optimize(f), tier(f)], [false, 'interpreted']);",
    );
}

#[test]
fn a_running_function_can_be_moved() {
    check(
        "function sum(n) {
            let total = 0;
            for (let i = 0; i < n; i++) { total += i; if (i % 20000 === 9) (i & 32 ? optimize : deoptimize)(sum); }
            return total;
        }
        same([sum(200000), sum(200000)], [19999900000, 19999900000]);",
    );
}

#[test]
fn shapes_are_compared_and_wrong_arguments_refused() {
    check(
        "same([sameShape({ x: 1, y: 2 }, { x: 3, y: 4 }), sameShape({ x: 1, y: 2 }, { y: 2, x: 1 })], [true, false]);
        for (const attempt of [() => sameShape({}, 1), () => tier(Math.abs), () => optimize([].map), () => deopts()]) {
            try { attempt(); } catch (error) { same(error.name, 'TypeError'); continue; }
            throw new Error(attempt);
        }",
    );
}
