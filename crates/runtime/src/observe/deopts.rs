//! What optimized code expected when it gave up, and what came.
//!
//! A frame state may be older than the instruction whose guard failed, and so lack its operands. But the interpreter
//! is about to repeat the way there, so it is made to report each instruction until it arrives.

use hashbrown::HashMap;
use surmise_bytecode::{Instr, Operand, Reg};
use surmise_events::{Assumption, Deopt, DeoptReason, Met};

use super::contexts::Spot;
use super::reading::{Probe, Reading, value_types};
use super::shapes::{key_name, representation};
use super::{MAX_EVENTS, Observer, Place};
use crate::*;

/// How many instructions the interpreter gets to reach the one that failed.
const PATIENCE: u32 = 400;

/// What a watchpoint stands for.
#[derive(Clone, Copy)]
pub enum Fact {
    /// The prototype chain from this object keeps its properties.
    Chain(Gc<Object>),
    /// The property keeps its value.
    Constant(Key),
    /// The property stays.
    Present(Key),
    /// The property holds only these types.
    Holds(Key, Types),
    /// No object leaves some shape.
    StableShape,
    /// No prototype has elements.
    PlainHoles,
    /// No buffer is detached.
    Attached,
}

/// What one piece of code assumes, by the address of each watchpoint. Empty unless the engine is observed.
#[derive(Default)]
pub struct Facts(HashMap<usize, Assumption>);

struct Trap {
    spot: Spot,
    patience: u32,
}

#[derive(Default)]
pub(super) struct Deopts {
    pub all: Vec<Deopt>,
    /// For the last of them.
    trap: Option<Trap>,
}

impl Deopts {
    pub(crate) fn is_waiting(&self) -> bool {
        self.trap.is_some()
    }
}

impl Observer {
    fn expectation(&mut self, vm: &mut Vm, context: &Context, instr: &Instr, reason: DeoptReason) -> Vec<Met> {
        match Probe::of(instr) {
            Some((_, Probe::Operands(_))) => {
                let types = Reading::of(context, instr).map_or(Types::empty(), |reading| reading.types);
                value_types(types).map(Met::Type).collect()
            }
            Some((_, probe)) if reason != DeoptReason::Invalidated => {
                self.cached_things(vm, context, probe).iter().filter_map(|thing| self.met(thing)).collect()
            }
            Some(_) | None => Vec::new(),
        }
    }

    /// An operand, as fully as it is worth showing.
    fn operand(&mut self, vm: &mut Vm, context: &Context, instr: &Instr, reg: Reg, value: Value) -> Option<Met> {
        (!value.is_hole() && value.as_cell().is_none_or(|cell| cell.kind() >= Kind::Symbol)).then_some(())?;
        if !value.is_object() {
            return Some(Met::Value(value_types(Types::of(value)).next()?, vm.describe(value)));
        }
        let thing = match Probe::of(instr).filter(|(_, probe)| probe.subject(context) == Some(reg)) {
            Some((_, probe)) => self.thing(vm, context, probe, value)?,
            None => super::tally::Thing::Shape(self.describe_shape(vm, ShapeId::of(value))?),
        };
        self.met(&thing)
    }

    /// The interpreter is about to run the instruction at `position`.
    pub(super) fn spring_trap(&mut self, vm: &mut Vm, position: Position, registers: &dyn Fn(Reg) -> Value) {
        let Some(trap) = self.deopts.trap.take() else { return };
        if trap.spot != Spot::of(position) {
            self.deopts.trap = trap.patience.checked_sub(1).map(|patience| Trap { patience, ..trap });
            return;
        }
        let (instr, mut read) = (&position.context.code.body().function.code[position.pc.index()], Vec::new());
        match Probe::of(instr) {
            Some((_, Probe::Call { callee, .. })) => read.push(callee),
            Some(_) | None => instr.operands(|_, operand| {
                if let Operand::Read(reg) | Operand::ReadWrite(reg) = operand {
                    read.push(reg);
                } else if let Operand::ReadRange(regs) = operand {
                    read.extend(regs.iter().take(8));
                }
            }),
        }
        let actual: Vec<Met> = read
            .into_iter()
            .filter_map(|reg| self.operand(vm, &position.context, instr, reg, registers(reg)))
            .collect();
        let site = position.context.locate(position.pc);
        // An inlined function may have had code of its own, which has failed at the same place since.
        let waiting = self.deopts.all.iter_mut().rev().take(8);
        waiting.take_while(|deopt| deopt.site == site && deopt.actual.is_empty()).for_each(|deopt| {
            deopt.actual.clone_from(&actual);
        });
    }

    /// The calls through which the failed instruction was inlined. A built-in is always given a caller.
    fn callers_of(&self, vm: &Vm, spot: Spot) -> Vec<Spot> {
        let mut callers: Vec<Spot> = match Place::decode(self.marker.get()) {
            Place::Optimized(mark) => {
                self.marks.chain(Some(mark)).skip_while(|frame| frame.context != spot.context).skip(1).collect()
            }
            Place::Unknown | Place::Engine(_) | Place::Interpreted(..) => Vec::new(),
        };
        if self.first_script(callers.iter().copied().chain([spot])).is_none() {
            callers.extend(self.first_script(vm.positions().map(Spot::of)));
        }
        callers
    }
}

impl Vm {
    /// Notes what `watchpoint` means to the code that is being built.
    #[inline]
    pub fn note_fact(&mut self, facts: &mut Facts, watchpoint: *const Watchpoint, fact: Fact) {
        self.with_observer(|observer, vm| {
            facts.0.entry(watchpoint as usize).or_insert_with(|| match fact {
                Fact::Chain(start) => Assumption::Chain(observer.shapes.prototype(vm, Some(start)).name),
                Fact::Constant(key) => Assumption::Constant(key_name(key)),
                Fact::Present(key) => Assumption::Present(key_name(key)),
                Fact::Holds(key, types) => Assumption::Holds(key_name(key), representation(types)),
                Fact::StableShape => Assumption::StableShape,
                Fact::PlainHoles => Assumption::PlainHoles,
                Fact::Attached => Assumption::Attached,
            });
        });
    }

    /// The code of `owner` is leaving because of the instruction at `origin`. The top frame must be its caller.
    #[inline]
    pub fn note_deopt(
        &mut self,
        owner: &Context,
        origin: Position,
        reason: DeoptReason,
        discarded: bool,
        (assumptions, facts): (&Assumptions, &Facts),
    ) {
        self.with_observer(|observer, vm| {
            if observer.deopts.all.len() >= MAX_EVENTS {
                return;
            }
            let (spot, instr) = (Spot::of(origin), &origin.context.code.body().function.code[origin.pc.index()]);
            let breach = assumptions.breach().filter(|_| reason == DeoptReason::Invalidated);
            let deopt = Deopt {
                at: observer.now(),
                owner: owner.id,
                discarded,
                site: origin.context.locate(origin.pc),
                callers: observer
                    .callers_of(vm, spot)
                    .into_iter()
                    .filter_map(|at| observer.contexts.site(at))
                    .collect(),
                reason,
                expected: observer.expectation(vm, &origin.context, instr, reason),
                actual: Vec::new(),
                broken: breach.and_then(|breach| {
                    let place = observer.spot_at(breach.place).and_then(|spot| observer.contexts.site(spot));
                    Some((facts.0.get(&breach.watchpoint)?.clone(), place))
                }),
            };
            observer.deopts.all.push(deopt);
            if !matches!(reason, DeoptReason::Invalidated | DeoptReason::NeverRan | DeoptReason::Exception) {
                observer.deopts.trap = Some(Trap { spot, patience: PATIENCE });
                observer.sample_at_once();
            }
        });
    }
}
