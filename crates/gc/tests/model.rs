//! Random programs run against both the heap and a plain graph, which says exactly who must survive.

mod support;

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

use proptest::prelude::*;
use proptest::sample::Index;
use support::{collect, contents, header, new_cell, new_heap};
use surmise_gc::{Age, CellPtr, Collection, Header, Heap};

type Id = u32;
const EDGES: usize = 2;
const LINKED_BYTES: usize = size_of::<Header>() + EDGES * size_of::<usize>();

#[derive(Clone, Debug)]
enum Step {
    Allocate { bytes: usize, count: usize, finalize: bool },
    Link { from: Index, edge: usize, to: Index, by_slot: bool },
    Root { target: Index, offset: Index },
    Unroot(Index),
    Collect(Collection),
}

fn step() -> impl Strategy<Value = Step> {
    let shape = prop_oneof![
        12 => (LINKED_BYTES..48, 1..40_usize),
        6 => (48..2048_usize, 1..12_usize),
        4 => (2048..20_000_usize, 1..5_usize),
        3 => (20_000..300_000_usize, Just(1)),
        1 => (1_900_000..2_300_000_usize, Just(1)),
    ];
    prop_oneof![
        4 => (shape, any::<bool>()).prop_map(|((bytes, count), finalize)| Step::Allocate { bytes, count, finalize }),
        8 => (any::<Index>(), 0..EDGES, any::<Index>(), any::<bool>())
            .prop_map(|(from, edge, to, by_slot)| Step::Link { from, edge, to, by_slot }),
        5 => any::<(Index, Index)>().prop_map(|(target, offset)| Step::Root { target, offset }),
        2 => any::<Index>().prop_map(Step::Unroot),
        2 => Just(Step::Collect(Collection::Minor)),
        1 => Just(Step::Collect(Collection::Full)),
    ]
}

thread_local! {
    static FINALIZED: RefCell<Vec<Id>> = const { RefCell::new(Vec::new()) };
}

fn note_death(cell: CellPtr) {
    FINALIZED.with_borrow_mut(|ids| ids.push(header(cell).word.get()));
}

fn take_finalized() -> Vec<Id> {
    let mut ids = FINALIZED.take();
    ids.sort_unstable();
    ids
}

fn edge_slot(cell: CellPtr, edge: usize) -> *mut Option<CellPtr> {
    cell.as_ptr().wrapping_add(1).cast::<Option<CellPtr>>().wrapping_add(edge)
}

struct Node {
    cell: CellPtr,
    bytes: usize,
    edges: [Option<Id>; EDGES],
    is_old: bool,
    finalize: bool,
}

impl Node {
    fn payload(&self) -> &mut [u8] {
        &mut contents(self.cell, self.bytes)[LINKED_BYTES - size_of::<Header>()..]
    }
}

struct Model {
    heap: Heap,
    nodes: BTreeMap<Id, Node>,
    roots: Vec<usize>,
    /// Pointers to freed cells, scanned like roots for ever after.
    stale: Vec<usize>,
    next_id: Id,
}

impl Model {
    fn pick(&self, index: Index) -> Id {
        *self.nodes.keys().nth(index.index(self.nodes.len())).unwrap()
    }

    fn run(&mut self, step: Step) {
        match step {
            Step::Allocate { bytes, count, finalize } => (0..count).for_each(|_| self.allocate(bytes, finalize)),
            Step::Collect(kind) => self.collect(kind),
            Step::Link { from, edge, to, by_slot } if !self.nodes.is_empty() => {
                self.link(self.pick(from), edge, self.pick(to), by_slot);
            }
            Step::Root { target, offset } if !self.nodes.is_empty() => {
                let node = &self.nodes[&self.pick(target)];
                let offset = [0, node.bytes, offset.index(node.bytes)][offset.index(1000) % 3];
                self.roots.push(node.cell.addr().get() + offset);
            }
            Step::Unroot(index) if !self.roots.is_empty() => {
                self.roots.swap_remove(index.index(self.roots.len()));
            }
            Step::Link { .. } | Step::Root { .. } | Step::Unroot(_) => {}
        }
    }

    fn allocate(&mut self, requested: usize, finalize: bool) {
        let (cell, bytes) = (new_cell(&mut self.heap, requested), Heap::rounded_size(requested));
        assert_eq!((header(cell).word.get(), header(cell).age.get()), (0, Age::Young));
        assert!(*contents(cell, bytes) == *vec![0; bytes - size_of::<Header>()], "a new cell is not zeroed");
        self.next_id += 1;
        header(cell).word.set(self.next_id);
        if finalize {
            // SAFETY: the cell is new, and `note_death` only reads it.
            unsafe { self.heap.on_death(cell, note_death) };
        }
        let node = Node { cell, bytes, edges: [None; EDGES], is_old: false, finalize };
        node.payload().fill(self.next_id as u8);
        self.nodes.insert(self.next_id, node);
    }

    fn link(&mut self, from: Id, edge: usize, to: Id, by_slot: bool) {
        let target = self.nodes[&to].cell;
        let owner = self.nodes.get_mut(&from).unwrap();
        owner.edges[edge] = Some(to);
        let slot = edge_slot(owner.cell, edge);
        // SAFETY: the owner has not been freed, and has room for its edges.
        unsafe {
            *slot = Some(target);
            match header(owner.cell).age.get() {
                Age::Old if by_slot => self.heap.remember_slot(slot.cast()),
                Age::Old => self.heap.remember(owner.cell),
                Age::Young | Age::Remembered => {}
            }
        }
    }

    fn survivors(&self, kind: Collection, words: &[usize]) -> BTreeSet<Id> {
        let is_root = |node: &Node| {
            let start = node.cell.addr().get();
            (kind == Collection::Minor && node.is_old)
                || words.iter().any(|word| (start..=start + node.bytes).contains(word))
        };
        let mut pending: Vec<Id> = self.nodes.iter().filter(|(_, node)| is_root(node)).map(|(&id, _)| id).collect();
        let mut survivors = BTreeSet::new();
        while let Some(id) = pending.pop() {
            if survivors.insert(id) {
                pending.extend(self.nodes[&id].edges.iter().flatten());
            }
        }
        survivors
    }

    fn collect(&mut self, kind: Collection) {
        let words = [&self.roots[..], &self.stale[..]].concat();
        let survivors = self.survivors(kind, &words);
        // SAFETY: the model holds only cells that have not been freed, and edges lead only to those.
        collect(&mut self.heap, kind, &words, |tracer| unsafe {
            for slot in tracer.take_slots() {
                tracer.mark(*slot.cast::<CellPtr>());
            }
            while let Some(cell) = tracer.pop() {
                let node = self.nodes.get(&header(cell).word.get()).expect("a dead cell came back");
                assert_eq!(node.cell, cell);
                assert_eq!(tracer.is_retrace(), kind == Collection::Minor && node.is_old);
                for child in (0..EDGES).filter_map(|edge| *edge_slot(cell, edge)) {
                    tracer.mark(child);
                }
            }
            for (id, node) in &self.nodes {
                assert_eq!(tracer.is_marked(node.cell), survivors.contains(id), "cell {id}");
            }
        });

        let dead: Vec<_> = self.nodes.extract_if(.., |id, _| !survivors.contains(id)).collect();
        let to_finalize: Vec<_> = dead.iter().filter(|(_, node)| node.finalize).map(|&(id, _)| id).collect();
        assert_eq!(take_finalized(), to_finalize);
        self.stale.extend(dead.iter().step_by(7).map(|(_, node)| node.cell.addr().get()));
        for (&id, node) in &mut self.nodes {
            node.is_old = true;
            assert_eq!((header(node.cell).word.get(), header(node.cell).age.get()), (id, Age::Old));
            let payload = node.payload();
            assert!(*payload == *vec![id as u8; payload.len()], "cell {id} was overwritten");
        }
        assert!(self.heap.stats().live_bytes >= self.nodes.values().map(|node| node.bytes).sum());
    }
}

proptest! {
    #[test]
    fn exactly_the_reachable_cells_survive(steps in prop::collection::vec(step(), 1..200), stress: bool) {
        let (mut heap, _) = new_heap();
        heap.set_stress(stress);
        let mut model = Model { heap, nodes: BTreeMap::new(), roots: Vec::new(), stale: Vec::new(), next_id: 0 };
        take_finalized();
        steps.into_iter().for_each(|step| model.run(step));

        let remaining: Vec<_> = model.nodes.iter().filter(|(_, node)| node.finalize).map(|(&id, _)| id).collect();
        drop(model);
        prop_assert_eq!(take_finalized(), remaining);
    }
}
