//! Opening and closing scopes, and resolving references as they close.
//!
//! Each name has two stacks, threaded through the arena: the bindings in scope, and the uses not yet resolved. A
//! closing scope pops, for each of its bindings, the uses made since it opened. So nothing is hashed or searched, and
//! a use is touched once however deeply it is nested. What is left when a function closes is its list of free names.
//!
//! `this`, `arguments` and the like are ordinary uses, which a function declares a binding for if any is waiting. A
//! direct `eval` is a use too, of a name that nothing declares, so each enclosing scope finds it waiting.

mod declare;
mod outer;
mod top;

use std::sync::Arc;

use super::{Parsed, Parser};
use crate::arena::{Id, List};
use crate::ast::{FunctionKind, Pattern};
use crate::chain::SharedScope;
use crate::names::Name;
use crate::scope::{
    Access, Binding, BindingId, BindingKind, HoistedFunction, Mutability, RefId, Reference, Scope, ScopeId, ScopeKind,
};
use crate::source::Span;

#[derive(Default)]
pub(super) struct Scopes {
    /// The innermost open scope, and those around it.
    current: Option<OpenScope>,
    enclosing: Vec<OpenScope>,
    by_name: Vec<NameState>,
    block_functions: Vec<declare::BlockFunction>,
    duplicate_parameter: Option<Span>,
    /// The scopes around the whole parse, outermost first. They have the lowest ids, in this order.
    outer: Vec<Arc<SharedScope>>,
    spare_free_names: Vec<FreeUse>,
}

#[derive(Clone, Copy)]
struct OpenScope {
    id: ScopeId,
    /// Where a `var` declared here belongs.
    var_scope: ScopeId,
    start: u32,
    first_reference: usize,
    first_function: usize,
    first_block_function: usize,
    duplicate_parameter_outside: Option<Span>,
}

#[derive(Clone, Copy, Default)]
struct NameState {
    innermost: Option<BindingId>,
    unresolved: Option<RefId>,
}

/// All of a function's uses of one outer name.
pub(super) struct FreeUse {
    pub(super) name: Name,
    access: Access,
    position: u32,
}

impl FreeUse {
    pub(super) fn is_assigned(&self) -> bool {
        self.access >= Access::WriteOnce
    }
}

impl Scopes {
    #[inline]
    fn of(&mut self, name: Name) -> &mut NameState {
        if name.index() >= self.by_name.len() {
            self.grow(name);
        }
        &mut self.by_name[name.index()]
    }

    #[cold]
    fn grow(&mut self, name: Name) {
        self.by_name.resize((name.index() + 1).next_power_of_two().max(128), NameState::default());
    }

    #[inline]
    fn open(&mut self) -> &mut OpenScope {
        self.current.as_mut().expect("code is parsed inside a scope")
    }
}

fn new_scope(kind: ScopeKind, parent: Option<ScopeId>) -> Scope {
    Scope {
        kind,
        parent,
        slot_count: 0,
        environment_depth: 0,
        object: None,
        functions: List::EMPTY,
        has_using: false,
        has_await_using: false,
        first_binding: None,
        last_binding: None,
        created_at: 0,
        parameters_only: false,
        nearest_object: None,
    }
}

fn holds_vars(kind: ScopeKind) -> bool {
    use ScopeKind::*;
    match kind {
        Script | Module | Eval | Function(_) | FunctionBody | StaticBlock => true,
        Block | Switch | Catch | With | Class | ClassBody => false,
    }
}

/// Whether assigning to such a binding changes it, rather than failing.
fn is_writable(kind: BindingKind) -> bool {
    use BindingKind::*;
    match kind {
        Var | Function | Let | Parameter | CatchParameter { .. } | Arguments { .. } => true,
        Const
        | Import
        | FunctionName
        | This
        | NewTarget
        | HomeObject
        | ActiveFunction
        | WithObject
        | VarObject
        | PrivateName { .. }
        | Stash => false,
    }
}

impl Parser<'_> {
    #[inline]
    pub(super) fn scope(&self) -> ScopeId {
        self.scopes.current.as_ref().expect("code is parsed inside a scope").id
    }

    pub(super) fn scope_start(&mut self) -> u32 {
        self.scopes.open().start
    }

    pub(super) fn open_scope(&mut self, kind: ScopeKind) -> ScopeId {
        let outer = self.scopes.outer.len().checked_sub(1).map(Id::new);
        let id = self.arena.add(new_scope(kind, self.scopes.current.map(|open| open.id).or(outer)));
        self.push_scope(id, kind);
        id
    }

    #[inline]
    fn push_scope(&mut self, id: ScopeId, kind: ScopeKind) {
        let open = OpenScope {
            id,
            var_scope: if holds_vars(kind) { id } else { self.scopes.open().var_scope },
            start: self.start(),
            first_reference: self.arena.len::<Reference>(),
            first_function: self.scratch.len::<HoistedFunction>(),
            first_block_function: self.scopes.block_functions.len(),
            duplicate_parameter_outside: self.scopes.duplicate_parameter.take(),
        };
        self.scopes.enclosing.extend(self.scopes.current.replace(open));
    }

    pub(super) fn reopen_scope(&mut self, id: ScopeId) {
        self.push_scope(id, self.arena[id].kind);
        self.each_binding(id, |parser, binding| {
            parser.arena[binding].shadows = parser.scopes.of(parser.arena[binding].name).innermost.replace(binding);
        });
    }

    /// Takes in the uses that an arrow's parameters made before the `=>` revealed them.
    pub(super) fn extend_scope_back_to(&mut self, first_reference: usize) {
        self.scopes.open().first_reference = first_reference;
    }

    /// Ends the parameters, and gives the first that repeats a name.
    pub(super) fn begin_function_body(&mut self) -> Option<Span> {
        self.scopes.open().start = self.start();
        self.scopes.duplicate_parameter.take()
    }

    #[inline]
    fn each_binding(&mut self, scope: ScopeId, mut visit: impl FnMut(&mut Self, BindingId)) {
        let mut next = self.arena[scope].first_binding;
        while let Some(binding) = next {
            next = self.arena[binding].next_in_scope;
            visit(self, binding);
        }
    }

    #[inline]
    pub(super) fn refer(&mut self, name: Name, position: u32, access: Access) -> RefId {
        let id = Id::new(self.arena.len::<Reference>());
        let previous = self.scopes.of(name).unresolved.replace(id);
        self.arena.add(Reference {
            name,
            binding: None,
            needs_tdz_check: false,
            dynamic: false,
            scope: self.scope(),
            position,
            previous,
            access,
            from_inner_function: false,
        })
    }

    /// Takes back the latest reference, which turned out to be a label.
    pub(super) fn retract_reference(&mut self, reference: RefId) -> Name {
        let Reference { name, previous, .. } = self.arena[reference];
        self.scopes.of(name).unresolved = previous;
        self.arena.shorten::<Reference>(reference.index());
        name
    }

    /// Eval code may use anything that is in scope, so the call uses all that is declared only on demand.
    #[cold]
    pub(super) fn note_direct_eval(&mut self) {
        let inherited = self.context.inherited;
        let uses = [
            (Name::DIRECT_EVAL, true),
            (Name::VAR_OBJECT, !self.context.strict),
            (Name::THIS, true),
            (Name::ARGUMENTS, !inherited.forbids_arguments),
            (Name::NEW_TARGET, inherited.new_target),
            (Name::HOME_OBJECT, inherited.super_property),
            (Name::ACTIVE_FUNCTION, inherited.super_call),
        ];
        for (name, _) in uses.into_iter().filter(|entry| entry.1) {
            self.refer(name, self.start(), Access::Read);
        }
    }

    /// Notes the offset from which the names of a pattern are certain to be initialized.
    pub(super) fn initialize(&mut self, pattern: Pattern, position: u32) -> Parsed<()> {
        // A switch can jump past a declaration to a later use.
        if self.arena[self.scope()].kind == ScopeKind::Switch {
            return Ok(());
        }
        self.each_bound_name(pattern, &mut |parser, reference| {
            if let Some(binding) = parser.scopes.of(parser.arena[reference].name).innermost {
                parser.arena[binding].initialized_at = position;
            }
            Ok(())
        })
    }

    /// Whether the current scope holds a use of `name` that no inner scope has resolved.
    #[inline]
    fn is_wanted(&mut self, name: Name) -> bool {
        let first = self.scopes.open().first_reference;
        self.scopes.of(name).unresolved.is_some_and(|reference| reference.index() >= first)
    }

    /// The binding of `name` in the current scope itself.
    #[inline]
    fn own_binding(&mut self, name: Name) -> Option<BindingId> {
        self.scopes.of(name).innermost.filter(|&binding| self.arena[binding].scope == self.scope())
    }

    /// Gives `binding` the uses of its name from `first_reference` on.
    #[inline]
    fn resolve(&mut self, id: BindingId, first_reference: usize) {
        let mut binding = self.arena[id];
        let state = self.scopes.of(binding.name);
        while let Some(reference) = state.unresolved.filter(|reference| reference.index() >= first_reference) {
            let reference = &mut self.arena[reference];
            state.unresolved = reference.previous;
            reference.binding = Some(id);
            reference.needs_tdz_check =
                reference.access != Access::Declare && reference.position < binding.initialized_at;
            binding.needs_tdz |= reference.needs_tdz_check;
            binding.captured |= reference.from_inner_function;
            if reference.access >= Access::WriteOnce && is_writable(binding.kind) {
                let is_only_write = reference.access == Access::WriteOnce
                    && !reference.from_inner_function
                    && binding.mutability == Mutability::Constant;
                let starts_undefined = binding.kind == BindingKind::Var && binding.initial_value.is_none();
                binding.mutability =
                    if is_only_write && starts_undefined { Mutability::AssignedOnce } else { Mutability::Mutable };
            }
        }
        self.arena[id] = binding;
    }

    pub(super) fn close_scope(&mut self) {
        let scope = self.scope();
        self.settle_block_functions();
        if self.arena[scope].kind == ScopeKind::FunctionBody {
            self.link_body_to_parameters();
            self.declare_var_object();
        }
        self.pop_scope();
    }

    fn pop_scope(&mut self) {
        let open = *self.scopes.open();
        if self.arena[open.id].first_binding.is_some() {
            let has_eval = self.is_wanted(Name::DIRECT_EVAL);
            self.each_binding(open.id, |parser, id| {
                parser.resolve(id, open.first_reference);
                parser.scopes.of(parser.arena[id].name).innermost = parser.arena[id].shadows;
                let next_slot = parser.arena[open.id].slot_count;
                let binding = &mut parser.arena[id];
                if has_eval {
                    binding.expose();
                    if is_writable(binding.kind) {
                        binding.mutability = Mutability::Mutable;
                    }
                }
                if binding.captured && binding.slot.is_none() {
                    binding.slot = Some(next_slot);
                    parser.arena[open.id].slot_count += 1;
                }
            });
            self.arena[open.id].functions = self.list(open.first_function);
        }
        self.scopes.duplicate_parameter = open.duplicate_parameter_outside;
        self.scopes.current = self.scopes.enclosing.pop();
    }

    /// A body's `var` starts with the value of the parameter, or the arguments object, that it hides.
    fn link_body_to_parameters(&mut self) {
        let body = self.scope();
        let Some(function) = self.arena[body].parent else { return };
        let has_arguments = self.arena[function].kind != ScopeKind::Function(FunctionKind::Arrow);
        self.each_binding(body, |parser, id| {
            let Binding { name, kind, shadows, .. } = parser.arena[id];
            if kind != BindingKind::Var {
                return;
            }
            let mut hidden = shadows.filter(|&outer| parser.arena[outer].scope == function);
            if hidden.is_none() && name == Name::ARGUMENTS && has_arguments {
                hidden = Some(parser.add_binding(function, name, BindingKind::Arguments { mapped: false }, Some(id)));
            }
            parser.arena[id].initial_value = hidden;
        });
    }

    fn declare_var_object(&mut self) {
        if self.is_wanted(Name::VAR_OBJECT) {
            let scope = self.scope();
            self.arena[scope].object = Some(self.declare_hidden(Name::VAR_OBJECT, BindingKind::VarObject));
        }
    }

    fn declare_if_wanted(&mut self, name: Name, kind: BindingKind) {
        if self.is_wanted(name) && self.own_binding(name).is_none() {
            self.declare_hidden(name, kind);
        }
    }

    /// Returns whether the function uses its home object.
    pub(super) fn close_function_scope(&mut self, kind: FunctionKind, own_name: Option<Name>, mapped: bool) -> bool {
        self.settle_block_functions();
        self.declare_var_object();
        let uses_home_object = kind != FunctionKind::Arrow && self.declare_receiver_bindings(kind);
        if kind != FunctionKind::Arrow && self.is_wanted(Name::ARGUMENTS) {
            self.declare_arguments(mapped);
        }
        if let Some(name) = own_name
            && (self.is_wanted(name) || self.is_wanted(Name::DIRECT_EVAL))
            && self.own_binding(name).is_none()
        {
            self.declare_hidden(name, BindingKind::FunctionName);
        }
        self.pop_scope();
        uses_home_object
    }

    /// Returns whether the home object is among them.
    fn declare_receiver_bindings(&mut self, kind: FunctionKind) -> bool {
        if kind == FunctionKind::DerivedConstructor {
            let this = self.declare_hidden(Name::THIS, BindingKind::This);
            self.arena[this].initialized_at = u32::MAX;
            self.arena[this].needs_tdz = true;
            self.declare_if_wanted(Name::ACTIVE_FUNCTION, BindingKind::ActiveFunction);
        }
        self.declare_if_wanted(Name::THIS, BindingKind::This);
        self.declare_if_wanted(Name::NEW_TARGET, BindingKind::NewTarget);
        self.declare_if_wanted(Name::HOME_OBJECT, BindingKind::HomeObject);
        self.is_wanted(Name::HOME_OBJECT)
    }

    fn declare_arguments(&mut self, mapped: bool) {
        let kind = BindingKind::Arguments { mapped };
        match self.own_binding(Name::ARGUMENTS) {
            None => _ = self.declare_hidden(Name::ARGUMENTS, kind),
            Some(var) if self.arena[var].kind == BindingKind::Var => self.arena[var].kind = kind,
            Some(_) => return,
        }
        if mapped {
            self.each_binding(self.scope(), |parser, id| {
                let binding = &mut parser.arena[id];
                if binding.kind == BindingKind::Parameter {
                    binding.captured = true;
                    binding.mutability = Mutability::Mutable;
                }
            });
        }
    }

    /// Ends one field or static block. Returns whether it uses the home object.
    pub(super) fn close_initializer_scope(&mut self) -> bool {
        let first_reference = self.scopes.open().first_reference;
        let uses_home_object = self.declare_receiver_bindings(FunctionKind::ClassInitializer);
        self.pop_scope();
        for reference in (first_reference..self.arena.len::<Reference>()).map(RefId::new) {
            self.arena[reference].from_inner_function = true;
        }
        uses_home_object
    }

    /// Removes the references of a function that has closed, and sums up the unresolved ones.
    pub(super) fn take_free_names(&mut self, first_reference: usize, created_at: u32) -> Vec<FreeUse> {
        let mut free = std::mem::take(&mut self.scopes.spare_free_names);
        for reference in (first_reference..self.arena.len::<Reference>()).map(RefId::new) {
            let Reference { name, binding: None, position, .. } = self.arena[reference] else { continue };
            let state = self.scopes.of(name);
            let mut strongest = None;
            while let Some(other) = state.unresolved.filter(|other| other.index() >= first_reference) {
                strongest = strongest.max(Some(self.arena[other].access.max(Access::Read)));
                state.unresolved = self.arena[other].previous;
            }
            // An undeclared private name is reported where it is written.
            let position = if strongest == Some(Access::Private) { position } else { created_at };
            free.extend(strongest.map(|access| FreeUse { name, access, position }));
        }
        self.arena.shorten::<Reference>(first_reference);
        free
    }

    /// Makes the summed-up uses again, on behalf of the function, in the scope around it.
    pub(super) fn restore_free_names(&mut self, mut free: Vec<FreeUse>) {
        free.drain(..).for_each(|free| self.refer_from_inner_function(free));
        self.scopes.spare_free_names = free;
    }

    pub(super) fn replay_free_name(&mut self, name: Name, assigned: bool, position: u32) {
        let access = if assigned { Access::WriteRepeatedly } else { Access::Read };
        self.refer_from_inner_function(FreeUse { name, access, position });
    }

    fn refer_from_inner_function(&mut self, free: FreeUse) {
        let reference = self.refer(free.name, free.position, free.access);
        self.arena[reference].from_inner_function = true;
    }
}

impl Binding {
    /// Code that is not in sight may read it, at any time.
    fn expose(&mut self) {
        self.captured = true;
        self.needs_tdz |= self.initialized_at != 0;
    }
}
