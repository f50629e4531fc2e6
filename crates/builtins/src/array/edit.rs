//! The methods that change an array in place.

use surmise_runtime::*;

use super::copy::extract;
use super::dense::Dense;
use super::like::{ArrayLike, narrow, set_length};

pub(super) fn push(vm: &mut Vm, args: &Args) -> JsResult {
    if let Some(dense) = Dense::of(vm, args.this()).filter(|dense| dense.can_grow(args.len())) {
        args.all().iter().for_each(|&value| dense.push(vm, value));
        return Ok(dense.len().into());
    }
    let this = ArrayLike::of(vm, args.this())?;
    this.splice(vm, this.length..this.length, args.all())?;
    Ok((this.length + args.len() as u64).into())
}

pub(super) fn unshift(vm: &mut Vm, args: &Args) -> JsResult {
    let this = ArrayLike::of(vm, args.this())?;
    replace(vm, this, 0..0, args.all())?;
    Ok((this.length + args.len() as u64).into())
}

pub(super) fn pop(vm: &mut Vm, args: &Args) -> JsResult {
    if let Some(dense) = Dense::of(vm, args.this())
        && let Some(&last) = dense.elements().last()
    {
        dense.truncate(vm, dense.len() - 1);
        return Ok(last.or_undefined());
    }
    let this = ArrayLike::of(vm, args.this())?;
    take(vm, this, this.length.saturating_sub(1))
}

pub(super) fn shift(vm: &mut Vm, args: &Args) -> JsResult {
    let this = ArrayLike::of(vm, args.this())?;
    take(vm, this, 0)
}

#[inline]
fn take(vm: &mut Vm, this: ArrayLike, index: u64) -> JsResult {
    if this.length == 0 {
        return set_length(vm, this.object, 0).map(|()| Value::UNDEFINED);
    }
    let value = this.get(vm, index)?;
    replace(vm, this, index..index + 1, &[])?;
    Ok(value)
}

#[inline]
fn replace(vm: &mut Vm, this: ArrayLike, range: std::ops::Range<u64>, items: &[Value]) -> JsResult<()> {
    let Some(dense) = this.dense(vm).filter(|dense| dense.can_grow(items.len())) else {
        return this.splice(vm, range, items);
    };
    dense.splice(vm, narrow(&range), items)
}

pub(super) fn splice(vm: &mut Vm, args: &Args) -> JsResult {
    let this = ArrayLike::of(vm, args.this())?;
    let (range, _) = this.spliced_range(vm, args)?;
    let removed = extract(vm, this, range.clone())?;
    replace(vm, this, range, args.from(2))?;
    Ok(removed)
}

pub(super) fn reverse(vm: &mut Vm, args: &Args) -> JsResult {
    let this = ArrayLike::of(vm, args.this())?;
    if let Some(dense) = this.dense(vm) {
        dense.reverse(vm)?;
        return Ok(dense.into());
    }
    let mut rest = 0..this.length / 2;
    loop {
        let below = this.walk(rest.clone()).gap(vm, false);
        let above = this.walk(this.length - rest.end..this.length - rest.start).gap(vm, true);
        let Some(lower) = rest.nth(below.min(above) as usize) else { break };
        let upper = this.length - 1 - lower;
        let (first, last) = (this.get_present(vm, lower)?, this.get_present(vm, upper)?);
        if first.is_some() || last.is_some() {
            this.put(vm, lower, last)?;
            this.put(vm, upper, first)?;
        }
    }
    Ok(this.object.into())
}

pub(super) fn fill(vm: &mut Vm, args: &Args) -> JsResult {
    let (this, value) = (ArrayLike::of(vm, args.this())?, args.get(0));
    let mut range = this.range(vm, args.get(1), args.get(2))?;
    // An array that was too long to be given its room at once turns dense as it fills.
    while let Some(index) = range.next() {
        if let Some(dense) = this.dense(vm) {
            dense.fill(vm, narrow(&(index..range.end)), value)?;
            break;
        }
        this.put(vm, index, Some(value))?;
    }
    Ok(this.object.into())
}

pub(super) fn copy_within(vm: &mut Vm, args: &Args) -> JsResult {
    let this = ArrayLike::of(vm, args.this())?;
    let to = vm.to_relative_index(args.get(0), this.length, 0)?;
    let mut from = this.range(vm, args.get(1), args.get(2))?;
    from.end = from.end.min(from.start + (this.length - to));
    match this.dense(vm) {
        Some(dense) => dense.move_elements(vm, narrow(&from), to as usize)?,
        None => this.move_elements(vm, from.clone(), to, from.start < to && to < from.end)?,
    }
    Ok(this.object.into())
}
