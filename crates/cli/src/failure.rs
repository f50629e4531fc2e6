//! Why a run ends early, and how that is told.

use std::io;
use std::path::Path;
use std::process::ExitCode;
use std::time::Duration;

use surmise::{Console, Engine, Error, Printable, Stream};

use crate::options::Options;
use crate::output::Output;

pub const UNCAUGHT: u8 = 1;
pub const USAGE: u8 = 2;
pub const LIMIT: u8 = 3;

pub enum Failure {
    /// The command could not do what it was asked to.
    Usage(String),
    Uncaught(Error),
}

impl From<Error> for Failure {
    fn from(error: Error) -> Failure {
        Failure::Uncaught(error)
    }
}

impl Failure {
    pub fn unreadable(path: &Path, error: io::Error) -> Failure {
        Failure::Usage(format!("cannot read {}: {error}", Printable(&path.to_string_lossy())))
    }

    pub fn report(self, engine: &Engine, options: &Options, output: &Output) -> ExitCode {
        let (code, text) = match self {
            Failure::Usage(text) => (USAGE, format!("surmise: {text}")),
            Failure::Uncaught(error) => {
                let is_limit = matches!(error, Error::TimedOut | Error::OutOfMemory { .. });
                (if is_limit { LIMIT } else { UNCAUGHT }, describe(&error, engine, options, output))
            }
        };
        output.line(Stream::Errors, &text);
        code.into()
    }
}

pub fn timed_out(timeout: Duration) -> String {
    format!("Timed out: the timeout is {timeout:?}")
}

/// An error is shown with its properties and its cause, and so is an object that has no text of its own.
pub fn describe(error: &Error, engine: &Engine, options: &Options, output: &Output) -> String {
    let text = error.to_string();
    match (error, options.timeout) {
        (Error::TimedOut, Some(timeout)) => timed_out(timeout),
        (Error::Exception(exception), _) if !options.test262_host => {
            let is_lacking = exception.stack.as_ref() == Some(&text) || text == "[object Object]";
            let fuller = is_lacking.then(|| engine.inspect(exception.value(), output.has_colors(Stream::Errors)));
            fuller.and_then(Result::ok).unwrap_or(text)
        }
        _ => text,
    }
}
