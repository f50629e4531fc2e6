//! A compiled function.

use std::sync::Arc;

use crate::source_map::SourceMap;
use crate::{EnvSlot, EvalSite, Instr, Jump, Operand, Pc, Template, Text};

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

impl Constant {
    pub const MAX_KEYS: usize = 64;
    /// Arithmetic on a BigInt cannot be interrupted, so none may be larger.
    pub const MAX_BIGINT_BITS: u64 = 1 << 20;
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

/// A name that a script, or sloppy eval code, declares in the global scope.
#[derive(Clone, Debug)]
pub struct GlobalDeclaration {
    pub name: Text,
    pub kind: GlobalKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GlobalKind {
    Var,
    Function,
    /// A variable for a function in a block, which is silently left out if it cannot be declared.
    BlockFunction,
    Let,
    Const,
}

/// The strings of a tagged template.
#[derive(Clone, Debug)]
pub struct TemplateSite {
    /// `None` for text with a malformed escape.
    pub cooked: Box<[Option<Text>]>,
    pub raw: Box<[Text]>,
}

#[derive(Clone, Debug)]
pub struct Function {
    pub code: Box<[Instr]>,
    pub constants: Box<[Constant]>,
    pub switches: Box<[Switch]>,
    /// In order, and without overlaps: each range names its innermost handler.
    pub handlers: Box<[Handler]>,
    /// Registers from `r2` that a call fills with arguments, or with `undefined`.
    pub parameter_count: u16,
    pub register_count: u16,
    /// The size of a feedback vector's slots.
    pub feedback_bytes: u32,
    /// The function reads its arguments other than through its parameters, so its frame must not overlap them.
    pub keeps_arguments: bool,
    /// The `callee` of its `arguments` is the function, and not an accessor that throws.
    pub exposes_callee: bool,
    pub children: Box<[Arc<Template>]>,
    pub globals: Box<[GlobalDeclaration]>,
    pub eval_sites: Box<[EvalSite]>,
    pub template_sites: Box<[TemplateSite]>,
    /// Where a mapped `arguments` finds each parameter; `None` if a later one has the same name.
    pub parameter_slots: Box<[Option<EnvSlot>]>,
    pub(crate) source_map: SourceMap,
}

impl Function {
    /// Whether `slot` is that of a `Resume` just before `pc`, rather than of a loop that starts there.
    pub fn resumes_at(&self, pc: Pc, slot: crate::EntrySlot) -> bool {
        matches!(self.code[..pc.index()].last(), Some(&Instr::Resume { slot: own, .. }) if own == slot)
    }

    pub fn handler(&self, pc: Pc) -> Option<Pc> {
        let handler = self.handlers.get(self.handlers.partition_point(|handler| handler.end <= pc))?;
        (handler.start <= pc).then_some(handler.target)
    }

    /// The offset in the source that the instruction at `pc` came from.
    pub fn position(&self, pc: Pc) -> u32 {
        self.source_map.position(pc)
    }

    /// The source text of what the instruction at `pc` calls, constructs or iterates over.
    pub fn culprit(&self, pc: Pc) -> Option<String> {
        self.source_map.culprit(pc)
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
