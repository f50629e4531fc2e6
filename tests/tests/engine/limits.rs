//! No script takes its host down, and the engine works afterwards.

use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

use surmise::{Engine, Error, Jit, Result};

use crate::MODES;

const SMALL_HEAP: usize = 16 << 20;
const MOMENT: Duration = Duration::from_millis(40);

fn scripts(list: &str) -> impl Iterator<Item = &str> {
    list.lines().filter(|line| !line.starts_with("// "))
}

fn run(engine: &Engine, script: &str) -> Result<()> {
    engine.eval(script, "test.js")?;
    engine.finish_jobs()
}

#[track_caller]
fn text(engine: &Engine, script: &str) -> String {
    engine.eval(script, "test.js").unwrap().to_string().unwrap()
}

fn run_for(engine: &Engine, time: Duration, body: impl FnOnce() -> Result<()>) -> Result<()> {
    engine.set_deadline(Some(Instant::now() + time));
    let result = body();
    engine.set_deadline(None);
    result
}

/// Also checks that no handler of the stopped script has run, or runs now.
fn assert_usable(engine: &Engine, context: &str) {
    let check =
        "var sum = 0; (async () => { for (const n of (function* () { yield 1; yield 2 })()) sum += await n })()";
    let result = engine.eval(check, "test.js").and_then(|_| engine.run_jobs());
    assert!(result.is_ok(), "{context}: {result:?}");
    assert_eq!(text(engine, "[sum, typeof escaped]"), "3,undefined", "{context}");
}

#[test]
fn a_deadline_ends_every_endless_script() {
    for script in scripts(include_str!("../../limits/endless.txt")) {
        for jit in [Jit::Off, Jit::Eager] {
            let engine = surmise::builder().jit(jit).build();
            let result = run_for(&engine, MOMENT, || run(&engine, script));
            assert!(matches!(result, Err(Error::TimedOut)), "{jit:?} {script}: {result:?}");
            assert_usable(&engine, script);
        }
    }
}

#[test]
fn the_heap_limit_ends_every_hoarding_script() {
    const TINY_HEAP: usize = 4 << 20;
    for script in scripts(include_str!("../../limits/hoarding.txt")) {
        let engine = surmise::builder().heap_limit(TINY_HEAP).build();
        let result = run(&engine, &format!("var keep = [], big = 'a'.repeat(1e5); {script}"));
        assert!(
            matches!(result, Err(Error::OutOfMemory { limit: TINY_HEAP, refused_at: None })),
            "{script}: {result:?}"
        );
        assert_usable(&engine, script);
    }
}

/// The test runs itself again, in a process that may have 72 MB.
#[test]
#[cfg(target_os = "linux")]
fn the_systems_limit_is_an_error_too() {
    const IS_CAPPED: &str = "SURMISE_TEST_IS_CAPPED";
    if std::env::var_os(IS_CAPPED).is_none() {
        let mut command = std::process::Command::new("sh");
        command.args(["-c", r#"ulimit -d 72000 && exec "$0" --nocapture the_systems_limit_is_an_error_too"#]);
        let output = command.arg(std::env::current_exe().unwrap()).env(IS_CAPPED, "1").output().unwrap();
        let [said, errors] = [output.stdout, output.stderr].map(|text| String::from_utf8(text).unwrap());
        return assert!(output.status.success() && said.contains("1 passed"), "{said}{errors}");
    }
    let mut refusals = 0;
    for script in scripts(include_str!("../../limits/hoarding.txt")) {
        println!("{script}");
        let engine = surmise::builder().jit(Jit::Off).build();
        match run(&engine, &format!("var keep = [], big = 'a'.repeat(1e5); {script}")) {
            Err(Error::OutOfMemory { refused_at, .. }) => refusals += usize::from(refused_at.is_some()),
            // A few want no more than there is.
            other => other.unwrap(),
        }
        assert_usable(&engine, script);
    }
    assert!(refusals > 80, "{refusals}");
}

/// An engine in which `stop()` asks for an interrupt, after the setting up of a line of vast.txt or busy.txt.
fn prepared(builder: surmise::Builder, bytes: usize, line: &str) -> (Engine, &str) {
    let (engine, (setup, script)) = (builder.build(), line.split_once(";; ").unwrap());
    let handle = engine.interrupt_handle().unwrap();
    engine.register("stop", move || handle.interrupt()).unwrap();
    text(&engine, &format!("const N = {bytes}; {} {setup}; 0", include_str!("../../limits/filled.js")));
    (engine, script)
}

/// Nothing polls between the request and the assignment, so only the pass itself can have noticed.
#[test]
fn a_stop_ends_one_long_pass() {
    for line in scripts(include_str!("../../limits/vast.txt")) {
        let bytes = if line.contains("N / 512") { 17 << 20 } else { 4_400_000 };
        let (engine, script) = prepared(surmise::builder().jit(Jit::Eager), bytes, line);
        let result = run(&engine, &format!("stop(); {script}; escaped = true"));
        assert!(matches!(result, Err(Error::Interrupted)), "{line}: {result:?}");
        assert_usable(&engine, line);
    }
}

/// Stops land in every phase of a collection, and the heap verifies itself after each.
#[test]
fn a_stop_can_come_at_any_point_of_a_collection() {
    for line in scripts(include_str!("../../limits/busy.txt")) {
        let (engine, script) = prepared(surmise::builder().stress_gc(true), 1 << 19, line);
        for turn in 1..20 {
            let result = run_for(&engine, Duration::from_micros(250) * turn, || run(&engine, script));
            assert!(matches!(result, Err(Error::TimedOut)), "{line}: {result:?}");
        }
        engine.collect_garbage().unwrap();
        assert_usable(&engine, line);
    }
}

#[test]
fn no_nesting_overflows_a_small_stack() {
    const HELPERS: &str = "
        function nest(f, x) { for (let i = 0; i < 1e5; i++) x = f(x); return x }
        const wrap = (open, middle, close) => (0, eval)(open.repeat(1e5) + middle + close.repeat(1e5));";
    for script in scripts(include_str!("../../limits/deep.txt")) {
        let guarded = format!(
            "{HELPERS} try {{ {script} }} catch (e) {{ if (!(e instanceof RangeError || e instanceof SyntaxError)) throw e }}"
        );
        let body = move || {
            let engine = surmise::builder().build();
            let result = run(&engine, &guarded);
            assert!(result.is_ok(), "{script}: {result:?}");
            engine.collect_garbage().unwrap();
            assert_usable(&engine, script);
        };
        // An overflow reports the thread's name.
        thread::Builder::new().name(script.into()).stack_size(256 << 10).spawn(body).unwrap().join().unwrap();
    }
}

#[test]
fn long_flat_source_works() {
    let engine = surmise::builder().jit(Jit::Eager).build();
    text(&engine, "var names = Array.from({ length: 1e5 }, (_, i) => 'v' + i)");
    for (script, expected) in [
        ("var f = Function('x', 'return x' + '+x'.repeat(499999)); [1, 2, 3, 4, 5, 6].map(f)[5]", "3000000"),
        ("try { eval(' '.repeat(2 ** 26) + 1) } catch (error) { error.name }", "RangeError"),
        ("eval(`'${'a'.repeat(5e6)}'`).length", "5000000"),
        ("Function(`let ${names.map(name => name + '=1')}; return ${names.join('+')}`)()", "100000"),
        ("Object.keys(eval(`({${names.map(name => name + ':1')}})`)).length", "100000"),
        ("[...eval(`(function* () {${'try { yield } catch {}'.repeat(2e4)}})`)()].length", "20000"),
    ] {
        assert_eq!(text(&engine, script), expected);
    }
}

#[test]
fn another_thread_interrupts() {
    for jit in MODES {
        let engine = surmise::builder().jit(jit).build();
        let (handle, (started, start)) = (engine.interrupt_handle().unwrap(), mpsc::channel());
        let signal = engine.function("signal", move || started.send(()).map_err(Error::host));
        engine.global().unwrap().set("signal", signal.unwrap()).unwrap();
        let other = thread::spawn(move || start.recv().map(|()| handle.interrupt()));
        let result = run(&engine, "for (let i = 0; ; i++) if (i === 1e5) signal()");
        assert!(matches!(result, Err(Error::Interrupted)), "{jit:?}: {result:?}");
        other.join().unwrap().unwrap();
        assert_usable(&engine, "after an interrupt");
    }
}

#[test]
fn an_early_interrupt_ends_the_next_script_unless_it_is_withdrawn() {
    let engine = surmise::builder().build();
    let handle = engine.interrupt_handle().unwrap();
    handle.interrupt();
    assert!(matches!(run(&engine, "escaped = true"), Err(Error::Interrupted)));
    handle.interrupt();
    handle.withdraw();
    assert_usable(&engine, "after a withdrawal");
    drop(engine);
    handle.interrupt();
}

#[test]
fn a_timeout_applies_to_each_call_and_a_host_function_cannot_swallow_it() {
    let engine = surmise::builder().timeout(10 * MOMENT).build();
    let ignore = engine.function("ignore", |engine: &Engine| run(engine, "for (;;);").is_err());
    engine.global().unwrap().set("ignore", ignore.unwrap()).unwrap();
    for script in ["for (;;);", "ignore(); escaped = true"] {
        assert!(matches!(run(&engine, script), Err(Error::TimedOut)), "{script}");
        assert_usable(&engine, script);
    }
}

#[test]
fn what_was_in_mid_flight_is_left_in_a_defined_state() {
    let engine = surmise::builder().build();
    // A deadline could pass before the generator has started.
    let handle = engine.interrupt_handle().unwrap();
    engine.register("stop", move || handle.interrupt()).unwrap();
    text(
        &engine,
        "var running = (function* () { for (stop();;); })(), paused = (function* () { yield 1; yield 2 })(); paused.next()",
    );
    assert!(matches!(run(&engine, "running.next()"), Err(Error::Interrupted)));
    assert_eq!(text(&engine, "[running.next().done, paused.next().value]"), "true,2");
    for (index, module) in ["for (;;);", "await 0; for (;;);", "for (;;) await 0"].into_iter().enumerate() {
        let result = run_for(&engine, MOMENT, || engine.run_module(module, &format!("stopped{index}.mjs")).map(drop));
        assert!(matches!(result, Err(Error::TimedOut)), "{module}: {result:?}");
        engine.run_module("await 0", &format!("next{index}.mjs")).unwrap();
        assert_usable(&engine, module);
    }
}

#[test]
fn a_full_heap_can_be_emptied_and_filled_again() {
    let engine = surmise::builder().heap_limit(SMALL_HEAP).build();
    for _ in 0..3 {
        let result = run(&engine, "var keep = []; for (;;) keep.push(new Array(100))");
        assert!(matches!(result, Err(Error::OutOfMemory { .. })));
        assert!(engine.heap_used().unwrap() < SMALL_HEAP + SMALL_HEAP / 4);
        assert_eq!(text(&engine, "keep.length = 0; new Uint8Array(8e6).length"), "8000000");
    }
}

#[test]
fn what_could_never_exist_is_a_range_error() {
    let engine = surmise::builder().heap_limit(SMALL_HEAP).build();
    for script in [
        "new ArrayBuffer(1e9)",
        "new SharedArrayBuffer(2 ** 53 - 1)",
        "new Float64Array(2 ** 52)",
        "new Uint8Array({ length: 2 ** 40 })",
        "new Array(2 ** 32)",
        "'ab'.repeat(2 ** 52)",
        "''.padEnd(2 ** 53)",
        "1n << 2n ** 64n",
        "7n ** 10n ** 30n",
        "BigInt('9'.repeat(4e5))",
        "BigInt.asUintN(2 ** 53 - 1, -1n)",
        "('a' + '\\u0316\\u0301'.repeat(1e5)).normalize()",
        "'é'.repeat(2e5).toLocaleUpperCase('tr')",
        "'a'.repeat(3e5).localeCompare('A'.repeat(3e5))",
        "/^(?:(a)|ab)*$/.test('a'.repeat(4e6))",
    ] {
        assert_eq!(
            text(&engine, &format!("try {{ {script} }} catch (error) {{ error.name }}")),
            "RangeError",
            "{script}"
        );
    }
}

#[test]
fn a_typed_array_may_be_longer_than_an_int32() {
    let engine = surmise::builder().jit(Jit::Eager).heap_limit(3 << 30).build();
    let script = "
        const last = array => (array[array.length - 1] = 7, [array.length, array[array.length - 1], array[-(2 ** 31)]]);
        for (let i = 0; i < 100; i++) last(new Uint8Array(4));
        last(new Uint8Array(2 ** 31 + 1))";
    assert_eq!(text(&engine, script), "2147483649,7,");
}

#[test]
fn long_bigints_are_read_exactly() {
    let engine = surmise::builder().build();
    assert_eq!(text(&engine, "var n = 7n ** 30001n; [BigInt(`-${n}`) === -n, eval(`${n}n`) === n]"), "true,true");
}

#[test]
fn discarded_code_is_freed() {
    let engine = surmise::builder().jit(Jit::Eager).heap_limit(2 << 20).build();
    let churn = "
        for (let i = 0; i < 500; i++) {
            const f = new Function('x', `return x + ${i}`);
            for (let n = 0; n < 10; n++) f(n);
            f('');
        }";
    run(&engine, churn).unwrap();
    engine.collect_garbage().unwrap();
    assert!(engine.heap_used().unwrap() < 1 << 20);
}

/// `SURMISE_ATTEMPTS` sets the number of calls of each function.
#[test]
fn no_built_in_panics_or_hangs_on_awkward_arguments() {
    let attempts = std::env::var("SURMISE_ATTEMPTS").map_or(20, |count| count.parse().unwrap());
    let engine = surmise::builder().heap_limit(SMALL_HEAP).build();
    run(&engine, include_str!("../../limits/arguments.js")).unwrap();
    let count: usize = text(&engine, "functions.length").parse().unwrap();
    assert!(count > 700, "{count}");
    for index in 0..count {
        println!("{}", text(&engine, &format!("functions[{index}].path")));
        for seed in index * attempts..(index + 1) * attempts {
            let script = format!("attempt({index}, {seed})");
            let result = run_for(&engine, MOMENT / 10, || run(&engine, &script));
            assert!(
                matches!(result, Ok(()) | Err(Error::TimedOut | Error::OutOfMemory { .. })),
                "{script}: {result:?}"
            );
        }
    }
    assert_usable(&engine, "after the calls");
}
