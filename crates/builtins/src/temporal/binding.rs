//! Makes methods of Rust functions: their types say how the arguments and the result are converted.

use std::cmp::Ordering;
use std::panic::{AssertUnwindSafe, catch_unwind};

use surmise_runtime::*;
use temporal_rs::error::ErrorKind;
use temporal_rs::unix_time::EpochNanoseconds;
use temporal_rs::{MonthCode, TemporalError, TemporalResult};

use super::class::{Class, this};
use super::input::Input;

/// A table of getters, from functions of the receiver.
macro_rules! getters {
    ($($name:literal => $get:expr),* $(,)?) => {
        Member::Group(&[$(Member::getter($name, |vm, args| nullary::<Self, _>(vm, args, $get))),*])
    };
}

/// A method that `$adapter` makes of a function of the receiver.
macro_rules! method {
    ($name:literal, $length:literal, $adapter:ident, $function:expr) => {
        Member::method($name, $length, |vm, args| $adapter(vm, args, $function))
    };
}

macro_rules! calendar_getter {
    () => {
        getters! { "calendarId" => |this| this.calendar().identifier() }
    };
}

macro_rules! year_month_getters {
    () => {
        getters! {
            "era" => |this| this.era().map(|era| era.to_string()),
            "eraYear" => Self::era_year,
            "year" => Self::year,
            "month" => Self::month,
            "monthCode" => Self::month_code,
            "daysInMonth" => Self::days_in_month,
            "daysInYear" => Self::days_in_year,
            "monthsInYear" => Self::months_in_year,
            "inLeapYear" => Self::in_leap_year,
        }
    };
}

macro_rules! date_getters {
    () => {
        Member::Group(&[
            calendar_getter!(),
            year_month_getters!(),
            getters! {
                "day" => Self::day,
                "dayOfWeek" => Self::day_of_week,
                "dayOfYear" => Self::day_of_year,
                "weekOfYear" => Self::week_of_year,
                "yearOfWeek" => Self::year_of_week,
                "daysInWeek" => Self::days_in_week,
            },
        ])
    };
}

macro_rules! time_getters {
    () => {
        getters! {
            "hour" => Self::hour,
            "minute" => Self::minute,
            "second" => Self::second,
            "millisecond" => Self::millisecond,
            "microsecond" => Self::microsecond,
            "nanosecond" => Self::nanosecond,
        }
    };
}

macro_rules! epoch_getters {
    () => {
        getters! {
            "epochMilliseconds" => Self::epoch_milliseconds,
            "epochNanoseconds" => |this| *this.epoch_nanoseconds(),
        }
    };
}

/// `add`, `subtract`, `until` and `since`, for a class with a date or without.
macro_rules! arithmetic {
    (time) => {
        arithmetic!(|_| 0, unary)
    };
    (date) => {
        arithmetic!(Self::year, binary, overflow)
    };
    ($year:expr, $adapter:ident $(, $overflow:ident)?) => {
        Member::Group(&[
            method!("add", 1, $adapter, |this: &Self, duration $(, $overflow)?| this.add(&duration $(, $overflow)?)),
            method!("subtract", 1, $adapter, |this: &Self, duration $(, $overflow)?| {
                this.subtract(&duration $(, $overflow)?)
            }),
            Member::method("until", 1, |vm, args| difference(vm, args, Self::until, $year)),
            Member::method("since", 1, |vm, args| difference(vm, args, Self::since, $year)),
        ])
    };
}

fn throw(vm: &mut Vm, error: TemporalError) -> Thrown {
    let message = Some(error.into_message()).filter(|text| !text.is_empty()).unwrap_or("Invalid Temporal value");
    match error.kind() {
        ErrorKind::Type => vm.type_error(message),
        ErrorKind::Range | ErrorKind::Syntax | ErrorKind::Generic | ErrorKind::Assert => vm.range_error(message),
    }
}

/// Calls the library. Scripts choose its input, so even a panic in it has to become an exception.
pub(super) fn attempt<T>(vm: &mut Vm, call: impl FnOnce() -> TemporalResult<T>) -> JsResult<T> {
    catch_unwind(AssertUnwindSafe(call)).unwrap_or(Err(TemporalError::range())).map_err(|error| throw(vm, error))
}

/// Calls the library for a method's result.
pub(super) fn answer<R: Output>(vm: &mut Vm, call: impl FnOnce() -> R) -> JsResult {
    attempt(vm, || Ok(call()))?.output(vm)
}

pub(super) fn nullary<T: Class, R: Output>(vm: &mut Vm, args: &Args, call: impl FnOnce(&T) -> R) -> JsResult {
    let this = this(vm, args)?;
    answer(vm, || call(&this))
}

pub(super) fn unary<T: Class, A: Input, R: Output>(
    vm: &mut Vm,
    args: &Args,
    call: impl FnOnce(&T, A) -> R,
) -> JsResult {
    let (this, first) = (this(vm, args)?, A::read(vm, args.get(0))?);
    answer(vm, || call(&this, first))
}

pub(super) fn binary<T: Class, A: Input, B: Input, R: Output>(
    vm: &mut Vm,
    args: &Args,
    call: impl FnOnce(&T, A, B) -> R,
) -> JsResult {
    let (this, first, second) = (this(vm, args)?, A::read(vm, args.get(0))?, B::read(vm, args.get(1))?);
    answer(vm, || call(&this, first, second))
}

pub(super) trait Output {
    fn output(self, vm: &mut Vm) -> JsResult;
}

macro_rules! outputs {
    ($($($ty:ty),* => |$this:ident, $vm:pat_param| $value:expr;)*) => {$($(
        impl Output for $ty {
            fn output(self, $vm: &mut Vm) -> JsResult {
                let $this = self;
                $value
            }
        }
    )*)*};
}

outputs! {
    u8, u16, i32 => |int, _| Ok(Value::int(int as _));
    f64 => |number, _| Ok(Value::number(number));
    i64, i128 => |number, _| Ok(Value::number(number as f64));
    bool => |flag, _| Ok(Value::bool(flag));
    Ordering => |order, _| Ok(Value::int(order as i32));
    &'static str => |name, vm| Ok(vm.atom(name).into());
    String => |text, vm| Ok(vm.new_string(&text).into());
    MonthCode => |code, vm| Ok(vm.atom(code.as_str()).into());
    EpochNanoseconds => |time, vm| vm.bigint_value(time.as_i128());
}

impl<T: Output> Output for Option<T> {
    fn output(self, vm: &mut Vm) -> JsResult {
        self.map_or(Ok(Value::UNDEFINED), |value| value.output(vm))
    }
}

impl<T: Output> Output for TemporalResult<T> {
    fn output(self, vm: &mut Vm) -> JsResult {
        self.map_err(|error| throw(vm, error))?.output(vm)
    }
}
