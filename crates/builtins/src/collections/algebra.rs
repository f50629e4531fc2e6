//! Unions, intersections and their like, between a set and anything that acts as one.

use surmise_runtime::*;

use super::keyed::{Keyed, has, is_native, put, receiver};
use super::{CollectionIterator, SetData};

type Set = Gc<Instance<SetData>>;

pub(super) static METHODS: &[Member] = &[
    Member::method("union", 1, union),
    Member::method("intersection", 1, intersection),
    Member::method("difference", 1, difference),
    Member::method("symmetricDifference", 1, symmetric_difference),
    Member::method("isSubsetOf", 1, is_subset_of),
    Member::method("isSupersetOf", 1, is_superset_of),
    Member::method("isDisjointFrom", 1, is_disjoint_from),
];

#[derive(Clone, Copy)]
struct SetLike {
    object: Value,
    size: usize,
    has: Value,
    keys: Value,
    /// The object, if it is a set whose `has` is the built-in one.
    plain: Option<Set>,
}

impl SetLike {
    fn read(vm: &mut Vm, value: Value) -> JsResult<SetLike> {
        let object =
            value.as_object().ok_or_else(|| vm.type_error(format!("{} is not a set-like", vm.describe(value))))?;
        let size = vm.get(object, vm.names.size).and_then(|size| vm.to_number(size))?;
        if size.is_nan() {
            return Err(vm.type_error("The .size property must be a number"));
        } else if size <= -1.0 {
            return Err(vm.range_error("The .size property must not be negative"));
        }
        let names = [vm.names.has, vm.names.keys];
        let mut method = |name| vm.get(object, name).and_then(|method| vm.expect_callable(method)).map(Value::from);
        let (test, keys) = (method(names[0])?, method(names[1])?);
        let plain = value.as_instance().filter(|_| is_native(test, has::<SetData>));
        Ok(SetLike { object: value, size: size as usize, has: test, keys, plain })
    }

    fn contains(&self, vm: &mut Vm, probe: Probe) -> JsResult<bool> {
        vm.poll()?;
        match self.plain {
            Some(set) => Ok(set.get(probe).is_some()),
            None => Ok(vm.call(self.has, self.object, &[probe.key()])?.is_truthy()),
        }
    }

    fn keys(&self, vm: &mut Vm) -> JsResult<Iter> {
        let iterator = vm.call(self.keys, self.object, &[])?;
        Iter::direct(vm, iterator)
    }

    /// Whether each of its keys is in `set`, or each is not, as `wanted`.
    fn all_are_in(&self, vm: &mut Vm, set: Set, wanted: bool) -> JsResult<bool> {
        let mut keys = self.keys(vm)?;
        while let Some(probe) = next_probe(vm, &mut keys)? {
            if set.get(probe).is_some() != wanted {
                return keys.close(vm).map(|()| false);
            }
        }
        Ok(true)
    }

    /// Whether it contains each key of `set`, or none, as `wanted`.
    fn contains_all(&self, vm: &mut Vm, set: Set, wanted: bool) -> JsResult<bool> {
        for key in members(set) {
            let probe = vm.probe(key)?;
            if self.contains(vm, probe)? != wanted {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

fn members(set: Set) -> impl Iterator<Item = Value> {
    CollectionIterator::new(set, Yields::Keys).map(|(key, _)| key)
}

fn next_probe(vm: &mut Vm, keys: &mut Iter) -> JsResult<Option<Probe>> {
    keys.next(vm)?.map(|key| vm.probe(key)).transpose()
}

fn operands(vm: &mut Vm, args: &Args, method: &str) -> JsResult<(Set, SetLike)> {
    Ok((receiver(vm, args, method)?, SetLike::read(vm, args.get(0))?))
}

fn copy(vm: &mut Vm, set: Set) -> JsResult<Set> {
    let data = super::keyed::duplicate(vm, &set)?;
    Ok(SetData::create(vm, data))
}

fn union(vm: &mut Vm, args: &Args) -> JsResult {
    let (set, other) = operands(vm, args, "union")?;
    let (mut keys, result) = (other.keys(vm)?, copy(vm, set)?);
    while let Some(probe) = next_probe(vm, &mut keys)? {
        put(vm, result, probe, ())?;
    }
    Ok(result.into())
}

fn intersection(vm: &mut Vm, args: &Args) -> JsResult {
    let (set, other) = operands(vm, args, "intersection")?;
    let result = SetData::create(vm, SetData::default());
    if set.len() <= other.size {
        for key in members(set) {
            let probe = vm.probe(key)?;
            if other.contains(vm, probe)? {
                put(vm, result, probe, ())?;
            }
        }
    } else {
        let mut keys = other.keys(vm)?;
        while let Some(probe) = next_probe(vm, &mut keys)? {
            if set.get(probe).is_some() {
                put(vm, result, probe, ())?;
            }
        }
    }
    Ok(result.into())
}

fn difference(vm: &mut Vm, args: &Args) -> JsResult {
    let (set, other) = operands(vm, args, "difference")?;
    let result = copy(vm, set)?;
    if set.len() <= other.size {
        for key in members(result) {
            let probe = vm.probe(key)?;
            if other.contains(vm, probe)? {
                result.edit(vm).remove(vm, probe);
            }
        }
    } else {
        let mut keys = other.keys(vm)?;
        while let Some(probe) = next_probe(vm, &mut keys)? {
            result.edit(vm).remove(vm, probe);
        }
    }
    Ok(result.into())
}

fn symmetric_difference(vm: &mut Vm, args: &Args) -> JsResult {
    let (set, other) = operands(vm, args, "symmetricDifference")?;
    let (mut keys, result) = (other.keys(vm)?, copy(vm, set)?);
    while let Some(probe) = next_probe(vm, &mut keys)? {
        if set.get(probe).is_some() {
            result.edit(vm).remove(vm, probe);
        } else {
            put(vm, result, probe, ())?;
        }
    }
    Ok(result.into())
}

fn is_subset_of(vm: &mut Vm, args: &Args) -> JsResult {
    let (set, other) = operands(vm, args, "isSubsetOf")?;
    Ok((set.len() <= other.size && other.contains_all(vm, set, true)?).into())
}

fn is_superset_of(vm: &mut Vm, args: &Args) -> JsResult {
    let (set, other) = operands(vm, args, "isSupersetOf")?;
    Ok((set.len() >= other.size && other.all_are_in(vm, set, true)?).into())
}

fn is_disjoint_from(vm: &mut Vm, args: &Args) -> JsResult {
    let (set, other) = operands(vm, args, "isDisjointFrom")?;
    if set.len() <= other.size { other.contains_all(vm, set, false) } else { other.all_are_in(vm, set, false) }
        .map(Value::bool)
}
