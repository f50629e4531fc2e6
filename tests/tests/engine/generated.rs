//! The tiers agree on generated programs. `PROPTEST_CASES` and `PROPTEST_RNG_SEED` choose how many, and which.

use std::cell::Cell;
use std::env;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use surmise::{Event, Jit};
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

#[test]
fn the_tiers_agree() {
    let [optimized, inlined, deoptimized] = [const { Cell::new(false) }; 3];
    let result = runner(24).run(&program(), |program| {
        let source = program.to_string();
        let [interpreted, eager, default] = MODES.map(|jit| {
            let observed = Observed::with_jit(jit);
            let log = observed.eval(&source);
            for event in observed.take_events() {
                optimized.update(|seen| seen || matches!(event, Event::Optimized { .. }));
                inlined.update(|seen| seen || matches!(event, Event::Inlined { .. }));
                deoptimized.update(|seen| seen || matches!(event, Event::Deoptimized { .. }));
            }
            log
        });
        prop_assert_eq!(&eager, &interpreted, "--jit=eager differs from --jit=off");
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
