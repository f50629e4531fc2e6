//! Values that the optimizer knows.

use surmise_bytecode::{EnvSlot, TypeName};
use surmise_runtime::*;

use crate::Snapshot;

/// A value, or an internal cell, that stays alive as long as the code does.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Known {
    bits: u64,
    types: Types,
}

impl Known {
    /// The mark of a gap or of an uninitialized binding.
    pub const HOLE: Known = Known { bits: Value::HOLE.bits(), types: Types::ANY };
    /// `undefined`
    pub const UNDEFINED: Known = Known { bits: Value::UNDEFINED.bits(), types: Types::NULLISH };

    /// A value that is no cell.
    pub fn immediate(value: Value) -> Known {
        assert!(value.is_hole() || !value.is_cell());
        Known { bits: value.bits(), types: if value.is_hole() { Types::ANY } else { Types::of(value) } }
    }

    /// As a boxed value.
    pub fn bits(self) -> u64 {
        self.bits
    }

    /// Its type.
    pub fn types(self) -> Types {
        self.types
    }

    /// The value itself, unless it is a cell.
    pub fn as_immediate(self) -> Option<Value> {
        Some(self.value()).filter(|value| !value.is_cell())
    }

    pub(crate) fn value(self) -> Value {
        // SAFETY: only a snapshot looks behind a pointer, and it has pinned the cell.
        unsafe { Value::from_bits(self.bits) }
    }

    /// The value, unless it is the hole.
    pub(crate) fn present(self) -> Option<Value> {
        Some(self.value()).filter(|value| !value.is_hole())
    }
}

impl std::fmt::Debug for Known {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.as_immediate() {
            Some(value) => value.fmt(f),
            None => write!(f, "{:#x}", self.bits),
        }
    }
}

/// A typed array whose elements stay where they are.
#[derive(Clone, Copy, Debug)]
pub struct TypedArray {
    /// The type of its elements.
    pub indexing: Indexing,
    /// The address of the first.
    pub data: usize,
    /// How many there are.
    pub length: i32,
}

impl Snapshot<'_> {
    /// Pins a value, so that code may refer to it.
    pub fn known(&mut self, value: Value) -> Known {
        if value.is_hole() || !value.is_cell() {
            return Known::immediate(value);
        }
        self.pins.values.push(value);
        Known { bits: value.bits(), types: Types::of(value) }
    }

    /// Whether a condition takes it for true.
    pub fn is_truthy(&self, value: Known) -> bool {
        value.present().is_some_and(Value::is_truthy)
    }

    /// What kind of cell it is, if it is one.
    pub fn kind(&self, value: Known) -> Option<Kind> {
        Some(value.present()?.as_cell()?.kind())
    }

    /// The shape that the value has at the moment.
    pub fn shape_now(&mut self, value: Known) -> Option<ShapeId> {
        value.present().map(|value| self.pin_shape(ShapeId::of(value)))
    }

    /// Its length, if it is a string.
    pub fn string_length(&self, value: Known) -> Option<i32> {
        Some(value.present()?.as_string()?.len() as i32)
    }

    /// The unit of a string that has exactly one.
    pub fn sole_unit(&self, value: Known) -> Option<u16> {
        value.present()?.as_string().filter(|string| string.len() == 1)?.flat_units()?.get(0)
    }

    /// Whether it is an interned string.
    pub fn is_atom(&self, value: Known) -> bool {
        value.present().and_then(Value::as_string).is_some_and(|string| string.is_atom())
    }

    /// The value as a key that is no index.
    pub fn name(&mut self, value: Known) -> Option<Known> {
        let value = value.present().filter(|value| value.is_string() || value.as_symbol().is_some())?;
        let key = self.vm.to_key(value).ok().filter(|key| key.as_index().is_none())?;
        let name = key.to_value(self.vm);
        Some(self.known(name))
    }

    /// The string that `typeof` gives.
    pub fn type_string(&mut self, name: TypeName) -> Known {
        let string = self.vm.type_string(name);
        self.known(string)
    }

    /// `""`
    pub fn empty_string(&mut self) -> Known {
        let string = self.vm.empty_string();
        self.known(string.into())
    }

    /// The realm's global object.
    pub fn global_this(&mut self) -> Known {
        self.known(self.vm.realm.global.into())
    }

    /// The shape of the realm's plain arrays.
    pub fn array_shape(&mut self) -> ShapeId {
        self.pin_shape(self.vm.realm.array_shape)
    }

    /// The environment that a closure has captured.
    pub fn closure_env(&mut self, closure: Known) -> Option<Known> {
        Closure::of(closure.present()?).map(|closure| self.known(closure.env))
    }

    /// The environment around another.
    pub fn env_parent(&mut self, env: Known) -> Option<Known> {
        Env::of(env.present()?).map(|env| self.known(env.parent()))
    }

    /// The final value of a constant variable, if it has got one.
    pub fn env_constant(&mut self, env: Known, slot: EnvSlot) -> Option<Known> {
        let value = Env::of(env.present()?)?.get(slot);
        (!value.is_hole() && !value.is_undefined()).then(|| self.known(value))
    }

    /// Assumes that no buffer is detached.
    pub fn typed_array(&mut self, value: Known) -> Option<TypedArray> {
        let view = value.present()?.as_instance::<View>().filter(|view| view.indexing().scalar().is_some())?;
        let array =
            TypedArray { indexing: view.indexing(), data: view.data as usize, length: view.length.try_into().ok()? };
        self.assume_attached().then_some(array)
    }

    /// The items of a list constant.
    pub fn list(&mut self, list: Known) -> Vec<Known> {
        let items = list.present().and_then(Env::of).map_or(&[][..], |list| list.values().as_slice());
        items.iter().map(|&item| self.known(item)).collect()
    }
}
