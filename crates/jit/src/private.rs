//! Deciding that a closure, or one call site of a helper, deserves feedback of its own.

use surmise_bytecode::{Instr, Operand, Pc, Reg};
use surmise_feedback::Privacy;
use surmise_runtime::{Boxed, Context, Gc, Position, Value, Vm, binary_parts};

type Family = Gc<Boxed<Context>>;

/// A site that has made more closures than this probably makes short-lived ones.
const MAX_SIBLINGS: u8 = 64;
/// In instructions. Copies of a longer function cost more to compile than they gain.
const MAX_HELPER: usize = 320;
/// How far helpers that call helpers are followed.
const MAX_NESTING: u8 = 3;
/// A site gets a helper to itself once it has had this many thresholds' worth of work done by it.
const BUSY_THRESHOLDS: u32 = 16;
/// Within a hot function, a call matters if it stands for this part of the work.
const MIN_SHARE: u64 = 8;

/// What differs from one use of a function to the next.
#[derive(Clone, Copy, PartialEq)]
enum Input {
    /// The constants that a closure has captured.
    Captured,
    /// The arguments, and what is read from them.
    Arguments,
}

fn code(context: &Family) -> &[Instr] {
    &context.code.body().function.code
}

/// The families that a call has gone to.
fn callees(call: Position) -> Vec<Family> {
    let targets = call.call_slot().map_or(&[][..], |slot| call.context.site(slot).targets());
    targets.iter().filter_map(|target| target.family.as_boxed()).collect()
}

fn is_helper(family: Family) -> bool {
    family.has_run() && !family.kind.is_coroutine() && code(&family).len() <= MAX_HELPER
}

/// Counts the sites that the input sends different ways, in the helpers that it is passed on to as well.
fn mixed_sites(context: Family, input: Input, nesting: u8) -> usize {
    let mut derived: Vec<Reg> = match input {
        Input::Captured => Vec::new(),
        Input::Arguments => (Reg::THIS.0..Reg::FIRST_PARAMETER.0 + context.parameter_count).map(Reg).collect(),
    };
    let mut mixed = 0;
    for (instr, pc) in code(&context).iter().zip((0..).map(Pc)) {
        let mut reads_input = false;
        instr.operands(|_, operand| match operand {
            Operand::Read(reg) => reads_input |= derived.contains(&reg),
            Operand::ReadRange(regs) | Operand::Arguments(regs) => {
                reads_input |= regs.iter().any(|reg| derived.contains(&reg))
            }
            _ => {}
        });
        let follows = nesting < MAX_NESTING;
        mixed += match *instr {
            Instr::GetKeyed { key, slot, .. } | Instr::SetKeyed { key, slot, .. }
                if derived.contains(&key) && context.site(slot).has_many_names() =>
            {
                1
            }
            Instr::Call { callee, slot, .. } | Instr::Construct { callee, slot, .. }
                if derived.contains(&callee) && context.site(slot).has_several_targets() =>
            {
                1
            }
            // What else a closure meets depends on its arguments more than on what it has captured.
            _ if input == Input::Captured => 0,
            Instr::CallMethod { callee, slot, .. }
                if derived.contains(&callee) && context.site(slot).has_several_targets() =>
            {
                1
            }
            Instr::Call { .. } | Instr::CallMethod { .. } if reads_input && follows => {
                let call = Position { context, pc };
                let helpers =
                    callees(call).into_iter().filter(|&family| is_helper(family) && family.code != context.code);
                helpers
                    .map(|family| mixed_sites(call.private_context(family).unwrap_or(family), input, nesting + 1))
                    .sum()
            }
            Instr::NewClosure { slot, .. } if follows => {
                let inner = Some(context.site(slot).cell).filter(|cell| !cell.is_hole()).and_then(Value::as_boxed);
                inner.filter(|&inner| is_helper(inner)).map_or(0, |inner| mixed_sites(inner, Input::Captured, nesting))
            }
            Instr::GetProperty { object, .. } | Instr::SetProperty { object, .. } | Instr::GetKeyed { object, .. } => {
                usize::from(derived.contains(&object) && context.vector.is_broad(instr))
            }
            _ => usize::from(reads_input && binary_parts(instr).is_some() && context.vector.is_broad(instr)),
        };
        derived.retain(|&reg| Some(reg) != instr.result());
        let passes_on = match *instr {
            Instr::LoadOuter { variable, .. } => input == Input::Captured && variable.is_constant(),
            Instr::Move { .. } => reads_input,
            Instr::GetKeyed { .. }
            | Instr::GetProperty { .. }
            | Instr::IteratorOpen { .. }
            | Instr::IteratorNext { .. }
            | Instr::Runtime { .. } => reads_input && input == Input::Arguments,
            _ => false,
        };
        derived.extend(instr.result().filter(|_| passes_on));
    }
    mixed
}

/// Whether a few closures share the context, and their captured constants send it different ways.
pub(crate) fn mixes_closures(context: Family) -> bool {
    (2..=MAX_SIBLINGS).contains(&context.closures) && mixed_sites(context, Input::Captured, 0) > 0
}

/// Lets the busy callers of a hot function have it to themselves, if their arguments send it different ways.
/// Returns whether they can.
pub(crate) fn offer_to_callers(family: Family, threshold: u32) -> bool {
    if family.family.is_none() && !family.splits() && is_helper(family) && mixed_sites(family, Input::Arguments, 0) > 0
    {
        family.edit_untraced().splits_after =
            threshold.saturating_mul(BUSY_THRESHOLDS).div_ceil(family.fuel_per_call());
    }
    family.splits()
}

/// How sure it is that a function will run for long enough to repay the copies of its helpers.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Heat {
    /// It has only reached its threshold, as thousands do in a large program. Just its busy calls are worth a copy.
    Warm,
    /// It is the copy of a busy site, or its code has come up for review.
    Proven,
}

/// Gives the calls that matter in a hot function their own copies of the helpers that others have confused, and
/// takes back the copies that have turned out no clearer. Returns whether a new one has yet to run.
pub(crate) fn split_helpers(vm: &mut Vm, caller: Family, heat: Heat, threshold: u32, nesting: u8) -> bool {
    let is_proven = heat == Heat::Proven || caller.family.is_some();
    let mut is_pending = false;
    for call in (0..code(&caller).len() as u32).map(|pc| Position { context: caller, pc: Pc(pc) }) {
        let Some(site) = call.call_slot().map(|slot| caller.site(slot)).filter(|site| site.calls > 0) else { continue };
        for family in callees(call).into_iter().filter(|&family| is_helper(family) && family.code != caller.code) {
            if u64::from(site.calls) * u64::from(family.fuel_per_call()) * MIN_SHARE < u64::from(caller.heat) {
                continue;
            }
            let Some(private) = call.private_context(family) else {
                let is_untried =
                    site.target(Value::cell(family)).is_some_and(|target| target.feedback == Privacy::Shared);
                is_pending |= is_untried
                    && (is_proven || site.calls >= family.splits_after / 2)
                    && offer_to_callers(family, threshold)
                    && vm.split_context(call, family).is_some();
                continue;
            };
            if nesting + 1 < MAX_NESTING && split_helpers(vm, private, heat, threshold, nesting + 1) {
                is_pending = true;
            } else if mixed_sites(private, Input::Arguments, 0) >= mixed_sites(family, Input::Arguments, 0) {
                site.set_privacy(Value::cell(family), Privacy::Declined);
            }
        }
    }
    is_pending
}

/// Keeps a function in the interpreter for long enough that new copies of its helpers can collect feedback.
pub(crate) fn wait_for_helpers(caller: Family, threshold: u32) {
    const PART: u32 = 12;
    caller.edit_untraced().threshold = caller.heat.saturating_add(threshold / PART).min(u32::MAX - 1);
}
