//! Register bytecode for JavaScript: the instruction set, and the tools that derive from its one table.
#![forbid(unsafe_code)]

mod function;
mod instr;
mod liveness;
mod operand;
mod runtime_op;

pub use function::*;
pub use instr::Instr;
pub use liveness::{Liveness, RegSet};
pub use operand::*;
pub use runtime_op::RuntimeOp;
