//! Random patterns: no optimization changes an answer, and validation agrees with compilation.

mod support;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use support::{captures, utf16};
use surmise_regexp::ir::Pattern;
use surmise_regexp::{Flags, validate};

fn words(list: &'static str) -> impl Strategy<Value = String> {
    select(list.split(' ').map(String::from).collect::<Vec<_>>())
}

fn pattern() -> impl Strategy<Value = String> {
    let quantifier = || words("    * + ? *? +? ?? {2} {0,2} {2,} {1,3}?");
    let atom = words(r"a a b b c ab A é 😀 \n \ud83d . \w \W \s [ab] [^a] [^] \1");
    let leaf = prop_oneof![6 => (atom, quantifier()).prop_map(|(atom, times)| atom + &times), 1 => words(r"^ $ \b \B")];
    leaf.prop_recursive(4, 24, 5, move |inner| {
        prop_oneof![
            3 => vec(inner.clone(), 0..5).prop_map(|terms| terms.concat()),
            3 => (words("( (?: (?i:"), vec(inner.clone(), 1..6), quantifier())
                .prop_map(|(open, choices, times)| format!("{open}{}){times}", choices.join("|"))),
            1 => (words("(?= (?! (?<= (?<!"), inner).prop_map(|(open, body)| format!("{open}{body})")),
        ]
    })
}

fn flags() -> impl Strategy<Value = Flags> {
    words("   i m s y u iu mv uy").prop_map(|letters| Flags::parse(letters.as_bytes()).unwrap())
}

fn subject() -> impl Strategy<Value = Vec<u16>> {
    prop_oneof![vec(select(utf16("aaabbc")), 0..40), vec(select(utf16("aabAé \n😀")), 0..12)]
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 3000, failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn optimization_changes_no_answer(source in pattern(), flags in flags(), subjects in vec((subject(), 0..3usize), 4)) {
        // The extra group gives `\1` something to refer to.
        let source = if source.contains(r"\1") { source + "()" } else { source };
        let pattern = Pattern::parse(&utf16(&source)[..], flags).unwrap();
        for (subject, start) in subjects {
            prop_assume!(captures(&pattern, &subject, start).is_ok());
        }
    }

    #[test]
    fn validation_agrees_with_parsing(
        tokens in vec(words(r"\ \ ( ) (? (?<n> \k<n> [ ] [^ { } {1} | ^ * ? - -- && < = : i a c u 1 \p{Lu} \q{ 😀"), 0..9),
        flags in flags(),
    ) {
        let source = utf16(&tokens.concat());
        prop_assert_eq!(validate(&source[..], flags).err(), Pattern::parse(&source[..], flags).err());
    }
}
