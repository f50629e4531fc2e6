//! Promises and futures.

use std::pin::pin;
use std::sync::Arc;
use std::task::{Context, Waker};
use std::time::Duration;

use surmise::{Error, Function, Promise, Result, Value, WeakEngine};
use tokio::sync::{Barrier, oneshot};

use crate::{CHURN, Drops, engine, text};

#[test]
fn a_promise_can_be_waited_for_without_an_executor() -> Result<()> {
    let engine = engine();
    engine.register_async("elsewhere", |n: u32| {
        let (sender, receiver) = oneshot::channel();
        std::thread::spawn(move || sender.send(n * 2));
        async { receiver.await.map_err(Error::host) }
    })?;
    let promise: Promise = engine.eval_as("elsewhere(1).then(elsewhere).then(n => [n])", "test.js")?;
    assert_eq!(promise.result::<Vec<u32>>()?, None);
    assert_eq!((promise.wait::<Vec<u32>>()?, promise.result::<Vec<u32>>()?), (vec![4], Some(vec![4])));
    assert_eq!(engine.run_module("export default await elsewhere(4)", "main")?.get::<u32>("default")?, 8);
    let stuck: Promise = engine.eval_as("new Promise(() => {})", "test.js")?;
    assert!(matches!(stuck.wait::<()>(), Err(Error::NeverSettles)));
    Ok(())
}

#[tokio::test]
async fn failures_reject() -> Result<()> {
    let engine = engine();
    engine.register_async("check", async |n: u8| match n {
        0 => panic!("expected"),
        1 => Err(Error::host("one")),
        _ => Ok(n),
    })?;
    let all = "Promise.all([0, 1, 2, 'x'].map(n => check(n).then(String, String)))";
    let all: Vec<String> = engine.eval_as::<Promise>(all, "test.js")?.settled().await?;
    let mismatch = "TypeError: check(): argument 1: expected an integer that fits u8, found \"x\"";
    assert_eq!(all, ["Error: A host function panicked", "Error: one", "2", mismatch]);
    let rejected = engine.eval_as::<Promise>("check(1)", "test.js")?.await;
    assert!(matches!(rejected, Err(Error::Exception(error)) if error.message == "one"));
    engine.check_rejections()
}

#[tokio::test]
async fn rust_and_javascript_await_each_other() -> Result<()> {
    let engine = engine();
    engine.register_async("twice", async |engine: WeakEngine, callback: Function| {
        let first: Value = callback.call_async(1).await?;
        tokio::task::yield_now().await;
        text(&engine, CHURN);
        callback.call_async::<Value>(first).await
    })?;
    let source = "export const run = () => twice(async a => [await twice(b => [a, b])]); await twice(String)";
    let module = engine.run_module_async(source, "main").await?;
    assert_eq!(module.call_async::<Value>("run", ()).await?.to_string()?, "1,1,1,1,1,1,1");
    Ok(())
}

#[tokio::test(flavor = "multi_thread", worker_threads = 3)]
async fn many_tasks_on_many_threads_share_an_engine() -> Result<()> {
    const TASKS: usize = 100;
    let (engine, barrier) = (engine(), Arc::new(Barrier::new(TASKS)));
    engine.register_async("meet", move || {
        let barrier = barrier.clone();
        async move { _ = barrier.wait().await }
    })?;
    let double: Function = engine.eval_as("async n => { await meet(); await meet(); return 2 * n }", "test.js")?;
    let spawn = |n| tokio::spawn(double.call_async::<usize>(n));
    for (n, task) in (0..TASKS).map(spawn).collect::<Vec<_>>().into_iter().enumerate() {
        assert_eq!(task.await.unwrap()?, 2 * n);
    }
    engine.finish_jobs_async().await
}

#[tokio::test]
async fn futures_that_are_no_longer_polled_hold_up_no_other() -> Result<()> {
    let (engine, (sender, receiver)) = (engine(), oneshot::channel::<u8>());
    let wanted = tokio::spawn(engine.promise(async { receiver.await.ok() })?.settled::<u8>());
    tokio::task::yield_now().await;
    let never: Promise = engine.eval_as("new Promise(() => {})", "test.js")?;
    let mut neglected: Vec<_> = (0..10).map(|_| never.settled::<()>()).collect();
    let context = &mut Context::from_waker(Waker::noop());
    assert!(neglected.iter_mut().all(|future| pin!(future).poll(context).is_pending()));
    sender.send(5).unwrap();
    assert_eq!(wanted.await.unwrap()?, 5);
    Ok(())
}

#[tokio::test]
async fn a_waiter_hears_of_plain_calls_timers_and_the_engines_end() -> Result<()> {
    let engine = engine();
    let source = "var { promise, resolve } = Promise.withResolvers();
        promise.then(() => Atomics.waitAsync(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 2).value)";
    let waiter = tokio::spawn(engine.eval_as::<Promise>(source, "test.js")?.settled::<String>());
    let orphan = tokio::spawn(engine.eval_as::<Promise>("new Promise(() => {})", "test.js")?.into_future());
    tokio::task::yield_now().await;
    text(&engine, "resolve()");
    assert_eq!(waiter.await.unwrap()?, "timed-out");
    drop(engine);
    assert!(matches!(orphan.await.unwrap(), Err(Error::EngineDropped)));
    Ok(())
}

#[tokio::test]
async fn limits_end_waits_and_drop_futures() -> Result<()> {
    let engine = surmise::builder().timeout(Duration::from_millis(50)).build();
    let never = engine.promise(std::future::pending::<()>())?;
    assert!(matches!(never.clone().await, Err(Error::TimedOut)));
    assert!(matches!(never.wait::<()>(), Err(Error::TimedOut)));

    let (engine, drops) = (crate::engine(), Drops::default());
    let token = drops.clone();
    let waiter = tokio::spawn(
        engine
            .promise(async move {
                std::future::pending::<()>().await;
                drop(token)
            })?
            .into_future(),
    );
    tokio::task::yield_now().await;
    engine.interrupt_handle()?.interrupt();
    assert!(matches!(engine.eval("1", "test.js"), Err(Error::Interrupted)));
    assert!(matches!((waiter.await.unwrap(), drops.count()), (Err(Error::Interrupted), 1)));
    engine.finish_jobs()
}

#[tokio::test]
async fn timers_and_futures_share_one_loop() -> Result<()> {
    let engine = surmise::builder().stress_gc(true).web_globals().build();
    engine.register_async("sleep", || tokio::time::sleep(Duration::from_millis(1)))?;
    text(
        &engine,
        "var log = []; setTimeout(async () => { log.push(1); await sleep(); setTimeout(() => log.push(2)) })",
    );
    engine.finish_jobs_async().await?;
    assert_eq!(text(&engine, "log"), "1,2");
    Ok(())
}
