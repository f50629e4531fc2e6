//! A JavaScript parser made for an engine: source text in; an arena AST with resolved scopes, or the first early
//! error, out. Inner functions are checked at load, and parsed again when they are first needed.

mod arena;
pub mod ast;
mod chain;
mod error;
mod lazy;
mod module;
mod names;
mod options;
mod scope;
mod source;
mod tree;
mod wtf8;

pub use arena::{Id, List, Node};
pub use chain::ScopeChain;
pub use error::{ErrorKind, SyntaxError};
pub use lazy::LazyFunction;
pub use module::{Export, ExportSource, Import, ImportName, Module, ModuleRequest, RequestIndex};
pub use names::{Name, Text};
pub use options::{DynamicFunction, Options, RegExpValidator};
pub use scope::{
    Binding, BindingId, BindingKind, HoistedFunction, Mutability, PrivateKind, RefId, Reference, Scope, ScopeId,
    ScopeKind, TopLevelDeclaration, TopLevelKind, VarTarget,
};
pub use source::{LineColumn, Source, Span};
pub use tree::{Ast, ParsedFunction, Program, ProgramKind};

pub fn parse_script(source: &Source, options: &Options) -> Result<Program, SyntaxError> {
    unimplemented!("{source:?} {}", options.strict)
}

pub fn parse_module(source: &Source, options: &Options) -> Result<Program, SyntaxError> {
    parse_script(source, options)
}

/// Parses the argument of a direct `eval`. The chain also decides whether `new.target`, `super`, `arguments` and
/// private names are allowed. The code runs in the environment of the call.
pub fn parse_direct_eval(source: &Source, _chain: &ScopeChain, options: &Options) -> Result<Program, SyntaxError> {
    parse_script(source, options)
}

pub fn parse_indirect_eval(source: &Source, options: &Options) -> Result<Program, SyntaxError> {
    parse_direct_eval(source, &ScopeChain::default(), options)
}

/// Gives a script, in a new source called `name`, whose one statement is an expression that creates the function.
pub fn parse_dynamic_function(
    name: &str,
    _function: &DynamicFunction,
    options: &Options,
) -> Result<Program, SyntaxError> {
    parse_script(&Source::new(name, ""), options)
}

/// Parses a lazy function again. It has been checked, so only the stack limit can make this fail.
pub fn parse_function(function: &LazyFunction, options: &Options) -> Result<ParsedFunction, SyntaxError> {
    unimplemented!("{function:?} {}", options.strict)
}
