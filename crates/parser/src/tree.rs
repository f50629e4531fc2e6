//! The result of a parse.

use std::ops::Index;
use std::sync::Arc;

use crate::arena::{Arena, Id, List, Node};
use crate::ast::{Function, FunctionCode, FunctionId, StmtId};
use crate::chain::ScopeChain;
use crate::lazy::{LazyFunction, Outline};
use crate::module::Module;
use crate::names::{Name, Names, Text};
use crate::scope::{Binding, BindingId, BindingKind, RefId, Reference, ScopeId, TopLevelDeclaration};
use crate::source::Source;

/// Owns the nodes, scopes and names of one parse. Index it with an [`Id`] or a [`List`].
pub struct Ast {
    pub(crate) arena: Arena,
    pub(crate) names: Arc<Names>,
    pub(crate) outline: Arc<Outline>,
    /// By scope; empty if nothing in the tree can ask for one.
    pub(crate) chains: Vec<ScopeChain>,
}

/// A script, a module or eval code.
pub struct Program {
    /// Owns all the nodes.
    pub ast: Ast,
    /// What it was parsed as.
    pub kind: ProgramKind,
    /// It is strict code.
    pub strict: bool,
    /// Its outermost scope.
    pub scope: ScopeId,
    /// Its statements.
    pub body: List<StmtId>,
    /// In source order. References to these names resolve as if the program had not declared them.
    pub declarations: Vec<TopLevelDeclaration>,
}

/// The goal that a program was parsed for.
#[derive(Debug)]
pub enum ProgramKind {
    /// A classic script.
    Script,
    /// A module, with its imports and exports.
    Module(Module),
    /// The argument of `eval`.
    Eval,
}

/// A lazy function, parsed again.
pub struct ParsedFunction {
    /// Owns all the nodes.
    pub ast: Ast,
    /// Its code is [`FunctionCode::Parsed`].
    pub function: FunctionId,
}

impl Ast {
    /// About how much memory stays in use for as long as any function from this source does.
    pub fn retained_bytes(&self) -> usize {
        let Outline { source, functions, free_names, .. } = &*self.outline;
        // The names and literals are at most another copy of the source, and so are the constants compiled from them.
        size_of::<Outline>() + 3 * source.bytes().len() + size_of_val(&**functions) + size_of_val(&**free_names)
    }

    /// The text that was parsed.
    pub fn source(&self) -> &Source {
        &self.outline.source
    }

    /// How a name is spelled.
    pub fn text(&self, name: Name) -> Text<'_> {
        self.names.text(name)
    }

    /// How many different names there are.
    pub fn name_count(&self) -> usize {
        self.names.len()
    }

    /// How many nodes of a type there are, to size a side table: `ast.count::<Binding>()`.
    pub fn count<T: Node>(&self) -> usize {
        self.arena.len::<T>()
    }

    /// Every function of the tree. Those inside a lazy function are not in it.
    pub fn functions(&self) -> impl Iterator<Item = FunctionId> {
        (0..self.count::<Function>()).map(Id::new)
    }

    /// Every use of a name, including one on behalf of each lazy function for each outer name that it uses.
    pub fn references(&self) -> impl Iterator<Item = RefId> {
        (0..self.count::<Reference>()).map(Id::new)
    }

    /// The bindings of every scope.
    pub fn all_bindings(&self) -> impl Iterator<Item = BindingId> {
        (0..self.count::<Binding>()).map(Id::new)
    }

    /// The bindings of a scope, hidden ones included.
    pub fn bindings(&self, scope: ScopeId) -> impl Iterator<Item = BindingId> {
        std::iter::successors(self[scope].first_binding, |&binding| self[binding].next_in_scope)
    }

    /// The `with` objects and var objects to test for a dynamic reference, innermost first.
    pub fn dynamic_objects(&self, reference: RefId) -> impl Iterator<Item = BindingId> {
        let first = self[self[reference].scope].nearest_object.filter(|_| self[reference].dynamic);
        std::iter::successors(first, |&scope| self[self[scope].parent?].nearest_object)
            .take_while(move |&scope| object_comes_first(&self.arena, scope, self[reference].binding))
            .filter_map(|scope| self[scope].object)
    }

    /// The description to keep of an inner function; `None` unless its code is [`FunctionCode::Lazy`].
    pub fn lazy_function(&self, function: FunctionId) -> Option<LazyFunction> {
        let FunctionCode::Lazy(index) = self[function].code else { return None };
        let chain = self[function].enclosing_scope.map(|scope| self.scope_chain(scope)).unwrap_or_default();
        Some(LazyFunction { outline: self.outline.clone(), index, chain })
    }

    /// What [`parse_direct_eval`](crate::parse_direct_eval) needs to know of a scope that calls `eval`.
    pub fn scope_chain(&self, scope: ScopeId) -> ScopeChain {
        self.chains.get(scope.index()).cloned().unwrap_or_default()
    }
}

/// Whether the object of `scope` hides `binding`, for a use inside both. Outer scopes have lower indices, and
/// eval may declare a variable over a function expression's own name.
pub(crate) fn object_comes_first(arena: &Arena, scope: ScopeId, binding: Option<BindingId>) -> bool {
    binding.map(|binding| &arena[binding]).is_none_or(|binding| {
        binding.scope.index() < scope.index() || (binding.scope == scope && binding.kind == BindingKind::FunctionName)
    })
}

impl<T: Node> Index<Id<T>> for Ast {
    type Output = T;

    #[inline]
    fn index(&self, id: Id<T>) -> &T {
        &self.arena[id]
    }
}

impl<T: Node> Index<List<T>> for Ast {
    type Output = [T];

    #[inline]
    fn index(&self, list: List<T>) -> &[T] {
        &self.arena[list]
    }
}
