//! The syntax tree, and the two ways to grow it from the grammar: at random, or from a fuzzer's bytes.

use std::ops::Range;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::strategy::Union;

use super::grammar::{Hole, Piece, Rule, Sort};

/// A rule, and what fills each of its holes: one node, or any number for a block.
#[derive(Clone, Debug)]
pub struct Node {
    pub rule: &'static Rule,
    pub children: Vec<Vec<Node>>,
}

/// How much deeper the tree may grow.
#[derive(Clone, Copy)]
pub struct Depth {
    blocks: u8,
    steps: u8,
    values: u8,
}

impl Depth {
    pub const FULL: Depth = Depth { blocks: 2, steps: 3, values: 3 };

    /// The depth left inside `hole`, if there is room for it.
    fn enter(self, hole: Hole) -> Option<Depth> {
        match hole {
            Hole::Block => Some(Depth { blocks: self.blocks.checked_sub(1)?, steps: self.steps, ..Depth::FULL }),
            Hole::One(Sort::Step) => Some(Depth { steps: self.steps.checked_sub(1)?, values: 2, ..self }),
            Hole::One(Sort::Value | Sort::Whole) | Hole::Operand => {
                Some(Depth { values: self.values.checked_sub(1)?, ..self })
            }
            Hole::One(_) | Hole::Iterated(_) => Some(self),
        }
    }
}

fn holes(rule: &Rule) -> impl Iterator<Item = Hole> {
    rule.pieces().filter_map(|piece| match piece {
        Piece::Hole(hole) => Some(hole),
        Piece::Text(_) | Piece::Trips | Piece::Label | Piece::Function => None,
    })
}

/// The rule of `sort` that nodes shrink to.
fn simplest(sort: Sort) -> Node {
    let rule = &sort.rules()[0];
    Node { rule, children: holes(rule).map(|hole| vec![simplest(hole.sort())]).collect() }
}

fn fitting(sort: Sort, depth: Depth) -> impl Iterator<Item = &'static Rule> {
    sort.rules().iter().filter(move |rule| holes(rule).all(|hole| depth.enter(hole).is_some()))
}

/// How many nodes fill a hole.
fn room(hole: Hole) -> Range<usize> {
    if hole == Hole::Block { 0..4 } else { 1..2 }
}

/// Bytes read as a series of decisions. Once they run out, each decision takes its first option.
pub struct Choices<'a>(pub &'a [u8]);

impl Choices<'_> {
    pub fn pick(&mut self, options: Range<usize>) -> usize {
        let width = options.len().next_power_of_two().ilog2().div_ceil(8) as usize;
        let (taken, rest) = self.0.split_at(width.min(self.0.len()));
        self.0 = rest;
        options.start + taken.iter().fold(0, |number, &byte| number << 8 | usize::from(byte)) % options.len()
    }

    pub fn many<T>(&mut self, count: Range<usize>, mut make: impl FnMut(&mut Self) -> T) -> Vec<T> {
        (0..self.pick(count)).map(|_| make(self)).collect()
    }

    pub fn node(&mut self, sort: Sort, depth: Depth) -> Node {
        let rules: Vec<_> = fitting(sort, depth).collect();
        let rule = rules[self.pick(0..rules.len())];
        let children = holes(rule).filter_map(|hole| {
            let depth = depth.enter(hole)?;
            Some(self.many(room(hole), |choices| choices.node(hole.sort(), depth)))
        });
        Node { rule, children: children.collect() }
    }
}

pub fn node(sort: Sort, depth: Depth) -> BoxedStrategy<Node> {
    let rule = Union::new_weighted(fitting(sort, depth).map(|rule| (rule.weight, Just(rule))).collect()).no_shrink();
    let grown = rule.prop_flat_map(move |rule| {
        let fill = |hole: Hole| Some(vec(node(hole.sort(), depth.enter(hole)?), room(hole)));
        holes(rule).filter_map(fill).collect::<Vec<_>>().prop_map(move |children| Node { rule, children })
    });
    // These start true and shrink to false, which tries the simplest node and then the node's first or last part.
    let keep = || prop::bool::weighted(1.0);
    (keep(), keep(), keep(), grown)
        .prop_map(move |(not_simplest, not_first, not_last, node)| {
            let filled = holes(node.rule).zip(&node.children);
            let parts: Vec<&Node> = filled.filter(|(hole, _)| hole.sort() == sort).flat_map(|(_, part)| part).collect();
            match (parts.first(), parts.last()) {
                _ if !not_simplest => simplest(sort),
                (Some(&first), _) if !not_first => first.clone(),
                (_, Some(&last)) if !not_last => last.clone(),
                _ => node,
            }
        })
        .boxed()
}
