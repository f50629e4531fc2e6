//! Methods that look for plain text.

use surmise_runtime::*;

use super::find::{find, find_last};
use super::{clamped, method_name, position_value, this_string};
use crate::regexp::is_regexp;

/// The receiver, and a first argument that may not be a regular expression.
#[inline(always)]
fn haystack_and_needle(vm: &mut Vm, args: &Args) -> JsResult<(Gc<Str>, Gc<Str>)> {
    let string = this_string(vm, args)?;
    if is_regexp(vm, args.get(0))? {
        let name = method_name(args);
        return Err(
            vm.type_error(format!("First argument to String.prototype.{name} must not be a regular expression"))
        );
    }
    Ok((string, vm.to_string(args.get(0))?))
}

#[inline(always)]
fn find_from(vm: &mut Vm, string: Gc<Str>, needle: Gc<Str>, position: Value) -> JsResult<Option<usize>> {
    let from = clamped(vm, position, string.len(), 0)?;
    let (string, needle) = (string.read(vm)?, needle.read(vm)?);
    find(vm, string, needle, from)
}

#[inline(always)]
fn occurs_at(vm: &mut Vm, string: Gc<Str>, needle: Gc<Str>, start: usize) -> JsResult<bool> {
    let end = start + needle.len();
    if end > string.len() {
        return Ok(false);
    }
    let (part, needle) = (string.read(vm)?.slice(start..end), needle.read(vm)?);
    vm.pass(|watch| watch.same_text(part, needle))
}

pub(super) fn index_of(vm: &mut Vm, args: &Args) -> JsResult {
    let (string, needle) = (this_string(vm, args)?, vm.to_string(args.get(0))?);
    find_from(vm, string, needle, args.get(1)).map(position_value)
}

pub(super) fn last_index_of(vm: &mut Vm, args: &Args) -> JsResult {
    let (string, needle) = (this_string(vm, args)?, vm.to_string(args.get(0))?);
    // `min` passes over NaN, which means the end here.
    let from = vm.to_number(args.get(1))?.min(string.len() as f64) as usize;
    let (string, needle) = (string.read(vm)?, needle.read(vm)?);
    find_last(vm, string, needle, from).map(position_value)
}

pub(super) fn includes(vm: &mut Vm, args: &Args) -> JsResult {
    let (string, needle) = haystack_and_needle(vm, args)?;
    Ok(find_from(vm, string, needle, args.get(1))?.is_some().into())
}

pub(super) fn starts_with(vm: &mut Vm, args: &Args) -> JsResult {
    let (string, needle) = haystack_and_needle(vm, args)?;
    let start = clamped(vm, args.get(1), string.len(), 0)?;
    occurs_at(vm, string, needle, start).map(Value::from)
}

pub(super) fn ends_with(vm: &mut Vm, args: &Args) -> JsResult {
    let (string, needle) = haystack_and_needle(vm, args)?;
    let end = clamped(vm, args.get(1), string.len(), string.len())?;
    end.checked_sub(needle.len()).map_or(Ok(false), |start| occurs_at(vm, string, needle, start)).map(Value::from)
}
