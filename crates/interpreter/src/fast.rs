//! Operations that need no frame. Each gives `None`, or the hole, and has done nothing, if the slow path must run.

use std::cmp::Ordering;

use surmise_bytecode::Comparison;
use surmise_feedback::{Action, Entry, KeyedSite, Operands, PropertySite};
use surmise_runtime::*;

#[inline(always)]
fn ints(a: Value, b: Value) -> Option<(i32, i32)> {
    (a.bits() & b.bits() >= Value::INT_TAG).then_some((a.bits() as i32, b.bits() as i32))
}

#[inline(always)]
pub fn binary(op: BinaryOp, a: Value, b: Value, seen: &mut Operands) -> Option<Value> {
    let ints = ints(a, b);
    if let Some(result) = ints.and_then(|(a, b)| op.on_ints(a, b)) {
        seen.note(Types::INT);
        return Some(Value::int(result));
    }
    let number = op.on_numbers(a.as_number()?, b.as_number()?);
    let result = if matches!(op, BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul) {
        // SAFETY: both operands were values.
        unsafe { Value::computed_double(number) }
    } else {
        Value::number(number)
    };
    seen.note(if ints.is_some() { Types::INT } else { Types::NUMBER });
    seen.note_result(result);
    Some(result)
}

#[inline(never)]
pub fn concat(vm: &mut Vm, a: Value, b: Value, seen: &mut Operands) -> Option<Value> {
    let joined = vm.try_concat(a.as_string()?, b.as_string()?)?;
    seen.note(Types::STRING);
    Some(joined.into())
}

#[inline(always)]
pub fn unary(op: UnaryOp, value: Value, seen: &mut Operands) -> Option<Value> {
    match op {
        UnaryOp::Negate => binary(BinaryOp::Mul, value, Value::int(-1), seen),
        UnaryOp::BitNot => binary(BinaryOp::BitXor, value, Value::int(-1), seen),
        UnaryOp::Increment => binary(BinaryOp::Add, value, Value::int(1), seen),
        UnaryOp::Decrement => binary(BinaryOp::Sub, value, Value::int(1), seen),
        UnaryOp::ToNumber | UnaryOp::ToNumeric => binary(BinaryOp::Sub, value, Value::int(0), seen),
    }
}

#[inline(always)]
pub fn compare(op: Comparison, a: Value, b: Value, seen: &mut Operands) -> Option<bool> {
    if let Some((a, b)) = ints(a, b) {
        seen.note(Types::INT);
        return Some(op.holds(a, b));
    }
    if let Some((a, b)) = a.as_number().zip(b.as_number()) {
        seen.note(Types::NUMBER);
        return Some(op.holds(a, b));
    }
    match op {
        Comparison::Equal | Comparison::StrictEqual => equal(op == Comparison::StrictEqual, a, b, seen),
        Comparison::NotEqual | Comparison::StrictNotEqual => {
            equal(op == Comparison::StrictNotEqual, a, b, seen).map(|equal| !equal)
        }
        Comparison::Less | Comparison::LessEqual | Comparison::Greater | Comparison::GreaterEqual => {
            order_strings(a, b, seen).map(|order| op.holds(order, Ordering::Equal))
        }
    }
}

#[inline(never)]
fn order_strings(a: Value, b: Value, seen: &mut Operands) -> Option<Ordering> {
    let order = a.as_string().filter(|a| a.len() <= Watch::PIECE)?.flat_units()?.cmp(&b.as_string()?.flat_units()?);
    seen.note(Types::STRING);
    Some(order)
}

/// For operands that are not both numbers.
#[inline(always)]
fn equal(strict: bool, a: Value, b: Value, seen: &mut Operands) -> Option<bool> {
    let (left, right) = (Types::of(a), Types::of(b));
    seen.note(left | right);
    if a == b {
        Some(true)
    } else if let Some((a, b)) = a.as_string().zip(b.as_string()) {
        let is_same = || Some(a.flat_units().filter(|a| a.len() <= Watch::PIECE)? == b.flat_units()?);
        Some(!(a.is_atom() && b.is_atom()) && a.len() == b.len() && is_same()?)
    } else if left == right {
        (left != Types::BIGINT).then_some(!strict && left == Types::NULLISH)
    } else {
        (strict || (left | right).contains(Types::NULLISH)).then_some(false)
    }
}

/// The site's first entry, if it is for this value's shape.
#[inline(always)]
fn first_entry(site: &PropertySite, value: Value) -> Option<&Entry> {
    (value.as_cell()?.word.get() == site.first.shape.0).then_some(&site.first)
}

#[inline(always)]
pub fn load_named(vm: &Vm, site: &mut PropertySite, object: Value, key: impl FnOnce() -> Key) -> Value {
    match first_entry(site, object) {
        // SAFETY: only objects have slots.
        Some(entry) if entry.action == Action::Load => unsafe { object.assume::<Object>() }.slot(entry.slot),
        // SAFETY: the entry was found by the receiver's shape.
        Some(entry) if entry.chain_holds() => unsafe { entry.load(object) },
        _ => load_polymorphic(vm, site, object, key()),
    }
}

#[inline(never)]
fn load_polymorphic(vm: &Vm, site: &mut PropertySite, object: Value, key: Key) -> Value {
    vm.load_cached(site, object, key)
}

#[inline(always)]
pub fn store_named(vm: &mut Vm, site: &mut PropertySite, object: Value, value: Value) -> Option<()> {
    match first_entry(site, object) {
        // SAFETY: the entry was found by the receiver's shape.
        Some(entry) => (entry.chain_holds() && unsafe { entry.store(vm, object, value) }).then_some(()),
        None => store_polymorphic(vm, site, object, value),
    }
}

#[inline(never)]
fn store_polymorphic(vm: &mut Vm, site: &mut PropertySite, object: Value, value: Value) -> Option<()> {
    // SAFETY: the entry was found by the receiver's shape.
    unsafe { site.find(ShapeId::of(object))?.store(vm, object, value) }.then_some(())
}

#[inline(always)]
fn known_receiver(site: &KeyedSite, target: Value) -> Option<Gc<Object>> {
    target.as_object().filter(|object| site.knows(object.indexing()))
}

#[inline(always)]
pub fn load_keyed(vm: &Vm, site: &mut KeyedSite, target: Value, key: Value) -> Option<Value> {
    let Some(index) = key.as_int() else {
        let value = (site.key.bits() == key.bits()).then(|| load_polymorphic(vm, &mut site.named, target, site.key))?;
        return (!value.is_hole()).then_some(value);
    };
    let (object, index) = (known_receiver(site, target)?, index as isize as usize);
    let value = match object.dense_element(index) {
        Some(value) => value,
        None => scalar::load(object, index).inspect(|&value| site.note_element(target, value))?,
    };
    Some(value)
}

#[inline(always)]
pub fn has_element(site: &mut KeyedSite, target: Value, key: Value) -> Option<Value> {
    let object = known_receiver(site, target)?;
    object.dense_element(key.as_int()? as isize as usize)?;
    Some(Value::TRUE)
}

#[inline(always)]
pub fn store_keyed(vm: &mut Vm, site: &mut KeyedSite, target: Value, key: Value, value: Value) -> Option<()> {
    let (object, index) = (known_receiver(site, target)?, key.as_int()? as isize as usize);
    if object.indexing().is_dense() && object.dense_element(index).is_some() {
        object.set_dense_element(vm, index, value);
    } else {
        scalar::store(object, index, value).then_some(())?;
    }
    site.values |= Types::of(value);
    Some(())
}
