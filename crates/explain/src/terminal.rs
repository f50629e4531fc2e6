//! A report for a terminal: a summary that fits one screen, and then the busiest functions.

use std::fmt::{self, Write};

use surmise_events::{DeoptReason, Printable};
use unicode_width::UnicodeWidthStr;

use crate::text::{self, amount, clipped, counted, distinct, list, percent};
use crate::*;

const COLUMNS: usize = 80;
/// The summary leaves a line of a small terminal for the prompt.
const ROWS: usize = 23;
const TABLE_ROWS: usize = 5;
const FUNCTIONS: usize = 6;
/// Beyond those with findings, a function needs this share of the time to be shown.
const MIN_SHARE: f64 = 0.01;
const SITES: usize = 3;
/// A site with this share of the time is shown even if there is nothing to say about it.
const COSTLY_SHARE: f64 = 0.1;
const CASES: usize = 5;
const COLD_CASES: usize = 2;
const DEOPTS: usize = 2;
const STEPS: usize = 7;

/// Lines that fit the terminal. Every piece of text is escaped on its way in.
#[derive(Default)]
pub(crate) struct Page(pub Vec<String>);

fn escaped(text: impl fmt::Display) -> String {
    Printable(&text.to_string().replace('\t', " ")).to_string()
}

/// Exactly this many columns.
pub(crate) fn cell(text: impl fmt::Display, columns: usize) -> String {
    let text = clipped(&escaped(text), columns);
    format!("{text}{}", " ".repeat(columns.saturating_sub(text.width())))
}

impl Page {
    pub fn blank(&mut self) {
        self.0.push(String::new());
    }

    /// One line, cut off at the edge.
    pub fn row(&mut self, text: impl fmt::Display) {
        self.0.push(clipped(escaped(text).trim_end(), COLUMNS));
    }

    /// A paragraph, whose further lines line up with the end of `lead`.
    pub fn wrap(&mut self, lead: &str, text: impl fmt::Display) {
        let (indent, mut line) = (lead.width(), lead.to_owned());
        for (index, word) in escaped(text).split(' ').map(|word| clipped(word, COLUMNS - indent)).enumerate() {
            if index > 0 && line.width() + 1 + word.width() > COLUMNS {
                self.0.push(std::mem::replace(&mut line, " ".repeat(indent)));
            } else if index > 0 {
                line.push(' ');
            }
            line += &word;
        }
        self.0.push(line);
    }

    /// A line of source, with carets under some columns.
    fn source(&mut self, line: &Line, columns: &[u32]) {
        const INDENT: usize = 4;
        let units: Vec<u16> = line.text.encode_utf16().collect();
        let blanks = |from: usize| units[from..].iter().take_while(|&&unit| unit == 32 || unit == 9).count();
        // An operator's position is the end of its left operand.
        let index = |column: u32| {
            let index = (column.saturating_sub(line.column) as usize).min(units.len());
            index + blanks(index)
        };
        let first = columns.first().map_or(0, |&column| index(column));
        let blank = blanks(0).min(first);
        let start = if first - blank > 50 && units.len() - blank > COLUMNS - INDENT - 2 { first - 24 } else { blank };
        let shown = |end: usize| {
            let cut = if start > blank || line.column > 1 { "…" } else { "" };
            format!("{cut}{}", escaped(String::from_utf16_lossy(&units[start..end.max(start)])))
        };
        let mut carets = String::new();
        for offset in columns.iter().map(|&column| shown(index(column)).width()) {
            if (carets.len()..COLUMNS - INDENT - 2).contains(&offset) {
                carets += &format!("{}^", " ".repeat(offset - carets.len()));
            }
        }
        self.row(format!("{:INDENT$}| {}", "", shown(units.len())));
        self.row(format!("{:INDENT$}| {carets}", ""));
    }

    pub fn write(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|line| writeln!(f, "{line}"))
    }
}

/// With so few functions there is room to show cold things too.
fn is_small(report: &Report) -> bool {
    report.functions.len() <= 5 * FUNCTIONS
}

fn title(function: &Function) -> String {
    match &function.feedback {
        Some(Privacy { call: Some(call) }) => format!("{} for {call:#}", function.name),
        Some(Privacy { call: None }) => format!("{} (one closure)", function.name),
        None => function.name.to_string(),
    }
}

fn tiers(time: &TierTimes) -> [(&'static str, f64); 4] {
    [
        ("interpreted", time.interpreted),
        ("optimized", time.optimized),
        ("inlined", time.inlined),
        ("built-ins", time.builtins),
    ]
}

/// The parts that are not zero, each as a share of `whole`.
fn breakdown(parts: &[(&str, f64)], whole: f64) -> String {
    let parts = parts.iter().filter(|part| part.1 > 0.0);
    list(parts.map(|(name, time)| format!("{} {name}", percent(time / whole))), usize::MAX)
}

fn summary(report: &Report) -> Page {
    let mut page = Page::default();
    let ran = counted(report.functions.len().saturating_add(report.omitted_functions), "function");
    page.row(format!("surmise explain: {} in {ran}", text::time(report.total, report.unit)));
    let EngineTimes { parsing, collecting, optimizing, .. } = report.engine;
    let engine = breakdown(
        &[("parsing", parsing), ("collecting garbage", collecting), ("optimizing", optimizing)],
        report.total,
    );
    if !engine.is_empty() {
        page.row(format!("Of that, {engine}"));
    }
    let busiest: Vec<&Function> =
        report.functions.iter().filter(|function| function.time.total() > 0.0).take(TABLE_ROWS).collect();
    if !busiest.is_empty() {
        page.blank();
        page.row(format!("  time  {}  {}  mostly", cell("function", 28), cell("where", 28)));
    }
    for function in busiest {
        let mostly = tiers(&function.time).into_iter().max_by(|a, b| a.1.total_cmp(&b.1)).map_or("", |tier| tier.0);
        let share = percent(report.share(function.time.total()));
        page.row(format!(
            "{share:>6}  {}  {}  {mostly}",
            cell(title(function), 28),
            cell(format!("{:#}", function.place()), 28)
        ));
    }
    page.blank();
    if report.findings.is_empty() {
        page.row("Nothing to fix: no hot site loses time.");
    }
    for (index, finding) in report.findings.iter().enumerate() {
        let before = page.0.len();
        advise(&mut page, &format!("{}. ", index + 1), report, finding);
        let left = report.findings.len() - index;
        if page.0.len() + usize::from(left > 1) > ROWS {
            page.0.truncate(before);
            page.row(format!("{} below.", counted(left, "more finding")));
            break;
        }
    }
    page
}

fn advise(page: &mut Page, lead: &str, report: &Report, finding: &Finding) {
    let indent = " ".repeat(lead.len());
    page.wrap(lead, finding.heading(report));
    page.wrap(&indent, format!("{}.", finding.problem));
    page.wrap(&indent, format!("Advice: {}", finding.advice));
}

fn history(function: &Function) -> String {
    let step = |step: &Step| format!("{} {}", step.event, step.detail).trim_end().to_owned();
    let mut steps: Vec<String> = function.history.iter().map(step).collect();
    steps.dedup();
    if steps.len() > STEPS {
        let skipped = format!("({} more)", steps.len() - (STEPS - 1));
        steps.splice(4..steps.len() - (STEPS - 5), [skipped]);
    }
    steps.join(" → ")
}

#[derive(PartialEq, PartialOrd)]
enum Interest {
    /// It says no more than the source does.
    Plain,
    /// It names a shape or a callee of the program's own.
    Telling,
    Varied,
}

fn interest(site: &Site) -> Interest {
    let is_own = |case: &Case| case.inlined.is_some() || (case.created.is_some() && !case.is_dictionary());
    if site.state != State::Monomorphic || site.recovered {
        Interest::Varied
    } else if site.cases.iter().any(is_own) {
        Interest::Telling
    } else {
        Interest::Plain
    }
}

/// Sites of one line that have met the same are shown as one. The most interesting come first, and then the busiest.
fn site_groups(function: &Function) -> Vec<Vec<&Site>> {
    let is_alike = |a: &Site, b: &Site| {
        let same_case =
            |case: &Case| b.cases.iter().any(|other| (&other.text, other.shape) == (&case.text, case.shape));
        (a.line, a.state, &a.types, a.cases.len(), &a.within) == (b.line, b.state, &b.types, b.cases.len(), &b.within)
            && a.cases.iter().all(same_case)
    };
    let (mut groups, mut line_start): (Vec<Vec<&Site>>, usize) = (Vec::new(), 0);
    for site in function.sites.iter().filter(|site| site.kind != SiteKind::Comparison) {
        if groups.last().is_some_and(|last| last[0].line != site.line) || groups.len() - line_start > 64 {
            line_start = groups.len();
        }
        match groups[line_start..].iter_mut().find(|group| is_alike(group[0], site)) {
            Some(group) => group.push(site),
            None => groups.push(vec![site]),
        }
    }
    let busiest = function.sites.iter().map(|site| site.count).max().unwrap_or(0);
    groups.retain(|group| group[0].count >= busiest / 1000 || group[0].time > 0.0);
    let rank = |group: &[&Site]| (interest(group[0]), group.iter().map(|site| site.time).sum::<f64>(), group[0].count);
    groups.sort_by(|a, b| rank(b).partial_cmp(&rank(a)).unwrap_or(std::cmp::Ordering::Equal));
    groups
}

fn case_text(report: &Report, site: &Site, case: &Case) -> String {
    let mut text = case.text.to_string();
    let mut add = |part: fmt::Arguments| _ = text.write_fmt(part);
    case.prototype.as_ref().inspect(|prototype| add(format_args!(" of {prototype}")));
    match (&case.created, case.kind) {
        (Some(place), CaseKind::Function) => add(format_args!(" ({place:#})")),
        (Some(place), _) => add(format_args!(", created at {place:#}")),
        (None, CaseKind::Native) => add(format_args!(" (built in)")),
        (None, _) => {}
    }
    match (case.inlined, &case.why_not) {
        (_, Some(why)) => add(format_args!(", not inlined: {why}")),
        (Some(true), None) => add(format_args!(", inlined")),
        (Some(false) | None, None) => {}
    }
    let fields =
        std::iter::successors(case.shape, |&shape| report.shapes[shape].parent).map(|shape| &report.shapes[shape]);
    if let Some(place) = fields.filter(|field| field.name == site.name).find_map(|field| field.widened.as_ref()) {
        add(format_args!("; {} held int32s until {place:#}", site.name));
    }
    text
}

fn site_details(page: &mut Page, report: &Report, function: &Function, group: &[&Site]) {
    let (site, time) = (group[0], group.iter().map(|site| site.time).sum::<f64>());
    let labels = list(distinct(group.iter().map(|site| site.label())), 4);
    let types = if site.types.is_empty() { String::new() } else { format!(" on {}", site.types.join(", ")) };
    let overflow = if site.overflowed && site.types == ["int32"] { ", with results beyond int32" } else { "" };
    let again = if site.recovered { " again, after it was profiled anew" } else { "" };
    let cost = if time > 0.0 { format!(", {} of the time", percent(report.share(time))) } else { String::new() };
    page.wrap("  ", format!("{}  {labels}  {}{again}{types}{overflow}{cost}", function.place_of(site), site.state));
    let mut columns: Vec<u32> = group.iter().map(|site| site.column).collect();
    columns.sort_unstable();
    site.source.as_ref().inspect(|line| page.source(line, &columns));

    let callers_differ = distinct(site.cases.iter().filter_map(|case| case.first_caller.as_ref())).len() > 1;
    let cases = if is_small(report) || report.share(time) >= MIN_SHARE { CASES } else { COLD_CASES };
    for case in site.cases.iter().take(cases) {
        page.wrap(&format!("    {:>6}×  ", amount(case.count as f64)), case_text(report, site, case));
        let mut notes: Vec<String> = case.differences.iter().map(|difference| difference.text.clone()).collect();
        let caller = case.first_caller.as_ref().filter(|_| callers_differ || !notes.is_empty());
        notes.extend(caller.map(|caller| format!("first brought by {} at {caller:#}", caller.function)));
        if !notes.is_empty() {
            page.wrap(&" ".repeat(13), notes.join("; "));
        }
    }
    let rest = site.cases.iter().skip(cases).fold(site.unlisted as f64, |sum, case| sum + case.count as f64);
    if rest > 0.0 {
        let more = site.cases.len().saturating_sub(cases);
        let others = if site.unlisted > 0 { "others".to_owned() } else { counted(more, "other") };
        page.row(format!("    {:>6}×  {others}", amount(rest)));
    }
}

fn deopt_details(page: &mut Page, deopt: &Deopt) {
    let times = if deopt.count == 1 { "once".to_owned() } else { format!("{} times", deopt.count) };
    page.wrap("  ", format!("{}  deoptimized {times} ({}): {}", deopt.place(), deopt.kind, deopt.reason));
    if deopt.reason == DeoptReason::NeverRan.to_string() {
        return;
    }
    deopt.source.as_ref().inspect(|line| page.source(line, &[deopt.column]));
    if !deopt.inlined_at.is_empty() {
        let callers = deopt.inlined_at.iter().map(|call| format!("inlined into {} at {call:#}", call.function));
        page.wrap("    in        ", format!("{}, {}", deopt.function, list(callers, 4)));
    }
    page.wrap("    expected  ", &deopt.expected);
    let place = deopt.broken_at.as_ref().map(|place| format!(", at {place} in {}", place.function));
    if !deopt.actual.is_empty() {
        page.wrap("    came      ", format!("{}{}", deopt.actual, place.unwrap_or_default()));
    }
}

fn function_details(page: &mut Page, report: &Report, index: usize) {
    let (function, time) = (&report.functions[index], report.functions[index].time.total());
    page.blank();
    let heading = format!("── {}  {:#}  {} ", title(function), function.place(), percent(report.share(time)));
    page.row(format!("{heading}{}", "─".repeat(COLUMNS.saturating_sub(escaped(&heading).width()))));
    if time > 0.0 {
        page.wrap(
            "  time     ",
            format!("{}: {}", text::time(time, report.unit), breakdown(&tiers(&function.time), time)),
        );
    }
    let never = function.never_optimized.as_ref().map(|why| format!("; never optimized: {why}"));
    page.wrap("  history  ", format!("{}{}", history(function), never.unwrap_or_default()));
    for finding in report.findings.iter().filter(|finding| finding.function == index) {
        page.wrap("  advice   ", format!("{}: {}", finding.place, finding.advice));
    }
    let mut deopts: Vec<&Deopt> = function.deopts.iter().collect();
    deopts.sort_by_key(|deopt| std::cmp::Reverse((deopt.kind, deopt.count, !deopt.actual.is_empty())));
    deopts.iter().take(DEOPTS).for_each(|deopt| deopt_details(page, deopt));
    let groups = site_groups(function);
    let is_worth_showing = |group: &&Vec<&Site>| {
        let is_costly = report.unit == Unit::Milliseconds && report.share(group[0].time) >= COSTLY_SHARE;
        let least = if is_small(report) || group.iter().any(|site| site.time > 0.0) {
            Interest::Telling
        } else {
            Interest::Varied
        };
        interest(group[0]) >= least || is_costly
    };
    let shown: Vec<_> = groups.iter().filter(is_worth_showing).take(SITES).collect();
    shown.iter().for_each(|group| site_details(page, report, function, group));
    let varied = groups.iter().skip(SITES).filter(|group| interest(group[0]) == Interest::Varied).count();
    let unshown = [(deopts.len().saturating_sub(DEOPTS), "more deopt"), (varied, "more varied site")];
    let unshown: Vec<String> =
        unshown.iter().filter(|part| part.0 > 0).map(|&(count, noun)| counted(count, noun)).collect();
    if !unshown.is_empty() {
        page.row(format!("  ({})", unshown.join(" and ")));
    }
}

/// For a terminal of 80 columns. The summary at the top has at most 23 lines.
impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut page = summary(self);
        let is_worth_showing = |function: &Function| {
            self.share(function.time.total()) >= MIN_SHARE
                || (is_small(self) && (self.total == 0.0 || !function.deopts.is_empty()))
        };
        let busiest =
            (0..self.functions.len()).filter(|&index| is_worth_showing(&self.functions[index])).take(FUNCTIONS);
        let mut shown = distinct(self.findings.iter().map(|finding| finding.function).chain(busiest));
        shown.sort_unstable();
        shown.into_iter().for_each(|index| function_details(&mut page, self, index));
        for note in &self.notes {
            page.blank();
            page.wrap("Note: ", note);
        }
        page.write(f)
    }
}
