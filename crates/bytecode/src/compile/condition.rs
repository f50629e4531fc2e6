//! Expressions that decide where control goes.

use smallvec::SmallVec;
use surmise_parser::ast::{BinaryOp, ExprId, ExprKind, LogicalOp, UnaryOp};

use super::assembler::{Label, TYPES};
use super::compiler::Compiler;
use super::literal::Literal;
use crate::{Instr, Reg, TypeName};

/// A comparison that has a jump instruction.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Relation {
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
    Equal,
    StrictEqual,
}

impl Relation {
    /// The relation, and whether the operator affirms it.
    fn of(op: BinaryOp) -> Option<(Relation, bool)> {
        match op {
            BinaryOp::Lt => Some((Relation::Less, true)),
            BinaryOp::LtEq => Some((Relation::LessEqual, true)),
            BinaryOp::Gt => Some((Relation::Greater, true)),
            BinaryOp::GtEq => Some((Relation::GreaterEqual, true)),
            BinaryOp::Eq | BinaryOp::NotEq => Some((Relation::Equal, op == BinaryOp::Eq)),
            BinaryOp::StrictEq | BinaryOp::StrictNotEq => Some((Relation::StrictEqual, op == BinaryOp::StrictEq)),
            BinaryOp::Add
            | BinaryOp::Sub
            | BinaryOp::Mul
            | BinaryOp::Div
            | BinaryOp::Rem
            | BinaryOp::Pow
            | BinaryOp::Shl
            | BinaryOp::Shr
            | BinaryOp::UShr
            | BinaryOp::BitAnd
            | BinaryOp::BitOr
            | BinaryOp::BitXor
            | BinaryOp::In
            | BinaryOp::Instanceof => None,
        }
    }

    fn mirrored(self) -> Relation {
        match self {
            Relation::Less => Relation::Greater,
            Relation::LessEqual => Relation::GreaterEqual,
            Relation::Greater => Relation::Less,
            Relation::GreaterEqual => Relation::LessEqual,
            Relation::Equal | Relation::StrictEqual => self,
        }
    }

    fn is_equality(self) -> bool {
        matches!(self, Relation::Equal | Relation::StrictEqual)
    }
}

/// A comparison, with any literal on its right.
#[derive(Clone, Copy)]
struct Test {
    relation: Relation,
    affirms: bool,
    left: ExprId,
    right: ExprId,
}

const TYPE_NAMES: [(&str, TypeName); 8] = [
    ("undefined", TypeName::Undefined),
    ("object", TypeName::Object),
    ("boolean", TypeName::Boolean),
    ("number", TypeName::Number),
    ("string", TypeName::String),
    ("symbol", TypeName::Symbol),
    ("bigint", TypeName::BigInt),
    ("function", TypeName::Function),
];

impl Compiler<'_> {
    /// Jumps to `to` if the truth of the expression is `when`.
    pub(super) fn branch(&mut self, expr: ExprId, when: bool, to: Label) {
        if self.must_stop() {
            return;
        }
        if let Some(literal) = self.literal(expr) {
            if literal.is_truthy() == when {
                self.asm.jump(to);
            }
            return;
        }
        self.with_temps(|c| match c.ast[expr].kind {
            ExprKind::Unary { op: UnaryOp::Not, operand } => c.branch(operand, !when, to),
            ExprKind::Logical { op: op @ (LogicalOp::And | LogicalOp::Or), .. } => c.skippable(|c, end| {
                let decisive = op == LogicalOp::Or;
                let (rest, last) = c.logical_operands(op, expr);
                for operand in rest {
                    c.branch(operand, decisive, if decisive == when { to } else { end });
                }
                c.branch(last, when, to);
            }),
            ExprKind::Conditional { .. } => c.conditional(expr, |c, branch| c.branch(branch, when, to)),
            ExprKind::Sequence(items) => {
                let last = c.all_but_last(items);
                c.branch(last, when, to);
            }
            _ => c.branch_on_value(expr, when, to),
        });
    }

    fn branch_on_value(&mut self, expr: ExprId, when: bool, to: Label) {
        if let Some(value) = self.object_test(expr) {
            let src = self.operand(value);
            self.emit(Instr::JumpObject { when, src, to: to.into() });
        } else if let Some(test) = self.test(expr) {
            let when = when == test.affirms;
            if let Some((operand, name)) = self.type_test(test) {
                let src = self.typeof_operand(operand);
                self.emit(Instr::JumpTypeof { when, src, name, to: to.into() });
            } else {
                let a = self.operand_before(test.left, self.ast[test.right].span);
                self.jump_related(when, a, test.relation, test.right, to);
            }
        } else {
            let src = self.operand(expr);
            self.jump_truthy(when, src, to);
        }
    }

    fn test(&self, expr: ExprId) -> Option<Test> {
        let ExprKind::Binary { op, left, right } = self.ast[expr].kind else { return None };
        let (relation, affirms) = Relation::of(op)?;
        Some(match self.literal(left) {
            Some(_) => Test { relation: relation.mirrored(), affirms, left: right, right: left },
            None => Test { relation, affirms, left, right },
        })
    }

    fn type_test(&self, test: Test) -> Option<(ExprId, TypeName)> {
        let ExprKind::Unary { op: UnaryOp::Typeof, operand } = self.ast[test.left].kind else { return None };
        let ExprKind::String(text) = self.ast[test.right].kind else { return None };
        let &(_, name) = TYPE_NAMES.iter().find(|(word, _)| self.spells(text, word))?;
        test.relation.is_equality().then_some((operand, name))
    }

    /// Whether a jump can make the comparison without the general algorithm.
    pub(super) fn is_cheaper_as_branch(&self, expr: ExprId) -> bool {
        self.test(expr).is_some_and(|test| {
            let with_nothing = test.relation.is_equality() && self.literal(test.right).is_some_and(Literal::is_nullish);
            (with_nothing && !matches!(self.ast[test.left].kind, ExprKind::Binary { .. }))
                || self.type_test(test).is_some()
        })
    }

    /// Gives `true` unless `test` jumps to its label.
    pub(super) fn boolean(&mut self, dst: Reg, test: impl FnOnce(&mut Self, Label)) {
        let holds = |c: &mut Self, otherwise| {
            test(c, otherwise);
            c.load_boolean(dst, true);
        };
        self.either(holds, |c| c.load_boolean(dst, false));
    }

    /// Evaluates `right`, and jumps if whether `a` is so related to it is `when`.
    pub(super) fn jump_related(&mut self, when: bool, a: Reg, relation: Relation, right: ExprId, to: Label) {
        let (to, slot) = (to.into(), TYPES);
        let literal = self.literal(right);
        let instr = match (relation, literal, literal.and_then(Literal::int)) {
            (Relation::Less, _, Some(b)) => Instr::JumpLessInt { when, a, b, to, slot },
            (Relation::LessEqual, _, Some(b)) => Instr::JumpLessEqualInt { when, a, b, to, slot },
            (Relation::Greater, _, Some(b)) => Instr::JumpGreaterInt { when, a, b, to, slot },
            (Relation::GreaterEqual, _, Some(b)) => Instr::JumpGreaterEqualInt { when, a, b, to, slot },
            (Relation::Equal, _, Some(b)) => Instr::JumpEqualInt { when, a, b, to, slot },
            (Relation::StrictEqual, _, Some(b)) => Instr::JumpStrictEqualInt { when, a, b, to, slot },
            (Relation::Equal, Some(literal), None) if literal.is_nullish() => Instr::JumpNullish { when, src: a, to },
            (Relation::StrictEqual, Some(Literal::Immediate(value)), None) => Instr::JumpIs { when, src: a, value, to },
            (Relation::StrictEqual, Some(Literal::String(text)), None) => {
                Instr::JumpStrictEqualConst { when, a, b: self.name_constant(text), to, slot }
            }
            (_, _, None) => {
                let b = self.with_temps(|c| c.operand(right));
                match relation {
                    Relation::Less => Instr::JumpLess { when, a, b, to, slot },
                    Relation::LessEqual => Instr::JumpLessEqual { when, a, b, to, slot },
                    Relation::Greater => Instr::JumpGreater { when, a, b, to, slot },
                    Relation::GreaterEqual => Instr::JumpGreaterEqual { when, a, b, to, slot },
                    Relation::Equal => Instr::JumpEqual { when, a, b, to, slot },
                    Relation::StrictEqual => Instr::JumpStrictEqual { when, a, b, to, slot },
                }
            }
        };
        self.at(self.ast[right].span.start);
        self.emit(instr);
    }

    /// The operands of a run of one logical operator, with the last apart.
    fn logical_operands(&self, op: LogicalOp, mut expr: ExprId) -> (SmallVec<[ExprId; 8]>, ExprId) {
        let mut operands = SmallVec::new();
        while let ExprKind::Logical { op: inner, left, right } = self.ast[expr].kind
            && inner == op
        {
            operands.push(right);
            expr = left;
        }
        operands.push(expr);
        let last = operands.remove(0);
        operands.reverse();
        (operands, last)
    }

    /// Jumps if the value of a left operand is the operator's result.
    pub(super) fn jump_if_decided(&mut self, op: LogicalOp, left: Reg, to: Label) {
        match op {
            LogicalOp::And | LogicalOp::Or => self.jump_truthy(op == LogicalOp::Or, left, to),
            LogicalOp::Coalesce => self.jump_nullish(false, left, to),
        }
    }

    pub(super) fn logical(&mut self, op: LogicalOp, expr: ExprId, dst: Reg) {
        let (rest, last) = self.logical_operands(op, expr);
        self.skippable(|c, end| {
            for operand in rest {
                match c.ast[operand].kind {
                    // A falsy `a && b` is of no more use to `||` than its truth.
                    ExprKind::Logical { op: LogicalOp::And, left, right } if op == LogicalOp::Or => {
                        c.skippable(|c, next| {
                            c.branch(left, false, next);
                            c.value(right, dst);
                            c.jump_if_decided(op, dst, end);
                        })
                    }
                    _ => {
                        c.value(operand, dst);
                        c.jump_if_decided(op, dst, end);
                    }
                }
            }
            c.value(last, dst);
        });
    }

    pub(super) fn logical_effect(&mut self, op: LogicalOp, expr: ExprId) {
        let (rest, last) = self.logical_operands(op, expr);
        self.skippable(|c, end| {
            for operand in rest {
                if op == LogicalOp::Coalesce {
                    let left = c.with_temps(|c| c.operand(operand));
                    c.jump_if_decided(op, left, end);
                } else {
                    c.branch(operand, op == LogicalOp::Or, end);
                }
            }
            c.effect(last);
        });
    }

    /// Compiles `a ? b : c ? d : e`, with `finish` for each of its outcomes.
    pub(super) fn conditional(&mut self, mut expr: ExprId, finish: impl Fn(&mut Self, ExprId)) {
        self.skippable(|c, end| {
            while let ExprKind::Conditional { test, consequent, alternate } = c.ast[expr].kind {
                c.skippable(|c, otherwise| {
                    c.branch(test, false, otherwise);
                    finish(c, consequent);
                    c.asm.jump(end);
                });
                expr = alternate;
            }
            finish(c, expr);
        });
    }
}
