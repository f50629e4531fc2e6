//! Side exits. Each guard has a small block that names it, and each frame state one that stores its values.

use std::cell::Cell;
use std::mem::offset_of;
use std::sync::Arc;

use cranelift_codegen::ir::{self, InstBuilder};
use hashbrown::HashMap;
use surmise_deopt::{Exit, FrameState, Source};
use surmise_runtime::Value;

use super::{Lowering, WORD};
use crate::ir::*;

/// What code under stress counts.
pub struct Countdowns {
    /// The guard that makes this zero fails, whatever it tests.
    pub guards: Cell<u32>,
    /// The call that makes this zero invalidates the code.
    pub calls: Cell<u32>,
}

#[derive(Default)]
pub(super) struct Exits(Vec<(ExitId, ir::Block)>);

impl Lowering<'_> {
    pub(super) fn exit_block(&mut self, exit: ExitId) -> ir::Block {
        let block = self.out.create_block();
        self.exits.0.push((exit, block));
        block
    }

    pub(super) fn count_down(&mut self, op: Op) {
        let (Some(countdowns), effects) = (self.linkage.countdown, op.effects()) else { return };
        if let Some(exit) = effects.exit {
            let (left, exit) = (self.decrement(countdowns + offset_of!(Countdowns, guards)), self.exit_block(exit));
            self.require(left, exit);
        }
        if effects.invalidates {
            let left = self.decrement(countdowns + offset_of!(Countdowns, calls));
            let flag = self.word(self.graph.addresses.broken_flag as u64);
            let (before, broken) = (self.read(ir::types::I8, flag, 0), self.out.ins().iconst(ir::types::I8, 1));
            let after = self.out.ins().select(left, before, broken);
            self.write(after, flag, 0);
        }
    }

    pub(super) fn decrement(&mut self, counter: usize) -> ir::Value {
        let address = self.word(counter as u64);
        let before = self.read(ir::types::I32, address, 0);
        let left = self.out.ins().iadd_imm_s(before, -1);
        self.write(left, address, 0);
        left
    }

    /// Fills in the cold blocks that were promised.
    pub(super) fn finish_exits(&mut self) -> Vec<Exit> {
        self.is_cold = true;
        if let Some(unwind) = self.unwind {
            self.switch_to(unwind);
            self.unlink_frame();
            let exception = self.word(Value::EXCEPTION.bits());
            self.out.ins().return_(&[exception]);
        }
        let (leave, index) = self.join_block(WORD);
        let mut states: HashMap<StateId, (ir::Block, Arc<FrameState>)> = HashMap::new();
        let mut exits = Vec::new();
        for (exit, block) in std::mem::take(&mut self.exits.0) {
            let SideExit { reason, origin, state } = self.graph[exit];
            let (storing, state) = states.entry(state).or_insert_with(|| self.state_block(state, leave)).clone();
            self.switch_to(block);
            let number = self.word(exits.len() as u64);
            self.jump_with(storing, number);
            exits.push(Exit { reason, origin, state });
        }
        self.switch_to(leave);
        self.unlink_frame();
        let (deoptimize, arguments) = (
            self.word(self.linkage.deoptimize as u64),
            [self.vm(), self.word(self.linkage.owner), index, self.scratch_address()],
        );
        let result = self.call_address(deoptimize, &arguments, WORD);
        self.out.ins().return_(&[result]);
        exits
    }

    fn state_block(&mut self, state: StateId, leave: ir::Block) -> (ir::Block, Arc<FrameState>) {
        let (block, index) = self.join_block(WORD);
        self.switch_to(block);
        let mut stored = Vec::new();
        let state = self.graph[state].map(|value| self.source(value, &mut stored));
        self.jump_with(leave, index);
        (block, Arc::new(state))
    }

    fn source(&mut self, id: NodeId, stored: &mut Vec<NodeId>) -> Source {
        let node = &self.graph[id];
        match node.op {
            Op::Constant(known) => return Source::Constant(known.bits()),
            Op::WordConstant(bits) => return Source::Constant(bits),
            Op::IntConstant(int) => return Source::Constant(Value::int(int).bits()),
            Op::BoolConstant(flag) => return Source::Constant(Value::bool(flag).bits()),
            Op::DoubleConstant(bits) => return Source::Constant(Value::number(f64::from_bits(bits)).bits()),
            Op::BoxInt | Op::BoxNumber | Op::BoxBool | Op::IntToDouble => return self.source(node.inputs[0], stored),
            Op::Virtual => {
                let Op::IntConstant(object) = self.graph[node.inputs[0]].op else {
                    unreachable!("a state names its objects by constants")
                };
                return Source::Object(object as u32);
            }
            _ => {}
        }
        let position = stored.iter().position(|&other| other == id).unwrap_or_else(|| {
            let value = self.value(id);
            self.write_scratch(stored.len(), value);
            stored.push(id);
            stored.len() - 1
        }) as u32;
        match node.repr {
            Repr::Int => Source::Int(position),
            Repr::Double => Source::Double(position),
            Repr::Bool => Source::Boolean(position),
            Repr::Tagged | Repr::Word | Repr::Nothing => Source::Word(position),
        }
    }
}
