//! `Temporal.Instant`.

use surmise_runtime::*;
use temporal_rs::{Instant, TemporalResult, ZonedDateTime};

use super::binding::*;
use super::class::*;
use super::input::{parse_primitive, whole};
use super::options::{Display, DisplayOption};

impl Class for Instant {
    identity!(Instant, InstantPrototype);
    const LENGTH: u8 = 1;
    const STATICS: &[Member] = &[
        Member::method("fromEpochMilliseconds", 1, |vm, args| {
            Self::from_epoch_milliseconds(whole(vm, args.get(0))? as i64).output(vm)
        }),
        Member::method("fromEpochNanoseconds", 1, |vm, args| Self::construct(vm, args)?.output(vm)),
        method!("compare", 2, compare, Self::cmp),
    ];
    const MEMBERS: &[Member] = &[
        epoch_getters!(),
        arithmetic!(time),
        method!("round", 1, unary, Self::round),
        Member::method("equals", 1, equals::<Self>),
        method!("toZonedDateTimeISO", 1, unary, Self::to_zoned_date_time_iso),
    ];
    const DISPLAY: &[DisplayOption] =
        &[DisplayOption::FractionalSecondDigits, DisplayOption::Rounding, DisplayOption::TimeZone];

    fn construct(vm: &mut Vm, args: &Args) -> JsResult<Self> {
        let nanoseconds = vm.to_bigint(args.get(0))?.short().and_then(ShortInt::to_i128).unwrap_or(i128::MAX);
        attempt(vm, || Self::try_new(nanoseconds))
    }

    fn convert(vm: &mut Vm, value: Value, _: Value) -> JsResult<Self> {
        let ready = Self::of(value).or_else(|| Some(ZonedDateTime::of(value)?.to_instant()));
        ready.map_or_else(|| parse_primitive(vm, value, str::parse), Ok)
    }

    fn display(&self, display: Display) -> TemporalResult<String> {
        self.to_ixdtf_string(display.zone, display.rounding)
    }
}

/// `Date.prototype.toTemporalInstant`
pub(crate) fn from_date(vm: &mut Vm, args: &Args) -> JsResult {
    Instant::from_epoch_milliseconds(crate::date::valid_time(vm, args)?).output(vm)
}
