//! Runs one test file on the engine, in each of its modes.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use anyhow::{Context, Result};
use process_control::{ChildExt, Control};
use tempfile::TempDir;

use crate::metadata::{Metadata, Mode};
use crate::suite::Suite;
use crate::verdict::{self, Failure, Severity};

pub enum Outcome {
    Passed,
    LeftOut,
    /// The first mode that failed, and how.
    Failed(Mode, Failure),
}

pub struct Host<'a> {
    suite: &'a Suite,
    binary: PathBuf,
    flags: Vec<String>,
    timeout: Duration,
    /// Holds the strict copies, in the suite's layout, so that nothing is written into the suite.
    scratch: TempDir,
    mirrored_folders: Mutex<HashSet<PathBuf>>,
}

impl<'a> Host<'a> {
    pub fn new(suite: &'a Suite, binary: PathBuf, flags: Vec<String>, timeout: Duration) -> Result<Self> {
        let scratch = TempDir::with_prefix("test262-")?;
        Ok(Host { suite, binary, flags, timeout, scratch, mirrored_folders: Mutex::default() })
    }

    pub fn run_test(&self, name: &str) -> Result<Outcome> {
        let path = self.suite.test_path(name);
        let source = fs::read_to_string(&path)?;
        let metadata = Metadata::parse(&source)?;
        if self.suite.leaves_out(&metadata) {
            return Ok(Outcome::LeftOut);
        }
        for &mode in metadata.modes() {
            let verdict = match mode {
                Mode::Sloppy | Mode::Module => self.run_file(&path, mode, &metadata)?,
                Mode::Strict => {
                    let copy = self.write_strict_copy(name, &source)?;
                    let verdict = self.run_file(&copy, mode, &metadata)?;
                    fs::remove_file(copy)?;
                    verdict
                }
            };
            if let Err(failure) = verdict {
                return Ok(Outcome::Failed(mode, failure));
            }
        }
        Ok(Outcome::Passed)
    }

    fn write_strict_copy(&self, name: &str, source: &str) -> Result<PathBuf> {
        let folder = Path::new(name).parent().context("a test is in a folder")?;
        fs::create_dir_all(self.scratch.path().join(folder))?;
        if source.contains("import") {
            self.mirror(folder)?;
        }
        // A name of its own, because some tests import their own unchanged file.
        let copy = self.scratch.path().join(name).with_extension("strict.js");
        fs::write(&copy, format!("\"use strict\";\n{source}"))?;
        Ok(copy)
    }

    /// Copies a folder's files beside its strict copies, where their imports will look.
    fn mirror(&self, folder: &Path) -> Result<()> {
        let mut mirrored = self.mirrored_folders.lock().unwrap_or_else(PoisonError::into_inner);
        if mirrored.insert(folder.to_owned()) {
            for entry in fs::read_dir(self.suite.test_path(&folder.to_string_lossy()))? {
                let entry = entry?;
                if entry.path().is_file() {
                    fs::copy(entry.path(), self.scratch.path().join(folder).join(entry.file_name()))?;
                }
            }
        }
        Ok(())
    }

    fn run_file(&self, file: &Path, mode: Mode, metadata: &Metadata) -> Result<Result<(), Failure>> {
        let child = Command::new(&self.binary)
            .arg("--test262-host")
            .args(&self.flags)
            .args(metadata.cannot_block().then_some("--test262-cannot-block"))
            .args(metadata.harness_files().into_iter().map(|name| self.suite.harness_path(name)))
            .args((mode == Mode::Module).then_some("--module"))
            .arg(file)
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .with_context(|| format!("cannot start {}", self.binary.display()))?;
        let Some(output) = child.controlled_with_output().time_limit(self.timeout).terminate_for_timeout().wait()?
        else {
            return Ok(Err(Failure::new(Severity::Hang, &format!("no result within {:?}", self.timeout))));
        };
        let (stdout, stderr) = (String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
        let file_name = file.file_name().unwrap_or_default().to_string_lossy();
        Ok(match output.status.code() {
            Some(0) => verdict::judge_completion(metadata, &stdout),
            Some(1) => verdict::judge_error(metadata, &file_name, &stderr),
            Some(_) | None => Err(Failure::new(Severity::Crash, &format!("{}: {stderr}", output.status))),
        })
    }
}
