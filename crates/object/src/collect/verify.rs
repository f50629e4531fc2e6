//! The checks that a stressed heap makes of itself. A failure is a bug in the engine, so it panics.

use surmise_gc::{Age, CellPtr, Heap};

use crate::{Kind, ShapeId, Visitor};

fn kind_of(cell: CellPtr) -> Option<Kind> {
    // SAFETY: the memory is a heap's, and is only read as a kind once it is known to be one.
    unsafe {
        let is_valid = (Kind::Bytes as u8..=Kind::Closure as u8).contains(&cell.as_ref().kind.get());
        is_valid.then(|| crate::Gc::<()>::from_cell(cell).kind())
    }
}

/// Freed cells are filled with a byte that is no kind.
pub(super) fn check_header(cell: CellPtr) {
    assert!(kind_of(cell).is_some(), "heap verification: the freed cell {cell:p} is still in use");
}

impl Visitor {
    /// Checks that no cell which the collector counts as traced points at an unmarked one. Before a minor
    /// collection that shows a missing barrier; after marking, also a pointer to a cell that is or will be freed.
    pub(super) fn verify(&mut self, heap: &Heap, moment: &str) {
        let work = self.work;
        (self.is_verifying, self.last_shape) = (true, ShapeId::NONE);
        for cell in heap.marked_cells() {
            check_header(cell);
            // SAFETY: a marked cell is live.
            let header = unsafe { cell.as_ref() };
            if header.age.get() != Age::Old {
                continue;
            }
            let kind = kind_of(cell).expect("checked above");
            let id = ShapeId(header.word.get());
            assert!(
                !kind.is_object() || self.shape(id).is_some_and(|shape| shape.id() == id),
                "heap verification {moment}: the {kind:?} at {cell:p} has a shape id that was given up"
            );
            let before = self.tracer.latest_marked();
            self.current = std::ptr::null_mut();
            // SAFETY: as above.
            unsafe { self.trace_cell(cell) };
            let mut changes = self.tracer.latest_marked().into_iter().zip(before);
            if let Some((Some(missed), _)) = changes.find(|(now, before)| now != before) {
                // SAFETY: it is null, or the payload of the cell just traced.
                let payload = unsafe { self.current.as_ref() }.map_or("", |payload| (payload.class.name)());
                let missed = kind_of(missed).map_or("freed cell".into(), |kind| format!("unmarked {kind:?}"));
                panic!(
                    "heap verification {moment}: the {kind:?} {payload} at {cell:p} is not remembered, but points at this: {missed}"
                );
            }
        }
        (self.is_verifying, self.work) = (false, work);
    }
}
