//! Finding an element.

use std::ops::Range;

use surmise_runtime::*;

use super::dense::Dense;
use super::like::ArrayLike;

pub(super) const INDEX_OF: Shortcut = Shortcut::new(index_in_short, Types::NUMBER).often_declining();
pub(super) const INCLUDES: Shortcut = Shortcut::new(is_in_short, Types::BOOLEAN).often_declining();

/// Searches a short array from its start, for a value that equals itself and that no hole could stand for.
#[inline(always)]
fn search_short(vm: &mut Vm, this: Value, wanted: Value, start: Value) -> Option<Option<usize>> {
    const SHORT: usize = 64;
    let dense = Dense::for_reading(vm, this).filter(|dense| dense.len() <= SHORT && start.is_undefined())?;
    let mut elements = dense.elements().iter();
    if let Some(text) = wanted.as_string() {
        let units = text.flat_units().filter(|units| units.len() <= SHORT)?;
        for (index, &element) in elements.enumerate() {
            let Some(other) = element.present().and_then(Value::as_string) else { continue };
            if other.len() == units.len() && other.units(vm).get(0) == units.get(0) && other.equals(vm, text) {
                return Some(Some(index));
            }
        }
        return Some(None);
    }
    if wanted.is_object() || (wanted.is_int() && dense.kind() == Indexing::Int32) {
        return Some(elements.position(|&other| other == wanted));
    }
    let number = wanted.as_number().filter(|number| !number.is_nan())?;
    Some(elements.position(|other| other.as_number() == Some(number)))
}

extern "C" fn index_in_short(vm: &mut Vm, this: Value, wanted: Value, start: Value) -> Value {
    search_short(vm, this, wanted, start).map_or(Value::HOLE, |found| Value::int(found.map_or(-1, |at| at as i32)))
}

extern "C" fn is_in_short(vm: &mut Vm, this: Value, wanted: Value, start: Value) -> Value {
    search_short(vm, this, wanted, start).map_or(Value::HOLE, |found| found.is_some().into())
}

pub(super) fn at(vm: &mut Vm, args: &Args) -> JsResult {
    let this = ArrayLike::of(vm, args.this())?;
    this.index(vm, args.get(0))?.map_or(Ok(Value::UNDEFINED), |index| this.get(vm, index))
}

pub(super) fn includes(vm: &mut Vm, args: &Args) -> JsResult {
    let (this, wanted) = (ArrayLike::of(vm, args.this())?, args.get(0));
    let start = first_position(vm, this, args.get(1))?;
    if let Some(dense) = this.readable(vm) {
        let elements = &dense.elements()[start as usize..];
        return Ok(Value::bool(if wanted.is_undefined() {
            scan::<false>(vm, elements, |value| value.or_undefined() == wanted)?.is_some()
        } else if wanted.as_number().is_some_and(f64::is_nan) {
            scan::<false>(vm, elements, |value| value.as_number().is_some_and(f64::is_nan))?.is_some()
        } else {
            find::<false>(vm, dense.kind(), elements, wanted)?.is_some()
        }));
    }
    let (mut walk, mut expected) = (this.walk(start..this.length), start);
    while let Some(index) = walk.next(vm) {
        // A hole that was passed over reads as `undefined`.
        if index > expected && wanted.is_undefined() {
            return Ok(Value::TRUE);
        }
        expected = index + 1;
        let value = this.get(vm, index)?;
        if vm.watched_same_value_zero(value, wanted)? {
            return Ok(Value::TRUE);
        }
    }
    Ok(Value::bool(expected < this.length && wanted.is_undefined()))
}

pub(super) fn index_of(vm: &mut Vm, args: &Args) -> JsResult {
    let (this, wanted) = (ArrayLike::of(vm, args.this())?, args.get(0));
    let start = first_position(vm, this, args.get(1))?;
    let Some(dense) = this.readable(vm) else { return find_generically::<false>(vm, this, start..this.length, wanted) };
    let found = find::<false>(vm, dense.kind(), &dense.elements()[start as usize..], wanted)?;
    Ok(found.map_or(Value::int(-1), |offset| (start as usize + offset).into()))
}

pub(super) fn last_index_of(vm: &mut Vm, args: &Args) -> JsResult {
    let (this, wanted) = (ArrayLike::of(vm, args.this())?, args.get(0));
    let mut end = this.length;
    if end > 0 && args.len() > 1 {
        let last = vm.to_integer(args.get(1))?;
        end = end.min((if last < 0.0 { last + end as f64 } else { last } + 1.0) as u64);
    }
    let Some(dense) = this.readable(vm) else { return find_generically::<true>(vm, this, 0..end, wanted) };
    let found = find::<true>(vm, dense.kind(), &dense.elements()[..end as usize], wanted)?;
    Ok(found.map_or(Value::int(-1), Value::from))
}

#[inline(always)]
fn first_position(vm: &mut Vm, this: ArrayLike, position: Value) -> JsResult<u64> {
    if this.length == 0 { Ok(0) } else { vm.to_relative_index(position, this.length, 0) }
}

fn find_generically<const LAST: bool>(vm: &mut Vm, this: ArrayLike, range: Range<u64>, wanted: Value) -> JsResult {
    let mut walk = this.walk(range);
    while let Some(index) = walk.step(vm, LAST) {
        if this.get_present(vm, index)?.map_or(Ok(false), |value| vm.watched_equal(value, wanted))? {
            return Ok(index.into());
        }
    }
    Ok(Value::int(-1))
}

/// Where an element is strictly equal to `wanted`, by the cheapest test that is exact for its type.
#[inline(always)]
fn find<const LAST: bool>(vm: &mut Vm, kind: Indexing, elements: &[Value], wanted: Value) -> JsResult<Option<usize>> {
    if let Some(number) = wanted.as_number() {
        // Adding zero turns -0 into 0.
        let (narrowest, double) = (Value::number(number + 0.0), Value::double(number));
        let negated = if number == 0.0 { Value::double(-number) } else { double };
        return if number.is_nan() {
            Ok(None)
        } else if kind == Indexing::Int32 {
            scan::<LAST>(vm, elements, |value| value == narrowest)
        } else if kind == Indexing::Double && number != 0.0 {
            scan::<LAST>(vm, elements, |value| value == double)
        } else {
            scan::<LAST>(vm, elements, |value| (value == narrowest) | (value == double) | (value == negated))
        };
    }
    if kind != Indexing::Any {
        return Ok(None);
    }
    if !wanted.is_string() && wanted.as_bigint().is_none() {
        return scan::<LAST>(vm, elements, |value| value == wanted);
    }
    for step in 0..elements.len() {
        let index = if LAST { elements.len() - 1 - step } else { step };
        vm.pass(|watch| watch.check_at(step))?;
        let value = elements[index];
        if value.is_hole() {
            continue;
        }
        let is_equal = match value.as_string().zip(wanted.as_string()) {
            Some((string, wanted)) if string.len() != wanted.len() => continue,
            Some((string, wanted)) => vm.watched(|store| string.watched_equals(store, wanted))?,
            None => vm.strictly_equal(value, wanted),
        };
        if is_equal {
            return Ok(Some(index));
        }
        vm.poll()?;
    }
    Ok(None)
}

#[inline(always)]
fn scan<const LAST: bool>(vm: &mut Vm, elements: &[Value], matches: impl Fn(Value) -> bool) -> JsResult<Option<usize>> {
    let end = if LAST { End::Last } else { End::First };
    vm.pass(|watch| watch.search(elements, end, |piece| scan_piece::<LAST>(piece, &matches)))
}

/// Skips whole blocks without branching, which the compiler turns into vector code.
#[inline(always)]
fn scan_piece<const LAST: bool>(elements: &[Value], matches: impl Fn(Value) -> bool) -> Option<usize> {
    const BLOCK: usize = 8;
    let misses = |block: &&[Value; BLOCK]| !block.iter().fold(false, |any, &value| any | matches(value));
    if LAST {
        let skipped = elements.as_rchunks().1.iter().rev().take_while(misses).count() * BLOCK;
        elements[..elements.len() - skipped].iter().rposition(|&value| matches(value))
    } else {
        let skipped = elements.as_chunks().0.iter().take_while(misses).count() * BLOCK;
        elements[skipped..].iter().position(|&value| matches(value)).map(|offset| skipped + offset)
    }
}
