//! From a pattern's instructions to Cranelift IR, one block for each.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self, AbiParam, Block, InstBuilder, MemFlagsData, Value, types};
use cranelift_codegen::isa::TargetIsa;
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext, Variable};
use surmise_regexp::UNMATCHED;
use surmise_regexp::ir::{Assertion, Direction};
use surmise_regexp::program::{Class, Encoding, Instruction, Program, Register, Switch, Symbol, SymbolSet, Target};

use super::DECLINED;
use super::sets::Tables;

pub(super) const WORD: ir::Type = types::I64;

pub(super) struct Lowering<'a> {
    pub out: FunctionBuilder<'a>,
    pub encoding: Encoding,
    pub subject: Value,
    pub length: Value,
    pub position: Variable,
    pub registers: Value,
    /// The first free word of the backtrack stack.
    pub top: Variable,
    pub stack: Value,
    /// Where the attempt started. No match starts earlier.
    pub origin: Variable,
    /// Resumes the latest choice.
    pub fail: Block,
    pub decline: Block,
    /// Where each kind of choice is resumed.
    pub resumers: Vec<Block>,
    pub tables: Tables,
    pub interrupt: usize,
    blocks: Vec<Block>,
    /// The blocks that restore the position and go to an instruction, with their kinds of frame.
    retries: Vec<(usize, Block, i64)>,
}

pub(super) fn supports(instruction: &Instruction, program: &Program, encoding: Encoding) -> bool {
    let Instruction::Backreference { direction, folding, groups } = instruction else { return true };
    let may_split_pairs = program.unicode && encoding == Encoding::Utf16;
    *direction == Direction::Forward && folding.is_none() && groups.len() == 1 && !may_split_pairs
}

pub(super) fn lower(
    program: &Program,
    encoding: Encoding,
    interrupt: usize,
    isa: &dyn TargetIsa,
    function: &mut ir::Function,
    context: &mut FunctionBuilderContext,
) -> Tables {
    function.signature = ir::Signature {
        params: vec![AbiParam::new(WORD); 6],
        returns: vec![AbiParam::new(WORD)],
        call_conv: isa.default_call_conv(),
    };
    let mut out = FunctionBuilder::new(function, context);
    let start = out.create_block();
    out.append_block_params_for_function_params(start);
    out.switch_to_block(start);
    let [subject, length, first, last, registers, stack] = out.block_params(start).try_into().expect("six parameters");
    let mut lowering = Lowering {
        encoding,
        subject,
        length,
        position: out.declare_var(WORD),
        registers,
        top: out.declare_var(WORD),
        stack,
        origin: out.declare_var(WORD),
        fail: out.create_block(),
        decline: out.create_block(),
        resumers: Vec::new(),
        tables: Tables::default(),
        interrupt,
        blocks: program.code.iter().map(|_| out.create_block()).collect(),
        retries: Vec::new(),
        out,
    };
    lowering.move_to(first);
    let failed = lowering.scan(&program.prefilter, last, lowering.blocks[0]);
    let headers = loop_headers(&program.code);
    for (index, instruction) in program.code.iter().enumerate() {
        lowering.out.switch_to_block(lowering.blocks[index]);
        if headers[index] {
            lowering.poll();
        }
        if lowering.instruction(instruction) == Flow::GoesOn {
            lowering.jump(lowering.blocks[index + 1]);
        }
    }
    for (target, block, _) in std::mem::take(&mut lowering.retries) {
        lowering.out.switch_to_block(block);
        let [position, _] = lowering.popped();
        lowering.move_to(position);
        lowering.jump(lowering.blocks[target]);
    }
    lowering.backtrack(failed);
    lowering.out.switch_to_block(lowering.decline);
    lowering.out.set_cold_block(lowering.decline);
    lowering.report_origin();
    lowering.finish_with(DECLINED);
    let Lowering { mut out, tables, .. } = lowering;
    out.seal_all_blocks();
    out.finalize(isa.frontend_config());
    tables
}

/// Which instructions a jump leads back to.
fn loop_headers(code: &[Instruction]) -> Vec<bool> {
    let mut headers = vec![false; code.len()];
    for (index, instruction) in code.iter().enumerate() {
        instruction
            .targets()
            .filter(|target| target.index() <= index)
            .for_each(|target| headers[target.index()] = true);
    }
    headers
}

#[derive(PartialEq)]
enum Flow {
    GoesOn,
    Ends,
}

impl Lowering<'_> {
    fn instruction(&mut self, instruction: &Instruction) -> Flow {
        match *instruction {
            Instruction::Unit(unit) => self.literal(&[unit]),
            Instruction::Literal(ref units) => self.literal(units),
            Instruction::Either(a, b) => {
                let unit = self.adjacent(Direction::Forward, self.fail);
                let [is_a, is_b] =
                    [a, b].map(|wanted| self.out.ins().icmp_imm_u(IntCC::Equal, unit, i64::from(wanted)));
                let is_either = self.out.ins().bor(is_a, is_b);
                self.require(is_either, self.fail);
                self.advance(1);
            }
            Instruction::Class(ref class) => self.step(class, Direction::Forward),
            Instruction::ClassBackward(ref class) => self.step(class, Direction::Backward),
            Instruction::Peek { direction, negated, ref class } => self.peek(class, direction, !negated, false),
            Instruction::Possessive(ref run) => _ = self.span(&run.class, run.min, run.extra),
            Instruction::Greedy(ref run) => self.greedy(run),
            Instruction::Lazy(ref run) => self.lazy(run),
            Instruction::Assert(assertion) => self.assert(assertion),
            Instruction::Backreference { ref groups, .. } => self.repeat_capture(groups[0]),
            Instruction::Jump(target) => return self.go_to(target),
            Instruction::Fork { first, second, ref guards } => return self.fork(first, second, guards),
            Instruction::Switch(ref switch) => return self.switch(switch),
            Instruction::Save(register) => {
                let position = self.here();
                self.set_undoably(register, position);
            }
            Instruction::Store(register) => {
                let position = self.here();
                self.set(register, position);
            }
            Instruction::Clear { first, end } => {
                (first.0..end.0).map(Register).for_each(|register| self.clear(register))
            }
            Instruction::ResetCount(register) => {
                let zero = self.word(0);
                self.set_undoably(register, zero);
            }
            Instruction::Increment(register) => {
                let count = self.get(register);
                let count = self.out.ins().iadd_imm_u(count, 1);
                self.set_undoably(register, count);
            }
            Instruction::CheckCount { body, exit, ref counter } => {
                for (condition, bound, otherwise) in [
                    (IntCC::UnsignedGreaterThanOrEqual, counter.min, body),
                    (IntCC::UnsignedLessThan, counter.max, exit),
                ] {
                    let count = self.get(counter.register);
                    let holds = self.out.ins().icmp_imm_u(condition, count, i64::from(bound));
                    self.require(holds, self.blocks[otherwise.index()]);
                }
            }
            Instruction::CheckProgress { start, ref counter } => {
                let (start, position) = (self.get(start), self.here());
                let mut holds = self.out.ins().icmp(IntCC::NotEqual, start, position);
                if let Some(counter) = counter {
                    let count = self.get(counter.register);
                    let is_required = self.out.ins().icmp_imm_u(IntCC::UnsignedLessThan, count, i64::from(counter.min));
                    holds = self.out.ins().bor(holds, is_required);
                }
                self.require(holds, self.fail);
            }
            Instruction::LookStart { height, origin, negated, exit } => {
                let position = self.here();
                self.note_height(height);
                self.set(origin, position);
                if negated {
                    self.push_retry(exit);
                }
            }
            Instruction::LookAccept { height, origin } => {
                self.cancel_choices(height);
                let origin = self.get(origin);
                self.move_to(origin);
            }
            Instruction::LookReject { height } => {
                self.cancel_choices(height);
                self.jump(self.fail);
                return Flow::Ends;
            }
            Instruction::Match => {
                self.report_origin();
                let end = self.here();
                self.out.ins().return_(&[end]);
                return Flow::Ends;
            }
        }
        Flow::GoesOn
    }

    fn report_origin(&mut self) {
        let origin = self.out.use_var(self.origin);
        self.set(Register::start_of(0), origin);
    }

    fn go_to(&mut self, target: Target) -> Flow {
        self.jump(self.blocks[target.index()]);
        Flow::Ends
    }

    /// Compares up to eight bytes at a time.
    fn literal(&mut self, units: &[u16]) {
        let bytes: Option<Vec<u8>> = match self.encoding {
            Encoding::Latin1 => units.iter().map(|&unit| unit.try_into().ok()).collect(),
            Encoding::Utf16 => Some(units.iter().flat_map(|unit| unit.to_le_bytes()).collect()),
        };
        let Some(bytes) = bytes else {
            let never = self.word(0);
            return self.require(never, self.fail);
        };
        let position = self.here();
        let end = self.out.ins().iadd_imm_u(position, units.len() as i64);
        let fits = self.out.ins().icmp(IntCC::UnsignedLessThanOrEqual, end, self.length);
        self.require(fits, self.fail);
        let (address, mut offset) = (self.address(position), 0);
        while offset < bytes.len() {
            let piece = &bytes[offset..][..1 << (bytes.len() - offset).ilog2().min(3)];
            let ty = ir::Type::int_with_byte_size(piece.len() as u16).expect("a power of two up to eight");
            let found = self.out.ins().load(ty, MemFlagsData::new().with_notrap(), address, offset as i32);
            let wanted = piece.iter().rev().fold(0, |bits, &byte| bits << 8 | i64::from(byte));
            let is_same = self.out.ins().icmp_imm_u(IntCC::Equal, found, wanted);
            self.require(is_same, self.fail);
            offset += piece.len();
        }
        self.move_to(end);
    }

    fn step(&mut self, class: &Class, direction: Direction) {
        let unit = self.adjacent(direction, self.fail);
        self.require_member(unit, class, self.fail);
        self.advance(if direction == Direction::Forward { 1 } else { -1 });
    }

    /// Goes on where the adjacent character is a member, and at `otherwise` where it is not or there is none.
    fn require_adjacent(&mut self, class: &Class, direction: Direction, otherwise: Block) {
        let unit = self.adjacent(direction, otherwise);
        self.require_member(unit, class, otherwise);
    }

    /// Fails unless membership of the adjacent character is as `wanted`. The edge of the subject counts as `edge`.
    fn peek(&mut self, class: &Class, direction: Direction, wanted: bool, edge: bool) {
        let next = self.out.create_block();
        let outcome = |is_member: bool| if is_member == wanted { next } else { self.fail };
        let (member, other, at_edge) = (outcome(true), outcome(false), outcome(edge));
        let unit = self.adjacent(direction, at_edge);
        self.require_member(unit, class, other);
        self.jump(member);
        self.out.switch_to_block(next);
    }

    fn assert(&mut self, assertion: Assertion) {
        let class = &Class::of_assertion(assertion);
        match assertion {
            Assertion::Start | Assertion::End => {
                let (position, edge) =
                    (self.here(), if assertion == Assertion::End { self.length } else { self.word(0) });
                let holds = self.out.ins().icmp(IntCC::Equal, position, edge);
                self.require(holds, self.fail);
            }
            Assertion::LineStart => self.peek(class, Direction::Backward, true, true),
            Assertion::LineEnd => self.peek(class, Direction::Forward, true, true),
            Assertion::WordBoundary { negated, .. } => {
                let [after_other, next] = [(); 2].map(|()| self.out.create_block());
                self.require_adjacent(class, Direction::Backward, after_other);
                self.peek(class, Direction::Forward, negated, false);
                self.jump(next);
                self.out.switch_to_block(after_other);
                self.peek(class, Direction::Forward, !negated, false);
                self.jump(next);
                self.out.switch_to_block(next);
            }
        }
    }

    fn fork(&mut self, first: Target, second: Target, guards: &[SymbolSet; 2]) -> Flow {
        let only_second = self.out.create_block();
        self.require_next(guards[0], only_second);
        if !guards[0].is_disjoint(guards[1]) {
            self.require_next(guards[1] | guards[0].complement(), self.blocks[first.index()]);
            self.push_retry(second);
        }
        self.go_to(first);
        // Whatever comes next tests the same, or fails later.
        self.out.switch_to_block(only_second);
        self.go_to(second)
    }

    fn switch(&mut self, switch: &Switch) -> Flow {
        let targets: Vec<Block> = switch.targets.iter().map(|target| self.blocks[target.index()]).collect();
        let unit = self.adjacent(Direction::Forward, targets[usize::from(switch.choice[Symbol::END.index()])]);
        let table = self.tables.keep(switch.choice);
        let choice = self.look_up(table, unit);
        self.branch_by_table(choice, &targets);
        Flow::Ends
    }

    fn push_retry(&mut self, target: Target) {
        let known = self.retries.iter().find(|retry| retry.0 == target.index()).map(|retry| retry.2);
        let kind = known.unwrap_or_else(|| {
            let (block, kind) = self.new_choice();
            self.retries.push((target.index(), block, kind));
            kind
        });
        let position = self.here();
        self.push(kind, &[position]);
    }

    fn clear(&mut self, register: Register) {
        let (old, unmatched, next) = (self.get(register), self.word(UNMATCHED.into()), self.out.create_block());
        let is_set = self.out.ins().icmp(IntCC::NotEqual, old, unmatched);
        self.require(is_set, next);
        self.set_undoably(register, unmatched);
        self.jump(next);
        self.out.switch_to_block(next);
    }

    pub(super) fn word(&mut self, bits: i64) -> Value {
        self.out.ins().iconst(WORD, bits)
    }

    pub(super) fn here(&mut self) -> Value {
        self.out.use_var(self.position)
    }

    pub(super) fn move_to(&mut self, position: Value) {
        self.out.def_var(self.position, position);
    }

    pub(super) fn advance(&mut self, units: i64) {
        let position = self.here();
        let position = self.out.ins().iadd_imm_s(position, units);
        self.move_to(position);
    }

    pub(super) fn jump(&mut self, target: Block) {
        self.out.ins().jump(target, &[]);
    }

    /// Goes on in a new block if `test` is nonzero, and otherwise at `otherwise`.
    pub(super) fn require(&mut self, test: Value, otherwise: Block) {
        let next = self.out.create_block();
        self.out.ins().brif(test, next, &[], otherwise, &[]);
        self.out.switch_to_block(next);
    }

    /// The last target also serves any larger index.
    pub(super) fn branch_by_table(&mut self, index: Value, targets: &[Block]) {
        let calls: Vec<_> = targets.iter().map(|&target| self.out.func.dfg.block_call(target, &[])).collect();
        let (default, cases) = calls.split_last().expect("there is a target");
        let table = self.out.create_jump_table(ir::JumpTableData::new(*default, cases));
        let index = self.out.ins().ireduce(types::I32, index);
        self.out.ins().br_table(index, table);
    }

    pub(super) fn finish_with(&mut self, outcome: isize) {
        let outcome = self.word(outcome as i64);
        self.out.ins().return_(&[outcome]);
    }
}
