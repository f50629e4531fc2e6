//! Objects whose internal methods are not the ordinary ones.

pub mod mapped_arguments;
pub mod namespace;
pub mod proxy;
mod string;
pub mod typed_array;

use crate::*;

/// The internal methods. Each default is the ordinary behaviour, on top of `get_own_property`. Private names never
/// come here.
pub trait Methods {
    /// `[[GetPrototypeOf]]`
    fn get_prototype(&self, vm: &mut Vm, object: Gc<Object>) -> JsResult<Option<Gc<Object>>> {
        Ok(vm.shape_of(object).prototype())
    }

    /// `[[SetPrototypeOf]]`, which tells whether it was allowed.
    fn set_prototype(&self, vm: &mut Vm, object: Gc<Object>, prototype: Option<Gc<Object>>) -> JsResult<bool> {
        vm.ordinary_set_prototype(object, prototype)
    }

    /// `[[IsExtensible]]`
    fn is_extensible(&self, vm: &mut Vm, object: Gc<Object>) -> JsResult<bool> {
        Ok(vm.shape_of(object).is_extensible())
    }

    /// `[[PreventExtensions]]`, which tells whether it was allowed.
    fn prevent_extensions(&self, vm: &mut Vm, object: Gc<Object>) -> JsResult<bool> {
        if vm.shape_of(object).is_extensible() {
            vm.make_sparse_if_room(object)?;
        }
        vm.ordinary_prevent_extensions(object);
        Ok(true)
    }

    /// `[[GetOwnProperty]]`
    fn get_own_property(&self, vm: &mut Vm, object: Gc<Object>, key: Key) -> JsResult<Option<OwnProperty>> {
        Ok(vm.ordinary_own_property(object, key))
    }

    /// `[[DefineOwnProperty]]`, which tells whether it was allowed.
    fn define_own_property(&self, vm: &mut Vm, object: Gc<Object>, key: Key, descriptor: Descriptor) -> JsResult<bool> {
        vm.ordinary_define(object, key, descriptor)
    }

    /// `[[HasProperty]]`
    fn has_property(&self, vm: &mut Vm, object: Gc<Object>, key: Key) -> JsResult<bool> {
        vm.ordinary_has(object, key)
    }

    /// `[[Get]]`
    fn get(&self, vm: &mut Vm, object: Gc<Object>, key: Key, receiver: Value) -> JsResult {
        vm.ordinary_get(object, key, receiver)
    }

    /// `[[Set]]`, which tells whether it was allowed.
    fn set(&self, vm: &mut Vm, object: Gc<Object>, key: Key, value: Value, receiver: Value) -> JsResult<bool> {
        vm.ordinary_set(object, key, value, receiver)
    }

    /// `[[Delete]]`, which tells whether it was allowed.
    fn delete(&self, vm: &mut Vm, object: Gc<Object>, key: Key) -> JsResult<bool> {
        Ok(vm.ordinary_delete(object, key))
    }

    /// `[[OwnPropertyKeys]]`
    fn own_keys(&self, vm: &mut Vm, object: Gc<Object>) -> JsResult<List<Key>> {
        vm.ordinary_own_keys(object)
    }
}

struct Ordinary;

impl Methods for Ordinary {}

/// Caches assume that only proxies and namespaces treat a name specially, and typed arrays one that spells a number.
#[inline]
pub fn methods(object: Gc<Object>) -> &'static dyn Methods {
    match object.kind() {
        Kind::StringObject => &string::StringMethods,
        Kind::MappedArguments => &mapped_arguments::MappedArgumentsMethods,
        Kind::TypedArray => &typed_array::TypedArrayMethods,
        Kind::Namespace => &namespace::NamespaceMethods,
        Kind::Proxy | Kind::CallableProxy => &proxy::ProxyMethods,
        _ => &Ordinary,
    }
}
