//! A Rust type as a class that scripts extend, and whose fields hold their functions.

use surmise::{Function, Result};

#[derive(surmise::Trace)]
struct Thermostat {
    degrees: f64,
    listeners: Vec<Function>,
}

#[surmise::class]
impl Thermostat {
    const HIGHEST: f64 = 30.0;

    #[js(constructor)]
    fn new(degrees: Option<f64>) -> Self {
        Thermostat { degrees: degrees.unwrap_or(20.0), listeners: Vec::new() }
    }

    #[js(get)]
    fn degrees(&self) -> f64 {
        self.degrees
    }

    #[js(set)]
    fn set_degrees(&mut self, degrees: f64) -> Result<()> {
        self.degrees = degrees.min(Self::HIGHEST);
        self.listeners.iter().try_for_each(|listener| listener.call(self.degrees))
    }

    fn on_change(&mut self, listener: Function) {
        self.listeners.push(listener);
    }
}

fn main() -> Result<()> {
    let engine = surmise::builder().build();
    engine.register_class::<Thermostat>()?;
    engine.register("print", |text: String| println!("{text}"))?;
    let source = "
        class Room extends Thermostat { warm() { this.degrees += 8 } }
        const room = new Room();
        room.onChange(degrees => print(`${degrees} of at most ${Thermostat.HIGHEST}`));
        room.warm();
        room.warm();
    ";
    engine.eval_as(source, "room.js")
}
