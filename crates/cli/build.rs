//! Links the command so that it starts quickly on Linux. docs/performance.md has what that gains.

use std::env::var;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rerun-if-changed=start.txt");
    if var("TARGET").is_ok_and(|target| target.ends_with("-linux-gnu")) {
        // The engine's tables of pointers then need no relocating.
        println!("cargo::rustc-link-arg-bins=-no-pie");
        // With the unwinder linked in, there is one shared library less to load.
        println!("cargo::rustc-link-arg-bins=-Wl,--whole-archive,-lgcc_eh,--no-whole-archive");
        // The default linkers take such a script, but mold and gold do not.
        let has_own_linker =
            var("RUSTC_LINKER").is_ok() || var("CARGO_ENCODED_RUSTFLAGS").is_ok_and(|flags| flags.contains("link"));
        if !has_own_linker && var("PROFILE").is_ok_and(|profile| profile == "release") {
            gather_start_code();
        }
    }
}

/// With the code that every run needs in one place, few pages have to be mapped. benches/order-start lists it.
fn gather_start_code() {
    let functions = include_str!("start.txt").lines();
    let sections: String = functions.map(|name| format!("*(.text.{name} .text.unlikely.{name})\n")).collect();
    let script = std::path::Path::new(&var("OUT_DIR").expect("Cargo sets it")).join("start.ld");
    let text = format!("SECTIONS {{ .text.start : {{\n{sections}}} }} INSERT BEFORE .text;\n");
    std::fs::write(&script, text).expect("the folder is writable");
    println!("cargo::rustc-link-arg-bins=-T{}", script.display());
}
