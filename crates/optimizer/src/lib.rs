//! From bytecode and feedback to Cranelift IR.
//!
//! [`build`] walks the bytecode once per attempt and does nearly all optimization as it goes: inlining, folding,
//! choosing representations, numbering values, removing loads and checks, and keeping objects virtual until they
//! escape. Loops are peeled, so that the same machinery removes their invariant work. The resulting [`Graph`] is
//! plain data, and [`lower`] can run on any thread.

mod build;
mod effects;
mod ir;
mod lower;
mod marks;
mod place;
mod print;
mod usage;
mod validate;

pub use build::{Built, Doubts, Inlining, MAX_FAILURES, Request, Start, build};
pub use ir::Graph;
pub use lower::{Countdowns, Linkage, Lowered, lower, preserving_thunk};
