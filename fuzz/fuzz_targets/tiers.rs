//! Optimized code prints what the interpreter does. The input chooses the mode, and then the program's rules.
#![no_main]

#[path = "../../tests/src/compare.rs"]
mod compare;

use libfuzzer_sys::fuzz_target;
use surmise_generator::Program;

use compare::{Mode, tiers_agree};

fuzz_target!(|bytes: &[u8]| {
    let Some((&seed, choices)) = bytes.split_first() else { return };
    let program = Program::from_bytes(choices);
    let mode = Mode::choose(seed.into(), &program);
    let check = |program: &Program| tiers_agree(mode.builder(), &program.to_string());
    if check(&program).is_err() {
        let smallest = program.shrink(|smaller| check(smaller).is_err());
        panic!("{:?}\n{mode}\n{smallest}", check(&smallest));
    }
});
