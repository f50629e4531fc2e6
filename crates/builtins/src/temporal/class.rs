//! What all the classes have in common.

use std::cmp::Ordering;

use surmise_runtime::*;
use temporal_rs::options::{DifferenceSettings, Unit};
use temporal_rs::{Calendar, Duration, TemporalResult};

use super::binding::{Output, answer, attempt};
use super::input::Input;
use super::options::{Display, DisplayOption, Options};
use super::span;

pub(super) trait Class: Clone + 'static {
    const NAME: &str;
    const CONSTRUCTOR: Standard;
    const PROTOTYPE: Standard;
    /// The constructor's.
    const LENGTH: u8;
    const STATICS: &[Member];
    const MEMBERS: &[Member];
    /// What `toString` reads, in alphabetical order.
    const DISPLAY: &[DisplayOption];

    fn construct(vm: &mut Vm, args: &Args) -> JsResult<Self>;

    /// The work of `from`.
    fn convert(vm: &mut Vm, value: Value, options: Value) -> JsResult<Self>;

    fn display(&self, display: Display) -> TemporalResult<String>;

    fn own_calendar(&self) -> Option<&Calendar> {
        None
    }

    fn of(value: Value) -> Option<Self> {
        value.as_instance::<Held<Self>>().map(|held| Self::clone(&held.0))
    }
}

/// The constants of a [`Class`] that identify it.
macro_rules! identity {
    ($class:ident, $prototype:ident) => {
        const NAME: &str = stringify!($class);
        const CONSTRUCTOR: Standard = Standard::$class;
        const PROTOTYPE: Standard = Standard::$prototype;
    };
}

pub(super) use identity;

/// The payload of an instance. It is boxed because 128-bit numbers need more alignment than cells have.
struct Held<T>(Box<T>);

impl<T> Trace for Held<T> {
    fn trace(&self, visitor: &mut Visitor) {
        visitor.retain(size_of::<T>());
    }
}

fn new_instance<T: Class>(vm: &mut Vm, prototype: Gc<Object>, value: T) -> Value {
    vm.heap.charge(size_of::<T>());
    vm.new_instance(prototype, Held(Box::new(value))).into()
}

impl<T: Class> Output for T {
    fn output(self, vm: &mut Vm) -> JsResult {
        let prototype = vm.standard(T::PROTOTYPE);
        Ok(new_instance(vm, prototype, self))
    }
}

impl<T: Class> Input for T {
    fn read(vm: &mut Vm, value: Value) -> JsResult<T> {
        T::convert(vm, value, Value::UNDEFINED)
    }
}

pub(super) fn this<T: Class>(vm: &mut Vm, args: &Args) -> JsResult<T> {
    T::of(args.this()).ok_or_else(|| vm.type_error(format!("this is not a Temporal.{} object.", T::NAME)))
}

pub(super) fn construct<T: Class>(vm: &mut Vm, args: &Args) -> JsResult {
    vm.require_new(args, format_args!("Temporal.{}", T::NAME))?;
    let value = T::construct(vm, args)?;
    let prototype = vm.prototype_for(args.new_target(), T::PROTOTYPE)?;
    Ok(new_instance(vm, prototype, value))
}

pub(super) fn from<T: Class>(vm: &mut Vm, args: &Args) -> JsResult {
    T::convert(vm, args.get(0), args.get(1))?.output(vm)
}

pub(super) fn compare<T: Class>(vm: &mut Vm, args: &Args, order: fn(&T, &T) -> Ordering) -> JsResult {
    order(&T::read(vm, args.get(0))?, &T::read(vm, args.get(1))?).output(vm)
}

pub(super) fn equals<T: Class + PartialEq>(vm: &mut Vm, args: &Args) -> JsResult {
    Ok(Value::bool(this::<T>(vm, args)? == T::read(vm, args.get(0))?))
}

pub(super) fn difference<T: Class>(
    vm: &mut Vm,
    args: &Args,
    measure: fn(&T, &T, DifferenceSettings) -> TemporalResult<Duration>,
    year: fn(&T) -> i32,
) -> JsResult {
    let (this, other) = (this::<T>(vm, args)?, T::read(vm, args.get(0))?);
    if this.own_calendar() != other.own_calendar() {
        return Err(vm.range_error("The two values must have the same calendar"));
    }
    let settings = DifferenceSettings::read(vm, args.get(1))?;
    if let Some(calendar) = this.own_calendar() {
        let default = if T::CONSTRUCTOR == Standard::PlainYearMonth { Unit::Year } else { Unit::Day };
        let largest = span::largest_unit(settings.largest_unit, settings.smallest_unit, default);
        span::check(vm, calendar, largest, || f64::from(year(&this) - year(&other)))?;
    }
    answer(vm, || measure(&this, &other, settings))
}

pub(super) fn to_string<T: Class>(vm: &mut Vm, args: &Args, options: Value) -> JsResult {
    let this = this::<T>(vm, args)?;
    let display = Options::read(vm, options)?.display(vm, T::DISPLAY)?;
    attempt(vm, || this.display(display))?.output(vm)
}

pub(super) fn to_json<T: Class>(vm: &mut Vm, args: &Args) -> JsResult {
    to_string::<T>(vm, args, Value::UNDEFINED)
}

pub(super) fn value_of(vm: &mut Vm, _: &Args) -> JsResult {
    Err(vm.type_error("Temporal objects have no primitive value: use compare(), equals() or toString()"))
}
