//! The matcher's working memory: registers, the backtrack stack, and the steps left until the next poll.

use crate::program::{Register, Stack};
use crate::{MatchError, UNMATCHED};

pub(super) const POLL_INTERVAL: isize = 4096;
/// A stack that has grown past this many frames is freed after the match.
const RETAINED_FRAMES: usize = 1 << 16;

/// Something to try, or to undo, when the current path fails. `index` is an instruction's.
#[derive(Clone, Copy, Debug)]
pub(super) enum Frame {
    Resume {
        index: u32,
        position: u32,
    },
    Restore {
        register: Register,
        value: u32,
    },
    /// A greedy run that ended at `position` and may shrink as far as `floor`.
    Shrink {
        index: u32,
        position: u32,
        floor: u32,
    },
    /// A lazy run that ended at `position` and may take `extra` more characters.
    Grow {
        index: u32,
        position: u32,
        extra: u32,
    },
}

/// Memory that matches reuse, so that once it is warm they allocate nothing. One serves any number of patterns.
#[derive(Debug)]
pub struct Scratch {
    pub(super) registers: Vec<u32>,
    pub(super) stack: Vec<Frame>,
    /// Carried from one match to the next, so that many short ones poll too.
    pub(super) fuel: isize,
    /// The steps up to the last poll.
    pub(super) reported: usize,
    max_frames: usize,
    pub(super) lent: Option<Box<Stack>>,
}

#[cold]
pub(super) fn new_stack() -> Box<Stack> {
    vec![0; size_of::<Stack>() / size_of::<u32>()].try_into().expect("it has that length")
}

impl Default for Scratch {
    fn default() -> Self {
        Self::new()
    }
}

impl Scratch {
    /// The most bytes of backtracking state that a match may use, unless told otherwise.
    pub const DEFAULT_LIMIT: usize = 128 << 20;

    /// Allows the backtrack stack 128 MiB.
    pub const fn new() -> Self {
        Self::with_limit(Self::DEFAULT_LIMIT)
    }

    /// A match whose backtrack stack would exceed `bytes` ends in [`MatchError::BacktrackLimit`].
    pub const fn with_limit(bytes: usize) -> Self {
        let frames = bytes / size_of::<Frame>();
        // Registers hold stack heights.
        let max_frames = if frames < u32::MAX as usize { frames } else { u32::MAX as usize };
        Self { registers: Vec::new(), stack: Vec::new(), fuel: POLL_INTERVAL, reported: 0, max_frames, lent: None }
    }

    /// How many steps have been taken with it, other than by accelerators. The count wraps around.
    #[inline(always)]
    pub fn steps(&self) -> usize {
        self.reported.wrapping_add(POLL_INTERVAL.abs_diff(self.fuel))
    }

    #[inline(always)]
    pub(super) fn prepare(&mut self, registers: usize, capture_registers: usize) {
        self.stack.clear();
        // Filling a fixed number takes no call.
        const FEW: usize = 16;
        if self.registers.len() < registers.max(FEW) {
            self.registers.resize(registers.max(FEW), UNMATCHED);
        }
        self.registers[..FEW].fill(UNMATCHED);
        if capture_registers > FEW {
            self.registers[FEW..capture_registers].fill(UNMATCHED);
        }
    }

    #[inline(always)]
    pub(super) fn release_excess(&mut self) {
        if self.stack.capacity() > RETAINED_FRAMES {
            self.stack = Vec::new();
        }
    }

    #[inline(always)]
    pub(super) fn push(&mut self, frame: Frame) -> Result<(), MatchError> {
        if self.stack.len() == self.stack.capacity() {
            self.grow()?;
        }
        self.stack.push(frame);
        Ok(())
    }

    #[cold]
    fn grow(&mut self) -> Result<(), MatchError> {
        let more = self.stack.len().max(64).min(self.max_frames.saturating_sub(self.stack.len()));
        if more > 0 && self.stack.try_reserve_exact(more).is_ok() { Ok(()) } else { Err(MatchError::BacktrackLimit) }
    }

    #[inline(always)]
    pub(super) fn get(&self, register: Register) -> u32 {
        self.registers[register.index()]
    }

    #[inline(always)]
    pub(super) fn set(&mut self, register: Register, value: u32) {
        self.registers[register.index()] = value;
    }

    /// Sets a register until the matcher backtracks past this point.
    #[inline(always)]
    pub(super) fn set_undoably(&mut self, register: Register, value: u32) -> Result<(), MatchError> {
        let value = std::mem::replace(&mut self.registers[register.index()], value);
        self.push(Frame::Restore { register, value })
    }

    /// A loop that makes no choices needs only its oldest count back, so it does not grow the stack.
    #[inline(always)]
    pub(super) fn increment(&mut self, counter: Register) -> Result<(), MatchError> {
        let count = self.get(counter).saturating_add(1);
        if matches!(self.stack.last(), Some(&Frame::Restore { register, .. }) if register == counter) {
            self.set(counter, count);
            Ok(())
        } else {
            self.set_undoably(counter, count)
        }
    }

    /// Forgets the choices above `height`, keeping the means to undo captures. Returns the frames examined.
    pub(super) fn commit(&mut self, height: usize, capture_registers: usize) -> usize {
        let top = self.stack.len();
        let mut kept = height;
        for index in height..top {
            if matches!(self.stack[index], Frame::Restore { register, .. } if register.index() < capture_registers) {
                self.stack[kept] = self.stack[index];
                kept += 1;
            }
        }
        self.stack.truncate(kept);
        top - height
    }

    /// Undoes everything above `height` without trying its choices.
    pub(super) fn roll_back(&mut self, height: usize) {
        for frame in self.stack.drain(height..).rev() {
            if let Frame::Restore { register, value } = frame {
                self.registers[register.index()] = value;
            }
        }
    }
}
