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
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A character is a code point when the pattern [is Unicode](Flags::is_unicode), and a code unit otherwise.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Node {
    Char(u32),
    Set(CharSet),
    /// With no members, it matches the empty string.
    Sequence(Vec<NodeId>),
    /// Two or more choices, the preferred one first.
    Alternation(Vec<NodeId>),
    Capture {
        group: u32,
        body: NodeId,
    },
    Repeat {
        body: NodeId,
        quantifier: Quantifier,
    },
    Look {
        body: NodeId,
        direction: Direction,
        negated: bool,
    },
    Assert(Assertion),
    /// Several groups when they share a name; at most one of them has matched.
    Backreference {
        groups: Arc<[u32]>,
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

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Quantifier {
    pub min: u32,
    pub max: u32,
    pub greedy: bool,
}

/// Which way the subject is read. Lookbehind reads it backward.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Forward,
    Backward,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Assertion {
    Start,
    End,
    LineStart,
    LineEnd,
    /// With `folded`, characters whose simple case folding is a word character count as word characters.
    WordBoundary {
        negated: bool,
        folded: bool,
    },
}

/// A name and the groups that bear it. There are several only in different alternatives.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GroupName {
    pub name: String,
    pub groups: Vec<u32>,
}

#[derive(Clone, Debug)]
pub struct Pattern {
    pub(crate) nodes: Vec<Node>,
    pub(crate) root: NodeId,
    pub(crate) flags: Flags,
    pub(crate) group_count: u32,
    pub(crate) names: Vec<GroupName>,
}

impl Pattern {
    pub fn parse<'a>(source: impl Into<Text<'a>>, flags: Flags) -> Result<Self, SyntaxError> {
        parser::parse(source.into(), flags, &|| true)
    }

    /// Every node, children first. Some may be unreachable from the root.
    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    pub fn root(&self) -> NodeId {
        self.root
    }

    pub fn flags(&self) -> Flags {
        self.flags
    }

    /// The number of groups, counting the whole match as group 0.
    pub fn group_count(&self) -> usize {
        self.group_count as usize
    }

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
