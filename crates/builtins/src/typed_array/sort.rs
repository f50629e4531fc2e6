//! Sorting.

use surmise_runtime::exotic::typed_array::set_element;
use surmise_runtime::*;

use super::copy::duplicate;
use super::create::Blueprint;
use super::lanes::{Encoding, Lane, with_lanes};
use super::{TypedArray, next_element, validate};
use crate::array::{comparator, sort_with};

pub(super) const METHODS: &[Member] = &[Member::method("sort", 1, sort), Member::method("toSorted", 1, to_sorted)];

fn sort(vm: &mut Vm, args: &Args) -> JsResult {
    let comparator = comparator(vm, args.get(0))?;
    let (array, span) = validate(vm, args.this())?;
    sort_array(vm, array, span, comparator)
}

fn to_sorted(vm: &mut Vm, args: &Args) -> JsResult {
    let comparator = comparator(vm, args.get(0))?;
    let (array, span) = validate(vm, args.this())?;
    let (copy, span) = Blueprint::standard(vm, array.scalar).copy_of(vm, span)?;
    sort_array(vm, copy, span, comparator)
}

fn sort_array(vm: &mut Vm, array: TypedArray, span: Span, comparator: Option<Gc<Object>>) -> JsResult {
    match comparator {
        Some(comparator) => sort_by(vm, array, span.len(), comparator)?,
        // The library's sort may panic if another thread writes meanwhile.
        None if array.buffer.shared.is_some() => {
            let copy = duplicate(vm, span)?;
            sort_numerically(vm, copy)?;
            span.copy_bytes_from(copy);
        }
        None => sort_numerically(vm, span)?,
    }
    Ok(array.into())
}

fn sort_by(vm: &mut Vm, array: TypedArray, length: usize, comparator: Gc<Object>) -> JsResult<()> {
    vm.reserve(length.saturating_mul(size_of::<Value>()))?;
    let mut values = List::with_capacity(vm, length);
    for index in 0..length {
        let value = next_element(vm, array, index)?;
        values.push(vm, value);
    }
    let values = sort_with(vm, values, comparator)?;
    values.iter().enumerate().try_for_each(|(index, &value)| set_element(vm, array, index, value))
}

fn sort_numerically(vm: &mut Vm, span: Span) -> JsResult<()> {
    let encoding = Encoding::of(span.scalar());
    with_lanes!(span, |lanes| {
        to_keys(lanes, encoding);
        let result = sort_keys(vm, lanes);
        from_keys(lanes, encoding);
        result
    })
}

/// Rewrites elements so that they order as unsigned integers, with -0 before 0 and NaN last.
fn to_keys<T: Lane>(lanes: &mut [T], encoding: Encoding) {
    match encoding {
        Encoding::Unsigned => {}
        Encoding::Signed => lanes.iter_mut().for_each(|lane| *lane = *lane ^ T::SIGN),
        Encoding::Float { infinity } => lanes.iter_mut().for_each(|lane| {
            let is_negative = *lane >= T::SIGN && *lane & !T::SIGN <= T::of(infinity);
            *lane = if is_negative { !*lane } else { *lane | T::SIGN };
        }),
    }
}

fn from_keys<T: Lane>(lanes: &mut [T], encoding: Encoding) {
    match encoding {
        Encoding::Unsigned | Encoding::Signed => to_keys(lanes, encoding),
        Encoding::Float { .. } => {
            lanes.iter_mut().for_each(|lane| *lane = if *lane >= T::SIGN { *lane ^ T::SIGN } else { !*lane });
        }
    }
}

fn sort_keys<T: Lane>(vm: &mut Vm, keys: &mut [T]) -> JsResult<()> {
    /// The library's sort cannot be interrupted, so it gets no more than this at once.
    const LONGEST_RUN: usize = 1 << 19;
    vm.poll()?;
    if let Some(values) =
        T::max_value().to_u16().map(|max| usize::from(max) + 1).filter(|&values| keys.len() > values / 2)
    {
        sort_by_counting(keys, values);
    } else if keys.len() <= LONGEST_RUN {
        keys.sort_unstable();
    } else if !keys.is_sorted() {
        let (low, _, high) = keys.select_nth_unstable(keys.len() / 2);
        sort_keys(vm, low)?;
        sort_keys(vm, high)?;
    }
    Ok(())
}

fn sort_by_counting<T: Lane>(mut keys: &mut [T], values: usize) {
    let mut counts = vec![0; values];
    keys.iter().filter_map(T::to_usize).for_each(|key| counts[key] += 1);
    for (key, count) in (0..values).filter_map(T::from).zip(counts) {
        let (run, rest) = keys.split_at_mut(count);
        run.fill(key);
        keys = rest;
    }
}
