//! Turns each suite into single-file scripts that any engine can run.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use clap::ValueEnum;

use crate::report::Metric;
use crate::{package_file, run_step};

const OCTANE_MANIFEST: &str = r#"{ "private": true, "dependencies": { "benchmark-octane": "1.0.1" } }"#;

/// How much larger the second run of a scaling case is.
pub const GROWTH: u32 = 10;

/// Each program's name and files.
const OCTANE_PROGRAMS: [(&str, &[&str]); 15] = [
    ("richards", &["richards"]),
    ("deltablue", &["deltablue"]),
    ("crypto", &["crypto"]),
    ("raytrace", &["raytrace"]),
    ("earley-boyer", &["earley-boyer"]),
    ("regexp", &["regexp"]),
    ("splay", &["splay"]),
    ("navier-stokes", &["navier-stokes"]),
    ("pdfjs", &["pdfjs"]),
    ("mandreel", &["mandreel"]),
    ("gbemu", &["gbemu-part1", "gbemu-part2"]),
    ("code-load", &["code-load"]),
    ("box2d", &["box2d"]),
    ("zlib", &["zlib", "zlib-data"]),
    ("typescript", &["typescript", "typescript-input", "typescript-compiler"]),
];

#[derive(Clone, Copy, ValueEnum)]
pub enum Suite {
    Octane,
    Cliffs,
    Libraries,
    MoreLibraries,
    Builtins,
    Scaling,
}

pub struct Program {
    pub name: String,
    pub script: PathBuf,
    pub check: Check,
}

pub enum Check {
    /// The program checks itself, and prints `Name: score` if all is well.
    Score,
    /// The program must print what this file holds.
    Output(PathBuf),
    /// The program checks itself, and throws if anything is wrong.
    Success,
}

impl Suite {
    pub fn metric(self) -> Metric {
        match self {
            Suite::Octane | Suite::Builtins => Metric::Score,
            Suite::Cliffs | Suite::Libraries | Suite::MoreLibraries | Suite::Scaling => Metric::Milliseconds,
        }
    }

    /// The programs that match `filters`. Downloaded and generated files go to `scratch`.
    pub fn prepare(self, scratch: &Path, filters: &[String]) -> Result<Vec<Program>> {
        let wanted = |name: &str| filters.is_empty() || filters.iter().any(|filter| name.contains(filter));
        match self {
            Suite::Octane => octane(scratch, wanted),
            Suite::Cliffs => workloads(&package_file("workloads/cliffs"), wanted),
            Suite::Libraries => libraries(scratch, "libraries", wanted),
            Suite::MoreLibraries => libraries(scratch, "more-libraries", wanted),
            Suite::Builtins => builtins(scratch, wanted),
            Suite::Scaling => scaling(scratch, wanted),
        }
    }
}

fn octane(scratch: &Path, wanted: impl Fn(&str) -> bool) -> Result<Vec<Program>> {
    let folder = scratch.join("octane");
    install(&folder, OCTANE_MANIFEST)?;
    let sources = folder.join("node_modules/benchmark-octane/lib/octane");
    let assemble = |(name, files): &(&str, &[&str])| {
        let mut parts = vec![include_bytes!("../js/octane-prelude.js").to_vec()];
        for file in ["base"].iter().chain(*files) {
            let path = sources.join(file).with_extension("js");
            parts.push(fs::read(&path).with_context(|| format!("cannot read {}", path.display()))?);
        }
        parts.push(include_bytes!("../js/octane-start.js").to_vec());
        let script = scratch.join(format!("octane-{name}.js"));
        fs::write(&script, parts.join(b"\n;\n".as_slice()))?;
        Ok(Program { name: name.to_string(), script, check: Check::Score })
    };
    OCTANE_PROGRAMS.iter().filter(|(name, _)| wanted(name)).map(assemble).collect()
}

fn libraries(scratch: &Path, suite: &str, wanted: impl Fn(&str) -> bool) -> Result<Vec<Program>> {
    let (drivers, folder) = (package_file("workloads").join(suite), scratch.join(suite));
    install(&folder, &fs::read_to_string(drivers.join("package.json"))?)?;
    // The drivers of both suites import it from there.
    fs::create_dir_all(scratch.join("libraries"))?;
    fs::copy(package_file("workloads/libraries/support.js"), scratch.join("libraries/support.js"))?;
    for source in workloads(&drivers, |_| true)? {
        fs::copy(source.script, folder.join(source.name).with_extension("js"))?;
    }
    let mut programs = workloads(&drivers, |name| name != "support" && wanted(name))?;
    for program in &mut programs {
        // Outside the npm package, whose manifest would make Node and Bun treat the bundle as a module.
        let bundle = scratch.join(format!("lib-{}.js", program.name));
        run_step(
            Command::new(folder.join("node_modules/.bin/esbuild"))
                .arg(folder.join(&program.name).with_extension("js"))
                .args(["--bundle", "--format=iife", "--platform=browser", "--log-level=warning"])
                .args([r#"--define:process.env.NODE_ENV="production""#, "--define:process.browser=true"])
                .arg(format!("--outfile={}", bundle.display()))
                .current_dir(&folder),
        )?;
        program.script = bundle;
    }
    Ok(programs)
}

/// One program for each line that starts a case.
fn builtins(scratch: &Path, wanted: impl Fn(&str) -> bool) -> Result<Vec<Program>> {
    let (prelude, mut programs) = (include_str!("../js/builtins-prelude.js"), Vec::new());
    for family in workloads(&package_file("workloads/builtins"), |_| true)? {
        let text = fs::read_to_string(family.script)?;
        let cases = text.lines().filter_map(|line| line.strip_prefix("time")?.split('"').nth(1));
        for case in cases.filter(|case| wanted(case)) {
            let script = scratch.join(format!("builtins-{case}.js"));
            fs::write(&script, format!("const only = {case:?};\n{prelude}{text}"))?;
            programs.push(Program { name: case.to_owned(), script, check: Check::Score });
        }
    }
    Ok(programs)
}

/// Two programs in a row for each case: a small one, and one [`GROWTH`] times its size.
fn scaling(scratch: &Path, wanted: impl Fn(&str) -> bool) -> Result<Vec<Program>> {
    let text = include_str!("../workloads/scaling.js");
    let cases = text.lines().filter_map(|line| line.strip_prefix("scale(\"")?.split('"').next());
    let mut programs = Vec::new();
    for case in cases.filter(|case| wanted(case)) {
        for factor in [1, GROWTH] {
            let script = scratch.join(format!("scaling-{case}-{factor}.js"));
            fs::write(&script, format!("const CASE = {case:?}, FACTOR = {factor};\n{text}"))?;
            programs.push(Program { name: case.to_owned(), script, check: Check::Success });
        }
    }
    Ok(programs)
}

/// Each NAME.js of `folder`, to be checked against NAME.out.
fn workloads(folder: &Path, wanted: impl Fn(&str) -> bool) -> Result<Vec<Program>> {
    let mut programs = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        if let Some(name) = entry.file_name().to_string_lossy().strip_suffix(".js")
            && wanted(name)
        {
            let check = Check::Output(entry.path().with_extension("out"));
            programs.push(Program { name: name.to_owned(), script: entry.path(), check });
        }
    }
    programs.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(programs)
}

/// Installs the npm packages of `manifest` in `folder`, unless an earlier run finished doing so.
fn install(folder: &Path, manifest: &str) -> Result<()> {
    let receipt = folder.join("installed.json");
    if fs::read_to_string(&receipt).is_ok_and(|installed| installed == manifest) {
        return Ok(());
    }
    fs::create_dir_all(folder)?;
    fs::write(folder.join("package.json"), manifest)?;
    let npm = which::which("npm").context("this suite is downloaded with npm, which is not on PATH")?;
    run_step(Command::new(npm).args(["install", "--no-audit", "--no-fund"]).current_dir(folder))?;
    Ok(fs::write(receipt, manifest)?)
}
