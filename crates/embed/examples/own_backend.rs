//! An engine without the `surmise` crate: the host API over the interpreter alone.

use surmise_embed::{Backend, Builder, Function, Result};
use surmise_runtime::Hooks;

fn main() -> Result<()> {
    let hooks = Hooks {
        interpret: surmise_interpreter::interpret,
        interpret_private: surmise_interpreter::interpret_private,
        resume: surmise_interpreter::resume,
        definition: surmise_builtins::definition,
    };
    // SAFETY: the interpreter keeps the runtime's contracts.
    let engine = unsafe { Builder::new(Backend { hooks, install_tiering: |_, _, _| {} }) }.build();
    engine.register("shout", |text: String| text.to_uppercase())?;
    let greet: Function = engine.eval_as("name => `hello, ${shout(name)}`", "greet.js")?;
    let greeting: String = greet.call("world")?;
    assert_eq!(greeting, "hello, WORLD");
    println!("{greeting}");
    Ok(())
}
