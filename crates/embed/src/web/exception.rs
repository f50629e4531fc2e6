//! `DOMException`, which the web's functions throw. Its `name` says what went wrong.

use surmise_runtime::*;

use super::class::Class;

pub(super) static CLASS: Class = Class {
    builtin: Builtin::constructor("DOMException", 0, construct),
    members: &[Member::getter("code", code), Member::tag("DOMException")],
    parent: Standard::ErrorPrototype,
};

/// The names that had numbers, from 1 on. A dash stands for a number that is no longer used.
const NUMBERED: &str = "IndexSize - HierarchyRequest WrongDocument InvalidCharacter - NoModificationAllowed NotFound \
    NotSupported InUseAttribute InvalidState Syntax InvalidModification Namespace InvalidAccess - TypeMismatch \
    Security Network Abort URLMismatch QuotaExceeded Timeout InvalidNodeType DataClone";

fn code(vm: &mut Vm, args: &Args) -> JsResult {
    let name = vm.get_value(args.this(), vm.names.name)?;
    let name = vm.to_string(name)?.to_lossy();
    let position = NUMBERED.split(' ').position(|known| known != "-" && name.strip_suffix("Error") == Some(known));
    Ok(position.map_or(0, |position| position + 1).into())
}

pub(super) fn create(vm: &mut Vm, prototype: Gc<Object>, name: Value, message: Value) -> Gc<Object> {
    let error = vm.new_error_with_prototype(prototype).object();
    for (key, value) in [(vm.names.name, name), (vm.names.message, message)] {
        vm.add_property(error, key, value, Attributes::CONFIGURABLE);
    }
    error
}

fn construct(vm: &mut Vm, args: &Args) -> JsResult {
    let prototype = CLASS.prototype_for(vm, args)?;
    let mut text =
        |value: Value, default| if value.is_undefined() { Ok(vm.atom(default)) } else { vm.to_string(value) };
    let (message, name) = (text(args.get(0), "")?, text(args.get(1), "Error")?);
    Ok(create(vm, prototype, name.into(), message.into()).into())
}

#[cold]
pub(super) fn throw(vm: &mut Vm, name: &str, message: &str) -> Thrown {
    let (prototype, name, message) = (CLASS.prototype(vm), vm.atom(name), vm.new_string(message));
    let error = create(vm, prototype, name.into(), message.into());
    vm.throw(error)
}
