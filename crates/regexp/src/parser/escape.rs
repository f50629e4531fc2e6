//! What follows a backslash. Without `u` or `v`, nearly every malformed escape stands for itself.

use super::class::ClassSet;
use super::{Parser, Result};
use crate::case::Folding;
use crate::charset::{CharSet, DIGITS, WHITESPACE, WORD};
use crate::ir::{Node, NodeId};
use crate::property::Property;
use crate::text::{MAX_CODE_POINT, join_surrogates};
use crate::{Flags, SyntaxError};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Place {
    Atom,
    Class,
}

const CONTROL_ESCAPES: [(u8, u32); 5] = [(b't', 9), (b'n', 10), (b'v', 11), (b'f', 12), (b'r', 13)];

impl Parser<'_> {
    pub(super) fn atom_escape(&mut self) -> Result<NodeId> {
        if let Some(group) = self.attempt(Self::group_number) {
            self.builder.add(Node::Backreference { groups: [group].into(), folding: self.folding() })
        } else if self.looking_at("k") && (self.unicode() || self.census().has_names) {
            self.position += 1;
            self.named_reference()
        } else if let Some(set) = self.set_escape(Place::Atom)? {
            self.class_node(set)
        } else {
            let character = self.character_escape(Place::Atom)?;
            self.builder.character(character, self.folding())
        }
    }

    fn group_number(&mut self) -> Option<u32> {
        self.peek().filter(|&digit| digit != b'0')?;
        let number = u32::try_from(self.number(10, usize::MAX)?).ok()?;
        (number < self.group_count || number <= self.census().captures).then_some(number)
    }

    /// Reads an escape that stands for a set, if one is next. The result is closed under case folding.
    pub(super) fn set_escape(&mut self, place: Place) -> Result<Option<ClassSet>> {
        let Some(letter) = self.peek() else { return Ok(None) };
        let (kind, negated) = (letter.to_ascii_lowercase(), letter.is_ascii_uppercase());
        if kind == b'p' && self.unicode() {
            self.position += 1;
            return self.property_escape(negated, place).map(Some);
        }
        let known = [(b'd', DIGITS), (b's', WHITESPACE), (b'w', WORD)];
        let Some((_, ranges)) = known.into_iter().find(|escape| escape.0 == kind) else { return Ok(None) };
        self.position += 1;
        if !self.builder.enabled {
            return Ok(Some(ClassSet::default()));
        }
        self.builder.charge(ranges.len())?;
        let mut chars = CharSet::new(ranges);
        if kind == b'w' && self.folding() == Some(Folding::Simple) {
            chars = Folding::Simple.close(&chars);
        }
        Ok(Some(if negated { chars.complement(self.max_char()) } else { chars }.into()))
    }

    fn property_escape(&mut self, negated: bool, place: Place) -> Result<ClassSet> {
        let invalid = match place {
            Place::Atom => SyntaxError::InvalidPropertyName,
            Place::Class => SyntaxError::InvalidClassPropertyName,
        };
        let name = self.property_name().ok_or(invalid)?;
        let mut set = self.property_members(name).ok_or(invalid)?;
        let unicode_sets = self.flags.contains(Flags::UNICODE_SETS);
        if set.may_have_strings && (negated || !unicode_sets) {
            return Err(invalid);
        }
        if !self.builder.enabled {
            return Ok(set);
        }
        self.builder.charge(set.size())?;
        // `u` negates before it ignores case, and `v` after.
        if negated && !unicode_sets {
            set.chars = set.chars.complement(MAX_CODE_POINT);
        }
        set = self.fold_class(set)?;
        if negated && unicode_sets {
            set.chars = set.chars.complement(MAX_CODE_POINT);
        }
        Ok(set)
    }

    fn property_name(&mut self) -> Option<String> {
        self.eat("{").then_some(())?;
        let mut name = String::new();
        while !self.eat("}") {
            name.push(self.peek().filter(|&byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'='))?.into());
            self.position += 1;
        }
        Some(name)
    }

    fn property_members(&mut self, name: String) -> Option<ClassSet> {
        if let Some(known) = self.properties.get(&name) {
            return Some(known.clone());
        }
        let property = Property::lookup(&name)?;
        let mut set = ClassSet { may_have_strings: property.has_strings(), ..ClassSet::default() };
        if self.builder.enabled {
            set.chars = property.chars();
            set.strings.extend(property.strings());
        }
        self.properties.insert(name, set.clone());
        Some(set)
    }

    pub(super) fn character_escape(&mut self, place: Place) -> Result<u32> {
        let letter = self.peek().ok_or(SyntaxError::EscapeAtEnd)?;
        if letter.is_ascii_digit() {
            return self.digit_escape(letter, place);
        }
        let unicode = self.unicode();
        let itself = self.next_char(unicode).ok_or(SyntaxError::EscapeAtEnd)?;
        let lenient = |error| if unicode { Err(error) } else { Ok(itself) };
        if let Some((_, control)) = CONTROL_ESCAPES.into_iter().find(|escape| escape.0 == letter) {
            return Ok(control);
        }
        match letter {
            b'b' if place == Place::Class => Ok(8),
            b'-' if place == Place::Class => Ok(itself),
            b'c' => self.control_letter(place),
            b'x' => self.hex_digits(2).map_or(lenient(SyntaxError::InvalidEscape), Ok),
            b'u' => self.unicode_escape(unicode).map_or(lenient(SyntaxError::InvalidUnicodeEscape), Ok),
            b'k' if self.census().has_names => Err(SyntaxError::InvalidEscape),
            other if b"^$\\.*+?()[]{}|/".contains(&other) => Ok(itself),
            0.. => lenient(SyntaxError::InvalidEscape),
        }
    }

    /// Digits that are not a backreference.
    fn digit_escape(&mut self, first: u8, place: Place) -> Result<u32> {
        if self.unicode() && (first != b'0' || self.peek_at(1).is_some_and(|next| next.is_ascii_digit())) {
            let octal = first == b'0' || place == Place::Class && first < b'8';
            return Err(if octal { SyntaxError::InvalidDecimalEscape } else { SyntaxError::InvalidEscape });
        }
        Ok(match self.number(8, if first < b'4' { 3 } else { 2 }) {
            Some(octal) => octal as u32,
            None => {
                self.position += 1;
                first.into()
            }
        })
    }

    fn control_letter(&mut self, place: Place) -> Result<u32> {
        let legacy_class = place == Place::Class && !self.unicode();
        let allowed = |byte: &u8| byte.is_ascii_alphabetic() || legacy_class && matches!(byte, b'0'..=b'9' | b'_');
        if let Some(letter) = self.peek().filter(allowed) {
            self.position += 1;
            Ok(u32::from(letter) % 32)
        } else if self.unicode() {
            Err(SyntaxError::InvalidUnicodeEscape)
        } else {
            // The backslash is literal, and the `c` is read again as an ordinary character.
            self.position -= 1;
            Ok(b'\\'.into())
        }
    }

    fn hex_digits(&mut self, count: usize) -> Option<u32> {
        let end = self.position + count;
        self.attempt(|parser| parser.number(16, count).filter(|_| parser.position == end)).map(|value| value as u32)
    }

    /// Reads what follows `\u`. With `full`, that includes `{…}` and a second escape that completes a pair.
    pub(super) fn unicode_escape(&mut self, full: bool) -> Option<u32> {
        if full && self.eat("{") {
            let value = u32::try_from(self.number(16, usize::MAX)?).ok()?;
            return (value <= MAX_CODE_POINT && self.eat("}")).then_some(value);
        }
        let unit = self.hex_digits(4)?;
        let pair = self.attempt(|parser| {
            (full && parser.eat("\\u")).then_some(())?;
            join_surrogates(unit, parser.hex_digits(4)?)
        });
        Some(pair.unwrap_or(unit))
    }
}
