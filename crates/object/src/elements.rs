//! Indexed properties.
//!
//! Dense elements are boxed values in every kind, with zero for a hole, so widening to `Any` is one byte store and
//! a reader that does not care about the kind has one path. The kind is in the header rather than the shape, so
//! it does not make named accesses polymorphic. Elements that are far apart or have unusual attributes are
//! properties of a dictionary, except that sealing or freezing an array leaves them where they are.

use std::cell::Cell;

use crate::short::copy_values;
use crate::storage::Storage;
use crate::{Abandoned, Attributes, Gc, Instance, Key, Kind, Object, Scalar, ShapeId, Store, Value, View};

/// How a cell answers to an index.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(u8)]
pub enum Indexing {
    /// A symbol or BigInt.
    None,
    /// The units of a wrapped string.
    String,
    /// The runtime decides; anything that is stored is sparse.
    Exotic,
    /// The elements are properties of a dictionary.
    Sparse,
    /// Dense elements of any type, in an object that is no array.
    Object,
    /// An array of int32s and holes.
    Int32,
    /// An array of numbers in double form, and holes.
    Double,
    /// An array of anything.
    Any,
    /// A sealed array of anything. Only its elements' values can change while it stays dense.
    Sealed,
    /// A frozen array of anything.
    Frozen,
    /// A typed array whose elements can be reached directly.
    Int8Array,
    /// A typed array whose elements can be reached directly.
    Uint8Array,
    /// A typed array whose elements can be reached directly.
    Uint8ClampedArray,
    /// A typed array whose elements can be reached directly.
    Int16Array,
    /// A typed array whose elements can be reached directly.
    Uint16Array,
    /// A typed array whose elements can be reached directly.
    Int32Array,
    /// A typed array whose elements can be reached directly.
    Uint32Array,
    /// A typed array whose elements can be reached directly.
    Float32Array,
    /// A typed array whose elements can be reached directly.
    Float64Array,
}

impl Indexing {
    const TYPED: [(Indexing, Scalar); 9] = [
        (Indexing::Int8Array, Scalar::Int8),
        (Indexing::Uint8Array, Scalar::Uint8),
        (Indexing::Uint8ClampedArray, Scalar::Uint8Clamped),
        (Indexing::Int16Array, Scalar::Int16),
        (Indexing::Uint16Array, Scalar::Uint16),
        (Indexing::Int32Array, Scalar::Int32),
        (Indexing::Uint32Array, Scalar::Uint32),
        (Indexing::Float32Array, Scalar::Float32),
        (Indexing::Float64Array, Scalar::Float64),
    ];

    /// Every variant, in order.
    #[inline]
    pub fn all() -> impl Iterator<Item = Indexing> {
        // SAFETY: the variants are numbered from zero without gaps.
        (0..=Indexing::Float64Array as u8).map(|byte| unsafe { std::mem::transmute(byte) })
    }

    /// For a typed array over a buffer that can neither be resized nor shared.
    #[inline]
    pub fn of_scalar(scalar: Scalar) -> Indexing {
        Indexing::TYPED.get(scalar as usize).map_or(Indexing::Exotic, |pair| pair.0)
    }

    /// The type of the elements, for a typed array.
    #[inline]
    pub fn scalar(self) -> Option<Scalar> {
        Indexing::TYPED.iter().find(|pair| pair.0 == self).map(|pair| pair.1)
    }

    /// Whether it is an array with its elements in a row.
    #[inline(always)]
    pub fn is_dense_array(self) -> bool {
        (Indexing::Int32..=Indexing::Any).contains(&self)
    }

    /// Whether the elements are values in a row.
    #[inline(always)]
    pub fn is_dense(self) -> bool {
        (Indexing::Object..=Indexing::Any).contains(&self)
    }

    /// Whether the elements are dense, or would be if they could change freely.
    #[inline(always)]
    pub fn is_readable(self) -> bool {
        (Indexing::Object..=Indexing::Frozen).contains(&self)
    }

    /// The same for an array.
    #[inline(always)]
    pub fn is_readable_array(self) -> bool {
        (Indexing::Int32..=Indexing::Frozen).contains(&self)
    }

    /// The attributes of each readable element.
    #[inline]
    pub fn attributes(self) -> Attributes {
        match self {
            Indexing::Sealed => Attributes::ENUMERABLE | Attributes::WRITABLE,
            Indexing::Frozen => Attributes::ENUMERABLE,
            _ => Attributes::DEFAULT,
        }
    }

    /// Whether elements may be among the properties.
    #[inline]
    pub fn may_be_sparse(self) -> bool {
        matches!(self, Indexing::Exotic | Indexing::Sparse)
    }

    /// Puts values that this kind admits in the form in which it holds them.
    #[inline]
    pub fn adapt(self, values: &mut [Value]) {
        if self == Indexing::Double {
            values.iter_mut().for_each(|value| *value = value.as_int().map_or(*value, |int| Value::double(int.into())));
        }
    }

    /// The narrowest kind of array that can hold `value`.
    #[inline(always)]
    pub fn for_element(value: Value) -> Indexing {
        if value.is_int() || value.is_hole() {
            Indexing::Int32
        } else if value.is_number() {
            Indexing::Double
        } else {
            Indexing::Any
        }
    }
}

/// While its elements are dense, an array's length is within their capacity, and all beyond it are holes.
#[repr(C)]
pub struct Array {
    object: Object,
    pub(crate) length: Cell<u32>,
    length_is_frozen: Cell<bool>,
}

/// Indices below this never make the elements sparse.
const ALWAYS_DENSE: usize = 1024;
/// Dense elements grow to at most this many slots for each one that is present.
pub(crate) const MAX_SPARSENESS: usize = 32;

impl<T> Gc<T> {
    /// Only for cells that scripts can see.
    #[inline(always)]
    pub fn indexing(self) -> Indexing {
        debug_assert!(self.kind() >= Kind::Symbol);
        // SAFETY: in those cells the byte is only ever written from an `Indexing`.
        unsafe { std::mem::transmute(self.header().flags.get()) }
    }
}

impl Gc<Instance<View>> {
    /// Opens the typed array to fast paths: see [`View`]. They take its length as an int32, so a longer one stays shut.
    #[inline]
    pub fn allow_direct_access(self) {
        if i32::try_from(self.length).is_ok() {
            self.object().set_indexing(Indexing::of_scalar(self.scalar));
        }
    }
}

impl Gc<Object> {
    #[inline(always)]
    pub(crate) fn set_indexing(self, indexing: Indexing) {
        self.header().flags.set(indexing as u8);
    }

    /// The object as an array, if it is one.
    #[inline(always)]
    pub fn as_array(self) -> Option<Gc<Array>> {
        // SAFETY: the kind says so.
        (self.kind() == Kind::Array).then(|| unsafe { self.cast() })
    }

    #[inline(always)]
    pub(crate) fn dense_len(self) -> usize {
        if self.indexing().is_readable_array() {
            // SAFETY: only arrays have these kinds.
            unsafe { self.cast::<Array>() }.len()
        } else {
            self.elements.get().capacity()
        }
    }

    /// The [readable](Indexing::is_readable) elements, holes included; none if the object has other kinds.
    /// The borrow must end before they change.
    #[inline(always)]
    pub fn dense_elements<'a>(self) -> &'a [Value] {
        // SAFETY: the length is within the capacity.
        unsafe { std::slice::from_raw_parts(self.elements.get().as_ptr(), self.dense_len()) }
    }

    /// The element, unless it is a hole or is not stored densely.
    #[inline(always)]
    pub fn dense_element(self, index: usize) -> Option<Value> {
        self.dense_elements().get(index).copied().filter(|value| !value.is_hole())
    }

    /// Widens the kind as `value` needs, and returns the value as that kind holds it.
    #[inline(always)]
    fn conform(self, value: Value) -> Value {
        match self.indexing() {
            Indexing::Int32 if value.is_int() => value,
            Indexing::Int32 | Indexing::Double => match value.as_number() {
                Some(number) if self.indexing() == Indexing::Double => Value::double(number),
                _ => self.widen_for(value),
            },
            _ => value,
        }
    }

    #[cold]
    fn widen_for(self, value: Value) -> Value {
        self.widen_elements(Indexing::for_element(value));
        value
    }

    /// Makes a dense array's kind at least `to`.
    pub fn widen_elements(self, to: Indexing) {
        if self.indexing() == Indexing::Int32 && to == Indexing::Double {
            let len = self.dense_len();
            to.adapt(&mut self.elements.get().values()[..len]);
        }
        self.set_indexing(self.indexing().max(to));
    }

    /// Writes within [`dense_elements`](Self::dense_elements). The value may be the hole.
    #[inline(always)]
    pub fn set_dense_element(self, store: &mut Store, index: usize, value: Value) {
        assert!(index < self.dense_len());
        let value = self.conform(value);
        let address = self.elements.get().as_ptr().wrapping_add(index);
        // SAFETY: checked above.
        unsafe { address.write(value) };
        if !value.is_hole() {
            store.slot_barrier(self, address, value);
        }
    }

    /// Makes room for `needed` dense elements.
    #[inline(never)]
    pub fn reserve_elements(self, store: &mut Store, needed: usize) {
        let elements = self.elements.get();
        if needed > elements.capacity() {
            if self.is_prototype() {
                store.prototypes_lack_elements.fire();
            }
            let grown =
                if elements.capacity() < 1 << 16 { elements.capacity() * 2 + 4 } else { elements.capacity() / 2 * 3 };
            self.elements.set(elements.resized(store, self.dense_len(), needed.max(grown)));
            store.heap.note_outgrown(elements.capacity() * size_of::<Value>());
            store.barrier(self);
        }
    }

    /// Whether the elements are dense, and can stay so with `index` among them. Room is only made while a fair share
    /// of it is in use, and as it doubles each time, counting that is amortized.
    #[inline]
    pub fn can_stay_dense(self, index: u32) -> bool {
        let (index, capacity) = (index as usize, self.elements.get().capacity());
        let is_well_used = || {
            self.dense_elements().iter().rev().filter(|value| !value.is_hole()).nth(index / MAX_SPARSENESS).is_some()
        };
        self.indexing().is_dense()
            && (index < capacity.max(ALWAYS_DENSE) || (index < Array::MAX_DENSE && is_well_used()))
    }

    /// Creates an element that the object lacks, and lengthens an array to cover it.
    pub fn add_element(self, store: &mut Store, index: u32, value: Value, attributes: Attributes) {
        let position = index as usize;
        let capacity = self.elements.get().capacity();
        let dense = attributes == Attributes::DEFAULT && self.can_stay_dense(index);
        if !dense {
            store.make_sparse(self);
        } else if position >= capacity {
            self.reserve_elements(store, position + 1);
        }
        self.as_array().inspect(|array| array.length.set(array.length.get().max(index + 1)));
        if dense {
            return self.set_dense_element(store, position, value);
        }
        if self.is_prototype() {
            store.prototypes_lack_elements.fire();
        }
        store.add_property(self, Key::index(index), value, attributes);
        store.consider_dense(self);
    }
}

impl Array {
    /// The most elements that are kept dense.
    pub const MAX_DENSE: usize = 1 << 27;
    /// The largest length for which room is made before the elements come.
    pub const MAX_PREALLOCATED: usize = 1 << 25;

    /// Its `length`.
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.length.get() as usize
    }

    /// Whether its length is zero.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Whether its `length` may change.
    #[inline]
    pub fn length_is_writable(&self) -> bool {
        !self.length_is_frozen.get()
    }
}

impl Gc<Array> {
    /// As a plain object.
    #[inline(always)]
    pub fn object(self) -> Gc<Object> {
        // SAFETY: an array starts with an object.
        unsafe { self.cast() }
    }

    /// A dense array is also extensible, and its length and elements are writable.
    #[inline(always)]
    pub fn is_dense(self) -> bool {
        self.indexing().is_dense_array()
    }

    /// Appends an element, or a hole. The array must be extensible, with a writable length below the maximum.
    #[inline(always)]
    pub fn push(self, store: &mut Store, value: Value) {
        let len = self.len();
        if len < self.object.elements.get().capacity() {
            self.length.set(len as u32 + 1);
            self.object().set_dense_element(store, len, value);
        } else if self.is_dense() && len < Array::MAX_DENSE * 8 {
            // Callers rely on it staying dense, and turning sparse could take eight times the memory at one stroke.
            self.object().reserve_elements(store, len + 1);
            self.length.set(len as u32 + 1);
            self.object().set_dense_element(store, len, value);
        } else if value.is_hole() {
            self.resize(store, len as u32 + 1);
        } else {
            self.object().add_element(store, len as u32, value, Attributes::DEFAULT);
        }
    }

    /// Appends another dense array's elements from `start` on to this dense one. They must fit [`Array::MAX_DENSE`].
    pub fn append(self, store: &mut Store, source: Gc<Array>, start: usize) -> Result<(), Abandoned> {
        assert!(self.is_dense() && source.is_dense() && self != source);
        let (object, more) = (self.object(), &source.object().dense_elements()[start..]);
        if self.len() + more.len() > object.elements.get().capacity() {
            object.reserve_elements(store, self.len() + more.len());
        }
        if source.indexing() > self.indexing() {
            object.widen_elements(source.indexing());
        }
        store.barrier(self);
        let converts = source.indexing() == Indexing::Int32 && self.indexing() == Indexing::Double;
        store.watch.in_pieces(more.len(), |piece| {
            let added = &mut object.elements.get().values()[self.len()..][..piece.len()];
            // SAFETY: the room was just made, and two arrays never share their storage.
            unsafe { copy_values(added.as_mut_ptr(), &more[piece]) };
            if converts {
                Indexing::Double.adapt(added);
            }
            self.length.set((self.len() + added.len()) as u32);
        })
    }

    /// Whether dense elements would stay so if the length were set to `len`.
    #[inline]
    pub fn can_hold_densely(self, store: &Store, len: usize) -> bool {
        len <= self.object.elements.get().capacity()
            || (len <= Array::MAX_PREALLOCATED && store.heap.has_room(len * size_of::<Value>()))
    }

    /// Drops dense elements beyond the new length. Sparse ones must have been deleted.
    #[inline(always)]
    pub fn set_len(self, store: &mut Store, len: u32) {
        if (self.len()..=self.object.elements.get().capacity()).contains(&(len as usize)) {
            self.length.set(len);
        } else {
            self.resize(store, len);
        }
    }

    fn resize(self, store: &mut Store, len: u32) {
        let (object, new, old) = (self.object(), len as usize, self.len());
        let elements = object.elements.get();
        if self.is_dense() && new < old {
            // Moving what stays is quicker than clearing a vast number of elements.
            if (elements.capacity() > 256 && new < elements.capacity() / 8) || old - new > 1 << 22 {
                object.elements.set(elements.resized(store, new, (new * 2).min(old)));
                store.barrier(object);
            } else {
                elements.values()[new..old].fill(Value::HOLE);
            }
        } else if self.is_dense() && new > elements.capacity() {
            if self.can_hold_densely(store, new) {
                object.reserve_elements(store, new);
            } else {
                store.make_sparse(object);
            }
        }
        self.length.set(len);
    }

    /// Makes its `length` read-only.
    pub fn freeze_length(self, store: &mut Store) {
        if self.indexing() != Indexing::Frozen {
            store.make_sparse(self.object());
        }
        self.length_is_frozen.set(true);
    }

    /// A dense array's elements, for moving them about or writing values that fit its kind as they are. The borrow
    /// must end before anything else touches the array or collects.
    #[inline(always)]
    pub fn edit_elements<'a>(self, store: &mut Store) -> &'a mut [Value] {
        if self.indexing() == Indexing::Any {
            store.barrier(self);
        }
        &mut self.object.elements.get().values()[..self.object().dense_len()]
    }

    /// Removes a dense array's first elements, in time proportional to their number.
    pub fn drop_front(self, count: usize) {
        assert!(self.is_dense() && count <= self.len());
        self.object.elements.set(self.object.elements.get().without_first(count));
        self.length.set((self.len() - count) as u32);
    }

    /// Inserts holes before a dense array's first element, in amortized time proportional to their number.
    pub fn open_front(self, store: &mut Store, count: usize) {
        assert!(self.is_dense());
        let (elements, len) = (self.object.elements.get(), self.len());
        let opened = elements.with_room_in_front(count).unwrap_or_else(|| {
            if self.object().is_prototype() {
                store.prototypes_lack_elements.fire();
            }
            let grown = elements.moved(store, len, count + len / 2 + 2, len + len / 4 + 1);
            store.barrier(self);
            grown.with_room_in_front(count).expect("it was just made")
        });
        self.object.elements.set(opened);
        self.length.set((len + count) as u32);
    }
}

impl Store {
    /// An empty array. `shape` must be an array's, without properties.
    #[inline(always)]
    pub fn new_array_of_shape(&mut self, shape: ShapeId, kind: Indexing, capacity: usize) -> Gc<Array> {
        debug_assert!(kind.is_dense_array() && self.shape(shape).object_kind() == Kind::Array);
        // SAFETY: zeroes make the rest of an empty array.
        unsafe {
            let object = self.allocate_object(Kind::Array, shape, size_of::<Array>());
            object.set_indexing(kind);
            object.elements.set(Storage::new(self, capacity));
            object.cast()
        }
    }

    /// An array of `values`, which may include holes, whose kind is at least `kind`.
    #[inline(always)]
    pub fn new_array_of_values(&mut self, shape: ShapeId, kind: Indexing, values: &[Value]) -> Gc<Array> {
        let kind = if kind == Indexing::Any {
            kind
        } else {
            values.iter().fold(kind, |kind, &value| kind.max(Indexing::for_element(value)))
        };
        let array =
            self.new_array_of_elements(shape, if kind == Indexing::Double { Indexing::Int32 } else { kind }, values);
        if kind == Indexing::Double {
            array.object().widen_elements(kind);
        }
        array
    }

    /// An array of elements that are already as `kind` holds them.
    #[inline(always)]
    pub fn new_array_of_elements(&mut self, shape: ShapeId, kind: Indexing, elements: &[Value]) -> Gc<Array> {
        let array = self.new_array_of_shape(shape, kind, 0);
        array.length.set(elements.len() as u32);
        array.object.elements.set(Storage::starting_with(self, elements, 0));
        array
    }

    /// Gives a fresh object that is no array its elements.
    pub fn fill_elements(&mut self, object: Gc<Object>, values: &[Value]) {
        assert!(object.indexing() == Indexing::Object);
        object.elements.set(Storage::starting_with(self, values, 0));
        self.barrier(object);
    }
}
