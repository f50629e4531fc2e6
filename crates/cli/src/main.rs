//! The `surmise` command.
#![forbid(unsafe_code)]

mod options;
mod output;
mod quantity;

use std::fmt;
use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::{Duration, Instant};

use surmise::{Console, Engine, Error, FileLoader, Printable, Stream};

use crate::options::{Input, Options};
use crate::output::{Output, Tracer};

/// What errors and stacks call the code of `-e`.
const CODE_NAME: &str = "<command line>";

enum Failure {
    Unreadable(PathBuf, std::io::Error),
    Uncaught(Error),
    TimedOut(Duration),
}

impl From<Error> for Failure {
    fn from(error: Error) -> Failure {
        Failure::Uncaught(error)
    }
}

impl Failure {
    fn exit_code(&self) -> ExitCode {
        ExitCode::from(match self {
            Failure::TimedOut(_) | Failure::Uncaught(Error::OutOfMemory { .. }) => 3,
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
            Failure::TimedOut(timeout) => write!(f, "Timed out: the timeout is {timeout:?}"),
        }
    }
}

fn main() -> ExitCode {
    let options = Options::from_command_line();
    let output = Output::new();
    // The operating system frees the heap faster than its destructors would.
    let engine = ManuallyDrop::new(build_engine(&options, &output));
    engine.set_deadline(options.timeout.and_then(|timeout| Instant::now().checked_add(timeout)));
    let result = run(&engine, &options).map_err(|failure| match (failure, options.timeout) {
        (Failure::Uncaught(Error::TimedOut), Some(timeout)) => Failure::TimedOut(timeout),
        (failure, _) => failure,
    });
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
    let mut builder = surmise::builder()
        .jit(options.jit)
        .stress_gc(options.stress_gc)
        .stress_deopt(options.stress_deopt)
        .can_block(options.can_block)
        .console(output.clone())
        .module_loader(FileLoader::default());
    if let Some(bytes) = options.max_heap {
        builder = builder.heap_limit(bytes);
    }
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
    let check_rejections = || if options.test262_host { Ok(()) } else { engine.check_rejections() };
    for input in &options.inputs {
        match input {
            Input::Code(code) => run_either(engine, code, CODE_NAME, || Ok(CODE_NAME.into()))?,
            Input::File(path) if options.test262_host => _ = engine.eval(&read(path)?, &path.to_string_lossy())?,
            Input::File(path) if path.extension().is_none_or(|extension| extension != "mjs") => {
                run_either(engine, &read(path)?, &path.to_string_lossy(), || module_name(path))?;
            }
            Input::File(path) | Input::Module(path) => _ = engine.run_module(&read(path)?, &module_name(path)?)?,
        }
        engine.run_jobs()?;
        check_rejections()?;
    }
    engine.finish_jobs()?;
    Ok(check_rejections()?)
}

/// Runs source text as a script, or as a module if it can only be that.
fn run_either(
    engine: &Engine,
    source: &str,
    name: &str,
    module_name: impl FnOnce() -> Result<String, Failure>,
) -> Result<(), Failure> {
    let as_script = match engine.eval(source, name) {
        Err(Error::Syntax(error)) => error,
        result => return Ok(result.map(drop)?),
    };
    let module_name = module_name()?;
    Ok(engine.run_module(source, &module_name).map(drop).map_err(|error| match error {
        // The reading that gets further is the one that was meant.
        Error::Syntax(as_module)
            if as_module.file == module_name
                && (as_module.line, as_module.column) <= (as_script.line, as_script.column) =>
        {
            Error::Syntax(as_script)
        }
        other => other,
    })?)
}

fn module_name(path: &Path) -> Result<String, Failure> {
    FileLoader::name_of(path).map_err(|error| Failure::Unreadable(path.to_owned(), error))
}

fn read(path: &Path) -> Result<String, Failure> {
    surmise::read_source(path).map_err(|error| Failure::Unreadable(path.to_owned(), error))
}
