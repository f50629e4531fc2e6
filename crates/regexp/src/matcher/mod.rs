//! Runs a program: one loop, compiled once for each encoding, with choices kept on an explicit stack.
//!
//! A step is an instruction, or a character that an instruction passes over. Steps are paid from a small tank of
//! fuel, and refilling it calls the poll function.

mod runs;
mod scratch;
mod steps;

use std::ops::Range;

use crate::class::Symbol;
use crate::ir::Direction;
use crate::program::{Attempt, Instruction, Program, Register};
use crate::text::{Unit, splits_pair};
use crate::{MatchError, Poll, Text, UNMATCHED};
pub use scratch::Scratch;
use scratch::{Frame, POLL_INTERVAL};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Mode {
    Search,
    Sticky,
}

type Outcome = Result<Option<Range<usize>>, MatchError>;

#[inline(always)]
pub(crate) fn execute(
    program: &Program,
    subject: Text<'_>,
    start: usize,
    mode: Mode,
    captures: &mut [u32],
    scratch: &mut Scratch,
    poll: Poll<'_>,
) -> Outcome {
    let outcome = match (accelerated(program, subject, start, mode, scratch), subject) {
        (Attempt::Matched(found), _) => Ok(Some(found)),
        (Attempt::Failed, _) => return Ok(None),
        (Attempt::Declined(start), Text::Latin1(units)) => search_latin1(program, units, start, mode, scratch, poll),
        (Attempt::Declined(start), Text::Utf16(units)) => search_utf16(program, units, start, mode, scratch, poll),
    };
    if let (Ok(Some(found)), [start, end, groups @ ..]) = (&outcome, captures) {
        (*start, *end) = (found.start as u32, found.end as u32);
        let count = groups.len().min(program.capture_registers - 2);
        if count > 0 {
            groups[..count].copy_from_slice(&scratch.registers[2..2 + count]);
        }
    }
    scratch.release_excess();
    outcome
}

#[inline(always)]
fn accelerated(program: &Program, subject: Text<'_>, start: usize, mode: Mode, scratch: &mut Scratch) -> Attempt {
    let (length, wide) = match subject {
        Text::Latin1(units) => (units.len(), None),
        Text::Utf16(units) => (units.len(), Some(units).filter(|_| program.unicode)),
    };
    let inside_pair = |position| wide.is_some_and(|units| splits_pair(units, position));
    let usable =
        program.accelerators.get(subject.encoding()).filter(|_| length < UNMATCHED as usize && !inside_pair(start));
    let Some(accelerator) = usable else { return Attempt::Declined(start) };
    let (first, last) = match (program.prefilter.bounds(length, start), mode) {
        (Some(bounds), Mode::Search) => bounds,
        (Some((first, _)), Mode::Sticky) if first == start => (start, start),
        _ => return Attempt::Failed,
    };
    scratch.prepare(program.registers, program.capture_registers);
    let stack = scratch.lent.get_or_insert_with(scratch::new_stack);
    match accelerator.search(subject, first, last, &mut scratch.registers, stack) {
        Attempt::Matched(found) if inside_pair(found.start) => Attempt::Declined(found.start),
        attempt => attempt,
    }
}

// These two keep the generic loop compiled in this crate, once, whoever calls it.
#[inline(never)]
fn search_latin1(
    program: &Program,
    subject: &[u8],
    start: usize,
    mode: Mode,
    scratch: &mut Scratch,
    poll: Poll<'_>,
) -> Outcome {
    search(program, subject, start, mode, scratch, poll)
}

#[inline(never)]
fn search_utf16(
    program: &Program,
    subject: &[u16],
    start: usize,
    mode: Mode,
    scratch: &mut Scratch,
    poll: Poll<'_>,
) -> Outcome {
    search(program, subject, start, mode, scratch, poll)
}

#[inline(always)]
fn search<U: Unit>(
    program: &Program,
    subject: &[U],
    start: usize,
    mode: Mode,
    scratch: &mut Scratch,
    poll: Poll<'_>,
) -> Outcome {
    if subject.len() >= UNMATCHED as usize {
        return Err(MatchError::SubjectTooLong);
    }
    let prefilter = &program.prefilter;
    let inside_pair = |position| program.unicode && splits_pair(subject, position);
    let (mut start, mut is_prepared) = (start - usize::from(inside_pair(start)), false);
    loop {
        let candidate = match mode {
            Mode::Search => prefilter.find(subject, start),
            Mode::Sticky => Some(start).filter(|&start| {
                subject.len().checked_sub(start) >= Some(prefilter.min_length)
                    && prefilter.entry.contains(Symbol::at(subject, start))
            }),
        };
        let Some(candidate) = candidate else { return Ok(None) };
        if inside_pair(candidate) {
            start = candidate + 1;
            continue;
        }
        // A failed attempt undoes its own captures, so this is needed only once.
        if !std::mem::replace(&mut is_prepared, true) {
            scratch.prepare(program.registers, program.capture_registers);
        }
        match attempt(program, subject, candidate, scratch, poll)? {
            Some(end) => return Ok(Some(candidate..end)),
            None if mode == Mode::Sticky => return Ok(None),
            None => start = prefilter.resume_after(subject, candidate),
        }
    }
}

#[cold]
fn refuel(fuel: isize, scratch: &mut Scratch, poll: Poll<'_>) -> Result<isize, MatchError> {
    scratch.fuel = POLL_INTERVAL;
    scratch.reported = scratch.reported.wrapping_add(POLL_INTERVAL.abs_diff(fuel));
    if poll(POLL_INTERVAL.abs_diff(fuel)).is_break() { Err(MatchError::Interrupted) } else { Ok(POLL_INTERVAL) }
}

/// Matches at exactly `position`, and returns where the match ends.
#[inline(never)]
fn attempt<U: Unit>(
    program: &Program,
    subject: &[U],
    mut position: usize,
    scratch: &mut Scratch,
    poll: Poll<'_>,
) -> Result<Option<usize>, MatchError> {
    let code = &*program.code;
    let mut next = 0;
    let mut fuel = scratch.fuel;
    'run: loop {
        // Pays for the distance that a run covered, and says whether it got where it had to.
        macro_rules! travel {
            ($reached:expr) => {{
                let reached: runs::Reached = $reached;
                let (Ok(end) | Err(end)) = reached;
                fuel -= (end - position) as isize;
                position = end;
                reached.is_ok()
            }};
        }
        // Goes on to the next instruction if the condition holds, and otherwise falls through to backtracking.
        macro_rules! proceed_if {
            ($condition:expr) => {
                if $condition {
                    continue 'run;
                }
            };
        }
        macro_rules! advance_to {
            ($position:expr) => {
                if let Some(reached) = $position {
                    position = reached;
                    continue 'run;
                }
            };
        }

        fuel -= 1;
        if fuel < 0 {
            fuel = refuel(fuel, scratch, poll)?;
        }
        let index = next as u32;
        let instruction = &code[next];
        next += 1;
        match *instruction {
            Instruction::Unit(unit) => {
                advance_to!(
                    subject.get(position).filter(|&&found| found.into() == u32::from(unit)).map(|_| position + 1)
                );
            }
            Instruction::Either(a, b) => {
                let is_either = |found: u32| (found == u32::from(a)) | (found == u32::from(b));
                advance_to!(subject.get(position).filter(|&&found| is_either(found.into())).map(|_| position + 1));
            }
            Instruction::Literal(ref units) => {
                fuel -= units.len() as isize / 8;
                let end = position + units.len();
                let same = |found: &&[U]| found.iter().zip(units).all(|(&a, &b)| a.into() == u32::from(b));
                advance_to!(subject.get(position..end).filter(same).map(|_| end));
            }
            Instruction::Class(ref class) => advance_to!(class.step(subject, position, Direction::Forward)),
            Instruction::ClassBackward(ref class) => advance_to!(class.step(subject, position, Direction::Backward)),
            Instruction::Peek { direction, negated, ref class } => {
                proceed_if!(class.step(subject, position, direction).is_some() != negated);
            }
            Instruction::Possessive(ref run) => {
                let (end, count) = run.span(subject, position, run.min.saturating_add(run.extra), poll)?;
                proceed_if!(travel!(Ok(end)) && count >= run.min);
            }
            Instruction::Greedy(ref run) => {
                if travel!(run.required(subject, position, poll)?) {
                    let floor = position;
                    position = run.span(subject, floor, run.extra, poll)?.0;
                    fuel -= (position - floor) as isize;
                    let end = if run.may_end(subject, position) {
                        Some(position)
                    } else {
                        run.shrink(subject, position, floor, poll)?
                    };
                    if let Some(end) = end.filter(|&end| end > floor) {
                        scratch.push(Frame::Shrink { index, position: end as u32, floor: floor as u32 })?;
                    }
                    advance_to!(end);
                }
            }
            Instruction::Lazy(ref run) => {
                let mut extra = run.extra;
                if travel!(run.required(subject, position, poll)?)
                    && (run.may_end(subject, position) || travel!(run.grow(subject, position, &mut extra, poll)?))
                {
                    scratch.push(Frame::Grow { index, position: position as u32, extra })?;
                    continue;
                }
            }
            Instruction::Assert(assertion) => proceed_if!(steps::holds(assertion, subject, position)),
            Instruction::Backreference { direction, folding, ref groups } => {
                fuel -= groups.len() as isize;
                let mut bounds = groups.iter().map(|&group| {
                    [Register::start_of(group), Register::end_of(group)].map(|register| scratch.get(register))
                });
                let Some([start, end]) = bounds.find(|bounds| !bounds.contains(&UNMATCHED)) else { continue };
                let captured = start as usize..end as usize;
                fuel -= captured.len() as isize;
                advance_to!(steps::repeat_capture(subject, captured, position, direction, folding, program.unicode));
            }
            Instruction::Jump(target) => {
                next = target.index();
                continue;
            }
            Instruction::Fork { first, second, ref guards } => {
                let symbol = Symbol::at(subject, position);
                let second_viable = guards[1].contains(symbol);
                if guards[0].contains(symbol) {
                    if second_viable {
                        scratch.push(Frame::Resume { index: second.0, position: position as u32 })?;
                    }
                    next = first.index();
                    continue;
                }
                next = second.index();
                proceed_if!(second_viable);
            }
            Instruction::Switch(ref switch) => {
                next = switch.targets[usize::from(switch.choice[Symbol::at(subject, position).index()])].index();
                continue;
            }
            Instruction::Save(register) => {
                scratch.set_undoably(register, position as u32)?;
                continue;
            }
            Instruction::Store(register) => {
                scratch.set(register, position as u32);
                continue;
            }
            Instruction::Clear { first, end } => {
                fuel -= (end.0 - first.0) as isize;
                for register in (first.0..end.0).map(Register) {
                    if scratch.get(register) != UNMATCHED {
                        scratch.set_undoably(register, UNMATCHED)?;
                    }
                }
                continue;
            }
            Instruction::ResetCount(register) => {
                scratch.set_undoably(register, 0)?;
                continue;
            }
            Instruction::Increment(register) => {
                scratch.increment(register)?;
                continue;
            }
            Instruction::CheckCount { body, exit, ref counter } => {
                let count = scratch.get(counter.register);
                if count < counter.min {
                    next = body.index();
                } else if count >= counter.max {
                    next = exit.index();
                }
                continue;
            }
            Instruction::CheckProgress { start, ref counter } => {
                let required = counter.as_ref().is_some_and(|counter| scratch.get(counter.register) < counter.min);
                proceed_if!(required || scratch.get(start) as usize != position);
            }
            // Nothing backtracks into a finished lookaround, so its registers need no undoing.
            Instruction::LookStart { height, origin, negated, exit } => {
                scratch.set(height, scratch.stack.len() as u32);
                scratch.set(origin, position as u32);
                if negated {
                    scratch.push(Frame::Resume { index: exit.0, position: position as u32 })?;
                }
                continue;
            }
            Instruction::LookAccept { height, origin } => {
                fuel -= scratch.commit(scratch.get(height) as usize, program.capture_registers) as isize;
                position = scratch.get(origin) as usize;
                continue;
            }
            Instruction::LookReject { height } => scratch.roll_back(scratch.get(height) as usize),
            Instruction::Match => {
                scratch.fuel = fuel;
                return Ok(Some(position));
            }
        }

        while let Some(frame) = scratch.stack.pop() {
            match frame {
                Frame::Restore { register, value } => scratch.set(register, value),
                Frame::Resume { index, position: saved } => {
                    (next, position) = (index as usize, saved as usize);
                    continue 'run;
                }
                Frame::Shrink { index, position: saved, floor } => {
                    let Instruction::Greedy(run) = &code[index as usize] else {
                        unreachable!("pushed by a greedy run")
                    };
                    let end = run.shrink(subject, saved as usize, floor as usize, poll)?;
                    if let Some(end) = end.filter(|&end| end > floor as usize) {
                        scratch.push(Frame::Shrink { index, position: end as u32, floor })?;
                    }
                    next = index as usize + 1;
                    advance_to!(end);
                }
                Frame::Grow { index, position: saved, mut extra } => {
                    let Instruction::Lazy(run) = &code[index as usize] else { unreachable!("pushed by a lazy run") };
                    (next, position) = (index as usize + 1, saved as usize);
                    if travel!(run.grow(subject, position, &mut extra, poll)?) {
                        scratch.push(Frame::Grow { index, position: position as u32, extra })?;
                        continue 'run;
                    }
                    // Many such frames in a row could each scan far and fail.
                    if fuel < 0 {
                        fuel = refuel(fuel, scratch, poll)?;
                    }
                }
            }
        }
        scratch.fuel = fuel;
        return Ok(None);
    }
}
