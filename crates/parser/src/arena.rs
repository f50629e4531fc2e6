//! Typed indices into flat vectors. Nodes are `Copy`, so a tree of any depth is dropped without recursion, and
//! the nodes of a finished inner function are reclaimed by truncation.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;
use std::num::NonZeroU32;

use crate::ast::{
    Case, Class, ClassMember, Declarator, Expr, ExprId, Function, PatternElement, PatternProperty, Property, Stmt,
    StmtId, TemplatePart, Try,
};
use crate::scope::{Binding, HoistedFunction, Reference, Scope};

/// The index of one node: `ast[id]`.
pub struct Id<T>(NonZeroU32, PhantomData<fn() -> T>);

impl<T> Id<T> {
    pub(crate) fn new(index: usize) -> Self {
        Id(NonZeroU32::MIN.saturating_add(index as u32), PhantomData)
    }

    /// A dense index from zero, for side tables.
    pub fn index(self) -> usize {
        self.0.get() as usize - 1
    }
}

impl<T> Clone for Id<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Id<T> {}

impl<T> PartialEq for Id<T> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<T> Eq for Id<T> {}

impl<T> Hash for Id<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.hash(state);
    }
}

impl<T> fmt::Debug for Id<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "#{}", self.index())
    }
}

/// A run of nodes: `ast[list]` is a slice.
pub struct List<T> {
    start: u32,
    len: u32,
    item: PhantomData<fn() -> T>,
}

impl<T> List<T> {
    /// The list of nothing.
    pub const EMPTY: Self = List { start: 0, len: 0, item: PhantomData };

    /// The number of items.
    pub fn len(self) -> usize {
        self.len as usize
    }

    /// Whether it has no items.
    pub fn is_empty(self) -> bool {
        self.len == 0
    }

    pub(crate) fn ids(self) -> impl Iterator<Item = Id<T>> {
        self.range().map(Id::new)
    }

    fn range(self) -> std::ops::Range<usize> {
        self.start as usize..self.start as usize + self.len()
    }
}

impl<T> Clone for List<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for List<T> {}

impl<T> fmt::Debug for List<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "#{:?}", self.range())
    }
}

/// A type that is stored in the arena.
pub trait Node: Copy {
    #[doc(hidden)]
    fn pool(arena: &Arena) -> &Vec<Self>;
    #[doc(hidden)]
    fn pool_mut(arena: &mut Arena) -> &mut Vec<Self>;
}

macro_rules! pools {
    ($($field:ident: $node:ty,)*) => {
        #[derive(Default)]
        pub struct Arena {
            $($field: Vec<$node>,)*
        }

        /// The length of every pool at one moment.
        #[derive(Clone, Copy)]
        pub(crate) struct Mark {
            $($field: u32,)*
        }

        impl Arena {
            pub(crate) fn bytes(&self) -> usize {
                0 $(+ size_of_val(&*self.$field))*
            }

            pub(crate) fn mark(&self) -> Mark {
                Mark { $($field: self.$field.len() as u32,)* }
            }

            pub(crate) fn truncate(&mut self, mark: &Mark) {
                $(self.$field.truncate(mark.$field as usize);)*
            }
        }

        $(impl Node for $node {
            #[inline]
            fn pool(arena: &Arena) -> &Vec<Self> {
                &arena.$field
            }

            #[inline]
            fn pool_mut(arena: &mut Arena) -> &mut Vec<Self> {
                &mut arena.$field
            }
        })*
    };
}

pools! {
    exprs: Expr,
    expr_ids: ExprId,
    stmts: Stmt,
    stmt_ids: StmtId,
    properties: Property,
    template_parts: TemplatePart,
    pattern_elements: PatternElement,
    pattern_properties: PatternProperty,
    declarators: Declarator,
    cases: Case,
    tries: Try,
    functions: Function,
    classes: Class,
    class_members: ClassMember,
    scopes: Scope,
    bindings: Binding,
    references: Reference,
    hoisted_functions: HoistedFunction,
}

impl Arena {
    #[inline]
    pub(crate) fn len<T: Node>(&self) -> usize {
        T::pool(self).len()
    }

    #[inline]
    pub(crate) fn add<T: Node>(&mut self, node: T) -> Id<T> {
        let pool = T::pool_mut(self);
        let id = Id::new(pool.len());
        pool.push(node);
        id
    }

    /// Forgets the nodes of one type from `len` on.
    pub(crate) fn shorten<T: Node>(&mut self, len: usize) {
        T::pool_mut(self).truncate(len);
    }

    /// Moves the items that `scratch` has gathered since `from` into one run.
    #[inline]
    pub(crate) fn add_list<T: Node>(&mut self, scratch: &mut Arena, from: usize) -> List<T> {
        let (pool, gathered) = (T::pool_mut(self), T::pool_mut(scratch));
        if gathered.len() == from {
            return List::EMPTY;
        }
        let list = List { start: pool.len() as u32, len: (gathered.len() - from) as u32, item: PhantomData };
        pool.extend_from_slice(&gathered[from..]);
        gathered.truncate(from);
        list
    }
}

impl<T: Node> std::ops::Index<Id<T>> for Arena {
    type Output = T;

    #[inline]
    fn index(&self, id: Id<T>) -> &T {
        &T::pool(self)[id.index()]
    }
}

impl<T: Node> std::ops::IndexMut<Id<T>> for Arena {
    #[inline]
    fn index_mut(&mut self, id: Id<T>) -> &mut T {
        &mut T::pool_mut(self)[id.index()]
    }
}

impl<T: Node> std::ops::Index<List<T>> for Arena {
    type Output = [T];

    #[inline]
    fn index(&self, list: List<T>) -> &[T] {
        &T::pool(self)[list.range()]
    }
}
