//! The `stack` property and the functions around it, as V8 has them.

use std::fmt::Write;

use surmise_bytecode::FunctionKind;
use surmise_runtime::error::ErrorData;
use surmise_runtime::*;

use super::error_to_string;

pub(super) const GETTER: Definition = Definition::function(Standard::StackGetter, Builtin::new("", 0, get), &[]);
pub(super) const SETTER: Definition = Definition::function(Standard::StackSetter, Builtin::new("", 1, set), &[]);

#[derive(Default)]
struct State {
    /// The private name under which `captureStackTrace` leaves an error that stands in for the object.
    captured: Option<Gc<Symbol>>,
    /// `Error.prepareStackTrace` is running, and gets the usual format if it reads a stack.
    preparing: bool,
}

trace_fields!(State { captured });

/// The object on the receiver's chain that has a stack, and where that is kept.
fn find(vm: &mut Vm, receiver: Value) -> Option<(Gc<Object>, Gc<Instance<ErrorData>>)> {
    let captured = vm.state::<State>().captured;
    std::iter::successors(receiver.as_object(), |&object| vm.shape_of(object).prototype()).find_map(|object| {
        let stand_in = captured.and_then(|name| vm.lookup(object, name.into())).map(|found| object.slot(found.slot));
        Some((object, stand_in.unwrap_or(object.into()).as_instance()?))
    })
}

fn get(vm: &mut Vm, args: &Args) -> JsResult {
    let Some((object, error)) = find(vm, args.this()) else { return Ok(Value::UNDEFINED) };
    if let Some(stack) = error.stack {
        return Ok(stack);
    }
    let stack = match prepare(vm, object, error)? {
        Some(stack) => stack,
        None => format(vm, object, error)?,
    };
    error.edit(vm).stack = Some(stack);
    Ok(stack)
}

fn set(vm: &mut Vm, args: &Args) -> JsResult {
    match find(vm, args.this()) {
        Some((object, error)) if Value::from(object) == args.this() => error.edit(vm).stack = Some(args.get(0)),
        // An error that serves as a prototype keeps its own stack.
        Some(_) | None => {
            if let Some(receiver) = args.this().as_object() {
                vm.define_own_property(receiver, vm.names.stack, Descriptor::data(args.get(0), Attributes::HIDDEN))?;
            }
        }
    }
    Ok(Value::UNDEFINED)
}

/// `Error.captureStackTrace`
pub(super) fn capture(vm: &mut Vm, args: &Args) -> JsResult {
    let object = args
        .get(0)
        .as_object()
        .ok_or_else(|| vm.type_error(format!("Invalid argument {}", vm.describe(args.get(0)))))?;
    let property = vm.stack_property();
    vm.define_or_throw(object, vm.names.stack, property.into())?;
    let prototype = vm.standard(Standard::ErrorPrototype);
    let stand_in = vm.new_error_below(prototype, Closure::of(args.get(1)));
    let name = vm.state::<State>().captured.unwrap_or_else(|| vm.new_private_name(None));
    vm.state::<State>().captured = Some(name);
    vm.put_own(object, name.into(), OwnProperty::data(stand_in.into(), Attributes::DEFAULT));
    Ok(Value::UNDEFINED)
}

fn format(vm: &mut Vm, object: Gc<Object>, error: Gc<Instance<ErrorData>>) -> JsResult {
    let heading = error_to_string(vm, object)?;
    let mut stack = heading;
    for index in 0..error.positions.len() {
        vm.poll()?;
        let line = vm.new_string(&format!("\n    at {}", describe(error.positions[index])));
        stack = vm.concat(stack, line)?;
    }
    Ok(stack.into())
}

fn describe(Position { context, pc }: Position) -> String {
    let site = context.locate(pc);
    let mut text = String::from(if context.kind.is_class_constructor() { "new " } else { "" });
    let place = format_args!("{}:{}:{}", site.file, site.line, site.column);
    _ = match &*site.function {
        "" if text.is_empty() => write!(text, "{place}"),
        "" => write!(text, "<anonymous> ({place})"),
        name => write!(text, "{name} ({place})"),
    };
    text
}

/// What `Error.prepareStackTrace` makes of the stack, if a script has set it.
fn prepare(vm: &mut Vm, object: Gc<Object>, error: Gc<Instance<ErrorData>>) -> JsResult<Option<Value>> {
    let Some(class) = vm.realm.existing(Standard::Error) else { return Ok(None) };
    let key = vm.key("prepareStackTrace");
    let hook = vm.get(class, key)?;
    if !hook.is_callable() || vm.state::<State>().preparing {
        return Ok(None);
    }
    let (prototype, sites) = (vm.standard(Standard::CallSitePrototype), vm.new_array(&[]));
    for &position in &error.positions {
        let site = vm.new_instance(prototype, position);
        sites.push(vm, site.into());
    }
    vm.state::<State>().preparing = true;
    let stack = vm.call(hook, class, &[object.into(), sites.into()]);
    vm.state::<State>().preparing = false;
    stack.map(Some)
}

/// A method of call sites.
macro_rules! query {
    ($name:literal, |$vm:pat_param, $at:pat_param| $answer:expr) => {
        Member::method($name, 0, |vm, args| {
            let $at: Position = **vm.expect_instance::<Position>(args.this(), $name)?;
            let $vm = vm;
            Ok($answer.into())
        })
    };
}

/// A position does not keep its receiver or its closure, so every frame answers as a plain strict call does.
pub(super) const CALL_SITE_PROTOTYPE: Definition = Definition::object(
    Standard::CallSitePrototype,
    &[
        query!("getColumnNumber", |_, at| at.context.locate(at.pc).column),
        query!("getEvalOrigin", |_, _| Value::UNDEFINED),
        query!("getFileName", |vm, at| file_name(vm, at)),
        query!("getFunction", |_, _| Value::UNDEFINED),
        query!("getFunctionName", |vm, at| function_name(vm, at)),
        query!("getLineNumber", |_, at| at.context.locate(at.pc).line),
        query!("getMethodName", |_, _| Value::NULL),
        query!("getScriptNameOrSourceURL", |vm, at| file_name(vm, at)),
        query!("getThis", |_, _| Value::UNDEFINED),
        query!("getTypeName", |_, _| Value::NULL),
        query!("isAsync", |_, _| false),
        query!("isConstructor", |_, at| at.context.kind.is_class_constructor()),
        query!("isEval", |_, at| at.context.kind == FunctionKind::Eval),
        query!("isNative", |_, _| false),
        query!("isPromiseAll", |_, _| false),
        query!("isToplevel", |_, _| true),
        query!("toString", |vm, at| vm.new_string(&describe(at))),
    ],
);

fn file_name(vm: &mut Vm, at: Position) -> Gc<Str> {
    vm.new_string(at.context.code.template.source.name())
}

fn function_name(vm: &mut Vm, at: Position) -> Value {
    let name = vm.intern_text(&at.context.code.template.name);
    if name.is_empty() { Value::NULL } else { name.into() }
}
