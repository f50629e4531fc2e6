//! Calls, polls, and the record that links optimized code into the chain of frames.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self, InstBuilder, MemFlagsData};
use cranelift_codegen::isa::{CallConv, TargetIsa};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};
use surmise_runtime::helpers::{Helper, Reach};
use surmise_runtime::{Boxed, Context, Kind, OptimizedFrame, Types, Value, Vm, layout};

use super::{Lowering, WORD, signature};
use crate::ir::*;
use crate::place::Place;

const TOP_FRAME: i32 = offset_of!(Vm, top_frame) as i32;
const HELPER_RESULT: i32 = offset_of!(Vm, helper_result) as i32;
const CONTEXT_ENTRY: i32 = (Boxed::<Context>::DATA_OFFSET + offset_of!(Context, entry)) as i32;
/// The machine, three arguments, and the helper.
const THUNK_PARAMETERS: usize = 5;

/// Fills `function` with the code through which rare paths call a helper. It saves every register, so that the
/// common path need not spill any.
pub fn preserving_thunk(isa: &dyn TargetIsa, function: &mut ir::Function, context: &mut FunctionBuilderContext) {
    function.signature = signature(CallConv::PreserveAll, &[WORD; THUNK_PARAMETERS], None);
    let mut out = FunctionBuilder::new(function, context);
    let block = out.create_block();
    out.append_block_params_for_function_params(block);
    out.switch_to_block(block);
    let parameters = out.block_params(block).to_vec();
    let (&helper, arguments) = parameters.split_last().expect("the thunk has parameters");
    let helper_signature =
        out.import_signature(signature(isa.default_call_conv(), &[WORD; THUNK_PARAMETERS - 1], Some(WORD)));
    let call = out.ins().call_indirect(helper_signature, helper, arguments);
    let result = out.inst_results(call)[0];
    out.ins().store(MemFlagsData::trusted(), result, arguments[0], HELPER_RESULT);
    out.ins().return_(&[]);
    out.seal_all_blocks();
    out.finalize(isa.frontend_config());
}

impl Lowering<'_> {
    pub(super) fn link_frame(&mut self) {
        let Some(frame) = self.frame else { return };
        let vm = self.vm();
        let (caller, owner) = (self.read(WORD, vm, TOP_FRAME), self.word(self.linkage.owner));
        self.out.ins().stack_store(WORD, caller, frame, offset_of!(OptimizedFrame, caller) as i32);
        self.out.ins().stack_store(WORD, owner, frame, offset_of!(OptimizedFrame, code) as i32);
        let address = self.out.ins().stack_addr(WORD, frame, 0);
        self.write(address, vm, TOP_FRAME);
    }

    pub(super) fn unlink_frame(&mut self) {
        if let Some(frame) = self.frame {
            let caller = self.out.ins().stack_load(WORD, WORD, frame, offset_of!(OptimizedFrame, caller) as i32);
            let vm = self.vm();
            self.write(caller, vm, TOP_FRAME);
        }
    }

    pub(super) fn record_site(&mut self, site: Site) {
        if let Some(frame) = self.frame.filter(|_| site != 0) {
            let site = self.word(site as u64);
            self.out.ins().stack_store(WORD, site, frame, offset_of!(OptimizedFrame, position) as i32);
        }
    }

    fn call_with(
        &mut self,
        convention: CallConv,
        function: ir::Value,
        arguments: &[ir::Value],
        ty: ir::Type,
    ) -> ir::Inst {
        let describe = || {
            signature(convention, &vec![ty; arguments.len()], Some(ty).filter(|_| convention != CallConv::PreserveAll))
        };
        let known = *self
            .signatures
            .entry((convention, arguments.len(), ty))
            .or_insert_with(|| self.out.import_signature(describe()));
        self.out.ins().call_indirect(known, function, arguments)
    }

    /// Calls a C function whose arguments and result all have one type.
    pub(super) fn call_address(&mut self, function: ir::Value, arguments: &[ir::Value], ty: ir::Type) -> ir::Value {
        let call = self.call_with(self.convention, function, arguments, ty);
        self.out.inst_results(call)[0]
    }

    pub(super) fn helper(&mut self, helper: Helper, arguments: &[ir::Value]) -> ir::Value {
        let result = self.call_helper(helper, arguments);
        if helper.may_be_stopped() {
            self.propagate(result);
        }
        result
    }

    fn call_helper(&mut self, helper: Helper, arguments: &[ir::Value]) -> ir::Value {
        let (function, mut all) = (self.word(helper.address() as u64), [&[self.vm()], arguments].concat());
        // A call of JavaScript may be common even on a cold path, and saving every register would then cost too much.
        let is_rare = self.is_cold && helper.reach() < Reach::Stores;
        if !is_rare || all.len() >= THUNK_PARAMETERS {
            return self.call_address(function, &all, WORD);
        }
        all.resize(THUNK_PARAMETERS, function);
        let thunk = self.word(self.linkage.thunk as u64);
        self.call_with(CallConv::PreserveAll, thunk, &all, WORD);
        self.read_vm(HELPER_RESULT)
    }

    pub(super) fn propagate(&mut self, result: ir::Value) {
        let (threw, unwind) =
            (self.is_constant(result, Value::EXCEPTION), *self.unwind.get_or_insert_with(|| self.out.create_block()));
        self.leave_if(threw, unwind);
    }

    /// One comparison finds both a full stack and a raised interrupt.
    pub(super) fn poll(&mut self, site: Site, checks_depth: bool, kept: &[NodeId], exit: Option<ExitId>) {
        let (slow, done, interrupt) =
            (self.out.create_block(), self.out.create_block(), self.word(self.graph.addresses.interrupt as u64));
        let limit = self.read(WORD, interrupt, 0);
        let is_clear = if checks_depth {
            let pointer = self.out.ins().get_stack_pointer(WORD);
            self.out.ins().icmp(IntCC::UnsignedGreaterThan, pointer, limit)
        } else {
            self.out.ins().icmp_imm_s(IntCC::NotEqual, limit, -1)
        };
        self.out.ins().brif(is_clear, done, &[], slow, &[]);
        self.in_cold_block(slow, |lowering| {
            if let Some(exit) = exit {
                let (is_due, exit) = (lowering.helper(Helper::IsFullCollectionDue, &[]), lowering.exit_block(exit));
                lowering.leave_if(is_due, exit);
            }
            lowering.record_site(site);
            lowering.fill_scratch(kept);
            let outcome = lowering.helper(Helper::Poll, &[]);
            lowering.propagate(outcome);
            lowering.out.ins().jump(done, &[]);
        });
        self.switch_to(done);
    }

    fn fill_scratch(&mut self, values: &[NodeId]) -> ir::Value {
        for (index, &value) in values.iter().enumerate() {
            self.scratch_words = self.scratch_words.max(index + 1);
            // That marks a register which is only written.
            if self.graph[value].op != Op::WordConstant(0) {
                let value = self.value(value);
                self.write_scratch(index, value);
            }
        }
        self.scratch_address()
    }

    pub(super) fn call(&mut self, kind: CallKind, site: Site, inputs: &[NodeId]) -> ir::Value {
        let window = self.fill_scratch(&inputs[1..]);
        self.record_site(site);
        let arguments = [self.vm(), window, self.word(inputs.len() as u64 - 3), self.value(inputs[0])];
        let entry = match kind {
            CallKind::Through(helper) => self.word(helper.address() as u64),
            CallKind::Context(context) | CallKind::Private(context) => {
                let context = self.word(context);
                if let CallKind::Private(_) = kind {
                    self.write(context, arguments[0], offset_of!(Vm, private_callee) as i32);
                }
                self.read(WORD, context, CONTEXT_ENTRY)
            }
            CallKind::Unknown => {
                let (callee, other, (done, entry)) =
                    (self.value(inputs[1]), self.out.create_block(), self.join_block(WORD));
                let is_cell = self.has_immediate_type(callee, Types::CELL);
                self.require(is_cell, other);
                let kind = self.read_byte(callee, layout::KIND);
                let is_closure = self.out.ins().icmp_imm_u(IntCC::Equal, kind, Kind::Closure as i64);
                self.require(is_closure, other);
                let context = self.read(WORD, callee, Place::CLOSURE_CONTEXT.offset);
                let direct = self.read(WORD, context, CONTEXT_ENTRY);
                self.jump_with(done, direct);
                self.in_cold_block(other, |lowering| {
                    let helper = lowering.word(Helper::Call.address() as u64);
                    lowering.jump_with(done, helper);
                });
                self.switch_to(done);
                entry
            }
        };
        self.call_address(entry, &arguments, WORD)
    }

    pub(super) fn execute(&mut self, instr: InstrId, harmless: bool, site: Site, inputs: &[NodeId]) -> ir::Value {
        let registers = self.fill_scratch(&inputs[2..]);
        self.record_site(site);
        let arguments = [
            registers,
            self.word(std::ptr::from_ref(&self.graph[instr]) as u64),
            self.value(inputs[0]),
            self.value(inputs[1]),
        ];
        if harmless && self.graph[inputs[0]].op == Op::WordConstant(0) {
            return self.helper(Helper::ExecuteHarmless, &arguments[..2]);
        }
        self.helper(Helper::Execute, &arguments)
    }
}
