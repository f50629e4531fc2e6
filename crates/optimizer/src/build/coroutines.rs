//! Resuming a coroutine from its saved registers, and saving them again.

use surmise_bytecode::{Comparison, Instr, Pc};
use surmise_runtime::coroutine::{Coroutine, State};
use surmise_runtime::helpers::Helper;
use surmise_runtime::{Scalar, Types, layout};
use surmise_snapshot::FunctionInfo;

use super::Builder;
use crate::ir::*;
use crate::place::{Place, Width};

/// The cell of saved registers, and what was loaded from it.
pub(super) struct Restored {
    cell: NodeId,
    values: Vec<NodeId>,
}

fn saved_register(index: usize) -> Place {
    Place::runtime(layout::FIRST_VALUE as usize, Width::Tagged).at(index as i32)
}

impl Builder<'_, '_> {
    /// Fills in the registers for the instruction at `pc`, which follows a `Resume`.
    pub(super) fn restore_registers(&mut self, info: FunctionInfo<'_>, pc: Pc, cell: NodeId) {
        let resume = Pc(pc.0 - 1);
        let Instr::Resume { value, mode, .. } = info.bytecode.code[resume.index()] else {
            unreachable!("the request says so")
        };
        let mut values = Vec::new();
        for (index, reg) in info.liveness.before(resume).iter().enumerate() {
            values.push(self.emit(Op::Load(saved_register(index)), Repr::Tagged, &[cell]));
            self.flow.registers[reg.index()] = values[index];
        }
        let (sent, how) = (self.emit(Op::NewTarget, Repr::Tagged, &[]), self.emit(Op::ArgumentCount, Repr::Word, &[]));
        let how = self.count(how);
        self.set(value, sent);
        self.set(mode, how);
        self.restored = Some(Restored { cell, values });
    }

    /// Saves the live registers: in line where the coroutine has room for them, and only those that have changed.
    pub(super) fn suspend(&mut self, coroutine: NodeId) {
        let resume_at = self.frame().pc.next();
        let live = self.frame().info.liveness.before(resume_at).iter();
        let values: Vec<NodeId> = live.map(|reg| self.represent(self.get(reg), Repr::Tagged)).collect();
        let mut done = Vec::new();
        if let Some(Restored { cell, values: restored }) = self.restored.take() {
            let has_room = if values.len() <= restored.len() {
                self.bool_constant(true)
            } else {
                let length = self.load(Place::fixed(layout::SHAPE as usize, Width::Scalar(Scalar::Int32)), cell);
                self.compare_with(Comparison::GreaterEqual, length, values.len() as i32)
            };
            let too_small = self.split(has_room);
            let changed = || values.iter().enumerate().filter(|&(index, value)| restored.get(index) != Some(value));
            // One barrier serves them all.
            let last_cell = changed().rfind(|&(_, &value)| self.types(value).intersects(Types::CELL));
            for (index, &value) in changed() {
                let is_last_cell = last_cell.is_some_and(|last| last.0 == index);
                self.store(
                    saved_register(index),
                    cell,
                    value,
                    if is_last_cell { Barrier::Always } else { Barrier::None },
                );
            }
            let fields = [
                (Coroutine::STATE_OFFSET, Scalar::Uint8, State::Suspended as i32),
                (Coroutine::RESUME_AT_OFFSET, Scalar::Int32, resume_at.0 as i32),
            ];
            for (offset, scalar, value) in fields {
                let value = self.int_constant(value);
                self.store(Place::runtime(offset, Width::Scalar(scalar)), coroutine, value, Barrier::None);
            }
            done.push(self.leave());
            self.enter(too_small);
            self.mark_cold();
            self.restored = Some(Restored { cell, values: restored });
        }
        let inputs = [&[self.word_constant(resume_at.0.into()), coroutine], &values[..]].concat();
        let site = self.site();
        self.emit(Op::Call(CallKind::Through(Helper::Suspend), site), Repr::Tagged, &inputs);
        done.push(self.leave());
        self.merge(done);
    }
}
