//! The command line.

use std::ffi::OsString;
use std::io::IsTerminal;
use std::path::PathBuf;
use std::time::Duration;

use clap::builder::{PossibleValuesParser, RangedU64ValueParser, TypedValueParser};
use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};
use surmise::{Jit, Topic};

use crate::quantity;

pub enum Input {
    File(PathBuf),
    Code(String),
    Module(PathBuf),
    Stdin,
}

impl Input {
    fn file(path: PathBuf) -> Input {
        if path.as_os_str() == "-" { Input::Stdin } else { Input::File(path) }
    }
}

pub struct Options {
    /// In the order in which they run.
    pub inputs: Vec<Input>,
    /// For `scriptArgs`.
    pub arguments: Vec<String>,
    /// A prompt follows the inputs.
    pub interactive: bool,
    pub timeout: Option<Duration>,
    pub max_heap: Option<usize>,
    pub jit: Jit,
    pub max_polymorphism: Option<usize>,
    pub topics: Vec<Topic>,
    pub inspect_module: bool,
    pub stress_gc: bool,
    pub stress_deopt: bool,
    pub test262_host: bool,
    pub can_block: bool,
}

const TRACES: [(&str, Topic, &str); 7] = [
    ("print-bytecode", Topic::Bytecode, "Print each function's bytecode when it is compiled"),
    ("print-ir", Topic::Graphs, "Print each graph that the optimizer builds, on stderr"),
    ("perf-map", Topic::Addresses, "Name optimized code for perf, in /tmp/perf-PID.map"),
    ("trace-opt", Topic::Optimization, "Report optimizations and inlining on stderr"),
    ("trace-inlining", Topic::Inlining, "Report each call that is inlined, or why it is not, on stderr"),
    ("trace-deopt", Topic::Deoptimization, "Report deoptimizations on stderr"),
    ("trace-ic", Topic::Caches, "Report changes of inline caches on stderr"),
];

const JIT_MODES: [(&str, Jit); 3] = [("on", Jit::On), ("off", Jit::Off), ("eager", Jit::Eager)];

pub fn command() -> Command {
    let option = |name: &'static str, value: &'static str| Arg::new(name).long(name).value_name(value);
    let flag = |name: &'static str, help: &'static str| Arg::new(name).long(name).action(ArgAction::SetTrue).help(help);
    let jit_modes = PossibleValuesParser::new(JIT_MODES.map(|(name, _)| name))
        .map(|given| JIT_MODES.iter().find(|(name, _)| *name == given).map_or(Jit::On, |&(_, mode)| mode));
    Command::new("surmise")
        .version(env!("CARGO_PKG_VERSION"))
        .about("Runs JavaScript")
        .override_usage("surmise [OPTIONS] [FILE]... [-- ARGUMENT...]\n       surmise explain [OPTIONS] FILE...    (says why it is slow; see its --help)")
        .after_help("With nothing to run, it reads standard input: at a prompt if that is a terminal.")
        .args_override_self(true)
        .args([
            Arg::new("file")
                .value_name("FILE")
                .value_parser(value_parser!(PathBuf))
                .action(ArgAction::Append)
                .help("Run in order, in one global; as a module if it ends in .mjs or has an import or export; - is standard input"),
            Arg::new("argument").value_name("ARGUMENT").value_parser(value_parser!(OsString)).action(ArgAction::Append).last(true).help("Give these to the script, in scriptArgs; if nothing else is run, the first is the FILE"),
            flag("interactive", "Show a prompt after the rest has run").short('i'),
            option("eval", "CODE").short('e').allow_hyphen_values(true).action(ArgAction::Append).help("Run CODE"),
            option("module", "FILE").value_parser(value_parser!(PathBuf)).help("Run FILE as a module, after the rest"),
            option("timeout", "TIME").value_parser(quantity::duration).help("Stop after TIME, such as 500ms or 1s"),
            option("max-heap", "SIZE")
                .value_parser(quantity::bytes)
                .help("Stop when scripts hold more than SIZE, such as 64MB [default: 2GB]"),
            option("jit", "MODE")
                .value_parser(jit_modes)
                .help("Compile hot functions to machine code, none, or all of them almost at once"),
            option("max-polymorphism", "N")
                .value_parser(RangedU64ValueParser::<usize>::new().range(1..=64))
                .help("The shapes that an inline cache holds before it turns megamorphic"),
        ])
        .arg(flag("inspect-module", "Let scripts import surmise:inspect, to test what the engine makes of them"))
        .args(TRACES.map(|(name, _, help)| flag(name, help)))
        .args([
            option("stress", "WHAT")
                .value_parser(["deopt", "gc"])
                .value_delimiter(',')
                .action(ArgAction::Append)
                .help("Leave optimized code or collect garbage all the time, to test the engine"),
            flag("test262-host", "Add print and $262, take every FILE for a script, and ignore unhandled rejections"),
            flag("test262-cannot-block", "Make Atomics.wait throw on the main thread"),
        ])
}

/// An argument's values, each with its place on the command line.
fn placed<T: Clone + Send + Sync + 'static>(
    matches: &ArgMatches,
    name: &str,
    input: fn(T) -> Input,
) -> impl Iterator<Item = (usize, Input)> {
    let values = matches.get_many::<T>(name).into_iter().flatten().cloned().map(input);
    matches.indices_of(name).into_iter().flatten().zip(values)
}

impl Options {
    pub fn from_matches(matches: &ArgMatches) -> Options {
        let mut inputs: Vec<_> =
            placed(matches, "file", Input::file).chain(placed(matches, "eval", Input::Code)).collect();
        inputs.sort_by_key(|&(place, _)| place);
        let module = matches.get_one("module").cloned().map(Input::Module);
        let mut inputs: Vec<_> = inputs.into_iter().map(|(_, input)| input).chain(module).collect();
        let mut arguments = matches.get_many::<OsString>("argument").into_iter().flatten();
        let mut interactive = matches.get_flag("interactive");
        if inputs.is_empty() && !interactive {
            match arguments.next() {
                Some(script) => inputs.push(Input::file(script.into())),
                None if std::io::stdin().is_terminal() => interactive = true,
                None => inputs.push(Input::Stdin),
            }
        }
        let stresses = |what| matches.get_many::<String>("stress").into_iter().flatten().any(|value| value == what);
        Options {
            inputs,
            arguments: arguments.map(|argument| argument.to_string_lossy().into_owned()).collect(),
            interactive,
            timeout: matches.get_one("timeout").copied(),
            max_heap: matches.get_one("max-heap").copied(),
            jit: matches.get_one("jit").copied().unwrap_or_default(),
            max_polymorphism: matches.get_one("max-polymorphism").copied(),
            topics: TRACES.iter().filter(|(name, ..)| matches.get_flag(name)).map(|&(_, topic, _)| topic).collect(),
            inspect_module: matches.get_flag("inspect-module"),
            stress_gc: stresses("gc"),
            stress_deopt: stresses("deopt"),
            test262_host: matches.get_flag("test262-host"),
            can_block: !matches.get_flag("test262-cannot-block"),
        }
    }
}
