//! Objects that say how they are to be shown, as libraries written for Node have them do.

use surmise_runtime::*;

use super::inspect::{Options, inspect};

const SYMBOL: &str = "nodejs.util.inspect.custom";

#[derive(Default)]
struct State {
    symbol: Option<Gc<Symbol>>,
}

trace_fields!(State { symbol });

fn symbol(vm: &mut Vm) -> JsResult<Option<Gc<Symbol>>> {
    if vm.state::<State>().symbol.is_none() {
        let (class, key, name) = (vm.standard(Standard::Symbol), vm.key("for"), vm.atom(SYMBOL));
        let symbol = match vm.peek(class, key).filter(|method| method.is_callable()) {
            Some(method) => vm.call(method, class, &[name.into()])?.as_symbol(),
            None => None,
        };
        vm.state::<State>().symbol = symbol;
    }
    Ok(vm.state::<State>().symbol)
}

/// The text or the other value that the object wants to be shown as.
pub(super) fn view(vm: &mut Vm, object: Gc<Object>, options: Options) -> JsResult<Option<Value>> {
    static NAMES: [&str; 3] = ["depth", "colors", "stylize"];
    static STYLIZE: Builtin = Builtin::new("stylize", 2, |_, args| Ok(args.get(0)));
    static INSPECT: Builtin = Builtin::new("inspect", 2, |vm, args| {
        let options = Options::PLAIN.with(vm, args.get(1))?;
        inspect(vm, args.get(0), options).map(|text| vm.new_string(&text).into())
    });
    let method = symbol(vm)?.and_then(|symbol| vm.peek(object, symbol.into()));
    // A prototype's method is meant for its instances.
    let Some(method) =
        method.filter(|method| method.is_callable() && vm.lookup(object, vm.names.constructor).is_none())
    else {
        return Ok(None);
    };
    let depth = Value::number(options.levels as f64 - 1.0);
    let [stylize, inspect] = [&STYLIZE, &INSPECT].map(|builtin| vm.new_native(builtin).into());
    let chosen = vm.new_record(&NAMES, [depth, options.colors.into(), stylize]);
    let view = vm.call(method, object, &[depth, chosen.into(), inspect])?;
    Ok(Some(view).filter(|&view| view != object.into()))
}
