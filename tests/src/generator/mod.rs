//! Random programs that warm functions up and then break what an optimizer would have assumed.
//!
//! A program is a fixed prelude (prelude.js), a few generated functions, and phases that each change the world and call
//! one function many times. Bodies are trees of the rules in grammar.rs, which also says why they terminate.

mod grammar;
mod tree;
mod writer;

use std::fmt;
use std::ops::Range;

use proptest::collection::vec;
use proptest::prelude::*;

use grammar::Sort;
use tree::{Choices, Depth, Node, node};
use writer::Writer;

const STATEMENTS: Range<usize> = 0..9;
const MUTATIONS: Range<usize> = 0..3;
const PHASES: Range<usize> = 1..7;
const MOST_FUNCTIONS: usize = 3;
const MOST_CALLS_PER_PHASE: u64 = 1500;
const FEWEST_CALLS_PER_PHASE: u64 = 3;

/// About how many nodes one phase may evaluate.
const PHASE_BUDGET: u64 = 120_000;

const WARM_UP_ARGUMENTS: &str = "n, 3, objects[0], arrays[0], typed[0], callees[0]";

/// A deterministic, terminating script. Its completion value is a string, also held by the global `log`, that sums up
/// its results, side effects and errors. Its promise jobs go on to change the global `hash`.
/// `Display` gives the source.
#[derive(Clone)]
pub struct Program {
    functions: Vec<Function>,
    phases: Vec<Phase>,
}

#[derive(Clone, Debug)]
struct Function {
    is_strict: bool,
    body: Vec<Node>,
    result: Node,
}

#[derive(Clone, Debug)]
struct Phase {
    mutations: Vec<Node>,
    /// Counted from the last function, which can call all the others.
    target: usize,
    arguments: Node,
}

/// The strategy. A failure shrinks by dropping statements and phases, and replacing nodes by their parts; give it a
/// few thousand `max_shrink_iters`.
pub fn program() -> impl Strategy<Value = Program> {
    let function = (
        prop::bool::weighted(0.3),
        vec(node(Sort::Statement, Depth::FULL), STATEMENTS),
        node(Sort::Value, Depth::FULL),
    )
        .prop_map(|(is_strict, body, result)| Function { is_strict, body, result });
    let phase =
        (vec(node(Sort::Change, Depth::FULL), MUTATIONS), 0..MOST_FUNCTIONS, node(Sort::Arguments, Depth::FULL))
            .prop_map(|(mutations, target, arguments)| Phase { mutations, target, arguments });
    (vec(phase, PHASES), vec(function, 1..=MOST_FUNCTIONS))
        .prop_map(|(phases, functions)| Program { functions, phases })
}

impl Program {
    /// The program that a fuzzer's input stands for. Any bytes will do.
    pub fn from_bytes(bytes: &[u8]) -> Program {
        let mut choices = Choices(bytes);
        let phases = choices.many(PHASES, |choices| Phase {
            mutations: choices.many(MUTATIONS, |choices| choices.node(Sort::Change, Depth::FULL)),
            target: choices.pick(0..MOST_FUNCTIONS),
            arguments: choices.node(Sort::Arguments, Depth::FULL),
        });
        let functions = choices.many(1..MOST_FUNCTIONS + 1, |choices| Function {
            is_strict: choices.pick(0..2) == 1,
            body: choices.many(STATEMENTS, |choices| choices.node(Sort::Statement, Depth::FULL)),
            result: choices.node(Sort::Value, Depth::FULL),
        });
        Program { functions, phases }
    }
}

impl fmt::Display for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", include_str!("prelude.js"))?;
        let mut costs = Vec::new();
        for (index, function) in self.functions.iter().enumerate() {
            let mut writer = Writer::new(&costs);
            writeln!(f, "function f{index}(a, b, o, r, t, k) {{")?;
            if function.is_strict {
                writeln!(f, "  \"use strict\";")?;
            }
            writeln!(f, "  let c = 1, d = 0.5, e = 2, i = 0;")?;
            writeln!(f, "  var s = 0;{}", writer.statements(&function.body))?;
            writeln!(f, "  return pair(s, {});\n}}", writer.node(&function.result))?;
            costs.push(writer.cost());
        }

        let call = |f: &mut fmt::Formatter<'_>, index: usize, arguments: &str| {
            let count = (PHASE_BUDGET / costs[index]).clamp(FEWEST_CALLS_PER_PHASE, MOST_CALLS_PER_PHASE);
            writeln!(f, "phase({count}, (n, late) => f{index}({arguments}));")
        };
        let mut is_warm = vec![false; costs.len()];
        for phase in &self.phases {
            let index = costs.len() - 1 - phase.target % costs.len();
            if !std::mem::replace(&mut is_warm[index], true) {
                call(f, index, WARM_UP_ARGUMENTS)?;
            }
            let mut writer = Writer::new(&[]);
            for mutation in &phase.mutations {
                writeln!(f, "attempt(() => {{ {} }});", writer.node(mutation))?;
            }
            call(f, index, &writer.node(&phase.arguments))?;
        }
        writeln!(f, "finish();")
    }
}

/// The source, so that a failing case is printed ready to run.
impl fmt::Debug for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\n{self}")
    }
}

#[cfg(test)]
mod tests {
    use proptest::test_runner::{Config, RngSeed, TestError, TestRunner};

    use super::*;

    #[test]
    fn a_failure_shrinks_to_a_few_lines() {
        let config = Config {
            max_shrink_iters: 5000,
            failure_persistence: None,
            rng_seed: RngSeed::Fixed(1),
            ..Config::default()
        };
        let generated = |program: &Program| program.to_string().replace(include_str!("prelude.js"), "");
        let result = TestRunner::new(config).run(&program(), |program| {
            prop_assert!(!generated(&program).contains("Math.round"));
            Ok(())
        });
        let Err(TestError::Fail(_, smallest)) = result else { panic!("no program calls Math.round") };
        let text = generated(&smallest);
        assert!(text.contains("Math.round") && text.len() < 450, "{text}");
    }
}
