//! Setting up the engine, and running what the command line names.

use std::path::Path;
use std::time::Instant;

use surmise::{Builder, Engine, Error, FileLoader};

use crate::failure::Failure;
use crate::options::{Input, Options};
use crate::output::{Output, Tracer};
use crate::stdin;

/// What errors and stacks call the code of `-e`, and that from standard input.
const CODE_NAME: &str = "<command line>";
const STDIN_NAME: &str = "<stdin>";

pub fn builder(options: &Options, output: &Output) -> Builder {
    let mut builder = surmise::builder()
        .jit(options.jit)
        .stress_gc(options.stress_gc)
        .stress_deopt(options.stress_deopt)
        .inspect_module(options.inspect_module)
        .can_block(options.can_block)
        .console(output.clone())
        .web_globals()
        .fail_on_rejection(!options.interactive && !options.test262_host)
        .module_loader(FileLoader::default());
    if let Some(bytes) = options.max_heap {
        builder = builder.heap_limit(bytes);
    }
    if let Some(timeout) = options.timeout.filter(|_| options.interactive) {
        builder = builder.timeout(timeout);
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
    builder
}

/// Builds the engine, adds the command's own globals, and starts the clock.
pub fn prepare(builder: Builder, options: &Options, output: &Output) -> Engine {
    let engine = builder.build();
    let timeout = options.timeout.filter(|_| !options.interactive);
    let deadline = timeout.and_then(|timeout| Instant::now().checked_add(timeout));
    if let Some((deadline, timeout)) = deadline.zip(timeout) {
        stdin::give_up_at(deadline, timeout, output.clone());
    }
    // Only a heap limit too small for any script makes this fail, and the first one then meets it too.
    _ = engine.global().and_then(|global| global.set("scriptArgs", options.arguments.clone()));
    _ = stdin::install(&engine, options.max_heap);
    engine.set_deadline(deadline);
    engine
}

/// Runs the inputs in order, and then, unless a prompt follows, all the timers that they have left.
pub fn inputs(engine: &Engine, options: &Options) -> Result<(), Failure> {
    // Nothing runs unless everything can be read.
    let sources = options.inputs.iter().enumerate().map(|(place, input)| read(input, place > 0));
    for (input, source) in options.inputs.iter().zip(sources.collect::<Result<Vec<_>, _>>()?) {
        match input {
            Input::Code(_) => run_either(engine, &source, CODE_NAME, || Ok(CODE_NAME.into()))?,
            Input::Stdin => run_either(engine, &source, STDIN_NAME, || Ok(STDIN_NAME.into()))?,
            Input::File(path) if options.test262_host => _ = engine.eval(&source, &path.to_string_lossy())?,
            Input::File(path) if path.extension().is_none_or(|extension| extension != "mjs") => {
                run_either(engine, &source, &path.to_string_lossy(), || module_name(path))?;
            }
            Input::File(path) | Input::Module(path) => _ = engine.run_module(&source, &module_name(path)?)?,
        }
        engine.run_jobs()?;
    }
    if options.interactive { Ok(()) } else { Ok(engine.finish_jobs()?) }
}

fn read(input: &Input, follows_another: bool) -> Result<String, Failure> {
    match input {
        Input::Code(code) => Ok(code.clone()),
        Input::Stdin => stdin::source().map_err(|error| Failure::unreadable(STDIN_NAME.as_ref(), error)),
        Input::File(path) | Input::Module(path) => surmise::read_source(path).map_err(|error| {
            let may_be_argument = follows_another && error.kind() == std::io::ErrorKind::NotFound;
            match Failure::unreadable(path, error) {
                Failure::Usage(text) if may_be_argument => {
                    Failure::Usage(text + "\nArguments for the script go after `--`.")
                }
                failure => failure,
            }
        }),
    }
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
    FileLoader::name_of(path).map_err(|error| Failure::unreadable(path, error))
}
