//! `Proxy`.

use surmise_runtime::exotic::proxy::{self, Proxy};
use surmise_runtime::*;

pub(crate) static DEFINITIONS: &[Definition] = &[Definition::function(
    Standard::Proxy,
    Builtin::constructor("Proxy", 2, construct),
    &[Member::method("revocable", 2, revocable)],
)];

fn create(vm: &mut Vm, args: &Args) -> JsResult {
    match args.get(0).as_object().zip(args.get(1).as_object()) {
        Some((target, handler)) => Ok(proxy::new(vm, target, handler).into()),
        None => Err(vm.type_error("Cannot create proxy with a non-object as target or handler")),
    }
}

fn construct(vm: &mut Vm, args: &Args) -> JsResult {
    vm.require_new(args, "Proxy")?;
    create(vm, args)
}

fn revocable(vm: &mut Vm, args: &Args) -> JsResult {
    static NAMES: [&str; 2] = ["proxy", "revoke"];
    static REVOKE: Builtin = Builtin::new("", 0, |_, args| {
        args.captured().as_instance::<Proxy>().inspect(|proxy| proxy.edit_untraced().parts = None);
        Ok(Value::UNDEFINED)
    });
    let proxy = create(vm, args)?;
    let revoke = vm.new_native_closure(&REVOKE, proxy);
    Ok(vm.new_record(&NAMES, [proxy, revoke.into()]).into())
}
