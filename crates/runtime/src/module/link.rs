//! Giving modules their environments, and keeping each import a copy of its export.

use surmise_bytecode::{EnvSlot, ErrorKind, ExportSource, ImportName, Span, SyntaxError};

use super::resolve::{Binding, Unresolved, namespace, resolve};
use super::{Module, ModuleCell, Status};
use crate::coroutine::async_function::new_coroutine;
use crate::*;

/// Links all of the modules, or none.
pub(super) fn link(vm: &mut Vm, modules: &[ModuleCell]) -> JsResult<()> {
    let mut imports = Vec::new();
    for &module in modules {
        let info = module.info.clone();
        for export in &info.exports {
            if let ExportSource::Indirect { request, name } = &export.source {
                find(vm, module, *request, name, export.span)?;
            }
        }
        for import in &info.imports {
            let binding = find(vm, module, import.request, &import.name, import.span)?;
            if let Binding::Namespace(exporter) = binding {
                namespace(vm, exporter)?;
            }
            imports.push((module, import.slot, binding));
        }
    }
    for module in modules {
        vm.call(module.code.expect("an unlinked module has code"), Value::UNDEFINED, &[])?;
    }
    for (module, slot, binding) in imports {
        let (env, value) = (module.env.expect("an importer has an environment"), binding.read(vm)?);
        if !value.is_hole() {
            env.set(vm, slot, value);
        }
        if let Binding::Variable(exporter, exported) = binding {
            let copies = &mut exporter.edit(vm).copies;
            copies.resize_with(copies.len().max(exported.index() + 1), Vec::new);
            copies[exported.index()].push((env, slot));
        }
    }
    modules.iter().for_each(|module| module.edit_untraced().status = Status::Linked);
    Ok(())
}

fn find(vm: &mut Vm, importer: ModuleCell, request: usize, name: &ImportName, span: Span) -> JsResult<Binding> {
    vm.poll()?;
    let exporter = importer.requested[request];
    let ImportName::Named(name) = name else { return Ok(Binding::Namespace(exporter)) };
    let key = vm.text_key(name);
    resolve(vm, exporter, key).map_err(|fault| {
        let complaint = match fault {
            Unresolved::Missing => "does not provide an export named",
            Unresolved::Ambiguous => "contains conflicting star exports for name",
        };
        let specifier = &importer.info.requests[request].specifier;
        let message = format!("The requested module '{specifier}' {complaint} '{name}'");
        vm.throw_syntax_error(SyntaxError { kind: ErrorKind::Syntax, message, span, source: importer.source.clone() })
    })
}

pub(crate) fn new_module_coroutine(vm: &mut Vm, arguments: &[Value]) -> JsResult {
    let module = Module::known(arguments[0]);
    let promise = if module.info.has_top_level_await { vm.new_promise().into() } else { Value::UNDEFINED };
    let coroutine = new_coroutine(vm, promise);
    let record = module.edit(vm);
    (record.env, record.coroutine) = (Env::of(arguments[1]), Some(coroutine));
    Ok(coroutine.into())
}

pub(crate) fn publish_export(vm: &mut Vm, arguments: &[Value]) -> JsResult {
    let (module, slot) = (Module::known(arguments[0]), arguments[1].as_int().expect("the compiler passes a slot"));
    let copies: &[(Env, EnvSlot)] = module.copies.get(slot as usize).map_or(&[], Vec::as_slice);
    copies.iter().for_each(|&(env, slot)| env.set(vm, slot, arguments[2]));
    Ok(Value::UNDEFINED)
}
