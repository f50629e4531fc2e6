//! The ways to compile an expression: into a register, as an operand, or for its effects alone.

use surmise_parser::ast::{AssignOp, ExprId, ExprKind, TemplatePart, UnaryOp};
use surmise_parser::{BindingId, List, Name, Span};

use super::assembler::{ALLOC, TYPES};
use super::closure::Naming;
use super::compiler::{Arg, Compiler};
use super::literal::Literal;
use super::variable::Write;
use crate::{Dst, Immediate, Instr, Reg, RuntimeOp};

impl Compiler<'_> {
    /// Leaves the value in `dst`. Unless `writes_last` says otherwise, `dst` may hold other things on the way.
    pub(super) fn value(&mut self, expr: ExprId, dst: Reg) {
        if self.must_stop() {
            return;
        }
        match self.literal(expr) {
            Some(literal) => self.load_literal(dst, literal),
            None => self.with_temps(|c| c.compute(expr, dst)),
        }
    }

    fn compute(&mut self, expr: ExprId, dst: Reg) {
        let ast = self.ast;
        let span = ast[expr].span;
        self.at(span.start);
        match ast[expr].kind {
            ExprKind::Null | ExprKind::Boolean(_) | ExprKind::Number(_) | ExprKind::String(_) => {
                unreachable!("literals are folded")
            }
            ExprKind::Spread(_) => unreachable!("the list around a spread handles it"),
            ExprKind::Hole => self.load_immediate(dst, Immediate::Hole),
            ExprKind::BigInt { digits, radix } => self.load_bigint(dst, digits, radix),
            ExprKind::RegExp { pattern, flags } => {
                let (pattern, flags) = (self.name_constant(pattern), self.name_constant(flags));
                self.emit(Instr::NewRegExp { dst: Dst(dst), pattern, flags, slot: ALLOC });
            }
            ExprKind::Template(parts) => self.template(parts, dst),
            ExprKind::Identifier(reference) => {
                let holder = self.find_holder(reference, None);
                self.load_name(reference, holder, false, dst);
            }
            ExprKind::This(reference) | ExprKind::NewTarget(reference) => match ast[reference].binding {
                Some(binding) => self.load_binding(binding, ast[reference].needs_tdz_check, dst),
                None => {
                    let this = self.hidden_operand(reference);
                    self.copy(dst, this);
                }
            },
            ExprKind::ImportMeta => {
                let module = self.temp();
                self.load_module(module);
                self.runtime(RuntimeOp::ImportMeta, dst, &[Arg::Reg(module)]);
            }
            ExprKind::ImportCall { specifier, options } => {
                let options = options.map_or(Arg::Immediate(Immediate::Undefined), Arg::Expr);
                self.runtime(RuntimeOp::DynamicImport, dst, &[Arg::Expr(specifier), options]);
            }
            ExprKind::Array(elements) => self.array(&ast[elements], dst),
            ExprKind::Object(properties) => self.object(&ast[properties], dst),
            ExprKind::Function(_) | ExprKind::Class(_) => self.named_value(expr, Naming::Name(Name::EMPTY), dst),
            ExprKind::Member { .. }
            | ExprKind::Index { .. }
            | ExprKind::PrivateMember { .. }
            | ExprKind::Call { .. }
            | ExprKind::TaggedTemplate { .. } => self.chain(expr, dst),
            ExprKind::OptionalChain(chain) => self.optionally(|c| c.value(chain, dst), |c| c.load_undefined(dst)),
            ExprKind::PrivateIn { name, object } => self.private_in(name, object, dst),
            ExprKind::SuperMember { .. } => {
                let place = self.place(expr, Span::default());
                self.load_place(place, dst);
            }
            ExprKind::SuperCall { arguments, references } => self.super_call(arguments, references, span, dst),
            ExprKind::New { callee, arguments } => {
                let constructor = self.operand_before(callee, span);
                self.construct(constructor, constructor, arguments, span.start, dst);
                self.asm.blame(ast[callee].span);
            }
            ExprKind::Unary { op, operand } => self.unary(op, operand, dst),
            ExprKind::Update { op, prefix, target } => self.update(op, prefix, target, Some(dst)),
            ExprKind::Binary { .. } => self.binary(expr, dst),
            ExprKind::Logical { op, .. } => self.logical(op, expr, dst),
            ExprKind::Conditional { .. } => self.conditional(expr, |c, branch| c.value(branch, dst)),
            ExprKind::Assign { op, target, value } => self.assign(op, target, value, Some(dst)),
            ExprKind::Destructure { target, value } => {
                self.value(value, dst);
                self.bind_pattern(ast[target].target, Write::Assign, dst, ast[value].span);
            }
            ExprKind::Sequence(items) => {
                let last = self.all_but_last(items);
                self.value(last, dst);
            }
            ExprKind::Yield { argument: Some(iterable), delegate: true } => self.yield_from(iterable, dst),
            ExprKind::Yield { argument, .. } => self.yield_value(argument, dst),
            ExprKind::Await(argument) => {
                let value = self.operand(argument);
                self.at(span.start);
                self.await_value(value, dst);
            }
        }
    }

    /// Whether `value` writes its destination once, after all else that the expression does.
    pub(super) fn writes_last(&self, expr: ExprId, variable: BindingId, depth: u8) -> bool {
        let ast = self.ast;
        let inner = |expr| depth > 0 && self.writes_last(expr, variable, depth - 1);
        match ast[expr].kind {
            ExprKind::Conditional { consequent, alternate, .. } => inner(consequent) && inner(alternate),
            ExprKind::Logical { left, right, .. } => {
                matches!(ast[left].kind, ExprKind::Identifier(id) if ast[id].binding == Some(variable) && !ast[id].dynamic)
                    && inner(right)
            }
            ExprKind::OptionalChain(chain) => inner(chain),
            ExprKind::Array(elements) => self.array_prefix(&ast[elements]) == elements.len(),
            ExprKind::Null
            | ExprKind::Boolean(_)
            | ExprKind::Number(_)
            | ExprKind::String(_)
            | ExprKind::BigInt { .. }
            | ExprKind::RegExp { .. }
            | ExprKind::Identifier(_)
            | ExprKind::This(_)
            | ExprKind::NewTarget(_)
            | ExprKind::Function(_)
            | ExprKind::Member { .. }
            | ExprKind::Index { .. }
            | ExprKind::Call { .. }
            | ExprKind::New { .. }
            | ExprKind::Unary { .. }
            | ExprKind::Binary { .. } => true,
            ExprKind::Template(_)
            | ExprKind::TaggedTemplate { .. }
            | ExprKind::ImportMeta
            | ExprKind::Hole
            | ExprKind::Spread(_)
            | ExprKind::Object(_)
            | ExprKind::Class(_)
            | ExprKind::PrivateMember { .. }
            | ExprKind::PrivateIn { .. }
            | ExprKind::SuperMember { .. }
            | ExprKind::SuperCall { .. }
            | ExprKind::ImportCall { .. }
            | ExprKind::Update { .. }
            | ExprKind::Assign { .. }
            | ExprKind::Destructure { .. }
            | ExprKind::Sequence(_)
            | ExprKind::Yield { .. }
            | ExprKind::Await(_) => false,
        }
    }

    /// A register with the value, which must be used before any more of the program runs.
    pub(super) fn operand(&mut self, expr: ExprId) -> Reg {
        self.operand_before(expr, Span::default())
    }

    /// A register with the value, which it keeps while the code in `span` runs.
    pub(super) fn operand_before(&mut self, expr: ExprId, span: Span) -> Reg {
        self.in_variable(expr, span).unwrap_or_else(|| {
            let reg = self.temp();
            self.value(expr, reg);
            reg
        })
    }

    /// Evaluates the expression only if that leaves its value in a variable which the code in `span` does not change.
    pub(super) fn in_variable(&mut self, expr: ExprId, span: Span) -> Option<Reg> {
        let (binding, reg) = match self.ast[expr].kind {
            ExprKind::Identifier(reference) | ExprKind::This(reference) => self.register_variable(reference),
            ExprKind::Assign { target, .. } | ExprKind::Update { prefix: true, target, .. } => {
                let ExprKind::Identifier(reference) = self.ast[target].kind else { return None };
                self.writable_register(reference, Write::Assign)
            }
            _ => None,
        }?;
        if self.unit.uses.is_written(binding, span) {
            return None;
        }
        match self.ast[expr].kind {
            ExprKind::Identifier(_) | ExprKind::This(_) => self.value(expr, reg),
            _ => self.effect(expr),
        }
        Some(reg)
    }

    pub(super) fn effect(&mut self, expr: ExprId) {
        if self.must_stop() || self.literal(expr).is_some() {
            return;
        }
        let ast = self.ast;
        self.with_temps(|c| match ast[expr].kind {
            ExprKind::Assign { op, target, value } => c.assign(op, target, value, None),
            ExprKind::Update { op, prefix, target } => c.update(op, prefix, target, None),
            ExprKind::Logical { op, .. } => c.logical_effect(op, expr),
            ExprKind::Conditional { .. } => c.conditional(expr, Self::effect),
            ExprKind::Sequence(items) => ast[items].iter().for_each(|&item| c.effect(item)),
            ExprKind::Unary { op: UnaryOp::Void | UnaryOp::Not, operand } => c.effect(operand),
            ExprKind::OptionalChain(chain) => c.optionally(|c| c.effect(chain), |_| {}),
            ExprKind::Destructure { target, value } => {
                let source = c.operand_before(value, ast[expr].span);
                c.bind_pattern(ast[target].target, Write::Assign, source, ast[value].span);
            }
            _ => _ = c.operand(expr),
        });
    }

    /// Runs the start of a comma expression, and gives its last part.
    pub(super) fn all_but_last(&mut self, items: List<ExprId>) -> ExprId {
        let (&last, rest) = self.ast[items].split_last().expect("a sequence has parts");
        rest.iter().for_each(|&item| self.effect(item));
        last
    }

    fn template(&mut self, parts: List<TemplatePart>, dst: Reg) {
        let ast = self.ast;
        let piece = self.temp();
        let mut started = false;
        let mut append = |c: &mut Self, make: &dyn Fn(&mut Self, Reg)| {
            make(c, if started { piece } else { dst });
            if std::mem::replace(&mut started, true) {
                c.emit(Instr::Add { dst: Dst(dst), a: dst, b: piece, slot: TYPES });
            }
        };
        for part in &ast[parts] {
            if let Some(text) = part.cooked.filter(|&text| text != Name::EMPTY || parts.len() == 1) {
                append(self, &|c, dst| c.load_literal(dst, Literal::String(text)));
            }
            if let Some(substitution) = part.substitution {
                append(self, &|c, dst| {
                    let src = c.with_temps(|c| c.operand(substitution));
                    c.emit(Instr::ToString { dst: Dst(dst), src, slot: TYPES });
                });
            }
        }
    }

    /// The name that an anonymous function takes from being assigned to `target`.
    pub(super) fn naming_for(&self, op: AssignOp, target: ExprId) -> Naming {
        match (op, self.ast[target].kind) {
            (AssignOp::Assign | AssignOp::Logical(_), ExprKind::Identifier(id)) if !self.ast[target].parenthesized => {
                Naming::Name(self.ast[id].name)
            }
            _ => Naming::Name(Name::EMPTY),
        }
    }
}
