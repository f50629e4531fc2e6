//! Guards, and the frame states that they leave through.
//!
//! Within an instruction, every guard must come before its first observable effect and before it writes a register.

use surmise_bytecode::Reg;
use surmise_deopt::{DeoptReason, FrameRecord, FrameState};
use surmise_snapshot::Known;

use super::Builder;
use crate::ir::*;

/// After this many failures an instruction is compiled without speculation.
pub const MAX_FAILURES: u8 = 4;

impl Builder<'_, '_> {
    fn checkpoint(&mut self) -> StateId {
        if let Some(state) = self.flow.checkpoint {
            return state;
        }
        let mut frames = Vec::with_capacity(self.frames.len());
        for (depth, frame) in self.frames.iter().enumerate() {
            let (bytecode, liveness) = (frame.info.bytecode, frame.info.liveness);
            let before = liveness.before(frame.pc).iter();
            let registers = if depth + 1 == self.frames.len() {
                before.map(|reg| (reg, self.flow.registers[reg.index()])).collect()
            } else {
                let (result, handler) = (bytecode.code[frame.pc.index()].result(), bytecode.handler(frame.pc));
                let needed = |&reg: &Reg| {
                    (Some(reg) != result && liveness.before(frame.pc.next()).contains(reg))
                        || handler.is_some_and(|handler| liveness.before(handler).contains(reg))
                };
                before.filter(needed).map(|reg| (reg, frame.parked[reg.index()])).collect()
            };
            frames.push(FrameRecord {
                origin: frame.origin(),
                registers,
                new_target: frame.new_target,
                arguments: frame.arguments,
            });
        }
        let mut state = FrameState { frames, objects: Vec::new() };
        if !self.flow.objects.is_empty() {
            state = self.with_objects(state);
        }
        self.graph.states.push(state);
        *self.flow.checkpoint.insert(StateId(self.graph.states.len() as u32 - 1))
    }

    /// Adds the virtual cells that the frames reach. Each is then named by a `Virtual` node whose only operand is a
    /// constant: its index among the state's objects.
    fn with_objects(&mut self, mut state: FrameState<NodeId>) -> FrameState<NodeId> {
        let mut listed = Vec::new();
        let mut pending: Vec<NodeId> = state.values().collect();
        while let Some(id) = pending.pop() {
            if let Some(cell) = self.virtual_cell(id).filter(|_| !listed.contains(&id)) {
                listed.push(id);
                pending.extend(&cell.contents.words);
                state.objects.push(cell.contents.clone());
            }
        }
        state.map(|id| match listed.iter().position(|&listed| listed == id) {
            Some(index) => {
                let index = self.int_constant(index as i32);
                self.add_node(Op::Virtual, Repr::Tagged, &[index])
            }
            None => self.resolve(id),
        })
    }

    pub(super) fn exit(&mut self, reason: DeoptReason) -> ExitId {
        let state = if self.flow.dead { StateId(0) } else { self.checkpoint() };
        self.graph.exits.push(SideExit { reason, origin: self.frame().origin(), state });
        ExitId(self.graph.exits.len() as u32 - 1)
    }

    pub(super) fn deopt(&mut self, reason: DeoptReason) {
        let exit = self.exit(reason);
        self.terminate(Terminator::Deopt(exit));
    }

    pub(super) fn guard(&mut self, test: NodeId, reason: DeoptReason) {
        match self.known_int(test) {
            Some(0) => self.deopt(reason),
            Some(_) => self.graph.marks.note_proven_check(),
            None => {
                let exit = self.exit(reason);
                self.emit(Op::Guard(exit), Repr::Nothing, &[test]);
                self.learn_outcome(test, true);
            }
        }
    }

    pub(super) fn guard_not(&mut self, test: NodeId, reason: DeoptReason) {
        let opposite = self.not(test);
        self.guard(opposite, reason);
    }

    /// Guards that a value is this constant, and gives the constant.
    pub(super) fn expect_value(&mut self, value: NodeId, expected: Known, reason: DeoptReason) -> NodeId {
        let expected = self.constant(expected);
        let same = self.same(value, expected);
        self.guard(same, reason);
        expected
    }

    /// Must come before anything that is only right while the snapshot's assumptions hold.
    pub(super) fn rely_on_assumptions(&mut self) {
        if std::mem::take(&mut self.flow.unchecked) {
            let exit = self.exit(DeoptReason::Invalidated);
            self.emit(Op::CheckAssumptions(exit), Repr::Nothing, &[]);
        }
    }

    pub(super) fn may_speculate(&self) -> bool {
        self.snapshot.failures(self.subject(), self.frame().pc).count < MAX_FAILURES
    }

    /// Whether the instruction may bet on something that its feedback does not record.
    pub(super) fn may_guess(&self) -> bool {
        !self.snapshot.failures(self.subject(), self.frame().pc).guessed_wrong
    }

    /// For an instruction without feedback: leaves the code, or gives `None` if it is to be compiled generically.
    pub(super) fn never_ran(&mut self) -> Option<()> {
        (self.prunes && self.may_speculate()).then(|| self.deopt(DeoptReason::NeverRan))
    }
}
