#![doc = include_str!("../README.md")]

pub use surmise_embed::*;
#[cfg(feature = "macros")]
pub use surmise_macros::{Trace, class};
use surmise_runtime::{Hooks, Vm};

/// Starts to describe an [`Engine`].
pub fn builder() -> Builder {
    let hooks = Hooks {
        interpret: surmise_interpreter::interpret,
        interpret_private: surmise_interpreter::interpret_private,
        resume: surmise_interpreter::resume,
        definition: surmise_builtins::definition,
    };
    // SAFETY: these are the tiers that the runtime's contracts were written for.
    unsafe { Builder::new(Backend { hooks, install_tiering }) }
}

#[cfg(feature = "jit")]
fn install_tiering(vm: &mut Vm, jit: Jit, tuning: Tuning) {
    match jit {
        Jit::On => surmise_jit::install(vm, surmise_jit::Mode::Background, tuning),
        Jit::Eager => surmise_jit::install(vm, surmise_jit::Mode::Eager, tuning),
        Jit::Off => {}
    }
}

#[cfg(not(feature = "jit"))]
fn install_tiering(_: &mut Vm, _: Jit, _: Tuning) {}

#[cfg(all(doctest, feature = "macros"))]
#[doc = include_str!("../GUIDE.md")]
struct Guide;
