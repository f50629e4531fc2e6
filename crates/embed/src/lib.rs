//! The safe way into the Surmise JavaScript engine. Most programs use it through the `surmise` crate, which supplies
//! the [`Backend`].
//!
//! A new [`Engine`] has the language's own globals and nothing else: no console, no files, no modules. The
//! [`Builder`] and [`Engine::function`] add what the host wants to give.

mod builder;
mod console;
mod engine;
mod error;
mod function;
mod roots;
mod test262;
mod text;
mod value;

pub use builder::{Backend, Builder, Jit};
pub use console::{Console, Stream};
pub use engine::Engine;
pub use error::{Error, Exception, Result, SyntaxError};
pub use surmise_events::{CacheState, DeoptReason, Event, Listener, Printable, Site, Topic};
pub use text::read_source;
pub use value::Value;
