//! Tokens. A literal's value is not part of its token: most literals are only checked, and never need one.

use crate::ast::{AssignOp, BinaryOp, LogicalOp, UpdateOp};
use crate::names::Name;
use crate::source::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    End,
    /// No rule accepts this, so the parser comes to report [`Lexer::error`](super::Lexer::error).
    Invalid,
    Identifier,
    /// A word that is always reserved, perhaps spelled with escapes.
    Keyword,
    PrivateName,
    Number,
    BigInt,
    String,
    Backtick,
    LeftParen,
    RightParen,
    LeftBracket,
    RightBracket,
    LeftBrace,
    RightBrace,
    Dot,
    Ellipsis,
    Semicolon,
    Comma,
    Colon,
    Question,
    QuestionDot,
    Arrow,
    Not,
    Tilde,
    Equals,
    CompoundAssign(AssignOp),
    Update(UpdateOp),
    Binary(BinaryOp),
    Logical(LogicalOp),
}

impl Kind {
    pub(crate) const STAR: Kind = Kind::Binary(BinaryOp::Mul);
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Token {
    pub(crate) kind: Kind,
    pub(crate) newline_before: bool,
    /// A number or string that strict code forbids: `010`, `08`, `"\1"`, `"\8"`.
    pub(crate) legacy_octal: bool,
    /// Of an identifier, keyword or private name.
    pub(crate) name: Name,
    /// The name, if it is spelled without escapes and so can act as a keyword. Otherwise empty.
    pub(crate) word: Name,
    pub(crate) start: u32,
    pub(crate) end: u32,
}

impl Token {
    pub(crate) const START: Token = Token {
        kind: Kind::End,
        newline_before: false,
        legacy_octal: false,
        name: Name::EMPTY,
        word: Name::EMPTY,
        start: 0,
        end: 0,
    };

    pub(crate) fn span(&self) -> Span {
        Span::new(self.start, self.end)
    }

    pub(crate) fn is_identifier_name(&self) -> bool {
        matches!(self.kind, Kind::Identifier | Kind::Keyword)
    }
}
