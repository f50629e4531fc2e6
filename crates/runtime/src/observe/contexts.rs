//! The observer's record of each context, which outlives it.

use std::sync::Arc;

use hashbrown::HashMap;
use surmise_bytecode::{Function, Instr, Pc, Template};
use surmise_events::{ContextId, Site};

use super::reading::Reading;
use super::tally::Tally;
use crate::*;

/// For the source and bytecode of collected functions. Beyond it, only their time is remembered.
const RETIRED_BYTES: usize = 64 << 20;

/// An instruction of a context that may be gone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Spot {
    pub context: ContextId,
    pub pc: Pc,
}

impl Spot {
    pub fn of(position: Position) -> Spot {
        Spot { context: position.context.id, pc: position.pc }
    }
}

enum Life {
    /// Weak.
    Alive(Gc<Boxed<Context>>),
    Retired(Box<Retired>),
    Forgotten,
}

struct Retired {
    template: Arc<Template>,
    function: Function,
    /// The low half of the address that its instructions had.
    start: u32,
    warmth: f32,
    readings: Box<[Option<Reading>]>,
}

pub(super) struct Record {
    life: Life,
    pub is_builtin: bool,
    pub first_ran: u64,
    /// By instruction, and by the instruction of a built-in that it had called.
    pub tallies: HashMap<(Pc, Option<Spot>), Tally>,
    /// The caller under which each property site first ran.
    pub first_callers: Vec<(Pc, Spot)>,
}

fn warmth(context: &Context) -> f32 {
    context.heat as f32 / context.threshold as f32
}

impl Record {
    pub fn alive(&self) -> Option<Gc<Boxed<Context>>> {
        if let Life::Alive(context) = self.life { Some(context) } else { None }
    }

    pub fn template(&self) -> Option<&Template> {
        match &self.life {
            Life::Alive(context) => Some(&context.code.template),
            Life::Retired(retired) => Some(&retired.template),
            Life::Forgotten => None,
        }
    }

    /// `None` unless it has run.
    pub fn function(&self) -> Option<&Function> {
        match &self.life {
            Life::Alive(context) => context.has_run().then(|| &context.code.body().function),
            Life::Retired(retired) => Some(&retired.function),
            Life::Forgotten => None,
        }
    }

    pub fn reading(&self, pc: Pc) -> Option<Reading> {
        match &self.life {
            Life::Alive(context) => Reading::of(context, self.function()?.code.get(pc.index())?),
            Life::Retired(retired) => *retired.readings.get(pc.index())?,
            Life::Forgotten => None,
        }
    }

    pub fn warmth(&self) -> f32 {
        match &self.life {
            Life::Alive(context) => warmth(context),
            Life::Retired(retired) => retired.warmth,
            Life::Forgotten => 0.0,
        }
    }
}

pub(super) struct Contexts {
    /// The first stands for the contexts that are older than the observer.
    records: Vec<Record>,
    /// Those from `young` on are new since the last collection.
    alive: Vec<ContextId>,
    young: usize,
    retired_bytes: usize,
    /// The text of the last source that was charged for.
    last_source: usize,
}

impl Default for Contexts {
    fn default() -> Contexts {
        let mut contexts =
            Contexts { records: Vec::new(), alive: Vec::new(), young: 0, retired_bytes: 0, last_source: 0 };
        contexts.push(Life::Forgotten, true);
        contexts
    }
}

impl std::ops::Index<ContextId> for Contexts {
    type Output = Record;

    fn index(&self, id: ContextId) -> &Record {
        &self.records[id.0 as usize]
    }
}

impl std::ops::IndexMut<ContextId> for Contexts {
    fn index_mut(&mut self, id: ContextId) -> &mut Record {
        &mut self.records[id.0 as usize]
    }
}

impl Contexts {
    /// Later contexts go unrecorded.
    const MAX: usize = 1 << 20;

    fn push(&mut self, life: Life, is_builtin: bool) -> ContextId {
        self.records.push(Record {
            life,
            is_builtin,
            first_ran: 0,
            tallies: HashMap::new(),
            first_callers: Vec::new(),
        });
        ContextId(self.records.len() as u32 - 1)
    }

    pub fn ids(&self) -> impl Iterator<Item = ContextId> + use<> {
        (0..self.records.len() as u32).map(ContextId)
    }

    /// The instruction whose address has this low half.
    pub(crate) fn instruction_at(&self, context: u32, address: u32) -> Option<Spot> {
        let record = self.records.get(context as usize)?;
        let start = match &record.life {
            Life::Alive(context) => context.start as usize as u32,
            Life::Retired(retired) => retired.start,
            Life::Forgotten => return None,
        };
        let pc = Pc(address.wrapping_sub(start) / size_of::<Instr>() as u32);
        (pc.index() < record.function()?.code.len()).then_some(Spot { context: ContextId(context), pc })
    }

    pub fn instruction(&self, spot: Spot) -> Option<&Instr> {
        self[spot.context].function()?.code.get(spot.pc.index())
    }

    pub fn site(&self, Spot { context, pc }: Spot) -> Option<Site> {
        let record = &self[context];
        Some(code::site_at(record.template()?, context, record.function()?.position(pc), pc))
    }

    pub fn start(&self, context: ContextId) -> Option<Site> {
        let template = self[context].template()?;
        Some(code::site_at(template, context, template.span.start, Pc(0)))
    }

    /// Copies what is needed of the contexts that are about to be freed.
    pub fn sweep(&mut self, visitor: &Visitor) {
        for id in self.alive.split_off(if visitor.is_full() { 0 } else { self.young }) {
            match self[id].alive() {
                Some(context) if !visitor.is_marked(context) => self[id].life = self.retire(&context),
                Some(_) | None => self.alive.push(id),
            }
        }
        self.young = self.alive.len();
    }

    fn retire(&mut self, context: &Context) -> Life {
        if !context.has_run() || self.retired_bytes > RETIRED_BYTES {
            return Life::Forgotten;
        }
        let (template, function) = (context.code.template.clone(), context.code.body().function.clone());
        let source = template.source.bytes();
        let is_charged = std::mem::replace(&mut self.last_source, source.as_ptr() as usize) == source.as_ptr() as usize;
        let is_shared = is_charged || template.span.end - template.span.start < source.len() as u32 / 2;
        self.retired_bytes += 1024 + 2 * size_of_val(&*function.code) + if is_shared { 0 } else { source.len() };
        let readings = function.code.iter().map(|instr| Reading::of(context, instr)).collect();
        let start = context.start as usize as u32;
        Life::Retired(Box::new(Retired { template, function, start, warmth: warmth(context), readings }))
    }
}

impl Vm {
    /// Gives a new context its number.
    #[inline]
    pub(crate) fn note_context(&mut self, context: Gc<Boxed<Context>>) {
        self.with_observer(|observer, _| {
            let contexts = &mut observer.contexts;
            if contexts.records.len() < Contexts::MAX {
                context.edit_untraced().id = contexts.push(Life::Alive(context), context.code.template.builtin);
                contexts.alive.push(context.id);
            }
        });
    }

    #[inline]
    pub(crate) fn note_first_run(&mut self, context: ContextId) {
        self.with_observer(|observer, _| observer.contexts[context].first_ran = observer.now());
    }
}
