//! The scopes beyond one parse: reading the chain that it starts in, and leaving chains for later parses.

use std::sync::Arc;

use super::declare::new_binding;
use super::new_scope;
use crate::ast::Function;
use crate::chain::{ScopeChain, SharedBinding, SharedScope};
use crate::names::{Interner, Name};
use crate::parser::{Parsed, Parser, Pass};
use crate::scope::{Access, Binding, BindingId, BindingKind, RefId, Reference, Scope, ScopeId, ScopeKind};
use crate::source::Span;
use crate::tree::object_comes_first;

/// Whether code in such a scope runs at a time of its own, rather than when the enclosing code gets there.
fn starts_new_code(kind: ScopeKind) -> bool {
    matches!(kind, ScopeKind::Function(_) | ScopeKind::Eval)
}

impl Parser<'_> {
    /// Copies the enclosing scopes into the tree, and takes over what they allow. Gives the innermost.
    pub(in crate::parser) fn enter_chain(&mut self, chain: &ScopeChain) -> Option<ScopeId> {
        let mut outer: Vec<_> = chain.scopes().cloned().collect();
        outer.reverse();
        let mut parent = None;
        for shared in &outer {
            let id = self.arena.add(Scope {
                slot_count: shared.slot_count,
                parameters_only: shared.parameters_only,
                ..new_scope(shared.kind, parent)
            });
            if let slot @ Some(_) = shared.object_slot {
                let (name, kind) = if shared.kind == ScopeKind::With {
                    (Name::WITH, BindingKind::WithObject)
                } else {
                    (Name::VAR_OBJECT, BindingKind::VarObject)
                };
                let object = self.arena.add(Binding { slot, ..new_binding(id, name, kind) });
                self.append_binding(id, object);
                self.arena[id].object = Some(object);
            }
            if let ScopeKind::Function(kind) = shared.kind {
                self.context.inherited = self.context.inherited.inside(kind);
            }
            parent = Some(id);
        }
        self.scopes.outer = outer;
        parent
    }

    pub(super) fn outer_binding(&self, scope: ScopeId, name: Name) -> Option<SharedBinding> {
        let shared = &self.scopes.outer[scope.index()];
        shared.names.find(self.lexer.names.text(name)).map(|index| shared.bindings[index as usize])
    }

    /// Copies a binding of an enclosing scope into the tree, for code that exists once that scope's code has come to
    /// the offset `position`.
    pub(super) fn import_outer_binding(&mut self, scope: ScopeId, name: Name, position: u32) -> Option<BindingId> {
        let shared = self.outer_binding(scope, name)?;
        let id = self.arena.add(Binding {
            slot: Some(shared.slot),
            mutability: shared.mutability,
            initialized_at: if position < shared.initialized_at { u32::MAX } else { 0 },
            ..new_binding(scope, name, shared.kind)
        });
        self.append_binding(scope, id);
        Some(id)
    }

    fn resolve_outside(&mut self, name: Name, mut position: u32) {
        for scope in (0..self.scopes.outer.len()).rev().map(ScopeId::new) {
            if let Some(binding) = self.import_outer_binding(scope, name, position) {
                let mutability = self.arena[binding].mutability;
                self.resolve(binding, 0);
                self.arena[binding].mutability = mutability;
                return;
            }
            let shared = &self.scopes.outer[scope.index()];
            if starts_new_code(shared.kind) {
                position = shared.created_at;
            }
        }
        self.scopes.of(name).unresolved = None;
    }

    /// Completes every scope and reference once all scopes have closed, and gives each scope's chain.
    pub(in crate::parser) fn finish_scopes(&mut self, created_at: u32) -> Parsed<Vec<ScopeChain>> {
        for id in (0..self.arena.len::<Scope>()).map(ScopeId::new) {
            let parent = self.arena[id].parent.map(|parent| &self.arena[parent]);
            let (depth, object) = parent.map_or((0, None), |parent| (parent.environment_depth, parent.nearest_object));
            let scope = &mut self.arena[id];
            scope.environment_depth = depth + u32::from(scope.has_environment());
            scope.nearest_object = scope.object.map(|_| id).or(object);
        }
        let has_eval = self.scopes.of(Name::DIRECT_EVAL).unresolved.take().is_some();
        self.scopes.of(Name::VAR_OBJECT).unresolved = None;
        for id in (0..self.arena.len::<Reference>()).map(RefId::new) {
            let Reference { name, scope, access, position, .. } = self.arena[id];
            if self.scopes.of(name).unresolved.is_some() {
                self.resolve_outside(name, created_at);
            }
            let binding = self.arena[id].binding;
            if access == Access::Private && binding.is_none() {
                let message = "Private field '%' must be declared in an enclosing class";
                return Err(self.error_naming(Span::at(position), message, name));
            }
            if let Some(object_scope) = self.arena[scope].nearest_object {
                let is_hidden =
                    matches!(name, Name::THIS | Name::NEW_TARGET | Name::HOME_OBJECT | Name::ACTIVE_FUNCTION);
                self.arena[id].dynamic =
                    !is_hidden && access != Access::Private && object_comes_first(&self.arena, object_scope, binding);
            }
        }
        let own_function = usize::from(matches!(self.pass, Pass::Reparse { .. }));
        Ok(if has_eval || self.arena.len::<Function>() > own_function { self.share_scopes() } else { Vec::new() })
    }

    fn share_scopes(&mut self) -> Vec<ScopeChain> {
        let mut chains: Vec<_> = self.scopes.outer.drain(..).map(|scope| ScopeChain(Some(scope))).collect();
        for id in (chains.len()..self.arena.len::<Scope>()).map(ScopeId::new) {
            let scope = self.arena[id];
            let parent = scope.parent.map(|parent| chains[parent.index()].clone()).unwrap_or_default();
            if !scope.has_environment() && !starts_new_code(scope.kind) {
                chains.push(parent);
                continue;
            }
            let mut shared = SharedScope {
                kind: scope.kind,
                parent,
                slot_count: scope.slot_count,
                created_at: scope.created_at,
                parameters_only: scope.parameters_only,
                object_slot: scope.object.and_then(|object| self.arena[object].slot),
                names: Interner::default(),
                bindings: Vec::with_capacity(scope.slot_count as usize),
            };
            self.each_binding(id, |parser, binding| {
                let Binding { name, kind, slot, mutability, initialized_at, .. } = parser.arena[binding];
                if let Some(slot) = slot.filter(|_| kind != BindingKind::Stash) {
                    shared.names.intern(parser.lexer.names.text(name));
                    shared.bindings.push(SharedBinding { kind, slot, mutability, initialized_at });
                }
            });
            chains.push(ScopeChain(Some(Arc::new(shared))));
        }
        chains
    }
}
