//! Syntax errors, and how they are shown.

use std::fmt::{self, Write};

use crate::lexer::{INVALID_TOKEN, UNTERMINATED_TEMPLATE};
use crate::source::{LineColumn, Source, Span};
use crate::wtf8;

/// Why source text was refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// The code is not valid.
    Syntax,
    /// The code nests deeper than the stack limit allows. An engine throws a RangeError for this.
    StackOverflow,
}

/// Displays as `file:line:column`, the message, and the source line with a caret under the fault.
#[derive(Clone, Debug)]
pub struct SyntaxError {
    /// Whether the code or a limit is to blame.
    pub kind: ErrorKind,
    /// What is wrong, without the place.
    pub message: String,
    /// Where it is in the source.
    pub span: Span,
    /// The text that was refused.
    pub source: Source,
}

/// How many bytes of the line are shown on each side of the fault.
const CONTEXT: usize = 80;

pub(crate) const CANCELLED: &str = "Parsing was cancelled";

impl SyntaxError {
    /// For a source of this name that was given up before it was read.
    pub(crate) fn cancelled(name: &str) -> SyntaxError {
        let source = Source::new(name, "");
        SyntaxError { kind: ErrorKind::Syntax, message: CANCELLED.into(), span: Span::default(), source }
    }

    /// Whether the source only ends too early, so that more text could mend it.
    pub fn is_cut_short(&self) -> bool {
        let rest = self.source.bytes().get(self.span.start as usize..).unwrap_or_default();
        // A comment, a template or a continued string that is left open is reported where it starts.
        rest.is_empty()
            || self.message == UNTERMINATED_TEMPLATE
            || (self.message == INVALID_TOKEN && (rest.starts_with(b"/*") || rest == b"\\"))
    }

    /// Where the fault starts.
    pub fn line_column(&self) -> LineColumn {
        self.source.line_column(self.span.start)
    }

    /// Two lines: the source around the fault, and carets under it.
    pub fn excerpt(&self) -> String {
        let bytes = self.source.bytes();
        let at = (self.span.start as usize).min(bytes.len());
        let boundary = |near: usize| (near..bytes.len()).find(|&i| !wtf8::is_continuation(bytes[i]));
        let from = boundary(at.saturating_sub(CONTEXT)).map_or(at, |from| from.min(at));
        let to = boundary(at + CONTEXT).unwrap_or(bytes.len());

        let mut line = String::from(if from > 0 { "..." } else { "" });
        for point in wtf8::code_points(&bytes[from..at]) {
            if wtf8::is_line_terminator(point) { line.clear() } else { push_printable(&mut line, point) }
        }
        let indent = line.chars().count();
        let (mut offset, mut carets) = (at, 1);
        for point in wtf8::code_points(&bytes[at..to]).take_while(|&point| !wtf8::is_line_terminator(point)) {
            push_printable(&mut line, point);
            if offset < self.span.end as usize {
                carets = line.chars().count() - indent;
            }
            offset += char::from_u32(point).map_or(3, char::len_utf8);
        }
        let clipped = if offset == to && to < bytes.len() { "..." } else { "" };
        format!("{line}{clipped}\n{}{}", " ".repeat(indent), "^".repeat(carets))
    }
}

/// Keeps source text from driving a terminal.
pub(crate) fn push_printable(out: &mut String, point: u32) {
    let reorders_text = matches!(point, 0x202A..=0x202E | 0x2066..=0x2069);
    match char::from_u32(point) {
        Some('\t') => out.push(' '),
        Some(c) if !c.is_control() && !reorders_text => out.push(c),
        Some(_) | None => _ = write!(out, "\\u{{{point:x}}}"),
    }
}

impl fmt::Display for SyntaxError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let LineColumn { line, column } = self.line_column();
        let class = match self.kind {
            ErrorKind::Syntax => "SyntaxError",
            ErrorKind::StackOverflow => "RangeError",
        };
        let mut heading = String::new();
        format!("{}:{line}:{column}: {class}: {}", self.source.name(), self.message)
            .chars()
            .for_each(|c| push_printable(&mut heading, c.into()));
        write!(f, "{heading}\n{}", self.excerpt())
    }
}

impl std::error::Error for SyntaxError {}
