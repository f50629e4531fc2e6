//! `Function` and `eval`.

use surmise_bytecode::{DynamicFunction, FunctionKind, TextRef};
use surmise_runtime::*;

pub(crate) static DEFINITIONS: &[Definition] = &[
    Definition::function(
        Standard::Function,
        Builtin::constructor("Function", 1, |vm, args| construct_dynamic(vm, args, FunctionKind::Normal)),
        &[Member::prototype(Standard::FunctionPrototype)],
    ),
    Definition::object(
        Standard::FunctionPrototype,
        &[
            Member::standard("constructor", Standard::Function),
            Member::intrinsic("apply", 2, apply, Intrinsic::FunctionApply),
            Member::intrinsic("bind", 1, bind, Intrinsic::FunctionBind),
            Member::intrinsic("call", 1, call, Intrinsic::FunctionCall),
            Member::method("toString", 0, to_string),
            restricted("arguments"),
            restricted("caller"),
            Member::Lazy {
                name: "[Symbol.hasInstance]",
                attributes: Attributes::empty(),
                make: |vm| vm.new_native(&HAS_INSTANCE).into(),
            },
        ],
    ),
    Definition::function(Standard::Eval, Builtin::new("eval", 1, |vm, args| vm.eval(args.get(0))), &[]),
    Definition::custom(Standard::ThrowTypeError, new_thrower, &[]),
];

static HAS_INSTANCE: Builtin = Builtin::new("[Symbol.hasInstance]", 1, |vm, args| {
    vm.ordinary_has_instance(args.this(), args.get(0)).map(Value::bool)
})
.intrinsic(Intrinsic::FunctionHasInstance);

const fn restricted(name: &'static str) -> Member {
    fn make(vm: &mut Vm) -> Value {
        let thrower = vm.standard(Standard::ThrowTypeError).into();
        Accessor { getter: thrower, setter: thrower }.into_value(vm)
    }
    Member::Lazy { name, attributes: Attributes::ACCESSOR.union(Attributes::CONFIGURABLE), make }
}

fn new_thrower(vm: &mut Vm) -> Gc<Object> {
    static THROWER: Builtin = Builtin::new("", 0, |vm, args| {
        // Old code reads `caller` and `arguments` of sloppy functions. Both are null between calls, as in V8. During
        // one they are undefined, which is how an engine says that it does not tell.
        let sloppy = Closure::of(args.this())
            .filter(|closure| closure.context.kind == FunctionKind::Normal && !closure.context.code.template.strict);
        if let Some(closure) = sloppy.filter(|_| args.is_empty()) {
            let is_running = vm.positions().any(|position| position.context.code == closure.context.code);
            return Ok(if is_running { Value::UNDEFINED } else { Value::NULL });
        }
        Err(vm.type_error(
            "'caller', 'callee', and 'arguments' properties may not be accessed on strict mode functions or the \
             arguments objects for calls to them",
        ))
    });
    let thrower = vm.new_native(&THROWER);
    vm.reify(thrower);
    vm.restrict(thrower, Attributes::CONFIGURABLE);
    thrower
}

/// The constructor of functions of `kind`: plain, generator, async or async generator.
pub(crate) fn construct_dynamic(vm: &mut Vm, args: &Args, kind: FunctionKind) -> JsResult {
    let (is_async, is_generator) =
        (matches!(kind, FunctionKind::Async | FunctionKind::AsyncGenerator), kind.is_generator());
    let mut strings = List::<Value>::with_capacity(vm, args.len());
    let mut length = 0;
    for &argument in args.all() {
        let string = vm.to_string(argument)?;
        length += string.len();
        strings.push(vm, string.into());
    }
    let script = vm.instantiate_text(Purpose::Function(kind), &strings, Value::UNDEFINED, |vm| {
        vm.reserve(length)?;
        strings.iter().filter_map(|string| string.as_string()).try_for_each(|string| string.read(vm).map(drop))?;
        let mut parameters: Vec<TextRef> = (strings.iter().filter_map(|string| string.as_string()))
            .map(|string| match string.units(vm) {
                Units::Latin1(units) => TextRef::Latin1(units),
                Units::Utf16(units) => TextRef::Utf16(units),
            })
            .collect();
        let body = parameters.pop().unwrap_or(TextRef::Latin1(&[]));
        let parts = DynamicFunction { is_async, is_generator, parameters: &parameters, body };
        vm.parse(|options| surmise_bytecode::compile_dynamic_function("<anonymous>", &parts, options))
    })?;
    let function = vm.call(script, vm.realm.global, &[])?.as_object().expect("the script gives its function");
    let fallback = match (is_async, is_generator) {
        (false, false) => Standard::FunctionPrototype,
        (false, true) => Standard::GeneratorFunctionPrototype,
        (true, false) => Standard::AsyncFunctionPrototype,
        (true, true) => Standard::AsyncGeneratorFunctionPrototype,
    };
    let prototype = vm.prototype_for(args.new_target(), fallback)?;
    vm.ordinary_set_prototype(function, Some(prototype))?;
    Ok(function.into())
}

fn this_function(vm: &mut Vm, args: &Args, method: &str) -> JsResult<Gc<Object>> {
    args.this().as_object().filter(|object| object.kind().is_callable()).ok_or_else(|| {
        let this = vm.describe(args.this());
        vm.type_error(format!("Function.prototype.{method} was called on {this}, which is not a function"))
    })
}

fn apply(vm: &mut Vm, args: &Args) -> JsResult {
    let function = this_function(vm, args, "apply")?;
    vm.apply(function.into(), args.get(0), args.get(1))
}

fn call(vm: &mut Vm, args: &Args) -> JsResult {
    let function = this_function(vm, args, "call")?;
    vm.call(function, args.get(0), args.from(1))
}

fn bind(vm: &mut Vm, args: &Args) -> JsResult {
    let target = this_function(vm, args, "bind")?;
    let prototype = vm.get_prototype(target)?;
    let is_natural = target.kind() != Kind::Bound && vm.lacks_function_properties(target);
    let traits = (!is_natural).then(|| length_and_name(vm, target)).transpose()?;
    let (arguments, constructs) = (vm.new_values_from(args.from(1)), vm.is_constructor(target.into()));
    let bound = Bound { target, this: args.get(0), arguments, constructs };
    let bound = vm.new_instance_of_kind(Kind::Bound, prototype, bound).object();
    if let Some((length, name)) = traits {
        let prefix = vm.names.bound_prefix.as_string().expect("names are strings");
        let name = name.map_or(Ok(prefix), |name| vm.concat(prefix, name))?;
        vm.name_function(bound, ((length - arguments.len() as f64).max(0.0) + 0.0).into(), name);
    }
    Ok(bound.into())
}

fn length_and_name(vm: &mut Vm, function: Gc<Object>) -> JsResult<(f64, Option<Gc<Str>>)> {
    let length = match vm.get_own_property(function, vm.names.length)? {
        Some(_) => vm.get(function, vm.names.length)?.as_number().map_or(0.0, f64::trunc),
        None => 0.0,
    };
    Ok((length, vm.get(function, vm.names.name)?.as_string()))
}

fn to_string(vm: &mut Vm, args: &Args) -> JsResult {
    let function = this_function(vm, args, "toString")?.into();
    let name = if let Some(closure) = Closure::of(function) {
        let template = &closure.context.code.template;
        if !template.builtin {
            let text = template.source.slice(template.span);
            let string = if text.is_ascii() {
                vm.new_string_from(Units::Latin1(text))
            } else {
                vm.new_string_from(Units::Utf16(&template.source.slice_utf16(template.span)))
            };
            return Ok(string.into());
        }
        template.name.to_string()
    } else {
        // Some of the legacy properties of `RegExp` have names that could not follow `function`.
        let native = Native::of(function).filter(|native| !native.builtin.name.starts_with('$'));
        native.map_or(String::new(), |native| [native.builtin.prefix, native.builtin.name].concat())
    };
    Ok(vm.new_string(&format!("function {name}() {{ [native code] }}")).into())
}
