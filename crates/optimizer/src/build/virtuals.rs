//! Escape analysis. A new cell stays virtual, its words mere nodes, until something needs its address. It is then
//! allocated on that path only, with all its words at once.

use std::rc::Rc;

use surmise_deopt::RemovedObject;
use surmise_runtime::{Kind, ShapeId, Types, layout};
use surmise_snapshot::Known;

use super::flow::{Edge, Flow};
use super::{Builder, Path};
use crate::ir::*;
use crate::place::{Place, Width};

#[derive(Clone, PartialEq)]
pub(super) struct Cell {
    pub contents: RemovedObject<NodeId>,
    pub origin: Path,
    /// The words that have been written or are worth knowing once the cell exists.
    pub places: Vec<Place>,
}

#[derive(Clone, PartialEq)]
pub(super) enum Object {
    Virtual(Rc<Cell>),
    Escaped(NodeId),
}

impl Object {
    pub fn escaped(&self) -> Option<NodeId> {
        match self {
            Object::Escaped(cell) => Some(*cell),
            Object::Virtual(_) => None,
        }
    }

    pub fn words(&self) -> &[NodeId] {
        match self {
            Object::Virtual(cell) => &cell.contents.words,
            Object::Escaped(_) => &[],
        }
    }
}

impl Flow {
    fn position(&self, id: NodeId) -> Option<usize> {
        self.objects.binary_search_by_key(&id, |object| object.0).ok()
    }

    pub(super) fn object(&self, id: NodeId) -> Option<&Object> {
        self.position(id).map(|position| &self.objects[position].1)
    }
}

/// With more virtual cells than this, the oldest is allocated, so that frame states stay small.
const MAX_VIRTUAL: usize = 24;

impl Builder<'_, '_> {
    /// `words` must be boxed values or raw words. `repr` tells a value from an internal pointer.
    pub(super) fn new_virtual(&mut self, repr: Repr, contents: RemovedObject<NodeId>, places: &[Place]) -> NodeId {
        let mut virtuals = self.flow.objects.iter().filter(|object| object.1.escaped().is_none());
        if let Some(&(oldest, _)) = virtuals.next().filter(|_| virtuals.count() >= MAX_VIRTUAL) {
            self.materialize(oldest);
        }
        let id = self.add_node(Op::Virtual, repr, &[]);
        if repr == Repr::Tagged {
            self.define_types(id, Types::OBJECT);
        }
        let origin = self.path().then(contents.header >> 32);
        self.graph.marks.note_virtual(origin.0);
        self.flow.objects.push((id, Object::Virtual(Rc::new(Cell { contents, origin, places: places.into() }))));
        id
    }

    /// The real cell, if a virtual one has been allocated.
    pub(super) fn resolve(&self, id: NodeId) -> NodeId {
        if self.op(id) == Op::Virtual { self.flow.object(id).and_then(Object::escaped).unwrap_or(id) } else { id }
    }

    pub(super) fn virtual_cell(&self, id: NodeId) -> Option<&Rc<Cell>> {
        match self.flow.object(id).filter(|_| self.op(id) == Op::Virtual)? {
            Object::Virtual(cell) => Some(cell),
            Object::Escaped(_) => None,
        }
    }

    pub(super) fn materialize(&mut self, id: NodeId) -> NodeId {
        if self.virtual_cell(id).is_none() {
            return self.resolve(id);
        }
        // The collector sees what storage holds only through its owner.
        let owner =
            self.flow.objects.iter().find(|object| self.repr(id) == Repr::Word && object.1.words().contains(&id));
        if let Some(&(owner, _)) = owner {
            self.materialize(owner);
            return self.resolve(id);
        }
        let mut cycles = Vec::new();
        let cell = self.allocate(id, &mut Vec::new(), &mut cycles);
        for (owner, place, target) in cycles {
            let (owner, target) = (self.resolve(owner), self.resolve(target));
            // Both are fresh, so the store needs no barrier, and nobody could see it.
            let store = self.add_node(Op::Store(place, Barrier::None), Repr::Nothing, &[owner, owner, target]);
            if !self.flow.dead {
                self.graph.blocks[self.block.index()].body.push(store);
            }
        }
        cell
    }

    fn allocate(
        &mut self,
        id: NodeId,
        in_progress: &mut Vec<NodeId>,
        cycles: &mut Vec<(NodeId, Place, NodeId)>,
    ) -> NodeId {
        let Some(cell) = self.virtual_cell(id).cloned() else { return self.resolve(id) };
        let RemovedObject { header, bias, ref words } = cell.contents;
        let is_rare = self.flow.dead || self.graph[self.block].cold;
        self.graph.marks.note_allocation(cell.origin.0, is_rare);
        let open_cycles = cycles.len();
        in_progress.push(id);
        let mut inputs = Vec::with_capacity(words.len());
        for (index, &word) in words.iter().enumerate() {
            inputs.push(if in_progress.contains(&word) {
                cycles.push((
                    id,
                    Place { offset: (index as i32 + 1) * 8 - i32::from(bias), ..Place::fixed(0, Width::Tagged) },
                    word,
                ));
                self.constant(Known::HOLE)
            } else {
                self.allocate(word, in_progress, cycles)
            });
        }
        in_progress.pop();
        let real = self.emit(Op::New { header, bias }, self.repr(id), &inputs);
        self.define_types(real, self.types(id));
        if cell.places.contains(&Place::SHAPE) {
            self.learn_shape(real, ShapeId(header as u32));
        }
        if cycles.len() == open_cycles {
            for &place in &cell.places {
                self.virtual_load(id, place).inspect(|&value| self.remember(place, real, None, value));
            }
        }
        let position = self.flow.position(id).expect("it was virtual");
        self.flow.objects[position].1 = Object::Escaped(real);
        real
    }

    /// The word that holds a place, where 0 is the header, and the place's offset in that word.
    fn locate(cell: &Cell, place: Place) -> Option<(usize, u32)> {
        let offset = usize::try_from(place.offset + i32::from(cell.contents.bias)).ok()?;
        (offset / 8 <= cell.contents.words.len()).then_some((offset / 8, offset as u32 % 8 * 8))
    }

    pub(super) fn virtual_load(&mut self, id: NodeId, place: Place) -> Option<NodeId> {
        let cell = self.virtual_cell(id)?;
        let (index, shift) = Self::locate(cell, place)?;
        let word = index.checked_sub(1).map(|index| cell.contents.words[index]);
        if place.width.bytes() == 8 {
            return word.filter(|&word| self.repr(word) == place.width.repr()).map(|word| self.resolve(word));
        }
        let bits = match word.map(|word| (word, self.op(word))) {
            None => cell.contents.header,
            Some((_, Op::WordConstant(bits))) => bits,
            Some((word, Op::IntToWord)) if shift == 0 => return Some(self.input(word, 0)),
            Some(_) => return None,
        };
        Some(self.int_constant((bits >> shift & (u64::MAX >> (64 - 8 * place.width.bytes()))) as i32))
    }

    pub(super) fn virtual_store(&mut self, id: NodeId, place: Place, value: NodeId) -> Option<()> {
        let (index, shift) = Self::locate(self.virtual_cell(id)?, place)?;
        let mut cell = Cell::clone(self.virtual_cell(id)?);
        match index.checked_sub(1) {
            Some(index) => cell.contents.words[index] = if place.width.bytes() == 8 { value } else { self.word(value) },
            None => {
                let mask = (u64::MAX >> (64 - 8 * place.width.bytes())) << shift;
                cell.contents.header = cell.contents.header & !mask | u64::from(self.known_int(value)? as u32) << shift;
            }
        }
        if !cell.places.contains(&place) {
            cell.places.push(place);
        }
        let position = self.flow.position(id)?;
        self.flow.objects[position].1 = Object::Virtual(Rc::new(cell));
        Some(())
    }

    /// Drops the objects that neither the flow's registers nor the frames up to `depth` can reach.
    pub(super) fn forget_unreachable(&self, flow: &mut Flow, depth: usize) {
        if flow.objects.is_empty() {
            return;
        }
        let mut pending = self.roots(flow, depth);
        let mut reached = vec![false; flow.objects.len()];
        while let Some(id) = pending.pop() {
            if let Some(position) =
                flow.position(id).filter(|&position| !std::mem::replace(&mut reached[position], true))
            {
                pending.extend(flow.objects[position].1.words());
            }
        }
        let mut reached = reached.into_iter();
        flow.objects.retain(|_| reached.next() == Some(true));
    }

    fn roots(&self, flow: &Flow, depth: usize) -> Vec<NodeId> {
        let mut roots: Vec<NodeId> = flow.registers.iter().copied().chain(flow.value).collect();
        for frame in &self.frames[..=depth] {
            roots.extend(frame.arguments.into_iter().flatten().chain([frame.new_target]));
            if !frame.parked.is_empty() {
                roots.extend(frame.info.liveness.before(frame.pc).iter().map(|reg| frame.parked[reg.index()]));
            }
        }
        roots
    }

    /// A virtual plain object that only one register or word holds, so that another like it can take its place.
    pub(super) fn sole_plain_object(&self, id: NodeId) -> Option<Rc<Cell>> {
        let cell = self
            .virtual_cell(id)
            .filter(|cell| (cell.contents.header >> (8 * layout::KIND)) as u8 == Kind::Object as u8)?;
        let words = self.flow.objects.iter().flat_map(|object| object.1.words());
        let roots = self.roots(&self.flow, self.frames.len() - 1);
        (roots.iter().chain(words).filter(|&&value| value == id).count() == 1).then(|| cell.clone())
    }

    pub(super) fn set_word(&mut self, id: NodeId, word: usize, value: NodeId) {
        if let Some(Object::Virtual(cell)) = self.flow.position(id).map(|position| &mut self.flow.objects[position].1) {
            Rc::make_mut(cell).contents.words[word] = value;
        }
    }

    /// Allocates cells until the edges agree on which are virtual and on their headers, and no virtual one would be
    /// a phi's operand. All edges then list the same objects.
    pub(super) fn reconcile_objects(&mut self, edges: &mut [Edge]) {
        if edges.iter().all(|edge| edge.flow.objects.is_empty()) {
            return;
        }
        for index in Self::differing_registers(edges) {
            self.unify(edges, |flow| &mut flow.registers[index]);
        }
        if edges[0].flow.value.is_some() {
            self.unify(edges, |flow| flow.value.as_mut().expect("each edge brings one"));
        }
        let shared: Vec<NodeId> = edges[0]
            .flow
            .objects
            .iter()
            .map(|object| object.0)
            .filter(|&id| edges.iter().all(|edge| edge.flow.object(id).is_some()))
            .collect();
        if edges[0].flow.value.is_some() {
            self.escape_if_different(edges, |flow| flow.value.expect("each edge brings one"));
        }
        for index in Self::differing_registers(edges) {
            self.escape_if_different(edges, |flow| flow.registers[index]);
        }
        let escaped = |edges: &[Edge]| {
            edges.iter().flat_map(|edge| &edge.flow.objects).filter(|object| object.1.escaped().is_some()).count()
        };
        loop {
            let before = escaped(edges);
            for &id in &shared {
                let header = |edge: &Edge| match edge.flow.object(id) {
                    Some(Object::Virtual(cell)) => Some(cell.contents.header),
                    _ => None,
                };
                if edges.iter().any(|edge| header(edge) != header(&edges[0])) {
                    edges.iter_mut().for_each(|edge| _ = self.within(edge, |builder| builder.materialize(id)));
                }
                let mut word = 0;
                while edges.iter().all(|edge| edge.flow.object(id).is_some_and(|object| word < object.words().len())) {
                    self.escape_if_different(edges, |flow| {
                        flow.object(id).and_then(|object| object.words().get(word)).copied().unwrap_or(id)
                    });
                    word += 1;
                }
            }
            if escaped(edges) == before {
                break;
            }
        }
        // Objects from only some of the paths are reached, if at all, through values that differ.
        for edge in edges {
            let objects = std::mem::take(&mut edge.flow.objects);
            let real = |id: NodeId| {
                objects
                    .iter()
                    .find(|object| object.0 == id && !shared.contains(&id))
                    .and_then(|object| object.1.escaped())
                    .unwrap_or(id)
            };
            edge.flow.value = edge.flow.value.map(real);
            if objects.len() > shared.len() {
                edge.flow.registers.iter_mut().for_each(|register| *register = real(*register));
            }
            for (id, mut object) in objects.iter().filter(|object| shared.contains(&object.0)).cloned() {
                if let Object::Virtual(cell) = &mut object
                    && cell.contents.words.iter().any(|&word| real(word) != word)
                {
                    Rc::make_mut(cell).contents.words.iter_mut().for_each(|word| *word = real(*word));
                }
                edge.flow.objects.push((id, object));
            }
        }
    }

    /// Where each edge has a plain object of the same form in one place, and nowhere else, gives them all one name.
    fn unify(&mut self, edges: &mut [Edge], place: impl Fn(&mut Flow) -> &mut NodeId) {
        let ids: Vec<NodeId> = edges.iter_mut().map(|edge| *place(&mut edge.flow)).collect();
        let mut cells = Vec::new();
        for (edge, &id) in edges.iter_mut().zip(&ids) {
            let Some(cell) = self.within(edge, |builder| builder.sole_plain_object(id)) else { return };
            cells.push(cell);
        }
        if ids.iter().all(|&id| id == ids[0])
            || cells.iter().any(|cell| cell.contents.header != cells[0].contents.header)
        {
            return;
        }
        let merged = self.add_node(Op::Virtual, Repr::Tagged, &[]);
        self.define_types(merged, Types::OBJECT);
        for ((edge, id), cell) in edges.iter_mut().zip(ids).zip(cells) {
            *place(&mut edge.flow) = merged;
            edge.flow.objects.retain(|object| object.0 != id);
            edge.flow.objects.push((merged, Object::Virtual(cell)));
        }
    }

    fn escape_if_different(&mut self, edges: &mut [Edge], pick: impl Fn(&Flow) -> NodeId) {
        let first = pick(&edges[0].flow);
        if edges.iter().any(|edge| pick(&edge.flow) != first) {
            for edge in edges {
                let value = pick(&edge.flow);
                self.within(edge, |builder| builder.materialize(value));
            }
        }
    }
}
