//! Source text, and positions in it.

use std::fmt;
use std::sync::{Arc, OnceLock};

use crate::names::Text;
use crate::{Options, SyntaxError, wtf8};

/// A range of byte offsets into a [`Source`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Span {
    /// The offset of the first byte.
    pub start: u32,
    /// The offset after the last byte.
    pub end: u32,
}

impl Span {
    /// The bytes `start..end`.
    pub const fn new(start: u32, end: u32) -> Span {
        Span { start, end }
    }

    pub(crate) const fn at(position: u32) -> Span {
        Span { start: position, end: position }
    }
}

/// Both count from 1, and the column counts UTF-16 units.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LineColumn {
    /// Counted from 1.
    pub line: u32,
    /// Counted from 1, in UTF-16 units.
    pub column: u32,
}

/// A named text, shared by its clones. It is held as WTF-8: UTF-8 that may also encode lone surrogates.
#[derive(Clone)]
pub struct Source(Arc<Shared>);

struct Shared {
    name: Box<str>,
    bytes: Box<[u8]>,
    landmarks: OnceLock<Vec<LineColumn>>,
}

/// The bytes between two positions whose line and column are kept.
const LANDMARK_SPACING: usize = 256;

impl Source {
    /// Copies the text. `name` is what errors call it.
    pub fn new(name: &str, text: &str) -> Source {
        Source::from_wtf8(name, text.as_bytes().to_vec())
    }

    /// Like [`new`](Self::new), for Latin-1.
    pub fn from_latin1(name: &str, text: &[u8]) -> Source {
        Source::from_text(name, Text::Latin1(text))
    }

    /// Like [`new`](Self::new), for UTF-16 that may have lone surrogates.
    pub fn from_utf16(name: &str, text: &[u16]) -> Source {
        Source::from_text(name, Text::Utf16(text))
    }

    /// Like [`new`](Self::new), for either of those.
    pub fn from_text(name: &str, text: Text) -> Source {
        let mut bytes = Vec::new();
        wtf8::push_text(&mut bytes, text);
        Source::from_wtf8(name, bytes)
    }

    /// Like [`from_text`](Self::from_text), unless the supervisor in `options` objects to a long text.
    pub fn supervised(name: &str, text: Text, options: &Options) -> Result<Source, SyntaxError> {
        let mut bytes = Vec::new();
        let is_whole = wtf8::push_supervised(&mut bytes, text, options.supervisor);
        if is_whole { Ok(Source::from_wtf8(name, bytes)) } else { Err(SyntaxError::cancelled(name)) }
    }

    pub(crate) fn from_wtf8(name: &str, bytes: Vec<u8>) -> Source {
        Source(Arc::new(Shared { name: name.into(), bytes: bytes.into(), landmarks: OnceLock::new() }))
    }

    /// What errors call it.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// The text as WTF-8.
    pub fn bytes(&self) -> &[u8] {
        &self.0.bytes
    }

    /// Whether both are clones of one source.
    pub fn ptr_eq(&self, other: &Source) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    /// The text of a span as WTF-8; empty if it is out of range.
    pub fn slice(&self, span: Span) -> &[u8] {
        self.bytes().get(span.start as usize..span.end as usize).unwrap_or_default()
    }

    /// A part of the text, as JavaScript sees it.
    pub fn slice_utf16(&self, span: Span) -> Vec<u16> {
        let mut units = Vec::new();
        wtf8::code_points(self.slice(span)).for_each(|point| wtf8::push_utf16(&mut units, point));
        units
    }

    /// Where a byte offset is.
    pub fn line_column(&self, offset: u32) -> LineColumn {
        let landmarks = self.0.landmarks.get_or_init(|| find_landmarks(self.bytes()));
        let offset = (offset as usize).min(self.bytes().len());
        let landmark = offset / LANDMARK_SPACING;
        walk(self.bytes(), landmark * LANDMARK_SPACING..offset, landmarks[landmark])
    }
}

fn find_landmarks(bytes: &[u8]) -> Vec<LineColumn> {
    let mut landmarks = vec![LineColumn { line: 1, column: 1 }];
    for index in 0..bytes.len() / LANDMARK_SPACING {
        landmarks.push(walk(bytes, index * LANDMARK_SPACING..(index + 1) * LANDMARK_SPACING, landmarks[index]));
    }
    landmarks
}

/// The position at the end of `range`, given that at its start.
fn walk(bytes: &[u8], range: std::ops::Range<usize>, start: LineColumn) -> LineColumn {
    let piece = &bytes[range.clone()];
    // Nearly all text is like this, and can be taken a vector at a time.
    if piece.is_ascii() && memchr::memchr(b'\r', piece).is_none() {
        let line = start.line + memchr::memchr_iter(b'\n', piece).count() as u32;
        let column = memchr::memrchr(b'\n', piece).map_or(start.column as usize + piece.len(), |end| piece.len() - end);
        return LineColumn { line, column: column as u32 };
    }
    range.fold(start, |LineColumn { line, column }, at| {
        let ends_line = match bytes[at] {
            b'\r' => bytes.get(at + 1) != Some(&b'\n'),
            0xA8 | 0xA9 => bytes[..at].ends_with(&[0xE2, 0x80]),
            other => other == b'\n',
        };
        if ends_line {
            LineColumn { line: line + 1, column: 1 }
        } else {
            LineColumn { line, column: column + wtf8::utf16_width(bytes[at]) }
        }
    })
}

impl fmt::Debug for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Source").field(&self.name()).finish()
    }
}
