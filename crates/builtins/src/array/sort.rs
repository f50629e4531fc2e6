//! Sorting arrays. With a comparison function, the sorting itself is in `scripted.js`.

use surmise_runtime::*;

use super::like::ArrayLike;
use crate::merge_sort::{Judge, merge_sort};

/// `(array-like)`: `sort` without a comparison function.
pub(crate) fn sort_as_text(vm: &mut Vm, args: &Args) -> JsResult {
    let this = ArrayLike::of(vm, args.get(0))?;
    let (mut values, undefined) = gather(vm, this, Holes::Dropped)?;
    if vm.pass(|watch| watch.all(&values, |piece| piece.iter().all(|value| value.is_int())))? {
        sort_by_key(
            vm,
            &mut values,
            |_, value| decimal_order(value.as_int().unwrap_or_default()),
            |_, a, b| Ok(a < b),
        )?;
    } else if values.len() > 1 {
        sort_as_strings(vm, &mut values)?;
    }
    pad(vm, &mut values, undefined)?;
    put_back(vm, this, &values)
}

/// `(object, length)`: a new array of the elements to be sorted, with no holes and each `undefined` at the end.
pub(crate) fn sortable(vm: &mut Vm, args: &Args) -> JsResult {
    let this = array_like(vm, args)?;
    gather_array(vm, this, Holes::Dropped)
}

/// `(object, length, sorted)`
pub(crate) fn put_sorted(vm: &mut Vm, args: &Args) -> JsResult {
    let (this, sorted) = (array_like(vm, args)?, vm.to_object(args.get(2))?);
    put_back(vm, this, sorted.dense_elements())
}

/// `(array-like, comparator)`: what `toSorted` goes on to sort.
pub(crate) fn copy_to_sort(vm: &mut Vm, args: &Args) -> JsResult {
    comparator(vm, args.get(1))?;
    let this = ArrayLike::of(vm, args.get(0))?;
    vm.array_length(this.length.into())?;
    gather_array(vm, this, Holes::Undefined)
}

fn array_like(vm: &mut Vm, args: &Args) -> JsResult<ArrayLike> {
    Ok(ArrayLike { object: vm.to_object(args.get(0))?, length: vm.to_length(args.get(1))? })
}

fn put_back(vm: &mut Vm, this: ArrayLike, values: &[Value]) -> JsResult {
    match this.dense(vm) {
        Some(dense) => {
            for (index, &value) in values.iter().enumerate() {
                vm.pass(|watch| watch.check_at(index))?;
                dense.set(vm, index, value);
            }
            let rest = &mut dense.edit(vm)[values.len()..];
            vm.pass(|watch| watch.edit(rest, |piece| piece.fill(Value::HOLE)))?;
        }
        None => {
            this.put_all(vm, 0, values)?;
            this.delete_range(vm, values.len() as u64..this.length, false)?;
        }
    }
    Ok(this.object.into())
}

/// Checks the argument of a sorting method.
pub(crate) fn comparator(vm: &mut Vm, value: Value) -> JsResult<Option<Gc<Object>>> {
    if value.is_undefined() || value.is_callable() {
        Ok(value.as_object())
    } else {
        Err(vm.type_error("The comparison function must be either a function or undefined"))
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Holes {
    Dropped,
    Undefined,
}

fn gather_array(vm: &mut Vm, this: ArrayLike, holes: Holes) -> JsResult {
    let are_defined = |piece: &[Value]| piece.iter().all(|value| !value.is_hole() && !value.is_undefined());
    if let Some(dense) = this.dense(vm)
        && vm.pass(|watch| watch.all(dense.elements(), are_defined))?
    {
        return dense.slice(vm, 0..dense.len()).map(Value::from);
    }
    let (mut values, undefined) = gather(vm, this, holes)?;
    pad(vm, &mut values, undefined)?;
    vm.new_long_array(&values).map(Value::from)
}

/// The elements that are not `undefined`, and the number of those that are.
fn gather(vm: &mut Vm, this: ArrayLike, holes: Holes) -> JsResult<(List, usize)> {
    let elements = this.object.dense_elements();
    let expected = elements.len();
    vm.reserve(size_of_val(elements))?;
    let (mut values, mut undefined) = (List::with_capacity(vm, expected), 0);
    let (mut walk, mut all) = (this.walk(0..this.length), 0..this.length);
    while let Some(index) = if holes == Holes::Dropped { walk.next(vm) } else { all.next() } {
        let value = if holes == Holes::Dropped { this.get_present(vm, index)? } else { Some(this.get(vm, index)?) };
        match value {
            Some(_) if values.len() + undefined == Array::MAX_DENSE => {
                return Err(vm.range_error("Invalid array length"));
            }
            Some(Value::UNDEFINED) => undefined += 1,
            Some(value) => values.push(vm, value),
            None => {}
        }
    }
    Ok((values, undefined))
}

fn pad(vm: &mut Vm, values: &mut List, undefined: usize) -> JsResult<()> {
    vm.reserve(undefined * size_of::<Value>())?;
    for turn in 0..undefined {
        vm.pass(|watch| watch.check_at(turn))?;
        values.push(vm, Value::UNDEFINED);
    }
    Ok(())
}

/// Compares with `less`, and lets the script be stopped at every step.
struct Polling<'a, F> {
    vm: &'a mut Vm,
    less: F,
}

impl<T: Copy, F: Fn(&mut Vm, T, T) -> JsResult<bool>> Judge<T> for Polling<'_, F> {
    type Error = Thrown;

    #[inline(always)]
    fn less(&mut self, a: T, b: T) -> JsResult<bool> {
        self.vm.poll()?;
        (self.less)(self.vm, a, b)
    }

    fn copy(&mut self, to: &mut [T], from: &[T]) -> JsResult<()> {
        self.vm.pass(|watch| watch.copy(to, from))
    }

    fn reverse(&mut self, items: &mut [T]) -> JsResult<()> {
        self.vm.pass(|watch| watch.reverse(items))
    }
}

/// Sorts by a script's comparison function.
pub(crate) fn sort_with(vm: &mut Vm, mut values: List, comparator: Gc<Object>) -> JsResult<List> {
    let (array, builtins, name) =
        (vm.new_long_array(&values)?, vm.standard(Standard::ScriptedBuiltins), vm.key("sort"));
    let sort = vm.get(builtins, name)?;
    vm.call(sort, array, &[comparator.into()])?;
    let slots = values.edit(vm);
    vm.pass(|watch| watch.copy(slots, array.object().dense_elements())).map(|()| values)
}

fn sort_as_strings(vm: &mut Vm, values: &mut List) -> JsResult<()> {
    let mut strings = List::with_capacity(vm, values.len());
    for &value in values.iter() {
        let string = vm.to_string(value)?;
        string.read(vm)?;
        strings.push(vm, string);
        vm.poll()?;
    }
    let flat = |string: Gc<Str>| string.flat_units().expect("it was read above");
    let less = |vm: &mut Vm, a: (u64, Gc<Str>), b: (u64, Gc<Str>)| {
        Ok(a.0 < b.0 || (a.0 == b.0 && vm.pass(|watch| watch.order_text(flat(a.1), flat(b.1)))?.is_lt()))
    };
    let result = sort_by_key(vm, values, |index, _| (leading_units(flat(strings[index])), strings[index]), less);
    // Nothing else keeps the keys' strings alive.
    std::hint::black_box(&strings);
    result
}

/// The list is left alone until the end, so it keeps alive everything in the copies.
fn sort_by_key<K: Copy>(
    vm: &mut Vm,
    values: &mut List,
    key: impl Fn(usize, Value) -> K,
    less: impl Fn(&mut Vm, K, K) -> JsResult<bool>,
) -> JsResult<()> {
    let len = values.len();
    vm.reserve(2 * len * size_of::<(K, Value)>())?;
    let items = vm.watched(|store| store.scratch(len, |index| (key(index, values[index]), values[index])))?;
    let scratch = vm.watched(|store| store.scratch(len, |index| items[index]))?;
    let less = |vm: &mut Vm, a: (K, Value), b: (K, Value)| less(vm, a.0, b.0);
    merge_sort(items, scratch, &mut Polling { vm, less })?;
    let slots = values.edit(vm);
    vm.pass(|watch| watch.in_pieces(len, |piece| piece.for_each(|index| slots[index] = items[index].1)))
}

/// The start of a string as one number, which settles most comparisons without a visit to the text.
fn leading_units(units: Units<'_>) -> u64 {
    (0..4).fold(0, |leading, index| leading << 16 | u64::from(units.get(index).unwrap_or(0)))
}

/// A number that orders integers as their decimal text does: by sign, by digits from the left, then by length.
fn decimal_order(int: i32) -> u64 {
    let magnitude = u64::from(int.unsigned_abs());
    let digits = magnitude.checked_ilog10().unwrap_or(0) + 1;
    u64::from(int >= 0) << 63 | (magnitude * 10u64.pow(10 - digits)) << 4 | u64::from(digits)
}
