//! Whole functions: what happens between a call and the first statement.

use surmise_parser::ast::{self, ExprKind, FunctionBody, FunctionCode, FunctionId, Pattern, PatternElement, StmtKind};
use surmise_parser::{BindingId, BindingKind, Mutability, ScopeId, Span};

use super::assembler::TYPES;
use super::closure::{HOME_OBJECT, kind_of, needs_home};
use super::compiler::{Arg, Compiler, Unit};
use super::control::Exit;
use super::variable::Write;
use crate::{Dst, EnvSlot, Function, FunctionKind, Immediate, Instr, Mut, Reg, RuntimeOp, SyntaxError, Text};

const ANYWHERE: Span = Span::new(0, u32::MAX);

pub(super) fn compile_function(unit: &Unit, id: FunctionId, name: Option<&Text>) -> Result<Function, SyntaxError> {
    let function = &unit.ast[id];
    match function.code {
        FunctionCode::Parsed(body) => {
            // Whether `arguments` is needed as an object is found out by trying to do without it.
            let mut compiler = Compiler::for_function(unit, function, name, body.scope);
            compiler.avoid_arguments_object(&body);
            compiler.function(&body);
            if compiler.needs_arguments_object {
                unit.registers.iter().for_each(|register| register.set(None));
                compiler = Compiler::for_function(unit, function, name, body.scope);
                compiler.function(&body);
            }
            compiler.finish()
        }
        FunctionCode::ClassInitializer { scope, class, is_static } => {
            let mut compiler = Compiler::for_function(unit, function, name, scope);
            compiler.enter_function(&[]);
            compiler.initialize_members(class, is_static);
            compiler.exit(Exit::Return, Some(Reg::THIS));
            compiler.finish()
        }
        FunctionCode::Lazy(_) => unreachable!("a lazy function is parsed before it is compiled"),
    }
}

impl<'a> Compiler<'a> {
    fn for_function(unit: &'a Unit<'a>, function: &ast::Function, name: Option<&'a Text>, scope: ScopeId) -> Self {
        let info = &function.info;
        let mut compiler = Compiler::new(unit, kind_of(info), info.strict, scope, info.span.start);
        compiler.name = name;
        compiler.has_home = needs_home(info);
        compiler.has_instance_initializer = info.has_instance_initializer;
        compiler
    }

    fn parameter_binding(&self, parameter: &PatternElement) -> Option<BindingId> {
        if let Pattern::Identifier(reference) = parameter.target { self.ast[reference].binding } else { None }
    }

    /// Tries to do without an `arguments` object, if nothing else sees its binding.
    fn avoid_arguments_object(&mut self, body: &FunctionBody) -> Option<()> {
        let ast = self.ast;
        let (arguments, mapped) = ast.bindings(self.root).find_map(|binding| match ast[binding].kind {
            BindingKind::Arguments { mapped } => Some((binding, mapped)),
            _ => None,
        })?;
        (ast[arguments].slot.is_none() && !self.kind.is_coroutine()).then_some(())?;
        let hoisted: hashbrown::HashSet<_> = ast[ast[self.root].functions].iter().map(|it| it.binding).collect();
        let changes = |parameter: &PatternElement| {
            let binding = self.parameter_binding(parameter).filter(|_| mapped);
            binding.is_some_and(|binding| self.unit.uses.is_written(binding, ANYWHERE) || hoisted.contains(&binding))
        };
        let parameters = ast[body.parameters].iter().enumerate();
        let changed: Vec<usize> = parameters.filter(|(_, it)| changes(it)).map(|(position, _)| position).collect();
        // The parameters stay in registers, where no closure could see them change.
        (changed.is_empty() || ast.count::<surmise_parser::ast::Function>() == 1).then_some(())?;
        (self.lazy_arguments, self.changed_arguments) = (Some(arguments), changed);
        Some(())
    }

    fn function(&mut self, body: &FunctionBody) {
        let ast = self.ast;
        let parameters = &ast[body.parameters];
        let (named, rest) = parameters.split_at(parameters.len() - usize::from(body.has_rest));
        self.tables.exposes_callee = body.simple_parameters && !self.strict;
        self.tables.parameter_count = named.len() as u16;
        self.reserve(named.len());
        if self.must_stop() {
            return;
        }
        let incoming = || (Reg::FIRST_PARAMETER.0..).map(Reg).zip(named);
        for (reg, parameter) in incoming() {
            if let Some(binding) = self.parameter_binding(parameter).filter(|&binding| self.stays_in_place(binding)) {
                self.unit.registers[binding.index()].set(Some(reg));
            }
        }
        self.prepare_overflow();
        self.coroutine = self.kind.is_coroutine().then(|| self.temp());
        self.enter_function(named);

        let run = |c: &mut Self| {
            incoming().for_each(|(reg, parameter)| c.bind_parameter(parameter, reg));
            for parameter in rest {
                c.tables.keeps_arguments = true;
                let skip = c.tables.parameter_count;
                c.bind_element(parameter, Write::Initialize, |c, dst| c.emit(Instr::NewRest { dst: Dst(dst), skip }));
            }
            c.hoist_functions(c.root);
            c.in_optional_scope(body.body_scope, |c| c.function_body(body));
        };
        match self.coroutine.filter(|_| self.kind == FunctionKind::Async) {
            Some(coroutine) => {
                self.runtime(RuntimeOp::NewAsyncFunction, coroutine, &[]);
                self.settling_promise(run);
            }
            None => run(self),
        }
    }

    fn function_body(&mut self, body: &FunctionBody) {
        if self.kind.is_generator() {
            let op = if self.kind == FunctionKind::Generator {
                RuntimeOp::NewGenerator
            } else {
                RuntimeOp::NewAsyncGenerator
            };
            self.suspend_at_start(op, &[Arg::Reg(Reg::CALLEE)]);
        }
        let ast = self.ast;
        self.disposing(body.body_scope.or(Some(body.scope)), |c| {
            for &statement in &ast[body.statements] {
                c.statement(statement);
                c.this_is_bound |= matches!(ast[statement].kind, StmtKind::Expr(expr) if matches!(ast[expr].kind, ExprKind::SuperCall { .. }));
            }
            // A return from before the call may still be waiting for disposal.
            c.this_is_bound &= c.resources.is_none();
        });
        self.exit(Exit::Return, None);
    }

    /// Whether the register that an argument arrives in can be its parameter's for good.
    fn stays_in_place(&self, id: BindingId) -> bool {
        let binding = &self.ast[id];
        let needs_no_slot = binding.mutability == Mutability::Constant
            || self.lazy_arguments.is_some_and(|it| self.ast[it].kind == BindingKind::Arguments { mapped: true });
        !binding.needs_tdz && (binding.slot.is_none() || needs_no_slot)
    }

    fn bind_parameter(&mut self, parameter: &PatternElement, incoming: Reg) {
        let register = self.parameter_binding(parameter).and_then(|binding| self.register_of(binding));
        let is_overridden =
            register.is_some_and(|reg| reg > incoming && reg.0 < Reg::FIRST_PARAMETER.0 + self.tables.parameter_count);
        if !is_overridden {
            self.at(parameter.span.start);
            self.apply_default(parameter.target, parameter.default, incoming);
            self.bind_pattern(parameter.target, Write::Initialize, incoming, Span::default());
        }
    }

    /// Enters the function's scope, and sets up the bindings that no declaration mentions.
    fn enter_function(&mut self, parameters: &[PatternElement]) {
        let ast = self.ast;
        for binding in ast.bindings(self.root) {
            let is_callee = ast[binding].kind == BindingKind::FunctionName;
            let is_receiver = ast[binding].kind == BindingKind::This && self.kind != FunctionKind::DerivedConstructor;
            if is_callee || is_receiver {
                self.unit.registers[binding.index()].set(Some(if is_receiver { Reg::THIS } else { Reg::CALLEE }));
            }
        }
        self.assign_registers(self.root);
        self.set_up_scope(self.root);
        for binding in ast.bindings(self.root) {
            self.with_temps(|c| c.set_up_hidden(binding, parameters));
        }
        let new_target = ast.bindings(self.root).find(|&binding| ast[binding].kind == BindingKind::NewTarget);
        match (new_target, self.kind.is_class_constructor()) {
            (Some(binding), true) => self.initialize_with(binding, Self::begin_constructor),
            (Some(binding), false) => {
                self.initialize_with(binding, |c, dst| c.emit(Instr::LoadNewTarget { dst: Dst(dst) }))
            }
            (None, true) => {
                let new_target = self.with_temps(Self::temp);
                self.begin_constructor(new_target);
            }
            (None, false) => {}
        }
    }

    fn set_up_hidden(&mut self, binding: BindingId, parameters: &[PatternElement]) {
        let is_captured = self.ast[binding].slot.is_some();
        match self.ast[binding].kind {
            BindingKind::This if self.kind == FunctionKind::DerivedConstructor => {
                if !is_captured {
                    self.initialize_with(binding, |c, dst| c.load_immediate(dst, Immediate::Hole));
                }
            }
            BindingKind::This => {
                if !self.strict {
                    self.emit(Instr::CoerceThis { this: Mut(Reg::THIS), slot: TYPES });
                }
                self.store_binding(binding, Reg::THIS);
            }
            BindingKind::FunctionName => self.store_binding(binding, Reg::CALLEE),
            BindingKind::HomeObject => self.initialize_with(binding, |c, dst| c.load_from_home(HOME_OBJECT, dst)),
            BindingKind::ActiveFunction if is_captured => self.initialize_with(binding, Self::share_constructor),
            BindingKind::Arguments { mapped } => self.set_up_arguments(binding, if mapped { parameters } else { &[] }),
            BindingKind::ActiveFunction
            | BindingKind::NewTarget
            | BindingKind::Var
            | BindingKind::Function
            | BindingKind::Let
            | BindingKind::Const
            | BindingKind::Parameter
            | BindingKind::CatchParameter { .. }
            | BindingKind::Import
            | BindingKind::WithObject
            | BindingKind::VarObject
            | BindingKind::PrivateName { .. }
            | BindingKind::Stash => {}
        }
    }

    fn set_up_arguments(&mut self, binding: BindingId, aliased: &[PatternElement]) {
        self.tables.keeps_arguments = true;
        if let Some(reg) = self.lazy_arguments.and_then(|binding| self.unit.registers[binding.index()].get()) {
            return self.load_immediate(reg, Immediate::Hole);
        }
        let mut seen = hashbrown::HashSet::new();
        let bindings =
            aliased.iter().rev().map(|parameter| self.parameter_binding(parameter).filter(|&it| seen.insert(it)));
        let mut slots: Vec<_> = bindings.map(|binding| self.ast[binding?].slot.map(EnvSlot)).collect();
        slots.reverse();
        self.tables.parameter_slots = slots;
        self.initialize_with(binding, |c, dst| {
            c.emit(Instr::NewArguments { dst: Dst(dst) });
            if let Some(env) = c.env.filter(|_| !aliased.is_empty()) {
                c.runtime(RuntimeOp::MapArguments, dst, &[Arg::Reg(dst), Arg::Reg(env)]);
            }
        });
    }
}
