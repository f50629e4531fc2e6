//! The methods of any collection that is looked up by key.

use surmise_runtime::*;

use super::{Flavor, iterate};

/// The payload of a map or a set, weak or not.
pub(crate) trait Keyed: Trace + Default + 'static {
    type Item: Flavor;
    const IS_WEAK: bool;
    const NAME: &str = Self::Item::NAMES[Self::IS_WEAK as usize];
    const PROTOTYPE: Standard = Self::Item::PROTOTYPES[Self::IS_WEAK as usize];

    fn table(&self) -> &Table<Self::Item>;
    fn table_mut(&mut self) -> &mut Table<Self::Item>;

    fn create(vm: &mut Vm, data: Self) -> Gc<Instance<Self>> {
        let prototype = vm.standard(Self::PROTOTYPE);
        vm.new_instance(prototype, data)
    }
}

impl<V: Flavor> Keyed for Table<V> {
    type Item = V;
    const IS_WEAK: bool = false;

    fn table(&self) -> &Table<V> {
        self
    }

    fn table_mut(&mut self) -> &mut Table<V> {
        self
    }
}

impl<V: Flavor> Keyed for WeakTable<V> {
    type Item = V;
    const IS_WEAK: bool = true;

    fn table(&self) -> &Table<V> {
        &self.0
    }

    fn table_mut(&mut self) -> &mut Table<V> {
        &mut self.0
    }
}

#[inline(always)]
pub(super) fn receiver<C: Keyed>(vm: &mut Vm, args: &Args, method: &str) -> JsResult<Gc<Instance<C>>> {
    #[cold]
    #[inline(never)]
    fn refuse<C: Keyed>(vm: &mut Vm, this: Value, method: &str) -> JsResult<Gc<Instance<C>>> {
        vm.expect_instance(this, &format!("{}.prototype.{method}", C::NAME))
    }
    args.this().as_instance().map_or_else(|| refuse(vm, args.this(), method), Ok)
}

/// Whether the value is this native function, of any realm.
pub(super) fn is_native(value: Value, function: NativeFn) -> bool {
    Native::of(value).is_some_and(|native| std::ptr::fn_addr_eq(native.builtin.call, function))
}

/// A key that may be inserted.
#[inline(always)]
fn new_key<C: Keyed>(vm: &mut Vm, key: Value) -> JsResult<Probe> {
    if C::IS_WEAK {
        crate::weak::expect_mortal(vm, key, C::NAME)?;
    }
    vm.probe(key)
}

#[inline(always)]
pub(crate) fn put<C: Keyed>(vm: &mut Vm, collection: Gc<Instance<C>>, probe: Probe, item: C::Item) -> JsResult<()> {
    let growth = collection.table().growth_bytes();
    if growth > 0 {
        if collection.table().len() >= Table::<C::Item>::MAX_LEN {
            return Err(vm.range_error(format!("{} maximum size exceeded", C::NAME)));
        }
        vm.reserve(growth)?;
    }
    vm.watched(|store| collection.edit(store).table_mut().watched_insert(store, probe, item))
}

pub(super) fn duplicate<V: Item>(vm: &mut Vm, table: &Table<V>) -> JsResult<Table<V>> {
    vm.watched(|store| table.duplicate(store))
}

pub(crate) fn construct<C: Keyed>(vm: &mut Vm, args: &Args) -> JsResult {
    vm.require_new(args, C::NAME)?;
    let prototype = vm.prototype_for(args.new_target(), C::PROTOTYPE)?;
    let collection = vm.new_instance(prototype, C::default());
    if !args.get(0).is_nullish() {
        fill(vm, collection, args.get(0))?;
    }
    Ok(collection.into())
}

fn fill<C: Keyed>(vm: &mut Vm, collection: Gc<Instance<C>>, source: Value) -> JsResult<()> {
    let takes_pairs = C::Item::HAS_VALUES;
    let (name, own): (_, NativeFn) = if takes_pairs { (vm.names.set, set::<C>) } else { (vm.names.add, add::<C>) };
    let is_pristine = vm.peek(collection.object(), name).is_some_and(|adder| is_native(adder, own));
    let adder = vm.get(collection.object(), name)?;
    vm.expect_callable(adder)?;
    if is_pristine
        && !C::IS_WEAK
        && let Some(table) = iterate::plainly_iterable::<C::Item>(vm, source)
    {
        // No script has seen the new collection, so it has no entries or cursors to lose.
        *collection.edit(vm).table_mut() = duplicate(vm, &table)?;
        return Ok(());
    }
    /// Any more room might be wasted on elements that repeat.
    const MAX_EXPECTED: usize = 64;
    if let Some(elements) = source.as_array().filter(|_| is_pristine) {
        *collection.edit(vm).table_mut() = Table::with_capacity(vm, elements.len().min(MAX_EXPECTED) as u32);
    }
    vm.iterate(source)?.for_each(vm, |vm, element| {
        let pair = if takes_pairs { read_pair(vm, element)? } else { [element; 2] };
        if is_pristine {
            let probe = new_key::<C>(vm, pair[0])?;
            put(vm, collection, probe, C::Item::of(pair[1]))
        } else {
            vm.call(adder, collection, &pair[..1 + usize::from(takes_pairs)]).map(drop)
        }
    })
}

fn read_pair(vm: &mut Vm, entry: Value) -> JsResult<[Value; 2]> {
    let pair = entry
        .as_object()
        .ok_or_else(|| vm.type_error(format!("Iterator value {} is not an entry object", vm.describe(entry))))?;
    Ok([vm.get_index(pair, 0)?, vm.get_index(pair, 1)?])
}

pub(crate) fn has<C: Keyed>(vm: &mut Vm, args: &Args) -> JsResult {
    let (collection, probe) = (receiver::<C>(vm, args, "has")?, vm.probe(args.get(0))?);
    Ok(collection.table().get(probe).is_some().into())
}

pub(crate) fn get<C: Keyed<Item = Value>>(vm: &mut Vm, args: &Args) -> JsResult {
    let (map, probe) = (receiver::<C>(vm, args, "get")?, vm.probe(args.get(0))?);
    Ok(map.table().get(probe).unwrap_or_default())
}

pub(crate) fn set<C: Keyed>(vm: &mut Vm, args: &Args) -> JsResult {
    insert::<C>(vm, args, "set")
}

pub(crate) fn add<C: Keyed>(vm: &mut Vm, args: &Args) -> JsResult {
    insert::<C>(vm, args, "add")
}

#[inline(always)]
fn insert<C: Keyed>(vm: &mut Vm, args: &Args, method: &str) -> JsResult {
    let (collection, probe) = (receiver::<C>(vm, args, method)?, new_key::<C>(vm, args.get(0))?);
    put(vm, collection, probe, C::Item::of(args.get(1))).map(|()| args.this())
}

pub(crate) fn delete<C: Keyed>(vm: &mut Vm, args: &Args) -> JsResult {
    let (collection, probe) = (receiver::<C>(vm, args, "delete")?, vm.probe(args.get(0))?);
    Ok(collection.edit(vm).table_mut().remove(vm, probe).into())
}

pub(crate) fn get_or_insert<C: Keyed<Item = Value>>(vm: &mut Vm, args: &Args) -> JsResult {
    let (map, probe) = (receiver::<C>(vm, args, "getOrInsert")?, new_key::<C>(vm, args.get(0))?);
    map.table().get(probe).map_or_else(|| put(vm, map, probe, args.get(1)).map(|()| args.get(1)), Ok)
}

pub(crate) fn get_or_insert_computed<C: Keyed<Item = Value>>(vm: &mut Vm, args: &Args) -> JsResult {
    let (map, probe) = (receiver::<C>(vm, args, "getOrInsertComputed")?, new_key::<C>(vm, args.get(0))?);
    let compute = vm.expect_callable(args.get(1))?;
    if let Some(value) = map.table().get(probe) {
        return Ok(value);
    }
    let value = vm.call(compute, Value::UNDEFINED, &[probe.key()])?;
    put(vm, map, probe, value).map(|()| value)
}
