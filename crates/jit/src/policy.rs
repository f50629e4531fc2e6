//! What happens when the interpreter reports that something is hot.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;
use std::sync::Arc;
use surmise_regexp::Regex;
use surmise_regexp::program::Encoding;

use surmise_bytecode::{EntrySlot, Pc, Reg};
use surmise_events::{Event, Topic};
use surmise_optimizer::{Request, Start};
use surmise_runtime::*;
use surmise_snapshot::Snapshot;

use crate::code::{self, History, Optimized};
use crate::pattern::PatternJob;
use crate::private::Heat;
use crate::queue::{Compiler, Job, Outcome, Queue, Work};
use crate::repeats::Bets;
use crate::review::{self, Doubts};
use crate::stress::Stress;
use crate::{control, private};

/// When and where functions are compiled.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// Compiles what is hot, on a thread of its own.
    Background,
    /// Compiles almost at once, on the engine's thread, so that runs repeat exactly.
    Eager,
}

/// Gives the machine a second tier. It must not have run anything yet.
pub fn install(vm: &mut Vm, mode: Mode, tuning: Tuning) {
    if surmise_platform::HAS_JIT {
        vm.tiering = Some(Rc::new(Jit {
            mode,
            tuning,
            queue: OnceCell::new(),
            compiler: RefCell::default(),
            waiting: RefCell::default(),
        }));
    }
}

/// After this many setbacks, code that never ran is compiled too, since such exits have not been dying down, and
/// nothing is assumed of a prototype that keeps changing.
const WARY_SETBACKS: u32 = 8;

/// A frame that has run out of fuel this often is itself long-running.
const LONG_RUN_STOPS: u8 = 6;
/// With this many jobs unfinished, a function must ask again later. The hottest ask most often, and their feedback
/// is fresher by then.
const MAX_WAITING: usize = 6;
/// A pattern that finds this many jobs ahead of it is not compiled, so that a script cannot pile them up.
const MAX_BACKLOG: usize = 256;
/// The least that a compiled pattern takes: a page.
const PATTERN_BYTES: usize = 4096;
/// Building a graph holds up the script, so longer functions stay in the interpreter.
const MAX_INSTRUCTIONS: usize = 30_000;
/// Each loop may get code of its own for all the rest of the function, which would be quadratic in their number.
const MAX_ENTRIES: u32 = 64;
/// Once for each level of helpers, and once more for a change of feedback.
const MAX_POSTPONEMENTS: u8 = 4;
/// A graph of at most this many nodes compiles in well under a millisecond.
const QUICK_NODES: usize = 100;
/// Code from a larger graph is kept through some failed guards, which cost far less than compiling it again. The
/// next compilation then learns from all of them at once.
const CHEAP_NODES: usize = 300;
const NODES_PER_SPARE_EXIT: usize = 20;
/// A function is overdue once it has burned its threshold this many times over.
const OVERDUE_THRESHOLDS: u32 = 8;
/// The native stack that compiling may need.
const STACK_NEEDED: usize = if Vm::HAS_LARGE_FRAMES { 768 << 10 } else { 96 << 10 };

struct Jit {
    mode: Mode,
    tuning: Tuning,
    /// `None` if the system gives no thread.
    queue: OnceCell<Option<Queue>>,
    compiler: RefCell<Compiler>,
    waiting: RefCell<Vec<Gc<Boxed<Optimized>>>>,
}

impl Trace for Jit {
    fn trace(&self, visitor: &mut Visitor) {
        self.waiting.borrow().trace(visitor);
    }
}

impl Jit {
    fn request(
        &self,
        vm: &mut Vm,
        closure: Gc<Closure>,
        context: Gc<Boxed<Context>>,
        start: Start,
        replaces: Option<(Pc, EntrySlot)>,
    ) {
        // A frame that is already running on the shared context stays there.
        if closure.context == context && private::mixes_closures(context) && vm.give_own_context(closure) {
            return;
        }
        let history = History::of(vm, context);
        if self.waiting.borrow().len() >= MAX_WAITING
            || vm.stack_room() < STACK_NEEDED
            || (replaces.is_some() && history.entries >= MAX_ENTRIES)
        {
            return;
        }
        if replaces.is_none() && history.compiling {
            return self.wait_if_overdue(vm, context);
        }
        if self.postpones(vm, context) {
            return;
        }
        private::offer_to_callers(context, self.threshold());
        self.compile(vm, closure, context, start, replaces);
    }

    fn compile(
        &self,
        vm: &mut Vm,
        closure: Gc<Closure>,
        context: Gc<Boxed<Context>>,
        start: Start,
        replaces: Option<(Pc, EntrySlot)>,
    ) {
        let history = History::of(vm, context);
        Optimized::set_compiling(vm, context, replaces.map(|entry| entry.1), true);
        history.edit_untraced().entries += u32::from(replaces.is_some());
        let prunes = self.tuning.prunes && history.setbacks < WARY_SETBACKS;
        let _doing = vm.doing(observe::Activity::Optimizing);
        let mut build = || {
            let mut snapshot = Snapshot::new(vm);
            snapshot.distrust_period = self.tuning.distrust_period;
            snapshot.is_wary = history.setbacks >= WARY_SETBACKS;
            let sole_closure =
                (context.family.unwrap_or(context).closures == 1).then(|| snapshot.known(Value::cell(closure)));
            let request =
                Request { subject: snapshot.subject(context), start: start.clone(), closure: sole_closure, prunes };
            let is_too_long = context.code.body().function.code.len() > MAX_INSTRUCTIONS;
            let built =
                if is_too_long { Err("it is too long") } else { surmise_optimizer::build(&mut snapshot, &request) };
            (built, snapshot.finish())
        };
        // Planning a store may give the first successor to a shape that the same graph has taken to be stable.
        let (built, pins) = Some(build()).filter(|(_, pins)| !pins.assumptions.are_broken()).unwrap_or_else(build);
        let assumptions = pins.assumptions.clone();
        let owner = vm.new_boxed(Optimized {
            context,
            replaces,
            patience: self.threshold().div_ceil(16),
            pins,
            inlined: Vec::new(),
            doubts: Doubts::default(),
            nodes: built.as_ref().map_or(0, |built| built.graph.size()),
            spare_exits: 0,
            is_standing_in: false,
            is_quick: false,
            machine: None,
            stress: Stress::new(self.tuning.exit_period, history.setbacks),
            bets: built.as_ref().map(|built| Bets::of(&built.graph)).unwrap_or_default(),
        });
        let job = match built {
            Ok(built) => {
                history.last_loss.check(owner.bets);
                owner.edit_untraced().inlined = built.inlined;
                // SAFETY: the owner pins every context that the graph names.
                owner.edit_untraced().doubts =
                    unsafe { Doubts::new(built.doubts, self.threshold(), built.graph.size()) };
                if let Some((allocations, checks)) = built.graph.savings() {
                    vm.emit(Topic::Optimization, |_| Event::Simplified { site: owner.site(), allocations, checks });
                }
                vm.emit(Topic::Graphs, |_| Event::Graph { site: owner.site(), listing: built.graph.to_string() });
                let countdown = vm.stress_deopt.then(|| owner.stress.countdown_address());
                Job { countdown, graph: built.graph, owner: owner.address() as u64, assumptions }
            }
            Err(why) => return code::install(vm, owner, Err(why)),
        };
        match self.queue(vm) {
            Some(queue) => {
                owner.edit_untraced().is_quick = owner.nodes <= QUICK_NODES;
                owner.edit_untraced().spare_exits = owner.nodes.saturating_sub(CHEAP_NODES) / NODES_PER_SPARE_EXIT;
                code::stand_in_for(vm, owner);
                self.waiting.borrow_mut().push(owner);
                queue.submit(Work::Function(job.into()));
            }
            None => code::install(vm, owner, self.compiler.borrow_mut().run(job).code),
        }
    }

    /// `None` if code is to be compiled on the engine's thread.
    fn queue(&self, vm: &mut Vm) -> Option<&Queue> {
        let in_background = self.mode == Mode::Background && !vm.must_repeat();
        self.queue.get_or_init(|| in_background.then(|| Queue::start(vm.interrupt.clone()).ok()).flatten()).as_ref()
    }

    /// Puts off compiling a function for a moment, if it has just got private contexts for its helpers.
    fn postpones(&self, vm: &mut Vm, context: Gc<Boxed<Context>>) -> bool {
        let history = History::of(vm, context).edit_untraced();
        if history.postponements >= MAX_POSTPONEMENTS
            || !private::split_helpers(vm, context, Heat::Warm, self.threshold(), 0)
        {
            return false;
        }
        history.postponements += 1;
        private::wait_for_helpers(context, self.threshold());
        true
    }

    /// Waits until all that has been asked for is installed, unless the script is being stopped.
    fn finish_jobs(&self, vm: &mut Vm) {
        let next = || self.waiting.borrow().first().copied().zip(self.queue.get().and_then(Option::as_ref));
        while let Some((owner, queue)) = next().filter(|_| !vm.is_about_to_stop()) {
            queue.wait_for(owner.address() as u64);
            self.poll(vm);
        }
    }

    /// A small function that stays very hot gains more from giving way to the compile thread than from going on,
    /// above all where the two share a core. It waits once.
    fn wait_if_overdue(&self, vm: &mut Vm, context: Gc<Boxed<Context>>) {
        let is_overdue = context.heat.saturating_sub(context.threshold) / OVERDUE_THRESHOLDS >= self.threshold();
        let quick = self.waiting.borrow().iter().copied().find(|owner| owner.context == context && owner.is_quick);
        if let Some((owner, queue)) = quick.filter(|_| is_overdue).zip(self.queue.get().and_then(Option::as_ref)) {
            owner.edit_untraced().is_quick = false;
            queue.wait_for(owner.address() as u64);
            self.poll(vm);
        }
    }
}

impl Tiering for Jit {
    fn threshold(&self) -> u32 {
        match (self.tuning.warm_up, self.mode) {
            (Some(calls), _) => calls.saturating_mul(Context::CALL_FUEL as u32),
            (None, Mode::Background) => 3000 * Context::CALL_FUEL as u32,
            (None, Mode::Eager) => 4,
        }
    }

    fn hot_call(&self, vm: &mut Vm, closure: Gc<Closure>, context: Gc<Boxed<Context>>) {
        let history = History::of(vm, context);
        if let Some(review) = history.review {
            review::conclude(vm, review);
        } else if history.code.is_none() {
            self.request(vm, closure, context, Start::Call, None);
        }
    }

    unsafe fn hot_entry(&self, vm: &mut Vm, frame: *mut Frame, pc: Pc, slot: EntrySlot) {
        // SAFETY: the caller's promise: the live registers hold values.
        let (context, stops, read) =
            unsafe { ((*frame).context, (*frame).stops, |reg| Frame::register(frame, reg).read()) };
        let (body, closure) =
            (context.code.body(), Closure::of(read(Reg::CALLEE)).expect("a frame's callee is a closure"));
        // Code for the middle of a function is only worth having where one run is long, or starts there.
        let resumes = body.function.resumes_at(pc, slot);
        if context.is_paused
            || !(self.tuning.osr || resumes)
            || (stops < LONG_RUN_STOPS && !resumes && self.mode == Mode::Background)
        {
            if context.is_paused || closure.context == context.family.unwrap_or(context) {
                self.hot_call(vm, closure, context);
            }
        } else if !context.site(slot).compiling {
            let types = |value: Value| if value.is_hole() { Types::ANY } else { Types::of(value) };
            let registers = body.liveness().before(pc).iter().map(|reg| (reg, types(read(reg)))).collect();
            let start = if resumes { Start::Resume { pc, registers } } else { Start::Replace { pc, registers } };
            self.request(vm, closure, context, start, Some((pc, slot)));
        }
    }

    fn compiled_with(&self, context: Gc<Boxed<Context>>) -> Vec<Gc<Boxed<Context>>> {
        control::compiled_with(context)
    }

    fn optimize_now(&self, vm: &mut Vm, closure: Gc<Closure>) {
        let context = closure.context;
        self.finish_jobs(vm);
        if History::of(vm, context).code.is_some_and(|code| code.pins.assumptions.are_broken()) {
            control::discard_all(vm, context);
        }
        if History::of(vm, context).code.is_none() {
            self.compile(vm, closure, context, Start::Call, None);
            self.finish_jobs(vm);
        }
    }

    fn deoptimize_now(&self, vm: &mut Vm, context: Gc<Boxed<Context>>) {
        self.finish_jobs(vm);
        control::discard_all(vm, context);
    }

    fn hot_pattern(&self, vm: &mut Vm, regex: &Arc<Regex>, encoding: Encoding) {
        let job = PatternJob { regex: regex.clone(), encoding, interrupt: vm.interrupt.clone() };
        if !job.is_worthwhile() || vm.stack_room() < STACK_NEEDED {
            return;
        }
        vm.heap.charge(PATTERN_BYTES);
        match self.queue(vm) {
            Some(queue) if queue.backlog() < MAX_BACKLOG => queue.submit(Work::Pattern(job)),
            Some(_) => {}
            None => self.compiler.borrow_mut().run_pattern(job),
        }
    }

    fn poll(&self, vm: &mut Vm) {
        for Outcome { owner, code } in self.queue.get().into_iter().flatten().flat_map(Queue::take_finished) {
            let position = self.waiting.borrow().iter().position(|cell| cell.address() as u64 == owner);
            let owner = self.waiting.borrow_mut().swap_remove(position.expect("every job has a cell that waits"));
            code::install(vm, owner, code);
        }
    }
}
