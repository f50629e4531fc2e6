//! What can go wrong, as the host sees it.

use std::fmt;

use surmise_runtime::error::ErrorData;
use surmise_runtime::{ByteSize, JsResult, Key, Standard, Stop, Thrown, Value as Raw, View, Vm};

use crate::cause::{self, Cause};
use crate::{Printable, Value};

/// The result of nearly everything here.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Everything that can go wrong. `Debug` shows the same as `Display`, so `?` in `main` prints a JavaScript stack.
#[non_exhaustive]
pub enum Error {
    /// Source text that the host gave was refused. A script's own `eval` throws an exception instead.
    Syntax(Box<SyntaxError>),
    /// A script threw, and nothing caught it.
    Exception(Box<Exception>),
    /// The heap limit was reached. Scripts cannot catch this, and the engine can be used again.
    OutOfMemory {
        /// In bytes.
        limit: usize,
        /// If the operating system's limit came first, the bytes that were then in the heap.
        refused_at: Option<usize>,
    },
    /// The timeout or the deadline has passed. Scripts cannot catch this, and the engine can be used again.
    TimedOut,
    /// An [`InterruptHandle`](crate::InterruptHandle) was used. Scripts cannot catch this either.
    Interrupted,
    /// A module waits at a top-level `await` that nothing is left to end.
    Unsettled {
        /// The module's name.
        module: String,
    },
    /// The host waits for a promise that nothing is left to settle.
    NeverSettles,
    /// A value is not what its Rust type needs, or the other way round. Scripts see a `TypeError`.
    Conversion(Box<ConversionError>),
    /// An instance or a buffer is in use further up the stack in a way that excludes this use.
    Borrowed,
    /// Host code has used up the stack, or has moved to another one. Scripts see a `RangeError`.
    TooDeep,
    /// Host code that the engine called has panicked. The engine can be used again.
    Panicked,
    /// A handle was taken out of an instance that the collector had found to be garbage, and its value is gone too.
    Collected,
    /// A value was given to an engine that did not make it.
    WrongEngine,
    /// The engine is gone: dropped, or given up after a panic that it could not contain.
    EngineDropped,
    /// The engine was entered where it cannot run: from a listener, a console, a loader, a destructor or a serde
    /// implementation that it called, while a buffer is borrowed, or after it had itself panicked.
    Busy,
    /// A host function's own failure, which scripts see as an `Error` with its text.
    Host(Box<dyn std::error::Error + Send + Sync>),
}

/// Why a value could not be converted.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ConversionError {
    /// The argument of a host function that was being converted, if any, such as `add(): argument 2`.
    pub subject: String,
    /// The way from the whole value to the fault, such as `items[2].price`. Empty if it is the whole value.
    pub path: String,
    /// What is wrong there.
    pub message: String,
}

/// Where and why source text was refused.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SyntaxError {
    /// What is wrong.
    pub message: String,
    /// The name of the script or module.
    pub file: String,
    /// Counted from 1.
    pub line: u32,
    /// Counted from 1, in UTF-16 units.
    pub column: u32,
    /// Two lines: the source around the fault, and carets under it.
    pub excerpt: String,
}

/// What a script threw.
pub struct Exception {
    /// Empty unless an object with a `name` was thrown.
    pub name: String,
    /// The `message` of an object that has one; otherwise the thrown value as a string.
    pub message: String,
    /// The `stack` property, if that is a string.
    pub stack: Option<String>,
    /// What `String(value)` gives.
    summary: String,
    value: Value,
    cause: Option<Cause>,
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
        Exception { name, message, stack, summary, value: Value::new(vm, value), cause: cause::of(vm, value) }
    }

    /// What was thrown.
    pub fn value(&self) -> &Value {
        &self.value
    }

    /// If it was thrown for an [`Error::Host`], the original error, which can be downcast.
    pub fn host_error(&self) -> Option<&(dyn std::error::Error + Send + Sync + 'static)> {
        self.cause.as_deref().map(|cause| &**cause)
    }
}

/// Turns a pending exception into the host's error.
pub(crate) trait Catch<T> {
    fn catch(self, vm: &mut Vm) -> Result<T>;
}

impl<T> Catch<T> for JsResult<T> {
    #[inline(always)]
    fn catch(self, vm: &mut Vm) -> Result<T> {
        self.map_err(|thrown| Error::caught(vm, thrown))
    }
}

/// One step of a [`ConversionError::path`].
pub(crate) enum Step<'a> {
    Index(usize),
    Name(&'a str),
}

impl Error {
    /// Wraps any error or message, for a host function to return. One of this type stays as it is.
    pub fn host(error: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> Error {
        error.into().downcast().map_or_else(Error::Host, |own| *own)
    }

    /// An [`Error::Conversion`], which scripts see as a `TypeError`.
    #[cold]
    pub fn type_error(message: impl Into<String>) -> Error {
        Error::Conversion(Box::new(ConversionError { message: message.into(), ..ConversionError::default() }))
    }

    #[cold]
    pub(crate) fn expected(wanted: impl fmt::Display, found: Raw) -> Error {
        Error::type_error(format!("expected {wanted}, found {}", describe(found)))
    }

    /// Says that a conversion failed within a part of a larger value.
    #[cold]
    pub(crate) fn within(mut self, step: Step<'_>) -> Error {
        const LONGEST_NAME: usize = 64;
        if let Error::Conversion(error) = &mut self {
            let dot = if error.path.is_empty() || error.path.starts_with('[') { "" } else { "." };
            error.path = match step {
                Step::Index(index) => format!("[{index}]{dot}{}", error.path),
                Step::Name(name) => format!("{}{dot}{}", &name[..name.floor_char_boundary(LONGEST_NAME)], error.path),
            };
        }
        self
    }

    #[cold]
    pub(crate) fn thrown(vm: &mut Vm, value: Raw) -> Error {
        Error::Exception(Box::new(Exception::new(vm, value)))
    }

    pub(crate) fn stopped(vm: &Vm, reason: Stop) -> Error {
        match reason {
            Stop::OutOfMemory => Error::OutOfMemory { limit: vm.heap_limit(), refused_at: vm.refused_at() },
            Stop::TimedOut => Error::TimedOut,
            Stop::Interrupted => Error::Interrupted,
        }
    }

    /// Takes the pending exception.
    #[cold]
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
    #[cold]
    pub(crate) fn throw(self, vm: &mut Vm) -> Thrown {
        match self {
            Error::Host(error) => cause::throw(vm, error),
            Error::Syntax(error) => vm.syntax_error(&error.message),
            Error::Exception(exception) => match exception.value.raw(vm) {
                Ok(value) => vm.throw(value),
                Err(_) => vm.throw_error(Standard::ErrorPrototype, &exception.summary),
            },
            Error::OutOfMemory { .. } => vm.stop(Stop::OutOfMemory),
            Error::TimedOut => vm.stop(Stop::TimedOut),
            Error::Interrupted => vm.stop(Stop::Interrupted),
            Error::TooDeep => vm.stack_overflow(),
            Error::Conversion(_) | Error::Borrowed => vm.type_error(self.to_string()),
            Error::Unsettled { .. }
            | Error::NeverSettles
            | Error::Panicked
            | Error::Collected
            | Error::WrongEngine
            | Error::EngineDropped
            | Error::Busy => vm.throw_error(Standard::ErrorPrototype, &self.to_string()),
        }
    }
}

/// A value as a message names it.
pub(crate) fn describe(value: Raw) -> String {
    match value.as_object() {
        Some(_) if value.is_callable() => "a function".into(),
        Some(object) if object.as_array().is_some() => "an array".into(),
        Some(object) => object
            .as_instance::<View>()
            .map_or_else(|| "an object".into(), |view| format!("a typed array of {:?}", view.scalar)),
        None => surmise_runtime::error::describe(value),
    }
}

impl fmt::Display for ConversionError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (subject, path) = (&self.subject, Printable(&self.path));
        match (subject.is_empty(), self.path.is_empty()) {
            (true, true) => Ok(()),
            (true, false) => write!(f, "at {path}: "),
            (false, true) => write!(f, "{subject}: "),
            (false, false) => write!(f, "{subject} at {path}: "),
        }?;
        Printable(&self.message).fmt(f)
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
            Error::OutOfMemory { refused_at: Some(used), .. } => {
                let used = ByteSize(used.next_multiple_of(1 << 20));
                write!(f, "Out of memory: the operating system's limit allows no more, with {used} in the heap")
            }
            Error::OutOfMemory { limit, refused_at: None } => {
                write!(f, "Out of memory: the heap limit is {}", ByteSize(*limit))
            }
            Error::TimedOut => f.write_str("Timed out: the time limit was reached"),
            Error::Interrupted => f.write_str("The script was interrupted"),
            Error::Unsettled { module } => write!(f, "A top-level await in {} never ended", Printable(module)),
            Error::NeverSettles => f.write_str("Nothing is left that could settle the promise"),
            Error::Conversion(error) => error.fmt(f),
            Error::Borrowed => f.write_str("The object is already in use by the host"),
            Error::TooDeep => f.write_str("Maximum call stack size exceeded"),
            Error::Panicked => f.write_str("A host function panicked"),
            Error::Collected => f.write_str("The value has been collected"),
            Error::WrongEngine => f.write_str("The value belongs to another engine"),
            Error::EngineDropped => f.write_str("The engine has been dropped"),
            Error::Busy => f.write_str("The engine cannot be entered from here"),
            Error::Host(error) => error.fmt(f),
        }
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        if let Error::Host(error) = self { error.source() } else { None }
    }
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Error {
        Error::host(error)
    }
}

impl From<Box<dyn std::error::Error + Send + Sync>> for Error {
    fn from(error: Box<dyn std::error::Error + Send + Sync>) -> Error {
        Error::host(error)
    }
}
