//! Source text as people type it at a prompt.
//!
//! An entry is a script if it can be one. With `await` or `import` it runs as a module, and the global object then gets
//! an accessor for each of the module's variables, so that later entries see them.

use std::fmt::Write;

use surmise_parser::ast::StmtKind;
use surmise_parser::{BindingKind, Options, Program, ProgramKind, Source, SyntaxError, parse_module, parse_script};
use surmise_runtime::{Attributes, Descriptor, Gc, JsResult, Object, Vm, trace_fields};

use crate::error::Catch;
use crate::{Engine, Result, Value};

/// The export through which a module hands over its value and its accessors.
const RESULT: &str = "$surmiseEntry";

#[derive(Default)]
struct Last {
    value: surmise_runtime::Value,
}

trace_fields!(Last { value });

type Reading = std::result::Result<Program, SyntaxError>;

/// The text as a script and as a module.
fn read(text: &str) -> [Reading; 2] {
    let source = Source::new("", text);
    [parse_script, parse_module].map(|parse| parse(&source, &Options::default()))
}

/// The text in parentheses, if it starts with an object literal, which a statement would take for a block.
fn as_object(text: &str) -> Option<String> {
    let wrapped = text.trim_start().starts_with('{').then(|| format!("({text}\n)"))?;
    read(&wrapped).iter().any(Reading::is_ok).then_some(wrapped)
}

/// Whether the text is only the beginning of an entry, so that a prompt should ask for another line.
pub fn is_incomplete(text: &str) -> bool {
    let is_cut_short = |reading: &Reading| reading.as_ref().is_err_and(SyntaxError::is_cut_short);
    let readings = read(text);
    let may_become_object = || text.trim_start().starts_with('{') && read(&format!("({text}")).iter().any(is_cut_short);
    readings.iter().all(Reading::is_err)
        && as_object(text).is_none()
        && (readings.iter().any(is_cut_short) || may_become_object())
}

impl Engine {
    /// Runs one entry of a prompt, and gives its value. Unlike [`eval`](Self::eval), it takes `{ a: 1 }` for an object,
    /// and allows `import` and `await`, for which it runs jobs until the entry has ended. Such an entry is strict code,
    /// and needs a `name` that no other has had.
    pub fn eval_entry(&self, text: &str, name: &str) -> Result<Value> {
        let wrapped = as_object(text);
        let text = wrapped.as_deref().unwrap_or(text);
        let awaits = |module: &Program| matches!(&module.kind, ProgramKind::Module(it) if it.has_top_level_await);
        match read(text) {
            [script, Ok(module)] if script.is_err() || awaits(&module) => self.eval_as_module(text, &module, name),
            // The reading that gets further is the one that was meant.
            [Err(script), Err(module)] if module.span.start > script.span.start => {
                self.run_module(text, name).and_then(|_| self.value(()))
            }
            [_, _] => self.eval(text, name),
        }
    }

    /// Makes the value available as `_`, unless a script has that name in use for something else.
    pub fn set_last_value(&self, value: &Value) -> Result<()> {
        self.enter(|vm| {
            let (global, key, value) = (vm.realm.global, vm.key("_"), value.raw(vm)?);
            let last = std::mem::replace(&mut vm.state::<Last>().value, value);
            if vm.ordinary_own_property(global, key).is_none_or(|own| own.value() == Some(last) && !own.is_enumerable())
            {
                vm.define_own_property(global, key, Descriptor::data(value, Attributes::HIDDEN)).catch(vm)?;
            } else {
                vm.state::<Last>().value = last;
            }
            Ok(())
        })
    }

    fn eval_as_module(&self, text: &str, module: &Program, name: &str) -> Result<Value> {
        let (ast, mut names) = (&module.ast, Vec::new());
        for binding in ast.bindings(module.scope).map(|binding| &ast[binding]) {
            use BindingKind::{Const, Function, Import, Let, Var};
            let name = ast.text(binding.name).to_string();
            if matches!(binding.kind, Var | Function | Let | Const | Import) && !name.contains('*') && name != "default"
            {
                names.push(name);
            }
        }
        self.enter(|vm| check_undeclared(vm, &names).catch(vm))?;

        let last =
            ast[module.body].last().map(|&last| &ast[last]).filter(|last| matches!(last.kind, StmtKind::Expr(_)));
        let (before, value) = last.map_or((text, "undefined"), |last| {
            let (start, end) = (last.span.start as usize, last.span.end as usize);
            (&text[..start], text[start..end].trim_end_matches(';'))
        });
        let mut source =
            format!("{before}{}export const {RESULT} = [({value}\n), {{", if last.is_some() { "" } else { "\n;" });
        for name in &names {
            _ = write!(source, "get {name}() {{ return {name} }}, set {name}({RESULT}) {{ {name} = {RESULT} }},");
        }
        let result: Value = self.run_module(&(source + "}]"), name)?.get(RESULT)?;
        self.enter(|vm| {
            let pair = result.raw(vm)?.as_object().map(Gc::dense_elements);
            let Some(&[value, accessors]) = pair else { unreachable!("the module exports a pair") };
            accessors.as_object().map_or(Ok(()), |it| expose(vm, it)).catch(vm)?;
            Ok(Value::new(vm, value))
        })
    }
}

/// A script's `let` would hide the new variable.
fn check_undeclared(vm: &mut Vm, names: &[String]) -> JsResult<()> {
    names.iter().try_for_each(|name| {
        let key = vm.key(name);
        let earlier = vm.lookup(vm.realm.lexicals, key);
        earlier.map_or(Ok(()), |_| Err(vm.syntax_error(format!("Identifier '{name}' has already been declared"))))
    })
}

fn expose(vm: &mut Vm, accessors: Gc<Object>) -> JsResult<()> {
    let global = vm.realm.global;
    for &key in vm.own_keys(accessors)?.iter() {
        let Some(mut accessor) = vm.get_own_property(accessors, key)? else { continue };
        accessor.attributes -= Attributes::ENUMERABLE;
        // A script's `var` cannot be replaced, so it takes the value.
        if !vm.define_own_property(global, key, accessor.into())? {
            let value = vm.get(accessors, key)?;
            vm.set(global, key, value)?;
        }
    }
    Ok(())
}
