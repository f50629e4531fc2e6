//! The list of tests that are known to fail.

use std::collections::BTreeSet;

use anyhow::{Result, ensure};

pub struct ExpectedFailures(BTreeSet<String>);

impl ExpectedFailures {
    pub fn parse(text: &str) -> Result<Self> {
        let mut names = BTreeSet::new();
        for line in text.lines() {
            let (name, reason) = line.split_once('#').unwrap_or((line, ""));
            let name = name.trim();
            if !name.is_empty() {
                ensure!(!reason.trim().is_empty(), "the expected failure {name} has no `# reason`");
                ensure!(names.insert(name.to_owned()), "the expected failure {name} is listed twice");
            }
        }
        Ok(Self(names))
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(String::as_str)
    }

    pub fn contains(&self, name: &str) -> bool {
        self.0.contains(name)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_entry_needs_a_reason() {
        let list = ExpectedFailures::parse("# heading\n\nlanguage/a.js  # why\n").unwrap();
        assert_eq!(list.names().collect::<Vec<_>>(), ["language/a.js"]);
        for bad in ["language/a.js", "language/a.js #", "a.js # x\na.js # y"] {
            assert!(ExpectedFailures::parse(bad).is_err(), "{bad}");
        }
    }
}
