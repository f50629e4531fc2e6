//! From the observer's records to an [`Observation`].

use std::cmp::Reverse;
use std::collections::BTreeMap;

use hashbrown::{HashMap, HashSet};
use surmise_bytecode::{Pc, Source};
use surmise_events::{
    CacheState, Case, Clock, ContextId, FunctionProfile, Observation, Overhead, SiteProfile, SourceText, TierTimes,
};

use super::Observer;
use super::contexts::Spot;
use super::reading::{Probe, site_name, value_types};
use super::shapes::key_name;
use super::tally::{Tally, Thing, counts_calls};
use crate::*;

/// A program that has run at most this many instructions has all its functions listed.
const SMALL_PROGRAM: usize = 20_000;
/// Of a larger one, the busiest are listed until they have this many together.
const LISTED_INSTRUCTIONS: usize = 4_000;
/// Beyond that, a function is still listed if it has more than this fraction of the time.
const NOTABLE_SHARE: u64 = 150;

struct Text(Source);

impl AsRef<[u8]> for Text {
    fn as_ref(&self) -> &[u8] {
        self.0.bytes()
    }
}

impl Observer {
    /// Converts ticks to the clock's unit.
    fn tick_scale(&self) -> impl Fn(u64) -> u64 + Copy + use<> {
        let each = self.now() / self.ticker.as_ref().map_or(1, |ticker| ticker.count.max(1));
        move |ticks| ticks * each
    }

    /// Time at a call of native functions is theirs, unless the optimizer has put code of its own there.
    fn time_of(&self, tally: &Tally, scale: impl Fn(u64) -> u64) -> TierTimes {
        if self.clock == Clock::Steps {
            return tally.steps;
        }
        let TierTimes { interpreted, optimized, inlined, builtins } = tally.ticks;
        let [interpreted, optimized, inlined, builtins] = [interpreted, optimized, inlined, builtins].map(scale);
        let times = TierTimes { interpreted, optimized, inlined, builtins };
        let is_native = |thing: &Thing| matches!(thing, Thing::Native(_, _, false));
        if !tally.cases.is_empty() && tally.cases.iter().all(|case| is_native(&case.thing)) {
            return TierTimes { builtins: times.total(), ..TierTimes::default() };
        }
        times
    }

    fn site_profile(&mut self, vm: &mut Vm, owner: Spot, within: Option<Spot>, time: u64) -> Option<SiteProfile> {
        let spot = within.unwrap_or(owner);
        let reading = self.contexts[spot.context].reading(spot.pc)?;
        let (_, probe) = Probe::of(self.contexts.instruction(spot)?)?;
        let context = self.contexts[spot.context].alive().filter(|_| within.is_none());
        let cached = context.map(|context| self.cached_things(vm, &context, probe)).unwrap_or_default();

        let (record, none) = (&self.contexts[owner.context], Tally::default());
        let tally = record.tallies.get(&(owner.pc, within)).unwrap_or(&none);
        let unsampled = cached.iter().filter(|&thing| tally.cases.iter().all(|case| case.thing != *thing));
        let cases: Vec<Case> = (tally.cases.iter().map(|case| (&case.thing, case.count, case.first_caller)))
            .chain(unsampled.map(|thing| (thing, 0, None)))
            .filter_map(|(thing, count, caller)| {
                let first_caller = caller.and_then(|caller| self.contexts.site(caller));
                Some(Case { what: self.met(thing)?, count: count.max(1), first_caller })
            })
            .collect();
        // A cache forgets the shapes that have been collected.
        let state = reading.state.max(CacheState::Monomorphic);
        let place = record.template()?.source.line_column(record.function()?.position(owner.pc));
        Some(SiteProfile {
            line: place.line,
            column: place.column,
            offset: owner.pc.0,
            within: within.and_then(|spot| self.contexts.site(spot)),
            kind: reading.kind,
            name: match context.and_then(|context| probe.only_key(&context)) {
                Some(key) if key.as_string().is_some() => format!("\"{}\"", key_name(key)),
                Some(key) => key_name(key).to_string(),
                None => site_name(self.contexts[spot.context].function()?, spot.pc),
            },
            state,
            time,
            count: tally.count.max(cases.iter().map(|case| case.count).sum()).max(1),
            types: value_types(reading.types).collect(),
            overflowed: reading.overflowed,
            cases,
            unlisted: tally.unlisted,
        })
    }

    fn function_profile(
        &mut self,
        vm: &mut Vm,
        id: ContextId,
        is_optimized: bool,
        is_whole: bool,
    ) -> Option<FunctionProfile> {
        let (record, scale) = (&self.contexts[id], self.tick_scale());
        let (template, function) = (record.template()?, record.function()?);
        // Any site that has been sampled is listed as well.
        let least = if is_whole { CacheState::Monomorphic } else { CacheState::Polymorphic };
        let is_listed = |&pc: &Pc| record.reading(pc).is_some_and(|reading| reading.state >= least);
        let mut times: BTreeMap<_, u64> =
            (0..function.code.len() as u32).map(Pc).filter(is_listed).map(|pc| ((pc, None), 0)).collect();
        let mut time = TierTimes::default();
        for (&key, tally) in &record.tallies {
            time += self.time_of(tally, scale);
            times.insert(key, self.time_of(tally, scale).total());
        }
        let busy = times.iter().filter(|entry| *entry.1 > 0).map(|(&(pc, _), &time)| {
            let place = template.source.line_column(function.position(pc));
            (place.line, place.column, time)
        });
        let (end, first) = (template.source.line_column(template.span.end), record.tallies.get(&(Pc(0), None)));
        let mut profile = FunctionProfile {
            start: self.contexts.start(id)?,
            end: (end.line, end.column),
            is_top_level: template.is_top_level(),
            is_optimized,
            warmth: record.warmth(),
            first_ran: record.first_ran,
            calls: counts_calls(&function.code).then(|| first.map_or(0, |tally| tally.count).max(1)),
            time,
            busy: busy.collect(),
            sites: Vec::new(),
        };
        let site = |((pc, within), time)| self.site_profile(vm, Spot { context: id, pc }, within, time);
        profile.sites = times.into_iter().filter_map(site).collect();
        Some(profile)
    }

    /// The functions to list, how many others there are with their time, and whether the program is small.
    fn busiest(&self) -> (Vec<ContextId>, (usize, u64), bool) {
        let scale = self.tick_scale();
        let weigh = |id| {
            let tallies = || self.contexts[id].tallies.values();
            let time: u64 = tallies().map(|tally| self.time_of(tally, scale).total()).sum();
            (Reverse(time), Reverse(tallies().map(|tally| tally.steps.total()).sum::<u64>()), id)
        };
        let has_run = |&id: &ContextId| self.contexts[id].function().is_some() || !self.contexts[id].tallies.is_empty();
        let mut ranked: Vec<_> =
            self.contexts.ids().filter(has_run).filter(|&id| !self.contexts[id].is_builtin).map(weigh).collect();
        ranked.sort_unstable();
        let total: u64 = ranked.iter().map(|entry| entry.0.0).sum();
        let size = |id: ContextId| self.contexts[id].function().map(|function| function.code.len());
        let is_small = ranked.iter().filter_map(|entry| size(entry.2)).sum::<usize>() <= SMALL_PROGRAM;
        let (mut listed, mut omitted, mut instructions) = (Vec::new(), (0, 0), 0);
        for (Reverse(time), _, id) in ranked {
            match size(id).filter(|_| is_small || instructions < LISTED_INSTRUCTIONS || time > total / NOTABLE_SHARE) {
                Some(size) => {
                    instructions += size.min(LISTED_INSTRUCTIONS / 8);
                    listed.push(id);
                }
                None => omitted = (omitted.0 + 1, omitted.1 + time),
            }
        }
        (listed, omitted, is_small)
    }

    fn sources(&self) -> Vec<SourceText> {
        let (mut sources, mut known) = (Vec::<SourceText>::new(), HashMap::new());
        for id in self.contexts.ids().filter(|&id| !self.contexts[id].is_builtin) {
            let Some(source) = self.contexts[id].template().map(|template| &template.source) else { continue };
            let index = *known.entry(source.bytes().as_ptr()).or_insert_with(|| {
                let text = std::sync::Arc::new(Text(source.clone()));
                sources.push(SourceText { name: source.name().into(), text, contexts: Vec::new() });
                sources.len() - 1
            });
            sources[index].contexts.push(id);
        }
        sources
    }

    fn observation(&mut self, vm: &mut Vm, only: Option<Gc<Closure>>) -> Observation {
        self.book_ticks(vm);
        self.book_runs();
        let (listed, omitted, is_whole) =
            only.map_or_else(|| self.busiest(), |closure| (self.contexts_of(closure), (0, 0), true));
        let (scale, duration) = (self.tick_scale(), self.now());
        let Overhead { parsing, collecting, optimizing, outside } = self.overhead;
        let [parsing, collecting, optimizing, outside] = [parsing, collecting, optimizing, outside].map(scale);
        let optimized: HashSet<ContextId> = self.compilations(vm).map(|(_, part)| part.id).collect();
        Observation {
            clock: self.clock,
            optimizes: vm.tiering.is_some(),
            duration,
            overhead: Overhead { parsing, collecting, optimizing, outside },
            functions: listed
                .into_iter()
                .filter_map(|id| self.function_profile(vm, id, optimized.contains(&id), is_whole))
                .collect(),
            omitted,
            shapes: self.shape_profiles(),
            sources: self.sources(),
            events: self.events.clone(),
            deopts: self.deopts.all.clone(),
        }
    }
}

impl Vm {
    /// What has been measured so far; `None` if the machine is not observed. With `only`, no other function is listed.
    pub fn observation(&mut self, only: Option<Gc<Closure>>) -> Option<Observation> {
        self.with_observer(|observer, vm| observer.observation(vm, only))
    }
}
