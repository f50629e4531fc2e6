//! `Temporal.PlainDate`.

use surmise_runtime::*;
use temporal_rs::options::Overflow;
use temporal_rs::parsed_intermediates::ParsedDate;
use temporal_rs::{Calendar, PlainDate, PlainDateTime, PlainTime, TemporalResult, TimeZone};

use super::binding::*;
use super::class::*;
use super::fields::*;
use super::input::*;
use super::options::{Display, DisplayOption};

impl Class for PlainDate {
    identity!(PlainDate, PlainDatePrototype);
    const LENGTH: u8 = 3;
    const STATICS: &[Member] = &[method!("compare", 2, compare, Self::compare_iso)];
    const MEMBERS: &[Member] = &[
        date_getters!(),
        arithmetic!(date),
        Member::method("with", 1, with::<Self>),
        method!("withCalendar", 1, unary, Self::with_calendar),
        Member::method("equals", 1, equals::<Self>),
        method!("toPlainYearMonth", 0, nullary, Self::to_plain_year_month),
        method!("toPlainMonthDay", 0, nullary, Self::to_plain_month_day),
        method!("toPlainDateTime", 0, unary, Self::to_plain_date_time),
        method!("toZonedDateTime", 1, unary, |this: &Self, Place(zone, time)| this.to_zoned_date_time(zone, time)),
    ];
    const DISPLAY: &[DisplayOption] = &[DisplayOption::CalendarName];

    fn construct(vm: &mut Vm, args: &Args) -> JsResult<Self> {
        let (year, month, day) = (part(vm, args.get(0))?, part(vm, args.get(1))?, part(vm, args.get(2))?);
        let calendar = named_calendar(vm, args.get(3))?;
        attempt(vm, || Self::try_new(year, month, day, calendar))
    }

    fn convert(vm: &mut Vm, value: Value, options: Value) -> JsResult<Self> {
        convert(vm, value, options)
    }

    fn display(&self, display: Display) -> TemporalResult<String> {
        Ok(self.to_ixdtf_string(display.calendar))
    }

    fn own_calendar(&self) -> Option<&Calendar> {
        Some(self.calendar())
    }
}

impl Composite for PlainDate {
    const GROUPS: &[Group] = &[Group::Year, Group::Month, Group::Day];
    type Resolution = Overflow;
    type Parsed = ParsedDate;

    fn parse(text: &[u8]) -> TemporalResult<ParsedDate> {
        ParsedDate::from_utf8(text)
    }

    fn of_parsed(parsed: ParsedDate, _: Overflow) -> TemporalResult<Self> {
        Self::from_parsed(parsed)
    }

    fn of_fields(fields: Fields, overflow: Overflow) -> TemporalResult<Self> {
        Self::from_partial(fields.partial_date(), Some(overflow))
    }

    fn changed(&self, changes: Fields, overflow: Overflow) -> TemporalResult<Self> {
        self.with(changes.date, Some(overflow))
    }

    fn within(value: Value) -> Option<Self> {
        PlainDateTime::of(value).or_else(|| PlainDateTime::within(value)).map(|whole| whole.to_plain_date())
    }
}

/// A time zone, or an object with one and perhaps a time of day.
struct Place(TimeZone, Option<PlainTime>);

impl Input for Place {
    fn read(vm: &mut Vm, value: Value) -> JsResult<Place> {
        if let Some(object) = value.as_object()
            && let Some(zone) = property(vm, object, "timeZone").and_then(|zone| Input::read(vm, zone))?
        {
            let time = property(vm, object, "plainTime")?;
            return Ok(Place(zone, Input::read(vm, time)?));
        }
        Ok(Place(Input::read(vm, value)?, None))
    }
}
