//! The stores and counters with which the code of an observed engine says where it is.
//!
//! A store for each instruction would cost too much. The marker is exact at varied sites and at calls, and elsewhere
//! names an earlier instruction of the same function, and unless marks are coarse, of the same block.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{InstBuilder, types};
use hashbrown::HashMap;
use surmise_runtime::helpers::Helper;
use surmise_runtime::{OptimizedFrame, Value, Vm};

use super::{Lowering, WORD};
use crate::ir::*;
use crate::marks::Placed;
use crate::validate::successors;

#[derive(Default)]
pub(super) struct Marking {
    /// Those that have not been reached, the next one last.
    ahead: Vec<Placed>,
    /// The instruction that is being lowered.
    current: Option<Placed>,
    /// What the marker is known to hold.
    shown: Option<Placed>,
    /// What it holds at the start of a block, by all the ways in that have been lowered.
    inherited: HashMap<BlockId, Option<Placed>>,
}

impl Marking {
    pub fn of(graph: &Graph) -> Marking {
        let mut ahead = graph.marks.placed.clone();
        ahead.sort_by_key(|placed| placed.block);
        ahead.reverse();
        let mut inherited = HashMap::new();
        for (index, block) in graph.blocks.iter().enumerate().filter(|_| graph.marks.marker.is_some()) {
            let backwards = successors(&block.terminator).into_iter().filter(|target| target.index() <= index);
            inherited.extend(backwards.map(|target| (target, None)));
        }
        Marking { ahead, inherited, ..Marking::default() }
    }

    /// Passes a coarse mark on to the blocks that follow, and moves to the next block.
    fn leave(&mut self, block: usize, terminator: &Terminator) {
        let shown = self.shown.filter(|shown| shown.mark.is_coarse && shown.mark.countdown.is_none());
        for target in successors(terminator) {
            let known = self.inherited.entry(target).or_insert(shown);
            known.take_if(|known| shown.is_none_or(|shown| shown.caller != known.caller));
        }
        (self.current, self.shown) = (None, self.inherited.remove(&BlockId(block as u32 + 1)).flatten());
    }
}

impl Lowering<'_> {
    /// Comes before each node of a block, and with `None` before its terminator.
    pub(super) fn mark(&mut self, block: usize, node: Option<NodeId>) {
        let Some(marker) = self.graph.marks.marker else { return };
        let is_due = |next: &mut Placed| next.block.index() == block && node.is_none_or(|node| next.first <= node);
        while let Some(placed) = self.marking.ahead.pop_if(is_due) {
            self.count(placed);
            self.marking.current = Some(placed);
        }
        let graph = self.graph;
        let terminator = node.is_none().then(|| &graph.blocks[block].terminator);
        let calls_out = node.is_some_and(|node| self.graph[node].op.effects().site.is_some());
        let word = match (terminator, self.marking.current) {
            (Some(Terminator::Return(_)), _) => Some(0),
            (Some(Terminator::Jump(..)), _) | (_, None) => None,
            (_, Some(current)) => {
                let is_near_enough = |shown: Placed| {
                    let is_exact = calls_out || shown.mark.countdown.is_some() || current.mark.countdown.is_some();
                    shown.mark.id == current.mark.id || (shown.caller == current.caller && !is_exact)
                };
                let is_stale = !self.marking.shown.is_some_and(is_near_enough);
                is_stale.then(|| self.marking.shown.insert(current).mark.word)
            }
        };
        if let Some(word) = word {
            let (word, marker) = (self.word(word), self.word(marker as u64));
            self.write(word, marker, 0);
        }
        self.marking.shown.take_if(|_| calls_out);
        terminator.inspect(|terminator| self.marking.leave(block, terminator));
    }

    fn count(&mut self, placed: Placed) {
        let mut add = |address: usize, ty, amount| {
            let address = self.word(address as u64);
            let before = self.read(ty, address, 0);
            let after = self.out.ins().iadd_imm_s(before, amount);
            self.write(after, address, 0);
            after
        };
        placed.mark.counter.map(|counter| add(counter, WORD, 1));
        let countdown = placed.mark.countdown.filter(|_| placed.samples);
        let Some(left) = countdown.map(|countdown| add(countdown, types::I32, -1)) else { return };
        let (due, done) = (self.out.create_block(), self.out.create_block());
        let is_due = self.out.ins().icmp_imm_s(IntCC::SignedLessThanOrEqual, left, 0);
        self.out.ins().brif(is_due, due, &[], done, &[]);
        self.in_cold_block(due, |lowering| {
            let subject = lowering.subject(placed.subject);
            let caller = match lowering.frame {
                Some(frame) => {
                    lowering.out.ins().stack_load(WORD, WORD, frame, offset_of!(OptimizedFrame, caller) as i32)
                }
                None => lowering.read_vm(offset_of!(Vm, top_frame) as i32),
            };
            let word = lowering.word(placed.mark.word);
            lowering.helper(Helper::Sample, &[word, subject, caller]);
            lowering.out.ins().jump(done, &[]);
        });
        self.switch_to(done);
    }

    /// The value if the code has it anyway, and otherwise the hole.
    fn subject(&mut self, node: Option<NodeId>) -> cranelift_codegen::ir::Value {
        let is_at_hand = |&node: &NodeId| {
            let Node { op, repr, .. } = self.graph[node];
            repr == Repr::Tagged && (self.values[node.index()].is_some() || matches!(op, Op::Constant(_)))
        };
        match node.filter(is_at_hand) {
            Some(node) => self.value(node),
            None => self.word(Value::HOLE.bits()),
        }
    }
}
