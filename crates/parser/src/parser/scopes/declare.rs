//! Declaring names: the conflicts between declarations, and the `var` that a function in a sloppy block also gets.

use crate::ast::{FunctionId, FunctionKind, StmtId, StmtKind};
use crate::names::Name;
use crate::parser::{Parsed, Parser};
use crate::scope::{
    Binding, BindingId, BindingKind, HoistedFunction, Mutability, PrivateKind, ScopeId, ScopeKind, VarTarget,
};
use crate::source::Span;

const SIMPLE_CATCH_PARAMETER: BindingKind = BindingKind::CatchParameter { simple: true };

/// A function in a sloppy block, on its way out to the var scope. It gets there unless it meets its name.
#[derive(Clone, Copy)]
pub(super) struct BlockFunction {
    pub(super) name: Name,
    block: ScopeId,
    pub(super) statement: StmtId,
}

pub(super) fn new_binding(scope: ScopeId, name: Name, kind: BindingKind) -> Binding {
    use BindingKind::*;
    // Whether it starts uninitialized, and whether it is in the environment whatever uses it.
    let (uninitialized, captured) = match kind {
        Let | Const | Parameter | CatchParameter { .. } => (true, false),
        Import => (true, true),
        WithObject | VarObject | PrivateName { .. } | Stash => (false, true),
        Var | Function | FunctionName | Arguments { .. } | This | NewTarget | HomeObject | ActiveFunction => {
            (false, false)
        }
    };
    Binding {
        name,
        kind,
        scope,
        slot: None,
        mutability: if kind == Import { Mutability::Mutable } else { Mutability::Constant },
        needs_tdz: false,
        initial_value: None,
        initialized_at: if uninitialized { u32::MAX } else { 0 },
        next_in_scope: None,
        shadows: None,
        declared_at: 0,
        captured,
        unique: false,
    }
}

impl Parser<'_> {
    pub(super) fn append_binding(&mut self, scope: ScopeId, id: BindingId) {
        match self.arena[scope].last_binding.replace(id) {
            Some(last) => self.arena[last].next_in_scope = Some(id),
            None => self.arena[scope].first_binding = Some(id),
        }
    }

    /// A new binding in an open scope. `hidden_by` is the outermost binding of the name in the scopes inside that.
    pub(super) fn add_binding(
        &mut self,
        scope: ScopeId,
        name: Name,
        kind: BindingKind,
        hidden_by: Option<BindingId>,
    ) -> BindingId {
        let id = self.arena.add(new_binding(scope, name, kind));
        self.arena[id].shadows = match hidden_by {
            Some(inner) => self.arena[inner].shadows.replace(id),
            None => self.scopes.of(name).innermost.replace(id),
        };
        self.append_binding(scope, id);
        id
    }

    pub(in crate::parser) fn declare_hidden(&mut self, name: Name, kind: BindingKind) -> BindingId {
        self.add_binding(self.scope(), name, kind, None)
    }

    pub(super) fn redeclared<T>(&self, name: Name, span: Span) -> Parsed<T> {
        Err(self.error_naming(span, "Identifier '%' has already been declared", name))
    }

    pub(in crate::parser) fn declare(&mut self, name: Name, span: Span, kind: BindingKind) -> Parsed<BindingId> {
        let binding = if kind == BindingKind::Var {
            self.declare_var(name, span)?
        } else if let Some(existing) = self.own_binding(name) {
            self.redeclare(existing, span, kind)?
        } else if self.hides_illegally(name) {
            return self.redeclared(name, span);
        } else {
            self.declare_hidden(name, kind)
        };
        self.arena[binding].declared_at = span.start;
        Ok(binding)
    }

    /// The two cases in which a name other than a variable's may be declared twice in one scope.
    fn redeclare(&mut self, existing: BindingId, span: Span, kind: BindingKind) -> Parsed<BindingId> {
        use BindingKind::{Parameter, PrivateName};
        use PrivateKind::{Getter, GetterAndSetter, Setter};
        match (self.arena[existing].kind, kind) {
            (Parameter, Parameter) => _ = self.scopes.duplicate_parameter.get_or_insert(span),
            (PrivateName { kind: first, is_static: was_static }, PrivateName { kind: second, is_static })
                if was_static == is_static && matches!((first, second), (Getter, Setter) | (Setter, Getter)) =>
            {
                self.arena[existing].kind = PrivateName { kind: GetterAndSetter, is_static };
            }
            (_, _) => return self.redeclared(self.arena[existing].name, span),
        }
        Ok(existing)
    }

    /// Walks outwards past the catch parameters that a `var` may share its name with. Gives the last of them, and
    /// the next binding.
    #[inline]
    fn past_catch_parameters(&mut self, name: Name) -> (Option<BindingId>, Option<BindingId>) {
        let var_scope = self.scopes.open().var_scope;
        let (mut passed, mut next) = (None, self.scopes.of(name).innermost);
        while let Some(binding) = next
            && self.arena[binding].kind == SIMPLE_CATCH_PARAMETER
            && self.arena[binding].scope.index() > var_scope.index()
        {
            (passed, next) = (next, self.arena[binding].shadows);
        }
        (passed, next)
    }

    /// Whether a lexical declaration here clashes with a parameter, or with a `var` hoisted out through this scope.
    fn hides_illegally(&mut self, name: Name) -> bool {
        let Some(innermost) = self.scopes.of(name).innermost else { return false };
        let open = *self.scopes.open();
        let (scope, owner) = (&self.arena[open.id], self.arena[innermost].scope);
        let is_body = scope.kind == ScopeKind::FunctionBody
            || (scope.kind == ScopeKind::Block && self.arena[owner].kind == ScopeKind::Catch);
        if is_body && scope.parent == Some(owner) {
            return true;
        }
        let (_, var) = self.past_catch_parameters(name);
        var.is_some_and(|var| self.arena[var].scope == open.var_scope && self.arena[var].declared_at >= open.start)
    }

    fn declare_var(&mut self, name: Name, span: Span) -> Parsed<BindingId> {
        let var_scope = self.scopes.open().var_scope;
        let (passed, next) = self.past_catch_parameters(name);
        let Some(existing) = next.filter(|&next| self.arena[next].scope.index() >= var_scope.index()) else {
            return Ok(self.add_binding(var_scope, name, BindingKind::Var, passed));
        };
        let Binding { kind, scope, .. } = self.arena[existing];
        let is_var_like = matches!(kind, BindingKind::Var | BindingKind::Parameter)
            || (kind == BindingKind::Function && self.arena[scope].kind != ScopeKind::Module);
        if scope == var_scope && is_var_like { Ok(existing) } else { self.redeclared(name, span) }
    }

    fn at_var_scope(&mut self) -> bool {
        self.scope() == self.scopes.open().var_scope
    }

    pub(in crate::parser) fn declare_function(&mut self, name: Name, span: Span, is_plain: bool) -> Parsed<BindingId> {
        if self.at_var_scope() && self.arena[self.scope()].kind != ScopeKind::Module {
            let id = self.declare(name, span, BindingKind::Var)?;
            let binding = &mut self.arena[id];
            if binding.kind == BindingKind::Parameter {
                binding.mutability = Mutability::Mutable;
            } else {
                binding.kind = BindingKind::Function;
            }
            return Ok(id);
        }
        let may_repeat = is_plain && !self.context.strict;
        if let Some(existing) = self.own_binding(name)
            && may_repeat
            && matches!(self.arena[existing], Binding { kind: BindingKind::Function, unique: false, .. })
        {
            return Ok(existing);
        }
        let id = self.declare(name, span, BindingKind::Function)?;
        self.arena[id].unique = !may_repeat;
        Ok(id)
    }

    pub(in crate::parser) fn hoist_function(
        &mut self,
        binding: BindingId,
        function: FunctionId,
        statement: StmtId,
        is_plain: bool,
    ) {
        self.scratch.add(HoistedFunction { binding, function });
        if is_plain && !self.context.strict && !self.at_var_scope() {
            let (name, block) = (self.arena[binding].name, self.scope());
            self.scopes.block_functions.push(BlockFunction { name, block, statement });
        }
    }

    /// As a scope closes, stops the block functions whose name it declares, and gives the others a variable if this
    /// is where variables go.
    #[inline]
    pub(super) fn settle_block_functions(&mut self) {
        if self.scopes.block_functions.len() > self.scopes.open().first_block_function
            && (self.at_var_scope() || self.arena[self.scope()].first_binding.is_some())
        {
            let survivors = self.surviving_block_functions();
            if self.at_var_scope() {
                survivors.into_iter().for_each(|function| self.give_variable(function));
            } else {
                self.scopes.block_functions.extend(survivors);
            }
        }
    }

    pub(super) fn surviving_block_functions(&mut self) -> Vec<BlockFunction> {
        let (open, at_var_scope) = (*self.scopes.open(), self.at_var_scope());
        let mut functions = self.scopes.block_functions.split_off(open.first_block_function);
        functions.retain(|function| {
            let Some(binding) = self.own_binding(function.name) else { return true };
            let kind = self.arena[binding].kind;
            function.block == open.id
                || kind == SIMPLE_CATCH_PARAMETER
                || (at_var_scope && matches!(kind, BindingKind::Var | BindingKind::Function))
        });
        functions
    }

    pub(super) fn give_variable(&mut self, BlockFunction { name, statement, .. }: BlockFunction) {
        let scope = &self.arena[self.scope()];
        let function = scope.parent.filter(|_| scope.kind == ScopeKind::FunctionBody).unwrap_or(self.scope());
        let has_arguments =
            matches!(self.arena[function].kind, ScopeKind::Function(kind) if kind != FunctionKind::Arrow);
        let own = self.own_binding(name);
        let hidden = own.map_or(self.scopes.of(name).innermost, |own| self.arena[own].shadows);
        let is_parameter = hidden.is_some_and(|hidden| self.arena[hidden].scope == function);
        if is_parameter || (name == Name::ARGUMENTS && has_arguments) {
            return;
        }
        let variable = own.unwrap_or_else(|| self.declare_hidden(name, BindingKind::Var));
        self.arena[variable].mutability = Mutability::Mutable;
        self.copy_block_function(statement, VarTarget::Binding(variable));
    }

    pub(super) fn copy_block_function(&mut self, statement: StmtId, target: VarTarget) {
        if let StmtKind::Function { copy_to, .. } = &mut self.arena[statement].kind {
            *copy_to = Some(target);
        }
    }

    /// Makes a top-level binding of a module visible to other modules.
    pub(in crate::parser) fn export_binding(&mut self, name: Name) -> Option<BindingId> {
        let binding = self.own_binding(name)?;
        self.arena[binding].expose();
        Some(binding)
    }
}
