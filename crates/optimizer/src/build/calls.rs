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
    pub(super) fn known_subject(&mut self, callee: NodeId) -> Option<Subject> {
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
        let mut profile = self.snapshot.call_profile(self.subject(), slot);
        if profile.never_ran && self.never_ran().is_some() {
            return call.callee;
        }
        let heat = self.frame().info.heat.max(1) as f32;
        let share = |calls: u32| (calls as f32 * Context::CALL_FUEL as f32 / heat).min(1.0);
        let is_known = self.known(call.callee).is_some()
            || self.known_subject(call.callee).is_some()
            || self.is_fresh_binding(call.callee);
        if !is_known {
            self.doubt();
        }
        if profile.has_others {
            // A test for a target only pays if that is then inlined.
            profile.targets.retain(|target| self.is_small(target.0));
        }
        let result = if is_known || profile.targets.is_empty() || !(profile.has_others || self.may_speculate()) {
            let family = self.known_subject(call.callee);
            let is_callee = |target: CallTarget| match target {
                CallTarget::Exactly(known) => self.known(call.callee) == Some(known),
                CallTarget::Family(subject) => family == Some(subject),
            };
            let calls =
                profile.targets.iter().find(|target| is_callee(target.0)).map_or(profile.calls, |target| target.1);
            self.call(call, share(calls))
        } else {
            let cases: Vec<_> =
                profile.targets.iter().copied().map(Some).chain(profile.has_others.then_some(None)).collect();
            let test = |builder: &mut Self, case: &Option<(CallTarget, u32)>| match case {
                Some((target, _)) => builder.is_target(call.callee, *target, profile.has_others),
                None => builder.bool_constant(true),
            };
            self.dispatch(&cases, DeoptReason::WrongTarget, test, |builder, &case| match case {
                Some((CallTarget::Family(subject), calls)) => {
                    builder.learn_types(call.callee, Types::OBJECT);
                    builder.call_closure(call.clone(), subject, share(calls))
                }
                Some((CallTarget::Exactly(known), calls)) => {
                    let callee = builder.constant(known);
                    let new_target =
                        call.new_target.map(|new_target| if new_target == call.callee { callee } else { new_target });
                    builder.call(Call { callee, new_target, ..call.clone() }, share(calls))
                }
                None => builder.emit_call(call.clone(), CallKind::Unknown),
            })
        };
        self.predictions.entry(result).or_insert(profile.results);
        result
    }

    fn is_small(&mut self, target: CallTarget) -> bool {
        const SMALL: usize = 60;
        let callee = match target {
            CallTarget::Family(subject) => Callee::Closure(subject),
            CallTarget::Exactly(known) => self.snapshot.callee(known),
        };
        match callee {
            Callee::Closure(subject) => self.snapshot.size(subject).is_some_and(|size| size <= SMALL),
            Callee::Intrinsic(Intrinsic::Shortcut(_)) => false,
            Callee::Intrinsic(_) | Callee::Bound { .. } => true,
            Callee::Other => false,
        }
    }

    /// With `has_others`, any value may come.
    fn is_target(&mut self, callee: NodeId, target: CallTarget, has_others: bool) -> NodeId {
        let subject = match target {
            CallTarget::Family(subject) => subject,
            CallTarget::Exactly(known) => {
                let expected = self.constant(known);
                return self.same(callee, expected);
            }
        };
        if self.may_speculate() {
            self.expect_types(callee, Types::CELL, DeoptReason::WrongTarget);
        }
        let (is_cell, callee) = (self.has_type(callee, Types::CELL), self.tagged(callee));
        let is_closure = self.choose(
            is_cell,
            |builder| builder.has_kind(callee, Comparison::Equal, Kind::Closure),
            |builder| builder.bool_constant(false),
        );
        if self.may_guess() && !has_others {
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
            if let Some(unbound) = self.unbound(&call) {
                call = unbound;
                continue;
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
        self.call_plainly(call)
    }

    /// Calls a function that is no closure, with nothing done in line.
    pub(super) fn call_plainly(&mut self, call: Call) -> NodeId {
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
        let private = self.snapshot.private_callee(self.subject(), self.frame().pc, subject);
        let profiled = private.map_or(subject, |private| private.subject);
        if self.should_inline(&call, profiled, frequency) {
            return self.inline(call, profiled, frequency);
        }
        if private.is_some_and(|private| private.is_busy) && call.new_target.is_none() {
            return self.emit_call(call, CallKind::Private(profiled.cell().bits()));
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
