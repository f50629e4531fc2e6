//! Optimized code computes what the interpreter does. The input chooses the program's grammar rules.
#![no_main]

use libfuzzer_sys::fuzz_target;
use surmise::Jit;
use surmise_tests::Program;

fuzz_target!(|bytes: &[u8]| {
    let source = Program::from_bytes(bytes).to_string();
    let [interpreted, optimized] = [Jit::Off, Jit::Eager].map(|jit| {
        let engine = surmise::builder().jit(jit).build();
        let log = engine.eval(&source, "fuzz.js").and_then(|log| log.to_string());
        log.unwrap_or_else(|error| panic!("{error}\n{source}"))
    });
    assert_eq!(optimized, interpreted, "\n{source}");
});
