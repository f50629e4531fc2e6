//! Flat strings, ropes, slices and atoms against vectors of code units.

use proptest::sample::Index;

use super::*;

const STRINGS: usize = 4;

#[derive(Clone, Debug)]
enum Step {
    New(Vec<u16>),
    Concat(usize, usize),
    Append(Vec<u16>),
    Slice(usize, Index, Index),
    Flatten,
    Intern,
    Compare(usize),
    Collect(Collection),
}

fn steps() -> impl Strategy<Value = Step> {
    let unit = prop_oneof![100 => 0x30..0x32u16, 2 => Just(0xE9), 1 => Just(0x3A9), 1 => Just(0xD800)];
    let text = prop_oneof![prop::collection::vec(unit, 0..40), (0..40usize).prop_map(|len| vec![0x31; len])];
    prop_oneof![
        2 => text.clone().prop_map(Step::New),
        3 => (0..STRINGS, 0..STRINGS).prop_map(|(left, right)| Step::Concat(left, right)),
        4 => text.prop_map(Step::Append),
        2 => (0..STRINGS, any::<Index>(), any::<Index>()).prop_map(|(of, a, b)| Step::Slice(of, a, b)),
        4 => Just(Step::Flatten),
        2 => Just(Step::Intern),
        2 => (0..STRINGS).prop_map(Step::Compare),
        3 => collections().prop_map(Step::Collect),
    ]
}

proptest! {
    #![proptest_config(cases())]

    #[test]
    fn strings_keep_their_text(script in prop::collection::vec((0..STRINGS, steps()), 0..100)) {
        let store = &mut store();
        let (mut strings, mut texts) = ([store.empty_string(); STRINGS], vec![Vec::<u16>::new(); STRINGS]);
        for (at, step) in script {
            match step {
                Step::New(text) => (strings[at], texts[at]) = (store.new_string_from(Units::Utf16(&text)), text),
                Step::Concat(left, right) => {
                    strings[at] = store.try_concat(strings[left], strings[right]).unwrap();
                    texts[at] = [&texts[left][..], &texts[right]].concat();
                }
                Step::Append(text) => {
                    let more = store.new_string_from(Units::Utf16(&text));
                    strings[at] = store.try_concat(strings[at], more).unwrap();
                    texts[at].extend(text);
                }
                Step::Slice(of, a, b) => {
                    let [a, b] = [a, b].map(|end| end.index(texts[of].len() + 1));
                    strings[at] = store.substring(strings[of], a.min(b)..a.max(b));
                    texts[at] = texts[of][a.min(b)..a.max(b)].to_vec();
                }
                Step::Flatten => assert_eq!(strings[at].units(store), Units::Utf16(&texts[at])),
                Step::Intern => {
                    let text = Units::Utf16(&texts[at]);
                    assert_eq!(store.intern(strings[at]), store.intern_units(text));
                    let digits = text.to_lossy();
                    let index = digits.parse::<u32>().ok().filter(|index| index.to_string() == digits);
                    assert_eq!(store.string_key(strings[at]).as_index(), index);
                }
                Step::Compare(with) => {
                    let (a, b) = (strings[at], strings[with]);
                    assert_eq!(a.equals(store, b), texts[at] == texts[with]);
                    assert_eq!(a.units(store).cmp(&b.units(store)), texts[at].cmp(&texts[with]));
                    let fresh = store.new_string_from(Units::Utf16(&texts[at]));
                    assert_eq!(store.string_hash(a), store.string_hash(fresh));
                }
                Step::Collect(kind) => {
                    collect(store, kind, strings);
                    for (string, text) in strings.iter().zip(&texts) {
                        assert_eq!(string.to_lossy(), String::from_utf16_lossy(text));
                    }
                }
            }
        }
        for (string, text) in strings.iter().zip(&texts) {
            assert_eq!(string.units(store), Units::Utf16(text));
        }
    }
}
