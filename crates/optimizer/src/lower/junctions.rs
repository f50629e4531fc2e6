//! Jump threading. A junction is a block that only merges the outcomes of a test in order to branch on them, as after
//! `instanceof` or an inlined predicate. It gets no code: each way in takes the branch itself.

use super::Lowering;
use crate::ir::*;
use crate::usage::Use;

#[derive(Clone, Copy)]
pub(super) struct Junction {
    pub outcome: NodeId,
    pub yes: BlockId,
    pub no: BlockId,
}

impl Lowering<'_> {
    /// One junction may pass its outcome on to a later one.
    pub(super) fn find_junctions(&mut self) {
        // An observed engine counts in every block.
        if self.graph.marks.marker.is_none() {
            for (index, block) in self.graph.blocks.iter().enumerate().rev() {
                self.junctions[index] = self.junction(block);
            }
        }
    }

    fn junction(&self, block: &Block) -> Option<Junction> {
        let (graph, is_needed) = (self.graph, |id: &&NodeId| self.usage[**id] == Use::Needed);
        let mut needed = block.phis.iter().chain(&block.body).filter(is_needed);
        let outcome = *needed.next().filter(|&&id| graph[id].op == Op::Phi && graph[id].repr == Repr::Bool)?;
        let (mut test, mut yes, mut no) = match block.terminator {
            _ if needed.next().is_some() => return None,
            Terminator::Branch(test, yes, no) => (test, yes, no),
            Terminator::Jump(target, position) => {
                self.junctions[target.index()].map(|next| (graph[next.outcome].inputs[position], next.yes, next.no))?
            }
            _ => return None,
        };
        while graph[test].op == Op::Not && self.usage.has_one_user(test) {
            (test, yes, no) = (graph[test].inputs[0], no, yes);
        }
        (test == outcome && self.usage.has_one_user(test)).then_some(Junction { outcome, yes, no })
    }
}
