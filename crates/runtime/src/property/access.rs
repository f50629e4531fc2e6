//! The operations on properties that the rest of the engine uses. Names go through the shared caches.

use crate::*;

/// What a store does, and what happens if it is refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u8)]
pub enum StoreMode {
    /// An assignment that fails silently.
    Sloppy,
    /// An assignment that throws if it is refused.
    Strict,
    /// Creates a plain data property, or throws.
    Define,
}

impl StoreMode {
    /// The mode of an assignment in strict or in sloppy code.
    #[inline]
    pub fn assign(strict: bool) -> StoreMode {
        if strict { StoreMode::Strict } else { StoreMode::Sloppy }
    }

    /// Whether it ignores setters and the prototype chain.
    #[inline]
    pub fn defines(self) -> bool {
        self == StoreMode::Define
    }
}

/// The internal methods, for any object.
impl Vm {
    /// `[[GetPrototypeOf]]`
    #[inline]
    pub fn get_prototype(&mut self, object: Gc<Object>) -> JsResult<Option<Gc<Object>>> {
        if object.kind().is_exotic() {
            exotic::methods(object).get_prototype(self, object)
        } else {
            Ok(self.shape_of(object).prototype())
        }
    }

    /// `[[SetPrototypeOf]]`, which tells whether it was allowed.
    pub fn set_prototype(&mut self, object: Gc<Object>, prototype: Option<Gc<Object>>) -> JsResult<bool> {
        exotic::methods(object).set_prototype(self, object, prototype)
    }

    /// `[[IsExtensible]]`
    pub fn is_extensible(&mut self, object: Gc<Object>) -> JsResult<bool> {
        exotic::methods(object).is_extensible(self, object)
    }

    /// `[[PreventExtensions]]`, which tells whether it was allowed.
    pub fn prevent_extensions(&mut self, object: Gc<Object>) -> JsResult<bool> {
        exotic::methods(object).prevent_extensions(self, object)
    }

    /// `[[GetOwnProperty]]`
    #[inline]
    pub fn get_own_property(&mut self, object: Gc<Object>, key: Key) -> JsResult<Option<OwnProperty>> {
        if object.kind().is_exotic() {
            exotic::methods(object).get_own_property(self, object, key)
        } else {
            Ok(self.ordinary_own_property(object, key))
        }
    }

    /// Cheaper than asking for the property.
    #[inline(always)]
    pub fn has_own_property(&mut self, object: Gc<Object>, key: Key) -> JsResult<bool> {
        if object.kind() == Kind::Object && key.as_index().is_none() {
            return Ok(self.lookup(object, key).is_some());
        }
        Ok(self.get_own_property(object, key)?.is_some())
    }

    /// `[[DefineOwnProperty]]`, which tells whether it was allowed.
    pub fn define_own_property(&mut self, object: Gc<Object>, key: Key, descriptor: Descriptor) -> JsResult<bool> {
        exotic::methods(object).define_own_property(self, object, key, descriptor)
    }

    /// `[[HasProperty]]`
    #[inline]
    pub fn has_property(&mut self, object: Gc<Object>, key: Key) -> JsResult<bool> {
        if object.kind().is_exotic() {
            exotic::methods(object).has_property(self, object, key)
        } else {
            self.ordinary_has(object, key)
        }
    }

    /// `[[Delete]]`, which tells whether it was allowed.
    pub fn delete_property(&mut self, object: Gc<Object>, key: Key) -> JsResult<bool> {
        exotic::methods(object).delete(self, object, key)
    }

    /// `[[OwnPropertyKeys]]`
    pub fn own_keys(&mut self, object: Gc<Object>) -> JsResult<List<Key>> {
        exotic::methods(object).own_keys(self, object)
    }

    /// Reads from `object`, for a getter that receives `receiver`.
    pub fn get_for(&mut self, object: Gc<Object>, key: Key, receiver: Value) -> JsResult {
        self.load(object.into(), key, receiver)
    }

    /// Assigns through `object`'s chain to `receiver`. Returns whether that was accepted.
    pub fn set_for(&mut self, object: Gc<Object>, key: Key, value: Value, receiver: Value) -> JsResult<bool> {
        exotic::methods(object).set(self, object, key, value, receiver)
    }
}

impl Vm {
    /// `object[key]`
    #[inline]
    pub fn get(&mut self, object: Gc<Object>, key: Key) -> JsResult {
        self.load(object.into(), key, object.into())
    }

    /// Reads a property of any value.
    #[inline]
    pub fn get_value(&mut self, value: Value, key: Key) -> JsResult {
        self.load(value, key, value)
    }

    /// `None` if the property is `undefined` or `null`; a `TypeError` if it is anything else but a function.
    pub fn get_method(&mut self, value: Value, key: Key) -> JsResult<Option<Gc<Object>>> {
        let method = self.get_value(value, key)?;
        if method.is_nullish() { Ok(None) } else { self.expect_callable(method).map(Some) }
    }

    /// `object[index]`
    #[inline(always)]
    pub fn get_index(&mut self, object: Gc<Object>, index: u64) -> JsResult {
        object.dense_element(index as usize).map_or_else(|| self.get_other_index(object, index), Ok)
    }

    fn get_other_index(&mut self, object: Gc<Object>, index: u64) -> JsResult {
        match scalar::load(object, index as usize) {
            Some(value) => Ok(value),
            None => {
                let key = self.integer_key(index);
                self.get(object, key)
            }
        }
    }

    /// The `length` of an array-like.
    #[inline(always)]
    pub fn length_of(&mut self, object: Gc<Object>) -> JsResult<u64> {
        match object.as_array() {
            Some(array) => Ok(array.len() as u64),
            None => self.other_length(object),
        }
    }

    fn other_length(&mut self, object: Gc<Object>) -> JsResult<u64> {
        self.get(object, self.names.length).and_then(|length| self.to_length(length))
    }

    /// Reads a name if that needs no call, so that a fast path can check what it would have found.
    #[inline]
    pub fn peek(&mut self, object: Gc<Object>, key: Key) -> Option<Value> {
        let entry = self
            .load_cache
            .find(object.shape_id(), key)
            .copied()
            .or_else(|| self.plan_shared_load(object.into(), key))?;
        // SAFETY: the entry was found by the receiver's shape.
        Some(unsafe { entry.load(object.into()) }).filter(|value| !value.is_hole())
    }

    /// The getter that reading a name would call, if that is what it would do.
    pub fn peek_getter(&mut self, object: Gc<Object>, key: Key) -> Option<Value> {
        let entry = self
            .load_cache
            .find(object.shape_id(), key)
            .copied()
            .or_else(|| self.plan_shared_load(object.into(), key))?;
        // SAFETY: the entry was found by the object's shape.
        (entry.action == surmise_feedback::Action::Accessor)
            .then(|| Accessor::in_slot(unsafe { entry.holder() }.unwrap_or(object).slot(entry.slot)).getter)
    }

    pub(crate) fn plan_shared_load(&mut self, start: Value, key: Key) -> Option<surmise_feedback::Entry> {
        let shape = self.settled_shape(start, key);
        let entry = self.plan_load(shape, key)?;
        // Each realm has its own prototypes for the same primitives.
        if !shape.is_primitive() || !self.single_realm.has_fired() {
            self.load_cache.insert(key, entry);
        }
        Some(entry)
    }

    #[inline(always)]
    pub(crate) fn load(&mut self, start: Value, key: Key, receiver: Value) -> JsResult {
        match self.load_cache.find(ShapeId::of(start), key) {
            Some(&entry) => self.run_load(&entry, start, receiver),
            None => self.load_missed(start, key, receiver),
        }
    }

    fn load_missed(&mut self, start: Value, key: Key, receiver: Value) -> JsResult {
        let object = start.as_object();
        if key.is_private() {
            let found = object.and_then(|object| self.ordinary_own_property(object, key));
            self.plan_shared_load(start, key);
            return found.ok_or_else(|| self.missing_private(key, "read", "from"))?.read(self, receiver);
        }
        if let Some(length) = self.natural_length(start, key) {
            return Ok(length);
        }
        // A hash map would only fill the cache with its keys.
        let is_map =
            object.is_some_and(|object| object.kind() == Kind::Object && self.shape_of(object).is_dictionary());
        if key.as_index().is_none()
            && !is_map
            && let Some(entry) = self.plan_shared_load(start, key)
        {
            return self.run_load(&entry, start, receiver);
        }
        if let Some((string, index)) = start.as_string().zip(key.as_index())
            && let Some(unit) = string.read(self)?.get(index as usize)
        {
            return Ok(self.unit_string(unit).into());
        }
        match object.or_else(|| self.primitive_prototype(ShapeId::of(start))) {
            Some(object) if object.kind().is_exotic() => exotic::methods(object).get(self, object, key, receiver),
            Some(object) => self.ordinary_get(object, key, receiver),
            None => {
                Err(self.type_error(format!("Cannot read properties of {} (reading '{key}')", self.describe(start))))
            }
        }
    }

    fn missing_private(&mut self, key: Key, verb: &str, preposition: &str) -> Thrown {
        self.type_error(format!(
            "Cannot {verb} private member {key} {preposition} an object whose class did not declare it"
        ))
    }

    /// Assigns, and throws if that is refused.
    #[inline]
    pub fn set(&mut self, object: Gc<Object>, key: Key, value: Value) -> JsResult<()> {
        self.store(object.into(), key, value, StoreMode::Strict)
    }

    /// Like [`set`](Self::set).
    #[inline]
    pub fn set_index(&mut self, object: Gc<Object>, index: u64, value: Value) -> JsResult<()> {
        let key = self.integer_key(index);
        self.set(object, key, value)
    }

    /// Creates an enumerable, writable, configurable data property, and throws if that is refused.
    #[inline]
    pub fn create_data_property(&mut self, object: Gc<Object>, key: Key, value: Value) -> JsResult<()> {
        self.store(object.into(), key, value, StoreMode::Define)
    }

    /// Defines a property, or throws a `TypeError` if that is refused.
    pub fn define_or_throw(&mut self, object: Gc<Object>, key: Key, descriptor: Descriptor) -> JsResult<()> {
        if self.define_own_property(object, key, descriptor)? {
            Ok(())
        } else {
            Err(self.refused_store(object.into(), key, StoreMode::Define))
        }
    }

    /// Deletes a property, or throws a `TypeError` if that is refused.
    pub fn delete_or_throw(&mut self, object: Gc<Object>, key: Key) -> JsResult<()> {
        if self.delete_property(object, key)? {
            Ok(())
        } else {
            Err(self.type_error(format!("Cannot delete property '{key}' of {}", self.describe(object.into()))))
        }
    }

    /// Writes a property of any value.
    #[inline]
    pub fn store(&mut self, target: Value, key: Key, value: Value, mode: StoreMode) -> JsResult<()> {
        let accepted = match key.as_index() {
            Some(index)
                if target.as_object().is_some_and(|object| self.try_store_element(object, index, value, mode)) =>
            {
                true
            }
            Some(_) => self.store_uncached(target, key, value, mode)?,
            None => self.store_name(target, key, value, mode)?,
        };
        self.check_stored(accepted, target, key, mode)
    }

    #[inline(always)]
    pub(crate) fn check_stored(&mut self, accepted: bool, target: Value, key: Key, mode: StoreMode) -> JsResult<()> {
        if accepted || mode == StoreMode::Sloppy { Ok(()) } else { Err(self.refused_store(target, key, mode)) }
    }

    /// Stores a dense or typed element, if nothing could stand in the way.
    #[inline]
    pub fn try_store_element(&mut self, object: Gc<Object>, index: u32, value: Value, mode: StoreMode) -> bool {
        if object.dense_element(index as usize).is_some() {
            let kind = object.indexing();
            if kind == Indexing::Frozen || (kind == Indexing::Sealed && mode.defines()) {
                return false;
            }
            object.set_dense_element(self, index as usize, value);
        } else if object.can_stay_dense(index) && (mode.defines() || self.inherits_no_elements(object)) {
            object.add_element(self, index, value, Attributes::DEFAULT);
        } else {
            return scalar::store(object, index as usize, value);
        }
        true
    }

    /// Whether the object's holes read as `undefined` and can be filled without more ado.
    #[inline(always)]
    pub fn inherits_no_elements(&self, object: Gc<Object>) -> bool {
        !self.prototypes_lack_elements.has_fired() || self.chain_lacks_elements(object)
    }

    fn chain_lacks_elements(&self, object: Gc<Object>) -> bool {
        let chain = std::iter::successors(Some(object), |&member| self.shape_of(member).prototype());
        chain.skip(1).all(|prototype| self.has_only_names(prototype))
    }

    #[inline]
    fn store_name(&mut self, target: Value, key: Key, value: Value, mode: StoreMode) -> JsResult<bool> {
        let cache = if mode.defines() { &self.define_cache } else { &self.store_cache };
        match cache.find(ShapeId::of(target), key).copied().and_then(|entry| self.run_store(&entry, target, value)) {
            Some(result) => result,
            None => self.store_name_missed(target, key, value, mode),
        }
    }

    fn store_name_missed(&mut self, target: Value, key: Key, value: Value, mode: StoreMode) -> JsResult<bool> {
        let is_record = |shape: Gc<Boxed<Shape>>| {
            shape.can_share_addition(key, false) || (!shape.is_dictionary() && shape.lookup(key).is_some())
        };
        let is_map = target.as_object().is_some_and(|object| !is_record(self.shape_of(object)));
        if !is_map && let Some(entry) = self.plan_store(ShapeId::of(target), key, value, mode) {
            if mode.defines() { &mut self.define_cache } else { &mut self.store_cache }.insert(key, entry);
            return self.run_store(&entry, target, value).expect("planned for this value");
        }
        self.store_uncached(target, key, value, mode)
    }

    pub(crate) fn store_uncached(&mut self, target: Value, key: Key, value: Value, mode: StoreMode) -> JsResult<bool> {
        if key.is_private() {
            return self.store_private(target, key, value, mode).map(|()| true);
        }
        let Some(object) = target.as_object() else {
            if target.is_nullish() {
                return Err(
                    self.type_error(format!("Cannot set properties of {} (setting '{key}')", self.describe(target)))
                );
            }
            let wrapper = self.to_object(target)?;
            return self.set_for(wrapper, key, value, target);
        };
        if mode.defines() {
            return Ok(self.try_add_name(object, key, value)
                || self.define_own_property(object, key, Descriptor::data(value, Attributes::DEFAULT))?);
        }
        if !object.kind().is_exotic()
            && let Some(property) =
                self.own_slot(object, key).filter(|property| property.attributes.contains(Attributes::WRITABLE))
        {
            self.overwrite_property(object, property, value);
            return Ok(true);
        }
        self.set_for(object, key, value, target)
    }

    fn store_private(&mut self, target: Value, key: Key, value: Value, mode: StoreMode) -> JsResult<()> {
        match target.as_object().map(|object| (object, self.lookup(object, key))) {
            Some((_, Some(_))) if mode.defines() => {
                return Err(self.type_error(format!("Cannot initialize {key} twice on the same object")));
            }
            Some((object, None)) if mode.defines() => {
                self.put_own(object, key, OwnProperty::data(value, Attributes::DEFAULT))
            }
            Some((object, Some(property))) => self.overwrite_property(object, property, value),
            _ => return Err(self.missing_private(key, "write", "to")),
        }
        Ok(())
    }

    #[cold]
    fn refused_store(&mut self, target: Value, key: Key, mode: StoreMode) -> Thrown {
        let shown = self.describe(target);
        let Some(object) = target.as_object() else {
            return self.type_error(format!("Cannot create property '{key}' on {shown}"));
        };
        let is_proxy = matches!(object.kind(), Kind::Proxy | Kind::CallableProxy);
        let message = match self.ordinary_own_property(object, key) {
            _ if is_proxy => format!("A proxy's trap refused property '{key}'"),
            None if !self.shape_of(object).is_extensible() => {
                format!("Cannot add property {key}, object is not extensible")
            }
            _ if mode.defines() => format!("Cannot redefine property: {key}"),
            _ if key.as_index().is_none() && self.peek_getter(object, key).is_some() => {
                format!("Cannot set property {key} of {shown} which has only a getter")
            }
            _ => format!("Cannot assign to read only property '{key}' of object '{shown}'"),
        };
        self.type_error(message)
    }
}
