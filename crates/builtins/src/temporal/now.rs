//! `Temporal.Now`.

use surmise_runtime::*;
use temporal_rs::{Temporal, TimeZone, ZonedDateTime};

use super::binding::{Output, answer};
use super::input::Input;
use crate::date::LocalZone;

pub(super) const MEMBERS: &[Member] = &[
    Member::tag("Temporal.Now"),
    Member::method("instant", 0, |vm, _| Temporal::utc_now().instant().output(vm)),
    Member::method("timeZoneId", 0, |vm, _| vm.state::<LocalZone>().zone.identifier().output(vm)),
    method!("plainDateTimeISO", 0, in_zone, ZonedDateTime::to_plain_date_time),
    method!("zonedDateTimeISO", 0, in_zone, ZonedDateTime::clone),
    method!("plainDateISO", 0, in_zone, ZonedDateTime::to_plain_date),
    method!("plainTimeISO", 0, in_zone, ZonedDateTime::to_plain_time),
];

fn in_zone<R: Output>(vm: &mut Vm, args: &Args, part: fn(&ZonedDateTime) -> R) -> JsResult {
    let zone = Option::<TimeZone>::read(vm, args.get(0))?.unwrap_or_else(|| vm.state::<LocalZone>().zone);
    answer(vm, || Temporal::utc_now().zoned_date_time_iso(Some(zone)).map(|now| part(&now)))
}
