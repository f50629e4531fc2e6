//! Puts an object's entries on one line, on a line each, or in columns.

use super::style::{length, width};

pub(super) const LINE_WIDTH: usize = 80;
/// A list with more entries is set in columns, if they are short.
const LONGEST_PLAIN_LIST: usize = 6;
const MAX_COLUMNS: usize = 12;
/// The comma and the space after an entry.
const SEPARATOR: usize = 2;

pub(super) fn plural(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Brackets {
    Curly,
    Square { all_numbers: bool },
}

pub(super) struct Block {
    /// What stands before the opening bracket; may be empty.
    pub heading: String,
    pub brackets: Brackets,
    pub entries: Vec<String>,
    /// One of the entries counts those that are left out.
    pub is_cut: bool,
    pub indent: usize,
    pub line_width: usize,
    /// What it contains nests little enough to be read on one line.
    pub is_shallow: bool,
}

impl Block {
    pub fn render(self) -> String {
        let (open, close) = if self.brackets == Brackets::Curly { ('{', '}') } else { ('[', ']') };
        let start = format!("{}{}{open}", self.heading, if self.heading.is_empty() { "" } else { " " });
        if self.entries.is_empty() {
            return format!("{start}{close}");
        }
        let rows = self.columns();
        if rows.is_none() && self.is_shallow && self.fits_after(&start) {
            return format!("{start} {} {close}", self.entries.join(", "));
        }
        let margin = format!("\n{}", " ".repeat(self.indent));
        format!("{start}{margin}  {}{margin}{close}", rows.unwrap_or(self.entries).join(&format!(",{margin}  ")))
    }

    fn fits_after(&self, start: &str) -> bool {
        const SLACK: usize = 10;
        let entries: usize = self.entries.iter().map(|entry| length(entry) + SEPARATOR).sum();
        self.indent + length(start) + entries + SLACK <= self.line_width
            && !start.contains('\n')
            && !self.entries.iter().any(|entry| entry.contains('\n'))
    }

    /// The rows of a table that is about as high as it is wide, if the entries suit one.
    fn columns(&self) -> Option<Vec<String>> {
        let Brackets::Square { all_numbers } = self.brackets else { return None };
        if self.entries.len() <= LONGEST_PLAIN_LIST {
            return None;
        }
        let (cells, note) = self.entries.split_at(self.entries.len() - usize::from(self.is_cut));
        let widths: Vec<usize> = cells.iter().map(|cell| width(cell) + SEPARATOR).collect();
        let (widest, total) = (*widths.iter().max()?, widths.iter().sum::<usize>());
        let is_even = total > 5 * widest || widest <= 6 + SEPARATOR;
        if 3 * widest + self.indent >= self.line_width || !is_even {
            return None;
        }
        // A character is this many times as high as wide, and uneven entries need less than the widest one does.
        const ASPECT: f64 = 2.5;
        let unevenness = (widest as f64 - total as f64 / self.entries.len() as f64).sqrt();
        let typical = (widest as f64 - 3.0 - unevenness).max(1.0);
        let square = (ASPECT * cells.len() as f64 / typical).sqrt().round() as usize;
        let count = square.min((self.line_width - self.indent) / widest).min(MAX_COLUMNS);
        if count <= 1 {
            return None;
        }
        let room: Vec<usize> = (0..count)
            .map(|column| widths.iter().skip(column).step_by(count).max().map_or(0, |widest| widest - SEPARATOR))
            .collect();
        let row = |cells: &[String]| {
            let padded = cells.iter().zip(&room).enumerate().map(|(column, (cell, &room))| {
                let comma = if column + 1 < cells.len() { ", " } else { "" };
                let padding = " ".repeat(if all_numbers || !comma.is_empty() { room - width(cell) } else { 0 });
                if all_numbers { format!("{padding}{cell}{comma}") } else { format!("{cell}{comma}{padding}") }
            });
            padded.collect::<String>()
        };
        Some(cells.chunks(count).map(row).chain(note.iter().cloned()).collect())
    }
}
