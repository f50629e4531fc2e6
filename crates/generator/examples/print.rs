//! Prints the program of the seed that is given as an argument, or else of seed 0.

use surmise_generator::Program;

fn main() {
    let seed = std::env::args().nth(1).and_then(|seed| seed.parse().ok()).unwrap_or(0);
    let text = Program::from_seed(seed).to_string();
    print!("{text}");
    assert_eq!(text, Program::from_seed(seed).to_string(), "a seed always gives the same program");
}
