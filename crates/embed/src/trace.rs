//! Showing the collector which handles the host's data holds.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::{BTreeMap, BTreeSet, BinaryHeap, HashMap, HashSet, LinkedList, VecDeque};

use surmise_runtime::{Value as Raw, Visitor};

use crate::{Engine, Value, WeakEngine};

/// Data that can list the handles that it owns. Derive it; `#[trace(skip)]` leaves a field out.
///
/// A handle in a [`Class`](crate::Class) instance that is listed keeps its value alive only while the instance is, so
/// a cycle through it is collected. No mistake here is unsafe: a handle that is left out keeps its value alive
/// regardless, and one that is listed but not owned may come to give [`Error::Collected`](crate::Error::Collected).
#[diagnostic::on_unimplemented(
    message = "the collector cannot look into `{Self}`",
    note = "add `#[derive(surmise::Trace)]` to the type, or `#[trace(skip)]` to a field that holds no JavaScript values"
)]
pub trait Trace {
    /// Calls `trace` on each part that may hold a handle. It runs within a collection, so it cannot use the engine.
    fn trace(&self, tracer: &mut Tracer<'_>);

    /// `false` lets the collector skip a type that never holds one.
    const HOLDS_HANDLES: bool = true;
}

/// A collection that is looking into one instance.
pub struct Tracer<'a> {
    engine: &'a Engine,
    holder: Raw,
    visitor: &'a mut Visitor,
}

impl<'a> Tracer<'a> {
    pub(crate) fn new(engine: &'a Engine, holder: Raw, visitor: &'a mut Visitor) -> Tracer<'a> {
        Tracer { engine, holder, visitor }
    }
}

impl Trace for Value {
    fn trace(&self, tracer: &mut Tracer<'_>) {
        if let Some(root) = self.root().filter(|root| root.engine.is(tracer.engine)) {
            root.note_holder(tracer.holder, tracer.visitor);
        }
    }
}

macro_rules! holds_nothing {
    ($([$($generics:tt)*] $ty:ty),* $(,)?) => {$(
        impl<$($generics)*> Trace for $ty {
            const HOLDS_HANDLES: bool = false;

            fn trace(&self, _: &mut Tracer<'_>) {}
        }
    )*};
    ($($ty:ty),* $(,)?) => { holds_nothing!($([] $ty),*); };
}

holds_nothing!((), bool, char, f32, f64, i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, u128, usize);
holds_nothing!(str, String, std::path::PathBuf, WeakEngine);
holds_nothing!(std::time::Duration, std::time::Instant, std::time::SystemTime);
// What these lead to is shared with others or cannot hold a handle.
holds_nothing! {
    [T: ?Sized] &T,
    [T: ?Sized] std::sync::Arc<T>,
    [T: ?Sized] std::marker::PhantomData<T>,
    [T: Copy] Cell<T>,
    [T] std::sync::mpsc::Sender<T>,
    [] std::borrow::Cow<'_, str>,
}

macro_rules! holds_items {
    ($([$($generics:tt)*] $ty:ty => |$this:ident| $items:expr),* $(,)?) => {$(
        impl<T: Trace, $($generics)*> Trace for $ty {
            const HOLDS_HANDLES: bool = T::HOLDS_HANDLES;

            fn trace(&self, tracer: &mut Tracer<'_>) {
                if T::HOLDS_HANDLES {
                    let $this = self;
                    $items.into_iter().for_each(|item| T::trace(&item, tracer));
                }
            }
        }
    )*};
}

holds_items! {
    [] [T] => |items| items,
    [const N: usize] [T; N] => |items| items,
    [] Option<T> => |items| items,
    [] Vec<T> => |items| items,
    [] VecDeque<T> => |items| items,
    [] LinkedList<T> => |items| items,
    [] BinaryHeap<T> => |items| items,
    [] BTreeSet<T> => |items| items,
    [S] HashSet<T, S> => |items| items,
    [K] BTreeMap<K, T> => |map| map.values(),
    [K, S] HashMap<K, T, S> => |map| map.values(),
    [] OnceCell<T> => |cell| cell.get(),
    [] RefCell<T> => |cell| cell.try_borrow().ok(),
    [] std::sync::Mutex<T> => |mutex| mutex.try_lock().ok(),
}

impl<T: Trace + ?Sized> Trace for Box<T> {
    const HOLDS_HANDLES: bool = T::HOLDS_HANDLES;

    fn trace(&self, tracer: &mut Tracer<'_>) {
        T::trace(self, tracer);
    }
}

macro_rules! holds_parts {
    ($(($($part:ident $index:tt),*))*) => {$(
        impl<$($part: Trace),*> Trace for ($($part,)*) {
            const HOLDS_HANDLES: bool = $($part::HOLDS_HANDLES)||*;

            fn trace(&self, tracer: &mut Tracer<'_>) {
                $(self.$index.trace(tracer);)*
            }
        }
    )*};
}

holds_parts!((A 0) (A 0, B 1) (A 0, B 1, C 2) (A 0, B 1, C 2, D 3));
