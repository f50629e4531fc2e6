//! The parts of object literals, object patterns and tagged templates that have no instruction.

use super::{nothing, object, site};
use crate::*;

pub(super) fn delete(vm: &mut Vm, args: &[Value]) -> JsResult {
    let (target, key) = (vm.to_object(args[0])?, vm.to_key(args[1])?);
    if args[2].is_truthy() {
        vm.delete_or_throw(target, key).map(|()| Value::TRUE)
    } else {
        vm.delete_property(target, key).map(Value::from)
    }
}

pub(super) fn set_literal_prototype(vm: &mut Vm, args: &[Value]) -> JsResult {
    if args[1].is_object() || args[1].is_null() {
        vm.replace_prototype(object(args[0]), args[1].as_object());
    }
    Ok(Value::UNDEFINED)
}

pub(super) fn copy_properties(vm: &mut Vm, args: &[Value]) -> JsResult {
    copy(vm, object(args[0]), args[1], &[]).map(nothing)
}

pub(super) fn rest(vm: &mut Vm, args: &[Value]) -> JsResult {
    if let [source] = *args
        && let Some(clone) = source.as_object().and_then(|source| clone_plain(vm, source))
    {
        return Ok(clone.into());
    }
    let mut excluded = List::with_capacity(vm, args.len() - 1);
    for &key in &args[1..] {
        let key = vm.to_key(key)?;
        excluded.push(vm, key);
    }
    let target = vm.new_object();
    copy(vm, target, args[0], &excluded)?;
    Ok(target.into())
}

/// The object's shape, if that lists all its keys and reading them can run no code.
fn data_shape(vm: &Vm, object: Gc<Object>) -> Option<Gc<Boxed<Shape>>> {
    let shape = vm.shape_of(object);
    let is_plain =
        |property: Property| property.attributes == Attributes::DEFAULT && property.key.as_string().is_some();
    (object.kind() == Kind::Object
        && vm.has_only_names(object)
        && !shape.is_dictionary()
        && shape.properties().all(is_plain))
    .then_some(shape)
}

/// A copy that shares the shape of the original, if a literal could have made that.
fn clone_plain(vm: &mut Vm, source: Gc<Object>) -> Option<Gc<Object>> {
    let prototype = vm.realm.existing(Standard::ObjectPrototype);
    data_shape(vm, source).filter(|shape| shape.prototype() == prototype && shape.is_extensible())?;
    Some(vm.duplicate(source))
}

fn copy(vm: &mut Vm, target: Gc<Object>, source: Value, excluded: &[Key]) -> JsResult<()> {
    if source.is_nullish() {
        return Ok(());
    }
    let source = vm.to_object(source)?;
    if let Some(shape) = data_shape(vm, source) {
        let mut wanted = shape.properties().filter(|property| !excluded.contains(&property.key));
        return wanted
            .try_for_each(|property| vm.create_data_property(target, property.key, source.slot(property.slot)));
    }
    for &key in vm.own_keys(source)?.iter().filter(|key| !excluded.contains(key)) {
        vm.poll()?;
        if vm.get_own_property(source, key)?.is_some_and(OwnProperty::is_enumerable) {
            let value = vm.get(source, key)?;
            vm.create_data_property(target, key, value)?;
        }
    }
    Ok(())
}

pub(super) fn template_object(vm: &mut Vm, args: &[Value]) -> JsResult {
    let (code, index) = (vm.running().context.code, site(args[0]));
    let cache = code.body().template_objects;
    if cache.get(index).is_hole() {
        let site = &code.body().function.template_sites[index];
        let raw: Vec<Value> = site.raw.iter().map(|text| vm.intern_text(text).into()).collect();
        let cooked =
            site.cooked.iter().map(|text| text.as_ref().map_or(Value::UNDEFINED, |text| vm.intern_text(text).into()));
        let cooked: Vec<Value> = cooked.collect();
        let (raw, strings, key) = (vm.new_array(&raw), vm.new_array(&cooked), vm.key("raw"));
        vm.add_property(strings.object(), key, raw.into(), Attributes::empty());
        for array in [raw, strings] {
            vm.restrict(array.object(), Attributes::WRITABLE | Attributes::CONFIGURABLE);
            array.freeze_length(vm);
        }
        cache.set(vm, index, strings.into());
    }
    Ok(cache.get(index))
}
