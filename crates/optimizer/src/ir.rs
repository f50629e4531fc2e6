//! The graph: nodes in SSA form, in blocks whose order respects dominance.
//!
//! No node ever moves, so a load needs no link to the guard that makes it safe.

use smallvec::SmallVec;
use surmise_bytecode::{Comparison, Instr};
use surmise_deopt::{DeoptReason, FrameState, Origin};
use surmise_runtime::helpers::Helper;
use surmise_runtime::{BinaryOp, Scalar, Types};
use surmise_snapshot::{Addresses, Known};

use crate::place::Place;

macro_rules! ids {
    ($($name:ident => $field:ident: $item:ty;)*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub u32);

        impl $name {
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }

        impl std::ops::Index<$name> for Graph {
            type Output = $item;

            fn index(&self, id: $name) -> &$item {
                &self.$field[id.index()]
            }
        }

        impl std::ops::IndexMut<$name> for Graph {
            fn index_mut(&mut self, id: $name) -> &mut $item {
                &mut self.$field[id.index()]
            }
        }
    )*};
}

ids! {
    NodeId => nodes: Node;
    BlockId => blocks: Block;
    StateId => states: FrameState<NodeId>;
    ExitId => exits: SideExit;
    InstrId => instrs: Instr;
}

/// How a node's value is held.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Repr {
    Tagged,
    Int,
    Double,
    Bool,
    /// An address, or other raw bits.
    Word,
    Nothing,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Rounding {
    Floor,
    Ceil,
    Trunc,
    /// To the nearest 32-bit float.
    Single,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Barrier {
    None,
    Cell,
    /// For a property or an element.
    Slot,
    /// For a shape, which is stored as its id.
    Always,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum CallKind {
    /// The callee is a closure with the context at this address.
    Context(u64),
    /// The callee is a closure that is to run on the private context at this address.
    Private(u64),
    /// The callee is probably a closure.
    Unknown,
    /// Hands the window to a helper.
    Through(Helper),
}

/// The address of a record for stack traces.
pub type Site = usize;

/// The operands of each are given in parentheses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    Constant(Known),
    IntConstant(i32),
    DoubleConstant(u64),
    BoolConstant(bool),
    WordConstant(u64),
    /// The window of a call, or the frame that is being replaced.
    EntryPointer,
    ArgumentCount,
    NewTarget,
    /// An argument, or `undefined`.
    Parameter(u16),
    Phi,
    /// Stands for a cell that has not been allocated. It is never an operand.
    Virtual,

    BoxInt,
    /// As an int32 where it is one.
    BoxNumber,
    /// In double form.
    BoxDouble,
    BoxBool,
    /// The low half of a word.
    UnboxInt,
    /// Of a value that has one of these types: a number, a boolean, `null` or `undefined`.
    ToDouble(Types),
    IntToDouble,
    UnsignedToDouble,
    BoolToInt,
    IntToWord,
    /// Modulo 2^32.
    Truncate,
    /// Like `ToDouble` and then `Truncate`.
    TruncateValue(Types),
    /// Leaves unless the double is an int32. -0 counts as one only with the flag.
    ExactInt {
        zero_is_unsigned: bool,
        exit: ExitId,
    },

    /// Wraps around. Division and remainder are signed, and must not trap.
    Int(BinaryOp),
    /// Adds, subtracts or multiplies, and leaves on overflow.
    CheckedInt(BinaryOp, ExitId),
    /// Of an int32 that is not negative, by this positive constant.
    DivideBy(i32),
    LeadingZeros,
    /// Adds, subtracts, multiplies or divides.
    Double(BinaryOp),
    Abs,
    Sqrt,
    Round(Rounding),
    Min,
    Max,
    /// Calls the function of doubles at this address.
    Math(usize),
    /// `(condition, then, otherwise)`
    Select,
    /// `(word)` plus a number of bytes.
    Offset(i32),

    /// The tests are evaluated where they are used.
    CompareInts(Comparison),
    /// Unsigned.
    Below,
    CompareDoubles(Comparison),
    /// Compares two words.
    Same,
    /// `(int, constants...)`
    OneOf,
    /// The operand has one of the `possible` types.
    HasType {
        wanted: Types,
        possible: Types,
    },
    IsTruthy(Types),
    /// `(a, b)`, which have these types.
    StrictlyEqual(Types, Types),
    Not,
    /// `(result, operands...)`: the result is not zero, or no operand is negative.
    HasTrueSign,

    /// `(base)` or `(base, index)`
    Load(Place),
    /// `(owner, base, value)` or `(owner, base, value, index)`
    Store(Place, Barrier),
    /// `(data, offset, is_swapped)`: a number at any byte of a buffer, in the machine's byte order or the other.
    LoadBytes(Scalar),
    /// `(data, offset, is_swapped, number)`
    StoreBytes(Scalar),
    /// `(words...)`. Gives an address `bias` bytes into the cell.
    New {
        header: u64,
        bias: u8,
    },
    /// `(string, index)`
    CodeUnit,
    /// `(unit)`
    UnitString,
    /// `(object, prototype)`: 1 if it is in the chain, 0 if not, and 2 if the chain has a proxy or is very long.
    FindPrototype,
    /// `(shape id)`: the entry of the slot table at this address, or zero.
    FindSlot(usize),
    /// `(object, entry)`: where such an entry's slot is, plus the table's bias.
    SlotAddress,
    /// `(shape id)`: the list of enumerable names that an object's shape has at the moment, or the hole.
    ListedNames,
    /// `(cell, key)`: what the shared cache says that a data property holds, or the hole.
    ProbeCache,
    /// `(cell, key, types)`: where the shared cache says that a value of these types can be written, or zero.
    ProbeStore,

    /// `(condition)`
    Guard(ExitId),
    /// Leaves if the code has been invalidated.
    CheckAssumptions(ExitId),
    /// Counts down to the next review, and leaves when it is due.
    Countdown(ExitId),
    /// `(result)`: leaves the function if a call has thrown.
    Propagate,
    /// `(cells to keep alive...)`. Checks the stack and the interrupt flag. An exception leaves the function at once.
    /// Any exit is taken in place of starting a full collection.
    Poll(Site, Option<ExitId>),
    /// `(new_target, callee, this, arguments...)`
    Call(CallKind, Site),
    /// `(words...)`. The site is zero if the helper cannot throw.
    Helper(Helper, Site),
    /// `(this, first, second)`: calls the [`Shortcut`](surmise_runtime::Shortcut) at this address.
    Shortcut {
        address: usize,
        changes: bool,
    },
    /// `(arguments, count, registers...)`. A harmless one does nothing that a script can see.
    Execute {
        instr: InstrId,
        harmless: bool,
        site: Site,
    },
    /// A register as the last `Execute` left it.
    Output(u16),
}

#[derive(Clone, Debug)]
pub struct Node {
    pub op: Op,
    pub inputs: SmallVec<[NodeId; 3]>,
    pub repr: Repr,
    pub block: BlockId,
}

#[derive(Clone, Debug)]
pub enum Terminator {
    /// Only while the block is being built.
    Open,
    /// The index says which of the target's predecessors this is.
    Jump(BlockId, usize),
    Branch(NodeId, BlockId, BlockId),
    /// The last target is the default.
    Switch(NodeId, Vec<BlockId>),
    Return(NodeId),
    Deopt(ExitId),
}

#[derive(Clone, Debug)]
pub struct Block {
    pub phis: Vec<NodeId>,
    pub body: Vec<NodeId>,
    pub terminator: Terminator,
    pub cold: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct SideExit {
    pub reason: DeoptReason,
    pub origin: Origin,
    pub state: StateId,
}

/// One function, with what has been inlined into it.
pub struct Graph {
    pub(crate) nodes: Vec<Node>,
    pub(crate) blocks: Vec<Block>,
    pub(crate) states: Vec<FrameState<NodeId>>,
    pub(crate) exits: Vec<SideExit>,
    pub(crate) instrs: Vec<Instr>,
    pub(crate) addresses: Addresses,
    /// For the check of the stack on entry.
    pub(crate) entry_site: Site,
    pub(crate) marks: Box<crate::marks::Marks>,
}

impl Graph {
    /// A rough measure of how long lowering will take.
    pub fn size(&self) -> usize {
        self.nodes.len()
    }
}
