//! Iterating over a string's code points.

use surmise_runtime::*;

use super::this_string;
use super::units::advance;

struct StringIterator {
    string: Gc<Str>,
    position: usize,
}

trace_fields!(StringIterator { string });

pub(super) fn open(vm: &mut Vm, args: &Args) -> JsResult {
    let (string, prototype) = (this_string(vm, args)?, vm.standard(Standard::StringIteratorPrototype));
    Ok(vm.new_instance(prototype, StringIterator { string, position: 0 }).into())
}

pub(super) fn step(vm: &mut Vm, iterator: Value) -> JsResult<Option<Value>> {
    let iterator = vm.expect_instance::<StringIterator>(iterator, "String Iterator.prototype.next")?;
    let (units, start) = (iterator.string.read(vm)?, iterator.position);
    Ok((start < units.len()).then(|| {
        let end = advance(units, start, true);
        iterator.edit_untraced().position = end;
        vm.new_string_from(units.slice(start..end)).into()
    }))
}
