//! Module namespace objects, whose properties are a module's exports.

use hashbrown::HashMap;

use super::Methods;
use crate::module::ModuleCell;
use crate::module::resolve::Binding;
use crate::*;

struct Namespace {
    /// It reaches the module of every binding.
    module: ModuleCell,
    /// In the order of their code units.
    names: List<Key>,
    bindings: HashMap<Key, Binding>,
}

trace_fields!(Namespace { module, names });

pub(crate) fn create(vm: &mut Vm, module: ModuleCell, bindings: HashMap<Key, Binding>) -> Gc<Object> {
    let mut sorted: Vec<Key> = bindings.keys().copied().collect();
    sorted.sort_by_cached_key(|name| name.to_value(vm).as_string().map(|name| name.units(vm)));
    let names = List::from_slice(vm, &sorted);
    let object = vm.new_instance_of_kind(Kind::Namespace, None, Namespace { module, names, bindings }).object();
    let (key, tag) = (vm.symbols.to_string_tag, vm.atom("Module"));
    vm.add_property(object, key, tag.into(), Attributes::empty());
    vm.ordinary_prevent_extensions(object);
    object
}

fn payload(object: Gc<Object>) -> Gc<Instance<Namespace>> {
    object.as_instance().expect("a namespace object")
}

fn is_export(object: Gc<Object>, key: Key) -> bool {
    payload(object).bindings.contains_key(&key)
}

pub(super) struct NamespaceMethods;

impl Methods for NamespaceMethods {
    fn get_own_property(&self, vm: &mut Vm, object: Gc<Object>, key: Key) -> JsResult<Option<OwnProperty>> {
        let Some(&binding) = payload(object).bindings.get(&key) else {
            return Ok(vm.ordinary_own_property(object, key));
        };
        let value = binding.read(vm)?;
        if value.is_hole() {
            return Err(vm.reference_error(format!("Cannot access '{key}' before initialization")));
        }
        Ok(Some(OwnProperty::data(value, Attributes::WRITABLE | Attributes::ENUMERABLE)))
    }

    fn define_own_property(&self, vm: &mut Vm, object: Gc<Object>, key: Key, descriptor: Descriptor) -> JsResult<bool> {
        let Some(current) = self.get_own_property(vm, object, key)? else { return Ok(false) };
        Ok(descriptor.is_allowed(vm, Some(current), false)
            && descriptor.writable.is_none_or(|writable| writable == current.is_writable())
            && descriptor.value.is_none_or(|value| vm.same_value(value, current.slot)))
    }

    fn has_property(&self, vm: &mut Vm, object: Gc<Object>, key: Key) -> JsResult<bool> {
        Ok(is_export(object, key) || key == vm.symbols.to_string_tag)
    }

    fn set(&self, _: &mut Vm, _: Gc<Object>, _: Key, _: Value, _: Value) -> JsResult<bool> {
        Ok(false)
    }

    fn delete(&self, vm: &mut Vm, object: Gc<Object>, key: Key) -> JsResult<bool> {
        Ok(!self.has_property(vm, object, key)?)
    }

    fn own_keys(&self, vm: &mut Vm, object: Gc<Object>) -> JsResult<List<Key>> {
        let (mut keys, tag) = (List::from_slice(vm, &payload(object).names), vm.symbols.to_string_tag);
        keys.push(vm, tag);
        Ok(keys)
    }
}
