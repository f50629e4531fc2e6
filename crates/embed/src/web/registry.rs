//! A map for the engine's own use, which lives in the heap and so counts toward its limit.

use surmise_runtime::*;

#[derive(Clone, Copy)]
pub(crate) struct Registry {
    table: Gc<Boxed<Table<Value>>>,
}

trace_fields!(Registry { table });

impl Registry {
    pub fn new(vm: &mut Vm) -> Registry {
        Registry { table: vm.new_boxed(Table::default()) }
    }

    /// The one that `place` finds in the engine's state, where it is put at first use.
    pub fn kept<S: Trace + Default + 'static>(vm: &mut Vm, place: fn(&mut S) -> &mut Option<Registry>) -> Registry {
        let registry = place(vm.state()).unwrap_or_else(|| Registry::new(vm));
        *place(vm.state()).insert(registry)
    }

    pub fn get(self, vm: &mut Vm, key: Value) -> Option<Value> {
        self.table.get(Probe::new(vm, key))
    }

    pub fn insert(self, vm: &mut Vm, key: Value, value: Value) -> JsResult<()> {
        vm.reserve(self.table.growth_bytes())?;
        let probe = Probe::new(vm, key);
        self.table.edit(vm).insert(vm, probe, value);
        Ok(())
    }

    pub fn remove(self, vm: &mut Vm, key: Value) -> Option<Value> {
        let probe = Probe::new(vm, key);
        self.table.get(probe).inspect(|_| _ = self.table.edit(vm).remove(vm, probe))
    }
}
