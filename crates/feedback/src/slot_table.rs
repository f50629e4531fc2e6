//! For one name, where each shape keeps it: the quickest answer at a site that meets many shapes.

use std::cell::Cell;

use surmise_object::{ShapeId, Slot};

/// Indexed by shape id. It keeps nothing alive, so every full collection must clear it.
pub struct SlotTable([Cell<u16>; SlotTable::SHAPES]);

impl SlotTable {
    /// Shapes with higher ids are never found.
    pub const SHAPES: usize = 1 << 14;
    /// An entry is zero, or the slot's byte offset plus this, plus one if the slot is out of line.
    pub const BIAS: usize = 8;

    /// A table that knows no shape.
    pub fn new() -> std::rc::Rc<SlotTable> {
        // SAFETY: all zeroes is an empty table.
        unsafe { std::rc::Rc::new_zeroed().assume_init() }
    }

    /// The entry that locates a slot, if there is room for it.
    pub fn entry(slot: Slot) -> usize {
        slot.offset() + SlotTable::BIAS + usize::from(!slot.is_inline())
    }

    /// Records where objects of this shape have the property.
    pub fn insert(&self, shape: ShapeId, slot: Slot) {
        let entry = u16::try_from(SlotTable::entry(slot));
        if let Some((line, entry)) = self.0.get(shape.0 as usize).zip(entry.ok()) {
            line.set(entry);
        }
    }

    /// Forgets everything.
    pub fn clear(&self) {
        self.0.iter().for_each(|line| line.set(0));
    }
}
