//! The profile of one call.

use surmise_object::{Trace, Types, Value, Visitor};

/// One function, or all the closures of one family.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Target {
    /// The function, or the family once a second member has come.
    pub callee: Value,
    /// What closures that run the same code on the same feedback have in common. Any other function is its own.
    pub family: Value,
    /// An estimate, at a megamorphic site.
    pub calls: u32,
    /// Where the family records its feedback when it is called from here.
    pub feedback: Privacy,
}

/// Whether a call site keeps a callee's feedback apart from that of its other callers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Privacy {
    /// It has not been tried.
    Shared,
    /// In this cell, which the site keeps alive.
    Private(Value),
    /// It was tried, and showed nothing new.
    Declined,
}

impl Target {
    /// The cell of [`Privacy::Private`].
    pub fn private(&self) -> Option<Value> {
        match self.feedback {
            Privacy::Private(cell) => Some(cell),
            Privacy::Shared | Privacy::Declined => None,
        }
    }
}

/// All zeroes is a site that never ran. Targets are weak.
#[derive(Debug)]
#[repr(C)]
pub struct CallSite {
    /// The function or family, while there is only one and it needs no attention. The hole otherwise.
    sole: Value,
    targets: Option<Box<Targets>>,
    /// How often the site has run in the interpreter.
    pub calls: u32,
    /// The types of its first results.
    pub results: Types,
    megamorphic: bool,
}

#[derive(Debug, Default)]
struct Targets {
    list: Vec<Target>,
    /// The calls that went to targets which are no longer listed.
    others: u32,
}

impl CallSite {
    /// With more targets than this a site is megamorphic, and only samples its calls.
    pub const MAX_TARGETS: usize = 4;
    /// How many targets a megamorphic site keeps count of.
    const MAX_TRACKED: usize = 8;
    const SAMPLE_INTERVAL: u32 = 16;

    /// Counts a call. Returns `false` if it needs [`record`](Self::record).
    #[inline(always)]
    pub fn count(&mut self, callee: Value, family: Value) -> bool {
        self.calls = self.calls.wrapping_add(1);
        self.sole == callee || self.sole == family || (self.megamorphic && !self.is_sample())
    }

    /// Multiples of the golden ratio fall in step with no cycle of targets.
    #[inline(always)]
    fn is_sample(&self) -> bool {
        self.calls.wrapping_mul(0x9E37_79B9) <= u32::MAX / CallSite::SAMPLE_INTERVAL
    }

    /// Notes a target that [`count`](Self::count) did not expect. Returns whether the owner needs the write barrier.
    pub fn record(&mut self, callee: Value, family: Value) -> bool {
        let Targets { list, others } = &mut **self.targets.get_or_insert_default();
        let weight = if self.megamorphic { CallSite::SAMPLE_INTERVAL } else { 1 };
        if let [only] = &mut list[..]
            && !self.megamorphic
        {
            only.calls = self.calls.wrapping_sub(1);
        }
        let (fresh, is_full) =
            (Target { callee, family, calls: weight, feedback: Privacy::Shared }, list.len() == CallSite::MAX_TRACKED);
        let known = list.iter_mut().find(|target| target.family == family);
        let is_new = known.is_none();
        if let Some(target) = known {
            target.calls = target.calls.saturating_add(weight);
            if target.callee != callee {
                target.callee = family;
            }
        } else if let Some(rarest) = list.iter_mut().min_by_key(|target| target.calls).filter(|_| is_full) {
            *others = others.saturating_add(std::mem::replace(rarest, fresh).calls);
        } else {
            list.reserve_exact(1);
            list.push(fresh);
            self.megamorphic |= list.len() > CallSite::MAX_TARGETS;
        }
        self.update_sole();
        is_new
    }

    fn update_sole(&mut self) {
        self.sole = match self.targets() {
            [only] if only.private().is_none() => only.callee,
            _ => Value::HOLE,
        };
    }

    /// Makes the site megamorphic, as a call of something that is no function must.
    pub fn give_up(&mut self) {
        self.megamorphic = true;
        self.sole = Value::HOLE;
    }

    /// Starts the list of targets again.
    pub(crate) fn forget_targets(&mut self) {
        (self.sole, self.targets, self.megamorphic) = (Value::HOLE, None, false);
    }

    /// Whether there has been no call.
    #[inline]
    pub fn never_ran(&self) -> bool {
        self.calls == 0 && self.targets.is_none() && !self.megamorphic
    }

    /// Whether there have been more than [`MAX_TARGETS`](Self::MAX_TARGETS) targets.
    pub fn is_megamorphic(&self) -> bool {
        self.megamorphic
    }

    /// Whether there is one target, and it has no private cell.
    #[inline]
    pub fn has_plain_target(&self) -> bool {
        !self.sole.is_hole()
    }

    /// Whether there has been more than one family.
    pub fn has_several_targets(&self) -> bool {
        self.megamorphic || self.targets().len() > 1
    }

    /// All that the site has called. None if there were too many, or if they have all been collected.
    #[inline]
    pub fn targets(&self) -> &[Target] {
        if self.megamorphic { &[] } else { self.tracked() }
    }

    #[inline]
    fn tracked(&self) -> &[Target] {
        self.targets.as_ref().map_or(&[], |targets| &targets.list)
    }

    /// The targets with their shares of the calls. At a megamorphic site these are the commonest, and others have the rest.
    pub fn shares(&self) -> impl Iterator<Item = (&Target, f32)> {
        let others = self.targets.as_ref().map_or(0, |targets| targets.others);
        let total = self.tracked().iter().map(|target| target.calls as f32).sum::<f32>() + others as f32;
        self.tracked().iter().map(move |target| (target, target.calls.max(1) as f32 / total.max(1.0)))
    }

    /// The target of this family, unless the site is megamorphic.
    #[inline]
    pub fn target(&self, family: Value) -> Option<&Target> {
        self.targets().iter().find(|target| target.family == family)
    }

    /// Decides where a target's feedback goes. The owner needs the write barrier for a private cell.
    pub fn set_privacy(&mut self, family: Value, feedback: Privacy) {
        let list = self.targets.iter_mut().flat_map(|targets| &mut targets.list);
        list.filter(|target| target.family == family).for_each(|target| target.feedback = feedback);
        self.update_sole();
    }

    /// Only a full collection lets go of targets.
    pub(crate) fn trace(&self, visitor: &mut Visitor) {
        for target in self.tracked() {
            target.private().trace(visitor);
            if !visitor.is_full() {
                (target.callee, target.family).trace(visitor);
            }
        }
    }

    pub(crate) fn sweep(&mut self, visitor: &Visitor) {
        if let Some(targets) = &mut self.targets {
            targets.list.retain(|target| visitor.is_live(target.family));
            let dead = targets.list.iter_mut().filter(|target| !visitor.is_live(target.callee));
            dead.for_each(|target| target.callee = target.family);
            self.update_sole();
        }
    }
}
