//! Iterators over arrays, typed arrays and other array-likes.

use surmise_runtime::*;

pub(super) fn open(vm: &mut Vm, this: Value, yields: Yields) -> JsResult {
    static SHAPE: u8 = 0;
    let source = Some(vm.to_object(this)?);
    let shape = vm.kept_shape(&SHAPE, |vm| {
        let prototype = vm.standard(Standard::ArrayIteratorPrototype);
        vm.root_shape(Kind::Instance, Some(prototype), InlineSlots::NONE)
    });
    Ok(vm.new_instance_of_shape(shape, ArrayIterator { source, position: 0, yields }).into())
}

pub(super) fn step(vm: &mut Vm, this: Value) -> JsResult<Option<Value>> {
    let iterator = vm.expect_instance::<ArrayIterator>(this, "Array Iterator.prototype.next")?;
    let ArrayIterator { source: Some(source), position, yields } = **iterator else { return Ok(None) };
    let length = match source.as_instance::<View>() {
        Some(view) if source.kind() == Kind::TypedArray => exotic::typed_array::checked_length(vm, &view)? as u64,
        _ => vm.length_of(source)?,
    };
    if position >= length {
        iterator.edit_untraced().source = None;
        return Ok(None);
    }
    iterator.edit_untraced().position = position + 1;
    let value = if yields == Yields::Keys { Value::UNDEFINED } else { vm.get_index(source, position)? };
    Ok(QuickStep::of(yields, position.into(), value).value(vm))
}

/// Serves most typed arrays, and dense arrays up to a hole.
pub(super) fn quick_step(_: &mut Store, this: Value, only_pairs: bool) -> QuickStep {
    let wanted =
        this.as_instance::<ArrayIterator>().filter(|iterator| !only_pairs || iterator.yields == Yields::Entries);
    let Some(iterator) = wanted.map(|iterator| iterator.edit_untraced()) else { return QuickStep::Declined };
    let (Some(source), position) = (iterator.source, iterator.position as usize) else { return QuickStep::Declined };
    let element = if source.indexing().is_readable_array() {
        source.dense_elements().get(position).copied()
    } else if let Some(view) = scalar::attached_view(source) {
        scalar::load(view.object(), position)
    } else {
        return QuickStep::Declined;
    };
    match element {
        Some(Value::HOLE) => QuickStep::Declined,
        Some(value) => {
            iterator.position += 1;
            QuickStep::of(iterator.yields, (iterator.position - 1).into(), value)
        }
        None => {
            iterator.source = None;
            QuickStep::Done
        }
    }
}
