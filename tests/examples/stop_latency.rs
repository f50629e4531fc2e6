//! Measures how long the engine takes to obey an interrupt, on Linux.
//!
//! `stop_latency FILE MEGABYTES MILLISECONDS,.. [FILTER]` runs the lines of a file from tests/limits. It interrupts
//! each once after each of the delays, and prints the most processor time that the engine's thread then still took.

use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::time::Duration;
use std::{env, fs, thread};

use anyhow::{Context, Result, bail};
use surmise::{Engine, Error};

/// The kernel brings it up to date every few milliseconds.
fn processor_time(thread: &Path) -> Result<Duration> {
    let record = fs::read_to_string(thread.join("schedstat"))?;
    Ok(Duration::from_nanos(record.split(' ').next().context("an empty record")?.parse()?))
}

/// `None` if the script ended first.
fn latency(engine: &Engine, script: &str, delay: Duration) -> Result<Option<Duration>> {
    let this: PathBuf = fs::canonicalize("/proc/thread-self")?;
    let (handle, (running, ended)) = (engine.interrupt_handle()?, mpsc::channel::<()>());
    let due = processor_time(&this)? + delay;
    let (interrupter, engine_thread) = (handle.clone(), this.clone());
    let other = thread::spawn(move || {
        while processor_time(&engine_thread)? < due && ended.try_recv() == Err(mpsc::TryRecvError::Empty) {
            thread::sleep(Duration::from_millis(2));
        }
        interrupter.interrupt();
        processor_time(&engine_thread)
    });
    let result = engine.eval(script, "script.js").and_then(|_| engine.finish_jobs());
    let end = processor_time(&this)?;
    drop(running);
    let start = other.join().expect("it does not panic")?;
    handle.withdraw();
    match result {
        Ok(()) | Err(Error::Interrupted) => Ok(end.checked_sub(start)),
        Err(error) => bail!("{error}"),
    }
}

fn main() -> Result<()> {
    let arguments = Vec::from_iter(env::args().skip(1));
    let [file, megabytes, delays, filter @ ..] = &arguments[..] else { bail!("see the top of stop_latency.rs") };
    let delays =
        delays.split(',').map(|delay| delay.parse().map(Duration::from_millis)).collect::<Result<Vec<_>, _>>()?;
    let (list, mut all) = (fs::read_to_string(file)?, Vec::new());
    let is_wanted = |line: &&str| filter.is_empty() || filter.iter().any(|part| line.contains(part));
    for line in list.lines().filter(|line| !line.starts_with("// ")).filter(is_wanted) {
        let (setup, script) = line.split_once(";; ").unwrap_or(("", line));
        let engine = surmise::builder().build();
        let measure = || {
            engine.eval(
                &format!("const N = {megabytes} * 1e6; {} {setup}", include_str!("../limits/filled.js")),
                "setup.js",
            )?;
            delays.iter().try_fold(Duration::ZERO, |most, &delay| {
                anyhow::Ok(most.max(latency(&engine, script, delay)?.unwrap_or_default()))
            })
        };
        match measure() {
            Ok(worst) => {
                println!("{:5} ms  {line}", worst.as_millis());
                all.push(worst);
            }
            Err(error) => println!("   failed  {line}: {error}"),
        }
    }
    all.sort();
    let [median, high, worst] =
        [50, 90, 100].map(|percent| all.get(all.len().saturating_sub(1) * percent / 100).copied().unwrap_or_default());
    println!("{} scripts: median {median:.0?}, 90th percentile {high:.0?}, worst {worst:.0?}", all.len());
    Ok(())
}
