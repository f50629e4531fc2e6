//! What is known of a function before it is compiled.

use std::sync::Arc;

use surmise_parser::{LazyFunction, ScopeChain, Source, Span};

use crate::{EnvSlot, Function, Text};

/// What calling a function does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FunctionKind {
    /// Written with the `function` keyword, and so a constructor too.
    Normal,
    /// `() => …`, unless it is async.
    Arrow,
    /// Also an accessor, or a class's initializer.
    Method,
    /// The constructor of a class without `extends`.
    BaseConstructor,
    /// The constructor of a class with `extends`.
    DerivedConstructor,
    /// This and the next two cover methods and arrows as well.
    Generator,
    /// Gives a promise.
    Async,
    /// Gives an async generator.
    AsyncGenerator,
    /// The top level of a script.
    Script,
    /// The top level of eval code.
    Eval,
    /// The top level of a module.
    Module,
}

impl FunctionKind {
    /// Whether `new` may be used on it.
    pub fn is_constructor(self) -> bool {
        self == FunctionKind::Normal || self.is_class_constructor()
    }

    /// Whether only `new` may be used on it.
    pub fn is_class_constructor(self) -> bool {
        matches!(self, FunctionKind::BaseConstructor | FunctionKind::DerivedConstructor)
    }

    /// Whether it may yield.
    pub fn is_generator(self) -> bool {
        matches!(self, FunctionKind::Generator | FunctionKind::AsyncGenerator)
    }

    /// Whether it may suspend.
    pub fn is_coroutine(self) -> bool {
        self.is_generator() || matches!(self, FunctionKind::Async | FunctionKind::Module)
    }
}

/// A function that may not be compiled yet. It belongs to no heap or realm.
#[derive(Debug)]
pub struct Template {
    /// The initial `name` property.
    pub name: Text,
    /// The initial `length` property.
    pub length: u32,
    /// What calling it does.
    pub kind: FunctionKind,
    /// It is strict code.
    pub strict: bool,
    /// It is part of the engine: see [`compile_builtin`](crate::compile_builtin).
    pub builtin: bool,
    /// The text that it is part of.
    pub source: Source,
    /// What `toString` shows.
    pub span: Span,
    /// The `a.b` of `a.b = function () {}`; otherwise empty.
    pub(crate) assigned_to: Span,
    pub(crate) exports: ExportedSlots,
    pub(crate) body: Body,
}

impl Template {
    /// Whether it is a whole script, module or piece of eval code.
    pub fn is_top_level(&self) -> bool {
        matches!(self.body, Body::TopLevel)
    }

    /// What to call the function in a report: its name, or else the property that it was assigned to. May be empty.
    pub fn display_name(&self) -> String {
        if self.name.is_empty() {
            crate::source_map::quote(&self.source, self.assigned_to)
        } else {
            self.name.to_string()
        }
    }
}

/// The sorted slots that the enclosing module exports; `None` outside a module.
pub(crate) type ExportedSlots = Option<Arc<[EnvSlot]>>;

#[derive(Debug)]
pub(crate) enum Body {
    Lazy(LazyFunction),
    /// Code that cannot be parsed on its own, and so is compiled with its surroundings.
    Compiled(Box<Function>),
    /// A script, a module or eval code, whose function is handed over with its template.
    TopLevel,
}

/// A script, a module or eval code. It runs as an ordinary function without arguments, whose `this` is the global
/// `this` and whose result is the completion value.
#[derive(Debug)]
pub struct Compiled {
    /// Describes the top level.
    pub template: Arc<Template>,
    /// The top level's bytecode.
    pub function: Function,
    /// About how much memory the source takes for as long as any of its functions lives.
    pub retained_bytes: usize,
}

/// What direct `eval` must know of the place that calls it.
#[derive(Clone, Debug)]
pub struct EvalSite {
    pub(crate) chain: ScopeChain,
    pub(crate) strict: bool,
    pub(crate) exports: ExportedSlots,
}
