//! The internal methods of ordinary objects, arrays and functions, without caches.

use crate::*;

impl Vm {
    /// Finds a stored property, and makes it first if it is lazy. Dense elements and an array's length have no slot.
    #[inline(always)]
    pub fn own_slot(&mut self, object: Gc<Object>, key: Key) -> Option<Property> {
        if object.kind().is_callable() && self.is_function_property(key) {
            self.reify(object);
        }
        loop {
            let property = self.lookup(object, key)?;
            if !property.attributes.contains(Attributes::LAZY) {
                return Some(property);
            }
            self.follow_recipe(object, key);
        }
    }

    /// `[[GetOwnProperty]]` as an ordinary object has it. It runs no JavaScript.
    #[inline(always)]
    pub fn ordinary_own_property(&mut self, object: Gc<Object>, key: Key) -> Option<OwnProperty> {
        if let Some(index) = key.as_index().filter(|_| object.indexing().is_readable()) {
            let attributes = object.indexing().attributes();
            return object.dense_element(index as usize).map(|value| OwnProperty::data(value, attributes));
        }
        if let Some(array) = object.as_array().filter(|_| key == self.names.length) {
            let attributes = if array.length_is_writable() { Attributes::WRITABLE } else { Attributes::empty() };
            return Some(OwnProperty::data(array.len().into(), attributes));
        }
        self.own_slot(object, key)
            .map(|property| OwnProperty { slot: object.slot(property.slot), attributes: property.attributes })
    }

    /// `[[DefineOwnProperty]]` as an ordinary object has it.
    pub fn ordinary_define(&mut self, object: Gc<Object>, key: Key, descriptor: Descriptor) -> JsResult<bool> {
        if let Some(array) = object.as_array() {
            if key == self.names.length {
                return self.define_length(array, descriptor);
            }
            if !array.length_is_writable() && key.as_index().is_some_and(|index| index as usize >= array.len()) {
                return Ok(false);
            }
        }
        let current = self.ordinary_own_property(object, key);
        let extensible = self.shape_of(object).is_extensible();
        if !descriptor.is_allowed(self, current, extensible) {
            return Ok(false);
        }
        let property = descriptor.applied_to(self, current);
        let turns_sparse = |index| property.attributes != Attributes::DEFAULT || !object.can_stay_dense(index);
        if key.as_index().is_some_and(turns_sparse) && current.is_none_or(|old| old.attributes != property.attributes) {
            self.make_sparse_if_room(object)?;
        }
        self.put_own(object, key, property);
        Ok(true)
    }

    /// Creates or replaces a property that is not an array's length, whatever the attributes forbid.
    pub fn put_own(&mut self, object: Gc<Object>, key: Key, property: OwnProperty) {
        let OwnProperty { slot: value, attributes } = property;
        self.reify(object);
        if let Some(index) = key.as_index().filter(|&index| object.dense_element(index as usize).is_some()) {
            if attributes == object.indexing().attributes() {
                return object.set_dense_element(self, index as usize, value);
            }
            self.make_sparse(object);
        }
        match (self.lookup(object, key), key.as_index()) {
            (Some(stored), _) => self.reconfigure_property(object, stored, value, attributes),
            (None, Some(index)) => object.add_element(self, index, value, attributes),
            (None, None) => self.add_property(object, key, value, attributes),
        }
    }

    /// The length that an array can have, or a `RangeError`.
    pub fn array_length(&mut self, value: Value) -> JsResult<u32> {
        let length = self.to_uint32(value)?;
        if f64::from(length) == self.to_number(value)? {
            Ok(length)
        } else {
            Err(self.range_error("Invalid array length"))
        }
    }

    fn define_length(&mut self, array: Gc<Array>, descriptor: Descriptor) -> JsResult<bool> {
        let wanted = descriptor.value.map(|value| self.array_length(value)).transpose()?;
        let current = self.ordinary_own_property(array.object(), self.names.length);
        if !(Descriptor { value: wanted.map(Value::from), ..descriptor }).is_allowed(self, current, false) {
            return Ok(false);
        }
        let wanted = wanted.unwrap_or(array.len() as u32);
        let stays_as_it_is = wanted as usize == array.len() && !array.length_is_writable();
        if stays_as_it_is {
            return Ok(true);
        }
        if descriptor.writable == Some(false) || !array.is_dense() || !array.can_hold_densely(self, wanted as usize) {
            self.make_sparse_if_room(array.object())?;
        }
        let reached = if array.is_dense() { wanted } else { self.truncate_sparse(array, wanted)? };
        array.set_len(self, reached);
        if descriptor.writable == Some(false) {
            array.freeze_length(self);
        }
        Ok(reached == wanted)
    }

    /// Deletes elements from the end, and returns the length at which that had to stop.
    fn truncate_sparse(&mut self, array: Gc<Array>, length: u32) -> JsResult<u32> {
        let (object, range) = (array.object(), length..array.len() as u32);
        while let Some(index) = self.watched(|store| Ok(store.sparse_indices(object, range.clone())?.next_back()))? {
            if !self.ordinary_delete(object, Key::index(index)) {
                return Ok(index + 1);
            }
            self.pass(Watch::check)?;
        }
        Ok(length)
    }

    /// `[[Delete]]` as an ordinary object has it.
    pub fn ordinary_delete(&mut self, object: Gc<Object>, key: Key) -> bool {
        match self.ordinary_own_property(object, key) {
            None => return true,
            Some(property) if !property.is_configurable() => return false,
            Some(_) => {}
        }
        self.reify(object);
        match (self.lookup(object, key), key.as_index()) {
            // A function must not go back to the shape of one whose properties are still to be made.
            (Some(property), _) if object.kind().is_callable() => self.remove_from_dictionary(object, property),
            (Some(property), _) => self.remove_property(object, property),
            (None, index) => object.set_dense_element(self, index.expect("a dense element") as usize, Value::HOLE),
        }
        true
    }

    /// `[[OwnPropertyKeys]]` as an ordinary object has it.
    pub fn ordinary_own_keys(&mut self, object: Gc<Object>) -> JsResult<List<Key>> {
        self.reify(object);
        let mut keys = self.watched(|store| store.stored_keys(object))?;
        if object.kind() == Kind::Array {
            let (indices, length) = (keys.partition_point(|key| key.as_index().is_some()), self.names.length);
            keys.push(self, length);
            keys.edit(self)[indices..].rotate_right(1);
        }
        Ok(keys)
    }

    /// `[[SetPrototypeOf]]` as an ordinary object has it.
    pub fn ordinary_set_prototype(&mut self, object: Gc<Object>, prototype: Option<Gc<Object>>) -> JsResult<bool> {
        let shape = self.shape_of(object);
        if shape.prototype() == prototype {
            return Ok(true);
        }
        if !shape.is_extensible() || object.as_instance::<realm::ObjectPrototype>().is_some() {
            return Ok(false);
        }
        let (mut next, mut depth) = (prototype.filter(|&prototype| prototype == object || object.is_prototype()), 0);
        while let Some(member) = next {
            if member == object {
                return Ok(false);
            }
            self.pass(|watch| watch.check_at(depth))?;
            (next, depth) = (self.shape_of(member).prototype(), depth + 1);
        }
        self.replace_prototype(object, prototype);
        Ok(true)
    }

    /// `[[PreventExtensions]]` as an ordinary object has it.
    pub fn ordinary_prevent_extensions(&mut self, object: Gc<Object>) {
        if self.shape_of(object).is_extensible() {
            self.reify(object);
            self.restrict(object, Attributes::empty());
        }
    }

    /// Looks for `key` up the chain from `object`, as far as the first exotic object above it.
    #[inline(always)]
    fn search(&mut self, mut object: Gc<Object>, key: Key) -> JsResult<Found> {
        if object.kind().is_exotic() {
            if let Some(own) = exotic::methods(object).get_own_property(self, object, key)? {
                return Ok(Found::Property(own));
            }
        } else if let Some(own) = self.ordinary_own_property(object, key) {
            return Ok(Found::Property(own));
        }
        let mut depth = 0;
        while let Some(prototype) = self.shape_of(object).prototype() {
            depth += 1;
            self.pass(|watch| watch.check_at(depth))?;
            if prototype.kind().is_exotic() {
                return self.check_depth().map(|()| Found::Exotic(prototype));
            }
            if let Some(own) = self.ordinary_own_property(prototype, key) {
                return Ok(Found::Property(own));
            }
            object = prototype;
        }
        Ok(Found::Nothing)
    }

    /// `[[HasProperty]]` as an ordinary object has it.
    pub fn ordinary_has(&mut self, object: Gc<Object>, key: Key) -> JsResult<bool> {
        match self.search(object, key)? {
            Found::Exotic(next) => self.has_property(next, key),
            found => Ok(matches!(found, Found::Property(_))),
        }
    }

    /// `[[Get]]` as an ordinary object has it.
    pub fn ordinary_get(&mut self, object: Gc<Object>, key: Key, receiver: Value) -> JsResult {
        match self.search(object, key)? {
            Found::Nothing => Ok(Value::UNDEFINED),
            Found::Property(property) => property.read(self, receiver),
            Found::Exotic(next) => exotic::methods(next).get(self, next, key, receiver),
        }
    }

    /// `[[Set]]` as an ordinary object has it.
    pub fn ordinary_set(&mut self, object: Gc<Object>, key: Key, value: Value, receiver: Value) -> JsResult<bool> {
        match self.search(object, key)? {
            Found::Exotic(next) => return exotic::methods(next).set(self, next, key, value, receiver),
            Found::Property(property) if !property.is_writable() => {
                return property.accessor().map_or(Ok(false), |accessor| self.call_setter(accessor, receiver, value));
            }
            Found::Property(_) | Found::Nothing => {}
        }
        let Some(receiver) = receiver.as_object() else { return Ok(false) };
        if self.try_add_name(receiver, key, value) {
            return Ok(true);
        }
        match self.get_own_property(receiver, key)? {
            Some(existing) if !existing.is_writable() => Ok(false),
            Some(_) => {
                self.define_own_property(receiver, key, Descriptor { value: Some(value), ..Descriptor::default() })
            }
            None => self.define_own_property(receiver, key, Descriptor::data(value, Attributes::DEFAULT)),
        }
    }

    /// Gives a plain, extensible object a name that it lacks, which is how hash maps are filled.
    #[inline]
    pub(crate) fn try_add_name(&mut self, object: Gc<Object>, key: Key, value: Value) -> bool {
        let shape = self.shape_of(object);
        if object.kind() != Kind::Object
            || key.as_index().is_some()
            || !shape.is_extensible()
            || shape.lookup(key).is_some()
        {
            return false;
        }
        self.add_property(object, key, value, Attributes::DEFAULT);
        true
    }

    /// Returns whether there was a setter.
    pub(crate) fn call_setter(&mut self, accessor: Accessor, receiver: Value, value: Value) -> JsResult<bool> {
        if !accessor.setter.is_undefined() {
            self.call(accessor.setter, receiver, &[value])?;
        }
        Ok(!accessor.setter.is_undefined())
    }
}

pub(crate) enum Found {
    Nothing,
    Property(OwnProperty),
    Exotic(Gc<Object>),
}
