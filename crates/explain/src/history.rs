//! Sorting the engine's events by the function that they are about.

use std::collections::{HashMap, HashSet};

use surmise_events::{ContextId, Event, FunctionProfile, Observation, Site};

use crate::build::Builder;
use crate::text::{amount, counted};
use crate::{Privacy, Step, StepKind};

/// A call, and where a function that it calls is written. A callee's context may change between the profile and
/// the compilation, but its place does not.
type CallKey = (ContextId, u32, u32, u32);

/// An event with its time, and for an inlining with the function whose code it is in.
type Entry<'a> = (u64, &'a Event, Option<&'a Site>);

#[derive(Default)]
pub struct Histories<'a> {
    events: HashMap<ContextId, Vec<Entry<'a>>>,
    /// Why a call was not inlined; `None` if it ever was.
    verdicts: HashMap<CallKey, Option<&'static str>>,
    /// The functions that have been part of some code.
    compiled: HashSet<ContextId>,
    /// What has been inlined in each function.
    pub inlined: HashMap<ContextId, Vec<ContextId>>,
    settled: HashSet<(ContextId, u32)>,
}

fn call_key(context: ContextId, offset: u32, target: &Site) -> CallKey {
    (context, offset, target.line, target.column)
}

impl<'a> Histories<'a> {
    pub fn new(observation: &'a Observation) -> Histories<'a> {
        let (mut all, mut inlinings) = (Histories::default(), Vec::new());
        for (at, event) in &observation.events {
            let mut file = |context, event, host| all.events.entry(context).or_default().push((*at, event, host));
            match event {
                Event::Inlined { site, target, .. } => {
                    all.verdicts.insert(call_key(site.context, site.offset, target), None);
                    inlinings.push((target.context, event));
                }
                Event::NotInlined { site, target, why } => {
                    all.verdicts.entry(call_key(site.context, site.offset, target)).or_insert(Some(why));
                }
                // What was inlined in it has just been reported.
                Event::Optimized { site, .. } => {
                    file(site.context, event, None);
                    inlinings.sort_by_key(|inlining| inlining.0);
                    inlinings.dedup_by_key(|inlining| inlining.0);
                    inlinings.iter().for_each(|&(callee, inlining)| file(callee, inlining, Some(site)));
                    all.compiled.extend(inlinings.iter().map(|inlining| inlining.0).chain([site.context]));
                    all.inlined.entry(site.context).or_default().extend(inlinings.drain(..).map(|inlining| inlining.0));
                }
                Event::Settled { site } => {
                    file(site.context, event, None);
                    all.settled.insert((site.context, site.offset));
                }
                Event::NotOptimized { site, .. }
                | Event::BackedOff { site, .. }
                | Event::Simplified { site, .. }
                | Event::PrivateFeedback { site, .. } => file(site.context, event, None),
                // The observer keeps no others, and the enum may grow.
                _ => {}
            }
        }
        all
    }

    fn of(&self, context: ContextId) -> Vec<Entry<'a>> {
        self.events.get(&context).cloned().unwrap_or_default()
    }

    /// `None` if the optimizer never weighed it, and otherwise why it was not inlined.
    pub fn verdict(&self, context: ContextId, offset: u32, target: &Site) -> Option<Option<&'static str>> {
        self.verdicts.get(&call_key(context, offset, target)).copied()
    }

    pub fn was_compiled(&self, context: ContextId) -> bool {
        self.compiled.contains(&context)
    }

    pub fn has_settled(&self, context: ContextId, offset: u32) -> bool {
        self.settled.contains(&(context, offset))
    }

    /// Why the last compilation was given up.
    pub fn refusal(&self, context: ContextId) -> Option<&'static str> {
        let why = |event: &Event| if let Event::NotOptimized { why, .. } = event { Some(*why) } else { None };
        self.of(context).iter().rev().find_map(|entry| why(entry.1))
    }
}

impl Builder<'_> {
    pub fn privacy(&mut self, context: ContextId) -> Option<Privacy> {
        self.histories.of(context).into_iter().find_map(|(_, event, _)| {
            let Event::PrivateFeedback { call, .. } = event else { return None };
            Some(Privacy { call: call.as_ref().map(|call| self.sources.place(call)) })
        })
    }

    pub fn history(&mut self, profile: &FunctionProfile) -> Vec<Step> {
        let context = profile.start.context;
        let step = |builder: &Self, at, event, detail| Step { at: builder.time(at), event, detail };
        let mut steps = vec![step(self, profile.first_ran, StepKind::Interpreted, String::new())];
        let mut removed: HashMap<u32, String> = HashMap::new();
        for (at, event, host) in self.histories.of(context) {
            let mut line = |site| format!("{:#}", self.sources.place(site));
            let (kind, detail) = match (event, host) {
                (_, Some(host)) => (StepKind::Inlined, format!("into {}", self.sources.place(host).function)),
                (Event::Optimized { site, osr, .. }, _) => {
                    match (osr, removed.remove(&site.offset).unwrap_or_default()) {
                        (false, removed) => (StepKind::Optimized, removed.trim_start().to_owned()),
                        (true, removed) => (StepKind::Osr, format!("at {}{removed}", line(site))),
                    }
                }
                (Event::NotOptimized { why, .. }, _) => (StepKind::Refused, format!("as {why}")),
                (Event::BackedOff { calls, .. }, _) => {
                    (StepKind::BackedOff, format!("for {} calls", amount(f64::from(*calls))))
                }
                (Event::PrivateFeedback { call: None, .. }, _) => (StepKind::PrivateFeedback, "for one closure".into()),
                (Event::PrivateFeedback { call: Some(call), .. }, _) => {
                    (StepKind::PrivateFeedback, format!("for the call at {}", line(call)))
                }
                (Event::Settled { site }, _) => (StepKind::Recovered, format!("as {} had settled", line(site))),
                (&Event::Simplified { ref site, allocations, checks }, _) => {
                    let parts = [(allocations, "allocation"), (checks, "check")].into_iter().filter(|part| part.0 > 0);
                    let parts: Vec<String> = parts.map(|(count, noun)| counted(count as usize, noun)).collect();
                    removed.insert(site.offset, format!(" ({} removed)", parts.join(" and ")));
                    continue;
                }
                (_, None) => continue,
            };
            steps.push(step(self, at, kind, detail));
        }
        for deopt in self.exits.get(&context).cloned().into_iter().flatten().filter(|deopt| deopt.discarded) {
            let place = self.script_frames(deopt).swap_remove(0);
            let exit = step(self, deopt.at, StepKind::Deoptimized, format!("at {place:#}"));
            // The engine backs off as it discards the code, just before the exit is noted.
            let after = steps.partition_point(|step| step.at <= exit.at).max(1);
            let earlier = |step: &Step| step.event != StepKind::BackedOff;
            let place = steps[..after].iter().rposition(earlier).map_or(after, |last| last + 1);
            let at = steps.get(place).map_or(exit.at, |next| next.at.min(exit.at));
            steps.insert(place, Step { at, ..exit });
        }
        steps
    }

    pub fn why_never_optimized(&self, profile: &FunctionProfile) -> Option<String> {
        let context = profile.start.context;
        (!self.histories.was_compiled(context)).then(|| match self.histories.refusal(context) {
            Some(why) => why.to_owned(),
            None if !self.observation.optimizes => "the optimizer is off".to_owned(),
            None if profile.warmth >= 1.0 => "it got hot, but its code was not ready before it last ran".to_owned(),
            None if profile.warmth < 0.01 => "it hardly ran".to_owned(),
            None => format!("it did only {:.0}% of the work that makes a function hot", profile.warmth * 100.0),
        })
    }
}
