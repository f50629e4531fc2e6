//! Objects and their properties.

use surmise_runtime::{Gc, Key, List, Object as RawObject, OwnProperty, Vm};

use crate::convert::{Writer, read, write};
use crate::error::{Catch, Step};
use crate::{Engine, Error, FromJs, Function, IntoArguments, IntoJs, Result, Value};

handle! {
    /// Any object. A key is anything that converts: a string, an index or a symbol.
    Object(Value), |raw| raw.is_object(), "an object"
}

impl Engine {
    /// `{}`
    pub fn object(&self) -> Result<Object> {
        self.enter(|vm| {
            let object = vm.new_object();
            read(vm, object.into())
        })
    }
}

impl Object {
    /// The engine that it belongs to.
    pub fn engine(&self) -> &Engine {
        self.owner()
    }

    #[inline(always)]
    pub(crate) fn open<T>(&self, body: impl FnOnce(&mut Vm, Gc<RawObject>) -> Result<T>) -> Result<T> {
        self.enter(|vm, raw| body(vm, raw.as_object().expect("it was tested")))
    }

    #[inline(always)]
    fn at<T>(&self, key: impl IntoJs, body: impl FnOnce(&mut Vm, Gc<RawObject>, Key) -> Result<T>) -> Result<T> {
        self.open(|vm, object| {
            let key = key.write_key(Writer(vm))?;
            body(vm, object, key)
        })
    }

    /// `object[key]`
    pub fn get<T: FromJs>(&self, key: impl IntoJs) -> Result<T> {
        self.at(key, |vm, object, key| {
            let value = vm.get(object, key).catch(vm)?;
            read(vm, value).map_err(|error| error.within_key(key))
        })
    }

    /// `object[key] = value`, as strict code does it.
    pub fn set(&self, key: impl IntoJs, value: impl IntoJs) -> Result<()> {
        self.at(key, |vm, object, key| {
            let value = write(vm, value)?;
            vm.set(object, key, value).catch(vm)
        })
    }

    /// `key in object`
    pub fn has(&self, key: impl IntoJs) -> Result<bool> {
        self.at(key, |vm, object, key| vm.has_property(object, key).catch(vm))
    }

    /// `delete object[key]`, as strict code does it.
    pub fn delete(&self, key: impl IntoJs) -> Result<()> {
        self.at(key, |vm, object, key| vm.delete_or_throw(object, key).catch(vm))
    }

    /// `Object.keys(object)`
    pub fn keys(&self) -> Result<Vec<String>> {
        self.open(|vm, object| Ok(enumerable_keys(vm, object)?.iter().map(Key::to_string).collect()))
    }

    /// `object[key](...arguments)`
    pub fn call_method<T: FromJs>(&self, key: impl IntoJs, arguments: impl IntoArguments) -> Result<T> {
        self.at(key, |vm, object, key| {
            let result = arguments.pass(Writer(vm), |vm, arguments| vm.invoke(object, key, arguments))?;
            read(vm, result)
        })
    }

    /// `object instanceof constructor`
    pub fn is_instance_of(&self, constructor: &Function) -> Result<bool> {
        self.enter(|vm, raw| {
            let constructor = constructor.raw(vm)?;
            vm.instance_of(raw, constructor).catch(vm)
        })
    }
}

/// The keys that `Object.keys` lists.
pub(crate) fn enumerable_keys(vm: &mut Vm, object: Gc<RawObject>) -> Result<List<Key>> {
    let mut keys = List::new();
    for &key in vm.own_keys(object).catch(vm)?.iter().filter(|key| key.as_symbol().is_none()) {
        vm.poll().catch(vm)?;
        if vm.get_own_property(object, key).catch(vm)?.is_some_and(OwnProperty::is_enumerable) {
            keys.push(vm, key);
        }
    }
    Ok(keys)
}

impl Error {
    #[cold]
    pub(crate) fn within_key(self, key: Key) -> Error {
        match key.as_index() {
            Some(index) => self.within(Step::Index(index as usize)),
            None => self.within(Step::Name(&key.to_string())),
        }
    }
}
