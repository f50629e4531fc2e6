//! What differs between two runs, such as a benchmark and the program that it stands for.

use std::collections::HashMap;
use std::fmt;

use crate::terminal::Page;
use crate::text::{self, counted, distinct, file_name, list};
use crate::*;

/// A smaller change of speed is taken for noise.
const MIN_RATIO: f64 = 1.25;
/// So is any in a function with less than this share of both runs.
const MIN_SHARE: f64 = 0.02;
/// With fewer calls, their estimate is too rough to divide by.
const MIN_CALLS: u64 = 2000;
const FUNCTIONS: usize = 12;
const SITES: usize = 5;

/// The functions that two reports share, and whose states or speed differ.
#[derive(Clone, Debug, PartialEq)]
pub struct Diff {
    /// Those of both reports. Speeds are compared only if they are the same.
    pub units: [Unit; 2],
    /// Busiest first.
    pub changes: Vec<FunctionChange>,
    /// How many functions the reports share, changed or not.
    pub shared: usize,
}

/// One function in two runs. Each pair has the first run's, and then the second's.
#[derive(Clone, Debug, PartialEq)]
pub struct FunctionChange {
    /// Where it starts.
    pub places: [Place; 2],
    /// At the end of each run.
    pub tiers: [Tier; 2],
    /// How often it lost its code.
    pub deopts: [u32; 2],
    /// `None` if it did not run for long enough to tell.
    pub speed: Option<Speed>,
    /// Those whose state differs.
    pub sites: Vec<SiteChange>,
}

/// A function's own time in two runs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Speed {
    /// In the reports' unit.
    pub times: [f64; 2],
    /// They are for one call, and not for all together.
    pub per_call: bool,
}

/// A site whose state differs.
#[derive(Clone, Debug, PartialEq)]
pub struct SiteChange {
    /// In the second run.
    pub place: Place,
    /// As [`Site::label`] gives it.
    pub label: String,
    /// At the end of each run.
    pub states: [State; 2],
    /// How many shapes, targets, keys or types it met.
    pub cases: [usize; 2],
}

impl Speed {
    /// How many times as long it took in the second run.
    pub fn ratio(&self) -> f64 {
        self.times[1] / self.times[0]
    }
}

/// All the sets of feedback of one function, the busiest first.
struct Copies<'a>(Vec<&'a Function>);

impl Copies<'_> {
    fn time(&self) -> f64 {
        self.0.iter().map(|copy| copy.time.total()).sum()
    }

    fn calls(&self) -> Option<f64> {
        self.0
            .iter()
            .map(|copy| Some(copy.calls? as f64))
            .sum::<Option<f64>>()
            .filter(|&calls| calls >= MIN_CALLS as f64)
    }

    fn deopts(&self) -> u32 {
        self.0.iter().flat_map(|copy| &copy.deopts).fold(0, |sum, deopt| sum.saturating_add(deopt.count))
    }
}

fn by_name(report: &Report) -> HashMap<&str, Vec<Copies<'_>>> {
    let mut places: HashMap<(&str, &str, u32, u32), usize> = HashMap::new();
    let mut named: HashMap<&str, Vec<Copies>> = HashMap::new();
    for function in &report.functions {
        let namesakes = named.entry(&function.name).or_default();
        let key = (&*function.name, &*function.file, function.line, function.column);
        let index = *places.entry(key).or_insert(namesakes.len());
        namesakes.resize_with(namesakes.len().max(index + 1), || Copies(Vec::new()));
        namesakes[index].0.push(function);
    }
    named
}

/// Sites are matched by what they do and by their order, as a copied function is on other lines.
fn site_changes(first: &Function, second: &Function) -> Vec<SiteChange> {
    let role = |site: &Site| {
        let is_keyed = matches!(site.kind, SiteKind::KeyedLoad | SiteKind::KeyedStore | SiteKind::In);
        (site.kind, site.within.clone(), (!is_keyed).then(|| site.name.clone()))
    };
    let mut earlier: HashMap<_, Vec<&Site>> = HashMap::new();
    first.sites.iter().rev().for_each(|site| earlier.entry(role(site)).or_default().push(site));
    let cases = |site: &Site| site.cases.len().max(site.types.len());
    let change = |site: &Site| {
        let twin = earlier.get_mut(&role(site))?.pop().filter(|twin| twin.state != site.state)?;
        let (place, label) = (second.place_of(site), site.label());
        Some(SiteChange { place, label, states: [twin.state, site.state], cases: [cases(twin), cases(site)] })
    };
    second.sites.iter().filter(|site| site.kind != SiteKind::Comparison).filter_map(change).collect()
}

fn compare(reports: [&Report; 2], copies: [&Copies; 2]) -> Option<(f64, FunctionChange)> {
    let (functions, times) = (copies.map(|copies| copies.0[0]), copies.map(Copies::time));
    let share = reports[0].share(times[0]).max(reports[1].share(times[1]));
    let is_measured = reports[0].unit == reports[1].unit && share >= MIN_SHARE && times.iter().all(|&time| time > 0.0);
    let speed = is_measured.then(|| match copies.map(Copies::calls) {
        [Some(first), Some(second)] => Speed { times: [times[0] / first, times[1] / second], per_call: true },
        [_, _] => Speed { times, per_call: false },
    });
    let change = FunctionChange {
        places: functions.map(Function::place),
        tiers: functions.map(|function| function.tier),
        deopts: copies.map(Copies::deopts),
        speed,
        sites: site_changes(functions[0], functions[1]),
    };
    let speed_differs = speed.is_some_and(|speed| speed.ratio().max(speed.ratio().recip()) >= MIN_RATIO);
    let tier_differs = change.tiers[0] != change.tiers[1] && share >= MIN_SHARE;
    (speed_differs || tier_differs || !change.sites.is_empty()).then_some((share, change))
}

impl Report {
    /// Compares this run with another. Functions are matched by their name and place, or by a name that only one has
    /// in each run.
    pub fn diff(&self, second: &Report) -> Diff {
        let (earlier, mut changes, mut shared) = (by_name(self), Vec::new(), 0);
        let place =
            |copies: &Copies<'_>| (file_name(&copies.0[0].file).to_owned(), copies.0[0].line, copies.0[0].column);
        for (name, namesakes) in by_name(second) {
            let Some(candidates) = earlier.get(name) else { continue };
            let by_place: HashMap<_, _> = candidates.iter().rev().map(|copies| (place(copies), copies)).collect();
            let is_unique = candidates.len() == 1 && namesakes.len() == 1 && !name.starts_with('<');
            for copies in &namesakes {
                let twin = by_place.get(&place(copies)).copied().or(candidates.first().filter(|_| is_unique));
                let Some(twin) = twin else { continue };
                shared += 1;
                changes.extend(compare([self, second], [twin, copies]));
            }
        }
        let order =
            |change: &FunctionChange| (change.places[1].file.clone(), change.places[1].line, change.places[1].column);
        changes.sort_by(|a, b| b.0.total_cmp(&a.0).then_with(|| order(&a.1).cmp(&order(&b.1))));
        Diff { units: [self.unit, second.unit], changes: changes.into_iter().map(|change| change.1).collect(), shared }
    }
}

fn describe(page: &mut Page, change: &FunctionChange, unit: Unit) {
    let places = distinct(change.places.iter().map(|place| format!("{place:#}")));
    page.blank();
    page.row(format!("{}  {}", change.places[1].function, places.join(" → ")));
    if let Some(speed) = change.speed {
        let [first, second] = speed.times.map(|time| text::time(time, unit));
        let verdict = match speed.ratio() {
            ratio @ MIN_RATIO.. => format!("{ratio:.1} times as slow"),
            ratio if ratio.recip() >= MIN_RATIO => format!("{:.1} times as fast", ratio.recip()),
            _ => "about the same".to_owned(),
        };
        page.wrap(
            "  speed   ",
            format!("{first} → {second} {}: {verdict}", if speed.per_call { "a call" } else { "in all" }),
        );
    }
    if change.tiers[0] != change.tiers[1] {
        page.wrap("  tier    ", format!("{} → {}", change.tiers[0], change.tiers[1]));
    }
    if change.deopts[0] != change.deopts[1] {
        page.wrap("  deopts  ", format!("{} → {}", change.deopts[0], change.deopts[1]));
    }
    let groups: Vec<_> = change.sites.chunk_by(|a, b| (a.place.line, a.states) == (b.place.line, b.states)).collect();
    for group in groups.iter().take(SITES) {
        let SiteChange { place, states: [first, second], cases, .. } = &group[0];
        let labels = list(distinct(group.iter().map(|site| &site.label)), 4);
        page.wrap("  site    ", format!("{place}  {labels}  {first} → {second} ({} → {} cases)", cases[0], cases[1]));
    }
    if groups.len() > SITES {
        page.row(format!("  ({})", counted(groups.len() - SITES, "more site")));
    }
}

/// For a terminal of 80 columns.
impl fmt::Display for Diff {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut page = Page::default();
        let shared = counted(self.shared, "function");
        match self.changes.len() {
            0 if self.shared == 0 => page.row("The two runs have no function in common."),
            0 => page.row(format!("No difference in the {shared} that both runs have.")),
            count => page.row(format!("Differences in {count} of the {shared} that both runs have:")),
        }
        if self.units[0] != self.units[1] {
            page.wrap(
                "",
                format!("Speeds are not compared: one run counts {} and the other {}.", self.units[0], self.units[1]),
            );
        }
        self.changes.iter().take(FUNCTIONS).for_each(|change| describe(&mut page, change, self.units[0]));
        if self.changes.len() > FUNCTIONS {
            page.blank();
            page.row(format!("({}, less busy)", counted(self.changes.len() - FUNCTIONS, "more function")));
        }
        page.write(f)
    }
}
