//! Runs programs, checks their results and reduces the runs to one figure per engine.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use process_control::{ChildExt, Control};

use crate::engine::{Engine, Mode};
use crate::report::Row;
use crate::suite::{Check, Program, Suite};

const STARTUP_RUNS: usize = 9;

/// Keeps a ratio finite when a program is no slower than the empty script.
const SHORTEST_MILLISECONDS: f64 = 0.1;

pub struct Run {
    pub stdout: String,
    milliseconds: f64,
}

/// Times a whole process, which must succeed within `timeout`.
pub fn execute(mut command: Command, timeout: Duration) -> Result<Run> {
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let start = Instant::now();
    let child = command.spawn().with_context(|| format!("cannot start {command:?}"))?;
    let output = child.controlled_with_output().time_limit(timeout).terminate_for_timeout().wait()?;
    let milliseconds = start.elapsed().as_secs_f64() * 1000.0;
    let output = output.with_context(|| format!("no result within {timeout:?}"))?;
    ensure!(output.status.success(), "{}: {}", output.status, excerpt(&String::from_utf8_lossy(&output.stderr)));
    Ok(Run { stdout: String::from_utf8_lossy(&output.stdout).into_owned(), milliseconds })
}

fn excerpt(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ").chars().take(200).collect()
}

fn median(mut samples: Vec<f64>) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples[(samples.len() - 1) / 2].midpoint(samples[samples.len() / 2])
}

fn parse_score(stdout: &str) -> Option<f64> {
    let (_, score) = stdout.lines().last()?.split_once(": ")?;
    score.parse().ok().filter(|score: &f64| score.is_finite() && *score > 0.0)
}

/// One engine in one of its modes.
struct Lane<'a> {
    engine: &'a Engine,
    mode: Mode,
    startup_milliseconds: f64,
}

impl Lane<'_> {
    fn sample(&self, program: &Program, timeout: Duration) -> Result<f64> {
        let run = execute(self.engine.command(self.mode, &program.script), timeout)?;
        let milliseconds = (run.milliseconds - self.startup_milliseconds).max(SHORTEST_MILLISECONDS);
        match &program.check {
            Check::Success => Ok(milliseconds),
            Check::Score => parse_score(&run.stdout).with_context(|| format!("no score in `{}`", excerpt(&run.stdout))),
            Check::Output(path) => {
                let expected = fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))?;
                ensure!(run.stdout == expected, "printed `{}`, not `{}`", excerpt(&run.stdout), excerpt(&expected));
                Ok(milliseconds)
            }
        }
    }
}

pub struct Bench<'a> {
    suite: Suite,
    /// The lanes of each engine.
    columns: Vec<Vec<Lane<'a>>>,
    runs: u32,
    timeout: Duration,
}

impl<'a> Bench<'a> {
    pub fn new(suite: Suite, engines: &'a [Engine], empty_script: &Path, runs: u32, timeout: Duration) -> Result<Self> {
        let lane = |engine: &'a Engine, mode| {
            let startups = (0..STARTUP_RUNS)
                .map(|_| Ok(execute(engine.command(mode, empty_script), timeout)?.milliseconds))
                .collect::<Result<_>>()
                .with_context(|| format!("{} cannot run an empty script", engine.kind))?;
            Ok(Lane { engine, mode, startup_milliseconds: median(startups) })
        };
        let columns = engines
            .iter()
            .map(|engine| engine.kind.modes(suite).iter().map(|&mode| lane(engine, mode)).collect())
            .collect::<Result<_>>()?;
        Ok(Bench { suite, columns, runs, timeout })
    }

    /// Engines take turns, so that a change in the machine's load touches them all. One bad run fails a lane.
    pub fn measure(&self, program: &Program) -> Row {
        let mut samples: Vec<Vec<Result<Vec<f64>>>> =
            self.columns.iter().map(|lanes| lanes.iter().map(|_| Ok(Vec::new())).collect()).collect();
        for run in 1..=self.runs {
            eprint!("{} {run}/{}:", program.name, self.runs);
            for (lane, state) in self.columns.iter().flatten().zip(samples.iter_mut().flatten()) {
                let Ok(values) = state else { continue };
                match lane.sample(program, self.timeout) {
                    Ok(value) => {
                        eprint!("  {} {value:.0}", lane.engine.kind);
                        values.push(value);
                    }
                    Err(error) => {
                        eprint!("  {} FAILED", lane.engine.kind);
                        *state = Err(error);
                    }
                }
            }
            eprintln!();
        }
        Row { name: program.name.clone(), cells: samples.into_iter().map(|lanes| self.best(lanes)).collect() }
    }

    fn best(&self, lanes: Vec<Result<Vec<f64>>>) -> Result<f64> {
        let medians = lanes.into_iter().map(|lane| lane.map(median));
        let better = |a: Result<f64>, b: Result<f64>| match (a, b) {
            (Ok(a), Ok(b)) => Ok(if self.suite.metric().speed(a, b) >= 1.0 { a } else { b }),
            (a, b) => a.or(b),
        };
        medians.reduce(better).context("the engine has no way to run this suite")?
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn median_of_odd_and_even_counts() {
        assert_eq!(median(vec![9.0, 1.0, 2.0]), 2.0);
        assert_eq!(median(vec![9.0, 1.0, 4.0, 2.0]), 3.0);
    }

    #[test]
    fn only_a_positive_number_is_a_score() {
        assert_eq!(parse_score("noise\nSplay: 1234\n"), Some(1234.0));
        for output in ["", "Splay: NaN", "Splay: Infinity", "Splay: 0", "Splay: Error: wrong size"] {
            assert_eq!(parse_score(output), None, "{output}");
        }
    }
}
