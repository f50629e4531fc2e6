//! `Temporal.PlainMonthDay`.

use surmise_runtime::*;
use temporal_rs::options::Overflow;
use temporal_rs::parsed_intermediates::ParsedDate;
use temporal_rs::{Calendar, PlainMonthDay, TemporalResult};

use super::binding::*;
use super::class::*;
use super::fields::*;
use super::input::*;
use super::options::{Display, DisplayOption};

impl Class for PlainMonthDay {
    identity!(PlainMonthDay, PlainMonthDayPrototype);
    const LENGTH: u8 = 2;
    const STATICS: &[Member] = &[];
    const MEMBERS: &[Member] = &[
        calendar_getter!(),
        getters! { "monthCode" => Self::month_code, "day" => Self::day },
        Member::method("with", 1, with::<Self>),
        Member::method("equals", 1, equals::<Self>),
        Member::method("toPlainDate", 1, |vm, args| complete(vm, args, Group::Year, Self::to_plain_date)),
    ];
    const DISPLAY: &[DisplayOption] = &[DisplayOption::CalendarName];

    fn construct(vm: &mut Vm, args: &Args) -> JsResult<Self> {
        let (month, day) = (part(vm, args.get(0))?, part(vm, args.get(1))?);
        let (calendar, year) = (named_calendar(vm, args.get(2))?, optional(vm, args.get(3), part)?);
        attempt(vm, || Self::new_with_overflow(month, day, calendar, Overflow::Reject, year))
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

impl Composite for PlainMonthDay {
    const GROUPS: &[Group] = &[Group::Year, Group::Month, Group::Day];
    type Resolution = Overflow;
    type Parsed = ParsedDate;

    fn parse(text: &[u8]) -> TemporalResult<ParsedDate> {
        ParsedDate::month_day_from_utf8(text)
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
}
