//! `Iterator`.

mod adapt;
mod consume;
mod helper;
mod zip;

use surmise_runtime::*;

pub(crate) static DEFINITIONS: &[Definition] = &[
    Definition::function(
        Standard::Iterator,
        Builtin::constructor("Iterator", 0, construct),
        &[
            Member::prototype(Standard::IteratorPrototype),
            Member::method("from", 1, from),
            Member::method("concat", 0, adapt::concat),
            Member::method("zip", 1, zip::zip),
            Member::method("zipKeyed", 1, zip::zip_keyed),
        ],
    ),
    Definition::object(
        Standard::IteratorPrototype,
        &[
            Member::accessor(
                "constructor",
                |vm, _| Ok(vm.standard(Standard::Iterator).into()),
                |vm, args| shadow(vm, args, vm.names.constructor),
            ),
            Member::method("reduce", 1, consume::reduce),
            Member::method("toArray", 0, consume::to_array),
            Member::method("forEach", 1, consume::for_each),
            Member::method("some", 1, |vm, args| Ok(consume::first_tested(vm, args, true)?.is_some().into())),
            Member::method("every", 1, |vm, args| Ok(consume::first_tested(vm, args, false)?.is_none().into())),
            Member::method("find", 1, |vm, args| Ok(consume::first_tested(vm, args, true)?.unwrap_or_default())),
            Member::method("includes", 1, consume::includes),
            Member::method("map", 1, adapt::map),
            Member::method("filter", 1, adapt::filter),
            Member::method("take", 1, adapt::take),
            Member::method("drop", 1, adapt::drop),
            Member::method("flatMap", 1, adapt::flat_map),
            Member::method("chunks", 1, adapt::chunks),
            Member::method("windows", 1, adapt::windows),
            Member::method("[Symbol.iterator]", 0, |_, args| Ok(args.this())),
            Member::accessor(
                "[Symbol.toStringTag]",
                |vm, _| Ok(vm.atom("Iterator").into()),
                |vm, args| shadow(vm, args, vm.symbols.to_string_tag),
            ),
            Member::method("[Symbol.dispose]", 0, |vm, args| call_return(vm, args.this()).map(|_| Value::UNDEFINED)),
        ],
    ),
    Definition::object(
        Standard::IteratorHelperPrototype,
        &[
            Member::Method(Builtin::next(helper::step)),
            Member::method("return", 0, helper::close),
            Member::tag("Iterator Helper"),
        ],
    )
    .inheriting(Standard::IteratorPrototype),
    Definition::object(
        Standard::WrapForValidIteratorPrototype,
        &[Member::method("next", 0, wrapped_next), Member::method("return", 0, wrapped_return)],
    )
    .inheriting(Standard::IteratorPrototype),
];

fn construct(vm: &mut Vm, args: &Args) -> JsResult {
    if args.new_target().is_undefined() || args.new_target() == args.callee().into() {
        return Err(vm.type_error("Abstract class Iterator not directly constructable"));
    }
    let prototype = vm.prototype_for(args.new_target(), Standard::IteratorPrototype)?;
    Ok(vm.new_object_with_prototype(Some(prototype)).into())
}

/// A setter that acts like an inherited data property, but never changes `Iterator.prototype`.
fn shadow(vm: &mut Vm, args: &Args, key: Key) -> JsResult {
    let object = expect_object(vm, args.this())?;
    if object == vm.standard(Standard::IteratorPrototype) {
        return Err(vm.type_error(format!("Cannot assign to read only property '{key}' of Iterator.prototype")));
    }
    match vm.get_own_property(object, key)? {
        Some(_) => vm.set(object, key, args.get(0))?,
        None => vm.create_data_property(object, key, args.get(0))?,
    }
    Ok(Value::UNDEFINED)
}

/// The payload of an iterator that `from` has given the helper methods.
struct Wrapped(Iter);

trace_fields!(Wrapped { 0 });

fn from(vm: &mut Vm, args: &Args) -> JsResult {
    let mut iterator = args.get(0);
    if !iterator.is_string() {
        expect_object(vm, iterator)?;
    }
    if let Some(method) = vm.get_method(iterator, vm.symbols.iterator)? {
        iterator = vm.call(method, iterator, &[])?;
    }
    let (iter, class) = (Iter::direct(vm, iterator)?, vm.standard(Standard::Iterator));
    if vm.ordinary_has_instance(class.into(), iterator)? {
        return Ok(iterator);
    }
    let prototype = vm.standard(Standard::WrapForValidIteratorPrototype);
    Ok(vm.new_instance(prototype, Wrapped(iter)).into())
}

fn wrapped_next(vm: &mut Vm, args: &Args) -> JsResult {
    let iter = vm.expect_instance::<Wrapped>(args.this(), "next")?.0;
    vm.call(iter.cursor, iter.iterator, &[])
}

fn wrapped_return(vm: &mut Vm, args: &Args) -> JsResult {
    let iter = vm.expect_instance::<Wrapped>(args.this(), "return")?.0;
    Ok(call_return(vm, iter.iterator)?.unwrap_or_else(|| vm.new_iterator_result(Value::UNDEFINED, true).into()))
}

fn call_return(vm: &mut Vm, iterator: Value) -> JsResult<Option<Value>> {
    vm.get_method(iterator, vm.names.r#return)?.map(|method| vm.call(method, iterator, &[])).transpose()
}

fn expect_object(vm: &mut Vm, value: Value) -> JsResult<Gc<Object>> {
    value.as_object().ok_or_else(|| vm.type_error(format!("{} is not an object", vm.describe(value))))
}

/// The receiver of a method, and what `check` makes of the arguments. If that fails, the receiver is closed.
fn receive<T>(vm: &mut Vm, args: &Args, check: impl FnOnce(&mut Vm) -> JsResult<T>) -> JsResult<(Iter, T)> {
    let iterator = expect_object(vm, args.this())?.into();
    let checked = check(vm).map_err(|thrown| Iter { iterator, cursor: Value::UNDEFINED }.abort(vm, thrown))?;
    Ok((Iter::direct(vm, iterator)?, checked))
}

/// Walks an object that is either iterable or an iterator.
fn flattenable(vm: &mut Vm, value: Value) -> JsResult<Iter> {
    expect_object(vm, value)?;
    match vm.get_method(value, vm.symbols.iterator)? {
        Some(method) => vm.iterate_with(value, method.into()),
        None => Iter::direct(vm, value),
    }
}

/// A number of items, where infinity is more than any iterator will give.
fn item_count(vm: &mut Vm, count: f64) -> JsResult<u64> {
    const MAX_SAFE_INTEGER: f64 = ((1u64 << 53) - 1) as f64;
    if count == f64::INFINITY || (count > -1.0 && count <= MAX_SAFE_INTEGER) {
        Ok(count as u64)
    } else {
        Err(vm.range_error(format!("{} is not a valid number of items", vm.describe(count.into()))))
    }
}

/// A function that is given each value together with its position.
#[derive(Clone, Copy)]
struct Callback {
    function: Gc<Object>,
    calls: u64,
}

trace_fields!(Callback { function });

impl Callback {
    fn receive(vm: &mut Vm, args: &Args) -> JsResult<(Iter, Callback)> {
        receive(vm, args, |vm| Ok(Callback { function: vm.expect_callable(args.get(0))?, calls: 0 }))
    }

    /// Closes `source` if the function throws.
    #[inline]
    fn call(&mut self, vm: &mut Vm, source: Iter, value: Value) -> JsResult {
        self.calls += 1;
        let result = vm.call(self.function, Value::UNDEFINED, &[value, (self.calls - 1).into()]);
        result.map_err(|thrown| source.abort(vm, thrown))
    }
}

/// The meaning of an option that must be one of a few strings. The first is the default.
fn choose<T: Copy>(vm: &mut Vm, option: Value, choices: &[(&str, T)]) -> JsResult<T> {
    let text = option.as_string().map(|string| string.units(vm));
    let chosen = choices.iter().find(|(name, _)| option.is_undefined() || text == Some(Units::Latin1(name.as_bytes())));
    chosen.map(|choice| choice.1).ok_or_else(|| vm.type_error(format!("{} is not a valid mode", vm.describe(option))))
}
