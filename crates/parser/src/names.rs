//! Interned identifiers and string values.

use std::fmt;
use std::hash::BuildHasher;

use hashbrown::{DefaultHashBuilder, HashTable};

/// Text in one of the engine's two forms. The parser gives `Utf16` only where Latin-1 cannot hold the text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Text<'a> {
    /// One byte for each unit.
    Latin1(&'a [u8]),
    /// Any units, lone surrogates included.
    Utf16(&'a [u16]),
}

impl Text<'_> {
    /// The most units that are handled between two questions to a supervisor.
    pub const PIECE: usize = 1 << 18;
}

/// Appends `from` a [piece](Text::PIECE) at a time, for as long as `goes_on` says so.
#[inline]
pub fn extend_in_pieces<T: Copy>(to: &mut Vec<T>, from: &[T], goes_on: &dyn Fn() -> bool) {
    to.reserve(from.len());
    for piece in from.chunks(Text::PIECE) {
        to.extend_from_slice(piece);
        if piece.len() == Text::PIECE && !goes_on() {
            break;
        }
    }
}

impl fmt::Display for Text<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Text::Latin1(bytes) => f.write_str(&bytes.iter().copied().map(char::from).collect::<String>()),
            Text::Utf16(units) => f.write_str(&String::from_utf16_lossy(units)),
        }
    }
}

/// An interned identifier or string. Within one tree, equal text means equal names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Name(u32);

macro_rules! well_known {
    ($($name:ident $text:literal)*) => {
        const WELL_KNOWN: &[&[u8]] = &[$($text.as_bytes()),*];

        impl Name {
            $(#[doc = concat!("`", $text, "`, which is the same name in every tree.")] pub const $name: Name = Name::find_well_known($text.as_bytes()).unwrap();)*
        }
    };
}

// The order matters: first the reserved words, then those that strict code reserves.
well_known! {
    BREAK "break" CASE "case" CATCH "catch" CLASS "class" CONST "const" CONTINUE "continue" DEBUGGER "debugger"
    DEFAULT "default" DELETE "delete" DO "do" ELSE "else" ENUM "enum" EXPORT "export" EXTENDS "extends"
    FALSE "false" FINALLY "finally" FOR "for" FUNCTION "function" IF "if" IMPORT "import" IN "in"
    INSTANCEOF "instanceof" NEW "new" NULL "null" RETURN "return" SUPER "super" SWITCH "switch" THIS "this"
    THROW "throw" TRUE "true" TRY "try" TYPEOF "typeof" VAR "var" VOID "void" WHILE "while" WITH "with"

    IMPLEMENTS "implements" INTERFACE "interface" LET "let" PACKAGE "package" PRIVATE "private"
    PROTECTED "protected" PUBLIC "public" STATIC "static" YIELD "yield"

    AWAIT "await" ARGUMENTS "arguments" EVAL "eval"

    AS "as" ASYNC "async" CONSTRUCTOR "constructor" FROM "from" GET "get" META "meta" OF "of" PROTO "__proto__"
    PROTOTYPE "prototype" SET "set" TARGET "target" UNDEFINED "undefined" USING "using" EMPTY ""
    PRIVATE_CONSTRUCTOR "#constructor" NEW_TARGET "new.target" HOME_OBJECT "<home>" ACTIVE_FUNCTION "<callee>"
    DEFAULT_EXPORT "*default*" DIRECT_EVAL "<eval>" VAR_OBJECT "<vars>"
}

const BUCKETS: usize = 512;
const NO_NAME: u8 = u8::MAX;

const fn bucket(text: &[u8]) -> usize {
    match *text {
        [first, .., last] => (first as usize * 31 + last as usize * 7 + text.len() * 67) % BUCKETS,
        [_] | [] => 0,
    }
}

/// Built at compile time, so that a parse starts with nothing to set up.
const WELL_KNOWN_TABLE: &[u8; BUCKETS] = &{
    let mut table = [NO_NAME; BUCKETS];
    let mut index = 0;
    while index < WELL_KNOWN.len() {
        let mut at = bucket(WELL_KNOWN[index]);
        while table[at] != NO_NAME {
            at = (at + 1) % BUCKETS;
        }
        table[at] = index as u8;
        index += 1;
    }
    table
};

impl Name {
    /// A dense index below [`Ast::name_count`](crate::Ast::name_count), for side tables.
    pub const fn index(self) -> usize {
        self.0 as usize
    }

    #[inline]
    const fn find_well_known(text: &[u8]) -> Option<Name> {
        let mut at = bucket(text);
        while WELL_KNOWN_TABLE[at] != NO_NAME {
            let candidate = WELL_KNOWN[WELL_KNOWN_TABLE[at] as usize];
            if candidate.len() == text.len() {
                let mut same = 0;
                while same < text.len() && candidate[same] == text[same] {
                    same += 1;
                }
                if same == text.len() {
                    return Some(Name(WELL_KNOWN_TABLE[at] as u32));
                }
            }
            at = (at + 1) % BUCKETS;
        }
        None
    }

    pub(crate) fn is_reserved(self) -> bool {
        self.0 <= Name::WITH.0
    }

    pub(crate) fn is_reserved_in_strict_code(self) -> bool {
        self.0 <= Name::YIELD.0
    }

    /// Whether some context forbids this name as an identifier.
    pub(crate) fn is_restricted(self) -> bool {
        self.0 <= Name::EVAL.0
    }

    pub(crate) fn is_eval_or_arguments(self) -> bool {
        self == Name::EVAL || self == Name::ARGUMENTS
    }
}

#[derive(Clone, Copy)]
struct Entry {
    start: u32,
    len: u32,
    wide: bool,
}

/// Numbers distinct texts from zero.
#[derive(Default)]
pub(crate) struct Interner {
    /// Each entry's index with its hash, so that growing reads no text.
    table: HashTable<(u32, u32)>,
    hasher: DefaultHashBuilder,
    entries: Vec<Entry>,
    latin1: Vec<u8>,
    utf16: Vec<u16>,
}

/// The table takes its tag from the top bits and its bucket from the bottom ones.
fn widen(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

impl Interner {
    #[inline]
    fn text(&self, index: u32) -> Text<'_> {
        let Entry { start, len, wide } = self.entries[index as usize];
        let range = start as usize..start as usize + len as usize;
        if wide { Text::Utf16(&self.utf16[range]) } else { Text::Latin1(&self.latin1[range]) }
    }

    #[inline]
    fn hash(&self, text: Text) -> u32 {
        match text {
            Text::Latin1(bytes) => self.hasher.hash_one(bytes) as u32,
            Text::Utf16(units) => self.hasher.hash_one(units) as u32,
        }
    }

    #[inline]
    fn find_hashed(&self, text: Text, hash: u32) -> Option<u32> {
        self.table.find(widen(hash), |&(index, other)| other == hash && self.text(index) == text).map(|found| found.0)
    }

    pub(crate) fn find(&self, text: Text) -> Option<u32> {
        if self.entries.is_empty() { None } else { self.find_hashed(text, self.hash(text)) }
    }

    #[inline]
    pub(crate) fn intern(&mut self, text: Text) -> u32 {
        self.intern_while(text, &|| true)
    }

    /// The text is cut short if `goes_on` objects.
    #[inline]
    fn intern_while(&mut self, text: Text, goes_on: &dyn Fn() -> bool) -> u32 {
        let hash = self.hash(text);
        self.find_hashed(text, hash).unwrap_or_else(|| self.insert(text, hash, goes_on))
    }

    fn insert(&mut self, text: Text, hash: u32, goes_on: &dyn Fn() -> bool) -> u32 {
        fn append<T: Copy>(all: &mut Vec<T>, units: &[T], goes_on: &dyn Fn() -> bool) -> Entry {
            let start = all.len();
            extend_in_pieces(all, units, goes_on);
            Entry { start: start as u32, len: (all.len() - start) as u32, wide: size_of::<T>() > 1 }
        }
        let index = self.entries.len() as u32;
        self.entries.push(match text {
            Text::Latin1(bytes) => append(&mut self.latin1, bytes, goes_on),
            Text::Utf16(units) => append(&mut self.utf16, units, goes_on),
        });
        self.table.insert_unique(widen(hash), (index, hash), |entry| widen(entry.1));
        index
    }
}

/// The well-known names, followed by those of one parse.
#[derive(Default)]
pub(crate) struct Names(Interner);

impl Names {
    #[inline]
    pub(crate) fn intern(&mut self, text: Text) -> Name {
        if let Text::Latin1(bytes) = text
            && let Some(name) = Name::find_well_known(bytes)
        {
            return name;
        }
        Name(WELL_KNOWN.len() as u32 + self.0.intern(text))
    }

    /// For text that is too long to be well known. It is cut short if `goes_on` objects.
    pub(crate) fn intern_long(&mut self, text: Text, goes_on: &dyn Fn() -> bool) -> Name {
        Name(WELL_KNOWN.len() as u32 + self.0.intern_while(text, goes_on))
    }

    pub(crate) fn text(&self, name: Name) -> Text<'_> {
        match WELL_KNOWN.get(name.index()) {
            Some(bytes) => Text::Latin1(bytes),
            None => self.0.text(name.0 - WELL_KNOWN.len() as u32),
        }
    }

    pub(crate) fn len(&self) -> usize {
        WELL_KNOWN.len() + self.0.entries.len()
    }
}
