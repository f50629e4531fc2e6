//! `Temporal.PlainYearMonth`.

use surmise_runtime::*;
use temporal_rs::options::Overflow;
use temporal_rs::parsed_intermediates::ParsedDate;
use temporal_rs::partial::PartialYearMonth;
use temporal_rs::{Calendar, PlainYearMonth, TemporalResult};

use super::binding::*;
use super::class::*;
use super::fields::*;
use super::input::*;
use super::options::{Display, DisplayOption};

impl Class for PlainYearMonth {
    identity!(PlainYearMonth, PlainYearMonthPrototype);
    const LENGTH: u8 = 2;
    const STATICS: &[Member] = &[method!("compare", 2, compare, Self::compare_iso)];
    const MEMBERS: &[Member] = &[
        calendar_getter!(),
        year_month_getters!(),
        arithmetic!(date),
        Member::method("with", 1, with::<Self>),
        Member::method("equals", 1, equals::<Self>),
        Member::method("toPlainDate", 1, |vm, args| complete(vm, args, Group::Day, Self::to_plain_date)),
    ];
    const DISPLAY: &[DisplayOption] = &[DisplayOption::CalendarName];

    fn construct(vm: &mut Vm, args: &Args) -> JsResult<Self> {
        let (year, month) = (part(vm, args.get(0))?, part(vm, args.get(1))?);
        let (calendar, day) = (named_calendar(vm, args.get(2))?, optional(vm, args.get(3), part)?);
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

impl Composite for PlainYearMonth {
    const GROUPS: &[Group] = &[Group::Year, Group::Month];
    type Resolution = Overflow;
    type Parsed = ParsedDate;

    fn parse(text: &[u8]) -> TemporalResult<ParsedDate> {
        ParsedDate::year_month_from_utf8(text)
    }

    fn of_parsed(parsed: ParsedDate, _: Overflow) -> TemporalResult<Self> {
        Self::from_parsed(parsed)
    }

    fn of_fields(fields: Fields, overflow: Overflow) -> TemporalResult<Self> {
        let partial = PartialYearMonth { calendar_fields: fields.date.into(), calendar: fields.calendar };
        Self::from_partial(partial, Some(overflow))
    }

    fn changed(&self, changes: Fields, overflow: Overflow) -> TemporalResult<Self> {
        self.with(changes.date.into(), Some(overflow))
    }
}
