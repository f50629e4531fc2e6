//! Builds the graph by walking bytecode in order, with what is known at each point.
//!
//! A loop's header needs facts about its body: which types reach it, what it writes, which objects it lets escape.
//! The builder guesses the best case, and if the body proves it wrong, records the truth as a hint and starts again.

mod allocate;
mod arguments;
mod arithmetic;
mod bigints;
mod bind;
mod calls;
mod checkpoint;
mod compare;
mod convert;
mod coroutines;
mod data_views;
mod doubts;
mod element_stores;
mod elements;
mod enumeration;
mod facts;
mod flow;
mod generic;
mod inline;
mod instance_of;
mod instructions;
mod intrinsics;
mod iteration;
mod loops;
mod marks;
mod megamorphic;
mod memory;
mod methods;
mod properties;
#[cfg(test)]
mod range_laws;
mod scalars;
mod shortcuts;
mod spread;
mod variables;
mod virtuals;

use std::collections::BTreeMap;
use std::mem::offset_of;

use hashbrown::{HashMap, HashSet};
use smallvec::SmallVec;
use surmise_bytecode::{Pc, Reg};
use surmise_deopt::{DeoptReason, Origin};
use surmise_runtime::{Frame as InterpreterFrame, Types};
use surmise_snapshot::{FunctionInfo, Known, Snapshot, Subject};

pub use self::checkpoint::MAX_FAILURES;
pub use self::doubts::Doubts;
use self::facts::{Dominator, Facts};
use self::flow::{Edge, Flow, Shared};
use self::loops::{LoopHint, OpenLoop};
use crate::ir::*;
use crate::place::{Place, Width};

/// Where the code begins.
#[derive(Clone, Debug)]
pub enum Start {
    /// At its beginning, from a call.
    Call,
    /// In a running frame, whose registers have these types at the moment.
    Replace {
        /// Where the frame goes on.
        pc: Pc,
        /// The live ones, with the types that they hold now.
        registers: Vec<(Reg, Types)>,
    },
    /// The same just after a `Resume`, as a [`ResumePoint`](surmise_runtime::coroutine::ResumePoint).
    Resume {
        /// Where the coroutine goes on.
        pc: Pc,
        /// The live ones, with the types that they hold now.
        registers: Vec<(Reg, Types)>,
    },
}

/// What to compile.
#[derive(Clone, Debug)]
pub struct Request {
    /// The function, with its feedback.
    pub subject: Subject,
    /// Where the code is entered.
    pub start: Start,
    /// The only closure that is expected to run the code.
    pub closure: Option<Known>,
    /// Whether code that never ran is left out.
    pub prunes: bool,
}

/// A call that was replaced with its callee's body.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Inlining {
    /// Where the call was.
    pub call: Origin,
    /// What it called.
    pub callee: Subject,
    /// Why the call stays a call, if it does.
    pub refusal: Option<&'static str>,
}

/// What comes of [`build`].
pub struct Built {
    /// Ready to be lowered.
    pub graph: Graph,
    /// The calls that it absorbed.
    pub inlined: Vec<Inlining>,
    /// Where it had to stay generic.
    pub doubts: Doubts,
}

/// Names a place in the tree of inlined calls, the same way in each attempt.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Path(u64);

impl Path {
    fn then(self, step: u64) -> Path {
        Path((self.0.rotate_left(23) ^ step).wrapping_mul(0x9E37_79B9_7F4A_7C15))
    }
}

/// What earlier attempts have found out.
#[derive(Default)]
struct Hints {
    loops: HashMap<Path, LoopHint>,
    /// Allocations that must exist before a loop starts.
    escaping: HashSet<Path>,
    inlined: HashMap<Path, bool>,
    inlined_size: usize,
    inlinings: Vec<Inlining>,
    /// Assume the worst of every loop.
    pessimistic: bool,
}

/// A function whose bytecode is being walked.
struct Frame<'vm> {
    info: FunctionInfo<'vm>,
    pc: Pc,
    path: Path,
    /// The record of the call through which it was inlined; zero for the outermost.
    caller_site: Site,
    /// Its registers, while an inlined callee is being walked.
    parked: Shared<NodeId>,
    new_target: NodeId,
    /// The address and the number of its arguments, if it keeps them.
    arguments: Option<[NodeId; 2]>,
    /// Jumps to instructions that have not been reached yet.
    pending: BTreeMap<Pc, Vec<Edge>>,
    returns: Vec<Edge>,
    /// How often it runs, for each run of the outermost function, up to one.
    frequency: f32,
}

struct Builder<'a, 'vm> {
    snapshot: &'a mut Snapshot<'vm>,
    hints: &'a mut Hints,
    prunes: bool,
    graph: Graph,
    facts: Vec<Facts>,
    dominators: Vec<Dominator>,
    numbered: HashMap<(Op, SmallVec<[NodeId; 3]>), NodeId>,
    sites: HashMap<Path, Site>,
    /// Types that values have had so far, without any promise.
    predictions: HashMap<NodeId, Types>,
    /// The keys that `for`-`in` loops have given.
    enumerated: HashMap<NodeId, enumeration::Step>,
    frames: Vec<Frame<'vm>>,
    loops: Vec<OpenLoop>,
    /// Of all loops, open or closed.
    headers: HashSet<BlockId>,
    block: BlockId,
    flow: Flow,
    doubts: Doubts,
    /// What the code has started from, if it resumes a coroutine.
    restored: Option<coroutines::Restored>,
    /// The loop at which it has replaced a frame, if it has.
    entered_loop: Option<Path>,
    /// A guess about a loop was wrong.
    retry: bool,
}

/// The most nodes that a graph may have.
const MAX_NODES: usize = 120_000;
/// After this many attempts, loops are no longer guessed about.
const OPTIMISTIC_ATTEMPTS: usize = 6;

/// Fails, with the reason, if the function is too large.
pub fn build(snapshot: &mut Snapshot<'_>, request: &Request) -> Result<Built, &'static str> {
    let mut hints = Hints::default();
    for attempt in 0.. {
        hints.pessimistic = attempt >= OPTIMISTIC_ATTEMPTS;
        let mut builder = Builder::new(snapshot, &mut hints, request.prunes);
        let start = builder.begin(request);
        builder.walk(start);
        let Builder { graph, doubts, retry, .. } = builder;
        if graph.nodes.len() > MAX_NODES || snapshot.is_cancelled() {
            break;
        }
        if !retry {
            if cfg!(debug_assertions) {
                graph.validate();
            }
            return Ok(Built { graph, inlined: hints.inlinings, doubts });
        }
    }
    Err("it is too large")
}

impl<'a, 'vm> Builder<'a, 'vm> {
    fn new(snapshot: &'a mut Snapshot<'vm>, hints: &'a mut Hints, prunes: bool) -> Self {
        let graph = Graph {
            nodes: Vec::new(),
            blocks: Vec::new(),
            states: Vec::new(),
            exits: Vec::new(),
            instrs: Vec::new(),
            addresses: snapshot.addresses(),
            entry_site: 0,
            marks: Box::new(crate::marks::Marks { marker: snapshot.marker(), ..Default::default() }),
        };
        let mut builder = Builder {
            snapshot,
            hints,
            prunes,
            graph,
            facts: Vec::new(),
            dominators: Vec::new(),
            numbered: HashMap::new(),
            sites: HashMap::new(),
            predictions: HashMap::new(),
            enumerated: HashMap::new(),
            frames: Vec::new(),
            loops: Vec::new(),
            headers: HashSet::new(),
            block: BlockId(0),
            flow: Flow { unchecked: true, ..Flow::default() },
            doubts: Doubts::default(),
            restored: None,
            entered_loop: None,
            retry: false,
        };
        builder.new_block(None, false);
        builder
    }

    /// Fills in the outermost frame, and gives its first instruction.
    fn begin(&mut self, request: &Request) -> Pc {
        let info = self.snapshot.function(request.subject);
        let (undefined, entry) = (self.constant(Known::UNDEFINED), self.emit(Op::EntryPointer, Repr::Word, &[]));
        self.flow.registers = vec![undefined; info.bytecode.register_count.into()].into();
        let (pc, new_target, arguments) = match &request.start {
            Start::Call => {
                for reg in [Reg::CALLEE, Reg::THIS] {
                    self.flow.registers[reg.index()] = self.load(Place::ARGUMENT.at(reg.0.into()), entry);
                }
                for index in 0..info.bytecode.parameter_count {
                    let parameter = self.emit(Op::Parameter(index), Repr::Tagged, &[]);
                    self.predictions
                        .extend(info.argument_types.get(usize::from(index)).map(|&types| (parameter, types)));
                    self.flow.registers[Reg::FIRST_PARAMETER.index() + usize::from(index)] = parameter;
                }
                let new_target =
                    if info.kind.is_constructor() { self.emit(Op::NewTarget, Repr::Tagged, &[]) } else { undefined };
                let first = Place::ARGUMENT.at(Reg::FIRST_PARAMETER.0.into()).offset;
                (
                    Pc(0),
                    new_target,
                    [self.emit(Op::Offset(first), Repr::Word, &[entry]), self.emit(Op::ArgumentCount, Repr::Word, &[])],
                )
            }
            Start::Resume { pc, registers } => {
                self.restore_registers(info, *pc, entry);
                self.predictions
                    .extend(registers.iter().map(|&(reg, types)| (self.flow.registers[reg.index()], types)));
                // Nothing uses the arguments after the first suspension.
                (*pc, undefined, [entry, self.word_constant(0)])
            }
            Start::Replace { pc, registers } => {
                for &(reg, types) in registers {
                    let word = InterpreterFrame::WORDS + reg.index();
                    let value = self.load(Place::ARGUMENT.at(word as i32), entry);
                    self.predictions.insert(value, types);
                    self.flow.registers[reg.index()] = value;
                    if reg.index() >= Reg::FIRST_PARAMETER.index() {
                        // The frame stays on the value stack, and must not keep what the loop has moved on from.
                        let (place, hole) =
                            (Place::runtime(word * size_of::<u64>(), Width::Tagged), self.constant(Known::HOLE));
                        self.emit(Op::Store(place, Barrier::None), Repr::Nothing, &[entry, entry, hole]);
                    }
                }
                let new_target =
                    self.load(Place::fixed(offset_of!(InterpreterFrame, new_target), Width::Tagged), entry);
                let arguments = self.load(Place::fixed(offset_of!(InterpreterFrame, arguments), Width::Address), entry);
                let count = self.load(
                    Place::fixed(
                        offset_of!(InterpreterFrame, argument_count),
                        Width::Scalar(surmise_runtime::Scalar::Int32),
                    ),
                    entry,
                );
                (*pc, new_target, [arguments, self.word(count)])
            }
        };
        let arguments = info.bytecode.keeps_arguments.then_some(arguments);
        self.frames.push(Frame { pc, arguments, ..Frame::new(info, Path(1), new_target) });
        self.graph.entry_site = self.site();
        self.entered_loop = matches!(request.start, Start::Replace { .. }).then(|| self.path());
        let callee = self.get(Reg::CALLEE);
        self.learn_types(callee, Types::OBJECT);
        if let Some(closure) = request.closure {
            self.flow.registers[Reg::CALLEE.index()] = self.expect_value(callee, closure, DeoptReason::WrongTarget);
        }
        pc
    }

    fn frame(&self) -> &Frame<'vm> {
        self.frames.last().expect("a function is being walked")
    }

    fn frame_mut(&mut self) -> &mut Frame<'vm> {
        self.frames.last_mut().expect("a function is being walked")
    }

    fn subject(&self) -> Subject {
        self.frame().info.subject
    }

    fn instr(&self) -> &'vm surmise_bytecode::Instr {
        &self.frame().info.bytecode.code[self.frame().pc.index()]
    }

    /// The current instruction's.
    fn path(&self) -> Path {
        self.frame().path.then(self.frame().pc.0.into())
    }

    fn site(&mut self) -> Site {
        let (path, &Frame { info, pc, caller_site, .. }) = (self.path(), self.frame());
        *self.sites.entry(path).or_insert_with(|| self.snapshot.position(info.subject, pc, caller_site))
    }

    fn get(&self, reg: Reg) -> NodeId {
        self.resolve(self.flow.registers[reg.index()])
    }

    fn set(&mut self, dst: surmise_bytecode::Dst, value: NodeId) {
        self.flow.registers[dst.0.index()] = value;
    }
}

impl<'vm> Frame<'vm> {
    fn new(info: FunctionInfo<'vm>, path: Path, new_target: NodeId) -> Frame<'vm> {
        Frame {
            info,
            pc: Pc(0),
            path,
            caller_site: 0,
            parked: Shared::default(),
            new_target,
            arguments: None,
            pending: BTreeMap::new(),
            returns: Vec::new(),
            frequency: 1.0,
        }
    }

    fn origin(&self) -> Origin {
        Origin { context: self.info.subject.cell().bits(), pc: self.pc }
    }
}
