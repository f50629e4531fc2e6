//! What can go wrong, as the host sees it.

use std::fmt;

use surmise_runtime::error::ErrorData;
use surmise_runtime::{ByteSize, JsResult, Key, Standard, Stop, Thrown, Value as Raw, Vm};

use crate::roots::Root;
use crate::{Engine, Printable, Value};

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug)]
#[non_exhaustive]
pub enum Error {
    /// Source text that the host gave was refused. A script's own `eval` throws an exception instead.
    Syntax(Box<SyntaxError>),
    /// A script threw, and nothing caught it.
    Exception(Box<Exception>),
    /// The heap limit was reached. Scripts cannot catch this, and the engine can be used again.
    OutOfMemory { limit: usize },
    /// The timeout or the deadline has passed. Scripts cannot catch this, and the engine can be used again.
    TimedOut,
    /// An [`InterruptHandle`](crate::InterruptHandle) was used. Scripts cannot catch this either.
    Interrupted,
    /// A module waits at a top-level `await` that nothing is left to end.
    Unsettled { module: String },
    /// A value was given to an engine that did not make it.
    WrongEngine,
    /// A value needs an engine, and its own is gone or it never had one.
    EngineDropped,
    /// The engine was entered from a listener, a console or a loader, or after it had panicked.
    Busy,
    /// A host function's own failure, which scripts see as an `Error` with its text.
    Host(Box<dyn std::error::Error + Send + Sync>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SyntaxError {
    pub message: String,
    pub file: String,
    /// Counted from 1.
    pub line: u32,
    /// Counted from 1, in UTF-16 units.
    pub column: u32,
    /// Two lines: the source around the fault, and carets under it.
    pub excerpt: String,
}

pub struct Exception {
    /// Empty unless an object with a `name` was thrown.
    pub name: String,
    /// The `message` of an object that has one; otherwise the thrown value as a string.
    pub message: String,
    /// The `stack` property, if that is a string.
    pub stack: Option<String>,
    /// What `String(value)` gives.
    summary: String,
    value: Root,
}

impl Exception {
    /// Reads the value's properties, which may run JavaScript. What that throws is dropped.
    fn new(vm: &mut Vm, value: Raw) -> Exception {
        fn quietly<T>(vm: &mut Vm, result: JsResult<T>) -> Option<T> {
            result.map_err(|thrown| vm.take_exception(thrown)).ok()
        }
        let [name, message, stack] = [vm.names.name, vm.names.message, vm.names.stack].map(|key: Key| {
            let found = vm.get(value.as_object()?, key);
            Some(quietly(vm, found)?.as_string()?.to_lossy())
        });
        let text = vm.to_string(value);
        let summary = quietly(vm, text).map_or_else(|| vm.describe(value), |text| text.to_lossy());
        let (name, message) = (name.unwrap_or_default(), message.unwrap_or_else(|| summary.clone()));
        Exception { name, message, stack, summary, value: Root::new(vm, value) }
    }

    /// What was thrown.
    pub fn value(&self, engine: &Engine) -> Result<Value> {
        engine.enter(|vm| self.value.get(vm).map(|raw| Value::new(vm, raw)).ok_or(Error::WrongEngine))
    }
}

impl Error {
    pub fn host(error: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> Error {
        Error::Host(error.into())
    }

    pub(crate) fn thrown(vm: &mut Vm, value: Raw) -> Error {
        Error::Exception(Box::new(Exception::new(vm, value)))
    }

    pub(crate) fn stopped(vm: &Vm, reason: Stop) -> Error {
        match reason {
            Stop::OutOfMemory => Error::OutOfMemory { limit: vm.heap_limit() },
            Stop::TimedOut => Error::TimedOut,
            Stop::Interrupted => Error::Interrupted,
        }
    }

    /// Takes the pending exception.
    pub(crate) fn caught(vm: &mut Vm, thrown: Thrown) -> Error {
        match vm.take_exception(thrown) {
            (_, Some(reason)) => Error::stopped(vm, reason),
            (value, None) => Error::thrown(vm, value),
        }
    }

    /// Takes the pending exception of a step that only read source text.
    pub(crate) fn refused(vm: &mut Vm, thrown: Thrown) -> Error {
        let Ok(value) = vm.catch(thrown) else { return Error::caught(vm, thrown) };
        let error = value.as_instance::<ErrorData>();
        match error.as_ref().and_then(|error| error.syntax.as_deref()) {
            Some(syntax) => Error::Syntax(Box::new(SyntaxError {
                message: syntax.message.clone(),
                file: syntax.source.name().into(),
                line: syntax.line_column().line,
                column: syntax.line_column().column,
                excerpt: syntax.excerpt(),
            })),
            None => Error::thrown(vm, value),
        }
    }

    /// Hands the error to the running script.
    pub(crate) fn throw(self, vm: &mut Vm) -> Thrown {
        match &self {
            Error::Syntax(error) => vm.syntax_error(&error.message),
            Error::Exception(exception) => match exception.value.get(vm) {
                Some(value) => vm.throw(value),
                None => vm.throw_error(Standard::ErrorPrototype, &exception.summary),
            },
            Error::OutOfMemory { .. } => vm.stop(Stop::OutOfMemory),
            Error::TimedOut => vm.stop(Stop::TimedOut),
            Error::Interrupted => vm.stop(Stop::Interrupted),
            Error::Unsettled { .. } | Error::WrongEngine | Error::EngineDropped | Error::Busy | Error::Host(_) => {
                vm.throw_error(Standard::ErrorPrototype, &self.to_string())
            }
        }
    }
}

impl fmt::Display for SyntaxError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let SyntaxError { message, file, line, column, excerpt } = self;
        write!(f, "{}:{line}:{column}\n{excerpt}\nSyntaxError: {}", Printable(file), Printable(message))
    }
}

impl fmt::Display for Exception {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.stack {
            Some(stack) if stack.contains(&self.name) && stack.contains(&self.message) => f.write_str(stack),
            Some(stack) => write!(f, "{}\n{stack}", self.summary),
            None => f.write_str(&self.summary),
        }
    }
}

impl fmt::Debug for Exception {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Error::Syntax(error) => error.fmt(f),
            Error::Exception(exception) => exception.fmt(f),
            Error::OutOfMemory { limit } => write!(f, "Out of memory: the heap limit is {}", ByteSize(*limit)),
            Error::TimedOut => f.write_str("Timed out: the time limit was reached"),
            Error::Interrupted => f.write_str("The script was interrupted"),
            Error::Unsettled { module } => write!(f, "A top-level await in {} never ended", Printable(module)),
            Error::WrongEngine => f.write_str("The value belongs to another engine"),
            Error::EngineDropped => f.write_str("The value has no engine"),
            Error::Busy => f.write_str("The engine cannot be entered from here"),
            Error::Host(error) => error.fmt(f),
        }
    }
}

impl std::error::Error for Error {}
