//! `DataView`.

use surmise_runtime::exotic::typed_array::{checked_length, checked_span};
use surmise_runtime::*;

use crate::array_buffer::{attached_bytes, to_size};

/// A view of bytes that is no typed array.
#[repr(transparent)]
pub struct DataView(pub View);

impl Trace for DataView {
    fn trace(&self, visitor: &mut Visitor) {
        self.0.trace(visitor);
    }
}

macro_rules! accessors {
    ($($scalar:ident),*) => {
        Member::Group(&[$(
            Member::intrinsic(
                concat!("get", stringify!($scalar)),
                1,
                |vm, args| get(vm, args, Scalar::$scalar),
                Intrinsic::DataViewGet(Scalar::$scalar),
            ),
            Member::intrinsic(
                concat!("set", stringify!($scalar)),
                2,
                |vm, args| set(vm, args, Scalar::$scalar),
                Intrinsic::DataViewSet(Scalar::$scalar),
            ),
        )*])
    };
}

pub(crate) static DEFINITIONS: &[Definition] = &[
    Definition::function(
        Standard::DataView,
        Builtin::constructor("DataView", 1, construct),
        &[Member::prototype(Standard::DataViewPrototype)],
    ),
    Definition::object(
        Standard::DataViewPrototype,
        &[
            Member::standard("constructor", Standard::DataView),
            Member::getter("buffer", |vm, args| Ok(this_view(vm, args)?.0.buffer.into())),
            Member::intrinsic_getter("byteLength", byte_length, Intrinsic::DataViewLength),
            Member::getter("byteOffset", |vm, args| {
                let view = this_view(vm, args)?;
                checked_length(vm, &view.0).map(|_| view.0.byte_offset.into())
            }),
            accessors!(Int8, Uint8, Int16, Uint16, Int32, Uint32, Float16, Float32, Float64, BigInt64, BigUint64),
            Member::tag("DataView"),
        ],
    ),
];

const OUTSIDE: &str = "Offset is outside the bounds of the DataView";

#[inline(always)]
fn this_view(vm: &mut Vm, args: &Args) -> JsResult<Gc<Instance<DataView>>> {
    vm.expect_instance(args.this(), "of DataView")
}

fn byte_length(vm: &mut Vm, args: &Args) -> JsResult {
    let view = this_view(vm, args)?;
    checked_length(vm, &view.0).map(Value::from)
}

fn construct(vm: &mut Vm, args: &Args) -> JsResult {
    const BAD_OFFSET: &str = "Start offset is outside the bounds of the buffer";
    const BAD_LENGTH: &str = "Invalid DataView length";
    vm.require_new(args, "DataView")?;
    let buffer = args.get(0).as_instance::<Buffer>();
    let buffer =
        buffer.ok_or_else(|| vm.type_error("First argument to DataView constructor must be an ArrayBuffer"))?;
    let byte_offset = to_size(vm, args.get(1), BAD_OFFSET)?;
    let room_now = |vm: &mut Vm| {
        attached_bytes(vm, buffer)?.len().checked_sub(byte_offset).ok_or_else(|| vm.range_error(BAD_OFFSET))
    };
    let room = room_now(vm)?;
    let wanted = (!args.get(2).is_undefined()).then(|| to_size(vm, args.get(2), BAD_LENGTH)).transpose()?;
    let fit = |vm: &mut Vm, room| if wanted > Some(room) { Err(vm.range_error(BAD_LENGTH)) } else { Ok(()) };
    fit(vm, room)?;
    let prototype = vm.prototype_for(args.new_target(), Standard::DataViewPrototype)?;
    room_now(vm).and_then(|room| fit(vm, room))?;
    let view = View {
        data: buffer.data.wrapping_add(byte_offset),
        length: wanted.unwrap_or(room),
        buffer,
        byte_offset,
        scalar: Scalar::Uint8,
        tracks_length: wanted.is_none() && buffer.max_byte_length.is_some(),
    };
    let is_direct = buffer.max_byte_length.is_none() && buffer.shared.is_none() && i32::try_from(view.length).is_ok();
    let kind = if is_direct { Kind::DataView } else { Kind::Instance };
    Ok(vm.new_instance_of_kind(kind, Some(prototype), DataView(view)).into())
}

/// Converts between the machine's byte order and the one asked for.
#[inline(always)]
fn reorder(mut element: Element, scalar: Scalar, little_endian: Value) -> Element {
    if little_endian.is_truthy() != cfg!(target_endian = "little") {
        element.0[..scalar.bytes()].reverse();
    }
    element
}

/// A span whose first element is at the offset.
#[inline(always)]
fn locate(vm: &mut Vm, view: &DataView, offset: usize, scalar: Scalar) -> JsResult<Span> {
    let span = checked_span(vm, &view.0)?.cast(Scalar::Uint8).skip(offset).cast(scalar);
    if span.is_empty() { Err(vm.range_error(OUTSIDE)) } else { Ok(span) }
}

#[inline(always)]
fn get(vm: &mut Vm, args: &Args, scalar: Scalar) -> JsResult {
    let view = this_view(vm, args)?;
    let offset = to_size(vm, args.get(0), OUTSIDE)?;
    let element = locate(vm, &view, offset, scalar)?.element(0).unwrap_or_default();
    Ok(reorder(element, scalar, args.get(1)).to_value(vm, scalar))
}

#[inline(always)]
fn set(vm: &mut Vm, args: &Args, scalar: Scalar) -> JsResult {
    let view = this_view(vm, args)?;
    let offset = to_size(vm, args.get(0), OUTSIDE)?;
    let element = Element::from_value(vm, scalar, args.get(1))?;
    locate(vm, &view, offset, scalar)?.set_element(0, reorder(element, scalar, args.get(2)));
    Ok(Value::UNDEFINED)
}
