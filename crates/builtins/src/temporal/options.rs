//! Objects of options. Every method reads its options in alphabetical order.

use std::str::FromStr;

use surmise_runtime::*;
use temporal_rs::TimeZone;
use temporal_rs::options::*;
use temporal_rs::parsers::Precision;

use super::binding::attempt;
use super::input::{Input, object, optional, property};

#[derive(Clone, Copy)]
pub(super) enum Options {
    Absent,
    Object(Gc<Object>),
    /// A string that stands for the option with this name.
    Shorthand(&'static str, Value),
}

#[derive(Clone, Copy)]
pub(super) enum DisplayOption {
    CalendarName,
    FractionalSecondDigits,
    Offset,
    /// `roundingMode` and `smallestUnit`
    Rounding,
    TimeZone,
    TimeZoneName,
}

/// The options of `toString`.
#[derive(Default)]
pub(super) struct Display {
    pub calendar: DisplayCalendar,
    pub rounding: ToStringRoundingOptions,
    pub offset: DisplayOffset,
    pub zone: Option<TimeZone>,
    pub zone_name: DisplayTimeZone,
}

impl Input for Options {
    fn read(vm: &mut Vm, value: Value) -> JsResult<Options> {
        Ok(optional(vm, value, object)?.map_or(Options::Absent, Options::Object))
    }
}

fn invalid(vm: &mut Vm, name: &str, value: Value) -> Thrown {
    vm.range_error(format!("{} is not a valid value for {name}", vm.describe(value)))
}

impl Options {
    /// Options that must be given, of which `name` may stand alone.
    pub fn or_shorthand(vm: &mut Vm, value: Value, name: &'static str) -> JsResult<Options> {
        if value.is_string() { Ok(Options::Shorthand(name, value)) } else { object(vm, value).map(Options::Object) }
    }

    pub fn get(self, vm: &mut Vm, name: &str) -> JsResult {
        match self {
            Options::Object(object) => property(vm, object, name),
            Options::Shorthand(only, value) if only == name => Ok(value),
            Options::Shorthand(..) | Options::Absent => Ok(Value::UNDEFINED),
        }
    }

    /// An option that is one of several words.
    pub fn choice<T: FromStr>(self, vm: &mut Vm, name: &str) -> JsResult<Option<T>> {
        let value = self.get(vm, name)?;
        optional(vm, value, |vm, value| {
            let word = vm.to_string(value)?;
            super::input::short_text(vm, word)?.parse().map_err(|_| invalid(vm, name, word.into()))
        })
    }

    pub fn required<T: FromStr>(self, vm: &mut Vm, name: &str) -> JsResult<T> {
        self.choice(vm, name)?.ok_or_else(|| invalid(vm, name, Value::UNDEFINED))
    }

    /// All the options for rounding but `largestUnit`, which the caller has read if it applies.
    pub fn rounding(self, vm: &mut Vm, largest_unit: Option<Unit>) -> JsResult<RoundingOptions> {
        let mut rounding = RoundingOptions::default();
        let increment = self.get(vm, "roundingIncrement")?;
        rounding.largest_unit = largest_unit;
        rounding.increment = optional(vm, increment, |vm, value| {
            vm.to_number(value).and_then(|number| attempt(vm, || number.try_into()))
        })?;
        rounding.rounding_mode = self.choice(vm, "roundingMode")?;
        rounding.smallest_unit = self.choice(vm, "smallestUnit")?;
        Ok(rounding)
    }

    fn precision(self, vm: &mut Vm) -> JsResult<Precision> {
        const NAME: &str = "fractionalSecondDigits";
        let value = self.get(vm, NAME)?;
        match value.as_number() {
            Some(digits) if (0.0..10.0).contains(&digits) => Ok(Precision::Digit(digits as u8)),
            None if value.is_undefined() || vm.to_string(value)?.read(vm)? == Units::Latin1(b"auto") => {
                Ok(Precision::Auto)
            }
            Some(_) | None => Err(invalid(vm, NAME, value)),
        }
    }

    pub fn display(self, vm: &mut Vm, wanted: &[DisplayOption]) -> JsResult<Display> {
        let mut display = Display::default();
        for option in wanted {
            match option {
                DisplayOption::CalendarName => display.calendar = self.choice(vm, "calendarName")?.unwrap_or_default(),
                DisplayOption::FractionalSecondDigits => display.rounding.precision = self.precision(vm)?,
                DisplayOption::Offset => display.offset = self.choice(vm, "offset")?.unwrap_or_default(),
                DisplayOption::Rounding => {
                    display.rounding.rounding_mode = self.choice(vm, "roundingMode")?;
                    display.rounding.smallest_unit = self.choice(vm, "smallestUnit")?;
                }
                DisplayOption::TimeZone => {
                    display.zone = self.get(vm, "timeZone").and_then(|zone| Input::read(vm, zone))?;
                }
                DisplayOption::TimeZoneName => display.zone_name = self.choice(vm, "timeZoneName")?.unwrap_or_default(),
            }
        }
        Ok(display)
    }
}

impl Input for Overflow {
    fn read(vm: &mut Vm, options: Value) -> JsResult<Overflow> {
        Ok(Options::read(vm, options)?.choice(vm, "overflow")?.unwrap_or_default())
    }
}

impl Input for Disambiguation {
    fn read(vm: &mut Vm, options: Value) -> JsResult<Disambiguation> {
        Ok(Options::read(vm, options)?.choice(vm, "disambiguation")?.unwrap_or_default())
    }
}

impl Input for RoundingOptions {
    fn read(vm: &mut Vm, options: Value) -> JsResult<RoundingOptions> {
        Options::or_shorthand(vm, options, "smallestUnit")?.rounding(vm, None)
    }
}

impl Input for DifferenceSettings {
    fn read(vm: &mut Vm, options: Value) -> JsResult<DifferenceSettings> {
        let options = Options::read(vm, options)?;
        let rounding = options.choice(vm, "largestUnit").and_then(|largest| options.rounding(vm, largest))?;
        let mut settings = DifferenceSettings::default();
        settings.largest_unit = rounding.largest_unit;
        settings.smallest_unit = rounding.smallest_unit;
        settings.rounding_mode = rounding.rounding_mode;
        settings.increment = rounding.increment;
        Ok(settings)
    }
}
