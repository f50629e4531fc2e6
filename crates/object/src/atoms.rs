//! Interned strings. The table is weak, and swept only after full collections.

use std::hash::{BuildHasher, Hasher};

use surmise_gc::Heap;

use crate::shards::Shards;
use crate::{Abandoned, Gc, Key, Store, Str, StrBuilder, Units, Visitor, Watch};

pub(crate) struct Atoms {
    table: Shards<Gc<Str>>,
    /// For each shard, whether it may still hold dead atoms. Empty if none does.
    unswept: Vec<bool>,
    young: Vec<Gc<Str>>,
    hasher: foldhash::fast::RandomState,
    empty: Option<Gc<Str>>,
}

/// Spreads a 32-bit hash over the 64 bits that the table looks at.
#[inline(always)]
fn widen(hash: u32) -> u64 {
    u64::from(hash).wrapping_mul(0x9E37_79B9_7F4A_7C15)
}

impl Atoms {
    pub fn new() -> Atoms {
        Atoms {
            table: Shards::with_capacity(448),
            unswept: Vec::new(),
            young: Vec::new(),
            hasher: Default::default(),
            empty: None,
        }
    }

    /// The same for both forms of one text, and never zero.
    #[inline(always)]
    fn hash(&self, units: Units<'_>) -> u32 {
        let mut hasher = self.hasher.build_hasher();
        match units {
            Units::Latin1(bytes) => hasher.write(bytes),
            Units::Utf16(wide) if units.fits_latin1() => {
                hasher.write(&wide.iter().map(|&unit| unit as u8).collect::<smallvec::SmallVec<[u8; 64]>>())
            }
            Units::Utf16(wide) => std::hash::Hash::hash_slice(wide, &mut hasher),
        }
        (hasher.finish() as u32).max(1)
    }

    /// The hash of the pieces' hashes, for text that is longer than one.
    #[cold]
    fn hash_long(&self, watch: &Watch, units: Units<'_>) -> Result<u32, Abandoned> {
        let mut hasher = self.hasher.build_hasher();
        watch.in_pieces(units.len(), |piece| hasher.write_u32(self.hash(units.slice(piece))))?;
        Ok((hasher.finish() as u32).max(1))
    }

    pub fn trace(&mut self, visitor: &mut Visitor) {
        crate::Trace::trace(&self.empty, visitor);
        if !visitor.is_full() {
            self.young.iter().for_each(|&atom| visitor.mark(atom));
        }
        self.young.clear();
    }

    pub fn start_sweeping(&mut self) {
        self.unswept = vec![true; self.table.tables().len()];
    }

    /// Returns whether all is done. Until then the heap must not be tidied, nor another collection begun.
    pub fn sweep(&mut self, is_hurried: &dyn Fn() -> bool) -> bool {
        for shard in 0..self.unswept.len() {
            if shard > 0 && is_hurried() {
                return false;
            }
            self.sweep_shard(shard);
        }
        self.unswept.clear();
        true
    }

    #[cold]
    fn sweep_shard(&mut self, shard: usize) {
        if std::mem::take(&mut self.unswept[shard]) {
            // SAFETY: the shard has not been added to since the last collection, of which the marks still stand.
            self.table.tables()[shard].retain(|atom| unsafe { Heap::has_survived(atom.cell()) });
        }
    }
}

impl Store {
    /// A hash that is seeded for this engine.
    #[inline(always)]
    pub(crate) fn hash_of(&self, data: impl std::hash::Hash) -> u32 {
        (widen(self.atoms.hasher.hash_one(data) as u32) >> 32) as u32
    }

    /// A hash of the text, seeded for this engine.
    #[inline(always)]
    pub fn string_hash(&mut self, string: Gc<Str>) -> u32 {
        if string.hash.get() == 0 {
            self.regardless(|store| store.compute_hash(string));
        }
        string.hash.get()
    }

    #[inline(always)]
    pub(crate) fn watched_hash(&mut self, string: Gc<Str>) -> Result<u32, Abandoned> {
        if string.hash.get() == 0 {
            self.compute_hash(string)?;
        }
        Ok(string.hash.get())
    }

    fn compute_hash(&mut self, string: Gc<Str>) -> Result<(), Abandoned> {
        let units = string.watched_units(self)?;
        let is_short = units.len() <= Watch::PIECE;
        string.hash.set(if is_short { self.atoms.hash(units) } else { self.atoms.hash_long(&self.watch, units)? });
        Ok(())
    }

    /// The one string of the store that stands for all with this text.
    #[inline]
    pub fn intern(&mut self, string: Gc<Str>) -> Gc<Str> {
        string.known_atom().unwrap_or_else(|| self.regardless(|store| store.intern_unknown(string)))
    }

    /// Does whatever would take long in making a key of the string.
    #[inline(always)]
    pub fn prepare_key(&mut self, string: Gc<Str>) -> Result<(), Abandoned> {
        if string.len() > Watch::PIECE && string.known_atom().is_none() {
            self.intern_unknown(string)?;
        }
        Ok(())
    }

    fn intern_unknown(&mut self, string: Gc<Str>) -> Result<Gc<Str>, Abandoned> {
        let hash = self.watched_hash(string)?;
        let units = string.units(self);
        let atom = self.find_or_add(units, hash, Some(string).filter(|string| string.owns_units()))?;
        self.forward(string, atom);
        Ok(atom)
    }

    /// Points a flat string into the atom with the same text.
    #[inline]
    fn forward(&mut self, string: Gc<Str>, atom: Gc<Str>) {
        if atom != string && atom.has(Str::WIDE) == string.has(Str::WIDE) {
            string.data.set(atom.data.get());
            string.add_flags(Str::FORWARDED | (atom.header().extra.get() & Str::INDEX));
            self.barrier(string);
        }
    }

    /// Lets two strings that were found equal share an atom, if either has one, so that they next compare at once.
    #[inline]
    pub fn note_equal(&mut self, a: Gc<Str>, b: Gc<Str>) {
        match (a.known_atom(), b.known_atom()) {
            (Some(atom), None) => self.forward(b, atom),
            (None, Some(atom)) => self.forward(a, atom),
            (Some(_), Some(_)) | (None, None) => {}
        }
    }

    /// Like [`intern`](Self::intern), from units.
    pub fn intern_units(&mut self, units: Units<'_>) -> Gc<Str> {
        self.regardless(|store| store.watched_intern_units(units))
    }

    /// Like [`intern_units`](Self::intern_units), but gives up when the script is to be stopped.
    #[inline]
    pub fn watched_intern_units(&mut self, units: Units<'_>) -> Result<Gc<Str>, Abandoned> {
        let is_short = units.len() <= Watch::PIECE;
        let hash = if is_short { self.atoms.hash(units) } else { self.atoms.hash_long(&self.watch, units)? };
        self.find_or_add(units, hash, None)
    }

    #[inline(always)]
    fn find_or_add(&mut self, units: Units<'_>, hash: u32, flat: Option<Gc<Str>>) -> Result<Gc<Str>, Abandoned> {
        if !self.atoms.unswept.is_empty() {
            self.atoms.sweep_shard(Shards::<()>::number_for(widen(hash)));
        }
        for &atom in self.atoms.table.table_for(widen(hash)).iter_hash(widen(hash)) {
            if let Some(known) = atom.flat_units().filter(|_| atom.hash.get() == hash)
                && self.watch.same_text(known, units)?
            {
                return Ok(atom);
            }
        }
        let atom = match flat {
            Some(flat) => flat,
            None if units.len() > Watch::PIECE => self.try_string_from(units)?,
            None => self.new_flat([units]),
        };
        Ok(self.add_atom(atom, hash))
    }

    fn add_atom(&mut self, atom: Gc<Str>, hash: u32) -> Gc<Str> {
        let units = atom.units(self);
        atom.hash.set(hash);
        atom.add_flags(if units.to_index().is_some() { Str::ATOM | Str::INDEX } else { Str::ATOM });
        self.atoms.table.insert(widen(hash), atom, |atom| widen(atom.hash.get()));
        self.atoms.young.push(atom);
        atom
    }

    /// Like [`intern`](Self::intern), from Rust text.
    pub fn atom(&mut self, text: &str) -> Gc<Str> {
        if text.is_ascii() {
            return self.intern_units(Units::Latin1(text.as_bytes()));
        }
        let mut builder = StrBuilder::default();
        builder.push_str(text);
        self.intern_units(builder.units())
    }

    /// The key that a string names, which may be an index.
    #[inline]
    pub fn string_key(&mut self, string: Gc<Str>) -> Key {
        string.known_name().unwrap_or_else(|| match string.units(self).to_index() {
            Some(index) => Key::index(index),
            None => Key(self.intern(string).into()),
        })
    }

    /// The key that the text names, which may be an index.
    pub fn key(&mut self, text: &str) -> Key {
        let atom = self.atom(text);
        self.string_key(atom)
    }

    /// The key for a position in an array-like, which may lie beyond the array indices.
    #[inline]
    pub fn integer_key(&mut self, position: u64) -> Key {
        if position <= Key::MAX_INDEX.into() { Key::index(position as u32) } else { self.key(&position.to_string()) }
    }

    /// `""`
    #[inline]
    pub fn empty_string(&mut self) -> Gc<Str> {
        self.atoms.empty.unwrap_or_else(|| {
            let empty = self.atom("");
            *self.atoms.empty.insert(empty)
        })
    }

    /// The string of one code unit.
    #[inline(always)]
    pub fn unit_string(&mut self, unit: u16) -> Gc<Str> {
        self.unit_strings.get(usize::from(unit)).copied().flatten().unwrap_or_else(|| self.new_unit_string(unit))
    }

    fn new_unit_string(&mut self, unit: u16) -> Gc<Str> {
        if usize::from(unit) >= self.unit_strings.len() {
            return self.new_flat([Units::Utf16(&[unit])]);
        }
        let atom = self.intern_units(Units::Utf16(&[unit]));
        *self.unit_strings[usize::from(unit)].insert(atom)
    }
}
