//! From the engine's positions to those of the files that people edit, and to the text there.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::collections::HashMap;
use std::io;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use sourcemap::{DecodedMap, SourceMap};
use surmise_events::{ContextId, Site, SourceText};
use url::Url;

use crate::{Line, Place, Text};

/// Gives a file's text. It is asked for source maps, and for the originals that they do not include.
pub type ReadFile<'a> = &'a dyn Fn(&Path) -> io::Result<String>;

const MAX_FILE_BYTES: u64 = 512 << 20;
/// A script names its own map, and the map its originals. Neither may pull any other kind of file into a report.
const ORIGINALS: [&str; 12] =
    ["js", "mjs", "cjs", "jsx", "ts", "mts", "cts", "tsx", "vue", "svelte", "coffee", "astro"];

/// A text with its lines, as JavaScript counts them.
pub struct File<'a> {
    pub name: Text,
    text: Cow<'a, str>,
    lines: OnceCell<Vec<Range<u32>>>,
    /// The long lines that have been cut, in UTF-16.
    wide: HashMap<u32, Vec<u16>>,
}

fn find_lines(text: &str) -> Vec<Range<u32>> {
    let (bytes, mut lines, mut start) = (text.as_bytes(), Vec::with_capacity(text.len() / 32), 0);
    for at in memchr::memchr3_iter(b'\n', b'\r', 0xE2, bytes) {
        let length = match bytes[at..] {
            _ if at < start => continue,
            [b'\r', b'\n', ..] => 2,
            [0xE2, 0x80, 0xA8 | 0xA9, ..] => 3,
            [0xE2, ..] => continue,
            _ => 1,
        };
        lines.push(std::mem::replace(&mut start, at + length) as u32..at as u32);
    }
    lines.push(start as u32..bytes.len() as u32);
    lines
}

impl<'a> File<'a> {
    fn new(name: Text, text: impl Into<Cow<'a, str>>) -> File<'a> {
        File { name, text: text.into(), lines: OnceCell::new(), wide: HashMap::new() }
    }

    /// The whole line if it has at most `width` units, and otherwise that many from a little before `column`.
    pub fn line(&mut self, line: u32, column: u32, width: usize) -> Option<Line> {
        let range = self.lines.get_or_init(|| find_lines(&self.text)).get(line.checked_sub(1)? as usize)?;
        let text = self.text.get(range.start as usize..range.end as usize).filter(|_| !self.text.is_empty())?;
        if text.len() <= width {
            return Some(Line { line, column: 1, text: text.into(), time: 0.0 });
        }
        let units = self.wide.entry(line).or_insert_with(|| text.encode_utf16().collect());
        let start = (column as usize).saturating_sub(width / 3).min(units.len().saturating_sub(width));
        let text = String::from_utf16_lossy(&units[start..units.len().min(start + width)]).into();
        Some(Line { line, column: start as u32 + 1, text, time: 0.0 })
    }
}

/// An index into the files.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FileId(usize);

#[derive(Clone, Copy, Debug)]
pub struct Position {
    pub file: FileId,
    pub line: u32,
    pub column: u32,
}

struct Map {
    map: SourceMap,
    /// What the map's own references are relative to.
    base: Option<Url>,
}

pub struct Sources<'a> {
    read: ReadFile<'a>,
    /// The scripts come first, in the observation's order.
    files: Vec<File<'a>>,
    scripts: HashMap<ContextId, FileId>,
    maps: HashMap<usize, Option<Rc<Map>>>,
    /// By script, and by the map's number for them.
    originals: HashMap<(usize, u32), FileId>,
    /// Those of functions, after source maps.
    names: HashMap<ContextId, Text>,
    pub notes: Vec<String>,
}

fn text_of(script: &SourceText) -> Cow<'_, str> {
    let bytes = (*script.text).as_ref();
    // The strict conversion is many times faster.
    str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::Borrowed)
}

/// The URL in the `sourceMappingURL` comment among those that end a script.
fn map_reference(script: &str) -> Option<&str> {
    let comments = script.lines().rev().map(str::trim).filter(|line| !line.is_empty()).take(3);
    comments
        .filter_map(|line| line.rsplit_once("//# sourceMappingURL="))
        .map(|(_, url)| url)
        .find(|url| !url.is_empty() && !url.contains(|c: char| c.is_whitespace() || matches!(c, '"' | '\'' | '`')))
}

impl<'a> Sources<'a> {
    pub fn new(scripts: &'a [SourceText], read: ReadFile<'a>) -> Sources<'a> {
        let contexts =
            |(index, script): (usize, &'a SourceText)| script.contexts.iter().map(move |&id| (id, FileId(index)));
        Sources {
            read,
            files: scripts.iter().map(|script| File::new(script.name.clone(), text_of(script))).collect(),
            scripts: scripts.iter().enumerate().flat_map(contexts).collect(),
            maps: HashMap::new(),
            originals: HashMap::new(),
            names: HashMap::new(),
            notes: Vec::new(),
        }
    }

    pub fn file(&mut self, id: FileId) -> &mut File<'a> {
        &mut self.files[id.0]
    }

    fn read_url(&self, url: &Url) -> Result<String, String> {
        let path = url.to_file_path().map_err(|()| "it is not a local file")?;
        let metadata = path.metadata().map_err(|error| error.to_string())?;
        if !metadata.is_file() || metadata.len() > MAX_FILE_BYTES {
            return Err(format!("it is not a file of at most {} MB", MAX_FILE_BYTES >> 20));
        }
        (self.read)(&path).map_err(|error| error.to_string())
    }

    fn load_map(&self, script: &File, reference: &str) -> Result<Map, String> {
        let own = std::path::absolute(&*script.name).ok().and_then(|path| Url::from_file_path(path).ok());
        let (decoded, base) = match reference.strip_prefix("data:").and_then(|data| data.split_once(";base64,")) {
            Some((_, data)) => (sourcemap::decode_data_url(&format!("data:application/json;base64,{data}")), own),
            None => {
                let url = Url::options().base_url(own.as_ref()).parse(reference).map_err(|error| error.to_string())?;
                (sourcemap::decode_slice(self.read_url(&url)?.as_bytes()), Some(url))
            }
        };
        let map = match decoded.map_err(|error| error.to_string())? {
            DecodedMap::Regular(map) => map,
            DecodedMap::Index(index) => index.flatten().map_err(|error| error.to_string())?,
            DecodedMap::Hermes(map) => (*map).clone(),
        };
        Ok(Map { map, base })
    }

    fn map_of(&mut self, script: FileId) -> Option<Rc<Map>> {
        if let Some(known) = self.maps.get(&script.0) {
            return known.clone();
        }
        let file = &self.files[script.0];
        let load = |reference| {
            self.load_map(file, reference).map_err(|why| {
                let which = if str::starts_with(reference, "data:") { "inline" } else { reference };
                format!("The source map of {} ({which}) was not used: {why}.", file.name)
            })
        };
        let map = map_reference(&file.text).map(load).transpose().map_err(|note| self.notes.push(note));
        let map = map.ok().flatten().map(Rc::new);
        self.maps.entry(script.0).or_insert(map).clone()
    }

    fn original(&mut self, script: FileId, Map { map, base }: &Map, source: u32) -> FileId {
        if let Some(&known) = self.originals.get(&(script.0, source)) {
            return known;
        }
        let written = map.get_source(source).unwrap_or_default();
        let url = Url::options().base_url(base.as_ref()).parse(written).ok();
        let path: Option<PathBuf> = url.as_ref().and_then(|url| url.to_file_path().ok());
        let is_source =
            |path: &PathBuf| path.extension().is_some_and(|end| ORIGINALS.iter().any(|known| end == *known));
        let on_disk = || self.read_url(url.as_ref().filter(|_| path.as_ref().is_some_and(is_source))?).ok();
        let text = map.get_source_contents(source).map(str::to_owned).or_else(on_disk).unwrap_or_default();
        self.files.push(File::new(path.as_deref().map_or(written.into(), Path::to_string_lossy).into(), text));
        *self.originals.entry((script.0, source)).or_insert(FileId(self.files.len() - 1))
    }

    /// Where a position in one of a function's instructions was written. `None` for a built-in.
    pub fn locate(&mut self, context: ContextId, line: u32, column: u32) -> Option<Position> {
        let script = *self.scripts.get(&context)?;
        let original = self.map_of(script).and_then(|map| {
            let token = map.map.lookup_token(line - 1, column - 1);
            let token = token.filter(|token| token.has_source() && token.get_dst_line() == line - 1)?;
            let file = self.original(script, &map, token.get_src_id());
            Some(Position {
                file,
                line: token.get_src_line().saturating_add(1),
                column: token.get_src_col().saturating_add(1),
            })
        });
        Some(original.unwrap_or(Position { file: script, line, column }))
    }

    /// Gives the function that starts here the name that it had before it was minified, if the map has that.
    pub fn name_function(&mut self, start: &Site, is_top_level: bool) {
        const REACH: usize = 90;
        let mut original = || {
            let script = *self.scripts.get(&start.context).filter(|_| !start.function.is_empty())?;
            let map = self.map_of(script)?;
            let near = self.file(script).line(start.line, start.column, REACH)?;
            let column_of = |at: usize| near.column + near.text[..at].encode_utf16().count() as u32;
            let mut columns: Vec<u32> =
                near.text.match_indices(&*start.function).map(|found| column_of(found.0)).collect();
            columns.sort_by_key(|column| column.abs_diff(start.column + "function".len() as u32 / 2));
            let named = |column: u32| {
                let token = map.map.lookup_token(start.line - 1, column - 1)?;
                token.get_name().filter(|_| token.get_dst() == (start.line - 1, column - 1)).map(Text::from)
            };
            columns.into_iter().find_map(named)
        };
        let name = if is_top_level { Some("<top level>".into()) } else { original() };
        self.names.extend(name.map(|name| (start.context, name)));
    }

    pub fn function_name(&self, site: &Site) -> Text {
        self.names.get(&site.context).cloned().unwrap_or_else(|| site.function_name().into())
    }

    pub fn place(&mut self, site: &Site) -> Place {
        let function = self.function_name(site);
        match self.locate(site.context, site.line, site.column) {
            Some(Position { file, line, column }) => {
                Place { file: self.file(file).name.clone(), line, column, function }
            }
            None => Place { file: site.file.clone(), line: site.line, column: site.column, function },
        }
    }

    /// The place, unless it is inside a built-in.
    pub fn script_place(&mut self, site: Option<&Site>) -> Option<Place> {
        site.filter(|site| !site.is_builtin).map(|site| self.place(site))
    }

    pub fn excerpt(&mut self, Position { file, line, column }: Position) -> Option<Line> {
        self.file(file).line(line, column, 120)
    }
}
