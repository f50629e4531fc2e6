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
        && let Some(source) = source.as_object()
        && let Some(clone) = vm.clone_plain(source)?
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

fn copy(vm: &mut Vm, target: Gc<Object>, source: Value, excluded: &[Key]) -> JsResult<()> {
    if source.is_nullish() {
        return Ok(());
    }
    let source = vm.to_object(source)?;
    vm.for_each_entry(
        source,
        |key| !excluded.contains(&key),
        |vm, key, value| vm.create_data_property(target, key, value),
    )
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
