//! Percent-encoding: the four URI functions, `escape` and `unescape`.

use surmise_runtime::*;

use crate::string::output::Output;
use crate::string::units::{advance, hex_at, is_ascii_unit, pair_at};

pub(crate) static FUNCTIONS: &[Member] = &[
    Member::method("decodeURI", 1, |vm, args| decode(vm, args, DELIMITERS)),
    Member::method("decodeURIComponent", 1, |vm, args| decode(vm, args, AsciiSet(0))),
    Member::method("encodeURI", 1, |vm, args| encode(vm, args, AsciiSet(UNRESERVED.0 | DELIMITERS.0))),
    Member::method("encodeURIComponent", 1, |vm, args| encode(vm, args, UNRESERVED)),
    Member::method("escape", 1, escape),
    Member::method("unescape", 1, unescape),
];

#[derive(Clone, Copy)]
struct AsciiSet(u128);

impl AsciiSet {
    const fn with(self, members: &[u8]) -> AsciiSet {
        match members {
            [first, rest @ ..] => AsciiSet(self.0 | 1 << *first).with(rest),
            [] => self,
        }
    }

    #[inline(always)]
    fn contains(self, unit: u16) -> bool {
        unit < 0x80 && self.0 >> unit & 1 != 0
    }
}

const WORD: AsciiSet = AsciiSet(0).with(b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_");
const UNRESERVED: AsciiSet = WORD.with(b"-.!~*'()");
const DELIMITERS: AsciiSet = AsciiSet(0).with(b";/?:@&=+$,#");
const SPARED_BY_ESCAPE: AsciiSet = WORD.with(b"@*+-./");

/// Copies the argument, but for the units that `is_special` picks. At each of those, `convert` is given the text and
/// the position, and returns where to go on.
#[inline(always)]
fn rewrite(
    vm: &mut Vm,
    args: &Args,
    is_special: impl Fn(u16) -> bool,
    convert: impl Fn(&mut Vm, &mut Output, Units<'_>, usize) -> JsResult<usize>,
) -> JsResult {
    let string = vm.to_string(args.get(0))?;
    let units = string.read(vm)?;
    let (mut output, mut copied) = (None, 0);
    while let Some(special) = vm.pass(|watch| watch.find_unit(units, copied, &is_special))? {
        let output = output.get_or_insert_with(|| Output::with_capacity(2 * units.len()));
        output.push(vm, units.slice(copied..special))?;
        copied = convert(vm, output, units, special)?;
    }
    let Some(mut output) = output else { return Ok(string.into()) };
    output.push(vm, units.slice(copied..units.len()))?;
    output.finish(vm).map(Value::from)
}

#[cold]
fn malformed(vm: &mut Vm) -> Thrown {
    vm.throw_error(Standard::UriErrorPrototype, "URI malformed")
}

fn is_percent(unit: u16) -> bool {
    unit == u16::from(b'%')
}

fn encode(vm: &mut Vm, args: &Args, spared: AsciiSet) -> JsResult {
    let convert = |vm: &mut Vm, output: &mut Output, units: Units<'_>, index| {
        let character = pair_at(units, index).or_else(|| char::from_u32(units.get(index)?.into()));
        for byte in character.ok_or_else(|| malformed(vm))?.encode_utf8(&mut [0; 4]).bytes() {
            output.push_upper_hex(vm, "%", byte.into(), 2)?;
        }
        Ok(advance(units, index, true))
    };
    rewrite(vm, args, |unit| !spared.contains(unit), convert)
}

/// The length of `%XX`.
const ESCAPE_LEN: usize = 3;

/// The character that escapes from `index` on spell in UTF-8.
fn escaped_character(units: Units<'_>, index: usize) -> Option<char> {
    let byte = |count: usize| {
        let at = index + count * ESCAPE_LEN;
        hex_at(units, at + 1, 2).filter(|_| units.get(at).is_some_and(is_percent)).map(|byte| byte as u8)
    };
    let mut buffer = [byte(0)?; 4];
    let len = buffer[0].leading_ones().max(1) as usize;
    let bytes = buffer.get_mut(..len)?;
    for (count, continuation) in bytes.iter_mut().enumerate().skip(1) {
        *continuation = byte(count)?;
    }
    std::str::from_utf8(bytes).ok()?.chars().next()
}

fn decode(vm: &mut Vm, args: &Args, kept_escaped: AsciiSet) -> JsResult {
    rewrite(vm, args, is_percent, |vm, output, units, index| {
        let character = escaped_character(units, index).ok_or_else(|| malformed(vm))?;
        let end = index + character.len_utf8() * ESCAPE_LEN;
        if u16::try_from(character).is_ok_and(|unit| kept_escaped.contains(unit)) {
            output.push(vm, units.slice(index..end))?;
        } else {
            output.push_char(vm, character)?;
        }
        Ok(end)
    })
}

fn escape(vm: &mut Vm, args: &Args) -> JsResult {
    let convert = |vm: &mut Vm, output: &mut Output, units: Units<'_>, index| {
        let unit = units.get(index).unwrap_or_default();
        let (prefix, width) = if unit < 0x100 { ("%", 2) } else { ("%u", 4) };
        output.push_upper_hex(vm, prefix, unit, width).map(|()| index + 1)
    };
    rewrite(vm, args, |unit| !SPARED_BY_ESCAPE.contains(unit), convert)
}

fn unescape(vm: &mut Vm, args: &Args) -> JsResult {
    rewrite(vm, args, is_percent, |vm, output, units, index| {
        let (digits, width) = if is_ascii_unit(units.get(index + 1), b'u') { (index + 2, 4) } else { (index + 1, 2) };
        let (unit, end) = hex_at(units, digits, width).map_or((b'%'.into(), index + 1), |unit| (unit, digits + width));
        output.push_unit(vm, unit).map(|()| end)
    })
}
