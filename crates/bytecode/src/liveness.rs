//! Which registers may still be read, at each instruction.

use crate::{Function, Instr, Operand, Pc, Reg};

/// A set of registers.
#[derive(Clone, Copy, Debug)]
pub struct RegSet<'a>(&'a [u64]);

impl<'a> RegSet<'a> {
    /// Whether the register is in the set.
    #[inline]
    pub fn contains(self, reg: Reg) -> bool {
        self.0[reg.index() / 64] >> (reg.0 % 64) & 1 == 1
    }

    /// The registers, from the lowest.
    pub fn iter(self) -> impl Iterator<Item = Reg> + 'a {
        let (mut word, mut bits) = (0, self.0.first().copied().unwrap_or(0));
        std::iter::from_fn(move || {
            while bits == 0 {
                word += 1;
                bits = *self.0.get(word)?;
            }
            let lowest = bits.trailing_zeros() as u16;
            bits &= bits - 1;
            Some(Reg(word as u16 * 64 + lowest))
        })
    }
}

/// The registers that are live before each instruction. The callee and `this` always are.
#[derive(Debug)]
pub struct Liveness {
    words: usize,
    sets: Vec<u64>,
}

impl Liveness {
    /// Analyses a function.
    pub fn of(function: &Function) -> Liveness {
        let words = usize::from(function.register_count).div_ceil(64);
        let mut liveness = Liveness { words, sets: vec![0; words * function.code.len()] };
        let has_loops = function.code.iter().any(|instr| matches!(instr, Instr::Loop { .. }));
        while liveness.sweep(function) && has_loops {}
        liveness
    }

    /// The memory that it takes.
    pub fn bytes(&self) -> usize {
        size_of_val(&*self.sets)
    }

    /// The registers whose values may still be read when `pc` is about to run.
    #[inline]
    pub fn before(&self, pc: Pc) -> RegSet<'_> {
        RegSet(&self.sets[pc.index() * self.words..][..self.words])
    }

    /// One pass from the last instruction to the first. Returns whether anything changed.
    fn sweep(&mut self, function: &Function) -> bool {
        let mut changed = false;
        let mut live = vec![0u64; self.words];
        let insert = |live: &mut [u64], reg: Reg| live[reg.index() / 64] |= 1 << (reg.0 % 64);
        for (index, instr) in function.code.iter().enumerate().rev() {
            let pc = Pc(index as u32);
            if !instr.falls_through() {
                live.fill(0);
            }
            instr.operands(|_, operand| {
                if let Operand::Write(reg) = operand {
                    live[reg.index() / 64] &= !(1 << (reg.0 % 64));
                }
            });
            let mut join = |target: Pc| live.iter_mut().zip(self.before(target).0).for_each(|(a, b)| *a |= b);
            function.jump_targets(pc, &mut join);
            function.handler(pc).into_iter().for_each(join);
            instr.operands(|_, operand| {
                if let Operand::Read(reg) | Operand::ReadWrite(reg) = operand {
                    insert(&mut live, reg);
                } else if let Operand::ReadRange(regs) | Operand::Arguments(regs) = operand {
                    regs.iter().for_each(|reg| insert(&mut live, reg));
                }
            });
            insert(&mut live, Reg::CALLEE);
            insert(&mut live, Reg::THIS);
            let stored = &mut self.sets[index * self.words..][..self.words];
            changed |= *stored != *live;
            stored.copy_from_slice(&live);
        }
        changed
    }
}
