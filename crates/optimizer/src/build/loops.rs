//! The walk over one function's instructions, and its loops.
//!
//! A back edge to a header that has no phis goes on into a second copy of the loop. That peels a first iteration,
//! whose loads and checks then serve all the others, and it also untangles the loops around a replaced frame.

use std::rc::Rc;

use hashbrown::HashMap;
use surmise_bytecode::{Function, Instr, Operand, Pc, Reg};
use surmise_deopt::DeoptReason;
use surmise_runtime::Types;

use super::facts::Range;
use super::virtuals::Cell;
use super::{Builder, MAX_NODES, Path};
use crate::ir::*;
use crate::place::Regions;

/// Something that a loop changes.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Variable {
    Register(Reg),
    /// Of a virtual cell.
    Word(Path, usize),
}

/// A cell that is virtual at a loop's header, and must be so again at the back edge.
struct Watched {
    id: NodeId,
    /// The register in which the loop replaces it with another like it.
    register: Option<Reg>,
    /// Names it in the hints.
    key: Path,
    cell: Rc<Cell>,
    phis: Vec<(usize, NodeId)>,
}

#[derive(Clone, Default)]
pub(super) struct LoopHint {
    /// What each variable has been seen to bring round the back edge.
    types: HashMap<Variable, Types>,
    writes: Regions,
    invalidates: bool,
    peeled: bool,
    measured: bool,
}

pub(super) struct OpenLoop {
    path: Path,
    header: BlockId,
    registers: Vec<(Reg, NodeId)>,
    /// Phis that hold those of doubles modulo 2^32. With them, `hash = ... >>> 0` need not go through a double.
    truncations: Vec<(Reg, NodeId)>,
    objects: Vec<Watched>,
    /// The cells whose storage the loop reaches through addresses that were loaded before it.
    owners: Vec<NodeId>,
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
        while pc.index() < bytecode.code.len() && self.graph.nodes.len() <= MAX_NODES && !self.snapshot.is_cancelled() {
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

        let (carried, variables): (Vec<Reg>, Vec<Reg>) = self.loop_variables(end).into_iter().partition(|&reg| {
            self.sole_plain_object(self.get(reg)).is_some_and(|cell| !self.has_virtual_storage(&cell))
                && !pessimistic
                && !self.hints.escaping.contains(&path.then(reg.0.into()))
        });
        for &reg in &variables {
            self.expect_like(self.get(reg), hint.types.get(&Variable::Register(reg)).copied().unwrap_or_default());
        }
        if !hint.invalidates && hint.measured {
            self.rely_on_assumptions();
        }
        let mut entries: Vec<_> =
            variables.into_iter().map(|reg| self.entry(Variable::Register(reg), self.get(reg), &hint)).collect();
        let mut objects = self.watched_objects(path, &carried);
        for object in &objects {
            if pessimistic || self.hints.escaping.contains(&object.key) {
                self.materialize(object.id);
            }
        }
        for (index, object) in objects.iter().enumerate() {
            for word in (0..object.cell.contents.words.len())
                .filter(|&word| hint.types.contains_key(&Variable::Word(object.key, word)))
            {
                let (_, repr, types, input) =
                    self.entry(Variable::Word(object.key, word), object.cell.contents.words[word], &hint);
                entries.push((Variable::Word(Path(index as u64), word), repr, types, input));
            }
        }
        let mut truncations = Vec::new();
        for &(variable, repr, _, entry) in &entries {
            if let Variable::Register(reg) = variable
                && repr == Repr::Double
                && self.whole_range(entry, 1).is_some()
            {
                truncations.push((reg, self.truncated(entry, Types::NUMBER)));
            }
        }
        if self.flow.dead {
            return;
        }

        let header = self.successor();
        self.graph.blocks[self.block.index()].terminator = Terminator::Jump(header, 0);
        self.block = header;
        self.headers.insert(header);
        let mut registers = Vec::new();
        for (variable, repr, types, entry) in entries {
            match variable {
                Variable::Register(reg) => {
                    self.flow.registers[reg.index()] = self.add_phi(header, repr, types, &[entry]);
                    let phi = self.flow.registers[reg.index()];
                    if repr == Repr::Int {
                        self.define_range(phi, self.counter_range(reg, end, self.range(entry)));
                    }
                    registers.push((reg, phi));
                }
                Variable::Word(Path(index), word) if self.virtual_cell(objects[index as usize].id).is_some() => {
                    let phi = self.add_phi(header, repr, types, &[entry]);
                    let (boxed, object) = (self.tagged(phi), &mut objects[index as usize]);
                    object.phis.push((word, phi));
                    self.set_word(object.id, word, boxed);
                }
                Variable::Word(..) => {}
            }
        }
        for (reg, value) in &mut truncations {
            *value = self.add_phi(header, Repr::Int, Types::INT, &[*value]);
            self.number(Op::Truncate, &[self.flow.registers[reg.index()]], *value);
        }
        objects.retain_mut(|object| self.virtual_cell(object.id).map(|cell| object.cell = cell.clone()).is_some());
        self.flow.memory.retain(|fact| hint.writes != Regions::ALL && !hint.writes.contains(fact.place.region));
        (self.flow.checkpoint, self.flow.has_counted) = (None, false);
        self.flow.unchecked |= hint.invalidates;
        let first_node = self.graph.nodes.len();
        self.loops.push(OpenLoop {
            path,
            header,
            registers,
            truncations,
            objects,
            owners: self.owners_of_addresses(),
            first_node,
            has_inner: false,
            writes: Regions::NONE,
            invalidates: false,
        });
    }

    /// A register that the loop only counts up, or only down, keeps the other bound that it enters with.
    fn counter_range(&self, reg: Reg, end: Pc, entry: Range) -> Range {
        let mut range = entry;
        for instr in &self.frame().info.bytecode.code[self.frame().pc.index()..end.index()] {
            let step = match *instr {
                Instr::Increment { dst, src, .. } if (dst.0, src) == (reg, reg) => 1,
                Instr::Decrement { dst, src, .. } if (dst.0, src) == (reg, reg) => -1,
                Instr::AddInt { dst, a, b, .. } if (dst.0, a) == (reg, reg) => b,
                _ => {
                    instr.operands(|_, operand| {
                        if operand == Operand::Write(reg) || operand == Operand::ReadWrite(reg) {
                            range = Range::INT;
                        }
                    });
                    continue;
                }
            };
            range = range.join(Range::only(if step < 0 { i32::MIN } else { i32::MAX }));
        }
        range
    }

    /// The representation and types of a variable's phi, and the value that it enters the loop with.
    fn entry(&mut self, variable: Variable, value: NodeId, hint: &LoopHint) -> (Variable, Repr, Types, NodeId) {
        let returning =
            if self.hints.pessimistic { Types::ANY } else { hint.types.get(&variable).copied().unwrap_or_default() };
        let types = self.types(self.resolve(value)) | returning;
        let repr = match types {
            Types::INT => Repr::Int,
            Types::NUMBER | Types::DOUBLE => Repr::Double,
            _ => Repr::Tagged,
        };
        (variable, repr, types, self.represent(value, repr))
    }

    /// Such storage may have to be allocated before the loop, and its owner with it.
    fn has_virtual_storage(&self, cell: &Cell) -> bool {
        cell.contents.words.iter().any(|&word| self.repr(word) == Repr::Word && self.virtual_cell(word).is_some())
    }

    fn watched_objects(&self, path: Path, carried: &[Reg]) -> Vec<Watched> {
        let watch = |&(id, _): &(NodeId, _)| {
            let (cell, register) = (
                self.virtual_cell(id)?.clone(),
                carried.iter().copied().find(|&reg| self.flow.registers[reg.index()] == id),
            );
            Some(Watched {
                id,
                register,
                key: register.map_or(cell.origin, |reg| path.then(reg.0.into())),
                cell,
                phis: Vec::new(),
            })
        };
        self.flow.objects.iter().filter_map(watch).collect()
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
    ///
    /// Behind an inner loop's phi, a node may have the value of an earlier iteration. It is then not `current`, and
    /// what has been learned of it since says nothing.
    fn sources(&self, value: NodeId, phi: NodeId, current: bool, visited: &mut Vec<(NodeId, bool)>) -> Types {
        if value == phi || visited.contains(&(value, current)) {
            return Types::empty();
        }
        let types = if current { self.types(value) } else { self.declared_types(value) };
        // Another phi of the same header may still lack its value from the back edge.
        let is_inside = self.graph[value].block > self.graph[phi].block;
        if self.op(value) != Op::Phi || self.repr(value) != Repr::Tagged || !is_inside || visited.len() > 64 {
            return types;
        }
        visited.push((value, current));
        let current = current && !self.headers.contains(&self.graph[value].block);
        let inputs = self.graph[value].inputs.iter();
        inputs.fold(Types::empty(), |all, &input| all | self.sources(input, phi, current, visited)) & types
    }

    /// Gives a phi its value from the back edge, and notes if the guess about its types was wrong.
    fn close_phi(&mut self, variable: Variable, phi: NodeId, value: NodeId, hint: &mut LoopHint) {
        let value = self.resolve(value);
        let (declared, returning) = (self.declared_types(phi), self.sources(value, phi, true, &mut Vec::new()));
        let first_sight = hint.types.get(&variable).is_none();
        *hint.types.entry(variable).or_default() |= returning;
        let could_unbox =
            first_sight && self.repr(phi) == Repr::Tagged && !returning.is_empty() && Types::NUMBER.contains(returning);
        self.retry |= !self.hints.pessimistic && (could_unbox || !declared.contains(returning));
        self.learn_types(value, declared);
        let input = if self.is(value, declared) { self.represent(value, self.repr(phi)) } else { phi };
        self.graph[phi].inputs.push(input);
    }

    /// The cell that stands for a watched one at the back edge, if it is still virtual and of the same form.
    fn successor_cell(&self, object: &Watched) -> Option<Rc<Cell>> {
        let id = object
            .register
            .map_or(Some(object.id), |reg| self.sole_plain_object(self.get(reg)).map(|_| self.get(reg)))?;
        self.virtual_cell(id).filter(|cell| cell.contents.header == object.cell.contents.header).cloned()
    }

    fn close_objects(&mut self, objects: &[Watched], hint: &mut LoopHint) {
        for object in objects {
            let after = self.successor_cell(object).unwrap_or_else(|| object.cell.clone());
            for &(word, phi) in &object.phis {
                self.close_phi(Variable::Word(object.key, word), phi, after.contents.words[word], hint);
            }
        }
        for object in objects {
            let Some(after) = self.successor_cell(object) else {
                self.hints.escaping.insert(object.key);
                self.retry = true;
                continue;
            };
            let words = object.cell.contents.words.iter().zip(&after.contents.words).enumerate();
            for (word, (_, &value)) in
                words.filter(|(word, (a, b))| a != b && object.phis.iter().all(|phi| phi.0 != *word))
            {
                // Storage has words whose form matters, and so do an object's pointers to it.
                if self.repr(object.id) == Repr::Tagged && self.repr(value) == Repr::Tagged {
                    hint.types.insert(Variable::Word(object.key, word), self.types(self.resolve(value)));
                } else {
                    self.hints.escaping.insert(object.key);
                }
                self.retry = true;
            }
        }
    }

    fn close_loop(&mut self, open: OpenLoop) {
        let mut hint = self.hints.loops.remove(&open.path).unwrap_or_default();
        if !self.flow.dead {
            let (mut edge, header) = (self.leave(), self.frame().info.bytecode.code[self.frame().pc.index()]);
            if let Instr::Loop { to, .. } = header {
                self.prune(&mut edge.flow, self.frames.len() - 1, to.from(self.frame().pc));
            }
            self.enter(edge);
            for &(reg, phi) in &open.registers {
                self.close_phi(Variable::Register(reg), phi, self.get(reg), &mut hint);
            }
            for &(reg, truncation) in &open.truncations {
                let &(_, double) = open.registers.iter().find(|phi| phi.0 == reg).expect("it has a phi");
                let input = self.truncated(self.input(double, 1), Types::NUMBER);
                self.graph[truncation].inputs.push(input);
            }
            self.close_objects(&open.objects, &mut hint);
            let pessimistic = self.hints.pessimistic;
            let widened = hint.writes.with(open.writes) != hint.writes || (open.invalidates && !hint.invalidates);
            let is_small = !open.has_inner && self.graph.nodes.len() - open.first_node <= MAX_PEELED;
            let peels = !hint.measured && is_small && open.writes != Regions::ALL;
            self.retry |= !pessimistic && (widened || peels);
            (hint.writes, hint.invalidates) = (hint.writes.with(open.writes), hint.invalidates || open.invalidates);
            (hint.peeled, hint.measured) = (hint.peeled || peels, true);
            let site = self.site();
            // Registers that the loop does not use may keep a value from before it, and all that has been linked to
            // that since. The interpreter's frame has none such, and comes straight back here.
            let exit = (self.entered_loop == Some(open.path)).then(|| self.exit(DeoptReason::Collection));
            self.emit(Op::Poll(site, exit), Repr::Nothing, &open.owners);
            self.terminate(Terminator::Jump(open.header, 1));
        }
        self.hints.loops.insert(open.path, hint);
        if let Some(outer) = self.loops.last_mut() {
            (outer.writes, outer.has_inner) = (outer.writes.with(open.writes), true);
            outer.invalidates |= open.invalidates;
        }
    }
}
