//! A program as a tree of rules.

use std::fmt;

use crate::grammar::{GRAMMAR, Rule, SortId};

/// A deterministic script that ends soon and prints with `console.log`. `Display` gives its source.
#[derive(Clone)]
pub struct Program {
    /// Each may call those before it.
    pub(crate) functions: Vec<Function>,
    /// The phases of calls, and the changes between them.
    pub(crate) steps: Vec<Node>,
    /// A declaration for each global of the grammar.
    pub(crate) globals: Vec<Node>,
}

#[derive(Clone)]
pub(crate) struct Function {
    pub node: Node,
    /// A declaration for each local of the grammar.
    pub locals: Vec<Node>,
    /// A bit for each local whose last value is not printed, so that it dies early.
    pub hidden: u32,
}

#[derive(Clone)]
pub(crate) struct Node {
    pub rule: &'static Rule,
    /// What fills each of the rule's holes.
    pub children: Vec<Vec<Node>>,
    pub trips: u32,
    /// Chooses among the loops to leave, or the functions to call.
    pub pick: u8,
}

impl Node {
    pub fn simplest(sort: SortId) -> Node {
        let rule = &GRAMMAR[sort].rules[0];
        let children = rule.holes.iter().map(|hole| vec![Node::simplest(hole.sort)]).collect();
        Node { rule, children, trips: rule.repeats, pick: 0 }
    }
}

/// The source, so that a failing case is printed ready to run.
impl fmt::Debug for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\n{self}")
    }
}
