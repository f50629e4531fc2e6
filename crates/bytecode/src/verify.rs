//! Checks the rules that the interpreter and the optimizer take on trust.

use std::fmt;

use crate::{Args, Constant, Function, Instr, Liveness, Operand, Pc, Reg, SlotKind};

/// A rule of the instruction set that a function breaks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct VerifyError {
    /// The instruction at fault.
    pub pc: Pc,
    /// The rule that is broken there.
    pub rule: &'static str,
}

impl fmt::Display for VerifyError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "instruction {} breaks the rule that {}", self.pc.0, self.rule)
    }
}

impl std::error::Error for VerifyError {}

type Checked = Result<(), VerifyError>;

fn require(holds: bool, pc: Pc, rule: &'static str) -> Checked {
    if holds { Ok(()) } else { Err(VerifyError { pc, rule }) }
}

/// Checks the rules of the instruction set, on which the interpreter relies without looking.
pub fn verify(function: &Function) -> Checked {
    let last = Pc(function.code.len().saturating_sub(1) as u32);
    require(function.code.last().is_some_and(|instr| !instr.falls_through()), last, "code does not run off its end")?;
    let fixed = usize::from(function.parameter_count) + Reg::FIRST_PARAMETER.index();
    require(fixed <= function.register_count.into(), Pc(0), "the frame holds the parameters")?;
    check_operands(function)?;
    check_handlers(function)?;
    check_context(function)?;
    check_loops(function)?;
    check_registers(function, fixed)
}

fn instructions(function: &Function) -> impl Iterator<Item = (Pc, &Instr)> {
    (0..).map(Pc).zip(&function.code)
}

fn check_operands(function: &Function) -> Checked {
    let registers = usize::from(function.register_count);
    let mut claimed = vec![false; function.feedback_bytes as usize];
    for (pc, instr) in instructions(function) {
        let mut result = Ok(());
        instr.operands(|name, operand| {
            let (holds, rule) = match operand {
                Operand::Read(reg) => (reg.index() < registers, "registers are in the frame"),
                Operand::Write(reg) | Operand::ReadWrite(reg) => {
                    let lowest =
                        if matches!(instr, Instr::CoerceThis { .. }) { Reg::THIS } else { Reg::FIRST_PARAMETER };
                    (reg >= lowest && reg.index() < registers, "written registers are parameters or locals")
                }
                Operand::ReadRange(regs) => {
                    (regs.first.index() + usize::from(regs.count) <= registers, "registers are in the frame")
                }
                Operand::Arguments(regs) => (
                    regs.first.0 >= Args::RESERVED + Reg::FIRST_PARAMETER.0
                        && regs.first.index() + usize::from(regs.count) <= registers,
                    "arguments are in the frame, above the room for a header",
                ),
                Operand::Jump(jump) => (jump.from(pc).index() < function.code.len(), "jumps stay in the code"),
                Operand::Switch(table) => (
                    function.switches.get(table.index()).is_some_and(|table| {
                        table.targets.iter().all(|jump| jump.from(pc).index() < function.code.len())
                    }),
                    "switch tables exist and stay in the code",
                ),
                Operand::Const(index) => (
                    function.constants.get(index.index()).is_some_and(|constant| suits(instr, name, constant)),
                    "constants exist and have the right type",
                ),
                Operand::Child(index) => (index.index() < function.children.len(), "children exist"),
                Operand::Slot(kind, offset) => {
                    let bytes = claimed.get_mut(offset as usize..offset as usize + kind.bytes() as usize);
                    let free = bytes.is_some_and(|bytes| bytes.iter_mut().all(|byte| !std::mem::replace(byte, true)));
                    (free && (kind == SlotKind::Types || offset % 8 == 0), "slots are aligned, apart and in the vector")
                }
                Operand::Int(_)
                | Operand::Flag(_)
                | Operand::Comparison(_)
                | Operand::TypeName(_)
                | Operand::Immediate(_)
                | Operand::Variable(_)
                | Operand::Runtime(_) => return,
            };
            result = result.and(require(holds, pc, rule));
        });
        result?;
    }
    Ok(())
}

fn suits(instr: &Instr, operand: &str, constant: &Constant) -> bool {
    let is_property_name = operand == "name"
        && matches!(
            instr,
            Instr::GetProperty { .. }
                | Instr::GetSuper { .. }
                | Instr::SetProperty { .. }
                | Instr::DefineProperty { .. }
        );
    let is_value = matches!(operand, "value" | "b");
    match constant {
        Constant::Keys(keys) => {
            matches!(instr, Instr::NewObject { values, .. } if usize::from(values.count) == keys.len())
                && keys.len() <= Constant::MAX_KEYS
                && keys.iter().enumerate().all(|(index, key)| !key.is_array_index() && !keys[..index].contains(key))
        }
        Constant::List(_) => operand == "values",
        Constant::String(text) => !(matches!(operand, "keys" | "values") || is_property_name && text.is_array_index()),
        Constant::Symbol(_) => is_value || is_property_name,
        Constant::Number(_) | Constant::BigInt { .. } | Constant::Immediate(_) => is_value,
    }
}

fn check_handlers(function: &Function) -> Checked {
    let mut covered = Pc(0);
    for handler in &function.handlers {
        let ordered = covered <= handler.start && handler.start < handler.end && handler.end <= handler.target;
        require(ordered, handler.start, "handlers are in order, apart, and lead forwards")?;
        let target = function.code.get(handler.target.index());
        require(matches!(target, Some(Instr::Catch { .. })), handler.start, "a handler begins with Catch")?;
        covered = handler.end;
    }
    Ok(())
}

/// The rules about what may come before an instruction.
fn check_context(function: &Function) -> Checked {
    let mut previous: Option<&Instr> = None;
    let mut has_suspended = false;
    for (pc, instr) in instructions(function) {
        let follows_suspend = matches!(previous, Some(Instr::Suspend { .. }));
        require(follows_suspend == matches!(instr, Instr::Resume { .. }), pc, "Resume comes right after Suspend")?;
        has_suspended |= follows_suspend;
        if matches!(instr, Instr::Catch { .. }) {
            require(previous.is_some_and(|instr| !instr.falls_through()), pc, "only a throw leads to Catch")?;
        }
        if matches!(
            instr,
            Instr::NewArguments { .. }
                | Instr::NewRest { .. }
                | Instr::ArgumentCount { .. }
                | Instr::ArgumentAt { .. }
                | Instr::ApplyArguments { .. }
        ) {
            require(function.keeps_arguments && !has_suspended, pc, "arguments are read only while they are kept")?;
        }
        let mut result = Ok(());
        function.jump_targets(pc, |target| {
            let backwards = matches!(instr, Instr::Loop { .. });
            let is_entry = matches!(function.code[target.index()], Instr::Catch { .. } | Instr::Resume { .. });
            result = result.and(require(backwards == (target <= pc), pc, "only Loop jumps backwards")).and(require(
                !is_entry,
                pc,
                "no jump leads to Catch or Resume",
            ));
        });
        result?;
        previous = Some(instr);
    }
    Ok(())
}

fn check_loops(function: &Function) -> Checked {
    let mut ends = vec![None; function.code.len()];
    for (pc, instr) in instructions(function) {
        if let Instr::Loop { to, .. } = instr {
            require(ends[to.from(pc).index()].replace(pc).is_none(), pc, "no two loops share a header")?;
        }
    }
    // For each instruction, the header of the innermost loop that it is in and does not begin.
    let mut headers = Vec::with_capacity(ends.len());
    let mut open: Vec<(Pc, Pc)> = Vec::new();
    for (pc, _) in instructions(function) {
        headers.push(open.last().map_or(Pc(0), |&(header, _)| header));
        if let Some(end) = ends[pc.index()] {
            require(open.last().is_none_or(|&(_, outer_end)| end < outer_end), pc, "loops nest")?;
            open.push((pc, end));
        }
        open.pop_if(|&mut (_, end)| end == pc);
    }
    for (pc, _) in instructions(function) {
        let mut holds = true;
        let mut visit = |target: Pc| holds &= headers[target.index()] <= pc;
        function.jump_targets(pc, &mut visit);
        function.handler(pc).into_iter().for_each(visit);
        require(holds, pc, "a loop is entered through its header")?;
    }
    Ok(())
}

fn check_registers(function: &Function, fixed: usize) -> Checked {
    let liveness = Liveness::of(function);
    let defined = liveness.before(Pc(0)).iter().all(|reg| reg.index() < fixed);
    require(defined, Pc(0), "registers are written before they are read")?;
    for (pc, instr) in instructions(function) {
        let (Instr::Call { dst, args, .. } | Instr::CallMethod { dst, args, .. } | Instr::Construct { dst, args, .. }) =
            *instr
        else {
            continue;
        };
        let survives = |reg: Reg| reg.0 < args.0.first.0 - Args::RESERVED;
        let holds = liveness.before(pc.next()).iter().all(|reg| reg == dst.0 || survives(reg))
            && function.handler(pc).is_none_or(|handler| liveness.before(handler).iter().all(survives));
        require(holds, pc, "nothing reads a register that a call has destroyed")?;
    }
    Ok(())
}
