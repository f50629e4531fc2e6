//! From source text to a function that can be called.

use std::cell::Cell;

use surmise_bytecode::{Compiled, Options, Source, SyntaxError, TextRef};
use surmise_regexp::{Flags, Text};

use crate::*;

fn pattern_text(text: TextRef<'_>) -> Text<'_> {
    match text {
        TextRef::Latin1(units) => Text::Latin1(units),
        TextRef::Utf16(units) => Text::Utf16(units),
    }
}

fn validate_regexp(pattern: TextRef<'_>, flags: TextRef<'_>, goes_on: &dyn Fn() -> bool) -> Result<(), String> {
    let parsed = Flags::parse(pattern_text(flags)).map_err(|_| "Invalid regular expression flags".to_owned())?;
    surmise_regexp::validate_supervised(pattern_text(pattern), parsed, goes_on).map_err(|reason| {
        if goes_on() { format!("Invalid regular expression: /{pattern}/{flags}: {reason}") } else { String::new() }
    })
}

impl Vm {
    /// Runs one of the compiler's entry points, and throws what it refuses.
    pub fn parse<T>(&mut self, compile: impl FnOnce(&Options) -> Result<T, SyntaxError>) -> JsResult<T> {
        let _doing = self.doing(observe::Activity::Parsing);
        let objection = Cell::new(None);
        let supervisor = |bytes| {
            objection.set(objection.get().or_else(|| self.objection_to(bytes).map(|reason| (reason, bytes))));
            objection.get().is_none()
        };
        // A short pattern can take far longer to check than any other token.
        let validate = |pattern: TextRef<'_>, flags: TextRef<'_>| {
            if supervisor(0) {
                validate_regexp(pattern, flags, &|| !self.watch.says_stop() || supervisor(0))
            } else {
                Err(String::new())
            }
        };
        let result = compile(&Options {
            stack_limit: self.native_limit(),
            validate_regexp: Some(&validate),
            strict: false,
            supervisor: Some(&supervisor),
        });
        match objection.get() {
            Some((Stop::OutOfMemory, bytes)) if self.stopped().is_none() => Err(self.out_of_memory(bytes)),
            Some((reason, _)) => Err(self.stop(reason)),
            None => result.map_err(|error| self.throw_syntax_error(error)),
        }
    }

    /// A closure in the current realm over `env`, which is an environment or `undefined`.
    pub fn instantiate(&mut self, compiled: Compiled, env: Value) -> JsResult<Gc<Object>> {
        let context = self.load_compiled(compiled)?;
        Ok(Closure::object(self.new_closure(context, env)))
    }

    pub(crate) fn load_compiled(&mut self, compiled: Compiled) -> JsResult<Gc<Boxed<Context>>> {
        self.heap.charge(compiled.retained_bytes);
        let source = self.new_boxed(code::Retained(compiled.retained_bytes));
        let code = self.new_code(compiled.template, Some(source));
        self.link(code, compiled.function)?;
        Ok(self.new_context(code))
    }

    /// Runs a script in the current realm, and gives its completion value.
    pub fn run_script(&mut self, source: &Source) -> JsResult {
        let compiled = self.parse(|options| surmise_bytecode::compile_script(source, options))?;
        let script = self.instantiate(compiled, Value::UNDEFINED)?;
        self.call(script, self.realm.global, &[])
    }
}
