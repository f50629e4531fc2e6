//! The syntax tree, and the strategy that grows it from the grammar.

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
    values: u8,
}

impl Depth {
    pub const FULL: Depth = Depth { blocks: 2, values: 3 };

    /// The depth left inside `hole`, if there is room for it.
    fn enter(self, hole: Hole) -> Option<Depth> {
        match hole {
            Hole::Block => Some(Depth { blocks: self.blocks.checked_sub(1)?, ..Depth::FULL }),
            Hole::One(Sort::Value) | Hole::Operand => Some(Depth { values: self.values.checked_sub(1)?, ..self }),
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

pub fn node(sort: Sort, depth: Depth) -> BoxedStrategy<Node> {
    let fitting = sort.rules().iter().filter(|rule| holes(rule).all(|hole| depth.enter(hole).is_some()));
    let rule = Union::new_weighted(fitting.map(|rule| (rule.weight, Just(rule))).collect()).no_shrink();
    let grown = rule.prop_flat_map(move |rule| {
        let fill = |hole: Hole| {
            let count = if hole == Hole::Block { 0..=3 } else { 1..=1 };
            Some(vec(node(hole.sort(), depth.enter(hole)?), count))
        };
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
