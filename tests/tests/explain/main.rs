//! Reports on running programs. They count steps and not time, so every run gives the same.

mod causes;
mod examples;
mod inspect;
mod observing;
mod source_maps;

use std::sync::{Arc, Mutex};

use surmise::explain::{Case, Clock, DifferenceKind, Function, Report, Site, SiteKind};
use surmise::{Builder, Console, Engine, Stream};

#[derive(Clone, Default)]
struct Printed(Arc<Mutex<String>>);

impl Console for Printed {
    fn line(&self, _: Stream, text: &str) {
        *self.0.lock().unwrap() += &format!("{text}\n");
    }
}

fn observed() -> Builder {
    surmise::builder().observe(Clock::Steps).console(Printed::default())
}

fn report_of(engine: &Engine) -> Report {
    engine.report_with(&surmise::read_source).unwrap().unwrap()
}

#[track_caller]
fn explain(source: &str) -> Report {
    let engine = observed().build();
    engine.eval(source, "test.js").unwrap();
    report_of(&engine)
}

#[track_caller]
fn function<'a>(report: &'a Report, name: &str) -> &'a Function {
    report.function(name).unwrap_or_else(|| panic!("no {name} in\n{report}"))
}

/// The function's busiest site of this kind and name.
#[track_caller]
fn site<'a>(function: &'a Function, kind: SiteKind, name: &str) -> &'a Site {
    let sites = function.sites.iter().filter(|site| site.kind == kind && &*site.name == name);
    sites.max_by_key(|site| site.count).unwrap_or_else(|| panic!("no {kind} {name} in {function:#?}"))
}

fn differences(case: &Case) -> Vec<DifferenceKind> {
    case.differences.iter().map(|difference| difference.kind).collect()
}

/// Checks the terminal's text, wherever its lines break.
#[track_caller]
fn says(text: &impl ToString, phrases: &[&str]) {
    let text = text.to_string();
    let flowing = text.split_whitespace().collect::<Vec<_>>().join(" ");
    phrases.iter().for_each(|phrase| assert!(flowing.contains(phrase), "no {phrase:?} in\n{text}"));
}

#[track_caller]
fn is_healthy(report: &Report) {
    assert!(report.findings.is_empty(), "{report}");
    says(report, &["Nothing to fix"]);
}
