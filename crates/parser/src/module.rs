//! What a module imports and exports.

use crate::names::Name;
use crate::scope::BindingId;
use crate::source::Span;

#[derive(Debug, Default)]
pub struct Module {
    /// One for each `import` or `export … from`, in source order.
    pub requests: Vec<ModuleRequest>,
    pub imports: Vec<Import>,
    pub exports: Vec<Export>,
    /// The requests of `export * from`.
    pub star_exports: Vec<RequestIndex>,
    pub has_top_level_await: bool,
}

/// An index into [`Module::requests`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RequestIndex(pub u32);

#[derive(Debug)]
pub struct ModuleRequest {
    pub specifier: Name,
    /// Keys and values.
    pub attributes: Vec<(Name, Name)>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ImportName {
    Named(Name),
    Namespace,
}

#[derive(Clone, Copy, Debug)]
pub struct Import {
    pub request: RequestIndex,
    pub name: ImportName,
    pub binding: BindingId,
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub struct Export {
    pub name: Name,
    pub source: ExportSource,
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub enum ExportSource {
    /// It has a slot in the module's environment, and is never an import.
    Local(BindingId),
    /// `export … from`, or the export of an imported name.
    Indirect { request: RequestIndex, name: ImportName },
}
