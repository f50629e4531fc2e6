//! Making typed arrays.

use surmise_runtime::exotic::typed_array::{checked_span, set_element};
use surmise_runtime::*;

use super::copy::{check_same_content, convert, copy_array_like};
use super::{TypedArray, class_of, validate};
use crate::array_buffer::{BufferObject, attached_bytes, new_array_buffer, to_size};

const INVALID_LENGTH: &str = "Invalid typed array length";

/// The elements that a new array will have, and what it inherits from.
#[derive(Clone, Copy)]
pub(super) struct Blueprint {
    scalar: Scalar,
    prototype: Gc<Object>,
}

impl Blueprint {
    #[inline]
    pub(super) fn standard(vm: &mut Vm, scalar: Scalar) -> Blueprint {
        Blueprint { scalar, prototype: vm.standard(class_of(scalar).prototype) }
    }

    /// `length` is `None` for an array that follows a resizable buffer's.
    #[inline]
    fn view(self, vm: &mut Vm, buffer: BufferObject, byte_offset: usize, length: Option<usize>) -> TypedArray {
        let view = View {
            data: buffer.data.wrapping_add(byte_offset),
            length: length.unwrap_or(0),
            buffer,
            byte_offset,
            scalar: self.scalar,
            tracks_length: length.is_none(),
        };
        let array = vm.new_instance_of_kind(Kind::TypedArray, Some(self.prototype), view);
        if buffer.max_byte_length.is_none() && buffer.shared.is_none() {
            array.allow_direct_access();
        }
        array
    }

    #[inline]
    pub(super) fn zeroed(self, vm: &mut Vm, length: usize) -> JsResult<(TypedArray, Span)> {
        let buffer = new_array_buffer(vm, length.saturating_mul(self.scalar.bytes()))?;
        let array = self.view(vm, buffer, 0, Some(length));
        Ok((array, checked_span(vm, &array)?))
    }

    pub(super) fn copy_of(self, vm: &mut Vm, source: Span) -> JsResult<(TypedArray, Span)> {
        let (array, span) = self.zeroed(vm, source.len())?;
        check_same_content(vm, self.scalar, source.scalar())?;
        convert(vm, span, source)?;
        Ok((array, span))
    }

    #[inline]
    fn over(self, vm: &mut Vm, buffer: BufferObject, offset: Value, length: Value) -> JsResult<TypedArray> {
        const BAD_OFFSET: &str = "Start offset is outside the bounds of the buffer";
        let size = self.scalar.bytes();
        let check_aligned = |vm: &mut Vm, what: &str, bytes: usize| match bytes & (size - 1) {
            0 => Ok(()),
            _ => {
                Err(vm.range_error(format!("{what} of {} should be a multiple of {size}", class_of(self.scalar).name)))
            }
        };
        let offset = to_size(vm, offset, BAD_OFFSET)?;
        check_aligned(vm, "start offset", offset)?;
        let length = (!length.is_undefined()).then(|| to_size(vm, length, INVALID_LENGTH)).transpose()?;
        let bytes = attached_bytes(vm, buffer)?.len().checked_sub(offset).ok_or_else(|| vm.range_error(BAD_OFFSET))?;
        let room = bytes >> size.trailing_zeros();
        let length = match length {
            Some(length) if length > room => return Err(vm.range_error(format!("{INVALID_LENGTH}: {length}"))),
            None if buffer.max_byte_length.is_none() => check_aligned(vm, "byte length", bytes).map(|()| Some(room))?,
            Some(_) | None => length,
        };
        Ok(self.view(vm, buffer, offset, length))
    }

    fn collecting(self, vm: &mut Vm, source: Gc<Object>) -> JsResult<TypedArray> {
        let source = array_like(vm, source.into(), true)?;
        let length = length_of(vm, source)?;
        let (array, _) = self.zeroed(vm, length)?;
        copy_array_like(vm, array, 0, source, length)?;
        Ok(array)
    }
}

pub(super) fn length_of(vm: &mut Vm, object: Gc<Object>) -> JsResult<usize> {
    vm.length_of(object).map(|length| length.try_into().unwrap_or(usize::MAX))
}

/// An iterable's values in an array of their own, or else the source as an object. An array of numbers stands for
/// itself if `read_at_once` promises that no JavaScript runs before they are read.
fn array_like(vm: &mut Vm, source: Value, read_at_once: bool) -> JsResult<Gc<Object>> {
    let Some(method) = vm.get_method(source, vm.symbols.iterator)? else { return vm.to_object(source) };
    let values = vm.iterate_with(source, method.into())?;
    if let Some(array) = values.array().and_then(|(array, _)| array.as_array())
        && let elements = array.object().dense_elements()
        && elements.len() == array.len()
        && read_at_once
        && vm.pass(|watch| watch.all(elements, |piece| piece.iter().all(|element| element.is_number())))?
    {
        return Ok(array.object());
    }
    let values = values.collect(vm)?;
    Ok(vm.new_long_array(&values)?.object())
}

pub(super) fn construct(vm: &mut Vm, args: &Args, scalar: Scalar) -> JsResult {
    let class = class_of(scalar);
    vm.require_new(args, format_args!("{:?}", class.constructor))?;
    let blueprint = |vm: &mut Vm| {
        vm.prototype_for(args.new_target(), class.prototype).map(|prototype| Blueprint { scalar, prototype })
    };
    let Some(source) = args.get(0).as_object() else {
        let length = to_size(vm, args.get(0), INVALID_LENGTH)?;
        return Ok(blueprint(vm)?.zeroed(vm, length)?.0.into());
    };
    let blueprint = blueprint(vm)?;
    let array = if let Some(buffer) = source.as_instance::<Buffer>() {
        blueprint.over(vm, buffer, args.get(1), args.get(2))?
    } else if let Some(view) = source.as_instance::<View>() {
        let source = checked_span(vm, &view)?;
        blueprint.copy_of(vm, source)?.0
    } else {
        blueprint.collecting(vm, source)?
    };
    Ok(array.into())
}

/// Calls a constructor that a script chose, which must give an array of at least the length.
fn construct_with_length(vm: &mut Vm, constructor: Value, length: usize) -> JsResult<TypedArray> {
    let result = vm.construct(constructor, &[length.into()], constructor)?;
    let (array, span) = validate(vm, result.into())?;
    if span.len() < length { Err(vm.type_error("The constructor returned too short a typed array")) } else { Ok(array) }
}

/// The constructor for arrays derived from this one. `None` for the standard one, which need not be called.
#[inline]
fn species(vm: &mut Vm, array: TypedArray) -> JsResult<Option<Value>> {
    let standard = class_of(array.scalar).constructor;
    let constructor = vm.species_constructor(array.object(), standard)?;
    Ok((vm.realm.existing(standard) != Some(constructor)).then(|| constructor.into()))
}

pub(super) fn derive(vm: &mut Vm, array: TypedArray, length: usize) -> JsResult<TypedArray> {
    let Some(constructor) = species(vm, array)? else {
        return Ok(Blueprint::standard(vm, array.scalar).zeroed(vm, length)?.0);
    };
    let derived = construct_with_length(vm, constructor, length)?;
    check_same_content(vm, derived.scalar, array.scalar).map(|()| derived)
}

/// Another view of the array's buffer.
pub(super) fn derive_view(
    vm: &mut Vm,
    array: TypedArray,
    offset: usize,
    length: Option<usize>,
) -> JsResult<TypedArray> {
    let arguments = [array.buffer.into(), offset.into(), length.map(Value::from).unwrap_or_default()];
    let Some(constructor) = species(vm, array)? else {
        return Blueprint::standard(vm, array.scalar).over(vm, array.buffer, arguments[1], arguments[2]);
    };
    let result = vm.construct(constructor, &arguments[..2 + usize::from(length.is_some())], constructor)?;
    let (derived, _) = validate(vm, result.into())?;
    check_same_content(vm, derived.scalar, array.scalar).map(|()| derived)
}

fn this_constructor(vm: &mut Vm, args: &Args) -> JsResult {
    let this = args.this();
    if vm.is_constructor(this) {
        Ok(this)
    } else {
        Err(vm.type_error(format!("{} is not a constructor", vm.describe(this))))
    }
}

pub(super) fn of(vm: &mut Vm, args: &Args) -> JsResult {
    let constructor = this_constructor(vm, args)?;
    let array = construct_with_length(vm, constructor, args.len())?;
    args.all().iter().enumerate().try_for_each(|(index, &value)| set_element(vm, array, index, value))?;
    Ok(array.into())
}

pub(super) fn from(vm: &mut Vm, args: &Args) -> JsResult {
    let constructor = this_constructor(vm, args)?;
    let map = (!args.get(1).is_undefined()).then(|| vm.expect_callable(args.get(1))).transpose()?;
    // Given a length, a native constructor either runs no JavaScript or makes no typed array.
    let source = array_like(vm, args.get(0), map.is_none() && Native::of(constructor).is_some())?;
    let length = length_of(vm, source)?;
    let array = construct_with_length(vm, constructor, length)?;
    let Some(map) = map else { return copy_array_like(vm, array, 0, source, length).map(|()| array.into()) };
    for index in 0..length {
        vm.poll()?;
        let value = vm.get_index(source, index as u64)?;
        let mapped = vm.call(map, args.get(2), &[value, index.into()])?;
        set_element(vm, array, index, mapped)?;
    }
    Ok(array.into())
}
