//! Noting where each instruction starts, for an observed engine.

use super::Builder;
use crate::ir::NodeId;
use crate::marks::Placed;

/// Where marks are coarse, a graph that has this many nodes samples only the sites in its loops.
const SAMPLED_NODES: u32 = 120;

impl Builder<'_, '_> {
    /// The current instruction is about to be built.
    pub(super) fn mark(&mut self) {
        if self.graph.marks.marker.is_none() || self.flow.dead {
            return;
        }
        let (subject, pc, first) = (self.subject(), self.frame().pc, NodeId(self.graph.nodes.len() as u32));
        let marks = &mut *self.graph.marks;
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
