//! Making arrays: the constructor, `of`, `from` without a callback, and species.

use surmise_runtime::*;

use super::dense::Dense;
use super::like::{ArrayLike, define, set_length};

/// What makes a method's result.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Species {
    /// This realm's `Array`, which need not be called.
    Plain,
    Custom(Value),
}

impl Species {
    #[inline(always)]
    pub fn of(vm: &mut Vm, object: Gc<Object>) -> JsResult<Species> {
        if object.shape_id() == vm.realm.array_shape && vm.is_intact(Protocol::ArraySpecies, Species::watch) {
            return Ok(Species::Plain);
        }
        Species::look_up(vm, object)
    }

    fn look_up(vm: &mut Vm, object: Gc<Object>) -> JsResult<Species> {
        if !vm.is_array(object.into())? {
            return Ok(Species::Plain);
        }
        let constructor = vm.get(object, vm.names.constructor)?;
        if constructor == vm.standard(Standard::Array).into() && vm.is_intact(Protocol::ArraySpecies, Species::watch) {
            return Ok(Species::Plain);
        }
        Species::chosen_by(vm, constructor)
    }

    fn watch(vm: &mut Vm, assumptions: &Assumptions) -> bool {
        let species =
            vm.watch_property(Standard::Array, vm.symbols.species, assumptions).and_then(OwnProperty::accessor);
        matches!(species.and_then(|species| Native::intrinsic_of(species.getter)), Some(Intrinsic::Species))
            && vm.watch_link(Standard::ArrayPrototype, vm.names.constructor, Standard::Array, assumptions)
    }

    fn chosen_by(vm: &mut Vm, constructor: Value) -> JsResult<Species> {
        let mut species = constructor;
        if let Some(object) = constructor.as_object() {
            if vm.is_constructor(constructor) {
                let realm = vm.function_realm(object)?;
                if realm != vm.realm && realm.existing(Standard::Array) == Some(object) {
                    return Ok(Species::Plain);
                }
            }
            species = Some(vm.get(object, vm.symbols.species)?).filter(|found| !found.is_null()).unwrap_or_default();
        }
        if !species.is_undefined() && !vm.is_constructor(species) {
            return Err(vm.type_error("object.constructor[Symbol.species] is not a constructor"));
        }
        Ok(Species::constructed_by(vm, species))
    }

    /// For the receiver of a static method, which may be any value.
    pub fn constructed_by(vm: &Vm, constructor: Value) -> Species {
        let is_plain = constructor.as_object() == vm.realm.existing(Standard::Array) || !vm.is_constructor(constructor);
        if is_plain { Species::Plain } else { Species::Custom(constructor) }
    }

    #[inline(always)]
    pub fn create(self, vm: &mut Vm, length: u64) -> JsResult<Gc<Object>> {
        self.construct(vm, Some(length))
    }

    #[inline(always)]
    pub fn construct(self, vm: &mut Vm, length: Option<u64>) -> JsResult<Gc<Object>> {
        match self {
            Species::Plain => with_length(vm, vm.realm.array_shape, length.unwrap_or(0)).map(Gc::<Array>::object),
            Species::Custom(constructor) => vm.construct(constructor, length.map(Value::from).as_slice(), constructor),
        }
    }
}

#[inline(always)]
fn with_length(vm: &mut Vm, shape: ShapeId, length: u64) -> JsResult<Gc<Array>> {
    /// Up to here an allocation needs no check, so the room comes with the array.
    const SMALL: u32 = 4096;
    let length = u32::try_from(length).map_err(|_| vm.range_error("Invalid array length"))?;
    let array = vm.new_array_of_shape(shape, Indexing::Int32, if length <= SMALL { length as usize } else { 0 });
    array.set_len(vm, length);
    Ok(array)
}

pub(super) fn construct(vm: &mut Vm, args: &Args) -> JsResult {
    let shape = if args.new_target().is_undefined() || args.new_target() == args.callee().into() {
        vm.realm.array_shape
    } else {
        let prototype = vm.prototype_for(args.new_target(), Standard::ArrayPrototype)?;
        vm.root_shape(Kind::Array, Some(prototype), InlineSlots::NONE)
    };
    match *args.all() {
        [length] if length.is_number() => {
            let length = vm.array_length(length)?;
            with_length(vm, shape, length.into()).map(Value::from)
        }
        _ => Ok(vm.new_array_of_values(shape, Indexing::Int32, args.all()).into()),
    }
}

pub(super) fn of(vm: &mut Vm, args: &Args) -> JsResult {
    match Species::constructed_by(vm, args.this()) {
        Species::Plain => Ok(vm.new_array(args.all()).into()),
        custom @ Species::Custom(_) => tabulate(vm, custom, args.len() as u64, |_, index| Ok(args.get(index as usize))),
    }
}

/// An array whose elements come from `element`, in order.
pub(super) fn tabulate(
    vm: &mut Vm,
    species: Species,
    length: u64,
    mut element: impl FnMut(&mut Vm, u64) -> JsResult,
) -> JsResult {
    let result = species.create(vm, length)?;
    for index in 0..length {
        let value = element(vm, index)?;
        define(vm, result, index, value)?;
    }
    set_length(vm, result, length)?;
    Ok(result.into())
}

/// `constructor.from(items)`
pub(crate) fn collect(vm: &mut Vm, constructor: Value, items: Value) -> JsResult {
    if items.is_nullish() {
        return Err(vm.type_error(format!("{} is not iterable", vm.describe(items))));
    }
    let species = Species::constructed_by(vm, constructor);
    let Some(method) = vm.get_method(items, vm.symbols.iterator)? else {
        let source = ArrayLike::of(vm, items)?;
        return tabulate(vm, species, source.length, |vm, index| source.get(vm, index));
    };
    let result = species.construct(vm, None)?;
    let iter = vm.iterate_with(items, method.into())?;
    if let Some(dense) =
        iter.array().and_then(|(array, _)| Dense::for_reading(vm, array)).filter(|_| species == Species::Plain)
    {
        return dense.copy_without_holes(vm).map(Value::from);
    }
    let plain = result.as_array().filter(|_| species == Species::Plain);
    plain.inspect(|&array| iter.drain_some(vm, array));
    let mut count = plain.map_or(0, |array| array.len() as u64);
    iter.for_each(vm, |vm, value| {
        count += 1;
        match plain.filter(|array| array.len() < Array::MAX_DENSE) {
            Some(array) => array.push(vm, value),
            None => define(vm, result, count - 1, value)?,
        }
        Ok(())
    })?;
    set_length(vm, result, count)?;
    Ok(result.into())
}
