//! Giving an object another's properties in bulk.

use crate::storage::Storage;
use crate::{Gc, Kind, Object, ShapeId, Store};

impl Store {
    /// Moves an empty plain object to `shape`, which extends its own, and fills each slot from the same position of
    /// `source`. The shape's fields must admit anything.
    pub fn adopt_slots(&mut self, target: Gc<Object>, shape: ShapeId, source: Gc<Object>) {
        let (old, new, model) = (self.shape_of(target), self.shape(shape), self.shape_of(source));
        assert!(old.kind == Kind::Object && old.inline == new.inline && new.count == model.count);
        let (inline, count) = (usize::from(new.inline), new.slot_count());
        let outer = count.saturating_sub(inline);
        let one_by_one = if model.inline == new.inline {
            target.slots.set(Storage::starting_with(self, &source.slots.get().values()[..outer], 0));
            count.min(inline)
        } else {
            target.slots.set(Storage::new(self, outer));
            count
        };
        self.barrier(target);
        for position in 0..one_by_one {
            target.set_slot(self, new.slot(position), source.slot(model.slot(position)));
        }
        target.set_shape_id(shape);
    }
}
