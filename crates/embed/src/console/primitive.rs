//! Primitives and keys as they appear inside an object.

use std::fmt::Write;

use surmise_runtime::*;

use super::inspect::Options;
use super::layout::plural;
use super::style::Style;

/// A shorter string stays on one line whatever is in it.
const SHORTEST_SPLIT: usize = 16;

/// `indent` is the column at which the enclosing entries start.
pub(super) fn show(vm: &mut Vm, value: Value, options: Options, indent: usize) -> JsResult<String> {
    let (style, text) = match value.unpack() {
        Unpacked::String(string) => {
            // No escape is longer than this.
            vm.reserve(6 * string.len().min(options.longest_string))?;
            return Ok(show_string(string.units(vm), options, indent));
        }
        Unpacked::Number(number) if number == 0.0 && number.is_sign_negative() => (Style::Number, "-0".into()),
        Unpacked::BigInt(_) => (Style::Number, vm.to_string(value)?.to_lossy() + "n"),
        Unpacked::Number(_) | Unpacked::Boolean(_) => (Style::Number, vm.describe(value)),
        Unpacked::Undefined => (Style::Absent, vm.describe(value)),
        Unpacked::Null => (Style::Null, vm.describe(value)),
        Unpacked::Symbol(_) | Unpacked::Object(_) => (Style::String, vm.describe(value)),
    };
    Ok(style.paint(options.colors, text))
}

pub(super) fn show_key(vm: &mut Vm, key: Key, colors: bool) -> String {
    let text = key.to_string();
    let is_word =
        text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_') && text.starts_with(|c: char| !c.is_ascii_digit());
    match key.to_value(vm).as_string() {
        Some(_) if text == "__proto__" => "['__proto__']".into(),
        Some(_) if is_word => text,
        Some(name) => Style::String.paint(colors, quote(&name.units(vm).iter().collect::<Vec<_>>())),
        None => Style::String.paint(colors, escape(&text.encode_utf16().collect::<Vec<_>>(), '\'')),
    }
}

fn show_string(units: Units<'_>, options: Options, indent: usize) -> String {
    let quote = |units: &[u16]| Style::String.paint(options.colors, quote(units));
    let shown: Vec<u16> = units.iter().take(options.longest_string).collect();
    let mut text = if shown.len() > SHORTEST_SPLIT && shown.len() + indent + 4 > options.line_width {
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
    let has = |mark: u8| units.contains(&mark.into());
    let is_template = || units.windows(2).any(|pair| pair == b"${".map(u16::from));
    let mark = b"'\"`".iter().copied().find(|&mark| !(has(mark) || mark == b'`' && is_template()));
    let mark = mark.map_or('\'', char::from);
    format!("{mark}{}{mark}", escape(units, mark))
}

fn escape(units: &[u16], mark: char) -> String {
    let mut text = String::with_capacity(units.len());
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
    text
}
