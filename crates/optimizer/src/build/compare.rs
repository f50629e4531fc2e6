//! Tests: making them, folding them, and learning from their outcome.

use surmise_bytecode::{Comparison, TypeName};
use surmise_deopt::DeoptReason;
use surmise_runtime::helpers::Helper;
use surmise_runtime::{Kind, Types, Value};

use super::Builder;
use super::convert::NUMERIC;
use super::facts::Range;
use crate::ir::*;
use crate::place::Place;

fn negated(op: Comparison) -> Comparison {
    match op {
        Comparison::Less => Comparison::GreaterEqual,
        Comparison::LessEqual => Comparison::Greater,
        Comparison::Greater => Comparison::LessEqual,
        Comparison::GreaterEqual => Comparison::Less,
        Comparison::Equal | Comparison::StrictEqual => Comparison::NotEqual,
        Comparison::NotEqual | Comparison::StrictNotEqual => Comparison::Equal,
    }
}

/// Whether the comparison holds for all int32s in the ranges.
fn always(op: Comparison, a: Range, b: Range) -> bool {
    match op {
        Comparison::Less | Comparison::LessEqual => op.holds(a.max, b.min),
        Comparison::Greater | Comparison::GreaterEqual => op.holds(a.min, b.max),
        Comparison::Equal | Comparison::StrictEqual => a == b && a.min == a.max,
        Comparison::NotEqual | Comparison::StrictNotEqual => a.max < b.min || b.max < a.min,
    }
}

/// Values of these types are equal only if their bits are.
const IDENTICAL: Types = Types::OBJECT.union(Types::SYMBOL).union(Types::BOOLEAN).union(Types::NULLISH);

impl Builder<'_, '_> {
    fn test(&mut self, op: Op, inputs: &[NodeId]) -> NodeId {
        self.emit(op, Repr::Bool, inputs)
    }

    pub(super) fn not(&mut self, test: NodeId) -> NodeId {
        match (self.known_int(test), self.op(test)) {
            (Some(outcome), _) => self.bool_constant(outcome == 0),
            (None, Op::Not) => self.input(test, 0),
            (None, _) => self.test(Op::Not, &[test]),
        }
    }

    pub(super) fn has_type(&mut self, value: NodeId, wanted: Types) -> NodeId {
        let value = self.resolve(value);
        let possible = self.types(value);
        if wanted.contains(possible) || !wanted.intersects(possible) {
            return self.bool_constant(wanted.contains(possible));
        }
        let value = self.tagged(value);
        self.test(Op::HasType { wanted: wanted & possible, possible }, &[value])
    }

    /// Whether two values or words have the same bits. At most one may be a number.
    pub(super) fn same(&mut self, a: NodeId, b: NodeId) -> NodeId {
        let (a, b) = (self.resolve(a), self.resolve(b));
        let is_fresh = |id| self.op(id) == Op::Virtual;
        let is_hole = |id| self.known(id) == Some(surmise_snapshot::Known::HOLE);
        let never_hole = |id| self.types(id) != Types::ANY || matches!(self.op(id), Op::Parameter(_));
        let differ = is_fresh(a)
            || is_fresh(b)
            || self.known(a).and(self.known(b)).is_some()
            || !self.types(a).intersects(self.types(b))
            || (is_hole(b) && never_hole(a));
        if a == b || self.known(a).is_some_and(|known| Some(known) == self.known(b)) {
            self.bool_constant(true)
        } else if differ {
            self.bool_constant(false)
        } else {
            let (a, b) = (self.tagged(a), self.tagged(b));
            self.test(Op::Same, &[a, b])
        }
    }

    pub(super) fn is_value(&mut self, value: NodeId, immediate: Value) -> NodeId {
        let constant = self.immediate(immediate);
        self.same(value, constant)
    }

    pub(super) fn compare_ints(&mut self, op: Comparison, a: NodeId, b: NodeId) -> NodeId {
        let (left, right) = if a == b { (Range::only(0), Range::only(0)) } else { (self.range(a), self.range(b)) };
        if always(op, left, right) || always(negated(op), left, right) {
            return self.bool_constant(always(op, left, right));
        }
        self.test(Op::CompareInts(op), &[a, b])
    }

    /// Whether `0 <= index < length`.
    pub(super) fn below(&mut self, index: NodeId, length: NodeId) -> NodeId {
        // An earlier check has usually shown the index not to be negative, which would pick the other test.
        let is_settled = self.numbered(Op::Below, &[index, length]).is_some_and(|test| self.known_int(test).is_some());
        if !is_settled && self.range(index).min >= 0 && self.range(length).min >= 0 {
            return self.compare_ints(Comparison::Less, index, length);
        }
        self.test(Op::Below, &[index, length])
    }

    pub(super) fn one_of(&mut self, int: NodeId, choices: impl IntoIterator<Item = i32>) -> NodeId {
        let range = self.range(int);
        let mut choices: Vec<i32> = choices.into_iter().filter(|&choice| range.contains(choice.into())).collect();
        choices.sort_unstable();
        choices.dedup();
        match choices[..] {
            [] => self.bool_constant(false),
            _ if choices.len() as i64 == range.max - range.min + 1 => self.bool_constant(true),
            [only] => self.compare_with(Comparison::Equal, int, only),
            _ => {
                let inputs: Vec<NodeId> =
                    [int].into_iter().chain(choices.into_iter().map(|choice| self.int_constant(choice))).collect();
                self.test(Op::OneOf, &inputs)
            }
        }
    }

    /// Narrows what is known of a test's operands.
    pub(super) fn learn_outcome(&mut self, test: NodeId, holds: bool) {
        self.learn_range(test, Range::only(holds));
        let inputs = self.graph[test].inputs.clone();
        match self.op(test) {
            Op::Not => self.learn_outcome(inputs[0], !holds),
            Op::HasType { wanted, .. } => self.learn_types(inputs[0], if holds { wanted } else { !wanted }),
            Op::IsTruthy(_) if holds => self.learn_types(inputs[0], !Types::NULLISH),
            Op::Same if holds && self.repr(inputs[0]) == Repr::Tagged => {
                self.learn_types(inputs[0], self.types(inputs[1]))
            }
            Op::Below if holds && self.range(inputs[1]).min >= 0 => {
                self.learn_range(inputs[0], Range::up_to(self.range(inputs[1]).max - 1))
            }
            Op::OneOf if holds => {
                self.learn_range(inputs[0], self.range(inputs[1]).join(self.range(inputs[inputs.len() - 1])))
            }
            Op::CompareInts(op) => {
                let (a, b) = (inputs[0], inputs[1]);
                let (low, high, gap) = match if holds { op } else { negated(op) } {
                    Comparison::Less => (a, b, 1),
                    Comparison::LessEqual => (a, b, 0),
                    Comparison::Greater => (b, a, 1),
                    Comparison::GreaterEqual => (b, a, 0),
                    Comparison::Equal | Comparison::StrictEqual => return self.learn_range(a, self.range(b)),
                    Comparison::NotEqual | Comparison::StrictNotEqual => return,
                };
                self.learn_range(low, Range { max: self.range(high).max - gap, ..Range::INT });
                self.learn_range(high, Range { min: self.range(low).min + gap, ..Range::INT });
            }
            _ => {}
        }
    }

    /// `seen` says which types to be quick for.
    pub(super) fn truthy(&mut self, value: NodeId, seen: Types) -> NodeId {
        let value = self.unwrapped(value);
        if let Some(known) = self.known(value) {
            return self.bool_constant(self.snapshot.is_truthy(known));
        }
        match (self.repr(value), self.types(value)) {
            (Repr::Bool, _) => value,
            (_, Types::OBJECT | Types::NULLISH) => self.bool_constant(self.is(value, Types::OBJECT)),
            (_, Types::BOOLEAN) => self.is_value(value, Value::TRUE),
            (_, Types::INT) => {
                let int = self.int(value);
                self.compare_with(Comparison::NotEqual, int, 0)
            }
            (Repr::Double, _) => {
                let (size, zero) = (self.emit(Op::Abs, Repr::Double, &[value]), self.double_constant(0.0));
                self.test(Op::CompareDoubles(Comparison::Greater), &[size, zero])
            }
            (_, types) => self.test(Op::IsTruthy(if types.intersects(seen) { types & seen } else { types }), &[value]),
        }
    }

    /// Whether an object's kind is at least `kind`, or exactly that.
    pub(super) fn has_kind(&mut self, cell: NodeId, op: Comparison, kind: Kind) -> NodeId {
        match self.known(cell).and_then(|known| self.snapshot.kind(known)) {
            Some(known) => self.bool_constant(op.holds(known, kind)),
            None => {
                let actual = self.load(Place::KIND, cell);
                self.compare_with(op, actual, kind as i32)
            }
        }
    }

    /// Sends the flow where `typeof value` is not `name` to the edges that it gives.
    pub(super) fn split_on_typeof(&mut self, value: NodeId, name: TypeName) -> Vec<super::flow::Edge> {
        let types = match name {
            TypeName::Undefined => {
                let test = self.is_value(value, Value::UNDEFINED);
                return vec![self.split(test)];
            }
            TypeName::Boolean => Types::BOOLEAN,
            TypeName::Number => Types::NUMBER,
            TypeName::String => Types::STRING,
            TypeName::Symbol => Types::SYMBOL,
            TypeName::BigInt => Types::BIGINT,
            TypeName::Object | TypeName::Function => Types::OBJECT,
        };
        let mut null = None;
        if name == TypeName::Object {
            let is_null = self.is_value(value, Value::NULL);
            let not_null = self.not(is_null);
            null = Some(self.split(not_null));
        }
        let test = self.has_type(value, types);
        let mut failures = vec![self.split(test)];
        if types == Types::OBJECT {
            let test = self.has_kind(
                value,
                if name == TypeName::Object { Comparison::Less } else { Comparison::GreaterEqual },
                Kind::CallableProxy,
            );
            failures.push(self.split(test));
        }
        if let Some(null) = null {
            let edges = vec![self.leave(), null];
            self.merge(edges);
        }
        failures
    }

    /// `None` if the comparison must be generic.
    pub(super) fn compare(&mut self, op: Comparison, a: NodeId, b: NodeId, seen: Types) -> Option<NodeId> {
        let positive = match op {
            Comparison::NotEqual => Comparison::Equal,
            Comparison::StrictNotEqual => Comparison::StrictEqual,
            _ => op,
        };
        if positive != op {
            return self.compare(positive, a, b, seen).map(|test| self.not(test));
        }
        let seen = if self.may_speculate() && !seen.is_empty() { seen } else { Types::ANY };
        let (left, right) = (self.expected(a, seen), self.expected(b, seen));
        let is_equality = matches!(op, Comparison::Equal | Comparison::StrictEqual);
        let unboxed = |id| self.repr(self.unwrapped(id)) == Repr::Double;
        if left | right == Types::INT && !unboxed(a) && !unboxed(b) {
            let (a, b) = (self.int(a), self.int(b));
            return Some(self.compare_ints(op, a, b));
        }
        let converts = match op {
            Comparison::StrictEqual => Types::NUMBER,
            Comparison::Equal => NUMERIC - Types::NULLISH,
            _ => NUMERIC,
        };
        if let Some((a, b)) = self.code_unit(a).zip(self.code_unit(b)) {
            return Some(self.compare_ints(op, a, b));
        }
        if converts.contains(left | right) {
            if is_equality {
                self.expect_types(a, converts, DeoptReason::NotNumber);
                self.expect_types(b, converts, DeoptReason::NotNumber);
            }
            let (a, b) = (self.double(a, left | Types::NUMBER), self.double(b, right | Types::NUMBER));
            return Some(match self.known_number(a).zip(self.known_number(b)) {
                Some((a, b)) => self.bool_constant(op.holds(a, b)),
                None => self.test(Op::CompareDoubles(op), &[a, b]),
            });
        }
        if left | right == Types::BIGINT {
            return Some(self.order_bigints(op, a, b));
        }
        match op {
            Comparison::StrictEqual => Some(self.strictly_equal(a, left, b, right)),
            Comparison::Equal => self.loosely_equal(a, left, b, right),
            _ => (left | right == Types::STRING).then(|| self.order_strings(op, a, b)),
        }
    }

    pub(super) fn strictly_equal(&mut self, a: NodeId, left: Types, b: NodeId, right: Types) -> NodeId {
        let widened = |types: Types| if types.intersects(Types::NUMBER) { types | Types::NUMBER } else { types };
        let atoms = [a, b].map(|side| self.known(side).is_some_and(|known| self.snapshot.is_atom(known)));
        if !widened(self.types(a)).intersects(self.types(b)) {
            return self.bool_constant(false);
        }
        if self.is(a, IDENTICAL) || self.is(b, IDENTICAL) || atoms == [true; 2] {
            return self.same(a, b);
        }
        if let Some(side) = [(a, left), (b, right)].into_iter().find(|side| IDENTICAL.contains(side.1)) {
            self.expect_types(side.0, side.1, DeoptReason::WrongType);
            return self.same(a, b);
        }
        let (a, b) = (self.tagged(a), self.tagged(b));
        self.test(Op::StrictlyEqual(self.types(a), self.types(b)), &[a, b])
    }

    /// The only unit of a string that is known to have one.
    fn code_unit(&mut self, string: NodeId) -> Option<NodeId> {
        match self.op(string) {
            Op::UnitString => Some(self.input(string, 0)),
            Op::Constant(known) => self.snapshot.sole_unit(known).map(|unit| self.int_constant(unit.into())),
            _ => None,
        }
    }

    fn order_strings(&mut self, op: Comparison, a: NodeId, b: NodeId) -> NodeId {
        let [a, b] = [a, b].map(|side| self.stringified(side, Types::STRING));
        let order = self.helper(Helper::OrderStrings, &[a, b]);
        let order = self.emit(Op::UnboxInt, Repr::Int, &[order]);
        self.compare_with(op, order, 0)
    }

    fn loosely_equal(&mut self, a: NodeId, left: Types, b: NodeId, right: Types) -> Option<NodeId> {
        let both = left | right;
        let kind = [Types::OBJECT, Types::STRING, Types::NUMBER, Types::BOOLEAN, Types::SYMBOL]
            .into_iter()
            .find(|&kind| (kind | Types::NULLISH).contains(both))?;
        for side in [a, b] {
            self.expect_types(side, kind | (both & Types::NULLISH), DeoptReason::WrongType);
        }
        let is_nullish = self.has_type(a, Types::NULLISH);
        Some(self.choose(
            is_nullish,
            |builder| builder.has_type(b, Types::NULLISH),
            |builder| builder.strictly_equal(a, builder.types(a), b, builder.types(b)),
        ))
    }
}
