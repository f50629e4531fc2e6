//! Buffers and typed arrays, whose memory passes between Rust and JavaScript without copying.

use std::ops::Range;
use std::ptr::NonNull;

use surmise_runtime::{Buffer, Scalar, Span, Standard, Value as Raw, View, Visitor, Vm};

use crate::convert::read;
use crate::error::Catch;
use crate::{Engine, Error, Object, Result, Value};

mod sealed {
    pub trait Sealed {
        const SCALAR: surmise_runtime::Scalar;
        const CLASS: surmise_runtime::Standard;
    }
}

/// A number type that has a typed array.
pub trait Element: sealed::Sealed + Copy + Send + 'static {}

macro_rules! elements {
    ($($ty:ty: $scalar:ident $class:ident),* $(,)?) => {$(
        impl Element for $ty {}

        impl sealed::Sealed for $ty {
            const SCALAR: Scalar = Scalar::$scalar;
            const CLASS: Standard = Standard::$class;
        }
    )*};
}

elements! {
    i8: Int8 Int8Array,
    u8: Uint8 Uint8Array,
    i16: Int16 Int16Array,
    u16: Uint16 Uint16Array,
    i32: Int32 Int32Array,
    u32: Uint32 Uint32Array,
    f32: Float32 Float32Array,
    f64: Float64 Float64Array,
    i64: BigInt64 BigInt64Array,
    u64: BigUint64 BigUint64Array,
}

fn has_elements(raw: Raw, scalar: Scalar) -> bool {
    let alike = |actual| actual == scalar || (actual, scalar) == (Scalar::Uint8Clamped, Scalar::Uint8);
    raw.as_instance::<View>().is_some_and(|view| alike(view.scalar))
}

handle! {
    /// An `ArrayBuffer`.
    ArrayBuffer(Object), |raw| raw.as_instance::<Buffer>().is_some_and(|buffer| buffer.shared.is_none()),
    "an ArrayBuffer"
}

handle! {
    /// A typed array whose elements are `T`s.
    TypedArray<T: Element>(Object), |raw| has_elements(raw, T::SCALAR), format_args!("a {:?}", T::CLASS)
}

/// A `Uint8Array` or `Uint8ClampedArray`.
pub type Uint8Array = TypedArray<u8>;

/// Owns the memory of a buffer that the host gave.
struct Adopted<T>(Vec<T>);

impl<T> surmise_runtime::Trace for Adopted<T> {
    fn trace(&self, visitor: &mut Visitor) {
        visitor.retain(self.0.capacity() * size_of::<T>());
    }
}

fn new_buffer(vm: &mut Vm, data: *mut u8, byte_length: usize, owner: Raw) -> Raw {
    let prototype = vm.standard(Standard::ArrayBufferPrototype);
    let buffer = Buffer { data, byte_length, max_byte_length: None, bytes: owner.as_cell(), shared: None };
    vm.new_instance(prototype, buffer).into()
}

fn copy<T: Element>(vm: &mut Vm, elements: &[T]) -> Result<Raw> {
    let length = size_of_val(elements);
    vm.reserve_buffer(length).catch(vm)?;
    let bytes = vm.new_bytes(length);
    // SAFETY: the cell is fresh, and has this many bytes.
    unsafe { bytes.data().copy_from_nonoverlapping(elements.as_ptr().cast(), length) };
    Ok(new_buffer(vm, bytes.data(), length, Raw::cell(bytes)))
}

fn adopt<T: Element>(vm: &mut Vm, mut elements: Vec<T>) -> Result<Raw> {
    let (data, length) = (elements.as_mut_ptr().cast::<u8>(), size_of_val(&*elements));
    // A script may view any buffer as doubles.
    if length == 0 || !data.cast::<u64>().is_aligned() {
        return copy(vm, &elements);
    }
    let capacity = elements.capacity() * size_of::<T>();
    vm.reserve_buffer(capacity).catch(vm)?;
    vm.heap.charge(capacity);
    let owner = vm.new_boxed(Adopted(elements));
    // SAFETY: the cell is fresh, and nothing touches its vector until it dies.
    unsafe { vm.heap.adopt(owner.cell(), data.addr()..data.addr() + length) };
    Ok(new_buffer(vm, data, length, Raw::cell(owner)))
}

fn view<T: Element>(vm: &mut Vm, buffer: Raw) -> Result<Raw> {
    let class = vm.standard(T::CLASS);
    vm.construct(class, &[buffer], class).map(Raw::from).catch(vm)
}

pub(crate) fn copy_to_uint8_array(vm: &mut Vm, bytes: &[u8]) -> Result<Raw> {
    copy(vm, bytes).and_then(|buffer| view::<u8>(vm, buffer))
}

/// The bytes of a buffer or a typed array; `None` for any other value.
pub(crate) fn bytes_of(raw: Raw) -> Option<Result<NonNull<[u8]>>> {
    let (buffer, span) = match raw.as_instance::<View>() {
        Some(view) => (view.buffer, Span::of(&view)),
        None => raw.as_instance::<Buffer>().map(|buffer| (buffer, Span::of_buffer(&buffer)))?,
    };
    if buffer.shared.is_some() {
        return Some(Err(Error::type_error(
            "a SharedArrayBuffer cannot be borrowed, as other threads may write to it",
        )));
    }
    let bytes = span.and_then(|span| NonNull::new(std::ptr::slice_from_raw_parts_mut(span.data(), span.byte_len())));
    Some(bytes.ok_or_else(|| Error::type_error("the buffer is detached, or has become too short")))
}

/// Memory that the host is looking at.
pub(crate) struct Borrow {
    addresses: Range<usize>,
    is_exclusive: bool,
}

impl Borrow {
    fn excludes(&self, other: &Borrow) -> bool {
        let (a, b) = (&self.addresses, &other.addresses);
        (self.is_exclusive || other.is_exclusive) && a.start.max(b.start) < a.end.min(b.end)
    }
}

/// Runs `body` while nothing can detach, resize, free or write the elements, and if `is_exclusive`, read them.
fn borrow<T, R>(value: &Value, is_exclusive: bool, body: impl FnOnce(NonNull<[T]>) -> R) -> Result<R> {
    struct Release<'a>(&'a std::cell::RefCell<Vec<Borrow>>);

    impl Drop for Release<'_> {
        fn drop(&mut self) {
            self.0.borrow_mut().pop();
        }
    }

    let root = value.root().expect("the handle is to a cell");
    let session = root.engine.machine.lock();
    let is_first = session.borrows.borrow().is_empty();
    let _frozen = is_first.then(|| session.freeze()).transpose()?;
    let bytes = bytes_of(root.get()?).expect("it was tested")?;
    let wanted = Borrow { addresses: bytes.addr().get()..bytes.addr().get() + bytes.len(), is_exclusive };
    if session.borrows.borrow().iter().any(|other| other.excludes(&wanted)) {
        return Err(Error::Borrowed);
    }
    session.borrows.borrow_mut().push(wanted);
    let _release = Release(&session.borrows);
    Ok(body(NonNull::slice_from_raw_parts(bytes.cast(), bytes.len() / size_of::<T>())))
}

macro_rules! slice_access {
    ($element:ty) => {
        /// Looks at the memory in place. Within `body`, other buffers can be borrowed, but any other use of the
        /// engine gives [`Error::Busy`]. Fails if the buffer is detached or shared between threads.
        pub fn with_slice<R>(&self, body: impl FnOnce(&[$element]) -> R) -> Result<R> {
            // SAFETY: the promise of `borrow`. Views are aligned, and any bits are a number.
            borrow(self, false, |elements| body(unsafe { elements.as_ref() }))
        }

        /// Like [`with_slice`](Self::with_slice), for writing. Borrows that overlap it give [`Error::Borrowed`].
        pub fn with_slice_mut<R>(&self, body: impl FnOnce(&mut [$element]) -> R) -> Result<R> {
            // SAFETY: the promise of `borrow`. Views are aligned, and any bits are a number.
            borrow(self, true, |mut elements| body(unsafe { elements.as_mut() }))
        }

        /// Copies the memory.
        pub fn to_vec(&self) -> Result<Vec<$element>> {
            self.with_slice(<[$element]>::to_vec)
        }
    };
}

impl ArrayBuffer {
    slice_access!(u8);

    /// Takes the memory away from scripts, so that its views become empty.
    pub fn detach(&self) -> Result<()> {
        self.enter(|vm, raw| surmise_builtins::detach_array_buffer(vm, raw).catch(vm))
    }
}

impl<T: Element> TypedArray<T> {
    slice_access!(T);

    /// The buffer that it is a view of.
    pub fn buffer(&self) -> Result<ArrayBuffer> {
        self.enter(|vm, raw| read(vm, raw.as_instance::<View>().expect("it was tested").buffer.into()))
    }
}

impl Engine {
    /// An `ArrayBuffer` that takes over the vector's memory, which then counts toward the heap limit.
    pub fn array_buffer(&self, bytes: Vec<u8>) -> Result<ArrayBuffer> {
        self.enter(|vm| adopt(vm, bytes).and_then(|buffer| read(vm, buffer)))
    }

    /// A typed array that takes over the vector's memory, which then counts toward the heap limit.
    pub fn typed_array<T: Element>(&self, elements: Vec<T>) -> Result<TypedArray<T>> {
        self.enter(|vm| {
            let buffer = adopt(vm, elements)?;
            view::<T>(vm, buffer).and_then(|array| read(vm, array))
        })
    }
}
