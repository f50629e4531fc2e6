//! Bytecode as text.

use std::fmt::{self, Write};

use crate::{Constant, Function, Operand, Pc, Template};

/// A heading, then one line for each instruction and each handler. Feedback slots are numbered in order: `[n]`.
pub fn disassemble(template: &Template, function: &Function) -> String {
    let name = Some(template.display_name()).filter(|name| !name.is_empty()).unwrap_or_else(|| "<anonymous>".into());
    let place = template.source.line_column(template.span.start);
    let mut out = format!(
        "{:?} {} at {}:{}:{} (parameters: {}, registers: {})\n",
        template.kind,
        name.escape_debug(),
        template.source.name(),
        place.line,
        place.column,
        function.parameter_count,
        function.register_count,
    );
    let mut slots = 0;
    for (index, instr) in function.code.iter().enumerate() {
        let pc = Pc(index as u32);
        _ = write!(out, "{index:5}  {}", instr.name());
        let mut separator = " ";
        instr.operands(|name, operand| {
            let text = match operand {
                Operand::Read(reg) | Operand::Write(reg) | Operand::ReadWrite(reg) => format!("r{}", reg.0),
                Operand::ReadRange(regs) | Operand::Arguments(regs) => match regs.count {
                    0 => "()".into(),
                    1 => format!("(r{})", regs.first.0),
                    count => format!("(r{}..r{})", regs.first.0, regs.first.0 + count - 1),
                },
                Operand::Jump(jump) => format!("-> {}", jump.from(pc).0),
                Operand::Switch(table) => {
                    let table = &function.switches[table.index()];
                    format!("from {} -> {}", table.first, list(table.targets.iter().map(|jump| jump.from(pc).0)))
                }
                Operand::Const(index) => function.constants[index.index()].to_string(),
                Operand::Child(index) => {
                    format!("<function {}>", function.children[index.index()].name.to_string().escape_debug())
                }
                Operand::Slot(..) => {
                    slots += 1;
                    separator = " ";
                    format!("[{}]", slots - 1)
                }
                Operand::Int(value) if matches!(name, "b" | "value") => value.to_string(),
                Operand::Int(value) => format!("{name} {value}"),
                Operand::Flag(flag) if name == "when" => format!("if {flag}"),
                Operand::Flag(true) => name.into(),
                Operand::Flag(false) => return,
                Operand::Comparison(it) => format!("{it:?}"),
                Operand::TypeName(it) => format!("{it:?}"),
                Operand::Immediate(it) => format!("{it:?}"),
                Operand::Variable(it) => format!("{it:?}"),
                Operand::Runtime(op) => op.name().into(),
            };
            _ = write!(out, "{}{text}", std::mem::replace(&mut separator, ", "));
        });
        out.push('\n');
    }
    for handler in &function.handlers {
        _ = writeln!(out, "       catch {}..{} -> {}", handler.start.0, handler.end.0, handler.target.0);
    }
    out
}

/// In braces, since brackets mean a feedback slot.
fn list(items: impl Iterator<Item = impl ToString>) -> String {
    format!("{{{}}}", items.map(|item| item.to_string()).collect::<Vec<_>>().join(", "))
}

impl fmt::Display for Constant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Constant::Number(number) => write!(f, "{number:?}"),
            Constant::String(text) => write!(f, "{:?}", text.to_string()),
            Constant::BigInt { digits, radix: 10 } => write!(f, "{digits}n"),
            Constant::BigInt { digits, radix } => write!(f, "{digits}n in base {radix}"),
            Constant::Symbol(name) => write!(f, "Symbol.{name}"),
            Constant::Immediate(value) => write!(f, "{value:?}"),
            Constant::Keys(keys) => f.write_str(&list(keys.iter().map(|key| format!("{:?}", key.to_string())))),
            Constant::List(items) => f.write_str(&list(items.iter())),
        }
    }
}
