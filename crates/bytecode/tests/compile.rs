//! Large and deep input, positions, built-in code, and what the verifier refuses.

use surmise_bytecode::*;

fn options() -> Options<'static> {
    Options::with_stack_budget(512 << 10)
}

/// Compiles `function (a, b) { body }`.
fn compile(body: &str) -> Result<Function, SyntaxError> {
    let script = compile_script(&Source::new("test.js", &format!("(function (a, b) {{ {body} }})")), &options())?;
    script.function.children[0].compile(options().stack_limit)
}

fn numbered(count: usize, piece: impl Fn(usize) -> String) -> String {
    (0..count).map(piece).collect()
}

fn find(function: &Function, name: &str) -> Pc {
    Pc(function.code.iter().position(|instr| instr.name() == name).unwrap() as u32)
}

#[test]
fn long_flat_input_needs_neither_stack_nor_registers() {
    let count = 100_000;
    let bodies = [
        format!("return a{}", " + b".repeat(5 * count)),
        format!("return a{}", " || b".repeat(count)),
        format!("return a{}", " == null".repeat(count)),
        format!("return a{}", ".b()".repeat(count)),
        format!("return [{}]", "a,".repeat(count)),
        format!("return b({})", "a,".repeat(count)),
        format!("return {{{}}}", numbered(count, |i| format!("k{i}: a,"))),
        format!("{} return v0 + v{}", numbered(count, |i| format!("let v{i} = a;")), count - 1),
        format!("{} return", numbered(count, |i| format!("if (a === {i}) b(); else "))),
        "try { a() } catch { b() }".repeat(count),
    ];
    for body in bodies {
        let function = compile(&body).unwrap();
        assert!(function.code.len() >= count && function.register_count < 2100, "{}", &body[..40]);
    }
}

#[test]
fn deep_nesting_is_an_error() {
    for (open, close) in [("(a + ", ")"), ("[", "]"), ("{", "}"), ("a(", ")"), ("!", "")] {
        let error = compile(&format!("{}a{}", open.repeat(100_000), close.repeat(100_000))).unwrap_err();
        assert_eq!(error.kind, ErrorKind::StackOverflow);
    }
}

#[test]
fn too_many_parameters_are_an_error() {
    let outer = compile(&format!("return function ({}) {{}}", numbered(70_000, |i| format!("p{i},")))).unwrap();
    assert_eq!(outer.children[0].compile(options().stack_limit).unwrap_err().message, "Function is too large");
}

#[test]
fn a_bigint_literal_has_a_limit() {
    let digits = "f".repeat(Constant::MAX_BIGINT_BITS as usize / 4);
    assert!(compile(&format!("return 0x00{digits}n")).is_ok());
    assert_eq!(compile(&format!("return 0x1{digits}n")).unwrap_err().message, "BigInt literal is too large");
}

#[test]
fn a_call_knows_its_callee_and_its_place() {
    let function = compile("a.user\n  .save(1); for (b of a.items);").unwrap();
    let call = find(&function, "CallMethod");
    assert_eq!(function.culprit(call).unwrap(), "a.user.save");
    assert_eq!(function.position(call) as usize, "(function (a, b) { a.user\n  .".len());
    assert_eq!(function.culprit(find(&function, "Runtime")).unwrap(), "a.items");
}

#[test]
fn a_function_is_reported_by_the_property_it_was_given_to() {
    let outer = compile("a.prototype.add = function () {}; a.b = function own() {}; b(() => {})").unwrap();
    let names: Vec<_> = outer.children.iter().map(|child| (child.name.to_string(), child.display_name())).collect();
    assert_eq!(names, [("", "a.prototype.add"), ("own", "own"), ("", "")].map(|(a, b)| (a.to_owned(), b.to_owned())));
}

#[test]
fn only_built_in_code_has_intrinsics() {
    let source = Source::new("builtin.js", "if ($isObject(x)) $define($ToObject(x), 0, $call(f, x, 1))");
    let builtin = compile_builtin(&source, &options()).unwrap().function;
    let order = ["JumpObject", "Runtime", "CallMethod", "DefineKeyed"].map(|name| find(&builtin, name));
    assert!(order.is_sorted());
    let script = compile_script(&source, &options()).unwrap().function;
    assert_eq!(script.code.iter().filter(|instr| instr.name() == "Call").count(), 4);
    let unknown = compile_builtin(&Source::new("builtin.js", "$Unheard()"), &options());
    assert_eq!(unknown.unwrap_err().message, "Unknown intrinsic $Unheard");
}

#[test]
fn the_verifier_names_the_broken_rule() {
    let good = compile("while (a) { let kept = b(); a = b(kept) }").unwrap();
    assert_eq!(verify(&good), Ok(()));
    let (first, last) = (Pc(0), Pc(good.code.len() as u32 - 1));
    let back_edge = find(&good, "Loop");
    let highest = Reg(good.register_count - 1);
    let cases = [
        (last, Instr::Nop {}, "code does not run off its end"),
        (last, Instr::Return { src: Reg(999) }, "registers are in the frame"),
        (last, Instr::Return { src: highest }, "registers are written before they are read"),
        (first, Instr::LoadInt { dst: Dst(Reg::THIS), value: 0 }, "written registers are parameters or locals"),
        (first, Instr::LoadConst { dst: Dst(highest), value: Const(9) }, "constants exist and have the right type"),
        (first, Instr::Jump { to: Jump(99) }, "jumps stay in the code"),
        (first, Instr::Suspend { coroutine: Reg::THIS, result: Reg::THIS }, "Resume comes right after Suspend"),
        (first, Instr::NewArguments { dst: Dst(highest) }, "arguments are read only while they are kept"),
        (back_edge, Instr::Jump { to: Jump(-1) }, "only Loop jumps backwards"),
    ];
    for (pc, instr, rule) in cases {
        let mut bad = good.clone();
        bad.code[pc.index()] = instr;
        assert_eq!(verify(&bad).unwrap_err().rule, rule);
    }
}
