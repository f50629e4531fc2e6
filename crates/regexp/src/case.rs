//! Which characters are the same when case is ignored. ASCII never touches the Unicode tables.

use icu_casemap::{CaseMapper, ClosureSink};
use icu_properties::{CodePointSetData, props::ChangesWhenCasemapped};

use crate::charset::CharSet;
use crate::text::MAX_UNIT;

/// Long s and the Kelvin sign: the only characters that fold into ASCII from outside it.
pub(crate) const FOLDS_INTO_ASCII: [(u32, u8); 2] = [(0x17F, b's'), (0x212A, b'k')];

/// The two rules for ignoring case.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Folding {
    /// Without `u` or `v`: compare upper case forms, unless they change length or cross into ASCII.
    Uppercase,
    /// With `u` or `v`: Unicode's simple case folding.
    Simple,
}

impl Folding {
    /// The representative of all the characters that equal `code_point`.
    pub fn canonical(self, code_point: u32) -> u32 {
        let Some(character) = char::from_u32(code_point) else { return code_point };
        u32::from(match self {
            Self::Uppercase if character.is_ascii() => character.to_ascii_uppercase(),
            Self::Simple if character.is_ascii() => character.to_ascii_lowercase(),
            Self::Uppercase => {
                let upper = CaseMapper::new().simple_uppercase(character);
                let kept = upper.is_ascii() || code_point > MAX_UNIT || character.to_uppercase().len() > 1;
                if kept { character } else { upper }
            }
            Self::Simple => CaseMapper::new().simple_fold(character),
        })
    }

    /// Adds every character that equals a member.
    pub(crate) fn close(self, set: &CharSet) -> CharSet {
        let mut ranges = Vec::with_capacity(set.ranges().len() + 3);
        ranges.extend_from_slice(set.ranges());
        for &(first, last) in set.ranges().iter().take_while(|range| range.0 < 0x80) {
            for (a, z) in [(0x41, 0x5A), (0x61, 0x7A)] {
                if first <= z && last >= a {
                    ranges.push((first.max(a) ^ 0x20, last.min(z) ^ 0x20));
                }
            }
        }
        if self == Self::Simple {
            for (outsider, letter) in FOLDS_INTO_ASCII {
                if set.contains(letter.into()) || set.contains(letter.to_ascii_uppercase().into()) {
                    ranges.push((outsider, outsider));
                }
            }
        }
        if set.last() >= Some(0x80) {
            self.close_beyond_ascii(set, &mut |partner| ranges.push((partner, partner)));
        }
        CharSet::new(ranges)
    }

    /// Visits the cased characters on the smaller side of the set's border, so that "all but a few" is cheap too.
    fn close_beyond_ascii(self, set: &CharSet, add: &mut dyn FnMut(u32)) {
        if let &[(first, last)] = set.ranges()
            && first == last
        {
            return self.for_each_partner(first, add);
        }
        let cased: CharSet = CodePointSetData::new::<ChangesWhenCasemapped>().iter_ranges().collect();
        let inside = cased.intersection(set);
        if inside.len() <= cased.len() / 2 {
            inside.iter().for_each(|member| self.for_each_partner(member, add));
        } else {
            for outsider in cased.difference(set).iter() {
                self.for_each_partner(outsider, &mut |partner| {
                    if set.contains(partner) {
                        add(outsider);
                    }
                });
            }
        }
    }

    fn for_each_partner(self, code_point: u32, visit: &mut dyn FnMut(u32)) {
        if let Some(character) = char::from_u32(code_point) {
            let mut sink = Partners { folding: self, canonical: self.canonical(code_point), visit };
            CaseMapper::new().add_case_closure_to(character, &mut sink);
        }
    }
}

/// Narrows ICU's closure, which follows full case folding, to one rule's equivalents.
struct Partners<'a> {
    folding: Folding,
    canonical: u32,
    visit: &'a mut dyn FnMut(u32),
}

impl ClosureSink for Partners<'_> {
    fn add_char(&mut self, candidate: char) {
        if self.folding.canonical(candidate.into()) == self.canonical {
            (self.visit)(candidate.into());
        }
    }

    fn add_string(&mut self, _: &str) {}
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

    #[test]
    fn closure_agrees_with_canonical_forms_for_every_character() {
        for folding in [Folding::Uppercase, Folding::Simple] {
            let mut classes = BTreeMap::<u32, Vec<(u32, u32)>>::new();
            for c in 0..0x2_0000 {
                classes.entry(folding.canonical(c)).or_default().push((c, c));
            }
            for class in classes.into_values().map(CharSet::new) {
                for c in class.iter() {
                    assert_eq!(folding.close(&CharSet::new([(c, c)])), class, "{folding:?} {c:x}");
                    if class.len() > 1 {
                        let uncased = (0xE_0000, 0xE_0000);
                        let closed = folding.close(&CharSet::new([(c, c), uncased]));
                        assert_eq!(closed.intersection(&class), class, "{folding:?} {c:x} in a class");
                    }
                }
            }
        }
    }
}
