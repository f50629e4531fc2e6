//! Conversions of single arguments.

use num_traits::{Bounded, NumCast};
use surmise_runtime::*;
use temporal_rs::{
    Calendar, PlainDate, PlainDateTime, PlainMonthDay, PlainYearMonth, TemporalResult, TimeZone, ZonedDateTime,
};

use super::binding::attempt;
use super::class::Class;

pub(super) trait Input: Sized {
    fn read(vm: &mut Vm, value: Value) -> JsResult<Self>;
}

/// Converts anything but `undefined`.
pub(super) fn optional<T>(
    vm: &mut Vm,
    value: Value,
    read: impl FnOnce(&mut Vm, Value) -> JsResult<T>,
) -> JsResult<Option<T>> {
    (!value.is_undefined()).then(|| read(vm, value)).transpose()
}

impl<T: Input> Input for Option<T> {
    fn read(vm: &mut Vm, value: Value) -> JsResult<Self> {
        optional(vm, value, T::read)
    }
}

pub(super) fn object(vm: &mut Vm, value: Value) -> JsResult<Gc<Object>> {
    value.as_object().ok_or_else(|| vm.type_error(format!("{} is not an object", vm.describe(value))))
}

pub(super) fn property(vm: &mut Vm, object: Gc<Object>, name: &str) -> JsResult {
    let key = vm.key(name);
    vm.get(object, key)
}

/// The library's parsers cannot be interrupted, so they are not given a vast text.
pub(super) fn short_text(vm: &mut Vm, text: Gc<Str>) -> JsResult<String> {
    const LONGEST: usize = 1 << 16;
    if text.len() > LONGEST {
        return Err(vm.range_error(format!("A string of over {LONGEST} characters is too long for Temporal")));
    }
    Ok(text.to_lossy())
}

/// Parses a value that has to be a string already.
pub(super) fn parse<T>(vm: &mut Vm, value: Value, parser: impl FnOnce(&str) -> TemporalResult<T>) -> JsResult<T> {
    let text = value.as_string().ok_or_else(|| vm.type_error(format!("{} is not a string", vm.describe(value))))?;
    let text = short_text(vm, text)?;
    attempt(vm, || parser(&text))
}

/// Parses a string, or an object that converts to one.
pub(super) fn parse_primitive<T>(
    vm: &mut Vm,
    value: Value,
    parser: impl FnOnce(&str) -> TemporalResult<T>,
) -> JsResult<T> {
    let primitive = vm.to_primitive(value, Hint::String)?;
    parse(vm, primitive, parser)
}

/// A finite number without its fraction.
pub(super) fn truncated(vm: &mut Vm, value: Value) -> JsResult<f64> {
    let number = vm.to_number(value)?;
    if number.is_finite() { Ok(number.trunc()) } else { Err(vm.range_error("The number must be finite")) }
}

/// A number that has no fraction.
pub(super) fn whole(vm: &mut Vm, value: Value) -> JsResult<f64> {
    let number = vm.to_number(value)?;
    if number.fract() == 0.0 { Ok(number) } else { Err(vm.range_error("The number must be an integer")) }
}

/// What does not fit becomes the type's largest number, which is out of range for every part of a date or time.
pub(super) fn narrow<T: NumCast + Bounded>(number: f64) -> T {
    T::from(number).unwrap_or_else(T::max_value)
}

/// One part of a date or time, as a constructor takes it.
pub(super) fn part<T: NumCast + Bounded>(vm: &mut Vm, value: Value) -> JsResult<T> {
    truncated(vm, value).map(narrow)
}

/// The calendar of an object that has one built in.
pub(super) fn held_calendar(value: Value) -> Option<Calendar> {
    fn of<T: Class>(value: Value) -> Option<Calendar> {
        T::of(value)?.own_calendar().cloned()
    }
    [of::<PlainDate>, of::<PlainDateTime>, of::<PlainMonthDay>, of::<PlainYearMonth>, of::<ZonedDateTime>]
        .iter()
        .find_map(|calendar| calendar(value))
}

/// A calendar as a constructor takes it: by its name alone.
pub(super) fn named_calendar(vm: &mut Vm, value: Value) -> JsResult<Calendar> {
    let calendar = optional(vm, value, |vm, name| parse(vm, name, |name| Calendar::try_from_utf8(name.as_bytes())))?;
    Ok(calendar.unwrap_or_default())
}

impl Input for Calendar {
    fn read(vm: &mut Vm, value: Value) -> JsResult<Calendar> {
        held_calendar(value).map_or_else(|| parse(vm, value, str::parse), Ok)
    }
}

impl Input for TimeZone {
    fn read(vm: &mut Vm, value: Value) -> JsResult<TimeZone> {
        ZonedDateTime::of(value)
            .map_or_else(|| parse(vm, value, TimeZone::try_from_str), |zoned| Ok(*zoned.time_zone()))
    }
}
