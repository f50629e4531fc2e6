//! Pattern text to IR. Open groups are kept on an explicit stack, so their depth costs no native stack.

mod builder;
mod class;
mod escape;
mod names;

use std::collections::BTreeMap;

use crate::Supervisor;
use crate::case::Folding;
use crate::charset::{CharSet, LINE_TERMINATORS};
use crate::ir::{Assertion, Direction, Node, NodeId, Pattern, Quantifier, UNBOUNDED};
use crate::text::{MAX_CODE_POINT, MAX_UNIT, join_surrogates};
use crate::{Flags, SyntaxError, Text};
use builder::Builder;
use class::ClassSet;
use names::Names;

type Result<T> = std::result::Result<T, SyntaxError>;

const MAX_SOURCE_LENGTH: usize = 1 << 23;
const MAX_GROUP_DEPTH: usize = 4096;
const MAX_GROUPS: u32 = 1 << 15;

pub(crate) fn validate(source: Text<'_>, flags: Flags, supervisor: Supervisor<'_>) -> Result<()> {
    Parser::new(source, flags, Builder::new(false, supervisor)).pattern().map(drop)
}

pub(crate) fn parse(source: Text<'_>, flags: Flags, supervisor: Supervisor<'_>) -> Result<Pattern> {
    Parser::new(source, flags, Builder::new(true, supervisor)).pattern()
}

#[derive(Clone, Copy)]
enum GroupKind {
    Plain,
    Capture(u32),
    Look { direction: Direction, negated: bool },
}

/// A group whose closing parenthesis is still to come, or the pattern itself.
#[derive(Clone, Copy)]
struct OpenGroup {
    kind: GroupKind,
    outer_flags: Flags,
    /// Where the finished alternatives begin in `Parser::pending`. The terms of the current one follow them.
    alternatives: usize,
    terms: usize,
    /// The number of the first capture inside the group, and inside its current alternative.
    first_capture: u32,
    alternative_first_capture: u32,
}

/// What an escape needs to know about the whole pattern, including the part not yet parsed.
#[derive(Clone, Copy)]
struct Census {
    captures: u32,
    has_names: bool,
}

struct Parser<'a> {
    source: Text<'a>,
    position: usize,
    /// The flags in force, as changed by modifiers.
    flags: Flags,
    builder: Builder<'a>,
    pending: Vec<NodeId>,
    current: OpenGroup,
    enclosing: Vec<OpenGroup>,
    group_count: u32,
    names: Names,
    census: Option<Census>,
    /// Finding a property's members walks Unicode tables, so each is found once.
    properties: BTreeMap<String, ClassSet>,
}

impl<'a> Parser<'a> {
    fn new(source: Text<'a>, flags: Flags, builder: Builder<'a>) -> Self {
        Self {
            source,
            position: 0,
            flags,
            builder,
            pending: Vec::with_capacity(32),
            current: OpenGroup {
                kind: GroupKind::Plain,
                outer_flags: flags,
                alternatives: 0,
                terms: 0,
                first_capture: 1,
                alternative_first_capture: 1,
            },
            enclosing: Vec::new(),
            group_count: 1,
            names: Names::default(),
            census: None,
            properties: BTreeMap::new(),
        }
    }

    /// The unit `offset` places ahead, for comparing with syntax. All units beyond Latin-1 read as 0xFF.
    fn peek_at(&self, offset: usize) -> Option<u8> {
        self.source.get(self.position + offset).map(|unit| unit.min(0xFF) as u8)
    }

    fn peek(&self) -> Option<u8> {
        self.peek_at(0)
    }

    fn looking_at(&self, syntax: &str) -> bool {
        syntax.bytes().enumerate().all(|(offset, byte)| self.peek_at(offset) == Some(byte))
    }

    fn eat(&mut self, syntax: &str) -> bool {
        let found = self.looking_at(syntax);
        if found {
            self.position += syntax.len();
        }
        found
    }

    fn next_char(&mut self, pairs: bool) -> Option<u32> {
        let unit = self.source.get(self.position)?;
        self.position += 1;
        if pairs && let Some(joined) = self.source.get(self.position).and_then(|trail| join_surrogates(unit, trail)) {
            self.position += 1;
            return Some(joined);
        }
        Some(unit)
    }

    /// Runs `parse`, and rewinds if it finds nothing.
    fn attempt<T>(&mut self, parse: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let start = self.position;
        let parsed = parse(self);
        if parsed.is_none() {
            self.position = start;
        }
        parsed
    }

    /// Reads between one and `max_digits` digits, saturating.
    fn number(&mut self, radix: u32, max_digits: usize) -> Option<u64> {
        let mut value = None;
        for _ in 0..max_digits {
            let Some(digit) = self.peek().and_then(|byte| char::from(byte).to_digit(radix)) else { break };
            value = Some(value.unwrap_or(0u64).saturating_mul(radix.into()).saturating_add(digit.into()));
            self.position += 1;
        }
        value
    }

    fn unicode(&self) -> bool {
        self.flags.is_unicode()
    }

    fn max_char(&self) -> u32 {
        if self.unicode() { MAX_CODE_POINT } else { MAX_UNIT }
    }

    fn folding(&self) -> Option<Folding> {
        self.flags
            .contains(Flags::IGNORE_CASE)
            .then(|| if self.unicode() { Folding::Simple } else { Folding::Uppercase })
    }

    fn pattern(mut self) -> Result<Pattern> {
        if self.source.get(MAX_SOURCE_LENGTH).is_some() {
            return Err(SyntaxError::TooLarge);
        }
        while let Some(next) = self.peek() {
            self.builder.charge(0)?;
            if self.eat("|") {
                self.end_alternative()?;
            } else if self.eat("(") {
                self.open_group()?;
            } else if self.eat(")") {
                self.close_group()?;
            } else if let Some(assertion) = self.assertion() {
                let node = self.builder.add(Node::Assert(assertion))?;
                self.pending.push(node);
            } else {
                let atom = self.atom(next)?;
                self.push_quantified(atom)?;
            }
        }
        if !self.enclosing.is_empty() {
            return Err(SyntaxError::UnterminatedGroup);
        }
        let root = self.end_disjunction()?;
        let names = self.names.resolve(&mut self.builder)?;
        Ok(Pattern { nodes: self.builder.nodes, root, flags: self.flags, group_count: self.group_count, names })
    }

    fn end_alternative(&mut self) -> Result<()> {
        let sequence = self.builder.sequence(&self.pending[self.current.terms..])?;
        self.pending.truncate(self.current.terms);
        self.pending.push(sequence);
        self.current.terms = self.pending.len();
        self.current.alternative_first_capture = self.group_count;
        Ok(())
    }

    fn end_disjunction(&mut self) -> Result<NodeId> {
        self.end_alternative()?;
        let alternation = self.builder.alternation(&self.pending[self.current.alternatives..])?;
        self.pending.truncate(self.current.alternatives);
        Ok(alternation)
    }

    fn open_group(&mut self) -> Result<()> {
        const LOOKS: [(&str, Direction, bool); 4] = [
            ("=", Direction::Forward, false),
            ("!", Direction::Forward, true),
            ("<=", Direction::Backward, false),
            ("<!", Direction::Backward, true),
        ];
        if self.enclosing.len() == MAX_GROUP_DEPTH {
            return Err(SyntaxError::TooDeep);
        }
        let outer_flags = self.flags;
        let kind = if !self.eat("?") {
            self.new_capture()?
        } else if let Some((_, direction, negated)) = LOOKS.into_iter().find(|look| self.eat(look.0)) {
            GroupKind::Look { direction, negated }
        } else if self.eat("<") {
            self.declare_group_name()?;
            self.new_capture()?
        } else {
            self.modifiers()?;
            GroupKind::Plain
        };
        self.enclosing.push(self.current);
        self.current = OpenGroup {
            kind,
            outer_flags,
            alternatives: self.pending.len(),
            terms: self.pending.len(),
            first_capture: self.group_count,
            alternative_first_capture: self.group_count,
        };
        Ok(())
    }

    fn new_capture(&mut self) -> Result<GroupKind> {
        if self.group_count == MAX_GROUPS {
            return Err(SyntaxError::TooManyCaptures);
        }
        self.group_count += 1;
        Ok(GroupKind::Capture(self.group_count - 1))
    }

    /// Applies what stands between `(?` and `:`, which is usually nothing.
    fn modifiers(&mut self) -> Result<()> {
        let allowed = Flags::IGNORE_CASE | Flags::MULTILINE | Flags::DOT_ALL;
        let mut seen = Flags::empty();
        let mut enable = true;
        while !self.eat(":") {
            if self.eat("-") {
                if !enable {
                    return Err(SyntaxError::MultipleFlagDashes);
                }
                enable = false;
                continue;
            }
            let flag = self.next_char(false).and_then(Flags::from_letter).filter(|&flag| allowed.contains(flag));
            let flag = flag.ok_or(SyntaxError::InvalidGroup)?;
            if seen.contains(flag) {
                return Err(SyntaxError::RepeatedFlag);
            }
            seen |= flag;
            self.flags.set(flag, enable);
        }
        if !enable && seen.is_empty() { Err(SyntaxError::InvalidFlagGroup) } else { Ok(()) }
    }

    fn close_group(&mut self) -> Result<()> {
        let outer = self.enclosing.pop().ok_or(SyntaxError::UnmatchedParenthesis)?;
        let body = self.end_disjunction()?;
        let closed = std::mem::replace(&mut self.current, outer);
        self.flags = closed.outer_flags;
        let node = match closed.kind {
            GroupKind::Plain => body,
            GroupKind::Capture(group) => self.builder.add(Node::Capture { group, body })?,
            GroupKind::Look { direction, negated } => {
                let look = self.builder.add(Node::Look { body, direction, negated })?;
                if self.unicode() || direction == Direction::Backward {
                    self.pending.push(look);
                    return self.quantifier()?.map_or(Ok(()), |_| Err(SyntaxError::InvalidQuantifier));
                }
                look
            }
        };
        self.push_quantified(node)
    }

    fn assertion(&mut self) -> Option<Assertion> {
        let multiline = self.flags.contains(Flags::MULTILINE);
        if self.eat("^") {
            Some(if multiline { Assertion::LineStart } else { Assertion::Start })
        } else if self.eat("$") {
            Some(if multiline { Assertion::LineEnd } else { Assertion::End })
        } else {
            let negated = self.eat("\\B");
            (negated || self.eat("\\b"))
                .then(|| Assertion::WordBoundary { negated, folded: self.folding() == Some(Folding::Simple) })
        }
    }

    fn atom(&mut self, next: u8) -> Result<NodeId> {
        if self.eat(".") {
            let excluded = if self.flags.contains(Flags::DOT_ALL) { &[] } else { LINE_TERMINATORS };
            self.builder.set(CharSet::new(excluded).complement(self.max_char()))
        } else if self.eat("[") {
            self.class()
        } else if self.eat("\\") {
            self.atom_escape()
        } else if matches!(next, b'*' | b'+' | b'?') || self.attempt(Self::braced_bounds).is_some() {
            Err(SyntaxError::NothingToRepeat)
        } else if self.unicode() && matches!(next, b'{' | b'}' | b']') {
            Err(SyntaxError::LoneQuantifierBrackets)
        } else {
            let character = self.next_char(self.unicode()).unwrap_or(next.into());
            self.builder.character(character, self.folding())
        }
    }

    fn push_quantified(&mut self, body: NodeId) -> Result<()> {
        let term = match self.quantifier()? {
            Some(quantifier) => self.builder.add(Node::Repeat { body, quantifier })?,
            None => body,
        };
        self.pending.push(term);
        Ok(())
    }

    fn quantifier(&mut self) -> Result<Option<Quantifier>> {
        let (min, max) = if self.eat("*") {
            (0, u64::MAX)
        } else if self.eat("+") {
            (1, u64::MAX)
        } else if self.eat("?") {
            (0, 1)
        } else if let Some(bounds) = self.attempt(Self::braced_bounds) {
            bounds
        } else if self.unicode() && self.looking_at("{") {
            return Err(SyntaxError::IncompleteQuantifier);
        } else {
            return Ok(None);
        };
        if min > max {
            return Err(SyntaxError::QuantifierOutOfOrder);
        }
        // No subject is long enough to tell larger bounds apart.
        let clamp = |bound| u32::try_from(bound).unwrap_or(UNBOUNDED);
        Ok(Some(Quantifier { min: clamp(min), max: clamp(max), greedy: !self.eat("?") }))
    }

    fn braced_bounds(&mut self) -> Option<(u64, u64)> {
        self.eat("{").then_some(())?;
        let min = self.number(10, usize::MAX)?;
        let max = if self.eat(",") { self.number(10, usize::MAX).unwrap_or(u64::MAX) } else { min };
        self.eat("}").then_some((min, max))
    }

    fn census(&mut self) -> Census {
        if let Some(census) = self.census {
            return census;
        }
        let resume = std::mem::take(&mut self.position);
        let mut census = Census { captures: 0, has_names: false };
        // Only `v` nests classes, and it allows no bare parenthesis in one, so depth need not be counted.
        let mut in_class = false;
        while let Some(next) = self.peek() {
            self.position += if next == b'\\' { 2 } else { 1 };
            in_class = next == b'[' || in_class && next != b']';
            if next == b'(' && !in_class {
                let named = self.looking_at("?<") && !matches!(self.peek_at(2), Some(b'=' | b'!'));
                census.has_names |= named;
                census.captures = census.captures.saturating_add((named || !self.looking_at("?")).into());
            }
        }
        self.position = resume;
        *self.census.insert(census)
    }
}
