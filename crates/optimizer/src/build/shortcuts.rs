//! Calling the common case of an operation directly.

use surmise_deopt::DeoptReason;
use surmise_runtime::{Shortcut, Value};
use surmise_snapshot::Known;

use super::Builder;
use crate::ir::*;

impl Builder<'_, '_> {
    /// `operands` start with `this`. Gives the hole where the shortcut declines.
    pub(super) fn try_shortcut(&mut self, shortcut: Shortcut, operands: &[NodeId]) -> NodeId {
        let undefined = self.constant(Known::UNDEFINED);
        let inputs = [0, 1, 2].map(|index| self.tagged(operands.get(index).copied().unwrap_or(undefined)));
        self.emit(Op::Shortcut { address: shortcut.call as usize, changes: shortcut.changes }, Repr::Tagged, &inputs)
    }

    /// `otherwise` does the whole operation, where the shortcut declines.
    pub(super) fn shortcut(
        &mut self,
        shortcut: Shortcut,
        operands: &[NodeId],
        otherwise: impl FnOnce(&mut Self) -> NodeId,
    ) -> NodeId {
        let result = self.try_shortcut(shortcut, operands);
        let declined = self.is_value(result, Value::HOLE);
        if !shortcut.declines_often && self.may_guess() {
            self.guard_not(declined, DeoptReason::WrongType);
        }
        let general = |builder: &mut Self| {
            builder.mark_cold();
            let result = otherwise(builder);
            builder.learn_types(result, shortcut.gives);
            result
        };
        self.choose(declined, general, |builder| {
            builder.learn_types(result, shortcut.gives);
            result
        })
    }

    /// Leaves the current instruction to the runtime, and gives its result.
    pub(super) fn generic_result(&mut self) -> NodeId {
        let (instr, registers) = (self.instr(), self.flow.registers.clone());
        self.generic(instr, false);
        let result = self.get(instr.result().expect("it has a result"));
        self.flow.registers = registers;
        result
    }
}
