//! Cache entries, translated into what holds for as long as the code is valid.

use smallvec::SmallVec;
use surmise_bytecode::{KeyedSlot, PropertySlot};
use surmise_feedback::{Action, Entry, PropertySite};
use surmise_runtime::observe::Fact;
use surmise_runtime::*;

use crate::{Known, Snapshot, Subject};

/// The shapes that a site has met, commonest first.
#[derive(Clone, Debug)]
pub enum Profile {
    /// None.
    NeverRan,
    /// A few.
    Shapes(SmallVec<[ShapeId; 4]>),
    /// Many shapes, which all had the property themselves.
    OwnSlots,
    /// Too many, with nothing in common.
    Generic,
}

/// A slot of the receiver, or of another object.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Location {
    /// `None` for the receiver.
    pub holder: Option<Known>,
    /// Which of its slots.
    pub slot: Slot,
    /// What the slot can hold. A store must check that.
    pub types: Types,
}

/// What a named access does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// Gives this value.
    Constant(Known),
    /// Reads or overwrites a slot.
    Slot(Location),
    /// Calls this getter or setter.
    Call(Known),
    /// Calls the getter or setter of whichever pair is in the slot.
    CallPair(Location),
    /// Reads an array's length.
    ArrayLength,
    /// Reads a string's length.
    StringLength,
    /// Adds the property.
    Add {
        /// The new slot.
        location: Location,
        /// The shape that the receiver moves to.
        next: ShapeId,
    },
}

/// A signed byte for each of a range of shape ids.
#[derive(Clone, Copy, Debug)]
pub struct ShapeTable {
    /// Of the first byte.
    pub address: usize,
    /// The id of that byte.
    pub first: ShapeId,
    /// The number of bytes.
    pub count: u32,
}

fn own_pair(entry: &Entry) -> Access {
    Access::CallPair(Location { holder: None, slot: entry.slot, types: Types::ANY })
}

impl Snapshot<'_> {
    /// The shapes that a named access has met.
    pub fn profile(&mut self, subject: Subject, slot: PropertySlot) -> Profile {
        self.profile_of(subject.context().site(slot))
    }

    /// The shapes that a computed access has met with its one name.
    pub fn keyed_name_profile(&mut self, subject: Subject, slot: KeyedSlot) -> Profile {
        self.profile_of(&subject.context().site(slot).named)
    }

    fn profile_of(&mut self, site: &PropertySite) -> Profile {
        let mut entries: SmallVec<[&Entry; 8]> = site.entries().collect();
        if let Some(rest) = entries.get_mut(1..) {
            rest.sort_by_key(|entry| std::cmp::Reverse(entry.hits));
        }
        // A dictionary that has taken a new id is still the same receiver.
        let current =
            |entry: &Entry| if entry.shape.is_primitive() { entry.shape } else { self.vm.shape(entry.shape).id() };
        let shapes: SmallVec<[ShapeId; 4]> = entries.into_iter().map(current).collect();
        self.pins.shapes.extend(&shapes);
        match shapes.is_empty() {
            _ if site.uses_own_slots() => Profile::OwnSlots,
            _ if site.is_megamorphic() => Profile::Generic,
            true => Profile::NeverRan,
            false => Profile::Shapes(shapes),
        }
    }

    /// The address of the [`SlotTable`](surmise_feedback::SlotTable) for a name.
    pub fn slot_table(&mut self, name: Known, writing: bool) -> Option<usize> {
        let table = self.vm.slot_table(Key::of_name(name.present()?)?, writing);
        let address = std::rc::Rc::as_ptr(&table) as usize;
        self.pins.tables.push(table);
        Some(address)
    }

    /// A table with these answers and -1 for other shapes, if it would be small.
    pub fn shape_table(&mut self, answers: &[(ShapeId, i32)]) -> Option<ShapeTable> {
        const MAX_BYTES: u32 = 512;
        let ids = || answers.iter().map(|answer| answer.0);
        let first = ids().min()?;
        let count = Some(ids().max()?.0 - first.0 + 1).filter(|&count| count <= MAX_BYTES)?;
        let mut table: Box<[i8]> = vec![-1; count as usize].into();
        for &(shape, answer) in answers {
            table[(shape.0 - first.0) as usize] = answer.try_into().ok()?;
        }
        // Equal tables have one address, so that equal lookups are done once.
        let tables = &mut self.pins.shape_tables;
        let position = tables.iter().position(|known| *known == table).unwrap_or_else(|| {
            tables.push(table);
            tables.len() - 1
        });
        Some(ShapeTable { address: tables[position].as_ptr() as usize, first, count })
    }

    /// Whether the site of a global variable has run.
    pub fn global_has_run(&self, subject: Subject, slot: PropertySlot) -> bool {
        subject.context().site(slot).state() != surmise_events::CacheState::Uninitialized
    }

    fn watch_chain_of(&mut self, entry: &Entry) -> Option<()> {
        let start = if entry.shape.is_primitive() {
            self.vm.primitive_prototype(entry.shape)
        } else {
            self.vm.shape(entry.shape).prototype()
        };
        let Some(start) = start.filter(|_| entry.depends_on_chain()) else { return Some(()) };
        let shape = self.vm.watch_chain(start);
        self.watch_unless_restless(shape.chain_change(), Fact::Chain(start))
    }

    /// What a property of an object that is known gives, for as long as the property stays where it is.
    fn read_known(&mut self, holder: Gc<Object>, property: Property) -> Access {
        let field = self.vm.shape_of(holder).field(property);
        let value = holder.slot(property.slot);
        if field.is_constant() && !value.is_hole() {
            self.watch(&field.overwriting, Fact::Constant(property.key));
            return Access::Constant(self.known(value));
        }
        self.watch(&field.widening, Fact::Holds(property.key, field.representation()));
        Access::Slot(Location {
            holder: Some(self.known(holder.into())),
            slot: property.slot,
            types: field.representation(),
        })
    }

    fn call_of(&mut self, pair: Access, half: fn(Accessor) -> Value) -> Option<Access> {
        let pair = match pair {
            Access::Constant(pair) => pair,
            Access::Slot(location) => return Some(Access::CallPair(location)),
            _ => return None,
        };
        Some(half(Accessor::in_slot(pair.value())))
            .filter(|function| function.is_callable())
            .map(|function| Access::Call(self.known(function)))
    }

    /// How to read `name` from a value of this shape. `receiver` is the value, if it is known.
    pub fn load(&mut self, shape: ShapeId, name: Known, receiver: Option<Known>) -> Option<Access> {
        let key = Key::of_name(name.present()?)?;
        let entry = self.vm.plan_load(shape, key)?;
        self.watch_chain_of(&entry)?;
        let receiver =
            receiver.and_then(|receiver| receiver.present()?.as_object()).filter(|object| object.shape_id() == shape);
        match entry.action {
            Action::Absent => Some(Access::Constant(Known::UNDEFINED)),
            Action::ArrayLength => Some(Access::ArrayLength),
            Action::StringLength => Some(Access::StringLength),
            Action::Load if receiver.is_none() => {
                let shape = self.vm.shape(shape);
                let field = shape.field(shape.lookup(key)?);
                if field.representation() != Types::ANY {
                    self.watch(&field.widening, Fact::Holds(key, field.representation()));
                }
                Some(Access::Slot(Location { holder: None, slot: entry.slot, types: field.representation() }))
            }
            Action::Load | Action::LoadInherited | Action::Accessor => {
                // SAFETY: the entry was just planned, and adds nothing.
                let Some(holder) = unsafe { entry.holder() }.or(receiver) else { return Some(own_pair(&entry)) };
                let read = self.read_known(holder, self.vm.lookup(holder, key)?);
                if entry.action == Action::Accessor {
                    self.call_of(read, |accessor| accessor.getter)
                } else {
                    Some(read)
                }
            }
            Action::None | Action::Replace | Action::Add | Action::Shape => None,
        }
    }

    /// Whether objects of this shape have the name, or inherit it.
    pub fn has(&mut self, shape: ShapeId, name: Known) -> Option<Access> {
        let entry = self.vm.plan_load(shape, Key::of_name(name.present()?)?).filter(|_| !shape.is_primitive())?;
        self.watch_chain_of(&entry)?;
        Some(Access::Constant(Known::immediate(Value::bool(entry.action != Action::Absent))))
    }

    /// How to write `name` in an object of this shape, if the interpreter has prepared the way.
    pub fn store(&mut self, id: ShapeId, name: Known, mode: StoreMode) -> Option<Access> {
        let key = Key::of_name(name.present()?)?;
        let shape = (!id.is_primitive()).then(|| self.vm.shape(id))?;
        let with_key =
            if shape.lookup(key).is_some() { Some(shape) } else { shape.transition(key, Attributes::DEFAULT) };
        // Planning widens the field for the value, so it gets one that the field admits already.
        let sample = match with_key.and_then(|shape| Some(shape.representation(shape.lookup(key)?))) {
            Some(Types::OBJECT) => self.vm.realm.global.into(),
            Some(Types::STRING) => self.vm.empty_string().into(),
            _ => Value::int(0),
        };
        let entry = self.vm.plan_store(id, key, sample, mode)?;
        self.watch_chain_of(&entry)?;
        let location = Location { holder: None, slot: entry.slot, types: entry.accepts };
        match entry.action {
            Action::Replace => Some(Access::Slot(location)),
            Action::Add => Some(Access::Add { location, next: self.pin_shape(entry.next_shape()) }),
            _ => {
                // SAFETY: the entry was just planned, and adds nothing.
                let Some(holder) = (unsafe { entry.holder() }) else { return Some(own_pair(&entry)) };
                let pair = self.read_known(holder, self.vm.lookup(holder, key)?);
                self.call_of(pair, |accessor| accessor.setter)
            }
        }
    }

    /// Whether a known object is a class, or a literal that holds functions. It then does best with a shape of its
    /// own, whose properties can be watched one by one.
    fn is_namespace(&self, object: Gc<Object>, property: Property) -> bool {
        let is_literal = self.vm.shape_of(object).prototype() == self.vm.realm.existing(Standard::ObjectPrototype);
        let value = object.slot(property.slot);
        object.kind().is_callable() || (is_literal && !value.is_hole() && value.is_callable())
    }

    /// An own data property of a known dictionary, which needs no check of the shape.
    pub fn dictionary_property(&mut self, object: Known, name: Known, writing: bool) -> Option<Access> {
        let object = object.present()?.as_object().filter(|object| !object.kind().is_exotic())?;
        let key = Key::of_name(name.present()?)?;
        if self.vm.own_slot(object, key).map(|property| self.is_namespace(object, property))? {
            self.vm.reify(object);
            self.vm.make_dictionary(object);
        }
        let property = self.vm.lookup(object, key)?;
        let shape = Some(self.vm.shape_of(object)).filter(|shape| shape.is_dictionary())?;
        let unusable = property.attributes.contains(Attributes::ACCESSOR) || object.slot(property.slot).is_hole();
        if unusable || (writing && !property.attributes.contains(Attributes::WRITABLE)) {
            return None;
        }
        if writing {
            shape.note_overwrite(property, Value::UNDEFINED);
        }
        self.watch(&shape.field(property).removal, Fact::Present(property.key));
        Some(self.read_known(object, property))
    }

    /// The names and functions of a known object that holds a few functions and nothing else.
    pub fn function_table(&mut self, object: Known) -> Option<Vec<(Known, Known)>> {
        const MAX_FUNCTIONS: usize = 16;
        let table = object.present()?.as_object()?;
        let shape = Some(self.vm.shape_of(table)).filter(|shape| shape.slot_count() <= MAX_FUNCTIONS)?;
        let is_function = |value: Value| !value.is_hole() && value.is_callable();
        let names: Vec<_> = shape
            .properties()
            .map(|property| property.key.as_string().filter(|_| is_function(table.slot(property.slot))))
            .collect::<Option<_>>()?;
        let function_of = |name: Gc<Str>| {
            let name = self.known(name.into());
            let Access::Constant(function) = self.dictionary_property(object, name, false)? else { return None };
            Some((name, function))
        };
        names.into_iter().map(function_of).collect()
    }

    /// How to read or write a global variable, if that can be relied on.
    pub fn global(&mut self, name: Known, writing: bool) -> Option<Access> {
        let (holder, _) = self.vm.global_binding(Key::of_name(name.present()?)?)?;
        let holder = self.known(holder.into());
        self.dictionary_property(holder, name, writing)
    }

    /// The prototype of every object with this shape.
    pub fn prototype(&mut self, id: ShapeId) -> Option<Known> {
        let shape = (!id.is_primitive())
            .then(|| self.vm.shape(id))
            .filter(|shape| !shape.object_kind().is_exotic() && shape.allow_caching(false))?;
        Some(self.known(shape.prototype().map_or(Value::NULL, Value::from)))
    }

    /// Assumes, if it can, that whatever has this shape keeps it.
    pub fn assume_stable(&mut self, id: ShapeId) -> bool {
        // A dictionary's earlier changes say nothing about its present id.
        let shape = (!id.is_primitive())
            .then(|| self.vm.shape(id))
            .filter(|shape| shape.id() == id && (shape.is_dictionary() || !shape.departure.has_fired()));
        shape.and_then(|shape| self.watch_unless_restless(&shape.departure, Fact::StableShape)).is_some()
    }

    /// Whether the objects of a shape have `prototype` in their chain, if that can be relied on.
    pub fn inherits(&mut self, id: ShapeId, prototype: Known) -> Option<bool> {
        let (parent, prototype) = (self.prototype(id)?.value().as_object(), prototype.present()?.as_object()?);
        if parent == Some(prototype) {
            return Some(true);
        }
        // Looking for any name that the object lacks has the whole chain watched.
        let entry = self.vm.plan_load(id, self.vm.symbols.has_instance).filter(Entry::depends_on_chain)?;
        self.watch_chain_of(&entry)?;
        let mut chain = std::iter::successors(parent, |&member| self.vm.shape_of(member).prototype());
        let found = chain.find(|&member| member == prototype || member.kind().is_exotic());
        found.map_or(Some(false), |member| (member == prototype).then_some(true))
    }

    /// The shape that a constructor with this prototype leaves its objects in, if they all go one way.
    pub fn usual_instance_shape(&mut self, prototype: Known) -> Option<ShapeId> {
        let prototype = prototype.present()?.as_object().filter(|prototype| prototype.is_prototype())?;
        let root = self.vm.root_shape(Kind::Object, Some(prototype), InlineSlots::Learned);
        let mut shape = self.vm.shape(root);
        while let [next] = shape.successors()[..] {
            shape = next;
        }
        (shape.id() != root).then(|| self.pin_shape(shape.id()))
    }

    /// What kind of object has this shape; `None` for a primitive's.
    pub fn shape_kind(&self, id: ShapeId) -> Option<Kind> {
        (!id.is_primitive()).then(|| self.vm.shape(id).object_kind())
    }

    /// One of the engine's own names or symbols.
    pub fn key(&mut self, pick: fn(&Vm) -> Key) -> Known {
        let name = pick(self.vm).to_value(self.vm);
        self.known(name)
    }

    /// Assumes, if it can, that iterating over an array of the usual shape just walks its elements.
    pub fn assume_plain_array_iteration(&mut self) -> bool {
        let [iterator, next, close] =
            [self.key(|vm| vm.symbols.iterator), self.key(|vm| vm.names.next), self.key(|vm| vm.names.r#return)];
        let (values, prototype) =
            (self.vm.standard(Standard::ArrayValues), self.vm.standard(Standard::ArrayIteratorPrototype));
        let (array, iterators) =
            (self.array_shape(), self.vm.root_shape(Kind::Instance, Some(prototype), InlineSlots::NONE));
        let mut read = |shape, name| match self.load(shape, name, None) {
            Some(Access::Constant(known)) => Some(known.value()),
            _ => None,
        };
        read(array, iterator) == Some(values.into())
            && matches!(read(iterators, next).and_then(Native::intrinsic_of), Some(Intrinsic::ArrayIteratorNext))
            && read(iterators, close) == Some(Value::UNDEFINED)
    }
}
