//! Engines and handles on several threads.

use std::sync::mpsc;
use std::thread;

use surmise::{Engine, Error, Function, Jit, Object, Result};

use crate::{CHURN, engine, text, thrown};

#[test]
fn an_engine_moves_between_stacks_of_any_size() {
    let mut engine = surmise::builder().jit(Jit::Eager).stress_gc(true).build();
    text(&engine, "var kept = [], dive = () => dive() + 1, build = n => n ? [build(n - 1), {}] : []");
    for kilobytes in [4096, 512, 1024, 512] {
        let work = move || {
            assert_eq!(thrown(&engine, "dive()"), "RangeError: Maximum call stack size exceeded");
            text(&engine, "kept.push(build(50))");
            engine
        };
        engine = thread::Builder::new().stack_size(kilobytes << 10).spawn(work).unwrap().join().unwrap();
    }
    assert_eq!(text(&engine, "kept.flat(Infinity).length"), "200");
}

#[test]
fn engines_run_in_parallel() -> Result<()> {
    // Each waits, within its script, for the other to be within its own.
    let barrier = std::sync::Arc::new(std::sync::Barrier::new(4));
    let start = |n| {
        let (engine, barrier) = (engine(), barrier.clone());
        engine.register("meet", move || _ = barrier.wait()).unwrap();
        thread::spawn(move || engine.eval_as::<usize>(&format!("var own = {n}; meet(); {CHURN} own"), "test.js"))
    };
    for (n, thread) in (0..4).map(start).collect::<Vec<_>>().into_iter().enumerate() {
        assert_eq!(thread.join().unwrap()?, n);
    }
    Ok(())
}

#[test]
fn threads_that_share_an_engine_take_turns() -> Result<()> {
    let engine = engine();
    let next: Function = engine.eval_as("var count = 0; () => ({ n: [++count] })", "test.js")?;
    let work = || {
        let objects = (0..200).map(|_| next.call(())).collect::<Result<Vec<Object>>>()?;
        objects.into_iter().map(|object| Ok(object.get::<[u32; 1]>("n")?[0])).sum::<Result<u32>>()
    };
    let sums = thread::scope(|scope| [(); 3].map(|()| scope.spawn(work)).map(|thread| thread.join().unwrap()));
    assert_eq!(sums.into_iter().sum::<Result<u32>>()?, (1..=600).sum::<u32>());
    Ok(())
}

#[test]
fn handles_are_cloned_and_dropped_elsewhere_while_a_script_runs() -> Result<()> {
    let (engine, (sender, objects)) = (engine(), mpsc::sync_channel::<Object>(0));
    engine.register("give", move |object: Object| sender.send(object).map_err(|_| Error::host("nobody listens")))?;
    let keeper = thread::spawn(move || {
        objects.iter().take(500).flat_map(|object| [object.clone(), object]).step_by(100).collect()
    });
    text(&engine, "try { for (let n = 0; ; n++) give({ n: [n] }) } catch {}");
    let kept: Vec<Object> = keeper.join().unwrap();
    for (index, object) in kept.iter().enumerate() {
        assert_eq!(object.get::<[usize; 1]>("n")?, [index * 50]);
    }
    Ok(())
}

#[test]
fn dropping_an_engine_ends_the_script_on_another_thread() -> Result<()> {
    let (engine, (sender, started)): (Engine, _) = (engine(), mpsc::channel());
    engine.register("start", move || sender.send(()).map_err(Error::host))?;
    let spin: Function = engine.eval_as("() => { start(); for (;;); }", "test.js")?;
    let thread = thread::spawn(move || spin.call::<()>(()));
    started.recv().unwrap();
    drop(engine);
    assert!(matches!(thread.join().unwrap(), Err(Error::EngineDropped)));
    Ok(())
}

#[test]
fn a_host_function_that_switches_stacks_cannot_enter_from_there() -> Result<()> {
    let engine = engine();
    engine.register("elsewhere", |engine: &Engine| {
        let stack = corosensei::stack::DefaultStack::default();
        matches!(corosensei::on_stack(stack, || engine.collect_garbage()), Err(Error::TooDeep))
    })?;
    assert_eq!(text(&engine, "elsewhere()"), "true");
    Ok(())
}
