//! Moving elements in bulk.

use surmise_runtime::exotic::typed_array::{checked_span, set_element};
use surmise_runtime::*;

use super::create::{Blueprint, derive, derive_view, length_of};
use super::lanes::{Encoding, Lane, with_lanes};
use super::{TypedArray, expect, next_element, to_offset, validate};
use crate::array_buffer::to_position;

pub(super) const METHODS: &[Member] = &[
    Member::method("copyWithin", 2, copy_within),
    Member::method("fill", 1, fill),
    Member::method("reverse", 0, reverse),
    Member::method("set", 1, set),
    Member::method("slice", 2, slice),
    Member::method("subarray", 2, subarray),
    Member::method("toReversed", 0, to_reversed),
    Member::method("with", 2, with),
];

pub(super) fn check_same_content(vm: &mut Vm, a: Scalar, b: Scalar) -> JsResult<()> {
    if a.is_bigint() == b.is_bigint() {
        Ok(())
    } else {
        Err(vm.type_error("Cannot mix BigInt and other types, use explicit conversions"))
    }
}

/// Whether converting an element leaves its bits as they are.
#[inline]
fn keeps_bits(from: Scalar, to: Scalar) -> bool {
    let is_integer = |scalar| !matches!(Encoding::of(scalar), Encoding::Float { .. });
    let clamps = (from, to) == (Scalar::Int8, Scalar::Uint8Clamped);
    from == to || (from.bytes() == to.bytes() && is_integer(from) && is_integer(to) && !clamps)
}

/// Copies as many elements as both have. Either both hold BigInts or neither does; they may overlap.
#[inline]
pub(super) fn convert(vm: &mut Vm, target: Span, source: Span) -> JsResult<()> {
    if keeps_bits(source.scalar(), target.scalar()) {
        return target.copy_bytes_from(vm, source);
    }
    let source = if source.overlaps(target) { duplicate(vm, source)? } else { source };
    // Passing through a small buffer takes one loop for each type, rather than one for each pair.
    let mut numbers = [Value::HOLE; 128];
    for start in (0..source.len().min(target.len())).step_by(numbers.len()) {
        vm.poll()?;
        let piece = source.clip(start..start + numbers.len());
        piece.read_numbers(&mut numbers);
        target.skip(start).write_numbers(&numbers[..piece.len()]);
    }
    Ok(())
}

/// A copy that no script can reach.
pub(super) fn duplicate(vm: &mut Vm, source: Span) -> JsResult<Span> {
    let copy = Span::allocate(vm, source.scalar(), source.len())?;
    copy.copy_bytes_from(vm, source).map(|()| copy)
}

/// Stores the source's first `count` elements from `offset` on.
pub(super) fn copy_array_like(
    vm: &mut Vm,
    target: TypedArray,
    offset: usize,
    source: Gc<Object>,
    count: usize,
) -> JsResult<()> {
    let mut plain = 0;
    if let Some(span) = Span::of(&target).filter(|span| !span.scalar().is_bigint()) {
        let (span, elements) = (span.skip(offset).clip(0..count), source.dense_elements());
        let write = |piece: &[Value]| {
            let written = span.skip(plain).write_numbers(piece);
            plain += written;
            (written < piece.len()).then_some(written)
        };
        vm.pass(|watch| watch.search(elements, End::First, write))?;
    }
    for index in plain..count {
        vm.poll()?;
        let value = vm.get_index(source, index as u64)?;
        set_element(vm, target, offset + index, value)?;
    }
    Ok(())
}

fn fill_span(vm: &mut Vm, span: Span, element: Element) -> JsResult<()> {
    let is_one_byte = element.0[..span.scalar().bytes()].iter().all(|&byte| byte == element.0[0]);
    let span = if is_one_byte { span.cast(Scalar::Uint8) } else { span };
    vm.pass(|watch| with_lanes!(span, |lanes| watch.edit(lanes, |piece| piece.fill(Lane::of(element)))))
}

fn copy_within(vm: &mut Vm, args: &Args) -> JsResult {
    let (array, span) = validate(vm, args.this())?;
    let length = span.len();
    let to = to_position(vm, args.get(0), length, 0)?..length;
    let from = to_position(vm, args.get(1), length, 0)?..to_position(vm, args.get(2), length, length)?;
    if !to.is_empty() && !from.is_empty() {
        let span = checked_span(vm, &array)?;
        span.clip(to).copy_bytes_from(vm, span.clip(from))?;
    }
    Ok(array.into())
}

fn fill(vm: &mut Vm, args: &Args) -> JsResult {
    let (array, span) = validate(vm, args.this())?;
    let element = Element::from_value(vm, array.scalar, args.get(0))?;
    let range = to_position(vm, args.get(1), span.len(), 0)?..to_position(vm, args.get(2), span.len(), span.len())?;
    let span = checked_span(vm, &array)?.clip(range);
    fill_span(vm, span, element)?;
    Ok(array.into())
}

fn reversed(vm: &mut Vm, (array, span): (TypedArray, Span)) -> JsResult {
    vm.pass(|watch| with_lanes!(span, |lanes| watch.reverse(lanes))).map(|()| array.into())
}

fn reverse(vm: &mut Vm, args: &Args) -> JsResult {
    validate(vm, args.this()).and_then(|both| reversed(vm, both))
}

fn to_reversed(vm: &mut Vm, args: &Args) -> JsResult {
    let (array, span) = validate(vm, args.this())?;
    Blueprint::standard(vm, array.scalar).copy_of(vm, span).and_then(|both| reversed(vm, both))
}

fn set(vm: &mut Vm, args: &Args) -> JsResult {
    const TOO_FAR: &str = "offset is out of bounds";
    let array = expect(vm, args.this())?;
    let offset = to_offset(vm, args.get(1), 0)?.ok_or_else(|| vm.range_error(TOO_FAR))?;
    let target = checked_span(vm, &array)?;
    let fit = |vm: &mut Vm, count: usize| {
        if count.saturating_add(offset) > target.len() { Err(vm.range_error(TOO_FAR)) } else { Ok(()) }
    };
    let source = vm.to_object(args.get(0))?;
    if let Some(source) = source.as_instance::<View>() {
        let source = checked_span(vm, &source)?;
        fit(vm, source.len())?;
        check_same_content(vm, target.scalar(), source.scalar())?;
        convert(vm, target.skip(offset), source)?;
    } else {
        let count = length_of(vm, source)?;
        fit(vm, count)?;
        copy_array_like(vm, array, offset, source, count)?;
    }
    Ok(Value::UNDEFINED)
}

fn slice(vm: &mut Vm, args: &Args) -> JsResult {
    let (array, span) = validate(vm, args.this())?;
    let range = to_position(vm, args.get(0), span.len(), 0)?..to_position(vm, args.get(1), span.len(), span.len())?;
    let result = derive(vm, array, range.len())?;
    if range.is_empty() {
        return Ok(result.into());
    }
    let (source, target) = (checked_span(vm, &array)?.clip(range.clone()), checked_span(vm, &result)?);
    if !source.overlaps(target) {
        return convert(vm, target, source).map(|()| result.into());
    }
    // A species over the same memory sees each element written before the next is read.
    for index in 0..source.len() {
        let value = next_element(vm, array, range.start + index)?;
        match source.element(index).filter(|_| source.scalar() == target.scalar()) {
            Some(element) => target.set_element(index, element),
            None => set_element(vm, result, index, value)?,
        }
    }
    Ok(result.into())
}

fn subarray(vm: &mut Vm, args: &Args) -> JsResult {
    let array = expect(vm, args.this())?;
    let length = array.current_length().unwrap_or(0);
    let range = to_position(vm, args.get(0), length, 0)?..to_position(vm, args.get(1), length, length)?;
    let tracks_length = array.tracks_length && args.get(1).is_undefined();
    let offset = array.byte_offset + range.start * array.scalar.bytes();
    derive_view(vm, array, offset, (!tracks_length).then_some(range.len())).map(Value::from)
}

fn with(vm: &mut Vm, args: &Args) -> JsResult {
    let (array, before) = validate(vm, args.this())?;
    let index = to_offset(vm, args.get(0), before.len())?;
    let element = Element::from_value(vm, array.scalar, args.get(1))?;
    let (index, source) = index
        .zip(Span::of(&array))
        .filter(|(index, source)| *index < source.len())
        .ok_or_else(|| vm.range_error("Invalid typed array index"))?;
    let (result, target) = Blueprint::standard(vm, array.scalar).zeroed(vm, before.len())?;
    target.copy_bytes_from(vm, source)?;
    if source.len() < target.len() {
        let missing = Element::from_value(vm, array.scalar, Value::UNDEFINED)?;
        fill_span(vm, target.skip(source.len()), missing)?;
    }
    target.set_element(index, element);
    Ok(result.into())
}
