//! Colour, and how wide text is without it.

use unicode_width::UnicodeWidthStr;

#[derive(Clone, Copy)]
pub(super) enum Style {
    /// Also a boolean or a BigInt.
    Number,
    /// Also a symbol.
    String,
    Null,
    Absent,
    Special,
    Date,
    RegExp,
}

impl Style {
    pub fn paint(self, colors: bool, text: impl Into<String>) -> String {
        let (on, off) = match self {
            Style::Number => (33, 39),
            Style::String => (32, 39),
            Style::Null => (1, 22),
            Style::Absent => (90, 39),
            Style::Special => (36, 39),
            Style::Date => (35, 39),
            Style::RegExp => (31, 39),
        };
        if colors { format!("\x1b[{on}m{}\x1b[{off}m", text.into()) } else { text.into() }
    }
}

/// The pieces between the colour codes.
fn unpainted(text: &str) -> impl Iterator<Item = &str> {
    let mut pieces = text.split('\x1b');
    pieces.next().into_iter().chain(pieces.map(|piece| piece.split_once('m').map_or(piece, |(_, rest)| rest)))
}

/// In the cells of a terminal.
pub(super) fn width(text: &str) -> usize {
    unpainted(text).map(|piece| if piece.is_ascii() { piece.len() } else { piece.width() }).sum()
}

/// In UTF-16 units, which is what decides where lines break.
pub(super) fn length(text: &str) -> usize {
    unpainted(text).map(|piece| if piece.is_ascii() { piece.len() } else { piece.encode_utf16().count() }).sum()
}
