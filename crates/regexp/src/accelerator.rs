//! How a faster back end takes over a pattern's searches.

use std::ops::Range;
use std::sync::OnceLock;

use crate::Text;

/// How a subject's code units are stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    /// One byte each.
    Latin1,
    /// Two bytes each.
    Utf16,
}

/// How an accelerator's search went.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Attempt {
    /// The registers hold the groups of this match.
    Matched(Range<usize>),
    /// There is no match.
    Failed,
    /// No match starts before this position, and the matcher must go on from there itself.
    Declined(usize),
}

/// Memory for an accelerator's own use. It never grows, so a search that needs more is declined.
pub type Stack = [u32; 1 << 15];

/// Runs one [`Program`](crate::program::Program) over subjects of one encoding.
pub trait Accelerator: Send + Sync {
    /// Finds the first match that starts from `first` to `last`. It may take any unit for the start of a character.
    fn search(&self, subject: Text<'_>, first: usize, last: usize, registers: &mut [u32], stack: &mut Stack)
    -> Attempt;

    /// Roughly how many bytes it occupies.
    fn memory_size(&self) -> usize;
}

/// One for each encoding, which any thread may supply.
#[derive(Default)]
pub(crate) struct Accelerators([OnceLock<Box<dyn Accelerator>>; 2]);

impl Accelerators {
    #[inline(always)]
    pub fn get(&self, encoding: Encoding) -> Option<&dyn Accelerator> {
        self.0[encoding as usize].get().map(Box::as_ref)
    }

    pub fn offer(&self, encoding: Encoding, accelerator: Box<dyn Accelerator>) {
        self.0[encoding as usize].get_or_init(|| accelerator);
    }

    pub fn memory_size(&self) -> usize {
        self.0.iter().filter_map(OnceLock::get).map(|accelerator| accelerator.memory_size()).sum()
    }
}

impl std::fmt::Debug for Accelerators {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_list().entries(self.0.iter().map(|slot| slot.get().is_some())).finish()
    }
}
