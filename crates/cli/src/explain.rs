//! `surmise explain`: runs a program as usual, and then says where its time went and why.

use std::ffi::OsString;
use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::atomic::{AtomicBool, Ordering};

use clap::{Arg, ArgAction, ArgGroup, ArgMatches, Command, value_parser};
use surmise::explain::{Clock, Report};
use surmise::{Console, Engine, Error, Printable, Stream};

use crate::failure::{Failure, USAGE};
use crate::options::{self, Input, Options};
use crate::output::Output;
use crate::{repl, run};

/// What a shell gives for a program that Ctrl-C has ended.
const INTERRUPTED: u8 = 130;

/// An option, and what it writes.
type Format = (&'static str, fn(&Report) -> String);
const FORMATS: [Format; 2] = [("html", Report::to_html), ("json", |report| report.to_json() + "\n")];

fn command() -> Command {
    let path = |name: &'static str| Arg::new(name).long(name).value_name("OUT").value_parser(value_parser!(PathBuf));
    let own = [
        path("html").help("Also write one page with annotated source, a timeline and the tree of shapes"),
        path("json").help("Also write the report as JSON"),
        Arg::new("steps")
            .long("steps")
            .action(ArgAction::SetTrue)
            .help("Count steps, not time, so that runs repeat exactly"),
        path("diff").value_names(["A.json", "B.json"]).exclusive(true).help("Run nothing, and compare two reports"),
    ];
    options::command()
        .bin_name("surmise explain")
        .about("Runs JavaScript, and then says where its time went and why")
        .override_usage(
            "surmise explain [OPTIONS] FILE... [-- ARGUMENT...]\n       surmise explain --diff A.json B.json",
        )
        .after_help("Ctrl-C ends the program, and still gives the report.")
        .args(own.map(|arg| arg.help_heading("Report")))
        .group(
            ArgGroup::new("subject").args(["file", "eval", "module", "argument", "diff"]).multiple(true).required(true),
        )
}

fn shown(path: &Path) -> String {
    Printable(&path.to_string_lossy()).to_string()
}

fn load(path: &Path) -> Result<Report, String> {
    let text = surmise::read_source(path).map_err(|error| format!("cannot read {}: {error}", shown(path)))?;
    Report::from_json(&text).map_err(|error| format!("{}: {error}", shown(path)))
}

/// Refuses, before a long run, a place where the report could not go or would do harm.
fn check_destination(path: &Path, inputs: &[Input]) -> Result<(), String> {
    let real = path.canonicalize().ok();
    let is_run = |input: &Input| match input {
        Input::File(script) | Input::Module(script) => real.is_some() && script.canonicalize().ok() == real,
        Input::Code(_) | Input::Stdin => false,
    };
    let is_script = path.extension().is_some_and(|end| ["js", "mjs", "cjs"].iter().any(|script| end == *script));
    let objection = match path.parent().filter(|folder| !folder.as_os_str().is_empty()) {
        _ if is_script || inputs.iter().any(is_run) => "it is a script",
        _ if path.is_dir() => "it is a folder",
        Some(folder) if !folder.is_dir() => "its folder does not exist",
        Some(_) | None => return Ok(()),
    };
    Err(format!("cannot write the report to {}: {objection}", shown(path)))
}

/// The first Ctrl-C ends the script. A second ends the command, in case the script is waiting for input.
fn stop_on_ctrl_c(engine: &Engine) {
    let (Ok(handle), was_pressed) = (engine.interrupt_handle(), AtomicBool::new(false)) else { return };
    // Without the handler, Ctrl-C does what it usually does.
    _ = ctrlc::set_handler(move || match was_pressed.swap(true, Ordering::Relaxed) {
        false => handle.interrupt(),
        true => std::process::exit(INTERRUPTED.into()),
    });
}

fn explain(matches: &ArgMatches, output: &Output) -> Result<ExitCode, String> {
    let options = Options::from_matches(matches);
    let destination = |(name, render): Format| Some((matches.get_one::<PathBuf>(name)?, render));
    let destinations: Vec<_> = FORMATS.into_iter().filter_map(destination).collect();
    destinations.iter().try_for_each(|(path, _)| check_destination(path, &options.inputs))?;
    if let [(first, _), (second, _)] = destinations[..]
        && first == second
    {
        return Err(format!("cannot write two reports to {}", shown(first)));
    }

    let clock = if matches.get_flag("steps") { Clock::Steps } else { Clock::Time };
    let engine = ManuallyDrop::new(run::prepare(run::builder(&options, output).observe(clock), &options, output));
    if !options.interactive {
        stop_on_ctrl_c(&engine);
    }
    let result = run::inputs(&engine, &options)
        .and_then(|()| if options.interactive { repl::run(&engine, &options, output) } else { Ok(()) });
    let code = match result {
        Ok(()) => ExitCode::SUCCESS,
        Err(Failure::Usage(text)) => return Err(text),
        Err(Failure::Uncaught(Error::Interrupted)) => INTERRUPTED.into(),
        Err(failure) => failure.report(&engine, &options, output),
    };

    let report = engine.report_with(&surmise::read_source).map_err(|error| error.to_string())?;
    // As with the engine, the operating system frees it faster.
    let report = ManuallyDrop::new(report.expect("the engine is observed"));
    // A reader that closes the pipe early ends the command, so the files come first.
    let write = |(path, render): (&PathBuf, fn(&Report) -> String)| {
        std::fs::write(path, render(&report)).err().map(|error| format!("cannot write {}: {error}", shown(path)))
    };
    let failures: Vec<String> = destinations.into_iter().filter_map(write).collect();
    if report.functions.is_empty() && code != ExitCode::SUCCESS {
        return Ok(code);
    }
    output.line(Stream::Output, &format!("\n{}", report.to_string().trim_end()));
    if failures.is_empty() { Ok(code) } else { Err(failures.join("; ")) }
}

/// `command_line` starts with the word `explain`.
pub fn main(command_line: impl IntoIterator<Item = OsString>) -> ExitCode {
    let (matches, output) = (command().get_matches_from(command_line), Output::new());
    let reports: Vec<&PathBuf> = matches.get_many("diff").into_iter().flatten().collect();
    let result = match reports[..] {
        [first, second] => load(first).and_then(|first| Ok(first.diff(&load(second)?))).map(|diff| {
            output.line(Stream::Output, diff.to_string().trim_end());
            ExitCode::SUCCESS
        }),
        _ => explain(&matches, &output),
    };
    output.flush();
    result.unwrap_or_else(|text| {
        output.line(Stream::Errors, &format!("surmise: {text}"));
        USAGE.into()
    })
}
