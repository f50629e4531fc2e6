//! Bytes to tokens, one at a time. The parser says when a `/` starts a regular expression and when a `}` goes on
//! with a template.

mod literal;
mod token;

pub(crate) use literal::Quoting;
pub(crate) use token::{Kind, Token};

use std::ops::Range;

use crate::ast::{AssignOp, BinaryOp, LogicalOp, UpdateOp};
use crate::error::CANCELLED;
use crate::names::{Name, Names, Text};
use crate::options::Supervisor;
use crate::source::Span;
use crate::wtf8;

pub(crate) const UNTERMINATED_TEMPLATE: &str = "Unterminated template literal";
pub(crate) const INVALID_TOKEN: &str = "Invalid or unexpected token";
const INVALID_UNICODE_ESCAPE: &str = "Invalid Unicode escape sequence";

const ALLOWANCE: usize = Text::PIECE;

/// The ASCII bytes that can go on an identifier.
static IDENTIFIER_PART: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0u8;
    while byte < 128 {
        table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'$';
        byte += 1;
    }
    table
};

fn is_identifier_start(point: u32) -> bool {
    char::from_u32(point).is_some_and(|c| c == '$' || c == '_' || unicode_id_start::is_id_start(c))
}

fn is_identifier_part(point: u32) -> bool {
    char::from_u32(point)
        .is_some_and(|c| matches!(c, '$' | '_' | '\u{200C}' | '\u{200D}') || unicode_id_start::is_id_continue(c))
}

fn is_wide_space(point: u32) -> bool {
    matches!(point, 0xA0 | 0x1680 | 0x2000..=0x200A | 0x202F | 0x205F | 0x3000 | 0xFEFF)
}

#[derive(Clone, Copy)]
pub(crate) struct LexError {
    pub(crate) message: &'static str,
    pub(crate) span: Span,
}

pub(crate) struct Lexer<'s> {
    bytes: &'s [u8],
    /// The start of `bytes` that may be read before the supervisor is asked again, so that a vast token can be left.
    allowed: &'s [u8],
    supervisor: Option<Supervisor<'s>>,
    /// The supervisor has objected, and `bytes` was cut short to end every scan.
    is_cancelled: bool,
    position: usize,
    html_comments: bool,
    pub(crate) token: Token,
    pub(crate) names: Names,
    /// Why the latest invalid token is invalid.
    pub(crate) error: LexError,
    units: Vec<u16>,
    narrow: Vec<u8>,
}

impl<'s> Lexer<'s> {
    pub(crate) fn new(bytes: &'s [u8], html_comments: bool, supervisor: Option<Supervisor<'s>>) -> Self {
        Lexer {
            bytes,
            allowed: &bytes[..bytes.len().min(ALLOWANCE)],
            supervisor,
            is_cancelled: false,
            position: 0,
            html_comments,
            token: Token::START,
            names: Names::default(),
            error: LexError { message: INVALID_TOKEN, span: Span::default() },
            units: Vec::new(),
            narrow: Vec::new(),
        }
    }

    pub(crate) fn slice(&self, span: Span) -> &'s [u8] {
        &self.bytes[span.start as usize..span.end as usize]
    }

    /// Goes on from `position`, with the token found there.
    pub(crate) fn seek(&mut self, position: u32) {
        self.position = position as usize;
        self.advance();
    }

    /// The token `distance` after the current one.
    pub(crate) fn peek(&mut self, distance: usize) -> Token {
        let saved = (self.position, self.token);
        (0..distance).for_each(|_| self.advance());
        let token = self.token;
        (self.position, self.token) = saved;
        token
    }

    /// Zero past the end.
    #[inline(always)]
    fn byte(&self, at: usize) -> u8 {
        self.bytes.get(at).copied().unwrap_or(0)
    }

    fn point(&self, at: usize) -> Option<(u32, usize)> {
        wtf8::decode(self.bytes.get(at..)?)
    }

    #[inline(always)]
    fn skip_while(&mut self, mut at: usize, wanted: impl Fn(u8) -> bool) -> usize {
        loop {
            match self.allowed.get(at) {
                Some(&byte) if wanted(byte) => at += 1,
                None if self.allow_more(at) => {}
                Some(_) | None => return at,
            }
        }
    }

    /// Whether there is a byte at `at`, and it may be read.
    #[inline]
    fn reaches(&mut self, at: usize) -> bool {
        at < self.allowed.len() || self.allow_more(at)
    }

    #[cold]
    fn allow_more(&mut self, at: usize) -> bool {
        if at < self.bytes.len() && self.supervisor.is_some_and(|allows| !allows(0)) {
            self.cancel(at);
        }
        self.allowed = &self.bytes[..self.bytes.len().min(at + ALLOWANCE)];
        at < self.allowed.len()
    }

    /// Nothing from `at` on is read any more.
    fn cancel(&mut self, at: usize) {
        (self.bytes, self.is_cancelled) = (&self.bytes[..at.max(self.position).min(self.bytes.len())], true);
        self.allowed = self.bytes;
    }

    /// Interns the `len` units of a token that ends at `end`.
    #[inline(always)]
    fn intern(&mut self, text: Text, len: usize, end: usize) -> Name {
        if len < ALLOWANCE { self.names.intern(text) } else { self.intern_long(text, end) }
    }

    #[cold]
    fn intern_long(&mut self, text: Text, end: usize) -> Name {
        let (supervisor, is_whole) = (self.supervisor, std::cell::Cell::new(true));
        let goes_on = || {
            is_whole.set(supervisor.is_none_or(|allows| allows(0)));
            is_whole.get()
        };
        let name = self.names.intern_long(text, &goes_on);
        if !is_whole.get() {
            self.cancel(end);
        }
        name
    }

    /// The first byte from `from` on that `find` reports in a stretch of the source.
    fn search(&mut self, mut from: usize, find: impl Fn(&[u8]) -> Option<usize>) -> Option<usize> {
        while self.reaches(from) {
            match find(&self.allowed[from..]) {
                Some(offset) => return Some(from + offset),
                None => from = self.allowed.len(),
            }
        }
        None
    }

    fn fault(&self, message: &'static str, start: usize, end: usize) -> LexError {
        LexError { message, span: Span::new(start as u32, end.min(self.bytes.len()) as u32) }
    }

    /// The kind and end of a token, or an invalid token that stays where it is.
    #[inline]
    fn settle(&mut self, start: usize, scanned: Result<(Kind, usize), LexError>) -> (Kind, usize) {
        scanned.unwrap_or_else(|error| {
            self.error = error;
            (Kind::Invalid, start)
        })
    }

    pub(crate) fn advance(&mut self) {
        let mut at = self.position;
        self.token.newline_before = false;
        self.token.word = Name::EMPTY;
        let (kind, end) = loop {
            let Some(&byte) = self.bytes.get(at) else {
                let cancelled = self.fault(CANCELLED, at, at);
                break if self.is_cancelled { self.settle(at, Err(cancelled)) } else { (Kind::End, at) };
            };
            let single = |kind| (kind, at + 1);
            break match byte {
                b' ' | b'\t' | 0x0B | 0x0C => {
                    at = self.skip_while(at + 1, |byte| byte == b' ');
                    continue;
                }
                b'\n' | b'\r' => {
                    self.token.newline_before = true;
                    at = self.skip_while(at + 1, |byte| byte == b' ');
                    continue;
                }
                b'a'..=b'z' | b'A'..=b'Z' | b'_' | b'$' => self.word(at, at),
                b'(' => single(Kind::LeftParen),
                b')' => single(Kind::RightParen),
                b'[' => single(Kind::LeftBracket),
                b']' => single(Kind::RightBracket),
                b'{' => single(Kind::LeftBrace),
                b'}' => single(Kind::RightBrace),
                b';' => single(Kind::Semicolon),
                b',' => single(Kind::Comma),
                b':' => single(Kind::Colon),
                b'~' => single(Kind::Tilde),
                b'`' => single(Kind::Backtick),
                b'.' if self.bytes[at..].starts_with(b"...") => (Kind::Ellipsis, at + 3),
                b'.' if !self.byte(at + 1).is_ascii_digit() => single(Kind::Dot),
                b'.' | b'0'..=b'9' => {
                    let scanned = self.number(at);
                    self.settle(at, scanned)
                }
                b'"' | b'\'' => {
                    let scanned = self.string(at);
                    self.settle(at, scanned)
                }
                b'/' if self.byte(at + 1) == b'*' => match self.block_comment_end(at) {
                    Some(end) => {
                        at = end;
                        continue;
                    }
                    None => self.settle(at, Err(self.fault(INVALID_TOKEN, at, at + 2))),
                },
                b'/' | b'<' | b'-' | b'#' if self.starts_line_comment(at, byte) => {
                    at = self.line_end(at);
                    continue;
                }
                b'#' => self.private_name(at),
                b'=' => match (self.byte(at + 1), self.byte(at + 2)) {
                    (b'=', b'=') => (Kind::Binary(BinaryOp::StrictEq), at + 3),
                    (b'=', _) => (Kind::Binary(BinaryOp::Eq), at + 2),
                    (b'>', _) => (Kind::Arrow, at + 2),
                    (_, _) => single(Kind::Equals),
                },
                b'!' => match (self.byte(at + 1), self.byte(at + 2)) {
                    (b'=', b'=') => (Kind::Binary(BinaryOp::StrictNotEq), at + 3),
                    (b'=', _) => (Kind::Binary(BinaryOp::NotEq), at + 2),
                    (_, _) => single(Kind::Not),
                },
                b'<' => match self.byte(at + 1) {
                    b'<' => self.operator(BinaryOp::Shl, at + 2),
                    b'=' => (Kind::Binary(BinaryOp::LtEq), at + 2),
                    _ => single(Kind::Binary(BinaryOp::Lt)),
                },
                b'>' => match (self.byte(at + 1), self.byte(at + 2)) {
                    (b'>', b'>') => self.operator(BinaryOp::UShr, at + 3),
                    (b'>', _) => self.operator(BinaryOp::Shr, at + 2),
                    (b'=', _) => (Kind::Binary(BinaryOp::GtEq), at + 2),
                    (_, _) => single(Kind::Binary(BinaryOp::Gt)),
                },
                b'+' if self.byte(at + 1) == b'+' => (Kind::Update(UpdateOp::Increment), at + 2),
                b'-' if self.byte(at + 1) == b'-' => (Kind::Update(UpdateOp::Decrement), at + 2),
                b'*' if self.byte(at + 1) == b'*' => self.operator(BinaryOp::Pow, at + 2),
                b'&' if self.byte(at + 1) == b'&' => self.logical_operator(LogicalOp::And, at + 2),
                b'|' if self.byte(at + 1) == b'|' => self.logical_operator(LogicalOp::Or, at + 2),
                b'?' if self.byte(at + 1) == b'?' => self.logical_operator(LogicalOp::Coalesce, at + 2),
                b'?' if self.byte(at + 1) == b'.' && !self.byte(at + 2).is_ascii_digit() => (Kind::QuestionDot, at + 2),
                b'?' => single(Kind::Question),
                b'+' => self.operator(BinaryOp::Add, at + 1),
                b'-' => self.operator(BinaryOp::Sub, at + 1),
                b'*' => self.operator(BinaryOp::Mul, at + 1),
                b'/' => self.operator(BinaryOp::Div, at + 1),
                b'%' => self.operator(BinaryOp::Rem, at + 1),
                b'&' => self.operator(BinaryOp::BitAnd, at + 1),
                b'|' => self.operator(BinaryOp::BitOr, at + 1),
                b'^' => self.operator(BinaryOp::BitXor, at + 1),
                _ => match self.point(at) {
                    Some((point, len)) if is_wide_space(point) || wtf8::is_line_terminator(point) => {
                        self.token.newline_before |= wtf8::is_line_terminator(point);
                        at = self.skip_while(at + len, |byte| byte == b' ');
                        continue;
                    }
                    Some(_) | None => self.unusual_word(at, at),
                },
            };
        };
        self.token.kind = kind;
        self.token.start = at as u32;
        self.token.end = end as u32;
        self.position = end;
    }

    #[inline]
    fn operator(&self, op: BinaryOp, end: usize) -> (Kind, usize) {
        if self.byte(end) == b'=' {
            (Kind::CompoundAssign(AssignOp::Binary(op)), end + 1)
        } else {
            (Kind::Binary(op), end)
        }
    }

    #[inline]
    fn logical_operator(&self, op: LogicalOp, end: usize) -> (Kind, usize) {
        if self.byte(end) == b'=' {
            (Kind::CompoundAssign(AssignOp::Logical(op)), end + 1)
        } else {
            (Kind::Logical(op), end)
        }
    }

    #[inline(always)]
    fn starts_line_comment(&self, at: usize, first: u8) -> bool {
        let rest = &self.bytes[at..];
        match first {
            b'/' => rest.starts_with(b"//"),
            b'<' => rest.starts_with(b"<!--") && self.html_comments,
            b'-' => rest.starts_with(b"-->") && self.html_comments && (self.token.newline_before || self.position == 0),
            _ => at == 0 && rest.starts_with(b"#!"),
        }
    }

    /// The first line terminator in `range`.
    fn line_terminator(&mut self, mut range: Range<usize>) -> Option<usize> {
        loop {
            let (start, end) = (range.start, range.end);
            self.reaches(start).then_some(())?;
            let stretch = self.allowed.get(start..end.min(self.allowed.len())).filter(|stretch| !stretch.is_empty())?;
            let is_terminator = |&at: &usize| self.point(at).is_some_and(|(point, _)| wtf8::is_line_terminator(point));
            let found = memchr::memchr3_iter(b'\n', b'\r', 0xE2, stretch).map(|at| start + at).find(is_terminator);
            if found.is_some() {
                return found;
            }
            range.start += stretch.len();
        }
    }

    fn line_end(&mut self, from: usize) -> usize {
        self.line_terminator(from..usize::MAX).unwrap_or(self.bytes.len())
    }

    fn block_comment_end(&mut self, start: usize) -> Option<usize> {
        let mut slash = start + 2;
        loop {
            slash = self.search(slash + 1, |stretch| memchr::memchr(b'/', stretch))?;
            if self.byte(slash - 1) == b'*' {
                break;
            }
        }
        if !self.token.newline_before {
            self.token.newline_before = self.line_terminator(start..slash).is_some();
        }
        Some(slash + 1)
    }

    /// A name whose text begins at `start`, and whose first letter is at `letter`.
    #[inline(always)]
    fn word(&mut self, start: usize, letter: usize) -> (Kind, usize) {
        let end = self.skip_while(letter + 1, |byte| IDENTIFIER_PART[byte as usize]);
        if self.is_cancelled {
            return self.settle(start, Err(self.fault(CANCELLED, start, start)));
        }
        if matches!(self.byte(end), b'\\' | 0x80..) {
            return self.unusual_word(start, letter);
        }
        let name = self.intern(Text::Latin1(&self.bytes[start..end]), end - start, end);
        self.token.name = name;
        self.token.word = name;
        (if name.is_reserved() { Kind::Keyword } else { Kind::Identifier }, end)
    }

    #[inline(never)]
    fn private_name(&mut self, start: usize) -> (Kind, usize) {
        let first = self.byte(start + 1);
        let plain = IDENTIFIER_PART[first as usize] && !first.is_ascii_digit();
        let (kind, end) = if plain { self.word(start, start + 1) } else { self.unusual_word(start, start + 1) };
        (if kind == Kind::Invalid { kind } else { Kind::PrivateName }, end)
    }

    /// A name with escapes, or with characters beyond ASCII.
    #[cold]
    fn unusual_word(&mut self, start: usize, letter: usize) -> (Kind, usize) {
        self.units.clear();
        self.units.extend(self.bytes[start..letter].iter().map(|&byte| u16::from(byte)));
        let (mut at, mut escaped) = (letter, false);
        // The plain start of the name is read again.
        self.allowed = &self.bytes[..self.allowed.len().min(at + ALLOWANCE)];
        while self.reaches(at)
            && let Some((mut point, len)) = self.point(at)
        {
            let allowed = if at == letter { is_identifier_start } else { is_identifier_part };
            if point == u32::from(b'\\') {
                let escape = (self.byte(at + 1) == b'u').then(|| self.unicode_escape(at).ok()).flatten();
                let Some(found) = escape.filter(|found| allowed(found.0)) else {
                    return self.settle(start, Err(self.fault(INVALID_UNICODE_ESCAPE, at, at + 1)));
                };
                (point, at) = found;
                escaped = true;
            } else if allowed(point) {
                at += len;
            } else {
                break;
            }
            wtf8::push_utf16(&mut self.units, point);
        }
        if at == letter {
            return self.settle(start, Err(self.fault(INVALID_TOKEN, start, start + 1)));
        }
        let name = self.intern_units(at);
        self.token.name = name;
        self.token.word = if escaped { Name::EMPTY } else { name };
        (if name.is_reserved() { Kind::Keyword } else { Kind::Identifier }, at)
    }

    fn intern_units(&mut self, end: usize) -> Name {
        let (units, mut narrow) = (std::mem::take(&mut self.units), std::mem::take(&mut self.narrow));
        narrow.clear();
        for piece in units.chunks(ALLOWANCE).take_while(|piece| piece.iter().all(|&unit| unit <= 0xFF)) {
            narrow.extend(piece.iter().map(|&unit| unit as u8));
            if piece.len() == ALLOWANCE && self.supervisor.is_some_and(|allows| !allows(0)) {
                self.cancel(end);
                return Name::EMPTY;
            }
        }
        let text = if narrow.len() == units.len() { Text::Latin1(&narrow) } else { Text::Utf16(&units) };
        let name = self.intern(text, units.len(), end);
        (self.units, self.narrow) = (units, narrow);
        name
    }
}
