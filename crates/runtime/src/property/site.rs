//! Accesses that have an inline cache: everything but their fastest paths, for both tiers.

use surmise_events::{CacheState, Event, Topic};
use surmise_feedback::{Entry, KeyedFlags, KeyedSite, PropertySite};

use crate::*;

/// With this many properties, an object that gets yet another computed key is taken for a hash map.
const MAX_COMPUTED_KEYS: usize = 24;

impl Vm {
    /// Reads a name if a cache knows how and no call is needed. Gives the hole otherwise.
    #[inline(always)]
    pub fn load_cached(&self, site: &mut PropertySite, object: Value, key: Key) -> Value {
        let shape = ShapeId::of(object);
        let entry = if site.is_megamorphic() {
            self.load_cache.find(shape, key).inspect(|entry| site.note_shared(entry))
        } else {
            site.find(shape)
        };
        // SAFETY: the entry was found by the receiver's shape.
        entry.map_or(Value::HOLE, |entry| unsafe { entry.load(object) })
    }

    /// Reads `key` from `start`, for a getter that receives `receiver`.
    #[inline]
    pub fn load_named(&mut self, site: &mut PropertySite, start: Value, key: Key, receiver: Value) -> JsResult {
        if site.is_megamorphic() {
            return self.load(start, key, receiver);
        }
        if let Some(entry) = site.find(ShapeId::of(start)) {
            return self.run_load(entry, start, receiver);
        }
        match self.learn_load(site, start, key) {
            Some(entry) => self.run_load(&entry, start, receiver),
            None => self.load(start, key, receiver),
        }
    }

    #[cold]
    fn learn_load(&mut self, site: &mut PropertySite, start: Value, key: Key) -> Option<Entry> {
        // Functions that are asked only once are not worth making properties for.
        let is_one_of_many = site.entries().next().is_some() && self.natural_length(start, key).is_some();
        let entry = if is_one_of_many {
            None
        } else {
            let shape = self.settled_shape(start, key);
            self.plan_load(shape, key)
        };
        self.learn(site, key, entry)
    }

    /// Stores a property, and fills the site's cache.
    #[inline]
    pub fn store_named(
        &mut self,
        site: &mut PropertySite,
        target: Value,
        key: Key,
        value: Value,
        mode: StoreMode,
    ) -> JsResult<()> {
        if site.is_megamorphic() {
            self.store_cache.find(ShapeId::of(target), key).inspect(|entry| site.note_shared(entry));
            return self.store(target, key, value, mode);
        }
        let accepted = match site.find(ShapeId::of(target)).and_then(|entry| self.run_store(entry, target, value)) {
            Some(result) => result?,
            None => self.learn_store(site, target, key, value, mode)?,
        };
        self.check_stored(accepted, target, key, mode)
    }

    #[cold]
    fn learn_store(
        &mut self,
        site: &mut PropertySite,
        target: Value,
        key: Key,
        value: Value,
        mode: StoreMode,
    ) -> JsResult<bool> {
        if let Some(object) = target.as_object() {
            let own = self
                .own_slot(object, key)
                .filter(|own| own.attributes == Attributes::DEFAULT && !object.kind().is_exotic() && !key.is_private());
            if own.is_some_and(|own| self.try_initialize(object, own, value)) {
                return Ok(true);
            }
        }
        let entry = self.plan_store(ShapeId::of(target), key, value, mode);
        match self.learn(site, key, entry) {
            Some(entry) => self.run_store(&entry, target, value).expect("planned for this value"),
            None => self.store_uncached(target, key, value, mode),
        }
    }

    /// The prototype of a home object or a class.
    pub fn load_prototype(&mut self, site: &mut PropertySite, object: Gc<Object>) -> Value {
        let shape = self.shape_of(object);
        if !site.is_megamorphic() && site.find(shape.id()).is_none() {
            let entry = shape
                .allow_caching(false)
                .then(|| Entry::new(shape.id(), surmise_feedback::Action::Shape, Slot::inline(0)));
            self.learn(site, self.names.prototype, entry);
        }
        shape.prototype().map_or(Value::NULL, Value::from)
    }

    fn learn(&mut self, site: &mut PropertySite, key: Key, entry: Option<Entry>) -> Option<Entry> {
        let from = site.state();
        self.note_miss(site, entry.map(|entry| entry.shape));
        match entry {
            Some(entry) => site.record(self, entry, self.max_polymorphism),
            None => site.give_up(),
        }
        self.report_cache(from, site.state(), &key);
        entry
    }

    #[inline]
    fn report_cache(&mut self, from: CacheState, to: CacheState, key: &dyn std::fmt::Display) {
        if from != to {
            self.emit(Topic::Caches, |vm| {
                let Position { context, pc } = vm.running();
                Event::Cache { site: context.locate(pc), key: key.to_string().into(), from, to }
            });
        }
    }

    /// Converts a computed key, and records what kind of access this is. The flag says whether `site.named` applies.
    #[inline(always)]
    fn classify(&mut self, site: &mut KeyedSite, target: Value, key: Value) -> JsResult<(Key, bool)> {
        match Key::of_name(key) {
            Some(name) if site.flags.contains(KeyedFlags::MANY_NAMES) => Ok((name, false)),
            Some(name) if site.key == name => Ok((name, true)),
            _ => self.classify_anew(site, target, key),
        }
    }

    fn classify_anew(&mut self, site: &mut KeyedSite, target: Value, key: Value) -> JsResult<(Key, bool)> {
        if target.is_nullish() && key.is_object() {
            site.flags |= KeyedFlags::GENERIC;
            return Err(self.type_error(format!("Cannot access properties of {}", self.describe(target))));
        }
        let converted = self.to_key(key)?;
        let from = site.state();
        let mut named = false;
        match (converted.as_index(), target.as_cell()) {
            (Some(index), Some(cell)) if key.is_number() && i32::try_from(index).is_ok() => {
                site.note_indexing(cell.indexing());
                site.flags
                    .set(KeyedFlags::DOUBLE_INDEX, site.flags.contains(KeyedFlags::DOUBLE_INDEX) || !key.is_int());
                site.flags |= miss_flags(target, index as usize);
            }
            (None, _) if key.is_cell() && !key.is_object() => {
                if !site.flags.intersects(KeyedFlags::ONE_NAME | KeyedFlags::MANY_NAMES) {
                    let owner = self.running().context;
                    self.barrier(owner);
                }
                named = site.note_name(converted);
            }
            _ => site.flags |= KeyedFlags::GENERIC,
        }
        self.report_cache(from, site.state(), &"[computed key]");
        Ok((converted, named))
    }

    /// `target[key]`
    pub fn load_keyed(&mut self, site: &mut KeyedSite, target: Value, key: Value) -> JsResult {
        match self.map_entry(site, target, key) {
            Some((map, _, Some(property))) => return Ok(map.slot(property.slot)),
            Some((map, key, None)) => {
                let Some(parent) = self.shape_of(map).prototype() else { return Ok(Value::UNDEFINED) };
                return if parent.kind().is_exotic() {
                    self.get_for(parent, key, target)
                } else {
                    self.ordinary_get(parent, key, target)
                };
            }
            None => {}
        }
        if let Some(element) = indirect_element(site, target, key)
            .and_then(|(view, index)| exotic::typed_array::get_element(self, &view, index))
        {
            return Ok(element);
        }
        let (key, named) = self.classify(site, target, key)?;
        if named {
            return self.load_named(&mut site.named, target, key, target);
        }
        let value = match key.as_index().zip(target.as_object()) {
            Some((index, object)) => {
                object.dense_element(index as usize).or_else(|| scalar::load(object, index as usize))
            }
            None => None,
        };
        match value {
            Some(value) => {
                site.note_element(target, value);
                Ok(value)
            }
            None => self.load(target, key, target),
        }
    }

    /// A hash map, a key which is already interned, and the plain data property for it or else none at all.
    #[inline(always)]
    fn map_entry(
        &self,
        site: &mut KeyedSite,
        target: Value,
        key: Value,
    ) -> Option<(Gc<Object>, Key, Option<Property>)> {
        let object = target.as_object().filter(|object| site.has_many_names() && object.kind() == Kind::Object)?;
        let shape = Some(self.shape_of(object)).filter(|shape| shape.is_dictionary())?;
        site.flags |= KeyedFlags::HASH_MAP;
        let key = Key::of_name(key).filter(|key| !key.is_private())?;
        let found = shape.lookup(key);
        found.is_none_or(|property| property.attributes == Attributes::DEFAULT).then_some((object, key, found))
    }

    /// `target[key] = value`
    pub fn store_keyed(
        &mut self,
        site: &mut KeyedSite,
        target: Value,
        key: Value,
        value: Value,
        mode: StoreMode,
    ) -> JsResult<()> {
        if let Some((map, _, Some(property))) = self.map_entry(site, target, key).filter(|_| !mode.defines()) {
            self.overwrite_property(map, property, value);
            return Ok(());
        }
        if let Some((view, index)) = indirect_element(site, target, key).filter(|_| !mode.defines()) {
            return exotic::typed_array::set_element(self, view, index, value);
        }
        let (key, named) = self.classify(site, target, key)?;
        if named {
            return self.store_named(&mut site.named, target, key, value, mode);
        }
        let Some(object) = target.as_object() else { return self.store(target, key, value, mode) };
        if key.as_index().is_some() {
            site.values |= Types::of(value);
            self.store(target, key, value, mode)?;
            site.note_indexing(object.indexing());
            return Ok(());
        }
        let shape = self.shape_of(object);
        let outgrown = shape.slot_count() >= MAX_COMPUTED_KEYS && !shape.is_dictionary();
        if outgrown && shape.transition(key, Attributes::DEFAULT).is_none() && shape.lookup(key).is_none() {
            self.reify(object);
            self.make_dictionary(object);
        }
        self.store(target, key, value, mode)
    }

    /// `key in target`
    pub fn has_at_site(&mut self, site: &mut KeyedSite, key: Value, target: Value) -> JsResult<bool> {
        let Some(object) = target.as_object() else {
            site.flags |= KeyedFlags::GENERIC;
            return self.has_keyed(key, target);
        };
        let (key, named) = self.classify(site, target, key)?;
        let entry = if named && !site.named.is_megamorphic() {
            site.named.find(object.shape_id()).copied().or_else(|| self.learn_load(&mut site.named, target, key))
        } else {
            // A hash map would only fill the cache with its keys.
            let is_record = |vm: &Vm| key.as_index().is_none() && !vm.shape_of(object).is_dictionary();
            let cached = self.load_cache.find(object.shape_id(), key).copied();
            cached.or_else(|| is_record(self).then(|| self.plan_shared_load(target, key))?)
        };
        match entry {
            Some(entry) => Ok(entry.action != surmise_feedback::Action::Absent),
            None => self.has_property(object, key),
        }
    }
}

/// An index into a typed array that has no direct access, at a site that has nothing more to learn from it.
#[inline(always)]
fn indirect_element(site: &KeyedSite, target: Value, key: Value) -> Option<(Gc<Instance<View>>, usize)> {
    let is_indirect = |object: &Gc<Object>| object.kind() == Kind::TypedArray && object.indexing().scalar().is_none();
    let object = target.as_object().filter(|object| site.flags.contains(KeyedFlags::GENERIC) && is_indirect(object))?;
    Some((object.as_instance()?, usize::try_from(key.as_int()?).ok()?))
}

/// What is unusual about an index into `target`.
fn miss_flags(target: Value, index: usize) -> KeyedFlags {
    let (inside, present) = match target.unpack() {
        Unpacked::String(string) => (index < string.len(), true),
        Unpacked::Object(object) if object.indexing().is_readable() => {
            (index < object.dense_elements().len(), object.dense_element(index).is_some())
        }
        Unpacked::Object(object) if object.indexing().scalar().is_some() => {
            (scalar::load(object, index).is_some(), true)
        }
        _ => return KeyedFlags::GENERIC,
    };
    match (inside, present) {
        (false, _) => KeyedFlags::OUT_OF_BOUNDS,
        (true, false) => KeyedFlags::HOLE,
        (true, true) => KeyedFlags::empty(),
    }
}
