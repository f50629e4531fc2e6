//! `test`, `match` and `search`.

use surmise_regexp::Flags;
use surmise_runtime::*;

use super::exec::{each_match, exec_any, exec_builtin, exec_global, next_match, run_from, set_last_index};
use super::pristine;
use super::protocol::Letters;
use crate::string::position_value;
use crate::string::substitute::Match;

#[inline(always)]
pub(super) fn test(vm: &mut Vm, object: Gc<Object>, subject: Gc<Str>, _: Value) -> JsResult {
    match pristine(vm, object) {
        Some(regexp) => next_match(vm, regexp, subject, None).map(Value::bool),
        None => Ok(exec_any(vm, object, subject)?.is_some().into()),
    }
}

pub(crate) fn match_(vm: &mut Vm, object: Gc<Object>, subject: Gc<Str>, _: Value) -> JsResult {
    let mut matches = None;
    let mut collect = |vm: &mut Vm, text| matches.get_or_insert_with(|| vm.new_array_with_capacity(4)).push(vm, text);
    if let Some(regexp) = pristine(vm, object) {
        if !regexp.pattern.flags.contains(Flags::GLOBAL) {
            return exec_builtin(vm, regexp, subject);
        }
        each_match(vm, regexp, subject, &mut [0; 2], |vm, found| {
            let text = found.group_value(vm, 0);
            collect(vm, text);
            Ok(())
        })?;
    } else {
        let letters = Letters::of(vm, object)?;
        if !letters.has(vm, b'g') {
            return Ok(exec_any(vm, object, subject)?.map_or(Value::NULL, Value::from));
        }
        let unicode = letters.is_unicode(vm);
        set_last_index(vm, object, 0)?;
        while let Some((_, text)) = exec_global(vm, object, subject, unicode)? {
            collect(vm, text.into());
        }
    }
    Ok(matches.map_or(Value::NULL, Value::from))
}

pub(crate) fn search(vm: &mut Vm, object: Gc<Object>, subject: Gc<Str>, _: Value) -> JsResult {
    if let Some(regexp) = pristine(vm, object) {
        return Ok(position_value(run_from(vm, regexp.pattern, subject, 0, &mut [])?.map(|range| range.start)));
    }
    let key = vm.names.last_index;
    let replace_last_index = |vm: &mut Vm, index| {
        let former = vm.get(object, key)?;
        if vm.same_value(former, index) { Ok(former) } else { vm.set(object, key, index).map(|()| former) }
    };
    let former = replace_last_index(vm, Value::int(0))?;
    let result = exec_any(vm, object, subject)?;
    replace_last_index(vm, former)?;
    result.map_or(Ok(position_value(None)), |result| vm.get(result, vm.names.index))
}
