//! Prints the functions of a script, each with the names that it declares at its top and those that it captures.

use std::collections::BTreeSet;
use std::fmt::Write;

use surmise_parser::ast::{FunctionCode, Pattern, StmtId, StmtKind};
use surmise_parser::{Ast, Options, Source, SyntaxError, parse_function, parse_script};

const SCRIPT: &str = "function counter(step) {
    let count = 0, unused;
    return function next() {
        const before = count;
        count += step;
        return before;
    };
}";

const OUTLINE: &str = r#"counter, line 1: declares ["count", "unused"], captures {}
  next, line 3: declares ["before"], captures {"count", "step"}
"#;

fn main() -> Result<(), SyntaxError> {
    let (options, mut outline) = (Options::default(), String::new());
    let script = parse_script(&Source::new("counter.js", SCRIPT), &options)?;
    describe(&mut outline, &script.ast, 0, &options)?;
    print!("{outline}");
    assert_eq!(outline, OUTLINE);
    Ok(())
}

fn describe(out: &mut String, outer: &Ast, depth: usize, options: &Options) -> Result<(), SyntaxError> {
    for lazy in outer.functions().filter_map(|function| outer.lazy_function(function)) {
        let parsed = parse_function(&lazy, options)?;
        let ast = &parsed.ast;
        let FunctionCode::Parsed(body) = ast[parsed.function].code else { continue };

        let declares: Vec<_> = ast[body.statements].iter().flat_map(|&statement| declared_by(ast, statement)).collect();
        let captures: BTreeSet<_> = ast
            .references()
            .filter_map(|reference| ast[reference].binding)
            .filter(|&binding| ast[binding].scope.index() < body.scope.index())
            .map(|binding| ast.text(ast[binding].name).to_string())
            .collect();
        let name = lazy.name().map_or("(anonymous)".into(), |name| name.to_string());
        let line = ast.source().line_column(lazy.info().span.start).line;
        _ = writeln!(out, "{:depth$}{name}, line {line}: declares {declares:?}, captures {captures:?}", "");
        describe(out, ast, depth + 2, options)?;
    }
    Ok(())
}

/// The plain names in a `var`, `let` or `const` statement.
fn declared_by(ast: &Ast, statement: StmtId) -> Vec<String> {
    let mut names = Vec::new();
    if let StmtKind::Declaration(declaration) = ast[statement].kind {
        for declarator in &ast[declaration.declarators] {
            if let Pattern::Identifier(reference) = declarator.target {
                names.push(ast.text(ast[reference].name).to_string());
            }
        }
    }
    names
}
