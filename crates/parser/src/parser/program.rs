//! The two ways in: loading a whole source, and parsing one of its functions again.

use std::sync::Arc;

use super::function::FunctionHead;
use super::{Await, In, Parsed, Parser, Pass};
use crate::arena::List;
use crate::ast::{ExprKind, Function, FunctionCode, FunctionId, FunctionKind, StmtId, StmtKind};
use crate::chain::ScopeChain;
use crate::error::SyntaxError;
use crate::lazy::{LazyFunction, Outline};
use crate::lexer::Kind;
use crate::options::Options;
use crate::scope::ScopeKind;
use crate::source::{Source, Span};
use crate::tree::{Ast, ParsedFunction, Program, ProgramKind};

/// Offsets and node indices are 32 bits, and some input makes more than one node of a kind per byte.
const MAX_SOURCE_BYTES: usize = 1 << 30;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Goal {
    Script,
    Module,
    Eval,
    DynamicFunction { parameters_end: u32 },
}

pub(crate) fn load(source: &Source, goal: Goal, chain: &ScopeChain, options: &Options) -> Result<Program, SyntaxError> {
    let is_module = goal == Goal::Module;
    let pass = Pass::Load { functions: Vec::new(), free_names: Vec::new() };
    let mut parser = Parser::new(source, options, pass, is_module);
    if source.bytes().len() > MAX_SOURCE_BYTES {
        return Err(*parser.error(Span::default(), "The source is too long"));
    }
    parser.context.strict = options.strict || is_module;
    parser.enter_chain(chain);
    let scope = parser.open_scope(match goal {
        Goal::Script | Goal::DynamicFunction { .. } => ScopeKind::Script,
        Goal::Module => ScopeKind::Module,
        Goal::Eval => ScopeKind::Eval,
    });
    let (body, kind) = parser.top_level(goal).map_err(|error| *error)?;
    let declarations = parser.close_top_scope().map_err(|error| *error)?;
    let chains = parser.finish_scopes(0).map_err(|error| *error)?;

    let (functions, free_names) = match parser.pass {
        Pass::Load { functions, free_names } => (functions, free_names),
        Pass::Reparse { .. } => Default::default(),
    };
    let names = Arc::new(parser.lexer.names);
    let outline = Arc::new(Outline { source: source.clone(), is_module, names: names.clone(), functions, free_names });
    let ast = Ast { arena: parser.arena, names, outline, chains };
    Ok(Program { ast, kind, strict: parser.context.strict, scope, body, declarations })
}

pub(crate) fn reparse(lazy: &LazyFunction, options: &Options) -> Result<ParsedFunction, SyntaxError> {
    let outline = &*lazy.outline;
    let pass = Pass::Reparse { outline, children: outline.children(lazy.index) };
    let mut parser = Parser::new(&outline.source, options, pass, outline.is_module);
    let function = parser.lazy_function(lazy).map_err(|error| *error)?;
    let chains = parser.finish_scopes(lazy.record().created_at).map_err(|error| *error)?;
    let ast = Ast { arena: parser.arena, names: Arc::new(parser.lexer.names), outline: lazy.outline.clone(), chains };
    Ok(ParsedFunction { ast, function })
}

impl Parser<'_> {
    fn top_level(&mut self, goal: Goal) -> Parsed<(List<StmtId>, ProgramKind)> {
        self.advance();
        Ok(match goal {
            Goal::Script => (self.body_statements(Kind::End, true)?, ProgramKind::Script),
            Goal::Eval => (self.body_statements(Kind::End, true)?, ProgramKind::Eval),
            Goal::DynamicFunction { parameters_end } => (self.dynamic_function(parameters_end)?, ProgramKind::Script),
            Goal::Module => {
                self.context.awaits = Await::Operator;
                let (body, module) = self.module_body()?;
                (body, ProgramKind::Module(module))
            }
        })
    }

    fn dynamic_function(&mut self, parameters_end: u32) -> Parsed<List<StmtId>> {
        let mut head = self.function_keywords();
        head.name = Some(self.binding_identifier()?);
        head.parameters_end = Some(parameters_end);
        let function = self.function(&head)?;
        self.expect(Kind::End)?;
        let value = self.expr(0, ExprKind::Function(function));
        let statement = self.stmt(0, StmtKind::Expr(value));
        self.scratch.add(statement);
        Ok(self.list(0))
    }

    fn lazy_function(&mut self, lazy: &LazyFunction) -> Parsed<FunctionId> {
        let record = lazy.record();
        let info = record.info;
        let name = lazy.name().map(|text| self.lexer.names.intern(text));
        let head = FunctionHead {
            is_async: info.is_async,
            is_generator: info.is_generator,
            name: name.map(|name| (name, info.span)),
            sees_own_name: record.sees_own_name,
            created_at: record.created_at,
            allow_in: if record.allows_in { In::Allowed } else { In::Forbidden },
            ..FunctionHead::new(info.kind, info.span.start)
        };
        self.context.strict = info.strict;
        let enclosing_scope = self.enter_chain(&lazy.chain);
        self.lexer.seek(record.parameters_start);
        if info.kind == FunctionKind::Arrow && info.is_async {
            self.advance();
        }
        self.find_next_arrow();
        let (_, body) = self.parameters_and_body(&head)?;
        Ok(self.arena.add(Function { info, name, enclosing_scope, code: FunctionCode::Parsed(body) }))
    }
}
