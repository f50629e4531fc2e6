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
    // Steps then find it flat.
    string.read(vm)?;
    Ok(vm.new_instance(prototype, StringIterator { string, position: 0 }).into())
}

pub(super) fn step(vm: &mut Vm, iterator: Value) -> JsResult<Option<Value>> {
    vm.expect_instance::<StringIterator>(iterator, "String Iterator.prototype.next")?;
    Ok(quick_step(vm, iterator, false).value(vm))
}

pub(super) fn quick_step(store: &mut Store, iterator: Value, only_pairs: bool) -> QuickStep {
    let Some(iterator) = iterator.as_instance::<StringIterator>().filter(|_| !only_pairs) else {
        return QuickStep::Declined;
    };
    let (units, start) = (iterator.string.units(store), iterator.position);
    if start >= units.len() {
        return QuickStep::Done;
    }
    let end = advance(units, start, true);
    iterator.edit_untraced().position = end;
    QuickStep::One(store.new_string_from(units.slice(start..end)).into())
}

pub(super) fn drain(vm: &mut Vm, iterator: Value, array: Gc<Array>) {
    let Some(iterator) = iterator.as_instance::<StringIterator>() else { return };
    let Some(Units::Latin1(units)) = iterator.string.flat_units() else { return };
    let rest = &units[iterator.position..units.len().min(iterator.position + Watch::PIECE)];
    array.object().reserve_elements(vm, array.len() + rest.len());
    for &unit in rest {
        let item = vm.unit_string(unit.into());
        array.push(vm, item.into());
    }
    iterator.edit_untraced().position += rest.len();
}
