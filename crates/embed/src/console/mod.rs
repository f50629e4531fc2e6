//! The `console` global.

mod class;
mod format;
mod inspect;
mod layout;
mod primitive;

use std::sync::Arc;

use surmise_runtime::*;

/// Where a line belongs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stream {
    /// From `log`, `info` and `debug`.
    Output,
    /// From `warn` and `error`.
    Errors,
}

/// Receives what scripts print.
pub trait Console: Send + Sync {
    /// `text` has no line break at its end.
    fn line(&self, stream: Stream, text: &str);
}

impl<F: Fn(Stream, &str) + Send + Sync> Console for F {
    fn line(&self, stream: Stream, text: &str) {
        self(stream, text);
    }
}

#[derive(Default)]
struct State {
    console: Option<Arc<dyn Console>>,
}

trace_fields!(State {});

static GLOBALS: &[Member] = &[Member::Lazy {
    name: "console",
    attributes: Attributes::HIDDEN,
    make: |vm| {
        let console = vm.new_object();
        vm.install_members(console, METHODS);
        console.into()
    },
}];

static METHODS: &[Member] = &[
    Member::method("debug", 0, |vm, args| print(vm, args, Stream::Output)),
    Member::method("error", 0, |vm, args| print(vm, args, Stream::Errors)),
    Member::method("info", 0, |vm, args| print(vm, args, Stream::Output)),
    Member::method("log", 0, |vm, args| print(vm, args, Stream::Output)),
    Member::method("warn", 0, |vm, args| print(vm, args, Stream::Errors)),
    Member::tag("console"),
];

pub(crate) fn install(vm: &mut Vm, console: Arc<dyn Console>) {
    vm.state::<State>().console = Some(console);
    vm.install_members(vm.realm.global, GLOBALS);
}

fn print(vm: &mut Vm, args: &Args, stream: Stream) -> JsResult {
    let text = format::format(vm, args.all())?;
    let console = vm.state::<State>().console.as_ref().expect("it was installed");
    crate::shield::shield(|| console.line(stream, &text)).map_err(|error| error.throw(vm))?;
    Ok(Value::UNDEFINED)
}
