//! Entering scopes: where their variables live, and what they hold at first.

use surmise_parser::{Binding, BindingId, BindingKind, Mutability, ScopeId, ScopeKind};

use super::compiler::Compiler;
use super::uses::LocalUse;
use crate::{Dst, EnvSlot, Immediate, Instr, Reg, RuntimeOp};

/// Variables stop getting registers at this frame size, which keeps analyses of huge functions affordable.
const VARIABLE_REGISTERS: u16 = 2048;

impl Compiler<'_> {
    /// Emits `body` inside `scope`, once the scope's functions exist.
    pub(super) fn in_scope(&mut self, scope: ScopeId, body: impl FnOnce(&mut Self)) {
        let (top, env) = (self.top, self.env);
        self.assign_registers(scope);
        self.set_up_scope(scope);
        self.hoist_functions(scope);
        body(self);
        (self.top, self.env) = (top, env);
    }

    pub(super) fn in_optional_scope(&mut self, scope: Option<ScopeId>, body: impl FnOnce(&mut Self)) {
        match scope {
            Some(scope) => self.in_scope(scope, body),
            None => self.with_temps(body),
        }
    }

    /// Makes room on the heap if the tree has more variables than fit in registers.
    pub(super) fn prepare_overflow(&mut self) {
        let count = self.ast.count::<Binding>();
        let limit = usize::from(VARIABLE_REGISTERS);
        if count > limit && self.ast.all_bindings().filter(|&binding| self.ast[binding].slot.is_none()).count() > limit
        {
            let env = self.undefined();
            self.emit(Instr::NewEnv { dst: Dst(env), parent: env, size: count as u32 });
            self.overflow = Some(env);
        }
    }

    /// Gives registers to the scope's environment and variables. Those of the outermost scope may have theirs already.
    pub(super) fn assign_registers(&mut self, scope: ScopeId) {
        let (ast, unit) = (self.ast, self.unit);
        let first = self.top;
        for binding in ast.bindings(scope) {
            let register = &unit.registers[binding.index()];
            if scope != self.root || register.get().is_none() {
                register.set(self.wants_register(binding).then(|| self.temp()));
            }
        }
        if scope == self.root {
            self.root_registers = first..self.top;
        }
        unit.environments[scope.index()].set(self.needs_environment(scope).then(|| self.temp()));
    }

    fn wants_register(&self, id: BindingId) -> bool {
        let binding = &self.ast[id];
        let has_room = self.top < VARIABLE_REGISTERS;
        if binding.slot.is_none() {
            return has_room || self.overflow.is_none();
        }
        // A captured variable that never changes is also kept in a register, for its own function to read.
        has_room
            && matches!(binding.kind, BindingKind::Let | BindingKind::Const | BindingKind::Function)
            && binding.mutability == Mutability::Constant
            && self.unit.uses.local_use(id) == LocalUse::Read
    }

    /// Parameters that have slots only for a mapped `arguments` need no environment if there is no such object.
    fn needs_environment(&self, scope: ScopeId) -> bool {
        let is_alone = || self.ast.count::<surmise_parser::ast::Function>() == 1;
        self.ast[scope].has_environment() && !(scope == self.root && self.lazy_arguments.is_some() && is_alone())
    }

    pub(super) fn set_up_scope(&mut self, scope: ScopeId) {
        let ast = self.ast;
        if let Some(env) = self.unit.environments[scope.index()].get() {
            let parent = self.with_temps(Self::current_env);
            self.emit(Instr::NewEnv { dst: Dst(env), parent, size: ast[scope].slot_count });
            self.env = Some(env);
        }
        self.with_temps(|c| {
            let mut undefined = None;
            for id in ast.bindings(scope) {
                let binding = &ast[id];
                if let Some(parameter) = binding.initial_value {
                    c.initialize_with(id, |c, dst| c.load_binding(parameter, false, dst));
                } else if binding.kind == BindingKind::Var {
                    match c.register_of(id) {
                        Some(_) if scope == c.root => {}
                        Some(reg) => c.load_undefined(reg),
                        None => {
                            let undefined = *undefined.get_or_insert_with(|| c.undefined());
                            c.store_binding(id, undefined);
                        }
                    }
                } else if binding.kind == BindingKind::VarObject {
                    c.initialize_with(id, |c, dst| c.runtime(RuntimeOp::NewVarObject, dst, &[]));
                } else if binding.needs_tdz && binding.slot.is_none() && binding.kind != BindingKind::This {
                    c.initialize_with(id, |c, dst| c.load_immediate(dst, Immediate::Hole));
                }
            }
        });
    }

    pub(super) fn hoist_functions(&mut self, scope: ScopeId) {
        let ast = self.ast;
        for hoisted in &ast[ast[scope].functions] {
            self.initialize_with(hoisted.binding, |c, dst| c.declared_function(hoisted.function, dst));
        }
    }

    /// The environment that a closure made here captures.
    pub(super) fn current_env(&mut self) -> Reg {
        self.env.unwrap_or_else(|| {
            let env = self.temp();
            if self.has_home {
                self.load_from_home(super::closure::ENCLOSING_ENV, env);
            } else {
                self.emit(Instr::LoadOuterEnv { dst: Dst(env) });
            }
            env
        })
    }

    /// How many links lead from the closure's environment to the one at `environment_depth`.
    pub(super) fn links_to(&mut self, environment_depth: u32) -> u16 {
        let enclosing = self.ast[self.root].parent.map_or(0, |parent| self.ast[parent].environment_depth);
        u16::try_from(enclosing - environment_depth + u32::from(self.has_home)).unwrap_or_else(|_| {
            self.too_large();
            0
        })
    }

    /// Loads what identifies the enclosing module, from above the outermost environment that the parser knows of.
    pub(super) fn load_module(&mut self, dst: Reg) {
        let depth = self.links_to(0);
        self.load_hidden_outer(depth, EnvSlot(0), dst);
    }

    pub(super) fn is_exported(&self, binding: &Binding, slot: EnvSlot) -> bool {
        self.ast[binding.scope].kind == ScopeKind::Module
            && self.unit.exports.as_ref().is_some_and(|slots| slots.binary_search(&slot).is_ok())
    }
}
