//! Prints a table of how fast each parser loads the scripts that are named on the command line.

use std::hint::black_box;
use std::time::Instant;

use oxc_allocator::Allocator;
use oxc_semantic::SemanticBuilder;
use oxc_span::SourceType;

const RUNS: usize = 9;

/// Checks all of the text and resolves its scopes. Only the top level's tree is kept.
fn surmise(text: &str) {
    let source = surmise_parser::Source::new("bench.js", text);
    black_box(surmise_parser::parse_script(&source, &Default::default()).expect("the script is valid"));
}

/// With `checks`, it also finds the early errors and resolves the scopes, as an engine must.
fn oxc(text: &str, checks: bool) {
    let allocator = Allocator::default();
    let parsed = oxc_parser::Parser::new(&allocator, text, SourceType::cjs()).parse();
    assert!(!parsed.panicked, "the script is valid");
    if checks {
        black_box(SemanticBuilder::new().with_check_syntax_error(true).build(&parsed.program));
    }
    black_box(&parsed);
}

fn main() -> std::io::Result<()> {
    let parsers: [fn(&str); 3] = [surmise, |text| oxc(text, false), |text| oxc(text, true)];
    println!("| script | MB | Surmise, MB/s | oxc_parser | with oxc_semantic |\n| --- | ---: | ---: | ---: | ---: |");
    for path in std::env::args().skip(1) {
        let text = std::fs::read_to_string(&path)?;
        let megabytes = text.len() as f64 / 1e6;
        let mut speeds = parsers.map(|_| Vec::new());
        for _ in 0..RUNS {
            for (parse, speeds) in parsers.iter().zip(&mut speeds) {
                let start = Instant::now();
                parse(&text);
                speeds.push(megabytes / start.elapsed().as_secs_f64());
            }
        }
        let medians =
            speeds.map(|mut speeds| format!("{:.0}", speeds.select_nth_unstable_by(RUNS / 2, f64::total_cmp).1));
        println!("| {} | {megabytes:.1} | {} |", path.rsplit('/').next().unwrap_or(&path), medians.join(" | "));
    }
    Ok(())
}
