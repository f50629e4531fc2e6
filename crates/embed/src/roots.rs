//! The table of values that the host holds.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use surmise_runtime::{Trace, Value as Raw, Visitor, Vm};

#[derive(Default)]
struct Table {
    values: Vec<Raw>,
    free: Vec<usize>,
}

/// One engine's table. It outlives the engine for as long as there are handles.
#[derive(Clone, Default)]
pub(crate) struct Roots(Arc<Mutex<Table>>);

impl Roots {
    fn table(&self) -> MutexGuard<'_, Table> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Trace for Roots {
    fn trace(&self, visitor: &mut Visitor) {
        self.table().values.trace(visitor);
    }
}

/// Keeps a value alive. Only the engine that made it can read it, so it may go to any thread.
pub(crate) struct Root {
    roots: Roots,
    index: usize,
}

impl Root {
    pub fn new(vm: &mut Vm, value: Raw) -> Root {
        let roots = vm.state::<Roots>().clone();
        let mut table = roots.table();
        let index = table.free.pop().unwrap_or_else(|| {
            table.values.push(Raw::UNDEFINED);
            table.values.len() - 1
        });
        table.values[index] = value;
        drop(table);
        Root { roots, index }
    }

    /// `None` if the value is another engine's.
    pub fn get(&self, vm: &mut Vm) -> Option<Raw> {
        Arc::ptr_eq(&self.roots.0, &vm.state::<Roots>().0).then(|| self.roots.table().values[self.index])
    }
}

impl Drop for Root {
    fn drop(&mut self) {
        let mut table = self.roots.table();
        table.values[self.index] = Raw::UNDEFINED;
        table.free.push(self.index);
    }
}
