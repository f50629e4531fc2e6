//! The `surmise` command.
#![forbid(unsafe_code)]

mod options;
mod output;

use std::fmt;
use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use surmise::{Console, Engine, Printable, Stream};

use crate::options::{Input, Options};
use crate::output::{Output, Tracer};

enum Failure {
    Unreadable(PathBuf, std::io::Error),
    Uncaught(surmise::Error),
}

impl From<surmise::Error> for Failure {
    fn from(error: surmise::Error) -> Failure {
        Failure::Uncaught(error)
    }
}

impl Failure {
    fn exit_code(&self) -> ExitCode {
        ExitCode::from(match self {
            Failure::Uncaught(_) => 1,
            Failure::Unreadable(..) => 2,
        })
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Failure::Unreadable(path, error) => {
                write!(f, "surmise: cannot read {}: {error}", Printable(&path.to_string_lossy()))
            }
            Failure::Uncaught(error) => error.fmt(f),
        }
    }
}

fn main() -> ExitCode {
    let options = Options::from_command_line();
    let output = Output::new();
    // The operating system frees the heap faster than its destructors would.
    let engine = ManuallyDrop::new(build_engine(&options, &output));
    let result = run(&engine, &options);
    output.flush();
    match result {
        Ok(()) => ExitCode::SUCCESS,
        Err(failure) => {
            output.line(Stream::Errors, &failure.to_string());
            failure.exit_code()
        }
    }
}

fn build_engine(options: &Options, output: &Output) -> Engine {
    let mut builder = surmise::builder().jit(options.jit).stress_gc(options.stress_gc).console(output.clone());
    if let Some(shapes) = options.max_polymorphism {
        builder = builder.max_polymorphism(shapes);
    }
    if !options.topics.is_empty() {
        builder = builder.listener(Tracer { topics: options.topics.clone(), output: output.clone() });
    }
    if options.test262_host {
        builder = builder.test262_host(output.clone());
    }
    builder.build()
}

fn run(engine: &Engine, options: &Options) -> Result<(), Failure> {
    for input in &options.inputs {
        match input {
            Input::Code(code) => engine.eval(code, "<command line>")?,
            Input::File(path) => engine.eval(&read(path)?, &path.to_string_lossy())?,
        };
    }
    Ok(())
}

fn read(path: &Path) -> Result<String, Failure> {
    surmise::read_source(path).map_err(|error| Failure::Unreadable(path.to_owned(), error))
}
