//! The operations that `Instr::Runtime` calls.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u8)]
pub enum RuntimeOp {
    /// `(value)`
    ToObject,
}
