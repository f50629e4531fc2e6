//! Taking back what a site has learned, to see whether it has settled since.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};

use surmise_bytecode::Instr;
use surmise_object::Types;

use crate::vector::Site;
use crate::{KeyedFlags, Operands, PropertySite, Vector};

/// A property site that has met no more shapes than this is worth compiling again.
const SETTLED_SHAPES: usize = 4;
const SETTLED_TARGETS: usize = 2;

/// What a site had given up on. It holds no cell, so it can be kept anywhere.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Breadth(Kind);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Kind {
    Operands(Operands),
    Property { own_slots: bool },
    Keyed { flags: KeyedFlags, own_slots: bool },
    Call,
}

/// What a site has met since it was [cleared](Vector::clear).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trial {
    /// It has not run.
    Idle,
    /// As much as before.
    Broad,
    /// Little. Two trials that met the same are equal.
    Narrow(u64),
}

fn fingerprint(item: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(item)
}

fn shapes_met(site: &PropertySite) -> Trial {
    match site.entries().count() {
        0 if !site.is_megamorphic() => Trial::Idle,
        1..=SETTLED_SHAPES => Trial::Narrow(site.entries().fold(0, |all, entry| all ^ fingerprint(entry.shape))),
        _ => Trial::Broad,
    }
}

impl Site<'_> {
    fn breadth(&self) -> Option<Kind> {
        match self {
            Site::Operands(seen) => {
                let types = seen.inputs();
                (types.intersects(Types::NUMBER) && !Types::NUMBER.contains(types)).then_some(Kind::Operands(**seen))
            }
            Site::Property(site) => site.is_megamorphic().then(|| Kind::Property { own_slots: site.uses_own_slots() }),
            Site::Keyed(site) => (site.state() == surmise_events::CacheState::Megamorphic)
                .then(|| Kind::Keyed { flags: site.flags, own_slots: site.named.uses_own_slots() }),
            Site::Call(site) => site.is_megamorphic().then_some(Kind::Call),
            Site::Alloc(_) | Site::Entry(_) => None,
        }
    }
}

/// The instruction that each method takes must be one of the vector's function.
impl Vector {
    /// Whether the instruction's site is megamorphic, or has met numbers as well as something else.
    pub fn is_broad(&self, instr: &Instr) -> bool {
        self.site_of(instr).is_some_and(|site| site.breadth().is_some())
    }

    /// Makes a broad site forget what it has met. Gives what [`restore`](Self::restore) needs.
    pub fn clear(&self, instr: &Instr) -> Option<Breadth> {
        let site = self.site_of(instr)?;
        let breadth = site.breadth()?;
        match site {
            Site::Operands(seen) => *seen = Operands::default(),
            Site::Property(site) => *site = PropertySite::default(),
            Site::Keyed(site) => site.forget_keys(),
            Site::Call(site) => site.forget_targets(),
            Site::Alloc(_) | Site::Entry(_) => {}
        }
        Some(Breadth(breadth))
    }

    /// What the site has met since it was cleared.
    pub fn trial(&self, instr: &Instr) -> Trial {
        match self.site_of(instr) {
            Some(site) if site.breadth().is_some() => Trial::Broad,
            Some(Site::Operands(seen)) if !seen.never_ran() => Trial::Narrow(seen.0.bits().into()),
            Some(Site::Property(site)) => shapes_met(site),
            Some(Site::Keyed(site)) if site.flags.contains(KeyedFlags::ONE_NAME) => match shapes_met(&site.named) {
                Trial::Narrow(shapes) => Trial::Narrow(shapes ^ site.key.bits()),
                trial => trial,
            },
            Some(Site::Keyed(site)) if site.indexings().next().is_some() => Trial::Narrow(0),
            Some(Site::Call(site)) if site.targets().len() > SETTLED_TARGETS => Trial::Broad,
            Some(Site::Call(site)) if !site.targets().is_empty() => {
                Trial::Narrow(site.targets().iter().fold(0, |all, target| all ^ target.family.bits()))
            }
            Some(Site::Operands(_) | Site::Keyed(_) | Site::Call(_) | Site::Alloc(_) | Site::Entry(_)) | None => {
                Trial::Idle
            }
        }
    }

    /// Makes a site that was cleared at least as broad as it was.
    pub fn restore(&self, instr: &Instr, breadth: Breadth) {
        match (self.site_of(instr), breadth.0) {
            (Some(Site::Operands(seen)), Kind::Operands(earlier)) => seen.note(earlier.0),
            (Some(Site::Property(site)), Kind::Property { own_slots }) => site.give_up_again(own_slots),
            (Some(Site::Keyed(site)), Kind::Keyed { flags, own_slots }) => site.give_up_again(flags, own_slots),
            (Some(Site::Call(site)), Kind::Call) => site.give_up(),
            _ => unreachable!("a site keeps its kind"),
        }
    }
}
