//! Dates and times that are given as an object's properties.

use surmise_runtime::*;
use temporal_rs::fields::{CalendarFields, DateTimeFields, ZonedDateTimeFields};
use temporal_rs::options::{Disambiguation, OffsetDisambiguation, Overflow};
use temporal_rs::partial::{PartialDate, PartialTime};
use temporal_rs::{Calendar, MonthCode, PlainTime, TemporalError, TemporalResult, TimeZone, UtcOffset};

use super::binding::{answer, attempt};
use super::class::{Class, this};
use super::input::*;
use super::options::Options;

/// Properties that are wanted together.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Group {
    /// With the era, in a calendar that has eras.
    Year,
    Month,
    Day,
    Time,
    Offset,
    OptionalZone,
    Zone,
}

#[derive(Default)]
pub(super) struct Fields {
    pub calendar: Calendar,
    pub date: CalendarFields,
    /// From the hour down, and not yet brought into range.
    time: [Option<f64>; 6],
    offset: Option<UtcOffset>,
    pub zone: Option<TimeZone>,
}

fn positive(vm: &mut Vm, value: Value) -> JsResult<u8> {
    let number = truncated(vm, value)?;
    if number > 0.0 { Ok(narrow(number)) } else { Err(vm.range_error("A month or a day must be positive")) }
}

/// A year that does not fit keeps its place in the leap cycle, since that is all that a month and day ask of it.
fn year(vm: &mut Vm, value: Value) -> JsResult<i32> {
    truncated(vm, value).map(|year| if year.abs() < 2e9 { year } else { 2e9 + year.rem_euclid(400.0) } as i32)
}

fn month_code(text: &str) -> TemporalResult<MonthCode> {
    if text == "M00" { Err(TemporalError::range().with_message("There is no month M00.")) } else { text.parse() }
}

/// Reads the properties of one object that belong to some groups.
struct Reader<'a> {
    vm: &'a mut Vm,
    object: Gc<Object>,
    groups: &'a [Group],
}

impl Reader<'_> {
    fn field<T>(
        &mut self,
        group: Group,
        name: &str,
        convert: fn(&mut Vm, Value) -> JsResult<T>,
    ) -> JsResult<Option<T>> {
        if !self.groups.contains(&group) {
            return Ok(None);
        }
        property(self.vm, self.object, name).and_then(|value| optional(self.vm, value, convert))
    }
}

impl Fields {
    /// Reads in alphabetical order.
    pub fn read(vm: &mut Vm, object: Gc<Object>, calendar: Calendar, groups: &[Group]) -> JsResult<Fields> {
        let has_eras = ![Calendar::ISO, Calendar::CHINESE, Calendar::DANGI].contains(&calendar);
        let (mut reader, mut fields) = (Reader { vm, object, groups }, Fields { calendar, ..Fields::default() });
        let (date, [hour, minute, second, millisecond, microsecond, nanosecond]) = (&mut fields.date, &mut fields.time);
        date.day = reader.field(Group::Day, "day", positive)?;
        if has_eras {
            date.era = reader.field(Group::Year, "era", |vm, value| {
                vm.to_string(value)
                    .and_then(|text| super::input::short_text(vm, text))?
                    .parse()
                    .map_err(|_| vm.range_error("Unknown era"))
            })?;
            date.era_year = reader.field(Group::Year, "eraYear", part)?;
        }
        *hour = reader.field(Group::Time, "hour", truncated)?;
        *microsecond = reader.field(Group::Time, "microsecond", truncated)?;
        *millisecond = reader.field(Group::Time, "millisecond", truncated)?;
        *minute = reader.field(Group::Time, "minute", truncated)?;
        date.month = reader.field(Group::Month, "month", positive)?;
        date.month_code = reader.field(Group::Month, "monthCode", |vm, code| parse_primitive(vm, code, month_code))?;
        *nanosecond = reader.field(Group::Time, "nanosecond", truncated)?;
        fields.offset = reader.field(Group::Offset, "offset", |vm, offset| parse_primitive(vm, offset, str::parse))?;
        *second = reader.field(Group::Time, "second", truncated)?;
        let needs_zone = groups.contains(&Group::Zone);
        fields.zone =
            reader.field(if needs_zone { Group::Zone } else { Group::OptionalZone }, "timeZone", Input::read)?;
        if needs_zone && fields.zone.is_none() {
            return Err(vm.type_error("The timeZone property is required"));
        }
        date.year = reader.field(Group::Year, "year", year)?;
        Ok(fields)
    }

    /// Reads fields in the calendar that the object itself names.
    pub fn read_with_calendar(vm: &mut Vm, object: Gc<Object>, groups: &[Group]) -> JsResult<Fields> {
        let mut calendar = held_calendar(object.into());
        if calendar.is_none() {
            calendar = Reader { vm, object, groups }.field(Group::Year, "calendar", Input::read)?;
        }
        Fields::read(vm, object, calendar.unwrap_or_default(), groups)
    }

    /// Reads fields that are to replace others, of which there must be some.
    fn read_changes(vm: &mut Vm, value: Value, calendar: Calendar, groups: &[Group]) -> JsResult<Fields> {
        let object = object(vm, value)?;
        if held_calendar(value).is_some()
            || PlainTime::of(value).is_some()
            || !property(vm, object, "calendar")?.is_undefined()
            || !property(vm, object, "timeZone")?.is_undefined()
        {
            return Err(vm.type_error("with() takes a plain object without a calendar or a timeZone"));
        }
        Fields::read(vm, object, calendar, groups)?.not_empty(vm)
    }

    fn not_empty(self, vm: &mut Vm) -> JsResult<Fields> {
        if self.date.is_empty() && self.time == [None; 6] && self.offset.is_none() {
            return Err(vm.type_error("The object has none of the fields of the date or time"));
        }
        Ok(self)
    }

    pub fn partial_date(self) -> PartialDate {
        PartialDate { calendar_fields: self.date, calendar: self.calendar }
    }

    pub fn time(&self, overflow: Overflow) -> PartialTime {
        let lowest = if overflow == Overflow::Constrain { 0.0 } else { f64::MIN };
        let [hour, minute, second, millisecond, microsecond, nanosecond] =
            self.time.map(|part| Some(part?.max(lowest)));
        PartialTime {
            hour: hour.map(narrow),
            minute: minute.map(narrow),
            second: second.map(narrow),
            millisecond: millisecond.map(narrow),
            microsecond: microsecond.map(narrow),
            nanosecond: nanosecond.map(narrow),
        }
    }

    pub fn date_time(&self, overflow: Overflow) -> DateTimeFields {
        DateTimeFields { calendar_fields: self.date.clone(), time: self.time(overflow) }
    }

    pub fn zoned(&self, overflow: Overflow) -> ZonedDateTimeFields {
        ZonedDateTimeFields { calendar_fields: self.date.clone(), time: self.time(overflow), offset: self.offset }
    }
}

/// What to do about fields that name no single moment in a time zone.
#[derive(Default)]
pub(super) struct ZonedResolution {
    pub disambiguation: Disambiguation,
    pub offset: Option<OffsetDisambiguation>,
    pub overflow: Overflow,
}

impl Input for ZonedResolution {
    fn read(vm: &mut Vm, options: Value) -> JsResult<ZonedResolution> {
        Ok(ZonedResolution {
            disambiguation: Input::read(vm, options)?,
            offset: Options::read(vm, options)?.choice(vm, "offset")?,
            overflow: Input::read(vm, options)?,
        })
    }
}

/// A class whose values are made of fields.
pub(super) trait Composite: Class {
    const GROUPS: &[Group];
    /// Those that `with` can change.
    const CHANGEABLE: &[Group] = Self::GROUPS;
    /// The options for turning fields into a value.
    type Resolution: Input;
    /// Text whose syntax is right.
    type Parsed;

    fn parse(text: &[u8]) -> TemporalResult<Self::Parsed>;

    fn of_parsed(parsed: Self::Parsed, resolution: Self::Resolution) -> TemporalResult<Self>;

    fn of_fields(fields: Fields, resolution: Self::Resolution) -> TemporalResult<Self>;

    fn changed(&self, changes: Fields, resolution: Self::Resolution) -> TemporalResult<Self>;

    /// The part of an instance of a richer class.
    fn within(_: Value) -> Option<Self> {
        None
    }
}

pub(super) fn convert<T: Composite>(vm: &mut Vm, value: Value, options: Value) -> JsResult<T> {
    if let Some(ready) = T::of(value).or_else(|| T::within(value)) {
        return T::Resolution::read(vm, options).map(|_| ready);
    }
    let Some(object) = value.as_object() else {
        let (parsed, resolution) = (parse(vm, value, |text| T::parse(text.as_bytes()))?, Input::read(vm, options)?);
        return attempt(vm, || T::of_parsed(parsed, resolution));
    };
    let mut fields = Fields::read_with_calendar(vm, object, T::GROUPS)?;
    // A missing part of a date is for the calendar to find, after the options are read.
    if T::GROUPS == [Group::Time] {
        fields = fields.not_empty(vm)?;
    }
    let resolution = Input::read(vm, options)?;
    attempt(vm, || T::of_fields(fields, resolution))
}

pub(super) fn with<T: Composite>(vm: &mut Vm, args: &Args) -> JsResult {
    let this = this::<T>(vm, args)?;
    let changes =
        Fields::read_changes(vm, args.get(0), this.own_calendar().cloned().unwrap_or_default(), T::CHANGEABLE)?;
    let resolution = Input::read(vm, args.get(1))?;
    answer(vm, || this.changed(changes, resolution))
}

/// `toPlainDate` of a class that lacks one group of a date's fields.
pub(super) fn complete<T: Class>(
    vm: &mut Vm,
    args: &Args,
    missing: Group,
    join: fn(&T, Option<CalendarFields>) -> TemporalResult<temporal_rs::PlainDate>,
) -> JsResult {
    let (this, object) = (this::<T>(vm, args)?, object(vm, args.get(0))?);
    let fields = Fields::read(vm, object, this.own_calendar().cloned().unwrap_or_default(), &[missing])?;
    answer(vm, || join(&this, Some(fields.date)))
}
