//! IR to instructions.
//!
//! Each node is emitted knowing its follow set: the symbols that can come next if the rest of the pattern is to
//! match. That one fact guards every fork, tells a run where it may stop, and shows when giving characters back
//! is pointless. A node expands into a short plan of tasks, which go on a stack instead of into recursive calls.

use crate::analysis::Analysis;
use crate::charset::CharSet;
use crate::class::{Class, Symbol, SymbolSet};
use crate::ir::{Direction, Node, NodeId, Pattern, Quantifier, UNBOUNDED};
use crate::prefilter::Prefilter;
use crate::program::{Counter, Instruction, Program, Register, Run, Switch, Target};
use crate::text::push_utf16;

/// With fewer alternatives than this, walking the forks is as quick as a table.
const MIN_SWITCH_CHOICES: usize = 4;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Optimize {
    Yes,
    No,
}

#[derive(Clone, Copy)]
struct Context {
    follow: SymbolSet,
    direction: Direction,
    /// Every match passes through here exactly once, and nothing reads captures before the end.
    certain: bool,
}

enum Task {
    Expand(NodeId, Context),
    Emit(Instruction),
    Bind(Target),
}

struct Emitter<'a> {
    pattern: &'a Pattern,
    analysis: &'a Analysis,
    optimize: bool,
    /// The tasks that replace the node being expanded, in order.
    plan: Vec<Task>,
    labels: Vec<Target>,
    registers: u32,
}

/// `None` if the supervisor objects.
pub(crate) fn compile(pattern: &Pattern, optimize: Optimize, supervisor: crate::Supervisor<'_>) -> Option<Program> {
    let analysis = &Analysis::new(pattern);
    let optimize = optimize == Optimize::Yes;
    let capture_registers = 2 * pattern.group_count;
    let plan = Vec::with_capacity(12);
    let mut emitter = Emitter { pattern, analysis, optimize, plan, labels: Vec::new(), registers: capture_registers };
    let certain = optimize && !analysis.has_backreferences;
    let mut tasks = Vec::with_capacity(12);
    tasks
        .push(Task::Expand(pattern.root(), Context { follow: SymbolSet::ALL, direction: Direction::Forward, certain }));
    let mut code = Vec::with_capacity(pattern.nodes().len() + 1);
    while let Some(task) = tasks.pop() {
        match task {
            Task::Expand(node, context) => {
                (node.index() % 256 != 255 || supervisor()).then_some(())?;
                emitter.expand(node, context);
                tasks.extend(emitter.plan.drain(..).rev());
            }
            Task::Emit(instruction) => code.push(instruction),
            Task::Bind(label) => emitter.labels[label.index()] = Target(code.len() as u32),
        }
    }
    code.push(Instruction::Match);
    link(&mut code, &emitter.labels);
    Some(Program {
        prefilter: if optimize { Prefilter::new(pattern, analysis, &code) } else { Prefilter::NONE },
        accelerators: Default::default(),
        code: code.into(),
        registers: emitter.registers as usize,
        capture_registers: capture_registers as usize,
        unicode: pattern.flags().is_unicode(),
    })
}

/// Turns labels into code indices, and replaces a jump to a branch by a copy of that branch.
fn link(code: &mut [Instruction], labels: &[Target]) {
    let resolve = |target: &mut Target| *target = labels[target.index()];
    for instruction in code.iter_mut() {
        if let Instruction::Jump(target) | Instruction::LookStart { exit: target, .. } = instruction {
            resolve(target);
        } else if let Instruction::Fork { first, second, .. }
        | Instruction::CheckCount { body: first, exit: second, .. } = instruction
        {
            resolve(first);
            resolve(second);
        } else if let Instruction::Switch(switch) = instruction {
            switch.targets.iter_mut().for_each(resolve);
        }
    }
    for index in (0..code.len()).rev() {
        if let Instruction::Jump(target) = code[index]
            && let branch @ (Instruction::Jump(_) | Instruction::Fork { .. } | Instruction::Match) =
                &code[target.index()]
        {
            code[index] = branch.clone();
        }
    }
}

impl Emitter<'_> {
    fn emit(&mut self, instruction: Instruction) {
        self.plan.push(Task::Emit(instruction));
    }

    fn visit(&mut self, node: NodeId, context: Context) {
        self.plan.push(Task::Expand(node, context));
    }

    fn label(&mut self) -> Target {
        self.labels.push(Target(0));
        Target(self.labels.len() as u32 - 1)
    }

    fn bind(&mut self, label: Target) {
        self.plan.push(Task::Bind(label));
    }

    fn register(&mut self) -> Register {
        self.registers += 1;
        Register(self.registers - 1)
    }

    /// Whether the next symbol may be used to rule paths out. The analysis only looks forward.
    fn predicts(&self, context: Context) -> bool {
        self.optimize && context.direction == Direction::Forward
    }

    fn entry(&self, node: NodeId, context: Context) -> SymbolSet {
        if self.predicts(context) { self.analysis[node].entry(context.follow) } else { SymbolSet::ALL }
    }

    fn class(&self, set: &CharSet) -> Class {
        Class::new(set, self.pattern.flags().is_unicode())
    }

    /// The class that a node of one character matches.
    fn as_class(&self, node: NodeId) -> Option<Class> {
        self.pattern[node].as_set().map(|set| self.class(&set))
    }

    /// Whether comparing code units is enough: a Unicode pattern's lone surrogate must not match half of a pair.
    fn is_literal(&self, character: u32) -> bool {
        !self.pattern.flags().is_unicode() || char::from_u32(character).is_some()
    }

    fn expand(&mut self, node: NodeId, context: Context) {
        let direction = context.direction;
        match self.pattern[node] {
            Node::Char(character) if self.predicts(context) && self.is_literal(character) => {
                self.sequence(&[node], context);
            }
            Node::Char(character) => self.set(&CharSet::new([(character, character)]), context),
            Node::Set(ref set) => self.set(set, context),
            Node::Sequence(ref terms) => self.sequence(terms, context),
            Node::Alternation(ref choices) => self.alternation(choices, context, SymbolSet::ALL),
            Node::Capture { group, body } => {
                let write = if context.certain { Instruction::Store } else { Instruction::Save };
                let (start, end) = (Register::start_of(group), Register::end_of(group));
                let (before, after) = if direction == Direction::Forward { (start, end) } else { (end, start) };
                self.emit(write(before));
                self.visit(body, context);
                self.emit(write(after));
            }
            Node::Repeat { body, quantifier } => self.repeat(body, quantifier, context),
            Node::Look { body, direction, negated } => {
                self.look(
                    body,
                    negated,
                    Context { follow: SymbolSet::ALL, direction, certain: context.certain && !negated },
                );
            }
            Node::Assert(assertion) => self.emit(Instruction::Assert(assertion)),
            Node::Backreference { ref groups, folding } => {
                self.emit(Instruction::Backreference { direction, folding, groups: groups.clone() });
            }
        }
    }

    fn set(&mut self, set: &CharSet, context: Context) {
        let mut units = set.iter().map(|member| u16::try_from(member).ok().filter(|_| self.is_literal(member)));
        let instruction = if context.direction == Direction::Backward {
            Instruction::ClassBackward(Box::new(self.class(set)))
        } else if let (Some(Some(a)), Some(Some(b)), None) = (units.next(), units.next(), units.next()) {
            Instruction::Either(a, b)
        } else {
            Instruction::Class(Box::new(self.class(set)))
        };
        self.emit(instruction);
    }

    fn sequence(&mut self, terms: &[NodeId], mut context: Context) {
        if context.direction == Direction::Backward {
            return terms.iter().rev().for_each(|&term| self.visit(term, context));
        }
        let (pattern, planned) = (self.pattern, self.plan.len());
        let literal = |emitter: &Self, term: NodeId| {
            let Node::Char(character) = pattern[term] else { return None };
            (emitter.optimize && emitter.is_literal(character)).then_some(character)
        };
        // Follow sets flow from right to left, so the plan is made in reverse.
        let mut end = terms.len();
        while end > 0 {
            let literals = terms[..end].iter().rev().map_while(|&term| literal(self, term)).count();
            let start = end - literals.max(1);
            if literals == 0 {
                self.visit(terms[start], context);
            } else {
                let mut units = Vec::with_capacity(literals);
                terms[start..end]
                    .iter()
                    .filter_map(|&term| literal(self, term))
                    .for_each(|c| push_utf16(&mut units, c));
                self.emit(if let [unit] = *units {
                    Instruction::Unit(unit)
                } else {
                    Instruction::Literal(units.into())
                });
            }
            context.follow = self.entry(terms[start], context);
            end = start;
        }
        self.plan[planned..].reverse();
    }

    /// When the alternation is the body of an unbounded loop, `loop_exit` is what can follow the loop. A class that
    /// competes neither with that nor with another choice takes its whole run at once, as in `"(?:[^"\\]|\\.)*"`.
    fn alternation(&mut self, choices: &[NodeId], context: Context, loop_exit: SymbolSet) {
        let context = Context { certain: false, ..context };
        let mut later = vec![SymbolSet::NONE; choices.len()];
        for index in (1..choices.len()).rev() {
            later[index - 1] = later[index] | self.entry(choices[index], context);
        }
        let starts: Vec<_> = choices.iter().map(|_| self.label()).collect();
        let exit = self.label();
        if self.predicts(context) && choices.len() >= MIN_SWITCH_CHOICES {
            self.switch(choices, &starts, context);
        }
        let mut earlier = SymbolSet::NONE;
        for (index, &choice) in choices.iter().enumerate() {
            let entry = self.entry(choice, context);
            let next = starts.get(index + 1);
            self.bind(starts[index]);
            if let Some(&second) = next {
                let first = self.label();
                self.emit(Instruction::Fork { first, second, guards: Box::new([entry, later[index]]) });
                self.bind(first);
            }
            if loop_exit != SymbolSet::ALL
                && entry.is_disjoint(loop_exit | earlier | later[index])
                && let Some(class) = self.as_class(choice)
            {
                self.emit(Instruction::Possessive(Box::new(Run {
                    class,
                    min: 1,
                    extra: UNBOUNDED,
                    follow: context.follow,
                })));
            } else {
                self.visit(choice, context);
            }
            if next.is_some() {
                self.emit(Instruction::Jump(exit));
            }
            earlier = earlier | entry;
        }
        self.bind(exit);
    }

    /// Symbols that no earlier choice accepts go to the last target, from which the forks take over.
    fn switch(&mut self, choices: &[NodeId], starts: &[Target], context: Context) {
        let last = u8::try_from(choices.len() - 1).unwrap_or(u8::MAX);
        let mut choice = [last; Symbol::COUNT];
        let mut unclaimed = SymbolSet::ALL;
        for (index, &node) in (0..last).zip(choices) {
            let entry = self.entry(node, context);
            (entry & unclaimed).iter().for_each(|symbol| choice[symbol.index()] = index);
            unclaimed = unclaimed & entry.complement();
        }
        self.emit(Instruction::Switch(Box::new(Switch { choice, targets: starts[..=last.into()].into() })));
    }

    fn look(&mut self, body: NodeId, negated: bool, inner: Context) {
        if self.optimize
            && let Some(class) = self.as_class(body)
        {
            return self.emit(Instruction::Peek { direction: inner.direction, negated, class: Box::new(class) });
        }
        let (height, origin, exit) = (self.register(), self.register(), self.label());
        self.emit(Instruction::LookStart { height, origin, negated, exit });
        self.visit(body, inner);
        self.emit(if negated {
            Instruction::LookReject { height }
        } else {
            Instruction::LookAccept { height, origin }
        });
        self.bind(exit);
    }

    fn repeat(&mut self, body: NodeId, quantifier: Quantifier, context: Context) {
        let Quantifier { min, max, greedy } = quantifier;
        // An optional iteration that consumes nothing is rejected, and required ones would all do the same.
        if max == 0 || (min, max) == (1, 1) || self.optimize && self.analysis[body].max_length == 0 {
            if min > 0 {
                self.visit(body, context);
            }
        } else if self.predicts(context)
            && let Some(class) = self.as_class(body)
        {
            let kind = if min == max || class.symbols.is_disjoint(context.follow) {
                Instruction::Possessive
            } else if greedy {
                Instruction::Greedy
            } else {
                Instruction::Lazy
            };
            let extra = if max == UNBOUNDED { UNBOUNDED } else { max - min };
            self.emit(kind(Box::new(Run { class, min, extra, follow: context.follow })));
        } else {
            self.general_loop(body, quantifier, context);
        }
    }

    fn general_loop(&mut self, body: NodeId, Quantifier { min, max, greedy }: Quantifier, context: Context) {
        let facts = &self.analysis[body];
        let may_be_empty = facts.min_length == 0;
        let repeats = max > 1;
        let counted = min > 1 || repeats && (max != UNBOUNDED || min == 1 && may_be_empty);
        let counter = counted.then(|| Box::new(Counter { register: self.register(), min, max }));
        let follow = if repeats { context.follow | facts.consumes } else { context.follow };
        let inner = Context { follow, certain: false, ..context };
        let (head, again, exit) = (self.label(), self.label(), self.label());

        if let Some(counter) = &counter {
            self.emit(Instruction::ResetCount(counter.register));
            self.bind(head);
            self.emit(Instruction::CheckCount { body: again, exit, counter: counter.clone() });
        }
        let mut ways = [(again, self.entry(body, inner)), (exit, context.follow)];
        if !greedy {
            ways.reverse();
        }
        let fork = Instruction::Fork { first: ways[0].0, second: ways[1].0, guards: Box::new(ways.map(|way| way.1)) };
        if counted || min == 0 {
            self.emit(fork.clone());
        }

        self.bind(again);
        let start = may_be_empty.then(|| self.register());
        if let Some(start) = start {
            self.emit(Instruction::Save(start));
        }
        if repeats && !facts.groups.is_empty() {
            let (first, end) = (Register::start_of(facts.groups.start), Register::start_of(facts.groups.end));
            self.emit(Instruction::Clear { first, end });
        }
        if let Node::Alternation(choices) = &self.pattern[body]
            && repeats
            && !counted
            && !may_be_empty
        {
            self.alternation(choices, inner, context.follow);
        } else {
            self.visit(body, inner);
        }
        if let Some(start) = start {
            self.emit(Instruction::CheckProgress { start, counter: counter.clone() });
        }
        if let Some(counter) = counter {
            self.emit(Instruction::Increment(counter.register));
            self.emit(Instruction::Jump(head));
        } else if repeats {
            self.emit(fork);
        }
        self.bind(exit);
    }
}
