//! Source text and modules from the file system.

use std::io;
use std::path::Path;

use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};

use crate::{Error, ModuleKind, ModuleLoader, Result};

/// Reads a file with [`decode_source`].
pub fn read_source(path: &Path) -> io::Result<String> {
    decode_source(&std::fs::read(path)?)
}

/// Decodes UTF-8, or the UTF-16 that a byte-order mark announces. Anything else is an error.
pub fn decode_source(bytes: &[u8]) -> io::Result<String> {
    let (text, encoding, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    if is_malformed {
        let line = text.split(char::REPLACEMENT_CHARACTER).next().map_or(1, |before| before.split('\n').count());
        let complaint = format!("it is not valid {} text (line {line}); save it as UTF-8", encoding.name());
        return Err(io::Error::new(io::ErrorKind::InvalidData, complaint));
    }
    Ok(text.into_owned())
}

const URL_PREFIX: &str = "file://";
const URL_ESCAPES: &AsciiSet = &CONTROLS.add(b' ').add(b'"').add(b'#').add(b'%').add(b'<').add(b'>').add(b'?');

/// Lets scripts import any file that the process can read: by path, by `file:` URL, and with the `node-modules`
/// feature by the name of a package.
#[derive(Default)]
#[non_exhaustive]
pub struct FileLoader {
    #[cfg(feature = "node-modules")]
    packages: std::cell::OnceCell<oxc_resolver::Resolver>,
}

impl FileLoader {
    /// The name under which a file is imported, and so the one to give to
    /// [`Engine::run_module`](crate::Engine::run_module).
    pub fn name_of(path: &Path) -> io::Result<String> {
        Ok(path.canonicalize()?.to_string_lossy().into_owned())
    }

    #[cfg(feature = "node-modules")]
    fn find_package(&self, folder: &Path, specifier: &str) -> io::Result<String> {
        let resolver = self.packages.get_or_init(|| {
            oxc_resolver::Resolver::new(oxc_resolver::ResolveOptions {
                condition_names: vec!["import".into()],
                // `main` is often CommonJS, which cannot be imported.
                main_fields: vec!["module".into(), "main".into()],
                extensions: vec![".js".into(), ".mjs".into()],
                ..Default::default()
            })
        });
        let folder = Path::new(".").join(folder).canonicalize()?;
        FileLoader::name_of(resolver.resolve(folder, specifier).map_err(io::Error::other)?.path())
    }

    #[cfg(not(feature = "node-modules"))]
    fn find_package(&self, _: &Path, _: &str) -> io::Result<String> {
        Err(io::Error::other("this build imports only paths that start with ./, ../ or /"))
    }
}

impl ModuleLoader for FileLoader {
    fn resolve(&self, specifier: &str, referrer: &str) -> Result<String> {
        let folder = Path::new(referrer).parent().unwrap_or(Path::new(""));
        let found = if let Some(path) = specifier.strip_prefix(URL_PREFIX) {
            FileLoader::name_of(Path::new(&*percent_decode_str(path).decode_utf8_lossy()))
        } else if specifier.starts_with("./") || specifier.starts_with("../") || Path::new(specifier).has_root() {
            let path = folder.join(specifier);
            // The ES builds of many packages are meant for bundlers, and leave out extensions and `/index.js`.
            if cfg!(feature = "node-modules") && !path.is_file() && folder.iter().any(|part| part == "node_modules") {
                self.find_package(folder, specifier)
            } else {
                FileLoader::name_of(&path)
            }
        } else {
            self.find_package(folder, specifier)
        };
        found.map_err(|error| Error::host(format!("Cannot import '{specifier}' from {referrer}: {error}")))
    }

    fn load(&self, name: &str, kind: ModuleKind) -> Result<String> {
        if name.ends_with(".json") && kind != ModuleKind::Json {
            return Err(Error::host(format!("Cannot import {name} without the attribute type: \"json\"")));
        }
        read_source(Path::new(name)).map_err(|error| Error::host(format!("Cannot read {name}: {error}")))
    }

    fn meta(&self, name: &str) -> Vec<(&'static str, String)> {
        let path = Path::new(name);
        let Some(folder) = path.parent().filter(|_| path.is_absolute()) else { return Vec::new() };
        vec![
            ("dirname", folder.to_string_lossy().into_owned()),
            ("filename", name.into()),
            ("url", format!("{URL_PREFIX}{}", utf8_percent_encode(name, URL_ESCAPES))),
        ]
    }
}
