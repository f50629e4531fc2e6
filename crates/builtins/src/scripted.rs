//! The built-ins of `scripted.js`, and the native helpers that they call.

use std::sync::Arc;

use surmise_bytecode::{EnvSlot, Options, Source, Template, compile_builtin};
use surmise_runtime::*;

use crate::array;

/// The member that is the method of this name in `scripted.js`, or in the script of another standard object.
macro_rules! scripted {
    ($name:literal) => {
        scripted!(ScriptedBuiltins, $name)
    };
    ($script:ident, $name:literal) => {
        Member::Lazy {
            name: $name,
            attributes: Attributes::HIDDEN,
            make: |vm| crate::scripted::method(vm, Standard::$script, $name),
        }
    };
}

pub(crate) use scripted;

/// The object that the script knows as `builtins`.
pub(crate) static DEFINITIONS: &[Definition] = &[Definition::custom(
    Standard::ScriptedBuiltins,
    |vm| compile(vm, include_str!("scripted.js")),
    &[
        Member::method("toLength", 1, |vm, args| vm.to_length(args.get(0)).map(Value::from)),
        Member::method("expectCallable", 1, |vm, args| vm.expect_callable(args.get(0)).map(Value::from)),
        Member::method("getMethod", 2, get_method),
        Member::shortcut("holesAfter", 3, holes_after, Shortcut::new(lone_hole, Types::NUMBER).often_declining()),
        Member::method("holesBefore", 2, holes_before),
        Member::method("newSpecies", 2, new_species),
        Member::method("newArrayOf", 2, new_array_of),
        Member::method("appendFlattened", 3, append_flattened),
        Member::method("collect", 2, |vm, args| array::collect(vm, args.get(0), args.get(1))),
        Member::method("iterable", 3, iterable),
        Member::method("wrappedIterable", 3, wrapped_iterable),
        Member::Lazy { name: "iterator", attributes: Attributes::empty(), make: |vm| vm.symbols.iterator.to_value(vm) },
        Member::Lazy {
            name: "asyncIterator",
            attributes: Attributes::empty(),
            make: |vm| vm.symbols.async_iterator.to_value(vm),
        },
        Member::method("checkComparator", 1, |vm, args| array::comparator(vm, args.get(0)).map(|_| Value::UNDEFINED)),
        Member::method("sortAsText", 1, array::sort_as_text),
        Member::method("sortable", 2, array::sortable),
        Member::method("putSorted", 3, array::put_sorted),
        Member::method("copyToSort", 2, array::copy_to_sort),
        scripted!("sort"),
        scripted!("collectAsync"),
    ],
)];

struct Methods(Box<[Arc<Template>]>);

trace_fields!(Methods {});

pub(crate) fn compile(vm: &mut Vm, text: &str) -> Gc<Object> {
    let source = Source::new("<builtin>", text);
    // Making a standard object cannot fail. The script is shallow enough for the margin below the stack limit.
    let options = Options { stack_limit: 0, strict: true, ..Options::default() };
    let compiled = compile_builtin(&source, &options).expect("the engine's own script is valid");
    vm.new_instance_of_kind(Kind::Instance, None, Methods(compiled.function.children)).object()
}

/// Makes a closure as the script's top level would, without running any JavaScript.
pub(crate) fn method(vm: &mut Vm, script: Standard, name: &str) -> Value {
    let builtins = vm.standard(script);
    let methods = builtins.as_instance::<Methods>().expect("made by `compile`");
    let name = name.into();
    let template = methods.0.iter().find(|template| template.name == name).expect("a method of the script");
    let env = Env::new(vm, Value::UNDEFINED, 1);
    env.set(vm, EnvSlot(0), builtins.into());
    let code = vm.new_code(template.clone(), None);
    let context = vm.new_context(code);
    Closure::object(vm.new_closure(context, env.value())).into()
}

fn get_method(vm: &mut Vm, args: &Args) -> JsResult {
    let key = vm.to_key(args.get(1))?;
    Ok(vm.get_method(args.get(0), key)?.map_or(Value::UNDEFINED, Value::from))
}

fn holes_after(vm: &mut Vm, args: &Args) -> JsResult {
    let (object, rest) = (vm.to_object(args.get(0))?, vm.to_length(args.get(1))? + 1..vm.to_length(args.get(2))?);
    Ok(array::Walk::new(object, rest).gap(vm, false).into())
}

extern "C" fn lone_hole(_: &mut Vm, _: Value, object: Value, index: Value) -> Value {
    let next = object
        .as_object()
        .zip(index.as_int())
        .and_then(|(object, index)| object.dense_element(index as u32 as usize + 1));
    next.map_or(Value::HOLE, |_| Value::int(0))
}

fn holes_before(vm: &mut Vm, args: &Args) -> JsResult {
    let (object, rest) = (vm.to_object(args.get(0))?, 0..vm.to_length(args.get(1))?);
    Ok(array::Walk::new(object, rest).gap(vm, true).into())
}

fn new_species(vm: &mut Vm, args: &Args) -> JsResult {
    let (object, length) = (vm.to_object(args.get(0))?, vm.to_length(args.get(1))?);
    array::Species::of(vm, object)?.create(vm, length).map(Value::from)
}

fn new_array_of(vm: &mut Vm, args: &Args) -> JsResult {
    let length = args.get(1).as_number().map(|length| length as u64);
    array::Species::constructed_by(vm, args.get(0)).construct(vm, length).map(Value::from)
}

fn append_flattened(vm: &mut Vm, args: &Args) -> JsResult {
    let (target, count) = (vm.to_object(args.get(0))?, vm.to_length(args.get(1))?);
    array::append_flattened(vm, target, count, args.get(2), 1).map(Value::from)
}

/// What a loop can walk for `(items, key, method)`, without visibly reading `items[key]` a second time.
fn iterable(vm: &mut Vm, args: &Args) -> JsResult {
    let key = vm.to_key(args.get(1))?;
    let reads_silently = args.get(0).as_object().is_some_and(|items| vm.peek(items, key) == Some(args.get(2)));
    if reads_silently { Ok(args.get(0)) } else { wrapped_iterable(vm, args) }
}

fn wrapped_iterable(vm: &mut Vm, args: &Args) -> JsResult {
    static OPEN: Builtin = Builtin::new("", 0, |vm, args| {
        let pair = Env::of(args.captured()).expect("a method and its receiver").values();
        vm.call(pair.get(0), pair.get(1), &[])
    });
    let key = vm.to_key(args.get(1))?;
    let pair = vm.new_values_from(&[args.get(2), args.get(0)]);
    let (wrapper, open) = (vm.new_object_with_prototype(None), vm.new_native_closure(&OPEN, Value::cell(pair)));
    vm.add_property(wrapper, key, open.into(), Attributes::DEFAULT);
    Ok(wrapper.into())
}
