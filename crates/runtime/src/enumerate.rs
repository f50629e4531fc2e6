//! The keys of `for`-`in`.

use crate::*;

/// The state of one loop. Optimized code steps through it in line while the object's shape lists the keys.
#[repr(C)]
pub struct Enumeration {
    /// What is being enumerated.
    pub object: Option<Gc<Object>>,
    /// Strings.
    pub keys: Gc<Values>,
    /// Where each key's value is, in any object whose shape [lists](Shape::enumeration) these very keys.
    pub slots: Option<Gc<Values>>,
    /// How many keys have been passed.
    pub position: Value,
}

trace_fields!(Enumeration { object, keys, slots });

pub(crate) fn is_listed(property: &Property) -> bool {
    property.attributes.contains(Attributes::ENUMERABLE) && property.key.as_string().is_some()
}

/// For a shape's list of names.
#[inline(always)]
fn is_empty_list(names: Value) -> bool {
    // SAFETY: nothing else is stored there.
    unsafe { names.assume::<Values>() }.is_empty()
}

impl Vm {
    /// The enumerable string keys among a shape's named properties, in order. The shape must not have indices.
    #[inline(always)]
    pub fn enumerable_names(&mut self, shape: Gc<Boxed<Shape>>) -> JsResult<Gc<Values>> {
        // SAFETY: nothing else is stored there.
        if shape.enumeration.is_hole() { self.list_names(shape) } else { Ok(unsafe { shape.enumeration.assume() }) }
    }

    fn list_names(&mut self, shape: Gc<Boxed<Shape>>) -> JsResult<Gc<Values>> {
        let mut names = List::with_capacity(self, shape.slot_count());
        for position in 0..shape.slot_count() {
            self.pass(|watch| watch.check_at(position))?;
            let property = shape.property(position);
            if is_listed(&property) {
                names.push(self, property.key);
            }
        }
        let names = names.into_values(self);
        shape.edit(self).enumeration = Value::cell(names);
        Ok(names)
    }

    /// Whether all of the object's keys are names in its shape.
    #[inline(always)]
    pub fn has_only_names(&self, object: Gc<Object>) -> bool {
        if object.indexing() == Indexing::Sparse {
            // An object that cannot be extended counts as sparse, even without elements. Only a dictionary has any.
            return !self.shape_of(object).is_dictionary();
        }
        object.indexing().is_readable() && object.dense_elements().is_empty()
    }

    /// Starts a `for`-`in` loop over any value.
    pub fn open_keys(&mut self, value: Value) -> JsResult {
        let object = if value.is_nullish() { None } else { Some(self.to_object(value)?) };
        let (keys, slots) = match object {
            None => (self.new_values(0), None),
            Some(object) if self.has_only_names(object) && self.ancestor_with_keys(object)?.is_none() => {
                let shape = self.shape_of(object);
                let keys = self.enumerable_names(shape)?;
                (keys, Some(self.enumerable_slots(shape, keys.len())?))
            }
            Some(object) => (self.plain_keys(object, true)?.map_or_else(|| self.collect_keys(object), Ok)?, None),
        };
        Ok(Value::cell(self.new_boxed(Enumeration { object, keys, slots, position: Value::int(0) })))
    }

    /// An [`Enumeration`]'s `slots`, if the object's shape is already known to list all of its keys.
    #[inline(always)]
    pub(crate) fn listed_slots(&self, object: Gc<Object>) -> Option<Gc<Values>> {
        const MAX_DEPTH: usize = 8;
        let mut shape = self.shape_of(object);
        let slots = ShapeNotes::known_slots(shape).filter(|_| self.has_only_names(object))?;
        for _ in 0..MAX_DEPTH {
            let Some(prototype) = shape.prototype() else { return Some(slots) };
            shape = self.shape_of(prototype);
            if !self.has_only_names(prototype) || !is_empty_list(shape.enumeration.present()?) {
                break;
            }
        }
        None
    }

    /// The nearest prototype that may have something to enumerate.
    fn ancestor_with_keys(&mut self, mut object: Gc<Object>) -> JsResult<Option<Gc<Object>>> {
        while let Some(prototype) = self.shape_of(object).prototype() {
            if !self.has_only_names(prototype) || !self.enumerable_names(self.shape_of(prototype))?.is_empty() {
                return Ok(Some(prototype));
            }
            object = prototype;
            self.pass(Watch::check)?;
        }
        Ok(None)
    }

    /// The enumerable keys of an object and perhaps of its prototypes, if they are few and their shapes tell them.
    pub fn plain_keys(&mut self, object: Gc<Object>, inherited: bool) -> JsResult<Option<Gc<Values>>> {
        const MAX_DEPTH: usize = 8;
        let (mut chain, mut depth) = ([object; MAX_DEPTH], 1);
        while let Some(prototype) = self.shape_of(chain[depth - 1]).prototype().filter(|_| inherited) {
            if depth == MAX_DEPTH || !self.has_only_names(prototype) {
                return Ok(None);
            }
            (chain[depth], depth) = (prototype, depth + 1);
        }
        let (chain, elements) = (&chain[..depth], object.dense_elements());
        let count = elements.len() + chain.iter().map(|&member| self.shape_of(member).slot_count()).sum::<usize>();
        // An array's `length` and a function's unmade properties hide keys too.
        let hides_more = |member: &Gc<Object>| member.kind() != Kind::Object;
        let last =
            chain.iter().rposition(|&member| !self.shape_of(member).enumeration.present().is_some_and(is_empty_list));
        if count > Watch::PIECE
            || !(object.indexing().is_readable() || self.has_only_names(object))
            || chain[..last.unwrap_or(0)].iter().any(hides_more)
        {
            return Ok(None);
        }
        let mut keys = List::with_capacity(self, count);
        for index in (0..elements.len()).filter(|&index| !elements[index].is_hole()) {
            let key = self.to_string(index.into())?;
            keys.push(self, Value::from(key));
        }
        for (depth, &member) in chain.iter().enumerate() {
            for &name in self.enumerable_names(self.shape_of(member))?.as_slice() {
                let key = Key::of_name(name).expect("shapes list names");
                if chain[..depth].iter().all(|&heir| self.lookup(heir, key).is_none()) {
                    keys.push(self, name);
                }
            }
        }
        Ok(Some(keys.into_values(self)))
    }

    fn collect_keys(&mut self, object: Gc<Object>) -> JsResult<Gc<Values>> {
        let (mut seen, mut listed) = (KeySet::default(), List::new());
        let (mut member, mut contributor) = (Some(object), Some(object));
        while let Some(object) = member {
            if contributor.is_none_or(|contributor| contributor == object) {
                contributor = self.ancestor_with_keys(object)?;
            }
            let is_last = !object.kind().is_exotic() && contributor.is_none();
            for &key in self.own_keys(object)?.iter() {
                self.poll()?;
                if key.as_symbol().is_some() {
                    continue;
                }
                let Some(property) = self.get_own_property(object, key)? else { continue };
                if if is_last { seen.contains(self, key) } else { !seen.insert(self, key)? } {
                    continue;
                }
                if property.is_enumerable() {
                    let name = key.to_value(self);
                    listed.push(self, name);
                }
            }
            self.poll()?;
            member = if is_last { None } else { self.get_prototype(object)? };
        }
        Ok(listed.into_values(self))
    }

    /// The next key that the object still has.
    #[inline(always)]
    pub fn next_key(&mut self, keys: Value, context: Gc<Boxed<Context>>) -> JsResult<Option<Value>> {
        let state = keys.as_boxed::<Enumeration>().expect("made by `open_keys`");
        let mut position = state.position.as_int().expect("a list is not that long") as usize;
        while let Some((object, &name)) = state.object.zip(state.keys.as_slice().get(position)) {
            position += 1;
            state.edit_untraced().position = position.into();
            // A dictionary drops its list when it changes.
            if self.shape_of(object).enumeration == Value::cell(state.keys) {
                return Ok(Some(name));
            }
            context.edit_untraced().has_unlisted_keys = true;
            if self.still_has(object, name)? {
                return Ok(Some(name));
            }
        }
        Ok(None)
    }

    fn still_has(&mut self, object: Gc<Object>, name: Value) -> JsResult<bool> {
        let key = self.to_key(name)?;
        Ok(matches!(object.kind(), Kind::Proxy | Kind::CallableProxy) || self.has_property(object, key)?)
    }
}
