//! Immutable descriptions of scopes, which outlive the tree that they came from.

use std::fmt;
use std::sync::Arc;

use crate::names::Interner;
use crate::scope::{BindingKind, Mutability, ScopeKind};

/// The scopes around a lazy function or a call of `eval`. The default is the global scope alone.
#[derive(Clone, Default)]
pub struct ScopeChain(pub(crate) Option<Arc<SharedScope>>);

pub(crate) struct SharedScope {
    pub(crate) kind: ScopeKind,
    pub(crate) parent: ScopeChain,
    pub(crate) slot_count: u32,
    pub(crate) created_at: u32,
    pub(crate) parameters_only: bool,
    /// The slot of the `with` object or var object.
    pub(crate) object_slot: Option<u32>,
    /// Numbers the entries of `bindings`.
    pub(crate) names: Interner,
    pub(crate) bindings: Vec<SharedBinding>,
}

#[derive(Clone, Copy)]
pub(crate) struct SharedBinding {
    pub(crate) kind: BindingKind,
    pub(crate) slot: u32,
    pub(crate) mutability: Mutability,
    pub(crate) initialized_at: u32,
}

impl ScopeChain {
    /// Innermost first.
    pub(crate) fn scopes(&self) -> impl Iterator<Item = &Arc<SharedScope>> {
        std::iter::successors(self.0.as_ref(), |scope| scope.parent.0.as_ref())
    }
}

impl Drop for SharedScope {
    /// Nested evals can make a chain of any length, so it is unlinked in a loop.
    fn drop(&mut self) {
        let mut next = self.parent.0.take();
        while let Some(mut scope) = next.and_then(Arc::into_inner) {
            next = scope.parent.0.take();
        }
    }
}

impl fmt::Debug for ScopeChain {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.scopes().map(|scope| scope.kind)).finish()
    }
}
