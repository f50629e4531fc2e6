//! The profile of one call.

use surmise_object::{Trace, Types, Value, Visitor};

/// One function, or all the closures of one family.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Target {
    /// The function, or the family once a second member has come.
    pub callee: Value,
    /// What closures that run the same code on the same feedback have in common. Any other function is its own.
    pub family: Value,
    pub calls: u32,
}

/// All zeroes is a site that never ran. Targets are weak.
#[derive(Debug)]
#[repr(C)]
pub struct CallSite {
    /// The function or family, while there is only one. The hole otherwise.
    sole: Value,
    targets: Option<Box<Targets>>,
    pub calls: u32,
    pub results: Types,
    megamorphic: bool,
}

#[derive(Debug, Default)]
struct Targets(Vec<Target>);

impl CallSite {
    pub const MAX_TARGETS: usize = 4;

    /// Counts a call. Returns `false` if it needs [`record`](Self::record).
    #[inline(always)]
    pub fn count(&mut self, callee: Value, family: Value) -> bool {
        self.calls = self.calls.wrapping_add(1);
        self.sole == callee || self.sole == family || self.megamorphic
    }

    /// Notes a target that [`count`](Self::count) did not expect. Returns whether the owner needs the write barrier.
    pub fn record(&mut self, callee: Value, family: Value) -> bool {
        let targets = &mut self.targets.get_or_insert_default().0;
        if let [only] = &mut targets[..] {
            only.calls = self.calls.wrapping_sub(1);
        }
        match targets.iter_mut().find(|target| target.family == family) {
            Some(target) => {
                target.calls = target.calls.saturating_add(1);
                if target.callee != callee {
                    target.callee = family;
                }
            }
            None => {
                targets.reserve_exact(1);
                targets.push(Target { callee, family, calls: 1 });
                self.megamorphic = targets.len() > CallSite::MAX_TARGETS;
                self.update_sole();
                return true;
            }
        }
        self.update_sole();
        false
    }

    fn update_sole(&mut self) {
        self.sole = match self.targets() {
            [only] => only.callee,
            _ => Value::HOLE,
        };
    }

    /// Notes a call of something that is no function.
    pub fn give_up(&mut self) {
        self.megamorphic = true;
        self.sole = Value::HOLE;
    }

    #[inline]
    pub fn never_ran(&self) -> bool {
        self.calls == 0 && self.targets.is_none() && !self.megamorphic
    }

    pub fn has_several_targets(&self) -> bool {
        self.megamorphic || self.targets().len() > 1
    }

    /// None if there were too many, or if they have all been collected.
    #[inline]
    pub fn targets(&self) -> &[Target] {
        self.targets.as_ref().filter(|_| !self.megamorphic).map_or(&[], |targets| &targets.0)
    }

    pub(crate) fn trace(&self, visitor: &mut Visitor) {
        self.targets().iter().for_each(|target| (target.callee, target.family).trace(visitor));
    }

    pub(crate) fn sweep(&mut self, visitor: &Visitor) {
        if let Some(targets) = self.targets.as_mut().filter(|_| !self.megamorphic) {
            targets.0.retain(|target| visitor.is_live(target.family));
            targets
                .0
                .iter_mut()
                .filter(|target| !visitor.is_live(target.callee))
                .for_each(|target| target.callee = target.family);
            self.update_sole();
        }
    }
}
