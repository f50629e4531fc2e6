//! What happens when optimized code leaves through a side exit.

use surmise_deopt::Exit;
use surmise_events::{DeoptReason, Event, Topic};
use surmise_runtime::*;

use crate::code::{self, History, Optimized};
use crate::review;

/// What every side exit calls. It runs the rest of the function in the interpreter, or hands a frame back to that.
///
/// # Safety
/// Only generated code may call it, as [`surmise_optimizer::Linkage`] describes.
pub(crate) unsafe extern "C" fn deoptimize(
    vm: &mut Vm,
    owner: Gc<Boxed<Optimized>>,
    index: usize,
    buffer: *const u64,
) -> Value {
    let exit = &owner.machine.as_ref().expect("the code is running").lowered.exits[index];
    // SAFETY: the owner pins everything that the exit names, and the exit has filled the buffer.
    unsafe {
        if owner.stress.is_due() {
            owner.stress.rearm();
        } else if exit.reason == DeoptReason::Collection {
            // No bet was lost, and the interpreter comes back after its next poll.
        } else if exit.reason == DeoptReason::Review {
            review::begin(vm, owner);
        } else {
            lose_bet(vm, owner, exit);
        }
        let function = &owner.context.code.body().function;
        let result = if owner.replaces.is_some_and(|(pc, slot)| !function.resumes_at(pc, slot)) {
            exit.state.restore(vm, buffer).map(|()| Value::UNDEFINED)
        } else {
            exit.state.resume(vm, buffer)
        };
        // The code that called this is still on the stack.
        std::hint::black_box(owner);
        Thrown::encode(result)
    }
}

/// # Safety
/// The exit must be one of the owner's.
unsafe fn lose_bet(vm: &mut Vm, owner: Gc<Boxed<Optimized>>, exit: &Exit) {
    // SAFETY: the owner pins the exit's contexts.
    let origin = unsafe { exit.origin.position() };
    if owner.spare_exits > 0 && !owner.pins.assumptions.are_broken() {
        owner.edit_untraced().spare_exits -= 1;
    } else if owner.is_standing_in && owner.has_successor(vm) {
        code::withdraw(vm, owner);
    } else {
        let discarded = code::discard(vm, owner);
        if discarded && exit.reason != DeoptReason::Invalidated {
            let history = History::of(vm, owner.context).edit(vm);
            // SAFETY: as above.
            unsafe {
                exit.blame();
                history.last_loss.note(owner.bets, exit);
            }
            history.retired.retain(|code| code.replaces != owner.replaces);
            history.retired.push(owner);
        }
        vm.note_deopt(&owner.context, origin, exit.reason, discarded, (&owner.pins.assumptions, &owner.pins.facts));
    }
    vm.emit(Topic::Deoptimization, |_| Event::Deoptimized {
        site: origin.context.locate(origin.pc),
        reason: exit.reason,
        frames: exit.state.frames.len(),
    });
}
