//! Contexts that belong to one closure, or to one call site of a helper.

use surmise_bytecode::{CallSlot, Instr};
use surmise_events::{Event, Topic};
use surmise_feedback::Privacy;

use crate::*;

/// How many private contexts one function may ever get. Each costs a feedback vector, and perhaps machine code.
const MAX_PRIVATE_CONTEXTS: u8 = 128;

impl Position {
    /// The slot of the call that is here, if it can give its callee a private context.
    pub fn call_slot(self) -> Option<CallSlot> {
        match self.context.code.body().function.code[self.pc.index()] {
            Instr::Call { slot, .. } | Instr::CallMethod { slot, .. } => Some(slot),
            _ => None,
        }
    }

    /// The context that the closures of a family run on when they are called from here, if it is not the family's.
    pub fn private_context(self, family: Gc<Boxed<Context>>) -> Option<Gc<Boxed<Context>>> {
        self.context.site(self.call_slot()?).target(Value::cell(family))?.private()?.as_boxed()
    }
}

impl Vm {
    /// A context for the same code, without feedback, if the function's budget allows one.
    fn private_copy(&mut self, shared: Gc<Boxed<Context>>) -> Option<Gc<Boxed<Context>>> {
        let made = &mut shared.code.edit_untraced().private_contexts;
        *made = Some(*made + 1).filter(|&count| count <= MAX_PRIVATE_CONTEXTS && shared.has_run())?;
        let copy = self.in_realm(shared.realm, |vm| vm.new_context(shared.code));
        self.attach_vector(copy);
        Some(copy)
    }

    /// Moves a closure to a context of its own, which starts without feedback. Returns whether it did.
    pub fn give_own_context(&mut self, closure: Gc<Closure>) -> bool {
        let Some(own) = self.private_copy(closure.context) else { return false };
        own.edit_untraced().closures = 1;
        // SAFETY: whatever has read the old context may go on with it, as both run the same code.
        unsafe { (&raw mut (*closure.as_ptr()).context).write(own) };
        self.barrier(closure);
        self.emit(Topic::Optimization, |_| Event::PrivateFeedback { site: own.locate_start(), call: None });
        true
    }

    /// Gives a family a context for its calls from one place, unless that has been tried there.
    pub fn split_context(&mut self, call: Position, family: Gc<Boxed<Context>>) -> Option<Gc<Boxed<Context>>> {
        let site = call.context.site(call.call_slot()?);
        site.target(Value::cell(family)).filter(|target| target.feedback == Privacy::Shared)?;
        let private = self.private_copy(family)?;
        let fields = private.edit(self);
        fields.family = Some(family);
        // It is known to be hot, and only has to show what it meets.
        fields.threshold = fields.threshold.div_ceil(4);
        fields.set_entry(self, None);
        site.set_privacy(Value::cell(family), Privacy::Private(Value::cell(private)));
        self.barrier(call.context);
        self.emit(Topic::Optimization, |_| Event::PrivateFeedback {
            site: private.locate_start(),
            call: Some(call.context.locate(call.pc)),
        });
        Some(private)
    }

    /// Makes the running call of a closure whose context [splits](Context::splits_after).
    ///
    /// # Safety
    /// As for [`call_window`](Self::call_window). `call` must be the running instruction, and its callee be of this family.
    pub unsafe fn call_from(
        &mut self,
        call: Position,
        family: Gc<Boxed<Context>>,
        window: *const Value,
        count: usize,
    ) -> Value {
        let site = call.call_slot().map(|slot| call.context.site(slot));
        let is_busy = site.as_ref().is_some_and(|site| site.calls >= family.splits_after);
        let private = site.filter(|site| !site.has_plain_target()).and_then(|_| call.private_context(family));
        let private = private
            .or_else(|| (is_busy && call.context.code != family.code).then(|| self.split_context(call, family))?);
        let context = private.unwrap_or(family);
        self.private_callee = Value::cell(context);
        let realm = self.realm;
        // SAFETY: the caller's promise. Both contexts have the callee's code.
        let result = unsafe { (context.entry)(self, window, count, Value::UNDEFINED) };
        self.realm = realm;
        result
    }
}
