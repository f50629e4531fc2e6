//! The legacy methods that wrap a string in an HTML element.

use surmise_runtime::*;

use super::output::Output;
use super::this_string;

pub(super) static METHODS: &[Member] = &[
    Member::method("anchor", 1, |vm, args| element(vm, args, "a", Some("name"))),
    Member::method("big", 0, |vm, args| element(vm, args, "big", None)),
    Member::method("blink", 0, |vm, args| element(vm, args, "blink", None)),
    Member::method("bold", 0, |vm, args| element(vm, args, "b", None)),
    Member::method("fixed", 0, |vm, args| element(vm, args, "tt", None)),
    Member::method("fontcolor", 1, |vm, args| element(vm, args, "font", Some("color"))),
    Member::method("fontsize", 1, |vm, args| element(vm, args, "font", Some("size"))),
    Member::method("italics", 0, |vm, args| element(vm, args, "i", None)),
    Member::method("link", 1, |vm, args| element(vm, args, "a", Some("href"))),
    Member::method("small", 0, |vm, args| element(vm, args, "small", None)),
    Member::method("strike", 0, |vm, args| element(vm, args, "strike", None)),
    Member::method("sub", 0, |vm, args| element(vm, args, "sub", None)),
    Member::method("sup", 0, |vm, args| element(vm, args, "sup", None)),
];

fn element(vm: &mut Vm, args: &Args, tag: &str, attribute: Option<&str>) -> JsResult {
    let content = this_string(vm, args)?;
    let mut output = Output::with_capacity(content.len() + 32);
    output.push_ascii(vm, &format!("<{tag}"))?;
    if let Some(attribute) = attribute {
        let value = vm.to_string(args.get(0))?;
        output.push_ascii(vm, &format!(" {attribute}=\""))?;
        for unit in value.read(vm)?.iter() {
            if unit == u16::from(b'"') { output.push_ascii(vm, "&quot;")? } else { output.push_unit(vm, unit)? }
        }
        output.push_unit(vm, b'"')?;
    }
    output.push_unit(vm, b'>')?;
    output.push_string(vm, content)?;
    output.push_ascii(vm, &format!("</{tag}>"))?;
    output.finish(vm).map(Value::from)
}
