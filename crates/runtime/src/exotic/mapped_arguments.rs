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
    let aliased = parameters.len().min(unmapped.dense_elements().len());
    if aliased == 0 {
        return unmapped;
    }
    let slots = vm.new_values(aliased);
    for (index, slot) in parameters[..aliased].iter().enumerate() {
        slots.set(vm, index, slot.map_or(Value::HOLE, |slot| Value::int(slot.0 as i32)));
    }
    let names = vm.shape_of(unmapped);
    let values = [0, 1, 2].map(|position| unmapped.slot(names.slot(position)));
    let shape = vm.kept_shape(&SHAPE, |vm| {
        let root = vm.root_shape(Kind::MappedArguments, names.prototype(), InlineSlots::NONE);
        let root = vm.shape(root);
        let named = names.properties().zip(values);
        named.fold(root, |shape, (name, value)| vm.extend_shape(shape, name.key, name.attributes, value)).id()
    });
    let mapped = vm.new_instance_of_shape(shape, MappedArguments { elements: unmapped, env, slots }).object();
    vm.fill_shape(mapped, shape, &values);
    mapped
}

impl Vm {
    /// Where to read the object's dense elements in bulk: itself, or the up-to-date store of a mapped `arguments`.
    #[inline]
    pub fn element_holder(&mut self, object: Gc<Object>) -> Gc<Object> {
        if object.kind() != Kind::MappedArguments {
            return object;
        }
        let state = state(object);
        for index in 0..state.slots.len().min(state.elements.dense_elements().len()) {
            if let Some((env, slot)) = parameter(object, Key::index(index as u32)) {
                state.elements.set_dense_element(self, index, env.get(slot));
            }
        }
        state.elements
    }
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

    fn get(&self, vm: &mut Vm, object: Gc<Object>, key: Key, receiver: Value) -> JsResult {
        let aliased = parameter(object, key).map(|(env, slot)| env.get(slot));
        let element = aliased.or_else(|| state(object).elements.dense_element(key.as_index()? as usize));
        element.map_or_else(|| vm.ordinary_get(object, key, receiver), Ok)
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
        let (mut keys, names) = (vm.ordinary_own_keys(state(object).elements)?, vm.ordinary_own_keys(object)?);
        keys.truncate(keys.partition_point(|key| key.as_index().is_some()));
        keys.extend(vm, &names);
        Ok(keys)
    }
}
