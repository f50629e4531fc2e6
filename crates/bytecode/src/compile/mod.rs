//! The compiler from the syntax tree.
//!
//! One walk emits the code. Registers are handed out as a stack: a scope's variables, then temporaries, then the window
//! of a call. Jumps name labels and feedback slots are blank until [`layout`] has removed what cannot run.

mod assembler;
mod assignment;
mod call;
mod class;
mod closure;
mod compiler;
mod condition;
mod control;
mod coroutine;
mod expression;
mod function;
mod layout;
mod literal;
mod loops;
mod object;
mod operator;
mod pattern;
mod private;
mod program;
mod scope;
mod statement;
mod uses;
mod variable;

use self::compiler::Unit;
use self::program::compile_program;
use crate::template::Body;
use crate::{Compiled, DynamicFunction, EvalSite, Function, ModuleInfo, Options, Source, SyntaxError, Template};

/// Parses and checks a script, and compiles its top level. Its functions are compiled on demand.
pub fn compile_script(source: &Source, options: &Options) -> Result<Compiled, SyntaxError> {
    compile_program(&surmise_parser::parse_script(source, options)?, None, false, options)
}

/// Compiles a strict script that is part of the engine. In it, `$call(f, receiver, ...arguments)` calls,
/// `$define(object, key, value)` creates a data property, `$isObject(value)` tests, and `$Name(...arguments)` is the
/// [`RuntimeOp`](crate::RuntimeOp) of that name.
pub fn compile_builtin(source: &Source, options: &Options) -> Result<Compiled, SyntaxError> {
    compile_program(&surmise_parser::parse_script(source, &Options { strict: true, ..*options })?, None, true, options)
}

/// See [`RuntimeOp`](crate::RuntimeOp)'s module for how the code is linked and run.
pub fn compile_module(source: &Source, options: &Options) -> Result<(Compiled, ModuleInfo), SyntaxError> {
    let program = surmise_parser::parse_module(source, options)?;
    let surmise_parser::ProgramKind::Module(module) = &program.kind else { unreachable!("a module was asked for") };
    let info = ModuleInfo::new(&program.ast, module);
    Ok((compile_program(&program, Some(info.exported_slots()), false, options)?, info))
}

/// With a site this is a direct `eval`, whose code must be closed over the environment that the site passes.
pub fn compile_eval(source: &Source, site: Option<&EvalSite>, options: &Options) -> Result<Compiled, SyntaxError> {
    let program = match site {
        Some(site) => {
            surmise_parser::parse_direct_eval(source, &site.chain, &Options { strict: site.strict, ..*options })
        }
        None => surmise_parser::parse_indirect_eval(source, options),
    }?;
    compile_program(&program, site.and_then(|site| site.exports.clone()), false, options)
}

/// Gives a script, in a new source called `name`, whose result is the function.
pub fn compile_dynamic_function(
    name: &str,
    function: &DynamicFunction,
    options: &Options,
) -> Result<Compiled, SyntaxError> {
    compile_program(&surmise_parser::parse_dynamic_function(name, function, options)?, None, false, options)
}

impl Template {
    /// Compiles one of a function's children. `stack_limit` is the lowest stack address that may be reached.
    ///
    /// # Panics
    /// If the template came in a [`Compiled`], which has its function already.
    pub fn compile(&self, stack_limit: usize) -> Result<Function, SyntaxError> {
        self.compile_with(&Options { stack_limit, ..Options::default() })
    }

    /// Like [`compile`](Self::compile), with the stack limit and the supervisor of `options`.
    pub fn compile_with(&self, options: &Options) -> Result<Function, SyntaxError> {
        match &self.body {
            Body::Compiled(function) => Ok(Function::clone(function)),
            Body::Lazy(lazy) => {
                let options = Options { validate_regexp: None, strict: self.strict, ..*options };
                let parsed = surmise_parser::parse_function(lazy, &options)?;
                let unit = Unit::new(&parsed.ast, self.exports.clone(), self.builtin, &options);
                function::compile_function(&unit, parsed.function, Some(&self.name))
            }
            Body::TopLevel => panic!("top-level code is compiled when it is loaded"),
        }
    }
}
