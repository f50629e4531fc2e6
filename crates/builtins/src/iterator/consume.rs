//! The methods that run an iterator for a result.

use surmise_runtime::*;

use super::{Callback, item_count, receive};

pub(super) fn reduce(vm: &mut Vm, args: &Args) -> JsResult {
    let (mut source, Callback { function, .. }) = Callback::receive(vm, args)?;
    let mut index = u64::from(args.len() < 2);
    let first = if args.len() < 2 { source.next(vm)? } else { Some(args.get(1)) };
    let mut total = first.ok_or_else(|| vm.type_error("Reduce of a done iterator with no initial value"))?;
    source.for_each(vm, |vm, value| {
        total = vm.call(function, Value::UNDEFINED, &[total, value, index.into()])?;
        index += 1;
        Ok(())
    })?;
    Ok(total)
}

pub(super) fn to_array(vm: &mut Vm, args: &Args) -> JsResult {
    let (mut source, ()) = receive(vm, args, |_| Ok(()))?;
    let array = vm.new_array(&[]);
    while let Some(value) = source.next(vm)? {
        array.push(vm, value);
    }
    Ok(array.into())
}

pub(super) fn for_each(vm: &mut Vm, args: &Args) -> JsResult {
    let (mut source, mut callback) = Callback::receive(vm, args)?;
    while let Some(value) = source.next(vm)? {
        callback.call(vm, source, value)?;
    }
    Ok(Value::UNDEFINED)
}

/// The first value for which the callback gives `verdict`.
pub(super) fn first_tested(vm: &mut Vm, args: &Args, verdict: bool) -> JsResult<Option<Value>> {
    let (mut source, mut callback) = Callback::receive(vm, args)?;
    while let Some(value) = source.next(vm)? {
        if callback.call(vm, source, value)?.is_truthy() == verdict {
            return source.close(vm).map(|()| Some(value));
        }
    }
    Ok(None)
}

pub(super) fn includes(vm: &mut Vm, args: &Args) -> JsResult {
    let (mut source, mut skipped) = receive(vm, args, |vm| match args.get(1).as_number() {
        Some(count) if count == count.trunc() => item_count(vm, count),
        None if args.get(1).is_undefined() => Ok(0),
        Some(_) | None => Err(vm.type_error("The number of items to skip must be an integer")),
    })?;
    while let Some(value) = source.next(vm)? {
        if skipped > 0 {
            skipped -= 1;
        } else if vm.watched_same_value_zero(value, args.get(0))? {
            return source.close(vm).map(|()| Value::TRUE);
        }
    }
    Ok(Value::FALSE)
}
