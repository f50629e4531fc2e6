//! Each script in `listings/` must compile to the text beside it. `UPDATE_LISTINGS=1` rewrites those.

use std::fs;

use surmise_bytecode::{Function, Options, Source, compile_script, disassemble};

fn list_children(function: &Function, options: &Options, out: &mut Vec<String>) {
    for child in &function.children {
        let function = child.compile(options.stack_limit).unwrap();
        out.push(disassemble(child, &function));
        list_children(&function, options, out);
    }
}

#[test]
fn scripts_compile_to_their_listings() {
    let options = Options::with_stack_budget(1 << 20);
    let entries = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/listings")).unwrap();
    let scripts: Vec<_> =
        entries.map(|entry| entry.unwrap().path()).filter(|path| path.extension().unwrap() == "js").collect();
    assert!(!scripts.is_empty());
    for path in scripts {
        let source = Source::new(path.file_name().unwrap().to_str().unwrap(), &fs::read_to_string(&path).unwrap());
        let mut listings = Vec::new();
        list_children(&compile_script(&source, &options).unwrap().function, &options, &mut listings);
        let (actual, expected) = (listings.join("\n"), path.with_extension("txt"));
        if std::env::var_os("UPDATE_LISTINGS").is_some() {
            fs::write(&expected, &actual).unwrap();
        }
        assert!(actual == fs::read_to_string(expected).unwrap(), "{} now compiles to:\n{actual}", path.display());
    }
}
