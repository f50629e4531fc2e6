//! Runs verified bytecode, fills in feedback, and counts how hot each function is.
//!
//! The loop in `dispatch.rs` holds only fast paths, which neither collect nor throw. Anything else first publishes
//! the frame, and then goes to the runtime.

mod dispatch;
mod fast;
mod frames;

pub use frames::{interpret, interpret_private, resume};
use surmise_runtime::{Definition, Hooks, Standard};

/// What a [`Vm`](surmise_runtime::Vm) needs to run scripts on this interpreter, with the given standard library.
pub fn hooks(definition: fn(Standard) -> &'static Definition) -> Hooks {
    Hooks { interpret, interpret_private, resume, definition }
}
