//! Closures as functions.

use std::cell::Cell;
use std::sync::{Arc, Mutex};

use surmise::{Engine, Error, Function, Jit, Object, Rest, Result, This, Value};

use crate::{CHURN, Drops, engine, text, thrown};

#[test]
fn parameters_are_typed_optional_or_variadic() -> Result<()> {
    let engine = engine();
    engine.register("pad", |text: String, width: Option<usize>| format!("{text:>0$}", width.unwrap_or(3)))?;
    engine.register("sum", |first: f64, rest: Rest<f64>| first + rest.iter().sum::<f64>())?;
    engine.register("own", |this: This<Object>, key: String| this.get::<Value>(key))?;
    let count = Cell::new(0);
    engine.register("next", move || count.replace(count.get() + 1))?;
    assert_eq!(text(&engine, "[pad('a'), pad('a', 2), sum(1, 2, 3), own.call({ k: 5 }, 'k')]"), "  a, a,6,5");
    assert_eq!(text(&engine, "[next(), next(), pad.name, pad.length, sum.length, own.length]"), "0,1,pad,1,1,1");
    assert_eq!(thrown(&engine, "pad()"), "TypeError: pad(): argument 1: expected a string, found undefined");
    assert_eq!(thrown(&engine, "sum(1, 2, 'x')"), "TypeError: sum(): argument 3: expected a number, found \"x\"");
    assert_eq!(thrown(&engine, "own.call(1)"), "TypeError: own(): this: expected an object, found 1");
    assert_eq!(thrown(&engine, "new next"), "TypeError: next is not a constructor");
    Ok(())
}

#[test]
fn host_functions_call_back_and_their_failures_are_thrown() -> Result<()> {
    let engine = engine();
    engine.register("relay", |function: Function, rest: Rest<Value>| function.call::<Value>(rest))?;
    engine.register("parse", |text: String| text.parse::<u8>().map_err(Error::host))?;
    engine.register("raise", |engine: &Engine, value: Value| Err::<(), _>(engine.throw(value)))?;
    assert_eq!(text(&engine, &format!("relay(relay, x => {{ {CHURN} return x.n + 1 }}, {{ n: 2 }})")), "3");
    assert_eq!(text(&engine, "var own = {}; try { relay(() => { throw own }) } catch (e) { e === own }"), "true");
    assert_eq!(thrown(&engine, "parse('x')"), "Error: invalid digit found in string");
    let Err(Error::Exception(passed)) = engine.eval(&format!("try {{ parse('') }} finally {{ {CHURN} }}"), "test.js")
    else {
        panic!("not an exception")
    };
    assert!(passed.host_error().is_some_and(|error| error.is::<std::num::ParseIntError>()));
    assert_eq!(passed.value().to::<Object>()?.keys()?, [""; 0]);
    assert_eq!(thrown(&engine, "raise([1, 2])"), "1,2");
    assert_eq!(thrown(&engine, "(function f() { relay(f) })()"), "RangeError: Maximum call stack size exceeded");
    Ok(())
}

#[test]
fn a_panic_is_thrown_in_every_tier() -> Result<()> {
    struct Bomb;

    impl Drop for Bomb {
        fn drop(&mut self) {
            std::panic::resume_unwind(Box::new(()));
        }
    }

    impl serde::Serialize for Bomb {
        fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            serializer.serialize_unit()
        }
    }

    let doomed = engine();
    doomed.register("explode", || surmise::Serde(Bomb))?;
    assert!(matches!(doomed.eval("try { explode() } catch {}", "test.js"), Err(Error::EngineDropped)));

    for jit in [Jit::Off, Jit::Eager] {
        let engine = surmise::builder().jit(jit).stress_gc(true).build();
        engine.register("check", |n: u32| if n == 90 { std::panic::resume_unwind(Box::new(Bomb)) } else { n })?;
        text(&engine, "var sum = 0, run = n => { sum += check(n) }");
        assert_eq!(thrown(&engine, "for (let n = 0; ; n++) run(n)"), "Error: A host function panicked");
        assert_eq!(text(&engine, "run(1); sum"), "4006");
        let bomb = Bomb;
        engine.register("armed", move || _ = &bomb)?;
    }
    Ok(())
}

#[test]
fn closures_are_dropped_when_dead_and_at_the_latest_with_the_engine() -> Result<()> {
    let (engine, drops) = (engine(), Drops::default());
    for _ in 0..100 {
        let (token, object) = (drops.clone(), engine.object()?);
        engine.function("dead", move || _ = (&token, &object))?;
    }
    engine.collect_garbage()?;
    // A stale word on the stack may keep a few.
    assert!(drops.count() > 90);
    let (token, object) = (drops.clone(), engine.object()?);
    object.clone().set("cycle", engine.function("cycle", move || _ = (&token, &object))?)?;
    drop(engine);
    assert_eq!(drops.count(), 101);
    Ok(())
}

#[test]
fn a_function_may_drop_the_engine_that_runs_it() -> Result<()> {
    let (engine, drops) = (engine(), Drops::default());
    let (owner, token) = (Arc::new(Mutex::new(None)), drops.clone());
    let shared = owner.clone();
    engine.register("quit", move || {
        drop(shared.lock().unwrap().take());
        token.count()
    })?;
    let main: Function = engine.eval_as("() => { try { quit() } finally { for (;;); } }", "test.js")?;
    *owner.lock().unwrap() = Some(engine);
    assert!(matches!(main.call::<()>(()), Err(Error::EngineDropped)));
    assert_eq!(drops.count(), 1);
    Ok(())
}

#[test]
fn engines_call_each_other() -> Result<()> {
    let engines = [engine(), engine()];
    let countdown = format!("n => {{ const kept = [n]; {CHURN} return n && other(n - 1) + kept[0] }}");
    for (engine, other) in [(&engines[0], &engines[1]), (&engines[1], &engines[0])] {
        let function: Function = other.eval_as(&countdown, "test.js")?;
        engine.register("other", move |n: u32| function.call::<u32>(n))?;
    }
    assert_eq!(text(&engines[0], "other(4)"), "10");
    Ok(())
}
