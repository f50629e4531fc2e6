//! Finding the end of a number, string, template or regular expression, and working out its value on request.

use std::borrow::Cow;

use super::{
    ALLOWANCE, IDENTIFIER_PART, INVALID_TOKEN, INVALID_UNICODE_ESCAPE, Kind, LexError, Lexer, is_identifier_start,
};
use crate::names::{Name, Text};
use crate::source::Span;
use crate::wtf8;

/// How the text between delimiters becomes a value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Quoting {
    Cooked,
    /// Backslashes stand for themselves.
    Raw,
}

struct Escape {
    /// Nothing for an escaped line break.
    point: Option<u32>,
    end: usize,
    legacy_octal: bool,
}

pub(crate) struct TemplateText {
    pub(crate) span: Span,
    pub(crate) is_last: bool,
    pub(crate) bad_escape: Option<LexError>,
}

fn radix_of(literal: &[u8]) -> Option<u32> {
    match literal {
        [b'0', b'x' | b'X', ..] => Some(16),
        [b'0', b'o' | b'O', ..] => Some(8),
        [b'0', b'b' | b'B', ..] => Some(2),
        [..] => None,
    }
}

fn digit(byte: u8, radix: u32) -> Option<u32> {
    char::from(byte).to_digit(radix)
}

fn is_legacy_octal(digits: &[u8]) -> bool {
    matches!(digits, [b'0', _, ..]) && digits.iter().all(|byte| matches!(byte, b'0'..=b'7'))
}

fn without_separators(text: &[u8]) -> Cow<'_, [u8]> {
    if text.contains(&b'_') { text.iter().copied().filter(|&byte| byte != b'_').collect() } else { text.into() }
}

/// Rounds correctly: digits that do not fit only scale the result and break ties.
fn power_of_two_radix_value(digits: &[u8], radix: u32) -> f64 {
    let (mut leading, mut scale) = (0u128, 1.0);
    for value in digits.iter().filter_map(|&byte| digit(byte, radix)) {
        if leading >> 120 == 0 {
            leading = leading * u128::from(radix) + u128::from(value);
        } else {
            leading |= u128::from(value != 0);
            scale *= f64::from(radix);
        }
    }
    leading as f64 * scale
}

impl Lexer<'_> {
    /// The end of one or more digits, with single separators between them.
    fn digits(&mut self, mut at: usize, radix: u32) -> Result<usize, LexError> {
        let mut message = INVALID_TOKEN;
        loop {
            let end = self.skip_while(at, |byte| digit(byte, radix).is_some());
            if end == at {
                return Err(self.fault(message, at, at + 1));
            }
            if self.byte(end) != b'_' {
                return Ok(end);
            }
            message = "Numeric separators are only allowed between digits";
            at = end + 1;
        }
    }

    #[inline(never)]
    pub(super) fn number(&mut self, start: usize) -> Result<(Kind, usize), LexError> {
        let leading_zero = self.byte(start) == b'0';
        self.token.legacy_octal = leading_zero && self.byte(start + 1).is_ascii_digit();
        let (mut at, may_have_fraction) = if let Some(radix) = radix_of(&self.bytes[start..]) {
            (self.digits(start + 2, radix)?, false)
        } else if leading_zero || self.byte(start) == b'.' {
            let end = self.skip_while(start, |byte| byte.is_ascii_digit());
            (end, !is_legacy_octal(&self.bytes[start..end]))
        } else {
            (self.digits(start, 10)?, true)
        };
        let mut kind = Kind::Number;
        if self.byte(at) == b'n' && !self.token.legacy_octal {
            (kind, at) = (Kind::BigInt, at + 1);
        } else if may_have_fraction {
            if self.byte(at) == b'.' {
                at = if self.byte(at + 1).is_ascii_digit() { self.digits(at + 1, 10)? } else { at + 1 };
            }
            if matches!(self.byte(at), b'e' | b'E') {
                at = self.digits(at + 1 + usize::from(matches!(self.byte(at + 1), b'+' | b'-')), 10)?;
            }
        }
        let next = self.byte(at);
        let wide_letter = next >= 0x80 && self.point(at).is_some_and(|(point, _)| is_identifier_start(point));
        if IDENTIFIER_PART[next as usize] || next == b'\\' || wide_letter {
            return Err(self.fault(INVALID_TOKEN, start, at + 1));
        }
        Ok((kind, at))
    }

    pub(crate) fn number_value(&self) -> f64 {
        let text = self.slice(self.token.span());
        match radix_of(text) {
            Some(radix) => power_of_two_radix_value(&text[2..], radix),
            None if is_legacy_octal(text) => power_of_two_radix_value(text, 8),
            None => fast_float2::parse(without_separators(text)).unwrap_or(f64::NAN),
        }
    }

    /// The digits and the radix.
    pub(crate) fn bigint_value(&mut self) -> (Name, u8) {
        let text = self.slice(Span::new(self.token.start, self.token.end - 1));
        let (digits, radix) = radix_of(text).map_or((text, 10), |radix| (&text[2..], radix));
        (self.names.intern(Text::Latin1(&without_separators(digits))), radix as u8)
    }

    fn hex_digits(&self, at: usize, count: usize) -> Option<u32> {
        self.bytes.get(at..at + count)?.iter().try_fold(0, |value, &byte| Some(value * 16 + digit(byte, 16)?))
    }

    /// The code point and the end of the `\u` escape at `start`.
    pub(super) fn unicode_escape(&self, start: usize) -> Result<(u32, usize), LexError> {
        let malformed = self.fault(INVALID_UNICODE_ESCAPE, start, start + 2);
        if self.byte(start + 2) != b'{' {
            return Ok((self.hex_digits(start + 2, 4).ok_or(malformed)?, start + 6));
        }
        let (mut at, mut point) = (start + 3, 0);
        while let Some(value) = digit(self.byte(at), 16) {
            (at, point) = (at + 1, point * 16 + value);
            if point > u32::from(char::MAX) {
                return Err(self.fault("Undefined Unicode code-point", start, at));
            }
        }
        if at > start + 3 && self.byte(at) == b'}' { Ok((point, at + 1)) } else { Err(malformed) }
    }

    fn escape(&self, start: usize) -> Result<Escape, LexError> {
        let (point, len) = self.point(start + 1).ok_or(self.fault(INVALID_TOKEN, start, start + 1))?;
        let plain = |point, end| Ok(Escape { point: Some(point), end, legacy_octal: false });
        let end = start + 1 + len;
        match self.byte(start + 1) {
            b'b' => plain(0x08, end),
            b't' => plain(0x09, end),
            b'n' => plain(0x0A, end),
            b'v' => plain(0x0B, end),
            b'f' => plain(0x0C, end),
            b'r' => plain(0x0D, end),
            b'x' => match self.hex_digits(end, 2) {
                Some(point) => plain(point, end + 2),
                None => Err(self.fault("Invalid hexadecimal escape sequence", start, end)),
            },
            b'u' => self.unicode_escape(start).and_then(|(point, end)| plain(point, end)),
            b'0' if !self.byte(end).is_ascii_digit() => plain(0, end),
            first @ b'0'..=b'7' => {
                let most = if first <= b'3' { 3 } else { 2 };
                let digits = self.bytes[start + 1..].iter().take(most).map_while(|&byte| digit(byte, 8));
                let (point, end) = digits.fold((0, start + 1), |(point, end), value| (point * 8 + value, end + 1));
                Ok(Escape { point: Some(point), end, legacy_octal: true })
            }
            b'8' | b'9' => Ok(Escape { point: Some(point), end, legacy_octal: true }),
            b'\r' if self.byte(end) == b'\n' => Ok(Escape { point: None, end: end + 1, legacy_octal: false }),
            _ => Ok(Escape { point: (!wtf8::is_line_terminator(point)).then_some(point), end, legacy_octal: false }),
        }
    }

    #[inline(never)]
    pub(super) fn string(&mut self, start: usize) -> Result<(Kind, usize), LexError> {
        let quote = self.byte(start);
        let mut at = start + 1;
        self.token.legacy_octal = false;
        loop {
            at = self.skip_while(at, |byte| byte > b'\\' || (byte != quote && !matches!(byte, b'\\' | b'\n' | b'\r')));
            if self.byte(at) == quote {
                return Ok((Kind::String, at + 1));
            }
            if self.byte(at) != b'\\' {
                return Err(self.fault(INVALID_TOKEN, start, at));
            }
            let escape = self.escape(at)?;
            self.token.legacy_octal |= escape.legacy_octal;
            at = escape.end;
        }
    }

    pub(crate) fn string_value(&mut self) -> Name {
        self.quoted_value(Span::new(self.token.start + 1, self.token.end - 1), Quoting::Cooked)
    }

    /// The value of text that has been checked.
    pub(crate) fn quoted_value(&mut self, span: Span, quoting: Quoting) -> Name {
        let text = self.slice(span);
        let is_plain = |some: &[u8]| !some.iter().fold(false, |any, byte| any | matches!(byte, b'\\' | b'\r' | 0x80..));
        if text.chunks(ALLOWANCE).all(is_plain) {
            return self.intern(Text::Latin1(text), text.len(), span.end as usize);
        }
        self.units.clear();
        let mut at = span.start as usize;
        while at < span.end as usize
            && let Some((point, len)) = self.point(at)
        {
            // The units take two bytes each, and are about to be copied.
            let count = self.units.len();
            if count % ALLOWANCE >= ALLOWANCE - 2 && self.supervisor.is_some_and(|allows| !allows(4 * count)) {
                self.cancel(span.end as usize);
                return Name::EMPTY;
            }
            let (point, end) = match self.byte(at) {
                b'\\' if quoting == Quoting::Cooked => self.escape(at).map_or((None, at + 1), |e| (e.point, e.end)),
                b'\r' => (Some(0x0A), at + 1 + usize::from(self.byte(at + 1) == b'\n')),
                _ => (Some(point), at + len),
            };
            point.into_iter().for_each(|point| wtf8::push_utf16(&mut self.units, point));
            at = end;
        }
        self.intern_units(span.end as usize)
    }

    /// Stretches the current token, a backtick or a closing brace, over the template text after it.
    pub(crate) fn template_text(&mut self) -> Result<TemplateText, LexError> {
        let start = self.position;
        let (mut at, mut bad_escape) = (start, None);
        loop {
            at = self.skip_while(at, |byte| !matches!(byte, b'`' | b'$' | b'\\'));
            match self.bytes.get(at) {
                None => return Err(self.fault(super::UNTERMINATED_TEMPLATE, start - 1, start)),
                Some(b'\\') => {
                    let octal = self.fault("Octal escape sequences are not allowed in template strings", at, at + 2);
                    let fault = self.escape(at).map_or_else(Some, |escape| escape.legacy_octal.then_some(octal));
                    bad_escape = bad_escape.or(fault);
                    at += 2;
                }
                Some(b'$') if self.byte(at + 1) != b'{' => at += 1,
                Some(&last) => {
                    let is_last = last == b'`';
                    self.stretch(at + if is_last { 1 } else { 2 });
                    return Ok(TemplateText { span: Span::new(start as u32, at as u32), is_last, bad_escape });
                }
            }
        }
    }

    /// Stretches the current token, which starts with a slash, over a regular expression: its pattern and flags.
    pub(crate) fn regexp(&mut self) -> Result<(Span, Span), LexError> {
        let start = self.token.start as usize;
        let (mut at, mut in_class, mut escaped) = (start + 1, false, false);
        loop {
            let next = if self.reaches(at) { self.point(at) } else { None };
            let Some((_, len)) = next.filter(|&(point, _)| !wtf8::is_line_terminator(point)) else {
                return Err(self.fault("Invalid regular expression: missing /", start, at));
            };
            match self.byte(at) {
                _ if escaped => escaped = false,
                b'/' if !in_class => break,
                byte => (escaped, in_class) = (byte == b'\\', byte == b'[' || (in_class && byte != b']')),
            }
            at += len;
        }
        let end = self.skip_while(at + 1, |byte| IDENTIFIER_PART[byte as usize]);
        self.stretch(end);
        Ok((Span::new(start as u32 + 1, at as u32), Span::new(at as u32 + 1, end as u32)))
    }

    fn stretch(&mut self, end: usize) {
        self.position = end;
        self.token.end = end as u32;
    }
}
