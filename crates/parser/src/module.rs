//! What a module imports and exports.

use crate::names::Name;
use crate::scope::BindingId;
use crate::source::Span;

/// A module's imports and exports.
#[derive(Debug, Default)]
pub struct Module {
    /// One for each `import` or `export … from`, in source order.
    pub requests: Vec<ModuleRequest>,
    /// The names that it imports.
    pub imports: Vec<Import>,
    /// The names that it exports, apart from those of `export * from`.
    pub exports: Vec<Export>,
    /// The requests of `export * from`.
    pub star_exports: Vec<RequestIndex>,
    /// It awaits outside any function.
    pub has_top_level_await: bool,
}

/// An index into [`Module::requests`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RequestIndex(pub u32);

/// A module that is imported from.
#[derive(Debug)]
pub struct ModuleRequest {
    /// The string that names it.
    pub specifier: Name,
    /// Keys and values.
    pub attributes: Vec<(Name, Name)>,
    /// Where it is in the source.
    pub span: Span,
}

/// What is taken from another module.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ImportName {
    /// One export, which may be `default`.
    Named(Name),
    /// `*`: all of them, as an object.
    Namespace,
}

/// A name that an `import` binds.
#[derive(Clone, Copy, Debug)]
pub struct Import {
    /// The module that it comes from.
    pub request: RequestIndex,
    /// What it takes from there.
    pub name: ImportName,
    /// The local name.
    pub binding: BindingId,
    /// Where it is in the source.
    pub span: Span,
}

/// A name that a module exports.
#[derive(Clone, Copy, Debug)]
pub struct Export {
    /// As importers see it.
    pub name: Name,
    /// Where its value lives.
    pub source: ExportSource,
    /// Where it is in the source.
    pub span: Span,
}

/// Where an export's value lives.
#[derive(Clone, Copy, Debug)]
pub enum ExportSource {
    /// It has a slot in the module's environment, and is never an import.
    Local(BindingId),
    /// `export … from`, or the export of an imported name.
    Indirect {
        /// The module that it comes from.
        request: RequestIndex,
        /// What it takes from there.
        name: ImportName,
    },
}
