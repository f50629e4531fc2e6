//! Branches and merges, and the state that follows control.
//!
//! After a return or a certain exit the flow is dead. Building goes on as if it were not, and makes nothing.

use std::rc::Rc;

use surmise_bytecode::Pc;
use surmise_runtime::Types;

use super::Builder;
use super::memory::Remembered;
use super::virtuals::Object;
use crate::ir::*;

/// A list that is copied only when one of its holders changes it.
#[derive(Clone)]
pub(super) struct Shared<T>(Rc<Vec<T>>);

impl<T> Default for Shared<T> {
    fn default() -> Self {
        Vec::new().into()
    }
}

impl<T> From<Vec<T>> for Shared<T> {
    fn from(items: Vec<T>) -> Self {
        Shared(Rc::new(items))
    }
}

impl<T> Shared<T> {
    fn is(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}

impl<T> std::ops::Deref for Shared<T> {
    type Target = Vec<T>;

    fn deref(&self) -> &Vec<T> {
        &self.0
    }
}

impl<T: Clone> std::ops::DerefMut for Shared<T> {
    fn deref_mut(&mut self) -> &mut Vec<T> {
        Rc::make_mut(&mut self.0)
    }
}

#[derive(Clone, Default)]
pub(super) struct Flow {
    pub registers: Shared<NodeId>,
    pub memory: Shared<Remembered>,
    /// In order of their ids.
    pub objects: Vec<(NodeId, Object)>,
    /// A frame state after which nothing observable has happened.
    pub checkpoint: Option<StateId>,
    /// A watchpoint may have fired since the code last looked.
    pub unchecked: bool,
    /// It has counted down to a review, in this iteration of the innermost loop.
    pub has_counted: bool,
    pub dead: bool,
    /// The result of part of an instruction, on its way to a merge.
    pub value: Option<NodeId>,
}

/// The end of a block that has no terminator yet.
pub(super) struct Edge {
    pub block: BlockId,
    pub flow: Flow,
}

impl Builder<'_, '_> {
    pub(super) fn terminate(&mut self, terminator: Terminator) {
        if !std::mem::replace(&mut self.flow.dead, true) {
            self.graph.blocks[self.block.index()].terminator = terminator;
        }
    }

    /// Takes the current flow away, and leaves a dead one.
    pub(super) fn leave(&mut self) -> Edge {
        let dead = self.dead_flow();
        Edge { block: self.block, flow: std::mem::replace(&mut self.flow, dead) }
    }

    fn dead_flow(&self) -> Flow {
        let Flow { registers, memory, .. } = &self.flow;
        Flow {
            registers: registers.clone(),
            memory: memory.clone(),
            objects: Vec::new(),
            checkpoint: None,
            unchecked: false,
            has_counted: false,
            dead: true,
            value: None,
        }
    }

    pub(super) fn enter(&mut self, edge: Edge) {
        (self.block, self.flow) = (edge.block, edge.flow);
    }

    /// Runs `body` at the end of another block.
    pub(super) fn within<T>(&mut self, edge: &mut Edge, body: impl FnOnce(&mut Self) -> T) -> T {
        let swap = |builder: &mut Self, edge: &mut Edge| {
            std::mem::swap(&mut builder.block, &mut edge.block);
            std::mem::swap(&mut builder.flow, &mut edge.flow);
        };
        swap(self, edge);
        let result = body(self);
        swap(self, edge);
        result
    }

    pub(super) fn mark_cold(&mut self) {
        if !self.flow.dead && self.graph[self.block].body.is_empty() && self.block != BlockId(0) {
            self.graph.blocks[self.block.index()].cold = true;
        }
    }

    pub(super) fn successor(&mut self) -> BlockId {
        self.new_block(Some(self.block), self.graph[self.block].cold)
    }

    /// Goes on where the test holds, and gives the edge where it does not.
    pub(super) fn split(&mut self, test: NodeId) -> Edge {
        match self.known_int(test) {
            _ if self.flow.dead => self.leave(),
            Some(0) => self.leave(),
            Some(_) => Edge { block: self.block, flow: self.dead_flow() },
            None => {
                let (yes, no) = (self.successor(), self.successor());
                self.graph.blocks[self.block.index()].terminator = Terminator::Branch(test, yes, no);
                self.block = no;
                self.learn_outcome(test, false);
                self.block = yes;
                self.learn_outcome(test, true);
                Edge { block: no, flow: self.flow.clone() }
            }
        }
    }

    /// Like [`split`](Self::split), for a test that rarely holds.
    pub(super) fn split_rare(&mut self, test: NodeId) -> Edge {
        let before = self.block;
        let otherwise = self.split(test);
        if self.block != before {
            self.mark_cold();
        }
        otherwise
    }

    /// Runs `body` if a test that rarely holds does.
    pub(super) fn rarely(&mut self, test: NodeId, body: impl FnOnce(&mut Self)) {
        let otherwise = self.split_rare(test);
        body(self);
        let edges = vec![otherwise, self.leave()];
        self.merge(edges);
    }

    pub(super) fn choose(
        &mut self,
        test: NodeId,
        then: impl FnOnce(&mut Self) -> NodeId,
        otherwise: impl FnOnce(&mut Self) -> NodeId,
    ) -> NodeId {
        let no = self.split(test);
        let first = then(self);
        let first = self.leave_with(first);
        self.enter(no);
        let second = otherwise(self);
        let second = self.leave_with(second);
        self.merge_values(vec![first, second])
    }

    /// Runs the case whose test holds. The last test is a guard.
    pub(super) fn dispatch<T>(
        &mut self,
        cases: &[T],
        reason: surmise_deopt::DeoptReason,
        mut test: impl FnMut(&mut Self, &T) -> NodeId,
        mut body: impl FnMut(&mut Self, &T) -> NodeId,
    ) -> NodeId {
        let mut outcomes = Vec::new();
        for (index, case) in cases.iter().enumerate() {
            let holds = test(self, case);
            let next = if index + 1 == cases.len() {
                self.guard(holds, reason);
                None
            } else {
                Some(self.split(holds))
            };
            let value = if self.flow.dead { holds } else { body(self, case) };
            outcomes.push(self.leave_with(value));
            if let Some(next) = next {
                self.enter(next);
            }
        }
        self.merge_values(outcomes)
    }

    /// An edge for [`merge_values`](Self::merge_values).
    pub(super) fn leave_with(&mut self, value: NodeId) -> Edge {
        let mut edge = self.leave();
        edge.flow.value = Some(value);
        edge
    }

    pub(super) fn merge_values(&mut self, edges: Vec<Edge>) -> NodeId {
        self.merge(edges);
        let value = self.flow.value.take().expect("each edge brings a value");
        self.resolve(value)
    }

    /// Sends an edge to a later instruction of the function at `depth`.
    pub(super) fn send(&mut self, mut edge: Edge, depth: usize, target: Pc) {
        if !edge.flow.dead {
            self.prune(&mut edge.flow, depth, target);
            self.frames[depth].pending.entry(target).or_default().push(edge);
        }
    }

    /// Forgets what is dead at an instruction of the function at `depth`.
    pub(super) fn prune(&mut self, flow: &mut Flow, depth: usize, target: Pc) {
        let (live, dead) =
            (self.frames[depth].info.liveness.before(target), self.constant(surmise_snapshot::Known::UNDEFINED));
        let mut registers = vec![dead; flow.registers.len()];
        live.iter().for_each(|reg| registers[reg.index()] = flow.registers[reg.index()]);
        flow.registers = registers.into();
        self.forget_unreachable(flow, depth);
    }

    pub(super) fn jump(&mut self, edge: Edge, target: Pc) {
        self.send(edge, self.frames.len() - 1, target);
    }

    /// Joins the jumps to the current instruction with the flow that falls into it.
    pub(super) fn arrive(&mut self) {
        let pc = self.frame().pc;
        if self.frame().pending.contains_key(&pc) {
            if !self.flow.dead {
                let edge = self.leave();
                self.jump(edge, pc);
            }
            let edges = self.frame_mut().pending.remove(&pc).unwrap_or_default();
            self.merge(edges);
        }
    }

    /// There must be an edge, though all may be dead.
    pub(super) fn merge(&mut self, mut edges: Vec<Edge>) {
        if edges.iter().all(|edge| edge.flow.dead) {
            edges.truncate(1);
        } else {
            edges.retain(|edge| !edge.flow.dead);
        }
        if edges.len() == 1 {
            return self.enter(edges.remove(0));
        }
        self.reconcile_objects(&mut edges);
        let parent = edges.iter().map(|edge| edge.block).reduce(|a, b| self.common_dominator(a, b));
        let block = self.new_block(parent, edges.iter().all(|edge| self.graph[edge.block].cold));
        let first = &edges[0].flow;
        let mut flow = Flow {
            checkpoint: first.checkpoint.filter(|_| edges.iter().all(|edge| edge.flow.checkpoint == first.checkpoint)),
            unchecked: edges.iter().any(|edge| edge.flow.unchecked),
            has_counted: edges.iter().all(|edge| edge.flow.has_counted),
            ..first.clone()
        };
        for other in edges[1..].iter().map(|edge| &edge.flow.memory).filter(|other| !other.is(&first.memory)) {
            flow.memory.retain(|fact| other.contains(fact));
        }
        for index in Self::differing_registers(&edges) {
            flow.registers[index] = self.phi(block, &mut edges, false, |flow| flow.registers[index]);
        }
        flow.value =
            flow.value.map(|_| self.phi(block, &mut edges, false, |flow| flow.value.expect("each edge brings one")));
        for (index, (_, object)) in flow.objects.iter_mut().enumerate() {
            match object {
                Object::Escaped(cell) => {
                    *cell =
                        self.phi(block, &mut edges, false, |flow| flow.objects[index].1.escaped().expect("reconciled"))
                }
                Object::Virtual(cell) => {
                    for word in 0..cell.contents.words.len() {
                        let merged = self.phi(block, &mut edges, true, |flow| flow.objects[index].1.words()[word]);
                        if merged != cell.contents.words[word] {
                            Rc::make_mut(cell).contents.words[word] = merged;
                        }
                    }
                }
            }
        }
        for (index, edge) in edges.iter().enumerate() {
            self.graph[edge.block].terminator = Terminator::Jump(block, index);
        }
        self.enter(Edge { block, flow });
    }

    pub(super) fn differing_registers(edges: &[Edge]) -> Vec<usize> {
        let first = &edges[0].flow.registers;
        let mut differing = Vec::new();
        for other in edges[1..].iter().map(|edge| &edge.flow.registers).filter(|other| !other.is(first)) {
            differing.extend(
                first.iter().zip(other.iter()).enumerate().filter(|(_, (a, b))| a != b).map(|(index, _)| index),
            );
        }
        differing.sort_unstable();
        differing.dedup();
        differing
    }

    /// The value that each edge has in one place, in the narrowest representation. A word of a cell keeps its form.
    fn phi(&mut self, block: BlockId, edges: &mut [Edge], is_word: bool, pick: impl Fn(&Flow) -> NodeId) -> NodeId {
        let first = pick(&edges[0].flow);
        if edges.iter().all(|edge| pick(&edge.flow) == first) {
            return first;
        }
        let mut types = Types::empty();
        let mut reprs = Vec::with_capacity(edges.len());
        for edge in edges.iter_mut() {
            let value = pick(&edge.flow);
            types |= self.within(edge, |builder| builder.types(builder.resolve(value)));
            reprs.push(self.known(value).is_none().then(|| self.repr(value)));
        }
        let has = |repr| reprs.contains(&Some(repr));
        let repr = match types {
            _ if has(Repr::Word) => Repr::Word,
            _ if is_word => self.repr(first),
            Types::INT => Repr::Int,
            Types::BOOLEAN => Repr::Bool,
            _ if Types::NUMBER.contains(types) && (has(Repr::Double) || !has(Repr::Tagged)) => Repr::Double,
            _ => Repr::Tagged,
        };
        let mut range = None;
        let mut inputs = Vec::with_capacity(edges.len());
        for edge in edges.iter_mut() {
            let value = pick(&edge.flow);
            inputs.push(self.within(edge, |builder| {
                let input = builder.represent(value, repr);
                range = Some(builder.range(input).join(range.unwrap_or(builder.range(input))));
                input
            }));
        }
        let phi = self.add_phi(block, repr, types, &inputs);
        range.inspect(|&range| self.define_range(phi, range));
        phi
    }

    pub(super) fn add_phi(&mut self, block: BlockId, repr: Repr, types: Types, inputs: &[NodeId]) -> NodeId {
        let phi = self.add_node(Op::Phi, repr, inputs);
        self.graph[phi].block = block;
        self.graph[block].phis.push(phi);
        if repr == Repr::Tagged {
            self.define_types(phi, types);
        }
        phi
    }
}
