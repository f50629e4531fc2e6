//! Prints what embedding costs in three engines. Arguments choose the tasks whose titles contain one of them.

mod boa;
mod data;
mod quickjs;
mod surmise;

use std::time::{Duration, Instant};

use data::{Customer, Order};

const ADD: &str = "(a, b) => a + b";
const SUM: &str = "count => { let sum = 0; for (let i = 0; i < count; i++) sum = add(sum, 1); return sum }";
const IDENTITY: &str = "value => value";
const THROUGH_JSON: &str = "text => JSON.stringify(JSON.parse(text))";

/// One engine's way to do a task. `run` does it this many times, and checks the results.
struct Way {
    engine: &'static str,
    route: &'static str,
    run: Box<dyn FnMut(u32)>,
}

impl Way {
    fn new(engine: &'static str, route: &'static str, run: impl FnMut(u32) + 'static) -> Way {
        Way { engine, route, run: Box::new(run) }
    }

    fn time(&mut self, count: u32) -> Duration {
        let start = Instant::now();
        (self.run)(count);
        start.elapsed()
    }

    /// How many runs fill a batch. Finding that warms it up.
    fn batch_size(&mut self) -> u32 {
        const BATCH: Duration = Duration::from_millis(20);
        (0..).map(|power| 1 << power).find(|&count| self.time(count) >= BATCH).expect("time passes")
    }
}

/// The median nanoseconds of each way. They take turns, so that a disturbance meets them all.
fn measure(ways: &mut [Way]) -> Vec<f64> {
    const ROUNDS: usize = 15;
    let sizes: Vec<u32> = ways.iter_mut().map(Way::batch_size).collect();
    let mut samples = vec![Vec::new(); ways.len()];
    for _ in 0..ROUNDS {
        for ((way, &size), samples) in ways.iter_mut().zip(&sizes).zip(&mut samples) {
            samples.push(way.time(size).as_secs_f64() * 1e9 / f64::from(size));
        }
    }
    samples.iter_mut().map(|samples| *samples.select_nth_unstable_by(ROUNDS / 2, f64::total_cmp).1).collect()
}

fn show(nanoseconds: f64) -> String {
    let (unit, scale) =
        [("ms", 1e6), ("µs", 1e3)].into_iter().find(|unit| nanoseconds >= unit.1).unwrap_or(("ns", 1.0));
    let amount = nanoseconds / scale;
    format!("{amount:.*} {unit}", if amount < 10.0 { 2 } else { usize::from(amount < 100.0) })
}

/// Prints each engine's fastest way.
fn report(title: &str, mut ways: Vec<Way>) {
    let times = measure(&mut ways);
    let best = [surmise::NAME, quickjs::NAME, boa::NAME].map(|engine| {
        let own = ways.iter().zip(times.iter().copied()).filter(|(way, _)| way.engine == engine);
        own.min_by(|a, b| a.1.total_cmp(&b.1)).expect("each engine has a way")
    });
    let cells = best.map(|(way, time)| format!("{} {}", show(time), way.route).trim_end().to_owned());
    println!("| {title} | {} | {:.1} |", cells.join(" | "), best[1].1.min(best[2].1) / best[0].1);
}

fn round_trips<T: data::Data>(value: T) -> Vec<Way> {
    [surmise::round_trips, quickjs::round_trips, boa::round_trips].into_iter().flat_map(|ways| ways(&value)).collect()
}

type Task = (&'static str, fn() -> Vec<Way>);

const TASKS: [Task; 5] = [
    ("create an engine, run `6 * 7`, drop it", || vec![surmise::create(), quickjs::create(), boa::create()]),
    ("call JavaScript from Rust", || vec![surmise::call_in(), quickjs::call_in(), boa::call_in()]),
    ("call Rust from JavaScript", || vec![surmise::call_out(), quickjs::call_out(), boa::call_out()]),
    ("round trip of a small struct", || round_trips(Customer::sample(1))),
    ("round trip of 1,000 nested structs", || round_trips((0..1000).map(Order::sample).collect::<Vec<_>>())),
];

fn main() {
    let words: Vec<String> = std::env::args().skip(1).collect();
    println!("| task | {} | {} | {} | times the faster peer |", surmise::NAME, quickjs::NAME, boa::NAME);
    println!("| --- | ---: | ---: | ---: | ---: |");
    for (title, ways) in TASKS {
        if words.is_empty() || words.iter().any(|word| title.contains(word)) {
            report(title, ways());
        }
    }
}
