//! Moving one function between the tiers, for tests of a program's speed. The machine must be observed.

use surmise_events::ContextId;

use super::Observer;
use crate::*;

type Cell = Gc<Boxed<Context>>;

impl Observer {
    fn living(&self) -> impl Iterator<Item = Cell> {
        self.contexts.ids().filter_map(|id| self.contexts[id].alive())
    }

    /// Each function with valid code, paired with each function that runs in that code.
    pub(super) fn compilations(&self, vm: &Vm) -> impl Iterator<Item = (Cell, Cell)> {
        let parts = |owner| vm.tiering.iter().flat_map(move |tiering| tiering.compiled_with(owner));
        self.living().flat_map(move |owner| parts(owner).map(move |part| (owner, part)))
    }

    /// The contexts on which a closure runs.
    pub(super) fn contexts_of(&self, closure: Gc<Closure>) -> Vec<ContextId> {
        self.living()
            .filter(|&context| context.family.unwrap_or(context) == closure.context)
            .map(|context| context.id)
            .collect()
    }
}

impl Vm {
    /// The functions in whose valid code the closure runs.
    fn hosts_of(&mut self, closure: Gc<Closure>) -> Vec<Cell> {
        let find = |observer: &mut Observer, vm: &mut Vm| {
            let own = observer.contexts_of(closure);
            observer.compilations(vm).filter(|(_, part)| own.contains(&part.id)).map(|(owner, _)| owner).collect()
        };
        self.with_observer(find).unwrap_or_default()
    }

    /// Whether there is valid machine code for the closure, be it inlined in another function.
    pub fn is_optimized(&mut self, closure: Gc<Closure>) -> bool {
        !self.hosts_of(closure).is_empty()
    }

    /// Compiles the closure with the feedback that it has, if it has run and there is an optimizer.
    pub fn optimize_now(&mut self, closure: Gc<Closure>) {
        if let Some(tiering) = self.tiering.clone().filter(|_| closure.context.has_run()) {
            self.in_realm(closure.context.realm, |vm| tiering.optimize_now(vm, closure));
        }
    }

    /// Discards all the code in which the closure runs.
    pub fn deoptimize_now(&mut self, closure: Gc<Closure>) {
        let Some(tiering) = self.tiering.clone() else { return };
        tiering.deoptimize_now(self, closure.context);
        self.hosts_of(closure).into_iter().for_each(|host| tiering.deoptimize_now(self, host));
    }
}
