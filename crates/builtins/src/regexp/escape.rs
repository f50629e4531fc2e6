//! Escaping text for a pattern, and a pattern for a literal.

use surmise_runtime::*;

use crate::string::output::Output;
use crate::string::units::characters;

/// `RegExp.escape`
pub(super) fn escape(vm: &mut Vm, args: &Args) -> JsResult {
    let text = args.get(0).as_string().ok_or_else(|| vm.type_error("RegExp.escape requires a string"))?;
    let mut output = Output::with_capacity(text.len() + 16);
    for (index, decoded) in characters(text.read(vm)?).enumerate() {
        match decoded {
            Ok(syntax) if r"^$\.*+?()[]{}|/".contains(syntax) => output.push(vm, Units::Latin1(&[b'\\', syntax as u8])),
            Ok(control @ '\t'..='\r') => output.push(vm, Units::Latin1(&[b'\\', b"tnvfr"[control as usize - 9]])),
            Ok(character) => {
                // At the start, a letter or a digit could extend an escape that comes before it.
                let numbered = (index == 0 && character.is_ascii_alphanumeric())
                    || ",-=<>#&!%:;@~'`\"".contains(character)
                    || u16::try_from(character).is_ok_and(numeric::is_space);
                match u8::try_from(character) {
                    _ if !numbered => output.push_char(vm, character),
                    Ok(byte) => output.push_hex(vm, r"\x", byte.into(), 2),
                    Err(_) => output.push_hex(vm, r"\u", character as u16, 4),
                }
            }
            Err(surrogate) => output.push_hex(vm, r"\u", surrogate, 4),
        }?;
    }
    output.finish(vm).map(Value::from)
}

fn line_break_escape(unit: u16) -> Option<&'static str> {
    match unit {
        0x0A => Some("n"),
        0x0D => Some("r"),
        0x2028 => Some("u2028"),
        0x2029 => Some("u2029"),
        _ => None,
    }
}

/// The source as it could stand between two slashes.
pub(super) fn for_literal(vm: &mut Vm, source: Gc<Str>) -> JsResult {
    let units = source.read(vm)?;
    if !units.iter().any(|unit| unit == u16::from(b'/') || line_break_escape(unit).is_some()) {
        return Ok(source.into());
    }
    let mut output = Output::with_capacity(units.len() + 16);
    let (mut escaped, mut in_class) = (false, false);
    for unit in units.iter() {
        let is = |ascii: u8| !escaped && unit == u16::from(ascii);
        let line_break = line_break_escape(unit);
        if (is(b'/') && !in_class) || (line_break.is_some() && !escaped) {
            output.push_unit(vm, b'\\')?;
        }
        match line_break {
            Some(letters) => output.push_ascii(vm, letters)?,
            None => output.push_unit(vm, unit)?,
        }
        in_class = (in_class || is(b'[')) && !is(b']');
        escaped = is(b'\\');
    }
    output.finish(vm).map(Value::from)
}
