//! What each method of `console` does.

use std::sync::Arc;

use surmise_runtime::*;

use super::format::{format, indent_breaks, word};
use super::inspect::{Options, inspect};
use super::{Console, Stream};
use crate::shield::shield;
use crate::web::{Registry, now, operation};

#[derive(Default)]
pub(super) struct State {
    pub console: Option<Arc<dyn Console>>,
    open_groups: usize,
    counts: Option<Registry>,
    /// When each label was started, in milliseconds.
    starts: Option<Registry>,
}

trace_fields!(State { counts, starts });

pub(super) static METHODS: &[Member] = &[
    operation!("log", 0, log),
    operation!("info", 0, log),
    operation!("debug", 0, log),
    operation!("dirxml", 0, log),
    operation!("warn", 0, |vm, args| print(vm, Stream::Errors, args.all())),
    operation!("error", 0, |vm, args| print(vm, Stream::Errors, args.all())),
    operation!("assert", 0, assert),
    operation!("trace", 0, trace),
    operation!("dir", 0, dir),
    operation!("table", 0, table),
    operation!("clear", 0, clear),
    operation!("group", 0, group),
    operation!("groupCollapsed", 0, group),
    operation!("groupEnd", 0, group_end),
    operation!("count", 0, count),
    operation!("countReset", 0, count_reset),
    operation!("time", 0, time),
    operation!("timeLog", 0, |vm, args| report_time(vm, args, args.from(1), Registry::get)),
    operation!("timeEnd", 0, |vm, args| report_time(vm, args, &[], Registry::remove)),
    Member::tag("console"),
];

fn console(vm: &mut Vm) -> &dyn Console {
    vm.state::<State>().console.as_deref().expect("it was installed")
}

fn options(vm: &mut Vm, stream: Stream) -> Options {
    Options { colors: shield(|| console(vm).has_colors(stream)).unwrap_or(false), ..Options::PLAIN }
}

fn write(vm: &mut Vm, stream: Stream, mut text: String) -> JsResult {
    let spaces = 2 * vm.state::<State>().open_groups;
    if spaces > 0 {
        text = " ".repeat(spaces) + &indent_breaks(vm, &text, spaces)?;
    }
    shield(|| console(vm).line(stream, &text)).map_err(|error| error.throw(vm))?;
    Ok(Value::UNDEFINED)
}

fn print(vm: &mut Vm, stream: Stream, values: &[Value]) -> JsResult {
    let options = options(vm, stream);
    let text = format(vm, values, options)?;
    write(vm, stream, text)
}

fn warn(vm: &mut Vm, text: String) -> JsResult {
    write(vm, Stream::Errors, format!("Warning: {text}"))
}

fn log(vm: &mut Vm, args: &Args) -> JsResult {
    print(vm, Stream::Output, args.all())
}

fn assert(vm: &mut Vm, args: &Args) -> JsResult {
    if args.get(0).is_truthy() {
        return Ok(Value::UNDEFINED);
    }
    let options = options(vm, Stream::Errors);
    let text = format(vm, args.from(1), options)?;
    let separator = args.from(1).first().map_or("", |first| if first.is_string() { ": " } else { " " });
    write(vm, Stream::Errors, format!("Assertion failed{separator}{text}"))
}

fn trace(vm: &mut Vm, args: &Args) -> JsResult {
    let options = options(vm, Stream::Errors);
    let text = format(vm, args.all(), options)?;
    let Names { name, message, stack, .. } = vm.names;
    let (prototype, title, text) = (vm.standard(Standard::ErrorPrototype), vm.atom("Trace"), vm.new_string(&text));
    let error = vm.new_error_with_prototype(prototype).object();
    vm.add_property(error, name, title.into(), Attributes::HIDDEN);
    vm.add_property(error, message, text.into(), Attributes::HIDDEN);
    let stack = vm.get(error, stack)?;
    let text = vm.to_string(if stack.is_undefined() { error.into() } else { stack })?.to_lossy();
    write(vm, Stream::Errors, text)
}

fn dir(vm: &mut Vm, args: &Args) -> JsResult {
    let options = options(vm, Stream::Output).with(vm, args.get(1))?;
    let text = inspect(vm, args.get(0), options)?;
    write(vm, Stream::Output, text)
}

fn table(vm: &mut Vm, args: &Args) -> JsResult {
    let Some(data) = args.get(0).as_object().filter(|data| !data.kind().is_callable()) else {
        return print(vm, Stream::Output, &[args.get(0)]);
    };
    let colors = options(vm, Stream::Output).colors;
    let text = super::table::table(vm, data, args.get(1), colors)?;
    write(vm, Stream::Output, text)
}

/// Only a terminal can be cleared.
fn clear(vm: &mut Vm, _: &Args) -> JsResult {
    vm.state::<State>().open_groups = 0;
    let is_terminal = options(vm, Stream::Output).colors;
    if is_terminal { write(vm, Stream::Output, "\x1b[H\x1b[J".into()) } else { Ok(Value::UNDEFINED) }
}

fn group(vm: &mut Vm, args: &Args) -> JsResult {
    if !args.is_empty() {
        log(vm, args)?;
    }
    vm.state::<State>().open_groups += 1;
    Ok(Value::UNDEFINED)
}

fn group_end(vm: &mut Vm, _: &Args) -> JsResult {
    let state = vm.state::<State>();
    state.open_groups = state.open_groups.saturating_sub(1);
    Ok(Value::UNDEFINED)
}

fn label(vm: &mut Vm, args: &Args) -> JsResult<Gc<Str>> {
    if args.get(0).is_undefined() { Ok(vm.atom("default")) } else { vm.to_string(args.get(0)) }
}

fn counts(vm: &mut Vm) -> Registry {
    Registry::kept(vm, |state: &mut State| &mut state.counts)
}

fn starts(vm: &mut Vm) -> Registry {
    Registry::kept(vm, |state: &mut State| &mut state.starts)
}

fn count(vm: &mut Vm, args: &Args) -> JsResult {
    let label = label(vm, args)?;
    let count = counts(vm).get(vm, label.into()).and_then(Value::as_number).unwrap_or(0.0) + 1.0;
    counts(vm).insert(vm, label.into(), Value::number(count))?;
    write(vm, Stream::Output, format!("{}: {count}", label.to_lossy()))
}

fn count_reset(vm: &mut Vm, args: &Args) -> JsResult {
    let label = label(vm, args)?;
    match counts(vm).remove(vm, label.into()) {
        Some(_) => Ok(Value::UNDEFINED),
        None => warn(vm, format!("Count for '{}' does not exist", label.to_lossy())),
    }
}

fn time(vm: &mut Vm, args: &Args) -> JsResult {
    let (label, start) = (label(vm, args)?, Value::number(now(vm)));
    match starts(vm).get(vm, label.into()) {
        Some(_) => warn(vm, format!("Label '{}' already exists for console.time()", label.to_lossy())),
        None => starts(vm).insert(vm, label.into(), start).map(|()| Value::UNDEFINED),
    }
}

fn report_time(
    vm: &mut Vm,
    args: &Args,
    more: &[Value],
    find: fn(Registry, &mut Vm, Value) -> Option<Value>,
) -> JsResult {
    let label = label(vm, args)?;
    let Some(start) = find(starts(vm), vm, label.into()).and_then(Value::as_number) else {
        return warn(vm, format!("No such label '{}'", label.to_lossy()));
    };
    let (mut text, options) =
        (format!("{}: {}", label.to_lossy(), duration(now(vm) - start)), options(vm, Stream::Output));
    for &value in more {
        let word = word(vm, value, options)?;
        super::format::append(vm, &mut text, &format!(" {word}"))?;
    }
    write(vm, Stream::Output, text)
}

fn duration(milliseconds: f64) -> String {
    let (minutes, seconds) = ((milliseconds / 60_000.0) as u64, milliseconds % 60_000.0 / 1000.0);
    match minutes {
        0 if seconds < 1.0 => format!("{}ms", (milliseconds * 1000.0).round() / 1000.0),
        0 => format!("{seconds:.3}s"),
        1..60 => format!("{minutes}:{seconds:06.3} (m:ss.mmm)"),
        60.. => format!("{}:{:02}:{seconds:06.3} (h:mm:ss.mmm)", minutes / 60, minutes % 60),
    }
}

#[test]
fn durations_take_the_unit_that_suits_them() {
    let expected = ["0.25ms", "1.500s", "1:01.000 (m:ss.mmm)", "1:00:02.500 (h:mm:ss.mmm)"];
    assert_eq!([0.2504, 1500.0, 61_000.0, 3_602_500.0].map(duration), expected);
}
