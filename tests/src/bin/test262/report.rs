//! Counts outcomes and prints them: results on standard output, progress on standard error.

use std::collections::BTreeMap;

use crate::expected::ExpectedFailures;
use crate::host::Outcome;
use crate::verdict::Severity;

const TESTS_PER_PROGRESS_LINE: usize = 2000;

#[derive(Default)]
struct Tally {
    passed: usize,
    failed: usize,
}

impl Tally {
    /// Rounded down, so that 100% means all.
    fn percentage(&self) -> String {
        let hundredths = (self.passed * 10_000).checked_div(self.passed + self.failed).unwrap_or(0);
        format!("{}.{:02}%", hundredths / 100, hundredths % 100)
    }
}

pub struct Report<'a> {
    expected: &'a ExpectedFailures,
    file_count: usize,
    /// Each test that ran, and whether it passed.
    results: Vec<(&'a str, bool)>,
    total: Tally,
    left_out: usize,
    crashes: usize,
    hangs: usize,
    expected_failures: usize,
    new_passes: usize,
}

impl<'a> Report<'a> {
    pub fn new(expected: &'a ExpectedFailures, file_count: usize) -> Self {
        Report {
            expected,
            file_count,
            results: Vec::new(),
            total: Tally::default(),
            left_out: 0,
            crashes: 0,
            hangs: 0,
            expected_failures: 0,
            new_passes: 0,
        }
    }

    pub fn record(&mut self, name: &'a str, outcome: &Outcome) {
        let is_listed = self.expected.contains(name);
        match outcome {
            Outcome::LeftOut => self.left_out += 1,
            Outcome::Passed => {
                self.total.passed += 1;
                self.results.push((name, true));
                if is_listed {
                    self.new_passes += 1;
                    println!("NEW-PASS {name}: remove it from the expected failures");
                }
            }
            Outcome::Failed(mode, failure) => {
                self.total.failed += 1;
                self.results.push((name, false));
                // The list excuses a wrong answer, never a crash or a hang.
                let (label, count) = match failure.severity {
                    Severity::Wrong if is_listed => ("KNOWN", Some(&mut self.expected_failures)),
                    Severity::Wrong => ("FAIL", None),
                    Severity::Crash => ("CRASH", Some(&mut self.crashes)),
                    Severity::Hang => ("HANG", Some(&mut self.hangs)),
                };
                if let Some(count) = count {
                    *count += 1;
                }
                println!("{label} {name} [{mode:?}] {}", failure.reason);
            }
        }
        let done = self.results.len() + self.left_out;
        if done.is_multiple_of(TESTS_PER_PROGRESS_LINE) {
            eprintln!("[{done}/{}] failures so far: {}", self.file_count, self.total.failed);
        }
    }

    pub fn is_as_expected(&self) -> bool {
        self.total.failed == self.expected_failures && self.new_passes == 0
    }

    pub fn print_directories(&self, depth: usize) {
        let mut directories = BTreeMap::<&str, Tally>::new();
        for &(name, passed) in &self.results {
            let end = name.match_indices('/').take(depth).last().map_or(0, |(index, _)| index);
            let tally = directories.entry(&name[..end]).or_default();
            *(if passed { &mut tally.passed } else { &mut tally.failed }) += 1;
        }
        println!("\n   pass    fail");
        for (directory, tally) in directories {
            println!("{:7} {:7} {:>8}  {directory}", tally.passed, tally.failed, tally.percentage());
        }
    }

    pub fn print_totals(&self) {
        let Report { total, left_out, crashes, hangs, expected_failures, new_passes, .. } = self;
        println!(
            "\n{} of {} test files pass (left out by feature: {left_out})",
            total.percentage(),
            self.results.len()
        );
        println!(
            "expected failures: {expected_failures}, crashes: {crashes}, hangs: {hangs}, new passes: {new_passes}"
        );
        println!("{} passed, {} failed", total.passed, total.failed);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::metadata::Mode;
    use crate::verdict::Failure;

    fn is_as_expected(name: &str, severity: Option<Severity>) -> bool {
        let expected = ExpectedFailures::parse("listed.js # why").unwrap();
        let mut report = Report::new(&expected, 1);
        report.record(name, &severity.map_or(Outcome::Passed, |s| Outcome::Failed(Mode::Sloppy, Failure::new(s, ""))));
        report.is_as_expected()
    }

    #[test]
    fn new_failures_new_passes_crashes_and_hangs_fail_the_run() {
        assert!(is_as_expected("other.js", None));
        assert!(is_as_expected("listed.js", Some(Severity::Wrong)));
        assert!(!is_as_expected("other.js", Some(Severity::Wrong)));
        assert!(!is_as_expected("listed.js", None));
        assert!(!is_as_expected("listed.js", Some(Severity::Crash)));
        assert!(!is_as_expected("listed.js", Some(Severity::Hang)));
    }
}
