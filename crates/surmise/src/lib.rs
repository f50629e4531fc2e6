//! A JavaScript engine in pure Rust.
//!
//! ```
//! let engine = surmise::builder().heap_limit(64 << 20).build();
//! let answer = engine.eval("function times(a, b) { return a * b } times(6, 7)", "example.js")?;
//! assert_eq!(answer.as_number(), Some(42.0));
//! # Ok::<(), surmise::Error>(())
//! ```

pub use surmise_embed::*;
use surmise_runtime::{Hooks, Vm};

/// Starts to describe an [`Engine`].
pub fn builder() -> Builder {
    let hooks = Hooks {
        interpret: surmise_interpreter::interpret,
        resume: surmise_interpreter::resume,
        definition: surmise_builtins::definition,
    };
    // SAFETY: these are the tiers that the runtime's contracts were written for.
    unsafe { Builder::new(Backend { hooks, install_tiering }) }
}

fn install_tiering(_: &mut Vm, _: Jit) {}
