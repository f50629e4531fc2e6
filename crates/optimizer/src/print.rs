//! The graph as text, without the nodes that nothing needs.

use std::fmt;

use crate::effects::Class;
use crate::ir::{Graph, NodeId};
use crate::usage::{Usage, Use};

impl Graph {
    fn show(&self, id: NodeId, expanded: bool) -> String {
        let node = &self[id];
        if !expanded && node.op.effects().class != Class::Floating {
            return format!("v{}", id.0);
        }
        let inputs: Vec<String> = node.inputs.iter().map(|&input| self.show(input, false)).collect();
        if inputs.is_empty() { format!("{:?}", node.op) } else { format!("{:?} [{}]", node.op, inputs.join(", ")) }
    }
}

impl fmt::Display for Graph {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let usage = Usage::of(self);
        for (index, block) in self.blocks.iter().enumerate() {
            writeln!(f, "block {index}{}:", if block.cold { " (cold)" } else { "" })?;
            for &id in block.phis.iter().chain(&block.body).filter(|&&id| usage[id] == Use::Needed) {
                writeln!(f, "    v{}: {:?} = {}", id.0, self[id].repr, self.show(id, true))?;
            }
            match block.terminator {
                crate::ir::Terminator::Branch(test, yes, no) => {
                    writeln!(f, "    if {} then {} else {}", self.show(test, false), yes.0, no.0)?
                }
                ref other => writeln!(f, "    {other:?}")?,
            }
        }
        Ok(())
    }
}
