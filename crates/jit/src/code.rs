//! The life of one piece of optimized code: waiting, installed, discarded.

use surmise_bytecode::{EntrySlot, Pc};
use surmise_events::{Event, Topic};
use surmise_optimizer::Inlining;
use surmise_runtime::*;
use surmise_snapshot::Pins;

use crate::backend::{MachineCode, Refusal};
use crate::repeats::{Bets, LastLoss};
use crate::review::{self, Doubts, Review};
use crate::stress::Stress;

pub(crate) const OUTDATED: Refusal = "an assumption was broken while it was being compiled";

/// What the tier keeps with each context.
#[derive(Default)]
pub(crate) struct History {
    /// The code for calls.
    pub code: Option<Gc<Boxed<Optimized>>>,
    pub compiling: bool,
    /// How often code has been discarded.
    pub setbacks: u32,
    /// How often code has been made for the middle of the function.
    pub entries: u32,
    /// How often compiling has been put off, for private contexts of its callees to collect feedback.
    pub postponements: u8,
    /// The review that it is standing aside for.
    pub review: Option<Gc<Boxed<Review>>>,
    /// How many reviews of its code have been completed.
    pub reviews: u32,
    pub last_loss: LastLoss,
    /// Code that has lost a bet, but can stand in while its successor is compiled.
    pub retired: Vec<Gc<Boxed<Optimized>>>,
}

trace_fields!(History { code, review, retired });

impl History {
    pub fn of(vm: &mut Vm, context: Gc<Boxed<Context>>) -> Gc<Boxed<History>> {
        if context.tier.is_hole() {
            context.edit(vm).tier = Value::cell(vm.new_boxed(History::default()));
        }
        context.tier.as_boxed().expect("only this tier uses the field")
    }
}

/// The cell that owns a compilation. The collector frees the machine code with it, once no frame refers to it.
pub(crate) struct Optimized {
    pub context: Gc<Boxed<Context>>,
    /// Where it takes over a running frame, unless it is for calls.
    pub replaces: Option<(Pc, EntrySlot)>,
    /// The heat that the function must gain, after a first setback, to be compiled again.
    pub patience: u32,
    pub pins: Pins,
    pub inlined: Vec<Inlining>,
    pub doubts: Doubts,
    /// The size of its graph, which says what compiling it costs.
    pub nodes: usize,
    /// How many more failed guards it is kept through.
    pub spare_exits: usize,
    /// It has been discarded, and is back only until its successor is ready.
    pub is_standing_in: bool,
    /// It is small enough to be waited for.
    pub is_quick: bool,
    pub machine: Option<MachineCode>,
    pub stress: Stress,
    pub bets: Bets,
}

impl Trace for Optimized {
    fn trace(&self, visitor: &mut Visitor) {
        self.context.trace(visitor);
        self.pins.trace(visitor);
        visitor.retain(self.machine.as_ref().map_or(0, footprint));
    }
}

/// Code takes whole pages, and its exits about as much again.
fn footprint(machine: &MachineCode) -> usize {
    2 * machine.executable.bytes.next_multiple_of(surmise_platform::CODE_PAGE)
}

impl Optimized {
    pub fn entry(&self) -> EntryPoint {
        let address = self.machine.as_ref().expect("the code is installed").executable.address;
        // SAFETY: it was compiled with this signature.
        unsafe { std::mem::transmute::<usize, EntryPoint>(address) }
    }

    pub fn site(&self) -> surmise_events::Site {
        self.replaces.map_or_else(|| self.context.locate_start(), |(pc, _)| self.context.locate(pc))
    }

    /// Marks the function or its loop as being compiled, or as no longer so. Returns the earlier state.
    pub fn set_compiling(vm: &mut Vm, context: Gc<Boxed<Context>>, slot: Option<EntrySlot>, compiling: bool) -> bool {
        match slot {
            Some(slot) => std::mem::replace(&mut context.site(slot).compiling, compiling),
            None => std::mem::replace(&mut History::of(vm, context).edit_untraced().compiling, compiling),
        }
    }

    /// Whether other code for the same place is being compiled.
    pub fn has_successor(&self, vm: &mut Vm) -> bool {
        self.replaces
            .map_or_else(|| History::of(vm, self.context).compiling, |(_, slot)| self.context.site(slot).compiling)
    }

    /// Waits twice as long after each setback, so that the time spent compiling stays a fraction of the time run.
    pub fn back_off(&self, vm: &mut Vm) {
        let history = History::of(vm, self.context).edit_untraced();
        let context = self.context.edit_untraced();
        let wait = self.patience.saturating_mul(1 << history.setbacks.min(12));
        context.heat = context.heat.min(u32::MAX / 2);
        context.threshold = context.heat.saturating_add(wait.min(u32::MAX / 4));
        history.setbacks += 1;
        let calls = wait.div_ceil(Context::CALL_FUEL as u32);
        vm.emit(Topic::Optimization, |_| Event::BackedOff { site: self.site(), calls });
    }
}

pub(crate) fn install(vm: &mut Vm, owner: Gc<Boxed<Optimized>>, code: Result<MachineCode, Refusal>) {
    let context = owner.context;
    Optimized::set_compiling(vm, context, owner.replaces.map(|entry| entry.1), false);
    let machine = match code.and_then(|code| if owner.pins.assumptions.are_broken() { Err(OUTDATED) } else { Ok(code) })
    {
        Ok(machine) => machine,
        Err(why) => {
            vm.emit(Topic::Optimization, |_| Event::NotOptimized { site: owner.site(), why });
            return owner.back_off(vm);
        }
    };
    for &Inlining { call, callee, refusal } in &owner.inlined {
        // SAFETY: the owner pins both contexts.
        let [call, callee] = [call, surmise_deopt::Origin { context: callee.cell().bits(), pc: Pc(0) }]
            .map(|origin| unsafe { origin.position() });
        let topics = if refusal.is_some() { &[Topic::Inlining][..] } else { &[Topic::Inlining, Topic::Optimization] };
        vm.emit_under(topics, |_| {
            let (site, target) = (call.context.locate(call.pc), callee.context.locate_start());
            match refusal {
                Some(why) => Event::NotInlined { site, target, why },
                None => Event::Inlined { site, callee: target.function.clone(), target },
            }
        });
    }
    owner.edit_untraced().inlined.retain(|inlining| inlining.refusal.is_none());
    owner.edit_untraced().inlined.shrink_to_fit();
    let (code_bytes, compile_time) = (machine.executable.bytes, machine.time);
    vm.emit(Topic::Optimization, |_| Event::Optimized {
        site: owner.site(),
        osr: owner.replaces.is_some(),
        code_bytes,
        compile_time,
    });
    let start = machine.executable.address;
    vm.emit(Topic::Addresses, |_| Event::Placed { site: owner.site(), code: start..start + code_bytes });
    vm.heap.charge(footprint(&machine));
    owner.edit_untraced().machine = Some(machine);
    review::schedule(vm, owner);
    publish(vm, owner);
}

fn publish(vm: &mut Vm, owner: Gc<Boxed<Optimized>>) {
    let context = owner.context;
    match owner.replaces {
        Some((_, slot)) => {
            (context.site(slot).code, context.site(slot).address) = (Value::cell(owner), owner.entry() as usize);
            context.edit(vm).fuel = 0;
        }
        None => {
            History::of(vm, context).edit(vm).code = Some(owner);
            context.edit_untraced().set_entry(vm, Some(owner.entry()).filter(|_| !context.is_paused));
        }
    }
}

/// Whether the code can be entered, at least once any review is over.
pub(crate) fn is_installed(vm: &mut Vm, owner: Gc<Boxed<Optimized>>) -> bool {
    match owner.replaces {
        Some((_, slot)) => owner.context.site(slot).code == Value::cell(owner),
        None => History::of(vm, owner.context).code == Some(owner),
    }
}

/// Makes sure that the code is not entered again. Returns whether it still could have been.
pub(crate) fn withdraw(vm: &mut Vm, owner: Gc<Boxed<Optimized>>) -> bool {
    let was_installed = is_installed(vm, owner);
    match owner.replaces {
        _ if !was_installed => {}
        Some((_, slot)) => owner.context.site(slot).code = Value::HOLE,
        None => {
            History::of(vm, owner.context).edit_untraced().code = None;
            owner.context.edit_untraced().set_entry(vm, None);
        }
    }
    was_installed
}

/// Withdraws code that has lost a bet, and backs off.
pub(crate) fn discard(vm: &mut Vm, owner: Gc<Boxed<Optimized>>) -> bool {
    if !withdraw(vm, owner) {
        return false;
    }
    if owner.pins.assumptions.are_broken() {
        vm.emit(Topic::Deoptimization, |_| Event::Invalidated { site: owner.site() });
    }
    owner.back_off(vm);
    true
}

/// Puts back the code that `successor` is to replace, if it is still valid: for the calls that do not meet its
/// surprise, it beats the interpreter.
pub(crate) fn stand_in_for(vm: &mut Vm, successor: Gc<Boxed<Optimized>>) {
    let retired = &mut History::of(vm, successor.context).edit_untraced().retired;
    let found = retired.extract_if(.., |code| code.replaces == successor.replaces).last();
    if let Some(code) = found.filter(|code| !code.pins.assumptions.are_broken()) {
        (code.edit_untraced().is_standing_in, code.edit_untraced().spare_exits) = (true, successor.nodes);
        publish(vm, code);
    }
}
