//! A site, with what it has met.

use surmise_events::{self as events, CacheState, FunctionProfile, Met, SiteProfile};

use crate::build::Builder;
use crate::{Case, CaseKind, Site, SiteKind, State, Text};

/// How many of a site's commonest shapes are compared with the first.
pub const COMPARED: usize = 12;
/// A callee that is written in more bytes than this is no name.
const LONGEST_CALLEE: usize = 48;

fn kind(kind: events::SiteKind) -> SiteKind {
    match kind {
        events::SiteKind::Load => SiteKind::Load,
        events::SiteKind::Store => SiteKind::Store,
        events::SiteKind::KeyedLoad => SiteKind::KeyedLoad,
        events::SiteKind::KeyedStore => SiteKind::KeyedStore,
        events::SiteKind::Has => SiteKind::In,
        events::SiteKind::Call => SiteKind::Call,
        events::SiteKind::Construct => SiteKind::New,
        events::SiteKind::InstanceOf => SiteKind::InstanceOf,
        events::SiteKind::Arithmetic => SiteKind::Arithmetic,
        events::SiteKind::Comparison => SiteKind::Comparison,
    }
}

fn state(state: CacheState) -> State {
    match state {
        CacheState::Uninitialized | CacheState::Monomorphic => State::Monomorphic,
        CacheState::Polymorphic => State::Polymorphic,
        CacheState::Megamorphic => State::Megamorphic,
    }
}

impl Builder<'_> {
    pub fn case_text(&mut self, met: &Met) -> (CaseKind, Text) {
        match met {
            Met::Shape(shape) => (CaseKind::Shape, self.shapes.text(*shape).0),
            Met::Type(name) | Met::Value(name, _) => (CaseKind::Primitive, name.to_string().into()),
            Met::Elements(name) => (CaseKind::Elements, (*name).into()),
            Met::Name(name) => (CaseKind::Key, format!("\"{name}\"").into()),
            Met::Function(start) => (CaseKind::Function, self.sources.function_name(start)),
            Met::Native(name) => (CaseKind::Native, name.clone()),
        }
    }

    /// Why a function is not inlined at a call, unless it is.
    fn why_not_inlined(&self, function: &FunctionProfile, site: &SiteProfile, target: &events::Site) -> Option<&str> {
        let (context, offset) =
            site.within.as_ref().map_or((function.start.context, site.offset), |at| (at.context, at.offset));
        self.histories.verdict(context, offset, target).unwrap_or(Some(match site.state {
            _ if !self.histories.was_compiled(context) => "the caller was never optimized",
            CacheState::Megamorphic => "it is one of too many targets",
            CacheState::Uninitialized | CacheState::Monomorphic | CacheState::Polymorphic => {
                "the optimizer did not see it as a target here"
            }
        }))
    }

    fn cases(&mut self, function: &FunctionProfile, site: &SiteProfile) -> Vec<Case> {
        let mut ranked: Vec<&events::Case> = site.cases.iter().collect();
        // Until a keyed site has met its second name, it tells shapes apart instead.
        if ranked.iter().any(|case| matches!(case.what, Met::Name(_))) && site.state == CacheState::Megamorphic {
            ranked.retain(|case| !matches!(case.what, Met::Shape(_)));
        }
        ranked.sort_by_key(|case| std::cmp::Reverse(case.count));
        let usual = ranked.iter().find_map(|case| if let Met::Shape(shape) = case.what { Some(shape) } else { None });
        let is_varied = ranked.len() > 1;
        let describe = |(rank, met): (usize, &events::Case)| {
            let (kind, text) = self.case_text(&met.what);
            let first_caller = self.sources.script_place(met.first_caller.as_ref().filter(|_| is_varied));
            let mut case = Case { kind, text, count: met.count, first_caller, ..Case::default() };
            if let Met::Shape(shape) = met.what {
                let index = self.shapes.list(shape, &mut self.sources);
                (case.shape, case.created) = (Some(index), self.shapes.listed[index].created.clone());
                case.prototype = Some(self.shapes.text(shape).1);
                if let Some(usual) = usual.filter(|&usual| usual != shape && rank < COMPARED) {
                    case.differences = self.shapes.differences(usual, shape, &mut self.sources);
                }
            } else if let Met::Function(start) = &met.what {
                case.created = self.sources.script_place(Some(start));
                if site.kind != events::SiteKind::InstanceOf {
                    case.why_not = self.why_not_inlined(function, site, start).map(Text::from);
                    case.inlined = Some(case.why_not.is_none());
                }
            }
            case
        };
        ranked.into_iter().enumerate().map(describe).collect()
    }

    /// `None` for the dull sites of built-ins.
    pub fn site(&mut self, function: &FunctionProfile, file: &Text, site: &SiteProfile) -> Option<Site> {
        let calls_script =
            site.cases.iter().any(|case| matches!(&case.what, Met::Function(start) if !start.is_builtin));
        let is_varied = site.state > CacheState::Monomorphic && site.cases.len() > 1;
        (site.within.is_none() || calls_script || is_varied).then_some(())?;
        let position = self.sources.locate(function.start.context, site.line, site.column)?;
        let (state, is_call) = (state(site.state), site.kind == events::SiteKind::Call);
        Some(Site {
            file: Some(&self.sources.file(position.file).name).filter(|name| *name != file).cloned(),
            line: position.line,
            column: position.column,
            kind: kind(site.kind),
            state,
            name: if is_call && site.name.len() > LONGEST_CALLEE { "" } else { &site.name }.into(),
            within: site.within.as_ref().map(|builtin| builtin.function_name().into()),
            recovered: state != State::Megamorphic && self.histories.has_settled(function.start.context, site.offset),
            time: self.time(site.time),
            count: site.count,
            types: site.types.iter().map(ToString::to_string).collect(),
            overflowed: site.overflowed,
            cases: self.cases(function, site),
            unlisted: site.unlisted,
            source: self.sources.excerpt(position),
        })
    }
}
