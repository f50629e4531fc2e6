//! Finding out what a call calls.

use surmise_bytecode::{CallSlot, Comparison, FunctionKind, Reg, Regs};
use surmise_deopt::DeoptReason;
use surmise_runtime::helpers::Helper;
use surmise_runtime::{Context, Intrinsic, Kind, Types};
use surmise_snapshot::{CallTarget, Callee, Known, Subject};

use super::Builder;
use crate::ir::*;
use crate::place::Place;

#[derive(Clone)]
pub(super) struct Call {
    pub callee: NodeId,
    pub this: NodeId,
    /// Present under `new`.
    pub new_target: Option<NodeId>,
    pub arguments: Vec<NodeId>,
}

/// How many bound functions, `call`s and `apply`s one call is followed through.
const MAX_FORWARDING: usize = 8;

impl Builder<'_, '_> {
    pub(super) fn call_of(&self, callee: Reg, this: NodeId, new_target: Option<NodeId>, arguments: Regs) -> Call {
        Call {
            callee: self.get(callee),
            this,
            new_target,
            arguments: arguments.iter().map(|reg| self.get(reg)).collect(),
        }
    }

    /// The context of a closure that is constant, or that this code has made.
    fn known_subject(&mut self, callee: NodeId) -> Option<Subject> {
        if let Some(known) = self.known(callee) {
            return match self.snapshot.callee(known) {
                Callee::Closure(subject) => Some(subject),
                _ => None,
            };
        }
        (self.peek(Place::KIND, callee) == Some(Kind::Closure as i32)).then_some(())?;
        let context = self.load(Place::CLOSURE_CONTEXT, callee);
        self.snapshot.subject_in(self.known(context)?)
    }

    pub(super) fn call_site(&mut self, call: Call, slot: CallSlot) -> NodeId {
        let profile = self.snapshot.call_profile(self.subject(), slot);
        if profile.never_ran && self.never_ran().is_some() {
            return call.callee;
        }
        let heat = self.frame().info.heat.max(1) as f32;
        let share = |calls: u32| (calls as f32 * Context::CALL_FUEL as f32 / heat).min(1.0);
        let is_known = self.known(call.callee).is_some() || self.known_subject(call.callee).is_some();
        let result = if is_known || profile.targets.is_empty() || !self.may_speculate() {
            let family = self.known_subject(call.callee);
            let is_callee = |target: CallTarget| match target {
                CallTarget::Exactly(known) => self.known(call.callee) == Some(known),
                CallTarget::Family(subject) => family == Some(subject),
            };
            let calls =
                profile.targets.iter().find(|target| is_callee(target.0)).map_or(profile.calls, |target| target.1);
            self.call(call, share(calls))
        } else {
            let test = |builder: &mut Self, &(target, _): &(CallTarget, u32)| builder.is_target(call.callee, target);
            self.dispatch(&profile.targets, DeoptReason::WrongTarget, test, |builder, &(target, calls)| match target {
                CallTarget::Family(subject) => {
                    builder.learn_types(call.callee, Types::OBJECT);
                    builder.call_closure(call.clone(), subject, share(calls))
                }
                CallTarget::Exactly(known) => {
                    let callee = builder.constant(known);
                    let new_target =
                        call.new_target.map(|new_target| if new_target == call.callee { callee } else { new_target });
                    builder.call(Call { callee, new_target, ..call.clone() }, share(calls))
                }
            })
        };
        self.predictions.entry(result).or_insert(profile.results);
        result
    }

    fn is_target(&mut self, callee: NodeId, target: CallTarget) -> NodeId {
        let subject = match target {
            CallTarget::Family(subject) => subject,
            CallTarget::Exactly(known) => {
                let expected = self.constant(known);
                return self.same(callee, expected);
            }
        };
        self.expect_types(callee, Types::CELL, DeoptReason::WrongTarget);
        let callee = self.tagged(callee);
        let is_closure = self.has_kind(callee, Comparison::Equal, Kind::Closure);
        if self.may_guess() {
            self.guard(is_closure, DeoptReason::WrongType);
        }
        let has_context = |builder: &mut Self| {
            let (actual, expected) = (builder.load(Place::CLOSURE_CONTEXT, callee), builder.constant(subject.cell()));
            builder.same(actual, expected)
        };
        self.choose(is_closure, has_context, |builder| builder.bool_constant(false))
    }

    /// `frequency` is how often the call runs for each run of the function that holds it.
    pub(super) fn call(&mut self, mut call: Call, frequency: f32) -> NodeId {
        for _ in 0..MAX_FORWARDING {
            if let Some(subject) = self.known_subject(call.callee) {
                return self.call_closure(call, subject, frequency);
            }
            let Some(known) = self.known(call.callee) else { return self.emit_call(call, CallKind::Unknown) };
            let undefined = self.constant(Known::UNDEFINED);
            let argument = |index: usize| call.arguments.get(index).copied().unwrap_or(undefined);
            call = match self.snapshot.callee(known) {
                Callee::Bound { target, this, arguments } if call.new_target.is_none() => {
                    let arguments =
                        arguments.into_iter().map(|argument| self.constant(argument)).chain(call.arguments).collect();
                    Call { callee: self.constant(target), this: self.constant(this), new_target: None, arguments }
                }
                Callee::Intrinsic(Intrinsic::FunctionCall) if call.new_target.is_none() => Call {
                    callee: call.this,
                    this: argument(0),
                    new_target: None,
                    arguments: call.arguments.iter().skip(1).copied().collect(),
                },
                Callee::Intrinsic(Intrinsic::FunctionApply) if call.new_target.is_none() => {
                    match self.virtual_elements(argument(1)) {
                        Some(arguments) => Call { callee: call.this, this: argument(0), new_target: None, arguments },
                        None => break,
                    }
                }
                Callee::Intrinsic(intrinsic) => match self.intrinsic(intrinsic, &call) {
                    Some(result) => return result,
                    None => break,
                },
                _ => break,
            };
            (call.callee, call.this) = (self.resolve(call.callee), self.resolve(call.this));
        }
        let is_native = self.known(call.callee).and_then(|known| self.snapshot.kind(known)) == Some(Kind::Native);
        self.emit_call(call, CallKind::Through(if is_native { Helper::CallNative } else { Helper::Call }))
    }

    /// The callee is known to be a closure with this context.
    fn call_closure(&mut self, mut call: Call, subject: Subject, frequency: f32) -> NodeId {
        if let Some(new_target) = call.new_target {
            let this = match self.snapshot.kind_of(subject) {
                FunctionKind::DerivedConstructor => Some(self.constant(Known::HOLE)),
                FunctionKind::Normal | FunctionKind::BaseConstructor => self.instantiate(new_target),
                _ => None,
            };
            match this {
                Some(this) => call.this = this,
                None => return self.emit_call(call, CallKind::Unknown),
            }
        }
        if self.should_inline(subject, frequency) {
            return self.inline(call, subject, frequency);
        }
        let (this, constructs) = (call.this, call.new_target.is_some());
        let result = self.emit_call(call, CallKind::Context(subject.cell().bits()));
        if constructs { self.constructed(result, this) } else { result }
    }

    /// The object that a base constructor starts with.
    fn instantiate(&mut self, new_target: NodeId) -> Option<NodeId> {
        let constructor = self.known(new_target).filter(|_| self.may_speculate())?;
        let plan = self.snapshot.instantiation(constructor)?;
        let prototype = self.prototype_property(constructor)?;
        self.expect_value(prototype, plan.prototype, DeoptReason::WrongValue);
        Some(self.new_plain_object(plan.shape, plan.inline_slots, &[], &[]))
    }

    /// What `new` gives, when the constructor has returned `result`.
    pub(super) fn constructed(&mut self, result: NodeId, this: NodeId) -> NodeId {
        if self.known(this) == Some(Known::HOLE) {
            self.learn_types(result, Types::OBJECT);
            return result;
        }
        let is_object = self.has_type(result, Types::OBJECT);
        self.choose(is_object, |_| result, |_| this)
    }

    fn emit_call(&mut self, call: Call, kind: CallKind) -> NodeId {
        let kind = if call.new_target.is_some() && !matches!(kind, CallKind::Context(_)) {
            CallKind::Through(Helper::Construct)
        } else {
            kind
        };
        let new_target = call.new_target.unwrap_or_else(|| self.constant(Known::UNDEFINED));
        let inputs: Vec<NodeId> = [new_target, call.callee, call.this]
            .into_iter()
            .chain(call.arguments)
            .map(|value| self.tagged(value))
            .collect();
        let site = self.site();
        let result = self.emit(Op::Call(kind, site), Repr::Tagged, &inputs);
        self.check_exception(result);
        if kind == CallKind::Through(Helper::Construct) {
            self.learn_types(result, Types::OBJECT);
        }
        result
    }

    pub(super) fn apply_arguments(
        &mut self,
        apply: NodeId,
        callee: NodeId,
        this: NodeId,
        arguments: Reg,
        slot: CallSlot,
    ) -> Option<NodeId> {
        let is_apply = matches!(self.snapshot.callee(self.known(apply)?), Callee::Intrinsic(Intrinsic::FunctionApply));
        let forwarded = self.known_arguments()?;
        self.expect_no_arguments_object(arguments, is_apply)?;
        Some(self.call_site(Call { callee, this, new_target: None, arguments: forwarded }, slot))
    }
}
