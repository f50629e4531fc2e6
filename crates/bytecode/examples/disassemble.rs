//! Compiles a script and the function in it, checks the code, and prints it.

use surmise_bytecode::{Instr, Liveness, Options, Pc, Reg, Source, SyntaxError, compile_script, disassemble, verify};

fn main() -> Result<(), SyntaxError> {
    let options = Options::default();
    let script = compile_script(&Source::new("add.js", "function add(a, b, unused) { return a + b }"), &options)?;
    println!("{}", disassemble(&script.template, &script.function));

    // A function stays a template until somebody asks for its code.
    let template = &script.function.children[0];
    let add = template.compile(options.stack_limit)?;
    println!("{}", disassemble(template, &add));

    assert!(verify(&add).is_ok());
    assert!(matches!(add.code[..], [Instr::Add { .. }, Instr::Return { .. }, ..]));
    assert!(Liveness::of(&add).before(Pc(0)).iter().filter(|&reg| reg >= Reg::FIRST_PARAMETER).eq([Reg(2), Reg(3)]));
    Ok(())
}
