//! The top level of a module: imports and exports.

use hashbrown::{HashMap, HashSet};

use super::statement::Position;
use super::{In, Parsed, Parser};
use crate::arena::List;
use crate::ast::{ExprKind, Pattern, StmtId, StmtKind};
use crate::lexer::Kind;
use crate::module::{Export, ExportSource, Import, ImportName, Module, ModuleRequest, RequestIndex};
use crate::names::{Name, Text};
use crate::scope::{BindingId, BindingKind};
use crate::source::Span;

#[derive(Default)]
struct Builder {
    module: Module,
    /// Exports of local names, which may be declared further down.
    local_exports: Vec<Specifier>,
}

#[derive(Clone, Copy)]
struct Specifier {
    local: Name,
    exported: Name,
    span: Span,
}

impl Parser<'_> {
    pub(super) fn module_body(&mut self) -> Parsed<(List<StmtId>, Module)> {
        let from = self.scratch.len::<StmtId>();
        let mut builder = Builder::default();
        while !self.at(Kind::End) {
            let start = self.start();
            let statement =
                if self.word() == Name::IMPORT && !matches!(self.lexer.peek(1).kind, Kind::LeftParen | Kind::Dot) {
                    self.import_declaration(&mut builder.module)?;
                    self.stmt(start, StmtKind::Empty)
                } else if self.eat_word(Name::EXPORT) {
                    self.export_declaration(start, &mut builder)?
                } else {
                    self.statement(Position::InList)?
                };
            self.scratch.add(statement);
        }
        builder.module.has_top_level_await = self.context.last_suspension.is_some();
        Ok((self.list(from), self.resolve_exports(builder)?))
    }

    fn resolve_exports(&mut self, Builder { mut module, local_exports }: Builder) -> Parsed<Module> {
        let imports: HashMap<BindingId, Import> =
            module.imports.iter().map(|&import| (import.binding, import)).collect();
        for Specifier { local, exported, span } in local_exports {
            let Some(binding) = self.export_binding(local) else {
                return Err(self.error_naming(span, "Export '%' is not defined in module", local));
            };
            let source = match imports.get(&binding) {
                Some(import) => ExportSource::Indirect { request: import.request, name: import.name },
                None => ExportSource::Local(binding),
            };
            module.exports.push(Export { name: exported, source, span });
        }
        module.exports.sort_by_key(|export| export.span.start);
        let mut seen = HashSet::new();
        match module.exports.iter().find(|export| !seen.insert(export.name)) {
            Some(export) => Err(self.error_naming(export.span, "Duplicate export of '%'", export.name)),
            None => Ok(module),
        }
    }

    fn string_literal(&mut self) -> Parsed<Name> {
        if self.at(Kind::String) { self.string(true) } else { Err(self.unexpected()) }
    }

    fn name_or_string(&mut self) -> Parsed<Name> {
        if self.at(Kind::String) { self.string(true) } else { self.identifier_name() }
    }

    fn export_name(&mut self) -> Parsed<Name> {
        let span = self.lexer.token.span();
        let name = self.name_or_string()?;
        if let Text::Utf16(units) = self.lexer.names.text(name)
            && String::from_utf16(units).is_err()
        {
            return self.fail(span, "Invalid module export name: contains unpaired surrogate");
        }
        Ok(name)
    }

    /// The specifier and the attributes that end a declaration.
    fn module_request(&mut self, module: &mut Module) -> Parsed<RequestIndex> {
        let span = self.lexer.token.span();
        let specifier = self.string_literal()?;
        let (mut attributes, mut keys) = (Vec::new(), HashSet::new());
        if self.eat_word(Name::WITH) {
            self.expect(Kind::LeftBrace)?;
            while !self.eat(Kind::RightBrace) {
                let (key_span, key) = (self.lexer.token.span(), self.name_or_string()?);
                if !keys.insert(key) {
                    return Err(self.error_naming(key_span, "Import attributes have duplicate key '%'", key));
                }
                self.expect(Kind::Colon)?;
                attributes.push((key, self.string_literal()?));
                self.separator(Kind::RightBrace)?;
            }
        }
        self.semicolon()?;
        module.requests.push(ModuleRequest { specifier, attributes, span });
        Ok(RequestIndex(module.requests.len() as u32 - 1))
    }

    fn import_declaration(&mut self, module: &mut Module) -> Parsed<()> {
        self.advance();
        if !self.at(Kind::String) {
            let has_default = self.at(Kind::Identifier);
            if has_default {
                self.import_binding(module, ImportName::Named(Name::DEFAULT), self.start())?;
            }
            if !has_default || self.eat(Kind::Comma) {
                self.import_list(module)?;
            }
            self.expect_word(Name::FROM)?;
        }
        self.module_request(module).map(drop)
    }

    fn import_list(&mut self, module: &mut Module) -> Parsed<()> {
        let start = self.start();
        if self.eat(Kind::STAR) {
            self.expect_word(Name::AS)?;
            return self.import_binding(module, ImportName::Namespace, start);
        }
        self.expect(Kind::LeftBrace)?;
        while !self.eat(Kind::RightBrace) {
            let (start, mut name) = (self.start(), self.lexer.token.name);
            if self.lexer.peek(1).word == Name::AS {
                name = self.export_name()?;
                self.advance();
            }
            self.import_binding(module, ImportName::Named(name), start)?;
            self.separator(Kind::RightBrace)?;
        }
        Ok(())
    }

    fn import_binding(&mut self, module: &mut Module, name: ImportName, start: u32) -> Parsed<()> {
        let (local, span) = self.binding_identifier()?;
        let binding = self.declare(local, span, BindingKind::Import)?;
        let request = RequestIndex(module.requests.len() as u32);
        module.imports.push(Import { request, name, binding, span: self.span_from(start) });
        Ok(())
    }

    fn export_declaration(&mut self, start: u32, builder: &mut Builder) -> Parsed<StmtId> {
        if self.eat(Kind::STAR) {
            let name = if self.eat_word(Name::AS) { Some(self.export_name()?) } else { None };
            let span = self.span_from(start);
            self.expect_word(Name::FROM)?;
            let request = self.module_request(&mut builder.module)?;
            let source = ExportSource::Indirect { request, name: ImportName::Namespace };
            match name {
                Some(name) => builder.module.exports.push(Export { name, source, span }),
                None => builder.module.star_exports.push(request),
            }
        } else if self.eat(Kind::LeftBrace) {
            self.export_list(builder)?;
        } else if self.eat_word(Name::DEFAULT) {
            return self.export_default(self.span_from(start), builder);
        } else if matches!(self.word(), Name::VAR | Name::LET | Name::CONST | Name::FUNCTION | Name::CLASS)
            || self.at_async_function()
        {
            let statement = self.statement(Position::InList)?;
            let names = self.declared_names(statement)?;
            builder.local_exports.extend(names.into_iter().map(|(local, span)| Specifier {
                local,
                exported: local,
                span,
            }));
            return Ok(statement);
        } else {
            return Err(self.unexpected());
        }
        Ok(self.stmt(start, StmtKind::Empty))
    }

    fn declared_names(&mut self, statement: StmtId) -> Parsed<Vec<(Name, Span)>> {
        let (kind, span) = (self.arena[statement].kind, self.arena[statement].span);
        let mut names = Vec::new();
        if let StmtKind::Function { binding, .. } = kind {
            names.push((self.arena[binding].name, span));
        } else if let StmtKind::Class { target, .. } = kind {
            names.push((self.arena[target].name, span));
        } else if let StmtKind::Declaration(declaration) = kind {
            for declarator in declaration.declarators.ids() {
                self.each_bound_name(self.arena[declarator].target, &mut |parser, reference| {
                    names.push((parser.arena[reference].name, Span::at(parser.arena[reference].position)));
                    Ok(())
                })?;
            }
        }
        Ok(names)
    }

    fn export_list(&mut self, builder: &mut Builder) -> Parsed<()> {
        let mut specifiers = Vec::new();
        // Without `from`, each local name has to be a variable.
        let mut not_a_variable = None;
        while !self.eat(Kind::RightBrace) {
            let start = self.start();
            if !self.at(Kind::Identifier) && not_a_variable.is_none() {
                not_a_variable = Some(self.unexpected());
            }
            let local = self.export_name()?;
            let exported = if self.eat_word(Name::AS) { self.export_name()? } else { local };
            specifiers.push(Specifier { local, exported, span: self.span_from(start) });
            self.separator(Kind::RightBrace)?;
        }
        if !self.eat_word(Name::FROM) {
            builder.local_exports.append(&mut specifiers);
            return not_a_variable.map_or_else(|| self.semicolon(), Err);
        }
        let request = self.module_request(&mut builder.module)?;
        builder.module.exports.extend(specifiers.into_iter().map(|Specifier { local, exported, span }| Export {
            name: exported,
            source: ExportSource::Indirect { request, name: ImportName::Named(local) },
            span,
        }));
        Ok(())
    }

    fn export_default(&mut self, span: Span, builder: &mut Builder) -> Parsed<StmtId> {
        if self.export_binding(Name::DEFAULT_EXPORT).is_some() {
            return self.fail(span, "Duplicate export of 'default'");
        }
        let statement = if self.word() == Name::FUNCTION || self.at_async_function() {
            let mut head = self.function_keywords();
            let name = if self.at(Kind::LeftParen) { None } else { Some(self.binding_identifier()?) };
            head.name = name.or(Some((Name::DEFAULT, span)));
            self.hoisted_function(head, name.unwrap_or((Name::DEFAULT_EXPORT, span)))?
        } else if self.word() == Name::CLASS && self.lexer.peek(1).kind == Kind::Identifier {
            self.class_declaration()?
        } else {
            let value = if self.word() == Name::CLASS {
                let (start, class) = (self.start(), self.class()?);
                self.expr(start, ExprKind::Class(class))
            } else {
                let value = self.assignment(In::Allowed)?;
                self.semicolon()?;
                value
            };
            let target = self.bind(Name::DEFAULT_EXPORT, span, BindingKind::Const)?;
            self.initialize(Pattern::Identifier(target), self.previous_end)?;
            self.stmt(span.start, StmtKind::ExportDefault { target, value })
        };
        let local = self.declared_names(statement)?.first().map_or(Name::DEFAULT_EXPORT, |name| name.0);
        builder.local_exports.push(Specifier { local, exported: Name::DEFAULT, span });
        Ok(statement)
    }
}
