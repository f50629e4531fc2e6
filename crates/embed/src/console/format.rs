//! A console method's arguments as one line, with the `%` directives of the first.

use surmise_runtime::*;

use super::inspect::{Options, inspect};

pub(super) fn format(vm: &mut Vm, arguments: &[Value], options: Options) -> JsResult<String> {
    let Some((&first, rest)) = arguments.split_first() else { return Ok(String::new()) };
    let mut rest = rest.iter().copied();
    let mut line = word(vm, first, options)?;
    if first.is_string() && arguments.len() > 1 && line.contains('%') {
        line = substitute(vm, &line, &mut rest, options)?;
    }
    for value in rest {
        line.push(' ');
        let more = word(vm, value, options)?;
        append(vm, &mut line, &more)?;
    }
    Ok(line)
}

pub(super) fn append(vm: &mut Vm, line: &mut String, more: &str) -> JsResult<()> {
    check_size(vm, line.len() + more.len())?;
    line.push_str(more);
    Ok(())
}

/// Text that is being put together may be no larger than a string could be.
pub(super) fn check_size(vm: &mut Vm, bytes: usize) -> JsResult<()> {
    if bytes > Str::MAX_LEN { Err(vm.string_too_long()) } else { vm.reserve(bytes) }
}

/// Puts spaces after each line break.
pub(super) fn indent_breaks(vm: &mut Vm, text: &str, spaces: usize) -> JsResult<String> {
    let breaks = text.matches('\n').count();
    check_size(vm, text.len().saturating_add(breaks.saturating_mul(spaces)))?;
    Ok(if breaks == 0 { text.into() } else { text.replace('\n', &format!("\n{}", " ".repeat(spaces))) })
}

pub(super) fn word(vm: &mut Vm, value: Value, options: Options) -> JsResult<String> {
    value.as_string().map_or_else(|| inspect(vm, value, options), |string| Ok(string.to_lossy()))
}

fn substitute(
    vm: &mut Vm,
    template: &str,
    values: &mut impl Iterator<Item = Value>,
    options: Options,
) -> JsResult<String> {
    let (mut line, mut chars) = (String::new(), template.chars().peekable());
    while let Some(c) = chars.next() {
        if c == '%'
            && chars.next_if_eq(&'%').is_none()
            && let Some(directive) = chars.peek().copied().and_then(directive)
            && let Some(value) = values.next()
        {
            chars.next();
            let text = directive(vm, value, options)?;
            append(vm, &mut line, &text)?;
        } else {
            line.push(c);
        }
    }
    Ok(line)
}

type Directive = fn(&mut Vm, Value, Options) -> JsResult<String>;

fn directive(letter: char) -> Option<Directive> {
    Some(match letter {
        's' => |vm, value, _| string(vm, value),
        'd' => |vm, value, _| number(vm, value, Standard::Number),
        'i' => |vm, value, _| number(vm, value, Standard::ParseInt),
        'f' => |vm, value, _| number(vm, value, Standard::ParseFloat),
        'j' => |vm, value, _| json(vm, value),
        'o' => |vm, value, options| inspect(vm, value, Options { levels: 5, hidden: true, ..options }),
        'O' => inspect,
        // A style, which only a browser could show.
        'c' => |_, _, _| Ok(String::new()),
        _ => return None,
    })
}

/// An object is converted only if a script wrote its conversion.
fn string(vm: &mut Vm, value: Value) -> JsResult<String> {
    let Some(object) = value.as_object() else { return word(vm, value, Options::PLAIN) };
    let conversions = [vm.get(object, vm.names.to_string)?, vm.get(object, vm.symbols.to_primitive)?];
    if value.is_callable() || conversions.into_iter().any(|method| Closure::of(method).is_some()) {
        Ok(vm.to_string(value)?.to_lossy())
    } else {
        inspect(vm, value, Options { levels: 1, ..Options::PLAIN })
    }
}

fn number(vm: &mut Vm, value: Value, conversion: Standard) -> JsResult<String> {
    let number = if value.as_symbol().is_some() {
        Value::NAN
    } else if value.as_bigint().is_some() && conversion != Standard::ParseFloat {
        value
    } else {
        let conversion = vm.standard(conversion);
        vm.call(conversion, Value::UNDEFINED, &[value])?
    };
    word(vm, number, Options::PLAIN)
}

fn json(vm: &mut Vm, value: Value) -> JsResult<String> {
    let (json, stringify) = (vm.standard(Standard::Json), vm.key("stringify"));
    match vm.invoke(json, stringify, &[value]) {
        Ok(text) => word(vm, text, Options::PLAIN),
        Err(thrown) => {
            let error = vm.catch(thrown)?;
            let is_cycle = vm.to_string(error)?.to_lossy().starts_with("TypeError: Converting circular");
            if is_cycle { Ok("[Circular]".into()) } else { Err(vm.throw(error)) }
        }
    }
}
