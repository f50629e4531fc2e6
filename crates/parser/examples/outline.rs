//! Prints the functions of a script, each with the names that it declares at its top and those that it captures.

use std::collections::BTreeSet;
use std::error::Error;
use std::process::ExitCode;

use surmise_parser::ast::{FunctionCode, Pattern, StmtId, StmtKind};
use surmise_parser::{Ast, Options, Source, SyntaxError, parse_function, parse_script};

fn main() -> ExitCode {
    run().map_or_else(
        |error| {
            eprintln!("{error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

fn run() -> Result<(), Box<dyn Error>> {
    let path = std::env::args().nth(1).ok_or("usage: outline FILE")?;
    let source = Source::new(&path, &std::fs::read_to_string(&path)?);
    let options = Options::default();
    let script = parse_script(&source, &options)?;
    Ok(print_functions(&script.ast, 0, &options)?)
}

fn print_functions(outer: &Ast, depth: usize, options: &Options) -> Result<(), SyntaxError> {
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
        println!("{:depth$}{name}, line {line}: declares {declares:?}, captures {captures:?}", "");
        print_functions(ast, depth + 2, options)?;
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
