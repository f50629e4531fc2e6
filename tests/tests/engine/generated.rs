//! The tiers agree on generated programs. `PROPTEST_CASES` and `PROPTEST_RNG_SEED` choose how many, and which.

use std::cell::Cell;
use std::collections::BTreeSet;
use std::env;
use std::sync::mpsc::{self, Sender};

use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use surmise::{Event, Jit, Listener, Topic};
use surmise_bytecode::Instr;
use surmise_tests::{Program, program};

use crate::{MODES, Observed};

fn runner(quick_cases: u32) -> TestRunner {
    let mut config =
        Config { max_shrink_iters: 3000, max_shrink_time: 300_000, failure_persistence: None, ..Config::default() };
    if env::var_os("PROPTEST_CASES").is_none() {
        config.cases = quick_cases;
    }
    if config.rng_seed == RngSeed::Random {
        config.rng_seed = RngSeed::Fixed(1);
    }
    TestRunner::new(config)
}

fn outcome(observed: &Observed, source: &str) -> String {
    let log = observed.eval(source);
    observed.engine.finish_jobs().unwrap();
    log + &observed.eval("hash")
}

#[test]
fn the_tiers_agree() {
    let [optimized, inlined, deoptimized] = [const { Cell::new(false) }; 3];
    let result = runner(24).run(&program(), |program| {
        let source = program.to_string();
        let [interpreted, eager, default] = MODES.map(|jit| {
            let observed = Observed::with_jit(jit);
            let log = outcome(&observed, &source);
            for event in observed.take_events() {
                optimized.update(|seen| seen || matches!(event, Event::Optimized { .. }));
                inlined.update(|seen| seen || matches!(event, Event::Inlined { .. }));
                deoptimized.update(|seen| seen || matches!(event, Event::Deoptimized { .. }));
            }
            log
        });
        prop_assert_eq!(&eager, &interpreted, "--jit=eager differs from --jit=off");
        let stressed = outcome(&Observed::new(surmise::builder().jit(Jit::Eager).stress_deopt(true)), &source);
        prop_assert_eq!(&stressed, &interpreted, "--jit=eager --stress=deopt differs from --jit=off");
        prop_assert_eq!(&default, &interpreted, "--jit=on differs from --jit=off");
        Ok(())
    });
    result.unwrap_or_else(|failure| panic!("{failure}"));
    assert!(optimized.get(), "nothing was optimized");
    assert!(inlined.get(), "nothing was inlined");
    assert!(deoptimized.get(), "nothing was deoptimized");
}

#[test]
fn any_bytes_stand_for_a_program_that_runs_to_its_end() {
    let result = runner(8).run(&prop::collection::vec(any::<u8>(), 0..400), |bytes| {
        let observed = Observed::with_jit(Jit::Off);
        let completion = observed.eval(&Program::from_bytes(&bytes).to_string());
        prop_assert_eq!(completion, observed.eval("log"));
        Ok(())
    });
    result.unwrap_or_else(|failure| panic!("{failure}"));
}

struct Listings(Sender<String>);

impl Listener for Listings {
    fn wants(&self, topic: Topic) -> bool {
        topic == Topic::Bytecode
    }

    fn event(&mut self, event: Event) {
        if let Event::Bytecode { listing } = event {
            self.0.send(listing).expect("the receiver outlives the engine");
        }
    }
}

#[test]
fn every_instruction_is_generated() {
    const MOST_PROGRAMS: usize = 500;
    let mut missing: BTreeSet<&str> = Instr::NAMES.iter().copied().collect();
    let mut runner = TestRunner::deterministic();
    for _ in 0..MOST_PROGRAMS {
        let (sender, listings) = mpsc::channel();
        let engine = surmise::builder().jit(Jit::Off).listener(Listings(sender)).build();
        engine.eval(&program().new_tree(&mut runner).unwrap().current().to_string(), "test.js").unwrap();
        for listing in listings.try_iter() {
            for name in listing.lines().skip(1).filter_map(|line| line.split_whitespace().nth(1)) {
                missing.remove(name);
            }
        }
        if missing.is_empty() {
            return;
        }
    }
    panic!("no generated program has {missing:?}");
}
