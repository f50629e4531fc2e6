//! Deep input fails cleanly, and long input needs no depth.

use surmise_parser::{ErrorKind, Options, ScopeChain, Source, parse_direct_eval};

use crate::{each_tree, parse};

fn on_small_thread(test: impl FnOnce() + Send + 'static) {
    std::thread::Builder::new().stack_size(256 * 1024).spawn(test).unwrap().join().unwrap();
}

#[test]
fn deep_nesting_is_an_error() {
    on_small_thread(|| {
        let openers = [
            "(",
            "[",
            "{",
            "!",
            "++",
            "new ",
            "a=",
            "a?b:",
            "a=>",
            "2**",
            "f(",
            "a[",
            "`${",
            "x={a:",
            "[...",
            "if(a)",
            "for(;;)",
            "do ",
            "with(a)",
            "try{",
            "switch(a){default:",
            "function f(){",
            "function f(a=",
            "async(",
            "x=class extends(",
            "class A{static{",
            "x=class{a=",
            "import(",
        ];
        let after_prefix = [
            ("function*g(){", "yield "),
            ("module:", "await "),
            ("let ", "["),
            ("let ", "{a:"),
            ("(", "class extends "),
        ];
        for (prefix, opener) in openers.map(|opener| ("", opener)).into_iter().chain(after_prefix) {
            let error = parse(&(prefix.to_string() + &opener.repeat(20_000))).err().unwrap();
            assert_eq!(error.kind, ErrorKind::StackOverflow, "{opener}");
        }
    });
}

#[test]
fn long_flat_input_needs_no_recursion() {
    on_small_thread(|| {
        let shapes = [
            ("a", "+a", ""),
            ("a", "||a", ""),
            ("a", ",a", ""),
            ("a", ".b()[0]?.c", ""),
            ("[", "a,", "]=b"),
            ("(", "[],", ")=>0"),
            ("`", "${a}", "`"),
            ("", "if(a);else ", ";"),
            ("", "var a=()=>a;", ""),
            ("(class{", "a=this;", "})"),
            ("'", "\\u0100", "'"),
        ];
        for (start, repeated, end) in shapes {
            let program = parse(&format!("function f(){{{start}{}{end}}}", repeated.repeat(100_000))).unwrap();
            let mut trees = 0;
            each_tree(&program.ast, &mut |_| trees += 1);
            assert!(trees >= 2, "{repeated}");
        }
    });
}

#[test]
fn a_long_chain_of_evals_is_dropped_without_recursion() {
    on_small_thread(|| {
        let source = Source::new("eval", "eval()");
        let chain = (0..3000).fold(ScopeChain::default(), |chain, _| {
            let program = parse_direct_eval(&source, &chain, &Options::default()).unwrap();
            program.ast.scope_chain(program.scope)
        });
        assert_eq!(format!("{chain:?}").matches("Eval").count(), 3000);
    });
}

#[test]
fn the_nodes_of_inner_functions_are_not_kept() {
    let ast = parse(&format!("function f() {{ {} }}", "a + 1;".repeat(1000))).unwrap().ast;
    assert_eq!(ast.count::<surmise_parser::ast::Expr>(), 0);
    assert_eq!(ast.references().count(), 1);
}
