//! Dates as text.

use smallvec::SmallVec;
use surmise_runtime::*;

use super::calendar::*;
use super::zone::LocalZone;

const WEEKDAYS: [&str; 7] = ["Sun", "Mon", "Tue", "Wed", "Thu", "Fri", "Sat"];

#[derive(Clone, Copy)]
pub(super) enum Format {
    Full,
    Date,
    Time,
    Utc,
    Iso,
    Locale,
    LocaleDate,
    LocaleTime,
}

/// Writes the parts of one time.
struct Writer {
    text: SmallVec<[u8; 80]>,
    parts: Parts<i32>,
    weekday: &'static str,
    offset: i64,
}

impl Writer {
    fn text(&mut self, text: &str) -> &mut Writer {
        self.text.extend_from_slice(text.as_bytes());
        self
    }

    fn number(&mut self, number: i32, width: usize) -> &mut Writer {
        let mut buffer = itoa::Buffer::new();
        let digits = buffer.format(number.unsigned_abs());
        self.text(if number < 0 { "-" } else { "" });
        (digits.len()..width).for_each(|_| self.text.push(b'0'));
        self.text(digits)
    }

    fn part(&mut self, part: usize, width: usize) -> &mut Writer {
        self.number(self.parts[part], width)
    }

    fn month_name(&mut self) -> &mut Writer {
        let name = MONTHS[self.parts[MONTH] as usize];
        self.text(" ").text(name).text(" ")
    }

    fn date(&mut self) -> &mut Writer {
        self.text(self.weekday).month_name().part(DAY, 2).text(" ").part(YEAR, 4)
    }

    fn after_hour(&mut self) -> &mut Writer {
        self.text(":").part(MINUTE, 2).text(":").part(SECOND, 2)
    }

    fn clock(&mut self) -> &mut Writer {
        self.part(HOUR, 2).after_hour()
    }

    fn offset(&mut self, separator: &str) -> &mut Writer {
        let (sign, minutes) =
            (if self.offset < 0 { "GMT-" } else { "GMT+" }, (self.offset / MS_PER_MINUTE).abs() as i32);
        self.text(sign).number(minutes / 60, 2).text(separator).number(minutes % 60, 2)
    }

    /// There is no locale data for the names of zones, so all but UTC go by their offset.
    fn time(&mut self, zone: &LocalZone) -> &mut Writer {
        let is_utc = || zone.zone.identifier().is_ok_and(|name| name.ends_with("UTC"));
        self.clock().text(" ").offset("").text(" (");
        if self.offset == 0 && is_utc() { self.text("Coordinated Universal Time") } else { self.offset(":") }.text(")")
    }

    fn utc(&mut self) -> &mut Writer {
        self.text(self.weekday).text(", ").part(DAY, 2).month_name().part(YEAR, 4).text(" ").clock().text(" GMT")
    }

    fn iso(&mut self) -> &mut Writer {
        let [year, month, ..] = self.parts;
        self.text(if year > 9999 { "+" } else { "" }).number(year, if (0..=9999).contains(&year) { 4 } else { 6 });
        self.text("-").number(month + 1, 2).text("-").part(DAY, 2);
        self.text("T").clock().text(".").part(MILLISECOND, 3).text("Z")
    }

    fn locale_date(&mut self) -> &mut Writer {
        let [year, month, ..] = self.parts;
        self.number(month + 1, 1).text("/").part(DAY, 1).text("/").number(if year > 0 { year } else { 1 - year }, 1)
    }

    fn locale_time(&mut self) -> &mut Writer {
        let hour = self.parts[HOUR];
        self.number((hour + 11) % 12 + 1, 1).after_hour().text(if hour < 12 { " AM" } else { " PM" })
    }
}

pub(super) fn format(vm: &mut Vm, time: Option<i64>, format: Format) -> Value {
    let Some(time) = time else { return vm.atom("Invalid Date").into() };
    let offset = if matches!(format, Format::Utc | Format::Iso) { 0 } else { vm.state::<LocalZone>().offset(time) };
    let (parts, weekday) = (split(time + offset), WEEKDAYS[weekday(time + offset) as usize]);
    let mut writer = Writer { text: SmallVec::new(), parts, weekday, offset };
    match format {
        Format::Full => writer.date().text(" ").time(vm.state()),
        Format::Date => writer.date(),
        Format::Time => writer.time(vm.state()),
        Format::Utc => writer.utc(),
        Format::Iso => writer.iso(),
        Format::Locale => writer.locale_date().text(", ").locale_time(),
        Format::LocaleDate => writer.locale_date(),
        Format::LocaleTime => writer.locale_time(),
    };
    vm.new_string_from(Units::Latin1(&writer.text)).into()
}

impl super::Date {
    /// What `toISOString` gives, or `Invalid Date`.
    pub fn to_iso_string(&self, vm: &mut Vm) -> Value {
        format(vm, self.time, Format::Iso)
    }
}
