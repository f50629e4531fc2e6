//! `Object`.

mod enumerate;
mod integrity;
mod prototype;
mod tag;

pub(crate) use enumerate::enumerable_keys;
use surmise_runtime::*;
pub(crate) use tag::tagged_name;

use self::integrity::Level;

pub(crate) static DEFINITIONS: &[Definition] = &[
    Definition::function(
        Standard::Object,
        Builtin::constructor("Object", 1, construct),
        &[
            Member::prototype(Standard::ObjectPrototype),
            Member::method("assign", 2, enumerate::assign),
            Member::method("getOwnPropertyDescriptor", 2, get_own_property_descriptor),
            Member::method("getOwnPropertyDescriptors", 1, enumerate::descriptors),
            Member::method("getOwnPropertyNames", 1, |vm, args| {
                enumerate::own_keys(vm, args, |key| key.as_symbol().is_none())
            }),
            Member::method("getOwnPropertySymbols", 1, |vm, args| {
                enumerate::own_keys(vm, args, |key| key.as_symbol().is_some())
            }),
            Member::intrinsic("hasOwn", 2, has_own, Intrinsic::HasOwn),
            Member::intrinsic(
                "is",
                2,
                |vm, args| vm.watched_same_value(args.get(0), args.get(1)).map(Value::from),
                Intrinsic::SameValue(Shortcut::new(is_same, Types::BOOLEAN)),
            ),
            Member::method("preventExtensions", 1, integrity::prevent_extensions),
            Member::method("seal", 1, |vm, args| Level::Sealed.impose(vm, args.get(0))),
            Member::method("create", 2, create),
            Member::method("defineProperties", 2, define_properties),
            Member::method("defineProperty", 3, define_property),
            Member::method("freeze", 1, |vm, args| Level::Frozen.impose(vm, args.get(0))),
            Member::shortcut(
                "getPrototypeOf",
                1,
                |vm, args| prototype_of(vm, args.get(0)),
                Shortcut::new(plain_prototype, Types::ANY).often_declining(),
            ),
            Member::method("setPrototypeOf", 2, set_prototype_of),
            Member::method("isExtensible", 1, integrity::is_extensible),
            Member::method("isFrozen", 1, |vm, args| Level::Frozen.holds(vm, args.get(0)).map(Value::from)),
            Member::method("isSealed", 1, |vm, args| Level::Sealed.holds(vm, args.get(0)).map(Value::from)),
            Member::method("keys", 1, enumerate::keys),
            Member::method("entries", 1, enumerate::entries),
            Member::method("fromEntries", 1, from_entries),
            Member::method("values", 1, enumerate::values),
            Member::method("groupBy", 2, group_by),
        ],
    ),
    Definition::object(Standard::ObjectPrototype, prototype::MEMBERS),
];

fn construct(vm: &mut Vm, args: &Args) -> JsResult {
    if !args.new_target().is_undefined() && args.new_target() != args.callee().into() {
        let prototype = vm.prototype_for(args.new_target(), Standard::ObjectPrototype)?;
        Ok(inheriting_from(vm, Some(prototype)).into())
    } else if args.get(0).is_nullish() {
        Ok(vm.new_object().into())
    } else {
        vm.to_object(args.get(0)).map(Value::from)
    }
}

fn inheriting_from(vm: &mut Vm, prototype: Option<Gc<Object>>) -> Gc<Object> {
    let shape = vm.root_shape(Kind::Object, prototype, InlineSlots::Learned);
    vm.new_object_of_shape(shape, &[])
}

fn create(vm: &mut Vm, args: &Args) -> JsResult {
    let prototype = expect_prototype(vm, args.get(0))?;
    let object = inheriting_from(vm, prototype);
    if args.get(1).is_undefined() { Ok(object.into()) } else { define_all(vm, object, args.get(1)) }
}

fn expect_prototype(vm: &mut Vm, value: Value) -> JsResult<Option<Gc<Object>>> {
    if value.is_object() || value.is_null() {
        Ok(value.as_object())
    } else {
        Err(vm.type_error(format!("Object prototype may only be an Object or null: {}", vm.describe(value))))
    }
}

fn expect_coercible(vm: &mut Vm, value: Value) -> JsResult<()> {
    if value.is_nullish() { vm.to_object(value).map(drop) } else { Ok(()) }
}

fn prototype_of(vm: &mut Vm, value: Value) -> JsResult {
    let object = vm.to_object(value)?;
    Ok(vm.get_prototype(object)?.map_or(Value::NULL, Value::from))
}

extern "C" fn plain_prototype(vm: &mut Vm, _: Value, value: Value, _: Value) -> Value {
    let object = value.as_object().filter(|object| !object.kind().is_exotic());
    object.map_or(Value::HOLE, |object| vm.shape_of(object).prototype().map_or(Value::NULL, Value::from))
}

fn set_prototype_of(vm: &mut Vm, args: &Args) -> JsResult {
    expect_coercible(vm, args.get(0))?;
    let prototype = expect_prototype(vm, args.get(1))?;
    change_prototype(vm, args.get(0), prototype)?;
    Ok(args.get(0))
}

fn change_prototype(vm: &mut Vm, target: Value, prototype: Option<Gc<Object>>) -> JsResult<()> {
    match target.as_object() {
        Some(object) if !vm.set_prototype(object, prototype)? => Err(vm.type_error(format!(
            "Cannot set the prototype of {}: it is fixed, or would be cyclic",
            vm.describe(target)
        ))),
        Some(_) | None => Ok(()),
    }
}

extern "C" fn is_same(vm: &mut Vm, _: Value, a: Value, b: Value) -> Value {
    if a.as_string().is_some_and(|text| text.len() > Watch::PIECE) { Value::HOLE } else { vm.same_value(a, b).into() }
}

fn has_own(vm: &mut Vm, args: &Args) -> JsResult {
    let (object, key) = (vm.to_object(args.get(0))?, vm.to_key(args.get(1))?);
    vm.has_own_property(object, key).map(Value::from)
}

fn get_own_property_descriptor(vm: &mut Vm, args: &Args) -> JsResult {
    let (object, key) = (vm.to_object(args.get(0))?, vm.to_key(args.get(1))?);
    Ok(vm.get_own_property(object, key)?.map_or(Value::UNDEFINED, |found| found.to_object(vm).into()))
}

fn define_property(vm: &mut Vm, args: &Args) -> JsResult {
    let object = args.get(0).as_object().ok_or_else(|| vm.type_error("Object.defineProperty called on non-object"))?;
    let (key, descriptor) = (vm.to_key(args.get(1))?, Descriptor::from_value(vm, args.get(2))?);
    vm.define_or_throw(object, key, descriptor)?;
    Ok(object.into())
}

fn define_properties(vm: &mut Vm, args: &Args) -> JsResult {
    let object =
        args.get(0).as_object().ok_or_else(|| vm.type_error("Object.defineProperties called on non-object"))?;
    define_all(vm, object, args.get(1))
}

/// Reads all the descriptors before it applies any.
fn define_all(vm: &mut Vm, object: Gc<Object>, descriptors: Value) -> JsResult {
    let source = vm.to_object(descriptors)?;
    // The lists keep alive what the descriptors refer to.
    let (mut keys, mut kept, mut pending) = (List::new(), List::new(), Vec::new());
    vm.for_each_entry(
        source,
        |_| true,
        |vm, key, value| {
            let descriptor = Descriptor::from_value(vm, value)?;
            keys.push(vm, key);
            kept.extend(vm, &[descriptor.value, descriptor.get, descriptor.set].map(Option::unwrap_or_default));
            pending.push(descriptor);
            Ok(())
        },
    )?;
    for (&key, descriptor) in keys.iter().zip(pending) {
        vm.poll()?;
        vm.define_or_throw(object, key, descriptor)?;
    }
    std::hint::black_box(&kept);
    Ok(object.into())
}

fn from_entries(vm: &mut Vm, args: &Args) -> JsResult {
    let object = vm.new_object();
    vm.iterate(args.get(0))?.for_each(vm, |vm, entry| {
        let Some(pair) = entry.as_object() else {
            return Err(vm.type_error(format!("Iterator value {} is not an entry object", vm.describe(entry))));
        };
        let (key, value) = (vm.get_index(pair, 0)?, vm.get_index(pair, 1)?);
        let key = vm.to_key(key)?;
        vm.create_data_property(object, key, value)
    })?;
    Ok(object.into())
}

/// Shows `add` the key that the callback gives for each item, and the item. `args` are those of a `groupBy`.
pub(crate) fn for_each_grouped(
    vm: &mut Vm,
    args: &Args,
    mut add: impl FnMut(&mut Vm, Value, Value) -> JsResult<()>,
) -> JsResult<()> {
    expect_coercible(vm, args.get(0))?;
    let (callback, mut index) = (vm.expect_callable(args.get(1))?, 0u64);
    vm.iterate(args.get(0))?.for_each(vm, |vm, item| {
        let key = vm.call(callback, Value::UNDEFINED, &[item, index.into()])?;
        index += 1;
        add(vm, key, item)
    })
}

fn group_by(vm: &mut Vm, args: &Args) -> JsResult {
    let groups = vm.new_object_with_prototype(None);
    for_each_grouped(vm, args, |vm, key, item| {
        let key = vm.to_key(key)?;
        let Some(group) = vm.ordinary_own_property(groups, key).and_then(|group| group.slot.as_array()) else {
            let group = vm.new_array(&[item]);
            return vm.create_data_property(groups, key, group.into());
        };
        group.push(vm, item);
        Ok(())
    })?;
    Ok(groups.into())
}
