//! The methods that make a new array.

use surmise_runtime::*;

use super::create::{Species, tabulate};
use super::dense::Dense;
use super::like::{ArrayLike, checked_length, define, narrow, set_length};

pub(super) fn slice(vm: &mut Vm, args: &Args) -> JsResult {
    let this = ArrayLike::of(vm, args.this())?;
    let range = this.range(vm, args.get(0), args.get(1))?;
    extract(vm, this, range)
}

/// The elements in `range`, in an array of the source's species.
#[inline]
pub(super) fn extract(vm: &mut Vm, source: ArrayLike, range: std::ops::Range<u64>) -> JsResult {
    let species = Species::of(vm, source.object)?;
    if species == Species::Plain {
        if let Some(dense) = source.readable(vm) {
            return dense.slice(vm, narrow(&range)).map(Value::from);
        }
        // Above all an `arguments` object.
        if let Some(values) = vm.element_holder(source.object).dense_elements().get(narrow(&range))
            && values.len() <= Vm::MAX_ARGUMENTS
            && !values.contains(&Value::HOLE)
        {
            return Ok(vm.new_array(values).into());
        }
    }
    let length = range.end - range.start;
    let result = species.create(vm, length)?;
    source.copy_to(vm, range, result, 0)?;
    set_length(vm, result, length)?;
    Ok(result.into())
}

pub(super) fn concat(vm: &mut Vm, args: &Args) -> JsResult {
    let this = vm.to_object(args.this())?;
    let species = Species::of(vm, this)?;
    let parts = std::iter::once(this.into()).chain(args.all().iter().copied());
    if species == Species::Plain
        && let Some((kind, length)) = measure_dense(vm, parts.clone())
    {
        let (result, mut next) = (Dense::new(vm, kind, length)?, 0);
        for part in parts {
            let dense = Dense::for_reading(vm, part);
            match dense {
                Some(dense) => result.copy_from(vm, next, dense)?,
                None => result.set(vm, next, part),
            }
            next += dense.map_or(1, Dense::len);
            vm.pass(Watch::check)?;
        }
        return Ok(result.into());
    }
    let (result, mut next) = (species.create(vm, 0)?, 0);
    for part in parts {
        let source = if is_spreadable(vm, part)? { Some(ArrayLike::of(vm, part)?) } else { None };
        let end = checked_length(vm, next + source.map_or(1, |source| source.length))?;
        match source {
            Some(source) => source.copy_to(vm, 0..source.length, result, next)?,
            None => define(vm, result, next, part)?,
        }
        next = end;
    }
    set_length(vm, result, next)?;
    Ok(result.into())
}

/// The kind and length of the concatenation, if each part is plainly a dense array or a single element.
fn measure_dense(vm: &mut Vm, parts: impl Iterator<Item = Value>) -> Option<(Indexing, usize)> {
    let (mut kind, mut length) = (Indexing::Int32, 0);
    for part in parts {
        let mut dense = None;
        if let Some(object) = part.as_object() {
            if object.kind().is_exotic() || !vm.peek(object, vm.symbols.is_concat_spreadable)?.is_undefined() {
                return None;
            }
            if object.as_array().is_some() {
                dense = Some(Dense::for_reading(vm, object)?);
            }
        }
        kind = kind.max(dense.map_or(Indexing::for_element(part), Dense::kind));
        length += dense.map_or(1, Dense::len);
    }
    (length <= Array::MAX_DENSE).then_some((kind, length))
}

fn is_spreadable(vm: &mut Vm, value: Value) -> JsResult<bool> {
    let Some(object) = value.as_object() else { return Ok(false) };
    let flag = vm.get(object, vm.symbols.is_concat_spreadable)?;
    if flag.is_undefined() { vm.is_array(value) } else { Ok(flag.is_truthy()) }
}

pub(super) fn flat(vm: &mut Vm, args: &Args) -> JsResult {
    let this = ArrayLike::of(vm, args.this())?;
    let depth = if args.get(0).is_undefined() { 1 } else { vm.to_length(args.get(0))? };
    let result = Species::of(vm, this.object)?.create(vm, 0)?;
    append_elements(vm, result, 0, this, depth)?;
    Ok(result.into())
}

fn append_elements(vm: &mut Vm, target: Gc<Object>, mut count: u64, source: ArrayLike, depth: u64) -> JsResult<u64> {
    vm.check_depth()?;
    let mut walk = source.walk(0..source.length);
    while let Some(index) = walk.next(vm) {
        if let Some(value) = source.get_present(vm, index)? {
            count = append_flattened(vm, target, count, value, depth)?;
        }
    }
    Ok(count)
}

/// Adds `value`, with `depth` levels of arrays opened, to the `count` elements of `target`. Gives the new count.
#[inline]
pub(crate) fn append_flattened(vm: &mut Vm, target: Gc<Object>, count: u64, value: Value, depth: u64) -> JsResult<u64> {
    if depth > 0 && value.is_object() && vm.is_array(value)? {
        let source = ArrayLike::of(vm, value)?;
        return append_elements(vm, target, count, source, depth - 1);
    }
    define(vm, target, count, value)?;
    Ok(count + 1)
}

pub(super) fn to_reversed(vm: &mut Vm, args: &Args) -> JsResult {
    let this = ArrayLike::of(vm, args.this())?;
    if let Some(dense) = this.readable(vm) {
        let copy = dense.copy_without_holes(vm)?;
        copy.reverse(vm)?;
        return Ok(copy.into());
    }
    tabulate(vm, Species::Plain, this.length, |vm, index| this.get(vm, this.length - 1 - index))
}

pub(super) fn to_spliced(vm: &mut Vm, args: &Args) -> JsResult {
    let (this, items) = (ArrayLike::of(vm, args.this())?, args.from(2));
    let (range, length) = this.spliced_range(vm, args)?;
    if let Some(dense) = this.readable(vm).filter(|dense| dense.can_grow(items.len())) {
        let copy = dense.copy_without_holes(vm)?;
        copy.splice(vm, narrow(&range), items)?;
        return Ok(copy.into());
    }
    tabulate(vm, Species::Plain, length, |vm, index| match index.checked_sub(range.start) {
        None => this.get(vm, index),
        Some(offset) if offset < items.len() as u64 => Ok(items[offset as usize]),
        Some(offset) => this.get(vm, range.end + offset - items.len() as u64),
    })
}

pub(super) fn with(vm: &mut Vm, args: &Args) -> JsResult {
    let (this, value) = (ArrayLike::of(vm, args.this())?, args.get(1));
    let replaced = this.index(vm, args.get(0))?;
    let replaced = replaced.ok_or_else(|| vm.range_error(format!("Invalid index : {}", vm.describe(args.get(0)))))?;
    if let Some(dense) = this.readable(vm) {
        let copy = dense.copy_without_holes(vm)?;
        copy.set(vm, replaced as usize, value);
        return Ok(copy.into());
    }
    tabulate(
        vm,
        Species::Plain,
        this.length,
        |vm, index| if index == replaced { Ok(value) } else { this.get(vm, index) },
    )
}
