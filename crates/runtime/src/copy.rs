//! Copying all of an object's properties at once, for spreading and `Object.assign`.

use crate::*;

/// With fewer properties, looking at each costs less than keeping notes.
const LARGE: usize = 16;
const MAX_SHARED: usize = 1024;
/// Making a shared shape costs about as much as this many copies of a dictionary.
const COPIES_BEFORE_SHARING: u8 = 8;

impl Vm {
    /// Whether the objects of a shape are laid out as assignments to a literal would have left them.
    pub fn is_plain_record(&self, shape: Gc<Boxed<Shape>>) -> bool {
        shape.object_kind() == Kind::Object
            && shape.prototype() == self.realm.existing(Standard::ObjectPrototype)
            && shape.is_extensible()
            && has_plain_properties(shape)
    }

    /// `{ ...source }`, if it can be made in bulk.
    pub(crate) fn clone_plain(&mut self, source: Gc<Object>) -> JsResult<Option<Gc<Object>>> {
        if let Some(shape) = self.copy_shape(source) {
            let copy = self.new_object();
            self.adopt_slots(copy, shape, source);
            return Ok(Some(copy));
        }
        let shape = self.shape_of(source);
        let count = shape.slot_count() + source.dense_elements().len();
        if count > 8 * Watch::PIECE || !self.is_plain_record(shape) {
            return Ok(None);
        }
        self.reserve(count * size_of::<Value>())?;
        Ok(Some(self.duplicate(source)))
    }

    /// Assigns a large object's properties to an empty one in bulk, and returns whether it could.
    pub fn assign_plain(&mut self, target: Gc<Object>, source: Gc<Object>) -> bool {
        let Some(shape) = (target.shape_id() == self.realm.object_shape).then(|| self.copy_shape(source)).flatten()
        else {
            return false;
        };
        let inherited = self.standard(Standard::ObjectPrototype);
        let intercepts = |property: Property| {
            !property.attributes.contains(Attributes::WRITABLE) && self.lookup(source, property.key).is_some()
        };
        let is_plain = !self.shape_of(inherited).properties().any(intercepts);
        if is_plain {
            self.adopt_slots(target, shape, source);
        }
        is_plain
    }

    /// For a large object that is copied again and again, the shape that `{}` would reach with its keys. The copies
    /// then need no table of their own.
    #[inline]
    fn copy_shape(&mut self, source: Gc<Object>) -> Option<ShapeId> {
        let shape = self.shape_of(source);
        let fits = (LARGE..=MAX_SHARED).contains(&shape.slot_count());
        (fits && source.kind() == Kind::Object && source.indexing().is_dense() && self.has_only_names(source))
            .then_some(())?;
        let notes = ShapeNotes::of(self, shape);
        notes.edit_untraced().copies = notes.copies.saturating_add(1);
        if notes.copies == COPIES_BEFORE_SHARING {
            notes.edit(self).copy_shape = self.shape_with_keys_of(shape);
        }
        // Realms share shapes' notes.
        let prototype = self.realm.existing(Standard::ObjectPrototype);
        notes.copy_shape.filter(|copy| copy.prototype() == prototype).map(|copy| copy.id())
    }

    #[cold]
    fn shape_with_keys_of(&mut self, model: Gc<Boxed<Shape>>) -> Option<Gc<Boxed<Shape>>> {
        (has_plain_properties(model) && model.properties().count() == model.slot_count()).then_some(())?;
        let empty = self.shape(self.realm.object_shape);
        // A field that admits `undefined` admits anything.
        let add =
            |shape, property: Property| self.extend_shape(shape, property.key, Attributes::DEFAULT, Value::UNDEFINED);
        Some(model.properties().fold(empty, add))
    }
}

fn has_plain_properties(shape: Gc<Boxed<Shape>>) -> bool {
    shape.properties().all(|property| property.attributes == Attributes::DEFAULT && !property.key.is_private())
}
