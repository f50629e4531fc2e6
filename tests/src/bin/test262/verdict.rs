//! Decides from what the engine printed whether a test passed.

use crate::metadata::{Metadata, Negative, Phase};

const LONGEST_REASON: usize = 240;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    Wrong,
    Crash,
    Hang,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Failure {
    pub severity: Severity,
    /// One short line.
    pub reason: String,
}

impl Failure {
    pub fn new(severity: Severity, text: &str) -> Self {
        let words: Vec<&str> = text.split(|c: char| c.is_whitespace() || c.is_control()).collect();
        Failure { severity, reason: words.join(" ").trim().chars().take(LONGEST_REASON).collect() }
    }
}

fn wrong(reason: &str) -> Result<(), Failure> {
    Err(Failure::new(Severity::Wrong, reason))
}

/// Judges a run that ended without an uncaught error.
pub fn judge_completion(metadata: &Metadata, stdout: &str) -> Result<(), Failure> {
    if let Some(Negative { phase, error_name }) = &metadata.negative {
        return wrong(&format!("expected a {phase:?}-phase {error_name}, but nothing was thrown"));
    }
    if let Some(error) = stdout.lines().find_map(|line| line.strip_prefix("Test262:AsyncTestFailure:")) {
        return wrong(error);
    }
    if metadata.is_async() && !stdout.lines().any(|line| line == "Test262:AsyncTestComplete") {
        return wrong("$DONE was never called");
    }
    Ok(())
}

/// Judges a run of `file_name` that ended with an uncaught error.
///
/// An early error is told from a later one by its location, which is printed before its name. Tests of the parse and
/// resolution phases also throw a string as their first statement, so they cannot pass by being evaluated.
pub fn judge_error(metadata: &Metadata, file_name: &str, stderr: &str) -> Result<(), Failure> {
    let lines: Vec<&str> = stderr.lines().collect();
    let position = lines.iter().position(|line| error_name(line).ends_with("Error")).unwrap_or(0);
    let line = lines.get(position).copied().unwrap_or("exit code 1 without a message");
    let Some(Negative { phase, error_name: expected }) = &metadata.negative else { return wrong(line) };
    if error_name(line) != expected {
        return wrong(&format!("expected a {phase:?}-phase {expected}, got {line}"));
    }
    let is_early = expected == "SyntaxError" && lines[..position].iter().any(|line| line.contains(file_name));
    match (phase, is_early) {
        (Phase::Parse, false) => wrong(&format!("expected an early error with its location, got {line}")),
        (Phase::Runtime, true) => wrong(&format!("expected an error at run time, got an early {line}")),
        (Phase::Parse, true) | (Phase::Runtime, false) | (Phase::Resolution, _) => Ok(()),
    }
}

/// The `Name` of `Name: message` or of `Name` alone; empty for any other line.
fn error_name(line: &str) -> &str {
    let name = line.split_once(':').map_or(line, |(name, _)| name);
    if name.chars().all(char::is_alphanumeric) { name } else { "" }
}

#[cfg(test)]
mod tests {
    use super::*;

    const EARLY: &str = "dir/t.js:3:1\nthrow TypeError\nSyntaxError: unexpected token\n";
    const LATE: &str = "SyntaxError: unexpected token\n    at dir/t.js:3:1\n";

    fn metadata(yaml: &str) -> Metadata {
        Metadata::parse(&format!("/*---\n{yaml}\n---*/")).unwrap()
    }

    fn accepts(phase: &str, name: &str, stderr: &str) -> bool {
        judge_error(&metadata(&format!("negative:\n  phase: {phase}\n  type: {name}")), "t.js", stderr).is_ok()
    }

    #[test]
    fn a_negative_test_needs_the_right_type_and_phase() {
        assert!(accepts("parse", "SyntaxError", EARLY));
        assert!(!accepts("parse", "SyntaxError", LATE));
        assert!(accepts("runtime", "SyntaxError", LATE));
        assert!(!accepts("runtime", "SyntaxError", EARLY));
        assert!(!accepts("runtime", "TypeError", EARLY));
        assert!(accepts("runtime", "Test262Error", "Test262Error\n"));
        assert!(!accepts("resolution", "SyntaxError", "Test262: This statement should not be evaluated.\n"));
        assert!(judge_completion(&metadata("negative:\n  phase: parse\n  type: SyntaxError"), "").is_err());
    }

    #[test]
    fn an_unexpected_error_is_reported_by_its_own_line() {
        assert_eq!(judge_error(&metadata("flags: []"), "t.js", EARLY), wrong("SyntaxError: unexpected token"));
    }

    #[test]
    fn an_async_test_must_report_success_and_no_failure() {
        let metadata = metadata("flags: [async]");
        assert!(judge_completion(&metadata, "Test262:AsyncTestComplete\n").is_ok());
        assert!(judge_completion(&metadata, "").is_err());
        let both = "Test262:AsyncTestComplete\nTest262:AsyncTestFailure:TypeError: late\n";
        assert_eq!(judge_completion(&metadata, both), wrong("TypeError: late"));
    }
}
