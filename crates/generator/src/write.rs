//! Writes a tree as source. It declares only what is used, and cuts loops and calls that would run for too long.

use std::fmt::{self, Write};

use crate::grammar::{Filling, GRAMMAR, Piece, Variables};
use crate::tree::{Function, Node, Program};

/// How often one call of a function may reach a node, where `@trips` can see to it.
const MOST_REPEATS: u32 = 100;
/// How many nodes the calls from one site may evaluate.
const CALL_BUDGET: u32 = 3000;
const PHASE_BUDGET: u32 = 60_000;

/// These stand in the text until it is known which locals a function uses.
const LOCALS: &str = "\u{1}";
const STATE: &str = "\u{2}";

/// What one call of a function amounts to, roughly.
#[derive(Clone, Copy, Default)]
struct Work {
    nodes: u32,
    iterations: u32,
}

/// What holds where a node is written.
#[derive(Clone, Copy, Default)]
struct Context {
    repeats: u32,
    indent: usize,
    /// The loops around it are labelled with the numbers below this.
    loops: u8,
    /// How many of those may belong to an outer function.
    outer_loops: u8,
    pause: &'static str,
}

struct Writer<'a> {
    text: String,
    callable: &'a [Work],
    work: Work,
}

impl Writer<'_> {
    fn write(node: &Node, callable: &[Work]) -> (String, Work) {
        let mut writer = Writer { text: String::new(), callable, work: Work::default() };
        writer.node(node, Context { repeats: 1, ..Context::default() }).expect("a string takes any text");
        (writer.text, writer.work)
    }

    fn node(&mut self, node: &Node, outer: Context) -> fmt::Result {
        let rule = node.rule;
        let trips = if rule.pieces.contains(&Piece::Target) {
            node.trips.min(PHASE_BUDGET / self.callable[self.target(node)].nodes).max(3)
        } else if rule.pieces.contains(&Piece::Trips) {
            node.trips.min(MOST_REPEATS / outer.repeats).max(1)
        } else {
            rule.repeats
        };
        let mut context = Context { repeats: outer.repeats.saturating_mul(trips), ..outer };
        if rule.opens_function {
            (context.outer_loops, context.pause) = (context.loops, "");
        }
        self.work.nodes = self.work.nodes.saturating_add(context.repeats);
        let start = self.text.len();
        for &piece in &rule.pieces {
            self.piece(piece, node, trips, &mut context)?;
        }
        if rule.pieces[0] == Piece::Unrolled {
            let line = self.text.split_off(start);
            self.text += &vec![line.trim_start(); trips as usize].join("\n");
        }
        Ok(())
    }

    fn piece(&mut self, piece: Piece, node: &Node, trips: u32, context: &mut Context) -> fmt::Result {
        match piece {
            Piece::Text(text) => self.text += text,
            Piece::Hole(index) if node.rule.holes[index].filling == Filling::One => {
                self.node(&node.children[index][0], *context)?;
            }
            Piece::Hole(index) => self.statements(&node.children[index], *context)?,
            Piece::Trips => write!(self.text, "{trips}")?,
            Piece::Unrolled => {}
            Piece::Label => {
                write!(self.text, "loop{}:", context.loops)?;
                context.loops += 1;
                self.work.iterations = self.work.iterations.saturating_add(context.repeats);
            }
            Piece::Jump if context.loops == context.outer_loops => self.text += "h++",
            Piece::Jump => {
                let verb = if node.pick & 1 == 0 { "break" } else { "continue" };
                let outward = (node.pick >> 1) % (context.loops - context.outer_loops);
                write!(self.text, "{verb} loop{}", context.loops - 1 - outward)?;
            }
            Piece::Pausing(word) => context.pause = word,
            Piece::Pause => self.text += context.pause,
            Piece::Name => write!(self.text, "f{}", self.callable.len())?,
            Piece::Target => {
                let index = self.target(node);
                write!(self.text, "f{index}")?;
            }
            Piece::Earlier => self.earlier(node, context.repeats)?,
            Piece::Locals => self.text += LOCALS,
            Piece::State => self.text += STATE,
        }
        Ok(())
    }

    fn statements(&mut self, nodes: &[Node], context: Context) -> fmt::Result {
        let inner = Context { indent: context.indent + 2, ..context };
        for node in nodes {
            write!(self.text, "\n{:1$}", "", inner.indent)?;
            self.node(node, inner)?;
        }
        write!(self.text, "\n{:1$}", "", context.indent)
    }

    /// Mostly the last function, which can call all the others.
    fn target(&self, phase: &Node) -> usize {
        if phase.pick < 224 { self.callable.len() - 1 } else { usize::from(phase.pick) % self.callable.len() }
    }

    fn earlier(&mut self, node: &Node, repeats: u32) -> fmt::Result {
        let index = usize::from(node.pick) % self.callable.len();
        let cost = repeats.saturating_mul(self.callable[index].nodes);
        if cost > CALL_BUDGET {
            return self.text.write_str("helper");
        }
        self.work.nodes = self.work.nodes.saturating_add(cost);
        write!(self.text, "f{index}")
    }
}

/// The words of `text`, but for those that follow a single dot.
fn names(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '.');
    words.flat_map(|path| path.split("...")).filter_map(|path| path.split('.').next()).filter(|name| !name.is_empty())
}

/// The variables that a text needs, each after those that its own declaration needs.
struct Declarations<'a> {
    variables: &'static Variables,
    nodes: &'a [Node],
    is_used: Vec<bool>,
    lines: Vec<String>,
}

impl<'a> Declarations<'a> {
    fn of(text: &str, variables: &'static Variables, nodes: &'a [Node]) -> Self {
        let mut declarations = Declarations { variables, nodes, is_used: vec![false; nodes.len()], lines: Vec::new() };
        declarations.add(text);
        declarations
    }

    fn add(&mut self, text: &str) {
        for &index in names(text).filter_map(|name| self.variables.by_name.get(name)) {
            if !std::mem::replace(&mut self.is_used[index], true) {
                let (line, _) = Writer::write(&self.nodes[index], &[]);
                self.add(&line);
                self.lines.push(line);
            }
        }
    }

    /// The names of those that are printed, or a zero.
    fn shown(&self, is_hidden: impl Fn(usize) -> bool) -> String {
        let shown = self.variables.all.iter().enumerate();
        let shown = shown.filter(|&(index, variable)| self.is_used[index] && variable.is_shown && !is_hidden(index));
        let names: Vec<&str> = shown.map(|(_, variable)| variable.name).collect();
        if names.is_empty() { "0".to_owned() } else { names.join(", ") }
    }
}

impl Function {
    fn write(&self, callable: &[Work]) -> (String, Work) {
        let (text, work) = Writer::write(&self.node, callable);
        let locals = Declarations::of(&text, &GRAMMAR.locals, &self.locals);
        let state = locals.shown(|index| self.hidden >> index & 1 == 1);
        (text.replace(LOCALS, &locals.lines.join(" ")).replace(STATE, &state), work)
    }
}

impl Program {
    fn write_functions(&self) -> (Vec<String>, Vec<Work>) {
        let (mut texts, mut works) = (Vec::new(), Vec::new());
        for function in &self.functions {
            let (text, work) = function.write(&works);
            texts.push(text);
            works.push(work);
        }
        (texts, works)
    }

    /// Whether it has values that only a collection at the wrong moment would harm.
    pub fn tests_the_collector(&self) -> bool {
        self.write_functions().0.iter().any(|function| function.contains("churn("))
    }

    /// About how many iterations the loops of the main function make in each call. With this an engine's threshold can
    /// be set so that the function gets hot during the first eight calls, which all pass alike values.
    pub fn iterations_per_call(&self) -> u32 {
        self.write_functions().1.last().map_or(0, |work| work.iterations)
    }
}

impl fmt::Display for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (functions, works) = self.write_functions();
        let last = Node::simplest(GRAMMAR.sort("last"));
        let mut text: String =
            self.steps.iter().chain([&last]).map(|step| Writer::write(step, &works).0 + "\n").collect();
        for (index, function) in functions.iter().enumerate().rev() {
            if text.contains(&format!("f{index}(")) {
                text = format!("{function}\n{text}");
            }
        }
        let globals = Declarations::of(&text, &GRAMMAR.globals, &self.globals);
        writeln!(f, "{}\n{text}note({});", globals.lines.join("\n"), globals.shown(|_| false))
    }
}
