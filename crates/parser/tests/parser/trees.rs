//! The shape of expressions, and the values of literals.

use surmise_parser::ast::{ExprId, ExprKind, FunctionKind, StmtKind};
use surmise_parser::{Ast, Text};

use crate::{check_cases, parse};

fn show(ast: &Ast, id: ExprId) -> String {
    let node = |head: String, parts: &[ExprId]| {
        format!("({head}{})", parts.iter().map(|&part| format!(" {}", show(ast, part))).collect::<String>())
    };
    let quote = |name| match ast.text(name) {
        Text::Latin1(bytes) => format!("'{}'", bytes.escape_ascii()),
        Text::Utf16(units) => format!("{units:x?}"),
    };
    match ast[id].kind {
        ExprKind::Number(value) => format!("{value:?}"),
        ExprKind::String(value) => quote(value),
        ExprKind::BigInt { digits, radix } => format!("{} base {radix}", quote(digits)),
        ExprKind::Template(parts) | ExprKind::TaggedTemplate { parts, .. } => {
            let parts = ast[parts]
                .iter()
                .map(|part| format!("{}/{}", part.cooked.map_or("none".into(), quote), quote(part.raw)));
            parts.collect::<Vec<_>>().join(" ")
        }
        ExprKind::Unary { op, operand } => node(format!("{op:?}"), &[operand]),
        ExprKind::Binary { op, left, right } => node(format!("{op:?}"), &[left, right]),
        ExprKind::Logical { op, left, right } => node(format!("{op:?}"), &[left, right]),
        ExprKind::Assign { op, target, value } => node(format!("{op:?}"), &[target, value]),
        ExprKind::Conditional { test, consequent, alternate } => node("If".into(), &[test, consequent, alternate]),
        ExprKind::Member { object, name, optional } => {
            node(format!("{}.{}", if optional { "?" } else { "" }, ast.text(name)), &[object])
        }
        ExprKind::Call { callee, arguments, kind } => node(format!("{kind:?}"), &[&[callee], &ast[arguments]].concat()),
        ExprKind::New { callee, arguments } => node("New".into(), &[&[callee], &ast[arguments]].concat()),
        ExprKind::OptionalChain(chain) => node("Chain".into(), &[chain]),
        ExprKind::Sequence(items) => node("Sequence".into(), &ast[items]),
        _as_written => String::from_utf8_lossy(ast.source().slice(ast[id].span)).into_owned(),
    }
}

#[test]
fn expressions() {
    check_cases(include_str!("cases/trees.txt"), |source| {
        let program = parse(source).unwrap();
        let ast = &program.ast;
        let shown = ast[program.body].iter().map(|&statement| {
            let StmtKind::Expr(expression) = ast[statement].kind else { panic!("not an expression") };
            show(ast, expression)
        });
        shown.collect::<Vec<_>>().join("; ")
    });
}

#[test]
fn a_lazy_function_describes_itself() {
    let text = "class A extends B { static async *m(a, b = 1, c) { () => super.m } constructor(...all) {} field }";
    let ast = parse(text).unwrap().ast;
    let functions: Vec<_> = ast.functions().filter_map(|function| ast.lazy_function(function)).collect();
    let (method, constructor) =
        std::thread::spawn(move || (*functions[0].info(), *functions[1].info())).join().unwrap();
    assert_eq!(ast.source().slice(method.span), b"async *m(a, b = 1, c) { () => super.m }");
    assert!(method.is_async && method.is_generator && method.strict && method.uses_home_object);
    assert_eq!((method.length, constructor.length), (1, 0));
    assert_eq!(constructor.kind, FunctionKind::DerivedConstructor);
    assert!(constructor.has_instance_initializer && !constructor.uses_home_object);
}
