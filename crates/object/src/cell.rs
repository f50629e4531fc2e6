//! Pointers into the heap, and the kinds of cell.

use std::ops::Deref;
use std::ptr::NonNull;

use surmise_gc::{CellPtr, Header};

/// What a cell is. The order lets one comparison test for an object, or for a function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(u8)]
pub enum Kind {
    /// Holds no pointers, or is traced by its owner.
    Bytes = 1,
    /// A fixed number of values.
    Values,
    /// Rust data that is no object.
    Boxed,
    /// A symbol or a private name.
    Symbol,
    /// A BigInt.
    BigInt,
    /// A string.
    String,
    /// The only kind with in-object slots.
    Object,
    /// An array.
    Array,
    /// An `arguments` object that aliases nothing.
    Arguments,
    /// An ordinary object with a Rust payload. Every kind from here on has one, except `Closure`.
    Instance,
    /// An instance whose payload starts with a `View` that fast paths may trust, as they do a typed array's.
    DataView,
    /// The wrapper of a string.
    StringObject,
    /// An `arguments` object that aliases the parameters.
    MappedArguments,
    /// A typed array.
    TypedArray,
    /// A module's namespace.
    Namespace,
    /// A proxy whose target cannot be called.
    Proxy,
    /// A proxy whose target can be called.
    CallableProxy,
    /// A function written in Rust.
    Native,
    /// The result of `bind`.
    Bound,
    /// An object followed by two words that point at cells or are `undefined`.
    Closure,
}

impl Kind {
    /// Whether scripts see it as an object.
    #[inline]
    pub fn is_object(self) -> bool {
        self >= Kind::Object
    }

    /// Whether it is a function.
    #[inline]
    pub fn is_callable(self) -> bool {
        self >= Kind::CallableProxy
    }

    /// Whether the shape and the elements may not tell the whole truth about the object's properties.
    #[inline]
    pub fn is_exotic(self) -> bool {
        (Kind::StringObject..=Kind::CallableProxy).contains(&self)
    }

    /// Whether code may hold a slice of such a cell across a collection. None does of an object's own slots.
    pub(crate) fn may_be_walked(kind: u8) -> bool {
        ![Kind::Object, Kind::Array, Kind::Arguments, Kind::Closure].map(|kind| kind as u8).contains(&kind)
    }

    #[inline]
    pub(crate) fn has_payload(self) -> bool {
        (Kind::Instance..Kind::Closure).contains(&self)
    }
}

/// A pointer to a cell, which starts with a [`Header`].
#[repr(transparent)]
pub struct Gc<T>(NonNull<T>);

impl<T> Gc<T> {
    /// # Safety
    /// `cell` must be a live `T`.
    #[inline(always)]
    pub unsafe fn from_cell(cell: CellPtr) -> Gc<T> {
        Gc(cell.cast())
    }

    /// # Safety
    /// The cell must be a `U`.
    #[inline(always)]
    pub unsafe fn cast<U>(self) -> Gc<U> {
        Gc(self.0.cast())
    }

    /// The raw pointer.
    #[inline(always)]
    pub fn as_ptr(self) -> *mut T {
        self.0.as_ptr()
    }

    /// The address, which never changes.
    #[inline(always)]
    pub fn address(self) -> usize {
        self.as_ptr() as usize
    }

    /// As the collector knows it.
    #[inline(always)]
    pub fn cell(self) -> CellPtr {
        self.0.cast()
    }

    /// Its first word.
    #[inline(always)]
    pub fn header<'a>(self) -> &'a Header {
        // SAFETY: every cell starts with a header.
        unsafe { self.cell().as_ref() }
    }

    /// What kind of cell it is.
    #[inline(always)]
    pub fn kind(self) -> Kind {
        // SAFETY: the byte is only ever written from a `Kind`.
        unsafe { std::mem::transmute(self.header().kind.get()) }
    }

    /// The address just after the `T`, where a cell of variable size keeps its items.
    #[inline(always)]
    pub(crate) fn tail<Item>(self) -> *mut Item {
        self.as_ptr().wrapping_add(1).cast()
    }
}

impl<T> Deref for Gc<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        // SAFETY: the crate's rule keeps the cell alive.
        unsafe { self.0.as_ref() }
    }
}

impl<T> Clone for Gc<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Gc<T> {}

/// Identity, not contents.
impl<T> PartialEq for Gc<T> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<T> Eq for Gc<T> {}

impl<T> std::hash::Hash for Gc<T> {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.0.hash(state);
    }
}

impl<T> std::fmt::Debug for Gc<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{:?}@{:p}", self.kind(), self.0)
    }
}
