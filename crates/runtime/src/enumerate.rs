//! The keys of `for`-`in`.

use crate::*;

/// The state of one loop. Optimized code steps through it in line while the shape is unchanged.
pub struct Enumeration {
    pub object: Option<Gc<Object>>,
    /// Strings.
    pub keys: Gc<Values>,
    pub position: u32,
    /// While the object has this shape, none of the keys has been deleted.
    pub unchanged_shape: ShapeId,
}

impl Trace for Enumeration {
    fn trace(&self, visitor: &mut Visitor) {
        (self.object, self.keys).trace(visitor);
        visitor.mark_shape(self.unchanged_shape);
    }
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
            let Property { key, attributes, .. } = shape.property(position);
            if attributes.contains(Attributes::ENUMERABLE) && key.as_string().is_some() {
                names.push(self, key);
            }
        }
        let names = names.into_values(self);
        shape.edit(self).enumeration = Value::cell(names);
        Ok(names)
    }

    /// Whether all of the object's keys are names in its shape.
    #[inline(always)]
    pub fn has_only_names(&self, object: Gc<Object>) -> bool {
        object.indexing().is_dense() && object.dense_elements().is_empty()
    }

    /// Starts a `for`-`in` loop over any value.
    pub fn open_keys(&mut self, value: Value) -> JsResult {
        let object = if value.is_nullish() { None } else { Some(self.to_object(value)?) };
        let (keys, unchanged_shape) = match object {
            None => (self.new_values(0), ShapeId::NONE),
            Some(object) if self.has_only_names(object) && self.ancestor_with_keys(object)?.is_none() => {
                let shape = self.shape_of(object);
                (self.enumerable_names(shape)?, if shape.is_dictionary() { ShapeId::NONE } else { shape.id() })
            }
            Some(object) => (self.collect_keys(object)?, ShapeId::NONE),
        };
        Ok(Value::cell(self.new_boxed(Enumeration { object, keys, position: 0, unchanged_shape })))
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
    pub fn next_key(&mut self, keys: Value) -> JsResult<Option<Value>> {
        let state = keys.as_boxed::<Enumeration>().expect("made by `open_keys`");
        while let Some((object, &name)) = state.object.zip(state.keys.as_slice().get(state.position as usize)) {
            state.edit_untraced().position += 1;
            if object.shape_id() == state.unchanged_shape || self.still_has(object, state.keys, name)? {
                return Ok(Some(name));
            }
        }
        Ok(None)
    }

    fn still_has(&mut self, object: Gc<Object>, keys: Gc<Values>, name: Value) -> JsResult<bool> {
        // A dictionary drops its list when it changes.
        if self.shape_of(object).enumeration == Value::cell(keys) {
            return Ok(true);
        }
        let key = self.to_key(name)?;
        Ok(matches!(object.kind(), Kind::Proxy | Kind::CallableProxy) || self.has_property(object, key)?)
    }
}
