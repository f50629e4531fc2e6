//! Sets in the forms that the matcher tests quickly.

use std::ops::{BitAnd, BitOr};

use crate::case::FOLDS_INTO_ASCII;
use crate::charset::{CharSet, LINE_TERMINATORS, WORD};
use crate::ir::{Assertion, Direction, UNBOUNDED};
use crate::text::{FIRST_SURROGATE, LAST_SURROGATE, MAX_UNIT, Unit, char_after, char_before};

/// What can be seen at one position: a Latin-1 unit, any wider unit, or the end of the subject.
#[derive(Clone, Copy)]
pub struct Symbol(usize);

impl Symbol {
    /// How many there are.
    pub const COUNT: usize = 258;
    /// Any unit beyond Latin-1.
    pub const WIDE: Self = Self(256);
    /// The end of the subject.
    pub const END: Self = Self(257);

    #[inline(always)]
    pub(crate) fn of(character: impl Into<u32>) -> Self {
        Self((character.into() as usize).min(Self::WIDE.0))
    }

    #[inline(always)]
    pub(crate) fn at<U: Unit>(subject: &[U], position: usize) -> Self {
        subject.get(position).map_or(Self::END, |&unit| Self::of(unit))
    }

    /// A Latin-1 unit is its own index.
    #[inline(always)]
    pub fn index(self) -> usize {
        self.0
    }
}

/// A bitmap of symbols: exact for Latin-1, an upper bound beyond it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SymbolSet([u64; 5]);

impl SymbolSet {
    /// The empty set.
    pub const NONE: Self = Self([0; 5]);
    /// Every symbol, the end included.
    pub const ALL: Self = Self([!0, !0, !0, !0, 0b11]);

    pub(crate) fn from_ranges(ranges: &[(u32, u32)]) -> Self {
        let mut set = Self::NONE;
        for &(first, last) in ranges {
            let (first, last) = (Symbol::of(first).0, Symbol::of(last).0);
            for word in first / 64..=last / 64 {
                let from = first.saturating_sub(word * 64);
                let to = (last - word * 64).min(63);
                set.0[word] |= (!0 << from) & (!0 >> (63 - to));
            }
            if last == Symbol::WIDE.0 {
                break;
            }
        }
        set
    }

    pub(crate) fn with(mut self, symbol: Symbol) -> Self {
        self.0[symbol.0 / 64] |= 1 << (symbol.0 % 64);
        self
    }

    /// The symbols that it lacks.
    pub fn complement(self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] ^ Self::ALL.0[word]))
    }

    /// Whether the symbol is a member.
    #[inline(always)]
    pub fn contains(&self, symbol: Symbol) -> bool {
        self.0[symbol.0 / 64] >> (symbol.0 % 64) & 1 != 0
    }

    /// Whether they have no member in common.
    pub fn is_disjoint(self, other: Self) -> bool {
        self & other == Self::NONE
    }

    /// The members, in order.
    pub fn iter(self) -> impl Iterator<Item = Symbol> {
        self.0.into_iter().enumerate().flat_map(|(word, mut bits)| {
            std::iter::from_fn(move || {
                let symbol = (bits != 0).then(|| Symbol(word * 64 + bits.trailing_zeros() as usize));
                bits &= bits.wrapping_sub(1);
                symbol
            })
        })
    }
}

impl BitOr for SymbolSet {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] | other.0[word]))
    }
}

impl BitAnd for SymbolSet {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] & other.0[word]))
    }
}

/// So few bytes that a vectorized search can look for them.
#[derive(Clone, Copy, Debug)]
pub(crate) enum FewBytes {
    Zero,
    One(u8),
    Two(u8, u8),
    Three(u8, u8, u8),
}

impl FewBytes {
    /// The Latin-1 members of a set, if they are few.
    pub fn of(set: SymbolSet) -> Option<Self> {
        let mut bytes = set.iter().filter_map(|symbol| u8::try_from(symbol.0).ok());
        let Some(a) = bytes.next() else { return Some(Self::Zero) };
        let Some(b) = bytes.next() else { return Some(Self::One(a)) };
        let Some(c) = bytes.next() else { return Some(Self::Two(a, b)) };
        bytes.next().is_none().then_some(Self::Three(a, b, c))
    }

    #[inline]
    pub fn find(self, haystack: &[u8]) -> Option<usize> {
        match self {
            Self::Zero => None,
            Self::One(a) => memchr::memchr(a, haystack),
            Self::Two(a, b) => memchr::memchr2(a, b, haystack),
            Self::Three(a, b, c) => memchr::memchr3(a, b, c, haystack),
        }
    }
}

/// A set of characters that is tested exactly.
#[derive(Clone, Debug)]
pub struct Class {
    /// The symbols of its members.
    pub symbols: SymbolSet,
    /// Consulted beyond Latin-1 only, and empty when no member lies there.
    pub wide: CharSet,
    /// Whether a surrogate pair must be read as one character to get the right answer.
    pub pairs: bool,
    /// The bytes that end a run, for a class such as `.` or `[^"]`.
    stops: Option<FewBytes>,
}

impl Class {
    /// The characters that an assertion looks for on either side: line terminators, word characters, or none.
    pub fn of_assertion(assertion: Assertion) -> Self {
        let folds = FOLDS_INTO_ASCII.iter().map(|fold| (fold.0, fold.0));
        let ranges: Vec<_> = match assertion {
            Assertion::Start | Assertion::End => Vec::new(),
            Assertion::LineStart | Assertion::LineEnd => LINE_TERMINATORS.into(),
            Assertion::WordBoundary { folded, .. } => WORD.iter().copied().chain(folds.filter(|_| folded)).collect(),
        };
        Self::new(&CharSet::new(ranges), false)
    }

    pub(crate) fn new(set: &CharSet, unicode: bool) -> Self {
        let symbols = SymbolSet::from_ranges(set.ranges());
        Self {
            symbols,
            wide: if symbols.contains(Symbol::WIDE) { set.clone() } else { CharSet::default() },
            pairs: unicode && (set.last() > Some(MAX_UNIT) || set.overlaps(FIRST_SURROGATE, LAST_SURROGATE)),
            stops: FewBytes::of(symbols.complement()),
        }
    }

    #[inline(always)]
    fn contains(&self, character: u32) -> bool {
        if character < 256 { self.symbols.contains(Symbol::of(character)) } else { self.wide.contains(character) }
    }

    /// The position on the other side of the adjacent character, if that is a member.
    #[inline(always)]
    pub(crate) fn step<U: Unit>(&self, subject: &[U], position: usize, direction: Direction) -> Option<usize> {
        let (character, next) = match direction {
            Direction::Forward => char_after(subject, position, self.pairs)?,
            Direction::Backward => char_before(subject, position, self.pairs)?,
        };
        self.contains(character).then_some(next)
    }

    /// Passes over at most `limit` members. Returns the position reached and how many there were.
    #[inline(always)]
    pub(crate) fn span<U: Unit>(&self, subject: &[U], start: usize, limit: u32) -> (usize, u32) {
        if U::WIDE && self.pairs {
            let (mut position, mut count) = (start, 0);
            while count < limit
                && let Some(next) = self.step(subject, position, Direction::Forward)
            {
                (position, count) = (next, count + 1);
            }
            return (position, count);
        }
        let rest = &subject[start..];
        let rest = &rest[..rest.len().min(limit as usize)];
        let stop = if let (Some(stops), Some(bytes), UNBOUNDED) = (self.stops, U::as_latin1(rest), limit) {
            stops.find(bytes)
        } else {
            rest.iter().position(|&unit| !self.contains(unit.into()))
        };
        let count = stop.unwrap_or(rest.len());
        (start + count, count as u32)
    }
}
