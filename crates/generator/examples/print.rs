//! Prints the program of a seed.

use surmise_generator::Program;

fn main() -> Result<(), std::num::ParseIntError> {
    let seed = std::env::args().nth(1).map_or(Ok(0), |seed| seed.parse())?;
    print!("{}", Program::from_seed(seed));
    Ok(())
}
