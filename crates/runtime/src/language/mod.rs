//! The operations behind `Instr::Runtime`. [`RuntimeOp`] gives the arguments of each.

mod classes;
mod dynamic_scope;
mod globals;
mod iteration;
mod objects;
mod resources;

pub use resources::Resources;
use surmise_bytecode::RuntimeOp;

use crate::coroutine::{async_from_sync, async_function, async_generator, generator};
use crate::*;

/// The arguments are in the caller's frame, where the collector sees them. [`Vm::running`] is the calling function.
pub type Operation = fn(&mut Vm, &[Value]) -> JsResult;

/// The function that carries out an operation.
pub fn operation(op: RuntimeOp) -> Operation {
    match op {
        RuntimeOp::ToObject => |vm, args| vm.to_object(args[0]).map(Value::from),
        RuntimeOp::NewTypeError => |vm, args| new_error(vm, Standard::TypeErrorPrototype, args[0]),
        RuntimeOp::NewReferenceError => |vm, args| new_error(vm, Standard::ReferenceErrorPrototype, args[0]),
        RuntimeOp::GlobalThis => |vm, _| Ok(vm.realm.global.into()),

        RuntimeOp::DeclareGlobals => globals::declare_all,
        RuntimeOp::DeclareGlobalFunction => globals::declare_function,
        RuntimeOp::InitializeGlobal => globals::initialize,
        RuntimeOp::CopyBlockFunction => globals::copy_block_function,
        RuntimeOp::DeleteGlobal => globals::delete,

        RuntimeOp::IsEval => {
            |vm, args| Ok((vm.realm.existing(Standard::Eval).map(Value::from) == Some(args[0])).into())
        }
        RuntimeOp::DirectEval => dynamic_scope::direct_eval,
        RuntimeOp::NewVarObject => |vm, _| Ok(vm.new_object_with_prototype(None).into()),
        RuntimeOp::DeclareEvalVariable => dynamic_scope::declare_variable,
        RuntimeOp::WithHas => dynamic_scope::has,
        RuntimeOp::WithGet => dynamic_scope::get,
        RuntimeOp::WithSet => dynamic_scope::set,

        RuntimeOp::Delete => objects::delete,
        RuntimeOp::SetLiteralPrototype => objects::set_literal_prototype,
        RuntimeOp::CopyProperties => objects::copy_properties,
        RuntimeOp::ObjectRest => objects::rest,
        RuntimeOp::TemplateObject => objects::template_object,
        RuntimeOp::MapArguments => |vm, args| Ok(exotic::mapped_arguments::map(vm, object(args[0]), args[1]).into()),

        RuntimeOp::NewClassPrototype => classes::new_prototype,
        RuntimeOp::LinkClass => classes::link,
        RuntimeOp::DefineMethod => classes::define_method,
        RuntimeOp::DefineGetter => classes::define_getter,
        RuntimeOp::DefineSetter => classes::define_setter,
        RuntimeOp::SetFunctionName => classes::set_function_name,
        RuntimeOp::NewPrivateName => |vm, args| Ok(vm.new_private_name(args[0].as_string()).into()),
        RuntimeOp::HasPrivate => classes::has_private,
        RuntimeOp::GetSuperKeyed => classes::get_super,
        RuntimeOp::SetSuper => classes::set_super,

        RuntimeOp::AppendSpread => iteration::append_spread,
        RuntimeOp::IteratorSkip => iteration::skip,
        RuntimeOp::IteratorRest => iteration::rest,
        RuntimeOp::IteratorClose => iteration::close,
        RuntimeOp::IteratorAbort => iteration::abort,
        RuntimeOp::GetIterator => iteration::get_iterator,
        RuntimeOp::NewNotIterableError => iteration::not_iterable_error,

        RuntimeOp::NewResources => |vm, _| Ok(Value::cell(vm.new_boxed(Resources::default()))),
        RuntimeOp::AddResource => resources::add,
        RuntimeOp::RecordDisposalError => resources::record_error,
        RuntimeOp::DisposeResources => resources::dispose,

        RuntimeOp::NewGenerator => generator::new_generator,
        RuntimeOp::YieldResultAsIs => generator::yield_result_as_is,
        RuntimeOp::NewAsyncFunction => async_function::new_async_function,
        RuntimeOp::NewAsyncGenerator => async_generator::new_async_generator,
        RuntimeOp::Await => async_function::await_value,
        RuntimeOp::AsyncResolve => async_function::resolve,
        RuntimeOp::AsyncReject => async_function::reject,
        RuntimeOp::GetAsyncIterator => async_from_sync::get_async_iterator,

        RuntimeOp::NewModuleCoroutine => module::link::new_module_coroutine,
        RuntimeOp::PublishExport => module::link::publish_export,
        RuntimeOp::ImportMeta => module::import_meta,
        RuntimeOp::DynamicImport => module::dynamic::dynamic_import,
    }
}

fn new_error(vm: &mut Vm, prototype: Standard, message: Value) -> JsResult {
    let message = vm.to_string(message)?.to_lossy();
    Ok(vm.new_error(prototype, &message).into())
}

fn object(argument: Value) -> Gc<Object> {
    argument.as_object().expect("the compiler passes an object")
}

fn site(argument: Value) -> usize {
    argument.as_int().expect("the compiler passes an index") as usize
}

/// The result of an operation that has none.
fn nothing<T>(_: T) -> Value {
    Value::UNDEFINED
}
