//! Calls, and the chains of property accesses and calls that they are part of.

use smallvec::SmallVec;
use surmise_parser::ast::{CallKind, ExprId, ExprKind, TemplatePart};
use surmise_parser::{ErrorKind, List, Name, RefId, Span};

use super::assembler::{CALL, KEYED, TYPES};
use super::assignment::{Key, Place};
use super::compiler::{Arg, Compiler};
use crate::{Args, Dst, EvalSite, Instr, Mut, Reg, RuntimeOp, TemplateSite, TextRef};

/// A call with more arguments than this passes them in an array.
const MAX_REGISTER_ARGUMENTS: usize = 1024;

/// What a chain has come to so far.
#[derive(Clone, Copy)]
struct Subject {
    value: Reg,
    /// The `this` for calling the value.
    receiver: Option<Reg>,
}

/// The two temporaries that a chain works in. A call's header overlaps them.
#[derive(Clone, Copy)]
struct Scratch([Reg; 2]);

impl Scratch {
    fn other_than(self, reg: Reg) -> Reg {
        self.0[usize::from(reg == self.0[0])]
    }
}

impl Compiler<'_> {
    /// Emits `found`, in which an optional link that finds nothing leads to `missing`.
    pub(super) fn optionally(&mut self, found: impl FnOnce(&mut Self), missing: impl FnOnce(&mut Self)) {
        let chain = |c: &mut Self, label| {
            let outer = c.short_circuit.replace(label);
            found(c);
            c.short_circuit = outer;
        };
        self.either(chain, missing);
    }

    pub(super) fn stop_if_missing(&mut self, optional: bool, value: Reg) {
        if let Some(label) = self.short_circuit.filter(|_| optional) {
            self.jump_nullish(true, value, label);
        }
    }

    pub(super) fn chain(&mut self, expr: ExprId, dst: Reg) {
        if let Some((arguments, key)) = self.arguments_access(expr) {
            let instr = match key.map(|key| self.operand(key)) {
                Some(key) => Instr::ArgumentAt { dst: Dst(dst), arguments: Mut(arguments), key, slot: TYPES },
                None => Instr::ArgumentCount { dst: Dst(dst), arguments, slot: TYPES },
            };
            self.emit(instr);
        } else if let Some((name, arguments)) = self.intrinsic(expr) {
            self.call_intrinsic(name, &self.ast[arguments], dst);
        } else {
            self.follow(expr, Some(dst));
        }
    }

    /// What a link of a chain is applied to, and whether the link calls it.
    fn subject_of(&self, link: ExprId) -> Option<(ExprId, bool)> {
        match self.ast[link].kind {
            ExprKind::Member { object, .. }
            | ExprKind::Index { object, .. }
            | ExprKind::PrivateMember { object, .. } => Some((object, false)),
            ExprKind::Call { callee, .. } | ExprKind::TaggedTemplate { tag: callee, .. } => Some((callee, true)),
            _ => None,
        }
    }

    /// Evaluates a chain with a loop, since a long one is a deep tree. Without `dst`, the result is to be called.
    fn follow(&mut self, expr: ExprId, dst: Option<Reg>) -> Subject {
        let ast = self.ast;
        let mut links: SmallVec<[ExprId; 8]> = SmallVec::new();
        let (mut base, mut is_called) = (expr, dst.is_none());
        while let Some((subject, calls)) = self.subject_of(base)
            && (is_called || self.arguments_access(base).is_none())
            && self.intrinsic(base).is_none()
        {
            links.push(base);
            (base, is_called) = (subject, calls);
        }
        let scratch = Scratch([self.temp(), self.temp()]);
        let rest = Span::new(ast[base].span.end, ast[expr].span.end);
        let mut subject = self.with_temps(|c| c.chain_base(base, is_called, rest, scratch));
        while let Some(link) = links.pop() {
            let dst = dst.filter(|_| links.is_empty());
            subject = self.with_temps(|c| c.link(link, subject, scratch, dst));
        }
        subject
    }

    fn chain_base(&mut self, base: ExprId, is_called: bool, rest: Span, scratch: Scratch) -> Subject {
        let Scratch([value, receiver]) = scratch;
        match self.ast[base].kind {
            ExprKind::Identifier(reference) if is_called && self.ast[reference].dynamic => {
                let holder = self.find_holder(reference, Some(receiver));
                self.load_name(reference, holder, false, value);
            }
            ExprKind::SuperMember { .. } if is_called => {
                let place = self.place(base, Span::default());
                self.load_place(place, value);
                let Place::Super { this, .. } = place else { unreachable!("the target is a super property") };
                if this < value {
                    return Subject { value, receiver: Some(this) };
                }
                self.copy(receiver, this);
            }
            ExprKind::OptionalChain(chain) if is_called && !self.must_stop() => {
                let found = |c: &mut Self| {
                    let subject = c.follow(chain, None);
                    c.copy(value, subject.value);
                    let this = subject.receiver.unwrap_or_else(|| c.undefined());
                    c.copy(receiver, this);
                };
                self.optionally(found, |c| scratch.0.into_iter().for_each(|reg| c.load_undefined(reg)));
            }
            _ => {
                let value = self.in_variable(base, rest).unwrap_or_else(|| {
                    self.value(base, value);
                    value
                });
                return Subject { value, receiver: None };
            }
        }
        Subject { value, receiver: Some(receiver) }
    }

    fn link(&mut self, link: ExprId, subject: Subject, scratch: Scratch, dst: Option<Reg>) -> Subject {
        let object = subject.value;
        let place = |key, c: &Self| Place::Property { object, key, position: c.link_position(link) };
        let place = match self.ast[link].kind {
            ExprKind::Member { name, optional, .. } => {
                self.stop_if_missing(optional, object);
                place(Key::Name(name), self)
            }
            ExprKind::Index { index, optional, .. } => {
                self.stop_if_missing(optional, object);
                place(self.key(index, Span::default()), self)
            }
            ExprKind::PrivateMember { name, optional, .. } => {
                self.stop_if_missing(optional, object);
                Place::Private { object, name }
            }
            _ => {
                let value = dst.unwrap_or(scratch.0[0]);
                self.call_link(link, subject, scratch.0[0], value);
                return Subject { value, receiver: None };
            }
        };
        let value = dst.unwrap_or(scratch.other_than(object));
        self.load_place(place, value);
        Subject { value, receiver: Some(object) }
    }

    /// Where errors about a link point: at the property's name, or else after the subject.
    pub(super) fn link_position(&self, link: ExprId) -> u32 {
        let ast = self.ast;
        match ast[link].kind {
            ExprKind::Member { name, .. } => {
                let length = match ast.text(name) {
                    TextRef::Latin1(bytes) if bytes.is_ascii() => bytes.len(),
                    text => text.to_string().len(),
                };
                ast[link].span.end.saturating_sub(length as u32)
            }
            ExprKind::Index { object, .. } => ast[object].span.end,
            ExprKind::PrivateMember { name, .. } | ExprKind::Identifier(name) => ast[name].position,
            _ => ast[link].span.end,
        }
    }

    fn call_link(&mut self, link: ExprId, subject: Subject, window: Reg, dst: Reg) {
        let ast = self.ast;
        let Subject { value: callee, receiver } = subject;
        let Some((callee_expr, _)) = self.subject_of(link) else { unreachable!("the link is a call") };
        let instr = match ast[link].kind {
            ExprKind::Call { arguments, kind, .. } => {
                self.stop_if_missing(kind == CallKind::Optional, callee);
                let arguments = &ast[arguments];
                if let (CallKind::MaybeDirectEval, ExprKind::Identifier(eval)) = (kind, ast[callee_expr].kind) {
                    return self.call_eval(eval, subject, arguments, dst);
                }
                match (receiver, self.applied_arguments(callee_expr, arguments)) {
                    (Some(function), Some((this, arguments))) => {
                        let (this, arguments) = (self.operand(this), Mut(arguments));
                        Instr::ApplyArguments {
                            dst: Dst(dst),
                            apply: callee,
                            callee: function,
                            this,
                            arguments,
                            slot: CALL,
                        }
                    }
                    _ => self.prepare_call(subject, window, arguments, dst),
                }
            }
            ExprKind::TaggedTemplate { parts, .. } => {
                let args = self.arguments(window, |c| c.template_arguments(&ast[parts]));
                call_instruction(subject, args, dst)
            }
            _ => unreachable!("the link is a call"),
        };
        self.at(self.link_position(callee_expr));
        self.emit(instr);
        self.asm.blame(ast[callee_expr].span);
    }

    /// Evaluates the arguments, and gives the instruction that makes the call.
    fn prepare_call(&mut self, subject: Subject, window: Reg, arguments: &[ExprId], dst: Reg) -> Instr {
        match self.arguments_in_array(arguments) {
            Some(array) => self.spread_call(subject, array, dst),
            None => call_instruction(subject, self.arguments(window, |c| c.push_values(arguments)), dst),
        }
    }

    fn spread_call(&mut self, subject: Subject, array: Reg, dst: Reg) -> Instr {
        let this = subject.receiver.unwrap_or_else(|| self.undefined());
        Instr::CallSpread { dst: Dst(dst), callee: subject.value, this, array, slot: CALL }
    }

    fn arguments_in_array(&mut self, arguments: &[ExprId]) -> Option<Reg> {
        let is_spread = |&argument: &ExprId| matches!(self.ast[argument].kind, ExprKind::Spread(_));
        (arguments.len() > MAX_REGISTER_ARGUMENTS || arguments.iter().any(is_spread)).then(|| {
            let array = self.temp();
            self.array(arguments, array);
            array
        })
    }

    /// Leaves room for a frame header from `window` up, and then lets `push` take a register for each argument.
    fn arguments(&mut self, window: Reg, push: impl FnOnce(&mut Self)) -> Args {
        self.reserve(usize::from(Args::RESERVED - (self.top - window.0)));
        let first = Reg(self.top);
        push(self);
        Args(self.taken_since(first))
    }

    pub(super) fn push_values(&mut self, values: &[ExprId]) {
        for &value in values {
            let reg = self.temp();
            self.value(value, reg);
        }
    }

    fn template_arguments(&mut self, parts: &[TemplatePart]) {
        let cooked = parts.iter().map(|part| part.cooked.map(|text| self.text(text))).collect();
        let raw = parts.iter().map(|part| self.text(part.raw)).collect();
        let site = Arg::Index(self.tables.template_sites.len());
        self.tables.template_sites.push(TemplateSite { cooked, raw });
        let strings = self.temp();
        self.runtime(RuntimeOp::TemplateObject, strings, &[site]);
        parts.iter().for_each(|part| self.push_values(part.substitution.as_slice()));
    }

    /// Calls with an argument that is evaluated already, or with none.
    pub(super) fn call_method(&mut self, callee: Reg, this: Reg, argument: Option<Reg>, dst: Reg) {
        let push = |c: &mut Self| {
            if let Some(argument) = argument {
                let reg = c.temp();
                c.copy(reg, argument);
            }
        };
        let args = self.with_temps(|c| c.arguments(Reg(c.top), push));
        self.emit(call_instruction(Subject { value: callee, receiver: Some(this) }, args, dst));
    }

    pub(super) fn construct(&mut self, callee: Reg, new_target: Reg, arguments: List<ExprId>, position: u32, dst: Reg) {
        let (arguments, dst) = (&self.ast[arguments], Dst(dst));
        let instr = self.with_temps(|c| match c.arguments_in_array(arguments) {
            Some(array) => Instr::ConstructSpread { dst, callee, new_target, array, slot: CALL },
            None => {
                let args = c.arguments(Reg(c.top), |c| c.push_values(arguments));
                Instr::Construct { dst, callee, new_target, args, slot: CALL }
            }
        });
        self.at(position);
        self.emit(instr);
    }

    fn call_eval(&mut self, eval: RefId, subject: Subject, arguments: &[ExprId], dst: Reg) {
        let reference = &self.ast[eval];
        let site = Arg::Index(self.tables.eval_sites.len());
        let chain = self.ast.scope_chain(reference.scope);
        self.tables.eval_sites.push(EvalSite { chain, strict: self.strict, exports: self.unit.exports.clone() });
        let array = self.temp();
        self.array(arguments, array);
        self.at(reference.position);
        let direct = |c: &mut Self, indirect| {
            let is_eval = c.temp();
            c.runtime(RuntimeOp::IsEval, is_eval, &[Arg::Reg(subject.value)]);
            c.jump_truthy(false, is_eval, indirect);
            let env = c.current_env();
            c.runtime(RuntimeOp::DirectEval, dst, &[Arg::Reg(array), site, Arg::Reg(env)]);
        };
        self.either(direct, |c| {
            let call = c.spread_call(subject, array, dst);
            c.emit(call);
        });
    }

    /// The register of `arguments`, if the expression is that name and the object may never be needed.
    fn lazy_arguments_register(&self, expr: ExprId) -> Option<Reg> {
        let binding = self.lazy_arguments?;
        let ExprKind::Identifier(reference) = self.ast[expr].kind else { return None };
        let reference = &self.ast[reference];
        self.unit.registers[binding.index()].get().filter(|_| reference.binding == Some(binding) && !reference.dynamic)
    }

    /// Recognizes `arguments[key]`, and `arguments.length`, which has no key.
    fn arguments_access(&self, expr: ExprId) -> Option<(Reg, Option<ExprId>)> {
        match self.ast[expr].kind {
            ExprKind::Member { object, name, optional: false } => {
                self.lazy_arguments_register(object).filter(|_| self.spells(name, "length")).map(|reg| (reg, None))
            }
            ExprKind::Index { object, index, optional: false } => {
                let is_other =
                    |&changed: &usize| matches!(self.ast[index].kind, ExprKind::Number(key) if key != changed as f64);
                let register = self.lazy_arguments_register(object)?;
                self.changed_arguments.iter().all(is_other).then_some((register, Some(index)))
            }
            _ => None,
        }
    }

    /// Recognizes `f.apply(this, arguments)`.
    fn applied_arguments(&self, callee: ExprId, arguments: &[ExprId]) -> Option<(ExprId, Reg)> {
        let &[this, list] = arguments else { return None };
        let register = self.lazy_arguments_register(list).filter(|_| self.changed_arguments.is_empty())?;
        let is_apply = matches!(self.ast[callee].kind, ExprKind::Member { name, .. } if self.spells(name, "apply"));
        (is_apply && !matches!(self.ast[this].kind, ExprKind::Spread(_))).then_some((this, register))
    }

    /// Recognizes a call of a global whose name begins with `$`, in the engine's own code.
    fn intrinsic(&self, expr: ExprId) -> Option<(Name, List<ExprId>)> {
        let ast = self.ast;
        let ExprKind::Call { callee, arguments, .. } = ast[expr].kind else { return None };
        let ExprKind::Identifier(reference) = ast[callee].kind else { return None };
        let name = ast[reference].name;
        (self.unit.builtin && ast[reference].binding.is_none() && matches!(ast.text(name), TextRef::Latin1([b'$', ..])))
            .then_some((name, arguments))
    }

    /// Recognizes `$isObject(value)`.
    pub(super) fn object_test(&self, expr: ExprId) -> Option<ExprId> {
        let (name, arguments) = self.intrinsic(expr)?;
        self.ast[arguments].first().copied().filter(|_| self.spells(name, "$isObject"))
    }

    fn call_intrinsic(&mut self, name: Name, arguments: &[ExprId], dst: Reg) {
        let ast = self.ast;
        let position = self.asm.position;
        let all = Span::new(position, arguments.last().map_or(position, |&last| ast[last].span.end));
        match (&ast.text(name).to_string()[1..], arguments) {
            ("call", &[function, this, ref arguments @ ..]) => {
                let window = Reg(self.top);
                let value = self.operand_before(function, all);
                let subject = Subject { value, receiver: Some(self.operand_before(this, all)) };
                let call = self.prepare_call(subject, window, arguments, dst);
                self.at(position);
                self.emit(call);
            }
            ("define", &[object, key, value]) => {
                let [object, key, src] = [object, key, value].map(|operand| self.operand_before(operand, all));
                self.emit(Instr::DefineKeyed { object, key, src, slot: KEYED });
                self.load_undefined(dst);
            }
            ("isObject", &[value]) => self.boolean(dst, |c, otherwise| {
                let src = c.operand(value);
                c.emit(Instr::JumpObject { when: false, src, to: otherwise.into() });
            }),
            (name, _) => match (RuntimeOp::ALL.iter().find(|op| op.name() == name), arguments) {
                (Some(&op), &[only]) => {
                    let only = self.operand(only);
                    self.runtime(op, dst, &[Arg::Reg(only)]);
                }
                (Some(&op), _) => self.runtime(op, dst, &arguments.iter().map(|&it| Arg::Expr(it)).collect::<Vec<_>>()),
                (None, _) => self.fail(ErrorKind::Syntax, &format!("Unknown intrinsic ${name}")),
            },
        }
    }
}

fn call_instruction(subject: Subject, args: Args, dst: Reg) -> Instr {
    let (dst, callee) = (Dst(dst), subject.value);
    match subject.receiver {
        Some(this) => Instr::CallMethod { dst, callee, this, args, slot: CALL },
        None => Instr::Call { dst, callee, args, slot: CALL },
    }
}
