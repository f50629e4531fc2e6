//! Arithmetic on the proleptic Gregorian calendar. Times are milliseconds from the start of 1970.

pub(super) const MS_PER_MINUTE: i64 = 60_000;
pub(super) const MS_PER_HOUR: i64 = 60 * MS_PER_MINUTE;
pub(super) const MS_PER_DAY: i64 = 24 * MS_PER_HOUR;
pub(super) const MAX_TIME: i64 = 100_000_000 * MS_PER_DAY;

pub(super) const MONTHS: [&str; 12] =
    ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];

/// The calendar repeats every 400 years.
const DAYS_PER_CYCLE: i64 = 146_097;
/// Years are counted from March here, which puts the leap day last. This is 1 March of the year 0.
const FIRST_MARCH: i64 = -719_468;

/// The parts of a time, in the order in which the constructor and the setters take them.
pub(super) type Parts<T> = [T; 7];
pub(super) const YEAR: usize = 0;
/// From zero.
pub(super) const MONTH: usize = 1;
pub(super) const DAY: usize = 2;
pub(super) const HOUR: usize = 3;
pub(super) const MINUTE: usize = 4;
pub(super) const SECOND: usize = 5;
pub(super) const MILLISECOND: usize = 6;

#[inline(always)]
pub(super) fn split(time: i64) -> Parts<i32> {
    let days = time.div_euclid(MS_PER_DAY) - FIRST_MARCH;
    let quarters = 4 * days + 3;
    let century = quarters.div_euclid(DAYS_PER_CYCLE) as i32;
    let quarters = quarters.rem_euclid(DAYS_PER_CYCLE) as u32 | 3;
    let (year, day) = (100 * century + (quarters / 1461) as i32, quarters % 1461 / 4);
    let month = (5 * day + 2) / 153;
    let day = (day - (153 * month + 2) / 5 + 1) as i32;
    let (year, month) = if month < 10 { (year, month as i32 + 2) } else { (year + 1, month as i32 - 10) };
    let ms = time.rem_euclid(MS_PER_DAY) as i32;
    [year, month, day, ms / 3_600_000, ms / 60_000 % 60, ms / 1000 % 60, ms % 1000]
}

/// From Sunday.
pub(super) fn weekday(time: i64) -> i32 {
    (time.div_euclid(MS_PER_DAY) + 4).rem_euclid(7) as i32
}

/// The day on which a month starts. The month may lie outside the year.
fn first_day(year: i64, month: i64) -> i64 {
    let months = 12 * year + month - 2;
    let (year, month) = (months.div_euclid(12), months.rem_euclid(12));
    FIRST_MARCH + 365 * year + (year >> 2) - year.div_euclid(100) + year.div_euclid(400) + (153 * month + 2) / 5
}

/// Parts may overflow into their neighbours. The sums round as doubles do, which scripts can observe.
pub(super) fn join(parts: Parts<f64>) -> f64 {
    const LIMIT: f64 = 1e13;
    let [year, month, day, hour, minute, second, ms] = parts.map(f64::trunc);
    if !(year.abs() < LIMIT && month.abs() < LIMIT) {
        return f64::NAN;
    }
    let days = first_day(year as i64, month as i64) as f64 + day - 1.0;
    days * MS_PER_DAY as f64 + (hour * MS_PER_HOUR as f64 + minute * MS_PER_MINUTE as f64 + second * 1000.0 + ms)
}

/// The time, if a date can hold it.
pub(super) fn clip(time: f64) -> Option<i64> {
    (time.abs() <= MAX_TIME as f64).then_some(time as i64)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn splits_known_times() {
        assert_eq!(split(-1), [1969, 11, 31, 23, 59, 59, 999]);
        assert_eq!(split(951_782_400_000), [2000, 1, 29, 0, 0, 0, 0]);
        assert_eq!(split(MAX_TIME), [275_760, 8, 13, 0, 0, 0, 0]);
        assert_eq!(split(-MAX_TIME), [-271_821, 3, 20, 0, 0, 0, 0]);
    }

    #[test]
    fn joining_undoes_splitting() {
        for time in (-MAX_TIME..MAX_TIME).step_by(171_234_567_891) {
            assert_eq!(clip(join(split(time).map(f64::from))), Some(time));
        }
    }
}
