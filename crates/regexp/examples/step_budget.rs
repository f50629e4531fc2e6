//! Runs patterns that cannot be trusted, giving each a fixed number of steps.

use std::error::Error;
use std::ops::ControlFlow;

use surmise_regexp::{Flags, MatchError, Regex, Scratch};

const BUDGET: usize = 1_000_000;

fn main() -> Result<(), Box<dyn Error>> {
    let subject = b"one two three four five six seven eight nine ten eleven twelve!";
    let mut scratch = Scratch::with_limit(1 << 20);
    // The second pattern has exponentially many ways to fail.
    for (source, expected) in [(r"\w+!", Ok(Some(56..63))), (r"^(\w+\s?)*$", Err(MatchError::Interrupted))] {
        let regex = Regex::new(source.as_bytes(), Flags::empty())?;
        let mut spent = 0;
        let mut poll = |steps| {
            spent += steps;
            if spent > BUDGET { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        let outcome = regex.search(subject, 0, &mut [], &mut scratch, &mut poll);
        match &outcome {
            Ok(Some(found)) => println!("/{source}/ matches at {found:?}"),
            Ok(None) => println!("/{source}/ does not match"),
            Err(error) => println!("/{source}/: {error} after {spent} steps"),
        }
        assert_eq!(outcome, expected);
    }
    Ok(())
}
