//! `RegExp`.
//!
//! Scripts can replace `exec`, the flags and the species, and the methods must then go through them. So each has a
//! general form, and one for a [`pristine`] object that works on capture offsets alone.

mod escape;
mod exec;
mod iterator;
mod legacy;
mod matching;
mod protocol;
mod replace;
mod split;

use surmise_regexp::Flags;
use surmise_runtime::regexp::{Pattern, RegExp, text};
use surmise_runtime::*;

pub(crate) use iterator::match_all;
pub(crate) use matching::{match_, search};
pub(crate) use protocol::{is_global, is_regexp, pristine};
pub(crate) use replace::replace;
pub(crate) use split::{split, split_limit};

use crate::string::method_name;

type RegExpObject = Gc<Instance<RegExp>>;
type SharedPattern = Gc<Boxed<Pattern>>;

/// A method that `String.prototype` delegates to, given its receiver, its subject and its second argument.
pub(crate) type Operation = fn(&mut Vm, Gc<Object>, Gc<Str>, Value) -> JsResult;

pub(crate) static DEFINITIONS: &[Definition] = &[
    Definition::function(
        Standard::RegExp,
        Builtin::constructor("RegExp", 2, construct),
        &[
            Member::prototype(Standard::RegExpPrototype),
            Member::method("escape", 1, escape::escape),
            Member::Group(legacy::ACCESSORS),
            Member::Group(&SPECIES),
        ],
    ),
    Definition::object(
        Standard::RegExpPrototype,
        &[
            Member::standard("constructor", Standard::RegExp),
            Member::Group(&PROTOCOL),
            Member::getter("source", source),
            Member::method("compile", 2, compile),
            Member::method("test", 1, |vm, args| operate(vm, args, matching::test)),
            Member::method("toString", 0, to_string),
        ],
    ),
    Definition::object(
        Standard::RegExpStringIteratorPrototype,
        &[Member::Method(Builtin::next(iterator::step)), Member::tag("RegExp String Iterator")],
    )
    .inheriting(Standard::IteratorPrototype),
];

// These two are arrays because their members are known by address, and what a reference points at may be copied.
static SPECIES: [Member; 1] = [Member::SPECIES];

/// The members that the shortcuts for a pristine object do not consult.
static PROTOCOL: [Member; 15] = [
    Member::method("exec", 1, exec::exec),
    Member::getter("flags", flags),
    Member::getter("dotAll", |vm, args| flag(vm, args, Flags::DOT_ALL)),
    Member::getter("global", |vm, args| flag(vm, args, Flags::GLOBAL)),
    Member::getter("hasIndices", |vm, args| flag(vm, args, Flags::HAS_INDICES)),
    Member::getter("ignoreCase", |vm, args| flag(vm, args, Flags::IGNORE_CASE)),
    Member::getter("multiline", |vm, args| flag(vm, args, Flags::MULTILINE)),
    Member::getter("sticky", |vm, args| flag(vm, args, Flags::STICKY)),
    Member::getter("unicode", |vm, args| flag(vm, args, Flags::UNICODE)),
    Member::getter("unicodeSets", |vm, args| flag(vm, args, Flags::UNICODE_SETS)),
    Member::method("[Symbol.match]", 1, |vm, args| operate(vm, args, match_)),
    Member::method("[Symbol.matchAll]", 1, |vm, args| operate(vm, args, match_all)),
    Member::method("[Symbol.replace]", 2, |vm, args| operate(vm, args, replace)),
    Member::method("[Symbol.search]", 1, |vm, args| operate(vm, args, search)),
    Member::method("[Symbol.split]", 2, |vm, args| operate(vm, args, split)),
];

#[cold]
fn incompatible(vm: &mut Vm, args: &Args) -> Thrown {
    let (name, this) = (method_name(args), vm.describe(args.this()));
    let dot = if name.starts_with('[') { "" } else { "." };
    vm.type_error(format!("Method RegExp.prototype{dot}{name} called on incompatible receiver {this}"))
}

#[inline(always)]
fn this_object(vm: &mut Vm, args: &Args) -> JsResult<Gc<Object>> {
    args.this().as_object().ok_or_else(|| incompatible(vm, args))
}

#[inline(always)]
fn operate(vm: &mut Vm, args: &Args, operation: Operation) -> JsResult {
    let (object, subject) = (this_object(vm, args)?, vm.to_string(args.get(0))?);
    operation(vm, object, subject, args.get(1))
}

/// Either part may be `undefined`, for the empty string.
pub(crate) fn pattern_from(vm: &mut Vm, source: Value, flags: Value) -> JsResult<SharedPattern> {
    let mut convert = |part: Value| if part.is_undefined() { Ok(vm.empty_string()) } else { vm.to_string(part) };
    let (source, letters) = (convert(source)?, convert(flags)?);
    match Flags::parse(text(letters.read(vm)?)) {
        Ok(flags) => vm.pattern(source, flags),
        Err(reason) => Err(vm.syntax_error(format!("{reason}: {}", vm.describe(letters.into())))),
    }
}

fn construct(vm: &mut Vm, args: &Args) -> JsResult {
    let (mut source, mut flags, callee) = (args.get(0), args.get(1), Value::from(args.callee()));
    let acts_as_regexp = is_regexp(vm, source)?;
    let called = args.new_target().is_undefined();
    if called && acts_as_regexp && flags.is_undefined() && vm.get_value(source, vm.names.constructor)? == callee {
        return Ok(source);
    }
    let model = source.as_instance::<RegExp>().map(|model| model.pattern);
    if let Some(model) = model {
        source = model.source.into();
    } else if acts_as_regexp {
        let (model, key) = (source, vm.key("source"));
        source = vm.get_value(model, key)?;
        if flags.is_undefined() {
            flags = vm.get_value(model, vm.names.flags)?;
        }
    }
    let subclassed = !called && args.new_target() != callee;
    let prototype = subclassed.then(|| vm.prototype_for(args.new_target(), Standard::RegExpPrototype)).transpose()?;
    let pattern = model.filter(|_| flags.is_undefined()).map_or_else(|| pattern_from(vm, source, flags), Ok)?;
    let Some(prototype) = prototype else { return Ok(vm.new_regexp(pattern).into()) };
    let (object, key) = (vm.new_instance(prototype, RegExp { pattern, home: None }).object(), vm.names.last_index);
    vm.add_property(object, key, Value::int(0), Attributes::WRITABLE);
    Ok(object.into())
}

fn compile(vm: &mut Vm, args: &Args) -> JsResult {
    let regexp = args.this().as_instance::<RegExp>().filter(|regexp| regexp.home == Some(vm.realm));
    let regexp = regexp.ok_or_else(|| incompatible(vm, args))?;
    let pattern = match args.get(0).as_instance::<RegExp>() {
        Some(model) if args.get(1).is_undefined() => model.pattern,
        Some(_) => return Err(vm.type_error("Cannot supply flags when compiling one RegExp from another")),
        None => pattern_from(vm, args.get(0), args.get(1))?,
    };
    regexp.edit(vm).pattern = pattern;
    exec::set_last_index(vm, regexp.object(), 0)?;
    Ok(regexp.into())
}

/// The receiver's pattern, or none if it is `RegExp.prototype` itself.
fn this_pattern(vm: &mut Vm, args: &Args) -> JsResult<Option<SharedPattern>> {
    match args.this().as_instance::<RegExp>() {
        Some(regexp) => Ok(Some(regexp.pattern)),
        None if args.this() == vm.standard(Standard::RegExpPrototype).into() => Ok(None),
        None => Err(incompatible(vm, args)),
    }
}

fn flag(vm: &mut Vm, args: &Args, flag: Flags) -> JsResult {
    Ok(this_pattern(vm, args)?.map_or(Value::UNDEFINED, |pattern| pattern.flags.contains(flag).into()))
}

fn flags(vm: &mut Vm, args: &Args) -> JsResult {
    const ACCESSORS: [(&str, Flags); 8] = [
        ("hasIndices", Flags::HAS_INDICES),
        ("global", Flags::GLOBAL),
        ("ignoreCase", Flags::IGNORE_CASE),
        ("multiline", Flags::MULTILINE),
        ("dotAll", Flags::DOT_ALL),
        ("unicode", Flags::UNICODE),
        ("unicodeSets", Flags::UNICODE_SETS),
        ("sticky", Flags::STICKY),
    ];
    let object = this_object(vm, args)?;
    let flags = match pristine(vm, object) {
        Some(regexp) => regexp.pattern.flags,
        None => ACCESSORS.into_iter().try_fold(Flags::empty(), |flags, (name, flag)| {
            let key = vm.key(name);
            vm.get(object, key).map(|value| if value.is_truthy() { flags | flag } else { flags })
        })?,
    };
    let mut letters = smallvec::SmallVec::<[u8; 8]>::new();
    flags.letters().for_each(|letter| letters.push(letter));
    Ok(vm.new_string_from(Units::Latin1(&letters)).into())
}

fn source(vm: &mut Vm, args: &Args) -> JsResult {
    match this_pattern(vm, args)?.filter(|pattern| !pattern.source.is_empty()) {
        Some(pattern) => escape::for_literal(vm, pattern.source),
        None => Ok(vm.atom("(?:)").into()),
    }
}

fn to_string(vm: &mut Vm, args: &Args) -> JsResult {
    let (object, slash) = (this_object(vm, args)?, vm.unit_string(b'/'.into()));
    let mut literal = vm.empty_string();
    for key in [vm.key("source"), vm.names.flags] {
        let part = vm.get(object, key).and_then(|part| vm.to_string(part))?;
        literal = vm.concat(literal, slash).and_then(|front| vm.concat(front, part))?;
    }
    Ok(literal.into())
}
