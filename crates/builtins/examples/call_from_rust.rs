//! Calls the standard library from Rust, which makes each of its objects at first use.

use surmise_runtime::{JsResult, Standard, Value, Vm};

fn sorted_as_json(vm: &mut Vm, words: [&str; 3]) -> JsResult<String> {
    let words = words.map(|word| Value::from(vm.new_string(word)));
    let (array, sort, stringify) = (vm.new_array(&words), vm.key("sort"), vm.key("stringify"));
    let sorted = vm.invoke(array, sort, &[])?;
    let json = vm.standard(Standard::Json);
    let text = vm.invoke(json, stringify, &[sorted])?;
    Ok(vm.to_string(text)?.to_lossy())
}

fn main() {
    // SAFETY: everything happens inside `enter`, and every value is in a local variable.
    let mut vm = unsafe { Vm::new(surmise_interpreter::hooks(surmise_builtins::definition)) };
    assert!(vm.realm.existing(Standard::Json).is_none());
    let text = vm.enter(|vm| sorted_as_json(vm, ["pear", "fig", "\"plum\""])).expect("nothing throws");
    println!("{text}");
    assert_eq!(text, r#"["\"plum\"","fig","pear"]"#);
    assert!(vm.realm.existing(Standard::Json).is_some() && vm.realm.existing(Standard::Date).is_none());
}
