//! Where in the source each variable is used, which tells when its register can stand for its value.

use surmise_parser::{Ast, BindingId, Reference, Span};

/// Both lists hold a binding's index and a source offset, in order.
pub(super) struct Uses {
    mentions: Vec<(u32, u32)>,
    writes: Vec<(u32, u32)>,
    locally: Vec<LocalUse>,
}

/// What the code of the tree itself, apart from its inner functions, does with a binding.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum LocalUse {
    Unread,
    Read,
    /// Some use may find it uninitialized.
    Checked,
}

impl Uses {
    pub(super) fn new(ast: &Ast) -> Uses {
        let mut uses = Uses {
            mentions: vec![],
            writes: vec![],
            locally: vec![LocalUse::Unread; ast.count::<surmise_parser::Binding>()],
        };
        ast.references().for_each(|reference| uses.add(&ast[reference]));
        uses.mentions.sort_unstable();
        uses.writes.sort_unstable();
        uses
    }

    fn add(&mut self, reference: &Reference) {
        let Some(binding) = reference.binding.filter(|_| !reference.is_declaration()) else { return };
        let entry = (binding.index() as u32, reference.position);
        if reference.is_write() {
            self.writes.push(entry);
        }
        if !reference.is_from_inner_function() {
            self.mentions.push(entry);
            let local = &mut self.locally[binding.index()];
            *local = if reference.needs_tdz_check { LocalUse::Checked } else { LocalUse::Read }.max(*local);
        }
    }

    pub(super) fn is_mentioned(&self, binding: BindingId, span: Span) -> bool {
        occurs(&self.mentions, binding, span)
    }

    pub(super) fn is_written(&self, binding: BindingId, span: Span) -> bool {
        occurs(&self.writes, binding, span)
    }

    pub(super) fn local_use(&self, binding: BindingId) -> LocalUse {
        self.locally[binding.index()]
    }
}

fn occurs(list: &[(u32, u32)], binding: BindingId, span: Span) -> bool {
    let binding = binding.index() as u32;
    span.start < span.end
        && list
            .get(list.partition_point(|&entry| entry < (binding, span.start)))
            .is_some_and(|&entry| entry < (binding, span.end))
}
