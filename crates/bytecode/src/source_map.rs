//! From instructions back to source text.

use surmise_parser::{Source, Span};

use crate::Pc;

/// The longest culprit that is quoted whole, in bytes.
const CULPRIT_LIMIT: usize = 80;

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
        let bytes = self.source.slice(self.culprits[entry].1);
        let skipped = bytes.len().saturating_sub(CULPRIT_LIMIT);
        let text = String::from_utf8_lossy(&bytes[skipped..]);
        let text: String = text.trim_start_matches(char::REPLACEMENT_CHARACTER).lines().map(str::trim).collect();
        Some(if skipped == 0 { text } else { format!("...{text}") })
    }
}
