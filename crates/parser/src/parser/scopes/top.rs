//! Closing the outermost scope, some of whose declarations belong outside the code that makes them.

use hashbrown::{HashMap, HashSet};

use super::holds_vars;
use crate::arena::List;
use crate::names::Name;
use crate::parser::{Parsed, Parser};
use crate::scope::{
    Binding, BindingKind, HoistedFunction, ScopeId, ScopeKind, TopLevelDeclaration, TopLevelKind, VarTarget,
};
use crate::source::Span;

impl Parser<'_> {
    pub(in crate::parser) fn close_top_scope(&mut self) -> Parsed<Vec<TopLevelDeclaration>> {
        let kind = self.arena[self.scope()].kind;
        let mut declarations = Vec::new();
        if kind == ScopeKind::Module {
            self.declare_if_wanted(Name::THIS, BindingKind::This);
        } else if kind == ScopeKind::Script || !self.context.strict {
            declarations = self.take_declarations(kind == ScopeKind::Script)?;
        }
        self.pop_scope();
        Ok(declarations)
    }

    /// Removes the variables from the scope, and for a script the lexical bindings too.
    fn take_declarations(&mut self, is_script: bool) -> Parsed<Vec<TopLevelDeclaration>> {
        let scope = self.scope();
        let block_functions = self.surviving_block_functions();
        let hoisted: List<HoistedFunction> = self.list(0);
        let functions: HashMap<_, _> =
            self.arena[hoisted].iter().map(|entry| (entry.binding, entry.function)).collect();

        let mut declarations = Vec::new();
        let mut next = self.arena[scope].first_binding.take();
        self.arena[scope].last_binding = None;
        while let Some(id) = next {
            next = self.arena[id].next_in_scope.take();
            let Binding { name, kind, declared_at: position, .. } = self.arena[id];
            let is_lexical = matches!(kind, BindingKind::Let | BindingKind::Const);
            if is_lexical && !is_script {
                self.append_binding(scope, id);
                continue;
            }
            let kind = match functions.get(&id) {
                Some(&function) => TopLevelKind::Function(function),
                None if kind == BindingKind::Const => TopLevelKind::Const,
                None if is_lexical => TopLevelKind::Let,
                None => TopLevelKind::Var,
            };
            let Some(target) = self.var_target(name) else { return self.redeclared(name, Span::at(position)) };
            declarations.push(TopLevelDeclaration { name, kind, target, position });
        }

        let mut declared = HashSet::new();
        for function in block_functions {
            let name = function.name;
            let Some(target) = self.var_target(name) else { continue };
            self.copy_block_function(function.statement, target);
            if self.own_binding(name).is_none() && declared.insert(name) {
                let position = self.arena[function.statement].span.start;
                declarations.push(TopLevelDeclaration { name, kind: TopLevelKind::BlockFunctionVar, target, position });
            }
        }
        Ok(declarations)
    }

    /// Where a variable of this code goes, or `None` if a lexical binding of the calling code is in its way.
    fn var_target(&mut self, name: Name) -> Option<VarTarget> {
        for id in (0..self.scopes.outer.len()).rev().map(ScopeId::new) {
            let scope = self.arena[id];
            let found = self.outer_binding(id, name).map(|binding| binding.kind);
            let found = found.filter(|&kind| kind != BindingKind::FunctionName);
            if !holds_vars(scope.kind) || scope.kind == ScopeKind::Eval {
                if found.is_some_and(|kind| kind != BindingKind::CatchParameter { simple: true }) {
                    return None;
                }
                continue;
            }
            return match found {
                None => {
                    Some(scope.object.map_or(VarTarget::Global(name), |object| VarTarget::VarObject { object, name }))
                }
                Some(kind) if scope.parameters_only || matches!(kind, BindingKind::Let | BindingKind::Const) => None,
                Some(_) => self.import_outer_binding(id, name, 0).map(VarTarget::Binding),
            };
        }
        Some(VarTarget::Global(name))
    }
}
