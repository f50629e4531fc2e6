//! Encodings, positions and the look of errors.

use surmise_parser::ast::{ExprKind, StmtKind};
use surmise_parser::{LineColumn, Options, Source, Span, Text, parse_script};

use crate::parse;

#[test]
fn lone_surrogates_survive() {
    let units = [0x27, 0xD800, 0xD83D, 0xDE00, 0xDC00, 0x27];
    let source = Source::from_utf16("", &units);
    assert_eq!(source.slice_utf16(Span::new(0, source.bytes().len() as u32)), units);
    let program = parse_script(&source, &Options::default()).unwrap();
    let ast = &program.ast;
    let StmtKind::Expr(literal) = ast[ast[program.body][0]].kind else { panic!("not an expression") };
    assert!(matches!(ast[literal].kind, ExprKind::String(value) if ast.text(value) == Text::Utf16(&units[1..5])));
    assert_eq!(Source::from_latin1("", b"caf\xE9").bytes(), "café".as_bytes());
}

#[test]
fn lines_and_columns() {
    let text = format!("a\r\nb\rc\u{2028}😀d\n{}e", "é".repeat(1000));
    let source = Source::new("", &text);
    for (letter, line, column) in [('a', 1, 1), ('b', 2, 1), ('c', 3, 1), ('d', 4, 3), ('e', 5, 1001)] {
        assert_eq!(source.line_column(text.find(letter).unwrap() as u32), LineColumn { line, column });
    }
}

#[test]
fn an_error_shows_its_line() {
    let shown = |text: &str| parse(text).err().unwrap().to_string();
    assert_eq!(
        shown("let total;\nlet é, total;\nnext"),
        "case.js:2:8: SyntaxError: Identifier 'total' has already been declared\nlet é, total;\n       ^^^^^"
    );
    assert_eq!(shown("'\x1b' )"), "case.js:1:5: SyntaxError: Unexpected token ')'\n'\\u{1b}' )\n         ^");
    let (long, near) = (";".repeat(5000), ";".repeat(79));
    assert_eq!(
        shown(&format!("{long}){long}")),
        format!("case.js:1:5001: SyntaxError: Unexpected token ')'\n...;{near}){near}...\n{}^", " ".repeat(83))
    );
}
