//! The matcher's instructions. Each either succeeds and goes on, or fails and resumes the latest choice.

use std::sync::Arc;

use crate::accelerator::Accelerators;
pub use crate::accelerator::{Accelerator, Attempt, Encoding, Stack};
pub use crate::class::{Class, Symbol, SymbolSet};
use crate::ir::{Assertion, Direction, Folding};
pub use crate::prefilter::Prefilter;

/// An index into the code. While the code is being emitted, it numbers a label instead.
#[derive(Clone, Copy, Debug)]
pub struct Target(pub u32);

impl Target {
    /// As an index into the code.
    #[inline(always)]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A cell of matcher state. Group `n` owns registers `2n` and `2n + 1`; loops and lookarounds own those after.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Register(pub u32);

impl Register {
    /// Where a group starts.
    pub fn start_of(group: u32) -> Self {
        Self(2 * group)
    }

    /// Where a group ends.
    pub fn end_of(group: u32) -> Self {
        Self(2 * group + 1)
    }

    /// As an index into the registers.
    #[inline(always)]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A repetition of one class. However long it is, it takes at most one backtrack entry.
#[derive(Clone, Debug)]
pub struct Run {
    /// What is repeated.
    pub class: Class,
    /// How many must match.
    pub min: u32,
    /// How many more than `min` may match, or `UNBOUNDED`.
    pub extra: u32,
    /// The run may only end before one of these.
    pub follow: SymbolSet,
}

/// A repetition's iteration count and its bounds.
#[derive(Clone, Debug)]
pub struct Counter {
    /// Holds the iterations so far.
    pub register: Register,
    /// How many are required.
    pub min: u32,
    /// How many are allowed, or `UNBOUNDED`.
    pub max: u32,
}

/// Jumps to the first alternative that the next symbol allows.
#[derive(Clone, Debug)]
pub struct Switch {
    /// For each symbol, an index into `targets`.
    pub choice: [u8; Symbol::COUNT],
    /// The alternatives.
    pub targets: Box<[Target]>,
}

/// One step of matching.
#[derive(Clone, Debug)]
#[repr(u8)]
#[allow(missing_docs, reason = "each variant describes its fields")]
pub enum Instruction {
    /// Passes over this code unit.
    Unit(u16),
    /// Passes over one of two code units.
    Either(u16, u16),
    /// Passes over these code units.
    Literal(Box<[u16]>),
    /// Passes over a member.
    Class(Box<Class>),
    /// Passes back over a member.
    ClassBackward(Box<Class>),
    /// A lookaround of one character.
    Peek { direction: Direction, negated: bool, class: Box<Class> },
    /// Takes all that it can and gives nothing back.
    Possessive(Box<Run>),
    /// Takes all that it can, and gives it back bit by bit.
    Greedy(Box<Run>),
    /// Takes as little as it can, and then more.
    Lazy(Box<Run>),
    /// Fails unless the assertion holds.
    Assert(Assertion),
    /// Matches again the text of whichever of `groups` has some.
    Backreference { direction: Direction, folding: Option<Folding>, groups: Arc<[u32]> },
    /// Goes on elsewhere.
    Jump(Target),
    /// Tries `first`, then `second`, leaving out either if its guard lacks the next symbol.
    Fork { first: Target, second: Target, guards: Box<[SymbolSet; 2]> },
    /// Picks an alternative by table.
    Switch(Box<Switch>),
    /// Stores the position, undoably.
    Save(Register),
    /// Stores the position in a register that every successful path writes exactly once, so needs no undoing.
    Store(Register),
    /// Unsets the registers from `first` up to `end`.
    Clear { first: Register, end: Register },
    /// Sets a counter to zero, undoably.
    ResetCount(Register),
    /// Adds one to a counter, undoably.
    Increment(Register),
    /// Goes to `body` below the minimum and to `exit` at the maximum; otherwise on to the fork between them.
    CheckCount { body: Target, exit: Target, counter: Box<Counter> },
    /// Fails if the position is still `start`, unless the counter says that this iteration was required.
    CheckProgress { start: Register, counter: Option<Box<Counter>> },
    /// Records the stack height and the position. A negated lookaround that fails continues at `exit`.
    LookStart { height: Register, origin: Register, negated: bool, exit: Target },
    /// Drops the lookaround's choices and returns to its origin.
    LookAccept { height: Register, origin: Register },
    /// Undoes the negated lookaround that has just matched, and fails.
    LookReject { height: Register },
    /// Succeeds.
    Match,
}

impl Instruction {
    /// Where it may go on, other than at the next instruction.
    pub fn targets(&self) -> impl Iterator<Item = Target> {
        let (few, many): ([Option<Target>; 2], &[Target]) = match *self {
            Instruction::Jump(target) | Instruction::LookStart { exit: target, .. } => ([Some(target), None], &[]),
            Instruction::Fork { first, second, .. } | Instruction::CheckCount { body: first, exit: second, .. } => {
                ([Some(first), Some(second)], &[])
            }
            Instruction::Switch(ref switch) => ([None; 2], &switch.targets),
            _ => ([None; 2], &[]),
        };
        few.into_iter().flatten().chain(many.iter().copied())
    }
}

/// The instructions of one pattern.
#[derive(Debug)]
pub struct Program {
    /// It starts at the first.
    pub code: Box<[Instruction]>,
    /// How many registers it uses.
    pub registers: usize,
    /// How many of them belong to groups.
    pub capture_registers: usize,
    /// Whether a surrogate pair is one character.
    pub unicode: bool,
    /// Where its matches can start.
    pub prefilter: Prefilter,
    pub(crate) accelerators: Accelerators,
}

impl Program {
    pub(crate) fn memory_size(&self) -> usize {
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
        size_of::<Self>() + size_of_val(&*self.code) + owned.sum::<usize>() + self.accelerators.memory_size()
    }
}
