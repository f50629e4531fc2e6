//! What the caller tells the parser.

use crate::names::Text;

/// Checks the pattern and the flags of a regular expression literal. An error is the whole message.
pub type RegExpValidator<'a> = &'a dyn Fn(Text, Text) -> Result<(), String>;

/// Told now and then about how many bytes the work has taken so far. If it answers `false`, the work ends in an error.
pub type Supervisor<'a> = &'a dyn Fn(usize) -> bool;

/// The limits and callbacks of one parse.
#[derive(Clone, Copy)]
pub struct Options<'a> {
    /// The lowest stack address that parsing may reach, give or take a few kilobytes.
    pub stack_limit: usize,
    /// Called when code is loaded, and not when a lazy function is parsed again. Without it, any literal passes.
    pub validate_regexp: Option<RegExpValidator<'a>>,
    /// Parse a script or eval code as strict. For direct eval, this is the strictness of the caller.
    pub strict: bool,
    /// Can stop a parse that takes too long or too much memory.
    pub supervisor: Option<Supervisor<'a>>,
}

impl Options<'_> {
    /// Lets the parser use about `bytes` of stack below the caller's frame.
    pub fn with_stack_budget(bytes: usize) -> Self {
        Options {
            stack_limit: stack_address().saturating_sub(bytes),
            validate_regexp: None,
            strict: false,
            supervisor: None,
        }
    }
}

impl Default for Options<'_> {
    /// A budget that fits on a small thread.
    fn default() -> Self {
        Options::with_stack_budget(192 * 1024)
    }
}

#[inline(always)]
pub(crate) fn stack_address() -> usize {
    let marker = 0u8;
    (&raw const marker).addr()
}

/// The arguments of `Function` or of one of its async and generator siblings.
#[derive(Clone, Copy, Debug)]
pub struct DynamicFunction<'a> {
    /// It is written with `async`.
    pub is_async: bool,
    /// It is written with `*`.
    pub is_generator: bool,
    /// Joined with commas.
    pub parameters: &'a [Text<'a>],
    /// The last argument.
    pub body: Text<'a>,
}
