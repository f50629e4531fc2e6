//! Recent concatenations of two interned strings. Such a result is usually a key, as in `this["visit" + type]`, and
//! one that has been used before knows its own interned twin.

use crate::{Gc, Store, Str};

const LINES: usize = 64;

#[derive(Clone, Copy)]
struct Join {
    parts: [Gc<Str>; 2],
    whole: Gc<Str>,
}

/// It keeps nothing alive, so each collection ends by emptying it.
pub(crate) struct Joins([Option<Join>; LINES]);

impl Joins {
    pub const EMPTY: Joins = Joins([None; LINES]);
}

impl Store {
    #[inline]
    pub(crate) fn join_atoms(&mut self, parts: [Gc<Str>; 2]) -> Gc<Str> {
        let mixed = (parts[0].address() ^ parts[1].address().rotate_left(7)) as u64;
        let line = (mixed.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> (u64::BITS - LINES.ilog2())) as usize;
        if let Some(join) = self.joins.0[line].filter(|join| join.parts == parts) {
            return join.whole;
        }
        let whole = self.join_short(parts[0], parts[1]);
        self.joins.0[line] = Some(Join { parts, whole });
        whole
    }
}
