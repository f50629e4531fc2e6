//! The walk over one function's instructions, and its loops.
//!
//! A back edge to a header that has no phis goes on into a second copy of the loop. That peels a first iteration,
//! whose loads and checks then serve all the others, and it also untangles the loops around a replaced frame.

use hashbrown::HashMap;
use surmise_bytecode::{Function, Instr, Operand, Pc, Reg};
use surmise_deopt::DeoptReason;
use surmise_runtime::Types;

use super::virtuals::Object;
use super::{Builder, MAX_NODES, Path};
use crate::ir::*;
use crate::place::Regions;

#[derive(Clone, Default)]
pub(super) struct LoopHint {
    /// What each register has been seen to bring round the back edge.
    types: HashMap<Reg, Types>,
    writes: Regions,
    invalidates: bool,
    peeled: bool,
    measured: bool,
}

pub(super) struct OpenLoop {
    path: Path,
    header: BlockId,
    phis: Vec<(Reg, NodeId)>,
    objects: Vec<(NodeId, Object)>,
    first_node: usize,
    has_inner: bool,
    pub writes: Regions,
    pub invalidates: bool,
}

/// The most nodes that are worth copying to peel a loop.
const MAX_PEELED: usize = 500;

/// The last instruction of each loop, by its header.
fn loop_ends(function: &Function) -> HashMap<Pc, Pc> {
    let ends = function.code.iter().zip(0..).filter_map(|(instr, index)| match instr {
        Instr::Loop { to, .. } => Some((to.from(Pc(index)), Pc(index))),
        _ => None,
    });
    ends.collect()
}

impl Builder<'_, '_> {
    /// Builds the innermost function from `start` to its end.
    pub(super) fn walk(&mut self, start: Pc) {
        let bytecode = self.frame().info.bytecode;
        let ends = loop_ends(bytecode);
        let (mut pc, mut is_second_copy) = (start, false);
        while pc.index() < bytecode.code.len() && self.graph.nodes.len() <= MAX_NODES {
            self.frame_mut().pc = pc;
            self.arrive();
            if let Some(&end) = ends.get(&pc).filter(|_| !self.flow.dead) {
                let peels = self.hints.loops.get(&self.path()).is_some_and(|hint| hint.peeled);
                if std::mem::take(&mut is_second_copy) || !peels {
                    self.open_loop(end);
                }
            }
            if let Instr::Loop { to, .. } = bytecode.code[pc.index()] {
                let path = self.frame().path.then(to.from(pc).0.into());
                if let Some(open) = self.loops.pop_if(|open| open.path == path) {
                    self.close_loop(open);
                } else if !self.flow.dead {
                    (pc, is_second_copy) = (to.from(pc), true);
                    continue;
                }
            } else if !self.flow.dead {
                self.instruction(&bytecode.code[pc.index()]);
            }
            pc = pc.next();
        }
    }

    /// The live registers that the loop from the current instruction to `end` writes.
    fn loop_variables(&self, end: Pc) -> Vec<Reg> {
        let frame = self.frame();
        let live = frame.info.liveness.before(frame.pc);
        let mut written = Vec::new();
        for instr in &frame.info.bytecode.code[frame.pc.index()..end.index()] {
            instr.operands(|_, operand| {
                if let Operand::Write(reg) | Operand::ReadWrite(reg) = operand
                    && live.contains(reg)
                {
                    written.push(reg);
                }
            });
        }
        written.sort_unstable();
        written.dedup();
        written
    }

    fn open_loop(&mut self, end: Pc) {
        let (path, pc) = (self.path(), self.frame().pc);
        let pessimistic = self.hints.pessimistic;
        let mut hint = self.hints.loops.entry(path).or_default().clone();
        if pessimistic {
            (hint.writes, hint.invalidates) = (Regions::ALL, true);
        }
        let edge = self.leave();
        self.jump(edge, pc);
        self.arrive();

        let mut entries = Vec::new();
        for reg in self.loop_variables(end) {
            let value = self.get(reg);
            let returning = if pessimistic { Types::ANY } else { hint.types.get(&reg).copied().unwrap_or_default() };
            self.expect_like(value, returning);
            let types = self.types(value) | returning;
            let repr = match types {
                Types::INT => Repr::Int,
                Types::NUMBER | Types::DOUBLE => Repr::Double,
                _ => Repr::Tagged,
            };
            entries.push((reg, repr, types, self.represent(value, repr)));
        }
        for (id, object) in self.flow.objects.clone() {
            if matches!(object, Object::Virtual(cell) if pessimistic || self.hints.escaping.contains(&cell.origin)) {
                self.materialize(id);
            }
        }
        if !hint.invalidates && hint.measured {
            self.rely_on_assumptions();
        }
        if self.flow.dead {
            return;
        }

        let header = self.successor();
        self.graph.blocks[self.block.index()].terminator = Terminator::Jump(header, 0);
        self.block = header;
        let mut phis = Vec::new();
        for (reg, repr, types, entry) in entries {
            self.flow.registers[reg.index()] = self.add_phi(header, repr, types, &[entry]);
            phis.push((reg, self.flow.registers[reg.index()]));
        }
        self.flow.memory.retain(|fact| hint.writes != Regions::ALL && !hint.writes.contains(fact.place.region));
        self.flow.checkpoint = None;
        self.flow.unchecked |= hint.invalidates;
        let (objects, first_node) = (self.flow.objects.clone(), self.graph.nodes.len());
        self.loops.push(OpenLoop {
            path,
            header,
            phis,
            objects,
            first_node,
            has_inner: false,
            writes: Regions::NONE,
            invalidates: false,
        });
    }

    /// Guards that a value which enters a loop is a number, if only numbers come round and it probably is one.
    fn expect_like(&mut self, value: NodeId, returning: Types) {
        let predicted =
            self.predictions.get(&value).copied().filter(|types| !types.is_empty()).unwrap_or(returning) | returning;
        let open = self.repr(value) == Repr::Tagged && self.types(value) == Types::ANY && self.known(value).is_none();
        if open && !returning.is_empty() && Types::NUMBER.contains(predicted) && self.may_guess() {
            self.expect_types(value, predicted.representation(), DeoptReason::WrongType);
        }
    }

    /// The types that flow into `value` from anywhere but `phi` itself.
    fn sources(&self, value: NodeId, phi: NodeId, visited: &mut Vec<NodeId>) -> Types {
        if value == phi || visited.contains(&value) {
            return Types::empty();
        }
        if self.op(value) != Op::Phi || self.repr(value) != Repr::Tagged || value < phi || visited.len() > 64 {
            return self.types(value);
        }
        visited.push(value);
        self.graph[value].inputs.iter().fold(Types::empty(), |types, &input| types | self.sources(input, phi, visited))
            & self.types(value)
    }

    fn close_loop(&mut self, open: OpenLoop) {
        let mut hint = self.hints.loops.remove(&open.path).unwrap_or_default();
        let pessimistic = self.hints.pessimistic;
        if !self.flow.dead {
            for &(reg, phi) in &open.phis {
                let value = self.get(reg);
                let (declared, returning) = (self.declared_types(phi), self.sources(value, phi, &mut Vec::new()));
                let first_sight = hint.types.get(&reg).is_none();
                *hint.types.entry(reg).or_default() |= returning;
                let could_unbox = first_sight
                    && self.repr(phi) == Repr::Tagged
                    && !returning.is_empty()
                    && Types::NUMBER.contains(returning);
                self.retry |= !pessimistic && (could_unbox || !declared.contains(returning));
                self.learn_types(value, declared);
                let input = if self.is(value, declared) { self.represent(value, self.repr(phi)) } else { phi };
                self.graph[phi].inputs.push(input);
            }
            for (id, before) in &open.objects {
                if let Object::Virtual(cell) = before
                    && self.flow.object(*id).is_some_and(|after| after != before)
                {
                    self.hints.escaping.insert(cell.origin);
                    self.retry = true;
                }
            }
            let widened = hint.writes.with(open.writes) != hint.writes || (open.invalidates && !hint.invalidates);
            let is_small = !open.has_inner && self.graph.nodes.len() - open.first_node <= MAX_PEELED;
            let peels = !hint.measured && is_small && open.writes != Regions::ALL;
            self.retry |= !pessimistic && (widened || peels);
            (hint.writes, hint.invalidates) = (hint.writes.with(open.writes), hint.invalidates || open.invalidates);
            (hint.peeled, hint.measured) = (hint.peeled || peels, true);
            let site = self.site();
            self.emit(Op::Poll(site), Repr::Nothing, &[]);
            self.terminate(Terminator::Jump(open.header, 1));
        }
        self.hints.loops.insert(open.path, hint);
        if let Some(outer) = self.loops.last_mut() {
            (outer.writes, outer.has_inner) = (outer.writes.with(open.writes), true);
            outer.invalidates |= open.invalidates;
        }
    }
}
