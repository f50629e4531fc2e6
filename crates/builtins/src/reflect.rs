//! `Reflect`.

use surmise_runtime::*;

pub(crate) static DEFINITIONS: &[Definition] = &[Definition::object(
    Standard::Reflect,
    &[
        Member::method("apply", 3, apply),
        Member::method("construct", 2, construct),
        Member::method("defineProperty", 3, |vm, args| {
            let (target, key) = target_and_key(vm, args, "defineProperty")?;
            let descriptor = Descriptor::from_value(vm, args.get(2))?;
            vm.define_own_property(target, key, descriptor).map(Value::bool)
        }),
        Member::method("deleteProperty", 2, |vm, args| {
            let (target, key) = target_and_key(vm, args, "deleteProperty")?;
            vm.delete_property(target, key).map(Value::bool)
        }),
        Member::method("get", 2, |vm, args| {
            let (target, key) = target_and_key(vm, args, "get")?;
            vm.get_for(target, key, args.all().get(2).copied().unwrap_or(target.into()))
        }),
        Member::method("getOwnPropertyDescriptor", 2, |vm, args| {
            let (target, key) = target_and_key(vm, args, "getOwnPropertyDescriptor")?;
            let property = vm.get_own_property(target, key)?;
            Ok(property.map_or(Value::UNDEFINED, |property| property.to_object(vm).into()))
        }),
        Member::method("getPrototypeOf", 1, |vm, args| {
            let target = target(vm, args, "getPrototypeOf")?;
            Ok(vm.get_prototype(target)?.map_or(Value::NULL, Value::from))
        }),
        Member::method("has", 2, |vm, args| {
            let (target, key) = target_and_key(vm, args, "has")?;
            vm.has_property(target, key).map(Value::bool)
        }),
        Member::method("isExtensible", 1, |vm, args| {
            let target = target(vm, args, "isExtensible")?;
            vm.is_extensible(target).map(Value::bool)
        }),
        Member::method("ownKeys", 1, own_keys),
        Member::method("preventExtensions", 1, |vm, args| {
            let target = target(vm, args, "preventExtensions")?;
            vm.prevent_extensions(target).map(Value::bool)
        }),
        Member::method("set", 3, |vm, args| {
            let (target, key) = target_and_key(vm, args, "set")?;
            let receiver = args.all().get(3).copied().unwrap_or(target.into());
            vm.set_for(target, key, args.get(2), receiver).map(Value::bool)
        }),
        Member::method("setPrototypeOf", 2, set_prototype_of),
        Member::tag("Reflect"),
    ],
)];

fn target(vm: &mut Vm, args: &Args, method: &str) -> JsResult<Gc<Object>> {
    args.get(0).as_object().ok_or_else(|| vm.type_error(format!("Reflect.{method} called on non-object")))
}

fn target_and_key(vm: &mut Vm, args: &Args, method: &str) -> JsResult<(Gc<Object>, Key)> {
    Ok((target(vm, args, method)?, vm.to_key(args.get(1))?))
}

fn apply(vm: &mut Vm, args: &Args) -> JsResult {
    let function = vm.expect_callable(args.get(0))?;
    if args.get(2).is_nullish() {
        return Err(vm.type_error("The argument list is not an object"));
    }
    vm.apply(function.into(), args.get(1), args.get(2))
}

fn construct(vm: &mut Vm, args: &Args) -> JsResult {
    let (class, new_target) = (args.get(0), args.all().get(2).copied().unwrap_or(args.get(0)));
    if let Some(wrong) = [class, new_target].into_iter().find(|&value| !vm.is_constructor(value)) {
        return Err(vm.type_error(format!("{} is not a constructor", vm.describe(wrong))));
    }
    let arguments = vm.list_from_array_like(args.get(1))?;
    vm.construct(class, &arguments, new_target).map(Value::from)
}

fn own_keys(vm: &mut Vm, args: &Args) -> JsResult {
    let target = target(vm, args, "ownKeys")?;
    let keys = vm.own_keys(target)?;
    let array = vm.new_array_with_capacity(keys.len());
    for key in keys.iter() {
        vm.poll()?;
        let key = key.to_value(vm);
        array.push(vm, key);
    }
    Ok(array.into())
}

fn set_prototype_of(vm: &mut Vm, args: &Args) -> JsResult {
    let (target, prototype) = (target(vm, args, "setPrototypeOf")?, args.get(1));
    if !prototype.is_object() && !prototype.is_null() {
        return Err(
            vm.type_error(format!("Object prototype may only be an Object or null: {}", vm.describe(prototype)))
        );
    }
    vm.set_prototype(target, prototype.as_object()).map(Value::bool)
}
