//! Creating closures, and the templates that stand for their code.
//!
//! A method that uses `super` closes over a *home environment*, a child of the environment around it that its own
//! inner functions skip. So does the constructor of a class whose instances need an initializer.

use std::sync::Arc;

use surmise_parser::ast::{self, ExprId, ExprKind, FunctionId, FunctionInfo, MethodKind};
use surmise_parser::{Name, Span};

use super::assembler::ALLOC;
use super::assignment::Key;
use super::compiler::{Arg, Compiler};
use crate::template::Body;
use crate::{Child, Dst, EnvSlot, FunctionKind, Instr, Reg, RuntimeOp, Template, Text};

// The slots of a home environment.
pub(super) const HOME_OBJECT: EnvSlot = EnvSlot(0);
pub(super) const ENCLOSING_ENV: EnvSlot = EnvSlot(1);
pub(super) const INSTANCE_INITIALIZER: EnvSlot = EnvSlot(2);
const HOME_SIZE: u32 = 3;

/// Where an anonymous function gets its name.
#[derive(Clone, Copy)]
pub(super) enum Naming {
    Name(Name),
    /// A register with a primitive property key.
    Key(Reg),
}

impl From<Key> for Naming {
    fn from(key: Key) -> Naming {
        match key {
            Key::Name(name) => Naming::Name(name),
            Key::Value(reg) => Naming::Key(reg),
        }
    }
}

impl Naming {
    /// The name to compile in, which `name_at_run_time` may replace.
    pub(super) fn known(self) -> Name {
        match self {
            Naming::Name(name) => name,
            Naming::Key(_) => Name::EMPTY,
        }
    }
}

pub(super) fn needs_home(info: &FunctionInfo) -> bool {
    (info.uses_home_object && info.kind != ast::FunctionKind::Arrow) || info.has_instance_initializer
}

pub(super) fn kind_of(info: &FunctionInfo) -> FunctionKind {
    match (info.is_async, info.is_generator, info.kind) {
        (true, true, _) => FunctionKind::AsyncGenerator,
        (true, false, _) => FunctionKind::Async,
        (false, true, _) => FunctionKind::Generator,
        (false, false, ast::FunctionKind::Normal) => FunctionKind::Normal,
        (false, false, ast::FunctionKind::Arrow) => FunctionKind::Arrow,
        (false, false, ast::FunctionKind::BaseConstructor) => FunctionKind::BaseConstructor,
        (false, false, ast::FunctionKind::DerivedConstructor) => FunctionKind::DerivedConstructor,
        (
            false,
            false,
            ast::FunctionKind::Method
            | ast::FunctionKind::Getter
            | ast::FunctionKind::Setter
            | ast::FunctionKind::ClassInitializer,
        ) => FunctionKind::Method,
    }
}

impl Compiler<'_> {
    /// Like `value`, and names the value if it is an anonymous function or class.
    pub(super) fn named_value(&mut self, expr: ExprId, naming: Naming, dst: Reg) {
        match self.ast[expr].kind {
            ExprKind::Function(function) => {
                let naming = self.ast[function].name.map_or(naming, Naming::Name);
                self.method(function, MethodKind::Method, naming, None, dst);
            }
            ExprKind::Class(class) => self.class(class, naming, dst),
            _ => self.value(expr, dst),
        }
    }

    pub(super) fn declared_function(&mut self, function: FunctionId, dst: Reg) {
        let name = self.ast[function].name.filter(|&name| name != Name::DEFAULT_EXPORT).unwrap_or(Name::DEFAULT);
        self.method(function, MethodKind::Method, Naming::Name(name), None, dst);
    }

    /// `home` must be there if the function needs it.
    pub(super) fn method(
        &mut self,
        function: FunctionId,
        kind: MethodKind,
        naming: Naming,
        home: Option<Reg>,
        dst: Reg,
    ) {
        let prefix = match kind {
            MethodKind::Method => "",
            MethodKind::Getter => "get ",
            MethodKind::Setter => "set ",
        };
        let info = &self.ast[function].info;
        let body = self.body_of(function);
        self.closure(info, body, Text::prefixed(prefix, self.ast.text(naming.known())), home, dst);
        self.name_at_run_time(dst, naming, prefix);
    }

    pub(super) fn name_at_run_time(&mut self, closure: Reg, naming: Naming, prefix: &'static str) {
        if let Naming::Key(key) = naming {
            self.perform(RuntimeOp::SetFunctionName, &[Arg::Reg(closure), Arg::Reg(key), Arg::Str(prefix)]);
        }
    }

    pub(super) fn body_of(&mut self, function: FunctionId) -> Body {
        match self.ast.lazy_function(function) {
            Some(lazy) => Body::Lazy(lazy),
            None => self.compiled_body(super::function::compile_function(self.unit, function, None)),
        }
    }

    pub(super) fn compiled_body(&mut self, result: Result<crate::Function, crate::SyntaxError>) -> Body {
        result.map(|function| Body::Compiled(Box::new(function))).unwrap_or_else(|error| {
            self.fail_with(error);
            Body::TopLevel
        })
    }

    pub(super) fn closure(&mut self, info: &FunctionInfo, body: Body, name: Text, home: Option<Reg>, dst: Reg) {
        let function = Child(self.tables.children.len() as u32);
        let template = self.template_for(name, info.length, kind_of(info), info.strict, info.span, body);
        self.tables.children.push(template);
        let env = home.filter(|_| needs_home(info)).unwrap_or_else(|| self.with_temps(Self::current_env));
        self.emit(Instr::NewClosure { dst: Dst(dst), env, function, slot: ALLOC });
    }

    pub(super) fn template_for(
        &self,
        name: Text,
        length: u32,
        kind: FunctionKind,
        strict: bool,
        span: Span,
        body: Body,
    ) -> Arc<Template> {
        let (builtin, exports, source) = (self.unit.builtin, self.unit.exports.clone(), self.ast.source().clone());
        Arc::new(Template {
            name,
            length,
            kind,
            strict,
            builtin,
            source,
            span,
            assigned_to: Span::default(),
            exports,
            body,
        })
    }

    /// A home environment whose object is still to be stored.
    pub(super) fn new_home(&mut self) -> Reg {
        let env = self.temp();
        let parent = self.with_temps(Self::current_env);
        self.emit(Instr::NewEnv { dst: Dst(env), parent, size: HOME_SIZE });
        self.emit(Instr::StoreScoped { env, src: parent, index: ENCLOSING_ENV });
        env
    }

    pub(super) fn load_from_home(&mut self, index: EnvSlot, dst: Reg) {
        self.load_hidden_outer(0, index, dst);
    }
}
