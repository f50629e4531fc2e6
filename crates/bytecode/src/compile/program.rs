//! Scripts, modules and eval code.

use surmise_parser::ast::StmtKind;
use surmise_parser::{BindingKind, Program, ProgramKind, Span, TopLevelDeclaration, TopLevelKind, VarTarget};

use super::compiler::{Arg, Compiler, Unit};
use super::control::Exit;
use crate::template::{Body, ExportedSlots};
use crate::{Compiled, FunctionKind, GlobalDeclaration, GlobalKind, Options, RuntimeOp, SyntaxError};

pub(super) fn compile_program(
    program: &Program,
    exports: ExportedSlots,
    builtin: bool,
    options: &Options,
) -> Result<Compiled, SyntaxError> {
    let unit = Unit::new(&program.ast, exports, builtin, options);
    let kind = match program.kind {
        ProgramKind::Script => FunctionKind::Script,
        ProgramKind::Module(_) => FunctionKind::Module,
        ProgramKind::Eval => FunctionKind::Eval,
    };
    let mut compiler = Compiler::new(&unit, kind, program.strict, program.scope, 0);
    compiler.prepare_overflow();
    match &program.kind {
        ProgramKind::Module(module) => compiler.module(program, module.has_top_level_await),
        ProgramKind::Script | ProgramKind::Eval => compiler.in_scope(program.scope, |c| c.script(program)),
    }
    let span = Span::new(0, program.ast.source().bytes().len() as u32);
    let template = compiler.template_for("".into(), 0, kind, program.strict, span, Body::TopLevel);
    Ok(Compiled { template, function: compiler.finish()?, retained_bytes: program.ast.retained_bytes() })
}

impl Compiler<'_> {
    fn script(&mut self, program: &Program) {
        self.declare_outside(&program.declarations);
        let statements = &self.ast[program.body];
        // The last expression statement overrides the value of everything before it.
        let last_value =
            statements.iter().rposition(|&statement| matches!(self.ast[statement].kind, StmtKind::Expr(_)));
        let (overridden, rest) = statements.split_at(last_value.unwrap_or(0));
        let completion = self.undefined();
        self.disposing(Some(program.scope), |c| {
            c.statements(overridden);
            c.completion = Some(completion);
            c.statements(rest);
        });
        self.exit(Exit::Return, Some(completion));
    }

    fn declare_outside(&mut self, declarations: &[TopLevelDeclaration]) {
        let is_eval = Arg::Flag(self.kind == FunctionKind::Eval);
        let globals =
            declarations.iter().filter(|it| matches!(it.target, VarTarget::Global(_))).map(|it| GlobalDeclaration {
                name: self.text(it.name),
                kind: match it.kind {
                    TopLevelKind::Var => GlobalKind::Var,
                    TopLevelKind::Function(_) => GlobalKind::Function,
                    TopLevelKind::BlockFunctionVar => GlobalKind::BlockFunction,
                    TopLevelKind::Let => GlobalKind::Let,
                    TopLevelKind::Const => GlobalKind::Const,
                },
            });
        self.tables.globals = globals.collect();
        if !self.tables.globals.is_empty() {
            self.perform(RuntimeOp::DeclareGlobals, &[is_eval]);
        }
        for declaration in declarations {
            self.with_temps(|c| match (declaration.kind, declaration.target) {
                (TopLevelKind::Function(function), target) => {
                    let closure = c.temp();
                    c.declared_function(function, closure);
                    if let VarTarget::Global(name) = target {
                        c.perform(RuntimeOp::DeclareGlobalFunction, &[Arg::Name(name), Arg::Reg(closure), is_eval]);
                    } else {
                        c.store_function_variable(target, closure);
                    }
                }
                (_, VarTarget::VarObject { object, name }) => {
                    let object = c.binding_operand(object, false);
                    c.perform(RuntimeOp::DeclareEvalVariable, &[Arg::Reg(object), Arg::Name(name)]);
                }
                (_, VarTarget::Binding(_) | VarTarget::Global(_)) => {}
            });
        }
    }

    fn module(&mut self, program: &Program, is_async: bool) {
        let ast = self.ast;
        self.coroutine = Some(self.temp());
        self.linked = false;
        self.in_scope(program.scope, |c| {
            for this in ast.bindings(program.scope).filter(|&binding| ast[binding].kind == BindingKind::This) {
                c.initialize_with(this, Self::load_undefined);
            }
            c.with_temps(|c| {
                let module = c.temp();
                c.load_module(module);
                let env = c.env.unwrap_or_else(|| c.undefined());
                c.suspend_at_start(RuntimeOp::NewModuleCoroutine, &[Arg::Reg(module), Arg::Reg(env)]);
            });
            c.linked = true;
            let run = |c: &mut Self| {
                c.disposing(Some(program.scope), |c| c.statements(&ast[program.body]));
                c.exit(Exit::Return, None);
            };
            if is_async { c.settling_promise(run) } else { run(c) }
        });
    }
}
