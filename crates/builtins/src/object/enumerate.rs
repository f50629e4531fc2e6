//! The functions that go through an object's own properties.

use surmise_runtime::*;

pub(super) fn keys(vm: &mut Vm, args: &Args) -> JsResult {
    let object = vm.to_object(args.get(0))?;
    let names = match vm.complete_shape(object) {
        Some(shape) => Some(vm.enumerable_names(shape)?),
        None => vm.plain_keys(object, false)?,
    };
    if let Some(names) = names {
        let array_shape = vm.realm.array_shape;
        if names.len() > Watch::PIECE {
            return vm.new_long_array_of_kind(Indexing::Any, names.as_slice()).map(Value::from);
        }
        return Ok(vm.new_array_of_values(array_shape, Indexing::Any, names.as_slice()).into());
    }
    let keys = enumerable_keys(vm, object)?;
    names_array(vm, &keys, |_| true)
}

/// An object's own enumerable keys, without symbols.
pub(crate) fn enumerable_keys(vm: &mut Vm, object: Gc<Object>) -> JsResult<List<Key>> {
    let mut keys = List::new();
    for &key in vm.own_keys(object)?.iter() {
        vm.poll()?;
        if key.as_symbol().is_none() && vm.get_own_property(object, key)?.is_some_and(OwnProperty::is_enumerable) {
            keys.push(vm, key);
        }
    }
    Ok(keys)
}

fn names_array(vm: &mut Vm, keys: &[Key], is_wanted: fn(Key) -> bool) -> JsResult {
    let result = vm.new_array_with_capacity(keys.len());
    for &key in keys {
        vm.poll()?;
        if is_wanted(key) {
            let name = key.to_value(vm);
            result.push(vm, name);
        }
    }
    Ok(result.into())
}

pub(super) fn values(vm: &mut Vm, args: &Args) -> JsResult {
    list(vm, args.get(0), |_, _, value| value)
}

pub(super) fn entries(vm: &mut Vm, args: &Args) -> JsResult {
    list(vm, args.get(0), |vm, key, value| {
        let (name, shape) = (key.to_value(vm), vm.realm.array_shape);
        vm.new_array_of_values(shape, Indexing::Any, &[name, value]).into()
    })
}

fn list(vm: &mut Vm, source: Value, item: impl Fn(&mut Vm, Key, Value) -> Value) -> JsResult {
    let object = vm.to_object(source)?;
    let expected = vm.shape_of(object).slot_count();
    let result = vm.new_array_with_capacity(expected);
    vm.for_each_entry(
        object,
        |key| key.as_symbol().is_none(),
        |vm, key, value| {
            let item = item(vm, key, value);
            result.push(vm, item);
            Ok(())
        },
    )?;
    Ok(result.into())
}

pub(super) fn assign(vm: &mut Vm, args: &Args) -> JsResult {
    let target = vm.to_object(args.get(0))?;
    for &source in args.from(1).iter().filter(|source| !source.is_nullish()) {
        let source = vm.to_object(source)?;
        if !vm.assign_plain(target, source) {
            vm.for_each_entry(source, |_| true, |vm, key, value| vm.set(target, key, value))?;
        }
    }
    Ok(target.into())
}

pub(super) fn own_keys(vm: &mut Vm, args: &Args, is_wanted: fn(Key) -> bool) -> JsResult {
    let object = vm.to_object(args.get(0))?;
    let keys = vm.own_keys(object)?;
    names_array(vm, &keys, is_wanted)
}

pub(super) fn descriptors(vm: &mut Vm, args: &Args) -> JsResult {
    let object = vm.to_object(args.get(0))?;
    let result = vm.new_object();
    for &key in vm.own_keys(object)?.iter() {
        vm.poll()?;
        if let Some(property) = vm.get_own_property(object, key)? {
            let descriptor = property.to_object(vm);
            vm.create_data_property(result, key, descriptor.into())?;
        }
    }
    Ok(result.into())
}
