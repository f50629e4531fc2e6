//! Unary and binary operators.

use smallvec::SmallVec;
use surmise_parser::Span;
use surmise_parser::ast::{BinaryOp, ExprId, ExprKind, UnaryOp};

use super::assembler::{CALL, KEYED, TYPES};
use super::compiler::{Arg, Compiler};
use crate::{Comparison, Dst, Instr, Reg, RuntimeOp};

impl Compiler<'_> {
    pub(super) fn unary(&mut self, op: UnaryOp, operand: ExprId, dst: Reg) {
        let position = self.asm.position;
        let make: fn(Dst, Reg) -> Instr = match op {
            UnaryOp::Minus => |dst, src| Instr::Negate { dst, src, slot: TYPES },
            UnaryOp::Plus => |dst, src| Instr::ToNumber { dst, src, slot: TYPES },
            UnaryOp::BitNot => |dst, src| Instr::BitNot { dst, src, slot: TYPES },
            UnaryOp::Not => |dst, src| Instr::Not { dst, src },
            UnaryOp::Typeof => {
                let src = self.typeof_operand(operand);
                return self.emit(Instr::Typeof { dst: Dst(dst), src });
            }
            UnaryOp::Void => {
                self.effect(operand);
                return self.load_undefined(dst);
            }
            UnaryOp::Delete => return self.delete(operand, dst),
        };
        let src = self.operand(operand);
        self.at(position);
        self.emit(make(Dst(dst), src));
    }

    pub(super) fn typeof_operand(&mut self, operand: ExprId) -> Reg {
        match self.ast[operand].kind {
            ExprKind::Identifier(reference) if self.ast[reference].binding.is_none() => {
                let dst = self.temp();
                let holder = self.find_holder(reference, None);
                self.load_name(reference, holder, true, dst);
                dst
            }
            _ => self.operand(operand),
        }
    }

    fn delete(&mut self, operand: ExprId, dst: Reg) {
        let span = self.ast[operand].span;
        let (object, key, optional) = match self.ast[operand].kind {
            ExprKind::Identifier(reference) => return self.delete_name(reference, dst),
            ExprKind::OptionalChain(chain) => {
                return self.optionally(|c| c.delete(chain, dst), |c| c.load_boolean(dst, true));
            }
            ExprKind::Member { object, name, optional } => (object, Arg::Name(name), optional),
            ExprKind::Index { object, index, optional } => (object, Arg::Expr(index), optional),
            ExprKind::SuperMember { key, this, .. } => {
                self.hidden_operand(this);
                self.effect(key);
                return self.throw_new(RuntimeOp::NewReferenceError, "Unsupported reference to 'super'");
            }
            _ => {
                self.effect(operand);
                return self.load_boolean(dst, true);
            }
        };
        let object = self.operand(object);
        self.stop_if_missing(optional, object);
        self.at(span.start);
        self.runtime(RuntimeOp::Delete, dst, &[Arg::Reg(object), key, Arg::Flag(self.strict)]);
    }

    /// Walks down the left operands with a loop, since a long sum is a deep tree.
    pub(super) fn binary(&mut self, expr: ExprId, dst: Reg) {
        if self.is_cheaper_as_branch(expr) {
            return self.boolean(dst, |c, otherwise| c.branch(expr, false, otherwise));
        }
        let mut steps: SmallVec<[(BinaryOp, ExprId, u32); 8]> = SmallVec::new();
        let mut first = expr;
        while let ExprKind::Binary { op, left, right } = self.ast[first].kind
            && self.literal(first).is_none()
        {
            steps.push((op, right, self.ast[left].span.end));
            first = left;
        }
        let Some((op, second, _)) = steps.last_mut() else { unreachable!("literals are folded") };
        if matches!(op, BinaryOp::Mul | BinaryOp::BitAnd | BinaryOp::BitOr) && self.int_literal(first).is_some() {
            std::mem::swap(&mut first, second);
        }
        let second: Span = self.ast[*second].span;
        let (mut left, partial) = match self.in_variable(first, second) {
            Some(variable) => (variable, if steps.len() > 1 { self.temp() } else { dst }),
            None => {
                let partial = self.temp();
                self.value(first, partial);
                (partial, partial)
            }
        };
        while let Some((op, right, position)) = steps.pop() {
            let result = if steps.is_empty() { dst } else { partial };
            self.apply(op, left, right, position, result);
            left = result;
        }
    }

    /// Evaluates `right`, and computes `a op right`.
    pub(super) fn apply(&mut self, op: BinaryOp, a: Reg, right: ExprId, position: u32, dst: Reg) {
        let dst = Dst(dst);
        let instr = self.int_literal(right).and_then(|b| with_int(op, dst, a, b)).unwrap_or_else(|| {
            let b = self.with_temps(|c| c.operand(right));
            with_register(op, dst, a, b)
        });
        self.at(position);
        self.emit(instr);
    }
}

fn with_int(op: BinaryOp, dst: Dst, a: Reg, b: i32) -> Option<Instr> {
    let slot = TYPES;
    match op {
        BinaryOp::Add => Some(Instr::AddInt { dst, a, b, slot }),
        BinaryOp::Sub => Some(Instr::SubInt { dst, a, b, slot }),
        BinaryOp::Mul => Some(Instr::MulInt { dst, a, b, slot }),
        BinaryOp::BitAnd => Some(Instr::BitAndInt { dst, a, b, slot }),
        BinaryOp::BitOr => Some(Instr::BitOrInt { dst, a, b, slot }),
        BinaryOp::Shl => Some(Instr::ShlInt { dst, a, b, slot }),
        BinaryOp::Shr => Some(Instr::SarInt { dst, a, b, slot }),
        BinaryOp::UShr => Some(Instr::ShrInt { dst, a, b, slot }),
        BinaryOp::Div
        | BinaryOp::Rem
        | BinaryOp::Pow
        | BinaryOp::BitXor
        | BinaryOp::Eq
        | BinaryOp::NotEq
        | BinaryOp::StrictEq
        | BinaryOp::StrictNotEq
        | BinaryOp::Lt
        | BinaryOp::LtEq
        | BinaryOp::Gt
        | BinaryOp::GtEq
        | BinaryOp::In
        | BinaryOp::Instanceof => None,
    }
}

fn with_register(op: BinaryOp, dst: Dst, a: Reg, b: Reg) -> Instr {
    let slot = TYPES;
    let compare = |op| Instr::Compare { op, dst, a, b, slot };
    match op {
        BinaryOp::Add => Instr::Add { dst, a, b, slot },
        BinaryOp::Sub => Instr::Sub { dst, a, b, slot },
        BinaryOp::Mul => Instr::Mul { dst, a, b, slot },
        BinaryOp::Div => Instr::Div { dst, a, b, slot },
        BinaryOp::Rem => Instr::Rem { dst, a, b, slot },
        BinaryOp::Pow => Instr::Pow { dst, a, b, slot },
        BinaryOp::Shl => Instr::Shl { dst, a, b, slot },
        BinaryOp::Shr => Instr::Sar { dst, a, b, slot },
        BinaryOp::UShr => Instr::Shr { dst, a, b, slot },
        BinaryOp::BitAnd => Instr::BitAnd { dst, a, b, slot },
        BinaryOp::BitOr => Instr::BitOr { dst, a, b, slot },
        BinaryOp::BitXor => Instr::BitXor { dst, a, b, slot },
        BinaryOp::Eq => compare(Comparison::Equal),
        BinaryOp::NotEq => compare(Comparison::NotEqual),
        BinaryOp::StrictEq => compare(Comparison::StrictEqual),
        BinaryOp::StrictNotEq => compare(Comparison::StrictNotEqual),
        BinaryOp::Lt => compare(Comparison::Less),
        BinaryOp::LtEq => compare(Comparison::LessEqual),
        BinaryOp::Gt => compare(Comparison::Greater),
        BinaryOp::GtEq => compare(Comparison::GreaterEqual),
        BinaryOp::In => Instr::In { dst, key: a, object: b, slot: KEYED },
        BinaryOp::Instanceof => Instr::InstanceOf { dst, value: a, class: b, slot: CALL },
    }
}
