//! Recovery: finding out that sites which had given up have settled.
//!
//! Code with such sites counts down as it passes them. At zero it steps aside, the sites forget what they have met,
//! and the interpreter runs for a moment. If they then meet little, and the same twice running, the code is replaced.
//! Otherwise they get their old feedback back and the code returns, to wait twice as long. So a function is reviewed
//! a number of times that grows only with the logarithm of the time that it runs.

use surmise_bytecode::{Instr, Pc};
use surmise_deopt::Origin;
use surmise_events::{Event, Topic};
use surmise_feedback::{Breadth, Trial};
use surmise_runtime::*;
use surmise_snapshot::Subject;

use crate::code::{self, History, Optimized};
use crate::private::{self, Heat};

/// The passes before the first review, for each unit of the tier's threshold.
const FIRST_INTERVAL: u32 = 24;
/// A graph of this many nodes doubles that, as it costs more to compile again.
const NODES_PER_INTERVAL: usize = 500;

/// The sites of one piece of code that had given up.
#[derive(Default)]
pub(crate) struct Doubts {
    /// With what each met in the last review, if that looked promising.
    sites: Vec<(Position, Trial)>,
    /// The functions that hold them, and those through which these were inlined.
    contexts: Vec<Gc<Boxed<Context>>>,
    /// The passes between reviews, before any doubling.
    interval: u32,
    /// The tier's.
    threshold: u32,
}

impl Doubts {
    /// # Safety
    /// The contexts must stay pinned for as long as this is used.
    pub unsafe fn new(found: surmise_optimizer::Doubts, threshold: u32, nodes: usize) -> Doubts {
        let start = |subject: &Subject| Origin { context: subject.cell().bits(), pc: Pc(0) };
        // SAFETY: the caller's promise.
        let position = |origin: Origin| unsafe { origin.position() };
        Doubts {
            sites: found.sites.iter().map(|&site| (position(site), Trial::Idle)).collect(),
            contexts: found.subjects.iter().map(|subject| position(start(subject)).context).collect(),
            threshold,
            interval: threshold.saturating_mul(FIRST_INTERVAL).saturating_mul(1 + (nodes / NODES_PER_INTERVAL) as u32),
        }
    }
}

/// A review in progress. Its code pins every context in it.
pub(crate) struct Review {
    code: Gc<Boxed<Optimized>>,
    /// What each of the code's sites has forgotten.
    forgotten: Vec<Option<Breadth>>,
    /// Those of its contexts.
    thresholds: Vec<u32>,
}

trace_fields!(Review { code });

fn instruction(site: &Position) -> &Instr {
    &site.context.code.body().function.code[site.pc.index()]
}

pub(crate) fn schedule(vm: &mut Vm, code: Gc<Boxed<Optimized>>) {
    let reviews = History::of(vm, code.context).reviews;
    code.pins.countdown.set(code.doubts.interval.saturating_mul(2u32.saturating_pow(reviews)));
}

/// The code has counted down, and is about to hand its frames to the interpreter.
pub(crate) fn begin(vm: &mut Vm, code: Gc<Boxed<Optimized>>) {
    schedule(vm, code);
    let Doubts { ref sites, ref contexts, threshold, .. } = code.doubts;
    if !code::is_installed(vm, code) || contexts.iter().any(|context| context.is_paused) {
        return;
    }
    // A site that has given up in a helper may only be mixing up that helper's callers.
    if private::split_helpers(vm, code.context, Heat::Proven, threshold, 0) {
        History::of(vm, code.context).edit_untraced().reviews += 1;
        private::wait_for_helpers(code.context, threshold);
        code::withdraw(vm, code);
        return;
    }
    let review = vm.new_boxed(Review {
        code,
        forgotten: sites.iter().map(|(site, _)| site.context.vector.clear(instruction(site))).collect(),
        thresholds: contexts.iter().map(|context| context.threshold).collect(),
    });
    for &context in contexts {
        History::of(vm, context).edit(vm).review = Some(review);
        let context = context.edit_untraced();
        context.heat = context.heat.min(u32::MAX / 2);
        (context.is_paused, context.fuel, context.threshold) = (true, 0, context.heat + 4 * code.patience);
        context.set_entry(vm, None);
    }
}

/// One of the review's functions has run for long enough.
pub(crate) fn conclude(vm: &mut Vm, review: Gc<Boxed<Review>>) {
    let code = review.code;
    for (&context, &threshold) in code.doubts.contexts.iter().zip(&review.thresholds) {
        let history = History::of(vm, context).edit_untraced();
        let context = context.edit_untraced();
        (history.review, context.is_paused, context.threshold) = (None, false, threshold);
        context.set_entry(vm, history.code.map(|code| code.entry()));
    }
    let sites = &mut code.edit_untraced().doubts.sites;
    let trial = |((site, _), forgotten): (&(Position, Trial), &Option<Breadth>)| {
        forgotten.map_or(Trial::Idle, |_| site.context.vector.trial(instruction(site)))
    };
    let trials: Vec<Trial> = sites.iter().zip(&review.forgotten).map(trial).collect();
    let is_narrow = |trial: Trial| matches!(trial, Trial::Narrow(_));
    let ran = trials.iter().filter(|&&trial| trial != Trial::Idle).count();
    let is_most = |count: usize| count > 0 && 2 * count >= ran;
    let was_promising = sites.iter().any(|site| is_narrow(site.1));
    let is_promising = !was_promising && is_most(trials.iter().filter(|&&trial| is_narrow(trial)).count());
    let has_settled =
        is_most(sites.iter().zip(&trials).filter(|&(site, &trial)| is_narrow(trial) && site.1 == trial).count());

    for (((site, last), trial), forgotten) in sites.iter_mut().zip(trials).zip(&review.forgotten) {
        if has_settled && is_narrow(trial) && *last == trial {
            site.context.edit_untraced().failures.retain(|failure| failure.0 != site.pc);
            vm.emit(Topic::Optimization, |_| Event::Settled { site: site.context.locate(site.pc) });
        } else if let Some(breadth) = *forgotten {
            site.context.vector.restore(instruction(site), breadth);
        }
        *last = if is_promising { trial } else { Trial::Idle };
    }
    if is_promising {
        return code.pins.countdown.set(code.doubts.interval.div_ceil(4));
    }
    History::of(vm, code.context).edit_untraced().reviews += 1;
    schedule(vm, code);
    if has_settled {
        code::withdraw(vm, code);
    }
}
