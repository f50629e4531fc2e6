//! The methods of collections as optimized code calls them.

use surmise_runtime::*;

use super::Flavor;
use super::keyed::{self, Keyed};

pub(crate) const fn get<C: Keyed<Item = Value>>() -> Member {
    extern "C" fn get<C: Keyed<Item = Value>>(vm: &mut Vm, this: Value, key: Value, _: Value) -> Value {
        with_key::<C>(vm, this, key, |_, map, probe| map.table().get(probe).unwrap_or_default())
    }
    Member::shortcut("get", 1, keyed::get::<C>, Shortcut::new(get::<C>, Types::ANY))
}

pub(crate) const fn has<C: Keyed>() -> Member {
    extern "C" fn has<C: Keyed>(vm: &mut Vm, this: Value, key: Value, _: Value) -> Value {
        with_key::<C>(vm, this, key, |_, collection, probe| collection.table().get(probe).is_some().into())
    }
    Member::shortcut("has", 1, keyed::has::<C>, Shortcut::new(has::<C>, Types::BOOLEAN))
}

pub(super) const fn size<V: Flavor>(general: NativeFn) -> Member {
    extern "C" fn size<V: Flavor>(_: &mut Vm, this: Value, _: Value, _: Value) -> Value {
        this.as_instance::<Table<V>>().map_or(Value::HOLE, |table| Value::int(table.len() as i32))
    }
    Member::intrinsic_getter("size", general, Intrinsic::Shortcut(Shortcut::new(size::<V>, Types::INT)))
}

/// `set` or `add`, unless the table must grow by much.
pub(super) const fn insert<V: Flavor>(name: &'static str, general: NativeFn) -> Member {
    extern "C" fn insert<V: Flavor>(vm: &mut Vm, this: Value, key: Value, value: Value) -> Value {
        with_key::<Table<V>>(vm, this, key, |vm, table, probe| {
            if table.growth_bytes() > Watch::PIECE {
                return Value::HOLE;
            }
            table.edit(vm).insert(vm, probe, V::of(value));
            this
        })
    }
    Member::shortcut(name, 1 + V::HAS_VALUES as u8, general, Shortcut::new(insert::<V>, Types::OBJECT).changing())
}

#[inline(always)]
fn with_key<C: Keyed>(
    vm: &mut Vm,
    this: Value,
    key: Value,
    operation: impl FnOnce(&mut Vm, Gc<Instance<C>>, Probe) -> Value,
) -> Value {
    match this.as_instance().zip(vm.quick_probe(key)) {
        Some((collection, probe)) => operation(vm, collection, probe),
        None => Value::HOLE,
    }
}
