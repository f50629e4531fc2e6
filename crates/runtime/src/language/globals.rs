//! What scripts and eval code declare in the global scope.

use surmise_bytecode::GlobalKind;

use super::nothing;
use crate::*;

pub(super) fn declare_all(vm: &mut Vm, args: &[Value]) -> JsResult {
    let code = vm.running().context.code;
    let declarations = &code.body().function.globals;
    let mut names = List::with_capacity(vm, declarations.len());
    for declaration in declarations {
        let name = vm.intern_text(&declaration.name);
        let name = vm.to_key(name.into())?;
        names.push(vm, name);
    }
    let all = || names.iter().copied().zip(declarations.iter().map(|declaration| declaration.kind));
    if let Some((name, _)) = all().find(|&(name, kind)| is_redeclared(vm, name, kind)) {
        return Err(vm.syntax_error(format!("Identifier '{name}' has already been declared")));
    }
    if let Some((name, _)) = all().find(|&(name, kind)| is_refused(vm, name, kind)) {
        return Err(vm.type_error(format!("Cannot declare global '{name}'")));
    }
    // The order of the global object's keys shows: functions come before variables.
    for turn in [GlobalKind::BlockFunction, GlobalKind::Function, GlobalKind::Var, GlobalKind::Let, GlobalKind::Const] {
        for (name, kind) in all().filter(|&(_, kind)| kind == turn) {
            match kind {
                GlobalKind::Let | GlobalKind::Const => vm.declare_lexical(name, kind == GlobalKind::Let),
                GlobalKind::Var | GlobalKind::Function | GlobalKind::BlockFunction => {
                    let global = vm.realm.global;
                    if vm.global_binding(name).is_none() && vm.shape_of(global).is_extensible() {
                        vm.add_property(global, name, Value::UNDEFINED, variable_attributes(args[0]));
                    }
                }
            }
        }
    }
    Ok(Value::UNDEFINED)
}

fn variable_attributes(is_eval: Value) -> Attributes {
    if is_eval.is_truthy() { Attributes::DEFAULT } else { Attributes::WRITABLE | Attributes::ENUMERABLE }
}

fn is_lexical(vm: &Vm, name: Key) -> bool {
    vm.lookup(vm.realm.lexicals, name).is_some()
}

/// The attributes of a property that the global object can never lose.
fn permanent_attributes(vm: &Vm, name: Key) -> Option<Attributes> {
    let attributes = vm.lookup(vm.realm.global, name)?.attributes;
    (!attributes.contains(Attributes::CONFIGURABLE)).then_some(attributes)
}

fn is_redeclared(vm: &Vm, name: Key, kind: GlobalKind) -> bool {
    match kind {
        GlobalKind::Let | GlobalKind::Const => is_lexical(vm, name) || permanent_attributes(vm, name).is_some(),
        GlobalKind::Var | GlobalKind::Function => is_lexical(vm, name),
        GlobalKind::BlockFunction => false,
    }
}

fn is_refused(vm: &Vm, name: Key, kind: GlobalKind) -> bool {
    let global = vm.realm.global;
    let has_no_room = || !vm.shape_of(global).is_extensible() && vm.lookup(global, name).is_none();
    let is_variable = |attributes: Attributes| attributes.contains(Attributes::WRITABLE | Attributes::ENUMERABLE);
    match kind {
        GlobalKind::Var => has_no_room(),
        GlobalKind::Function => has_no_room() || !permanent_attributes(vm, name).is_none_or(is_variable),
        GlobalKind::BlockFunction | GlobalKind::Let | GlobalKind::Const => false,
    }
}

pub(super) fn declare_function(vm: &mut Vm, args: &[Value]) -> JsResult {
    let (global, name, closure) = (vm.realm.global, vm.to_key(args[0])?, args[1]);
    let attributes = permanent_attributes(vm, name).unwrap_or(variable_attributes(args[2]));
    if vm.lookup(global, name).is_some_and(|property| property.attributes == attributes) {
        return assign(vm, name, closure);
    }
    vm.put_own(global, name, OwnProperty::data(closure, attributes));
    Ok(Value::UNDEFINED)
}

/// Goes the way of an assignment, by which a global's first value counts as constant.
fn assign(vm: &mut Vm, name: Key, value: Value) -> JsResult {
    match vm.global_binding(name) {
        Some((holder, property))
            if property.attributes.contains(Attributes::WRITABLE) && vm.try_initialize(holder, property, value) =>
        {
            Ok(Value::UNDEFINED)
        }
        Some(_) | None => vm.store(vm.realm.global.into(), name, value, StoreMode::Sloppy).map(nothing),
    }
}

pub(super) fn initialize(vm: &mut Vm, args: &[Value]) -> JsResult {
    let (lexicals, name) = (vm.realm.lexicals, vm.to_key(args[0])?);
    let binding = vm.lookup(lexicals, name).expect("the script has declared it");
    vm.initialize_property(lexicals, binding, args[1]);
    Ok(Value::UNDEFINED)
}

pub(super) fn copy_block_function(vm: &mut Vm, args: &[Value]) -> JsResult {
    let name = vm.to_key(args[0])?;
    if is_lexical(vm, name) { Ok(Value::UNDEFINED) } else { assign(vm, name, args[1]) }
}

pub(super) fn delete(vm: &mut Vm, args: &[Value]) -> JsResult {
    let (global, name) = (vm.realm.global, vm.to_key(args[0])?);
    Ok((!is_lexical(vm, name) && vm.delete_property(global, name)?).into())
}
