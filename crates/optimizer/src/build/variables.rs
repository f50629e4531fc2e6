//! Captured variables.

use super::Builder;
use crate::ir::*;
use crate::place::Place;
use surmise_bytecode::{Instr, Reg, Variable};
use surmise_deopt::DeoptReason;
use surmise_runtime::*;

impl Builder<'_, '_> {
    pub(super) fn outer_env(&mut self, depth: u16) -> NodeId {
        let callee = self.get(Reg::CALLEE);
        let env = match self.known(callee).and_then(|closure| self.snapshot.closure_env(closure)) {
            Some(env) => self.constant(env),
            None => self.load(Place::CLOSURE_ENV, callee),
        };
        (0..depth).fold(env, |env, _| self.env_parent(env))
    }

    pub(super) fn env_parent(&mut self, env: NodeId) -> NodeId {
        match self.known(env).and_then(|env| self.snapshot.env_parent(env)) {
            Some(parent) => self.constant(parent),
            None => self.load(Place::ENV_PARENT, env),
        }
    }

    pub(super) fn load_variable(
        &mut self,
        instr: &Instr,
        env: NodeId,
        index: surmise_bytecode::EnvSlot,
        variable: Variable,
    ) -> NodeId {
        if let Some(value) =
            self.known(env).filter(|_| variable.is_constant()).and_then(|env| self.snapshot.env_constant(env, index))
        {
            return self.constant(value);
        }
        let value = self.load(Place::variable(index), env);
        if variable.is_checked() {
            self.check_initialized(instr, value);
        }
        value
    }

    pub(super) fn store_variable(&mut self, env: NodeId, index: surmise_bytecode::EnvSlot, src: Reg) {
        let value = self.tagged(self.get(src));
        self.store(Place::variable(index), env, value, Barrier::Cell);
    }

    /// The slow path of each such instruction only throws.
    pub(super) fn check_initialized(&mut self, instr: &Instr, value: NodeId) {
        let is_hole = self.is_value(value, Value::HOLE);
        if self.may_guess() {
            return self.guard_not(is_hole, DeoptReason::Uninitialized);
        }
        let initialized = self.split_rare(is_hole);
        self.generic(instr, true);
        self.deopt(DeoptReason::Uninitialized);
        self.enter(initialized);
    }
}
