//! `Boolean`.

use surmise_runtime::*;

pub(crate) static DEFINITIONS: &[Definition] = &[
    Definition::function(
        Standard::Boolean,
        Builtin::constructor("Boolean", 1, construct).intrinsic(Intrinsic::ToBoolean),
        &[Member::prototype(Standard::BooleanPrototype)],
    ),
    Definition::custom(
        Standard::BooleanPrototype,
        |vm| {
            let prototype = vm.standard(Standard::ObjectPrototype);
            vm.new_wrapper(prototype, Value::FALSE)
        },
        &[
            Member::standard("constructor", Standard::Boolean),
            Member::method("toString", 0, |vm, args| {
                value_of(vm, args).and_then(|flag| vm.to_string(flag)).map(Value::from)
            }),
            Member::method("valueOf", 0, value_of),
        ],
    ),
];

fn construct(vm: &mut Vm, args: &Args) -> JsResult {
    let flag = Value::bool(args.get(0).is_truthy());
    if args.new_target().is_undefined() {
        return Ok(flag);
    }
    let prototype = vm.prototype_for(args.new_target(), Standard::BooleanPrototype)?;
    Ok(vm.new_wrapper(prototype, flag).into())
}

fn value_of(vm: &mut Vm, args: &Args) -> JsResult {
    vm.this_primitive(args.this(), Types::BOOLEAN, "Boolean")
}
