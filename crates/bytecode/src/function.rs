//! A compiled function.

use std::sync::Arc;

use crate::source_map::SourceMap;
use crate::{EnvSlot, EvalSite, Instr, Jump, Operand, Pc, Template, Text};

/// An entry of a function's table of constants.
#[derive(Clone, Debug, PartialEq)]
pub enum Constant {
    /// Any number.
    Number(f64),
    /// A string literal, or a property name.
    String(Text),
    /// Digits in `radix`.
    BigInt {
        /// Most significant first.
        digits: Box<str>,
        /// 2, 8, 10 or 16.
        radix: u8,
    },
    /// A well-known symbol, by its name as a property of `Symbol`.
    Symbol(&'static str),
    /// Such as `null`, inside a `List`.
    Immediate(crate::Immediate),
    /// Up to 64 distinct property names, none of them an array index.
    Keys(Box<[Text]>),
    /// The primitive elements of an array literal.
    List(Box<[Constant]>),
}

impl Constant {
    /// The most names in [`Constant::Keys`].
    pub const MAX_KEYS: usize = 64;
    /// Arithmetic on a BigInt cannot be interrupted, so none may be larger.
    pub const MAX_BIGINT_BITS: u64 = 1 << 20;
}

/// The targets for consecutive integers.
#[derive(Clone, Debug, PartialEq)]
pub struct Switch {
    /// The integer that the first target is for.
    pub first: i32,
    /// Counted from the instruction that uses the table.
    pub targets: Box<[Jump]>,
}

/// Sends what is thrown in `start..end` to `target`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Handler {
    /// The first instruction that is covered.
    pub start: Pc,
    /// The instruction after the last.
    pub end: Pc,
    /// Where the exception is taken.
    pub target: Pc,
}

/// How a coroutine is to go on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ResumeMode {
    /// With the value as the result of its `yield` or `await`.
    Next = 0,
    /// By throwing the value.
    Throw = 1,
    /// By returning the value.
    Return = 2,
}

/// A name that a script, or sloppy eval code, declares in the global scope.
#[derive(Clone, Debug)]
pub struct GlobalDeclaration {
    /// What is declared.
    pub name: Text,
    /// What declares it.
    pub kind: GlobalKind,
}

/// What declares a global.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GlobalKind {
    /// `var`
    Var,
    /// A function declaration at the top level.
    Function,
    /// A variable for a function in a block, which is silently left out if it cannot be declared.
    BlockFunction,
    /// `let` or `class`.
    Let,
    /// `const`
    Const,
}

/// The strings of a tagged template.
#[derive(Clone, Debug)]
pub struct TemplateSite {
    /// `None` for text with a malformed escape.
    pub cooked: Box<[Option<Text>]>,
    /// The text as it is written.
    pub raw: Box<[Text]>,
}

/// The bytecode of one function, with its tables.
#[derive(Clone, Debug)]
pub struct Function {
    /// The instructions, by [`Pc`].
    pub code: Box<[Instr]>,
    /// By [`Const`](crate::Const).
    pub constants: Box<[Constant]>,
    /// By [`SwitchTable`](crate::SwitchTable).
    pub switches: Box<[Switch]>,
    /// In order, and without overlaps: each range names its innermost handler.
    pub handlers: Box<[Handler]>,
    /// Registers from `r2` that a call fills with arguments, or with `undefined`.
    pub parameter_count: u16,
    /// The size of its frame, counting the callee, `this` and the parameters.
    pub register_count: u16,
    /// The size of a feedback vector's slots.
    pub feedback_bytes: u32,
    /// The function reads its arguments other than through its parameters, so its frame must not overlap them.
    pub keeps_arguments: bool,
    /// The `callee` of its `arguments` is the function, and not an accessor that throws.
    pub exposes_callee: bool,
    /// The functions directly inside it, by [`Child`](crate::Child).
    pub children: Box<[Arc<Template>]>,
    /// What it declares in the global scope before it runs.
    pub globals: Box<[GlobalDeclaration]>,
    /// One for each call that may be a direct `eval`.
    pub eval_sites: Box<[EvalSite]>,
    /// One for each tagged template.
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

    /// Where an exception at `pc` is caught, if that is within this function.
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
