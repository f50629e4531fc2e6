//! Primitives and keys as they appear inside an object.

use std::fmt::Write;

use surmise_runtime::*;

use super::layout::{LINE_WIDTH, plural};

const LONGEST_STRING: usize = 10_000;
/// A shorter string stays on one line whatever is in it.
const SHORTEST_SPLIT: usize = 16;

/// `indent` is the column at which the enclosing entries start.
pub(super) fn show(vm: &mut Vm, value: Value, indent: usize) -> JsResult<String> {
    Ok(match value.unpack() {
        Unpacked::String(string) => show_string(string.units(vm), indent),
        Unpacked::Number(number) if number == 0.0 && number.is_sign_negative() => "-0".into(),
        Unpacked::BigInt(_) => vm.to_string(value)?.to_lossy() + "n",
        Unpacked::Undefined
        | Unpacked::Null
        | Unpacked::Boolean(_)
        | Unpacked::Number(_)
        | Unpacked::Symbol(_)
        | Unpacked::Object(_) => vm.describe(value),
    })
}

pub(super) fn show_key(vm: &mut Vm, key: Key) -> String {
    let text = key.to_string();
    let is_word =
        text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_') && text.starts_with(|c: char| !c.is_ascii_digit());
    match key.to_value(vm).as_string() {
        Some(_) if text == "__proto__" => "['__proto__']".into(),
        Some(name) if !is_word => quote(&name.units(vm).iter().collect::<Vec<_>>()),
        Some(_) | None => text,
    }
}

fn show_string(units: Units<'_>, indent: usize) -> String {
    let shown: Vec<u16> = units.iter().take(LONGEST_STRING).collect();
    let mut text = if shown.len() > SHORTEST_SPLIT && shown.len() + indent + 4 > LINE_WIDTH {
        let lines: Vec<String> = shown.split_inclusive(|&unit| unit == u16::from(b'\n')).map(quote).collect();
        lines.join(&format!(" +\n{}", " ".repeat(indent + 2)))
    } else {
        quote(&shown)
    };
    if units.len() > shown.len() {
        _ = write!(text, "... {}", plural(units.len() - shown.len(), "more character"));
    }
    text
}

/// Uses whichever quotation mark needs no escapes.
fn quote(units: &[u16]) -> String {
    let mark = b"'\"`".iter().copied().find(|&mark| !units.contains(&mark.into())).map_or('\'', char::from);
    let mut text = String::from(mark);
    for c in char::decode_utf16(units.iter().copied()) {
        _ = match c {
            Ok('\u{8}') => write!(text, "\\b"),
            Ok('\u{c}') => write!(text, "\\f"),
            Ok(c @ ('\n' | '\r' | '\t')) => write!(text, "{}", c.escape_default()),
            Ok(c) if c == mark || c == '\\' => write!(text, "\\{c}"),
            Ok(c) if c.is_control() => write!(text, "\\x{:02X}", u32::from(c)),
            Ok(c) => write!(text, "{c}"),
            Err(lone) => write!(text, "\\u{:04x}", lone.unpaired_surrogate()),
        };
    }
    text.push(mark);
    text
}
