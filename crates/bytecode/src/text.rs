//! Strings that belong to no heap.

use std::fmt;

use surmise_parser::Text as TextRef;

/// A string in one of the engine's two forms.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Text {
    /// One byte for each unit.
    Latin1(Box<[u8]>),
    /// Any units, lone surrogates included.
    Utf16(Box<[u16]>),
}

impl Text {
    /// Borrows the units.
    pub fn as_ref(&self) -> TextRef<'_> {
        match self {
            Text::Latin1(bytes) => TextRef::Latin1(bytes),
            Text::Utf16(units) => TextRef::Utf16(units),
        }
    }

    /// Whether it has no units.
    pub fn is_empty(&self) -> bool {
        matches!(self.as_ref(), TextRef::Latin1([]) | TextRef::Utf16([]))
    }

    pub(crate) fn is_array_index(&self) -> bool {
        array_index(self.as_ref()).is_some()
    }

    pub(crate) fn prefixed(prefix: &str, text: TextRef) -> Text {
        match text {
            TextRef::Latin1(bytes) => Text::Latin1([prefix.as_bytes(), bytes].concat().into()),
            TextRef::Utf16(units) => Text::Utf16(prefix.encode_utf16().chain(units.iter().copied()).collect()),
        }
    }
}

/// The array index that `text` spells, if any.
pub(crate) fn array_index(text: TextRef) -> Option<u32> {
    let TextRef::Latin1(digits @ ([b'0'] | [b'1'..=b'9', ..])) = text else { return None };
    str::from_utf8(digits).ok()?.parse().ok().filter(|&index| index != u32::MAX)
}

impl From<TextRef<'_>> for Text {
    fn from(text: TextRef) -> Text {
        match text {
            TextRef::Latin1(bytes) => Text::Latin1(bytes.into()),
            TextRef::Utf16(units) => Text::Utf16(units.into()),
        }
    }
}

impl From<&str> for Text {
    fn from(text: &str) -> Text {
        let latin1: Result<_, _> = text.chars().map(u8::try_from).collect();
        latin1.map_or_else(|_| Text::Utf16(text.encode_utf16().collect()), Text::Latin1)
    }
}

impl fmt::Display for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_ref().fmt(f)
    }
}
