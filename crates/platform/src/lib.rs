#![doc = include_str!("../README.md")]

mod memory;
mod processor;
mod registers;
mod stack;

pub use memory::{Mapping, Pages, move_pages, system_would_grant};
pub use processor::{CODE_PAGE, HAS_JIT, HAS_UNORDERED_COMPARISONS, NEEDS_STACK_PROBES, keep_branch, prefetch};
pub use registers::with_native_roots;
pub use stack::{stack_end, stack_pointer, wipe_stack};
