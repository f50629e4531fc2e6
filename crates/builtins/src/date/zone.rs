//! The local time zone.

use std::ops::Range;

use surmise_runtime::*;
use temporal_rs::provider::{COMPILED_TZ_PROVIDER, TimeZoneProvider, TransitionDirection};
use temporal_rs::{Temporal, TimeZone};

use super::calendar::{MAX_TIME, MS_PER_DAY, clip};

const NS_PER_MS: i128 = 1_000_000;

/// A stretch of time without a change of the clocks.
#[derive(Clone, Default)]
struct Span {
    times: Range<i64>,
    offset: i64,
}

/// The zone that `TZ` names, or else the system's. It is looked up when an engine first needs it.
pub(crate) struct LocalZone {
    pub zone: TimeZone,
    latest: Span,
    /// In order of time.
    known: Vec<Span>,
}

trace_fields!(LocalZone {});

impl Default for LocalZone {
    fn default() -> LocalZone {
        let zone = match std::env::var("TZ") {
            Ok(name) => TimeZone::try_from_identifier_str(name.trim_start_matches(':')),
            Err(_) => Temporal::local_now().time_zone(),
        };
        LocalZone { zone: zone.unwrap_or_else(|_| TimeZone::utc()), latest: Span::default(), known: Vec::new() }
    }
}

impl LocalZone {
    const MOST_SPANS: usize = 512;

    /// The milliseconds by which local clocks are ahead at a time.
    #[inline]
    pub(super) fn offset(&mut self, time: i64) -> i64 {
        if !self.latest.times.contains(&time) {
            self.move_to(time);
        }
        self.latest.offset
    }

    /// When the clocks show `local`. The offset before a change settles a time that is skipped or repeated.
    pub(super) fn universal(&mut self, local: f64) -> Option<i64> {
        let local = (local.abs() <= (MAX_TIME + MS_PER_DAY) as f64).then_some(local as i64)?;
        let before = self.offset(local - MS_PER_DAY);
        let after = self.offset(local - before);
        let changed = after != before && self.offset(local - after) == after;
        clip((local - if changed { after } else { before }) as f64)
    }

    fn move_to(&mut self, time: i64) {
        if self.known.len() == LocalZone::MOST_SPANS {
            self.known.clear();
        }
        let position = self.known.partition_point(|span| span.times.end <= time);
        if !self.known.get(position).is_some_and(|span| span.times.contains(&time)) {
            self.known.insert(position, self.look_up(time));
        }
        self.latest = self.known[position].clone();
    }

    #[cold]
    fn look_up(&self, time: i64) -> Span {
        let id = match self.zone {
            TimeZone::IanaIdentifier(id) => id,
            TimeZone::UtcOffset(offset) => return Span { times: i64::MIN..i64::MAX, offset: offset.seconds() * 1000 },
        };
        let now = i128::from(time) * NS_PER_MS;
        let change = |from, direction| {
            let change = COMPILED_TZ_PROVIDER.get_time_zone_transition(id, from, direction).ok()??;
            Some((change.0 / NS_PER_MS) as i64)
        };
        let start = change(now + 1, TransitionDirection::Previous).unwrap_or(i64::MIN);
        let end = change(now, TransitionDirection::Next).unwrap_or(i64::MAX);
        let offset = COMPILED_TZ_PROVIDER.transition_nanoseconds_for_utc_epoch_nanoseconds(id, now);
        Span { times: start..end, offset: offset.map_or(0, |seconds| seconds.0 * 1000) }
    }
}

#[cfg(test)]
mod tests {
    use super::super::calendar::{MS_PER_HOUR, join};
    use super::*;

    fn named(name: &str) -> LocalZone {
        LocalZone { zone: TimeZone::try_from_identifier_str(name).unwrap(), latest: Span::default(), known: Vec::new() }
    }

    #[test]
    fn skipped_and_repeated_times_use_the_earlier_offset() {
        for (name, month, day, hour, offset) in [
            ("America/New_York", 2, 10, 2, -5),
            ("America/New_York", 2, 10, 3, -4),
            ("America/New_York", 10, 3, 1, -4),
            ("America/New_York", 10, 3, 2, -5),
            ("Europe/Berlin", 2, 31, 2, 1),
            ("Europe/Berlin", 9, 27, 2, 2),
        ] {
            let local = join([2024, month, day, hour, 30, 0, 0].map(f64::from));
            assert_eq!(named(name).universal(local), Some(local as i64 - offset * MS_PER_HOUR));
        }
    }

    #[test]
    fn remembered_spans_agree_with_the_zone_data() {
        for name in ["America/Sao_Paulo", "Europe/Dublin", "Australia/Lord_Howe", "Africa/Casablanca", "America/Nuuk"] {
            let mut zone = named(name);
            for time in (-4000..4000).map(|step| step * 11 * MS_PER_DAY) {
                assert_eq!(zone.offset(time), zone.look_up(time).offset, "{name} at {time}");
            }
        }
    }
}
