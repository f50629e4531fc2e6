//! Spreading, array patterns, and leaving a loop early.

use super::nothing;
use crate::*;

fn iteration(args: &[Value]) -> Iter {
    Iter { iterator: args[0], cursor: args[1] }
}

#[inline(always)]
fn append_all(vm: &mut Vm, array: Gc<Array>, mut source: Iter) -> JsResult<()> {
    if let Some((elements, start)) = source.plain_rest()
        && let len = array.len() + elements.len() - start
        && array.is_dense()
        && len <= Array::MAX_DENSE
    {
        vm.reserve(len * size_of::<Value>())?;
        vm.watched(|store| array.append(store, elements, start))?;
        return vm.poll();
    }
    source.drain_some(vm, array);
    while let Some(value) = source.next(vm)? {
        if array.len() == Array::MAX_DENSE {
            return Err(vm.range_error("Invalid array length"));
        }
        array.push(vm, value);
    }
    Ok(())
}

pub(super) fn append_spread(vm: &mut Vm, args: &[Value]) -> JsResult {
    let source = vm.iterate(args[1])?;
    append_all(vm, args[0].as_array().expect("the compiler passes an array"), source).map(nothing)
}

pub(super) fn rest(vm: &mut Vm, args: &[Value]) -> JsResult {
    let array = vm.new_array(&[]);
    append_all(vm, array, iteration(args))?;
    Ok(array.into())
}

pub(super) fn skip(vm: &mut Vm, args: &[Value]) -> JsResult {
    let mut source = iteration(args);
    Ok(if source.skip(vm)? { source.cursor } else { Value::HOLE })
}

pub(super) fn close(vm: &mut Vm, args: &[Value]) -> JsResult {
    iteration(args).close(vm).map(nothing)
}

pub(super) fn abort(vm: &mut Vm, args: &[Value]) -> JsResult {
    close(vm, args).or_else(|ignored| vm.catch(ignored).map(nothing))
}

pub(super) fn get_iterator(vm: &mut Vm, args: &[Value]) -> JsResult {
    let method = vm.iterator_method(args[0])?;
    let iterator = vm.call(method, args[0], &[])?;
    vm.expect_iterator(iterator).map(Value::from)
}

pub(super) fn not_iterable_error(vm: &mut Vm, args: &[Value]) -> JsResult {
    let thrown = vm.not_iterable(args[0]);
    vm.catch(thrown)
}
