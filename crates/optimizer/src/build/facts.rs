//! Making nodes, reusing equal ones, and what is known of each.
//!
//! A fact holds in the block where it was learned and in all that this dominates.

use smallvec::SmallVec;
use surmise_runtime::{Scalar, ShapeId, Types, Value};
use surmise_snapshot::Known;

use super::Builder;
use crate::effects::Class;
use crate::ir::*;

/// The int32s from `min` to `max`. A test's range is within 0 and 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Range {
    pub min: i64,
    pub max: i64,
}

impl Range {
    pub const INT: Range = Range { min: i32::MIN as i64, max: i32::MAX as i64 };
    pub const NATURAL: Range = Range::up_to(i32::MAX as i64);

    pub const fn up_to(max: i64) -> Range {
        Range { min: 0, max }
    }

    pub fn only(value: impl Into<i64> + Copy) -> Range {
        Range { min: value.into(), max: value.into() }
    }

    /// What a load of the scalar gives as an int32.
    pub fn of_scalar(scalar: Scalar) -> Range {
        match scalar {
            Scalar::Int8 => Range { min: -128, max: 127 },
            Scalar::Uint8 | Scalar::Uint8Clamped => Range::up_to(255),
            Scalar::Int16 => Range { min: -32768, max: 32767 },
            Scalar::Uint16 => Range::up_to(65535),
            _ => Range::INT,
        }
    }

    pub fn fits_int(self) -> bool {
        self.min >= Range::INT.min && self.max <= Range::INT.max
    }

    pub fn contains(self, value: i64) -> bool {
        (self.min..=self.max).contains(&value)
    }

    pub fn meet(self, other: Range) -> Range {
        Range { min: self.min.max(other.min), max: self.max.min(other.max) }
    }

    pub fn join(self, other: Range) -> Range {
        Range { min: self.min.min(other.min), max: self.max.max(other.max) }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Fact {
    block: BlockId,
    types: Types,
    range: Range,
    /// A shape that it has had at some time, if any is known.
    shape: ShapeId,
}

/// The first holds everywhere.
pub(super) type Facts = SmallVec<[Fact; 1]>;

/// A block's place in the dominator tree. `leap` is an ancestor chosen so that any other is a few steps away.
#[derive(Clone, Copy)]
pub(super) struct Dominator {
    parent: BlockId,
    leap: BlockId,
    depth: u32,
}

/// Only this many of a node's latest facts are looked at.
const MAX_FACTS: usize = 12;

impl Builder<'_, '_> {
    pub(super) fn new_block(&mut self, parent: Option<BlockId>, cold: bool) -> BlockId {
        let id = BlockId(self.graph.blocks.len() as u32);
        self.graph.blocks.push(Block { phis: Vec::new(), body: Vec::new(), terminator: Terminator::Open, cold });
        self.dominators.push(parent.map_or(Dominator { parent: id, leap: id, depth: 0 }, |parent| {
            let above = self.dominators[parent.index()];
            let (near, far) = (
                self.dominators[above.leap.index()],
                self.dominators[self.dominators[above.leap.index()].leap.index()],
            );
            Dominator {
                parent,
                leap: if above.depth - near.depth == near.depth - far.depth { near.leap } else { parent },
                depth: above.depth + 1,
            }
        }));
        id
    }

    pub(super) fn dominates(&self, above: BlockId, mut block: BlockId) -> bool {
        if above == BlockId(0) || above >= block {
            return above <= block;
        }
        let depth = self.dominators[above.index()].depth;
        while self.dominators[block.index()].depth > depth {
            let Dominator { parent, leap, .. } = self.dominators[block.index()];
            block = if self.dominators[leap.index()].depth >= depth { leap } else { parent };
        }
        block == above
    }

    pub(super) fn common_dominator(&self, mut a: BlockId, b: BlockId) -> BlockId {
        while !self.dominates(a, b) {
            a = self.dominators[a.index()].parent;
        }
        a
    }

    pub(super) fn op(&self, id: NodeId) -> Op {
        self.graph[id].op
    }

    pub(super) fn repr(&self, id: NodeId) -> Repr {
        self.graph[id].repr
    }

    pub(super) fn input(&self, id: NodeId, index: usize) -> NodeId {
        self.graph[id].inputs[index]
    }

    /// A node that is in no block yet.
    pub(super) fn add_node(&mut self, op: Op, repr: Repr, inputs: &[NodeId]) -> NodeId {
        let (types, range) = match repr {
            Repr::Int => (Types::INT, Range::INT),
            Repr::Double => (Types::NUMBER, Range::INT),
            Repr::Bool => (Types::BOOLEAN, Range::up_to(1)),
            Repr::Tagged | Repr::Word | Repr::Nothing => (Types::ANY, Range::INT),
        };
        self.graph.nodes.push(Node { op, inputs: inputs.into(), repr, block: self.block });
        self.facts.push([Fact { block: BlockId(0), types, range, shape: ShapeId::NONE }].into());
        NodeId(self.graph.nodes.len() as u32 - 1)
    }

    /// An earlier node that computes the same, and can be used here.
    pub(super) fn numbered(&self, op: Op, inputs: &[NodeId]) -> Option<NodeId> {
        let found = *self.numbered.get(&(op, SmallVec::from(inputs)))?;
        self.dominates(self.graph[found].block, self.block).then_some(found)
    }

    pub(super) fn number(&mut self, op: Op, inputs: &[NodeId], id: NodeId) {
        if !self.flow.dead {
            self.numbered.insert((op, inputs.into()), id);
        }
    }

    /// Adds a node to the current block, unless an equal one will do. Virtual operands come to exist first.
    pub(super) fn emit(&mut self, op: Op, repr: Repr, inputs: &[NodeId]) -> NodeId {
        let inputs: SmallVec<[NodeId; 4]> = inputs.iter().map(|&input| self.materialize(input)).collect();
        let effects = op.effects();
        let reusable = matches!(effects.class, Class::Floating | Class::Pure);
        if let Some(found) = reusable.then(|| self.numbered(op, &inputs)).flatten() {
            return found;
        }
        let id = self.add_node(op, repr, &inputs);
        if effects.class == Class::Floating && inputs.is_empty() {
            self.graph[id].block = BlockId(0);
            self.numbered.insert((op, SmallVec::new()), id);
        } else if reusable {
            self.number(op, &inputs, id);
        }
        if !self.flow.dead && effects.class != Class::Floating {
            self.graph.blocks[self.block.index()].body.push(id);
            self.apply(effects);
        }
        id
    }

    /// Like [`emit`](Self::emit), for a value that always has one of these types.
    pub(super) fn emit_typed(&mut self, op: Op, types: Types, inputs: &[NodeId]) -> NodeId {
        let id = self.emit(op, Repr::Tagged, inputs);
        self.define_types(id, types);
        id
    }

    pub(super) fn emit_int(&mut self, op: Op, range: Range, inputs: &[NodeId]) -> NodeId {
        let id = self.emit(op, Repr::Int, inputs);
        self.learn_range(id, range);
        id
    }

    pub(super) fn define_types(&mut self, id: NodeId, types: Types) {
        self.facts[id.index()][0].types = types;
    }

    pub(super) fn define_range(&mut self, id: NodeId, range: Range) {
        self.facts[id.index()][0].range = range;
    }

    pub(super) fn constant(&mut self, value: Known) -> NodeId {
        self.emit_typed(Op::Constant(value), value.types(), &[])
    }

    pub(super) fn immediate(&mut self, value: Value) -> NodeId {
        self.constant(Known::immediate(value))
    }

    pub(super) fn int_constant(&mut self, value: i32) -> NodeId {
        let id = self.emit(Op::IntConstant(value), Repr::Int, &[]);
        self.facts[id.index()][0].range = Range::only(value);
        id
    }

    pub(super) fn bool_constant(&mut self, value: bool) -> NodeId {
        let id = self.emit(Op::BoolConstant(value), Repr::Bool, &[]);
        self.facts[id.index()][0].range = Range::only(value);
        id
    }

    pub(super) fn double_constant(&mut self, value: f64) -> NodeId {
        self.emit(Op::DoubleConstant(if value.is_nan() { f64::NAN } else { value }.to_bits()), Repr::Double, &[])
    }

    pub(super) fn word_constant(&mut self, bits: u64) -> NodeId {
        self.emit(Op::WordConstant(bits), Repr::Word, &[])
    }

    /// The node's value as a JavaScript constant.
    pub(super) fn known(&self, id: NodeId) -> Option<Known> {
        match self.op(id) {
            Op::Constant(known) => Some(known),
            Op::IntConstant(int) => Some(Known::immediate(Value::int(int))),
            Op::DoubleConstant(bits) => Some(Known::immediate(Value::number(f64::from_bits(bits)))),
            Op::BoolConstant(flag) => Some(Known::immediate(Value::bool(flag))),
            _ => None,
        }
    }

    pub(super) fn known_number(&self, id: NodeId) -> Option<f64> {
        self.known(id)?.as_immediate()?.as_number()
    }

    /// The only value that an unboxed int32 or a test can have here.
    pub(super) fn known_int(&self, id: NodeId) -> Option<i32> {
        let Range { min, max } = self.range(id);
        (min == max).then_some(min as i32)
    }

    #[inline]
    fn fact(&self, id: NodeId) -> Fact {
        let facts = &self.facts[id.index()];
        *facts[1..]
            .iter()
            .rev()
            .take(MAX_FACTS)
            .find(|fact| self.dominates(fact.block, self.block))
            .unwrap_or(&facts[0])
    }

    pub(super) fn types(&self, id: NodeId) -> Types {
        self.fact(id).types
    }

    /// The types that the node has wherever it is used.
    pub(super) fn declared_types(&self, id: NodeId) -> Types {
        self.facts[id.index()][0].types
    }

    pub(super) fn is(&self, id: NodeId, types: Types) -> bool {
        types.contains(self.types(id))
    }

    pub(super) fn range(&self, id: NodeId) -> Range {
        self.fact(id).range
    }

    fn learn(&mut self, id: NodeId, types: Types, range: Range) {
        let old = self.fact(id);
        let new = Fact { block: self.block, types: old.types & types, range: old.range.meet(range), ..old };
        // A contradiction means that this code cannot run; the old fact is then as good as any.
        let useful =
            (new.types, new.range) != (old.types, old.range) && !new.types.is_empty() && new.range.min <= new.range.max;
        if useful && !self.flow.dead {
            self.facts[id.index()].push(new);
        }
    }

    pub(super) fn learn_types(&mut self, id: NodeId, types: Types) {
        self.learn(id, types, Range::INT);
    }

    pub(super) fn learn_range(&mut self, id: NodeId, range: Range) {
        self.learn(id, Types::ANY, range);
    }

    pub(super) fn learn_shape(&mut self, id: NodeId, shape: ShapeId) {
        let fact = Fact { block: self.block, shape, ..self.fact(id) };
        if self.former_shape(id) != Some(shape) && !self.flow.dead && self.op(id) != Op::Virtual {
            self.facts[id.index()].push(fact);
        }
    }

    pub(super) fn former_shape(&self, id: NodeId) -> Option<ShapeId> {
        Some(self.fact(id).shape).filter(|&shape| shape != ShapeId::NONE)
    }
}
