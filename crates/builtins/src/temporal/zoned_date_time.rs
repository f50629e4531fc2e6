//! `Temporal.ZonedDateTime`.

use surmise_runtime::*;
use temporal_rs::options::OffsetDisambiguation;
use temporal_rs::parsed_intermediates::ParsedZonedDateTime;
use temporal_rs::partial::PartialZonedDateTime;
use temporal_rs::{Calendar, Instant, TemporalResult, TimeZone, ZonedDateTime};

use super::binding::*;
use super::class::*;
use super::fields::*;
use super::input::*;
use super::options::{Display, DisplayOption, Options};

impl Class for ZonedDateTime {
    identity!(ZonedDateTime, ZonedDateTimePrototype);
    const LENGTH: u8 = 2;
    const STATICS: &[Member] = &[method!("compare", 2, compare, Self::compare_instant)];
    const MEMBERS: &[Member] = &[
        date_getters!(),
        time_getters!(),
        epoch_getters!(),
        getters! {
            "timeZoneId" => |this| this.time_zone().identifier(),
            "hoursInDay" => Self::hours_in_day,
            "offsetNanoseconds" => Self::offset_nanoseconds,
            "offset" => Self::offset,
        },
        arithmetic!(date),
        Member::method("with", 1, with::<Self>),
        method!("withPlainTime", 0, unary, Self::with_plain_time),
        method!("withTimeZone", 1, unary, Self::with_timezone),
        method!("withCalendar", 1, unary, Self::with_calendar),
        method!("round", 1, unary, Self::round),
        method!("equals", 1, unary, |this: &Self, other| this.equals(&other)),
        method!("startOfDay", 0, nullary, Self::start_of_day),
        Member::method("getTimeZoneTransition", 1, transition),
        method!("toInstant", 0, nullary, Self::to_instant),
        method!("toPlainDate", 0, nullary, Self::to_plain_date),
        method!("toPlainTime", 0, nullary, Self::to_plain_time),
        method!("toPlainDateTime", 0, nullary, Self::to_plain_date_time),
    ];
    const DISPLAY: &[DisplayOption] = &[
        DisplayOption::CalendarName,
        DisplayOption::FractionalSecondDigits,
        DisplayOption::Offset,
        DisplayOption::Rounding,
        DisplayOption::TimeZoneName,
    ];

    fn construct(vm: &mut Vm, args: &Args) -> JsResult<Self> {
        let (instant, zone) =
            (Instant::construct(vm, args)?, parse(vm, args.get(1), TimeZone::try_from_identifier_str)?);
        let calendar = named_calendar(vm, args.get(2))?;
        attempt(vm, || Self::try_new_from_instant(instant, zone, calendar))
    }

    fn convert(vm: &mut Vm, value: Value, options: Value) -> JsResult<Self> {
        convert(vm, value, options)
    }

    fn display(&self, display: Display) -> TemporalResult<String> {
        self.to_ixdtf_string(display.offset, display.zone_name, display.calendar, display.rounding)
    }

    fn own_calendar(&self) -> Option<&Calendar> {
        Some(self.calendar())
    }
}

impl Composite for ZonedDateTime {
    const GROUPS: &[Group] = &[Group::Year, Group::Month, Group::Day, Group::Time, Group::Offset, Group::Zone];
    const CHANGEABLE: &[Group] = &[Group::Year, Group::Month, Group::Day, Group::Time, Group::Offset];
    type Resolution = ZonedResolution;
    type Parsed = ParsedZonedDateTime;

    fn parse(text: &[u8]) -> TemporalResult<ParsedZonedDateTime> {
        ParsedZonedDateTime::from_utf8(text)
    }

    fn of_parsed(parsed: ParsedZonedDateTime, resolution: ZonedResolution) -> TemporalResult<Self> {
        Self::from_parsed(parsed, resolution.disambiguation, resolution.offset.unwrap_or(OffsetDisambiguation::Reject))
    }

    fn of_fields(fields: Fields, resolution: ZonedResolution) -> TemporalResult<Self> {
        let ZonedResolution { disambiguation, offset, overflow } = resolution;
        let partial =
            PartialZonedDateTime { fields: fields.zoned(overflow), timezone: fields.zone, calendar: fields.calendar };
        Self::from_partial(partial, Some(overflow), Some(disambiguation), offset)
    }

    fn changed(&self, changes: Fields, resolution: ZonedResolution) -> TemporalResult<Self> {
        let ZonedResolution { disambiguation, offset, overflow } = resolution;
        let offset = offset.unwrap_or(OffsetDisambiguation::Prefer);
        self.with(changes.zoned(overflow), Some(disambiguation), Some(offset), Some(overflow))
    }
}

fn transition(vm: &mut Vm, args: &Args) -> JsResult {
    let this = this::<ZonedDateTime>(vm, args)?;
    let direction = Options::or_shorthand(vm, args.get(0), "direction")?.required(vm, "direction")?;
    attempt(vm, || this.get_time_zone_transition(direction))?.map_or(Ok(Value::NULL), |moment| moment.output(vm))
}
