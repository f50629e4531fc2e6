//! Small pieces of the sentences that reports are made of.

use std::fmt;

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use crate::{Place, Site, SiteKind, Unit};

/// The last part of a path or URL. The data keeps all of it.
pub fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().filter(|name| !name.is_empty()).unwrap_or(path)
}

/// As `file.js:3:9`, or with `{:#}` as `file.js:3`.
impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", file_name(&self.file), self.line)?;
        if f.alternate() { Ok(()) } else { write!(f, ":{}", self.column) }
    }
}

/// With three digits that matter, as `12.3k`.
pub fn amount(number: f64) -> String {
    let (scale, suffix) =
        [(1e9, "G"), (1e6, "M"), (1e3, "k")].into_iter().find(|unit| number >= unit.0).unwrap_or((1.0, ""));
    let scaled = number / scale;
    let digits = if scaled >= 99.95 || scaled.fract() == 0.0 { 0 } else { 1 + usize::from(scaled < 9.995) };
    format!("{scaled:.digits$}{suffix}")
}

pub fn time(time: f64, unit: Unit) -> String {
    match unit {
        Unit::Steps => format!("{} steps", amount(time.round())),
        Unit::Milliseconds if time >= 1e3 => format!("{} s", amount(time / 1e3)),
        Unit::Milliseconds if time >= 1e-1 || time == 0.0 => format!("{} ms", amount(time)),
        Unit::Milliseconds if time >= 1e-3 => format!("{} µs", amount(time * 1e3)),
        Unit::Milliseconds => format!("{} ns", amount(time * 1e6)),
    }
}

pub fn percent(share: f64) -> String {
    match share * 100.0 {
        0.0 => "0%".to_owned(),
        ..0.095 => "<0.1%".to_owned(),
        small @ ..9.95 => format!("{small:.1}%"),
        99.5..99.999 => ">99%".to_owned(),
        large => format!("{large:.0}%"),
    }
}

pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Joins the first few items, and counts the rest.
pub fn list(items: impl IntoIterator<Item = impl fmt::Display>, most: usize) -> String {
    let mut items = items.into_iter();
    let shown = items.by_ref().take(most).map(|item| item.to_string()).collect::<Vec<_>>().join(", ");
    match items.count() {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}

/// At most this many columns of a terminal.
pub fn clipped(text: &str, columns: usize) -> String {
    if text.width() <= columns {
        return text.to_owned();
    }
    let mut room = columns.saturating_sub(1);
    let fits = |c: &char| room.checked_sub(c.width().unwrap_or(0)).inspect(|&left| room = left).is_some();
    text.chars().take_while(fits).chain(['…']).collect()
}

/// The items in the order of their first appearance.
pub fn distinct<T: PartialEq>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut kept = Vec::new();
    for item in items {
        if !kept.contains(&item) {
            kept.push(item);
        }
    }
    kept
}

impl Site {
    /// What it does, roughly as it would be written: `.x`, `[…]`, `f()`.
    pub fn label(&self) -> String {
        let name = &self.name;
        let written = match self.kind {
            SiteKind::Load => format!(".{name}"),
            SiteKind::Store => format!(".{name} ="),
            SiteKind::KeyedLoad => format!("[{}]", if name.is_empty() { "…" } else { name }),
            SiteKind::KeyedStore => format!("[{}] =", if name.is_empty() { "…" } else { name }),
            SiteKind::Call if name.is_empty() => "call".to_owned(),
            SiteKind::Call => format!("{name}()"),
            SiteKind::New => format!("new {name}"),
            SiteKind::Arithmetic => name.to_string(),
            SiteKind::In | SiteKind::InstanceOf | SiteKind::Comparison => self.kind.to_string(),
        };
        self.within.as_ref().map_or(written.clone(), |builtin| format!("{written} inside {builtin}"))
    }
}
