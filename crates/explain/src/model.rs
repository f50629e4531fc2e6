//! A report as data. Its JSON form is these types, with their fields in camel case.

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

/// Text from a script is kept as it is. Whatever shows it must escape it.
pub type Text = Arc<str>;

macro_rules! records {
    ($($(#[$doc:meta])* pub struct $name:ident { $($fields:tt)* })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
        #[serde(rename_all = "camelCase", default)]
        pub struct $name { $($fields)* }
    )*};
}

macro_rules! words {
    ($($(#[$doc:meta])* pub enum $name:ident { $($(#[$each:meta])* $variant:ident = $word:literal,)* })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        pub enum $name { $($(#[$each])* #[serde(rename = $word)] $variant,)* }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(match self { $($name::$variant => $word,)* })
            }
        }
    )*};
}

records! {
    /// Where one run of a program spent its time, and why.
    pub struct Report {
        /// Of the format: [`Report::VERSION`].
        pub version: u32,
        /// That of every time in the report.
        pub unit: Unit,
        /// The time in functions and in the engine together. Shares are fractions of this.
        pub total: f64,
        /// The end of the scale on which `at` places things.
        pub duration: f64,
        /// Time that belongs to no function.
        pub engine: EngineTimes,
        /// Worst first. Empty if there is nothing to fix.
        pub findings: Vec<Finding>,
        /// Busiest first. A function is listed once for each set of feedback that it has.
        pub functions: Vec<Function>,
        /// How many more functions ran, each for too short a time to be listed.
        pub omitted_functions: usize,
        /// The transition tree. A parent comes before its children.
        pub shapes: Vec<Shape>,
        /// What went wrong while the report was made, such as a source map that could not be read.
        pub notes: Vec<String>,
    }

    /// Time that belongs to no function.
    pub struct EngineTimes {
        /// Turning source text into bytecode.
        pub parsing: f64,
        /// Collecting garbage.
        pub collecting: f64,
        /// Without what the background thread does.
        pub optimizing: f64,
        /// In the host, or waiting. It is not part of the total.
        pub outside: f64,
    }

    /// A position, after source maps.
    #[derive(Eq, Hash)]
    pub struct Place {
        /// As the host or the source map names it.
        pub file: Text,
        /// Counted from 1.
        pub line: u32,
        /// Counted from 1, in UTF-16 units.
        pub column: u32,
        /// The name of the function that holds it.
        pub function: Text,
    }

    /// Something that loses time, and what to do about it.
    pub struct Finding {
        /// The pattern that it is.
        pub cause: Cause,
        /// An index into the report's functions.
        pub function: usize,
        /// The line to change.
        pub place: Place,
        /// The time at the sites concerned, or in the interpreter for want of code. Only part of it can be saved.
        pub time: f64,
        /// What is wrong, without a full stop.
        pub problem: String,
        /// A sentence on what to do.
        pub advice: String,
    }

    /// A function with one set of feedback.
    pub struct Function {
        /// `<anonymous>` if it has none, and `<top level>` for a whole script.
        pub name: Text,
        /// Where it is written.
        pub file: Text,
        /// Where it starts.
        pub line: u32,
        /// Where it starts on that line.
        pub column: u32,
        /// Whose feedback this is, unless it is shared by all closures and callers.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub feedback: Option<Privacy>,
        /// At the end of the run.
        pub tier: Tier,
        /// Its own time, by tier.
        pub time: TierTimes,
        /// An estimate, where there is one.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub calls: Option<u64>,
        /// What happened to it, in order.
        pub history: Vec<Step>,
        /// Why it never had machine code, if it never did.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub never_optimized: Option<String>,
        /// In the order in which they run.
        pub sites: Vec<Site>,
        /// The exits from its code, grouped by cause.
        pub deopts: Vec<Deopt>,
        /// Only for the busiest functions.
        #[serde(skip_serializing_if = "Vec::is_empty")]
        pub source: Vec<Line>,
    }

    /// Feedback that is private to one closure, or to one call.
    pub struct Privacy {
        /// The call that it belongs to; `None` if it is a closure's.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub call: Option<Place>,
    }

    /// A function's own time, without that of the scripts that it calls.
    #[derive(Copy)]
    pub struct TierTimes {
        /// In the interpreter.
        pub interpreted: f64,
        /// In machine code of its own.
        pub optimized: f64,
        /// Optimized, as part of another function.
        pub inlined: f64,
        /// In the built-in functions that it calls.
        pub builtins: f64,
    }

    /// An entry of a function's history.
    pub struct Step {
        /// On the scale of the report's duration.
        pub at: f64,
        /// What happened.
        pub event: StepKind,
        /// The rest of the sentence that starts with the event.
        #[serde(skip_serializing_if = "String::is_empty")]
        pub detail: String,
    }

    /// A line of source, or the part of a long one that matters.
    pub struct Line {
        /// Its number.
        pub line: u32,
        /// That of the text's first character.
        pub column: u32,
        /// Without its end.
        pub text: Text,
        /// The function's own time there.
        #[serde(skip_serializing_if = "is_default")]
        pub time: f64,
    }

    /// An instruction that bets on what it has met.
    pub struct Site {
        /// Only where a source map leads to another file than the function's.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub file: Option<Text>,
        /// Counted from 1.
        pub line: u32,
        /// Counted from 1.
        pub column: u32,
        /// What it does.
        pub kind: SiteKind,
        /// At the end of the run.
        pub state: State,
        /// The property, the only key, the operator, or the callee as it is written.
        pub name: Text,
        /// The built-in that holds the site. The position is then that of the call of the built-in.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub within: Option<Text>,
        /// It had given up, was profiled again, and has been narrow since.
        #[serde(skip_serializing_if = "is_default")]
        pub recovered: bool,
        /// Without that of the scripts that it calls.
        pub time: f64,
        /// About how often it ran.
        pub count: u64,
        /// What the operands of arithmetic or of a comparison have been.
        #[serde(skip_serializing_if = "Vec::is_empty")]
        pub types: Vec<String>,
        /// Arithmetic on int32s has given something else.
        #[serde(skip_serializing_if = "is_default")]
        pub overflowed: bool,
        /// Commonest first.
        #[serde(skip_serializing_if = "Vec::is_empty")]
        pub cases: Vec<Case>,
        /// How often something came that is not among the cases.
        #[serde(skip_serializing_if = "is_default")]
        pub unlisted: u64,
        /// The text around it, if the source is known.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub source: Option<Line>,
    }

    /// One shape, callee, key or kind of array that a site has met.
    pub struct Case {
        /// What it is.
        pub kind: CaseKind,
        /// Such as `{x: int32, y: int32}`.
        pub text: Text,
        /// About how often it came.
        pub count: u64,
        /// An index into the report's shapes.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub shape: Option<usize>,
        /// A shape's, such as `Point.prototype`.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub prototype: Option<Text>,
        /// Where the first object got the shape, or where the function is written.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub created: Option<Place>,
        /// The call that was running the function when this first came.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub first_caller: Option<Place>,
        /// From the site's commonest shape. Only the first twelve cases have them.
        #[serde(skip_serializing_if = "Vec::is_empty")]
        pub differences: Vec<Difference>,
        /// Only for a callee.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub inlined: Option<bool>,
        /// Why it was not.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub why_not: Option<Text>,
    }

    /// One way in which two shapes differ.
    pub struct Difference {
        /// Which way it is.
        pub kind: DifferenceKind,
        /// With the fields concerned.
        pub text: String,
    }

    /// The exits from a function's code that had one cause.
    pub struct Deopt {
        /// Where the code gave up.
        pub file: Text,
        /// Counted from 1.
        pub line: u32,
        /// Counted from 1.
        pub column: u32,
        /// The function that holds the position. It differs from the one that lists this if it was inlined.
        pub function: Text,
        /// The calls through which it was inlined, innermost first.
        #[serde(skip_serializing_if = "Vec::is_empty")]
        pub inlined_at: Vec<Place>,
        /// The kind of guard that failed.
        pub reason: String,
        /// What the code was made for.
        pub expected: String,
        /// Empty if it is not known.
        pub actual: String,
        /// Where the program broke what the code had assumed.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub broken_at: Option<Place>,
        /// Whether it keeps happening.
        pub kind: DeoptKind,
        /// How often code was discarded for it.
        pub count: u32,
        /// The first time.
        pub at: f64,
        /// The text around the position, if the source is known.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub source: Option<Line>,
    }

    /// A node of the transition tree: a prototype, or one more field.
    pub struct Shape {
        /// An index into the report's shapes. A root has none.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub parent: Option<usize>,
        /// A root's prototype, or the field.
        pub name: Text,
        /// What the field can hold: `int32`, `number`, `object`, `string`, `any` or `accessor`.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub holds: Option<String>,
        /// It stands for objects that each have a shape to themselves.
        #[serde(skip_serializing_if = "is_default")]
        pub dictionary: bool,
        /// The field was assigned to an object that a literal or a constructor had finished.
        #[serde(skip_serializing_if = "is_default")]
        pub added_later: bool,
        /// Where the first object got it.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub created: Option<Place>,
        /// Where the field stopped holding only int32s.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub widened: Option<Place>,
    }
}

words! {
    /// What a report's times count.
    pub enum Unit {
        /// Elapsed time.
        #[default]
        Milliseconds = "ms",
        /// Instructions, weighted by their tier, which are the same on every run.
        Steps = "steps",
    }

    /// What runs a function.
    pub enum Tier {
        /// It has no valid machine code.
        #[default]
        Interpreted = "interpreted",
        /// On its own, or inlined in a caller.
        Optimized = "optimized",
    }

    /// How many cases a site is prepared for.
    pub enum State {
        /// One.
        #[default]
        Monomorphic = "monomorphic",
        /// A few.
        Polymorphic = "polymorphic",
        /// More than it keeps track of.
        Megamorphic = "megamorphic",
    }

    /// What a site does.
    pub enum SiteKind {
        /// `a.b`
        #[default]
        Load = "load",
        /// `a.b = c`
        Store = "store",
        /// `a[b]`, or a private name.
        KeyedLoad = "keyed-load",
        /// `a[b] = c`
        KeyedStore = "keyed-store",
        /// `a in b`
        In = "in",
        /// `f()`
        Call = "call",
        /// `new F`
        New = "new",
        /// `a instanceof F`
        InstanceOf = "instanceof",
        /// `a + b`, `-a`, `a++` and the like.
        Arithmetic = "arithmetic",
        /// `a < b`, `a === b` and the like.
        Comparison = "comparison",
    }

    /// What a case is.
    pub enum CaseKind {
        /// An object's shape.
        #[default]
        Shape = "shape",
        /// The type of a value that is no object.
        Primitive = "primitive",
        /// A kind of array.
        Elements = "elements",
        /// A computed name.
        Key = "key",
        /// A callee that is written in JavaScript.
        Function = "function",
        /// Any other callee.
        Native = "native",
    }

    /// How a shape differs from another.
    pub enum DifferenceKind {
        /// Fields that both have are in another order.
        #[default]
        Order = "order",
        /// It has a field that the other lacks.
        ExtraField = "extra-field",
        /// It lacks a field that the other has.
        MissingField = "missing-field",
        /// A field was assigned to a finished object.
        AddedLater = "added-later",
        /// A field holds fractions in one, and only int32s in the other.
        Fraction = "fraction",
        /// A field holds another type.
        FieldType = "field-type",
        /// It has another prototype.
        Prototype = "prototype",
        /// One of the two is a dictionary.
        Dictionary = "dictionary",
        /// The same fields, in objects that were made or restricted in different ways.
        Construction = "construction",
    }

    /// What happened to a function.
    pub enum StepKind {
        /// It ran for the first time.
        #[default]
        Interpreted = "interpreted",
        /// It got machine code for its calls.
        Optimized = "optimized",
        /// A running loop moved into machine code.
        Osr = "entered by OSR",
        /// It became part of a caller's code.
        Inlined = "inlined",
        /// Its code was discarded.
        Deoptimized = "deoptimized",
        /// It must wait to be compiled again.
        BackedOff = "backed off",
        /// A compilation was given up.
        Refused = "not compiled",
        /// A closure or a call got feedback of its own.
        PrivateFeedback = "given private feedback",
        /// A site that had given up has settled.
        Recovered = "profiled again",
    }

    /// Whether a deoptimization keeps happening.
    pub enum DeoptKind {
        /// The engine has learned from it.
        #[default]
        WarmUp = "warm-up",
        /// It has cost the function its code again and again.
        Thrashing = "thrashing",
    }

    /// What a finding is about.
    pub enum Cause {
        /// A property site meets many shapes.
        #[default]
        Shapes = "shapes",
        /// A computed key is one of a few names.
        Keys = "keys",
        /// A call has more targets than can be inlined.
        Targets = "targets",
        /// Arithmetic meets more than numbers.
        Types = "types",
        /// A function keeps losing its code.
        Thrashing = "thrashing",
        /// A hot function cannot be compiled.
        NotOptimized = "not-optimized",
    }
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

impl TierTimes {
    /// In all tiers.
    pub fn total(&self) -> f64 {
        self.interpreted + self.optimized + self.inlined + self.builtins
    }
}

impl Report {
    /// The version of the JSON format that is written, and the newest that is read.
    pub const VERSION: u32 = 1;

    /// The busiest function with this name.
    pub fn function(&self, name: &str) -> Option<&Function> {
        self.functions.iter().find(|function| &*function.name == name)
    }

    /// What fraction of the total a time is.
    pub fn share(&self, time: f64) -> f64 {
        if self.total > 0.0 { time / self.total } else { 0.0 }
    }
}

impl Function {
    /// Where it starts.
    pub fn place(&self) -> Place {
        Place { file: self.file.clone(), line: self.line, column: self.column, function: self.name.clone() }
    }

    /// Where one of its sites is.
    pub fn place_of(&self, site: &Site) -> Place {
        let file = site.file.as_ref().unwrap_or(&self.file).clone();
        Place { file, line: site.line, column: site.column, function: self.name.clone() }
    }
}

impl Deopt {
    /// Where the code gave up.
    pub fn place(&self) -> Place {
        Place { file: self.file.clone(), line: self.line, column: self.column, function: self.function.clone() }
    }
}
