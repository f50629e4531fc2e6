//! What references resolve to.

use surmise_parser::{
    Ast, Mutability, Options, Program, RefId, ScopeChain, Source, TopLevelKind, VarTarget, parse_direct_eval,
};

use crate::{check_cases, each_tree, parse};

fn describe(ast: &Ast, id: RefId) -> String {
    let reference = &ast[id];
    let mut words: Vec<_> = ast.dynamic_objects(id).map(|object| format!("{:?}", ast[object].kind)).collect();
    let Some(binding) = reference.binding.map(|binding| &ast[binding]) else {
        words.push("global".into());
        return words.join(" ");
    };
    words.push(format!("{:?}", binding.kind));
    let hops = ast[reference.scope].environment_depth - ast[binding.scope].environment_depth;
    words.extend(binding.slot.map(|slot| format!("{hops}:{slot}")));
    words.extend((binding.mutability != Mutability::Constant).then(|| format!("{:?}", binding.mutability)));
    words.extend(reference.needs_tdz_check.then(|| "tdz".into()));
    words.join(" ")
}

/// Describes the references that a `/**/` comes right before, in source order.
fn marked_references(program: &Program) -> Vec<String> {
    let mut found = Vec::new();
    each_tree(&program.ast, &mut |ast| {
        for id in ast.references() {
            let position = ast[id].position as usize;
            if ast.source().bytes()[..position].ends_with(b"/**/") {
                found.push((position, describe(ast, id)));
            }
        }
    });
    found.sort_by_key(|entry| entry.0);
    // The use of a private name that is made on behalf of a lazy function has the position of the real one.
    found.dedup();
    found.into_iter().map(|entry| entry.1).collect()
}

fn declarations(program: &Program) -> Vec<String> {
    let describe = |declaration: &surmise_parser::TopLevelDeclaration| {
        let kind = if let TopLevelKind::Function(_) = declaration.kind {
            "Function".into()
        } else {
            format!("{:?}", declaration.kind)
        };
        let place = match declaration.target {
            VarTarget::Global(_) => "global",
            VarTarget::VarObject { .. } => "on object",
            VarTarget::Binding(_) => "exists",
        };
        format!("{kind} {} {place}", program.ast.text(declaration.name))
    };
    program.declarations.iter().map(describe).collect()
}

#[test]
fn references() {
    check_cases(include_str!("cases/references.txt"), |source| marked_references(&parse(source).unwrap()).join(", "));
}

#[test]
fn a_script_lists_what_it_declares() {
    let program = parse("var a, f; function f() {} let b; class C {} const d = 0; { function g() {} function b() {} }");
    assert_eq!(
        declarations(&program.unwrap()).join(", "),
        "Var a global, Function f global, Let b global, Let C global, Const d global, BlockFunctionVar g global"
    );
}

/// The scopes around the one use of `eval`.
fn call_site(program: &Program) -> ScopeChain {
    let mut site = None;
    each_tree(&program.ast, &mut |ast| {
        let mut uses = ast.references().map(|id| &ast[id]);
        let call = uses.find(|reference| ast.source().bytes()[reference.position as usize..].starts_with(b"eval("));
        site = call.map(|call| ast.scope_chain(call.scope)).or(site.take());
    });
    site.unwrap()
}

#[test]
fn direct_eval() {
    check_cases(include_str!("cases/eval.txt"), |case| {
        let mut sources = case.split("<<");
        let mut program = parse(sources.next().unwrap()).unwrap();
        for source in sources {
            match parse_direct_eval(&Source::new("eval", source), &call_site(&program), &Options::default()) {
                Ok(inner) => program = inner,
                Err(error) => return error.message,
            }
        }
        [declarations(&program), marked_references(&program)].concat().join(", ")
    });
}
