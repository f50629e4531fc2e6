//! A parsed pattern, independent of how it will be matched.
//!
//! Flags and modifiers are gone: `.` is a set, `^` is one of two assertions, and a case-insensitive character or
//! class is the set of everything that it matches. Nodes lie in one arena with children before their parents, so
//! an analysis is a loop and nothing recurses on a pattern's depth.

use std::borrow::Cow;
use std::ops::Index;
use std::sync::Arc;

pub use crate::case::Folding;
pub use crate::charset::CharSet;
use crate::{Flags, SyntaxError, Text, parser};

/// The `max` of a repetition with no upper bound.
pub const UNBOUNDED: u32 = u32::MAX;

/// A position in [`Pattern::nodes`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NodeId(pub(crate) u32);

impl NodeId {
    /// As a position in a slice.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A character is a code point when the pattern [is Unicode](Flags::is_unicode), and a code unit otherwise.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Node {
    /// Exactly this character.
    Char(u32),
    /// Any one character of the set.
    Set(CharSet),
    /// With no members, it matches the empty string.
    Sequence(Vec<NodeId>),
    /// Two or more choices, the preferred one first.
    Alternation(Vec<NodeId>),
    /// Records where its body matched.
    Capture {
        /// Counted from 1.
        group: u32,
        /// What it encloses.
        body: NodeId,
    },
    /// Its body, several times over.
    Repeat {
        /// What it encloses.
        body: NodeId,
        /// How often.
        quantifier: Quantifier,
    },
    /// A lookahead or a lookbehind.
    Look {
        /// What it encloses.
        body: NodeId,
        /// Which way it looks.
        direction: Direction,
        /// It holds where the plain form does not.
        negated: bool,
    },
    /// A test of the position.
    Assert(Assertion),
    /// Several groups when they share a name; at most one of them has matched.
    Backreference {
        /// The groups whose text must come again.
        groups: Arc<[u32]>,
        /// How case is ignored, if it is.
        folding: Option<Folding>,
    },
}

impl Node {
    /// What the node matches, if that is always exactly one character.
    pub fn as_set(&self) -> Option<Cow<'_, CharSet>> {
        if let &Node::Char(character) = self {
            Some(Cow::Owned(CharSet::new([(character, character)])))
        } else if let Node::Set(set) = self {
            Some(Cow::Borrowed(set))
        } else {
            None
        }
    }
}

/// How often something repeats.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Quantifier {
    /// The fewest times.
    pub min: u32,
    /// The most times, or [`UNBOUNDED`].
    pub max: u32,
    /// More are tried before fewer.
    pub greedy: bool,
}

/// Which way the subject is read. Lookbehind reads it backward.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    /// Towards the end.
    Forward,
    /// Towards the start.
    Backward,
}

/// A test of the position, which consumes nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Assertion {
    /// The start of the subject.
    Start,
    /// The end of the subject.
    End,
    /// The start of the subject or of a line.
    LineStart,
    /// The end of the subject or of a line.
    LineEnd,
    /// With `folded`, characters whose simple case folding is a word character count as word characters.
    WordBoundary {
        /// It holds where the plain form does not.
        negated: bool,
        /// Case is ignored.
        folded: bool,
    },
}

/// A name and the groups that bear it. There are several only in different alternatives.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GroupName {
    /// With its escapes resolved.
    pub name: String,
    /// Their numbers.
    pub groups: Vec<u32>,
}

/// A valid pattern, as a tree.
#[derive(Clone, Debug)]
pub struct Pattern {
    pub(crate) nodes: Vec<Node>,
    pub(crate) root: NodeId,
    pub(crate) flags: Flags,
    pub(crate) group_count: u32,
    pub(crate) names: Vec<GroupName>,
}

impl Pattern {
    /// Reads a pattern, written without its slashes.
    pub fn parse<'a>(source: impl Into<Text<'a>>, flags: Flags) -> Result<Self, SyntaxError> {
        parser::parse(source.into(), flags, &|| true)
    }

    /// Every node, children first. Some may be unreachable from the root.
    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    /// The whole pattern.
    pub fn root(&self) -> NodeId {
        self.root
    }

    /// The flags that it was made with.
    pub fn flags(&self) -> Flags {
        self.flags
    }

    /// The number of groups, counting the whole match as group 0.
    pub fn group_count(&self) -> usize {
        self.group_count as usize
    }

    /// The named groups.
    pub fn group_names(&self) -> &[GroupName] {
        &self.names
    }
}

impl Index<NodeId> for Pattern {
    type Output = Node;

    fn index(&self, id: NodeId) -> &Node {
        &self.nodes[id.index()]
    }
}
