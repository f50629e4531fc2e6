//! `eval` and `with`, which make names mean things that the compiler cannot see.

use surmise_bytecode::{Source, TextRef};

use super::{nothing, object, site};
use crate::*;

impl Vm {
    /// An indirect `eval`.
    pub fn eval(&mut self, code: Value) -> JsResult {
        self.eval_at(code, Purpose::GlobalEval, Value::UNDEFINED)
    }

    fn eval_at(&mut self, code: Value, purpose: Purpose, env: Value) -> JsResult {
        let Some(text) = code.as_string() else { return Ok(code) };
        let function = self.instantiate_text(purpose, &[code], env, |vm| {
            let text = match text.read(vm)? {
                Units::Latin1(units) => TextRef::Latin1(units),
                Units::Utf16(units) => TextRef::Utf16(units),
            };
            let site = match &purpose {
                Purpose::DirectEval(caller, site) => Some(&caller.body().function.eval_sites[*site]),
                Purpose::GlobalEval | Purpose::Function(_) => None,
            };
            vm.parse(|options| {
                surmise_bytecode::compile_eval(&Source::supervised("<eval>", text, options)?, site, options)
            })
        })?;
        self.call(function, self.realm.global, &[])
    }
}

pub(super) fn direct_eval(vm: &mut Vm, args: &[Value]) -> JsResult {
    let purpose = Purpose::DirectEval(vm.running().context.code, site(args[1]));
    vm.eval_at(object(args[0]).dense_element(0).unwrap_or_default(), purpose, args[2])
}

pub(super) fn declare_variable(vm: &mut Vm, args: &[Value]) -> JsResult {
    let (variables, name) = (object(args[0]), vm.to_key(args[1])?);
    if vm.lookup(variables, name).is_none() {
        vm.add_property(variables, name, Value::UNDEFINED, Attributes::DEFAULT);
    }
    Ok(Value::UNDEFINED)
}

pub(super) fn has(vm: &mut Vm, args: &[Value]) -> JsResult {
    let (holder, name) = (object(args[0]), vm.to_key(args[1])?);
    if !vm.has_property(holder, name)? {
        return Ok(Value::FALSE);
    }
    let Some(unscopables) = vm.get(holder, vm.symbols.unscopables)?.as_object() else { return Ok(Value::TRUE) };
    Ok((!vm.get(unscopables, name)?.is_truthy()).into())
}

/// Whether the holder still has the name. Strict code may not use one that has gone.
fn still_binds(vm: &mut Vm, holder: Gc<Object>, name: Key, strict: bool) -> JsResult<bool> {
    match vm.has_property(holder, name)? {
        false if strict => Err(vm.reference_error(format!("{name} is not defined"))),
        found => Ok(found),
    }
}

pub(super) fn get(vm: &mut Vm, args: &[Value]) -> JsResult {
    let (holder, name) = (object(args[0]), vm.to_key(args[1])?);
    if still_binds(vm, holder, name, args[2].is_truthy())? { vm.get(holder, name) } else { Ok(Value::UNDEFINED) }
}

pub(super) fn set(vm: &mut Vm, args: &[Value]) -> JsResult {
    let (name, strict) = (vm.to_key(args[1])?, args[3].is_truthy());
    still_binds(vm, object(args[0]), name, strict)?;
    vm.store(args[0], name, args[2], StoreMode::assign(strict)).map(nothing)
}
