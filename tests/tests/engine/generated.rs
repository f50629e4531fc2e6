//! Generated programs. `PROPTEST_CASES` and `PROPTEST_RNG_SEED` choose how many, and which.

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::env;
use std::sync::mpsc::{self, Sender};

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use surmise::{Event, Jit, Listener, Topic};
use surmise_bytecode::Instr;
use surmise_generator::{Program, programs};
use surmise_runtime::Standard;
use surmise_tests::compare::{Mode, output, tiers_agree};
use surmise_tests::node::Node;

use crate::Recorder;

fn runner(quick_cases: u32) -> TestRunner {
    let mut config =
        Config { max_shrink_iters: 5000, max_shrink_time: 300_000, failure_persistence: None, ..Config::default() };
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
    let [programs_run, optimized, inlined, deoptimized] = [const { Cell::new(0) }; 4];
    let result = runner(1500).run(&(any::<u64>().no_shrink(), programs()), |(seed, program)| {
        let (mode, (sender, events)) = (Mode::choose(seed, &program), mpsc::channel());
        tiers_agree(mode.builder().listener(Recorder(sender)), &program.to_string())
            .map_err(|difference| TestCaseError::fail(format!("{difference}\n{mode}")))?;
        let events: Vec<Event> = events.try_iter().collect();
        let count = |total: &Cell<u32>, is_one: fn(&Event) -> bool| {
            total.update(|total| total + u32::from(events.iter().any(is_one)));
        };
        programs_run.update(|total| total + 1);
        count(&optimized, |event| matches!(event, Event::Optimized { .. }));
        count(&inlined, |event| matches!(event, Event::Inlined { .. }));
        count(&deoptimized, |event| matches!(event, Event::Deoptimized { .. }));
        Ok(())
    });
    result.unwrap_or_else(|failure| panic!("{failure}"));
    assert!(optimized.get() >= programs_run.get() / 2, "only {optimized:?} programs were optimized");
    assert!(inlined.get() >= programs_run.get() / 10, "only {inlined:?} programs had inlining");
    assert!(deoptimized.get() >= programs_run.get() / 5, "only {deoptimized:?} programs were deoptimized");
}

#[test]
fn the_tiers_agree_when_compiling_in_the_background() {
    let result = runner(60).run(&programs(), |program| {
        let tuning = surmise::Tuning { warm_up: Some(1), ..Default::default() };
        tiers_agree(surmise::builder().jit(Jit::On).tuning(tuning), &program.to_string()).map_err(TestCaseError::fail)
    });
    result.unwrap_or_else(|failure| panic!("{failure}"));
}

#[test]
fn node_agrees_where_it_is_installed() {
    let node = match Node::start() {
        Ok(node) => RefCell::new(node),
        Err(error) if env::var_os("NODE").is_none() => return eprintln!("Node is not used: {error}"),
        Err(error) => panic!("NODE names no usable Node: {error}"),
    };
    for seed in 0..300 {
        let check = |program: &Program| node.borrow_mut().agrees(&program.to_string());
        let program = Program::portable_from_seed(seed);
        if check(&program).is_err() {
            let smallest = program.shrink(|smaller| check(smaller).is_err());
            panic!("{:?}\n{smallest}", check(&smallest));
        }
    }
}

#[test]
fn any_bytes_stand_for_a_program_that_runs_to_its_end() {
    let result = runner(300).run(&prop::collection::vec(any::<u8>(), 0..400), |bytes| {
        let source = Program::from_bytes(&bytes).to_string();
        let printed = output(surmise::builder().jit(Jit::Off), &source);
        prop_assert!(!printed.contains("uncaught"), "{printed}\n{source}");
        Ok(())
    });
    result.unwrap_or_else(|failure| panic!("{failure}"));
}

/// Crosses off what each program covers, until nothing is left.
fn cover(mut missing: BTreeSet<&str>, cross_off: impl Fn(&str, &mut BTreeSet<&str>)) {
    const MOST_PROGRAMS: u64 = 20_000;
    assert!(!missing.is_empty());
    for seed in 0..MOST_PROGRAMS {
        cross_off(&Program::from_seed(seed).to_string(), &mut missing);
        if missing.is_empty() {
            return;
        }
    }
    panic!("no generated program has {missing:?}");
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
    cover(Instr::NAMES.iter().copied().collect(), |source, missing| {
        let (sender, listings) = mpsc::channel();
        output(surmise::builder().jit(Jit::Off).listener(Listings(sender)), source);
        for listing in listings.try_iter() {
            for name in listing.lines().skip(1).filter_map(|line| line.split_whitespace().nth(1)) {
                missing.remove(name);
            }
        }
    });
}

#[test]
fn every_intrinsic_is_generated() {
    // Scripts cannot name the helpers of the built-ins that are written in JavaScript.
    let visible = Standard::ALL.iter().filter(|&&id| id != Standard::ScriptedBuiltins);
    let builtins = visible.flat_map(|&id| surmise_builtins::definition(id).builtins());
    let names = builtins.filter(|builtin| builtin.intrinsic.is_some()).map(|builtin| builtin.name);
    cover(names.collect(), |source, missing| {
        // A getter or a method with a symbol for its name is never written as a call.
        missing.retain(|&name| match name.strip_prefix('[') {
            Some(symbol) => !source.contains(symbol.trim_end_matches(']')),
            None => ![format!(".{name}("), format!(" {name}("), format!(".{name};")]
                .iter()
                .any(|use_| source.contains(use_)),
        });
    });
}
