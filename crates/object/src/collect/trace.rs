//! How Rust values show the collector the cells that they hold.

use surmise_gc::Header;

use crate::{Gc, Key, Value, Visitor};

/// A Rust value that may point at cells.
pub trait Trace {
    /// Marks everything that is held strongly. One collection may call it more than once.
    fn trace(&self, visitor: &mut Visitor);

    /// For a payload that called [`Visitor::defer`]: forgets every cell that is not marked. One collection may
    /// call it more than once.
    fn sweep(&mut self, _visitor: &mut Visitor) {}
}

/// Implements [`Trace`] for a struct by naming the fields that hold cells.
#[macro_export]
macro_rules! trace_fields {
    ($ty:ty { $($field:tt),* $(,)? }) => {
        impl $crate::Trace for $ty {
            fn trace(&self, _visitor: &mut $crate::Visitor) {
                $($crate::Trace::trace(&self.$field, _visitor);)*
            }
        }
    };
}

impl Trace for Value {
    #[inline(always)]
    fn trace(&self, visitor: &mut Visitor) {
        if self.is_cell() && !self.is_hole() {
            // SAFETY: tested just above.
            visitor.mark(unsafe { self.assume::<Header>() });
        }
    }
}

trace_fields!(Key { 0 });

impl<T> Trace for Gc<T> {
    #[inline(always)]
    fn trace(&self, visitor: &mut Visitor) {
        visitor.mark(*self);
    }
}

impl<T: Trace> Trace for Option<T> {
    #[inline(always)]
    fn trace(&self, visitor: &mut Visitor) {
        self.as_ref().inspect(|inner| inner.trace(visitor));
    }
}

impl<T: Trace + Copy> Trace for std::cell::Cell<T> {
    fn trace(&self, visitor: &mut Visitor) {
        self.get().trace(visitor);
    }
}

impl<T: Trace + ?Sized> Trace for Box<T> {
    fn trace(&self, visitor: &mut Visitor) {
        (**self).trace(visitor);
    }
}

impl<A: Trace, B: Trace> Trace for (A, B) {
    fn trace(&self, visitor: &mut Visitor) {
        self.0.trace(visitor);
        self.1.trace(visitor);
    }
}

macro_rules! trace_items {
    ($(impl[$($generics:tt)*] $ty:ty;)*) => {$(
        impl<T: Trace, $($generics)*> Trace for $ty {
            fn trace(&self, visitor: &mut Visitor) {
                self.iter().for_each(|item| item.trace(visitor));
            }
        }
    )*};
}

trace_items! {
    impl[] [T];
    impl[const N: usize] [T; N];
    impl[] Vec<T>;
    impl[] std::collections::VecDeque<T>;
}
