//! Property keys and symbols.

use surmise_gc::Header;

use crate::{Gc, Kind, ShapeId, Store, Str, Value};

/// A symbol, or a private name.
#[repr(C)]
pub struct Symbol {
    header: Header,
    pub(crate) description: Option<Gc<Str>>,
}

impl Symbol {
    const PRIVATE: u8 = 1;
    const REGISTERED: u8 = 2;

    /// The text that it was made with.
    #[inline]
    pub fn description(&self) -> Option<Gc<Str>> {
        self.description
    }

    /// A class's `#name`: a key that no script can list, and that proxies never see.
    #[inline]
    pub fn is_private(&self) -> bool {
        self.header.extra.get() == Symbol::PRIVATE
    }

    /// Made by `Symbol.for`.
    #[inline]
    pub fn is_registered(&self) -> bool {
        self.header.extra.get() == Symbol::REGISTERED
    }

    /// Records that `Symbol.for` has made it.
    #[inline]
    pub fn mark_registered(&self) {
        self.header.extra.set(Symbol::REGISTERED);
    }
}

impl Store {
    /// A symbol unlike any other.
    pub fn new_symbol(&mut self, description: Option<Gc<Str>>) -> Gc<Symbol> {
        let symbol = self.allocate::<Symbol>(Kind::Symbol, 0);
        symbol.header.word.set(ShapeId::SYMBOL.0);
        // SAFETY: the cell is fresh.
        unsafe { (*symbol.as_ptr()).description = description };
        symbol
    }

    /// A symbol that names a private member.
    pub fn new_private_name(&mut self, description: Option<Gc<Str>>) -> Gc<Symbol> {
        let symbol = self.new_symbol(description);
        symbol.header.extra.set(Symbol::PRIVATE);
        symbol
    }
}

/// An array index, an interned string that is none, or a symbol. Equal keys have equal bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Key(pub(crate) Value);

impl Key {
    /// The highest array index.
    pub const MAX_INDEX: u32 = u32::MAX - 1;
    /// Equal to no property's key.
    pub const NONE: Key = Key(Value::UNDEFINED);

    /// The key of an element.
    #[inline(always)]
    pub fn index(index: u32) -> Key {
        debug_assert!(index <= Key::MAX_INDEX);
        Key(Value::int(index as i32))
    }

    /// # Safety
    /// The value must be a symbol, or an atom that is no index.
    #[inline(always)]
    pub unsafe fn assume(name: Value) -> Key {
        Key(name)
    }

    /// The key that a value already is, if no work is needed to tell.
    #[inline(always)]
    pub fn of_name(value: Value) -> Option<Key> {
        match value.as_string() {
            Some(string) => string.known_name(),
            None => value.as_symbol().map(Key::from),
        }
    }

    /// The array index, if it is one.
    #[inline(always)]
    pub fn as_index(self) -> Option<u32> {
        self.0.as_int().map(|index| index as u32)
    }

    /// The interned name, if it is neither an index nor a symbol.
    #[inline(always)]
    pub fn as_string(self) -> Option<Gc<Str>> {
        self.0.as_string()
    }

    /// The symbol or private name, if it is one.
    #[inline(always)]
    pub fn as_symbol(self) -> Option<Gc<Symbol>> {
        self.0.as_symbol()
    }

    /// Whether it is a private name.
    #[inline]
    pub fn is_private(self) -> bool {
        self.as_symbol().is_some_and(|symbol| symbol.is_private())
    }

    /// Equal keys have equal bits.
    #[inline(always)]
    pub fn bits(self) -> u64 {
        self.0.bits()
    }

    /// The key as scripts see it: a string or a symbol.
    #[inline]
    pub fn to_value(self, store: &mut Store) -> Value {
        match self.as_index() {
            Some(index) => store.new_string(itoa::Buffer::new().format(index)).into(),
            None => self.0,
        }
    }
}

impl From<Gc<Symbol>> for Key {
    #[inline(always)]
    fn from(symbol: Gc<Symbol>) -> Key {
        Key(symbol.into())
    }
}

/// For messages.
impl std::fmt::Display for Key {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        if let Some(symbol) = self.as_symbol() {
            let description = symbol.description.map(Gc::<Str>::to_lossy).unwrap_or_default();
            if symbol.is_private() { f.write_str(&description) } else { write!(f, "Symbol({description})") }
        } else if let Some(index) = self.as_index() {
            index.fmt(f)
        } else {
            f.write_str(&self.as_string().map(Gc::<Str>::to_lossy).unwrap_or_default())
        }
    }
}
