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
            span.copy_bytes_from(vm, copy)?;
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
    values
        .iter()
        .enumerate()
        .try_for_each(|(index, &value)| vm.poll().and_then(|()| set_element(vm, array, index, value)))
}

fn sort_numerically(vm: &mut Vm, span: Span) -> JsResult<()> {
    vm.pass(|watch| {
        with_lanes!(span, |lanes| match Encoding::of(span.scalar()) {
            Encoding::Unsigned => sort_lanes(watch, lanes, |lane| lane, |key| key),
            Encoding::Signed => sort_lanes(watch, lanes, flip_sign, flip_sign),
            Encoding::Float { infinity } => sort_lanes(watch, lanes, |lane| float_key(lane, infinity), float_of_key),
        })
    })
}

fn flip_sign<T: Lane>(lane: T) -> T {
    lane ^ T::SIGN
}

/// Orders as an unsigned integer, with -0 before 0 and NaN last.
fn float_key<T: Lane>(lane: T, infinity: Element) -> T {
    let is_negative = lane >= T::SIGN && lane & !T::SIGN <= T::of(infinity);
    if is_negative { !lane } else { lane | T::SIGN }
}

fn float_of_key<T: Lane>(key: T) -> T {
    if key >= T::SIGN { key ^ T::SIGN } else { !key }
}

fn sort_lanes<T: Lane>(
    watch: &Watch,
    mut lanes: &mut [T],
    to_key: impl Fn(T) -> T,
    from_key: impl Fn(T) -> T,
) -> Result<(), Abandoned> {
    let values = T::max_value().to_u16().map(|max| usize::from(max) + 1);
    let Some(values) = values.filter(|&values| lanes.len() > values / 2) else {
        return watch.sort(lanes, &to_key, &|run| {
            run.iter_mut().for_each(|lane| *lane = to_key(*lane));
            run.sort_unstable();
            run.iter_mut().for_each(|key| *key = from_key(*key));
        });
    };
    let mut counts = vec![0; values];
    watch.edit(lanes, |piece| {
        piece.iter().filter_map(|&lane| to_key(lane).to_usize()).for_each(|key| counts[key] += 1)
    })?;
    for (key, count) in (0..values).filter_map(T::from).zip(counts) {
        let (run, rest) = lanes.split_at_mut(count);
        watch.edit(run, |piece| piece.fill(from_key(key)))?;
        lanes = rest;
        if count > 0 {
            watch.check()?;
        }
    }
    Ok(())
}
