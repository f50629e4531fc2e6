//! Checks each line of the tables in `data/`, whose headers explain their columns.

mod support;

use support::{captures, utf16};
use surmise_regexp::ir::Pattern;
use surmise_regexp::{Flags, Regex, SyntaxError, UNMATCHED, validate};

fn rows(table: &str) -> impl Iterator<Item = (Vec<u16>, Flags, Vec<&str>)> {
    table.lines().filter(|line| line.starts_with('/')).map(|line| {
        let columns: Vec<_> = line.split("  ").collect();
        let (source, flags) = columns[0][1..].rsplit_once('/').unwrap();
        (utf16(source), Flags::parse(flags.as_bytes()).unwrap(), columns)
    })
}

#[test]
fn matches() {
    for (source, flags, columns) in rows(include_str!("data/matches.txt")) {
        assert_eq!(validate(&source[..], flags), Ok(()), "{columns:?}");
        let subject = utf16(&columns[1].replace('⏎', "\n"));
        let found = captures(&Pattern::parse(&source[..], flags).unwrap(), &subject, 0).unwrap();
        let shown = found.map_or("none".into(), |offsets| {
            let groups = offsets.chunks(2).map(|group| match *group {
                [UNMATCHED, UNMATCHED] => "-".into(),
                _ => format!("{}..{}", group[0], group[1]),
            });
            groups.collect::<Vec<_>>().join(" ")
        });
        assert_eq!(shown, columns[2], "{columns:?}");
    }
}

#[test]
fn syntax_errors() {
    for (source, flags, columns) in rows(include_str!("data/errors.txt")) {
        let error = validate(&source[..], flags).err();
        assert_eq!(error.map(|error| error.to_string()).as_deref(), Some(columns[1]), "{columns:?}");
        assert_eq!(Regex::new(&source[..], flags).err(), error, "{columns:?}");
    }
}

#[test]
fn flags_are_checked_and_shown_in_order() {
    assert_eq!(Flags::parse(b"yusmigd").unwrap().to_string(), "dgimsuy");
    for letters in ["gg", "uv", "x", "G", "\u{167}"] {
        assert_eq!(Flags::parse(&utf16(letters)[..]), Err(SyntaxError::InvalidFlags));
    }
}

#[test]
fn names_are_listed_once_in_order_of_appearance() {
    let regex = Regex::new(br"(?<z>.)(.)|(?<\u{e9}>.)(?<z>.)", Flags::empty()).unwrap();
    let names: Vec<_> = regex.group_names().iter().map(|name| (&name.name[..], &name.groups[..])).collect();
    assert_eq!(names, [("z", &[1, 4][..]), ("é", &[3])]);
    assert_eq!(regex.group_count(), 5);
}

#[test]
fn the_start_index_respects_pairs_and_the_end() {
    let at = |source: &str, flags, start| {
        captures(&Pattern::parse(source.as_bytes(), flags).unwrap(), &utf16("😀x"), start).unwrap()
    };
    assert_eq!(at(".", Flags::UNICODE, 1), Some(vec![0, 2]));
    assert_eq!(at(".", Flags::empty(), 1), Some(vec![1, 2]));
    assert_eq!(at("(?<=.)", Flags::STICKY, 3), Some(vec![3, 3]));
    for flags in [Flags::empty(), Flags::STICKY] {
        assert_eq!(at("", flags, 4), None);
        assert_eq!(at("", flags, usize::MAX), None);
    }
}
