//! The matcher's instructions. Each either succeeds and goes on, or fails and resumes the latest choice.

use std::sync::Arc;

use crate::class::{Class, Symbol, SymbolSet};
use crate::ir::{Assertion, Direction, Folding};
use crate::prefilter::Prefilter;

/// An index into the code. While the code is being emitted, it numbers a label instead.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Target(pub u32);

impl Target {
    #[inline(always)]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A cell of matcher state. Group `n` owns registers `2n` and `2n + 1`; loops and lookarounds own those after.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Register(pub u32);

impl Register {
    pub fn start_of(group: u32) -> Self {
        Self(2 * group)
    }

    pub fn end_of(group: u32) -> Self {
        Self(2 * group + 1)
    }

    #[inline(always)]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A repetition of one class. However long it is, it takes at most one backtrack entry.
#[derive(Clone, Debug)]
pub(crate) struct Run {
    pub class: Class,
    pub min: u32,
    /// How many more than `min` may match, or `UNBOUNDED`.
    pub extra: u32,
    /// The run may only end before one of these.
    pub follow: SymbolSet,
}

/// A repetition's iteration count and its bounds.
#[derive(Clone, Debug)]
pub(crate) struct Counter {
    pub register: Register,
    pub min: u32,
    pub max: u32,
}

/// Jumps to the first alternative that the next symbol allows.
#[derive(Clone, Debug)]
pub(crate) struct Switch {
    pub choice: [u8; Symbol::COUNT],
    pub targets: Box<[Target]>,
}

#[derive(Clone, Debug)]
#[repr(u8)]
pub(crate) enum Instruction {
    Unit(u16),
    Either(u16, u16),
    Literal(Box<[u16]>),
    Class(Box<Class>),
    ClassBackward(Box<Class>),
    /// A lookaround of one character.
    Peek {
        direction: Direction,
        negated: bool,
        class: Box<Class>,
    },
    /// Takes all that it can and gives nothing back.
    Possessive(Box<Run>),
    Greedy(Box<Run>),
    Lazy(Box<Run>),
    Assert(Assertion),
    Backreference {
        direction: Direction,
        folding: Option<Folding>,
        groups: Arc<[u32]>,
    },
    Jump(Target),
    /// Tries `first`, then `second`, leaving out either if its guard lacks the next symbol.
    Fork {
        first: Target,
        second: Target,
        guards: Box<[SymbolSet; 2]>,
    },
    Switch(Box<Switch>),
    /// Stores the position, undoably.
    Save(Register),
    /// Stores the position in a register that every successful path writes exactly once, so needs no undoing.
    Store(Register),
    /// Unsets the registers from `first` up to `end`.
    Clear {
        first: Register,
        end: Register,
    },
    ResetCount(Register),
    Increment(Register),
    /// Goes to `body` below the minimum and to `exit` at the maximum; otherwise on to the fork between them.
    CheckCount {
        body: Target,
        exit: Target,
        counter: Box<Counter>,
    },
    /// Fails if the position is still `start`, unless the counter says that this iteration was required.
    CheckProgress {
        start: Register,
        counter: Option<Box<Counter>>,
    },
    /// Records the stack height and the position. A negated lookaround that fails continues at `exit`.
    LookStart {
        height: Register,
        origin: Register,
        negated: bool,
        exit: Target,
    },
    /// Drops the lookaround's choices and returns to its origin.
    LookAccept {
        height: Register,
        origin: Register,
    },
    /// Undoes the negated lookaround that has just matched, and fails.
    LookReject {
        height: Register,
    },
    Match,
}

#[derive(Debug)]
pub(crate) struct Program {
    pub code: Box<[Instruction]>,
    pub registers: usize,
    pub capture_registers: usize,
    pub unicode: bool,
    pub prefilter: Prefilter,
}

impl Program {
    pub fn memory_size(&self) -> usize {
        let class = |class: &Class| size_of::<Run>() + size_of_val(class.wide.ranges());
        let owned = self.code.iter().map(|instruction| match instruction {
            Instruction::Literal(units) => size_of_val(&**units),
            Instruction::Class(set) | Instruction::ClassBackward(set) | Instruction::Peek { class: set, .. } => {
                class(set)
            }
            Instruction::Possessive(run) | Instruction::Greedy(run) | Instruction::Lazy(run) => class(&run.class),
            Instruction::Fork { guards, .. } => size_of_val(&**guards),
            Instruction::Switch(switch) => size_of::<Switch>() + size_of_val(&*switch.targets),
            Instruction::CheckCount { .. } | Instruction::CheckProgress { .. } => size_of::<Counter>(),
            Instruction::Unit(_)
            | Instruction::Either(..)
            | Instruction::Assert(_)
            | Instruction::Backreference { .. }
            | Instruction::Jump(_)
            | Instruction::Save(_)
            | Instruction::Store(_)
            | Instruction::Clear { .. }
            | Instruction::ResetCount(_)
            | Instruction::Increment(_)
            | Instruction::LookStart { .. }
            | Instruction::LookAccept { .. }
            | Instruction::LookReject { .. }
            | Instruction::Match => 0,
        });
        size_of::<Self>() + size_of_val(&*self.code) + owned.sum::<usize>()
    }
}
