#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

mod accelerator;
mod analysis;
mod case;
mod charset;
mod class;
mod emit;
mod error;
mod flags;
pub mod ir;
mod matcher;
mod parser;
mod prefilter;
pub mod program;
mod property;
mod text;

use std::ops::{ControlFlow, Range};

pub use error::{MatchError, SyntaxError};
pub use flags::Flags;
pub use matcher::Scratch;
pub use text::Text;

use emit::Optimize;
use ir::{GroupName, Pattern};
use matcher::Mode;
use program::{Accelerator, Encoding, Program};

/// Both offsets of a group that took no part in the match.
pub const UNMATCHED: u32 = u32::MAX;

/// Called every few thousand steps with the number of steps since the last call. `Break` abandons the match.
pub type Poll<'a> = &'a mut dyn FnMut(usize) -> ControlFlow<()>;

/// Asked now and then while a pattern is read or compiled. Once it answers `false`, that ends in
/// [`SyntaxError::TooLarge`].
pub type Supervisor<'a> = &'a dyn Fn() -> bool;

/// Reports a pattern's early errors without building its IR or any character set.
///
/// A valid pattern may still be [too large](SyntaxError::TooLarge) to compile.
pub fn validate<'a>(source: impl Into<Text<'a>>, flags: Flags) -> Result<(), SyntaxError> {
    validate_supervised(source.into(), flags, &|| true)
}

/// Like [`validate`], for a caller that may not be able to wait.
pub fn validate_supervised(source: Text<'_>, flags: Flags, supervisor: Supervisor<'_>) -> Result<(), SyntaxError> {
    parser::validate(source, flags, supervisor)
}

/// A compiled pattern. It is immutable, and matches subjects of either encoding.
#[derive(Debug)]
pub struct Regex {
    program: Program,
    flags: Flags,
    names: Box<[GroupName]>,
}

impl Regex {
    /// Parses and compiles a pattern.
    pub fn new<'a>(source: impl Into<Text<'a>>, flags: Flags) -> Result<Self, SyntaxError> {
        Ok(Self::from_pattern(&Pattern::parse(source, flags)?))
    }

    /// Like [`new`](Self::new), for a caller that may not be able to wait.
    pub fn supervised(source: Text<'_>, flags: Flags, supervisor: Supervisor<'_>) -> Result<Self, SyntaxError> {
        let pattern = parser::parse(source, flags, supervisor)?;
        let program = emit::compile(&pattern, Optimize::Yes, supervisor).ok_or(SyntaxError::TooLarge)?;
        Ok(Self::of_program(program, &pattern))
    }

    /// Compiles a parsed pattern.
    pub fn from_pattern(pattern: &Pattern) -> Self {
        Self::compile(pattern, Optimize::Yes)
    }

    /// Compiles to plain backtracking with no shortcuts: the reference against which faster matchers are tested.
    pub fn unoptimized(pattern: &Pattern) -> Self {
        Self::compile(pattern, Optimize::No)
    }

    fn compile(pattern: &Pattern, optimize: Optimize) -> Self {
        Self::of_program(emit::compile(pattern, optimize, &|| true).expect("nothing objects"), pattern)
    }

    fn of_program(program: program::Program, pattern: &Pattern) -> Self {
        Self { program, flags: pattern.flags(), names: pattern.group_names().into() }
    }

    /// The flags that it was made with.
    pub fn flags(&self) -> Flags {
        self.flags
    }

    /// The number of groups, counting the whole match as group 0.
    pub fn group_count(&self) -> usize {
        self.program.capture_registers / 2
    }

    /// The distinct group names, in order of first appearance.
    pub fn group_names(&self) -> &[GroupName] {
        &self.names
    }

    /// The instructions, for a back end that compiles them further.
    pub fn program(&self) -> &Program {
        &self.program
    }

    /// Hands the searches of subjects of one encoding to a faster back end, unless there is one already.
    pub fn accelerate(&self, encoding: Encoding, accelerator: Box<dyn Accelerator>) {
        self.program.accelerators.offer(encoding, accelerator);
    }

    /// Roughly how many bytes the compiled program occupies, for hosts that account for memory.
    pub fn memory_size(&self) -> usize {
        self.program.memory_size()
    }

    /// Finds the first match that starts at or after `start`. The `g` and `y` flags are the caller's business.
    ///
    /// On a match, `captures[2 * n]` and `captures[2 * n + 1]` receive the offsets of group `n`, or [`UNMATCHED`],
    /// for as many groups as fit; otherwise `captures` is untouched. Offsets count code units. With `u` or `v`, a
    /// `start` inside a surrogate pair means the start of that pair.
    #[inline(always)]
    pub fn search<'a>(
        &self,
        subject: impl Into<Text<'a>>,
        start: usize,
        captures: &mut [u32],
        scratch: &mut Scratch,
        poll: Poll<'_>,
    ) -> Result<Option<Range<usize>>, MatchError> {
        matcher::execute(&self.program, subject.into(), start, Mode::Search, captures, scratch, poll)
    }

    /// Like [`search`](Self::search), but the match must begin exactly at `start`.
    #[inline(always)]
    pub fn match_at<'a>(
        &self,
        subject: impl Into<Text<'a>>,
        start: usize,
        captures: &mut [u32],
        scratch: &mut Scratch,
        poll: Poll<'_>,
    ) -> Result<Option<Range<usize>>, MatchError> {
        matcher::execute(&self.program, subject.into(), start, Mode::Sticky, captures, scratch, poll)
    }
}
