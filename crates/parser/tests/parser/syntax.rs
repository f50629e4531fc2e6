//! What is accepted, and the message for what is not.

use std::cell::RefCell;

use surmise_parser::{
    DynamicFunction, ExportSource, ImportName, Options, ProgramKind, Source, Text, parse_dynamic_function,
    parse_function, parse_script,
};

use crate::{check_cases, each_tree, parse};

fn message(source: &str) -> String {
    parse(source)
        .map(|program| each_tree(&program.ast, &mut |_| ()))
        .err()
        .map(|error| error.message)
        .unwrap_or_default()
}

#[test]
fn valid_programs_parse_and_so_does_each_function_again() {
    check_cases(include_str!("cases/valid.txt"), message);
}

#[test]
fn early_errors() {
    check_cases(include_str!("cases/errors.txt"), message);
}

#[test]
fn a_program_cut_short_fails_at_a_place_inside_it() {
    for line in include_str!("cases/valid.txt").lines() {
        for error in line.char_indices().filter_map(|(cut, _)| parse(&line[..cut]).err()) {
            assert!(error.span.start <= error.span.end && error.span.end as usize <= error.source.bytes().len());
            assert!(error.to_string().ends_with('^'), "{error}");
        }
    }
}

#[test]
fn the_parts_of_a_dynamic_function_must_each_stand_alone() {
    let build = |parameters: &str, body: &str| {
        let parameters = &[Text::Latin1(b"a"), Text::Latin1(parameters.as_bytes())];
        let parts =
            DynamicFunction { is_async: true, is_generator: true, parameters, body: Text::Latin1(body.as_bytes()) };
        let program = parse_dynamic_function("made", &parts, &Options::default()).ok()?;
        String::from_utf8(program.ast.source().bytes().to_vec()).ok()
    };
    assert_eq!(build("b //", "yield b //").unwrap(), "async function* anonymous(a,b //\n) {\nyield b //\n}");
    assert_eq!(build("/*", "*/) {"), None);
    assert_eq!(build("b) { (function (", "})"), None);
    assert_eq!(build("b", "}; function other() {"), None);
}

#[test]
fn regular_expressions_are_validated_once() {
    let seen = RefCell::new(Vec::new());
    let validate = |pattern: Text, flags: Text| {
        seen.borrow_mut().push(format!("{pattern} {flags}"));
        if flags == Text::Latin1(b"x") { Err("bad flags".to_string()) } else { Ok(()) }
    };
    let options = Options { validate_regexp: Some(&validate), ..Options::default() };
    let ast = parse_script(&Source::new("", r"() => /[/]\/é/gu"), &options).unwrap().ast;
    parse_function(&ast.functions().find_map(|id| ast.lazy_function(id)).unwrap(), &options).unwrap();
    assert_eq!(*seen.borrow(), [r"[/]\/é gu"]);
    assert_eq!(parse_script(&Source::new("", "() => /a/x"), &options).err().unwrap().message, "bad flags");
}

#[test]
fn a_module_lists_its_imports_and_exports() {
    let text =
        "module: export { a as 'x y', b }; import a from 'm' with { type: 'json' }; let b; export * from 'n'; await b";
    let program = parse(text).unwrap();
    let (ast, ProgramKind::Module(module)) = (&program.ast, &program.kind) else { panic!("not a module") };
    let text = |name| ast.text(name).to_string();
    assert_eq!(module.requests.iter().map(|request| text(request.specifier)).collect::<Vec<_>>(), ["m", "n"]);
    assert_eq!(text(module.requests[0].attributes[0].1), "json");
    assert_eq!(text(module.exports[0].name), "x y");
    assert!(matches!(module.exports[0].source,
        ExportSource::Indirect { request, name: ImportName::Named(name) } if request.0 == 0 && text(name) == "default"));
    assert!(matches!(module.exports[1].source, ExportSource::Local(b) if ast[b].slot.is_some() && ast[b].needs_tdz));
    assert_eq!(module.star_exports[0].0, 1);
    assert!(module.has_top_level_await);
}
