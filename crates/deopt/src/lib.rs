//! Leaving optimized code: what an exit records, and how the interpreter's frames are rebuilt from it.
//!
//! An exit stores the machine values that its frame state needs into a buffer, and calls [`FrameState::resume`].
//! That makes the objects that the optimizer had removed, pushes a frame for each inlined function, and runs them
//! innermost first. A frame state is taken before an instruction, and serves every guard until the next side effect,
//! so the interpreter repeats only work that nobody could see, and meets the surprise itself.

mod rebuild;

use std::sync::Arc;

use surmise_bytecode::{Pc, Reg};
pub use surmise_events::DeoptReason;

/// An instruction of a pinned context, as plain data.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Origin {
    /// The context's address.
    pub context: u64,
    /// The instruction.
    pub pc: Pc,
}

/// Where a word of a frame or of an object comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    /// These bits, which were known when the code was compiled.
    Constant(u64),
    /// A word of the buffer, as it is.
    Word(u32),
    /// A word of the buffer that must be boxed.
    Int(u32),
    /// A word of the buffer that holds a double's bits.
    Double(u32),
    /// A word of the buffer that holds a test's result.
    Boolean(u32),
    /// One of the state's objects.
    Object(u32),
}

/// A cell that optimized code has not allocated, at least so far.
#[derive(Clone, Debug, PartialEq)]
pub struct RemovedObject<V = Source> {
    /// Its first word.
    pub header: u64,
    /// Pointers to it point this many bytes in.
    pub bias: u8,
    /// Everything after the header.
    pub words: Vec<V>,
}

/// One interpreter frame that is to be rebuilt.
#[derive(Clone, Debug, PartialEq)]
pub struct FrameRecord<V = Source> {
    /// Where the innermost frame goes on. The others are in the middle of this instruction, waiting for a call.
    pub origin: Origin,
    /// Only the live ones.
    pub registers: Vec<(Reg, V)>,
    /// `undefined` in a plain call.
    pub new_target: V,
    /// Their address and their number, as raw words, if the function keeps its arguments.
    pub arguments: Option<[V; 2]>,
}

/// The optimizer uses the same structure with its own nodes for `V`.
#[derive(Clone, Debug, PartialEq)]
pub struct FrameState<V = Source> {
    /// Outermost first.
    pub frames: Vec<FrameRecord<V>>,
    /// The cells that the frames refer to and that must be made first.
    pub objects: Vec<RemovedObject<V>>,
}

impl<V: Copy> FrameState<V> {
    /// Every word that it names, with repeats.
    pub fn values(&self) -> impl Iterator<Item = V> + '_ {
        let in_frames = self.frames.iter().flat_map(|frame| {
            frame
                .registers
                .iter()
                .map(|register| register.1)
                .chain([frame.new_target])
                .chain(frame.arguments.into_iter().flatten())
        });
        in_frames.chain(self.objects.iter().flat_map(|object| object.words.iter().copied()))
    }

    /// The same state with each word converted.
    pub fn map<W>(&self, mut convert: impl FnMut(V) -> W) -> FrameState<W> {
        let mut frames = Vec::with_capacity(self.frames.len());
        for frame in &self.frames {
            frames.push(FrameRecord {
                origin: frame.origin,
                registers: frame.registers.iter().map(|&(reg, value)| (reg, convert(value))).collect(),
                new_target: convert(frame.new_target),
                arguments: frame.arguments.map(|pair| pair.map(&mut convert)),
            });
        }
        let mut object = |&RemovedObject { header, bias, ref words }: &RemovedObject<V>| RemovedObject {
            header,
            bias,
            words: words.iter().map(|&word| convert(word)).collect(),
        };
        FrameState { frames, objects: self.objects.iter().map(&mut object).collect() }
    }
}

/// One way out of optimized code.
#[derive(Clone, Debug)]
pub struct Exit {
    /// Which guess has failed.
    pub reason: DeoptReason,
    /// The instruction whose bet was lost.
    pub origin: Origin,
    /// What the interpreter goes on with.
    pub state: Arc<FrameState>,
}
