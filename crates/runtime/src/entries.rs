//! Reading an object's own enumerable properties, for spreading, `Object.entries` and their kin.

use crate::*;

impl Vm {
    /// The object's shape, if its names and symbols are all the keys that could be enumerable.
    #[inline]
    pub fn complete_shape(&self, object: Gc<Object>) -> Option<Gc<Boxed<Shape>>> {
        let shape = self.shape_of(object);
        // An object that cannot be extended counts as sparse, even without elements.
        let lacks_elements = || {
            object.indexing() == Indexing::Sparse
                && shape.properties().all(|property| property.key.as_index().is_none())
        };
        (self.has_only_names(object) || lacks_elements()).then_some(shape)
    }

    /// Shows `visit` the key and value of each one that `is_wanted`. The others are not even asked about.
    #[inline]
    pub fn for_each_entry(
        &mut self,
        object: Gc<Object>,
        is_wanted: impl Fn(Key) -> bool,
        mut visit: impl FnMut(&mut Vm, Key, Value) -> JsResult<()>,
    ) -> JsResult<()> {
        let complete = self.complete_shape(object);
        if let Some(shape) = complete.filter(|shape| shape.is_dictionary() && shape.slot_count() <= 8 * Watch::PIECE)
            && let names = self.enumerable_names(shape)?
            && names.len() == shape.properties().count()
        {
            let mut position = 0;
            for &name in names.as_slice() {
                self.poll()?;
                let key = Key::of_name(name).expect("shapes list names");
                // A dictionary drops its list when it changes.
                let is_unchanged = shape.enumeration == Value::cell(names);
                while is_unchanged && shape.property(position).key != key {
                    position += 1;
                }
                let value = match is_unchanged.then(|| shape.property(position)) {
                    _ if !is_wanted(key) => continue,
                    Some(property) if property.attributes == Attributes::DEFAULT => object.slot(property.slot),
                    Some(_) | None => self.read_enumerable(object, key)?,
                };
                value.present().map_or(Ok(()), |value| visit(self, key, value))?;
            }
            return Ok(());
        }
        let Some(shape) = complete.filter(|shape| !shape.is_dictionary()) else {
            for &key in self.own_keys(object)?.iter() {
                self.poll()?;
                let value = if is_wanted(key) { self.read_enumerable(object, key)? } else { Value::HOLE };
                if !value.is_hole() {
                    visit(self, key, value)?;
                }
            }
            return Ok(());
        };
        // Symbols come after all names, so they take a second pass.
        let mut has_symbols = false;
        for takes_symbols in [false, true] {
            for Property { key, attributes, slot, .. } in shape.properties() {
                let is_symbol = key.as_symbol().is_some();
                has_symbols |= is_symbol;
                if is_symbol != takes_symbols || (is_symbol && key.is_private()) || !is_wanted(key) {
                    continue;
                }
                let in_slot = object.shape_id() == shape.id()
                    && attributes & (Attributes::ACCESSOR | Attributes::ENUMERABLE) == Attributes::ENUMERABLE;
                let value = if in_slot { object.slot(slot) } else { self.read_enumerable(object, key)? };
                if !value.is_hole() {
                    visit(self, key, value)?;
                }
            }
            if !has_symbols {
                break;
            }
        }
        Ok(())
    }

    /// The hole if there is no such property.
    fn read_enumerable(&mut self, object: Gc<Object>, key: Key) -> JsResult {
        if object.kind().is_exotic() {
            let is_enumerable = self.get_own_property(object, key)?.is_some_and(OwnProperty::is_enumerable);
            return if is_enumerable { self.get(object, key) } else { Ok(Value::HOLE) };
        }
        match self.ordinary_own_property(object, key) {
            Some(property) if property.is_enumerable() => property.read(self, object.into()),
            Some(_) | None => Ok(Value::HOLE),
        }
    }
}
