//! Tells the crate its optimization level, which `cfg` does not, since that decides how large its frames are.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-env=SURMISE_OPT_LEVEL={}", std::env::var("OPT_LEVEL").expect("Cargo sets it"));
}
