//! The sizes that small cells are rounded up to.

use crate::chunk::BLOCK_BYTES;
use crate::heap::{BUMPS_OFFSET, Bump};
use crate::marks::{BYTES_PER_BIT, BYTES_PER_WORD};

/// Every 8 bytes up to 128, then four per doubling. The last few divide a block with next to nothing left over.
const SIZES: &[u16] = &[
    16, 24, 32, 40, 48, 56, 64, 72, 80, 88, 96, 104, 112, 120, 128, 160, 192, 224, 256, 320, 384, 448, 512, 640, 768,
    896, 1024, 1280, 1536, 1816, 2048, 2520, 2976, 3640, 4096, 5456, 6552, 8192, 10920, 16384,
];

/// Up to here the sizes are evenly spaced, so they need no tables.
const EVEN: usize = 128;

const LARGEST: usize = SIZES[SIZES.len() - 1] as usize;

const CLASS_BY_WORDS: &[u8; LARGEST / 8 + 1] = &{
    let mut table = [0; LARGEST / 8 + 1];
    let (mut words, mut class) = (0, 0);
    while words < table.len() {
        if words * 8 > SIZES[class] as usize {
            class += 1;
        }
        table[words] = class as u8;
        words += 1;
    }
    table
};

static CELL_STARTS: [[u64; BLOCK_BYTES / BYTES_PER_WORD]; SIZES.len()] = {
    let mut table = [[0; _]; _];
    let mut class = 0;
    while class < SIZES.len() {
        let mut offset = 0;
        while offset < BLOCK_BYTES {
            table[class][offset / BYTES_PER_WORD] |= 1 << (offset % BYTES_PER_WORD / BYTES_PER_BIT);
            offset += SIZES[class] as usize;
        }
        class += 1;
    }
    table
};

/// One of the cell sizes that are allocated by bumping a pointer.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct SizeClass(u8);

impl SizeClass {
    pub(crate) const COUNT: usize = SIZES.len();

    /// The smallest class that holds `bytes`, or `None` for a large cell.
    #[inline(always)]
    pub const fn of(bytes: usize) -> Option<SizeClass> {
        if bytes <= EVEN {
            return Some(SizeClass(bytes.div_ceil(8).saturating_sub(2) as u8));
        }
        if bytes <= LARGEST { Some(SizeClass(CLASS_BY_WORDS[bytes.div_ceil(8)])) } else { None }
    }

    /// The size of its cells.
    #[inline(always)]
    pub const fn bytes(self) -> usize {
        let even = (self.index() + 2) * 8;
        if even <= EVEN { even } else { SIZES[self.index()] as usize }
    }

    /// The byte offset of this class's [`Bump`] inside a [`Heap`](crate::Heap).
    #[inline]
    pub const fn bump_offset(self) -> usize {
        BUMPS_OFFSET + self.index() * size_of::<Bump>()
    }

    /// The bitmap of a block in which every cell is marked.
    pub(crate) fn cell_starts(self) -> &'static [u64] {
        &CELL_STARTS[self.index()]
    }

    #[inline(always)]
    pub(crate) const fn index(self) -> usize {
        let index = self.0 as usize;
        // SAFETY: `of` is the only constructor, and its table holds only indices of `SIZES`.
        unsafe { std::hint::assert_unchecked(index < Self::COUNT) };
        index
    }
}
