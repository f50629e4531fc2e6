//! Recursive descent, with scopes resolved in the same pass.
//!
//! One grammar serves both passes over a function. At load, an inner function's nodes are built, checked, summed up
//! in a record and dropped. When a function is parsed again, its inner functions are stepped over by those records.

mod class;
mod declaration;
mod expression;
mod function;
mod literal;
mod loops;
mod module;
mod pattern;
mod primary;
mod program;
mod scopes;
mod statement;

pub(crate) use program::{Goal, load, reparse};

use crate::arena::{Arena, List, Node};
use crate::ast::{Expr, ExprId, ExprKind, FunctionKind, LazyIndex, Stmt, StmtId, StmtKind};
use crate::error::{ErrorKind, SyntaxError};
use crate::lazy::{FreeName, FunctionRecord, Outline};
use crate::lexer::{Kind, LexError, Lexer};
use crate::names::Name;
use crate::options::{Options, stack_address};
use crate::source::{Source, Span};

/// The bytes of source between two reports to the supervisor.
const REPORT_SPACING: u32 = 1 << 14;

/// Boxed, so that a result fits in registers.
type Parsed<T> = Result<T, Box<SyntaxError>>;

/// Whether `in` is an operator here; in the head of a `for` it is not.
#[derive(Clone, Copy, PartialEq, Eq)]
enum In {
    Allowed,
    Forbidden,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Await {
    #[default]
    Identifier,
    Operator,
    Reserved,
}

/// What the nearest function that is not an arrow lets code use.
#[derive(Clone, Copy, Default)]
struct Inherited {
    new_target: bool,
    super_property: bool,
    super_call: bool,
    forbids_arguments: bool,
}

impl Inherited {
    fn inside(self, kind: FunctionKind) -> Inherited {
        use FunctionKind::*;
        let method = Inherited { new_target: true, super_property: true, super_call: false, forbids_arguments: false };
        match kind {
            Arrow => self,
            Normal => Inherited { super_property: false, ..method },
            Method | Getter | Setter | BaseConstructor => method,
            DerivedConstructor => Inherited { super_call: true, ..method },
            ClassInitializer => Inherited { forbids_arguments: true, ..method },
        }
    }
}

/// The state that each function starts afresh.
#[derive(Clone, Copy, Default)]
struct Context {
    strict: bool,
    is_generator: bool,
    awaits: Await,
    inherited: Inherited,
    can_return: bool,
    can_break: bool,
    /// Also in a loop's test and update.
    in_loop: bool,
    first_label: usize,
    /// The latest `yield` or `await` expression, and the latest `await` as an identifier. What was parsed as an
    /// expression may turn out to be parameters, which forbid them.
    last_suspension: Option<u32>,
    last_await_identifier: Option<u32>,
}

/// Where the records of inner functions go, or come from.
enum Pass<'s> {
    Load { functions: Vec<FunctionRecord>, free_names: Vec<FreeName> },
    Reparse { outline: &'s Outline, children: Vec<LazyIndex> },
}

struct Parser<'s> {
    source: &'s Source,
    options: Options<'s>,
    lexer: Lexer<'s>,
    previous_end: u32,
    /// Where in the source the supervisor is next asked.
    next_report: u32,
    arena: Arena,
    /// The items of the lists being parsed.
    scratch: Arena,
    context: Context,
    scopes: scopes::Scopes,
    labels: Vec<statement::Label>,
    pass: Pass<'s>,
    is_module: bool,
    /// The nodes being built will be dropped, so literals need no values.
    checking_only: bool,
    /// Where the next function to step over starts, if it is an arrow.
    next_arrow_start: Option<u32>,
    cover_error: Option<pattern::CoverError>,
    arrow_head: Option<function::ArrowHead>,
}

impl<'s> Parser<'s> {
    fn new(source: &'s Source, options: &Options<'s>, pass: Pass<'s>, is_module: bool) -> Box<Self> {
        Box::new(Parser {
            source,
            options: *options,
            lexer: Lexer::new(source.bytes(), !is_module, options.supervisor),
            previous_end: 0,
            next_report: REPORT_SPACING,
            arena: Arena::default(),
            scratch: Arena::default(),
            context: Context::default(),
            scopes: scopes::Scopes::default(),
            labels: Vec::new(),
            pass,
            is_module,
            checking_only: false,
            next_arrow_start: None,
            cover_error: None,
            arrow_head: None,
        })
    }

    #[inline]
    fn kind(&self) -> Kind {
        self.lexer.token.kind
    }

    #[inline]
    fn word(&self) -> Name {
        self.lexer.token.word
    }

    #[inline]
    fn start(&self) -> u32 {
        self.lexer.token.start
    }

    #[inline]
    fn on_new_line(&self) -> bool {
        self.lexer.token.newline_before
    }

    #[inline]
    fn span_from(&self, start: u32) -> Span {
        Span::new(start, self.previous_end)
    }

    #[inline]
    fn advance(&mut self) {
        self.previous_end = self.lexer.token.end;
        self.lexer.advance();
        if self.previous_end >= self.next_report {
            self.report();
        }
    }

    /// Once the supervisor has objected, every token is an invalid one.
    #[cold]
    fn report(&mut self) {
        let records = match &self.pass {
            Pass::Load { functions, free_names } => size_of_val(&**functions) + size_of_val(&**free_names),
            Pass::Reparse { .. } => 0,
        };
        // Names and open scopes take about as much again as the nodes.
        let bytes = 2 * (self.arena.bytes() + self.scratch.bytes()) + records;
        if self.next_report != 0 && self.options.supervisor.is_none_or(|allows| allows(bytes)) {
            self.next_report = self.previous_end + REPORT_SPACING;
        } else {
            self.next_report = 0;
            self.lexer.error = LexError { span: self.lexer.token.span(), message: crate::error::CANCELLED };
            (self.lexer.token.kind, self.lexer.token.word) = (Kind::Invalid, Name::EMPTY);
        }
    }

    #[inline(always)]
    fn at(&self, kind: Kind) -> bool {
        self.kind() == kind
    }

    #[inline(always)]
    fn eat(&mut self, kind: Kind) -> bool {
        let found = self.at(kind);
        if found {
            self.advance();
        }
        found
    }

    #[inline]
    fn eat_word(&mut self, word: Name) -> bool {
        let found = self.word() == word;
        if found {
            self.advance();
        }
        found
    }

    #[inline(always)]
    fn expect(&mut self, kind: Kind) -> Parsed<()> {
        if self.eat(kind) { Ok(()) } else { Err(self.unexpected()) }
    }

    fn expect_word(&mut self, word: Name) -> Parsed<()> {
        if self.eat_word(word) { Ok(()) } else { Err(self.unexpected()) }
    }

    /// Consumes the comma after an item of a list, unless `close` comes instead.
    #[inline(always)]
    fn separator(&mut self, close: Kind) -> Parsed<bool> {
        if self.at(close) { Ok(false) } else { self.expect(Kind::Comma).map(|()| true) }
    }

    fn at_statement_end(&self) -> bool {
        matches!(self.kind(), Kind::Semicolon | Kind::RightBrace | Kind::End) || self.on_new_line()
    }

    #[inline]
    fn semicolon(&mut self) -> Parsed<()> {
        if self.eat(Kind::Semicolon) || self.at_statement_end() { Ok(()) } else { Err(self.unexpected()) }
    }

    #[inline]
    fn expr(&mut self, start: u32, kind: ExprKind) -> ExprId {
        self.arena.add(Expr { kind, span: self.span_from(start), parenthesized: false, trailing_comma: false })
    }

    #[inline]
    fn stmt(&mut self, start: u32, kind: StmtKind) -> StmtId {
        self.arena.add(Stmt { kind, span: self.span_from(start) })
    }

    /// The items added to `scratch` since it held `from` of their type.
    #[inline]
    fn list<T: Node>(&mut self, from: usize) -> List<T> {
        self.arena.add_list(&mut self.scratch, from)
    }

    #[inline(always)]
    fn check_stack(&self) -> Parsed<()> {
        if stack_address() < self.options.stack_limit { Err(self.stack_overflow()) } else { Ok(()) }
    }

    #[cold]
    fn stack_overflow(&self) -> Box<SyntaxError> {
        let mut error = self.error(self.lexer.token.span(), "Maximum call stack size exceeded");
        error.kind = ErrorKind::StackOverflow;
        error
    }

    #[cold]
    fn error(&self, span: Span, message: &str) -> Box<SyntaxError> {
        Box::new(SyntaxError { kind: ErrorKind::Syntax, message: message.into(), span, source: self.source.clone() })
    }

    #[inline]
    fn fail<T>(&self, span: Span, message: &str) -> Parsed<T> {
        Err(self.error(span, message))
    }

    #[inline]
    fn fail_here<T>(&self, message: &str) -> Parsed<T> {
        self.fail(self.lexer.token.span(), message)
    }

    /// An error whose message has `name` in place of `%`.
    #[cold]
    fn error_naming(&self, span: Span, message: &str, name: Name) -> Box<SyntaxError> {
        self.error(span, &message.replace('%', &self.lexer.names.text(name).to_string()))
    }

    #[cold]
    fn lex_error(&self, error: LexError) -> Box<SyntaxError> {
        self.error(error.span, error.message)
    }

    #[cold]
    fn unexpected(&self) -> Box<SyntaxError> {
        use Kind::*;
        let token = self.lexer.token;
        let message = match token.kind {
            Invalid => return self.lex_error(self.lexer.error),
            End => "Unexpected end of input",
            Number | BigInt => "Unexpected number",
            String => "Unexpected string",
            Backtick => "Unexpected template string",
            Keyword if token.word != token.name => "Keyword must not contain escaped characters",
            Keyword if token.word == Name::ENUM => "Unexpected reserved word",
            Identifier | PrivateName => "Unexpected identifier '%'",
            Keyword | LeftParen | RightParen | LeftBracket | RightBracket | LeftBrace | RightBrace | Dot | Ellipsis
            | Semicolon | Comma | Colon | Question | QuestionDot | Arrow | Not | Tilde | Equals | CompoundAssign(_)
            | Update(_) | Binary(_) | Logical(_) => "Unexpected token '%'",
        };
        let spelling = std::string::String::from_utf8_lossy(self.lexer.slice(token.span()));
        self.error(token.span(), &message.replace('%', &spelling))
    }

    /// Consumes a name that is not reserved here.
    #[inline]
    fn identifier(&mut self) -> Parsed<Name> {
        if !self.at(Kind::Identifier) {
            return Err(self.unexpected());
        }
        let name = self.lexer.token.name;
        self.check_identifier(name, self.lexer.token.span())?;
        self.advance();
        Ok(name)
    }

    #[inline]
    fn check_identifier(&mut self, name: Name, span: Span) -> Parsed<()> {
        if name.is_restricted() { self.check_restricted_identifier(name, span) } else { Ok(()) }
    }

    #[inline(never)]
    fn check_restricted_identifier(&mut self, name: Name, span: Span) -> Parsed<()> {
        if name == Name::AWAIT {
            self.context.last_await_identifier = Some(span.start);
        }
        if name.is_reserved()
            || (name == Name::AWAIT && (self.is_module || self.context.awaits != Await::Identifier))
            || (name == Name::YIELD && self.context.is_generator)
        {
            return self.fail(span, "Unexpected reserved word");
        }
        if self.context.strict && name.is_reserved_in_strict_code() {
            return self.fail(span, "Unexpected strict mode reserved word");
        }
        Ok(())
    }

    /// What strict code forbids of a name that is bound or assigned.
    #[inline]
    fn check_strict_target(&self, name: Name, span: Span) -> Parsed<()> {
        if !(name.is_restricted() && self.context.strict) || name == Name::AWAIT {
            Ok(())
        } else if name.is_eval_or_arguments() {
            self.fail(span, "Unexpected eval or arguments in strict mode")
        } else {
            self.fail(span, "Unexpected strict mode reserved word")
        }
    }

    /// Consumes a name that a declaration binds.
    #[inline]
    fn binding_identifier(&mut self) -> Parsed<(Name, Span)> {
        let span = self.lexer.token.span();
        let name = self.identifier()?;
        self.check_strict_target(name, span)?;
        Ok((name, span))
    }

    /// Consumes any name, reserved or not.
    #[inline]
    fn identifier_name(&mut self) -> Parsed<Name> {
        if !self.lexer.token.is_identifier_name() {
            return Err(self.unexpected());
        }
        let name = self.lexer.token.name;
        self.advance();
        Ok(name)
    }
}
