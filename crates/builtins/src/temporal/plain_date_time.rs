//! `Temporal.PlainDateTime`.

use surmise_runtime::*;
use temporal_rs::options::Overflow;
use temporal_rs::parsed_intermediates::ParsedDateTime;
use temporal_rs::partial::PartialDateTime;
use temporal_rs::{Calendar, PlainDate, PlainDateTime, TemporalResult, ZonedDateTime};

use super::binding::*;
use super::class::*;
use super::fields::*;
use super::input::*;
use super::options::{Display, DisplayOption};

impl Class for PlainDateTime {
    identity!(PlainDateTime, PlainDateTimePrototype);
    const LENGTH: u8 = 3;
    const STATICS: &[Member] = &[method!("compare", 2, compare, Self::compare_iso)];
    const MEMBERS: &[Member] = &[
        date_getters!(),
        time_getters!(),
        arithmetic!(date),
        Member::method("with", 1, with::<Self>),
        method!("withPlainTime", 0, unary, Self::with_time),
        method!("withCalendar", 1, unary, Self::with_calendar),
        method!("round", 1, unary, Self::round),
        Member::method("equals", 1, equals::<Self>),
        method!("toZonedDateTime", 1, binary, Self::to_zoned_date_time),
        method!("toPlainDate", 0, nullary, Self::to_plain_date),
        method!("toPlainTime", 0, nullary, Self::to_plain_time),
    ];
    const DISPLAY: &[DisplayOption] =
        &[DisplayOption::CalendarName, DisplayOption::FractionalSecondDigits, DisplayOption::Rounding];

    fn construct(vm: &mut Vm, args: &Args) -> JsResult<Self> {
        let (year, month, day) = (part(vm, args.get(0))?, part(vm, args.get(1))?, part(vm, args.get(2))?);
        let (time, calendar) = (super::plain_time::read_parts(vm, args.from(3))?, named_calendar(vm, args.get(9))?);
        attempt(vm, || Self::from_date_and_time(PlainDate::try_new(year, month, day, calendar)?, time?))
    }

    fn convert(vm: &mut Vm, value: Value, options: Value) -> JsResult<Self> {
        let Some(date) = PlainDate::of(value) else { return convert(vm, value, options) };
        Overflow::read(vm, options)?;
        attempt(vm, || date.to_plain_date_time(None))
    }

    fn display(&self, display: Display) -> TemporalResult<String> {
        self.to_ixdtf_string(display.rounding, display.calendar)
    }

    fn own_calendar(&self) -> Option<&Calendar> {
        Some(self.calendar())
    }
}

impl Composite for PlainDateTime {
    const GROUPS: &[Group] = &[Group::Year, Group::Month, Group::Day, Group::Time];
    type Resolution = Overflow;
    type Parsed = ParsedDateTime;

    fn parse(text: &[u8]) -> TemporalResult<ParsedDateTime> {
        ParsedDateTime::from_utf8(text)
    }

    fn of_parsed(parsed: ParsedDateTime, _: Overflow) -> TemporalResult<Self> {
        Self::from_parsed(parsed)
    }

    fn of_fields(fields: Fields, overflow: Overflow) -> TemporalResult<Self> {
        Self::from_partial(
            PartialDateTime { fields: fields.date_time(overflow), calendar: fields.calendar },
            Some(overflow),
        )
    }

    fn changed(&self, changes: Fields, overflow: Overflow) -> TemporalResult<Self> {
        self.with(changes.date_time(overflow), Some(overflow))
    }

    fn within(value: Value) -> Option<Self> {
        ZonedDateTime::of(value).map(|zoned| zoned.to_plain_date_time())
    }
}
