//! What an engine has measured while it was observed: where the time went, and what each site met.

use std::fmt;
use std::ops::AddAssign;
use std::sync::Arc;

use crate::{CacheState, ContextId, DeoptReason, Event, Site};

/// What an observed engine measures.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Clock {
    /// Elapsed time, in nanoseconds. A thread samples it.
    #[default]
    Time,
    /// Instructions, weighted by their tier. Hot functions are compiled on the engine's own thread, so a program
    /// gives the same figures on every run. Native code counts for nothing.
    Steps,
}

/// Everything that has been measured. All times are in the units of `clock`.
#[derive(Clone, Debug, Default)]
pub struct Observation {
    /// What was measured.
    pub clock: Clock,
    /// Whether the engine has an optimizer.
    pub optimizes: bool,
    /// The end of the scale on which events are placed.
    pub duration: u64,
    /// The time that belongs to no function.
    pub overhead: Overhead,
    /// The functions that have run, busiest first. Built-ins count as part of their callers.
    pub functions: Vec<FunctionProfile>,
    /// How many more have run, and their time together.
    pub omitted: (usize, u64),
    /// Indexed by [`ShapeIndex`]. A parent comes before its children.
    pub shapes: Vec<ShapeProfile>,
    /// The text of what has run.
    pub sources: Vec<SourceText>,
    /// Compilations and their fate, in order, each with its time.
    pub events: Vec<(u64, Event)>,
    /// The exits from optimized code, in order.
    pub deopts: Vec<Deopt>,
}

/// Time that belongs to no function.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Overhead {
    /// Reading source text, and compiling it to bytecode.
    pub parsing: u64,
    /// Collecting garbage.
    pub collecting: u64,
    /// On the engine's own thread.
    pub optimizing: u64,
    /// In the host, or waiting.
    pub outside: u64,
}

/// A script or a module.
#[derive(Clone)]
pub struct SourceText {
    /// What errors and stacks call it.
    pub name: Arc<str>,
    /// UTF-8, but for lone surrogates. It is shared with the engine, as it may be large.
    pub text: Arc<dyn AsRef<[u8]> + Send + Sync>,
    /// The functions that come from it.
    pub contexts: Vec<ContextId>,
}

impl fmt::Debug for SourceText {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("SourceText").field(&self.name).finish()
    }
}

/// A function's own time, without that of the scripts that it calls.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct TierTimes {
    /// In the interpreter.
    pub interpreted: u64,
    /// In its own optimized code.
    pub optimized: u64,
    /// As part of another function's optimized code.
    pub inlined: u64,
    /// In the built-in functions that it calls.
    pub builtins: u64,
}

impl TierTimes {
    /// All four together.
    pub fn total(&self) -> u64 {
        self.interpreted + self.optimized + self.inlined + self.builtins
    }
}

impl AddAssign for TierTimes {
    fn add_assign(&mut self, other: TierTimes) {
        self.interpreted += other.interpreted;
        self.optimized += other.optimized;
        self.inlined += other.inlined;
        self.builtins += other.builtins;
    }
}

/// A function with one set of feedback.
#[derive(Clone, Debug)]
pub struct FunctionProfile {
    /// Where it starts.
    pub start: Site,
    /// The line and column just after it.
    pub end: (u32, u32),
    /// It is a whole script or module.
    pub is_top_level: bool,
    /// There is valid machine code for it now: for its calls, for one of its loops, or inlined in another function.
    pub is_optimized: bool,
    /// How far it has got towards being compiled; 1 when it is due.
    pub warmth: f32,
    /// When it first ran.
    pub first_ran: u64,
    /// An estimate, where there is one.
    pub calls: Option<u64>,
    /// Its own time, without that of the scripts' functions that it calls.
    pub time: TierTimes,
    /// The line, column and time of each instruction that took any.
    pub busy: Vec<(u32, u32, u64)>,
    /// Those that have run.
    pub sites: Vec<SiteProfile>,
}

/// What a site does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SiteKind {
    /// `object.name`
    Load,
    /// `object.name = value`
    Store,
    /// `object[key]`
    KeyedLoad,
    /// `object[key] = value`
    KeyedStore,
    /// `key in object`
    Has,
    /// `callee()`
    Call,
    /// `new callee()`
    Construct,
    /// `value instanceof class`
    InstanceOf,
    /// Such as `a + b`.
    Arithmetic,
    /// Such as `a < b`.
    Comparison,
}

/// An instruction that bets on what it has met.
#[derive(Clone, Debug)]
pub struct SiteProfile {
    /// Counted from 1.
    pub line: u32,
    /// Counted from 1.
    pub column: u32,
    /// The instruction's offset, as the disassembler prints it.
    pub offset: u32,
    /// For a site inside a built-in: that site. The rest of the position is then that of the call.
    pub within: Option<Site>,
    /// What it does.
    pub kind: SiteKind,
    /// The property, the operator, or the callee as it is written.
    pub name: String,
    /// How varied its feedback is.
    pub state: CacheState,
    /// The time that was spent on it.
    pub time: u64,
    /// Exact in optimized code, and sampled in the interpreter once a program has run for a while.
    pub count: u64,
    /// What the operands of arithmetic or of a comparison have been.
    pub types: Vec<ValueType>,
    /// Integer arithmetic has given something that was no int32.
    pub overflowed: bool,
    /// In the order in which they first came.
    pub cases: Vec<Case>,
    /// How often something came that is not among the cases.
    pub unlisted: u64,
}

/// One kind of thing that a site has met.
#[derive(Clone, Debug)]
pub struct Case {
    /// What came.
    pub what: Met,
    /// How often.
    pub count: u64,
    /// The call that was running the function when it first came.
    pub first_caller: Option<Site>,
}

/// Something that has reached a site.
#[derive(Clone, Debug, PartialEq)]
pub enum Met {
    /// An object of this shape.
    Shape(ShapeIndex),
    /// A primitive, or an operand of which only the type matters.
    Type(ValueType),
    /// A primitive, as it would be written.
    Value(ValueType, String),
    /// A receiver of an index, such as "int32 array".
    Elements(&'static str),
    /// A computed key.
    Name(Arc<str>),
    /// Any closure with the context that starts here.
    Function(Site),
    /// A function that is not written in JavaScript.
    Native(Arc<str>),
}

/// The types that feedback tells apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ValueType {
    /// A whole number that fits in 32 bits.
    Int32,
    /// A number that is held as a double.
    Fraction,
    /// A string.
    String,
    /// An object.
    Object,
    /// `true` or `false`
    Boolean,
    /// `null` or `undefined`
    Nullish,
    /// A BigInt.
    BigInt,
    /// A symbol.
    Symbol,
}

impl fmt::Display for ValueType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            ValueType::Int32 => "int32",
            ValueType::Fraction => "double",
            ValueType::String => "string",
            ValueType::Object => "object",
            ValueType::Boolean => "boolean",
            ValueType::Nullish => "null or undefined",
            ValueType::BigInt => "bigint",
            ValueType::Symbol => "symbol",
        })
    }
}

/// What a field can hold, in every object of a shape.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Representation {
    /// A whole number that fits in 32 bits.
    Int32,
    /// Any number.
    Number,
    /// An object.
    Object,
    /// A string.
    String,
    /// Any value.
    Any,
    /// A getter and a setter.
    Accessor,
}

impl fmt::Display for Representation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Representation::Int32 => "int32",
            Representation::Number => "number",
            Representation::Object => "object",
            Representation::String => "string",
            Representation::Any => "any",
            Representation::Accessor => "accessor",
        })
    }
}

/// An index into an observation's shapes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ShapeIndex(pub u32);

/// A node of the transition tree.
#[derive(Clone, Debug)]
pub struct ShapeProfile {
    /// How it came about.
    pub step: ShapeStep,
    /// Where the first object got this shape.
    pub created: Option<Site>,
}

/// What a shape adds to its parent.
#[derive(Clone, Debug)]
pub enum ShapeStep {
    /// An object without properties.
    Root(Prototype),
    /// The objects from one place that have shapes to themselves, with the first keys of one of them.
    Dictionary(Prototype, Vec<Arc<str>>),
    /// Another shape, with one more property.
    Field(ShapeIndex, FieldProfile),
}

/// The prototype of a shape's objects.
#[derive(Clone, Debug)]
pub struct Prototype {
    /// Such as `Point.prototype`, or `null`.
    pub name: Arc<str>,
    /// Tells prototypes with one name apart.
    pub identity: u32,
}

/// The last property of a shape.
#[derive(Clone, Debug)]
pub struct FieldProfile {
    /// Its key.
    pub name: Arc<str>,
    /// What it can hold.
    pub representation: Representation,
    /// It was assigned to an object that a literal or a constructor had finished.
    pub added_later: bool,
    /// Where it stopped holding only int32s, if that was seen.
    pub widened: Option<Site>,
}

/// One exit from optimized code.
#[derive(Clone, Debug)]
pub struct Deopt {
    /// When it happened.
    pub at: u64,
    /// The function whose code it was.
    pub owner: ContextId,
    /// It was the first exit from that code, which was then discarded.
    pub discarded: bool,
    /// Where it happened.
    pub site: Site,
    /// The calls through which the site had been inlined, innermost first.
    pub callers: Vec<Site>,
    /// Which guess failed.
    pub reason: DeoptReason,
    /// What the site had met until then.
    pub expected: Vec<Met>,
    /// Its operands this time, if the interpreter got there.
    pub actual: Vec<Met>,
    /// What the code took for granted, and where that stopped being true.
    pub broken: Option<(Assumption, Option<Site>)>,
}

/// Something that optimized code relies on without checking.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Assumption {
    /// Nothing in the chain from this prototype gains, loses or reconfigures a property, or gets another prototype.
    Chain(Arc<str>),
    /// The property keeps its value.
    Constant(Arc<str>),
    /// The property stays where it is.
    Present(Arc<str>),
    /// The field holds only this.
    Holds(Arc<str>, Representation),
    /// No object of some shape gains, loses or reconfigures a property, or gets another prototype.
    StableShape,
    /// No prototype has elements.
    PlainHoles,
    /// No array buffer is detached.
    Attached,
}
