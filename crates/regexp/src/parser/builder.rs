//! Collects nodes within a size budget. When only validating it collects nothing.

use super::Result;
use crate::Supervisor;
use crate::SyntaxError;
use crate::case::Folding;
use crate::charset::CharSet;
use crate::ir::{Direction, Node, NodeId};

/// Bounds the time and memory of compiling. The unit is about one range of a set.
const BUDGET: usize = 1 << 23;
const NODE_COST: usize = 16;

pub(super) struct Builder<'a> {
    pub nodes: Vec<Node>,
    pub enabled: bool,
    budget: usize,
    supervisor: Supervisor<'a>,
    charges: usize,
}

impl<'a> Builder<'a> {
    pub fn new(enabled: bool, supervisor: Supervisor<'a>) -> Self {
        Self {
            nodes: Vec::with_capacity(if enabled { 16 } else { 0 }),
            enabled,
            budget: BUDGET,
            supervisor,
            charges: 0,
        }
    }

    pub fn charge(&mut self, cost: usize) -> Result<()> {
        self.charges += 1;
        if self.charges.is_multiple_of(64) && !(self.supervisor)() {
            return Err(SyntaxError::TooLarge);
        }
        if self.enabled {
            self.budget = self.budget.checked_sub(cost).ok_or(SyntaxError::TooLarge)?;
        }
        Ok(())
    }

    pub fn add(&mut self, node: Node) -> Result<NodeId> {
        self.charge(NODE_COST)?;
        let id = NodeId(self.nodes.len() as u32);
        if self.enabled {
            self.nodes.push(node);
        }
        Ok(id)
    }

    fn node(&self, id: NodeId) -> &Node {
        &self.nodes[id.index()]
    }

    pub fn character(&mut self, character: u32, folding: Option<Folding>) -> Result<NodeId> {
        if folding.is_none() || !self.enabled {
            return self.add(Node::Char(character));
        }
        let set = self.close(CharSet::new([(character, character)]), folding)?;
        self.set(set)
    }

    pub fn set(&mut self, set: CharSet) -> Result<NodeId> {
        self.charge(set.ranges().len())?;
        match *set.ranges() {
            [(first, last)] if first == last => self.add(Node::Char(first)),
            [..] => self.add(Node::Set(set)),
        }
    }

    /// Closes a set under case folding, if there is any.
    pub fn close(&mut self, set: CharSet, folding: Option<Folding>) -> Result<CharSet> {
        /// About the most characters whose case is looked up for one set.
        const MAX_LOOKUPS: u32 = 1500;
        let Some(folding) = folding.filter(|_| self.enabled) else { return Ok(set) };
        if set.last() >= Some(0x80) {
            self.charge(set.len().min(MAX_LOOKUPS) as usize)?;
        }
        Ok(folding.close(&set))
    }

    /// A lookahead of one character narrows the character after it: `(?!a)\w` becomes a single set.
    pub fn sequence(&mut self, terms: &[NodeId]) -> Result<NodeId> {
        if let (&[only], _) | (&[only, ..], false) = (terms, self.enabled) {
            return Ok(only);
        }
        let mut merged = Vec::with_capacity(terms.len());
        for &(mut term) in terms {
            while let Some(&Node::Look { body, direction: Direction::Forward, negated }) =
                merged.last().map(|&last| self.node(last))
                && let (Some(tested), Some(set)) = (self.node(body).as_set(), self.node(term).as_set())
            {
                let cost = tested.ranges().len() + set.ranges().len();
                let narrowed = if negated { set.difference(&tested) } else { set.intersection(&tested) };
                self.charge(cost)?;
                term = self.set(narrowed)?;
                merged.pop();
            }
            merged.push(term);
        }
        if let [only] = *merged { Ok(only) } else { self.add(Node::Sequence(merged)) }
    }

    /// Neighbouring choices of one character each become a single set.
    pub fn alternation(&mut self, choices: &[NodeId]) -> Result<NodeId> {
        if choices.len() == 1 || !self.enabled {
            return Ok(choices[0]);
        }
        let mut merged = Vec::with_capacity(choices.len());
        let mut rest = choices;
        while let Some(&first) = rest.first() {
            let mut ranges = Vec::new();
            let mut count = 0;
            for set in rest.iter().map_while(|&choice| self.node(choice).as_set()) {
                ranges.extend_from_slice(set.ranges());
                count += 1;
            }
            self.charge(ranges.len())?;
            merged.push(if count > 1 { self.set(CharSet::new(ranges))? } else { first });
            rest = &rest[count.max(1)..];
        }
        if let [only] = *merged { Ok(only) } else { self.add(Node::Alternation(merged)) }
    }
}
