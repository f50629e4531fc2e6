//! Noting where each instruction starts, for an observed engine.

use surmise_bytecode::Instr;

use super::Builder;
use crate::ir::NodeId;
use crate::marks::Placed;

fn is_plain(instr: &Instr) -> bool {
    matches!(
        instr,
        Instr::Move { .. }
            | Instr::LoadImmediate { .. }
            | Instr::LoadInt { .. }
            | Instr::LoadConst { .. }
            | Instr::LoadOuter { .. }
            | Instr::LoadScoped { .. }
            | Instr::StoreOuter { .. }
            | Instr::StoreScoped { .. }
            | Instr::Jump { .. }
            | Instr::JumpIs { .. }
            | Instr::JumpNullish { .. }
            | Instr::JumpTruthy { .. }
    )
}

/// Where marks are coarse, a graph that has this many nodes samples only the sites in its loops.
const SAMPLED_NODES: u32 = 80;

impl Builder<'_, '_> {
    /// The current instruction is about to be built.
    pub(super) fn mark(&mut self) {
        if self.graph.marks.marker.is_none() || self.flow.dead {
            return;
        }
        let (subject, pc, first) = (self.subject(), self.frame().pc, NodeId(self.graph.nodes.len() as u32));
        let marks = &mut *self.graph.marks;
        // Nothing is inlined at such an instruction, and the last mark serves for it.
        let is_plain = is_plain(&self.frames[self.frames.len() - 1].info.bytecode.code[pc.index()]);
        let serves = |last: &Placed| last.mark.is_coarse && last.mark.countdown.is_none() && last.block == self.block;
        if is_plain && marks.frames.len() == self.frames.len() && marks.placed.last().is_some_and(serves) {
            return;
        }
        marks.frames.truncate(self.frames.len() - 1);
        marks.run.take_if(|_| marks.placed.last().is_none_or(|last| last.block != self.block));
        let caller = marks.frames.last().copied();
        let Some(mark) = self.snapshot.mark(subject, pc, caller, &mut marks.run) else { return };
        marks.frames.push(mark.id);
        let samples = !mark.is_coarse || first.0 < SAMPLED_NODES || !self.loops.is_empty();
        let subject = mark.subject.map(|reg| self.get(reg));
        self.graph.marks.placed.push(Placed { block: self.block, first, mark, caller, subject, samples });
    }
}
