//! The virtual machine: realms, frames, functions, and the operations of the language. It does not know which tier
//! runs a function; every function has an entry point, and [`Hooks`] supplies the rest.
//!
//! The rule of [`surmise_object`] applies throughout: a collection happens only in [`Vm::poll`], which any call of
//! JavaScript may reach, and values that outlive one must be in a local variable, a [`List`] or a traced cell.

mod arguments;
mod bigint;
mod call;
mod code;
mod context;
mod convert;
mod copy;
pub mod coroutine;
mod definition;
mod entries;
mod enumerate;
pub mod error;
mod execute;
pub mod exotic;
mod families;
mod frame;
mod function;
mod globals;
pub mod helpers;
mod intrinsic;
mod iterate;
mod job;
pub mod language;
mod lazy_function;
mod limits;
mod literal;
mod long_values;
pub mod module;
mod names;
mod native;
mod notes;
pub mod numeric;
pub mod observe;
mod operators;
mod private_context;
pub mod promise;
mod property;
mod protocol;
mod realm;
pub mod regexp;
pub mod scalar;
mod script;
mod short_bigint;
pub mod shortcuts;
mod source_cache;
mod span;
mod standard;
mod tuning;
mod vm;

pub use code::{Body, Code};
pub use context::{Context, EntryPoint, Failures};
pub use convert::Hint;
pub use definition::{Definition, Member};
pub use enumerate::Enumeration;
pub use error::{JsResult, Thrown};
pub use execute::Activation;
pub use families::{Branch, Second, binary_parts, branch_parts, unary_parts};
pub use frame::{Frame, InlinedPosition, OptimizedFrame, Position, ValueStack};
pub use function::{Accessor, Bound, Closure, Env};
pub use intrinsic::{Intrinsic, NumberTest};
pub use iterate::{ArrayIterator, Iter, QuickStep, Yields};
pub use job::JobSource;
pub use limits::{ByteSize, InterruptHandle, Stop};
pub use long_values::{KeySet, ReadUnits};
pub use names::{Names, Symbols};
pub use native::{Args, Builtin, Native, NativeFn, QuickStepFn, StepFn};
pub use notes::ShapeNotes;
pub use numeric::{BinaryOp, UnaryOp};
pub use property::{Descriptor, OwnProperty, StoreMode};
pub use protocol::Protocol;
pub use realm::Realm;
pub use shortcuts::Shortcut;
pub use source_cache::Purpose;
pub use span::{Element, Span};
pub use standard::Standard;
pub use surmise_object::*;
use surmise_platform as platform;
pub use surmise_platform::wipe_stack;
pub use tuning::Tuning;
pub use vm::{Hooks, Tiering, Vm};

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
