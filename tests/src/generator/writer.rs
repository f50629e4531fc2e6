//! Writes a tree as source, shortening loops and dropping calls that would make it run for too long.

use super::grammar::{Hole, Piece};
use super::tree::Node;

/// How often one call of a function may reach a node.
const MOST_REPEATS: u64 = 2500;

/// How many nodes the calls made from one site may evaluate.
const CALL_BUDGET: u64 = 40_000;

/// What the driver spends on each call.
const CALL_OVERHEAD: u64 = 20;

pub struct Writer<'a> {
    /// The cost of each function that may be called: the earlier ones, so there is no recursion.
    callable: &'a [u64],
    repeats: u64,
    nesting: usize,
    calls_written: usize,
    cost: u64,
}

impl<'a> Writer<'a> {
    pub fn new(callable: &'a [u64]) -> Self {
        Writer { callable, repeats: 1, nesting: 1, calls_written: 0, cost: CALL_OVERHEAD }
    }

    /// An estimate of how many nodes one run of everything written evaluates.
    pub fn cost(&self) -> u64 {
        self.cost
    }

    /// Each statement on a new line.
    pub fn statements(&mut self, nodes: &[Node]) -> String {
        let line_start = format!("\n{}", "  ".repeat(self.nesting));
        nodes.iter().map(|node| line_start.clone() + &self.node(node)).collect()
    }

    pub fn node(&mut self, node: &Node) -> String {
        let text = self.unbounded(node);
        if node.rule.grows { format!("fit({text})") } else { text }
    }

    fn unbounded(&mut self, node: &Node) -> String {
        let outer_repeats = self.repeats;
        let trips = node.rule.repeats.min(MOST_REPEATS / outer_repeats).max(1);
        self.repeats *= trips;
        self.cost += self.repeats;
        let mut children = node.children.iter();
        let mut text = String::new();
        for piece in node.rule.pieces() {
            text += &match piece {
                Piece::Text(text) => text.to_owned(),
                Piece::Trips => trips.to_string(),
                Piece::Label => format!("outer{}", self.nesting),
                Piece::Function => self.function(),
                Piece::Hole(hole) => {
                    self.hole(hole, children.next().expect("every hole is filled"), trips < node.rule.repeats)
                }
            };
        }
        self.repeats = outer_repeats;
        text
    }

    fn hole(&mut self, hole: Hole, nodes: &[Node], is_shortened: bool) -> String {
        match hole {
            Hole::Iterated(_) if is_shortened => "[a]".to_owned(),
            Hole::One(_) | Hole::Iterated(_) => self.node(&nodes[0]),
            Hole::Operand => self.unbounded(&nodes[0]),
            Hole::Block => {
                self.nesting += 1;
                let statements = self.statements(nodes);
                self.nesting -= 1;
                format!("{statements}\n{}", "  ".repeat(self.nesting))
            }
        }
    }

    /// Names the earlier functions in turn, or a cheap one of the prelude.
    fn function(&mut self) -> String {
        self.calls_written += 1;
        match self.calls_written.checked_rem(self.callable.len()) {
            Some(index) if self.repeats * self.callable[index] <= CALL_BUDGET => {
                self.cost += self.repeats * self.callable[index];
                format!("f{index}")
            }
            Some(_) | None => "helper".to_owned(),
        }
    }
}
