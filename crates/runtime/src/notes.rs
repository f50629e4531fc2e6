//! What has been worked out about a shape's properties as a whole. A dictionary drops it whenever they change.

use surmise_feedback::SlotTable;

use crate::*;

/// Kept in [`Shape::notes`].
#[derive(Default)]
pub struct ShapeNotes {
    /// For each enumerable name, an int32 that locates its value as a [`SlotTable`]'s entry does, or zero.
    slots: Option<Gc<Values>>,
    /// How often an object of the shape has been copied.
    pub(crate) copies: u8,
    /// The shape that copies share.
    pub(crate) copy_shape: Option<Gc<Boxed<Shape>>>,
}

trace_fields!(ShapeNotes { slots, copy_shape });

impl ShapeNotes {
    #[inline(always)]
    pub(crate) fn existing(shape: Gc<Boxed<Shape>>) -> Option<Gc<Boxed<ShapeNotes>>> {
        // SAFETY: nothing else is stored there.
        shape.notes.present().map(|notes| unsafe { notes.assume() })
    }

    pub(crate) fn of(vm: &mut Vm, shape: Gc<Boxed<Shape>>) -> Gc<Boxed<ShapeNotes>> {
        ShapeNotes::existing(shape).unwrap_or_else(|| {
            let notes = vm.new_boxed(ShapeNotes::default());
            shape.edit(vm).notes = Value::cell(notes);
            notes
        })
    }

    #[inline(always)]
    pub(crate) fn known_slots(shape: Gc<Boxed<Shape>>) -> Option<Gc<Values>> {
        ShapeNotes::existing(shape)?.slots
    }
}

impl Vm {
    /// Where the values of the shape's `count` [enumerable names](Self::enumerable_names) are.
    pub(crate) fn enumerable_slots(&mut self, shape: Gc<Boxed<Shape>>, count: usize) -> JsResult<Gc<Values>> {
        if let Some(slots) = ShapeNotes::known_slots(shape) {
            return Ok(slots);
        }
        let slots = self.new_values(count);
        for (index, property) in shape.properties().filter(enumerate::is_listed).enumerate() {
            self.pass(|watch| watch.check_at(index))?;
            let is_plain = !property.attributes.intersects(Attributes::ACCESSOR | Attributes::LAZY);
            let entry = i32::try_from(SlotTable::entry(property.slot)).ok().filter(|_| is_plain);
            slots.set(self, index, Value::int(entry.unwrap_or(0)));
        }
        ShapeNotes::of(self, shape).edit(self).slots = Some(slots);
        Ok(slots)
    }
}
