//! Walking a callee's bytecode in place of calling it.

use surmise_bytecode::{Pc, Reg};
use surmise_runtime::layout;
use surmise_snapshot::{Known, Subject};

use super::calls::Call;
use super::{Builder, Frame, Inlining};
use crate::ir::*;
use crate::place::Place;

/// In instructions. A function this small is hardly larger than a call of it.
const TINY: usize = 16;
/// One this small counts as tiny for the budget if it is given a cell that may then never be allocated.
const SMALL: usize = 48;
const MAX_CALLEE: usize = 200;
/// For all callees together. Calls inside a loop may go on to twice as much, and tiny ones to five times.
const BUDGET: usize = 500;
/// Tiny functions may go half as deep again.
const MAX_DEPTH: usize = 8;
/// A call that runs less often than this, for each run of the outermost function, stays a call.
const MIN_FREQUENCY: f32 = 0.04;

impl Builder<'_, '_> {
    /// Decided once, so that every attempt and both copies of a peeled loop agree.
    pub(super) fn should_inline(&mut self, call: &Call, callee: Subject, frequency: f32) -> bool {
        let path = self.path().then(callee.cell().bits());
        if let Some(&decision) = self.hints.inlined.get(&path) {
            return decision;
        }
        let takes_new_cell = call.arguments.iter().chain([&call.this]).any(|&value| self.virtual_cell(value).is_some());
        let verdict = self.inlined_size(callee, frequency, takes_new_cell);
        self.hints.inlined.insert(path, verdict.is_ok());
        self.hints.inlined_size += verdict.unwrap_or(0);
        let call = self.frame().origin();
        self.hints.inlinings.push(Inlining { call, callee, refusal: verdict.err() });
        verdict.is_ok()
    }

    /// The callee's size, or why it is not inlined.
    fn inlined_size(&self, callee: Subject, frequency: f32, takes_new_cell: bool) -> Result<usize, &'static str> {
        let size = self.snapshot.size(callee).ok_or("it has not run in this realm")?;
        let is_cheap = size <= TINY || (takes_new_cell && size <= SMALL);
        let budget = BUDGET * if is_cheap { 5 } else { 1 + usize::from(!self.loops.is_empty()) };
        let recursion = self.frames.iter().filter(|frame| frame.info.subject == callee).count();
        let objections = [
            (self.snapshot.kind_of(callee).is_coroutine(), "it is a generator or an async function"),
            (size > MAX_CALLEE, "it is too large"),
            (recursion > usize::from(size <= 2 * TINY), "it is recursive"),
            (self.frame().frequency * frequency < MIN_FREQUENCY && size > TINY, "it is rarely called from here"),
            (
                self.frames.len() >= MAX_DEPTH + usize::from(size <= TINY) * MAX_DEPTH / 2,
                "the calls are nested too deeply",
            ),
            (self.hints.inlined_size + size > budget, "too much has been inlined already"),
        ];
        objections.into_iter().find(|objection| objection.0).map_or(Ok(size), |objection| Err(objection.1))
    }

    pub(super) fn inline(&mut self, call: Call, subject: Subject, frequency: f32) -> NodeId {
        let info = self.snapshot.function(subject);
        let undefined = self.constant(Known::UNDEFINED);
        let window: Vec<NodeId> = [call.callee, call.this].into_iter().chain(call.arguments).collect();
        let arguments = info.bytecode.keeps_arguments.then(|| {
            let words = window.iter().map(|&value| self.tagged(value)).collect();
            let first = layout::FIRST_VALUE + Place::ARGUMENT.at(Reg::FIRST_PARAMETER.0.into()).offset;
            [self.new_values(Repr::Word, first, words), self.word_constant(window.len() as u64 - 2)]
        });
        let mut registers = window;
        registers.resize(Reg::FIRST_PARAMETER.index() + usize::from(info.bytecode.parameter_count), undefined);
        registers.resize(info.bytecode.register_count.into(), undefined);

        let frame = Frame::new(info, self.path().then(subject.cell().bits()), call.new_target.unwrap_or(undefined));
        let frame =
            Frame { caller_site: self.site(), arguments, frequency: self.frame().frequency * frequency, ..frame };
        self.frame_mut().parked = std::mem::replace(&mut self.flow.registers, registers.into());
        self.frames.push(frame);
        self.walk(Pc(0));
        let mut returns = self.frames.pop().expect("pushed above").returns;

        self.flow.dead = true;
        returns.push(self.leave_with(undefined));
        let result = self.merge_values(returns);
        self.flow.registers = std::mem::take(&mut self.frame_mut().parked);
        result
    }

    /// Returns from the innermost function.
    pub(super) fn finish(&mut self, mut result: NodeId) {
        if self.frames.len() == 1 {
            let result = self.represent(result, Repr::Tagged);
            return self.terminate(Terminator::Return(result));
        }
        if self.known(self.frame().new_target) != Some(Known::UNDEFINED) {
            result = self.constructed(result, self.get(Reg::THIS));
        }
        let mut edge = self.leave_with(result);
        edge.flow.registers = Default::default();
        self.forget_unreachable(&mut edge.flow, self.frames.len() - 1);
        self.frame_mut().returns.push(edge);
    }
}
