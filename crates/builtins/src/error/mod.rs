//! `Error` and its kinds.

mod stack;

use surmise_runtime::error::ErrorData;
use surmise_runtime::*;

/// The constructor of a kind of error.
macro_rules! class {
    ($name:literal, $length:literal, $class:ident, $prototype:ident, $construct:expr) => {
        Definition::function(
            Standard::$class,
            Builtin::constructor($name, $length, |vm, args| $construct(vm, args, Standard::$prototype)),
            &[Member::prototype(Standard::$prototype)],
        )
        .inheriting(Standard::Error)
    };
}

macro_rules! prototype_members {
    ($name:literal, $class:ident) => {
        &[
            Member::standard("constructor", Standard::$class),
            Member::Text { name: "name", attributes: Attributes::HIDDEN, text: $name },
            Member::Text { name: "message", attributes: Attributes::HIDDEN, text: "" },
        ]
    };
}

macro_rules! definitions {
    ($($name:literal($length:literal): $class:ident, $prototype:ident, $construct:ident;)* [$($other:expr),* $(,)?]) => {
        &[
            $(
                class!($name, $length, $class, $prototype, $construct),
                Definition::object(Standard::$prototype, prototype_members!($name, $class))
                    .inheriting(Standard::ErrorPrototype),
            )*
            $($other),*
        ]
    };
}

pub(crate) static DEFINITIONS: &[Definition] = definitions! {
    "EvalError"(1): EvalError, EvalErrorPrototype, construct;
    "RangeError"(1): RangeError, RangeErrorPrototype, construct;
    "ReferenceError"(1): ReferenceError, ReferenceErrorPrototype, construct;
    "SyntaxError"(1): SyntaxError, SyntaxErrorPrototype, construct;
    "TypeError"(1): TypeError, TypeErrorPrototype, construct;
    "URIError"(1): UriError, UriErrorPrototype, construct;
    "AggregateError"(2): AggregateError, AggregateErrorPrototype, construct_aggregate;
    "SuppressedError"(3): SuppressedError, SuppressedErrorPrototype, construct_suppressed;
    [ERROR, ERROR_PROTOTYPE, stack::GETTER, stack::SETTER, stack::CALL_SITE_PROTOTYPE]
};

const ERROR: Definition = Definition::function(
    Standard::Error,
    Builtin::constructor("Error", 1, |vm, args| construct(vm, args, Standard::ErrorPrototype)),
    &[
        Member::prototype(Standard::ErrorPrototype),
        Member::method("captureStackTrace", 2, stack::capture),
        Member::method("isError", 1, |_, args| Ok(args.get(0).as_instance::<ErrorData>().is_some().into())),
        Member::Lazy {
            name: "stackTraceLimit",
            attributes: Attributes::DEFAULT,
            make: |_| ErrorData::DEFAULT_STACK_TRACE_LIMIT.into(),
        },
    ],
);

const ERROR_PROTOTYPE: Definition = Definition::object(
    Standard::ErrorPrototype,
    &[Member::Group(prototype_members!("Error", Error)), Member::method("toString", 0, to_string)],
);

fn new_error(vm: &mut Vm, args: &Args, fallback: Standard, message: Value, options: Value) -> JsResult<Gc<Object>> {
    let prototype = vm.prototype_for(args.new_target(), fallback)?;
    // The constructors of a derived class are no part of its stack.
    let derived = Closure::of(args.new_target()).filter(|class| is_running_super_call(vm, *class));
    let error = vm.new_error_below(prototype, derived).object();
    let Names { message: message_key, cause: cause_key, .. } = vm.names;
    if !message.is_undefined() {
        let message = vm.to_string(message)?;
        vm.add_property(error, message_key, message.into(), Attributes::HIDDEN);
    }
    if let Some(options) = options.as_object()
        && vm.has_property(options, cause_key)?
    {
        let cause = vm.get(options, cause_key)?;
        vm.add_property(error, cause_key, cause, Attributes::HIDDEN);
    }
    Ok(error)
}

fn is_running_super_call(vm: &Vm, class: Gc<Closure>) -> bool {
    vm.positions()
        .take_while(|position| position.context.kind.is_constructor())
        .any(|position| position.context.code == class.context.code)
}

fn construct(vm: &mut Vm, args: &Args, fallback: Standard) -> JsResult {
    new_error(vm, args, fallback, args.get(0), args.get(1)).map(Value::from)
}

fn construct_aggregate(vm: &mut Vm, args: &Args, fallback: Standard) -> JsResult {
    let error = new_error(vm, args, fallback, args.get(1), args.get(2))?;
    let errors = vm.iterate(args.get(0))?.collect(vm)?;
    let (key, errors) = (vm.key("errors"), vm.new_long_array(&errors)?);
    vm.add_property(error, key, errors.into(), Attributes::HIDDEN);
    Ok(error.into())
}

fn construct_suppressed(vm: &mut Vm, args: &Args, fallback: Standard) -> JsResult {
    let error = new_error(vm, args, fallback, args.get(2), Value::UNDEFINED)?;
    for (name, value) in [("error", args.get(0)), ("suppressed", args.get(1))] {
        let key = vm.key(name);
        vm.add_property(error, key, value, Attributes::HIDDEN);
    }
    Ok(error.into())
}

fn to_string(vm: &mut Vm, args: &Args) -> JsResult {
    let error = args.this().as_object().ok_or_else(|| {
        vm.type_error(format!(
            "Method Error.prototype.toString called on incompatible receiver {}",
            vm.describe(args.this())
        ))
    })?;
    error_to_string(vm, error).map(Value::from)
}

/// `name: message`, whatever `toString` method the object has.
pub fn error_to_string(vm: &mut Vm, error: Gc<Object>) -> JsResult<Gc<Str>> {
    let Names { name, message, .. } = vm.names;
    let mut text = |key, default| {
        let value = vm.get(error, key)?;
        if value.is_undefined() { Ok(vm.atom(default)) } else { vm.to_string(value) }
    };
    let (name, message) = (text(name, "Error")?, text(message, "")?);
    let separator = vm.atom(if name.is_empty() || message.is_empty() { "" } else { ": " });
    let heading = vm.concat(name, separator)?;
    vm.concat(heading, message)
}
