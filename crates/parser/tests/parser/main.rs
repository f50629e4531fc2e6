//! The files in `cases` hold one case a line: a source, and after `==>` what is expected of it. In a source, `⏎` is
//! a line break, and a leading `module:` selects that goal.

mod limits;
mod scopes;
mod sources;
mod syntax;
mod trees;

use surmise_parser::{Ast, Options, Program, Source, SyntaxError, parse_function, parse_module, parse_script};

fn parse(text: &str) -> Result<Program, SyntaxError> {
    let text = text.replace('⏎', "\n");
    match text.strip_prefix("module:") {
        Some(module) => parse_module(&Source::new("case.js", module), &Options::default()),
        None => parse_script(&Source::new("case.js", &text), &Options::default()),
    }
}

/// Visits a tree, and then those of all the functions in it, depth first.
fn each_tree(ast: &Ast, visit: &mut impl FnMut(&Ast)) {
    visit(ast);
    for lazy in ast.functions().filter_map(|function| ast.lazy_function(function)) {
        let parsed = parse_function(&lazy, &Options::default()).unwrap_or_else(|error| panic!("{error}"));
        each_tree(&parsed.ast, visit);
    }
}

fn check_cases(cases: &str, outcome: impl Fn(&str) -> String) {
    let mut failures = String::new();
    for line in cases.lines().filter(|line| !line.is_empty() && !line.starts_with("# ")) {
        let (source, expected) = line.split_once("==>").unwrap_or((line, ""));
        let actual = outcome(source.trim());
        if actual != expected.trim() {
            failures += &format!("{line}\n    but got: {actual}\n");
        }
    }
    assert!(failures.is_empty(), "\n{failures}");
}
