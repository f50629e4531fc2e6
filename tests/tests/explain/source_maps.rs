//! Positions, names and source text follow source maps.

use std::fs;

use surmise::explain::{Report, SiteKind};
use tempfile::TempDir;

use crate::*;

const ORIGINAL: &str = "// Points.\nfunction norm(point: Point) {\n  return point.x;\n}\n";
const MINIFIED: &str = "function n(p){return p.x}n({x:1});";
/// Maps `function`, `n` as `norm`, `return`, `p` and `x`.
const MAPPINGS: &str = "AACA,SAASA,KACP,OAAO,EAAM";

fn map(source: &str, content: Option<&str>) -> String {
    let content = content.map_or("null".to_owned(), |text| format!("{text:?}"));
    format!(
        r#"{{"version":3,"sources":["{source}"],"sourcesContent":[{content}],"names":["norm"],"mappings":"{MAPPINGS}"}}"#
    )
}

/// Runs the minified script from a folder with these files.
fn explain_with(url: &str, files: &[(&str, &[u8])]) -> Report {
    let folder = TempDir::new().unwrap();
    fs::create_dir(folder.path().join("maps")).unwrap();
    files.iter().for_each(|(name, bytes)| fs::write(folder.path().join(name), bytes).unwrap());
    let (engine, path) = (observed().build(), folder.path().join("out.js"));
    engine.eval(&format!("{MINIFIED}\r\n//# sourceMappingURL={url}\r\n"), &path.to_string_lossy()).unwrap();
    report_of(&engine)
}

#[track_caller]
fn is_mapped(report: &Report, text: Option<&str>) {
    let norm = function(report, "norm");
    let x = site(norm, SiteKind::Load, "x");
    assert!(norm.file.ends_with("points.ts"), "{}", norm.file);
    assert_eq!((norm.line, x.line, x.column, x.source.as_ref().map(|line| &*line.text)), (2, 3, 16, text));
}

#[test]
fn an_inline_map_is_followed() {
    let script = format!("new Uint8Array({:?}).toBase64()", map("points.ts", Some(ORIGINAL)).as_bytes());
    let encoded: String = surmise::builder().build().eval_as(&script, "encode.js").unwrap();
    for kind in ["application/json", "application/json;charset=utf-8"] {
        is_mapped(&explain_with(&format!("data:{kind};base64,{encoded}"), &[]), Some("  return point.x;"));
    }
}

#[test]
fn a_map_and_its_original_are_read_however_they_were_saved() {
    let utf16 = |text: &str| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    let (map, original) = (utf16(&map("../points.ts", None)), format!("\u{feff}{}", ORIGINAL.replace('\n', "\r\n")));
    let report = explain_with("maps/my%20out.map", &[("maps/my out.map", &map), ("points.ts", original.as_bytes())]);
    is_mapped(&report, Some("  return point.x;"));
    is_mapped(&explain_with("maps/my%20out.map", &[("maps/my out.map", &map)]), None);
}

#[test]
fn a_map_cannot_pull_another_kind_of_file_into_the_report() {
    let report =
        explain_with("out.map", &[("out.map", map("notes.txt", None).as_bytes()), ("notes.txt", b"a\nb\nprivate")]);
    assert!(function(&report, "norm").file.ends_with("notes.txt") && !report.to_json().contains("private"));
}

#[test]
fn a_map_that_cannot_be_used_is_a_note() {
    for url in ["missing.map", "bad.map", "maps", "webpack://app/out.map", "data:application/json;base64,!"] {
        let report = explain_with(url, &[("bad.map", b"{")]);
        assert_eq!((report.notes.len(), site(function(&report, "n"), SiteKind::Load, "x").column), (1, 24), "{url}");
        says(&report, &["was not used"]);
    }
}
