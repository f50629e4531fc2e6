//! The letters after a pattern's closing slash.

use std::fmt::{self, Write};

use crate::{SyntaxError, Text};

bitflags::bitflags! {
    /// A pattern's flags. They display in the order of `RegExp.prototype.flags`.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Flags: u8 {
        /// `d`
        const HAS_INDICES = 1;
        /// `g`
        const GLOBAL = 1 << 1;
        /// `i`
        const IGNORE_CASE = 1 << 2;
        /// `m`
        const MULTILINE = 1 << 3;
        /// `s`
        const DOT_ALL = 1 << 4;
        /// `u`
        const UNICODE = 1 << 5;
        /// `v`
        const UNICODE_SETS = 1 << 6;
        /// `y`
        const STICKY = 1 << 7;
    }
}

/// One letter for each bit, lowest first.
const LETTERS: [u8; 8] = *b"dgimsuvy";

impl Flags {
    /// Rejects unknown and repeated letters, and `u` together with `v`.
    pub fn parse<'a>(letters: impl Into<Text<'a>>) -> Result<Self, SyntaxError> {
        let letters = letters.into();
        let mut flags = Self::empty();
        for letter in (0..).map_while(|index| letters.get(index)) {
            flags |=
                Self::from_letter(letter).filter(|&flag| !flags.contains(flag)).ok_or(SyntaxError::InvalidFlags)?;
        }
        if flags.contains(Self::UNICODE | Self::UNICODE_SETS) { Err(SyntaxError::InvalidFlags) } else { Ok(flags) }
    }

    /// Whether pattern and subject are read as code points: `u` or `v`.
    pub fn is_unicode(self) -> bool {
        self.intersects(Self::UNICODE | Self::UNICODE_SETS)
    }

    /// In the order of `RegExp.prototype.flags`.
    #[inline]
    pub fn letters(self) -> impl Iterator<Item = u8> {
        (0..LETTERS.len()).filter(move |bit| self.bits() >> bit & 1 != 0).map(|bit| LETTERS[bit])
    }

    pub(crate) fn from_letter(letter: u32) -> Option<Self> {
        LETTERS.iter().position(|&known| u32::from(known) == letter).map(|bit| Self::from_bits_retain(1 << bit))
    }
}

impl fmt::Display for Flags {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.letters().try_for_each(|letter| f.write_char(letter.into()))
    }
}
