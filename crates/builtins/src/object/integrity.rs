//! Closing an object to change.

use surmise_runtime::*;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Level {
    Sealed,
    Frozen,
}

impl Level {
    fn forbidden(self) -> Attributes {
        match self {
            Level::Sealed => Attributes::CONFIGURABLE,
            Level::Frozen => Attributes::CONFIGURABLE | Attributes::WRITABLE,
        }
    }

    pub fn impose(self, vm: &mut Vm, value: Value) -> JsResult {
        let Some(object) = value.as_object() else { return Ok(value) };
        if !object.kind().is_exotic() {
            if !object.indexing().is_readable_array() {
                vm.make_sparse_if_room(object)?;
            }
            vm.reify(object);
            vm.watched(|store| store.watched_restrict(object, self.forbidden()))?;
            object.as_array().filter(|_| self == Level::Frozen).inspect(|array| array.freeze_length(vm));
            return Ok(value);
        }
        close(vm, object)?;
        for &key in vm.own_keys(object)?.iter() {
            vm.poll()?;
            let mut descriptor = Descriptor { configurable: Some(false), ..Descriptor::default() };
            if self == Level::Frozen {
                let Some(property) = vm.get_own_property(object, key)? else { continue };
                descriptor.writable = property.value().map(|_| false);
            }
            vm.define_or_throw(object, key, descriptor)?;
        }
        Ok(value)
    }

    pub fn holds(self, vm: &mut Vm, value: Value) -> JsResult<bool> {
        let Some(object) = value.as_object() else { return Ok(true) };
        if vm.is_extensible(object)? {
            return Ok(false);
        }
        let has_only_elements = vm.shape_of(object).slot_count() == 0;
        if object.indexing() == Indexing::Frozen && has_only_elements {
            return Ok(true);
        }
        for &key in vm.own_keys(object)?.iter() {
            vm.poll()?;
            if vm.get_own_property(object, key)?.is_some_and(|found| found.attributes.intersects(self.forbidden())) {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

fn close(vm: &mut Vm, object: Gc<Object>) -> JsResult<()> {
    if vm.prevent_extensions(object)? {
        Ok(())
    } else {
        Err(vm.type_error(format!("Cannot prevent extensions of {}", vm.describe(object.into()))))
    }
}

pub(super) fn prevent_extensions(vm: &mut Vm, args: &Args) -> JsResult {
    args.get(0).as_object().map_or(Ok(()), |object| close(vm, object))?;
    Ok(args.get(0))
}

pub(super) fn is_extensible(vm: &mut Vm, args: &Args) -> JsResult {
    args.get(0).as_object().map_or(Ok(false), |object| vm.is_extensible(object)).map(Value::from)
}
