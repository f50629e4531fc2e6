//! Where the code of an observed engine says where it is, and counts.
//!
//! Marks lie beside the graph and not in it, so that they change no decision of the optimizer.

use surmise_runtime::observe::{Mark, MarkId, Run};

use crate::ir::{BlockId, NodeId};

/// The start of an instruction.
#[derive(Clone, Copy)]
pub(crate) struct Placed {
    pub block: BlockId,
    /// The instruction's nodes start with this one.
    pub first: NodeId,
    pub mark: Mark,
    /// The call through which its function is inlined.
    pub caller: Option<MarkId>,
    /// The value in the mark's subject register.
    pub subject: Option<NodeId>,
}

#[derive(Default)]
pub(crate) struct Marks {
    /// The address of the marker's word, if the engine is observed.
    pub marker: Option<usize>,
    /// In the order in which they were made.
    pub placed: Vec<Placed>,
    /// The latest mark of each function that is being walked.
    pub frames: Vec<MarkId>,
    /// That of the last mark.
    pub run: Option<Run>,
}
