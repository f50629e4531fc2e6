//! String objects, whose characters are properties.

use super::Methods;
use crate::*;

pub(super) struct StringMethods;

fn wrapped(object: Gc<Object>) -> Gc<Str> {
    **object.as_instance::<Gc<Str>>().expect("a string object")
}

fn character(vm: &mut Vm, object: Gc<Object>, key: Key) -> Option<OwnProperty> {
    let unit = wrapped(object).units(vm).get(key.as_index()? as usize)?;
    Some(OwnProperty::data(vm.unit_string(unit).into(), Attributes::ENUMERABLE))
}

impl Methods for StringMethods {
    fn get_own_property(&self, vm: &mut Vm, object: Gc<Object>, key: Key) -> JsResult<Option<OwnProperty>> {
        Ok(character(vm, object, key).or_else(|| vm.ordinary_own_property(object, key)))
    }

    fn define_own_property(&self, vm: &mut Vm, object: Gc<Object>, key: Key, descriptor: Descriptor) -> JsResult<bool> {
        match character(vm, object, key) {
            None => vm.ordinary_define(object, key, descriptor),
            current => Ok(descriptor.is_allowed(vm, current, false)),
        }
    }

    fn delete(&self, vm: &mut Vm, object: Gc<Object>, key: Key) -> JsResult<bool> {
        Ok(character(vm, object, key).is_none() && vm.ordinary_delete(object, key))
    }

    fn own_keys(&self, vm: &mut Vm, object: Gc<Object>) -> JsResult<List<Key>> {
        vm.keys_after_indices(object, wrapped(object).len())
    }
}
