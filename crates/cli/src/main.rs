//! The `surmise` command.
#![forbid(unsafe_code)]

mod explain;
mod failure;
mod options;
mod output;
mod quantity;
mod repl;
mod run;
mod stdin;

use std::mem::ManuallyDrop;
use std::process::ExitCode;

use crate::options::Options;
use crate::output::Output;

fn main() -> ExitCode {
    if std::env::args_os().nth(1).is_some_and(|word| word == "explain") {
        return explain::main(std::env::args_os().skip(1));
    }
    let options = Options::from_matches(&options::command().get_matches());
    let output = Output::new();
    // The operating system frees the heap faster than its destructors would.
    let engine = ManuallyDrop::new(run::prepare(run::builder(&options, &output), &options, &output));
    let result = run::inputs(&engine, &options)
        .and_then(|()| if options.interactive { repl::run(&engine, &options, &output) } else { Ok(()) });
    output.flush();
    result.map_or_else(|failure| failure.report(&engine, &options, &output), |()| ExitCode::SUCCESS)
}
