//! What the optimizer needs to do the work of built-ins and literals itself.

use surmise_bytecode::AllocSlot;
use surmise_runtime::*;

use crate::{Known, Snapshot, Subject};

/// The most properties that are copied in line.
const MAX_COPIED: usize = 16;

impl Snapshot<'_> {
    /// A small BigInt, as a constant.
    pub fn bigint(&mut self, value: i32) -> Known {
        let bigint = self.vm.new_short_bigint(i128::from(value));
        self.known(bigint.into())
    }

    /// The shape, the pattern and the realm of a regular expression literal's objects, once it has run.
    pub fn regexp_literal(&mut self, subject: Subject, slot: AllocSlot) -> Option<(ShapeId, [Known; 2])> {
        let (pattern, realm) = (subject.context().site(slot).cell.present()?, subject.context().realm);
        Some((self.pin_shape(realm.regexps.shape?), [self.known(pattern), self.known(Value::cell(realm))]))
    }

    /// The strings of a tagged template, once it has run.
    pub fn template_object(&mut self, subject: Subject, site: usize) -> Option<Known> {
        let strings = subject.context().code.body().template_objects.get(site).present()?;
        Some(self.known(strings))
    }

    /// Whether a `for`-`in` loop of the function has met a key that the object's shape did not list.
    pub fn has_unlisted_keys(&self, subject: Subject) -> bool {
        subject.context().has_unlisted_keys
    }

    fn shared_shape(&self, id: ShapeId) -> Option<Gc<Boxed<Shape>>> {
        (!id.is_primitive()).then(|| self.vm.shape(id)).filter(|shape| !shape.is_dictionary())
    }

    /// Whether the objects of a shape have a private name.
    pub fn has_own(&self, id: ShapeId, name: Known) -> Option<bool> {
        Some(self.shared_shape(id)?.lookup(Key::of_name(name.present()?)?).is_some())
    }

    /// The shape of what `bind` makes from a function of this shape, if it has its natural name.
    pub fn binding(&mut self, target: ShapeId) -> Option<ShapeId> {
        let target = self.shared_shape(target).filter(|&shape| self.vm.is_lazy_shape(shape))?;
        let shape = self.vm.root_shape(Kind::Bound, target.prototype(), InlineSlots::NONE);
        Some(self.pin_shape(shape))
    }

    /// The names that spreading takes from an object of this shape, if they are few and no getter runs.
    pub fn copied_names(&mut self, id: ShapeId) -> Option<Vec<Known>> {
        let shape = self.shared_shape(id).filter(|shape| shape.object_kind() == Kind::Object)?;
        (shape.slot_count() <= MAX_COPIED).then_some(())?;
        let copied = shape.properties().filter(|property| property.attributes.contains(Attributes::ENUMERABLE));
        let name = |property: Property| {
            let name = property.key.as_string().filter(|_| !property.attributes.contains(Attributes::ACCESSOR))?;
            Some(self.known(name.into()))
        };
        copied.map(name).collect()
    }

    /// The number of in-object slots, if a copy of an object has the same shape.
    pub fn clone_layout(&self, id: ShapeId) -> Option<u8> {
        self.shared_shape(id).filter(|&shape| self.vm.is_plain_record(shape)).map(|shape| shape.inline_slots())
    }

    /// The shape of `{}`, and its number of in-object slots.
    pub fn empty_object(&mut self) -> (ShapeId, u8) {
        let shape = self.vm.realm.object_shape;
        (self.pin_shape(shape), self.vm.shape(shape).inline_slots())
    }
}
