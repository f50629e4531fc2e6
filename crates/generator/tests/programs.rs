//! What holds of programs without running them.

use surmise_generator::Program;

#[test]
fn a_seed_or_an_input_always_gives_the_same_program() {
    assert_eq!(Program::from_seed(7).to_string(), Program::from_seed(7).to_string());
    assert_ne!(Program::from_seed(7).to_string(), Program::from_seed(8).to_string());
    assert_eq!(Program::from_bytes(b"any").to_string(), Program::from_bytes(b"any").to_string());
}

#[test]
fn no_input_makes_a_long_program() {
    for byte in 0..=u8::MAX {
        assert!(Program::from_bytes(&vec![byte; 100_000]).to_string().len() < 100_000, "{byte}");
    }
}

#[test]
fn a_portable_program_leaves_out_what_engines_differ_in() {
    let any_reads_a_stack = |make: fn(u64) -> Program| (0..2000).any(|seed| make(seed).to_string().contains(".stack"));
    assert!(any_reads_a_stack(Program::from_seed) && !any_reads_a_stack(Program::portable_from_seed));
}

#[cfg(feature = "proptest")]
#[test]
fn proptest_shrinks_a_failure_to_a_few_lines() {
    use proptest::test_runner::{Config, RngSeed, TestError, TestRunner};

    let config =
        Config { max_shrink_iters: 5000, failure_persistence: None, rng_seed: RngSeed::Fixed(1), ..Config::default() };
    let result = TestRunner::new(config).run(&surmise_generator::programs(), |program| {
        proptest::prop_assert!(!program.to_string().contains("Math.round"));
        Ok(())
    });
    let Err(TestError::Fail(_, smallest)) = result else { panic!("no program calls Math.round") };
    let text = smallest.to_string();
    assert!(text.contains("Math.round") && text.lines().count() < 20, "{text}");
}
