//! Calling into the runtime, and what happens when that throws.

use surmise_bytecode::{Instr, Operand, Reg, RuntimeOp};
use surmise_runtime::helpers::{Helper, Reach};
use surmise_runtime::{Types, Value, language};
use surmise_snapshot::Known;

use super::Builder;
use super::flow::Edge;
use crate::ir::*;

impl Builder<'_, '_> {
    /// Sends the flow, with an exception pending, to the nearest handler or out of the function.
    pub(super) fn unwind(&mut self) {
        let handler = self
            .frames
            .iter()
            .enumerate()
            .rev()
            .find_map(|(depth, frame)| Some((depth, frame.info.bytecode.handler(frame.pc)?)));
        let Some((depth, target)) = handler else {
            let exception = self.immediate(Value::EXCEPTION);
            return self.terminate(Terminator::Return(exception));
        };
        let mut edge = self.leave();
        if depth + 1 < self.frames.len() {
            edge.flow.registers.clone_from(&self.frames[depth].parked);
        }
        // What threw must not be repeated.
        edge.flow.checkpoint = None;
        self.send(edge, depth, target);
    }

    pub(super) fn is_exception(&mut self, result: NodeId) -> NodeId {
        let exception = self.word_constant(Value::EXCEPTION.bits());
        self.emit(Op::Same, Repr::Bool, &[exception, result])
    }

    /// Tests whether a call's result says that it threw.
    pub(super) fn check_exception(&mut self, result: NodeId) {
        if self.frames.iter().all(|frame| frame.info.bytecode.handler(frame.pc).is_none()) {
            self.emit(Op::Propagate, Repr::Nothing, &[result]);
            return;
        }
        let threw = self.is_exception(result);
        let returned = self.split_rare(threw);
        self.unwind();
        self.enter(returned);
    }

    pub(super) fn helper(&mut self, helper: Helper, arguments: &[NodeId]) -> NodeId {
        let throws = matches!(helper.reach(), Reach::Throws | Reach::Anything);
        let site = if throws { self.site() } else { 0 };
        let result = self.emit(Op::Helper(helper, site), Repr::Tagged, arguments);
        if throws {
            self.check_exception(result);
        }
        result
    }

    /// Leaves an instruction to the runtime's slow path. A harmless one is known to run no JavaScript and to change
    /// nothing that exists.
    pub(super) fn generic(&mut self, instr: &Instr, harmless: bool) {
        let (compact, originals) = instr.compacted();
        let (mut written, mut target) = (Vec::new(), None);
        let none = self.word_constant(0);
        let mut inputs = self.frame().arguments.filter(|_| uses_arguments(instr)).unwrap_or([none; 2]).to_vec();
        inputs.extend(originals.iter().map(|_| none));
        compact.operands(|_, operand| {
            let mut read = |reg: Reg| {
                let value = self.get(originals[reg.index()]);
                inputs[2 + reg.index()] = self.tagged(value);
            };
            match operand {
                Operand::Read(reg) => read(reg),
                Operand::ReadRange(regs) => regs.iter().for_each(read),
                Operand::ReadWrite(reg) => {
                    read(reg);
                    written.push(reg);
                }
                Operand::Write(reg) => written.push(reg),
                _ => {}
            }
        });
        self.frame().info.bytecode.jump_targets(self.frame().pc, |pc| target = Some(pc));
        self.graph.instrs.push(compact);
        let op = Op::Execute { instr: InstrId(self.graph.instrs.len() as u32 - 1), harmless, site: self.site() };
        let outcome = self.emit(op, Repr::Tagged, &inputs);
        if !instr.falls_through() {
            return self.unwind();
        }
        self.check_exception(outcome);
        if let Some(target) = target {
            let went_on = self.is_value(outcome, Value::FALSE);
            let jumped: Edge = self.split(went_on);
            self.jump(jumped, target);
        }
        for reg in written {
            let output = self.emit_typed(Op::Output(reg.0), result_types(instr), &[]);
            self.flow.registers[originals[reg.index()].index()] = output;
        }
    }

    /// Leaves the operation of an [`Instr::Runtime`] to the runtime.
    pub(super) fn operate(&mut self, op: RuntimeOp, arguments: &[NodeId]) -> NodeId {
        let [operation, unused] = [language::operation(op) as usize as u64, 0].map(|word| self.word_constant(word));
        let mut inputs = vec![operation, unused, unused];
        inputs.extend(arguments.iter().map(|&argument| self.tagged(argument)));
        let site = self.site();
        let result = self.emit(Op::Call(CallKind::Through(Helper::Operate), site), Repr::Tagged, &inputs);
        self.check_exception(result);
        result
    }

    /// The first instruction of a handler.
    pub(super) fn catch(&mut self, never_ran: bool) -> NodeId {
        let site = self.site();
        let verdict = self.emit(Op::Helper(Helper::CheckCatchable, site), Repr::Tagged, &[]);
        self.emit(Op::Propagate, Repr::Nothing, &[verdict]);
        if never_ran && self.prunes && self.may_speculate() {
            self.deopt(surmise_deopt::DeoptReason::Exception);
            return self.constant(Known::UNDEFINED);
        }
        self.helper(Helper::TakeCaught, &[])
    }
}

fn uses_arguments(instr: &Instr) -> bool {
    matches!(
        instr,
        Instr::NewArguments { .. }
            | Instr::NewRest { .. }
            | Instr::ArgumentCount { .. }
            | Instr::ArgumentAt { .. }
            | Instr::ApplyArguments { .. }
    )
}

fn result_types(instr: &Instr) -> Types {
    match instr {
        Instr::Compare { .. } | Instr::InstanceOf { .. } | Instr::In { .. } => Types::BOOLEAN,
        Instr::ToString { .. } | Instr::KeysNext { .. } => Types::STRING,
        Instr::ToNumber { .. } => Types::NUMBER,
        Instr::CoerceThis { .. }
        | Instr::NewObject { .. }
        | Instr::NewArray { .. }
        | Instr::NewConstArray { .. }
        | Instr::NewClosure { .. }
        | Instr::NewRegExp { .. }
        | Instr::NewArguments { .. }
        | Instr::NewRest { .. }
        | Instr::ConstructSpread { .. } => Types::OBJECT,
        _ => Types::ANY,
    }
}
