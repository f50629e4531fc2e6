//! Which size of page new memory asks for.
//!
//! A huge page is usually by far the quickest way to get memory. But the system may have to compact memory for it, or
//! a hypervisor fault in its parts one by one, and small pages are then several times quicker. So each is timed.

use std::time::{Duration, Instant};

use crate::marks::CHUNK_BYTES;
use crate::platform::{Mapping, Pages};

/// About twice what the small pages of a chunk take.
const SLOW: Duration = Duration::from_micros(1500);
/// So many chunks come before the first try, which keeps a small heap small, and between the next ones.
const FIRST_WAIT: u32 = 3;
const LONGEST_WAIT: u32 = 48;

#[derive(Clone, Copy)]
pub(crate) struct PageChoice {
    /// Chunks to go until the next try.
    left: u32,
    /// What that was set to by the last try.
    wait: u32,
}

impl PageChoice {
    pub(crate) const NEW: PageChoice = PageChoice { left: FIRST_WAIT, wait: 0 };

    /// What the last try says.
    pub(crate) fn best(self) -> Pages {
        if self.wait == 0 { Pages::Huge } else { Pages::Small }
    }

    pub(crate) fn map_chunk(&mut self) -> Mapping {
        if let Some(left) = self.left.checked_sub(1) {
            self.left = left;
            return Mapping::new(CHUNK_BYTES, CHUNK_BYTES, Pages::Small);
        }
        let (mapping, start) = (Mapping::new(CHUNK_BYTES, CHUNK_BYTES, Pages::Huge), Instant::now());
        // SAFETY: the mapping is fresh, and holds zeroes.
        unsafe { std::ptr::with_exposed_provenance_mut::<u8>(mapping.base()).write_volatile(0) };
        self.wait = if start.elapsed() < SLOW { 0 } else { (2 * self.wait).clamp(FIRST_WAIT, LONGEST_WAIT) };
        self.left = self.wait;
        mapping
    }
}
