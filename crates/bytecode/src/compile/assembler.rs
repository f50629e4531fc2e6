//! Code in the making, whose jumps still name labels.

use surmise_parser::Span;

use crate::{AllocSlot, CallSlot, EntrySlot, Instr, Jump, KeyedSlot, PropertySlot, Switch, SwitchTable, TypeSlot};

// Blank feedback slots, which get their offsets once the code is final.
pub(super) const TYPES: TypeSlot = TypeSlot(0);
pub(super) const PROPERTY: PropertySlot = PropertySlot(0);
pub(super) const KEYED: KeyedSlot = KeyedSlot(0);
pub(super) const CALL: CallSlot = CallSlot(0);
pub(super) const ALLOC: AllocSlot = AllocSlot(0);
pub(super) const ENTRY: EntrySlot = EntrySlot(0);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Label(pub(super) u32);

impl From<Label> for Jump {
    fn from(label: Label) -> Jump {
        Jump(label.0 as i32)
    }
}

pub(super) struct Line {
    pub(super) instr: Instr,
    pub(super) position: u32,
    pub(super) handler: Option<Label>,
}

#[derive(Default)]
pub(super) struct Assembler {
    pub(super) lines: Vec<Line>,
    /// The line that each label stands before.
    pub(super) labels: Vec<usize>,
    pub(super) switches: Vec<Switch>,
    pub(super) culprits: Vec<(usize, Span)>,
    /// The source offset of the instructions to come.
    pub(super) position: u32,
    /// Where the instructions to come send what they throw.
    pub(super) handler: Option<Label>,
    last_header: Option<usize>,
}

impl Assembler {
    pub(super) fn emit(&mut self, instr: Instr) {
        self.lines.push(Line { instr, position: self.position, handler: self.handler });
    }

    pub(super) fn label(&mut self) -> Label {
        self.labels.push(0);
        Label(self.labels.len() as u32 - 1)
    }

    pub(super) fn bind(&mut self, label: Label) {
        self.labels[label.0 as usize] = self.lines.len();
    }

    pub(super) fn jump(&mut self, label: Label) {
        self.emit(Instr::Jump { to: label.into() });
    }

    pub(super) fn begin_loop(&mut self) -> Label {
        if self.last_header == Some(self.lines.len()) {
            self.emit(Instr::Nop {});
        }
        self.last_header = Some(self.lines.len());
        let header = self.label();
        self.bind(header);
        header
    }

    pub(super) fn end_loop(&mut self, header: Label) {
        self.emit(Instr::Loop { to: header.into(), slot: ENTRY });
    }

    pub(super) fn switch_table(&mut self, first: i32, targets: &[Label]) -> SwitchTable {
        self.switches.push(Switch { first, targets: targets.iter().map(|&label| label.into()).collect() });
        SwitchTable(self.switches.len() as u32 - 1)
    }

    /// Names the source text to quote if the last instruction fails.
    pub(super) fn blame(&mut self, span: Span) {
        self.culprits.push((self.lines.len() - 1, span));
    }
}
