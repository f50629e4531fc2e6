//! Why a pattern was rejected, and why a match was abandoned.

use std::{error::Error, fmt};

/// A fault in a pattern or its flags. It displays as the reason alone, which a JavaScript host puts after
/// `Invalid regular expression: /source/flags: `.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SyntaxError {
    /// `[b-a]`
    ClassRangeOutOfOrder,
    /// `(?<a>)(?<a>)`
    DuplicateGroupName,
    /// A backslash ends the pattern.
    EscapeAtEnd,
    /// `a{1`, in a Unicode pattern.
    IncompleteQuantifier,
    /// `[(]`, with the `v` flag.
    InvalidCharacterInClass,
    /// `[\d-a]`, in a Unicode pattern.
    InvalidClass,
    /// `[\p{Unknown}]`
    InvalidClassPropertyName,
    /// `\01`, in a Unicode pattern.
    InvalidDecimalEscape,
    /// `\q`, in a Unicode pattern.
    InvalidEscape,
    /// `(?-:a)`
    InvalidFlagGroup,
    /// A letter is unknown or repeated, or `u` comes with `v`.
    InvalidFlags,
    /// `(?a)`
    InvalidGroup,
    /// `(?<1>)`
    InvalidGroupName,
    /// `\k` without a name after it.
    InvalidNamedReference,
    /// `\p{Unknown}`
    InvalidPropertyName,
    /// A quantifier follows a lookaround that may not have one.
    InvalidQuantifier,
    /// `[a&&b--c]`, with the `v` flag.
    InvalidSetOperation,
    /// `\u{110000}`
    InvalidUnicodeEscape,
    /// `}` or `]` by itself, in a Unicode pattern.
    LoneQuantifierBrackets,
    /// `(?i--m:a)`
    MultipleFlagDashes,
    /// `[^\q{ab}]`
    NegatedClassWithStrings,
    /// `*a`
    NothingToRepeat,
    /// `a{2,1}`
    QuantifierOutOfOrder,
    /// `(?ii:a)`
    RepeatedFlag,
    /// Groups or classes nest beyond the limit.
    TooDeep,
    /// The pattern would compile to more than the limit.
    TooLarge,
    /// There are more groups than the limit.
    TooManyCaptures,
    /// `(?<a>)\k<b>`
    UnknownGroupName,
    /// `a)`
    UnmatchedParenthesis,
    /// `[a`
    UnterminatedClass,
    /// `(a`
    UnterminatedGroup,
}

impl fmt::Display for SyntaxError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::ClassRangeOutOfOrder => "Range out of order in character class",
            Self::DuplicateGroupName => "Duplicate capture group name",
            Self::EscapeAtEnd => "\\ at end of pattern",
            Self::IncompleteQuantifier => "Incomplete quantifier",
            Self::InvalidCharacterInClass => "Invalid character in character class",
            Self::InvalidClass => "Invalid character class",
            Self::InvalidClassPropertyName => "Invalid property name in character class",
            Self::InvalidDecimalEscape => "Invalid decimal escape",
            Self::InvalidEscape => "Invalid escape",
            Self::InvalidFlagGroup => "Invalid flag group",
            Self::InvalidFlags => "Invalid regular expression flags",
            Self::InvalidGroup => "Invalid group",
            Self::InvalidGroupName => "Invalid capture group name",
            Self::InvalidNamedReference => "Invalid named reference",
            Self::InvalidPropertyName => "Invalid property name",
            Self::InvalidQuantifier => "Invalid quantifier",
            Self::InvalidSetOperation => "Invalid set operation in character class",
            Self::InvalidUnicodeEscape => "Invalid Unicode escape",
            Self::LoneQuantifierBrackets => "Lone quantifier brackets",
            Self::MultipleFlagDashes => "Multiple dashes in flag group",
            Self::NegatedClassWithStrings => "Negated character class may contain strings",
            Self::NothingToRepeat => "Nothing to repeat",
            Self::QuantifierOutOfOrder => "numbers out of order in {} quantifier",
            Self::RepeatedFlag => "Repeated flag in flag group",
            Self::TooDeep => "Regular expression too deeply nested",
            Self::TooLarge => "Regular expression too large",
            Self::TooManyCaptures => "Too many captures",
            Self::UnknownGroupName => "Invalid named capture referenced",
            Self::UnmatchedParenthesis => "Unmatched ')'",
            Self::UnterminatedClass => "Unterminated character class",
            Self::UnterminatedGroup => "Unterminated group",
        })
    }
}

impl Error for SyntaxError {}

/// A match that ended without an answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MatchError {
    /// The poll function asked to stop.
    Interrupted,
    /// The backtrack stack would have outgrown its [limit](crate::Scratch::with_limit).
    BacktrackLimit,
    /// The subject's offsets do not fit in 32 bits.
    SubjectTooLong,
}

impl fmt::Display for MatchError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Interrupted => "Regular expression match was interrupted",
            Self::BacktrackLimit => "Regular expression exceeded its backtracking memory limit",
            Self::SubjectTooLong => "String is too long to match against a regular expression",
        })
    }
}

impl Error for MatchError {}
