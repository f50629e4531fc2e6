//! Tests, as jumps wherever they can be.

use cranelift_codegen::ir::condcodes::{CondCode, FloatCC, IntCC};
use cranelift_codegen::ir::{self, Block, InstBuilder, types};
use surmise_bytecode::Comparison;
use surmise_platform::HAS_UNORDERED_COMPARISONS;
use surmise_runtime::helpers::Helper;
use surmise_runtime::{Kind, Types, Value, layout};

use super::{Lowering, WORD};
use crate::ir::*;

fn conditions(op: Comparison) -> (IntCC, FloatCC) {
    match op {
        Comparison::Less => (IntCC::SignedLessThan, FloatCC::LessThan),
        Comparison::LessEqual => (IntCC::SignedLessThanOrEqual, FloatCC::LessThanOrEqual),
        Comparison::Greater => (IntCC::SignedGreaterThan, FloatCC::GreaterThan),
        Comparison::GreaterEqual => (IntCC::SignedGreaterThanOrEqual, FloatCC::GreaterThanOrEqual),
        Comparison::Equal | Comparison::StrictEqual => (IntCC::Equal, FloatCC::Equal),
        Comparison::NotEqual | Comparison::StrictNotEqual => (IntCC::NotEqual, FloatCC::NotEqual),
    }
}

impl Lowering<'_> {
    pub(super) fn is_constant(&mut self, value: ir::Value, constant: Value) -> ir::Value {
        self.out.ins().icmp_imm_u(IntCC::Equal, value, constant.bits() as i64)
    }

    /// For one of the sets that the bits alone decide: `INT`, `NUMBER`, `BOOLEAN`, `NULLISH` and `CELL`.
    pub(super) fn has_immediate_type(&mut self, value: ir::Value, set: Types) -> ir::Value {
        let (mask, condition, expected) = match set {
            Types::INT => {
                return self.out.ins().icmp_imm_u(IntCC::UnsignedGreaterThanOrEqual, value, Value::INT_TAG as i64);
            }
            Types::NUMBER => (Value::INT_TAG, IntCC::NotEqual, 0),
            Types::BOOLEAN => (!(Value::TRUE.bits() ^ Value::FALSE.bits()), IntCC::Equal, Value::FALSE.bits()),
            Types::NULLISH => (!(Value::NULL.bits() ^ Value::UNDEFINED.bits()), IntCC::Equal, Value::NULL.bits()),
            _ => (Value::NOT_CELL_MASK, IntCC::Equal, 0),
        };
        let masked = self.out.ins().band_imm_s(value, mask as i64);
        self.out.ins().icmp_imm_u(condition, masked, expected as i64)
    }

    /// A test that is one instruction.
    fn simple_test(&mut self, id: NodeId) -> Option<ir::Value> {
        let condition = match self.graph[id].op {
            Op::CompareInts(op) => conditions(op).0,
            Op::Below => IntCC::UnsignedLessThan,
            Op::Same => IntCC::Equal,
            Op::CompareDoubles(op) => {
                let (a, b) = (self.operand(id, 0), self.operand(id, 1));
                return Some(self.out.ins().fcmp(conditions(op).1, a, b));
            }
            _ => return None,
        };
        let (a, b) = (self.operand(id, 0), self.operand(id, 1));
        Some(self.out.ins().icmp(condition, a, b))
    }

    pub(super) fn test_value(&mut self, id: NodeId) -> ir::Value {
        if self.graph[id].op == Op::Not {
            let flag = self.operand(id, 0);
            return self.out.ins().bxor_imm_u(flag, 1);
        }
        self.simple_test(id).unwrap_or_else(|| {
            let ([no, yes], (done, result)) = ([(); 2].map(|()| self.out.create_block()), self.join_block(types::I8));
            self.branch(id, yes, no);
            for (block, outcome) in [(yes, 1), (no, 0)] {
                self.switch_to(block);
                let outcome = self.out.ins().iconst(types::I8, outcome);
                self.jump_with(done, outcome);
            }
            self.switch_to(done);
            result
        })
    }

    /// Cranelift lays a branch's second target out first, so the likelier one must be that.
    pub(super) fn branch_preferring(&mut self, test: ir::Value, likely: Block, other: Block) {
        let dfg = &self.out.func.dfg;
        let opposite = match dfg.value_def(test).inst().map(|inst| dfg.insts[inst]) {
            Some(ir::InstructionData::IntCompare { cond, args: [a, b], .. }) => {
                self.out.ins().icmp(cond.complement(), a, b)
            }
            Some(ir::InstructionData::FloatCompare { cond, args: [a, b], .. }) if HAS_UNORDERED_COMPARISONS => {
                self.out.ins().fcmp(cond.complement(), a, b)
            }
            _ => self.out.ins().icmp_imm_u(IntCC::Equal, test, 0),
        };
        self.out.ins().brif(opposite, other, &[], likely, &[]);
    }

    fn decide(&mut self, test: ir::Value, yes: Block, no: Block) {
        if Some(yes) == self.fallthrough {
            self.branch_preferring(test, yes, no)
        } else {
            _ = self.out.ins().brif(test, yes, &[], no, &[])
        }
    }

    /// Ends the current block.
    pub(super) fn branch(&mut self, id: NodeId, yes: Block, no: Block) {
        let node = &self.graph[id];
        match node.op {
            Op::BoolConstant(holds) => _ = self.out.ins().jump(if holds { yes } else { no }, &[]),
            Op::Not => self.branch(node.inputs[0], no, yes),
            Op::HasTrueSign => {
                let (result, zero) = (self.operand(id, 0), self.out.create_block());
                self.decide(result, yes, zero);
                self.in_cold_block(zero, |lowering| {
                    let (a, b) = (lowering.operand(id, 1), lowering.operand(id, node.inputs.len() - 1));
                    let signs = lowering.out.ins().bor(a, b);
                    let is_positive = lowering.out.ins().icmp_imm_s(IntCC::SignedGreaterThanOrEqual, signs, 0);
                    lowering.decide(is_positive, yes, no);
                });
            }
            Op::OneOf => self.one_of(&node.inputs, yes, no),
            Op::HasType { wanted, possible } => {
                let value = self.operand(id, 0);
                self.has_type(value, wanted, possible, yes, no);
            }
            Op::IsTruthy(likely) => {
                let value = self.operand(id, 0);
                self.is_truthy(value, likely, yes, no);
            }
            Op::StrictlyEqual(left, right) => {
                let (a, b) = (self.operand(id, 0), self.operand(id, 1));
                self.strictly_equal([(a, left), (b, right)], yes, no);
            }
            _ => {
                let test = self.value(id);
                self.decide(test, yes, no);
            }
        }
    }

    /// Consecutive choices take one comparison together.
    fn one_of(&mut self, inputs: &[NodeId], yes: Block, no: Block) {
        let int = self.value(inputs[0]);
        let choices: Vec<i32> = inputs[1..]
            .iter()
            .filter_map(|&choice| if let Op::IntConstant(choice) = self.graph[choice].op { Some(choice) } else { None })
            .collect();
        let mut runs = choices.chunk_by(|a, b| a + 1 == *b).peekable();
        while let Some(run) = runs.next() {
            let matches = if let [only] = run {
                self.out.ins().icmp_imm_s(IntCC::Equal, int, i64::from(*only))
            } else {
                let distance = self.out.ins().iadd_imm_s(int, -i64::from(run[0]));
                self.out.ins().icmp_imm_u(IntCC::UnsignedLessThan, distance, run.len() as i64)
            };
            if runs.peek().is_some() { self.leave_if(matches, yes) } else { self.decide(matches, yes, no) }
        }
    }

    fn has_kind(&mut self, cell: ir::Value, set: Types) -> ir::Value {
        let (condition, kind) = match set {
            Types::OBJECT => (IntCC::UnsignedGreaterThanOrEqual, Kind::Object),
            Types::STRING => (IntCC::Equal, Kind::String),
            Types::BIGINT => (IntCC::Equal, Kind::BigInt),
            _ => (IntCC::Equal, Kind::Symbol),
        };
        let actual = self.read_byte(cell, layout::KIND);
        self.out.ins().icmp_imm_u(condition, actual, kind as i64)
    }

    /// Peels sets of types off those that are possible, until the rest all go one way.
    fn has_type(&mut self, value: ir::Value, wanted: Types, mut possible: Types, yes: Block, no: Block) {
        let target =
            |set: Types| if wanted.contains(set) { Some(yes) } else { (!wanted.intersects(set)).then_some(no) };
        if let Some(certain) = target(possible) {
            self.out.ins().jump(certain, &[]);
            return;
        }
        loop {
            let (inside, outside) = (possible & wanted, possible - wanted);
            let fewer = if inside.bits().count_ones() <= outside.bits().count_ones() || !inside.intersects(Types::CELL)
            {
                inside
            } else {
                outside
            };
            let by_bits = [Types::CELL, Types::NUMBER, Types::INT, Types::NULLISH, Types::BOOLEAN];
            let is_uniform = |set: &Types| set.intersects(possible) && target(*set & possible).is_some();
            let decisive = by_bits.into_iter().filter(is_uniform).find(|&set| target(possible - set).is_some());
            let (set, test) = if let Some(set) =
                decisive.or(by_bits.into_iter().filter(is_uniform).find(|set| set.intersects(fewer)))
            {
                (set, self.has_immediate_type(value, set))
            } else if target(possible & Types::NUMBER).is_none() {
                (Types::INT, self.has_immediate_type(value, Types::INT))
            } else if let Some(set) = [Types::NUMBER, Types::NULLISH, Types::BOOLEAN]
                .into_iter()
                .find(|set| set.intersects(possible) && target(possible - Types::CELL).is_none())
            {
                (set, self.has_immediate_type(value, set))
            } else if !Types::CELL.contains(possible) {
                (!Types::CELL, self.out.ins().band_imm_s(value, Value::NOT_CELL_MASK as i64))
            } else {
                let set = fewer.iter().next().expect("some types go each way");
                (set, self.has_kind(value, set))
            };
            let taken = target(set & possible).expect("the set goes one way");
            possible -= set;
            match target(possible) {
                Some(rest) => return self.decide(test, taken, rest),
                None => self.leave_if(test, taken),
            }
        }
    }

    fn is_truthy(&mut self, value: ir::Value, likely: Types, yes: Block, no: Block) {
        let slow = self.out.create_block();
        if likely.contains(Types::BOOLEAN) {
            for (constant, target) in [(Value::TRUE, yes), (Value::FALSE, no)] {
                let matches = self.is_constant(value, constant);
                self.leave_if(matches, target);
            }
        }
        if likely.contains(Types::NULLISH) {
            let is_nullish = self.has_immediate_type(value, Types::NULLISH);
            self.leave_if(is_nullish, no);
        }
        if likely.contains(Types::INT) {
            let (is_int, other) = (self.has_immediate_type(value, Types::INT), self.out.create_block());
            self.require(is_int, other);
            let int = self.out.ins().ireduce(types::I32, value);
            self.decide(int, yes, no);
            self.switch_to(other);
        }
        if likely.intersects(Types::OBJECT | Types::STRING) {
            let is_cell = self.has_immediate_type(value, Types::CELL);
            self.require(is_cell, slow);
            let is_object = self.has_kind(value, Types::OBJECT);
            self.leave_if(is_object, yes);
        }
        if likely.contains(Types::STRING) {
            let is_string = self.has_kind(value, Types::STRING);
            self.require(is_string, slow);
            let length = self.read(types::I32, value, layout::STRING_LENGTH);
            self.decide(length, yes, no);
        } else {
            self.out.ins().jump(slow, &[]);
        }
        self.ask_helper(slow, Helper::IsTruthy, &[value], yes, no);
    }

    fn ask_helper(&mut self, block: Block, helper: Helper, arguments: &[ir::Value], yes: Block, no: Block) {
        self.in_cold_block(block, |lowering| {
            let answer = lowering.helper(helper, arguments);
            let holds = lowering.is_constant(answer, Value::TRUE);
            lowering.decide(holds, yes, no);
        });
    }

    /// Goes on if the value has one of the `wanted` types.
    fn require_type(&mut self, (value, possible): (ir::Value, Types), wanted: Types, otherwise: Block) {
        if !wanted.contains(possible) {
            let next = self.out.create_block();
            self.has_type(value, wanted, possible, next, otherwise);
            self.switch_to(next);
        }
    }

    /// For two strings of one length. Those with atoms are told by their addresses, and most others by one byte.
    fn equal_units(&mut self, strings: [ir::Value; 2], yes: Block, no: Block, slow: Block) {
        let (unknown, units) =
            (self.out.create_block(), strings.map(|string| self.read(WORD, string, layout::STRING_DATA)));
        for string in strings {
            let flags = self.read_byte(string, layout::STRING_FLAGS);
            let has_atom = self.out.ins().band_imm_u(flags, i64::from(layout::STRING_HAS_ATOM));
            self.require(has_atom, unknown);
        }
        let same_atom = self.out.ins().icmp(IntCC::Equal, units[0], units[1]);
        self.decide(same_atom, yes, no);

        self.switch_to(unknown);
        // In either width, the first byte is the low one of the first unit.
        const { assert!(cfg!(target_endian = "little")) };
        let length = self.read(types::I32, strings[0], layout::STRING_LENGTH);
        [length, units[0], units[1]].into_iter().for_each(|needed| self.require(needed, slow));
        let [first, second] = units.map(|units| self.read_byte(units, 0));
        let same_start = self.out.ins().icmp(IntCC::Equal, first, second);
        self.decide(same_start, slow, no);
    }

    fn strictly_equal(&mut self, sides: [(ir::Value, Types); 2], yes: Block, no: Block) {
        let [(a, left), (b, right)] = sides;
        let (shared, slow, differ) = (left & right, self.out.create_block(), self.out.create_block());
        let same_bits = self.out.ins().icmp(IntCC::Equal, a, b);
        self.require(same_bits, differ);
        // A double may be NaN.
        if shared.contains(Types::DOUBLE) {
            self.has_type(a, Types::DOUBLE, shared, slow, yes);
        } else {
            self.out.ins().jump(yes, &[]);
        }

        self.switch_to(differ);
        if shared.contains(Types::STRING) {
            let other = self.out.create_block();
            sides.into_iter().for_each(|side| self.require_type(side, Types::STRING, other));
            let [first, second] = [a, b].map(|string| self.read(types::I32, string, layout::STRING_LENGTH));
            let same_length = self.out.ins().icmp(IntCC::Equal, first, second);
            self.require(same_length, no);
            self.equal_units([a, b], yes, no, slow);
            self.switch_to(other);
        }
        // What is left to be equal with other bits: a double and a number, or two BigInts.
        let numbers = left.intersects(Types::NUMBER) && right.intersects(Types::NUMBER);
        let doubtful = shared & Types::BIGINT | if numbers { Types::DOUBLE } else { Types::empty() };
        for (value, possible) in sides.into_iter().filter(|side| side.1.intersects(doubtful)) {
            let next = self.out.create_block();
            self.has_type(value, doubtful, possible, slow, next);
            self.switch_to(next);
        }
        self.out.ins().jump(no, &[]);
        self.ask_helper(slow, Helper::StrictlyEqual, &[a, b], yes, no);
    }
}
