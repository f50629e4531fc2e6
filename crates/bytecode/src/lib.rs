//! Register bytecode for JavaScript: the instruction set, the tools that derive from its one table, and the compiler.
#![forbid(unsafe_code)]

mod compile;
mod disassemble;
mod function;
mod instr;
mod liveness;
mod module;
mod operand;
mod runtime_op;
mod source_map;
mod template;
mod text;
mod verify;

pub use compile::{compile_builtin, compile_dynamic_function, compile_eval, compile_module, compile_script};
pub use disassemble::disassemble;
pub use function::*;
pub use instr::Instr;
pub use liveness::{Liveness, RegSet};
pub use module::{Export, ExportSource, Import, ImportName, ModuleInfo, ModuleRequest};
pub use operand::*;
pub use runtime_op::{NOT_AN_ITERATOR, RuntimeOp};
pub use surmise_parser::{
    DynamicFunction, ErrorKind, LineColumn, Options, RegExpValidator, Source, Span, SyntaxError, Text as TextRef,
};
pub use template::{Compiled, EvalSite, FunctionKind, Template};
pub use text::Text;
pub use verify::{VerifyError, verify};
