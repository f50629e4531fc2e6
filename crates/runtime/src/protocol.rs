//! Knowing without a lookup that the standard properties behind an operation are still the original ones.

use crate::*;

/// A group of standard properties that an operation would read, and that scripts seldom touch.
#[derive(Clone, Copy)]
pub enum Protocol {
    /// Iterating over a plain array gives its elements.
    ArrayIteration,
    /// Methods of a plain array make plain arrays.
    ArraySpecies,
    /// The methods and accessors that matching consults.
    RegExp,
}

/// What a realm has found out about each [`Protocol`] that it has needed.
pub(crate) type Protocols = [Option<Assumptions>; 3];

/// Finds a protocol's properties with [`Vm::watch_property`], and says whether they are as they should be.
pub type ProtocolCheck = fn(&mut Vm, &Assumptions) -> bool;

impl Vm {
    /// `check` runs once in each realm. Once a property has changed, the answer stays `false`.
    #[inline(always)]
    pub fn is_intact(&mut self, protocol: Protocol, check: ProtocolCheck) -> bool {
        match &self.realm.protocols[protocol as usize] {
            Some(assumptions) => !assumptions.are_broken(),
            None => self.watch_protocol(protocol, check),
        }
    }

    #[cold]
    fn watch_protocol(&mut self, protocol: Protocol, check: ProtocolCheck) -> bool {
        let assumptions = Assumptions::default();
        if !check(self, &assumptions) {
            assumptions.invalidate();
        }
        !self.realm.edit_untraced().protocols[protocol as usize].insert(assumptions).are_broken()
    }

    /// A standard object's property, unless it has been overwritten. Any change to it will break `assumptions`.
    pub fn watch_property(&mut self, holder: Standard, key: Key, assumptions: &Assumptions) -> Option<OwnProperty> {
        let holder = self.standard(holder);
        let property = self.own_slot(holder, key)?;
        let field = self.shape_of(holder).field(property);
        field.overwriting.watch(assumptions);
        field.removal.watch(assumptions);
        field.is_constant().then(|| OwnProperty::data(holder.slot(property.slot), property.attributes))
    }

    /// Watches a property that ought to hold a standard object.
    pub fn watch_link(&mut self, holder: Standard, key: Key, target: Standard, assumptions: &Assumptions) -> bool {
        self.watch_property(holder, key, assumptions).is_some_and(|found| found.slot == self.standard(target).into())
    }
}
