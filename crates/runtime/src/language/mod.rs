//! The operations behind `Instr::Runtime`.

use surmise_bytecode::RuntimeOp;

use crate::*;

/// The arguments are in the caller's frame, where the collector sees them. [`Vm::running`] is the calling function.
pub type Operation = fn(&mut Vm, &[Value]) -> JsResult;

pub fn operation(op: RuntimeOp) -> Operation {
    todo!("{op:?}")
}
