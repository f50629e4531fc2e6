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
    Ok(Some(match yields {
        Yields::Keys => position.into(),
        Yields::Values => vm.get_index(source, position)?,
        Yields::Entries => {
            let value = vm.get_index(source, position)?;
            vm.new_array(&[position.into(), value]).into()
        }
    }))
}
