//! `Temporal.Duration`.

use surmise_runtime::*;
use temporal_rs::options::{Overflow, RelativeTo, Unit};
use temporal_rs::{Duration, PlainDate, TemporalResult, ZonedDateTime};

use super::binding::*;
use super::class::*;
use super::fields::{Composite, Fields, Group, ZonedResolution};
use super::input::*;
use super::options::{Display, DisplayOption, Options};
use super::span;

/// From years down to nanoseconds.
type Amounts = [f64; 10];

/// The properties in the order in which they are read, with their places among the [`Amounts`].
const UNITS: [(&str, usize); 10] = [
    ("days", 3),
    ("hours", 4),
    ("microseconds", 8),
    ("milliseconds", 7),
    ("minutes", 5),
    ("months", 1),
    ("nanoseconds", 9),
    ("seconds", 6),
    ("weeks", 2),
    ("years", 0),
];

impl Class for Duration {
    identity!(Duration, DurationPrototype);
    const LENGTH: u8 = 0;
    const STATICS: &[Member] = &[Member::method("compare", 2, compare_durations)];
    const MEMBERS: &[Member] = &[
        getters! {
            "years" => Self::years,
            "months" => Self::months,
            "weeks" => Self::weeks,
            "days" => Self::days,
            "hours" => Self::hours,
            "minutes" => Self::minutes,
            "seconds" => Self::seconds,
            "milliseconds" => Self::milliseconds,
            "microseconds" => Self::microseconds,
            "nanoseconds" => Self::nanoseconds,
            "sign" => |this| this.sign() as i32,
            "blank" => Self::is_zero,
        },
        Member::method("with", 1, |vm, args| {
            let (this, changes) = (this(vm, args)?, object(vm, args.get(0))?);
            changed(vm, amounts(&this), changes)?.output(vm)
        }),
        method!("negated", 0, nullary, Self::negated),
        method!("abs", 0, nullary, Self::abs),
        method!("add", 1, unary, |this: &Self, other| this.add(&other)),
        method!("subtract", 1, unary, |this: &Self, other| this.subtract(&other)),
        Member::method("round", 1, round),
        Member::method("total", 1, total),
    ];
    const DISPLAY: &[DisplayOption] = &[DisplayOption::FractionalSecondDigits, DisplayOption::Rounding];

    fn construct(vm: &mut Vm, args: &Args) -> JsResult<Self> {
        let mut amounts = Amounts::default();
        for (amount, &value) in amounts.iter_mut().zip(args.all()) {
            *amount = optional(vm, value, whole)?.unwrap_or(0.0);
        }
        of_amounts(vm, amounts)
    }

    fn convert(vm: &mut Vm, value: Value, _: Value) -> JsResult<Self> {
        match (Self::of(value), value.as_object()) {
            (Some(duration), _) => Ok(duration),
            (None, Some(object)) => changed(vm, Amounts::default(), object),
            (None, None) => parse(vm, value, str::parse),
        }
    }

    fn display(&self, display: Display) -> TemporalResult<String> {
        self.as_temporal_string(display.rounding)
    }
}

fn amounts(duration: &Duration) -> Amounts {
    [
        duration.years() as f64,
        duration.months() as f64,
        duration.weeks() as f64,
        duration.days() as f64,
        duration.hours() as f64,
        duration.minutes() as f64,
        duration.seconds() as f64,
        duration.milliseconds() as f64,
        duration.microseconds() as f64,
        duration.nanoseconds() as f64,
    ]
}

fn of_amounts(vm: &mut Vm, amounts: Amounts) -> JsResult<Duration> {
    // Both limits are beyond any valid duration, and leave the library room to negate and add.
    let [years, months, weeks, days, hours, minutes, seconds, ms, ..] =
        amounts.map(|n| n.clamp(-9.1e18, 9.1e18) as i64);
    let [.., us, ns] = amounts.map(|amount| amount.clamp(-1e26, 1e26) as i128);
    attempt(vm, || Duration::new(years, months, weeks, days, hours, minutes, seconds, ms, us, ns))
}

fn changed(vm: &mut Vm, mut amounts: Amounts, changes: Gc<Object>) -> JsResult<Duration> {
    let mut any = false;
    for (name, place) in UNITS {
        let value = property(vm, changes, name)?;
        if let Some(amount) = optional(vm, value, whole)? {
            (amounts[place], any) = (amount, true);
        }
    }
    if any { of_amounts(vm, amounts) } else { Err(vm.type_error("The object has none of the fields of a duration")) }
}

impl Input for RelativeTo {
    fn read(vm: &mut Vm, value: Value) -> JsResult<RelativeTo> {
        let Some(object) = value.as_object() else { return parse(vm, value, RelativeTo::try_from_str) };
        if let Some(zoned) = ZonedDateTime::of(value) {
            return Ok(zoned.into());
        }
        if let Some(date) = PlainDate::of(value).or_else(|| PlainDate::within(value)) {
            return Ok(date.into());
        }
        let groups = [Group::Year, Group::Month, Group::Day, Group::Time, Group::Offset, Group::OptionalZone];
        let fields = Fields::read_with_calendar(vm, object, &groups)?;
        attempt(vm, || match fields.zone {
            Some(_) => ZonedDateTime::of_fields(fields, ZonedResolution::default()).map(RelativeTo::from),
            None => PlainDate::of_fields(fields, Overflow::Constrain).map(RelativeTo::from),
        })
    }
}

fn relative_to(vm: &mut Vm, options: Options) -> JsResult<Option<RelativeTo>> {
    options.get(vm, "relativeTo").and_then(|value| Input::read(vm, value))
}

fn compare_durations(vm: &mut Vm, args: &Args) -> JsResult {
    let (left, right) = (Duration::read(vm, args.get(0))?, Duration::read(vm, args.get(1))?);
    let start = Options::read(vm, args.get(2)).and_then(|options| relative_to(vm, options))?;
    answer(vm, || left.compare(&right, start))
}

fn check_span(vm: &mut Vm, duration: &Duration, start: Option<&RelativeTo>, largest: Unit) -> JsResult<()> {
    const ROUGHLY_PER_YEAR: Amounts = [1.0, 12.0, 52.0, 365.0, 8766.0, 5.3e5, 3.2e7, 3.2e10, 3.2e13, 3.2e16];
    let calendar = match start {
        Some(RelativeTo::PlainDate(date)) => date.calendar(),
        Some(RelativeTo::ZonedDateTime(zoned)) => zoned.calendar(),
        None => return Ok(()),
    };
    span::check(vm, calendar, largest, || {
        amounts(duration).iter().zip(ROUGHLY_PER_YEAR).map(|(amount, per)| amount / per).sum()
    })
}

fn round(vm: &mut Vm, args: &Args) -> JsResult {
    let (this, options) = (this::<Duration>(vm, args)?, Options::or_shorthand(vm, args.get(0), "smallestUnit")?);
    let (largest, start) = (options.choice(vm, "largestUnit")?, relative_to(vm, options)?);
    let rounding = options.rounding(vm, largest)?;
    let default = match (this.years(), this.months()) {
        (0, 0) => Unit::Day,
        (0, _) => Unit::Month,
        (_, _) => Unit::Year,
    };
    check_span(vm, &this, start.as_ref(), span::largest_unit(largest, rounding.smallest_unit, default))?;
    answer(vm, || this.round(rounding, start))
}

fn total(vm: &mut Vm, args: &Args) -> JsResult {
    let (this, options) = (this::<Duration>(vm, args)?, Options::or_shorthand(vm, args.get(0), "unit")?);
    let (start, unit) = (relative_to(vm, options)?, options.required(vm, "unit")?);
    check_span(vm, &this, start.as_ref(), unit)?;
    answer(vm, || this.total(unit, start).map(|total| total.as_inner()))
}
