//! The common cases of small operations, which optimized code calls with its values in registers. It records no
//! position for them, and keeps all that it knows of objects.

use crate::*;

/// Takes `this` and two arguments, and gives the hole, having done nothing, to decline. It may allocate a little,
/// but must not collect, throw, run JavaScript, fire a watchpoint or depend on the current realm.
pub type ShortcutFn = extern "C" fn(&mut Vm, Value, Value, Value) -> Value;

/// Declared beside a built-in that looks at no more than two arguments, and treats missing ones as `undefined`.
#[derive(Clone, Copy, Debug)]
pub struct Shortcut {
    /// What optimized code calls.
    pub call: ShortcutFn,
    /// The types of its results.
    pub gives: Types,
    /// Ordinary programs make it decline, so that must not cost a deoptimization.
    pub declines_often: bool,
    /// It changes the payload of `this`.
    pub changes: bool,
}

impl Shortcut {
    /// A shortcut whose results have these types.
    pub const fn new(call: ShortcutFn, gives: Types) -> Shortcut {
        Shortcut { call, gives, declines_often: false, changes: false }
    }

    /// See [`declines_often`](Self::declines_often).
    pub const fn often_declining(self) -> Shortcut {
        Shortcut { declines_often: true, ..self }
    }

    /// See [`changes`](Self::changes).
    pub const fn changing(self) -> Shortcut {
        Shortcut { changes: true, ..self.often_declining() }
    }
}

/// `this.hasOwnProperty(key)`
pub const HAS_OWN: Shortcut = Shortcut::new(has_own, Types::BOOLEAN).often_declining();
/// Gives `true` if a key that a `for`-`in` loop has listed is plainly still `in this`.
pub const STILL_HAS: Shortcut = Shortcut::new(still_has, Types::BOOLEAN).often_declining();
/// `key in this`, for a private name.
pub const HAS_PRIVATE: Shortcut = Shortcut::new(has_private, Types::BOOLEAN);
/// The [`slots`](Enumeration::slots) of a `for`-`in` loop over `this`, if its shape lists the keys.
pub const LISTED_SLOTS: Shortcut = Shortcut::new(listed_slots, Types::ANY).often_declining();
/// Gives `this` if it is a dense array without holes.
pub const FULL_ARRAY: Shortcut = Shortcut::new(full_array, Types::OBJECT).often_declining();
/// `Number(value)`
pub const TO_NUMBER: Shortcut = Shortcut::new(to_number, Types::NUMBER).often_declining();

extern "C" fn has_own(vm: &mut Vm, this: Value, key: Value, _: Value) -> Value {
    let answer = || {
        let object = this.as_object()?;
        match key.as_int().and_then(|index| usize::try_from(index).ok()) {
            Some(index) => object.indexing().is_readable().then(|| object.dense_element(index).is_some()),
            None if object.kind() == Kind::Object => Some(vm.lookup(object, Key::of_name(key)?).is_some()),
            None => None,
        }
    };
    answer().map_or(Value::HOLE, Value::bool)
}

extern "C" fn still_has(vm: &mut Vm, this: Value, key: Value, _: Value) -> Value {
    let has = || {
        let (object, key) = (this.as_object()?, key.as_string().filter(|key| key.len() <= Watch::PIECE)?);
        match key.flat_units()?.to_index() {
            Some(index) => object.dense_element(index as usize),
            None => vm.plain_value(this, Key::of_name(key.into())?).filter(|value| !value.is_undefined()),
        }
    };
    if has().is_some() { Value::TRUE } else { Value::HOLE }
}

extern "C" fn has_private(vm: &mut Vm, this: Value, key: Value, _: Value) -> Value {
    this.as_object().zip(Key::of_name(key)).map_or(Value::HOLE, |(object, key)| vm.lookup(object, key).is_some().into())
}

extern "C" fn listed_slots(vm: &mut Vm, this: Value, _: Value, _: Value) -> Value {
    this.as_object().and_then(|object| vm.listed_slots(object)).map_or(Value::HOLE, Value::cell)
}

extern "C" fn full_array(_: &mut Vm, this: Value, _: Value, _: Value) -> Value {
    let is_short = this.as_array().is_some_and(|array| array.len() <= Vm::MAX_ARGUMENTS);
    if is_short && (Iter { iterator: this, cursor: Value::int(0) }).plain_rest().is_some() { this } else { Value::HOLE }
}

extern "C" fn to_number(vm: &mut Vm, _: Value, value: Value, _: Value) -> Value {
    let number = match value.unpack() {
        Unpacked::Number(_) => return value,
        Unpacked::String(text) if text.len() <= Watch::PIECE => Some(numeric::parse_number(text.units(vm))),
        Unpacked::BigInt(bigint) => {
            bigint.short().and_then(|short| i64::try_from(short.to_i128()?).ok()).map(|whole| whole as f64)
        }
        Unpacked::Boolean(flag) => Some(u8::from(flag).into()),
        Unpacked::String(_) | Unpacked::Undefined | Unpacked::Null | Unpacked::Symbol(_) | Unpacked::Object(_) => None,
    };
    number.map_or(Value::HOLE, Value::number)
}

impl Vm {
    /// Looks a key up in a table, for a shortcut. Declines a string that would take long.
    #[inline(always)]
    pub fn quick_probe(&mut self, key: Value) -> Option<Probe> {
        if key.as_string().is_some_and(|text| text.len() > Watch::PIECE) { None } else { Some(Probe::new(self, key)) }
    }
}
