//! Walking a map or a set, which may change on the way.

use surmise_runtime::*;

use super::Flavor;
use super::keyed::{is_native, receiver};

/// The payload of an iterator over a `Map` (where `V` is [`Value`]) or a `Set` (where it is `()`).
#[derive(Clone, Copy)]
pub struct CollectionIterator<V> {
    /// `None` once it has finished.
    source: Option<Gc<Instance<Table<V>>>>,
    cursor: Cursor,
    /// What a script gets of each entry.
    pub yields: Yields,
}

impl<V> Trace for CollectionIterator<V> {
    fn trace(&self, visitor: &mut Visitor) {
        self.source.trace(visitor);
    }
}

/// Gives keys with their values. A set's key is also its value. Walking a copy leaves the original where it is.
impl<V: Item> Iterator for CollectionIterator<V> {
    type Item = (Value, Value);

    #[inline]
    fn next(&mut self) -> Option<(Value, Value)> {
        let entry = self.source?.advance(&mut self.cursor);
        if entry.is_none() {
            self.source = None;
        }
        entry.map(|(key, item)| (key, item.value().copied().unwrap_or(key)))
    }
}

impl<V> CollectionIterator<V> {
    /// Starts before the first entry.
    pub fn new(source: Gc<Instance<Table<V>>>, yields: Yields) -> Self {
        CollectionIterator { source: Some(source), cursor: Cursor::default(), yields }
    }
}

pub(super) fn start<V: Flavor>(vm: &mut Vm, args: &Args, yields: Yields, method: &str) -> JsResult {
    let (source, prototype) = (receiver::<Table<V>>(vm, args, method)?, vm.standard(V::ITERATOR_PROTOTYPE));
    Ok(vm.new_instance(prototype, CollectionIterator::new(source, yields)).into())
}

pub(super) fn entries<V: Flavor>(vm: &mut Vm, args: &Args) -> JsResult {
    start::<V>(vm, args, Yields::Entries, "entries")
}

pub(super) fn values<V: Flavor>(vm: &mut Vm, args: &Args) -> JsResult {
    start::<V>(vm, args, Yields::Values, "values")
}

pub(super) fn step<V: Flavor>(vm: &mut Vm, iterator: Value) -> JsResult<Option<Value>> {
    vm.expect_instance::<CollectionIterator<V>>(iterator, "next")?;
    Ok(quick_step::<V>(vm, iterator, false).value(vm))
}

#[inline(always)]
pub(super) fn quick_step<V: Flavor>(_: &mut Store, iterator: Value, only_pairs: bool) -> QuickStep {
    match iterator.as_instance::<CollectionIterator<V>>() {
        Some(iterator) if !only_pairs || iterator.yields == Yields::Entries => iterator
            .edit_untraced()
            .next()
            .map_or(QuickStep::Done, |(key, value)| QuickStep::of(iterator.yields, key, value)),
        _ => QuickStep::Declined,
    }
}

pub(super) fn drain<V: Flavor>(vm: &mut Vm, iterator: Value, array: Gc<Array>) {
    let Some(iterator) = iterator.as_instance::<CollectionIterator<V>>() else { return };
    let Some(count) = iterator.source.map(|source| source.len()).filter(|&count| count <= Watch::PIECE) else { return };
    array.object().reserve_elements(vm, array.len() + count);
    let mut rest = **iterator;
    for (key, value) in &mut rest {
        let item = QuickStep::of(iterator.yields, key, value).value(vm);
        array.push(vm, item.unwrap_or_default());
    }
    *iterator.edit_untraced() = rest;
}

/// The value as a map or a set, if iterating over it would give just its entries and run no JavaScript.
pub(super) fn plainly_iterable<V: Flavor>(vm: &mut Vm, value: Value) -> Option<Gc<Instance<Table<V>>>> {
    let source = value.as_instance::<Table<V>>()?;
    let method = vm.peek(source.object(), vm.symbols.iterator)?;
    let own: NativeFn = if V::HAS_VALUES { entries::<V> } else { values::<V> };
    let prototype = vm.standard(V::ITERATOR_PROTOTYPE);
    let next = Native::of(vm.peek(prototype, vm.names.next)?)?.builtin.step?;
    let is_plain = is_native(method, own) && std::ptr::fn_addr_eq(next, step::<V> as StepFn);
    (is_plain && Native::of(method)?.realm == vm.realm).then_some(source)
}

pub(super) fn for_each<V: Flavor>(vm: &mut Vm, args: &Args) -> JsResult {
    let (source, callback) = (receiver::<Table<V>>(vm, args, "forEach")?, vm.expect_callable(args.get(0))?);
    for (key, value) in CollectionIterator::new(source, Yields::Entries) {
        vm.poll()?;
        vm.call_inline(callback.into(), args.get(1), [value, key, args.this()])?;
    }
    Ok(Value::UNDEFINED)
}
