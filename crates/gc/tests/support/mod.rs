//! A heap whose roots are exactly the ones that a test names.

use std::ptr;
use std::sync::Arc;

use surmise_gc::{CellPtr, Collection, Header, Heap, Interrupt, Tracer};

pub fn new_heap() -> (Heap, Arc<Interrupt>) {
    let interrupt = Arc::new(Interrupt::new());
    (Heap::new(interrupt.clone()), interrupt)
}

pub fn header<'a>(cell: CellPtr) -> &'a Header {
    // SAFETY: tests pass only cells whose memory is still mapped.
    unsafe { cell.as_ref() }
}

pub fn new_cell(heap: &mut Heap, bytes: usize) -> CellPtr {
    let cell = heap.allocate(bytes);
    header(cell).kind.set(1);
    cell
}

pub fn contents<'a>(cell: CellPtr, bytes: usize) -> &'a mut [u8] {
    // SAFETY: tests pass a mapped cell with its size, and hold one such slice at a time.
    unsafe { std::slice::from_raw_parts_mut(cell.as_ptr().add(1).cast(), bytes - size_of::<Header>()) }
}

/// Runs a collection that scans `roots` and no stack. `trace` sees the tracer first.
pub fn collect(heap: &mut Heap, kind: Collection, roots: &[usize], trace: impl FnOnce(&mut Tracer)) {
    // SAFETY: `roots` is a slice, the worklist is drained, and tests forget the cells that die.
    unsafe {
        let mut tracer = heap.begin(kind, ptr::null(), &[roots.as_ptr_range()]);
        trace(&mut tracer);
        while tracer.pop().is_some() {}
        heap.finish(tracer);
    }
}
