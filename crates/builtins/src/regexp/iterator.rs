//! `matchAll` and its iterator.

use surmise_regexp::Flags;
use surmise_runtime::*;

use super::exec::{exec_any, exec_global, last_index, set_last_index};
use super::pristine;
use super::protocol::Letters;

#[derive(Clone, Copy)]
struct MatchIterator {
    matcher: Gc<Object>,
    subject: Gc<Str>,
    global: bool,
    unicode: bool,
    done: bool,
}

trace_fields!(MatchIterator { matcher, subject });

pub(crate) fn match_all(vm: &mut Vm, object: Gc<Object>, subject: Gc<Str>, _: Value) -> JsResult {
    let (matcher, global, unicode) = match pristine(vm, object).map(|regexp| regexp.pattern) {
        Some(pattern) => {
            (vm.new_regexp(pattern).object(), pattern.flags.contains(Flags::GLOBAL), pattern.flags.is_unicode())
        }
        None => {
            let class = vm.species_constructor(object, Standard::RegExp)?;
            let letters = Letters::of(vm, object)?;
            let matcher = vm.construct(class, &[object.into(), letters.0.into()], class)?;
            (matcher, letters.has(vm, b'g'), letters.is_unicode(vm))
        }
    };
    last_index(vm, object).and_then(|index| set_last_index(vm, matcher, index))?;
    let prototype = vm.standard(Standard::RegExpStringIteratorPrototype);
    Ok(vm.new_instance(prototype, MatchIterator { matcher, subject, global, unicode, done: false }).into())
}

pub(super) fn step(vm: &mut Vm, iterator: Value) -> JsResult<Option<Value>> {
    let iterator = vm.expect_instance::<MatchIterator>(iterator, "RegExp String Iterator.prototype.next")?;
    let MatchIterator { matcher, subject, global, unicode, done } = **iterator;
    let result = if done {
        None
    } else if global {
        exec_global(vm, matcher, subject, unicode)?.map(|(result, _)| result)
    } else {
        exec_any(vm, matcher, subject)?
    };
    iterator.edit_untraced().done |= result.is_none() || !global;
    Ok(result.map(Value::from))
}
