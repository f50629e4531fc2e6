//! Methods that take units out of a string, or put strings together.

use surmise_runtime::*;

use super::output::reserve_string;
use super::units::pair_at;
use super::{clamped, this_string};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Side {
    Start,
    End,
}

/// The receiver's units and the index that the first argument gives, which may be out of range.
#[inline(always)]
fn indexed<'a>(vm: &mut Vm, args: &Args) -> JsResult<(Units<'a>, isize)> {
    let string = this_string(vm, args)?;
    let index = match args.get(0).as_int() {
        Some(int) => int as isize,
        None => vm.to_integer(args.get(0))? as isize,
    };
    Ok((string.read(vm)?, index))
}

pub(super) fn at(vm: &mut Vm, args: &Args) -> JsResult {
    let (units, index) = indexed(vm, args)?;
    let index = if index < 0 { index + units.len() as isize } else { index };
    Ok(units.get(index as usize).map_or(Value::UNDEFINED, |unit| vm.unit_string(unit).into()))
}

pub(super) fn char_at(vm: &mut Vm, args: &Args) -> JsResult {
    let (units, index) = indexed(vm, args)?;
    Ok(units.get(index as usize).map(|unit| vm.unit_string(unit)).unwrap_or_else(|| vm.empty_string()).into())
}

pub(super) fn char_code_at(vm: &mut Vm, args: &Args) -> JsResult {
    let (units, index) = indexed(vm, args)?;
    Ok(units.get(index as usize).map_or(Value::NAN, |unit| Value::int(unit.into())))
}

pub(super) fn code_point_at(vm: &mut Vm, args: &Args) -> JsResult {
    let (units, index) = indexed(vm, args)?;
    let code_point = pair_at(units, index as usize).map(u32::from).or(units.get(index as usize).map(u32::from));
    Ok(code_point.map_or(Value::UNDEFINED, Value::from))
}

pub(super) fn concat(vm: &mut Vm, args: &Args) -> JsResult {
    let mut string = this_string(vm, args)?;
    for &part in args.all() {
        string = vm.to_string(part).and_then(|part| vm.concat(string, part))?;
    }
    Ok(string.into())
}

#[inline(always)]
fn substring_of(vm: &mut Vm, string: Gc<Str>, range: std::ops::Range<usize>) -> JsResult<Gc<Str>> {
    if range.len() < string.len() {
        string.read(vm)?;
    }
    Ok(vm.substring(string, range))
}

pub(super) fn slice(vm: &mut Vm, args: &Args) -> JsResult {
    let string = this_string(vm, args)?;
    let len = string.len() as u64;
    let start = vm.to_relative_index(args.get(0), len, 0)? as usize;
    let end = vm.to_relative_index(args.get(1), len, len)? as usize;
    substring_of(vm, string, start..end.max(start)).map(Value::from)
}

pub(super) fn substring(vm: &mut Vm, args: &Args) -> JsResult {
    let string = this_string(vm, args)?;
    let start = clamped(vm, args.get(0), string.len(), 0)?;
    let end = clamped(vm, args.get(1), string.len(), string.len())?;
    substring_of(vm, string, start.min(end)..start.max(end)).map(Value::from)
}

pub(super) fn substr(vm: &mut Vm, args: &Args) -> JsResult {
    let string = this_string(vm, args)?;
    let start = vm.to_relative_index(args.get(0), string.len() as u64, 0)? as usize;
    let len = clamped(vm, args.get(1), string.len() - start, string.len() - start)?;
    substring_of(vm, string, start..start + len).map(Value::from)
}

#[inline(always)]
pub(super) fn trim(vm: &mut Vm, args: &Args, sides: &[Side]) -> JsResult {
    let string = this_string(vm, args)?;
    let units = string.read(vm)?;
    let is_solid = |unit| !numeric::is_space(unit);
    let mut kept = 0..units.len();
    if sides.contains(&Side::Start) {
        kept.start = vm.pass(|watch| watch.find_unit(units, 0, is_solid))?.unwrap_or(kept.end);
    }
    if sides.contains(&Side::End) && !kept.is_empty() {
        kept.end = vm.pass(|watch| watch.find_last_unit(units, is_solid))?.map_or(0, |last| last + 1);
    }
    Ok(vm.substring(string, kept).into())
}

/// The first `len` units of `filler` repeated without end. It must not be empty.
fn cycle(vm: &mut Vm, filler: Gc<Str>, len: usize) -> JsResult<Gc<Str>> {
    if len <= filler.len() {
        return substring_of(vm, filler, 0..len);
    }
    let filler = filler.read(vm)?;
    reserve_string(vm, len, filler)?;
    if let Units::Latin1(filler @ [_, ..]) = filler
        && len <= 64
    {
        let fill = |text: &mut [u8]| text.iter_mut().zip(filler.iter().cycle()).for_each(|(to, &unit)| *to = unit);
        return Ok(vm.new_latin1(len, fill));
    }
    vm.watched(|store| store.repeat_units(filler, len))
}

pub(super) fn repeat(vm: &mut Vm, args: &Args) -> JsResult {
    let string = this_string(vm, args)?;
    let count = vm.to_integer(args.get(0))?;
    if count < 0.0 || count.is_infinite() {
        return Err(vm.range_error(format!("Invalid count value: {}", vm.describe(args.get(0)))));
    }
    cycle(vm, string, string.len().saturating_mul(count as usize)).map(Value::from)
}

pub(super) fn pad(vm: &mut Vm, args: &Args, side: Side) -> JsResult {
    let string = this_string(vm, args)?;
    let missing = (vm.to_length(args.get(0))? as usize).saturating_sub(string.len());
    if missing == 0 {
        return Ok(string.into());
    }
    let filler = if args.get(1).is_undefined() { vm.unit_string(b' '.into()) } else { vm.to_string(args.get(1))? };
    let padding = if filler.is_empty() { filler } else { cycle(vm, filler, missing)? };
    match side {
        Side::Start => vm.concat(padding, string),
        Side::End => vm.concat(string, padding),
    }
    .map(Value::from)
}
