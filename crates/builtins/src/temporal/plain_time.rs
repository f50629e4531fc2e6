//! `Temporal.PlainTime`.

use surmise_runtime::*;
use temporal_rs::options::Overflow;
use temporal_rs::{PlainDateTime, PlainTime, TemporalResult};

use super::binding::*;
use super::class::*;
use super::fields::*;
use super::input::*;
use super::options::{Display, DisplayOption};

impl Class for PlainTime {
    identity!(PlainTime, PlainTimePrototype);
    const LENGTH: u8 = 0;
    const STATICS: &[Member] = &[method!("compare", 2, compare, Self::cmp)];
    const MEMBERS: &[Member] = &[
        time_getters!(),
        arithmetic!(time),
        Member::method("with", 1, with::<Self>),
        method!("round", 1, unary, Self::round),
        Member::method("equals", 1, equals::<Self>),
    ];
    const DISPLAY: &[DisplayOption] = &[DisplayOption::FractionalSecondDigits, DisplayOption::Rounding];

    fn construct(vm: &mut Vm, args: &Args) -> JsResult<Self> {
        let time = read_parts(vm, args.all())?;
        attempt(vm, || time)
    }

    fn convert(vm: &mut Vm, value: Value, options: Value) -> JsResult<Self> {
        convert(vm, value, options)
    }

    fn display(&self, display: Display) -> TemporalResult<String> {
        self.to_ixdtf_string(display.rounding)
    }
}

impl Composite for PlainTime {
    const GROUPS: &[Group] = &[Group::Time];
    type Resolution = Overflow;
    type Parsed = Self;

    fn parse(text: &[u8]) -> TemporalResult<Self> {
        Self::from_utf8(text)
    }

    fn of_parsed(parsed: Self, _: Overflow) -> TemporalResult<Self> {
        Ok(parsed)
    }

    fn of_fields(fields: Fields, overflow: Overflow) -> TemporalResult<Self> {
        Self::from_partial(fields.time(overflow), Some(overflow))
    }

    fn changed(&self, changes: Fields, overflow: Overflow) -> TemporalResult<Self> {
        self.with(changes.time(overflow), Some(overflow))
    }

    fn within(value: Value) -> Option<Self> {
        PlainDateTime::of(value).or_else(|| PlainDateTime::within(value)).map(|whole| whole.to_plain_time())
    }
}

/// Converts a constructor's arguments from the hour down. That they are out of range is for the caller to throw.
pub(super) fn read_parts(vm: &mut Vm, values: &[Value]) -> JsResult<TemporalResult<PlainTime>> {
    let mut parts = [0.0; 6];
    for (part, &value) in parts.iter_mut().zip(values) {
        *part = optional(vm, value, truncated)?.unwrap_or(0.0);
    }
    let ([hour, minute, second, ..], [.., ms, us, ns]) = (parts.map(narrow), parts.map(narrow));
    Ok(PlainTime::try_new(hour, minute, second, ms, us, ns))
}
