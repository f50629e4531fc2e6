//! Lists the emoji sequences as plain text. The crate's own table is full of pointers, which every program that links
//! it would relocate at each start.

fn main() -> std::io::Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    let all = emojis::iter().flat_map(|emoji| emoji.skin_tones().into_iter().flatten().chain([emoji]));
    let sequences: Vec<&str> = all.map(emojis::Emoji::as_str).filter(|emoji| emoji.chars().count() > 1).collect();
    let folder = std::env::var_os("OUT_DIR").expect("Cargo sets it");
    std::fs::write(std::path::Path::new(&folder).join("emoji.txt"), sequences.join("\n"))
}
