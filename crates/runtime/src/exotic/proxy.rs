//! Proxies. A trap may answer as it likes, except about what its target has fixed for good.

use crate::*;

/// The payload of a proxy.
pub struct Proxy {
    /// The target and the handler, until the proxy is revoked.
    pub parts: Option<(Gc<Object>, Gc<Object>)>,
    constructs: bool,
}

trace_fields!(Proxy { parts });

/// Makes a proxy.
pub fn new(vm: &mut Vm, target: Gc<Object>, handler: Gc<Object>) -> Gc<Instance<Proxy>> {
    static KINDS: [Kind; 2] = [Kind::Proxy, Kind::CallableProxy];
    let kind = &KINDS[usize::from(target.kind().is_callable())];
    let shape = vm.kept_shape(kind, |vm| vm.root_shape(*kind, None, InlineSlots::NONE));
    let constructs = vm.is_constructor(target.into());
    vm.new_instance_of_shape(shape, Proxy { parts: Some((target, handler)), constructs })
}

fn parts(vm: &mut Vm, proxy: Gc<Object>) -> JsResult<(Gc<Object>, Gc<Object>)> {
    let parts = proxy.as_instance::<Proxy>().and_then(|proxy| proxy.parts);
    parts.ok_or_else(|| vm.type_error("Cannot perform an operation on a proxy that has been revoked"))
}

/// The proxy's target, or a `TypeError` if it was revoked.
pub fn target(vm: &mut Vm, proxy: Gc<Object>) -> JsResult<Gc<Object>> {
    parts(vm, proxy).map(|(target, _)| target)
}

pub(crate) fn constructs(proxy: Gc<Object>) -> bool {
    proxy.as_instance::<Proxy>().is_some_and(|proxy| proxy.constructs)
}

type KeySet = Gc<Boxed<Table<()>>>;

/// A handler's function for one operation.
#[derive(Clone, Copy)]
struct Trap {
    name: Key,
    function: Gc<Object>,
    handler: Gc<Object>,
}

impl Trap {
    /// The target, and the trap if there is one.
    #[inline]
    fn find(vm: &mut Vm, proxy: Gc<Object>, name: Key) -> JsResult<(Gc<Object>, Option<Trap>)> {
        vm.check_depth()?;
        // Proxies that are each other's handlers can multiply the work without calling anything.
        vm.poll()?;
        let (target, handler) = parts(vm, proxy)?;
        Ok((target, vm.get_method(handler.into(), name)?.map(|function| Trap { name, function, handler })))
    }

    #[inline]
    fn call(self, vm: &mut Vm, arguments: &[Value]) -> JsResult {
        vm.call(self.function, self.handler, arguments)
    }

    fn call_with_key(self, vm: &mut Vm, target: Gc<Object>, key: Key) -> JsResult {
        let name = key.to_value(vm);
        self.call(vm, &[target.into(), name])
    }

    #[cold]
    fn error(self, vm: &mut Vm, complaint: impl std::fmt::Display) -> Thrown {
        vm.type_error(format!("'{}' on proxy: {complaint}", self.name))
    }

    /// Checks that the target could lose `property`.
    fn check_removable(self, vm: &mut Vm, target: Gc<Object>, key: Key, property: Option<OwnProperty>) -> JsResult<()> {
        match property {
            Some(property) if !property.is_configurable() => {
                Err(self.error(vm, format_args!("trap denied the target's non-configurable property '{key}'")))
            }
            Some(_) if !vm.is_extensible(target)? => {
                Err(self.error(vm, format_args!("trap denied the non-extensible target's property '{key}'")))
            }
            Some(_) | None => Ok(()),
        }
    }

    /// Checks that the target's property, `current`, could be as `claimed`.
    fn check_claim(
        self,
        vm: &mut Vm,
        key: Key,
        claimed: Descriptor,
        current: Option<OwnProperty>,
        extensible: bool,
    ) -> JsResult<()> {
        let fixed = current.filter(|current| !current.is_configurable());
        let complaint = if !claimed.is_allowed(vm, current, extensible) {
            "is incompatible with the target"
        } else if claimed.configurable == Some(false) && fixed.is_none() {
            "is non-configurable, but is configurable or missing in the target"
        } else if claimed.writable == Some(false) && fixed.is_some_and(OwnProperty::is_writable) {
            "is read-only, but is writable and non-configurable in the target"
        } else {
            return Ok(());
        };
        Err(self.error(vm, format_args!("the descriptor for property '{key}' {complaint}")))
    }

    fn check_prototype(self, vm: &mut Vm, target: Gc<Object>, claimed: Option<Gc<Object>>) -> JsResult<()> {
        if vm.is_extensible(target)? || vm.get_prototype(target)? == claimed {
            return Ok(());
        }
        Err(self.error(vm, "the target is non-extensible and has another prototype"))
    }

    /// The keys that a trap returned, in order and as a set.
    fn read_keys(self, vm: &mut Vm, result: Value) -> JsResult<(List<Key>, KeySet)> {
        let array = result.as_object().ok_or_else(|| self.error(vm, "trap result is not an object"))?;
        let (mut keys, set) = (List::new(), vm.new_boxed(Table::default()));
        for index in 0..vm.length_of(array)? {
            vm.poll()?;
            let name = vm.get_index(array, index)?;
            if !name.is_string() && name.as_symbol().is_none() {
                return Err(self.error(vm, format_args!("{} is not a valid property name", vm.describe(name))));
            }
            let key = vm.to_key(name)?;
            keys.push(vm, key);
            let probe = Probe::of_key(vm, key);
            set.edit(vm).insert(vm, probe, ());
        }
        if set.len() == keys.len() { Ok((keys, set)) } else { Err(self.error(vm, "trap returned duplicate entries")) }
    }
}

/// The target's property, if it is non-configurable.
#[inline]
fn fixed_property(vm: &mut Vm, target: Gc<Object>, key: Key) -> JsResult<Option<OwnProperty>> {
    Ok(vm.get_own_property(target, key)?.filter(|property| !property.is_configurable()))
}

/// Whether a non-configurable property can never have `value`. `half` picks the accessor's function that matters.
fn rules_out(vm: &mut Vm, property: OwnProperty, value: Value, half: impl FnOnce(Accessor) -> bool) -> bool {
    property.accessor().map_or_else(|| !property.is_writable() && !vm.same_value(value, property.slot), half)
}

pub(super) struct ProxyMethods;

impl super::Methods for ProxyMethods {
    fn get_prototype(&self, vm: &mut Vm, proxy: Gc<Object>) -> JsResult<Option<Gc<Object>>> {
        let (target, trap) = Trap::find(vm, proxy, vm.names.get_prototype_of)?;
        let Some(trap) = trap else { return vm.get_prototype(target) };
        let result = trap.call(vm, &[target.into()])?;
        if !result.is_object() && !result.is_null() {
            return Err(trap.error(vm, "trap returned neither object nor null"));
        }
        trap.check_prototype(vm, target, result.as_object()).map(|()| result.as_object())
    }

    fn set_prototype(&self, vm: &mut Vm, proxy: Gc<Object>, prototype: Option<Gc<Object>>) -> JsResult<bool> {
        let (target, trap) = Trap::find(vm, proxy, vm.names.set_prototype_of)?;
        let Some(trap) = trap else { return vm.set_prototype(target, prototype) };
        let accepted = trap.call(vm, &[target.into(), prototype.map_or(Value::NULL, Value::from)])?.is_truthy();
        if accepted {
            trap.check_prototype(vm, target, prototype)?;
        }
        Ok(accepted)
    }

    fn is_extensible(&self, vm: &mut Vm, proxy: Gc<Object>) -> JsResult<bool> {
        let (target, trap) = Trap::find(vm, proxy, vm.names.is_extensible)?;
        let Some(trap) = trap else { return vm.is_extensible(target) };
        let answer = trap.call(vm, &[target.into()])?.is_truthy();
        if answer != vm.is_extensible(target)? {
            return Err(trap.error(vm, "trap result does not reflect the target's extensibility"));
        }
        Ok(answer)
    }

    fn prevent_extensions(&self, vm: &mut Vm, proxy: Gc<Object>) -> JsResult<bool> {
        let (target, trap) = Trap::find(vm, proxy, vm.names.prevent_extensions)?;
        let Some(trap) = trap else { return vm.prevent_extensions(target) };
        let accepted = trap.call(vm, &[target.into()])?.is_truthy();
        if accepted && vm.is_extensible(target)? {
            return Err(trap.error(vm, "trap reported success, but the target is extensible"));
        }
        Ok(accepted)
    }

    fn get_own_property(&self, vm: &mut Vm, proxy: Gc<Object>, key: Key) -> JsResult<Option<OwnProperty>> {
        let (target, trap) = Trap::find(vm, proxy, vm.names.get_own_property_descriptor)?;
        let Some(trap) = trap else { return vm.get_own_property(target, key) };
        let result = trap.call_with_key(vm, target, key)?;
        if !result.is_object() && !result.is_undefined() {
            return Err(trap.error(vm, format_args!("trap returned neither object nor undefined for property '{key}'")));
        }
        let current = vm.get_own_property(target, key)?;
        if result.is_undefined() {
            return trap.check_removable(vm, target, key, current).map(|()| None);
        }
        let extensible = vm.is_extensible(target)?;
        let claimed = Descriptor::from_value(vm, result)?.applied_to(vm, None);
        trap.check_claim(vm, key, claimed.into(), current, extensible).map(|()| Some(claimed))
    }

    fn define_own_property(&self, vm: &mut Vm, proxy: Gc<Object>, key: Key, descriptor: Descriptor) -> JsResult<bool> {
        let (target, trap) = Trap::find(vm, proxy, vm.names.define_property)?;
        let Some(trap) = trap else { return vm.define_own_property(target, key, descriptor) };
        let arguments = [target.into(), key.to_value(vm), descriptor.to_object(vm).into()];
        let accepted = trap.call(vm, &arguments)?.is_truthy();
        if accepted {
            let (current, extensible) = (vm.get_own_property(target, key)?, vm.is_extensible(target)?);
            trap.check_claim(vm, key, descriptor, current, extensible)?;
        }
        Ok(accepted)
    }

    fn has_property(&self, vm: &mut Vm, proxy: Gc<Object>, key: Key) -> JsResult<bool> {
        let (target, trap) = Trap::find(vm, proxy, vm.names.has)?;
        let Some(trap) = trap else { return vm.has_property(target, key) };
        let found = trap.call_with_key(vm, target, key)?.is_truthy();
        if !found {
            let current = vm.get_own_property(target, key)?;
            trap.check_removable(vm, target, key, current)?;
        }
        Ok(found)
    }

    fn get(&self, vm: &mut Vm, proxy: Gc<Object>, key: Key, receiver: Value) -> JsResult {
        let (target, trap) = Trap::find(vm, proxy, vm.names.get)?;
        let Some(trap) = trap else { return vm.get_for(target, key, receiver) };
        let arguments = [target.into(), key.to_value(vm), receiver];
        let value = trap.call(vm, &arguments)?;
        if let Some(fixed) = fixed_property(vm, target, key)?
            && rules_out(vm, fixed, value, |accessor| accessor.getter.is_undefined() && !value.is_undefined())
        {
            return Err(trap.error(vm, format_args!("trap did not return the value that the target fixed for '{key}'")));
        }
        Ok(value)
    }

    fn set(&self, vm: &mut Vm, proxy: Gc<Object>, key: Key, value: Value, receiver: Value) -> JsResult<bool> {
        let (target, trap) = Trap::find(vm, proxy, vm.names.set)?;
        let Some(trap) = trap else { return vm.set_for(target, key, value, receiver) };
        let arguments = [target.into(), key.to_value(vm), value, receiver];
        let accepted = trap.call(vm, &arguments)?.is_truthy();
        if accepted
            && let Some(fixed) = fixed_property(vm, target, key)?
            && rules_out(vm, fixed, value, |accessor| accessor.setter.is_undefined())
        {
            return Err(trap.error(vm, format_args!("trap reported success, but the target has fixed '{key}'")));
        }
        Ok(accepted)
    }

    fn delete(&self, vm: &mut Vm, proxy: Gc<Object>, key: Key) -> JsResult<bool> {
        let (target, trap) = Trap::find(vm, proxy, vm.names.delete_property)?;
        let Some(trap) = trap else { return vm.delete_property(target, key) };
        let accepted = trap.call_with_key(vm, target, key)?.is_truthy();
        if accepted {
            let current = vm.get_own_property(target, key)?;
            trap.check_removable(vm, target, key, current)?;
        }
        Ok(accepted)
    }

    fn own_keys(&self, vm: &mut Vm, proxy: Gc<Object>) -> JsResult<List<Key>> {
        let (target, trap) = Trap::find(vm, proxy, vm.names.own_keys)?;
        let Some(trap) = trap else { return vm.own_keys(target) };
        let result = trap.call(vm, &[target.into()])?;
        let (keys, set) = trap.read_keys(vm, result)?;
        let (extensible, actual) = (vm.is_extensible(target)?, vm.own_keys(target)?);
        let mut missing = None;
        for &key in actual.iter() {
            vm.poll()?;
            let required = fixed_property(vm, target, key)?.is_some() || !extensible;
            if required && set.get(Probe::of_key(vm, key)).is_none() {
                missing.get_or_insert(key);
            }
        }
        match missing {
            Some(key) => Err(trap.error(vm, format_args!("trap result did not include '{key}'"))),
            None if !extensible && keys.len() != actual.len() => {
                Err(trap.error(vm, "trap returned extra keys, but the target is non-extensible"))
            }
            None => Ok(keys),
        }
    }
}

/// Calls or constructs the proxy that is the callee.
pub(crate) fn call(vm: &mut Vm, args: &Args) -> JsResult {
    let constructing = !args.new_target().is_undefined();
    let (target, trap) = Trap::find(vm, args.callee(), if constructing { vm.names.construct } else { vm.names.apply })?;
    let Some(trap) = trap else {
        return if constructing {
            vm.construct(target, args.all(), args.new_target()).map(Value::from)
        } else {
            vm.call(target, args.this(), args.all())
        };
    };
    let arguments = vm.new_array(args.all()).into();
    if !constructing {
        return trap.call(vm, &[target.into(), args.this(), arguments]);
    }
    let result = trap.call(vm, &[target.into(), arguments, args.new_target()])?;
    if result.is_object() { Ok(result) } else { Err(trap.error(vm, "trap result is not an object")) }
}
