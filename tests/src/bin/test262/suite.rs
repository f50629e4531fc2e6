//! The test262 folder: which of its files are tests, and which tests count.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use walkdir::WalkDir;

use crate::metadata::Metadata;

const AREAS: [&str; 3] = ["annexB", "built-ins", "language"];

/// Features that count even in a copy of the suite that still lists them as proposed.
const SUPPORTED_PROPOSALS: [&str; 2] = ["Temporal", "explicit-resource-management"];

const UNSUPPORTED_STANDARD_FEATURE: &str = "tail-call-optimization";

pub struct Suite {
    root: PathBuf,
    features_left_out: HashSet<String>,
}

impl Suite {
    pub fn open(root: &Path) -> Result<Self> {
        let features = fs::read_to_string(root.join("features.txt"))
            .with_context(|| format!("{} is not a test262 folder: no features.txt", root.display()))?;
        Ok(Suite { root: root.canonicalize()?, features_left_out: features_left_out(&features)? })
    }

    /// A test's name is its path under test/.
    pub fn test_path(&self, name: &str) -> PathBuf {
        self.root.join("test").join(name)
    }

    pub fn harness_path(&self, name: &str) -> PathBuf {
        self.root.join("harness").join(name)
    }

    pub fn leaves_out(&self, metadata: &Metadata) -> bool {
        metadata.features.iter().any(|feature| self.features_left_out.contains(feature))
    }

    /// The sorted names of the tests that match one of `filters`, or of all tests when there is no filter.
    pub fn find_tests(&self, filters: &[String]) -> Result<Vec<String>> {
        let base = self.root.join("test");
        let mut names = Vec::new();
        for entry in AREAS.iter().flat_map(|area| WalkDir::new(base.join(area))) {
            let name = entry?.path().strip_prefix(&base)?.to_string_lossy().replace('\\', "/");
            if name.ends_with(".js") && !name.contains("_FIXTURE") {
                names.push(name);
            }
        }
        if !filters.is_empty() {
            let selections = filters.iter().map(|filter| self.select(&names, filter));
            names = selections.collect::<Result<Vec<_>>>()?.concat();
        }
        names.sort();
        names.dedup();
        Ok(names)
    }

    fn select(&self, names: &[String], filter: &str) -> Result<Vec<String>> {
        let filter = filter.strip_prefix("test/").unwrap_or(filter);
        let path = self.test_path(filter);
        let is_path = path.exists();
        let matches =
            |name: &str| if is_path { self.test_path(name).starts_with(&path) } else { name.contains(filter) };
        let selected: Vec<String> = names.iter().filter(|name| matches(name)).cloned().collect();
        ensure!(!selected.is_empty(), "no test matches {filter}");
        Ok(selected)
    }
}

fn features_left_out(features: &str) -> Result<HashSet<String>> {
    let (proposed, _) =
        features.split_once("## Standard language features").context("features.txt lists no standard features")?;
    let names = proposed.lines().filter_map(|line| line.split('#').next()?.split_whitespace().next());
    let unsupported = names.filter(|name| !SUPPORTED_PROPOSALS.contains(name));
    Ok(unsupported.chain([UNSUPPORTED_STANDARD_FEATURE]).map(str::to_owned).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_proposals_and_tail_calls_are_left_out() {
        let text = "## Proposed\n# note\nnovelty # link\n## aside\nTemporal\n\n## Standard language features\nclass\n";
        let expected = ["novelty", "tail-call-optimization"].map(str::to_owned).into();
        assert_eq!(features_left_out(text).unwrap(), expected);
    }
}
