//! Instructions that differ only in their operator, or in where an operand comes from.

use surmise_bytecode::{Comparison, Const, Dst, Instr, Jump, Reg, TypeSlot};

use crate::{BinaryOp, UnaryOp};

/// The right-hand operand.
#[derive(Clone, Copy)]
pub enum Second {
    /// In a register.
    Register(Reg),
    /// In the instruction itself.
    Int(i32),
    /// Among the function's constants.
    Constant(Const),
}

/// Takes apart an arithmetic or bitwise instruction with two operands.
#[inline(always)]
pub fn binary_parts(instr: &Instr) -> Option<(BinaryOp, Dst, Reg, Second, TypeSlot)> {
    macro_rules! parts {
        ($($name:ident => $op:ident $second:ident,)*) => {
            match *instr {
                $(Instr::$name { dst, a, b, slot } => Some((BinaryOp::$op, dst, a, Second::$second(b), slot)),)*
                _ => None,
            }
        };
    }
    parts! {
        Add => Add Register, Sub => Sub Register, Mul => Mul Register, Div => Div Register, Rem => Rem Register,
        Pow => Pow Register, BitAnd => BitAnd Register, BitOr => BitOr Register, BitXor => BitXor Register,
        Shl => Shl Register, Sar => Sar Register, Shr => Shr Register, AddInt => Add Int, SubInt => Sub Int,
        MulInt => Mul Int, BitAndInt => BitAnd Int, BitOrInt => BitOr Int, ShlInt => Shl Int, SarInt => Sar Int,
        ShrInt => Shr Int,
    }
}

/// Takes apart a numeric instruction with one operand.
#[inline(always)]
pub fn unary_parts(instr: &Instr) -> Option<(UnaryOp, Dst, Reg, TypeSlot)> {
    macro_rules! parts {
        ($($name:ident),*) => {
            match *instr {
                $(Instr::$name { dst, src, slot } => Some((UnaryOp::$name, dst, src, slot)),)*
                _ => None,
            }
        };
    }
    parts!(Negate, BitNot, Increment, Decrement, ToNumber, ToNumeric)
}

/// A comparison fused with a jump.
pub struct Branch {
    /// The comparison.
    pub op: Comparison,
    /// The result for which it jumps.
    pub when: bool,
    /// The left operand.
    pub a: Reg,
    /// The right operand.
    pub b: Second,
    /// Where it jumps.
    pub to: Jump,
    /// Where the operands' types are recorded.
    pub slot: TypeSlot,
}

/// Takes apart a comparison that jumps.
#[inline(always)]
pub fn branch_parts(instr: &Instr) -> Option<Branch> {
    macro_rules! parts {
        ($($name:ident => $op:ident $second:ident,)*) => {
            match *instr {
                $(Instr::$name { when, a, b, to, slot } => Some(Branch { op: Comparison::$op, when, a, b: Second::$second(b), to, slot }),)*
                _ => None,
            }
        };
    }
    parts! {
        JumpLess => Less Register, JumpLessEqual => LessEqual Register, JumpGreater => Greater Register,
        JumpGreaterEqual => GreaterEqual Register, JumpEqual => Equal Register, JumpStrictEqual => StrictEqual Register,
        JumpLessInt => Less Int, JumpLessEqualInt => LessEqual Int, JumpGreaterInt => Greater Int,
        JumpGreaterEqualInt => GreaterEqual Int, JumpEqualInt => Equal Int, JumpStrictEqualInt => StrictEqual Int,
        JumpStrictEqualConst => StrictEqual Constant,
    }
}
