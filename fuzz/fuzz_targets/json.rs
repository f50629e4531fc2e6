//! JSON text is refused or survives a round trip, and the fast paths agree with those that call back.
#![no_main]

use libfuzzer_sys::fuzz_target;
use surmise::{Function, Jit, Value};

const CHECK: &str = "text => {
    const same = (key, value) => value;
    try {
        var value = JSON.parse(text);
    } catch (error) {
        return error instanceof SyntaxError || error instanceof RangeError;
    }
    try {
        const written = JSON.stringify(value);
        return [
            JSON.stringify(value, same),
            JSON.stringify(JSON.parse(text, same)),
            JSON.stringify(JSON.parse(written)),
            JSON.stringify(JSON.parse(JSON.stringify(value, null, 2))),
        ].every(other => other === written);
    } catch (error) {
        return error instanceof RangeError;
    }
}";

fuzz_target!(|text: &str| {
    let engine = surmise::builder().jit(Jit::Off).build();
    let check = engine.eval(CHECK, "check.js").unwrap();
    let verdict: Value = check.to::<Function>().unwrap().call(text).unwrap();
    assert_eq!(verdict.as_bool(), Some(true));
});
