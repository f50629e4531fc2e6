//! The `console` global.

mod class;
mod custom;
mod format;
mod inspect;
mod interactive;
mod layout;
mod methods;
mod primitive;
mod style;
mod table;

use std::sync::Arc;

pub use interactive::is_incomplete;
use surmise_runtime::{Attributes, Member, Vm};

use self::inspect::Options;
use crate::error::Catch;
use crate::{Engine, Result, Value};

/// Where a line belongs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stream {
    /// From `log`, and every method that is not named below.
    Output,
    /// From `warn`, `error`, `assert` and `trace`.
    Errors,
}

/// Receives what scripts print.
pub trait Console: Send + Sync {
    /// `text` has no line break at its end.
    fn line(&self, stream: Stream, text: &str);

    /// Whether values should be coloured with a terminal's escape codes.
    fn has_colors(&self, _stream: Stream) -> bool {
        false
    }
}

impl<F: Fn(Stream, &str) + Send + Sync> Console for F {
    fn line(&self, stream: Stream, text: &str) {
        self(stream, text);
    }
}

static GLOBALS: &[Member] = &[Member::Lazy {
    name: "console",
    attributes: Attributes::HIDDEN,
    make: |vm| {
        let console = vm.new_object();
        vm.install_members(console, methods::METHODS);
        console.into()
    },
}];

pub(crate) fn install(vm: &mut Vm, console: Arc<dyn Console>) {
    vm.state::<methods::State>().console = Some(console);
    vm.install_members(vm.realm.global, GLOBALS);
}

impl Engine {
    /// The value as `console.dir` prints it, with or without a terminal's colour codes.
    pub fn inspect(&self, value: &Value, colors: bool) -> Result<String> {
        self.enter(|vm| {
            let raw = value.raw(vm)?;
            inspect::inspect(vm, raw, Options { colors, ..Options::PLAIN }).catch(vm)
        })
    }
}
