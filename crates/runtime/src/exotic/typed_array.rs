//! Typed arrays, for which every key that spells a number is an element or nothing.

use super::Methods;
use crate::*;

pub(super) struct TypedArrayMethods;

/// The view's length, or a `TypeError` if its buffer is detached or has become too short.
#[inline(always)]
pub fn checked_length(vm: &mut Vm, view: &View) -> JsResult<usize> {
    checked_span(vm, view).map(Span::len)
}

/// The view's elements, or the error of [`checked_length`].
#[inline(always)]
pub fn checked_span(vm: &mut Vm, view: &View) -> JsResult<Span> {
    Span::of(view).ok_or_else(|| {
        vm.type_error(if view.buffer.is_detached() {
            "Cannot use a view of a detached ArrayBuffer"
        } else {
            "Cannot use a view that is out of its ArrayBuffer's bounds"
        })
    })
}

/// An element, unless the index is out of range.
#[inline(always)]
pub fn get_element(store: &mut Store, view: &View, index: usize) -> Option<Value> {
    Span::of(view)?.get(store, index)
}

/// Converts the value, and then stores it if the index is still there.
#[inline]
pub fn set_element(vm: &mut Vm, view: Gc<Instance<View>>, index: usize, value: Value) -> JsResult<()> {
    let element = Element::from_value(vm, view.scalar, value)?;
    Span::of(&view).inspect(|span| span.set_element(index, element));
    Ok(())
}

fn view(object: Gc<Object>) -> Gc<Instance<View>> {
    object.as_instance().expect("a typed array")
}

fn has_element(object: Gc<Object>, index: usize) -> bool {
    view(object).current_length().is_some_and(|length| index < length)
}

/// The position that a key spells. A number that can be none gives one that no array has.
fn position(vm: &mut Vm, key: Key) -> Option<usize> {
    if let Some(index) = key.as_index() {
        return Some(index as usize);
    }
    const LONGEST_NUMBER: usize = 32;
    let units = key.as_string().filter(|name| name.len() <= LONGEST_NUMBER)?.units(vm);
    let number = numeric::parse_number(units);
    let canonical = units == Units::Latin1(ryu_js::Buffer::new().format(number).as_bytes());
    let is_whole = number > 0.0 && number.trunc() == number;
    (canonical || units == Units::Latin1(b"-0")).then_some(if is_whole { number as usize } else { usize::MAX })
}

impl Methods for TypedArrayMethods {
    fn prevent_extensions(&self, vm: &mut Vm, object: Gc<Object>) -> JsResult<bool> {
        let view = view(object);
        let may_gain_elements =
            view.tracks_length || (view.buffer.max_byte_length.is_some() && view.buffer.shared.is_none());
        if !may_gain_elements {
            vm.ordinary_prevent_extensions(object);
        }
        Ok(!may_gain_elements)
    }

    fn get_own_property(&self, vm: &mut Vm, object: Gc<Object>, key: Key) -> JsResult<Option<OwnProperty>> {
        Ok(match position(vm, key) {
            Some(index) => {
                get_element(vm, &view(object), index).map(|value| OwnProperty::data(value, Attributes::DEFAULT))
            }
            None => vm.ordinary_own_property(object, key),
        })
    }

    fn define_own_property(&self, vm: &mut Vm, object: Gc<Object>, key: Key, descriptor: Descriptor) -> JsResult<bool> {
        let Some(index) = position(vm, key) else { return vm.ordinary_define(object, key, descriptor) };
        let flags = [descriptor.configurable, descriptor.enumerable, descriptor.writable];
        let allowed = has_element(object, index) && !descriptor.is_accessor() && !flags.contains(&Some(false));
        if allowed && let Some(value) = descriptor.value {
            set_element(vm, view(object), index, value)?;
        }
        Ok(allowed)
    }

    fn has_property(&self, vm: &mut Vm, object: Gc<Object>, key: Key) -> JsResult<bool> {
        position(vm, key).map_or_else(|| vm.ordinary_has(object, key), |index| Ok(has_element(object, index)))
    }

    fn get(&self, vm: &mut Vm, object: Gc<Object>, key: Key, receiver: Value) -> JsResult {
        match position(vm, key) {
            Some(index) => Ok(get_element(vm, &view(object), index).unwrap_or_default()),
            None => vm.ordinary_get(object, key, receiver),
        }
    }

    fn set(&self, vm: &mut Vm, object: Gc<Object>, key: Key, value: Value, receiver: Value) -> JsResult<bool> {
        match position(vm, key) {
            Some(index) if receiver == object.into() => set_element(vm, view(object), index, value).map(|()| true),
            Some(index) if !has_element(object, index) => Ok(true),
            Some(_) | None => vm.ordinary_set(object, key, value, receiver),
        }
    }

    fn delete(&self, vm: &mut Vm, object: Gc<Object>, key: Key) -> JsResult<bool> {
        Ok(position(vm, key).map_or_else(|| vm.ordinary_delete(object, key), |index| !has_element(object, index)))
    }

    fn own_keys(&self, vm: &mut Vm, object: Gc<Object>) -> JsResult<List<Key>> {
        let length = view(object).current_length().unwrap_or(0);
        if length > Array::MAX_DENSE {
            return Err(vm.range_error("Too many properties to enumerate"));
        }
        vm.keys_after_indices(object, length)
    }
}
