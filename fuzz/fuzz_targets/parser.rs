//! Any text is refused with a printable error, or accepted; and then each function in it parses again on its own.
#![no_main]

use libfuzzer_sys::fuzz_target;
use surmise_parser::{Options, Source, parse_function, parse_module, parse_script};

fuzz_target!(|text: &str| {
    let source = Source::new("fuzz.js", text);
    for parse in [parse_script, parse_module] {
        let mut trees = Vec::new();
        match parse(&source, &Options::default()) {
            Ok(program) => trees.push(program.ast),
            Err(error) => assert!(error.line_column().line > 0 && !error.excerpt().is_empty()),
        }
        // More stack than the first pass had, so that depth is no excuse.
        let roomy = Options::with_stack_budget(2 << 20);
        while let Some(ast) = trees.pop() {
            let functions = ast.functions().filter_map(|function| ast.lazy_function(function));
            trees.extend(functions.map(|lazy| parse_function(&lazy, &roomy).expect("it was checked at load").ast));
        }
    }
});
