//! What is kept of a function between the check at load and its first call.
//!
//! Loading writes one record for every function, however deeply nested: where it is, and which outer names it and
//! its inner functions use. Parsing a function again steps over each inner function and replays that list instead,
//! so every byte is parsed at most twice.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use crate::ast::{FunctionInfo, LazyIndex};
use crate::chain::ScopeChain;
use crate::names::{Name, Names, Text};
use crate::source::Source;

/// A checked function that [`parse_function`](crate::parse_function) can parse again, on any thread.
#[derive(Clone)]
pub struct LazyFunction {
    pub(crate) outline: Arc<Outline>,
    pub(crate) index: LazyIndex,
    pub(crate) chain: ScopeChain,
}

impl LazyFunction {
    /// What is known without parsing it again.
    pub fn info(&self) -> &FunctionInfo {
        &self.record().info
    }

    /// See [`Function::name`](crate::ast::Function::name).
    pub fn name(&self) -> Option<Text<'_>> {
        self.record().name.map(|name| self.outline.names.text(name))
    }

    /// The text that it is part of.
    pub fn source(&self) -> &Source {
        &self.outline.source
    }

    pub(crate) fn record(&self) -> &FunctionRecord {
        &self.outline.functions[self.index.0 as usize]
    }
}

impl fmt::Debug for LazyFunction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("LazyFunction").field("name", &self.name()).field("info", self.info()).finish()
    }
}

/// All the functions of one script, module or piece of eval code.
pub(crate) struct Outline {
    pub(crate) source: Source,
    pub(crate) is_module: bool,
    pub(crate) names: Arc<Names>,
    /// In the order in which they end, so a function comes right after its descendants.
    pub(crate) functions: Vec<FunctionRecord>,
    pub(crate) free_names: Vec<FreeName>,
}

impl Outline {
    /// The functions directly inside one, last first.
    pub(crate) fn children(&self, parent: LazyIndex) -> Vec<LazyIndex> {
        let mut earlier = &self.functions[..parent.0 as usize];
        let start = self.functions[parent.0 as usize].parameters_start;
        let mut children = Vec::new();
        while let Some((child, rest)) = earlier.split_last()
            && child.info.span.end > start
        {
            children.push(LazyIndex(rest.len() as u32));
            let is_outside = |record: &FunctionRecord| record.info.span.end <= child.parameters_start;
            earlier = if rest.last().is_none_or(is_outside) { rest } else { &rest[..rest.partition_point(is_outside)] };
        }
        children
    }
}

#[derive(Clone)]
pub(crate) struct FunctionRecord {
    pub(crate) info: FunctionInfo,
    pub(crate) name: Option<Name>,
    pub(crate) sees_own_name: bool,
    /// The offset that the enclosing code has passed by the time that a closure exists.
    pub(crate) created_at: u32,
    /// For an arrow, its very start.
    pub(crate) parameters_start: u32,
    /// The `in` operator is allowed in an arrow's expression body.
    pub(crate) allows_in: bool,
    pub(crate) free_names: Range<u32>,
}

#[derive(Clone, Copy)]
pub(crate) struct FreeName {
    pub(crate) name: Name,
    pub(crate) assigned: bool,
}
