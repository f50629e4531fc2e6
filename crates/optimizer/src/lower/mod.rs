//! From the graph to Cranelift IR, block by block.

mod branches;
mod bytes;
mod caches;
mod calls;
mod exits;
mod junctions;
mod marks;
mod memory;
mod numbers;
mod values;

use cranelift_codegen::ir::{
    self, AbiParam, BlockArg, InstBuilder, Signature, StackSlot, StackSlotData, StackSlotKind, types,
};
use cranelift_codegen::isa::{CallConv, TargetIsa};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};
use hashbrown::HashMap;
use surmise_bytecode::Instr;
use surmise_deopt::Exit;
use surmise_runtime::{OptimizedFrame, Scalar};

pub use self::calls::preserving_thunk;
pub use self::exits::Countdowns;
use self::exits::Exits;
use crate::effects::Class;
use crate::ir::*;
use crate::place::{Place, Width};
use crate::usage::{Usage, Use};

/// The addresses that tie code to its owner.
#[derive(Clone, Copy, Debug)]
pub struct Linkage {
    /// The cell that owns the code.
    pub owner: u64,
    /// `extern "C" fn(vm, owner, exit index, buffer) -> Value`
    pub deoptimize: usize,
    /// The code of [`preserving_thunk`].
    pub thunk: usize,
    /// The address of the [`Countdowns`], for code under stress.
    pub countdown: Option<usize>,
}

/// What must stay alive with the machine code.
pub struct Lowered {
    /// By the index that the code passes when it leaves.
    pub exits: Vec<Exit>,
    /// The code holds their addresses.
    pub instructions: Vec<Instr>,
}

const WORD: ir::Type = types::I64;

fn machine_type(repr: Repr) -> ir::Type {
    match repr {
        Repr::Int => types::I32,
        Repr::Double => types::F64,
        Repr::Bool => types::I8,
        Repr::Tagged | Repr::Word | Repr::Nothing => WORD,
    }
}

fn signature(convention: CallConv, parameters: &[ir::Type], result: Option<ir::Type>) -> Signature {
    Signature {
        params: parameters.iter().copied().map(AbiParam::new).collect(),
        returns: result.into_iter().map(AbiParam::new).collect(),
        call_conv: convention,
    }
}

struct Lowering<'a> {
    graph: &'a Graph,
    usage: Usage,
    linkage: Linkage,
    convention: CallConv,
    out: FunctionBuilder<'a>,
    values: Vec<Option<ir::Value>>,
    blocks: Vec<ir::Block>,
    junctions: Vec<Option<junctions::Junction>>,
    /// The machine, which is not used, the window or frame, the number of arguments, and `new.target`.
    entry: [ir::Value; 4],
    /// The [`OptimizedFrame`], if anything can look at the stack.
    frame: Option<StackSlot>,
    /// For windows, the registers of generic instructions, and the words of an exit.
    scratch: StackSlot,
    scratch_words: usize,
    signatures: HashMap<(CallConv, usize, ir::Type), ir::SigRef>,
    exits: Exits,
    marking: marks::Marking,
    /// Returns the exception sentinel.
    unwind: Option<ir::Block>,
    is_cold: bool,
    /// The block that the bytecode goes on to, after the branch that is being lowered.
    fallthrough: Option<ir::Block>,
    /// The code reads floats from buffers, whose NaNs must be made harmless before they are boxed.
    has_foreign_doubles: bool,
}

/// Fills `function` with an [`EntryPoint`](surmise_runtime::EntryPoint). Code that replaces a frame takes that in
/// place of the window.
pub fn lower(
    graph: Graph,
    linkage: Linkage,
    isa: &dyn TargetIsa,
    function: &mut ir::Function,
    context: &mut FunctionBuilderContext,
) -> Lowered {
    let convention = isa.default_call_conv();
    function.signature = signature(convention, &[WORD; 4], Some(WORD));
    let mut out = FunctionBuilder::new(function, context);
    let start = out.create_block();
    out.append_block_params_for_function_params(start);
    out.switch_to_block(start);
    let slot = |bytes: usize| StackSlotData::new(StackSlotKind::ExplicitSlot, bytes as u32, 3);
    let placed = || graph.blocks.iter().flat_map(|block| &block.body).map(|&id| graph[id].op);
    let mut lowering = Lowering {
        graph: &graph,
        usage: Usage::of(&graph),
        linkage,
        convention,
        values: vec![None; graph.nodes.len()],
        blocks: graph.blocks.iter().map(|_| out.create_block()).collect(),
        junctions: vec![None; graph.blocks.len()],
        entry: out.block_params(start).try_into().expect("four parameters"),
        frame: placed()
            .any(|op| op.effects().site.is_some())
            .then(|| out.create_sized_stack_slot(slot(size_of::<OptimizedFrame>()))),
        scratch: out.create_sized_stack_slot(slot(0)),
        scratch_words: 0,
        signatures: HashMap::new(),
        exits: Exits::default(),
        marking: marks::Marking::of(&graph),
        unwind: None,
        is_cold: false,
        fallthrough: None,
        has_foreign_doubles: placed().any(|op| {
            matches!(
                op,
                Op::Load(Place { width: Width::Scalar(Scalar::Float32 | Scalar::Float64), .. })
                    | Op::LoadBytes(Scalar::Float32 | Scalar::Float64)
            )
        }),
        out,
    };
    lowering.link_frame();
    if placed().any(|op| op.effects().writes == crate::place::Regions::ALL) {
        lowering.poll(graph.entry_site, true, &[], None);
    }
    lowering.find_junctions();
    lowering.body();
    let exits = lowering.finish_exits();
    let Lowering { mut out, scratch, scratch_words, .. } = lowering;
    out.func.sized_stack_slots[scratch].size = (scratch_words * size_of::<u64>()) as u32;
    out.seal_all_blocks();
    out.finalize(isa.frontend_config());
    Lowered { exits, instructions: graph.instrs }
}

impl Lowering<'_> {
    fn body(&mut self) {
        let graph = self.graph;
        for (block, &lowered) in graph.blocks.iter().zip(&self.blocks) {
            for &phi in block.phis.iter().filter(|&&phi| self.usage[phi] == Use::Needed) {
                self.values[phi.index()] = Some(self.out.append_block_param(lowered, machine_type(graph[phi].repr)));
            }
        }
        self.out.ins().jump(self.blocks[0], &[]);
        for (index, block) in graph.blocks.iter().enumerate() {
            if self.junctions[index].is_some() {
                continue;
            }
            self.is_cold = block.cold;
            self.switch_to(self.blocks[index]);
            for &id in block.body.iter().filter(|&&id| self.usage[id] == Use::Needed).collect::<Vec<_>>() {
                self.count_down(graph[id].op);
                self.mark(index, Some(id));
                self.values[id.index()] = self.node(id);
            }
            self.mark(index, None);
            self.terminator(&block.terminator);
        }
    }

    fn terminator(&mut self, terminator: &Terminator) {
        let graph = self.graph;
        match *terminator {
            Terminator::Open => unreachable!("the builder closes every block"),
            Terminator::Jump(target, position) if let Some(junction) = self.junctions[target.index()] => {
                self.terminator(&Terminator::Branch(
                    graph[junction.outcome].inputs[position],
                    junction.yes,
                    junction.no,
                ));
            }
            Terminator::Jump(target, position) => {
                let needed: Vec<NodeId> =
                    graph[target].phis.iter().copied().filter(|&phi| self.usage[phi] == Use::Needed).collect();
                let arguments: Vec<BlockArg> =
                    needed.into_iter().map(|phi| self.value(graph[phi].inputs[position]).into()).collect();
                self.out.ins().jump(self.blocks[target.index()], &arguments);
            }
            Terminator::Branch(test, yes, no) => {
                self.fallthrough = Some(self.blocks[yes.index()]);
                self.branch(test, self.blocks[yes.index()], self.blocks[no.index()]);
            }
            Terminator::Switch(index, ref targets) => {
                let calls: Vec<_> = targets
                    .iter()
                    .map(|target| self.out.func.dfg.block_call(self.blocks[target.index()], &[]))
                    .collect();
                let (default, cases) = calls.split_last().expect("a switch has a default");
                let (table, index) =
                    (self.out.create_jump_table(ir::JumpTableData::new(*default, cases)), self.value(index));
                self.out.ins().br_table(index, table);
            }
            Terminator::Return(result) => {
                let result = self.value(result);
                self.unlink_frame();
                self.out.ins().return_(&[result]);
            }
            Terminator::Deopt(exit) => {
                let block = self.exit_block(exit);
                self.out.ins().jump(block, &[]);
            }
        }
    }

    /// Constants, tests and what only exits need are computed anew at each use.
    fn value(&mut self, id: NodeId) -> ir::Value {
        debug_assert!(
            self.values[id.index()].is_some()
                || self.graph[id].op.effects().class == Class::Floating
                || self.usage[id] == Use::OnExit
        );
        self.values[id.index()].or_else(|| self.node(id)).expect("the node has a value")
    }

    fn operand(&mut self, id: NodeId, index: usize) -> ir::Value {
        self.value(self.graph[id].inputs[index])
    }

    fn switch_to(&mut self, block: ir::Block) {
        if self.is_cold {
            self.out.set_cold_block(block);
        }
        self.out.switch_to_block(block);
    }

    /// Goes on in a new block if `test` is nonzero, and otherwise at `otherwise`.
    fn require(&mut self, test: ir::Value, otherwise: ir::Block) {
        let next = self.out.create_block();
        self.out.ins().brif(test, next, &[], otherwise, &[]);
        self.switch_to(next);
    }

    /// Goes to `target` if `test` is nonzero, and otherwise on in a new block.
    fn leave_if(&mut self, test: ir::Value, target: ir::Block) {
        let next = self.out.create_block();
        self.out.ins().brif(test, target, &[], next, &[]);
        self.switch_to(next);
    }

    /// Fills a block that rarely runs. The current block must be complete.
    fn in_cold_block(&mut self, block: ir::Block, body: impl FnOnce(&mut Self)) {
        let was_cold = std::mem::replace(&mut self.is_cold, true);
        self.switch_to(block);
        body(self);
        self.is_cold = was_cold;
    }

    /// A block that takes one value.
    fn join_block(&mut self, ty: ir::Type) -> (ir::Block, ir::Value) {
        let block = self.out.create_block();
        (block, self.out.append_block_param(block, ty))
    }

    fn jump_with(&mut self, block: ir::Block, value: ir::Value) {
        self.out.ins().jump(block, &[value.into()]);
    }

    /// Gives `usual`, unless `is_unusual` is nonzero and `unusual` computes another value.
    fn unless_rarely(
        &mut self,
        usual: ir::Value,
        is_unusual: ir::Value,
        unusual: impl FnOnce(&mut Self) -> ir::Value,
    ) -> ir::Value {
        let (rare, (done, result)) = (self.out.create_block(), self.join_block(self.out.func.dfg.value_type(usual)));
        self.out.ins().brif(is_unusual, rare, &[], done, &[usual.into()]);
        self.in_cold_block(rare, |lowering| {
            let value = unusual(lowering);
            lowering.jump_with(done, value);
        });
        self.switch_to(done);
        result
    }

    fn word(&mut self, bits: u64) -> ir::Value {
        self.out.ins().iconst(WORD, bits as i64)
    }

    /// A constant, so that it ties up no register.
    fn vm(&mut self) -> ir::Value {
        self.word(self.graph.addresses.vm as u64)
    }

    fn read_vm(&mut self, offset: i32) -> ir::Value {
        let vm = self.vm();
        self.read(WORD, vm, offset)
    }

    fn read(&mut self, ty: ir::Type, base: ir::Value, offset: i32) -> ir::Value {
        self.out.ins().load(ty, ir::MemFlagsData::trusted(), base, offset)
    }

    fn read_byte(&mut self, base: ir::Value, offset: i32) -> ir::Value {
        self.out.ins().uload8(types::I32, ir::MemFlagsData::trusted(), base, offset)
    }

    fn write(&mut self, value: ir::Value, base: ir::Value, offset: i32) {
        self.out.ins().store(ir::MemFlagsData::trusted(), value, base, offset);
    }

    fn write_scratch(&mut self, index: usize, value: ir::Value) {
        self.scratch_words = self.scratch_words.max(index + 1);
        self.out.ins().stack_store(WORD, value, self.scratch, (index * size_of::<u64>()) as i32);
    }

    fn scratch_address(&mut self) -> ir::Value {
        self.out.ins().stack_addr(WORD, self.scratch, 0)
    }
}
