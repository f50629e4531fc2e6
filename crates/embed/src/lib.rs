//! The safe way into the Surmise JavaScript engine. Most programs use it through the `surmise` crate, which supplies
//! the [`Backend`].
//!
//! A new [`Engine`] has the language's own globals and nothing else: no console, no files, no modules. The
//! [`Builder`] and [`Engine::function`] add what the host wants to give.

mod alarm;
mod asynchronous;
mod builder;
mod call;
mod cause;
mod class;
mod console;
mod convert;
mod engine;
mod entry;
mod error;
mod files;
mod function;
mod handles;
mod limits;
mod lock;
mod module;
#[cfg(feature = "explain")]
mod observing;
mod roots;
mod serial;
mod shield;
mod test262;
mod trace;
mod web;

pub use asynchronous::{Pending, Promise};
pub use builder::{Backend, Builder, Jit};
pub use call::{Call, Parameter, This};
pub use class::{Body, Class, Instance, Member, Role};
pub use console::{Console, Stream, is_incomplete};
pub use convert::{FromJs, IntoArguments, IntoJs, Rest};
pub use engine::{Engine, WeakEngine};
pub use error::{ConversionError, Error, Exception, Result, SyntaxError};
pub use files::{FileLoader, decode_source, read_source};
pub use function::HostFunction;
pub use handles::{Array, ArrayBuffer, Element, Function, JsString, Object, Type, TypedArray, Uint8Array, Value};
pub use module::{MemoryLoader, Module, ModuleKind, ModuleLoader};
pub use serial::Serde;
pub use surmise_events::{CacheState, DeoptReason, Event, Listener, Printable, Site, Topic};
#[cfg(feature = "explain")]
pub use surmise_explain as explain;
pub use surmise_runtime::{InterruptHandle, Tuning};
pub use trace::{Trace, Tracer};
