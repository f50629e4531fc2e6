//! The instruction set, declared once.
//!
//! Every instruction is 16 bytes, so the interpreter decodes nothing. Code obeys these rules, which the
//! optimizer relies on:
//!
//! - A register other than the callee, `this` and the parameters is written before it is read.
//! - Jumps and handlers lead forwards, except `Loop`. A loop is the range from its header to its one `Loop`
//!   instruction; loops nest, no two share a header, and none is entered but through its header.
//! - `Resume` comes right after `Suspend`.

use crate::RuntimeOp;
use crate::operand::*;

macro_rules! instructions {
    ($($(#[$doc:meta])* $name:ident { $($field:ident: $ty:ty),* },)*) => {
        /// One instruction. The types of its operands say what it reads, writes, jumps to and records.
        #[allow(missing_docs, reason = "an instruction has a comment where its name and operands do not say it all")]
        #[derive(Clone, Copy, Debug, PartialEq)]
        #[repr(u8)]
        pub enum Instr { $($(#[$doc])* $name { $($field: $ty),* },)* }

        impl Instr {
            /// The name of every instruction.
            pub const NAMES: &[&str] = &[$(stringify!($name)),*];

            /// As the disassembler prints it.
            pub fn name(&self) -> &'static str {
                match self { $(Instr::$name { .. } => stringify!($name),)* }
            }

            /// Shows each operand to `visit`, with its name.
            #[inline]
            pub fn operands(&self, mut visit: impl FnMut(&'static str, Operand)) {
                match *self { $(Instr::$name { $($field),* } => { $(visit(stringify!($field), $field.role());)* })* }
            }

            /// Lets `visit` change operands, which it knows by their types.
            #[inline]
            pub(crate) fn patch(&mut self, mut visit: impl FnMut(&mut dyn std::any::Any)) {
                match self { $(Instr::$name { $($field),* } => { $(visit($field);)* })* }
            }
        }
    };
}

instructions! {
    Nop {},
    Move { dst: Dst, src: Src },
    LoadImmediate { value: Immediate, dst: Dst },
    LoadInt { dst: Dst, value: i32 },
    LoadConst { dst: Dst, value: Const },
    LoadNewTarget { dst: Dst },
    /// Boxes a primitive `this`, or replaces a missing one with the global `this`.
    CoerceThis { this: Mut, slot: TypeSlot },
    /// Throws a `ReferenceError` about `name` if `src` is the hole.
    CheckInitialized { src: Src, name: Const },

    /// The environment that the callee closed over; `undefined` if there is none.
    LoadOuterEnv { dst: Dst },
    /// An environment full of holes. `parent` holds an environment or `undefined`.
    NewEnv { dst: Dst, parent: Src, size: u32 },
    /// A copy, for the next iteration of a loop.
    CloneEnv { dst: Dst, env: Src, size: u32 },
    LoadScoped { variable: Variable, dst: Dst, env: Src, index: EnvSlot, name: Const },
    StoreScoped { env: Src, src: Src, index: EnvSlot },
    /// Reads from the environment `depth` parents above the one that the callee closed over.
    LoadOuter { variable: Variable, dst: Dst, depth: u16, index: EnvSlot, name: Const },
    StoreOuter { src: Src, depth: u16, index: EnvSlot },
    /// A global lexical binding, or else a property of the global object.
    LoadGlobal { missing_is_undefined: bool, dst: Dst, name: Const, slot: PropertySlot },
    StoreGlobal { strict: bool, src: Src, name: Const, slot: PropertySlot },

    Add { dst: Dst, a: Src, b: Src, slot: TypeSlot },
    Sub { dst: Dst, a: Src, b: Src, slot: TypeSlot },
    Mul { dst: Dst, a: Src, b: Src, slot: TypeSlot },
    Div { dst: Dst, a: Src, b: Src, slot: TypeSlot },
    Rem { dst: Dst, a: Src, b: Src, slot: TypeSlot },
    Pow { dst: Dst, a: Src, b: Src, slot: TypeSlot },
    BitAnd { dst: Dst, a: Src, b: Src, slot: TypeSlot },
    BitOr { dst: Dst, a: Src, b: Src, slot: TypeSlot },
    BitXor { dst: Dst, a: Src, b: Src, slot: TypeSlot },
    Shl { dst: Dst, a: Src, b: Src, slot: TypeSlot },
    /// `>>`
    Sar { dst: Dst, a: Src, b: Src, slot: TypeSlot },
    /// `>>>`
    Shr { dst: Dst, a: Src, b: Src, slot: TypeSlot },
    AddInt { dst: Dst, a: Src, b: i32, slot: TypeSlot },
    SubInt { dst: Dst, a: Src, b: i32, slot: TypeSlot },
    MulInt { dst: Dst, a: Src, b: i32, slot: TypeSlot },
    BitAndInt { dst: Dst, a: Src, b: i32, slot: TypeSlot },
    BitOrInt { dst: Dst, a: Src, b: i32, slot: TypeSlot },
    ShlInt { dst: Dst, a: Src, b: i32, slot: TypeSlot },
    SarInt { dst: Dst, a: Src, b: i32, slot: TypeSlot },
    ShrInt { dst: Dst, a: Src, b: i32, slot: TypeSlot },
    Negate { dst: Dst, src: Src, slot: TypeSlot },
    BitNot { dst: Dst, src: Src, slot: TypeSlot },
    /// Converts to a number or BigInt, and adds one.
    Increment { dst: Dst, src: Src, slot: TypeSlot },
    Decrement { dst: Dst, src: Src, slot: TypeSlot },
    ToNumber { dst: Dst, src: Src, slot: TypeSlot },
    ToNumeric { dst: Dst, src: Src, slot: TypeSlot },
    ToString { dst: Dst, src: Src, slot: TypeSlot },
    /// Makes an object into a primitive as a property key would, so that `object[src]` can be used twice with one
    /// conversion. Throws first if `object` is `null` or `undefined`.
    ToKey { dst: Dst, object: Src, src: Src, slot: TypeSlot },
    Not { dst: Dst, src: Src },
    Typeof { dst: Dst, src: Src },
    Compare { op: Comparison, dst: Dst, a: Src, b: Src, slot: TypeSlot },
    InstanceOf { dst: Dst, value: Src, class: Src, slot: CallSlot },
    In { dst: Dst, key: Src, object: Src, slot: KeyedSlot },

    Jump { to: Jump },
    /// A loop's back edge: counts, polls, and enters optimized code.
    Loop { to: Jump, slot: EntrySlot },
    /// Each conditional jump is taken if its test gives `when`.
    JumpTruthy { when: bool, src: Src, to: Jump, slot: TypeSlot },
    /// Tests `src === value`.
    JumpIs { when: bool, src: Src, value: Immediate, to: Jump },
    JumpNullish { when: bool, src: Src, to: Jump },
    JumpTypeof { when: bool, src: Src, name: TypeName, to: Jump },
    /// Tests for any object, functions included.
    JumpObject { when: bool, src: Src, to: Jump },
    /// Tests for a function that is written in JavaScript.
    JumpScripted { when: bool, src: Src, to: Jump },
    /// Tests for an array that iteration may walk directly.
    JumpPlainArray { when: bool, src: Src, to: Jump, slot: TypeSlot },
    JumpLess { when: bool, a: Src, b: Src, to: Jump, slot: TypeSlot },
    JumpLessEqual { when: bool, a: Src, b: Src, to: Jump, slot: TypeSlot },
    JumpGreater { when: bool, a: Src, b: Src, to: Jump, slot: TypeSlot },
    JumpGreaterEqual { when: bool, a: Src, b: Src, to: Jump, slot: TypeSlot },
    JumpEqual { when: bool, a: Src, b: Src, to: Jump, slot: TypeSlot },
    JumpStrictEqual { when: bool, a: Src, b: Src, to: Jump, slot: TypeSlot },
    JumpLessInt { when: bool, a: Src, b: i32, to: Jump, slot: TypeSlot },
    JumpLessEqualInt { when: bool, a: Src, b: i32, to: Jump, slot: TypeSlot },
    JumpGreaterInt { when: bool, a: Src, b: i32, to: Jump, slot: TypeSlot },
    JumpGreaterEqualInt { when: bool, a: Src, b: i32, to: Jump, slot: TypeSlot },
    JumpEqualInt { when: bool, a: Src, b: i32, to: Jump, slot: TypeSlot },
    JumpStrictEqualInt { when: bool, a: Src, b: i32, to: Jump, slot: TypeSlot },
    JumpStrictEqualConst { when: bool, a: Src, b: Const, to: Jump, slot: TypeSlot },
    /// Jumps if `src` is a number that the table covers.
    Switch { src: Src, table: SwitchTable, slot: TypeSlot },

    /// `name` is a string that is no array index, or a well-known symbol.
    GetProperty { dst: Dst, object: Src, name: Const, slot: PropertySlot },
    /// Looks `name` up on `object`, for a getter that receives `this`.
    GetSuper { dst: Dst, object: Src, this: Src, name: Const, slot: PropertySlot },
    SetProperty { strict: bool, object: Src, src: Src, name: Const, slot: PropertySlot },
    /// Creates an enumerable, writable, configurable data property, or throws.
    DefineProperty { object: Src, src: Src, name: Const, slot: PropertySlot },
    GetKeyed { dst: Dst, object: Src, key: Src, slot: KeyedSlot },
    SetKeyed { strict: bool, object: Src, key: Src, src: Src, slot: KeyedSlot },
    DefineKeyed { object: Src, key: Src, src: Src, slot: KeyedSlot },
    /// `key` is a private name. Throws if the object lacks it.
    GetPrivate { dst: Dst, object: Src, key: Src, slot: KeyedSlot },
    SetPrivate { object: Src, key: Src, src: Src, slot: KeyedSlot },
    /// Throws if the object already has the private name.
    DefinePrivate { object: Src, key: Src, src: Src, slot: KeyedSlot },
    /// The prototype of an ordinary object: a home object or a class.
    GetPrototype { dst: Dst, object: Src, slot: PropertySlot },

    /// `keys` is a [`Constant::Keys`](crate::Constant::Keys) with one key for each value.
    NewObject { dst: Dst, values: Regs, keys: Const, slot: AllocSlot },
    NewArray { dst: Dst, values: Regs, slot: AllocSlot },
    /// `values` is a [`Constant::List`](crate::Constant::List).
    NewConstArray { dst: Dst, values: Const, slot: AllocSlot },
    /// Adds to an array literal that is still being built.
    ArrayAppend { array: Src, src: Src },
    /// `env` holds an environment or `undefined`.
    NewClosure { dst: Dst, env: Src, function: Child, slot: AllocSlot },
    NewRegExp { dst: Dst, pattern: Const, flags: Const, slot: AllocSlot },

    /// An `arguments` object that aliases nothing. This and the next four need
    /// [`Function::keeps_arguments`](crate::Function::keeps_arguments), and in a coroutine come before any `Suspend`.
    NewArguments { dst: Dst },
    NewRest { dst: Dst, skip: u16 },
    /// `arguments.length`, without the object. `arguments` holds the hole until something needs the object.
    ArgumentCount { dst: Dst, arguments: Src, slot: TypeSlot },
    /// `arguments[key]`
    ArgumentAt { dst: Dst, arguments: Mut, key: Src, slot: TypeSlot },
    /// `callee.apply(this, arguments)`, where `apply` is the method as it was looked up.
    ApplyArguments { dst: Dst, apply: Src, callee: Src, this: Src, arguments: Mut, slot: CallSlot },

    /// A call with `this` undefined.
    Call { dst: Dst, callee: Src, args: Args, slot: CallSlot },
    CallMethod { dst: Dst, callee: Src, this: Src, args: Args, slot: CallSlot },
    /// Allocates `this` if the callee is a base constructor.
    Construct { dst: Dst, callee: Src, new_target: Src, args: Args, slot: CallSlot },
    /// `array` is an array literal without holes.
    CallSpread { dst: Dst, callee: Src, this: Src, array: Src, slot: CallSlot },
    ConstructSpread { dst: Dst, callee: Src, new_target: Src, array: Src, slot: CallSlot },
    /// An operation too rare or too large for an instruction of its own.
    Runtime { op: RuntimeOp, dst: Dst, args: Regs },
    /// Under `new`, a result that is no object is replaced with `this`.
    Return { src: Src },
    Throw { src: Src },
    /// The first instruction of every handler.
    Catch { dst: Dst, slot: TypeSlot },

    /// Starts to iterate. `cursor` is an index if `iterator` is an array that is walked directly, and otherwise
    /// the iterator's `next` method, which is never an int32.
    IteratorOpen { iterator: Dst, cursor: Dst, src: Src, slot: TypeSlot },
    IteratorNext { dst: Dst, iterator: Src, cursor: Mut, done: Jump, slot: TypeSlot },
    /// Collects the keys of any value for `for`-`in`.
    KeysOpen { keys: Dst, src: Src },
    KeysNext { dst: Dst, keys: Src, done: Jump },

    /// Saves the registers in `coroutine`, and returns `result` to whoever called or resumed the function.
    Suspend { coroutine: Src, result: Src },
    /// Receives what the resumer sent, and a [`ResumeMode`](crate::ResumeMode) as an int32.
    Resume { value: Dst, mode: Dst, coroutine: Src, slot: EntrySlot },
}

const _: () = assert!(size_of::<Instr>() == 16);

impl Instr {
    /// Whether the next instruction can follow this one.
    pub fn falls_through(&self) -> bool {
        !matches!(self, Instr::Jump { .. } | Instr::Loop { .. } | Instr::Return { .. } | Instr::Throw { .. })
    }

    /// A copy that works on registers numbered from zero, and with any jump leading to itself. The list gives the
    /// original of each.
    pub fn compacted(mut self) -> (Instr, Vec<Reg>) {
        let mut originals = Vec::new();
        self.patch(|operand| {
            let mut renumber = |first: &mut Reg, count: u16| {
                let fresh = Reg(originals.len() as u16);
                originals.extend(Regs { first: std::mem::replace(first, fresh), count }.iter());
            };
            if let Some(reg) = operand.downcast_mut() {
                renumber(reg, 1);
            } else if let Some(Dst(reg)) = operand.downcast_mut() {
                renumber(reg, 1);
            } else if let Some(Mut(reg)) = operand.downcast_mut() {
                renumber(reg, 1);
            } else if let Some(Regs { first, count }) = operand.downcast_mut() {
                renumber(first, *count);
            } else if let Some(Jump(distance)) = operand.downcast_mut() {
                *distance = 0;
            }
        });
        (self, originals)
    }

    /// The first register that the instruction writes.
    pub fn result(&self) -> Option<Reg> {
        let mut result = None;
        self.operands(|_, operand| {
            if let Operand::Write(reg) = operand {
                result = result.or(Some(reg));
            }
        });
        result
    }
}
