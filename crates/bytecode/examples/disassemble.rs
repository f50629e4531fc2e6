//! Prints the bytecode of a script and of every function in it.
//!
//!     cargo run -p surmise-bytecode --example disassemble -- 'function add(a, b) { return a + b }'

use surmise_bytecode::{Function, Options, Source, SyntaxError, Template, compile_script, disassemble};

fn print(template: &Template, function: &Function, options: &Options) -> Result<(), SyntaxError> {
    println!("{}", disassemble(template, function));
    function.children.iter().try_for_each(|child| print(child, &child.compile(options.stack_limit)?, options))
}

fn main() {
    let code = std::env::args().nth(1).unwrap_or_else(|| "function add(a, b) { return a + b }".into());
    let options = Options::with_stack_budget(512 * 1024);
    let script = compile_script(&Source::new("example.js", &code), &options);
    if let Err(error) = script.and_then(|script| print(&script.template, &script.function, &options)) {
        eprintln!("{error}");
        std::process::exit(1);
    }
}
