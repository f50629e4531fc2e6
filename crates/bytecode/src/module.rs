//! What a module imports and exports, for the linker.

use surmise_parser::{Ast, Module, Span};

use crate::{EnvSlot, Text};

/// What linking needs to know of a module.
#[derive(Clone, Debug)]
pub struct ModuleInfo {
    /// One for each `import` or `export … from`, in source order. Every `request` below is an index into these.
    pub requests: Box<[ModuleRequest]>,
    /// The names that it imports.
    pub imports: Box<[Import]>,
    /// The names that it exports, apart from those of `export * from`.
    pub exports: Box<[Export]>,
    /// The requests of `export * from`.
    pub star_exports: Box<[usize]>,
    /// It awaits outside any function.
    pub has_top_level_await: bool,
}

/// A module that is imported from.
#[derive(Clone, Debug)]
pub struct ModuleRequest {
    /// The string that names it.
    pub specifier: Text,
    /// Keys and values.
    pub attributes: Box<[(Text, Text)]>,
    /// Where it is in the source.
    pub span: Span,
}

/// What is taken from another module.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ImportName {
    /// One export, which may be `default`.
    Named(Text),
    /// `*`: all of them, as an object.
    Namespace,
}

/// A name that an `import` binds.
#[derive(Clone, Debug)]
pub struct Import {
    /// The position, among the module's requests, of the one that it comes from.
    pub request: usize,
    /// What it takes from there.
    pub name: ImportName,
    /// Where the importer reads it, in its own environment.
    pub slot: EnvSlot,
    /// Where it is in the source.
    pub span: Span,
}

/// A name that a module exports.
#[derive(Clone, Debug)]
pub struct Export {
    /// As importers see it.
    pub name: Text,
    /// Where its value lives.
    pub source: ExportSource,
    /// Where it is in the source.
    pub span: Span,
}

/// Where an export's value lives.
#[derive(Clone, Debug)]
pub enum ExportSource {
    /// A variable of the module's environment, which holds the hole until it is initialized.
    Local(EnvSlot),
    /// `export … from`, or the export of an imported name.
    Indirect {
        /// The position, among the module's requests, of the one that it comes from.
        request: usize,
        /// What it takes from there.
        name: ImportName,
    },
}

impl ModuleInfo {
    pub(crate) fn new(ast: &Ast, module: &Module) -> ModuleInfo {
        let text = |name| Text::from(ast.text(name));
        let slot = |binding: surmise_parser::BindingId| {
            EnvSlot(ast[binding].slot.expect("imports and exports live in the environment"))
        };
        let import_name = |name| match name {
            surmise_parser::ImportName::Named(name) => ImportName::Named(text(name)),
            surmise_parser::ImportName::Namespace => ImportName::Namespace,
        };
        let requests = module.requests.iter().map(|request| ModuleRequest {
            specifier: text(request.specifier),
            attributes: request.attributes.iter().map(|&(key, value)| (text(key), text(value))).collect(),
            span: request.span,
        });
        let imports = module.imports.iter().map(|import| Import {
            request: import.request.0 as usize,
            name: import_name(import.name),
            slot: slot(import.binding),
            span: import.span,
        });
        let exports = module.exports.iter().map(|export| Export {
            name: text(export.name),
            source: match export.source {
                surmise_parser::ExportSource::Local(binding) => ExportSource::Local(slot(binding)),
                surmise_parser::ExportSource::Indirect { request, name } => {
                    ExportSource::Indirect { request: request.0 as usize, name: import_name(name) }
                }
            },
            span: export.span,
        });
        ModuleInfo {
            requests: requests.collect(),
            imports: imports.collect(),
            exports: exports.collect(),
            star_exports: module.star_exports.iter().map(|request| request.0 as usize).collect(),
            has_top_level_await: module.has_top_level_await,
        }
    }

    pub(crate) fn exported_slots(&self) -> std::sync::Arc<[EnvSlot]> {
        let locals = self.exports.iter().filter_map(|export| match export.source {
            ExportSource::Local(slot) => Some(slot),
            ExportSource::Indirect { .. } => None,
        });
        let mut slots: Vec<_> = locals.collect();
        slots.sort_unstable();
        slots.into()
    }
}
