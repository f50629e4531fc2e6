//! Finds the positions at which a match could start, far faster than trying each.
//!
//! The program is walked along all its paths at once, to learn which symbols can stand at each of a match's first
//! few offsets. If one offset allows only a few bytes, `memchr` looks for those; otherwise a shift-and scan checks
//! all the offsets at one table lookup per unit.

use crate::analysis::Analysis;
use crate::charset::{CharSet, LINE_TERMINATORS};
use crate::class::{Class, FewBytes, Symbol, SymbolSet};
use crate::ir::{Assertion, Pattern, UNBOUNDED};
use crate::program::{Instruction, Run};
use crate::text::{MAX_UNIT, Unit};

const MAX_WINDOW: usize = u8::BITS as usize;

/// What is known of where a pattern's matches start.
#[derive(Debug)]
pub struct Prefilter {
    /// What must stand at the start of any match.
    pub entry: SymbolSet,
    pub(crate) min_length: usize,
    /// A match starts no further than this from the end of the subject.
    reach: usize,
    /// Some path asserts `^`. The scan leaves those paths out, so position 0 is tried whatever it says.
    pub has_anchored_path: bool,
    scan: Scan,
    /// After a failed attempt, no match starts within or just after the run of this class that begins there.
    pub hopeless_run: Option<Class>,
}

#[derive(Debug)]
enum Scan {
    Nowhere,
    /// A match may be empty, so only `entry` can rule a position out.
    Entry,
    Window(Box<Window>),
}

#[derive(Debug)]
struct Window {
    length: usize,
    /// Bit `n` is set if the symbol cannot stand at offset `n`.
    forbidden: [u8; Symbol::COUNT],
    rarest: Option<(usize, FewBytes)>,
}

impl Prefilter {
    pub(crate) const NONE: Self = Self {
        entry: SymbolSet::ALL,
        min_length: 0,
        reach: usize::MAX,
        has_anchored_path: false,
        scan: Scan::Entry,
        hopeless_run: None,
    };

    pub(crate) fn new(pattern: &Pattern, analysis: &Analysis, code: &[Instruction]) -> Self {
        let facts = &analysis[pattern.root()];
        let entry = facts.entry(SymbolSet::ALL);
        let mut walk = Walk::over(code);
        walk.allowed[0] = walk.allowed[0] & entry;
        let scan = if walk.length == 0 {
            Scan::Entry
        } else if walk.allowed[0] == SymbolSet::NONE {
            Scan::Nowhere
        } else {
            Scan::Window(Box::new(Window::new(&walk.allowed[..walk.length])))
        };
        Self {
            entry,
            min_length: facts.min_length as usize,
            reach: if facts.ends_subject { facts.max_length as usize } else { usize::MAX },
            has_anchored_path: walk.has_anchored_path,
            scan,
            hopeless_run: hopeless_run(code, analysis),
        }
    }

    /// The first and the last position from `from` on at which a match would fit.
    #[inline(always)]
    pub(crate) fn bounds(&self, length: usize, from: usize) -> Option<(usize, usize)> {
        let from = from.max(length.saturating_sub(self.reach));
        length.checked_sub(self.min_length).filter(|&last| from <= last).map(|last| (from, last))
    }

    /// Up to `count` offsets into a match that rule out most text, each with what can stand there. Paths that assert
    /// `^` are left out.
    pub fn telling_offsets(&self, count: usize) -> Vec<(usize, SymbolSet)> {
        /// About half the weight of the lower-case letters.
        const MAX_COMMONNESS: u32 = 60;
        let window = match &self.scan {
            Scan::Nowhere => return vec![(0, SymbolSet::NONE)],
            Scan::Entry => return Vec::new(),
            Scan::Window(window) => window,
        };
        let allowed = |offset: usize| {
            let symbols = SymbolSet::ALL.iter().filter(|symbol| window.forbidden[symbol.index()] >> offset & 1 == 0);
            (offset, symbols.fold(SymbolSet::NONE, SymbolSet::with))
        };
        let weight = |offset: &(usize, SymbolSet)| offset.1.iter().map(commonness).sum::<u32>();
        let mut offsets: Vec<_> =
            (0..window.length).map(allowed).filter(|offset| weight(offset) <= MAX_COMMONNESS).collect();
        offsets.sort_by_key(weight);
        offsets.truncate(count);
        offsets
    }

    /// The first position from `from` on that is worth trying.
    #[inline(always)]
    pub(crate) fn find<U: Unit>(&self, subject: &[U], from: usize) -> Option<usize> {
        let (from, last) = self.bounds(subject.len(), from)?;
        let viable = |position| self.entry.contains(Symbol::at(subject, position));
        if from == 0 && self.has_anchored_path && viable(0) {
            return Some(0);
        }
        match &self.scan {
            Scan::Nowhere => None,
            Scan::Entry => (from..last + 1).find(|&position| viable(position)),
            Scan::Window(window) => window.find(subject, from).filter(|&found| found <= last),
        }
    }

    /// Where to look next after the attempt at `failed`.
    #[inline(always)]
    pub(crate) fn resume_after<U: Unit>(&self, subject: &[U], failed: usize) -> usize {
        1 + self.hopeless_run.as_ref().map_or(failed, |class| class.span(subject, failed, UNBOUNDED).0)
    }
}

/// A pattern that opens with an unbounded run has, by failing, tried every way on from every part of that run.
/// One that opens with a multiline `^` cannot match before the next line.
fn hopeless_run(code: &[Instruction], analysis: &Analysis) -> Option<Class> {
    let first = code.iter().find(|instruction| !matches!(instruction, Instruction::Save(_) | Instruction::Store(_)))?;
    if let Instruction::Possessive(run) | Instruction::Greedy(run) | Instruction::Lazy(run) = first {
        (run.extra == UNBOUNDED && !analysis.has_backreferences).then(|| run.class.clone())
    } else {
        matches!(first, Instruction::Assert(Assertion::LineStart))
            .then(|| Class::new(&CharSet::new(LINE_TERMINATORS).complement(MAX_UNIT), false))
    }
}

impl Window {
    fn new(allowed: &[SymbolSet]) -> Self {
        let mut forbidden = [u8::MAX >> (MAX_WINDOW - allowed.len()); Symbol::COUNT];
        for (offset, set) in allowed.iter().enumerate() {
            set.iter().for_each(|symbol| forbidden[symbol.index()] &= !(1 << offset));
        }
        let candidates = allowed.iter().enumerate().filter_map(|(offset, &set)| Some((offset, FewBytes::of(set)?)));
        let rarest = candidates.min_by_key(|&(offset, _)| allowed[offset].iter().map(commonness).sum::<u32>());
        Self { length: allowed.len(), forbidden, rarest }
    }

    #[inline(always)]
    fn find<U: Unit>(&self, subject: &[U], mut from: usize) -> Option<usize> {
        /// A vectorized search costs about as much to start as scanning this many units does.
        const WORTHWHILE: usize = 12;
        if let (Some((offset, bytes)), Some(haystack)) = (self.rarest, U::as_latin1(subject)) {
            let mut credit = 4 * WORTHWHILE;
            while from + WORTHWHILE < haystack.len() && credit >= WORTHWHILE {
                let skipped = bytes.find(&haystack[from + offset..])?;
                from += skipped;
                let window = haystack.get(from..from + self.length)?;
                if window.iter().fold(0, |misses, &byte| self.shift_in(misses, byte)) >> (self.length - 1) & 1 == 0 {
                    return Some(from);
                }
                from += 1;
                credit = credit + skipped - WORTHWHILE;
            }
        }
        let (blocks, rest) = subject[from..].as_chunks::<8>();
        let mut misses = u32::MAX;
        for block in blocks {
            from += block.len();
            if let Some(age) = self.scan(&mut misses, block) {
                return Some(from - age);
            }
        }
        self.scan(&mut misses, rest).map(|age| subject.len() - age)
    }

    /// Takes in a few units without branching. Gives how far before their end the first whole window starts.
    #[inline(always)]
    fn scan<U: Unit>(&self, misses: &mut u32, units: &[U]) -> Option<usize> {
        *misses = *misses << units.len() | units.iter().fold(0, |misses, &unit| self.shift_in(misses, unit));
        let hits = !*misses >> (self.length - 1) & ((1 << units.len()) - 1);
        Some(hits.checked_ilog2()? as usize + self.length)
    }

    #[inline(always)]
    fn shift_in(&self, misses: u32, unit: impl Unit) -> u32 {
        misses << 1 | u32::from(self.forbidden[Symbol::of(unit).index()])
    }
}

/// A rough guess at how often a symbol occurs in prose, markup and code.
fn commonness(symbol: Symbol) -> u32 {
    let byte = u8::try_from(symbol.index()).unwrap_or(0);
    if b" etaoinsr".contains(&byte) {
        8
    } else if byte.is_ascii_lowercase() {
        3
    } else {
        1
    }
}

/// Follows every path through the start of a program, as if no test but `^` could fail.
struct Walk {
    allowed: [SymbolSet; MAX_WINDOW],
    /// How many offsets every path reaches with its position known.
    length: usize,
    has_anchored_path: bool,
    pending: Vec<(usize, usize)>,
}

impl Walk {
    fn over(code: &[Instruction]) -> Self {
        let allowed = [SymbolSet::NONE; MAX_WINDOW];
        let mut walk = Self { allowed, length: MAX_WINDOW, has_anchored_path: false, pending: vec![(0, 0)] };
        let mut visited = vec![0u8; code.len()];
        while let Some((index, offset)) = walk.pending.pop() {
            if offset < walk.length && visited[index] & 1 << offset == 0 {
                visited[index] |= 1 << offset;
                walk.step(&code[index], index + 1, offset);
            }
        }
        walk
    }

    fn allow(&mut self, offset: usize, symbols: SymbolSet) {
        if let Some(allowed) = self.allowed.get_mut(offset) {
            *allowed = *allowed | symbols;
        }
    }

    fn allow_unit(&mut self, offset: usize, unit: u16) {
        self.allow(offset, SymbolSet::NONE.with(Symbol::of(unit)));
    }

    fn allow_class(&mut self, offset: usize, class: &Class) {
        self.allow(offset, class.symbols);
        if class.pairs {
            self.length = self.length.min(offset + 1);
        }
    }

    fn run(&mut self, run: &Run, next: usize, offset: usize) {
        let max = run.min.saturating_add(run.extra) as usize;
        for count in 0..=max.min(self.length - offset) {
            if count >= run.min as usize {
                self.pending.push((next, offset + count));
            }
            if count < max {
                self.allow_class(offset + count, &run.class);
            }
        }
    }

    fn step(&mut self, instruction: &Instruction, next: usize, offset: usize) {
        let onward = match *instruction {
            Instruction::Unit(unit) => {
                self.allow_unit(offset, unit);
                (next, offset + 1)
            }
            Instruction::Either(a, b) => {
                self.allow_unit(offset, a);
                self.allow_unit(offset, b);
                (next, offset + 1)
            }
            Instruction::Literal(ref units) => {
                (offset..MAX_WINDOW).zip(units).for_each(|(offset, &unit)| self.allow_unit(offset, unit));
                (next, offset + units.len())
            }
            Instruction::Class(ref class) => {
                self.allow_class(offset, class);
                (next, offset + 1)
            }
            Instruction::Possessive(ref run) | Instruction::Greedy(ref run) | Instruction::Lazy(ref run) => {
                return self.run(run, next, offset);
            }
            Instruction::Assert(Assertion::Start) => {
                self.has_anchored_path = true;
                return;
            }
            Instruction::Jump(target) | Instruction::LookStart { exit: target, .. } => (target.index(), offset),
            Instruction::Fork { first, second, .. } => {
                self.pending.push((second.index(), offset));
                (first.index(), offset)
            }
            // Both lead only to places that the fork after them also leads to.
            Instruction::Switch(_) | Instruction::CheckCount { .. } => (next, offset),
            Instruction::Assert(_)
            | Instruction::Peek { .. }
            | Instruction::Save(_)
            | Instruction::Store(_)
            | Instruction::Clear { .. }
            | Instruction::ResetCount(_)
            | Instruction::Increment(_)
            | Instruction::CheckProgress { .. } => (next, offset),
            Instruction::Match
            | Instruction::Backreference { .. }
            | Instruction::ClassBackward(_)
            | Instruction::LookAccept { .. }
            | Instruction::LookReject { .. } => {
                self.length = offset;
                return;
            }
        };
        self.pending.push(onward);
    }
}
