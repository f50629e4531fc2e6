//! Writes generated programs to a folder, each ending with a line that prints its result.

use std::fs;
use std::path::PathBuf;

use anyhow::{Result, anyhow};
use clap::Parser;
use proptest::strategy::{Strategy, ValueTree};
use proptest::test_runner::{Config, RngSeed, TestRunner};

/// Waits for longer than any of a program's own jobs.
const REPORT: &str = "(async () => { for (let i = 0; i < 200; i++) await i; console.log(log + hash); })();";

/// Writes FOLDER/SEED.js for COUNT seeds. A seed always gives the same program.
#[derive(Parser)]
struct Options {
    folder: PathBuf,
    count: u64,
    #[arg(default_value_t = 0)]
    first_seed: u64,
}

fn main() -> Result<()> {
    let Options { folder, count, first_seed } = Options::parse();
    fs::create_dir_all(&folder)?;
    let strategy = surmise_tests::program();
    for seed in first_seed..first_seed.saturating_add(count) {
        let mut runner = TestRunner::new(Config { rng_seed: RngSeed::Fixed(seed), ..Config::default() });
        let program = strategy.new_tree(&mut runner).map_err(|reason| anyhow!("{reason}"))?.current();
        fs::write(folder.join(format!("{seed}.js")), format!("{program}{REPORT}\n"))?;
    }
    Ok(())
}
