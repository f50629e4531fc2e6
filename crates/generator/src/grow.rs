//! Growing a program from a seed, or from a fuzzer's bytes.

use fastrand::Rng;

use crate::grammar::{Filling, GRAMMAR, Grammar, Hole, Rule, SortId, THEMES, Variables};
use crate::tree::{Function, Node, Program};

enum Choices<'a> {
    Random(Rng),
    /// Once they run out, each decision takes its first option.
    Bytes(&'a [u8]),
}

impl Choices<'_> {
    fn below(&mut self, limit: u32) -> u32 {
        match self {
            Choices::Random(random) => random.u32(..limit),
            Choices::Bytes(bytes) => {
                let width = limit.next_power_of_two().ilog2().div_ceil(8) as usize;
                let (taken, rest) = bytes.split_at(width.min(bytes.len()));
                *bytes = rest;
                taken.iter().fold(0, |number, &byte| number << 8 | u32::from(byte)) % limit
            }
        }
    }

    fn among<T: Copy>(&mut self, options: &[T]) -> T {
        options[self.below(options.len() as u32) as usize]
    }

    /// `None` if all weights are zero.
    fn weighted<T>(&mut self, mut options: impl Iterator<Item = (u32, T)> + Clone) -> Option<T> {
        let total: u32 = options.clone().map(|option| option.0).sum();
        let mut left = (total > 0).then(|| self.below(total))?;
        options.find(|option| left.checked_sub(option.0).map(|rest| left = rest).is_none()).map(|option| option.1)
    }
}

/// Most programs are small, since a fault is likelier to show among few features, and far cheaper to find.
#[derive(Clone, Copy)]
struct Size {
    functions: &'static [u32],
    statements: &'static [u32],
    nesting: u8,
    /// After this many nodes, a function grows only as much as it must.
    nodes: usize,
    phases: &'static [u32],
    has_long_phases: bool,
}

const SMALL: Size = Size {
    functions: &[1, 1, 1, 1, 2],
    statements: &[1, 2, 2, 3],
    nesting: 3,
    nodes: 50,
    phases: &[0, 1, 1, 2],
    has_long_phases: false,
};

const SIZES: [(u32, Size); 4] = [
    (382, SMALL),
    (10, Size { functions: &[1, 2], statements: &[3, 4, 5], nodes: 120, phases: &[1, 2, 3], ..SMALL }),
    (7, Size { functions: &[1, 2, 3], phases: &[1, 2, 3], has_long_phases: true, ..SMALL }),
    (1, Size { functions: &[2, 3], statements: &[6, 9], nesting: 4, nodes: 300, phases: &[3, 5], ..SMALL }),
];

/// How much deeper the tree may grow. With no `values` left, only chains grow on, and those a little.
#[derive(Clone, Copy)]
struct Depth {
    nesting: u8,
    values: i8,
}

impl Depth {
    fn admits(self, rule: &Rule) -> bool {
        match rule.open_holes {
            _ if rule.has_statements && self.nesting == 0 => false,
            0 => true,
            1 => self.values > -2,
            _ => self.values > 0,
        }
    }
}

struct Grower<'a> {
    grammar: &'static Grammar,
    choices: Choices<'a>,
    size: Size,
    /// This program's own weight for each rule, as a factor.
    favour: Vec<u8>,
    themes: u32,
    nodes_left: usize,
    has_earlier: bool,
}

impl Program {
    /// The same seed gives the same program, within one version of this crate.
    pub fn from_seed(seed: u64) -> Program {
        Grower::new(Choices::Random(Rng::with_seed(seed)), false).program()
    }

    /// A program that leaves out whatever the language lets engines differ in.
    /// See [`PORTABLE_CONSOLE`](crate::PORTABLE_CONSOLE).
    pub fn portable_from_seed(seed: u64) -> Program {
        Grower::new(Choices::Random(Rng::with_seed(seed)), true).program()
    }

    /// The program that a fuzzer's input stands for. Any bytes will do.
    pub fn from_bytes(bytes: &[u8]) -> Program {
        Grower::new(Choices::Bytes(bytes), false).program()
    }
}

impl<'a> Grower<'a> {
    fn new(mut choices: Choices<'a>, is_portable: bool) -> Self {
        let size = choices.weighted(SIZES.into_iter()).unwrap_or(SMALL);
        let usable = THEMES.iter().enumerate().filter(|(_, theme)| theme.is_portable || !is_portable);
        let mut themes = 0;
        for _ in 0..choices.among(&[1, 2, 2, 2, 3, 3, 4]) {
            themes |= choices.weighted(usable.clone().map(|(index, theme)| (theme.weight, 1 << index))).unwrap_or(0);
        }
        let mut taste = Rng::with_seed(choices.below(1 << 24).into());
        let favour = (0..GRAMMAR.rule_count).map(|_| [0, 0, 1, 1, 1, 1, 2, 6][taste.usize(..8)]).collect();
        Grower { grammar: &GRAMMAR, choices, size, favour, themes, nodes_left: 0, has_earlier: false }
    }

    fn program(mut self) -> Program {
        let mut steps = vec![self.root("first")];
        for _ in 0..self.choices.among(self.size.phases) {
            if self.size.has_long_phases {
                steps.push(self.root("long"));
            }
            for _ in 0..self.choices.among(&[0, 1, 1, 2]) {
                steps.push(self.root("between"));
            }
            steps.push(self.root("phase"));
        }
        let nodes: Vec<Node> = (0..self.choices.among(self.size.functions))
            .map(|index| {
                self.has_earlier = index > 0;
                self.root("function")
            })
            .collect();
        let function = |node| {
            let hidden = self.choices.below(1 << 16) & self.choices.below(1 << 16) & self.choices.among(&[0, !0]);
            Function { node, hidden, locals: self.declarations(&GRAMMAR.locals) }
        };
        let functions = nodes.into_iter().map(function).collect();
        Program { functions, steps, globals: self.declarations(&GRAMMAR.globals) }
    }

    fn declarations(&mut self, variables: &Variables) -> Vec<Node> {
        variables.all.iter().map(|variable| self.node(variable.sort, Depth { nesting: 0, values: 1 })).collect()
    }

    fn root(&mut self, sort: &str) -> Node {
        self.nodes_left = self.size.nodes;
        self.node(self.grammar.sort(sort), Depth { nesting: self.size.nesting + 1, values: 1 })
    }

    fn node(&mut self, sort: SortId, depth: Depth) -> Node {
        self.nodes_left = self.nodes_left.saturating_sub(1);
        let Grower { grammar, ref favour, themes, has_earlier, .. } = *self;
        let usable = grammar[sort].rules.iter().filter(|rule| {
            rule.theme.is_none_or(|theme| themes >> theme & 1 == 1)
                && depth.admits(rule)
                && (has_earlier || !rule.calls_earlier)
        });
        let favoured = usable.clone().map(|rule| (rule.weight * u32::from(favour[rule.index]), rule));
        let chosen = self.choices.weighted(favoured);
        let Some(rule) = chosen.or_else(|| self.choices.weighted(usable.map(|rule| (rule.weight, rule)))) else {
            return Node::simplest(sort);
        };
        // A rule that only names another sort takes up no depth.
        let step = i8::from(rule.pieces.len() > 1 || depth.values <= 0);
        let inner = Depth { values: depth.values - step, ..depth };
        let children = rule.holes.iter().map(|&hole| self.fill(hole, inner)).collect();
        let pick = if rule.pieces.len() > 1 { self.choices.below(256) as u8 } else { 0 };
        Node { rule, children, trips: rule.repeats, pick }
    }

    fn fill(&mut self, hole: Hole, depth: Depth) -> Vec<Node> {
        if hole.sort != Grammar::STATEMENT {
            let is_spent = self.nodes_left == 0 && self.grammar[hole.sort].is_open;
            return vec![
                self.node(hole.sort, if is_spent { Depth { values: depth.values.min(0), ..depth } } else { depth }),
            ];
        }
        let count = match hole.filling {
            Filling::One => 1,
            Filling::Block if self.nodes_left == 0 => 1,
            Filling::Block => self.choices.among(&[1, 1, 2, 2, 3]),
            Filling::Body => self.choices.among(self.size.statements),
        };
        let statement = |_| {
            let nesting = if self.nodes_left == 0 { 0 } else { depth.nesting.saturating_sub(1) };
            let values = self.choices.among(&[1, 1, 2, 2, 3]);
            self.node(Grammar::STATEMENT, Depth { nesting, values })
        };
        (0..count).map(statement).collect()
    }
}
