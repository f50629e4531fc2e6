//! Built-in functions that become a few nodes. Each declines before it has done anything observable.

use surmise_bytecode::Comparison;
use surmise_deopt::DeoptReason;
use surmise_runtime::{BinaryOp, Indexing, Intrinsic, Kind, Types, Value, shortcuts};

use surmise_snapshot::Known;

use super::Builder;
use super::calls::Call;
use super::convert::NUMERIC;
use super::facts::Range;
use crate::ir::*;
use crate::place::Place;

impl Builder<'_, '_> {
    pub(super) fn intrinsic(&mut self, intrinsic: Intrinsic, call: &Call) -> Option<NodeId> {
        if let Intrinsic::ArrayConstructor = intrinsic {
            let is_plain =
                call.new_target.is_none_or(|new_target| new_target == call.callee) && call.arguments.len() != 1;
            return is_plain.then(|| {
                self.new_array(if call.arguments.is_empty() { Indexing::Int32 } else { Indexing::Any }, &call.arguments)
            })?;
        }
        (call.new_target.is_none() && self.may_speculate()).then_some(())?;
        let this = call.this;
        let general = |builder: &mut Self| builder.call_plainly(call.clone());
        match (intrinsic, &call.arguments[..]) {
            (Intrinsic::SameValue(_), &[a, b]) if self.is(a, Types::INT) && self.is(b, Types::INT) => {
                self.compare(Comparison::StrictEqual, a, b, Types::INT)
            }
            (Intrinsic::SameValue(shortcut), &[a, b, ..]) => {
                let operands = [a, b].map(|operand| self.tagged(operand));
                let is_identical = self.emit(Op::Same, Repr::Bool, &operands);
                let compare = |builder: &mut Self| builder.shortcut(shortcut, &[this, a, b], general);
                Some(self.choose(is_identical, |builder| builder.constant(Known::immediate(Value::TRUE)), compare))
            }
            (Intrinsic::IteratorNext | Intrinsic::ArrayIteratorNext, _) => {
                Some(self.iterator_result(this, call.callee, general))
            }
            (Intrinsic::Shortcut(shortcut), arguments) => {
                Some(self.shortcut(shortcut, &[&[this], arguments].concat(), general))
            }
            (Intrinsic::HasOwn, &[object, key, ..]) => Some(self.has_own(object, key, general)),
            (Intrinsic::HasOwnProperty, &[key, ..]) => Some(self.has_own(this, key, general)),
            (Intrinsic::FunctionBind, arguments) => self.bind(this, arguments),
            (Intrinsic::NumberIs(test), &[value, ..]) => Some(self.test_number(test, value)),
            (Intrinsic::ConvertedIs(test), &[value, ..]) => {
                let is_number = self.has_type(value, Types::NUMBER);
                if self.may_guess() && self.types(value).intersects(Types::NUMBER) {
                    self.guard(is_number, DeoptReason::NotNumber);
                }
                Some(self.choose(is_number, |builder| builder.test_number(test, value), general))
            }
            (Intrinsic::ToNumber, &[value, ..]) if self.is(value, Types::NUMBER) => Some(value),
            (Intrinsic::ToNumber, &[value, ..]) => Some(self.shortcut(shortcuts::TO_NUMBER, &[this, value], general)),
            (Intrinsic::ToString, &[value, ..]) if !self.types(value).intersects(Types::OBJECT | Types::SYMBOL) => {
                Some(self.stringified(value, self.types(value)))
            }
            (Intrinsic::ToBoolean, &[value, ..]) => Some(self.truthy(value, Types::ANY)),
            (Intrinsic::DataViewGet(scalar), arguments) if self.may_guess() => self.view_get(this, scalar, arguments),
            (Intrinsic::DataViewSet(scalar), arguments) if self.may_guess() => self.view_set(this, scalar, arguments),
            (Intrinsic::DataViewLength, []) if self.may_guess() => Some(self.view_length(this)),
            (Intrinsic::ArrayAt, &[position, ..]) if self.may_guess() => {
                Some(self.element_at(this, Indexing::Any, position))
            }
            (Intrinsic::StringAt, &[position, ..]) if self.may_guess() => {
                Some(self.element_at(this, Indexing::String, position))
            }
            (Intrinsic::StringCodePointAt, &[index, ..]) if self.may_guess() => Some(self.code_point_at(this, index)),
            (Intrinsic::StringCharCodeAt | Intrinsic::StringCharAt, arguments) => {
                let index = arguments.first().copied().unwrap_or_else(|| self.int_constant(0));
                Some(self.character(this, index, matches!(intrinsic, Intrinsic::StringCharAt)))
            }
            (Intrinsic::StringFromCharCode, &[code]) => {
                let (code, mask) = (self.truncated(code, Types::NUMBER), self.int_constant(u16::MAX.into()));
                let unit = self.wrapping(BinaryOp::BitAnd, code, mask);
                Some(self.emit_typed(Op::UnitString, Types::STRING, &[unit]))
            }
            (Intrinsic::ArrayIsArray, &[value, ..]) => {
                let is_object = self.has_type(value, Types::OBJECT);
                let test_kind = |builder: &mut Self| {
                    let is_proxy = builder.has_kind(value, Comparison::Equal, Kind::Proxy);
                    builder.guard_not(is_proxy, DeoptReason::WrongType);
                    let is_revocable = builder.has_kind(value, Comparison::Equal, Kind::CallableProxy);
                    builder.guard_not(is_revocable, DeoptReason::WrongType);
                    builder.has_kind(value, Comparison::Equal, Kind::Array)
                };
                Some(self.choose(is_object, test_kind, |builder| builder.bool_constant(false)))
            }
            (Intrinsic::ArrayPush, &[value]) if self.may_guess() && self.snapshot.assume_plain_holes() => {
                self.rely_on_assumptions();
                let indexing = self.expect_dense_array(this);
                Some(self.push(this, indexing, value))
            }
            (Intrinsic::ArrayPop, _) if self.may_guess() => {
                self.expect_dense_array(this);
                Some(self.pop(this))
            }
            (Intrinsic::TypedArrayLength, []) if self.may_guess() => {
                self.expect_types(this, Types::OBJECT, DeoptReason::NotObject);
                let indexing = self.load(Place::INDEXING, this);
                let is_direct = self.compare_with(Comparison::GreaterEqual, indexing, Indexing::Int8Array as i32);
                self.guard(is_direct, DeoptReason::WrongType);
                Some(self.extent(this, Indexing::Int8Array).0)
            }
            (_, arguments) if arguments.iter().all(|&argument| self.types(argument).intersects(NUMERIC)) => {
                self.math(intrinsic, arguments)
            }
            _ => None,
        }
    }

    fn character(&mut self, string: NodeId, index: NodeId, as_string: bool) -> NodeId {
        self.expect_types(string, Types::STRING, DeoptReason::NotString);
        let (string, index) = (self.tagged(string), self.int(index));
        let length = self.string_length(string);
        let inside = self.below(index, length);
        if self.may_guess() {
            self.guard(inside, DeoptReason::OutOfBounds);
        }
        let read = |builder: &mut Self| {
            let unit = builder.emit_int(Op::CodeUnit, Range::up_to(u16::MAX.into()), &[string, index]);
            let value = if as_string { builder.emit_typed(Op::UnitString, Types::STRING, &[unit]) } else { unit };
            // Boxed, the merge with NaN does not turn every unit into a double.
            builder.tagged(value)
        };
        self.choose(inside, read, |builder| {
            let nothing = if as_string {
                builder.snapshot.empty_string()
            } else {
                surmise_snapshot::Known::immediate(Value::NAN)
            };
            builder.constant(nothing)
        })
    }

    /// Whether the value is an int32, or boxed and worth betting on as one.
    fn looks_like_int(&self, value: NodeId) -> bool {
        let value = self.unwrapped(value);
        let predicted = self.predictions.get(&value).is_none_or(|&types| !types.contains(Types::DOUBLE));
        self.is(value, Types::INT) || (self.types(value) == Types::ANY && predicted && self.may_guess())
    }

    fn math(&mut self, intrinsic: Intrinsic, arguments: &[NodeId]) -> Option<NodeId> {
        let seen = if self.may_guess() { Types::NUMBER } else { NUMERIC };
        let on_double = |builder: &mut Self, op: Op, operands: &[NodeId]| {
            let operands: Vec<NodeId> = operands.iter().map(|&operand| builder.double(operand, seen)).collect();
            builder.emit(op, Repr::Double, &operands)
        };
        Some(match (intrinsic, arguments) {
            (Intrinsic::Unary(function), &[x]) => on_double(self, Op::Math(function as usize), &[x]),
            (Intrinsic::Binary(function), &[x, y]) => on_double(self, Op::Math(function as usize), &[x, y]),
            (Intrinsic::MathSqrt, &[x]) => on_double(self, Op::Sqrt, &[x]),
            (Intrinsic::MathFround, &[x]) => on_double(self, Op::Round(Rounding::Single), &[x]),
            (Intrinsic::MathAbs, &[x]) if self.looks_like_int(x) && self.may_guess() => {
                let (int, zero) = (self.int(x), self.int_constant(0));
                let negated = self.exact(BinaryOp::Sub, zero, int);
                let size = self.extreme(Comparison::Greater, int, negated);
                self.learn_range(size, Range::NATURAL);
                size
            }
            (Intrinsic::MathAbs, &[x]) => on_double(self, Op::Abs, &[x]),
            (Intrinsic::MathFloor | Intrinsic::MathCeil | Intrinsic::MathTrunc | Intrinsic::MathRound, &[x])
                if self.is(self.unwrapped(x), Types::INT) =>
            {
                x
            }
            (Intrinsic::MathFloor | Intrinsic::MathCeil | Intrinsic::MathTrunc | Intrinsic::MathRound, &[x]) => {
                let x = self.double(x, seen);
                let whole = match intrinsic {
                    Intrinsic::MathFloor => on_double(self, Op::Round(Rounding::Floor), &[x]),
                    Intrinsic::MathTrunc => on_double(self, Op::Round(Rounding::Trunc), &[x]),
                    Intrinsic::MathCeil => on_double(self, Op::Round(Rounding::Ceil), &[x]),
                    _ => {
                        let (ceiling, half, one) = (
                            on_double(self, Op::Round(Rounding::Ceil), &[x]),
                            self.double_constant(0.5),
                            self.double_constant(1.0),
                        );
                        let [middle, below] =
                            [half, one].map(|step| on_double(self, Op::Double(BinaryOp::Sub), &[ceiling, step]));
                        let too_high = self.emit(Op::CompareDoubles(Comparison::Greater), Repr::Bool, &[middle, x]);
                        self.select(too_high, below, ceiling)
                    }
                };
                if self.may_guess() { self.int(whole) } else { whole }
            }
            (Intrinsic::MathMin | Intrinsic::MathMax, &[first, ref rest @ ..]) if !rest.is_empty() => {
                let (comparison, op) = if matches!(intrinsic, Intrinsic::MathMin) {
                    (Comparison::Less, Op::Min)
                } else {
                    (Comparison::Greater, Op::Max)
                };
                if arguments.iter().all(|&argument| self.looks_like_int(argument)) {
                    let ints: Vec<NodeId> = arguments.iter().map(|&argument| self.int(argument)).collect();
                    ints.into_iter().reduce(|best, next| self.extreme(comparison, best, next))?
                } else {
                    rest.iter().fold(first, |best, &next| on_double(self, op, &[best, next]))
                }
            }
            (Intrinsic::MathImul, &[a, b]) => {
                let (a, b) = (self.truncated(a, seen), self.truncated(b, seen));
                self.wrapping(BinaryOp::Mul, a, b)
            }
            (Intrinsic::MathClz32, &[x]) => {
                let int = self.truncated(x, seen);
                self.emit_int(Op::LeadingZeros, Range::up_to(32), &[int])
            }
            _ => return None,
        })
    }
}
