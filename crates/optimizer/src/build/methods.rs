//! Calls whose callee is picked by the load before them. Each case of the load gets its own copy of the call.

use surmise_bytecode::{Dst, Instr, Pc};
use surmise_runtime::binary_parts;

use super::Builder;
use crate::ir::NodeId;

impl Builder<'_, '_> {
    /// The call that the current instruction fetches the callee for, if only a few plain instructions lie between.
    pub(super) fn method_call_ahead(&self) -> Option<Pc> {
        const MAX_BETWEEN: usize = 6;
        let frame = self.frame();
        let mut ahead = frame.info.bytecode.code.iter().zip(0..).skip(frame.pc.index());
        let method = ahead
            .next()
            .filter(|(instr, _)| matches!(instr, Instr::GetProperty { .. } | Instr::GetKeyed { .. }))?
            .0
            .result()?;
        let is_plain = |instr: &Instr| {
            matches!(
                instr,
                Instr::Move { .. }
                    | Instr::LoadImmediate { .. }
                    | Instr::LoadInt { .. }
                    | Instr::LoadConst { .. }
                    | Instr::LoadOuter { .. }
                    | Instr::LoadScoped { .. }
                    | Instr::LoadGlobal { .. }
                    | Instr::GetProperty { .. }
            ) || binary_parts(instr).is_some()
        };
        match ahead.take(MAX_BETWEEN + 1).find(|(instr, _)| !is_plain(instr))? {
            (&Instr::CallMethod { callee, .. }, pc) if callee == method => Some(Pc(pc)),
            _ => None,
        }
    }

    /// Builds up to the call before the cases merge, so that each knows its callee and its receiver's shape.
    pub(super) fn run_ahead(&mut self, method: NodeId, call: Pc) {
        let (here, code) = (self.frame().pc, &self.frame().info.bytecode.code);
        code[here.index()].result().inspect(|&reg| self.set(Dst(reg), method));
        for pc in here.0 + 1..=call.0 {
            self.frame_mut().pc = Pc(pc);
            self.instruction(&code[pc as usize]);
        }
        let edge = self.leave();
        self.jump(edge, call.next());
        self.frame_mut().pc = here;
    }

    /// For `table[key](...)` on a known table of functions: tests for each name in turn. The flow goes on with
    /// whatever is none of them.
    pub(super) fn dispatch_on_name(&mut self, table: NodeId, key: NodeId) -> Option<()> {
        let call = self.method_call_ahead()?;
        let functions = self.snapshot.function_table(self.known(table)?)?;
        self.rely_on_assumptions();
        for (name, function) in functions {
            let (name, function) = (self.constant(name), self.constant(function));
            let matches = self.same(key, name);
            let other = self.split(matches);
            self.run_ahead(function, call);
            self.enter(other);
        }
        Some(())
    }
}
