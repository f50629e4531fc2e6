//! Loads and stores, and what is remembered of memory between them.

use surmise_runtime::{Scalar, Types};

use super::Builder;
use super::facts::Range;
use crate::effects::{Class, Effects};
use crate::ir::*;
use crate::place::{Place, Region, Regions, Width};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Remembered {
    pub place: Place,
    base: NodeId,
    index: Option<NodeId>,
    value: NodeId,
}

/// Each branch copies the list, and each fact may keep a register busy.
const MAX_REMEMBERED: usize = 40;

impl Builder<'_, '_> {
    pub(super) fn apply(&mut self, effects: Effects) {
        if effects.class == Class::Observable {
            self.flow.checkpoint = None;
        }
        self.flow.unchecked |= effects.invalidates;
        if effects.writes != Regions::NONE
            && self.flow.memory.iter().any(|fact| effects.writes.contains(fact.place.region))
        {
            self.flow.memory.retain(|fact| !effects.writes.contains(fact.place.region));
        }
        // A collection may come, and an address does not keep its owner alive.
        if effects.site.is_some() && self.flow.memory.iter().any(|fact| fact.place.width == Width::Address) {
            self.flow.memory.retain(|fact| fact.place.width != Width::Address);
        }
        if let Some(open) = self.loops.last_mut() {
            open.writes = open.writes.with(effects.writes);
            open.invalidates |= effects.invalidates;
        }
        // Keeping a value across a call costs a spill, which is no better than loading it again.
        if effects.writes == Regions::ALL && !self.flow.memory.is_empty() {
            self.flow.memory = Default::default();
        }
    }

    /// The cells from which remembered addresses were loaded, except those that are pinned.
    pub(super) fn owners_of_addresses(&self) -> Vec<NodeId> {
        let facts = self.flow.memory.iter().filter(|fact| fact.place.width == Width::Address);
        let is_unpinned = |&base: &NodeId| self.repr(base) == Repr::Tagged && self.known(base).is_none();
        let mut owners: Vec<NodeId> = facts.map(|fact| fact.base).filter(is_unpinned).collect();
        owners.sort_unstable();
        owners.dedup();
        owners
    }

    pub(super) fn remember(&mut self, place: Place, base: NodeId, index: Option<NodeId>, value: NodeId) {
        if self.flow.memory.len() >= MAX_REMEMBERED {
            self.flow.memory.remove(0);
        }
        let value = self.resolve(value);
        if self.op(value) != Op::Virtual {
            self.flow.memory.push(Remembered { place, base, index, value });
        }
    }

    /// Whether a place is known to hold the value.
    pub(super) fn remembers(&self, place: Place, base: NodeId, value: NodeId) -> bool {
        self.flow.memory.contains(&Remembered { place, base: self.resolve(base), index: None, value })
    }

    /// The int32 that a place is known to hold.
    pub(super) fn peek(&mut self, place: Place, base: NodeId) -> Option<i32> {
        let base = self.resolve(base);
        let remembered =
            self.flow.memory.iter().rev().find(|fact| (fact.base, fact.place, fact.index) == (base, place, None));
        remembered
            .map(|fact| fact.value)
            .or_else(|| self.virtual_load(base, place))
            .and_then(|value| self.known_int(value))
    }

    /// Folds a small constant index into the place.
    fn simplify(&self, place: Place, index: Option<NodeId>) -> (Place, Option<NodeId>) {
        match index.and_then(|index| self.known_int(index)).filter(|index| (0..1 << 24).contains(index)) {
            Some(index) => (place.at(index), None),
            None => (place, index),
        }
    }

    pub(super) fn load(&mut self, place: Place, base: NodeId) -> NodeId {
        self.load_at(place, base, None)
    }

    /// An index must be known not to be negative.
    pub(super) fn load_at(&mut self, place: Place, base: NodeId, index: Option<NodeId>) -> NodeId {
        let (place, index) = self.simplify(place, index);
        if let Some(value) = index.is_none().then(|| self.virtual_load(base, place)).flatten() {
            return value;
        }
        let base = self.materialize(base);
        if let Some(fact) =
            self.flow.memory.iter().rev().find(|fact| (fact.base, fact.place, fact.index) == (base, place, index))
        {
            return fact.value;
        }
        let value = self.emit(
            Op::Load(place),
            place.width.repr(),
            &[base, index.unwrap_or(base)][..1 + usize::from(index.is_some())],
        );
        if let Width::Scalar(scalar) = place.width {
            self.learn_range(value, Range::of_scalar(scalar));
        }
        self.remember(place, base, index, value);
        value
    }

    /// A store that needs no barrier, or that goes into `owner` itself.
    pub(super) fn store(&mut self, place: Place, owner: NodeId, value: NodeId, barrier: Barrier) {
        self.store_at(place, owner, owner, None, value, barrier);
    }

    /// `base` is `owner` or its storage. The value must have the place's representation.
    pub(super) fn store_at(
        &mut self,
        place: Place,
        owner: NodeId,
        base: NodeId,
        index: Option<NodeId>,
        value: NodeId,
        barrier: Barrier,
    ) {
        debug_assert!(place.region != Region::FIXED);
        let (place, index) = self.simplify(place, index);
        if index.is_none() && self.virtual_store(base, place, value).is_some() {
            return;
        }
        let holds_cell = self.known(value).is_none_or(|known| known.as_immediate().is_none() && known.bits() != 0)
            && self.types(value).intersects(Types::CELL);
        let op = Op::Store(place, if holds_cell || barrier == Barrier::Always { barrier } else { Barrier::None });
        self.emit(op, Repr::Nothing, &[owner, base, value, index.unwrap_or(base)][..3 + usize::from(index.is_some())]);
        // A narrow store changes the value.
        if !matches!(place.width, Width::Scalar(scalar) if !matches!(scalar, Scalar::Int32 | Scalar::Float64))
            || place == Place::INDEXING
        {
            self.remember(place, self.resolve(base), index, value);
        }
    }
}
