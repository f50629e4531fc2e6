//! From a file to source text.

use std::io;
use std::path::Path;

/// Reads UTF-8, or whatever a byte-order mark announces.
pub fn read_source(path: &Path) -> io::Result<String> {
    match encoding_rs::UTF_8.decode(&std::fs::read(path)?) {
        (text, _, false) => Ok(text.into_owned()),
        (_, encoding, true) => {
            Err(io::Error::new(io::ErrorKind::InvalidData, format!("the file is not valid {} text", encoding.name())))
        }
    }
}
