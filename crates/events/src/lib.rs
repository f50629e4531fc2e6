//! Every decision that the engine takes, as plain data. Traces, tests and tools all read this one stream.
#![forbid(unsafe_code)]

mod observation;

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

pub use observation::*;

/// Names a function together with one set of feedback. It is zero unless the engine is observed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ContextId(pub u32);

/// An instruction of a function, in terms of the source.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Site {
    /// The function's name; empty when it has none.
    pub function: Arc<str>,
    /// The name of the script or module.
    pub file: Arc<str>,
    /// Counted from 1.
    pub line: u32,
    /// Counted from 1.
    pub column: u32,
    /// The instruction's offset, as the disassembler prints it.
    pub offset: u32,
    /// Which of the function's sets of feedback it is about.
    pub context: ContextId,
    /// The function is part of the engine.
    pub is_builtin: bool,
}

impl Site {
    /// The function's name, or a stand-in.
    pub fn function_name(&self) -> &str {
        if self.function.is_empty() { "<anonymous>" } else { &self.function }
    }
}

impl fmt::Display for Site {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Site { file, line, column, offset, .. } = self;
        write!(f, "{} at {}:{line}:{column} (offset {offset})", Printable(self.function_name()), Printable(file))
    }
}

/// Shows a script's text with its control characters escaped, so that it can neither steer a terminal nor reorder
/// what is around it.
pub struct Printable<'a>(pub &'a str);

impl fmt::Display for Printable<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let steers = |c: char| {
            c.is_control()
                || matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
        };
        self.0.chars().try_for_each(|c| if steers(c) { write!(f, "{}", c.escape_default()) } else { write!(f, "{c}") })
    }
}

/// How many shapes an inline cache has met.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum CacheState {
    /// None.
    Uninitialized,
    /// One.
    Monomorphic,
    /// A few.
    Polymorphic,
    /// Too many to keep.
    Megamorphic,
}

impl fmt::Display for CacheState {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            CacheState::Uninitialized => "uninitialized",
            CacheState::Monomorphic => "monomorphic",
            CacheState::Polymorphic => "polymorphic",
            CacheState::Megamorphic => "megamorphic",
        })
    }
}

macro_rules! deopt_reasons {
    ($($name:ident = $text:literal,)*) => {
        /// Why optimized code gave up.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum DeoptReason { $(#[doc = $text] $name,)* }

        impl fmt::Display for DeoptReason {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(match self { $(DeoptReason::$name => $text,)* })
            }
        }
    };
}

deopt_reasons! {
    NeverRan = "this code had never run",
    NotInt32 = "not an int32",
    NotNumber = "not a number",
    NotString = "not a string",
    NotObject = "not an object",
    WrongType = "another type than before",
    WrongShape = "another shape than before",
    WrongTarget = "another callee than before",
    WrongValue = "another value than before",
    Overflow = "int32 overflow",
    NegativeZero = "negative zero",
    Fraction = "not a whole number",
    OutOfBounds = "index out of bounds",
    Hole = "hole in an array",
    Uninitialized = "binding not yet initialized",
    Exception = "first exception at this handler",
    StackOverflow = "stack nearly full",
    Review = "due to be profiled again",
    Collection = "a full collection is due",
    Invalidated = "an assumption was broken",
}

/// Something that the engine did.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Event {
    /// A function was compiled to bytecode.
    Bytecode {
        /// As text.
        listing: String,
    },
    /// An inline cache changed its state.
    Cache {
        /// Where it happened.
        site: Site,
        /// The property.
        key: Arc<str>,
        /// The earlier state.
        from: CacheState,
        /// The new state.
        to: CacheState,
    },
    /// Optimized code was installed. With `osr`, `site` is the loop that it enters.
    Optimized {
        /// Where it happened.
        site: Site,
        /// The code takes over a running frame.
        osr: bool,
        /// The size of the machine code.
        code_bytes: usize,
        /// How long it took to generate.
        compile_time: Duration,
    },
    /// The optimizer built this graph.
    Graph {
        /// Where it happened.
        site: Site,
        /// As text.
        listing: String,
    },
    /// Machine code for `site` now lies at these addresses.
    Placed {
        /// Where it happened.
        site: Site,
        /// The addresses.
        code: std::ops::Range<usize>,
    },
    /// The call at `site` was replaced with the body of `callee`, which starts at `target`.
    Inlined {
        /// Where it happened.
        site: Site,
        /// Its name.
        callee: Arc<str>,
        /// Where the callee starts.
        target: Site,
    },
    /// The call at `site` of the function that starts at `target` stays a call.
    NotInlined {
        /// Where it happened.
        site: Site,
        /// Where the callee starts.
        target: Site,
        /// The reason, in a few words.
        why: &'static str,
    },
    /// The function at `site` got feedback of its own: for one `call`, or else for one closure.
    PrivateFeedback {
        /// Where it happened.
        site: Site,
        /// The call site that it is for.
        call: Option<Site>,
    },
    /// A site that had given up was profiled again, and has settled.
    Settled {
        /// Where it happened.
        site: Site,
    },
    /// The graph for `site` does without this many allocations, and this many checks that were proved to hold.
    Simplified {
        /// Where it happened.
        site: Site,
        /// How many were removed.
        allocations: u32,
        /// How many were removed.
        checks: u32,
    },
    /// A compilation was given up.
    NotOptimized {
        /// Where it happened.
        site: Site,
        /// The reason, in a few words.
        why: &'static str,
    },
    /// After a setback, the function waits for about this many more calls to be compiled again.
    BackedOff {
        /// Where it happened.
        site: Site,
        /// How many.
        calls: u32,
    },
    /// A guard for `site` failed, and the interpreter took over with `frames` frames.
    Deoptimized {
        /// Where it happened.
        site: Site,
        /// Which guess failed.
        reason: DeoptReason,
        /// One, and one more for each inlined call.
        frames: usize,
    },
    /// Optimized code was discarded because something that it took for constant has changed.
    Invalidated {
        /// Where it happened.
        site: Site,
    },
}

impl Event {
    /// The family that it belongs to.
    pub fn topic(&self) -> Topic {
        match self {
            Event::Bytecode { .. } => Topic::Bytecode,
            Event::Graph { .. } => Topic::Graphs,
            Event::Placed { .. } => Topic::Addresses,
            Event::NotInlined { .. } => Topic::Inlining,
            Event::Cache { .. } => Topic::Caches,
            Event::Optimized { .. }
            | Event::Inlined { .. }
            | Event::NotOptimized { .. }
            | Event::Simplified { .. }
            | Event::BackedOff { .. }
            | Event::PrivateFeedback { .. }
            | Event::Settled { .. } => Topic::Optimization,
            Event::Deoptimized { .. } | Event::Invalidated { .. } => Topic::Deoptimization,
        }
    }
}

impl fmt::Display for Event {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Event::Bytecode { listing } => f.write_str(listing),
            Event::Graph { site, listing } => write!(f, "[ir] {site}\n{listing}"),
            // The line that `perf` expects in a map file.
            Event::Placed { site, code } => write!(f, "{:x} {:x} {site}", code.start, code.len()),
            Event::Cache { site, key, from, to } => write!(f, "[ic] {site}: {} {from} -> {to}", Printable(key)),
            Event::Optimized { site, osr, code_bytes, compile_time } => {
                let how = if *osr { "optimized for on-stack replacement" } else { "optimized" };
                write!(f, "[opt] {site}: {how}, {code_bytes} bytes in {compile_time:.1?}")
            }
            Event::Inlined { site, callee, .. } => write!(f, "[opt] {site}: inlined {}", Printable(callee)),
            Event::PrivateFeedback { site, call: None } => write!(f, "[opt] {site}: private feedback for one closure"),
            Event::PrivateFeedback { site, call: Some(call) } => write!(f, "[opt] {site}: private feedback for {call}"),
            Event::Settled { site } => write!(f, "[opt] {site}: settled, to be specialized again"),
            Event::NotOptimized { site, why } => write!(f, "[opt] {site}: not optimized, {why}"),
            Event::NotInlined { site, target, why } => {
                write!(f, "[opt] {site}: did not inline {}, {why}", Printable(target.function_name()))
            }
            Event::Simplified { site, allocations, checks } => {
                write!(f, "[opt] {site}: removed {allocations} allocations and {checks} checks")
            }
            Event::BackedOff { site, calls } => write!(f, "[opt] {site}: backed off for about {calls} calls"),
            Event::Deoptimized { site, reason, frames: 1 } => write!(f, "[deopt] {site}: {reason}"),
            Event::Deoptimized { site, reason, frames } => write!(f, "[deopt] {site}: {reason}, {frames} frames"),
            Event::Invalidated { site } => write!(f, "[deopt] {site}: code discarded, {}", DeoptReason::Invalidated),
        }
    }
}

/// A family of events. The engine builds an event only when somebody listens to its topic.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Topic {
    /// Listings of newly compiled functions.
    Bytecode,
    /// Changes of inline caches.
    Caches,
    /// Compilations, and why they are put off or given up.
    Optimization,
    /// Each call that was or was not inlined. The former also belong to `Optimization`.
    Inlining,
    /// Exits from optimized code, and its invalidation.
    Deoptimization,
    /// The optimizer's graphs.
    Graphs,
    /// Where machine code lies.
    Addresses,
}

/// Receives the events of one engine.
pub trait Listener: Send {
    /// Whether events of this topic should be built at all.
    fn wants(&self, topic: Topic) -> bool;
    /// Takes one event.
    fn event(&mut self, event: Event);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_deopt_line_names_the_place_and_escapes_the_name() {
        let (function, file, context) = ("a\x1bb".into(), "x.js".into(), ContextId(0));
        let site = Site { function, file, line: 3, column: 9, offset: 4, context, is_builtin: false };
        let event = Event::Deoptimized { site, reason: DeoptReason::NotInt32, frames: 1 };
        assert_eq!(event.to_string(), "[deopt] a\\u{1b}b at x.js:3:9 (offset 4): not an int32");
    }
}
