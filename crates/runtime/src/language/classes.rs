//! Classes, methods and `super`.

use super::{nothing, object};
use crate::*;

pub(super) fn new_prototype(vm: &mut Vm, args: &[Value]) -> JsResult {
    let heritage = args[0];
    let parent = if heritage.is_hole() {
        vm.standard(Standard::ObjectPrototype).into()
    } else if heritage.is_null() {
        Value::NULL
    } else if vm.is_constructor(heritage) {
        vm.get_value(heritage, vm.names.prototype)?
    } else {
        return Err(
            vm.type_error(format!("Class extends value {} is not a constructor or null", vm.describe(heritage)))
        );
    };
    if !parent.is_object() && !parent.is_null() {
        let shown = vm.describe(parent);
        return Err(vm.type_error(format!("Class extends value does not have valid prototype property {shown}")));
    }
    let prototype = vm.new_object_with_prototype(parent.as_object());
    // It will be one once it has instances, and this way its methods leave no trail of shapes.
    vm.make_dictionary(prototype);
    Ok(prototype.into())
}

pub(super) fn link(vm: &mut Vm, args: &[Value]) -> JsResult {
    let (constructor, prototype, heritage) = (object(args[0]), object(args[1]), args[2].or_undefined());
    let Names { prototype: prototype_key, constructor: constructor_key, .. } = vm.names;
    vm.put_own(constructor, prototype_key, OwnProperty::data(prototype.into(), Attributes::empty()));
    vm.add_property(prototype, constructor_key, constructor.into(), Attributes::HIDDEN);
    if heritage.is_object() {
        vm.replace_prototype(constructor, heritage.as_object());
    }
    Ok(Value::UNDEFINED)
}

fn define(vm: &mut Vm, args: &[Value], content: Descriptor) -> JsResult {
    let key = vm.to_key(args[1])?;
    let descriptor = Descriptor { enumerable: Some(args[3].is_truthy()), configurable: Some(true), ..content };
    vm.define_or_throw(object(args[0]), key, descriptor).map(nothing)
}

pub(super) fn define_method(vm: &mut Vm, args: &[Value]) -> JsResult {
    define(vm, args, Descriptor::data(args[2], Attributes::WRITABLE))
}

pub(super) fn define_getter(vm: &mut Vm, args: &[Value]) -> JsResult {
    define(vm, args, Descriptor { get: Some(args[2]), ..Descriptor::default() })
}

pub(super) fn define_setter(vm: &mut Vm, args: &[Value]) -> JsResult {
    define(vm, args, Descriptor { set: Some(args[2]), ..Descriptor::default() })
}

pub(super) fn set_function_name(vm: &mut Vm, args: &[Value]) -> JsResult {
    let prefix = vm.to_string(args[2])?;
    let name = match args[1].as_symbol().map(|symbol| symbol.description()) {
        Some(Some(description)) => {
            let (open, close) = (vm.new_string("["), vm.new_string("]"));
            let start = vm.concat(open, description)?;
            vm.concat(start, close)?
        }
        Some(None) => vm.new_string(""),
        None => vm.to_string(args[1])?,
    };
    let (key, name) = (vm.names.name, vm.concat(prefix, name)?);
    vm.put_own(object(args[0]), key, OwnProperty::data(name.into(), Attributes::CONFIGURABLE));
    Ok(Value::UNDEFINED)
}

pub(super) fn has_private(vm: &mut Vm, args: &[Value]) -> JsResult {
    let name = vm.to_key(args[1])?;
    let Some(target) = args[0].as_object() else {
        return Err(
            vm.type_error(format!("Cannot use 'in' operator to search for '{name}' in {}", vm.describe(args[0])))
        );
    };
    Ok(vm.lookup(target, name).is_some().into())
}

pub(super) fn get_super(vm: &mut Vm, args: &[Value]) -> JsResult {
    let (prototype, key) = (vm.to_object(args[0])?, vm.to_key(args[1])?);
    vm.get_for(prototype, key, args[2])
}

pub(super) fn set_super(vm: &mut Vm, args: &[Value]) -> JsResult {
    let (prototype, key) = (vm.to_object(args[0])?, vm.to_key(args[1])?);
    let accepted = vm.set_for(prototype, key, args[2], args[3])?;
    vm.check_stored(accepted, args[3], key, StoreMode::assign(args[4].is_truthy())).map(nothing)
}
