//! `import()`.

use surmise_bytecode::FunctionKind;

use super::{Module, ModuleKind, load, resolve, start};
use crate::promise::{Outcome, Promise, Reaction};
use crate::*;

struct Request {
    specifier: String,
    referrer: String,
    kind: ModuleKind,
}

impl Trace for Request {
    fn trace(&self, visitor: &mut Visitor) {
        visitor.retain(self.specifier.len());
    }
}

impl Vm {
    /// A promise for a module's namespace. The work is done in a job, so never in the middle of another evaluation.
    pub(crate) fn import_module(
        &mut self,
        specifier: String,
        referrer: String,
        kind: ModuleKind,
    ) -> Gc<Instance<Promise>> {
        self.heap.charge(specifier.len());
        let (promise, request) = (self.new_promise(), self.new_boxed(Request { specifier, referrer, kind }));
        self.enqueue(Reaction::new(import, [promise.into(), Value::cell(request)]), Ok(Value::UNDEFINED));
        promise
    }
}

pub(crate) fn dynamic_import(vm: &mut Vm, arguments: &[Value]) -> JsResult {
    // Eval code imports as its caller would.
    let caller = vm.positions().find(|position| position.context.kind != FunctionKind::Eval);
    let referrer = caller.unwrap_or(vm.running()).context.code.template.source.name().to_owned();
    let request = vm.to_string(arguments[0]).and_then(|specifier| Ok((specifier, read_options(vm, arguments[1])?)));
    match request {
        Ok((specifier, kind)) => Ok(vm.import_module(specifier.to_lossy(), referrer, kind).into()),
        Err(thrown) => {
            let promise = vm.new_promise();
            vm.resolve_promise_with(promise, Err(thrown)).map(|()| promise.into())
        }
    }
}

fn read_options(vm: &mut Vm, options: Value) -> JsResult<ModuleKind> {
    let optional_object = |vm: &mut Vm, value: Value, role: &str| match value.as_object() {
        None if !value.is_undefined() => Err(vm.type_error(format!("The {role} of import() must be an object"))),
        object => Ok(object),
    };
    let Some(options) = optional_object(vm, options, "second argument")? else { return Ok(ModuleKind::JavaScript) };
    let with = vm.key("with");
    let with = vm.get(options, with)?;
    let Some(with) = optional_object(vm, with, "'with' option")? else { return Ok(ModuleKind::JavaScript) };
    let (mut keys, mut values) = (List::new(), List::new());
    for &key in vm.own_keys(with)?.iter().filter(|key| key.as_symbol().is_none()) {
        vm.poll()?;
        if vm.get_own_property(with, key)?.is_some_and(OwnProperty::is_enumerable) {
            let value = vm.get(with, key)?;
            keys.push(vm, key);
            values.push(vm, value);
        }
    }
    if !values.iter().all(|value: &Value| value.is_string()) {
        return Err(vm.type_error("Import attribute values must be strings"));
    }
    let texts = values.iter().filter_map(|value| Some(value.as_string()?.to_lossy()));
    ModuleKind::from_attributes(vm, keys.iter().map(Key::to_string).zip(texts), Standard::TypeErrorPrototype)
}

fn import(vm: &mut Vm, &[promise, request, _]: &[Value; 3], _: Outcome) -> JsResult<()> {
    let request = request.as_boxed::<Request>().expect("the job holds a request");
    let started = load::fetch(vm, &request.specifier.clone(), &request.referrer.clone(), request.kind)
        .and_then(|module| Ok((module, start(vm, module)?)));
    match started {
        Ok((module, evaluation)) => {
            vm.when_settled(evaluation, Reaction::new(evaluated, [promise, Value::cell(module)]));
            Ok(())
        }
        Err(thrown) => vm.resolve_promise_with(Promise::known(promise), Err(thrown)),
    }
}

fn evaluated(vm: &mut Vm, &[promise, module, _]: &[Value; 3], outcome: Outcome) -> JsResult<()> {
    let result = match outcome {
        Ok(_) => resolve::namespace(vm, Module::known(module)).map(Value::from),
        Err(error) => Err(vm.throw(error)),
    };
    vm.resolve_promise_with(Promise::known(promise), result)
}
