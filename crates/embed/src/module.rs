//! Running modules, and the host's part in importing them.

use std::collections::HashMap;

use surmise_bytecode::Source;
pub use surmise_runtime::module::ModuleKind;
use surmise_runtime::module::{Evaluation, Loader};
use surmise_runtime::{Gc, JsResult, Kind, Object as RawObject, Vm};

use crate::convert::read;
use crate::error::Catch;
use crate::handles::handle;
use crate::shield::{Shielded, shield};
use crate::{Engine, Error, FromJs, Function, IntoArguments, Object, Pending, Promise, Result};

/// Decides what scripts may import. An error or a panic is thrown at the importer. A loader cannot use the engine.
pub trait ModuleLoader: Send {
    /// The one name of the module that `specifier` means in the script or module called `referrer`. That is empty
    /// for [`Engine::import`].
    fn resolve(&self, specifier: &str, referrer: &str) -> Result<String>;

    /// The text of the module with a name that `resolve` gave.
    fn load(&self, name: &str, kind: ModuleKind) -> Result<String>;

    /// The properties of the module's `import.meta`.
    fn meta(&self, _name: &str) -> Vec<(&'static str, String)> {
        Vec::new()
    }
}

/// Modules whose text the host has in memory. Names are paths with `/`, between which `./` and `../` work as between
/// files.
#[derive(Default)]
pub struct MemoryLoader {
    sources: HashMap<String, String>,
    fallback: Option<Box<dyn ModuleLoader>>,
}

impl MemoryLoader {
    /// Adds a module.
    #[must_use]
    pub fn with(mut self, name: impl Into<String>, source: impl Into<String>) -> MemoryLoader {
        self.sources.insert(name.into(), source.into());
        self
    }

    /// Leaves all other imports to `loader`.
    #[must_use]
    pub fn or(self, loader: impl ModuleLoader + 'static) -> MemoryLoader {
        MemoryLoader { fallback: Some(Box::new(loader)), ..self }
    }

    fn fallback_for(&self, name: &str) -> Result<&dyn ModuleLoader> {
        self.fallback.as_deref().ok_or_else(|| Error::host(format!("Cannot import '{name}': there is no such module")))
    }
}

/// `None` if the specifier climbs above the top.
fn join(referrer: &str, specifier: &str) -> Option<String> {
    if !specifier.starts_with("./") && !specifier.starts_with("../") {
        return Some(specifier.into());
    }
    let mut parts: Vec<&str> = referrer.split('/').collect();
    parts.pop();
    for part in specifier.split('/').filter(|&part| part != ".") {
        if part == ".." { _ = parts.pop()? } else { parts.push(part) }
    }
    Some(parts.join("/"))
}

impl ModuleLoader for MemoryLoader {
    fn resolve(&self, specifier: &str, referrer: &str) -> Result<String> {
        let name = join(referrer, specifier).filter(|name| self.sources.contains_key(name));
        name.map_or_else(|| self.fallback_for(specifier)?.resolve(specifier, referrer), Ok)
    }

    fn load(&self, name: &str, kind: ModuleKind) -> Result<String> {
        self.sources.get(name).cloned().map_or_else(|| self.fallback_for(name)?.load(name, kind), Ok)
    }

    fn meta(&self, name: &str) -> Vec<(&'static str, String)> {
        let owner = self.fallback.as_ref().filter(|_| !self.sources.contains_key(name));
        owner.map_or_else(Vec::new, |loader| loader.meta(name))
    }
}

pub(crate) struct HostLoader(pub Shielded<dyn ModuleLoader>);

impl Loader for HostLoader {
    fn resolve(&self, vm: &mut Vm, specifier: &str, referrer: &str) -> JsResult<String> {
        shield(|| self.0.resolve(specifier, referrer)).flatten().map_err(|error| error.throw(vm))
    }

    fn load(&self, vm: &mut Vm, name: &str, kind: ModuleKind) -> JsResult<String> {
        shield(|| self.0.load(name, kind)).flatten().map_err(|error| error.throw(vm))
    }

    fn fill_meta(&self, vm: &mut Vm, name: &str, meta: Gc<RawObject>) -> JsResult<()> {
        let properties = shield(|| self.0.meta(name)).map_err(|error| error.throw(vm))?;
        properties.into_iter().try_for_each(|(key, text)| {
            let (key, text) = (vm.key(key), vm.new_string(&text));
            vm.create_data_property(meta, key, text.into())
        })
    }
}

handle! {
    /// A module's namespace: [`get`](Object::get) reads an export as it is now.
    Module(Object), |raw| raw.as_object().is_some_and(|object| object.kind() == Kind::Namespace), "a module namespace"
}

impl Module {
    /// Calls an exported function.
    pub fn call<T: FromJs>(&self, export: &str, arguments: impl IntoArguments) -> Result<T> {
        self.get::<Function>(export)?.call(arguments)
    }

    /// Calls an exported function, and awaits its result.
    pub fn call_async<T: FromJs>(&self, export: &str, arguments: impl IntoArguments) -> Pending<T> {
        self.get::<Function>(export).map_or_else(Pending::failed, |function| function.call_async(arguments))
    }
}

/// A module that has begun to run.
struct Started {
    module: Module,
    evaluation: Promise,
}

impl Started {
    fn wait(self, name: &str) -> Result<Module> {
        match self.evaluation.wait() {
            Err(Error::NeverSettles) => Err(Error::Unsettled { module: name.into() }),
            result => result.map(|()| self.module),
        }
    }

    async fn finish(self) -> Result<Module> {
        self.evaluation.settled().await.map(|()| self.module)
    }
}

impl Engine {
    fn start(&self, start: impl FnOnce(&mut Vm) -> JsResult<Evaluation>) -> Result<Started> {
        self.enter(|vm| {
            let started = start(vm).map_err(|thrown| Error::refused(vm, thrown))?;
            let namespace = started.namespace(vm).catch(vm)?;
            Ok(Started { module: read(vm, namespace.into())?, evaluation: read(vm, started.promise.into())? })
        })
    }

    /// Runs a module and all that it imports, and [waits](Promise::wait) until its top-level `await`s have ended.
    /// `name` should be the one that the loader would resolve it to. After an [`Error::Syntax`], none of it has run.
    pub fn run_module(&self, source: &str, name: &str) -> Result<Module> {
        self.start(|vm| vm.run_module(&Source::new(name, source)))?.wait(name)
    }

    /// Like [`run_module`](Self::run_module), without blocking.
    pub async fn run_module_async(&self, source: &str, name: &str) -> Result<Module> {
        self.start(|vm| vm.run_module(&Source::new(name, source)))?.finish().await
    }

    /// Like [`run_module`](Self::run_module), for a module that the loader finds. Each runs only once.
    pub fn import(&self, specifier: &str) -> Result<Module> {
        self.start(|vm| vm.run_import(specifier, ""))?.wait(specifier)
    }

    /// Like [`import`](Self::import), without blocking.
    pub async fn import_async(&self, specifier: &str) -> Result<Module> {
        self.start(|vm| vm.run_import(specifier, ""))?.finish().await
    }

    /// Lets scripts import `name`, with or without a loader. It exports what the object's own properties hold now.
    pub fn provide_module(&self, name: &str, exports: &Object) -> Result<()> {
        self.enter(|vm| {
            let exports = exports.raw(vm)?.as_object().expect("it was tested");
            vm.provide_module(name, exports).catch(vm)
        })
    }
}
