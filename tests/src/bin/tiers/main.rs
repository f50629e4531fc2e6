//! Compares the tiers on many generated programs, and shrinks those that fail.

mod worker;

use std::fs;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow};
use clap::Parser;
use surmise::{Event, Listener, Topic};
use surmise_generator::Program;
use surmise_tests::compare::{Mode, tiers_agree};

use worker::{Activity, Failure, Worker};

const PROGRESS_EVERY: u64 = 10_000;

/// Checks that optimized code prints what the interpreter does. Each seed gives a program and a mode.
#[derive(Parser)]
struct Options {
    /// The first seed
    #[arg(default_value_t = 0)]
    first: u64,
    /// How many programs
    #[arg(default_value_t = 10_000)]
    count: u64,
    /// Compare the interpreter with Node instead. NODE may name the program
    #[arg(long)]
    node: bool,
    /// Where failing scripts are saved
    #[arg(long, value_name = "FOLDER", default_value = "target/tiers")]
    failures: PathBuf,
    /// Stop after this many failures
    #[arg(long, value_name = "COUNT", default_value_t = 10)]
    max_failures: u64,
    /// When a program counts as hung
    #[arg(long, value_name = "SECONDS", default_value_t = 60)]
    timeout: u64,
    /// Run one saved script in this process, and print the optimizer's decisions and graphs
    #[arg(long, value_name = "FILE")]
    replay: Option<PathBuf>,
    #[arg(long, hide = true)]
    worker: bool,
}

fn main() -> Result<ExitCode> {
    let options = Options::parse();
    let is_good = match &options.replay {
        _ if options.worker => worker::serve(options.node).map(|()| true)?,
        Some(path) => replay(&fs::read_to_string(path).with_context(|| format!("cannot read {path:?}"))?)?,
        None => run(&options)?,
    };
    Ok(if is_good { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn run(options: &Options) -> Result<bool> {
    let mut worker = Worker::new(options.node, Duration::from_secs(options.timeout));
    let (started, mut activity, mut agreed, mut failed) = (Instant::now(), Activity::default(), 0, 0);
    for seed in options.first..options.first.saturating_add(options.count) {
        let program = if options.node { Program::portable_from_seed(seed) } else { Program::from_seed(seed) };
        let mode = Mode::choose(seed, &program);
        let script = |program: &Program| format!("{mode}\n{program}");
        match worker.check(&script(&program))? {
            Ok(more) => {
                activity.add(more);
                agreed += 1;
            }
            Err(mut failure) => {
                let smallest =
                    if failure == Failure::Hang { program } else { worker.shrink(program, script, &mut failure) };
                let path = options.failures.join(format!("{seed}.js"));
                fs::create_dir_all(&options.failures)
                    .and_then(|()| fs::write(&path, script(&smallest)))
                    .with_context(|| format!("cannot write {path:?}"))?;
                println!("FAIL {}: {failure}", path.display());
                failed += 1;
            }
        }
        let is_last = failed == options.max_failures || agreed + failed == options.count;
        if is_last || (agreed + failed) % PROGRESS_EVERY == 0 {
            println!("{agreed} agree, {failed} fail, in {:.0?}; programs with {activity}", started.elapsed());
        }
        if is_last {
            break;
        }
    }
    Ok(failed == 0)
}

struct Printer;

impl Listener for Printer {
    fn wants(&self, topic: Topic) -> bool {
        matches!(topic, Topic::Optimization | Topic::Deoptimization | Topic::Graphs)
    }

    fn event(&mut self, event: Event) {
        println!("{event}");
    }
}

fn replay(script: &str) -> Result<bool> {
    let mode: Mode = script.parse().map_err(|error| anyhow!("{error}"))?;
    let verdict = tiers_agree(mode.builder().listener(Printer), script);
    println!("{}", verdict.as_ref().map_or_else(String::as_str, |()| "the tiers agree"));
    Ok(verdict.is_ok())
}
