//! How a faster back end takes over a pattern's attempts.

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

/// How trying to match at one position went.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Attempt {
    /// The match ends here, and the registers hold its groups.
    Matched(usize),
    /// There is no match, and every undoable register is as it was.
    Failed,
    /// The matcher must make the attempt itself. It polls first.
    Declined,
}

/// Runs one [`Program`](crate::program::Program) over subjects of one encoding.
pub trait Accelerator: Send + Sync {
    /// Matches at exactly `position`. `stack` is for its own use.
    fn attempt(&self, subject: Text<'_>, position: usize, registers: &mut [u32], stack: &mut [u32]) -> Attempt;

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
