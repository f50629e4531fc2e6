//! Tracing an exported name to the variable that it stands for.

use hashbrown::{HashMap, HashSet};
use surmise_bytecode::{EnvSlot, ExportSource, ImportName};

use super::ModuleCell;
use crate::*;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Binding {
    Variable(ModuleCell, EnvSlot),
    Namespace(ModuleCell),
}

impl Binding {
    /// The hole if the variable is not initialized.
    pub(crate) fn read(self, vm: &mut Vm) -> JsResult {
        match self {
            Binding::Variable(module, slot) => Ok(module.env.map_or(Value::HOLE, |env| env.get(slot))),
            Binding::Namespace(module) => namespace(vm, module).map(Value::from),
        }
    }
}

pub(super) enum Unresolved {
    Missing,
    Ambiguous,
}

/// A name resolves if all the paths through re-exports that end anywhere end at one binding.
pub(super) fn resolve(vm: &mut Vm, start: ModuleCell, wanted: Key) -> Result<Binding, Unresolved> {
    let (mut found, mut seen, mut pending) = (None, HashSet::new(), vec![(start, wanted)]);
    while let Some((module, name)) = pending.pop() {
        let export = module.exports.get(&name).map(|&index| &module.info.exports[index].source);
        let binding = match (module.resolved.get(&name), export) {
            (Some(&known), _) => known,
            (None, Some(&ExportSource::Local(slot))) => Binding::Variable(module, slot),
            (None, Some(&ExportSource::Indirect { request, name: ImportName::Namespace })) => {
                Binding::Namespace(module.requested[request])
            }
            (None, Some(ExportSource::Indirect { request, name: ImportName::Named(inner) })) => {
                if seen.insert((module, name)) {
                    pending.push((module.requested[*request], vm.text_key(inner)));
                }
                continue;
            }
            (None, None) => {
                if name != vm.names.default && !module.info.star_exports.is_empty() && seen.insert((module, name)) {
                    pending.extend(module.info.star_exports.iter().map(|&request| (module.requested[request], name)));
                }
                continue;
            }
        };
        if *found.get_or_insert(binding) != binding {
            return Err(Unresolved::Ambiguous);
        }
    }
    let binding = found.ok_or(Unresolved::Missing)?;
    start.edit(vm).resolved.insert(wanted, binding);
    Ok(binding)
}

/// Every name that `root` might export, with the module at which to start resolving it: the one that has it, if no
/// other does. That spares a module of many `export *` a search of them all for each name.
fn exported_names(vm: &Vm, root: ModuleCell) -> HashMap<Key, ModuleCell> {
    let (mut names, mut seen, mut pending) = (HashMap::new(), HashSet::<_>::from([root]), vec![root]);
    while let Some(module) = pending.pop() {
        for &name in module.exports.keys().filter(|&&name| module == root || name != vm.names.default) {
            names.entry(name).and_modify(|start| *start = root).or_insert(module);
        }
        let stars = module.info.star_exports.iter().map(|&request| module.requested[request]);
        pending.extend(stars.filter(|&star| seen.insert(star)));
    }
    names
}

pub(super) fn namespace(vm: &mut Vm, module: ModuleCell) -> JsResult<Gc<Object>> {
    if let Some(namespace) = module.namespace {
        return Ok(namespace);
    }
    let mut bindings = HashMap::new();
    for (name, start) in exported_names(vm, module) {
        vm.poll()?;
        bindings.extend(resolve(vm, start, name).ok().map(|binding| (name, binding)));
    }
    let namespace = exotic::namespace::create(vm, module, bindings);
    module.edit(vm).namespace = Some(namespace);
    Ok(namespace)
}
