//! Call targets.

use smallvec::SmallVec;
use surmise_bytecode::{CallSlot, Pc};
use surmise_runtime::*;

use crate::{Known, Snapshot, Subject};

/// What a call site has called.
#[derive(Clone, Copy, Debug)]
pub enum CallTarget {
    /// This one function.
    Exactly(Known),
    /// Any closure with this context.
    Family(Subject),
}

/// What a call site has recorded.
#[derive(Clone, Debug)]
pub struct CallProfile {
    /// The call has not been reached.
    pub never_ran: bool,
    /// With the number of calls of each, commonest first.
    pub targets: SmallVec<[(CallTarget, u32); 2]>,
    /// There were too many targets, so only the dominant ones are listed.
    pub has_others: bool,
    /// How often it has run.
    pub calls: u32,
    /// The types that it has given.
    pub results: Types,
}

/// A helper with the feedback of one call site.
#[derive(Clone, Copy, Debug)]
pub struct PrivateCallee {
    /// The function, with its feedback.
    pub subject: Subject,
    /// The site keeps it busy enough to deserve code of its own.
    pub is_busy: bool,
}

/// What kind of function a known value is.
#[derive(Clone, Debug)]
pub enum Callee {
    /// A function with bytecode.
    Closure(Subject),
    /// A built-in that the optimizer knows.
    Intrinsic(Intrinsic),
    /// The result of `bind`.
    Bound {
        /// The function that is called.
        target: Known,
        /// Its receiver.
        this: Known,
        /// What goes before the call's own arguments.
        arguments: Vec<Known>,
    },
    /// Anything else.
    Other,
}

/// The object that `new` starts with, for as long as the constructor's `prototype` is this one.
#[derive(Clone, Copy, Debug)]
pub struct Instantiation {
    /// What the object inherits from.
    pub prototype: Known,
    /// Its first shape.
    pub shape: ShapeId,
    /// How many slots it has room for in itself.
    pub inline_slots: u8,
}

impl Snapshot<'_> {
    /// What a call site has recorded.
    pub fn call_profile(&mut self, subject: Subject, slot: CallSlot) -> CallProfile {
        const DOMINANT_SHARE: f32 = 0.15;
        let site = subject.context().site(slot);
        let has_others = site.is_megamorphic();
        let mut targets = SmallVec::<[_; 2]>::new();
        for (target, share) in site.shares().filter(|&(_, share)| !has_others || share >= DOMINANT_SHARE) {
            let callee = self.known(target.callee);
            let target = self.subject_in(callee).map_or(CallTarget::Exactly(callee), CallTarget::Family);
            targets.push((target, (site.calls as f32 * share) as u32));
        }
        targets.sort_by_key(|target| std::cmp::Reverse(target.1));
        targets.truncate(surmise_feedback::CallSite::MAX_TARGETS);
        CallProfile { never_ran: site.never_ran(), targets, has_others, calls: site.calls, results: site.results }
    }

    /// The context that a call has for the closures of one family, if it has one that has run.
    pub fn private_callee(&mut self, caller: Subject, pc: Pc, family: Subject) -> Option<PrivateCallee> {
        let (call, family) = (Position { context: caller.context(), pc }, family.context());
        let private = call.private_context(family).filter(|private| private.heat > 0)?;
        let is_busy = call.context.site(call.call_slot()?).calls >= family.splits_after / 2;
        Some(PrivateCallee { subject: self.subject(private), is_busy })
    }

    /// What kind of function it is.
    pub fn callee(&mut self, function: Known) -> Callee {
        let Some(function) = function.present() else { return Callee::Other };
        if let Some(closure) = Closure::of(function) {
            Callee::Closure(self.subject(closure.context))
        } else if let Some(bound) = function.as_instance::<Bound>() {
            let arguments = bound.arguments.as_slice().iter().map(|&argument| self.known(argument)).collect();
            Callee::Bound { target: self.known(bound.target.into()), this: self.known(bound.this), arguments }
        } else {
            let native = Native::of(function).filter(|native| native.realm == self.vm.realm);
            native.and_then(|native| native.builtin.intrinsic).map_or(Callee::Other, Callee::Intrinsic)
        }
    }

    /// What `new` starts with, if that can be relied on.
    pub fn instantiation(&mut self, constructor: Known) -> Option<Instantiation> {
        let constructor = Closure::object(Closure::of(constructor.present()?)?);
        let prototype = self
            .vm
            .lookup(constructor, self.vm.names.prototype)
            .and_then(|property| constructor.slot(property.slot).as_object())?;
        let shape = self.vm.root_shape(Kind::Object, Some(prototype), InlineSlots::Learned);
        self.vm.settle_inline_slots(shape);
        Some(Instantiation {
            prototype: self.known(prototype.into()),
            shape: self.pin_shape(shape),
            inline_slots: self.vm.shape(shape).inline_slots(),
        })
    }
}
