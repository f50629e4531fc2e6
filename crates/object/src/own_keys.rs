//! Listing an object's keys in the language's order.

use crate::{Abandoned, Boxed, Gc, Key, List, Object, Shape, Store};

impl Store {
    /// An object's keys apart from private names: indices ascending, then strings, then symbols. This is all of
    /// them unless the object is exotic.
    pub fn stored_keys(&mut self, object: Gc<Object>) -> Result<List<Key>, Abandoned> {
        let shape = self.shape_of(object);
        let mut keys = List::with_capacity(self, shape.slot_count());
        for (index, value) in object.dense_elements().iter().enumerate() {
            self.watch.check_at(index)?;
            if !value.is_hole() {
                keys.push(self, Key::index(index as u32));
            }
        }
        if object.indexing().may_be_sparse() {
            self.push_keys(shape, &mut keys, |key| key.as_index().is_some())?;
            let (indices, order) = (keys.edit(self), |key: Key| key.as_index());
            self.watch.sort(indices, &order, &|run| run.sort_unstable_by_key(|&key| order(key)))?;
        }
        let indices = keys.len();
        self.push_keys(shape, &mut keys, |key| key.as_string().is_some())?;
        if keys.len() - indices < shape.slot_count() {
            self.push_keys(shape, &mut keys, |key| key.as_symbol().is_some() && !key.is_private())?;
        }
        Ok(keys)
    }

    #[inline(always)]
    fn push_keys(
        &mut self,
        shape: Gc<Boxed<Shape>>,
        keys: &mut List<Key>,
        wants: fn(Key) -> bool,
    ) -> Result<(), Abandoned> {
        for (position, entry) in shape.entries().iter().enumerate() {
            self.watch.check_at(position)?;
            if entry.key != Key::NONE && wants(entry.key) {
                keys.push(self, entry.key);
            }
        }
        Ok(())
    }
}
