//! Dropped engines and discarded code give back their memory. This is a process of its own so that nothing else allocates.
#![cfg(target_os = "linux")]

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use surmise::{Event, Jit, Listener, Topic};

/// The tests take turns.
static PROCESS: Mutex<()> = Mutex::new(());

/// A number from the kernel's record of this process; sizes are in kilobytes.
fn status(field: &str) -> usize {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let line = status.lines().find_map(|line| line.strip_prefix(field)).unwrap();
    line.split_whitespace().next().unwrap().parse().unwrap()
}

fn engine_threads() -> usize {
    let names = std::fs::read_dir("/proc/self/task").unwrap().flatten().map(|task| task.path().join("comm"));
    names.flat_map(std::fs::read_to_string).filter(|name| name.starts_with("surmise")).count()
}

fn await_end_of_threads() {
    while engine_threads() > 0 {
        std::thread::yield_now();
    }
}

fn use_engines(count: usize) {
    for index in 0..count {
        let jit = if index % 20 == 0 { Jit::Eager } else { Jit::On };
        let engine = surmise::builder().jit(jit).timeout(Duration::from_secs(3600)).build();
        let script =
            "const f = x => x + 1; for (let i = 0; i < 9; i++) f(i); /a+/.test(new Uint8Array(1e5).fill(1).length)";
        engine.eval(script, "test.js").unwrap();
    }
}

/// `SURMISE_ENGINES` sets their number.
#[test]
fn dropped_engines_leave_nothing_behind() {
    let _turn = PROCESS.lock();
    let engine = surmise::builder().jit(Jit::Off).build();
    engine.eval("1", "test.js").unwrap();
    assert_eq!(engine_threads(), 0, "without a deadline there is no thread");

    use_engines(200);
    let before = status("VmRSS:");
    use_engines(std::env::var("SURMISE_ENGINES").map_or(1000, |count| count.parse().unwrap()));
    let after = status("VmRSS:");
    println!("resident: {before} KB, then {after} KB");
    assert!(after < before + 4096, "{before} KB, then {after} KB");
    await_end_of_threads();
}

/// Each round makes functions, has them optimized, and fails their guards and their assumptions.
const CHURN: &str = "
    var serial = 0;
    function round() {
        for (let n = 0; n < 20; n++) {
            const name = 'field' + serial++, base = { step: 1 }, point = { __proto__: base, [name]: 1 };
            const f = new Function('point', 'x', `return [x].map(x => x + point.${name} + point.step)[0]`);
            const heat = x => { for (let i = 0; i < 6000; i++) f(point, x) };
            heat(1);
            heat(0.5);
            base.step = 2;
            heat('');
        }
    }";

#[derive(Clone, Default)]
struct Deopts(Arc<AtomicUsize>);

impl Listener for Deopts {
    fn wants(&self, topic: Topic) -> bool {
        topic == Topic::Deoptimization
    }

    fn event(&mut self, _: Event) {
        self.0.fetch_add(1, Ordering::Relaxed);
    }
}

/// `SURMISE_CHURN_MINUTES` makes it go on for that long, as a host would: with no collection forced.
#[test]
fn compiling_and_deoptimizing_leaves_nothing_behind() {
    const PERIODS: u32 = 12;
    let _turn = PROCESS.lock();
    let minutes = std::env::var("SURMISE_CHURN_MINUTES").ok().map(|minutes| minutes.parse().unwrap());
    let (deopts, jit) = (Deopts::default(), if minutes.is_some() { Jit::On } else { Jit::Eager });
    let engine = surmise::builder().jit(jit).listener(deopts.clone()).build();
    engine.eval(&if minutes.is_some() { CHURN.into() } else { CHURN.replace("6000", "4") }, "churn.js").unwrap();
    let start = Instant::now();
    let peaks = Vec::from_iter((1..=PERIODS).map(|period| {
        let (end, mut peak) = (start + Duration::from_mins(minutes.unwrap_or(0)) * period / PERIODS, 0);
        while peak == 0 || Instant::now() < end {
            engine.eval("round()", "round.js").unwrap();
            if minutes.is_none() {
                engine.collect_garbage().unwrap();
            }
            peak = peak.max(status("VmRSS:"));
        }
        let (seconds, deopts) = (start.elapsed().as_secs(), deopts.0.load(Ordering::Relaxed));
        println!("{seconds} s: {deopts} deoptimizations, at most {peak} KB resident");
        peak
    }));
    assert!(deopts.0.load(Ordering::Relaxed) > 20 * PERIODS as usize);
    let (early, late) = peaks.split_at(peaks.len() / 2);
    let [early, late] = [early, late].map(|peaks| *peaks.iter().max().unwrap());
    assert!(late < early + early / 10, "{peaks:?}");
    drop(engine);
    await_end_of_threads();
}
