//! Bracketed classes, in both the classic syntax and that of the `v` flag.
//!
//! Every operand is closed under case folding before it is combined or negated. The result is then closed too,
//! and the matcher can ignore case without knowing it.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::escape::Place;
use super::{Parser, Result};
use crate::charset::CharSet;
use crate::ir::NodeId;
use crate::{Flags, SyntaxError};

/// Nested classes are the only recursion in the crate.
const MAX_CLASS_DEPTH: usize = 32;
const STRING_COST: usize = 8;

#[derive(Clone, Default)]
pub(super) struct ClassSet {
    pub chars: CharSet,
    /// The members that are not exactly one character long.
    pub strings: BTreeSet<Vec<u32>>,
    /// Decided by the syntax alone, whatever the members turn out to be.
    pub may_have_strings: bool,
}

impl ClassSet {
    /// The cost of handling the set once, in the builder's units.
    pub fn size(&self) -> usize {
        self.chars.ranges().len() + STRING_COST * self.strings.len()
    }
}

impl From<CharSet> for ClassSet {
    fn from(chars: CharSet) -> Self {
        Self { chars, ..Self::default() }
    }
}

enum Operand {
    Char(u32),
    Set(ClassSet),
}

/// A union being collected. Characters and ranges are kept apart because they still need folding.
#[derive(Default)]
struct Union {
    unfolded: Vec<(u32, u32)>,
    folded: Vec<(u32, u32)>,
    strings: BTreeSet<Vec<u32>>,
    may_have_strings: bool,
}

impl Union {
    fn add(&mut self, operand: Operand) {
        match operand {
            Operand::Char(character) => self.unfolded.push((character, character)),
            Operand::Set(set) => {
                self.folded.extend_from_slice(set.chars.ranges());
                self.strings.extend(set.strings);
                self.may_have_strings |= set.may_have_strings;
            }
        }
    }
}

impl Parser<'_> {
    /// Reads a class after its opening bracket.
    pub(super) fn class(&mut self) -> Result<NodeId> {
        let set = self.class_set(0)?;
        self.class_node(set)
    }

    /// A class tries its longest members first.
    pub(super) fn class_node(&mut self, set: ClassSet) -> Result<NodeId> {
        let chars = self.builder.set(set.chars)?;
        if set.strings.is_empty() {
            return Ok(chars);
        }
        let folding = self.folding();
        let mut choices = vec![(1, chars)];
        for string in set.strings {
            let terms = string.iter().map(|&c| self.builder.character(c, folding)).collect::<Result<Vec<_>>>()?;
            choices.push((string.len(), self.builder.sequence(&terms)?));
        }
        choices.sort_by_key(|&(length, _)| Reverse(length));
        self.builder.alternation(&choices.into_iter().map(|(_, node)| node).collect::<Vec<_>>())
    }

    pub(super) fn fold_class(&mut self, mut set: ClassSet) -> Result<ClassSet> {
        if let Some(folding) = self.folding() {
            set.chars = self.builder.close(set.chars, Some(folding))?;
            set.strings =
                set.strings.iter().map(|string| string.iter().map(|&c| folding.canonical(c)).collect()).collect();
        }
        Ok(set)
    }

    fn class_set(&mut self, depth: usize) -> Result<ClassSet> {
        if depth == MAX_CLASS_DEPTH {
            return Err(SyntaxError::TooDeep);
        }
        let negated = self.eat("^");
        let mut set =
            if self.flags.contains(Flags::UNICODE_SETS) { self.set_expression(depth)? } else { self.classic_union()? };
        if negated {
            if set.may_have_strings {
                return Err(SyntaxError::NegatedClassWithStrings);
            }
            set.chars = set.chars.complement(self.max_char());
        }
        Ok(set)
    }

    fn finish_union(&mut self, union: Union) -> Result<ClassSet> {
        let Union { unfolded, mut folded, strings, may_have_strings } = union;
        let mut chars = CharSet::default();
        if self.builder.enabled {
            chars = self.builder.close(CharSet::new(unfolded), self.folding())?;
            if !folded.is_empty() {
                folded.extend_from_slice(chars.ranges());
                chars = CharSet::new(folded);
            }
        }
        let set = ClassSet { chars, strings, may_have_strings };
        self.builder.charge(set.size())?;
        Ok(set)
    }

    fn add_range(&self, union: &mut Union, from: Operand, to: Operand) -> Result<()> {
        if let (&Operand::Char(first), &Operand::Char(last)) = (&from, &to) {
            if first > last {
                return Err(SyntaxError::ClassRangeOutOfOrder);
            }
            union.unfolded.push((first, last));
        } else if self.unicode() {
            return Err(SyntaxError::InvalidClass);
        } else {
            [from, Operand::Char(b'-'.into()), to].into_iter().for_each(|operand| union.add(operand));
        }
        Ok(())
    }

    fn classic_union(&mut self) -> Result<ClassSet> {
        let mut union = Union::default();
        while !self.eat("]") {
            self.builder.charge(0)?;
            let from = self.classic_operand()?;
            if !self.looking_at("-]") && self.eat("-") {
                let to = self.classic_operand()?;
                self.add_range(&mut union, from, to)?;
            } else {
                union.add(from);
            }
        }
        self.finish_union(union)
    }

    fn classic_operand(&mut self) -> Result<Operand> {
        if !self.eat("\\") {
            self.next_char(self.unicode()).map(Operand::Char).ok_or(SyntaxError::UnterminatedClass)
        } else if let Some(set) = self.set_escape(Place::Class)? {
            Ok(Operand::Set(set))
        } else {
            self.character_escape(Place::Class).map(Operand::Char)
        }
    }

    fn at_set_operator(&self) -> bool {
        self.looking_at("--") || self.looking_at("&&")
    }

    fn set_expression(&mut self, depth: usize) -> Result<ClassSet> {
        let mut union = Union::default();
        let mut first = true;
        while !self.eat("]") {
            self.builder.charge(0)?;
            let operand = self.set_operand(depth)?;
            if first && self.at_set_operator() {
                return self.set_operation(operand, depth);
            }
            first = false;
            if !self.at_set_operator() && self.eat("-") {
                let to = self.set_operand(depth)?;
                self.add_range(&mut union, operand, to)?;
            } else {
                union.add(operand);
            }
            if self.at_set_operator() {
                return Err(SyntaxError::InvalidSetOperation);
            }
        }
        self.finish_union(union)
    }

    /// A chain of intersections or a chain of subtractions; they do not mix.
    fn set_operation(&mut self, first: Operand, depth: usize) -> Result<ClassSet> {
        let intersect = self.looking_at("&&");
        let mut result = self.operand_set(first)?;
        while !self.eat("]") {
            self.builder.charge(0)?;
            self.peek().ok_or(SyntaxError::UnterminatedClass)?;
            if !self.eat(if intersect { "&&" } else { "--" }) {
                return Err(SyntaxError::InvalidSetOperation);
            }
            if intersect && self.looking_at("&") {
                return Err(SyntaxError::InvalidCharacterInClass);
            }
            let operand = self.set_operand(depth)?;
            let other = self.operand_set(operand)?;
            self.builder.charge(result.size())?;
            result.chars =
                if intersect { result.chars.intersection(&other.chars) } else { result.chars.difference(&other.chars) };
            result.strings.retain(|string| other.strings.contains(string) == intersect);
            result.may_have_strings &= other.may_have_strings || !intersect;
        }
        Ok(result)
    }

    fn operand_set(&mut self, operand: Operand) -> Result<ClassSet> {
        let mut union = Union::default();
        union.add(operand);
        self.finish_union(union)
    }

    fn set_operand(&mut self, depth: usize) -> Result<Operand> {
        if self.eat("[") {
            return self.class_set(depth + 1).map(Operand::Set);
        }
        if self.eat("\\q{") {
            return self.string_disjunction().map(Operand::Set);
        }
        if self.eat("\\") {
            if let Some(set) = self.set_escape(Place::Class)? {
                return Ok(Operand::Set(set));
            }
            self.position -= 1;
        }
        self.set_character().map(Operand::Char)
    }

    fn string_disjunction(&mut self) -> Result<ClassSet> {
        let mut set = ClassSet::default();
        let mut singles = Vec::new();
        loop {
            let mut string = Vec::new();
            while !matches!(self.peek(), Some(b'|' | b'}')) {
                string.push(self.set_character()?);
            }
            set.may_have_strings |= string.len() != 1;
            if let [only] = *string {
                singles.push((only, only));
            } else if self.builder.enabled {
                self.builder.charge(STRING_COST)?;
                set.strings.insert(string);
            }
            if !self.eat("|") && self.eat("}") {
                set.chars = CharSet::new(singles);
                return self.fold_class(set);
            }
        }
    }

    fn set_character(&mut self) -> Result<u32> {
        let next = self.peek().ok_or(SyntaxError::UnterminatedClass)?;
        if self.eat("\\") {
            if !self.peek().is_some_and(|escaped| b"&-!#%,:;<=>@`~".contains(&escaped)) {
                return self.character_escape(Place::Class);
            }
        } else if b"()[]{}/-|".contains(&next) {
            return Err(SyntaxError::InvalidCharacterInClass);
        } else if self.peek_at(1) == Some(next) && b"&!#$%*+,.:;<=>?@^`~".contains(&next) {
            return Err(SyntaxError::InvalidSetOperation);
        }
        self.next_char(true).ok_or(SyntaxError::UnterminatedClass)
    }
}
