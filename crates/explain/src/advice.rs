//! Deciding what is worth fixing.
//!
//! A finding needs both a pattern that this engine handles badly and a real share of the time. Up to four shapes or
//! callees cost next to nothing, and so does anything that is cold, so neither is ever mentioned.

use std::collections::{BTreeSet, HashMap};

use crate::build::Builder;
use crate::text::{counted, distinct, list, percent};
use crate::*;

/// The share of the total that a finding's sites must have together.
const MIN_SHARE: f64 = 0.04;
/// Shorter times are a handful of samples, or not worth anybody's while.
const MIN_MILLISECONDS: f64 = 8.0;
const MIN_STEPS: f64 = 500_000.0;
/// On a busy machine, one late sample can make anything look slow. The sites, or their function, must also have run
/// this often.
const MIN_RUNS: u64 = 20_000;
/// A site is mildly polymorphic if this many cases cover nearly all its runs.
const MILD_CASES: usize = 4;
const NEARLY_ALL: f64 = 0.95;

/// What is wrong, and what to do.
type Diagnosis = (String, String);

/// The fraction of a site's runs that some of its cases have.
fn coverage<'a>(site: &Site, cases: impl Iterator<Item = &'a Case>) -> f64 {
    let all = site.cases.iter().map(|case| case.count as f64).sum::<f64>() + site.unlisted as f64;
    cases.map(|case| case.count as f64).sum::<f64>() / all.max(1.0)
}

fn is_inlined(site: &Site) -> bool {
    coverage(site, site.cases.iter().filter(|case| case.inlined == Some(true))) >= NEARLY_ALL
}

fn has_dominant_cases(site: &Site) -> bool {
    coverage(site, site.cases.iter().take(MILD_CASES)) >= NEARLY_ALL
}

/// The pattern that would make the site slow, if it is hot.
fn suspicion(function: &Function, site: &Site) -> Option<Cause> {
    let is_megamorphic = site.state == State::Megamorphic;
    let has = |name: &str| site.types.iter().any(|found| found == name);
    match (site.kind, site.cases.first().map(|case| case.kind)) {
        _ if site.state == State::Monomorphic => None,
        (SiteKind::Comparison | SiteKind::InstanceOf, _) => None,
        // Joining strings with other values is what `+` is for.
        (SiteKind::Arithmetic, _) => (!(&*site.name == "+" && has("string"))).then_some(Cause::Types),
        (SiteKind::Call | SiteKind::New, _) => (is_megamorphic && !is_inlined(site)).then_some(Cause::Targets),
        (_, Some(CaseKind::Shape)) => (is_megamorphic || !has_dominant_cases(site)).then_some(Cause::Shapes),
        (_, Some(CaseKind::Key)) => {
            // The optimizer turns a call through a small, known table into a switch by itself.
            let is_switch = |call: &Site| {
                call.kind == SiteKind::Call && call.line == site.line && call.cases.len() > 1 && is_inlined(call)
            };
            // With ever new keys the object is a hash map, which is no mistake.
            (site.unlisted == 0 && !function.sites.iter().any(is_switch)).then_some(Cause::Keys)
        }
        (_, Some(CaseKind::Primitive | CaseKind::Elements | CaseKind::Function | CaseKind::Native) | None) => None,
    }
}

fn how_many(site: &Site, noun: &str) -> String {
    format!("{}{}", if site.unlisted > 0 { "more than " } else { "" }, counted(site.cases.len(), noun))
}

fn about_shapes(labels: &str, site: &Site) -> Diagnosis {
    let problem = format!("{labels}: {}, with {}", site.state, how_many(site, "shape"));
    let is_dictionary = |case: &&Case| case.is_dictionary();
    if let Some(dictionary) = site.cases.iter().find(is_dictionary)
        && coverage(site, site.cases.iter().filter(is_dictionary)) > 0.5
    {
        let place = dictionary.created.as_ref().map(|place| format!(" since {place:#}")).unwrap_or_default();
        let advice = "Assign undefined in place of `delete`, and keep computed keys in a Map.";
        return (format!("{labels}: {}, as each object has had a shape to itself{place}", site.state), advice.into());
    }
    let caller = site.cases.iter().skip(MILD_CASES).find_map(|case| case.first_caller.as_ref());
    if let Some(caller) = caller.filter(|_| has_dominant_cases(site)) {
        let advice = format!("Give the call at {caller:#}, which brings the rare ones, a copy of the function.");
        return (format!("{problem}, most of them rare"), advice);
    }
    let differs = |kind| move |case: &&Case| case.differences.iter().any(|difference| difference.kind == kind);
    if 2 * site.cases.iter().filter(differs(DifferenceKind::Prototype)).count()
        >= site.cases.len().min(crate::sites::COMPARED)
    {
        let advice = "Use one class with a field for the kind, or give each class its own copy of this code.";
        return (format!("{problem} that differ in their prototype"), advice.into());
    }
    let kinds = distinct(site.cases.iter().flat_map(|case| &case.differences).map(|difference| difference.kind));
    let ways = list(kinds.iter().map(|kind| kind.to_string().replace('-', " ")), 4);
    let places = distinct(site.cases.iter().filter_map(|case| Some(format!("{:#}", case.created.as_ref()?))));
    let see = if places.is_empty() { String::new() } else { format!(" (see {})", list(places, 2)) };
    let problem = if ways.is_empty() { problem } else { format!("{problem} ({ways})") };
    (problem, format!("Create these objects with the same fields in the same order{see}."))
}

fn diagnose(cause: Cause, sites: &[&Site], site: &Site) -> Diagnosis {
    let labels = list(distinct(sites.iter().map(|site| format!("`{}`", site.label()))), 3);
    let callers = || distinct(site.cases.iter().filter_map(|case| case.first_caller.as_ref()));
    match cause {
        Cause::Keys => (
            format!("{labels}: looks up one of {} each time", how_many(site, "name")),
            "Use a `switch`, or an array and small integers, so that no name is looked up.".into(),
        ),
        Cause::Targets => (
            format!("{labels}: megamorphic, with {} that are not all inlined", how_many(site, "target")),
            if callers().len() > 1 {
                format!("Give the busiest caller, at {:#}, a copy of this function.", callers()[0])
            } else {
                "Call the commonest targets by name, from a `switch`.".into()
            },
        ),
        Cause::Types => (
            format!("{labels}: meets {}", list(&site.types, 4)),
            "Convert the values to numbers once, where they come in.".into(),
        ),
        Cause::Shapes | Cause::Thrashing | Cause::NotOptimized => about_shapes(&labels, site),
    }
}

/// One finding for each pattern, at the site where it costs most.
fn site_findings(index: usize, function: &Function) -> impl Iterator<Item = Finding> {
    [Cause::Shapes, Cause::Keys, Cause::Targets, Cause::Types].into_iter().filter_map(move |cause| {
        let sites: Vec<&Site> =
            function.sites.iter().filter(|site| site.time > 0.0 && suspicion(function, site) == Some(cause)).collect();
        let runs = sites.iter().map(|site| site.count).sum::<u64>().max(function.calls.unwrap_or(0));
        (runs >= MIN_RUNS).then_some(())?;
        let worst = sites.iter().rev().max_by(|a, b| a.time.total_cmp(&b.time))?;
        let (problem, advice) = diagnose(cause, &sites, worst);
        let time = sites.iter().map(|site| site.time).sum();
        Some(Finding { cause, function: index, place: function.place_of(worst), time, problem, advice })
    })
}

fn thrashing(index: usize, function: &Function, time: f64) -> Option<Finding> {
    let repeated = || function.deopts.iter().filter(|deopt| deopt.kind == DeoptKind::Thrashing);
    let (worst, count) =
        (repeated().rev().max_by_key(|deopt| deopt.count)?, repeated().map(|deopt| deopt.count).sum::<u32>());
    let (why, advice) = match &worst.broken_at {
        Some(place) => (
            format!("it expects {}", worst.expected),
            format!("Do what {place:#} does once, before the function gets hot."),
        ),
        None => (worst.reason.clone(), "Keep the values that reach it to the same few types and shapes.".to_owned()),
    };
    let place = worst.broken_at.clone().unwrap_or_else(|| worst.place());
    let problem = format!("{} keeps losing its optimized code, {count} times so far: {why}", function.name);
    Some(Finding { cause: Cause::Thrashing, function: index, place, time, problem, advice })
}

fn too_large(index: usize, function: &Function, why: &str) -> Finding {
    Finding {
        cause: Cause::NotOptimized,
        function: index,
        place: function.place(),
        time: function.time.interpreted,
        problem: format!("it stays in the interpreter, as {why}"),
        advice: "Move its hot loops into smaller functions.".into(),
    }
}

pub(crate) fn findings(report: &Report, builder: &Builder) -> Vec<Finding> {
    let least = match report.unit {
        Unit::Milliseconds => MIN_MILLISECONDS,
        Unit::Steps => MIN_STEPS,
    };
    let least = least.max(report.total * MIN_SHARE);
    let contexts = || builder.observation.functions.iter().map(|profile| profile.start.context).zip(&report.functions);
    let interpreted: HashMap<_, f64> = contexts().map(|(id, function)| (id, function.time.interpreted)).collect();
    // One cause may show in each copy of a function, or cost several callers their code. The busiest stands for all.
    let (mut findings, mut known) = (Vec::<Finding>::new(), HashMap::new());
    for (index, (context, function)) in contexts().enumerate() {
        let inlined = builder.histories.inlined.get(&context).into_iter().flatten().copied();
        let parts: BTreeSet<_> = inlined.chain([context]).collect();
        // What it inlines is interpreted for its sake only in part.
        let together: f64 = parts.iter().filter_map(|part| interpreted.get(part)).sum();
        let lost = thrashing(index, function, together.min(2.0 * function.time.interpreted));
        let refusal = builder.histories.refusal(context).filter(|why| why.contains("too l"));
        for finding in
            site_findings(index, function).chain(lost).chain(refusal.map(|why| too_large(index, function, why)))
        {
            let line = (finding.cause, finding.place.file.clone(), finding.place.line, finding.place.function.clone());
            let first = *known.entry(line).or_insert(findings.len());
            match findings.get_mut(first) {
                None => findings.push(finding),
                Some(first) if finding.cause == Cause::Thrashing => first.time = first.time.max(finding.time),
                Some(first) => first.time += finding.time,
            }
        }
    }
    findings.retain(|finding| finding.time >= least);
    findings.sort_by(|a, b| b.time.total_cmp(&a.time));
    findings
}

impl Finding {
    /// Its place and its share of the time.
    pub(crate) fn heading(&self, report: &Report) -> String {
        format!("{} in {}, {} of the time", self.place, self.place.function, percent(report.share(self.time)))
    }
}
