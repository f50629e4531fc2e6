//! `JSON`.

mod parse;
mod predict;
mod quote;
mod revive;
mod stringify;

use surmise_runtime::*;

pub(crate) static DEFINITIONS: &[Definition] = &[
    Definition::function(Standard::JsonParse, Builtin::new("parse", 2, parse), &[]),
    Definition::object(
        Standard::Json,
        &[
            Member::standard("parse", Standard::JsonParse),
            Member::method("stringify", 3, stringify::stringify),
            Member::method("rawJSON", 1, raw_json),
            Member::method("isRawJSON", 1, |_, args| Ok(args.get(0).as_instance::<RawJson>().is_some().into())),
            Member::tag("JSON"),
        ],
    ),
];

/// The payload of an object that is written as this text.
struct RawJson(Gc<Str>);

trace_fields!(RawJson { 0 });

fn parse(vm: &mut Vm, args: &Args) -> JsResult {
    let text = vm.to_string(args.get(0))?;
    if args.get(1).is_callable() { revive::parse(vm, text, args.get(1)) } else { parse::parse(vm, text, None) }
}

fn raw_json(vm: &mut Vm, args: &Args) -> JsResult {
    let text = vm.to_string(args.get(0))?;
    let units = text.read(vm)?;
    let padded = units.iter().take(1).chain(units.iter().next_back()).any(numeric::is_space);
    if padded || parse::parse(vm, text, None)?.is_object() {
        return Err(vm.syntax_error("JSON.rawJSON requires the text of one primitive, without space around it"));
    }
    let (object, key) = (vm.new_instance_of_kind(Kind::Instance, None, RawJson(text)).object(), vm.key("rawJSON"));
    vm.add_property(object, key, text.into(), Attributes::ENUMERABLE);
    vm.ordinary_prevent_extensions(object);
    Ok(object.into())
}
