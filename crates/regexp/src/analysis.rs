//! What can be known about each node without a subject.

use std::ops::{Index, Range};

use crate::charset::LINE_TERMINATORS;
use crate::class::{Symbol, SymbolSet};
use crate::ir::{Assertion, Direction, Node, NodeId, Pattern, UNBOUNDED};
use crate::text::MAX_UNIT;

/// The symbol sets and `ends_subject` describe the node when it is read forward.
#[derive(Clone)]
pub(crate) struct Facts {
    /// What a match that consumes something can begin with.
    pub consumes: SymbolSet,
    /// What can come next where the node matches the empty string.
    passes: SymbolSet,
    /// Bounds on the length in code units.
    pub min_length: u32,
    pub max_length: u32,
    /// Every match ends at the end of the subject.
    pub ends_subject: bool,
    /// The groups inside, which are numbered consecutively.
    pub groups: Range<u32>,
}

impl Facts {
    const EMPTY: Self = Self {
        consumes: SymbolSet::NONE,
        passes: SymbolSet::ALL,
        min_length: 0,
        max_length: 0,
        ends_subject: false,
        groups: 0..0,
    };

    /// What must come next for the node to match, given what must come next after it.
    pub fn entry(&self, follow: SymbolSet) -> SymbolSet {
        self.consumes | self.passes & follow
    }

    fn one_of(ranges: &[(u32, u32)]) -> Self {
        let width = |character| if character > MAX_UNIT { 2 } else { 1 };
        Self {
            consumes: SymbolSet::from_ranges(ranges),
            passes: SymbolSet::NONE,
            min_length: ranges.first().map_or(1, |range| width(range.0)),
            max_length: ranges.last().map_or(1, |range| width(range.1)),
            ..Self::EMPTY
        }
    }

    fn then(self, next: &Self) -> Self {
        Self {
            consumes: self.entry(next.consumes),
            passes: self.passes & next.passes,
            min_length: self.min_length.saturating_add(next.min_length),
            max_length: self.max_length.saturating_add(next.max_length),
            ends_subject: self.ends_subject || next.ends_subject,
            groups: join(&self.groups, &next.groups),
        }
    }

    fn or(self, other: &Self) -> Self {
        Self {
            consumes: self.consumes | other.consumes,
            passes: self.passes | other.passes,
            min_length: self.min_length.min(other.min_length),
            max_length: self.max_length.max(other.max_length),
            ends_subject: self.ends_subject && other.ends_subject,
            groups: join(&self.groups, &other.groups),
        }
    }
}

fn join(earlier: &Range<u32>, later: &Range<u32>) -> Range<u32> {
    if earlier.is_empty() { later.clone() } else { earlier.start..earlier.end.max(later.end) }
}

pub(crate) struct Analysis {
    facts: Vec<Facts>,
    pub has_backreferences: bool,
}

impl Analysis {
    pub fn new(pattern: &Pattern) -> Self {
        let mut analysis = Self { facts: Vec::with_capacity(pattern.nodes().len()), has_backreferences: false };
        for node in pattern.nodes() {
            analysis.has_backreferences |= matches!(node, Node::Backreference { .. });
            analysis.facts.push(analysis.derive(node, pattern));
        }
        analysis
    }

    fn derive(&self, node: &Node, pattern: &Pattern) -> Facts {
        match *node {
            Node::Char(character) => Facts::one_of(&[(character, character)]),
            Node::Set(ref set) => Facts::one_of(set.ranges()),
            Node::Sequence(ref terms) => terms.iter().fold(Facts::EMPTY, |facts, &term| facts.then(&self[term])),
            Node::Alternation(ref choices) => {
                choices[1..].iter().fold(self[choices[0]].clone(), |facts, &choice| facts.or(&self[choice]))
            }
            Node::Capture { group, body } => {
                Facts { groups: join(&(group..group + 1), &self[body].groups), ..self[body].clone() }
            }
            Node::Repeat { body, quantifier } => {
                let body = &self[body];
                let repeated = Facts {
                    min_length: body.min_length.saturating_mul(quantifier.min),
                    max_length: body.max_length.saturating_mul(quantifier.max),
                    ..body.clone()
                };
                if quantifier.min == 0 { repeated.or(&Facts::EMPTY) } else { repeated }
            }
            Node::Look { body, direction, negated } => {
                let passes = match (direction, negated) {
                    (Direction::Forward, false) => self[body].entry(SymbolSet::ALL),
                    (Direction::Forward, true) if matches!(pattern[body], Node::Char(_) | Node::Set(_)) => {
                        self[body].consumes.complement().with(Symbol::WIDE)
                    }
                    (Direction::Forward, true) | (Direction::Backward, _) => SymbolSet::ALL,
                };
                Facts { passes, groups: self[body].groups.clone(), ..Facts::EMPTY }
            }
            Node::Assert(Assertion::End) => {
                Facts { passes: SymbolSet::NONE.with(Symbol::END), ends_subject: true, ..Facts::EMPTY }
            }
            Node::Assert(Assertion::LineEnd) => {
                Facts { passes: SymbolSet::from_ranges(LINE_TERMINATORS).with(Symbol::END), ..Facts::EMPTY }
            }
            Node::Assert(Assertion::Start | Assertion::LineStart | Assertion::WordBoundary { .. }) => Facts::EMPTY,
            Node::Backreference { .. } => Facts { consumes: SymbolSet::ALL, max_length: UNBOUNDED, ..Facts::EMPTY },
        }
    }
}

impl Index<NodeId> for Analysis {
    type Output = Facts;

    fn index(&self, id: NodeId) -> &Facts {
        &self.facts[id.index()]
    }
}
