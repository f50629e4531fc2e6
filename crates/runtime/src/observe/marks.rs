//! The places and counters that optimized code writes while it is observed.

use std::cell::Cell;

use surmise_bytecode::Reg;
use surmise_events::Clock;

use super::contexts::Spot;
use super::reading::{Probe, Reading};
use super::tally::{Thing, Tier, steps};
use super::{Observer, Place};
use crate::*;

/// Code that is compiled after this many instructions goes unmarked.
const MAX_MARKED: usize = 4 << 20;
/// Marks make code slower to compile, which a large program feels. After this many it gets only the essential ones.
const FINELY_MARKED: usize = 5000;
/// Its varied sites are then sampled as if they had already run this often.
const HEAD_START: u64 = 3000;

/// One copy of an instruction in optimized code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MarkId(pub(super) u32);

/// Instructions that all run equally often, and share a counter.
#[derive(Clone, Copy, Debug)]
pub struct Run(u32);

/// What optimized code must do at one instruction.
#[derive(Clone, Copy, Debug)]
pub struct Mark {
    /// Which mark it is.
    pub id: MarkId,
    /// What the marker holds while it runs.
    pub word: u64,
    /// Unless it is a call or a varied site, it is enough for the marker to name any instruction of its function.
    pub is_coarse: bool,
    /// The address of a `u64` to add one to, if a run starts here.
    pub counter: Option<usize>,
    /// At a varied site, the address of an `i32` to take one from. At zero, it calls
    /// [`Helper::Sample`](crate::helpers::Helper::Sample) with the word and with `subject`.
    pub countdown: Option<usize>,
    /// The register whose value is looked at.
    pub subject: Option<Reg>,
}

struct Placement {
    spot: Spot,
    caller: Option<MarkId>,
    sampler: Option<Box<Sampler>>,
}

struct Sampler {
    countdown: Cell<i32>,
    interval: u32,
    done: u64,
}

struct Counted {
    counter: Box<Cell<u64>>,
    /// Each with the only case that the code is prepared for.
    members: Vec<(MarkId, Option<Thing>)>,
}

#[derive(Default)]
pub(super) struct Marks {
    placements: Vec<Placement>,
    runs: Vec<Counted>,
}

impl Marks {
    pub(crate) fn spot(&self, mark: MarkId) -> Spot {
        self.placements[mark.0 as usize].spot
    }

    pub fn caller(&self, mark: MarkId) -> Option<MarkId> {
        self.placements[mark.0 as usize].caller
    }

    pub fn tier(&self, mark: MarkId) -> Tier {
        if self.caller(mark).is_some() { Tier::Inlined } else { Tier::Optimized }
    }

    /// From a mark out to the function that was compiled.
    pub fn chain(&self, from: Option<MarkId>) -> impl Iterator<Item = Spot> {
        std::iter::successors(from, |&mark| self.caller(mark)).map(|mark| self.spot(mark))
    }
}

impl Observer {
    fn mark(&mut self, vm: &mut Vm, at: Position, caller: Option<MarkId>, run: &mut Option<Run>) -> Option<Mark> {
        (self.marks.placements.len() < MAX_MARKED).then_some(())?;
        let (spot, instr) = (Spot::of(at), &at.context.code.body().function.code[at.pc.index()]);
        let id = MarkId(self.marks.placements.len() as u32);
        self.marks.placements.push(Placement { spot, caller, sampler: None });
        let is_coarse = self.clock == Clock::Time && id.0 as usize > FINELY_MARKED;
        let mut mark =
            Mark { id, is_coarse, word: Place::Optimized(id).encode(), counter: None, countdown: None, subject: None };
        let probe = Probe::of(instr).map(|site| site.1);
        if probe.is_some() && Reading::of(&at.context, instr).is_some_and(|reading| reading.is_varied()) {
            let fresh = Box::new(Sampler {
                countdown: Cell::new(1),
                interval: 1,
                done: if is_coarse { HEAD_START } else { 0 },
            });
            let sampler = self.marks.placements[id.0 as usize].sampler.insert(fresh);
            mark.countdown = Some(sampler.countdown.as_ptr() as usize);
            mark.subject = probe.and_then(|probe| probe.subject(&at.context));
        } else if (probe.is_some() && !is_coarse) || at.pc.0 == 0 || self.clock == Clock::Steps {
            let thing = probe.and_then(|probe| self.cached_things(vm, &at.context, probe).pop());
            let runs = &mut self.marks.runs;
            let Run(index) = *run.get_or_insert_with(|| {
                runs.push(Counted { counter: Box::default(), members: Vec::new() });
                mark.counter = runs.last().map(|run| run.counter.as_ptr() as usize);
                Run(runs.len() as u32 - 1)
            });
            runs[index as usize].members.push((id, thing));
        }
        Some(mark)
    }

    fn sample_mark(&mut self, vm: &mut Vm, id: MarkId, subject: Value) -> Option<()> {
        let sampler = self.marks.placements[id.0 as usize].sampler.as_mut()?;
        let count = u64::from(sampler.interval);
        sampler.done += count;
        sampler.interval = self.pace.next_interval(sampler.done, 1);
        sampler.countdown.set(sampler.interval as i32);

        let (spot, inlined_in) = (self.marks.spot(id), self.marks.caller(id));
        let booking = self.booking(spot, self.marks.tier(id), inlined_in, Some(vm))?;
        let context = self.contexts[spot.context].alive()?;
        let (_, probe) = Probe::of(self.contexts.instruction(spot)?)?;
        self.count(booking, count, steps::VARIED);
        let thing = self.thing(vm, &context, probe, subject)?;
        self.meet(booking, thing, count, |observer| {
            let frames = observer.marks.chain(Some(id)).chain(vm.positions().map(Spot::of));
            observer.first_script(frames.skip_while(|frame| frame.context != booking.owner.context).skip(1))
        });
        Some(())
    }

    /// Moves what optimized code has counted into the tallies.
    pub(super) fn book_runs(&mut self) {
        let runs = std::mem::take(&mut self.marks.runs);
        for (run, count) in runs.iter().map(|run| (run, run.counter.take())).filter(|run| run.1 > 0) {
            for (id, thing) in &run.members {
                let (spot, tier, inlined_in) = (self.marks.spot(*id), self.marks.tier(*id), self.marks.caller(*id));
                let Some(booking) = self.booking(spot, tier, inlined_in, None) else { continue };
                self.count(booking, count, steps::OPTIMIZED);
                let caller = |observer: &Observer| {
                    observer.first_script(observer.marks.chain(inlined_in)).filter(|_| booking.within.is_none())
                };
                thing.iter().for_each(|thing| self.meet(booking, thing.clone(), count, caller));
            }
        }
        self.marks.runs = runs;
    }
}

impl Vm {
    /// What optimized code must do at an instruction, if the engine is observed. `caller` is the call through which
    /// the function is inlined. `run` is that of the instruction before, if the two always run together.
    #[inline]
    pub fn mark(&mut self, at: Position, caller: Option<MarkId>, run: &mut Option<Run>) -> Option<Mark> {
        self.with_observer(|observer, vm| observer.mark(vm, at, caller, run))?
    }

    /// # Safety
    /// `caller` must be the frame that called the optimized code.
    pub(crate) unsafe fn sample_mark(&mut self, word: u64, subject: Value, caller: *mut Frame) {
        let Place::Optimized(id) = Place::decode(word) else { unreachable!("the word is a mark's") };
        // The code's own frame has not recorded where it is.
        let top = std::mem::replace(&mut self.top_frame, caller);
        self.with_observer(|observer, vm| observer.sample_mark(vm, id, subject));
        self.top_frame = top;
    }
}
