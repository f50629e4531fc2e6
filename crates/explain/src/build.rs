//! From what the engine has measured to a report.

use std::collections::{BTreeMap, HashMap};

use surmise_events::{self as events, Clock, ContextId, FunctionProfile, Observation, Overhead};

use crate::history::Histories;
use crate::shapes::Shapes;
use crate::sources::{ReadFile, Sources};
use crate::*;

/// How many of the busiest functions come with their source. So does any that thrashes.
const ANNOTATED: usize = 100;
/// Of a longer function, only the start and the lines near something of interest are kept.
const WHOLE_LINES: u32 = 120;
const NEAR: u32 = 2;
/// In UTF-16 units.
const LINE_WIDTH: usize = 240;

pub(crate) struct Builder<'a> {
    pub observation: &'a Observation,
    pub sources: Sources<'a>,
    pub shapes: Shapes<'a>,
    pub histories: Histories<'a>,
    /// By the function that they are listed under.
    pub exits: HashMap<ContextId, Vec<&'a events::Deopt>>,
}

impl<'a> Builder<'a> {
    fn new(observation: &'a Observation, read: ReadFile<'a>) -> Builder<'a> {
        let mut exits: HashMap<_, Vec<_>> = HashMap::new();
        for exit in &observation.deopts {
            // A built-in's own code is given a script as its outermost caller.
            let outermost = exit.callers.last().filter(|caller| !caller.is_builtin);
            exits.entry(outermost.map_or(exit.owner, |caller| caller.context)).or_default().push(exit);
        }
        let mut sources = Sources::new(&observation.sources, read);
        observation.functions.iter().for_each(|function| sources.name_function(&function.start, function.is_top_level));
        Builder {
            observation,
            sources,
            shapes: Shapes::new(&observation.shapes),
            histories: Histories::new(observation),
            exits,
        }
    }

    /// In the report's unit.
    pub fn time(&self, measured: u64) -> f64 {
        match self.observation.clock {
            Clock::Time => (measured / 1000) as f64 / 1000.0,
            Clock::Steps => measured as f64,
        }
    }

    fn annotate(&mut self, profile: &FunctionProfile, function: &Function) -> Option<Vec<Line>> {
        let context = profile.start.context;
        let start = self.sources.locate(context, profile.start.line, profile.start.column)?;
        let end = self.sources.locate(context, profile.end.0, profile.end.1.saturating_sub(1).max(1))?;
        let mut times: BTreeMap<u32, f64> = BTreeMap::new();
        for &(line, column, time) in &profile.busy {
            if let Some(position) = self.sources.locate(context, line, column).filter(|at| at.file == start.file) {
                *times.entry(position.line).or_default() += self.time(time);
            }
        }
        let last = if end.file == start.file { end.line.max(start.line) } else { start.line };
        let varied = function.sites.iter().filter(|site| site.state != State::Monomorphic && site.file.is_none());
        let exits =
            function.deopts.iter().filter(|deopt| deopt.function == function.name && deopt.file == function.file);
        let notable: Vec<u32> =
            times.keys().copied().chain(varied.map(|site| site.line)).chain(exits.map(|deopt| deopt.line)).collect();
        let opening = start.line..=if last - start.line < WHOLE_LINES { last } else { start.line.saturating_add(NEAR) };
        let around = |line: u32| {
            line.saturating_sub(NEAR).max(start.line.min(line))..=line.saturating_add(NEAR).min(last.max(line))
        };
        for line in opening.chain(notable.into_iter().flat_map(around)) {
            times.entry(line).or_default();
        }
        let file = self.sources.file(start.file);
        let text = |(line, time): (u32, f64)| {
            let column = if line == start.line { start.column.saturating_add(LINE_WIDTH as u32 / 3 - 1) } else { 1 };
            Some(Line { time, ..file.line(line, column, LINE_WIDTH)? })
        };
        Some(times.into_iter().filter_map(text).collect())
    }

    fn function(&mut self, rank: usize, profile: &FunctionProfile) -> Function {
        let Place { file, line, column, function: name } = self.sources.place(&profile.start);
        let events::TierTimes { interpreted, optimized, inlined, builtins } = profile.time;
        let [interpreted, optimized, inlined, builtins] =
            [interpreted, optimized, inlined, builtins].map(|time| self.time(time));
        let mut function = Function {
            sites: profile.sites.iter().filter_map(|site| self.site(profile, &file, site)).collect(),
            name,
            file,
            line,
            column,
            feedback: self.privacy(profile.start.context),
            tier: if profile.is_optimized { Tier::Optimized } else { Tier::Interpreted },
            time: TierTimes { interpreted, optimized, inlined, builtins },
            calls: profile.calls,
            history: self.history(profile),
            never_optimized: self.why_never_optimized(profile),
            deopts: self.deopts(profile.start.context),
            source: Vec::new(),
        };
        if rank < ANNOTATED || function.deopts.iter().any(|deopt| deopt.kind == DeoptKind::Thrashing) {
            function.source = self.annotate(profile, &function).unwrap_or_default();
        }
        function
    }
}

impl Report {
    /// Explains what an engine has measured. `read` is how source maps are opened.
    pub fn new(observation: &Observation, read: ReadFile) -> Report {
        let mut builder = Builder::new(observation, read);
        let functions: Vec<Function> =
            observation.functions.iter().enumerate().map(|(rank, profile)| builder.function(rank, profile)).collect();
        let Overhead { parsing, collecting, optimizing, outside } = observation.overhead;
        let in_functions: u64 = observation.functions.iter().map(|function| function.time.total()).sum();
        let total = builder.time(in_functions + observation.omitted.1 + parsing + collecting + optimizing);
        let [parsing, collecting, optimizing, outside] =
            [parsing, collecting, optimizing, outside].map(|time| builder.time(time));
        let mut report = Report {
            version: Report::VERSION,
            unit: match observation.clock {
                Clock::Time => Unit::Milliseconds,
                Clock::Steps => Unit::Steps,
            },
            total,
            duration: builder.time(observation.duration),
            engine: EngineTimes { parsing, collecting, optimizing, outside },
            findings: Vec::new(),
            functions,
            omitted_functions: observation.omitted.0,
            shapes: std::mem::take(&mut builder.shapes.listed),
            notes: std::mem::take(&mut builder.sources.notes),
        };
        report.findings = advice::findings(&report, &builder);
        report
    }
}
