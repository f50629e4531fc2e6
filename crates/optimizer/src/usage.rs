//! Which nodes the code needs, and which only a side exit does.

use crate::effects::Class;
use crate::ir::{ExitId, Graph, NodeId, Op, Terminator};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Use {
    Dead,
    /// Cheap, and named only by frame states, so each exit computes it for itself.
    OnExit,
    Needed,
}

pub struct Usage {
    uses: Vec<Use>,
    /// At least as many as there are, up to 255.
    users: Vec<u8>,
}

impl std::ops::Index<NodeId> for Usage {
    type Output = Use;

    fn index(&self, id: NodeId) -> &Use {
        &self.uses[id.index()]
    }
}

fn can_wait(op: Op) -> bool {
    op.effects().class == Class::Floating
        || matches!(
            op,
            Op::BoxInt
                | Op::BoxNumber
                | Op::BoxDouble
                | Op::BoxBool
                | Op::IntToDouble
                | Op::UnsignedToDouble
                | Op::IntToWord
                | Op::Offset(_)
                | Op::Double(_)
        )
}

impl Usage {
    pub fn of(graph: &Graph) -> Usage {
        /// How many operations an exit may have to chain.
        const MAX_WAITING: u8 = 4;
        let (mut uses, mut users) = (vec![Use::Dead; graph.nodes.len()], vec![0u8; graph.nodes.len()]);
        let mut seen_states = vec![false; graph.states.len()];
        let mut pending: Vec<(NodeId, u8)> = Vec::new();
        let mut leave = |exit: ExitId, pending: &mut Vec<(NodeId, u8)>| {
            let state = graph[exit].state;
            if !std::mem::replace(&mut seen_states[state.index()], true) {
                pending.extend(graph[state].values().map(|value| (value, MAX_WAITING)));
            }
        };
        for block in &graph.blocks {
            for &id in &block.body {
                let effects = graph[id].op.effects();
                if matches!(effects.class, Class::Required | Class::Observable) {
                    pending.push((id, 0));
                }
                effects.exit.inspect(|&exit| leave(exit, &mut pending));
            }
            match block.terminator {
                Terminator::Branch(id, ..) | Terminator::Switch(id, _) | Terminator::Return(id) => {
                    pending.push((id, 0))
                }
                Terminator::Deopt(exit) => leave(exit, &mut pending),
                Terminator::Jump(..) | Terminator::Open => {}
            }
        }
        while let Some((id, patience)) = pending.pop() {
            users[id.index()] = users[id.index()].saturating_add(1);
            let waits = patience > 0 && can_wait(graph[id].op);
            let wanted = if waits { Use::OnExit } else { Use::Needed };
            if uses[id.index()] < wanted {
                uses[id.index()] = wanted;
                pending.extend(graph[id].inputs.iter().map(|&input| (input, if waits { patience - 1 } else { 0 })));
            }
        }
        Usage { uses, users }
    }

    pub fn has_one_user(&self, id: NodeId) -> bool {
        self.users[id.index()] == 1
    }
}
