//! `Temporal`. The arithmetic is `temporal_rs`'s; these modules convert arguments, in the order that scripts can
//! observe, and results.

#[macro_use]
mod binding;
mod class;
mod duration;
mod fields;
mod input;
mod instant;
mod now;
mod options;
mod plain_date;
mod plain_date_time;
mod plain_month_day;
mod plain_time;
mod plain_year_month;
mod span;
mod zoned_date_time;

use class::Class;
pub(crate) use instant::from_date;
use surmise_runtime::*;
use temporal_rs::{
    Duration, Instant, PlainDate, PlainDateTime, PlainMonthDay, PlainTime, PlainYearMonth, ZonedDateTime,
};

macro_rules! definitions {
    ($($class:ident),*) => {
        &[
            Definition::object(
                Standard::Temporal,
                &[
                    Member::tag("Temporal"),
                    Member::standard("Now", Standard::TemporalNow),
                    $(Member::standard($class::NAME, $class::CONSTRUCTOR),)*
                ],
            ),
            Definition::object(Standard::TemporalNow, now::MEMBERS),
            $(
                Definition::function(
                    $class::CONSTRUCTOR,
                    Builtin::constructor($class::NAME, $class::LENGTH, class::construct::<$class>),
                    &[
                        Member::prototype($class::PROTOTYPE),
                        Member::method("from", 1, class::from::<$class>),
                        Member::Group($class::STATICS),
                    ],
                ),
                Definition::object(
                    $class::PROTOTYPE,
                    &[
                        Member::standard("constructor", $class::CONSTRUCTOR),
                        Member::tag(concat!("Temporal.", stringify!($class))),
                        Member::Group($class::MEMBERS),
                        Member::method("toString", 0, |vm, args| class::to_string::<$class>(vm, args, args.get(0))),
                        Member::method("toLocaleString", 0, class::to_json::<$class>),
                        Member::method("toJSON", 0, class::to_json::<$class>),
                        Member::method("valueOf", 0, class::value_of),
                    ],
                ),
            )*
        ]
    };
}

pub(crate) static DEFINITIONS: &[Definition] =
    definitions!(Duration, Instant, PlainDate, PlainDateTime, PlainMonthDay, PlainTime, PlainYearMonth, ZonedDateTime);
