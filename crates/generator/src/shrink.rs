//! Making a failing program smaller, one edit at a time.

use crate::grammar::{Filling, GRAMMAR, Grammar, SortId};
use crate::tree::{Node, Program};

/// Walks through the edits that could be made, and makes the one with a given number.
struct Editor {
    to_skip: usize,
}

impl Editor {
    fn is_next(&mut self) -> bool {
        self.to_skip.checked_sub(1).map(|left| self.to_skip = left).is_none()
    }

    /// Each of these returns whether it has made the edit.
    fn program(&mut self, program: &mut Program) -> bool {
        self.list(&mut program.steps)
            || program.functions.iter_mut().rev().any(|function| {
                self.node(&mut function.node)
                    || self.hide(&mut function.hidden, function.locals.len())
                    || function.locals.iter_mut().any(|local| self.node(local))
            })
            || program.globals.iter_mut().any(|global| self.node(global))
    }

    fn hide(&mut self, hidden: &mut u32, count: usize) -> bool {
        let next = (0..count).find(|index| *hidden >> index & 1 == 0 && self.is_next());
        next.map(|index| *hidden |= 1 << index).is_some()
    }

    fn list(&mut self, nodes: &mut Vec<Node>) -> bool {
        for index in (0..nodes.len()).rev() {
            let inner = parts(&nodes[index], Grammar::STATEMENT);
            let replacement = if self.is_next() {
                Vec::new()
            } else if inner.len() > 1 && self.is_next() {
                inner.into_iter().cloned().collect()
            } else {
                continue;
            };
            nodes.splice(index..=index, replacement);
            return true;
        }
        nodes.iter_mut().any(|node| self.node(node))
    }

    fn node(&mut self, node: &mut Node) -> bool {
        let rule = node.rule;
        if rule.index != GRAMMAR[rule.sort].rules[0].index && self.is_next() {
            *node = simplified(node);
        } else if let Some(part) = parts(node, rule.sort).into_iter().find(|_| self.is_next()) {
            *node = part.clone();
        } else if node.trips > 3 && self.is_next() {
            node.trips /= 2;
        } else if node.trips > 1 && self.is_next() {
            node.trips -= 1;
        } else {
            return rule.holes.iter().zip(&mut node.children).any(|(hole, nodes)| match hole.filling {
                Filling::One => self.node(&mut nodes[0]),
                Filling::Block | Filling::Body => self.list(nodes),
            });
        }
        true
    }
}

/// The simplest rule of the node's sort. A function keeps its statements.
fn simplified(node: &Node) -> Node {
    let mut simplest = Node { pick: node.pick, ..Node::simplest(node.rule.sort) };
    if let Some(body) = simplest.rule.holes.iter().position(|hole| hole.filling == Filling::Body) {
        simplest.children[body] = parts(node, Grammar::STATEMENT).into_iter().cloned().collect();
    }
    simplest
}

/// The nearest descendants of a sort.
fn parts(node: &Node, sort: SortId) -> Vec<&Node> {
    let children = node.children.iter().flatten();
    children.flat_map(|child| if child.rule.sort == sort { vec![child] } else { parts(child, sort) }).collect()
}

/// Proposes smaller programs until a whole round of them has been turned down.
pub(crate) struct Shrinker {
    pub best: Program,
    source: String,
    next_edit: usize,
    has_improved: bool,
}

impl Shrinker {
    pub fn new(best: Program) -> Shrinker {
        Shrinker { source: best.to_string(), best, next_edit: 0, has_improved: false }
    }

    pub fn propose(&mut self) -> Option<Program> {
        loop {
            let mut candidate = self.best.clone();
            if !(Editor { to_skip: self.next_edit }).program(&mut candidate) {
                std::mem::take(&mut self.has_improved).then_some(())?;
                self.next_edit = 0;
            } else if candidate.to_string() == self.source {
                self.best = candidate;
            } else {
                self.next_edit += 1;
                return Some(candidate);
            }
        }
    }

    /// The latest proposal fails too.
    pub fn accept(&mut self, proposal: Program) {
        *self = Shrinker { next_edit: self.next_edit - 1, has_improved: true, ..Shrinker::new(proposal) };
    }
}

impl Program {
    /// A smaller program that still fails, and in which no single edit keeps it failing.
    pub fn shrink(self, mut fails: impl FnMut(&Program) -> bool) -> Program {
        let mut shrinker = Shrinker::new(self);
        while let Some(proposal) = shrinker.propose() {
            if fails(&proposal) {
                shrinker.accept(proposal);
            }
        }
        shrinker.best
    }
}
