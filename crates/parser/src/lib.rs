#![doc = include_str!("../README.md")]

mod arena;
pub mod ast;
mod chain;
mod error;
mod lazy;
mod lexer;
mod module;
mod names;
mod options;
mod parser;
mod scope;
mod source;
mod tree;
mod wtf8;

pub use arena::{Id, List, Node};
pub use chain::ScopeChain;
pub use error::{ErrorKind, SyntaxError};
pub use lazy::LazyFunction;
pub use module::{Export, ExportSource, Import, ImportName, Module, ModuleRequest, RequestIndex};
pub use names::{Name, Text, extend_in_pieces};
pub use options::{DynamicFunction, Options, RegExpValidator, Supervisor};
pub use scope::{
    Binding, BindingId, BindingKind, HoistedFunction, Mutability, PrivateKind, RefId, Reference, Scope, ScopeId,
    ScopeKind, TopLevelDeclaration, TopLevelKind, VarTarget,
};
pub use source::{LineColumn, Source, Span};
pub use tree::{Ast, ParsedFunction, Program, ProgramKind};

use parser::{Goal, load};

/// Checks a whole script, and gives the tree of its top level. Its functions stay lazy.
pub fn parse_script(source: &Source, options: &Options) -> Result<Program, SyntaxError> {
    load(source, Goal::Script, &ScopeChain::default(), options)
}

/// Like [`parse_script`], for a module.
pub fn parse_module(source: &Source, options: &Options) -> Result<Program, SyntaxError> {
    load(source, Goal::Module, &ScopeChain::default(), options)
}

/// Parses the argument of a direct `eval`. The chain also decides whether `new.target`, `super`, `arguments` and
/// private names are allowed. The code runs in the environment of the call.
pub fn parse_direct_eval(source: &Source, chain: &ScopeChain, options: &Options) -> Result<Program, SyntaxError> {
    load(source, Goal::Eval, chain, options)
}

/// Parses the argument of an `eval` that runs in the global scope.
pub fn parse_indirect_eval(source: &Source, options: &Options) -> Result<Program, SyntaxError> {
    parse_direct_eval(source, &ScopeChain::default(), options)
}

/// Gives a script, in a new source called `name`, whose one statement is an expression that creates the function.
pub fn parse_dynamic_function(
    name: &str,
    function: &DynamicFunction,
    options: &Options,
) -> Result<Program, SyntaxError> {
    let prefix = if function.is_async { "async " } else { "" };
    let star = if function.is_generator { "*" } else { "" };
    let mut text = format!("{prefix}function{star} anonymous(").into_bytes();
    let push = |text: &mut Vec<u8>, part| {
        let goes_on = || options.supervisor.is_none_or(|allows| allows(0));
        (goes_on() && wtf8::push_supervised(text, part, options.supervisor))
            .then_some(())
            .ok_or_else(|| SyntaxError::cancelled(name))
    };
    for (index, &parameter) in function.parameters.iter().enumerate() {
        if index > 0 {
            text.push(b',');
        }
        push(&mut text, parameter)?;
    }
    text.extend_from_slice(b"\n)");
    let goal = Goal::DynamicFunction { parameters_end: text.len() as u32 };
    text.extend_from_slice(b" {\n");
    push(&mut text, function.body)?;
    text.extend_from_slice(b"\n}");
    load(&Source::from_wtf8(name, text), goal, &ScopeChain::default(), options)
}

/// Parses a lazy function again. It has been checked, so only the stack limit can make this fail.
pub fn parse_function(function: &LazyFunction, options: &Options) -> Result<ParsedFunction, SyntaxError> {
    parser::reparse(function, options)
}
