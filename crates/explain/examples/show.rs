//! Shows a report that `surmise explain --json` has stored, or without one a sample.
//!
//!     cargo run --example show [REPORT.json [PAGE.html]]

use surmise_explain::Report;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut paths = std::env::args_os().skip(1);
    let json = paths.next().map(std::fs::read_to_string).transpose()?;
    let report = Report::from_json(json.as_deref().unwrap_or(include_str!("../tests/version-1.json")))?;
    match paths.next() {
        Some(page) => std::fs::write(page, report.to_html())?,
        None => print!("{report}"),
    }
    Ok(())
}
