//! The slot tables that optimized code uses at megamorphic sites.

use std::rc::Rc;

use hashbrown::HashMap;
use surmise_feedback::SlotTable;

use crate::*;

/// By name, and by whether they are for writing.
#[derive(Default)]
struct SlotTables(HashMap<(Key, bool), Rc<SlotTable>>);

impl Trace for SlotTables {
    fn trace(&self, _: &mut Visitor) {}

    /// Code that uses a table also pins its name.
    fn sweep(&mut self, visitor: &mut Visitor) {
        if visitor.is_full() {
            self.0.retain(|_, table| Rc::strong_count(table) > 1);
            self.0.values().for_each(|table| table.clear());
        }
    }
}

impl Vm {
    /// The engine's table from shape to slot for one name.
    pub fn slot_table(&mut self, key: Key, writing: bool) -> Rc<SlotTable> {
        self.state::<SlotTables>().0.entry((key, writing)).or_insert_with(SlotTable::new).clone()
    }

    /// Enters the value's shape in the table, if it has a plain slot for the name. A field that is to be written
    /// through a table stops being constant, and admits anything.
    pub(crate) fn fill_slot_table(&mut self, table: &SlotTable, value: Value, key: Key, writing: bool) {
        let Some(object) = value.as_object().filter(|object| !object.kind().is_exotic()) else { return };
        let shape = self.shape_of(object);
        let is_plain = |property: &Property| {
            !property.attributes.intersects(Attributes::ACCESSOR | Attributes::LAZY)
                && (!writing || property.attributes.contains(Attributes::WRITABLE))
        };
        if let Some(property) = shape.lookup(key).filter(is_plain).filter(|_| shape.allow_caching(true)) {
            if writing {
                shape.note_overwrite(property, Value::UNDEFINED);
            }
            table.insert(shape.id(), property.slot);
        }
    }

    /// Reads a name by looking at shapes alone, which changes none of them.
    pub(crate) fn plain_value(&self, start: Value, key: Key) -> Option<Value> {
        if let Some(entry) = self.load_cache.find(ShapeId::of(start), key) {
            // SAFETY: the entry was found by the receiver's shape.
            return Some(unsafe { entry.load(start) });
        }
        let mut member = Some(start.as_object()?);
        while let Some(object) = member {
            let is_length = object.kind() == Kind::Array && key == self.names.length;
            let is_unmade = self.is_function_property(key) && self.lacks_function_properties(object);
            (!object.kind().is_exotic() && !is_length && !is_unmade).then_some(())?;
            if let Some(property) = self.lookup(object, key) {
                return (!property.attributes.intersects(Attributes::ACCESSOR | Attributes::LAZY))
                    .then(|| object.slot(property.slot));
            }
            member = if key.is_private() { return None } else { self.shape_of(object).prototype() };
        }
        Some(Value::UNDEFINED)
    }
}
