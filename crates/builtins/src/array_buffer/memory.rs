//! Allocating, resizing and detaching the memory of unshared buffers.

use surmise_runtime::*;

pub(crate) type BufferObject = Gc<Instance<Buffer>>;

/// The most that a buffer may ask to grow to, whatever the heap's limit is.
const MAX_BYTE_LENGTH: u64 = 1 << 40;

/// Converts a length or an offset. One that no buffer could reach may come out larger still.
#[inline]
pub(crate) fn to_size(vm: &mut Vm, value: Value, complaint: &str) -> JsResult<usize> {
    match value.as_int().and_then(|int| usize::try_from(int).ok()) {
        Some(size) => Ok(size),
        None => vm.to_index(value, complaint).map(|size| size.try_into().unwrap_or(usize::MAX)),
    }
}

/// A position within `0..=length`, counted from the end if it is negative.
#[inline]
pub(crate) fn to_position(vm: &mut Vm, value: Value, length: usize, default: usize) -> JsResult<usize> {
    vm.to_relative_index(value, length as u64, default as u64).map(|position| position as usize)
}

#[cold]
pub(super) fn allocation_failed(vm: &mut Vm) -> Thrown {
    vm.range_error("Array buffer allocation failed")
}

/// The buffer's bytes, or a `TypeError` if it is detached.
#[inline]
pub(crate) fn attached_bytes(vm: &mut Vm, buffer: BufferObject) -> JsResult<Span> {
    Span::of_buffer(&buffer).ok_or_else(|| vm.type_error("Cannot use a detached ArrayBuffer"))
}

#[inline]
fn new_bytes(vm: &mut Vm, length: usize) -> JsResult<Gc<Bytes>> {
    vm.reserve_buffer(length)?;
    Ok(vm.new_bytes(length))
}

#[inline]
fn owning(bytes: Gc<Bytes>, byte_length: usize, max_byte_length: Option<usize>) -> Buffer {
    Buffer { data: bytes.data(), byte_length, max_byte_length, bytes: Value::cell(bytes).as_cell(), shared: None }
}

/// Zeroed memory. A resizable buffer takes room only as it grows.
#[inline]
pub(super) fn allocate(vm: &mut Vm, length: usize, max: Option<usize>) -> JsResult<Buffer> {
    if max.is_some_and(|max| length > max) || max.unwrap_or(length) as u64 > MAX_BYTE_LENGTH {
        return Err(allocation_failed(vm));
    }
    Ok(owning(new_bytes(vm, length)?, length, max))
}

/// A zeroed `ArrayBuffer` of fixed length.
#[inline]
pub(crate) fn new_array_buffer(vm: &mut Vm, length: usize) -> JsResult<BufferObject> {
    let prototype = vm.standard(Standard::ArrayBufferPrototype);
    let buffer = allocate(vm, length, None)?;
    Ok(vm.new_instance(prototype, buffer))
}

/// The buffer's contents at another length, in the same cell if that is neither too small nor mostly wasted. The bytes
/// of a cell beyond its buffer's length are always zero.
pub(super) fn resized(vm: &mut Vm, buffer: BufferObject, length: usize, max: Option<usize>) -> JsResult<Buffer> {
    let old = attached_bytes(vm, buffer)?;
    if max.is_some_and(|max| length > max) {
        return Err(vm.range_error("The new length exceeds the buffer's maxByteLength"));
    }
    if let Some(cell) = buffer.heap_bytes().filter(|cell| (cell.len() / 4..=cell.len()).contains(&length)) {
        // SAFETY: any bits are bytes, and the borrow ends here.
        let dropped = unsafe { old.skip(length).as_slice::<u8>() };
        vm.pass(|watch| watch.edit(dropped, |piece| piece.fill(0)))?;
        return Ok(owning(cell, length, max));
    }
    let roomy = length.saturating_add(length / 2).min(max.unwrap_or(length));
    let capacity = if vm.heap.has_room(roomy) { roomy } else { length };
    let moved = owning(new_bytes(vm, capacity)?, length, max);
    Span::of_buffer(&moved).map_or(Ok(()), |bytes| bytes.copy_bytes_from(vm, old))?;
    Ok(moved)
}

/// Takes the memory from an `ArrayBuffer`, and throws a `TypeError` for any other value.
pub fn detach_array_buffer(vm: &mut Vm, value: Value) -> JsResult<()> {
    let buffer = value.as_instance::<Buffer>().filter(|buffer| buffer.shared.is_none());
    let buffer = buffer.ok_or_else(|| vm.type_error("Only an ArrayBuffer can be detached"))?.edit_untraced();
    (buffer.data, buffer.byte_length, buffer.bytes) = (std::ptr::null_mut(), 0, None);
    vm.buffers_stay_attached.fire();
    Ok(())
}
