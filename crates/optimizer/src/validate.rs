//! Checks, in debug builds, what lowering takes on trust from the builder and from the search for dead nodes. It shares
//! no analysis with the builder.
//!
//! Cranelift's verifier checks the machine types of operands afterwards.

use std::hash::{DefaultHasher, Hash, Hasher};

use surmise_runtime::helpers::Reach;

use crate::effects::Class;
use crate::ir::*;
use crate::place::{Region, Width};
use crate::usage::{Usage, Use};

/// The rule that is broken, and the block where.
type Checked = Result<(), (&'static str, BlockId)>;

/// A place in the code. Every path but a back edge leads to later ones.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Point {
    block: u32,
    /// Phis are at zero.
    step: usize,
}

/// The latest points that some forward path has passed.
#[derive(Clone, Copy, Default)]
struct Passed {
    observable: Point,
    collection: Point,
}

struct Validator<'a> {
    graph: &'a Graph,
    usage: Usage,
    predecessors: Vec<Vec<BlockId>>,
    /// Each block's immediate dominator.
    dominators: Vec<BlockId>,
    definitions: Vec<Option<Point>>,
    /// Where each frame state is first used.
    first_uses: Vec<Option<Point>>,
    /// The addresses of storage that are used, each with the block where.
    storage_uses: Vec<(NodeId, BlockId)>,
    at: Point,
    passed: Passed,
}

pub(crate) fn successors(terminator: &Terminator) -> Vec<BlockId> {
    match *terminator {
        Terminator::Jump(target, _) => vec![target],
        Terminator::Branch(_, yes, no) => vec![yes, no],
        Terminator::Switch(_, ref targets) => targets.clone(),
        Terminator::Open | Terminator::Return(_) | Terminator::Deopt(_) => Vec::new(),
    }
}

impl Graph {
    /// # Panics
    /// With the graph's listing, if it breaks a rule.
    pub(crate) fn validate(&self) {
        let mut validator = Validator {
            graph: self,
            usage: Usage::of(self),
            predecessors: vec![Vec::new(); self.blocks.len()],
            dominators: vec![BlockId(0); self.blocks.len()],
            definitions: vec![None; self.nodes.len()],
            first_uses: vec![None; self.states.len()],
            storage_uses: Vec::new(),
            at: Point::default(),
            passed: Passed::default(),
        };
        if let Err((rule, block)) = validator.edges().and_then(|()| validator.blocks()).and_then(|()| validator.polls())
        {
            panic!("block {} breaks the rule that {rule}\n{self}", block.0);
        }
    }

    /// Equal for two graphs that make the same bets. It leaves out the addresses that each compilation has anew.
    pub fn fingerprint(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        for node in &self.nodes {
            (std::mem::discriminant(&node.op), &node.inputs).hash(&mut hasher);
            node.op.effects().site.is_none().then_some(node.op).hash(&mut hasher);
        }
        self.exits.iter().for_each(|exit| (exit.reason, exit.origin).hash(&mut hasher));
        hasher.finish()
    }
}

impl Validator<'_> {
    fn require(&self, holds: bool, rule: &'static str) -> Checked {
        if holds { Ok(()) } else { Err((rule, BlockId(self.at.block))) }
    }

    fn dominates(&self, above: BlockId, mut block: BlockId) -> bool {
        while block > above {
            block = self.dominators[block.index()];
        }
        block == above
    }

    fn has_passed(&self, point: Point) -> bool {
        point <= self.at && self.dominates(BlockId(point.block), BlockId(self.at.block))
    }

    fn edges(&mut self) -> Checked {
        for (block, id) in self.graph.blocks.iter().zip((0..).map(BlockId)) {
            self.at.block = id.0;
            self.require(!matches!(block.terminator, Terminator::Open), "every block is closed")?;
            let earlier = &self.predecessors[id.index()];
            self.require(
                earlier.is_empty() == (id.0 == 0),
                "every block but the first is reached from an earlier one",
            )?;
            let mut dominator = earlier.first().copied().unwrap_or(id);
            while !earlier.iter().all(|&predecessor| self.dominates(dominator, predecessor)) {
                dominator = self.dominators[dominator.index()];
            }
            self.dominators[id.index()] = dominator;
            for target in successors(&block.terminator) {
                self.require(target > id || self.dominates(target, id), "a loop is entered through its header")?;
                let is_jump = matches!(block.terminator, Terminator::Jump(..));
                self.require(is_jump || self.graph[target].phis.is_empty(), "only jumps lead to phis")?;
                self.predecessors[target.index()].push(id);
            }
        }
        Ok(())
    }

    fn blocks(&mut self) -> Checked {
        let graph = self.graph;
        let mut at_ends: Vec<Passed> = Vec::with_capacity(graph.blocks.len());
        for (block, id) in graph.blocks.iter().zip(0..) {
            self.at = Point { block: id, step: 0 };
            let predecessors = &self.predecessors[id as usize];
            let ways_in = predecessors.len();
            let earlier = predecessors.iter().filter_map(|block| at_ends.get(block.index()));
            self.passed = earlier.fold(Passed::default(), |all, one| Passed {
                observable: all.observable.max(one.observable),
                collection: all.collection.max(one.collection),
            });
            for &phi in &block.phis {
                let is_whole = graph[phi].op == Op::Phi && graph[phi].inputs.len() == ways_in;
                self.require(is_whole, "a phi has an operand for each predecessor")?;
                self.define(phi)?;
            }
            for &node in &block.body {
                self.at.step += 1;
                self.node(node)?;
            }
            self.at.step += 1;
            self.terminator(&block.terminator)?;
            at_ends.push(self.passed);
        }
        Ok(())
    }

    /// Only the forward paths show an address to be fresh. Round a loop, its owner must outlive the poll.
    fn polls(&mut self) -> Checked {
        let graph = self.graph;
        for (block, id) in graph.blocks.iter().zip(0..) {
            let (&Terminator::Jump(header, _), Some(&poll)) = (&block.terminator, block.body.last()) else { continue };
            if !matches!(graph[poll].op, Op::Poll(..)) {
                continue;
            }
            self.at.block = id;
            for &(address, user) in &self.storage_uses {
                let owner = graph[address].inputs[0];
                let is_exposed = graph[address].block < header && self.dominates(header, user);
                let is_pinned = graph[owner].repr != Repr::Tagged || graph[owner].op.effects().class == Class::Floating;
                self.require(
                    !is_exposed || is_pinned || graph[poll].inputs.contains(&owner),
                    "a loop's poll keeps the owners of the addresses that were loaded before it",
                )?;
            }
        }
        Ok(())
    }

    fn define(&mut self, id: NodeId) -> Checked {
        let earlier = self.definitions[id.index()].replace(self.at);
        self.require(earlier.is_none(), "a node has one place")
    }

    fn node(&mut self, id: NodeId) -> Checked {
        let Node { op, ref inputs, .. } = self.graph[id];
        let effects = op.effects();
        self.require(effects.class != Class::Floating && op != Op::Phi, "a body has no floating nodes and no phis")?;
        inputs.iter().try_for_each(|&input| self.operand(input))?;
        let is_computed = |&input: &NodeId| self.usage[input] >= self.usage[id];
        self.require(inputs.iter().all(is_computed), "a node's operands are computed wherever it is")?;
        effects.exit.into_iter().try_for_each(|exit| self.exit(exit))?;
        // New cells are linked into cycles before anything can see them.
        let fills_new_cell = matches!(op, Op::Store(..)) && matches!(self.graph[inputs[0]].op, Op::New { .. });
        // A step that is declined has done nothing, and leaves through the state from before it.
        let may_decline = matches!(op, Op::Helper(helper, _) if matches!(helper.reach(), Reach::Advances));
        if effects.class == Class::Observable && !fills_new_cell && !may_decline {
            self.passed.observable = self.at;
        }
        if effects.site.is_some() {
            self.passed.collection = self.at;
        }
        self.define(id)
    }

    fn operand(&mut self, id: NodeId) -> Checked {
        let node = &self.graph[id];
        self.require(node.op != Op::Virtual, "a virtual cell is no operand")?;
        self.require(node.repr != Repr::Nothing, "an operand has a value")?;
        if node.op.effects().class == Class::Floating {
            return node.inputs.iter().try_for_each(|&input| self.operand(input));
        }
        let definition = self.definitions[id.index()].filter(|&point| self.has_passed(point));
        self.require(definition.is_some(), "a value's definition dominates its uses")?;
        let is_storage =
            matches!(node.op, Op::Load(place) if place.width == Width::Address && place.region != Region::FIXED);
        self.storage_uses.extend(is_storage.then_some((id, BlockId(self.at.block))));
        self.require(
            !is_storage || definition > Some(self.passed.collection),
            "the address of a cell's storage is loaded again after a collection may have come",
        )
    }

    fn exit(&mut self, exit: ExitId) -> Checked {
        let id = self.graph[exit].state;
        let state = &self.graph[id];
        let first_use = *self.first_uses[id.index()].get_or_insert(self.at);
        let is_fresh = !self.has_passed(first_use) || self.passed.observable < first_use;
        self.require(is_fresh, "nothing observable comes between two uses of a frame state")?;
        self.require(!state.frames.is_empty(), "a frame state has a frame")?;
        state.values().try_for_each(|value| match self.graph[value] {
            Node { op: Op::Virtual, ref inputs, .. } => {
                let index = inputs.first().map(|&index| self.graph[index].op);
                let is_listed = matches!(index, Some(Op::IntConstant(index)) if (index as usize) < state.objects.len());
                self.require(is_listed, "a frame state lists the virtual cells that it names")
            }
            Node { .. } => self.operand(value),
        })
    }

    fn terminator(&mut self, terminator: &Terminator) -> Checked {
        match *terminator {
            Terminator::Jump(target, position) => self.graph[target].phis.iter().try_for_each(|&phi| {
                // A dead register may name a cell that has been forgotten.
                if self.usage[phi] == Use::Dead {
                    return Ok(());
                }
                let input = self.graph[phi].inputs.get(position);
                self.require(input.is_some(), "a jump names one of its target's predecessors")?;
                input.into_iter().try_for_each(|&input| {
                    let [own, given] = [phi, input].map(|id| self.graph[id].repr);
                    self.require(own == given || own == Repr::Word, "a phi's operands have its representation")?;
                    self.operand(input)
                })
            }),
            Terminator::Return(value) => {
                self.require(self.graph[value].repr == Repr::Tagged, "a result is boxed")?;
                self.operand(value)
            }
            Terminator::Branch(value, ..) | Terminator::Switch(value, _) => self.operand(value),
            Terminator::Deopt(exit) => self.exit(exit),
            Terminator::Open => Ok(()),
        }
    }
}
