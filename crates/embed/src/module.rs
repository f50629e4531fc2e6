//! Running modules, and the host's part in importing them.

use surmise_bytecode::Source;
use surmise_runtime::module::Loader;
pub use surmise_runtime::module::ModuleKind;
use surmise_runtime::{Gc, JsResult, Object, Vm};

use crate::{Engine, Error, Result, jobs};

/// Decides what scripts may import. An error is thrown at the importer.
pub trait ModuleLoader {
    /// The one name of the module that `specifier` means in the script or module called `referrer`.
    fn resolve(&self, specifier: &str, referrer: &str) -> Result<String>;

    /// The text of the module with a name that `resolve` gave.
    fn load(&self, name: &str, kind: ModuleKind) -> Result<String>;

    /// The properties of the module's `import.meta`.
    fn meta(&self, _name: &str) -> Vec<(&'static str, String)> {
        Vec::new()
    }
}

pub(crate) struct HostLoader(pub Box<dyn ModuleLoader>);

impl Loader for HostLoader {
    fn resolve(&self, vm: &mut Vm, specifier: &str, referrer: &str) -> JsResult<String> {
        self.0.resolve(specifier, referrer).map_err(|error| error.throw(vm))
    }

    fn load(&self, vm: &mut Vm, name: &str, kind: ModuleKind) -> JsResult<String> {
        self.0.load(name, kind).map_err(|error| error.throw(vm))
    }

    fn fill_meta(&self, vm: &mut Vm, name: &str, meta: Gc<Object>) -> JsResult<()> {
        self.0.meta(name).into_iter().try_for_each(|(key, text)| {
            let (key, text) = (vm.key(key), vm.new_string(&text));
            vm.create_data_property(meta, key, text.into())
        })
    }
}

impl Engine {
    /// Runs a module and all that it imports, and jobs until its top-level `await`s have ended. `name` should be
    /// the one that the loader would resolve it to. After an [`Error::Syntax`], none of it has run.
    pub fn run_module(&self, source: &str, name: &str) -> Result<()> {
        self.enter(|vm| {
            let evaluation =
                vm.run_module(&Source::new(name, source)).map_err(|thrown| Error::refused(vm, thrown))?.promise;
            jobs::run_until(vm, || evaluation.outcome().is_some())?;
            let outcome = evaluation.outcome().ok_or_else(|| Error::Unsettled { module: name.into() })?;
            outcome.map(drop).map_err(|reason| Error::thrown(vm, reason))
        })
    }
}
