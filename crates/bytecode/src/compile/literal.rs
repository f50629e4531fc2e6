//! Expressions whose values are known at compile time.

use surmise_parser::ast::{BinaryOp, ExprId, ExprKind, UnaryOp};
use surmise_parser::{ErrorKind, Name};

use super::compiler::Compiler;
use crate::{Constant, Immediate, Reg};

/// Folding looks no deeper, so that asking about every node of a tree takes linear time.
const FOLD_DEPTH: u8 = 6;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Literal {
    Number(f64),
    String(Name),
    Immediate(Immediate),
}

impl Literal {
    const UNDEFINED: Literal = Literal::Immediate(Immediate::Undefined);

    fn boolean(value: bool) -> Literal {
        Literal::Immediate(if value { Immediate::True } else { Immediate::False })
    }

    pub(super) fn is_truthy(self) -> bool {
        match self {
            Literal::Number(number) => number != 0.0 && !number.is_nan(),
            Literal::String(text) => text != Name::EMPTY,
            Literal::Immediate(value) => value == Immediate::True,
        }
    }

    pub(super) fn is_nullish(self) -> bool {
        matches!(self, Literal::Immediate(Immediate::Null | Immediate::Undefined))
    }

    fn number(self) -> Option<f64> {
        if let Literal::Number(number) = self { Some(number) } else { None }
    }

    pub(super) fn int(self) -> Option<i32> {
        self.number()
            .filter(|&number| f64::from(number as i32).to_bits() == number.to_bits())
            .map(|number| number as i32)
    }
}

fn wrap_to_int32(number: f64) -> i32 {
    (number % 4_294_967_296.0) as i64 as i32
}

fn fold_unary(op: UnaryOp, operand: Literal) -> Option<Literal> {
    match op {
        UnaryOp::Minus => operand.number().map(|number| Literal::Number(-number)),
        UnaryOp::Plus => operand.number().map(Literal::Number),
        UnaryOp::BitNot => operand.number().map(|number| Literal::Number((!wrap_to_int32(number)).into())),
        UnaryOp::Not => Some(Literal::boolean(!operand.is_truthy())),
        UnaryOp::Void => Some(Literal::UNDEFINED),
        UnaryOp::Typeof | UnaryOp::Delete => None,
    }
}

fn fold_binary(op: BinaryOp, a: f64, b: f64) -> Option<f64> {
    let (x, y) = (wrap_to_int32(a), wrap_to_int32(b));
    Some(match op {
        BinaryOp::Add => a + b,
        BinaryOp::Sub => a - b,
        BinaryOp::Mul => a * b,
        BinaryOp::Div => a / b,
        BinaryOp::Rem => a % b,
        BinaryOp::Shl => x.wrapping_shl(y as u32).into(),
        BinaryOp::Shr => x.wrapping_shr(y as u32).into(),
        BinaryOp::UShr => (x as u32).wrapping_shr(y as u32).into(),
        BinaryOp::BitAnd => (x & y).into(),
        BinaryOp::BitOr => (x | y).into(),
        BinaryOp::BitXor => (x ^ y).into(),
        // Other powers are left to the one implementation that the tiers share.
        BinaryOp::Pow if a == 2.0 && b == f64::from(y) && (0..64).contains(&y) => (1u64 << y) as f64,
        BinaryOp::Pow
        | BinaryOp::Eq
        | BinaryOp::NotEq
        | BinaryOp::StrictEq
        | BinaryOp::StrictNotEq
        | BinaryOp::Lt
        | BinaryOp::LtEq
        | BinaryOp::Gt
        | BinaryOp::GtEq
        | BinaryOp::In
        | BinaryOp::Instanceof => return None,
    })
}

impl Compiler<'_> {
    pub(super) fn literal(&self, expr: ExprId) -> Option<Literal> {
        self.fold(expr, FOLD_DEPTH)
    }

    pub(super) fn int_literal(&self, expr: ExprId) -> Option<i32> {
        self.literal(expr)?.int()
    }

    fn fold(&self, expr: ExprId, depth: u8) -> Option<Literal> {
        let depth = depth.checked_sub(1)?;
        match self.ast[expr].kind {
            ExprKind::Null => Some(Literal::Immediate(Immediate::Null)),
            ExprKind::Boolean(value) => Some(Literal::boolean(value)),
            ExprKind::Number(number) => Some(Literal::Number(number)),
            ExprKind::String(text) => Some(Literal::String(text)),
            ExprKind::Identifier(id) if self.ast[id].binding.is_none() && !self.ast[id].dynamic => {
                self.immutable_global(self.ast[id].name)
            }
            ExprKind::Unary { op, operand } => fold_unary(op, self.fold(operand, depth)?),
            ExprKind::Binary { op, left, right } => {
                let right = self.fold(right, depth)?.number()?;
                fold_binary(op, self.fold(left, depth)?.number()?, right).map(Literal::Number)
            }
            _ => None,
        }
    }

    fn immutable_global(&self, name: Name) -> Option<Literal> {
        if name == Name::UNDEFINED {
            Some(Literal::UNDEFINED)
        } else if self.spells(name, "NaN") {
            Some(Literal::Number(f64::NAN))
        } else {
            self.spells(name, "Infinity").then_some(Literal::Number(f64::INFINITY))
        }
    }

    pub(super) fn load_literal(&mut self, dst: Reg, literal: Literal) {
        let constant = match (literal, literal.int()) {
            (_, Some(value)) => return self.load_int(dst, value),
            (Literal::Immediate(value), _) => return self.load_immediate(dst, value),
            (Literal::Number(number), _) => self.number_constant(canonical(number)),
            (Literal::String(text), _) => self.name_constant(text),
        };
        self.load_constant(dst, constant);
    }

    pub(super) fn load_bigint(&mut self, dst: Reg, digits: Name, radix: u8) {
        let digits = self.ast.text(digits).to_string();
        let significant = digits.trim_start_matches('0').len();
        let digit_bits = if radix == 10 { std::f64::consts::LOG2_10 } else { radix.ilog2().into() };
        if significant as f64 * digit_bits > Constant::MAX_BIGINT_BITS as f64 {
            return self.fail(ErrorKind::Syntax, "BigInt literal is too large");
        }
        let value = self.add_constant(Constant::BigInt { digits: digits.into(), radix });
        self.load_constant(dst, value);
    }

    pub(super) fn literal_constant(&self, literal: Literal) -> Constant {
        match literal {
            Literal::Number(number) => Constant::Number(canonical(number)),
            Literal::String(text) => Constant::String(self.text(text)),
            Literal::Immediate(value) => Constant::Immediate(value),
        }
    }
}

/// Folding can give a NaN with its sign set, which a NaN-boxed value has no room for.
fn canonical(number: f64) -> f64 {
    if number.is_nan() { f64::NAN } else { number }
}
