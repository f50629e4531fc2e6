//! `Date`.

mod calendar;
mod format;
mod parse;
mod tokens;
mod zone;

use std::time::{SystemTime, UNIX_EPOCH};

use calendar::*;
use format::{Format, format};
use surmise_runtime::*;
pub(crate) use zone::LocalZone;

/// The payload of a date.
pub struct Date {
    /// Milliseconds from the start of 1970, unless the date is invalid.
    pub time: Option<i64>,
}

trace_fields!(Date {});

const LOCAL: bool = true;
const UTC: bool = false;

pub(crate) static DEFINITIONS: &[Definition] = &[
    Definition::function(
        Standard::Date,
        Builtin::constructor("Date", 7, construct),
        &[
            Member::prototype(Standard::DatePrototype),
            Member::method("now", 0, |_, _| Ok(time_value(now()))),
            Member::method("parse", 1, |vm, args| {
                vm.to_string(args.get(0)).map(|text| time_value(parse::parse(vm, text)))
            }),
            Member::method("UTC", 7, |vm, args| join_arguments(vm, args).map(|time| time_value(clip(time)))),
        ],
    ),
    Definition::object(
        Standard::DatePrototype,
        &[
            Member::standard("constructor", Standard::Date),
            Member::method("toString", 0, |vm, args| to_text(vm, args, Format::Full)),
            Member::method("toDateString", 0, |vm, args| to_text(vm, args, Format::Date)),
            Member::method("toTimeString", 0, |vm, args| to_text(vm, args, Format::Time)),
            Member::method("toISOString", 0, |vm, args| {
                valid_time(vm, args).map(|time| format(vm, Some(time), Format::Iso))
            }),
            Member::method("toUTCString", 0, |vm, args| to_text(vm, args, Format::Utc)),
            Member::Alias { name: "toGMTString", of: "toUTCString" },
            Member::method("getDate", 0, get::<LOCAL, DAY>),
            Member::method("setDate", 1, set::<LOCAL, DAY>),
            Member::method("getDay", 0, |vm, args| read::<LOCAL>(vm, args, weekday)),
            Member::method("getFullYear", 0, get::<LOCAL, YEAR>),
            Member::method("setFullYear", 3, set::<LOCAL, YEAR>),
            Member::method("getHours", 0, get::<LOCAL, HOUR>),
            Member::method("setHours", 4, set::<LOCAL, HOUR>),
            Member::method("getMilliseconds", 0, get::<LOCAL, MILLISECOND>),
            Member::method("setMilliseconds", 1, set::<LOCAL, MILLISECOND>),
            Member::method("getMinutes", 0, get::<LOCAL, MINUTE>),
            Member::method("setMinutes", 3, set::<LOCAL, MINUTE>),
            Member::method("getMonth", 0, get::<LOCAL, MONTH>),
            Member::method("setMonth", 2, set::<LOCAL, MONTH>),
            Member::method("getSeconds", 0, get::<LOCAL, SECOND>),
            Member::method("setSeconds", 2, set::<LOCAL, SECOND>),
            Member::method("getTime", 0, get_time),
            Member::method("setTime", 1, set_time),
            Member::method("getTimezoneOffset", 0, get_timezone_offset),
            Member::method("getUTCDate", 0, get::<UTC, DAY>),
            Member::method("setUTCDate", 1, set::<UTC, DAY>),
            Member::method("getUTCDay", 0, |vm, args| read::<UTC>(vm, args, weekday)),
            Member::method("getUTCFullYear", 0, get::<UTC, YEAR>),
            Member::method("setUTCFullYear", 3, set::<UTC, YEAR>),
            Member::method("getUTCHours", 0, get::<UTC, HOUR>),
            Member::method("setUTCHours", 4, set::<UTC, HOUR>),
            Member::method("getUTCMilliseconds", 0, get::<UTC, MILLISECOND>),
            Member::method("setUTCMilliseconds", 1, set::<UTC, MILLISECOND>),
            Member::method("getUTCMinutes", 0, get::<UTC, MINUTE>),
            Member::method("setUTCMinutes", 3, set::<UTC, MINUTE>),
            Member::method("getUTCMonth", 0, get::<UTC, MONTH>),
            Member::method("setUTCMonth", 2, set::<UTC, MONTH>),
            Member::method("getUTCSeconds", 0, get::<UTC, SECOND>),
            Member::method("setUTCSeconds", 2, set::<UTC, SECOND>),
            Member::method("valueOf", 0, get_time),
            Member::method("getYear", 0, |vm, args| read::<LOCAL>(vm, args, |time| split(time)[YEAR] - 1900)),
            Member::method("setYear", 1, set_year),
            Member::method("toJSON", 1, to_json),
            Member::method("toLocaleString", 0, |vm, args| to_text(vm, args, Format::Locale)),
            Member::method("toLocaleDateString", 0, |vm, args| to_text(vm, args, Format::LocaleDate)),
            Member::method("toLocaleTimeString", 0, |vm, args| to_text(vm, args, Format::LocaleTime)),
            #[cfg(feature = "temporal")]
            Member::method("toTemporalInstant", 0, crate::temporal::from_date),
            Member::Lazy {
                name: TO_PRIMITIVE.name,
                attributes: Attributes::CONFIGURABLE,
                make: |vm| vm.new_native(&TO_PRIMITIVE).into(),
            },
        ],
    ),
];

const TO_PRIMITIVE: Builtin = Builtin::new("[Symbol.toPrimitive]", 1, to_primitive);

fn now() -> Option<i64> {
    SystemTime::now().duration_since(UNIX_EPOCH).ok().map(|elapsed| elapsed.as_millis() as i64)
}

fn time_value(time: Option<i64>) -> Value {
    Value::number(time.map_or(f64::NAN, |time| time as f64))
}

fn construct(vm: &mut Vm, args: &Args) -> JsResult {
    if args.new_target().is_undefined() {
        return Ok(format(vm, now(), Format::Full));
    }
    let time = match *args.all() {
        [] => now(),
        [value] => to_time(vm, value)?,
        _ => join_arguments(vm, args).map(|shown| from_clock::<LOCAL>(vm, shown))?,
    };
    let prototype = vm.prototype_for(args.new_target(), Standard::DatePrototype)?;
    Ok(vm.new_instance(prototype, Date { time }).into())
}

fn to_time(vm: &mut Vm, value: Value) -> JsResult<Option<i64>> {
    if let Some(date) = value.as_instance::<Date>() {
        return Ok(date.time);
    }
    let primitive = vm.to_primitive(value, Hint::Default)?;
    match primitive.as_string() {
        Some(text) => Ok(parse::parse(vm, text)),
        None => vm.to_number(primitive).map(clip),
    }
}

/// Overwrites parts with arguments. The first is required.
fn read_parts(vm: &mut Vm, args: &Args, parts: &mut [f64]) -> JsResult<()> {
    for (index, part) in parts.iter_mut().enumerate().take(args.len().max(1)) {
        *part = vm.to_number(args.get(index))?;
    }
    Ok(())
}

fn join_arguments(vm: &mut Vm, args: &Args) -> JsResult<f64> {
    let mut parts = [0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0];
    read_parts(vm, args, &mut parts)?;
    parts[YEAR] = full_year(parts[YEAR]);
    Ok(join(parts))
}

fn full_year(year: f64) -> f64 {
    if year > -1.0 && year < 100.0 { 1900.0 + year.trunc() } else { year }
}

#[inline]
fn this_date(vm: &mut Vm, args: &Args) -> JsResult<Gc<Instance<Date>>> {
    args.this().as_instance().ok_or_else(|| vm.type_error("this is not a Date object."))
}

pub(crate) fn valid_time(vm: &mut Vm, args: &Args) -> JsResult<i64> {
    this_date(vm, args)?.time.ok_or_else(|| vm.range_error("Invalid time value"))
}

/// What a local or universal clock shows at a time.
#[inline]
fn to_clock<const IS_LOCAL: bool>(vm: &mut Vm, time: i64) -> i64 {
    if IS_LOCAL { time + vm.state::<LocalZone>().offset(time) } else { time }
}

fn from_clock<const IS_LOCAL: bool>(vm: &mut Vm, shown: f64) -> Option<i64> {
    if IS_LOCAL { vm.state::<LocalZone>().universal(shown) } else { clip(shown) }
}

#[inline]
fn read<const IS_LOCAL: bool>(vm: &mut Vm, args: &Args, part: impl FnOnce(i64) -> i32) -> JsResult {
    let time = this_date(vm, args)?.time;
    Ok(time.map_or(time_value(None), |time| Value::int(part(to_clock::<IS_LOCAL>(vm, time)))))
}

fn get<const IS_LOCAL: bool, const PART: usize>(vm: &mut Vm, args: &Args) -> JsResult {
    read::<IS_LOCAL>(vm, args, |time| split(time)[PART])
}

fn get_time(vm: &mut Vm, args: &Args) -> JsResult {
    this_date(vm, args).map(|date| time_value(date.time))
}

fn get_timezone_offset(vm: &mut Vm, args: &Args) -> JsResult {
    let time = this_date(vm, args)?.time;
    Ok(Value::number(time.map_or(f64::NAN, |time| (time - to_clock::<LOCAL>(vm, time)) as f64 / MS_PER_MINUTE as f64)))
}

fn store(date: Gc<Instance<Date>>, time: Option<i64>) -> Value {
    date.edit_untraced().time = time;
    time_value(time)
}

fn set_time(vm: &mut Vm, args: &Args) -> JsResult {
    Ok(store(this_date(vm, args)?, clip(vm.to_number(args.get(0))?)))
}

/// Replaces some parts of the receiver. Only a new year revives an invalid date.
fn update<const IS_LOCAL: bool>(
    vm: &mut Vm,
    args: &Args,
    first: usize,
    adjust: impl FnOnce(f64) -> f64,
    end: usize,
) -> JsResult {
    let date = this_date(vm, args)?;
    let shown = date.time.map(|time| to_clock::<IS_LOCAL>(vm, time));
    let mut parts = split(shown.unwrap_or(0)).map(f64::from);
    read_parts(vm, args, &mut parts[first..end])?;
    if shown.is_none() && first != YEAR {
        return Ok(time_value(None));
    }
    parts[first] = adjust(parts[first]);
    Ok(store(date, from_clock::<IS_LOCAL>(vm, join(parts))))
}

fn set<const IS_LOCAL: bool, const PART: usize>(vm: &mut Vm, args: &Args) -> JsResult {
    update::<IS_LOCAL>(vm, args, PART, |part| part, if PART < HOUR { HOUR } else { MILLISECOND + 1 })
}

fn set_year(vm: &mut Vm, args: &Args) -> JsResult {
    update::<LOCAL>(vm, args, YEAR, full_year, MONTH)
}

fn to_text(vm: &mut Vm, args: &Args, style: Format) -> JsResult {
    this_date(vm, args).map(|date| format(vm, date.time, style))
}

fn to_json(vm: &mut Vm, args: &Args) -> JsResult {
    let object = vm.to_object(args.this())?;
    if vm.to_primitive(object.into(), Hint::Number)?.as_number().is_some_and(|time| !time.is_finite()) {
        return Ok(Value::NULL);
    }
    let key = vm.key("toISOString");
    vm.invoke(object, key, &[])
}

fn to_primitive(vm: &mut Vm, args: &Args) -> JsResult {
    let object = args.this().as_object().ok_or_else(|| vm.type_error("this is not an object."))?;
    let hint = match args.get(0).as_string().map(|name| vm.string_key(name)) {
        Some(name) if name == vm.names.number => Hint::Number,
        Some(name) if name == vm.names.string || name == vm.names.default => Hint::String,
        _ => return Err(vm.type_error(format!("Invalid hint: {}", vm.describe(args.get(0))))),
    };
    vm.ordinary_to_primitive(object, hint)
}
