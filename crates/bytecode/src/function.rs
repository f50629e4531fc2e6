//! A compiled function.

use crate::{Instr, Jump, Operand, Pc};

/// A string in one of the engine's two forms.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Text {
    Latin1(Box<[u8]>),
    Utf16(Box<[u16]>),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Constant {
    Number(f64),
    String(Text),
    /// Digits in `radix`.
    BigInt {
        digits: Box<str>,
        radix: u8,
    },
    /// A well-known symbol, by its name as a property of `Symbol`.
    Symbol(&'static str),
    Immediate(crate::Immediate),
    /// Up to 64 distinct property names, none of them an array index.
    Keys(Box<[Text]>),
    /// The primitive elements of an array literal.
    List(Box<[Constant]>),
}

/// The targets for consecutive integers.
#[derive(Clone, Debug, PartialEq)]
pub struct Switch {
    pub first: i32,
    pub targets: Box<[Jump]>,
}

/// Sends what is thrown in `start..end` to `target`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Handler {
    pub start: Pc,
    pub end: Pc,
    pub target: Pc,
}

/// How a coroutine is to go on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ResumeMode {
    Next = 0,
    Throw = 1,
    Return = 2,
}

#[derive(Debug)]
pub struct Function {
    pub code: Box<[Instr]>,
    pub constants: Box<[Constant]>,
    pub switches: Box<[Switch]>,
    /// Inner ranges come first.
    pub handlers: Box<[Handler]>,
    /// Registers from `r2` that a call fills with arguments, or with `undefined`.
    pub parameter_count: u16,
    pub register_count: u16,
    /// The size of a feedback vector's slots.
    pub feedback_bytes: u32,
    /// The function reads its arguments other than through its parameters, so its frame must not overlap them.
    pub keeps_arguments: bool,
}

impl Function {
    pub fn handler(&self, pc: Pc) -> Option<Pc> {
        self.handlers.iter().find(|handler| (handler.start..handler.end).contains(&pc)).map(|handler| handler.target)
    }

    /// Shows `visit` each place that the instruction at `pc` can jump to.
    pub fn jump_targets(&self, pc: Pc, mut visit: impl FnMut(Pc)) {
        self.code[pc.index()].operands(|_, operand| {
            if let Operand::Jump(jump) = operand {
                visit(jump.from(pc));
            } else if let Operand::Switch(table) = operand {
                self.switches[table.index()].targets.iter().for_each(|jump| visit(jump.from(pc)));
            }
        });
    }
}
