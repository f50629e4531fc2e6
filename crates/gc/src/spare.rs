//! The chunk that a small heap leaves to the next heap on its thread.
//!
//! Mapping a chunk, faulting its pages in and unmapping it cost more than all else that a short-lived heap does.
//! Nothing carries over but the pages: cells are zeroed as they are allocated.

use std::cell::Cell;

use crate::chunk::Chunk;

/// A heap that has touched more than this lived long enough not to care.
const MOST_RESIDENT_BYTES: usize = 1 << 20;

thread_local! {
    static SPARE: Cell<Option<Box<Chunk>>> = const { Cell::new(None) };
}

pub(crate) fn take() -> Option<Chunk> {
    SPARE.try_with(Cell::take).ok().flatten().map(|chunk| *chunk)
}

pub(crate) fn offer(mut chunk: Chunk) {
    chunk.reset();
    if chunk.idle_bytes() <= MOST_RESIDENT_BYTES {
        // This fails only on a thread that is ending.
        _ = SPARE.try_with(|spare| spare.set(Some(Box::new(chunk))));
    }
}

#[cfg(test)]
mod tests {
    use crate::{Collection, Heap};

    #[test]
    fn the_next_heap_gets_the_pages_without_their_contents_or_marks() {
        let mut first = Heap::new(Default::default());
        let cell = first.allocate(16);
        // SAFETY: the cell has two words and no children, and is the only one.
        unsafe {
            cell.cast::<u64>().add(1).write(u64::MAX);
            let mut tracer = first.begin(Collection::Minor, std::ptr::null(), &[]);
            tracer.mark_leaf(cell);
            first.finish(tracer);
        }
        drop(first);
        let mut second = Heap::new(Default::default());
        assert_eq!(second.allocate(16), cell);
        // SAFETY: it is a live cell again.
        assert_eq!(unsafe { cell.cast::<[u64; 2]>().read() }, [0; 2]);
    }
}
