//! The YAML block at the top of each test.

use anyhow::{Context, Result, bail};
use yaml_rust2::{Yaml, YamlLoader};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    Parse,
    Resolution,
    Runtime,
}

/// The error that a test must end with.
#[derive(Debug, PartialEq, Eq)]
pub struct Negative {
    pub phase: Phase,
    pub error_name: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Sloppy,
    Strict,
    Module,
}

#[derive(Debug)]
pub struct Metadata {
    pub features: Vec<String>,
    pub negative: Option<Negative>,
    flags: Vec<String>,
    includes: Vec<String>,
}

impl Metadata {
    pub fn parse(source: &str) -> Result<Self> {
        let (block, _) =
            source.split_once("/*---").and_then(|(_, rest)| rest.split_once("---*/")).context("no metadata")?;
        let documents = YamlLoader::load_from_str(block)?;
        let yaml = documents.first().context("empty metadata")?;
        let list = |key: &str| {
            yaml[key].as_vec().into_iter().flatten().filter_map(Yaml::as_str).map(str::to_owned).collect::<Vec<_>>()
        };
        let negative = match &yaml["negative"] {
            Yaml::BadValue => None,
            negative => {
                let phase = match negative["phase"].as_str() {
                    Some("parse") => Phase::Parse,
                    Some("resolution") => Phase::Resolution,
                    Some("runtime") => Phase::Runtime,
                    unknown => bail!("unknown phase {unknown:?}"),
                };
                Some(Negative { phase, error_name: negative["type"].as_str().context("no error type")?.to_owned() })
            }
        };
        Ok(Metadata { features: list("features"), negative, flags: list("flags"), includes: list("includes") })
    }

    fn has_flag(&self, name: &str) -> bool {
        self.flags.iter().any(|flag| flag == name)
    }

    pub fn is_async(&self) -> bool {
        self.has_flag("async")
    }

    pub fn cannot_block(&self) -> bool {
        self.has_flag("CanBlockIsFalse")
    }

    pub fn modes(&self) -> &'static [Mode] {
        if self.has_flag("module") {
            &[Mode::Module]
        } else if self.has_flag("raw") || self.has_flag("noStrict") {
            &[Mode::Sloppy]
        } else if self.has_flag("onlyStrict") {
            &[Mode::Strict]
        } else {
            &[Mode::Sloppy, Mode::Strict]
        }
    }

    /// The files of harness/ to run first, in order.
    pub fn harness_files(&self) -> Vec<&str> {
        if self.has_flag("raw") {
            return Vec::new();
        }
        let mut files = vec!["assert.js", "sta.js"];
        files.extend(self.is_async().then_some("doneprintHandle.js"));
        files.extend(self.includes.iter().map(String::as_str));
        files
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(yaml: &str) -> Metadata {
        Metadata::parse(&format!("/*---\n{yaml}\n---*/")).unwrap()
    }

    #[test]
    fn flags_choose_the_modes() {
        assert_eq!(parse("flags: []").modes(), [Mode::Sloppy, Mode::Strict]);
        assert_eq!(parse("flags: [onlyStrict]").modes(), [Mode::Strict]);
        assert_eq!(parse("flags:\n  - noStrict").modes(), [Mode::Sloppy]);
        assert_eq!(parse("flags: [raw]").modes(), [Mode::Sloppy]);
        assert_eq!(parse("flags: [raw, module]").modes(), [Mode::Module]);
    }

    #[test]
    fn includes_come_after_the_standard_harness() {
        let files = ["assert.js", "sta.js", "doneprintHandle.js", "b.js", "a.js"];
        assert_eq!(parse("includes: [b.js, a.js]\nflags: [async]").harness_files(), files);
        assert!(parse("flags: [raw]").harness_files().is_empty());
    }
}
