//! Memory that several engines see.

use std::alloc::{self, Layout};
use std::any::Any;
use std::ptr::NonNull;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use surmise_runtime::*;

use super::memory::allocation_failed;
use crate::atomics::WaiterList;

/// It never moves, so all that it may grow to is allocated at once. The system commits pages as they are touched.
pub(crate) struct SharedMemory {
    data: NonNull<u8>,
    layout: Layout,
    length: AtomicUsize,
    max_length: Option<usize>,
    /// The host has taken a handle, so other threads may have it.
    exported: AtomicBool,
    pub waiters: WaiterList,
}

// SAFETY: the allocation belongs to no thread.
unsafe impl Send for SharedMemory {}
// SAFETY: the fields are atomic or constant, and the bytes behind `data` are for scripts to synchronize.
unsafe impl Sync for SharedMemory {}

impl Drop for SharedMemory {
    fn drop(&mut self) {
        // SAFETY: it was allocated with this layout.
        unsafe { alloc::dealloc(self.data.as_ptr(), self.layout) }
    }
}

impl SharedBytes for SharedMemory {
    fn byte_length(&self) -> usize {
        self.length.load(Ordering::SeqCst)
    }

    fn capacity(&self) -> usize {
        self.layout.size()
    }
}

impl SharedMemory {
    pub(super) fn allocate(vm: &mut Vm, length: usize, max_length: Option<usize>) -> JsResult<Buffer> {
        let capacity = max_length.unwrap_or(length);
        vm.reserve_buffer(capacity)?;
        let layout = Layout::array::<u64>(capacity.div_ceil(8).max(1)).map_err(|_| allocation_failed(vm))?;
        // SAFETY: the size is not zero.
        let data = NonNull::new(unsafe { alloc::alloc_zeroed(layout) }).ok_or_else(|| allocation_failed(vm))?;
        let (length, exported, waiters) = (length.into(), false.into(), WaiterList::default());
        Ok(Arc::new(SharedMemory { data, layout, length, max_length, exported, waiters }).into_buffer(vm))
    }

    fn into_buffer(self: Arc<Self>, vm: &mut Vm) -> Buffer {
        vm.heap.charge(self.capacity());
        Buffer {
            data: self.data.as_ptr(),
            byte_length: self.byte_length(),
            max_byte_length: self.max_length,
            bytes: None,
            shared: Some(vm.new_boxed::<Arc<dyn SharedBytes>>(self)),
        }
    }

    pub(crate) fn of(buffer: &Buffer) -> Option<Arc<SharedMemory>> {
        let memory: Arc<dyn SharedBytes> = (**buffer.shared?).clone();
        (memory as Arc<dyn Any + Send + Sync>).downcast().ok()
    }

    /// Returns whether the length was neither below the present one nor above the maximum.
    pub(super) fn grow(&self, length: usize) -> bool {
        self.max_length.is_some_and(|max| length <= max) && self.length.fetch_max(length, Ordering::SeqCst) <= length
    }

    pub(crate) fn is_exported(&self) -> bool {
        self.exported.load(Ordering::Relaxed)
    }
}

/// The memory of a `SharedArrayBuffer`, on its way to another engine or thread.
#[derive(Clone)]
pub struct SharedBuffer(Arc<SharedMemory>);

impl SharedBuffer {
    /// `None` unless the value is a `SharedArrayBuffer`.
    pub fn of(value: Value) -> Option<SharedBuffer> {
        let memory = SharedMemory::of(&*value.as_instance::<Buffer>()?)?;
        memory.exported.store(true, Ordering::Relaxed);
        Some(SharedBuffer(memory))
    }

    /// A new `SharedArrayBuffer` over the same memory.
    pub fn wrap(&self, vm: &mut Vm) -> Gc<Object> {
        let (prototype, buffer) = (vm.standard(Standard::SharedArrayBufferPrototype), self.0.clone().into_buffer(vm));
        vm.new_instance(prototype, buffer).object()
    }
}
