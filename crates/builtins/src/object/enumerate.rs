//! The functions that go through an object's own properties.

use surmise_runtime::*;

#[derive(Clone, Copy, PartialEq)]
enum Symbols {
    Included,
    Skipped,
}

/// The object's shape, if its names and symbols are all the keys that could be enumerable.
#[inline]
fn complete_shape(vm: &mut Vm, object: Gc<Object>) -> Option<Gc<Boxed<Shape>>> {
    let shape = vm.shape_of(object);
    // An object that cannot be extended counts as sparse, even without elements.
    let lacks_elements = || {
        object.indexing() == Indexing::Sparse && shape.properties().all(|property| property.key.as_index().is_none())
    };
    (vm.has_only_names(object) || lacks_elements()).then_some(shape)
}

/// Shows `visit` each enumerable own property's key and value.
pub(crate) fn for_each_enumerable(
    vm: &mut Vm,
    object: Gc<Object>,
    visit: impl FnMut(&mut Vm, Key, Value) -> JsResult<()>,
) -> JsResult<()> {
    for_each(vm, object, Symbols::Included, visit)
}

#[inline]
fn for_each(
    vm: &mut Vm,
    object: Gc<Object>,
    symbols: Symbols,
    mut visit: impl FnMut(&mut Vm, Key, Value) -> JsResult<()>,
) -> JsResult<()> {
    let Some(shape) = complete_shape(vm, object).filter(|shape| !shape.is_dictionary()) else {
        for &key in vm.own_keys(object)?.iter() {
            vm.poll()?;
            if (symbols == Symbols::Included || key.as_symbol().is_none())
                && let Some(value) = read_enumerable(vm, object, key)?
            {
                visit(vm, key, value)?;
            }
        }
        return Ok(());
    };
    let mut step = |vm: &mut Vm, property: Property| {
        let value = if object.shape_id() == shape.id() && !property.attributes.contains(Attributes::ACCESSOR) {
            property.attributes.contains(Attributes::ENUMERABLE).then(|| object.slot(property.slot))
        } else {
            read_enumerable(vm, object, property.key)?
        };
        value.map_or(Ok(()), |value| visit(vm, property.key, value))
    };
    let mut has_symbols = false;
    for property in shape.properties() {
        match property.key.as_symbol() {
            Some(_) => has_symbols = true,
            None => step(vm, property)?,
        }
    }
    if has_symbols && symbols == Symbols::Included {
        let is_public = |property: &Property| property.key.as_symbol().is_some_and(|symbol| !symbol.is_private());
        shape.properties().filter(is_public).try_for_each(|property| step(vm, property))?;
    }
    Ok(())
}

fn read_enumerable(vm: &mut Vm, object: Gc<Object>, key: Key) -> JsResult<Option<Value>> {
    match vm.get_own_property(object, key)?.filter(|property| property.is_enumerable()) {
        None => Ok(None),
        Some(_) if object.kind().is_exotic() => vm.get(object, key).map(Some),
        Some(property) => property.read(vm, object.into()).map(Some),
    }
}

pub(super) fn keys(vm: &mut Vm, args: &Args) -> JsResult {
    let object = vm.to_object(args.get(0))?;
    if let Some(shape) = complete_shape(vm, object) {
        let (names, array_shape) = (vm.enumerable_names(shape), vm.realm.array_shape);
        return Ok(vm.new_array_of_values(array_shape, Indexing::Any, names.as_slice()).into());
    }
    let keys = enumerable_keys(vm, object)?;
    names_array(vm, &keys, |_| true)
}

/// An object's own enumerable keys, without symbols.
pub(crate) fn enumerable_keys(vm: &mut Vm, object: Gc<Object>) -> JsResult<List<Key>> {
    let mut keys = List::new();
    for &key in vm.own_keys(object)?.iter().filter(|key| key.as_symbol().is_none()) {
        vm.poll()?;
        if vm.get_own_property(object, key)?.is_some_and(OwnProperty::is_enumerable) {
            keys.push(vm, key);
        }
    }
    Ok(keys)
}

fn names_array(vm: &mut Vm, keys: &[Key], is_wanted: fn(Key) -> bool) -> JsResult {
    let result = vm.new_array_with_capacity(keys.iter().filter(|&&key| is_wanted(key)).count());
    for &key in keys.iter().filter(|&&key| is_wanted(key)) {
        vm.poll()?;
        let name = key.to_value(vm);
        result.push(vm, name);
    }
    Ok(result.into())
}

pub(super) fn values(vm: &mut Vm, args: &Args) -> JsResult {
    list(vm, args.get(0), |_, _, value| value)
}

pub(super) fn entries(vm: &mut Vm, args: &Args) -> JsResult {
    list(vm, args.get(0), |vm, key, value| {
        let (name, shape) = (key.to_value(vm), vm.realm.array_shape);
        vm.new_array_of_values(shape, Indexing::Any, &[name, value]).into()
    })
}

fn list(vm: &mut Vm, source: Value, item: impl Fn(&mut Vm, Key, Value) -> Value) -> JsResult {
    let object = vm.to_object(source)?;
    let expected = vm.shape_of(object).slot_count();
    let result = vm.new_array_with_capacity(expected);
    for_each(vm, object, Symbols::Skipped, |vm, key, value| {
        let item = item(vm, key, value);
        result.push(vm, item);
        Ok(())
    })?;
    Ok(result.into())
}

pub(super) fn assign(vm: &mut Vm, args: &Args) -> JsResult {
    let target = vm.to_object(args.get(0))?;
    for &source in args.from(1).iter().filter(|source| !source.is_nullish()) {
        let source = vm.to_object(source)?;
        for_each_enumerable(vm, source, |vm, key, value| vm.set(target, key, value))?;
    }
    Ok(target.into())
}

pub(super) fn own_keys(vm: &mut Vm, args: &Args, is_wanted: fn(Key) -> bool) -> JsResult {
    let object = vm.to_object(args.get(0))?;
    let keys = vm.own_keys(object)?;
    names_array(vm, &keys, is_wanted)
}

pub(super) fn descriptors(vm: &mut Vm, args: &Args) -> JsResult {
    let object = vm.to_object(args.get(0))?;
    let result = vm.new_object();
    for &key in vm.own_keys(object)?.iter() {
        vm.poll()?;
        if let Some(property) = vm.get_own_property(object, key)? {
            let descriptor = Descriptor::from(property).to_object(vm);
            vm.create_data_property(result, key, descriptor.into())?;
        }
    }
    Ok(result.into())
}
