//! Sites that have met too many shapes to test for each.

use surmise_bytecode::{Comparison, Instr};
use surmise_feedback::SlotTable;
use surmise_runtime::helpers::Helper;
use surmise_runtime::{Slot, Types, Value};
use surmise_snapshot::Known;

use super::Builder;
use super::flow::Edge;
use crate::ir::*;
use crate::place::Place;

impl Builder<'_, '_> {
    /// Goes on where the name's slot table knows the object's shape. Gives the place and its base, and the edges
    /// where it does not.
    fn find_slot(&mut self, object: NodeId, name: Known, table: usize) -> (Place, NodeId, Vec<Edge>) {
        let is_cell = self.has_type(object, Types::CELL);
        if self.may_guess() {
            self.guard(is_cell, surmise_deopt::DeoptReason::NotObject);
        }
        let immediate = self.split(is_cell);
        let shape = self.load(Place::SHAPE, object);
        let entry = self.emit(Op::FindSlot(table), Repr::Int, &[shape]);
        let is_known = self.compare_with(Comparison::NotEqual, entry, 0);
        let unknown = self.split(is_known);
        let place = Place { offset: -(SlotTable::BIAS as i32), ..Place::field(Slot::inline(0), name) };
        (place, self.emit(Op::SlotAddress, Repr::Word, &[object, entry]), vec![immediate, unknown])
    }

    /// Enters the rare path of [`find_slot`](Self::find_slot), and calls the helper that fills the table.
    fn miss(&mut self, edges: Vec<Edge>, helper: Helper, object: NodeId, name: Known, table: usize) -> NodeId {
        self.merge(edges);
        self.mark_cold();
        let arguments = [object, self.constant(name), self.word_constant(table as u64)];
        self.helper(helper, &arguments)
    }

    pub(super) fn load_by_table(&mut self, object: NodeId, name: Known) -> Option<NodeId> {
        let (table, object) = (self.snapshot.slot_table(name, false)?, self.represent(object, Repr::Tagged));
        let (place, base, missed) = self.find_slot(object, name, table);
        let found = self.load(place, base);
        let found = self.leave_with(found);
        let slow = self.miss(missed, Helper::LoadMissed, object, name, table);
        let edges = vec![found, self.leave_with(slow)];
        Some(self.merge_values(edges))
    }

    pub(super) fn store_by_table(&mut self, instr: &Instr, object: NodeId, name: Known, value: NodeId) -> Option<()> {
        let table = self.snapshot.slot_table(name, true)?;
        let [object, value] = [object, value].map(|operand| self.represent(operand, Repr::Tagged));
        let (place, base, missed) = self.find_slot(object, name, table);
        self.store_at(place, object, base, None, value, Barrier::Slot);
        let stored = self.leave();
        self.miss(missed, Helper::StoreMissed, object, name, table);
        self.generic(instr, false);
        let edges = vec![stored, self.leave()];
        self.merge(edges);
        Some(())
    }

    /// A load through the site's live cache. In a loop, the shared cache is first probed in line.
    pub(super) fn cached_load(
        &mut self,
        helper: Helper,
        object: NodeId,
        key: NodeId,
        site: usize,
        probes: bool,
    ) -> NodeId {
        let (object, key, site) = (self.tagged(object), self.tagged(key), self.word_constant(site as u64));
        if !probes || self.loops.is_empty() {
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
