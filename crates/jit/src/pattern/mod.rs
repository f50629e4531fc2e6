//! Hot regular expressions in machine code.
//!
//! The code scans for places where a match may start, and tries each as the matcher's loop does. It declines whatever
//! is rare or long: a full backtrack stack, a very long run, a surrogate pair, a raised interrupt. The matcher then
//! goes on from the last start, so limits and polling are written only there.

mod backtrack;
mod lower;
mod runs;
mod scan;
mod sets;

use std::sync::Arc;

use surmise_regexp::program::{Accelerator, Attempt, Encoding, Instruction, Stack};
use surmise_regexp::{Regex, Text};
use surmise_runtime::Interrupt;

use self::sets::Tables;
use crate::backend::{Backend, Executable, Refusal};

/// Longer programs, counting the units of their literals, stay with the matcher.
const MAX_SIZE: usize = 1500;
const NO_MATCH: isize = -1;
const DECLINED: isize = -2;

/// Gives the end of the match, [`NO_MATCH`] or [`DECLINED`]. Leaves the last start in the first register.
type Entry = unsafe extern "C" fn(
    subject: *const u8,
    length: usize,
    first: usize,
    last: usize,
    registers: *mut u32,
    stack: *mut Stack,
) -> isize;

pub(crate) struct PatternJob {
    pub regex: Arc<Regex>,
    pub encoding: Encoding,
    pub interrupt: Arc<Interrupt>,
}

impl PatternJob {
    pub fn size(&self) -> usize {
        let size = |instruction: &Instruction| {
            if let Instruction::Literal(units) = instruction { 1 + units.len() / 4 } else { 1 }
        };
        self.regex.program().code.iter().map(size).sum()
    }

    pub fn is_worthwhile(&self) -> bool {
        let program = self.regex.program();
        self.size() <= MAX_SIZE
            && program.code.iter().all(|instruction| lower::supports(instruction, program, self.encoding))
    }

    pub fn run(self, backend: &mut Backend) -> Result<(), Refusal> {
        let PatternJob { regex, encoding, interrupt } = self;
        let (executable, tables) = backend.emit(|isa, function, builder| {
            lower::lower(regex.program(), encoding, interrupt.as_ptr() as usize, isa, function, builder)
        })?;
        let registers = regex.program().registers;
        regex.accelerate(
            encoding,
            Box::new(PatternCode { executable, encoding, registers, tables, _interrupt: interrupt }),
        );
        Ok(())
    }
}

struct PatternCode {
    executable: Executable,
    encoding: Encoding,
    registers: usize,
    /// The code holds their addresses.
    tables: Tables,
    _interrupt: Arc<Interrupt>,
}

impl Accelerator for PatternCode {
    fn search(
        &self,
        subject: Text<'_>,
        first: usize,
        last: usize,
        registers: &mut [u32],
        stack: &mut Stack,
    ) -> Attempt {
        let (units, length) = match subject {
            Text::Latin1(units) => (units.as_ptr(), units.len()),
            Text::Utf16(units) => (units.as_ptr().cast(), units.len()),
        };
        assert!(
            subject.encoding() == self.encoding && first <= last && last <= length && registers.len() >= self.registers
        );
        // SAFETY: the code has this signature, and stays within what was just checked. It reads the subject through
        // a capture only after comparing that with the length.
        let outcome = unsafe {
            std::mem::transmute::<usize, Entry>(self.executable.address)(
                units,
                length,
                first,
                last,
                registers.as_mut_ptr(),
                stack,
            )
        };
        match outcome {
            NO_MATCH => Attempt::Failed,
            DECLINED => Attempt::Declined(registers[0] as usize),
            end => Attempt::Matched(registers[0] as usize..end as usize),
        }
    }

    fn memory_size(&self) -> usize {
        self.executable.bytes.next_multiple_of(4096) + self.tables.bytes()
    }
}
