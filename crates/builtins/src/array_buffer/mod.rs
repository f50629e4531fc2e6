//! `ArrayBuffer` and `SharedArrayBuffer`.

mod memory;
mod shared;

pub use memory::detach_array_buffer;
pub(crate) use memory::{BufferObject, attached_bytes, new_array_buffer, to_position, to_size};
pub use shared::SharedBuffer;
pub(crate) use shared::SharedMemory;
use surmise_runtime::*;

use crate::data_view::DataView;

pub(crate) static DEFINITIONS: &[Definition] = &[
    Definition::function(
        Standard::ArrayBuffer,
        Builtin::constructor("ArrayBuffer", 1, |vm, args| UNSHARED.construct(vm, args)),
        &[Member::prototype(Standard::ArrayBufferPrototype), Member::method("isView", 1, is_view), Member::SPECIES],
    ),
    Definition::object(
        Standard::ArrayBufferPrototype,
        &[
            Member::standard("constructor", Standard::ArrayBuffer),
            Member::getter("byteLength", |vm, args| UNSHARED.byte_length(vm, args)),
            Member::getter("maxByteLength", |vm, args| UNSHARED.max_byte_length(vm, args)),
            Member::getter("resizable", |vm, args| UNSHARED.can_grow(vm, args)),
            Member::getter("detached", |vm, args| Ok(UNSHARED.expect(vm, args.this())?.is_detached().into())),
            Member::method("slice", 2, |vm, args| UNSHARED.slice(vm, args)),
            Member::method("resize", 1, resize),
            Member::method("transfer", 0, |vm, args| transfer(vm, args, |buffer| buffer.max_byte_length)),
            Member::method("transferToFixedLength", 0, |vm, args| transfer(vm, args, |_| None)),
            Member::tag("ArrayBuffer"),
        ],
    ),
    Definition::function(
        Standard::SharedArrayBuffer,
        Builtin::constructor("SharedArrayBuffer", 1, |vm, args| SHARED.construct(vm, args)),
        &[Member::prototype(Standard::SharedArrayBufferPrototype), Member::SPECIES],
    ),
    Definition::object(
        Standard::SharedArrayBufferPrototype,
        &[
            Member::standard("constructor", Standard::SharedArrayBuffer),
            Member::getter("byteLength", |vm, args| SHARED.byte_length(vm, args)),
            Member::getter("maxByteLength", |vm, args| SHARED.max_byte_length(vm, args)),
            Member::getter("growable", |vm, args| SHARED.can_grow(vm, args)),
            Member::method("slice", 2, |vm, args| SHARED.slice(vm, args)),
            Member::method("grow", 1, grow),
            Member::tag("SharedArrayBuffer"),
        ],
    ),
];

const INVALID_LENGTH: &str = "Invalid array buffer length";

/// What tells the two classes apart in the methods that both have.
struct Class {
    constructor: Standard,
    prototype: Standard,
    is_shared: bool,
    allocate: fn(&mut Vm, length: usize, max: Option<usize>) -> JsResult<Buffer>,
}

const UNSHARED: Class = Class {
    constructor: Standard::ArrayBuffer,
    prototype: Standard::ArrayBufferPrototype,
    is_shared: false,
    allocate: memory::allocate,
};

const SHARED: Class = Class {
    constructor: Standard::SharedArrayBuffer,
    prototype: Standard::SharedArrayBufferPrototype,
    is_shared: true,
    allocate: SharedMemory::allocate,
};

impl Class {
    #[inline]
    fn expect(&self, vm: &mut Vm, value: Value) -> JsResult<BufferObject> {
        let buffer = value.as_instance::<Buffer>().filter(|buffer| buffer.shared.is_some() == self.is_shared);
        buffer.ok_or_else(|| vm.type_error(format!("{} is no {:?}", vm.describe(value), self.constructor)))
    }

    fn expect_growable(&self, vm: &mut Vm, value: Value) -> JsResult<BufferObject> {
        Some(self.expect(vm, value)?)
            .filter(|buffer| buffer.max_byte_length.is_some())
            .ok_or_else(|| vm.type_error(format!("The {:?} has a fixed length", self.constructor)))
    }

    fn construct(&self, vm: &mut Vm, args: &Args) -> JsResult {
        vm.require_new(args, format_args!("{:?}", self.constructor))?;
        let length = to_size(vm, args.get(0), INVALID_LENGTH)?;
        let max = max_length_option(vm, args.get(1))?;
        if max.is_some_and(|max| length > max) {
            return Err(vm.range_error("The length exceeds maxByteLength"));
        }
        let prototype = vm.prototype_for(args.new_target(), self.prototype)?;
        let buffer = (self.allocate)(vm, length, max)?;
        Ok(vm.new_instance(prototype, buffer).into())
    }

    fn byte_length(&self, vm: &mut Vm, args: &Args) -> JsResult {
        Ok(self.expect(vm, args.this())?.current_length().into())
    }

    fn max_byte_length(&self, vm: &mut Vm, args: &Args) -> JsResult {
        let buffer = self.expect(vm, args.this())?;
        Ok(buffer.max_byte_length.filter(|_| !buffer.is_detached()).unwrap_or(buffer.byte_length).into())
    }

    fn can_grow(&self, vm: &mut Vm, args: &Args) -> JsResult {
        Ok(self.expect(vm, args.this())?.max_byte_length.is_some().into())
    }

    fn slice(&self, vm: &mut Vm, args: &Args) -> JsResult {
        let buffer = self.expect(vm, args.this())?;
        let length = attached_bytes(vm, buffer)?.len();
        let range = to_position(vm, args.get(0), length, 0)?..to_position(vm, args.get(1), length, length)?;
        let constructor = vm.species_constructor(buffer.object(), self.constructor)?;
        let result = vm.construct(constructor, &[range.len().into()], constructor)?;
        let result = self.expect(vm, result.into())?;
        let target = attached_bytes(vm, result)?;
        if result.data == buffer.data {
            return Err(vm.type_error("The species constructor returned the same buffer"));
        }
        if target.len() < range.len() {
            return Err(vm.type_error("The species constructor returned too short a buffer"));
        }
        let source = attached_bytes(vm, buffer)?.clip(range);
        target.copy_bytes_from(vm, source)?;
        Ok(result.into())
    }
}

fn max_length_option(vm: &mut Vm, options: Value) -> JsResult<Option<usize>> {
    let Some(options) = options.as_object() else { return Ok(None) };
    let key = vm.key("maxByteLength");
    let max = vm.get(options, key)?;
    (!max.is_undefined()).then(|| to_size(vm, max, "Invalid array buffer max length")).transpose()
}

fn is_view(_: &mut Vm, args: &Args) -> JsResult {
    let value = args.get(0);
    Ok((value.as_instance::<View>().is_some() || value.as_instance::<DataView>().is_some()).into())
}

fn resize(vm: &mut Vm, args: &Args) -> JsResult {
    let buffer = UNSHARED.expect_growable(vm, args.this())?;
    let length = to_size(vm, args.get(0), INVALID_LENGTH)?;
    let resized = memory::resized(vm, buffer, length, buffer.max_byte_length)?;
    *buffer.edit(vm) = resized;
    Ok(Value::UNDEFINED)
}

fn transfer(vm: &mut Vm, args: &Args, max_length: fn(&Buffer) -> Option<usize>) -> JsResult {
    let buffer = UNSHARED.expect(vm, args.this())?;
    let length = args.get(0);
    let length = if length.is_undefined() { buffer.byte_length } else { to_size(vm, length, INVALID_LENGTH)? };
    let prototype = vm.standard(Standard::ArrayBufferPrototype);
    let moved = memory::resized(vm, buffer, length, max_length(&buffer))?;
    detach_array_buffer(vm, buffer.into())?;
    Ok(vm.new_instance(prototype, moved).into())
}

fn grow(vm: &mut Vm, args: &Args) -> JsResult {
    let buffer = SHARED.expect_growable(vm, args.this())?;
    let length = to_size(vm, args.get(0), INVALID_LENGTH)?;
    if !SharedMemory::of(&buffer).is_some_and(|memory| memory.grow(length)) {
        return Err(vm.range_error("The new length must be between byteLength and maxByteLength"));
    }
    Ok(Value::UNDEFINED)
}
