//! A limit on the one calculation that the library could take minutes over, during which nothing can interrupt it:
//! counting the months of a long span in the Chinese or Korean calendar, which takes quadratic time.

use surmise_runtime::*;
use temporal_rs::Calendar;
use temporal_rs::options::Unit;

const MOST_YEARS: f64 = 10_000.0;

/// The unit that a result is balanced up to.
pub(super) fn largest_unit(asked: Option<Unit>, smallest: Option<Unit>, default: Unit) -> Unit {
    asked.filter(|&unit| unit != Unit::Auto).unwrap_or(smallest.unwrap_or(default).max(default))
}

pub(super) fn check(vm: &mut Vm, calendar: &Calendar, largest: Unit, years: impl FnOnce() -> f64) -> JsResult<()> {
    if largest == Unit::Month && [Calendar::CHINESE, Calendar::DANGI].contains(calendar) && years().abs() > MOST_YEARS {
        return Err(vm.range_error(format!("This calendar cannot count the months of over {MOST_YEARS} years")));
    }
    Ok(())
}
