//! Times and sizes, as they are written on the command line.

use std::time::Duration;

/// A positive number and a unit, as a multiple of the unit whose factor is one.
fn parse(text: &str, units: &[(&str, f64)]) -> Option<f64> {
    let (number, unit) = text.split_at(text.find(char::is_alphabetic)?);
    let (_, factor) = units.iter().find(|(name, _)| name.eq_ignore_ascii_case(unit))?;
    number.parse::<f64>().ok().filter(|&number| number > 0.0).map(|number| number * factor)
}

pub fn duration(text: &str) -> Result<Duration, &'static str> {
    parse(text, &[("ms", 0.001), ("s", 1.0), ("m", 60.0), ("h", 3600.0)])
        .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok())
        .ok_or("expected a time such as 500ms, 1.5s, 2m or 1h")
}

pub fn bytes(text: &str) -> Result<usize, &'static str> {
    const KB: f64 = 1024.0;
    let bytes = parse(text, &[("KB", KB), ("MB", KB * KB), ("GB", KB * KB * KB)]);
    bytes.map(|bytes| bytes as usize).ok_or("expected a size such as 512KB, 64MB or 2GB")
}
