//! Counting what each site meets.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use smallvec::SmallVec;
use surmise_bytecode::{Instr, Pc};
use surmise_events::{CacheState, ContextId, Met, ShapeIndex, TierTimes, ValueType};
use surmise_feedback::PropertySite;

use super::contexts::Spot;
use super::reading::{Probe, elements_name, value_types};
use super::{MarkId, Observer, Place};
use crate::*;

/// A site's further cases are only counted together.
const MAX_CASES: usize = 32;
/// After this many interpreted instructions, a site's first shape gets its caller only from a sample.
const FIRST_CALLERS_UNTIL: u64 = 2_000_000;
/// How far down the stack a caller is looked for.
const MAX_FRAMES: usize = 16;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Tier {
    Interpreted,
    Optimized,
    Inlined,
    Builtins,
}

impl Tier {
    pub fn add(self, times: &mut TierTimes, amount: u64) {
        *match self {
            Tier::Interpreted => &mut times.interpreted,
            Tier::Optimized => &mut times.optimized,
            Tier::Inlined => &mut times.inlined,
            Tier::Builtins => &mut times.builtins,
        } += amount;
    }
}

/// What one instruction counts for on [`Clock::Steps`](surmise_events::Clock::Steps).
pub(super) mod steps {
    pub const INTERPRETED: u64 = 10;
    pub const OPTIMIZED: u64 = 1;
    /// An optimized instruction that tells cases apart.
    pub const VARIED: u64 = 4;
}

/// A case, as something that stays valid after a collection.
#[derive(Clone, PartialEq)]
pub(super) enum Thing {
    Shape(ShapeIndex),
    Type(ValueType),
    Elements(Indexing),
    Name(Arc<str>),
    Function(ContextId),
    /// Its name's two parts, and whether the optimizer knows what it does.
    Native(&'static str, &'static str, bool),
}

pub(super) struct Seen {
    pub thing: Thing,
    pub count: u64,
    pub first_caller: Option<Spot>,
}

#[derive(Default)]
pub(super) struct Tally {
    pub ticks: TierTimes,
    pub steps: TierTimes,
    pub count: u64,
    pub cases: SmallVec<[Seen; 1]>,
    pub unlisted: u64,
}

impl Tally {
    /// Returns `false`, and does nothing, for a new case that there is room for.
    fn counts(&mut self, thing: &Thing, count: u64) -> bool {
        let is_full = self.cases.len() == MAX_CASES;
        match self.cases.iter_mut().find(|known| known.thing == *thing) {
            Some(known) => known.count += count,
            None if is_full => self.unlisted += count,
            None => return false,
        }
        true
    }
}

/// The instruction of a script that something is counted under.
#[derive(Clone, Copy)]
pub(super) struct Booking {
    pub owner: Spot,
    /// The instruction of a built-in that was really running.
    pub within: Option<Spot>,
    pub tier: Tier,
}

/// Spaces samples out as they accumulate, irregularly so that they do not fall into step with a loop.
pub(super) struct Pace {
    random: u32,
    interpreted: u64,
    /// The instructions that the interpreter's next sample stands for.
    interval: u32,
    pub steps: u64,
}

impl Default for Pace {
    fn default() -> Pace {
        Pace { random: 0x9E37_79B9, interpreted: 0, interval: 1, steps: 0 }
    }
}

impl Pace {
    const LONGEST_MEAN: u64 = 4096;
    /// No sample stands for much more than this fraction of what came before it.
    const FINENESS: u64 = 24;
    /// The interpreter reports this many instructions one by one.
    const EXACT: u64 = 4000;

    /// After `done` runs, of which at least the first `exact` are all sampled.
    pub(crate) fn next_interval(&mut self, done: u64, exact: u64) -> u32 {
        let mean = (done / exact).saturating_pow(2).min(done / Pace::FINENESS).min(Pace::LONGEST_MEAN);
        self.random ^= self.random << 13;
        self.random ^= self.random >> 17;
        self.random ^= self.random << 5;
        1 + self.random % (2 * mean as u32 + 1)
    }
}

impl Observer {
    /// The first script among the calls through which something is running.
    pub(super) fn first_script(&self, callers: impl Iterator<Item = Spot>) -> Option<Spot> {
        callers.take(MAX_FRAMES).find(|spot| !self.contexts[spot.context].is_builtin)
    }

    /// Where to count work at `spot`, which was inlined through `inlined_in`. `stack` is one on which it runs.
    pub(super) fn booking(
        &self,
        spot: Spot,
        tier: Tier,
        inlined_in: Option<MarkId>,
        stack: Option<&Vm>,
    ) -> Option<Booking> {
        if !self.contexts[spot.context].is_builtin {
            return Some(Booking { owner: spot, within: None, tier });
        }
        let frames = || stack.into_iter().flat_map(Vm::positions).take(MAX_FRAMES).map(Spot::of);
        let owner = (self.first_script(self.marks.chain(inlined_in)))
            .or_else(|| self.first_script(frames().skip_while(|frame| frame.context != spot.context)))
            .or_else(|| self.first_script(frames()))?;
        Some(Booking { owner, within: Some(spot), tier: Tier::Builtins })
    }

    pub(super) fn tally(&mut self, booking: Booking) -> &mut Tally {
        self.contexts[booking.owner.context].tallies.entry((booking.owner.pc, booking.within)).or_default()
    }

    /// Counts `count` runs of an instruction, each worth `steps`.
    pub(super) fn count(&mut self, booking: Booking, count: u64, steps: u64) {
        self.pace.steps += count * steps;
        let tally = self.tally(booking);
        tally.count += count;
        booking.tier.add(&mut tally.steps, count * steps);
    }

    /// Counts a case. Its caller is only looked for if it is new.
    pub(super) fn meet(
        &mut self,
        booking: Booking,
        thing: Thing,
        count: u64,
        caller: impl FnOnce(&Observer) -> Option<Spot>,
    ) {
        if !self.tally(booking).counts(&thing, count) {
            let first_caller = caller(self);
            self.tally(booking).cases.push(Seen { thing, count, first_caller });
        }
    }

    /// Which case it is when the probe's subject has this value.
    pub(super) fn thing(&mut self, vm: &mut Vm, context: &Context, probe: Probe, value: Value) -> Option<Thing> {
        if value.is_hole() {
            return None;
        }
        let by_type = || value_types(Types::of(value)).next().map(Thing::Type);
        match probe {
            Probe::Call { .. } => Thing::callee(value).or_else(by_type),
            Probe::Keyed { slot, .. } if context.site(slot).has_many_names() => {
                let name = value.as_string().filter(|name| name.len() <= super::shapes::LONGEST_NAME);
                name.map(|name| Thing::Name(name.to_lossy().into())).or_else(by_type)
            }
            Probe::Keyed { .. } if probe.is_indexed(context) => {
                value.as_cell().map(|cell| Thing::Elements(cell.indexing())).or_else(by_type)
            }
            Probe::Property { .. } | Probe::Keyed { .. } => self.shape_thing(vm, ShapeId::of(value)),
            Probe::Operands(_) => None,
        }
    }

    fn shape_thing(&mut self, vm: &mut Vm, id: ShapeId) -> Option<Thing> {
        let primitives = [
            (ShapeId::NONE, ValueType::Nullish),
            (ShapeId::STRING, ValueType::String),
            (ShapeId::SYMBOL, ValueType::Symbol),
            (ShapeId::BIGINT, ValueType::BigInt),
            (ShapeId::NUMBER, ValueType::Fraction),
            (ShapeId::BOOLEAN, ValueType::Boolean),
        ];
        match primitives.into_iter().find(|primitive| primitive.0 == id) {
            Some((_, primitive)) => Some(Thing::Type(primitive)),
            None => self.describe_shape(vm, id).map(Thing::Shape),
        }
    }

    fn cached_shapes(&mut self, vm: &mut Vm, site: &PropertySite) -> Vec<Thing> {
        site.entries().filter_map(|entry| self.shape_thing(vm, entry.shape)).collect()
    }

    /// The cases that the site's feedback holds now.
    pub(super) fn cached_things(&mut self, vm: &mut Vm, context: &Context, probe: Probe) -> Vec<Thing> {
        match probe {
            Probe::Property { slot, .. } => self.cached_shapes(vm, context.site(slot)),
            Probe::Keyed { slot, .. } if context.site(slot).has_many_names() => Vec::new(),
            Probe::Keyed { slot, .. } => {
                let mut things = self.cached_shapes(vm, &context.site(slot).named);
                things.extend(context.site(slot).indexings().map(Thing::Elements));
                things
            }
            Probe::Call { slot, .. } => {
                context.site(slot).shares().filter_map(|(target, _)| Thing::callee(target.callee)).collect()
            }
            Probe::Operands(_) => Vec::new(),
        }
    }

    pub(super) fn met(&self, thing: &Thing) -> Option<Met> {
        Some(match thing {
            Thing::Shape(shape) => Met::Shape(*shape),
            Thing::Type(name) => Met::Type(*name),
            Thing::Elements(indexing) => Met::Elements(elements_name(*indexing)),
            Thing::Name(name) => Met::Name(name.clone()),
            Thing::Function(context) => Met::Function(self.contexts.start(*context)?),
            Thing::Native(prefix, name, _) => Met::Native([*prefix, *name].concat().into()),
        })
    }

    /// The call through which the innermost script on the stack is running.
    fn caller_on_stack(&self, vm: &Vm, booking: Booking) -> Option<Spot> {
        let below = vm.positions().map(Spot::of).skip_while(|frame| frame.context != booking.owner.context);
        self.first_script(below.skip(1))
    }

    /// The top frame is about to run its instruction.
    fn sample_interpreter(&mut self, vm: &mut Vm, registers: &dyn Fn(surmise_bytecode::Reg) -> Value) {
        let position = vm.running();
        let (context, count) = (position.context, u64::from(self.pace.interval));
        let instr = &context.code.body().function.code[position.pc.index()];
        self.spring_trap(vm, position, registers);
        self.pace.interpreted += count;
        let exact = if self.deopts.is_waiting() { u64::MAX } else { Pace::EXACT };
        self.pace.interval = self.pace.next_interval(self.pace.interpreted, exact);
        self.marker.countdown.store(self.pace.interval as i32, Ordering::Relaxed);

        let Some(booking) = self.booking(Spot::of(position), Tier::Interpreted, None, Some(vm)) else { return };
        // A keyed site does not know what tells its cases apart until it has run.
        let is_ready = |probe: &Probe| !matches!(*probe, Probe::Keyed { slot, .. } if context.site(slot).state() == CacheState::Uninitialized);
        let probe = Probe::of(instr).map(|site| site.1).filter(is_ready);
        let thing = probe.and_then(|probe| self.thing(vm, &context, probe, registers(probe.subject(&context)?)));
        self.count(booking, count, steps::INTERPRETED);
        if let Some(thing) = thing {
            self.meet(booking, thing, count, |observer| observer.caller_on_stack(vm, booking));
        }
    }

    /// Makes the interpreter report its next instruction.
    pub(super) fn sample_at_once(&mut self) {
        let left = self.marker.countdown.swap(1, Ordering::Relaxed).max(1) as u32;
        self.pace.interval = (self.pace.interval + 1).saturating_sub(left).max(1);
    }

    fn note_miss(&mut self, vm: &mut Vm, site: &PropertySite, shape: Option<ShapeId>) {
        if site.state() == CacheState::Uninitialized && self.pace.interpreted > FIRST_CALLERS_UNTIL {
            return;
        }
        let spot = Spot::of(vm.running());
        let Some(booking) = self.booking(spot, Tier::Interpreted, None, Some(vm)) else { return };
        let caller = self.caller_on_stack(vm, booking);
        let firsts = &mut self.contexts[spot.context].first_callers;
        if site.state() == CacheState::Uninitialized {
            // Most sites never meet a second shape, so they get no tally yet.
            return firsts.extend(caller.filter(|_| firsts.len() < 1 << 12).map(|caller| (spot.pc, caller)));
        }
        let earlier = firsts.iter().find(|first| first.0 == spot.pc).map(|first| first.1);
        let (known, new) = (self.cached_shapes(vm, site), shape.and_then(|shape| self.shape_thing(vm, shape)));
        known.into_iter().for_each(|thing| self.meet(booking, thing, 0, |_| earlier));
        new.into_iter().for_each(|thing| self.meet(booking, thing, 0, |_| caller));
    }
}

impl Thing {
    /// For a function, or for the context that a call site has in place of several closures.
    fn callee(value: Value) -> Option<Thing> {
        if let Some(context) = Closure::family(value).as_boxed::<Context>() {
            return Some(Thing::Function(context.id));
        }
        Some(match Native::of(value).map(|native| native.builtin) {
            Some(builtin) => Thing::Native(builtin.prefix, builtin.name, builtin.intrinsic.is_some()),
            None if value.as_instance::<Bound>().is_some() => Thing::Native("", "a bound function", true),
            None => Thing::Native("", value.is_callable().then_some("a proxy")?, false),
        })
    }
}

/// The marker's word for an instruction that the interpreter runs.
#[inline(always)]
fn interpreting(context: &Context, instr: *const Instr) -> u64 {
    Place::Interpreted(context.id.0, instr as usize as u32).encode()
}

impl Vm {
    /// For the observed interpreter, before each instruction. Returns whether it must call
    /// [`sample_instruction`](Self::sample_instruction).
    #[inline(always)]
    pub fn mark_instruction(marker: &Marker, context: &Context, instr: *const Instr) -> bool {
        marker.set(interpreting(context, instr));
        let left = marker.countdown.load(Ordering::Relaxed) - 1;
        marker.countdown.store(left, Ordering::Relaxed);
        left <= 0
    }

    /// Counts the instruction, and what it meets.
    ///
    /// # Safety
    /// The top frame must be an interpreter frame that is about to run the instruction at its `pc`.
    pub unsafe fn sample_instruction(&mut self) {
        let frame = self.top_frame;
        // SAFETY: only registers that the instruction reads are asked for, and those have been written.
        let registers = |reg| unsafe { Frame::register(frame, reg).read() };
        self.with_observer(|observer, vm| observer.sample_interpreter(vm, &registers));
    }

    /// The running instruction's cache is about to learn a shape, or to give up.
    #[inline]
    pub(crate) fn note_miss(&mut self, site: &PropertySite, shape: Option<ShapeId>) {
        self.with_observer(|observer, vm| observer.note_miss(vm, site, shape));
    }
}

/// Whether the first instruction runs once for each call.
pub(super) fn counts_calls(code: &[Instr]) -> bool {
    !code.iter().zip(0..).any(|(instr, pc)| matches!(instr, Instr::Loop { to, .. } if to.from(Pc(pc)) == Pc(0)))
}
