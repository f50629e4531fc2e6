//! The `arguments` of a sloppy function, whose elements alias its parameters.

use surmise_bytecode::EnvSlot;

use crate::*;

struct MappedArguments {
    /// The object that aliases nothing. It keeps the elements, dense, and the mapped object itself only the names.
    elements: Gc<Object>,
    env: Value,
    /// For each argument that has a parameter, the int32 slot of that; the hole once they have parted.
    slots: Gc<Values>,
}

trace_fields!(MappedArguments { elements, env, slots });

/// `unmapped` is a new arguments object of the running function, and `env` holds its parameters.
pub(crate) fn map(vm: &mut Vm, unmapped: Gc<Object>, env: Value) -> Gc<Object> {
    static SHAPE: u8 = 0;
    let code = vm.running().context.code;
    let parameters = &code.body().function.parameter_slots;
    let slots = vm.new_values(parameters.len().min(unmapped.dense_elements().len()));
    for (index, slot) in parameters.iter().enumerate().take(slots.len()) {
        slots.set(vm, index, slot.map_or(Value::HOLE, |slot| Value::int(slot.0 as i32)));
    }
    let names: smallvec::SmallVec<[Property; 3]> = vm.shape_of(unmapped).properties().collect();
    let values: smallvec::SmallVec<[Value; 3]> = names.iter().map(|name| unmapped.slot(name.slot)).collect();
    let prototype = vm.standard(Standard::ObjectPrototype);
    let data = MappedArguments { elements: unmapped, env, slots };
    let mapped = vm.new_instance_of_kind(Kind::MappedArguments, Some(prototype), data).object();
    let shape = vm.kept_shape(&SHAPE, |vm| {
        let root = vm.shape_of(mapped);
        names
            .iter()
            .zip(&values)
            .fold(root, |shape, (name, &value)| vm.extend_shape(shape, name.key, name.attributes, value))
            .id()
    });
    vm.fill_shape(mapped, shape, &values);
    mapped
}

fn state(object: Gc<Object>) -> Gc<Instance<MappedArguments>> {
    object.as_instance().expect("the kind says so")
}

/// The object that stores the key.
fn holder(object: Gc<Object>, key: Key) -> Gc<Object> {
    if key.as_index().is_some() { state(object).elements } else { object }
}

/// The parameter that the key aliases.
fn parameter(object: Gc<Object>, key: Key) -> Option<(Env, EnvSlot)> {
    let state = state(object);
    let slot = state.slots.as_slice().get(key.as_index()? as usize)?.as_int()?;
    Some((Env::of(state.env)?, EnvSlot(slot as u32)))
}

fn unmap(vm: &mut Vm, object: Gc<Object>, key: Key) {
    if let Some(index) = key.as_index().filter(|_| parameter(object, key).is_some()) {
        state(object).slots.set(vm, index as usize, Value::HOLE);
    }
}

pub(super) struct MappedArgumentsMethods;

impl super::Methods for MappedArgumentsMethods {
    fn prevent_extensions(&self, vm: &mut Vm, object: Gc<Object>) -> JsResult<bool> {
        vm.ordinary_prevent_extensions(object);
        vm.ordinary_prevent_extensions(state(object).elements);
        Ok(true)
    }

    fn get_own_property(&self, vm: &mut Vm, object: Gc<Object>, key: Key) -> JsResult<Option<OwnProperty>> {
        let stored = vm.ordinary_own_property(holder(object, key), key);
        Ok(match parameter(object, key) {
            Some((env, slot)) => stored.map(|stored| OwnProperty { slot: env.get(slot), ..stored }),
            None => stored,
        })
    }

    fn define_own_property(
        &self,
        vm: &mut Vm,
        object: Gc<Object>,
        key: Key,
        mut descriptor: Descriptor,
    ) -> JsResult<bool> {
        let parameter = parameter(object, key);
        let freezes = descriptor.writable == Some(false);
        if let Some((env, slot)) = parameter.filter(|_| freezes) {
            descriptor.value.get_or_insert(env.get(slot));
        }
        if !vm.ordinary_define(holder(object, key), key, descriptor)? {
            return Ok(false);
        }
        if let Some(((env, slot), value)) = parameter.zip(descriptor.value) {
            env.set(vm, slot, value);
        }
        if freezes || descriptor.is_accessor() {
            unmap(vm, object, key);
        }
        Ok(true)
    }

    fn delete(&self, vm: &mut Vm, object: Gc<Object>, key: Key) -> JsResult<bool> {
        let deleted = vm.ordinary_delete(holder(object, key), key);
        if deleted {
            unmap(vm, object, key);
        }
        Ok(deleted)
    }

    fn own_keys(&self, vm: &mut Vm, object: Gc<Object>) -> JsResult<List<Key>> {
        let (mut keys, names) = (vm.ordinary_own_keys(state(object).elements), vm.ordinary_own_keys(object));
        keys.truncate(keys.partition_point(|key| key.as_index().is_some()));
        keys.extend(vm, &names);
        Ok(keys)
    }
}
