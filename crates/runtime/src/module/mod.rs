//! Modules: loading a graph through the host's [`Loader`], linking it, and evaluating it.
//!
//! A graph may be deeper than the native stack, so every walk here keeps a list of its own. Such a list need not be
//! traced, because the module at which the walk began reaches everything in it.

pub(crate) mod dynamic;
mod evaluate;
pub(crate) mod link;
mod load;
pub(crate) mod resolve;

use std::rc::Rc;

use hashbrown::HashMap;
pub use load::{Loader, ModuleKind};
use surmise_bytecode::{EnvSlot, ModuleInfo, Source};

use crate::coroutine::Coroutine;
use crate::promise::Promise;
use crate::*;

pub(crate) type ModuleCell = Gc<Boxed<Module>>;

/// How far a module has come.
#[derive(Clone, Copy, PartialEq)]
enum Status {
    Unlinked,
    Linked,
    /// The walk that evaluates the graph has not left its cycle yet.
    Evaluating,
    /// It, or something that it imports, waits at a top-level `await`.
    Waiting,
    Evaluated,
    Failed(Value),
}

pub(crate) struct Module {
    source: Source,
    info: Rc<ModuleInfo>,
    status: Status,
    /// The module for each request that has been loaded so far.
    requested: Vec<ModuleCell>,
    /// Positions in `info.exports`.
    exports: HashMap<Key, usize>,
    /// The exported names that have been traced to their origins.
    resolved: HashMap<Key, resolve::Binding>,
    /// The closure of the top-level code; `None` for JSON.
    code: Option<Gc<Object>>,
    coroutine: Option<Gc<Instance<Coroutine>>>,
    env: Option<Env>,
    /// For each slot of `env`, the imports that are copies of it.
    copies: Vec<Vec<(Env, EnvSlot)>>,
    namespace: Option<Gc<Object>>,
    meta: Option<Gc<Object>>,
    progress: evaluate::Progress,
}

impl Trace for Module {
    fn trace(&self, visitor: &mut Visitor) {
        if let Status::Failed(error) = self.status {
            error.trace(visitor);
        }
        self.requested.trace(visitor);
        self.exports.keys().chain(self.resolved.keys()).for_each(|name| name.trace(visitor));
        let envs = self.copies.iter().flatten().map(|copy| copy.0).chain(self.env);
        envs.for_each(|env| env.values().trace(visitor));
        ([self.code, self.namespace, self.meta], self.coroutine).trace(visitor);
        self.progress.trace(visitor);
    }
}

impl Module {
    fn create(vm: &mut Vm, source: &Source, info: ModuleInfo) -> ModuleCell {
        let exports =
            info.exports.iter().enumerate().map(|(index, export)| (vm.text_key(&export.name), index)).collect();
        vm.new_boxed(Module {
            source: source.clone(),
            info: Rc::new(info),
            status: Status::Unlinked,
            requested: Vec::new(),
            exports,
            resolved: HashMap::new(),
            code: None,
            coroutine: None,
            env: None,
            copies: Vec::new(),
            namespace: None,
            meta: None,
            progress: evaluate::Progress::default(),
        })
    }

    fn known(value: Value) -> ModuleCell {
        value.as_boxed().expect("a module was passed")
    }
}

#[derive(Default)]
struct Modules {
    loader: Option<Rc<dyn Loader>>,
    registry: HashMap<(Gc<Boxed<Realm>>, String, ModuleKind), ModuleCell>,
    /// The host's own modules, by the specifier that means them everywhere.
    provided: HashMap<String, ModuleCell>,
    /// How many modules have had to wait. They go on in the order in which they began to.
    waits: u64,
}

impl Trace for Modules {
    fn trace(&self, visitor: &mut Visitor) {
        self.registry.iter().for_each(|(key, &module)| (key.0, module).trace(visitor));
        self.provided.values().for_each(|module| module.trace(visitor));
    }
}

/// A module that is linked and has begun to run.
#[derive(Clone, Copy)]
pub struct Evaluation {
    /// Tells how it ends.
    pub promise: Gc<Instance<Promise>>,
    module: ModuleCell,
}

impl Evaluation {
    /// The object whose properties are the module's exports.
    pub fn namespace(self, vm: &mut Vm) -> JsResult<Gc<Object>> {
        resolve::namespace(vm, self.module)
    }
}

impl Vm {
    /// Without a loader, every import fails.
    pub fn set_module_loader(&mut self, loader: Rc<dyn Loader>) {
        self.state::<Modules>().loader = Some(loader);
    }

    /// Runs `source` as the module of its name, which should be the one that [`Loader::resolve`] would give.
    ///
    /// Throws if the graph cannot be loaded or linked. Otherwise the promise tells how evaluation ends, at the latest
    /// after [`run_jobs`](Self::run_jobs), unless a top-level `await` is stuck. It counts as handled.
    pub fn run_module(&mut self, source: &Source) -> JsResult<Evaluation> {
        let module = load::define(self, source, ModuleKind::JavaScript)?;
        Ok(Evaluation { promise: start(self, module)?, module })
    }

    /// Like [`run_module`](Self::run_module), for the module that `specifier` means in the source called `referrer`.
    pub fn run_import(&mut self, specifier: &str, referrer: &str) -> JsResult<Evaluation> {
        let module = load::fetch(self, specifier, referrer, ModuleKind::JavaScript)?;
        Ok(Evaluation { promise: start(self, module)?, module })
    }

    /// Lets every script import `name`, which exports what the object's own properties hold now. No loader is asked.
    pub fn provide_module(&mut self, name: &str, exports: Gc<Object>) -> JsResult<()> {
        let (mut names, mut values) = (Vec::new(), List::new());
        for &key in self.own_keys(exports)?.iter().filter(|key| key.as_symbol().is_none()) {
            let value = self.get(exports, key)?;
            names.push(key.to_string());
            values.push(self, value);
        }
        let module = load::synthesize(self, name, &names, &values);
        self.state::<Modules>().provided.insert(name.into(), module);
        Ok(())
    }

    fn text_key(&mut self, text: &surmise_bytecode::Text) -> Key {
        let string = self.intern_text(text);
        self.string_key(string)
    }
}

fn start(vm: &mut Vm, module: ModuleCell) -> JsResult<Gc<Instance<Promise>>> {
    let unlinked = load::load_graph(vm, module)?;
    link::link(vm, &unlinked)?;
    evaluate::evaluate(vm, module)
}

pub(crate) fn import_meta(vm: &mut Vm, arguments: &[Value]) -> JsResult {
    let module = Module::known(arguments[0]);
    if let Some(meta) = module.meta {
        return Ok(meta.into());
    }
    let meta = vm.new_object_with_prototype(None);
    if let Some(loader) = vm.state::<Modules>().loader.clone() {
        loader.fill_meta(vm, module.source.clone().name(), meta)?;
    }
    module.edit(vm).meta = Some(meta);
    Ok(meta.into())
}
