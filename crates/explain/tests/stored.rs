//! Reports that were stored by an earlier run, or an earlier release.

use surmise_explain::*;

/// Written by the first release. It must never be regenerated.
const VERSION_1: &str = include_str!("version-1.json");

#[test]
fn version_1_opens() {
    let report = Report::from_json(VERSION_1).unwrap();
    let norm = report.function("norm").unwrap();
    let x = norm.sites.iter().find(|site| &*site.name == "x").unwrap();
    assert_eq!(
        (report.unit, norm.tier, x.line, x.kind, x.state),
        (Unit::Steps, Tier::Optimized, 2, SiteKind::Load, State::Polymorphic)
    );
    assert_eq!((x.cases.len(), report.findings[0].cause), (5, Cause::Shapes));
    assert_eq!(&*report.shapes[x.cases[0].shape.unwrap()].name, "w");
    assert!(report.functions.iter().flat_map(|function| &function.deopts).any(|deopt| deopt.expected == "int32"));
    assert!(report.to_string().contains("polymorphic"));
    assert_eq!(Report::from_json(&report.to_json()), Ok(report));
}

#[test]
fn unknown_fields_are_ignored_and_missing_ones_are_empty() {
    let report =
        Report::from_json(r#"{"version": 1, "later": [1], "functions": [{"name": "f", "more": {}}]}"#).unwrap();
    assert_eq!(report.functions, [Function { name: "f".into(), ..Function::default() }]);
    assert!(report.to_string().contains("Nothing to fix"));
}

#[test]
fn a_newer_version_is_refused_whatever_else_has_changed() {
    let error = Report::from_json(r#"{"functions": 7, "version": 2}"#).unwrap_err();
    assert_eq!(error, ReadError::Newer(2));
    assert!(error.to_string().contains("has version 2, and this Surmise reads up to version 1"));
}

#[test]
fn anything_else_is_refused_with_the_reason() {
    let deep = format!(r#"{{"version": 1, "functions": {}"#, "[".repeat(100_000));
    for (json, reason) in [
        ("", "EOF"),
        (&VERSION_1[..500], "EOF"),
        (&deep, "EOF"),
        ("7", "an object with `version` and `functions`"),
        (r#"{"name": "a-package"}"#, "missing field `version`"),
        (r#"{"version": 1}"#, "missing field `functions`"),
        (r#"{"version": 0, "functions": []}"#, "no version 0"),
        (r#"{"version": 1, "functions": [{"tier": "\u001b"}]}"#, "unknown variant `\\u{1b}`"),
        (r#"{"version": 1, "functions": [], "findings": [{"function": 0}]}"#, "lacks"),
        (r#"{"version": 1, "functions": [], "shapes": [{"parent": 0}]}"#, "lacks"),
    ] {
        let message = Report::from_json(json).unwrap_err().to_string();
        assert!(message.starts_with("not a report") && message.contains(reason), "{message}");
    }
}

#[test]
fn a_copied_function_is_matched_by_its_name() {
    let first = Report::from_json(VERSION_1).unwrap();
    let mut second = first.clone();
    let norm = second.functions.iter_mut().find(|function| &*function.name == "norm").unwrap();
    (norm.file, norm.line, norm.time.inlined) = ("copy.js".into(), 70, norm.time.inlined / 4.0);
    norm.sites.iter_mut().for_each(|site| site.state = State::Monomorphic);
    let diff = first.diff(&second);
    let [change] = &diff.changes[..] else { panic!("{diff}") };
    assert_eq!((change.sites.len(), change.places[1].line), (4, 70));
    assert!(diff.to_string().contains("times as fast"), "{diff}");

    second.unit = Unit::Milliseconds;
    assert_eq!(first.diff(&second).changes[0].speed, None);
}
