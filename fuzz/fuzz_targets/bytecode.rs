//! Whatever compiles, with all the functions in it, passes the verifier.
#![no_main]

use libfuzzer_sys::fuzz_target;
use surmise_bytecode::{Options, Source, compile_eval, compile_module, compile_script, verify};

fuzz_target!(|text: &str| {
    let (source, options) = (Source::new("fuzz.js", text), Options::default());
    let readings = [
        compile_script(&source, &options),
        compile_eval(&source, None, &options),
        compile_module(&source, &options).map(|(compiled, _)| compiled),
    ];
    let mut functions: Vec<_> = readings.into_iter().flatten().map(|compiled| compiled.function).collect();
    while let Some(function) = functions.pop() {
        verify(&function).unwrap();
        // A function may be refused for its depth or its size.
        functions.extend(function.children.iter().flat_map(|child| child.compile(options.stack_limit)));
    }
});
