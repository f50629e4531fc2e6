//! Times a suite on Surmise and on the installed peers, and prints a Markdown table.

mod engine;
mod measure;
mod report;
mod suite;

use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::time::Duration;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use clap::Parser;

use engine::{Engine, Kind};
use measure::Bench;
use suite::{Check, Suite};

/// Times a suite on Surmise and on whichever peers are installed.
#[derive(Parser)]
struct Options {
    suite: Suite,
    /// Run only the programs whose name contains one of these
    filters: Vec<String>,
    /// The columns [default: surmise and whichever of node, bun and qjs are installed]
    #[arg(long, value_delimiter = ',')]
    engines: Vec<Kind>,
    /// Add the columns surmise-jit-off and node-jitless
    #[arg(long)]
    interpreters: bool,
    /// Runs of each program on each engine; the median counts
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u32).range(1..))]
    runs: u32,
    /// The limit for one run
    #[arg(long, value_name = "SECONDS", default_value_t = 120)]
    timeout: u64,
    /// Instead of timing, store what Node prints as the expected outputs
    #[arg(long)]
    bless: bool,
    /// Use this binary instead of building one
    #[arg(long, value_name = "PATH")]
    surmise: Option<PathBuf>,
    /// Use this Node instead of the one on PATH
    #[arg(long, value_name = "PATH")]
    node: Option<PathBuf>,
    /// Use this Bun instead of the one on PATH
    #[arg(long, value_name = "PATH")]
    bun: Option<PathBuf>,
    /// Use this QuickJS instead of the one on PATH
    #[arg(long, value_name = "PATH")]
    qjs: Option<PathBuf>,
}

impl Options {
    fn locate(&self, kind: Kind, target: &Path) -> Result<Engine> {
        let find = |given: &Option<PathBuf>, name: &str| {
            let wanted = given.as_deref().unwrap_or(name.as_ref());
            which::which(wanted).with_context(|| format!("cannot find {}", wanted.display()))
        };
        let binary = match kind {
            Kind::Surmise | Kind::SurmiseJitOff if self.surmise.is_none() => build_surmise(target),
            Kind::Surmise | Kind::SurmiseJitOff => find(&self.surmise, "surmise"),
            Kind::Node | Kind::NodeJitless => find(&self.node, "node"),
            Kind::Bun => find(&self.bun, "bun"),
            Kind::Qjs => find(&self.qjs, "qjs"),
        }?;
        Ok(Engine { kind, binary })
    }

    fn select_engines(&self, target: &Path) -> Result<Vec<Engine>> {
        let mut kinds = self.engines.clone();
        if kinds.is_empty() {
            kinds.push(Kind::Surmise);
            for (kind, given) in [(Kind::Node, &self.node), (Kind::Bun, &self.bun), (Kind::Qjs, &self.qjs)] {
                if given.is_some() || self.locate(kind, target).is_ok() {
                    kinds.push(kind);
                }
            }
        }
        if self.interpreters {
            kinds.extend(kinds.clone().into_iter().filter_map(Kind::interpreter));
        }
        kinds.sort();
        kinds.dedup();
        kinds.into_iter().map(|kind| self.locate(kind, target)).collect()
    }
}

/// The path of a file of this package.
fn package_file(relative: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(relative)
}

/// Runs a preparation step, keeping standard output free for the table.
fn run_step(command: &mut Command) -> Result<()> {
    let status = command.stdout(std::io::stderr()).status().with_context(|| format!("cannot start {command:?}"))?;
    ensure!(status.success(), "{command:?} ended with {status}");
    Ok(())
}

fn build_surmise(target: &Path) -> Result<PathBuf> {
    run_step(
        Command::new(env!("CARGO"))
            .args(["build", "--release", "-p", "surmise-cli", "--target-dir"])
            .arg(target)
            .current_dir(package_file("")),
    )?;
    Ok(target.join("release/surmise").with_extension(env::consts::EXE_EXTENSION))
}

fn main() -> Result<ExitCode> {
    let options = Options::parse();
    let executable = env::current_exe()?;
    let target = executable.ancestors().nth(2).context("this binary is not in a Cargo target folder")?;
    let scratch = target.join("workloads");
    fs::create_dir_all(&scratch)?;
    let empty_script = scratch.join("empty.js");
    fs::write(&empty_script, "")?;

    let programs = options.suite.prepare(&scratch, &options.filters)?;
    ensure!(!programs.is_empty(), "no program matches {}", options.filters.join(" or "));
    let timeout = Duration::from_secs(options.timeout);

    if options.bless {
        let node = options.locate(Kind::Node, target)?;
        for program in &programs {
            if let Check::Output(expected) = &program.check {
                let run = measure::execute(node.command(engine::Mode::Plain, &program.script), timeout)?;
                fs::write(expected, run.stdout)?;
            }
        }
        return Ok(ExitCode::SUCCESS);
    }

    let engines = options.select_engines(target)?;
    let bench = Bench::new(options.suite, &engines, &empty_script, options.runs, timeout)?;
    let table = report::Table {
        metric: options.suite.metric(),
        columns: engines.iter().map(|engine| engine.kind).collect(),
        rows: programs.iter().map(|program| bench.measure(program)).collect(),
    };
    if let Suite::Scaling = options.suite {
        print!("{}", report::Growth(&table));
    } else {
        print!("{table}");
    }
    println!("\nMedian of {} run(s).", options.runs);
    for engine in &engines {
        if let Some(version) = engine.version() {
            println!("- {}: {version}", engine.kind);
        }
    }
    Ok(if table.surmise_failed() { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}
