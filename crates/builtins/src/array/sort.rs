//! Sorting arrays.

use surmise_runtime::*;

use super::like::ArrayLike;
use crate::merge_sort::merge_sort;

pub(super) fn sort(vm: &mut Vm, args: &Args) -> JsResult {
    let comparator = comparator(vm, args.get(0))?;
    let this = ArrayLike::of(vm, args.this())?;
    let values = sorted(vm, this, comparator, Holes::Dropped)?;
    match this.dense(vm) {
        Some(dense) => {
            values.iter().enumerate().for_each(|(index, &value)| dense.set(vm, index, value));
            dense.edit(vm)[values.len()..].fill(Value::HOLE);
        }
        None => {
            this.put_all(vm, 0, &values)?;
            this.delete_range(vm, values.len() as u64..this.length, false)?;
        }
    }
    Ok(this.object.into())
}

pub(super) fn to_sorted(vm: &mut Vm, args: &Args) -> JsResult {
    let comparator = comparator(vm, args.get(0))?;
    let this = ArrayLike::of(vm, args.this())?;
    vm.array_length(this.length.into())?;
    let values = sorted(vm, this, comparator, Holes::Undefined)?;
    Ok(vm.new_array(&values).into())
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

fn sorted(vm: &mut Vm, this: ArrayLike, comparator: Option<Gc<Object>>, holes: Holes) -> JsResult<List> {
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
    match comparator {
        _ if values.len() < 2 => {}
        Some(comparator) => values = sort_with(vm, values, comparator)?,
        None if values.iter().all(|value| value.is_int()) => {
            sort_by_key(vm, &mut values, |_, _, value| decimal_order(value.as_int().unwrap_or_default()))?;
        }
        None => sort_as_strings(vm, &mut values)?,
    }
    vm.reserve(undefined * size_of::<Value>())?;
    (0..undefined).for_each(|_| values.push(vm, Value::UNDEFINED));
    Ok(values)
}

/// Sorts by a script's comparison function.
pub(crate) fn sort_with(vm: &mut Vm, mut values: List, comparator: Gc<Object>) -> JsResult<List> {
    vm.reserve(2 * size_of_val::<[Value]>(&values))?;
    // The list is left alone meanwhile, so it keeps alive everything in the copy.
    let mut order = values.to_vec();
    merge_sort(&mut order, |a, b| {
        vm.poll()?;
        let result = vm.call_inline(comparator.into(), Value::UNDEFINED, [a, b])?;
        result.as_int().map_or_else(|| Ok(vm.to_number(result)? < 0.0), |order| Ok(order < 0))
    })?;
    values.edit(vm).copy_from_slice(&order);
    Ok(values)
}

fn sort_as_strings(vm: &mut Vm, values: &mut List) -> JsResult<()> {
    let mut strings = List::with_capacity(vm, values.len());
    for &value in values.iter() {
        let string = vm.to_string(value)?;
        string.units(vm);
        strings.push(vm, string);
        vm.poll()?;
    }
    let result = sort_by_key(vm, values, |vm, index, _| {
        let units = strings[index].units(vm);
        (leading_units(units), units)
    });
    // The keys point into the strings.
    std::hint::black_box(&strings);
    result
}

fn sort_by_key<K: Ord + Copy>(
    vm: &mut Vm,
    values: &mut List,
    key: impl Fn(&mut Vm, usize, Value) -> K,
) -> JsResult<()> {
    vm.reserve(2 * values.len() * size_of::<(K, Value)>())?;
    let mut order: Vec<_> = values.iter().enumerate().map(|(index, &value)| (key(vm, index, value), value)).collect();
    merge_sort(&mut order, |a, b| vm.poll().map(|()| a.0 < b.0))?;
    values.edit(vm).iter_mut().zip(order).for_each(|(slot, (_, value))| *slot = value);
    Ok(())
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
