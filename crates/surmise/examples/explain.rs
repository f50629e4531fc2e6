//! Runs a script, and asks the engine what it made of it.

use surmise::explain::{Clock, State, Tier};

const SCRIPT: &str = "
    function length(p) { return Math.hypot(p.x, p.y); }
    for (let i = 0; i < 100000; i++) length(i % 2 ? { x: i, y: 1 } : { y: 1, x: i });
";

fn main() -> surmise::Result<()> {
    let engine = surmise::builder().observe(Clock::Steps).build();
    engine.eval(SCRIPT, "points.js")?;
    let report = engine.report()?.expect("the engine is observed");

    let length = report.function("length").expect("it has run");
    for site in length.sites.iter().filter(|site| site.state != State::Monomorphic) {
        println!("{} is {}, with {} shapes", site.label(), site.state, site.cases.len());
    }
    println!("optimized: {}\n\n{report}", length.tier == Tier::Optimized);
    Ok(())
}
