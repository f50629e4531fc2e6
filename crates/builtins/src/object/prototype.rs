//! `Object.prototype`.

use surmise_runtime::*;

use super::{change_prototype, expect_coercible, prototype_of, tagged_name};

pub(super) const MEMBERS: &[Member] = &[
    Member::standard("constructor", Standard::Object),
    Member::method("__defineGetter__", 2, |vm, args| define_accessor(vm, args, Some(args.get(1)), None)),
    Member::method("__defineSetter__", 2, |vm, args| define_accessor(vm, args, None, Some(args.get(1)))),
    Member::intrinsic("hasOwnProperty", 1, has_own_property, Intrinsic::HasOwnProperty),
    Member::method("__lookupGetter__", 1, |vm, args| Ok(find_accessor(vm, args)?.getter)),
    Member::method("__lookupSetter__", 1, |vm, args| Ok(find_accessor(vm, args)?.setter)),
    Member::method("isPrototypeOf", 1, is_prototype_of),
    Member::method("propertyIsEnumerable", 1, |vm, args| {
        Ok(own_property(vm, args)?.is_some_and(OwnProperty::is_enumerable).into())
    }),
    Member::method("toString", 0, |vm, args| tagged_name(vm, args.this())),
    Member::method("valueOf", 0, |vm, args| vm.to_object(args.this()).map(Value::from)),
    Member::accessor("__proto__", |vm, args| prototype_of(vm, args.this()), set_proto),
    Member::method("toLocaleString", 0, |vm, args| vm.invoke(args.this(), vm.names.to_string, &[])),
];

fn has_own_property(vm: &mut Vm, args: &Args) -> JsResult {
    let (key, object) = (vm.to_key(args.get(0))?, vm.to_object(args.this())?);
    vm.has_own_property(object, key).map(Value::from)
}

#[inline]
fn own_property(vm: &mut Vm, args: &Args) -> JsResult<Option<OwnProperty>> {
    let (key, object) = (vm.to_key(args.get(0))?, vm.to_object(args.this())?);
    vm.get_own_property(object, key)
}

fn is_prototype_of(vm: &mut Vm, args: &Args) -> JsResult {
    let Some(object) = args.get(0).as_object() else { return Ok(Value::FALSE) };
    let prototype = vm.to_object(args.this())?;
    vm.inherits_from(object, prototype).map(Value::from)
}

fn set_proto(vm: &mut Vm, args: &Args) -> JsResult {
    expect_coercible(vm, args.this())?;
    if args.get(0).is_object() || args.get(0).is_null() {
        change_prototype(vm, args.this(), args.get(0).as_object())?;
    }
    Ok(Value::UNDEFINED)
}

fn define_accessor(vm: &mut Vm, args: &Args, get: Option<Value>, set: Option<Value>) -> JsResult {
    let object = vm.to_object(args.this())?;
    vm.expect_callable(args.get(1))?;
    let key = vm.to_key(args.get(0))?;
    let descriptor = Descriptor { get, set, enumerable: Some(true), configurable: Some(true), ..Descriptor::default() };
    vm.define_or_throw(object, key, descriptor)?;
    Ok(Value::UNDEFINED)
}

fn find_accessor(vm: &mut Vm, args: &Args) -> JsResult<Accessor> {
    let (mut holder, key) = (Some(vm.to_object(args.this())?), vm.to_key(args.get(0))?);
    while let Some(object) = holder {
        if let Some(property) = vm.get_own_property(object, key)? {
            return Ok(property.accessor().unwrap_or_default());
        }
        vm.poll()?;
        holder = vm.get_prototype(object)?;
    }
    Ok(Accessor::default())
}
