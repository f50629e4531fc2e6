//! Runs test262 on the `surmise` binary, one process per test and mode.

mod expected;
mod host;
mod metadata;
mod report;
mod suite;
mod verdict;

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;
use std::time::Duration;
use std::{env, fs, thread};

use anyhow::{Context, Result, ensure};
use clap::Parser;

use expected::ExpectedFailures;
use host::Host;
use report::Report;
use suite::Suite;

/// Runs language/, built-ins/ and annexB/ of test262.
#[derive(Parser)]
struct Options {
    /// The folder that holds test/, harness/ and features.txt
    suite: PathBuf,
    /// Folders or files under test/; anything else matches as a part of the path
    filters: Vec<String>,
    /// The engine [default: the `surmise` beside this binary]
    #[arg(long, value_name = "PATH")]
    surmise: Option<PathBuf>,
    /// Passed on to the engine
    #[arg(long, value_name = "on|off|eager")]
    jit: Option<String>,
    /// Run only every Nth test
    #[arg(long, value_name = "N", default_value = "1")]
    sample: NonZeroUsize,
    /// Tests to run at once [default: one per core]
    #[arg(long, short)]
    jobs: Option<NonZeroUsize>,
    /// The limit for one process
    #[arg(long, value_name = "SECONDS", default_value_t = 60)]
    timeout: u64,
    /// Print a line per directory, down to this depth
    #[arg(long, value_name = "DEPTH", num_args = 0..=1, require_equals = true, default_missing_value = "2")]
    summary: Option<usize>,
    /// Use this list instead of tests/test262-expected-failures.txt
    #[arg(long, value_name = "FILE")]
    expected: Option<PathBuf>,
    /// More flags for the engine
    #[arg(last = true)]
    engine_flags: Vec<String>,
}

fn main() -> Result<ExitCode> {
    let options = Options::parse();
    let suite = Suite::open(&options.suite)?;
    let expected = match &options.expected {
        Some(path) => {
            ExpectedFailures::parse(&fs::read_to_string(path).with_context(|| format!("cannot read {path:?}"))?)
        }
        None => ExpectedFailures::parse(include_str!("../../../test262-expected-failures.txt")),
    }?;
    for name in expected.names() {
        ensure!(suite.test_path(name).is_file(), "the expected failure {name} is not in the suite");
    }
    let tests: Vec<_> = suite.find_tests(&options.filters)?.into_iter().step_by(options.sample.get()).collect();

    let binary = match options.surmise {
        Some(path) => path,
        None => env::current_exe()?.with_file_name("surmise").with_extension(env::consts::EXE_EXTENSION),
    };
    let flags = options.jit.iter().map(|mode| format!("--jit={mode}")).chain(options.engine_flags).collect();
    let host = Host::new(&suite, binary, flags, Duration::from_secs(options.timeout))?;
    let jobs = options.jobs.map_or_else(thread::available_parallelism, Ok)?;

    let mut report = Report::new(&expected, tests.len());
    let next = AtomicUsize::new(0);
    thread::scope(|scope| {
        let (sender, results) = mpsc::channel();
        for _ in 0..jobs.get() {
            let (sender, tests, next, host) = (sender.clone(), &tests, &next, &host);
            scope.spawn(move || {
                while let Some(name) = tests.get(next.fetch_add(1, Ordering::Relaxed))
                    && sender.send((name, host.run_test(name))).is_ok()
                {}
            });
        }
        drop(sender);
        results.into_iter().try_for_each(|(name, outcome)| {
            report.record(name, &outcome.with_context(|| format!("cannot run {name}"))?);
            anyhow::Ok(())
        })
    })?;

    if let Some(depth) = options.summary {
        report.print_directories(depth);
    }
    report.print_totals();
    Ok(if report.is_as_expected() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
