//! Operand types. Each says what an instruction does with it, so that no analysis needs a table of its own.

use crate::RuntimeOp;

/// A register of the frame. `r0` is the callee, `r1` is `this`, and the parameters follow.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(transparent)]
pub struct Reg(pub u16);

impl Reg {
    /// Never written.
    pub const CALLEE: Reg = Reg(0);
    /// Written only by `CoerceThis`. A derived constructor finds the hole here and keeps its `this` elsewhere.
    pub const THIS: Reg = Reg(1);
    /// The other parameters follow it.
    pub const FIRST_PARAMETER: Reg = Reg(2);

    /// Its position in the frame.
    #[inline]
    pub fn index(self) -> usize {
        usize::from(self.0)
    }
}

/// A register that is read.
pub type Src = Reg;

/// A register that is written, after every read, and only if the instruction neither throws nor jumps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct Dst(pub Reg);

/// A register that is read and may then be written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct Mut(pub Reg);

/// Consecutive registers that are read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub struct Regs {
    /// The lowest.
    pub first: Reg,
    /// How many there are.
    pub count: u16,
}

impl Regs {
    /// The registers, from the lowest.
    #[inline]
    pub fn iter(self) -> impl ExactSizeIterator<Item = Reg> {
        (0..self.count).map(move |i| Reg(self.first.0 + i))
    }
}

/// A call's arguments, which become the callee's parameters in place. The call destroys every register from
/// [`Args::RESERVED`] below the first argument upwards, once it has read its other operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct Args(pub Regs);

impl Args {
    /// Room for the callee's frame header, its `r0` and its `r1`.
    pub const RESERVED: u16 = 8;
}

/// A jump, counted in instructions from the one that holds it. Only `Loop` jumps backwards.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct Jump(pub i32);

impl Jump {
    /// Where it leads from the instruction at `origin`.
    #[inline]
    pub fn from(self, origin: Pc) -> Pc {
        Pc(origin.0.wrapping_add_signed(self.0))
    }
}

macro_rules! indices {
    ($($(#[$doc:meta])* $name:ident,)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[repr(transparent)]
        pub struct $name(pub u32);

        impl $name {
            /// As a position in a slice.
            #[inline]
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }
    )*};
}

indices! {
    /// The position of an instruction in its function.
    Pc,
    /// An entry of [`Function::constants`](crate::Function::constants).
    Const,
    /// An entry of [`Function::children`](crate::Function::children).
    Child,
    /// An entry of [`Function::switches`](crate::Function::switches).
    SwitchTable,
    /// A variable's place in a heap environment.
    EnvSlot,
}

impl Pc {
    /// The following instruction.
    #[inline]
    pub fn next(self) -> Pc {
        Pc(self.0 + 1)
    }
}

macro_rules! slots {
    ($($(#[$doc:meta])* $name:ident = $kind:ident, $bytes:literal;)*) => {
        /// What a feedback slot records.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum SlotKind { $($(#[$doc])* $kind,)* }

        impl SlotKind {
            /// The room that a slot takes in a feedback vector. All but one-byte slots are aligned to 8.
            #[inline]
            pub const fn bytes(self) -> u32 {
                match self { $(SlotKind::$kind => $bytes,)* }
            }
        }

        $(
            $(#[$doc])*
            ///
            /// The number is the slot's byte offset in a feedback vector.
            #[derive(Clone, Copy, Debug, PartialEq, Eq)]
            #[repr(transparent)]
            pub struct $name(pub u32);

            impl HasRole for $name {
                fn role(self) -> Operand {
                    Operand::Slot(SlotKind::$kind, self.0)
                }
            }
        )*
    };
}

slots! {
    /// The types of an operation's operands.
    TypeSlot = Types, 1;
    /// An inline cache for one name.
    PropertySlot = Property, 40;
    /// An inline cache for computed keys.
    KeyedSlot = Keyed, 56;
    /// A call's targets and results.
    CallSlot = Call, 24;
    /// What an allocation site has made.
    AllocSlot = Alloc, 16;
    /// The optimized code that enters a function in the middle.
    EntrySlot = Entry, 24;
}

/// An operator that compares.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u8)]
pub enum Comparison {
    /// `<`
    Less,
    /// `<=`
    LessEqual,
    /// `>`
    Greater,
    /// `>=`
    GreaterEqual,
    /// `==`
    Equal,
    /// `!=`
    NotEqual,
    /// `===`
    StrictEqual,
    /// `!==`
    StrictNotEqual,
}

impl Comparison {
    /// Compares two numbers.
    #[inline(always)]
    pub fn holds<T: PartialOrd>(self, a: T, b: T) -> bool {
        match self {
            Comparison::Less => a < b,
            Comparison::LessEqual => a <= b,
            Comparison::Greater => a > b,
            Comparison::GreaterEqual => a >= b,
            Comparison::Equal | Comparison::StrictEqual => a == b,
            Comparison::NotEqual | Comparison::StrictNotEqual => a != b,
        }
    }
}

/// A result of `typeof`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u8)]
pub enum TypeName {
    /// `"undefined"`
    Undefined,
    /// `"object"`
    Object,
    /// `"boolean"`
    Boolean,
    /// `"number"`
    Number,
    /// `"string"`
    String,
    /// `"symbol"`
    Symbol,
    /// `"bigint"`
    BigInt,
    /// `"function"`
    Function,
}

/// A value that needs no entry in the constant table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Immediate {
    /// Marks an uninitialized binding or a gap in an array. Only moves, stores to environments, `NewArray`,
    /// `ArrayAppend`, `CheckInitialized`, `JumpIs` and runtime operations that say so may meet it.
    Hole = 0x0,
    /// `null`
    Null = 0x2,
    /// `false`
    False = 0x6,
    /// `true`
    True = 0x7,
    /// `undefined`
    Undefined = 0xA,
}

/// What is known of a variable in an environment.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Variable {
    /// It may change at any time.
    Mutable,
    /// Keeps the first value other than the hole and `undefined` that it gets.
    Constant,
    /// Like `Mutable`, and reading the hole is a `ReferenceError`.
    CheckedMutable,
    /// Like `Constant`, and reading the hole is a `ReferenceError`.
    CheckedConstant,
}

impl Variable {
    /// Whether a read must test for the hole.
    #[inline]
    pub fn is_checked(self) -> bool {
        matches!(self, Variable::CheckedMutable | Variable::CheckedConstant)
    }

    /// Whether its first real value is final.
    #[inline]
    pub fn is_constant(self) -> bool {
        matches!(self, Variable::Constant | Variable::CheckedConstant)
    }
}

/// Any operand, by its role.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand {
    /// A register that is read.
    Read(Reg),
    /// A register that is written.
    Write(Reg),
    /// A register that is read and may then be written.
    ReadWrite(Reg),
    /// Registers that are read.
    ReadRange(Regs),
    /// Registers that a call reads and destroys.
    Arguments(Regs),
    /// A place that the instruction may go to.
    Jump(Jump),
    /// A table of such places.
    Switch(SwitchTable),
    /// An entry of the constants.
    Const(Const),
    /// An inner function.
    Child(Child),
    /// A feedback slot, by its byte offset.
    Slot(SlotKind, u32),
    /// A number in the instruction itself.
    Int(i64),
    /// A choice in the instruction itself.
    Flag(bool),
    /// An operator.
    Comparison(Comparison),
    /// A result of `typeof`.
    TypeName(TypeName),
    /// A value in the instruction itself.
    Immediate(Immediate),
    /// What is known of a variable.
    Variable(Variable),
    /// An operation of the runtime.
    Runtime(RuntimeOp),
}

pub(crate) trait HasRole {
    fn role(self) -> Operand;
}

macro_rules! roles {
    ($($ty:ty => |$it:ident| $role:expr,)*) => {$(
        impl HasRole for $ty {
            fn role(self) -> Operand {
                let $it = self;
                $role
            }
        }
    )*};
}

roles! {
    Reg => |it| Operand::Read(it),
    Dst => |it| Operand::Write(it.0),
    Mut => |it| Operand::ReadWrite(it.0),
    Regs => |it| Operand::ReadRange(it),
    Args => |it| Operand::Arguments(it.0),
    Jump => |it| Operand::Jump(it),
    SwitchTable => |it| Operand::Switch(it),
    Const => |it| Operand::Const(it),
    Child => |it| Operand::Child(it),
    EnvSlot => |it| Operand::Int(it.0.into()),
    i32 => |it| Operand::Int(it.into()),
    u32 => |it| Operand::Int(it.into()),
    u16 => |it| Operand::Int(it.into()),
    bool => |it| Operand::Flag(it),
    Comparison => |it| Operand::Comparison(it),
    TypeName => |it| Operand::TypeName(it),
    Immediate => |it| Operand::Immediate(it),
    Variable => |it| Operand::Variable(it),
    RuntimeOp => |it| Operand::Runtime(it),
}
