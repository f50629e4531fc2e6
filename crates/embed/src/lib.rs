//! The safe way into the Surmise JavaScript engine. Most programs use it through the `surmise` crate, which supplies
//! the [`Backend`].
//!
//! A new [`Engine`] has the language's own globals and nothing else: no console, no files, no modules. The
//! [`Builder`] and [`Engine::function`] add what the host wants to give.

mod alarm;
mod builder;
mod console;
mod engine;
mod error;
mod files;
mod function;
mod jobs;
mod limits;
mod module;
mod roots;
mod test262;
mod value;

pub use builder::{Backend, Builder, Jit};
pub use console::{Console, Stream};
pub use engine::Engine;
pub use error::{Error, Exception, Result, SyntaxError};
pub use files::{FileLoader, read_source};
pub use module::{ModuleKind, ModuleLoader};
pub use surmise_events::{CacheState, DeoptReason, Event, Listener, Printable, Site, Topic};
pub use surmise_runtime::{InterruptHandle, Tuning};
pub use value::Value;
