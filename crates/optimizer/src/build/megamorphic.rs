//! Sites that have met too many shapes to test for each.

use surmise_bytecode::{Comparison, Instr};
use surmise_deopt::DeoptReason;
use surmise_feedback::SlotTable;
use surmise_runtime::helpers::Helper;
use surmise_runtime::{Slot, Types, Value};
use surmise_snapshot::Known;

use super::Builder;
use crate::ir::*;
use crate::place::Place;

impl Builder<'_, '_> {
    /// Guards that the value is a cell, and gives it with its shape's entry in the table.
    fn find_slot(&mut self, object: NodeId, table: usize) -> (NodeId, NodeId) {
        self.doubt();
        self.expect_types(object, Types::CELL, DeoptReason::NotObject);
        let object = self.represent(object, Repr::Tagged);
        let shape = self.load(Place::SHAPE, object);
        (object, self.emit(Op::FindSlot(table), Repr::Int, &[shape]))
    }

    fn slot_place(&mut self, object: NodeId, entry: NodeId, name: Known) -> (Place, NodeId) {
        let place = Place { offset: -(SlotTable::BIAS as i32), ..Place::field(Slot::inline(0), name) };
        (place, self.emit(Op::SlotAddress, Repr::Word, &[object, entry]))
    }

    /// Bets that no getter or proxy comes, so that the load leaves alone all that is known of memory.
    pub(super) fn load_by_table(&mut self, object: NodeId, name: Known) -> Option<NodeId> {
        let table = self.may_guess().then(|| self.snapshot.slot_table(name, false))??;
        let (object, entry) = self.find_slot(object, table);
        let is_known = self.compare_with(Comparison::NotEqual, entry, 0);
        let found = |builder: &mut Self| {
            let (place, base) = builder.slot_place(object, entry, name);
            builder.load(place, base)
        };
        Some(self.choose(is_known, found, |builder| {
            builder.mark_cold();
            let arguments = [object, builder.constant(name), builder.word_constant(table as u64)];
            let value = builder.helper(Helper::LoadMissed, &arguments);
            let needs_more = builder.is_value(value, Value::HOLE);
            builder.guard_not(needs_more, DeoptReason::WrongType);
            value
        }))
    }

    /// Bets that every object has the property already.
    pub(super) fn store_by_table(&mut self, object: NodeId, name: Known, value: NodeId) -> Option<()> {
        let table = self.may_guess().then(|| self.snapshot.slot_table(name, true))??;
        let (object, entry) = self.find_slot(object, table);
        let is_known = self.compare_with(Comparison::NotEqual, entry, 0);
        let entry = self.choose(
            is_known,
            |_| entry,
            |builder| {
                builder.mark_cold();
                let arguments = [object, builder.constant(name), builder.word_constant(table as u64)];
                builder.helper(Helper::StoreMissed, &arguments);
                let shape = builder.load(Place::SHAPE, object);
                let entry = builder.emit(Op::FindSlot(table), Repr::Int, &[shape]);
                let is_known = builder.compare_with(Comparison::NotEqual, entry, 0);
                builder.guard(is_known, DeoptReason::WrongType);
                entry
            },
        );
        let ((place, base), value) = (self.slot_place(object, entry, name), self.tagged(value));
        self.store_at(place, object, base, None, value, Barrier::Slot);
        Some(())
    }

    /// A probe is some twenty instructions, which a large function only gets in its loops.
    fn affords_probe(&self) -> bool {
        const SMALL_GRAPH: usize = 200;
        !self.loops.is_empty() || self.graph.nodes.len() <= SMALL_GRAPH
    }

    /// The narrowest field representation that admits the value, as an int32.
    fn representation_of(&mut self, value: NodeId, candidates: &[Types]) -> NodeId {
        let Some((&types, others)) = candidates.split_first() else {
            return self.int_constant(Types::ANY.bits().into());
        };
        let test = self.has_type(value, types);
        self.choose(
            test,
            |builder| builder.int_constant(types.bits().into()),
            |builder| builder.representation_of(value, others),
        )
    }

    /// Stores a name through the shared cache, and leaves only its misses to the instruction's slow path.
    pub(super) fn cached_store(&mut self, instr: &Instr, object: NodeId, key: NodeId, value: NodeId) {
        self.doubt();
        let [object, key, value] = [object, key, value].map(|operand| self.represent(operand, Repr::Tagged));
        let mut done = Vec::new();
        if self.affords_probe() {
            let stored = self.representation_of(value, &[Types::INT, Types::NUMBER, Types::OBJECT, Types::STRING]);
            let (slot, nowhere) =
                (self.emit(Op::ProbeStore, Repr::Word, &[object, key, stored]), self.word_constant(0));
            let missed = self.emit(Op::Same, Repr::Bool, &[slot, nowhere]);
            let found = self.not(missed);
            let other = self.split(found);
            self.store_at(Place::ANY_FIELD, object, slot, None, value, Barrier::Slot);
            done.push(self.leave());
            self.enter(other);
        }
        let stored = self.helper(Helper::StoreCached, &[object, key, value]);
        let missed = self.is_value(stored, Value::FALSE);
        done.push(self.split(missed));
        self.generic(instr, false);
        done.push(self.leave());
        self.merge(done);
    }

    /// A load through the site's live cache. If it `probes`, the shared cache is first looked at in line.
    pub(super) fn cached_load(
        &mut self,
        helper: Helper,
        object: NodeId,
        key: NodeId,
        site: usize,
        probes: bool,
    ) -> NodeId {
        self.doubt();
        let (object, key, site) = (self.tagged(object), self.tagged(key), self.word_constant(site as u64));
        if !probes || !self.affords_probe() {
            return self.helper(helper, &[object, key, site]);
        }
        let found = self.emit(Op::ProbeCache, Repr::Tagged, &[object, key]);
        let missed = self.is_value(found, Value::HOLE);
        let hit = self.split_rare(missed);
        let slow = self.helper(helper, &[object, key, site]);
        let slow = self.leave_with(slow);
        self.enter(hit);
        let hit = self.leave_with(found);
        self.merge_values(vec![hit, slow])
    }
}
