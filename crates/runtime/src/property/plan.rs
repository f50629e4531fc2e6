//! Decides what a cache entry for a shape and a name does. Interpreter, built-ins and optimizer all ask here.

use surmise_feedback::{Action, Entry};

use crate::*;

/// Whether shapes tell the truth about this name on objects of this kind.
fn is_transparent(vm: &Vm, kind: Kind, key: Key) -> bool {
    match kind {
        Kind::Proxy | Kind::CallableProxy | Kind::Namespace => key.is_private(),
        // A name that might spell a number is an element.
        Kind::TypedArray => !key
            .as_string()
            .and_then(|name| name.flat_units()?.get(0))
            .is_some_and(|first| matches!(first as u8, b'0'..=b'9' | b'-' | b'I' | b'N')),
        Kind::Array => key != vm.names.length,
        _ => true,
    }
}

impl Vm {
    /// Finds `key` in the chain from `start`. The outer `None` means that a cache could not know.
    fn find_inherited(&mut self, start: Option<Gc<Object>>, key: Key) -> Option<Option<(Gc<Object>, Property)>> {
        /// Watching a chain cannot be interrupted.
        const LONGEST_CHAIN: usize = 4096;
        let (mut member, mut found, mut depths) = (start, None, 0..LONGEST_CHAIN);
        while let Some(object) = member.filter(|&object| found.is_none() || !self.shape_of(object).is_chain_watched()) {
            depths.next()?;
            // Watching makes each member a dictionary.
            self.reify(object);
            if found.is_none() {
                is_transparent(self, object.kind(), key).then_some(())?;
                found = self.own_slot(object, key).map(|property| (object, property));
            }
            member = self.shape_of(object).prototype();
        }
        Some(found)
    }

    fn inherited_entry(
        &mut self,
        shape: ShapeId,
        start: Option<Gc<Object>>,
        found: Option<(Gc<Object>, Property)>,
    ) -> Entry {
        let entry = match found {
            None => Entry::new(shape, Action::Absent, Slot::inline(0)),
            Some((holder, property)) if property.attributes.contains(Attributes::ACCESSOR) => {
                Entry::new(shape, Action::Accessor, property.slot).held_by(holder)
            }
            Some((holder, property)) => Entry::new(shape, Action::LoadInherited, property.slot).held_by(holder),
        };
        entry.through(self, start)
    }

    /// Makes whatever is lazy about the name on the value itself, which may change its shape.
    #[inline]
    pub(crate) fn settled_shape(&mut self, value: Value, key: Key) -> ShapeId {
        value.as_object().inspect(|&object| _ = self.own_slot(object, key));
        ShapeId::of(value)
    }

    /// How to read a name from any value of a shape. `None` if that cannot be cached.
    pub fn plan_load(&mut self, id: ShapeId, key: Key) -> Option<Entry> {
        let length = |action| Some(Entry::new(id, action, Slot::inline(0)));
        if id.is_primitive() {
            if id == ShapeId::STRING && key == self.names.length {
                return length(Action::StringLength);
            }
            let start = Some(self.primitive_prototype(id).filter(|_| !key.is_private())?);
            return self.find_inherited(start, key).map(|found| self.inherited_entry(id, start, found));
        }
        let shape = self.shape(id);
        if !is_transparent(self, shape.object_kind(), key) {
            return length(Action::ArrayLength)
                .filter(|_| shape.object_kind() == Kind::Array && shape.allow_caching(true));
        }
        if let Some(property) = shape.lookup(key) {
            let action =
                if property.attributes.contains(Attributes::ACCESSOR) { Action::Accessor } else { Action::Load };
            let cacheable = !property.attributes.contains(Attributes::LAZY) && shape.allow_caching(true);
            return cacheable.then(|| Entry::new(id, action, property.slot));
        }
        if key.is_private() || (self.is_function_property(key) && self.is_lazy_shape(shape)) {
            return None;
        }
        let found = self.find_inherited(shape.prototype(), key)?;
        shape.allow_caching(false).then(|| self.inherited_entry(id, shape.prototype(), found))
    }

    /// How to write `value` under a name of any object of a shape. The field is widened to admit it.
    pub fn plan_store(&mut self, id: ShapeId, key: Key, value: Value, mode: StoreMode) -> Option<Entry> {
        let shape = (!id.is_primitive())
            .then(|| self.shape(id))
            .filter(|shape| is_transparent(self, shape.object_kind(), key))?;
        if let Some(property) = shape.lookup(key) {
            let wanted = if mode.defines() {
                property.attributes == Attributes::DEFAULT && !key.is_private()
            } else {
                property.attributes.intersects(Attributes::WRITABLE | Attributes::ACCESSOR)
            };
            if !wanted || property.attributes.contains(Attributes::LAZY) || !shape.allow_caching(true) {
                return None;
            }
            if property.attributes.contains(Attributes::ACCESSOR) {
                return Some(Entry::new(id, Action::Accessor, property.slot));
            }
            shape.note_overwrite(property, value);
            return Some(Entry::new(id, Action::Replace, property.slot).accepting(shape.representation(property)));
        }
        let lazy = self.is_function_property(key) && self.is_lazy_shape(shape);
        if lazy || (key.is_private() && !mode.defines()) {
            return None;
        }
        let found = if mode.defines() { None } else { self.find_inherited(shape.prototype(), key)? };
        if let Some((_, inherited)) =
            found.filter(|(_, inherited)| !inherited.attributes.contains(Attributes::WRITABLE))
        {
            let cacheable = inherited.attributes.contains(Attributes::ACCESSOR) && shape.allow_caching(false);
            return cacheable.then(|| self.inherited_entry(id, shape.prototype(), found));
        }
        if !shape.is_extensible() || !shape.can_share_addition(key, true) {
            return None;
        }
        let next = self.extend_shape(shape, key, Attributes::DEFAULT, value);
        let property = next.lookup(key)?;
        let entry =
            Entry::new(id, Action::Add, property.slot).accepting(next.representation(property)).leading_to(next.id());
        Some(if mode.defines() { entry } else { entry.through(self, shape.prototype()) })
    }

    /// Evaluates a load entry whose guard has held for `start`.
    #[inline(always)]
    pub(crate) fn run_load(&mut self, entry: &Entry, start: Value, receiver: Value) -> JsResult {
        // SAFETY: the caller has evaluated the guard.
        let value = unsafe { entry.load(start) };
        if value.is_hole() {
            OwnProperty::data(accessor_slot(entry, start), Attributes::ACCESSOR).read(self, receiver)
        } else {
            Ok(value)
        }
    }

    /// Evaluates a store entry whose guard has held. `None` if the entry is too narrow for the value.
    #[inline(always)]
    pub(crate) fn run_store(&mut self, entry: &Entry, receiver: Value, value: Value) -> Option<JsResult<bool>> {
        // SAFETY: the caller has evaluated the guard.
        if unsafe { entry.store(self, receiver, value) } {
            return Some(Ok(true));
        }
        (entry.action == Action::Accessor)
            .then(|| self.call_setter(Accessor::in_slot(accessor_slot(entry, receiver)), receiver, value))
    }

    /// Writes the first real value of a dictionary's property that was declared `undefined`, so that it can still
    /// count as constant. Returns whether the property was such.
    pub(crate) fn try_initialize(&mut self, object: Gc<Object>, property: Property, value: Value) -> bool {
        let first = object.slot(property.slot).is_undefined()
            && !value.is_undefined()
            && self.shape_of(object).is_untouched(property);
        if first {
            self.initialize_property(object, property, value);
        }
        first
    }
}

fn accessor_slot(entry: &Entry, start: Value) -> Value {
    // SAFETY: the caller has evaluated the guard of an accessor's entry.
    unsafe { entry.holder() }.or(start.as_object()).expect("an object has the accessor").slot(entry.slot)
}
