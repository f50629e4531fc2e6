//! Generated programs: their bytecode survives round trips, and the verifier agrees with a plain model.

use proptest::prelude::*;
use proptest::sample::Index;
use surmise_bytecode::*;
use surmise_generator::{Program, programs};

/// Each function of the program, with its listing.
fn functions(program: &Program) -> Vec<(Function, String)> {
    let options = Options::with_stack_budget(1 << 20);
    let script = compile_script(&Source::new("test.js", &program.to_string()), &options).unwrap();
    let (mut pending, mut found) = (script.function.children.to_vec(), Vec::new());
    while let Some(template) = pending.pop() {
        let [function, again] = [(); 2].map(|()| template.compile(options.stack_limit).unwrap());
        assert_eq!(function.code, again.code, "a function is compiled the same way each time");
        pending.extend(function.children.iter().cloned());
        found.push((again, disassemble(&template, &function)));
    }
    found
}

/// The registers that an instruction reads, and those that it writes.
fn registers(instr: &Instr) -> [Vec<Reg>; 2] {
    let [mut read, mut written] = [Vec::new(), Vec::new()];
    instr.operands(|_, operand| {
        if let Operand::Read(reg) | Operand::ReadWrite(reg) = operand {
            read.push(reg);
        }
        if let Operand::Write(reg) | Operand::ReadWrite(reg) = operand {
            written.push(reg);
        }
        if let Operand::ReadRange(regs) | Operand::Arguments(regs) = operand {
            read.extend(regs.iter());
        }
    });
    [read, written]
}

/// Follows one path, and checks that it stays in the code and the frame, and reads only what is written and live.
fn walk(function: &Function, turns: &[Index]) {
    let liveness = Liveness::of(function);
    let mut is_written = vec![false; function.register_count.into()];
    is_written[..Reg::FIRST_PARAMETER.index() + usize::from(function.parameter_count)].fill(true);
    let mut pc = Pc(0);
    for turn in turns {
        let instr = &function.code[pc.index()];
        let [read, written] = registers(instr);
        assert!(read.iter().all(|&reg| liveness.before(pc).contains(reg)), "{pc:?} reads a dead register");
        assert!(liveness.before(pc).iter().all(|reg| is_written[reg.index()]), "{pc:?} has a live register unset");
        written.iter().for_each(|reg| is_written[reg.index()] = true);
        let mut next: Vec<Pc> = instr.falls_through().then(|| pc.next()).into_iter().collect();
        function.jump_targets(pc, |target| next.push(target));
        if next.is_empty() {
            return;
        }
        pc = *turn.get(&next);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn compiled_code_is_verified(program in programs(), turns in prop::collection::vec(any::<Index>(), 200)) {
        for (function, _) in functions(&program) {
            prop_assert_eq!(verify(&function), Ok(()));
            walk(&function, &turns);
        }
    }

    #[test]
    fn a_listing_gives_back_the_instructions_and_their_jumps(program in programs()) {
        for (function, listing) in functions(&program) {
            for ((instr, pc), line) in function.code.iter().zip((0..).map(Pc)).zip(listing.lines().skip(1)) {
                let words: Vec<&str> = line.split([' ', ',']).filter(|word| !word.is_empty()).collect();
                prop_assert_eq!((words[0].parse(), words[1]), (Ok(pc.0), instr.name()));
                let mut targets = Vec::new();
                function.jump_targets(pc, |target| targets.push(target.0));
                let listed = words.iter().skip_while(|&&word| word != "->");
                let listed: Vec<u32> = listed.filter_map(|word| word.trim_matches(['{', '}']).parse().ok()).collect();
                prop_assert_eq!(listed, targets, "{}", line);
            }
        }
    }

    #[test]
    fn a_compacted_instruction_gives_back_its_registers(program in programs()) {
        for instr in functions(&program).iter().flat_map(|(function, _)| &function.code) {
            // A call's arguments stay where they are: calls are never run from a copy.
            let mut has_window = false;
            instr.operands(|_, operand| has_window |= matches!(operand, Operand::Arguments(_)));
            if !has_window {
                let (compact, originals) = instr.compacted();
                let restore = |regs: Vec<Reg>| regs.iter().map(|reg| originals[reg.index()]).collect::<Vec<_>>();
                prop_assert_eq!((compact.name(), registers(&compact).map(restore)), (instr.name(), registers(instr)));
            }
        }
    }

    #[test]
    fn damaged_code_is_refused_or_safe_to_follow(
        program in programs(),
        swaps in prop::collection::vec(any::<[Index; 2]>(), 20),
        turns in prop::collection::vec(any::<Index>(), 200),
    ) {
        for (function, _) in functions(&program) {
            for swap in &swaps {
                let ([first, second], mut damaged) = (swap.map(|index| index.index(function.code.len())), function.clone());
                damaged.code.swap(first, second);
                if verify(&damaged).is_ok() {
                    walk(&damaged, &turns);
                }
            }
        }
    }
}
