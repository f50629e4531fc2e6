//! Where the code of an observed engine says where it is and counts, and what the optimizer has saved it.
//!
//! Marks lie beside the graph and not in it, so that they change no decision of the optimizer.

use hashbrown::HashMap;
use surmise_runtime::observe::{Mark, MarkId, Run};

use crate::ir::{BlockId, Graph, NodeId};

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
    /// Whether the mark's countdown is worth its code.
    pub samples: bool,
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
    /// By where they are made: whether a cell has stayed virtual on all common paths.
    pub cells: HashMap<u64, bool>,
    pub proven_checks: u32,
}

impl Marks {
    pub fn note_virtual(&mut self, origin: u64) {
        if self.marker.is_some() {
            self.cells.entry(origin).or_insert(true);
        }
    }

    pub fn note_allocation(&mut self, origin: u64, is_rare: bool) {
        self.cells.entry(origin).and_modify(|is_removed| *is_removed &= is_rare);
    }

    pub fn note_proven_check(&mut self) {
        self.proven_checks += 1;
    }
}

impl Graph {
    /// How many allocations and how many checks it does without, if the engine is observed and there are any.
    pub fn savings(&self) -> Option<(u32, u32)> {
        let Marks { marker, cells, proven_checks, .. } = &*self.marks;
        let savings = (cells.values().filter(|&&is_removed| is_removed).count() as u32, *proven_checks);
        (marker.is_some() && savings != (0, 0)).then_some(savings)
    }
}
