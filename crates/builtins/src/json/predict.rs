//! Guessing the keys and the shape of an object from earlier ones.
//!
//! A [`Trail`] is a hash of where an object stands and the keys that it has had so far. It names the key that came
//! next the last time, and at the end the shape. A guess is checked by comparing, which is cheaper than interning each
//! key and following each transition.

use std::cell::Cell;
use std::rc::Rc;

use surmise_runtime::*;

const LINE_BITS: u32 = 10;

#[derive(Clone, Copy, Default)]
pub(super) struct Trail(u64);

impl Trail {
    #[inline(always)]
    pub fn then(self, key: Key) -> Trail {
        Trail((self.0.rotate_left(23) ^ key.bits()).wrapping_mul(0x9E37_79B9_7F4A_7C15))
    }

    /// The start for objects that are found under `key`.
    #[inline(always)]
    pub fn under(key: Key) -> Trail {
        Trail(1).then(key)
    }

    #[inline(always)]
    fn line(self) -> usize {
        (self.0 >> (u64::BITS - LINE_BITS)) as usize
    }
}

struct Lines {
    /// Only names that were written without escapes.
    keys: [Cell<Key>; 1 << LINE_BITS],
    shapes: [Cell<ShapeId>; 1 << LINE_BITS],
}

/// An engine's guesses. They keep nothing alive, so every collection clears them.
#[derive(Clone)]
pub(super) struct Predictions(Rc<Lines>);

impl Default for Predictions {
    fn default() -> Predictions {
        Predictions(Rc::new(Lines {
            keys: [const { Cell::new(Key::NONE) }; _],
            shapes: [const { Cell::new(ShapeId::NONE) }; _],
        }))
    }
}

impl Trace for Predictions {
    fn trace(&self, _: &mut Visitor) {}

    fn sweep(&mut self, _: &mut Visitor) {
        self.0.keys.iter().for_each(|key| key.set(Key::NONE));
        self.0.shapes.iter().for_each(|shape| shape.set(ShapeId::NONE));
    }
}

impl Predictions {
    #[inline(always)]
    pub fn key(&self, trail: Trail) -> &Cell<Key> {
        &self.0.keys[trail.line()]
    }

    /// A shape with exactly these keys that is ready for the values; none if the object should be built by hand.
    #[inline(always)]
    pub fn shape(&self, vm: &mut Vm, trail: Trail, keys: &[Key], values: &[Value]) -> Option<ShapeId> {
        let (line, prototype) = (&self.0.shapes[trail.line()], vm.standard(Standard::ObjectPrototype));
        if line.get() != ShapeId::NONE
            && let shape = vm.shape(line.get())
            && shape.prototype() == Some(prototype)
            && shape.slot_count() == keys.len()
            && shape.properties().zip(keys).all(|(property, &key)| property.key == key)
        {
            shape.admit_all(values);
        } else {
            line.set(find_shape(vm, prototype, keys, values)?);
        }
        Some(line.get())
    }
}

fn find_shape(vm: &mut Vm, prototype: Gc<Object>, keys: &[Key], values: &[Value]) -> Option<ShapeId> {
    let root = vm.root_shape(Kind::Object, Some(prototype), InlineSlots::for_literal(keys.len()));
    let mut shape = vm.shape(root);
    for (&key, &value) in keys.iter().zip(values) {
        let known = shape.transition(key, Attributes::DEFAULT).is_some();
        if key.as_index().is_some() || !(known || (shape.lookup(key).is_none() && shape.can_share_addition(key, false)))
        {
            return None;
        }
        shape = vm.extend_shape(shape, key, Attributes::DEFAULT, value);
    }
    Some(shape.id())
}
