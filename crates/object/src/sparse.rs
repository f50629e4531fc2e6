//! Turning dense elements into properties and back. Each way prepares all that takes long before it changes anything.

use crate::elements::MAX_SPARSENESS;
use crate::key_table::Entry;
use crate::storage::Storage;
use crate::{Abandoned, Array, Attributes, Gc, Indexing, Key, Object, Store, Value};

impl Store {
    /// Turns dense elements into properties.
    #[inline]
    pub fn make_sparse(&mut self, object: Gc<Object>) {
        self.regardless(|store| store.watched_make_sparse(object));
    }

    /// Like [`make_sparse`](Self::make_sparse). If it is abandoned, the elements stay dense.
    pub fn watched_make_sparse(&mut self, object: Gc<Object>) -> Result<(), Abandoned> {
        if !object.indexing().is_readable() {
            return Ok(());
        }
        let (elements, count) = (object.dense_elements(), self.count_dense(object)?);
        if count > 0 {
            let present = elements.iter().enumerate().filter(|(_, value)| !value.is_hole());
            let properties = present.map(|(index, &value)| (Key::index(index as u32), value));
            self.add_all_to_dictionary(object, count, properties)?;
        }
        object.set_indexing(Indexing::Sparse);
        object.elements.set(Storage::empty());
        Ok(())
    }

    /// How many dense elements the object has, without the holes.
    pub fn count_dense(&self, object: Gc<Object>) -> Result<usize, Abandoned> {
        let (elements, mut count) = (object.dense_elements(), 0);
        self.watch.in_pieces(elements.len(), |piece| {
            count += elements[piece].iter().filter(|value| !value.is_hole()).count();
        })?;
        Ok(count)
    }

    /// Goes back to dense elements once enough of them are there. Looks only each time that the dictionary doubles.
    pub(crate) fn consider_dense(&mut self, object: Gc<Object>) {
        let shape = self.shape_of(object);
        let plain = object.indexing() == Indexing::Sparse
            && shape.is_extensible()
            && object.as_array().is_none_or(|array| array.length_is_writable());
        if plain && shape.slot_count() >= 64 && shape.slot_count().is_power_of_two() {
            // The object is just as right if it stays sparse.
            _ = self.make_dense_if_fit(object);
        }
    }

    fn make_dense_if_fit(&mut self, object: Gc<Object>) -> Result<(), Abandoned> {
        let (shape, array) = (self.shape_of(object), object.as_array());
        let indexed = || shape.properties().filter_map(|property| Some((property.key.as_index()? as usize, property)));
        let (mut count, mut needed, mut kind) = (0, array.map_or(0, |array| array.len()), Indexing::Int32);
        for (index, property) in indexed() {
            self.watch.check_at(count)?;
            if property.attributes != Attributes::DEFAULT {
                return Ok(());
            }
            (count, needed) = (count + 1, needed.max(index + 1));
            kind = kind.max(Indexing::for_element(object.slot(property.slot)));
        }
        if needed > (count * MAX_SPARSENESS / 2).min(Array::MAX_DENSE)
            || !self.heap.has_room(needed * size_of::<Value>())
        {
            return Ok(());
        }
        let (elements, kind) = (Storage::new(self, needed), if array.is_some() { kind } else { Indexing::Object });
        for (index, property) in indexed() {
            // Each may touch a new page.
            self.watch.check()?;
            elements.values()[index] = object.slot(property.slot);
            kind.adapt(&mut elements.values()[index..=index]);
        }
        self.compact_dictionary(object, |entry: &Entry| entry.key.as_index().is_none())?;
        object.elements.set(elements);
        object.set_indexing(kind);
        self.barrier(object);
        Ok(())
    }
}
