//! From specifiers to modules.

use hashbrown::HashSet;
use surmise_bytecode::{EnvSlot, Export, ExportSource, ModuleInfo, Source, Span};

use super::{Module, ModuleCell, Modules, Status};
use crate::*;

/// What an import's `type` attribute asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ModuleKind {
    /// Source text.
    JavaScript,
    /// JSON, which becomes the default export.
    Json,
}

/// The host's part in importing.
pub trait Loader {
    /// The one name of the module that `specifier` means in the source called `referrer`.
    fn resolve(&self, vm: &mut Vm, specifier: &str, referrer: &str) -> JsResult<String>;

    /// The text of a module, which a realm asks for until it has compiled.
    fn load(&self, vm: &mut Vm, name: &str, kind: ModuleKind) -> JsResult<String>;

    /// Adds the properties of a module's `import.meta`.
    fn fill_meta(&self, _vm: &mut Vm, _name: &str, _meta: Gc<Object>) -> JsResult<()> {
        Ok(())
    }
}

impl ModuleKind {
    /// An unknown key is an error that inherits from `unknown_key`.
    pub(super) fn from_attributes(
        vm: &mut Vm,
        attributes: impl Iterator<Item = (String, String)>,
        unknown_key: Standard,
    ) -> JsResult<ModuleKind> {
        let mut kind = ModuleKind::JavaScript;
        for (key, value) in attributes {
            if key != "type" {
                return Err(vm.throw_error(unknown_key, &format!("Import attribute \"{key}\" is not supported")));
            } else if value != "json" {
                return Err(vm.type_error(format!("Module type \"{value}\" is not supported")));
            }
            kind = ModuleKind::Json;
        }
        Ok(kind)
    }
}

/// Finds or loads one module, without what it imports.
pub(super) fn fetch(vm: &mut Vm, specifier: &str, referrer: &str, kind: ModuleKind) -> JsResult<ModuleCell> {
    if let Some(&module) = vm.state::<Modules>().provided.get(specifier) {
        return Ok(module);
    }
    let Some(loader) = vm.state::<Modules>().loader.clone() else {
        return Err(vm.type_error(format!("Cannot import '{specifier}': the host loads no modules")));
    };
    let key = (vm.realm, loader.resolve(vm, specifier, referrer)?, kind);
    if let Some(&module) = vm.state::<Modules>().registry.get(&key) {
        return Ok(module);
    }
    let text = loader.load(vm, &key.1, kind)?;
    let source = Source::new(&key.1, &text);
    define(vm, &source, kind)
}

/// Makes a module, and registers it under its source's name.
pub(super) fn define(vm: &mut Vm, source: &Source, kind: ModuleKind) -> JsResult<ModuleCell> {
    let module = match kind {
        ModuleKind::JavaScript => compile(vm, source),
        ModuleKind::Json => parse_json(vm, source),
    }?;
    let key = (vm.realm, source.name().to_owned(), kind);
    vm.state::<Modules>().registry.insert(key, module);
    Ok(module)
}

fn compile(vm: &mut Vm, source: &Source) -> JsResult<ModuleCell> {
    let (compiled, info) = vm.parse(|options| surmise_bytecode::compile_module(source, options))?;
    let module = Module::create(vm, source, info);
    let outer = Env::new(vm, Value::UNDEFINED, 1);
    outer.set(vm, EnvSlot(0), Value::cell(module));
    module.edit(vm).code = Some(vm.instantiate(compiled, outer.value())?);
    Ok(module)
}

fn parse_json(vm: &mut Vm, source: &Source) -> JsResult<ModuleCell> {
    let text = vm.new_string(&String::from_utf8_lossy(source.bytes()));
    let parse = vm.standard(Standard::JsonParse);
    let value = vm.call(parse, Value::UNDEFINED, &[text.into()])?;
    Ok(synthesize(vm, source.name(), &["default".into()], &[value]))
}

/// A module without code, which exports each value under its name.
pub(super) fn synthesize(vm: &mut Vm, name: &str, names: &[String], values: &[Value]) -> ModuleCell {
    let env = Env::new(vm, Value::UNDEFINED, values.len() as u32);
    let exports = (0..).map(EnvSlot).zip(names.iter().zip(values)).map(|(slot, (name, &value))| {
        env.set(vm, slot, value);
        Export { name: name.as_str().into(), source: ExportSource::Local(slot), span: Span::default() }
    });
    let info = ModuleInfo {
        requests: [].into(),
        imports: [].into(),
        exports: exports.collect(),
        star_exports: [].into(),
        has_top_level_await: false,
    };
    let module = Module::create(vm, &Source::new(name, ""), info);
    let record = module.edit(vm);
    (record.env, record.status) = (Some(env), Status::Evaluated);
    module
}

/// Loads all that `root` needs. Gives the modules that are not linked yet, each after its imports unless in a cycle.
pub(super) fn load_graph(vm: &mut Vm, root: ModuleCell) -> JsResult<Vec<ModuleCell>> {
    let (mut unlinked, mut seen) = (Vec::new(), HashSet::<_>::from([root]));
    let mut path = Vec::from_iter((root.status == Status::Unlinked).then_some((root, 0)));
    while let Some((module, index)) = path.pop() {
        vm.poll()?;
        let info = module.info.clone();
        let Some(request) = info.requests.get(index) else {
            unlinked.push(module);
            continue;
        };
        if index == module.requested.len() {
            let attributes = request.attributes.iter().map(|(key, value)| (key.to_string(), value.to_string()));
            let kind = ModuleKind::from_attributes(vm, attributes, Standard::SyntaxErrorPrototype)?;
            let fetched = fetch(vm, &request.specifier.to_string(), module.source.clone().name(), kind)?;
            module.edit(vm).requested.push(fetched);
        }
        path.push((module, index + 1));
        let import = module.requested[index];
        if import.status == Status::Unlinked && seen.insert(import) {
            path.push((import, 0));
        }
    }
    Ok(unlinked)
}
