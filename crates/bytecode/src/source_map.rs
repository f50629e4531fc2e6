//! From instructions back to source text.

use surmise_parser::{Source, Span};

use crate::Pc;

/// The longest text that is quoted whole, in bytes.
const QUOTE_LIMIT: usize = 80;

#[derive(Clone, Debug)]
pub(crate) struct SourceMap {
    pub(crate) source: Source,
    /// Each entry holds until the next. The first is for the first instruction.
    pub(crate) positions: Box<[(Pc, u32)]>,
    pub(crate) culprits: Box<[(Pc, Span)]>,
}

impl SourceMap {
    pub(crate) fn position(&self, pc: Pc) -> u32 {
        self.positions[self.positions.partition_point(|entry| entry.0 <= pc) - 1].1
    }

    pub(crate) fn culprit(&self, pc: Pc) -> Option<String> {
        let entry = self.culprits.binary_search_by_key(&pc, |entry| entry.0).ok()?;
        Some(quote(&self.source, self.culprits[entry].1))
    }
}

/// The text of a span on one line, without its beginning if it is long.
pub(crate) fn quote(source: &Source, span: Span) -> String {
    let bytes = source.slice(span);
    let skipped = bytes.len().saturating_sub(QUOTE_LIMIT);
    let text = String::from_utf8_lossy(&bytes[skipped..]);
    let text: String = text.trim_start_matches(char::REPLACEMENT_CHARACTER).lines().map(str::trim).collect();
    if skipped == 0 { text } else { format!("...{text}") }
}
