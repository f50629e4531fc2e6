//! Reads the rules in rules/. The README describes their notation.

use std::collections::HashMap;
use std::sync::LazyLock;

/// A file of rules, and how often a program takes it. The first is always taken.
pub(crate) struct Theme {
    text: &'static str,
    pub weight: u32,
    /// Every engine must give the same results.
    pub is_portable: bool,
}

const fn theme(weight: u32, text: &'static str) -> Theme {
    Theme { text, weight, is_portable: true }
}

pub(crate) const THEMES: &[Theme] = &[
    theme(0, include_str!("rules/core.txt")),
    theme(9, include_str!("rules/ranges.txt")),
    theme(9, include_str!("rules/numbers.txt")),
    theme(14, include_str!("rules/loops.txt")),
    theme(16, include_str!("rules/temporaries.txt")),
    theme(14, include_str!("rules/arrays.txt")),
    theme(6, include_str!("rules/typed.txt")),
    theme(9, include_str!("rules/shapes.txt")),
    theme(7, include_str!("rules/watchpoints.txt")),
    theme(10, include_str!("rules/calls.txt")),
    theme(6, include_str!("rules/helpers.txt")),
    theme(6, include_str!("rules/classes.txt")),
    theme(8, include_str!("rules/exceptions.txt")),
    theme(4, include_str!("rules/coroutines.txt")),
    theme(6, include_str!("rules/iterators.txt")),
    theme(4, include_str!("rules/collector.txt")),
    theme(4, include_str!("rules/strings.txt")),
    theme(3, include_str!("rules/patterns.txt")),
    theme(8, include_str!("rules/library.txt")),
    theme(1, include_str!("rules/scopes.txt")),
    Theme { is_portable: false, ..theme(1, include_str!("rules/inexact.txt")) },
];

pub(crate) static GRAMMAR: LazyLock<Grammar> = LazyLock::new(Grammar::read);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct SortId(usize);

/// How many nodes fill a hole.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Filling {
    One,
    Block,
    Body,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Hole {
    pub sort: SortId,
    pub filling: Filling,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Piece {
    Text(&'static str),
    /// The rule's hole with this index.
    Hole(usize),
    Trips,
    Unrolled,
    Label,
    Jump,
    /// From here on, `Pause` is this word.
    Pausing(&'static str),
    Pause,
    Name,
    Earlier,
    Target,
    Locals,
    State,
}

#[derive(Debug)]
pub(crate) struct Rule {
    /// Its place among all rules.
    pub index: usize,
    pub sort: SortId,
    pub weight: u32,
    /// About how often the holes are evaluated.
    pub repeats: u32,
    /// The theme that it belongs to, unless it is there for whoever names its sort.
    pub theme: Option<usize>,
    pub pieces: Vec<Piece>,
    pub holes: Vec<Hole>,
    /// Some of its holes may be in another function.
    pub opens_function: bool,
    pub calls_earlier: bool,
    pub has_statements: bool,
    /// How many of its holes can grow without end.
    pub open_holes: usize,
}

#[derive(Default)]
pub(crate) struct Sort {
    /// The first is the simplest.
    pub rules: Vec<Rule>,
    pub is_open: bool,
}

/// A variable that is declared where it is used.
pub(crate) struct Variable {
    pub name: &'static str,
    pub sort: SortId,
    /// Its last value is printed.
    pub is_shown: bool,
}

#[derive(Default)]
pub(crate) struct Variables {
    pub all: Vec<Variable>,
    pub by_name: HashMap<&'static str, usize>,
}

#[derive(Default)]
pub(crate) struct Grammar {
    sorts: Vec<Sort>,
    by_name: HashMap<&'static str, SortId>,
    pub locals: Variables,
    pub globals: Variables,
    pub rule_count: usize,
}

impl std::ops::Index<SortId> for Grammar {
    type Output = Sort;

    fn index(&self, id: SortId) -> &Sort {
        &self.sorts[id.0]
    }
}

impl Grammar {
    pub const STATEMENT: SortId = SortId(0);

    pub fn sort(&self, name: &str) -> SortId {
        self.by_name[name]
    }

    fn read() -> Grammar {
        let mut grammar = Grammar::default();
        grammar.intern("do");
        // The theme that first lists rules for a sort owns it.
        let mut owners = HashMap::new();
        for (theme, Theme { text, .. }) in THEMES.iter().enumerate() {
            let mut sort = Grammar::STATEMENT;
            for line in text.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
                match line.strip_prefix('[').and_then(|line| line.strip_suffix(']')) {
                    Some(heading) => sort = grammar.begin(heading),
                    None => {
                        let is_guest = *owners.entry(sort.0).or_insert(theme) != theme;
                        grammar.add_rule(line, sort, is_guest.then_some(theme));
                    }
                }
            }
        }
        for (name, &id) in &grammar.by_name {
            assert!(!grammar[id].rules.is_empty(), "@{name} has no rules");
        }
        grammar.find_open_sorts();
        grammar
    }

    fn intern(&mut self, name: &'static str) -> SortId {
        *self.by_name.entry(name).or_insert_with(|| {
            self.sorts.push(Sort::default());
            SortId(self.sorts.len() - 1)
        })
    }

    fn begin(&mut self, heading: &'static str) -> SortId {
        let (sort, mut words) = (self.intern(heading), heading.split(' '));
        if let Some((scope, name)) = words.next().zip(words.next()) {
            let variables = if scope == "local" { &mut self.locals } else { &mut self.globals };
            let earlier = variables.by_name.insert(name, variables.all.len());
            assert!(earlier.is_none(), "{name} is declared twice");
            variables.all.push(Variable { name, sort, is_shown: words.next().is_some() });
        }
        sort
    }

    fn add_rule(&mut self, line: &'static str, sort: SortId, theme: Option<usize>) {
        let number = |(digits, rest): (&str, &'static str)| Some((digits.parse::<u32>().ok()?, rest));
        let (weight, text) = line.split_once(' ').and_then(number).unwrap_or_else(|| panic!("no weight: {line}"));
        let (repeats, text) =
            text.strip_prefix('x').and_then(|rest| number(rest.split_once(' ')?)).unwrap_or((1, text));
        let mut parts = text.split('@');
        let (mut pieces, mut holes): (Vec<Piece>, _) =
            (parts.next().map(Piece::Text).into_iter().collect(), Vec::new());
        for part in parts {
            let end = part.find(|c: char| !matches!(c, 'a'..='z' | '_' | '0'..='9')).unwrap_or(part.len());
            pieces.extend([self.piece(&part[..end], &mut holes), Piece::Text(&part[end..])]);
        }
        pieces.retain(|&piece| piece != Piece::Text(""));
        let rule = Rule {
            index: self.rule_count,
            sort,
            weight,
            repeats,
            theme,
            opens_function: ["=>", "function", "class ", "() {"].iter().any(|sign| text.contains(sign)),
            calls_earlier: pieces.contains(&Piece::Earlier),
            has_statements: holes.iter().any(|hole| hole.sort == Grammar::STATEMENT),
            open_holes: 0,
            pieces,
            holes,
        };
        self.sorts[sort.0].rules.push(rule);
        self.rule_count += 1;
    }

    fn piece(&mut self, word: &'static str, holes: &mut Vec<Hole>) -> Piece {
        let mut hole = |sort, filling| {
            holes.push(Hole { sort, filling });
            Piece::Hole(holes.len() - 1)
        };
        match word {
            "block" => hole(Grammar::STATEMENT, Filling::Block),
            "body" => hole(Grammar::STATEMENT, Filling::Body),
            "trips" => Piece::Trips,
            "unrolled" => Piece::Unrolled,
            "label" => Piece::Label,
            "jump" => Piece::Jump,
            "yields" => Piece::Pausing("yield"),
            "awaits" => Piece::Pausing("await"),
            "end" => Piece::Pausing(""),
            "pause" => Piece::Pause,
            "name" => Piece::Name,
            "earlier" => Piece::Earlier,
            "target" => Piece::Target,
            "locals" => Piece::Locals,
            "state" => Piece::State,
            name => match name.parse::<usize>() {
                Ok(number) => Piece::Hole(number - 1),
                Err(_) => hole(self.intern(name), Filling::One),
            },
        }
    }

    /// A sort is closed once all that its rules name are.
    fn find_open_sorts(&mut self) {
        let mut open = vec![true; self.sorts.len()];
        let count = |rule: &Rule, open: &[bool]| rule.holes.iter().filter(|hole| open[hole.sort.0]).count();
        let closes = |sort: &Sort, open: &[bool]| sort.rules.iter().all(|rule| count(rule, open) == 0);
        while let Some(index) = (0..open.len()).find(|&index| open[index] && closes(&self.sorts[index], &open)) {
            open[index] = false;
        }
        for (sort, &is_open) in self.sorts.iter_mut().zip(&open) {
            sort.is_open = is_open;
            sort.rules.iter_mut().for_each(|rule| rule.open_holes = count(rule, &open));
        }
    }
}
