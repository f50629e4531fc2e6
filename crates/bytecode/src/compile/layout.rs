//! Turns an assembler's lines into final code.
//!
//! Only `Loop` jumps backwards, and only to a header that has run already. So a single sweep settles each question
//! here: what can be reached, and which variables are surely assigned.

use std::any::Any;
use std::ops::Range;

use surmise_parser::Source;

use super::assembler::{Assembler, Line};
use crate::source_map::SourceMap;
use crate::{AllocSlot, CallSlot, EntrySlot, KeyedSlot, PropertySlot, SlotKind, TypeSlot};
use crate::{Dst, Handler, Immediate, Instr, Jump, Operand, Pc, Reg, Switch};

pub(super) struct Layout {
    pub(super) code: Box<[Instr]>,
    pub(super) switches: Box<[Switch]>,
    pub(super) handlers: Box<[Handler]>,
    pub(super) feedback_bytes: u32,
    pub(super) source_map: SourceMap,
}

/// Each of `variables` starts as `undefined`, which costs an instruction only where that can be seen.
pub(super) fn lay_out(mut asm: Assembler, variables: Range<u16>, source: &Source) -> Layout {
    let mut is_header = vec![false; asm.lines.len()];
    for line in &asm.lines {
        if let Instr::Loop { to, .. } = line.instr {
            is_header[asm.labels[to.0 as usize]] = true;
        }
    }
    thread_jumps(&mut asm, &is_header);
    let mut kept = find_reachable(&mut asm, &is_header);
    drop_idle_jumps(&asm, &is_header, &mut kept);
    let unassigned = read_before_written(&asm, &kept, variables);
    compact(asm, &kept, &unassigned, source)
}

impl Assembler {
    fn line_of(&self, jump: Jump) -> usize {
        self.labels[jump.0 as usize]
    }

    fn jump_targets(&self, instr: &Instr, mut visit: impl FnMut(usize)) {
        instr.operands(|_, operand| {
            if let Operand::Jump(jump) = operand {
                visit(self.line_of(jump));
            } else if let Operand::Switch(table) = operand {
                self.switches[table.index()].targets.iter().for_each(|&jump| visit(self.line_of(jump)));
            }
        });
    }

    fn handler_line(&self, line: &Line) -> Option<usize> {
        line.handler.map(|label| self.line_of(label.into()))
    }
}

/// Moves each label past the jumps that it leads to, and makes a jump to a `Return` into that `Return`.
fn thread_jumps(asm: &mut Assembler, is_header: &[bool]) {
    let mut destinations: Vec<usize> = (0..=asm.lines.len()).collect();
    for index in (0..asm.lines.len()).rev() {
        if let Instr::Jump { to } = asm.lines[index].instr
            && !is_header[index]
        {
            let destination = destinations[asm.line_of(to)];
            match asm.lines.get(destination) {
                Some(&Line { instr: instr @ Instr::Return { .. }, .. }) => asm.lines[index].instr = instr,
                Some(_) | None => destinations[index] = destination,
            }
        }
    }
    asm.labels.iter_mut().for_each(|line| *line = destinations[*line]);
}

/// Also folds a conditional jump over a jump into one of the opposite sense.
fn find_reachable(asm: &mut Assembler, is_header: &[bool]) -> Vec<bool> {
    let mut reached = vec![false; asm.lines.len()];
    let mut falls_in = true;
    let mut folded = false;
    for index in 0..asm.lines.len() {
        if std::mem::take(&mut folded) {
            continue;
        }
        reached[index] |= falls_in;
        if !reached[index] {
            continue;
        }
        if let Some(&Line { instr: Instr::Jump { to }, .. }) = asm.lines.get(index + 1)
            && !reached[index + 1]
            && !is_header[index + 1]
            && let Some(inverse) = invert(asm, index, to)
        {
            asm.lines[index].instr = inverse;
            folded = true;
        }
        let line = &asm.lines[index];
        asm.jump_targets(&line.instr, |target| reached[target] = true);
        asm.handler_line(line).into_iter().for_each(|target| reached[target] = true);
        falls_in = line.instr.falls_through();
    }
    reached
}

/// If the line is a conditional jump over the next one, the opposite jump to `to`.
fn invert(asm: &Assembler, index: usize, to: Jump) -> Option<Instr> {
    let mut instr = asm.lines[index].instr;
    let (mut conditional, mut skips_one) = (false, false);
    instr.patch(|operand| {
        if let Some(when) = operand.downcast_mut::<bool>() {
            *when = !*when;
            conditional = true;
        } else if let Some(jump) = operand.downcast_mut::<Jump>() {
            skips_one = asm.line_of(std::mem::replace(jump, to)) == index + 2;
        }
    });
    (conditional && skips_one).then_some(instr)
}

fn drop_idle_jumps(asm: &Assembler, is_header: &[bool], kept: &mut [bool]) {
    let mut next_kept = asm.lines.len();
    for (index, line) in asm.lines.iter().enumerate().rev() {
        if matches!(line.instr, Instr::Jump { to } if asm.line_of(to) <= next_kept && !is_header[index]) {
            kept[index] = false;
        }
        if kept[index] {
            next_kept = index;
        }
    }
}

fn read_before_written(asm: &Assembler, kept: &[bool], variables: Range<u16>) -> Vec<Reg> {
    let mut found = Vec::new();
    for first in variables.clone().step_by(u128::BITS as usize) {
        let bit = |reg: Reg| 1u128.checked_shl(reg.0.wrapping_sub(first).into()).unwrap_or(0);
        let mut unwritten_at = vec![0u128; asm.lines.len()];
        let (mut unwritten, mut seen) = (u128::MAX, 0);
        for (index, line) in asm.lines.iter().enumerate() {
            unwritten |= unwritten_at[index];
            if !kept[index] {
                continue;
            }
            let mut written = 0;
            line.instr.operands(|_, operand| {
                if let Operand::Read(reg) | Operand::ReadWrite(reg) = operand {
                    seen |= unwritten & bit(reg);
                } else if let Operand::ReadRange(regs) = operand {
                    regs.iter().for_each(|reg| seen |= unwritten & bit(reg));
                } else if let Operand::Write(reg) = operand {
                    written |= bit(reg);
                }
            });
            asm.jump_targets(&line.instr, |target| unwritten_at[target] |= unwritten);
            asm.handler_line(line).into_iter().for_each(|target| unwritten_at[target] |= unwritten);
            unwritten = if line.instr.falls_through() { unwritten & !written } else { 0 };
        }
        found.extend((first..variables.end).take(u128::BITS as usize).map(Reg).filter(|&reg| seen & bit(reg) != 0));
    }
    found
}

fn compact(mut asm: Assembler, kept: &[bool], unassigned: &[Reg], source: &Source) -> Layout {
    let mut count = unassigned.len() as u32;
    let mut pcs = Vec::with_capacity(kept.len());
    for &kept in kept {
        pcs.push(Pc(count));
        count += u32::from(kept);
    }

    let mut code = Vec::with_capacity(count as usize);
    code.extend(unassigned.iter().map(|&reg| Instr::LoadImmediate { value: Immediate::Undefined, dst: Dst(reg) }));
    let mut switches = std::mem::take(&mut asm.switches);
    let mut handlers: Vec<Handler> = Vec::new();
    let mut positions = vec![(Pc(0), asm.lines[0].position)];
    let mut slots = SlotPacker::default();
    for (index, line) in asm.lines.iter().enumerate().filter(|&(index, _)| kept[index]) {
        let pc = pcs[index];
        let resolve = |jump: &mut Jump| *jump = Jump(pcs[asm.line_of(*jump)].0.wrapping_sub(pc.0) as i32);
        let mut instr = line.instr;
        instr.patch(|operand| match operand.downcast_mut() {
            Some(jump) => resolve(jump),
            None => slots.place(operand),
        });
        if let Instr::Switch { table, .. } = instr {
            switches[table.index()].targets.iter_mut().for_each(resolve);
        }
        code.push(instr);
        if let Some(target) = asm.handler_line(line).map(|line| pcs[line]) {
            match handlers.last_mut().filter(|last| last.end == pc && last.target == target) {
                Some(last) => last.end = pc.next(),
                None => handlers.push(Handler { start: pc, end: pc.next(), target }),
            }
        }
        if positions.last().is_some_and(|last| last.1 != line.position) {
            positions.push((pc, line.position));
        }
    }
    let culprits = asm.culprits.iter().filter(|entry| kept[entry.0]).map(|&(line, span)| (pcs[line], span)).collect();
    Layout {
        code: code.into(),
        switches: switches.into(),
        handlers: handlers.into(),
        feedback_bytes: slots.bytes,
        source_map: SourceMap { source: source.clone(), positions: positions.into(), culprits },
    }
}

/// Places slots in the order of their instructions, with the one-byte ones eight to a word.
#[derive(Default)]
struct SlotPacker {
    bytes: u32,
    spare_bytes: Range<u32>,
}

impl SlotPacker {
    #[inline]
    fn place(&mut self, operand: &mut dyn Any) {
        if let Some(TypeSlot(offset)) = operand.downcast_mut() {
            if self.spare_bytes.is_empty() {
                self.spare_bytes = self.take(8)..self.bytes;
            }
            *offset = self.spare_bytes.start;
            self.spare_bytes.start += 1;
        } else if let Some(PropertySlot(offset)) = operand.downcast_mut() {
            *offset = self.take(SlotKind::Property.bytes());
        } else if let Some(KeyedSlot(offset)) = operand.downcast_mut() {
            *offset = self.take(SlotKind::Keyed.bytes());
        } else if let Some(CallSlot(offset)) = operand.downcast_mut() {
            *offset = self.take(SlotKind::Call.bytes());
        } else if let Some(AllocSlot(offset)) = operand.downcast_mut() {
            *offset = self.take(SlotKind::Alloc.bytes());
        } else if let Some(EntrySlot(offset)) = operand.downcast_mut() {
            *offset = self.take(SlotKind::Entry.bytes());
        }
    }

    fn take(&mut self, bytes: u32) -> u32 {
        self.bytes += bytes;
        self.bytes - bytes
    }
}
