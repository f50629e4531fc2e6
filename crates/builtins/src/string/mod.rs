//! `String`.

mod basic;
mod case;
mod collate;
pub(crate) mod find;
mod html;
mod iterator;
mod locale;
pub(crate) mod output;
mod pattern;
mod search;
pub(crate) mod substitute;
mod unicode;
pub(crate) mod units;

use surmise_runtime::*;

use case::Case;
use output::Output;

pub(crate) static DEFINITIONS: &[Definition] = &[
    Definition::function(
        Standard::String,
        Builtin::constructor("String", 1, construct).intrinsic(Intrinsic::ToString),
        &[
            Member::prototype(Standard::StringPrototype),
            Member::intrinsic("fromCharCode", 1, from_char_code, Intrinsic::StringFromCharCode),
            Member::method("fromCodePoint", 1, from_code_point),
            Member::method("raw", 1, raw),
        ],
    ),
    Definition::custom(
        Standard::StringPrototype,
        |vm| {
            let (prototype, empty) = (vm.standard(Standard::ObjectPrototype), vm.empty_string());
            let object = vm.new_wrapper(prototype, empty.into());
            // Strings have no shape that names it, and a read past their end looks here.
            vm.note_prototype(object);
            object
        },
        &[
            Member::standard("constructor", Standard::String),
            Member::intrinsic("at", 1, basic::at, Intrinsic::StringAt),
            Member::intrinsic("charAt", 1, basic::char_at, Intrinsic::StringCharAt),
            Member::intrinsic("charCodeAt", 1, basic::char_code_at, Intrinsic::StringCharCodeAt),
            Member::intrinsic("codePointAt", 1, basic::code_point_at, Intrinsic::StringCodePointAt),
            Member::method("concat", 1, basic::concat),
            Member::method("endsWith", 1, search::ends_with),
            Member::method("includes", 1, search::includes),
            Member::method("indexOf", 1, search::index_of),
            Member::method("isWellFormed", 0, unicode::is_well_formed),
            Member::method("lastIndexOf", 1, search::last_index_of),
            Member::method("localeCompare", 1, collate::locale_compare),
            Member::method("match", 1, pattern::match_),
            Member::method("matchAll", 1, pattern::match_all),
            Member::method("normalize", 0, unicode::normalize),
            Member::method("padEnd", 1, |vm, args| basic::pad(vm, args, basic::Side::End)),
            Member::method("padStart", 1, |vm, args| basic::pad(vm, args, basic::Side::Start)),
            Member::method("repeat", 1, basic::repeat),
            Member::method("replace", 2, pattern::replace),
            Member::method("replaceAll", 2, pattern::replace_all),
            Member::method("search", 1, pattern::search),
            Member::method("slice", 2, basic::slice),
            Member::method("split", 2, pattern::split),
            Member::method("startsWith", 1, search::starts_with),
            Member::method("substr", 2, basic::substr),
            Member::method("substring", 2, basic::substring),
            Member::method("toLocaleLowerCase", 0, |vm, args| case::convert_for_locale(vm, args, Case::Lower)),
            Member::method("toLocaleUpperCase", 0, |vm, args| case::convert_for_locale(vm, args, Case::Upper)),
            Member::method("toLowerCase", 0, |vm, args| case::convert(vm, args, Case::Lower)),
            Member::method("toString", 0, value_of),
            Member::method("toUpperCase", 0, |vm, args| case::convert(vm, args, Case::Upper)),
            Member::method("toWellFormed", 0, unicode::to_well_formed),
            Member::method("trim", 0, |vm, args| basic::trim(vm, args, &[basic::Side::Start, basic::Side::End])),
            Member::method("trimEnd", 0, |vm, args| basic::trim(vm, args, &[basic::Side::End])),
            Member::method("trimStart", 0, |vm, args| basic::trim(vm, args, &[basic::Side::Start])),
            Member::Alias { name: "trimLeft", of: "trimStart" },
            Member::Alias { name: "trimRight", of: "trimEnd" },
            Member::method("valueOf", 0, value_of),
            Member::method("[Symbol.iterator]", 0, iterator::open),
            Member::Group(html::METHODS),
        ],
    ),
    Definition::object(
        Standard::StringIteratorPrototype,
        &[
            Member::Method(Builtin::next(iterator::step).quickly(iterator::quick_step).draining(iterator::drain)),
            Member::tag("String Iterator"),
        ],
    )
    .inheriting(Standard::IteratorPrototype),
];

/// The name of the running native function, for messages.
pub(crate) fn method_name(args: &Args) -> &'static str {
    Native::of(args.callee().into()).map_or("", |native| native.builtin.name)
}

/// The receiver, which may be anything but `null` and `undefined`.
#[inline(always)]
fn receiver(vm: &mut Vm, args: &Args) -> JsResult {
    #[cold]
    fn refuse(vm: &mut Vm, args: &Args) -> Thrown {
        vm.type_error(format!("String.prototype.{} called on null or undefined", method_name(args)))
    }
    if args.this().is_nullish() { Err(refuse(vm, args)) } else { Ok(args.this()) }
}

#[inline(always)]
fn this_string(vm: &mut Vm, args: &Args) -> JsResult<Gc<Str>> {
    args.this().as_string().map_or_else(|| receiver(vm, args).and_then(|this| vm.to_string(this)), Ok)
}

/// A position within `0..=len`, where a negative one is zero. `undefined` gives `default`.
#[inline(always)]
fn clamped(vm: &mut Vm, position: Value, len: usize, default: usize) -> JsResult<usize> {
    if position.is_undefined() { Ok(default) } else { Ok(vm.to_length(position)?.min(len as u64) as usize) }
}

/// A search's result, where -1 means none.
pub(crate) fn position_value(position: Option<usize>) -> Value {
    position.map_or(Value::int(-1), Value::from)
}

fn construct(vm: &mut Vm, args: &Args) -> JsResult {
    let called = args.new_target().is_undefined();
    let string = match args.get(0).as_symbol() {
        _ if args.is_empty() => vm.empty_string(),
        Some(symbol) if called => crate::symbol::descriptive_string(vm, symbol)?,
        _ => vm.to_string(args.get(0))?,
    };
    if called {
        return Ok(string.into());
    }
    let prototype = vm.prototype_for(args.new_target(), Standard::StringPrototype)?;
    Ok(vm.new_wrapper(prototype, string.into()).into())
}

fn value_of(vm: &mut Vm, args: &Args) -> JsResult {
    vm.this_primitive(args.this(), Types::STRING, "String")
}

fn from_char_code(vm: &mut Vm, args: &Args) -> JsResult {
    let as_byte = |code: &Value| u8::try_from(code.as_int()?).ok();
    if args.len() > 1 && args.all().iter().all(|code| as_byte(code).is_some()) {
        let bytes = args.all().iter().filter_map(as_byte);
        return Ok(vm
            .new_latin1(args.len(), |text| text.iter_mut().zip(bytes).for_each(|(to, byte)| *to = byte))
            .into());
    }
    let mut units = smallvec::SmallVec::<[u16; 16]>::with_capacity(args.len());
    for &code in args.all() {
        units.push(vm.to_int32(code)? as u16);
    }
    Ok(vm.new_string_from(Units::Utf16(&units)).into())
}

fn from_code_point(vm: &mut Vm, args: &Args) -> JsResult {
    let mut units = smallvec::SmallVec::<[u16; 16]>::with_capacity(args.len());
    for &code in args.all() {
        let number = vm.to_number(code)?;
        let code_point = (number as u32).min(char::MAX.into());
        if f64::from(code_point) != number {
            return Err(vm.range_error(format!("Invalid code point {}", vm.describe(number.into()))));
        }
        match char::from_u32(code_point) {
            Some(character) => units.extend_from_slice(character.encode_utf16(&mut [0; 2])),
            None => units.push(code_point as u16),
        }
    }
    Ok(vm.new_string_from(Units::Utf16(&units)).into())
}

fn raw(vm: &mut Vm, args: &Args) -> JsResult {
    let (template, key) = (vm.to_object(args.get(0))?, vm.key("raw"));
    let literals = vm.get(template, key).and_then(|raw| vm.to_object(raw))?;
    let mut output = Output::with_capacity(64);
    for index in 0..vm.length_of(literals)? {
        vm.poll()?;
        if let Some(&substitution) = args.all().get(index as usize).filter(|_| index > 0) {
            vm.to_string(substitution).and_then(|text| output.push_string(vm, text))?;
        }
        let literal = vm.get_index(literals, index)?;
        vm.to_string(literal).and_then(|text| output.push_string(vm, text))?;
    }
    output.finish(vm).map(Value::from)
}
