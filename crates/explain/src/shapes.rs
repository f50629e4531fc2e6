//! Writing shapes out, and saying how two of them differ.

use std::collections::HashMap;

use surmise_events::{FieldProfile, Prototype, Representation, ShapeIndex, ShapeProfile, ShapeStep};

use crate::sources::Sources;
use crate::text::list;
use crate::{Difference, DifferenceKind, Shape, Text};

/// Of a long shape, this many fields are shown from each end.
const ENDS: usize = 3;

struct Layout<'a> {
    prototype: &'a Prototype,
    /// The first keys, if it is a dictionary.
    dictionary: Option<&'a [Text]>,
    fields: Vec<(&'a FieldProfile, &'a ShapeProfile)>,
}

pub struct Shapes<'a> {
    profiles: &'a [ShapeProfile],
    /// Those that the report mentions, and their ancestors.
    pub listed: Vec<Shape>,
    indices: HashMap<ShapeIndex, usize>,
    texts: HashMap<ShapeIndex, (Text, Text)>,
    compared: HashMap<(ShapeIndex, ShapeIndex), Vec<Difference>>,
}

const DICTIONARY: &str = "dictionary";

impl crate::Case {
    /// Whether it stands for objects that each have a shape to themselves.
    pub(crate) fn is_dictionary(&self) -> bool {
        self.shape.is_some() && self.text.starts_with(DICTIONARY)
    }
}

impl<'a> Shapes<'a> {
    pub fn new(profiles: &'a [ShapeProfile]) -> Shapes<'a> {
        Shapes {
            profiles,
            listed: Vec::new(),
            indices: HashMap::new(),
            texts: HashMap::new(),
            compared: HashMap::new(),
        }
    }

    fn profile(&self, index: ShapeIndex) -> &'a ShapeProfile {
        &self.profiles[index.0 as usize]
    }

    fn layout(&self, mut index: ShapeIndex) -> Layout<'a> {
        let mut fields = Vec::new();
        let (prototype, dictionary) = loop {
            match &self.profile(index).step {
                ShapeStep::Field(parent, field) => {
                    fields.push((field, self.profile(std::mem::replace(&mut index, *parent))))
                }
                ShapeStep::Root(prototype) => break (prototype, None),
                ShapeStep::Dictionary(prototype, keys) => break (prototype, Some(&keys[..])),
            }
        };
        fields.reverse();
        Layout { prototype, dictionary, fields }
    }

    /// The shape as `{x: int32, y: int32}`, and its prototype.
    pub fn text(&mut self, index: ShapeIndex) -> (Text, Text) {
        if let Some(known) = self.texts.get(&index) {
            return known.clone();
        }
        let Layout { prototype, dictionary, fields } = self.layout(index);
        let typed = |fields: &[(&FieldProfile, _)]| {
            list(fields.iter().map(|(field, _)| format!("{}: {}", field.name, field.representation)), usize::MAX)
        };
        let text = match dictionary {
            Some([]) => format!("{DICTIONARY} {{}}"),
            Some(keys) => format!("{DICTIONARY} {{{}, …}}", keys.join(", ")),
            None if fields.len() <= 2 * ENDS + 1 => format!("{{{}}}", typed(&fields)),
            None => {
                let (first, last) = (typed(&fields[..ENDS]), typed(&fields[fields.len() - ENDS..]));
                format!("{{{first}, … {} more, {last}}}", fields.len() - 2 * ENDS)
            }
        };
        self.texts.entry(index).or_insert((text.into(), prototype.name.clone())).clone()
    }

    /// The shape with its prototype, unless that is the usual one.
    pub fn full_text(&mut self, index: ShapeIndex) -> String {
        match self.text(index) {
            (text, prototype) if &*prototype == "Object.prototype" => text.to_string(),
            (text, prototype) => format!("{text} of {prototype}"),
        }
    }

    /// The shape's place among the report's.
    pub fn list(&mut self, index: ShapeIndex, sources: &mut Sources) -> usize {
        let parent = |index: ShapeIndex| match self.profile(index).step {
            ShapeStep::Field(parent, _) => Some(parent),
            ShapeStep::Root(_) | ShapeStep::Dictionary(..) => None,
        };
        let ancestry = std::iter::successors(Some(index), |&index| parent(index));
        let missing: Vec<ShapeIndex> = ancestry.take_while(|index| !self.indices.contains_key(index)).collect();
        for index in missing.into_iter().rev() {
            let ShapeProfile { step, created } = self.profile(index);
            let shape = Shape { created: sources.script_place(created.as_ref()), ..Shape::default() };
            self.indices.insert(index, self.listed.len());
            self.listed.push(match step {
                ShapeStep::Root(prototype) => Shape { name: prototype.name.clone(), ..shape },
                ShapeStep::Dictionary(prototype, _) => {
                    Shape { name: prototype.name.clone(), dictionary: true, ..shape }
                }
                ShapeStep::Field(parent, field) => Shape {
                    parent: Some(self.indices[parent]),
                    name: field.name.clone(),
                    holds: Some(field.representation.to_string()),
                    added_later: field.added_later,
                    widened: sources.script_place(field.widened.as_ref()),
                    ..shape
                },
            });
        }
        self.indices[&index]
    }

    pub fn differences(&mut self, usual: ShapeIndex, odd: ShapeIndex, sources: &mut Sources) -> Vec<Difference> {
        if let Some(known) = self.compared.get(&(usual, odd)) {
            return known.clone();
        }
        let found = compare(&self.layout(usual), &self.layout(odd), sources);
        self.compared.entry((usual, odd)).or_insert(found).clone()
    }
}

fn compare(usual: &Layout, odd: &Layout, sources: &mut Sources) -> Vec<Difference> {
    let mut found = Vec::new();
    let mut note = |kind, text: String| found.push(Difference { kind, text });
    if usual.prototype.identity != odd.prototype.identity {
        let (own, other) = (&odd.prototype.name, &usual.prototype.name);
        let text = if own == other { format!("another {own}") } else { format!("prototype {own}, not {other}") };
        note(DifferenceKind::Prototype, text);
    }
    if odd.dictionary.is_some() || usual.dictionary.is_some() {
        let text = if odd.dictionary.is_some() { "has a shape to itself" } else { "is no dictionary" };
        note(DifferenceKind::Dictionary, text.to_owned());
        return found;
    }

    let position: HashMap<&str, usize> = usual.fields.iter().zip(0..).map(|(field, at)| (&*field.0.name, at)).collect();
    let twin = |field: &FieldProfile| position.get(&*field.name).map(|&at| (at, usual.fields[at].0));
    let shared: Vec<_> = odd.fields.iter().filter_map(|&(field, _)| Some((field, twin(field)?))).collect();
    if let Some(pair) = shared.windows(2).find(|pair| pair[0].1.0 > pair[1].1.0) {
        note(DifferenceKind::Order, format!("another order: {} before {}", pair[0].0.name, pair[1].0.name));
    }
    let extra: Vec<_> = odd.fields.iter().filter(|field| twin(field.0).is_none()).map(|field| &field.0.name).collect();
    if !extra.is_empty() {
        note(DifferenceKind::ExtraField, format!("extra field {}", list(extra, 3)));
    }
    if shared.len() < usual.fields.len() {
        let mut is_shared = vec![false; usual.fields.len()];
        shared.iter().for_each(|(_, (at, _))| is_shared[*at] = true);
        let missing = usual.fields.iter().zip(is_shared).filter(|field| !field.1).map(|field| &field.0.0.name);
        note(DifferenceKind::MissingField, format!("lacks {}", list(missing, 3)));
    }
    let is_late = |field: &FieldProfile| field.added_later && twin(field).is_none_or(|twin| !twin.1.added_later);
    if let Some((field, step)) = odd.fields.iter().find(|field| is_late(field.0)) {
        let place = sources.script_place(step.created.as_ref()).map(|place| format!(" at {place:#}"));
        note(DifferenceKind::AddedLater, format!("{} added later{}", field.name, place.unwrap_or_default()));
    }
    if let Some(&(field, (_, twin))) = shared.iter().find(|(field, twin)| field.representation != twin.1.representation)
    {
        let (name, own, other) = (&field.name, field.representation, twin.representation);
        match (own, other) {
            (Representation::Number, Representation::Int32) => {
                note(DifferenceKind::Fraction, format!("{name} holds a fraction, not an integer"));
            }
            (Representation::Int32, Representation::Number) => {
                note(DifferenceKind::Fraction, format!("{name} holds an integer, not a fraction"));
            }
            (_, _) => note(DifferenceKind::FieldType, format!("{name} holds {own}, not {other}")),
        }
    }
    if found.is_empty() {
        let text = "the same fields, but made in another way, or frozen".to_owned();
        found.push(Difference { kind: DifferenceKind::Construction, text });
    }
    found
}
