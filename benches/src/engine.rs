//! The engines, and how each is told to run a script.

use std::fmt;
use std::path::{Path, PathBuf};
use std::process::Command;

use clap::ValueEnum;

use crate::package_file;
use crate::suite::Suite;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, ValueEnum)]
pub enum Kind {
    Surmise,
    SurmiseJitOff,
    Node,
    NodeJitless,
    Bun,
    Qjs,
}

impl Kind {
    /// The same engine with its compilers turned off.
    pub fn interpreter(self) -> Option<Kind> {
        match self {
            Kind::Surmise => Some(Kind::SurmiseJitOff),
            Kind::Node => Some(Kind::NodeJitless),
            Kind::SurmiseJitOff | Kind::NodeJitless | Kind::Bun | Kind::Qjs => None,
        }
    }

    /// The ways to run a program of `suite`. The better result counts.
    pub fn modes(self, suite: Suite) -> &'static [Mode] {
        match (self, suite) {
            (Kind::Node | Kind::NodeJitless | Kind::Bun, Suite::Octane) => &[Mode::GlobalScript],
            (Kind::Bun, Suite::Cliffs | Suite::Libraries | Suite::MoreLibraries) => &[Mode::Plain, Mode::GlobalScript],
            (Kind::Node | Kind::NodeJitless, Suite::Cliffs | Suite::Libraries | Suite::MoreLibraries)
            | (_, Suite::Builtins | Suite::Scaling)
            | (Kind::Surmise | Kind::SurmiseJitOff | Kind::Qjs, _) => &[Mode::Plain],
        }
    }

    fn flags(self) -> &'static [&'static str] {
        match self {
            Kind::Surmise | Kind::Node | Kind::Bun => &[],
            Kind::SurmiseJitOff => &["--jit=off"],
            Kind::NodeJitless => &["--jitless"],
            Kind::Qjs => &["--script"],
        }
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Kind::Surmise => "Surmise",
            Kind::SurmiseJitOff => "Surmise --jit=off",
            Kind::Node => "V8",
            Kind::NodeJitless => "V8 --jitless",
            Kind::Bun => "JavaScriptCore",
            Kind::Qjs => "QuickJS",
        })
    }
}

#[derive(Clone, Copy)]
pub enum Mode {
    /// `ENGINE FILE`.
    Plain,
    /// Through `vm.runInThisContext`, on the engines that would wrap the file in a module.
    GlobalScript,
}

pub struct Engine {
    pub kind: Kind,
    pub binary: PathBuf,
}

impl Engine {
    pub fn command(&self, mode: Mode, script: &Path) -> Command {
        let mut command = Command::new(&self.binary);
        command.args(self.kind.flags());
        if let Mode::GlobalScript = mode {
            command.arg(package_file("js/global-script.cjs"));
        }
        command.arg(script);
        command
    }

    /// The binary's name and version, or nothing for a second column of the same binary.
    pub fn version(&self) -> Option<String> {
        let (prefix, flag) = match self.kind {
            Kind::Surmise => ("", "--version"),
            Kind::Node => ("Node ", "--version"),
            Kind::Bun => ("Bun ", "--version"),
            Kind::Qjs => ("", "--help"),
            Kind::SurmiseJitOff | Kind::NodeJitless => return None,
        };
        let output = Command::new(&self.binary).arg(flag).output().ok()?;
        Some(format!("{prefix}{}", String::from_utf8_lossy(&output.stdout).lines().next()?))
    }
}
