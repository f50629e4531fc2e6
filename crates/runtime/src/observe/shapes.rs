//! Writing shapes out, as plain data that outlives them.

use std::rc::Rc;
use std::sync::Arc;

use hashbrown::HashMap;
use surmise_bytecode::{Instr, Reg};
use surmise_events::{FieldProfile, Prototype, Representation, ShapeIndex, ShapeProfile, ShapeStep};

use super::Observer;
use super::contexts::Spot;
use crate::*;

/// Later shapes are not described.
const MAX_SHAPES: usize = 200_000;
/// In UTF-16 units.
pub(super) const LONGEST_NAME: usize = 200;
const DICTIONARY_KEYS: usize = 6;

type Origin = Result<Spot, Option<Arc<str>>>;

struct Described {
    step: ShapeStep,
    created: Option<Spot>,
    field: Option<Rc<Field>>,
    /// Breaks where a field of int32s widens.
    tripwire: Option<Assumptions>,
}

#[derive(Default)]
pub(super) struct Shapes {
    described: Vec<Described>,
    /// Weak.
    prototypes: HashMap<Option<Gc<Object>>, Prototype>,
    identities: u32,
    /// By their prototype's identity, and by the place where they were made or else their first key.
    dictionaries: HashMap<(u32, Origin), ShapeIndex>,
}

pub(super) fn key_name(key: Key) -> Arc<str> {
    match key.as_string().or(key.as_symbol().and_then(|symbol| symbol.description())) {
        Some(text) if text.len() > LONGEST_NAME => format!("<{} characters>", text.len()).into(),
        Some(_) | None => key.to_string().into(),
    }
}

pub(super) fn representation(types: Types) -> Representation {
    let named = [
        (Types::INT, Representation::Int32),
        (Types::NUMBER, Representation::Number),
        (Types::OBJECT, Representation::Object),
        (Types::STRING, Representation::String),
    ];
    named.into_iter().find(|named| named.0 == types).map_or(Representation::Any, |named| named.1)
}

/// Reads no lazy property and calls no getter.
fn prototype_name(vm: &Vm, prototype: Gc<Object>) -> String {
    let function_name = |value: Value| match Closure::of(value) {
        Some(closure) => Some(closure.context.code.template.display_name()),
        None => Native::of(value).map(|native| native.builtin.name.to_owned()),
    };
    let is_plain = |property: &Property| !property.attributes.intersects(Attributes::ACCESSOR | Attributes::LAZY);
    let constructor = vm.lookup(prototype, vm.names.constructor).filter(is_plain).map(|own| prototype.slot(own.slot));
    let standard = || {
        let id = Standard::ALL.iter().find(|&&id| vm.realm.existing(id) == Some(prototype))?;
        format!("{id:?}").strip_suffix("Prototype").map(str::to_owned)
    };
    let class = constructor.filter(|value| !value.is_hole()).and_then(function_name).or_else(standard);
    match class.filter(|name| !name.is_empty()) {
        Some(class) => format!("{class}.prototype"),
        None => function_name(prototype.into()).unwrap_or_else(|| {
            let keys: Vec<_> = vm.shape_of(prototype).properties().take(3).map(|own| key_name(own.key)).collect();
            format!("{{{}{}}}", keys.join(", "), if vm.shape_of(prototype).slot_count() > 3 { ", ..." } else { "" })
        }),
    }
}

impl Shapes {
    pub fn prototype(&mut self, vm: &Vm, prototype: Option<Gc<Object>>) -> Prototype {
        let describe = || {
            self.identities += 1;
            let name = prototype.map_or_else(|| "null".to_owned(), |prototype| prototype_name(vm, prototype));
            Prototype { name: name.into(), identity: self.identities }
        };
        self.prototypes.entry(prototype).or_insert_with(describe).clone()
    }

    pub fn sweep(&mut self, visitor: &Visitor) {
        self.prototypes.retain(|prototype, _| prototype.is_none_or(|prototype| visitor.is_marked(prototype)));
    }
}

impl Observer {
    /// Also describes the shapes that lead to it.
    pub(super) fn describe_shape(&mut self, vm: &mut Vm, id: ShapeId) -> Option<ShapeIndex> {
        let (mut missing, mut next, mut index) = (Vec::new(), Some(vm.shape(id)), None);
        while let Some(shape) = next {
            index = vm.birth(shape.id())?.label.map(ShapeIndex);
            next = shape.parent().filter(|_| index.is_none());
            missing.extend(index.is_none().then_some(shape));
        }
        for shape in missing.into_iter().rev() {
            (self.shapes.described.len() < MAX_SHAPES).then_some(())?;
            let place = vm.birth(shape.id())?.place;
            index = Some(self.describe_step(vm, shape, place, index));
            vm.birth(shape.id())?.label = index.map(|index| index.0);
        }
        index
    }

    fn describe_step(
        &mut self,
        vm: &Vm,
        shape: Gc<Boxed<Shape>>,
        place: u64,
        parent: Option<ShapeIndex>,
    ) -> ShapeIndex {
        let (index, created) = (ShapeIndex(self.shapes.described.len() as u32), self.spot_at(place));
        let (mut field, mut tripwire) = (None, None);
        let step = match parent.zip(shape.properties().next_back()) {
            Some((parent, property)) => {
                let field = field.insert(shape.field(property));
                if field.representation() == Types::INT {
                    field.widening.watch(tripwire.insert(Assumptions::witnessed_by(Some(&self.marker))));
                }
                let is_accessor = property.attributes.contains(Attributes::ACCESSOR);
                let profile = FieldProfile {
                    name: key_name(property.key),
                    representation: if is_accessor { Representation::Accessor } else { Representation::Any },
                    added_later: created.is_some_and(|spot| self.adds_later(spot)),
                    widened: None,
                };
                ShapeStep::Field(parent, profile)
            }
            None if shape.is_dictionary() => {
                let prototype = self.shapes.prototype(vm, shape.prototype());
                let origin = created.ok_or_else(|| shape.properties().next().map(|first| key_name(first.key)));
                let known = *self.shapes.dictionaries.entry((prototype.identity, origin)).or_insert(index);
                if known != index {
                    return known;
                }
                let keys = shape.properties().take(DICTIONARY_KEYS).map(|property| key_name(property.key));
                ShapeStep::Dictionary(prototype, keys.collect())
            }
            None => ShapeStep::Root(self.shapes.prototype(vm, shape.prototype())),
        };
        self.shapes.described.push(Described { step, created, field, tripwire });
        index
    }

    /// Whether the instruction assigns to anything but the `this` of a constructor.
    fn adds_later(&self, spot: Spot) -> bool {
        let constructs = self.contexts[spot.context].template().is_some_and(|template| template.kind.is_constructor());
        matches!(
            self.contexts.instruction(spot),
            Some(&(Instr::SetProperty { object, .. } | Instr::SetKeyed { object, .. })) if !(constructs && object == Reg::THIS)
        )
    }

    pub(super) fn shape_profiles(&self) -> Vec<ShapeProfile> {
        let profile = |described: &Described| {
            let mut step = described.step.clone();
            if let (ShapeStep::Field(_, profile), Some(field)) = (&mut step, &described.field)
                && profile.representation != Representation::Accessor
            {
                profile.representation = representation(field.representation());
                let breach = described.tripwire.as_ref().and_then(Assumptions::breach);
                profile.widened = breach.and_then(|breach| self.contexts.site(self.spot_at(breach.place)?));
            }
            ShapeProfile { step, created: described.created.and_then(|spot| self.contexts.site(spot)) }
        };
        self.shapes.described.iter().map(profile).collect()
    }
}
