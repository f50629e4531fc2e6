//! Asking about a function's code, and taking it away, for tools and tests.

use surmise_bytecode::{Instr, Pc};
use surmise_deopt::Origin;
use surmise_optimizer::Inlining;
use surmise_runtime::*;

use crate::code::{History, Optimized};

/// The code for calls, and for each place in the middle.
fn installed(context: Gc<Boxed<Context>>) -> Vec<Gc<Boxed<Optimized>>> {
    let Some(history) = (!context.tier.is_hole()).then(|| context.tier.as_boxed::<History>()).flatten() else {
        return Vec::new();
    };
    let in_the_middle = context.code.body().function.code.iter().filter_map(|instr| {
        let (Instr::Loop { slot, .. } | Instr::Resume { slot, .. }) = *instr else { return None };
        Some(context.site(slot).code).filter(|code| !code.is_hole())?.as_boxed()
    });
    history.code.into_iter().chain(in_the_middle).collect()
}

pub(crate) fn compiled_with(context: Gc<Boxed<Context>>) -> Vec<Gc<Boxed<Context>>> {
    let mut contexts = Vec::new();
    for owner in installed(context).into_iter().filter(|owner| !owner.pins.assumptions.are_broken()) {
        let start = |inlining: &Inlining| Origin { context: inlining.callee.cell().bits(), pc: Pc(0) };
        // SAFETY: the owner pins what it has inlined.
        contexts.extend(owner.inlined.iter().map(|inlining| unsafe { start(inlining).position() }.context));
        contexts.push(context);
    }
    contexts
}

/// Frames that are running the code leave it when they next rely on an assumption.
pub(crate) fn discard_all(vm: &mut Vm, context: Gc<Boxed<Context>>) {
    for owner in installed(context) {
        owner.pins.assumptions.invalidate();
        crate::code::discard(vm, owner);
    }
}
