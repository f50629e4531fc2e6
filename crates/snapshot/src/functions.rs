//! Bytecode, and the feedback that needs no interpretation.

use surmise_bytecode::{AllocSlot, Const, Function, FunctionKind, KeyedSlot, Liveness, Pc, TypeSlot};
use surmise_feedback::{KeyedFlags, Operands, SiteSlot};
use surmise_runtime::observe::{Mark, MarkId, Run};
use surmise_runtime::*;

use crate::{Known, Snapshot};

/// A function with one set of feedback: a pinned context.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Subject(pub(crate) Known);

impl Subject {
    /// The context's cell.
    pub fn cell(self) -> Known {
        self.0
    }

    pub(crate) fn context(self) -> Gc<Boxed<Context>> {
        // SAFETY: it was made from a context, which is pinned.
        unsafe { self.0.value().assume() }
    }
}

/// A function's code, and what its calls have passed.
#[derive(Clone, Copy)]
pub struct FunctionInfo<'vm> {
    /// The function, with its feedback.
    pub subject: Subject,
    /// Its instructions and tables.
    pub bytecode: &'vm Function,
    /// Which registers matter where.
    pub liveness: &'vm Liveness,
    /// What calling it does.
    pub kind: FunctionKind,
    /// The fuel that it has burned in the interpreter.
    pub heat: u32,
    /// The types that its first arguments have had.
    pub argument_types: [Types; 8],
}

/// What an access with a computed key has recorded.
#[derive(Clone, Debug)]
pub struct KeyedProfile {
    /// The kinds of elements that it has met.
    pub indexings: smallvec::SmallVec<[Indexing; 4]>,
    /// What else it has met.
    pub flags: KeyedFlags,
    /// The types that it has read or written.
    pub values: Types,
    /// The only name that has come.
    pub name: Option<Known>,
}

impl<'vm> Snapshot<'vm> {
    /// Pins a context, so that it can be asked about.
    pub fn subject(&mut self, context: Gc<Boxed<Context>>) -> Subject {
        Subject(self.known(Value::cell(context)))
    }

    /// The subject that a known word of a closure names.
    pub fn subject_in(&self, cell: Known) -> Option<Subject> {
        cell.present()?.as_boxed::<Context>().map(|_| Subject(cell))
    }

    /// What calling the function does.
    pub fn kind_of(&self, subject: Subject) -> FunctionKind {
        subject.context().kind
    }

    /// The number of instructions, if the function has run and belongs to this realm.
    pub fn size(&self, subject: Subject) -> Option<usize> {
        let context = subject.context();
        (context.has_run() && context.realm == self.vm.realm).then(|| context.code.body().function.code.len())
    }

    /// The function must have run.
    pub fn function(&self, subject: Subject) -> FunctionInfo<'vm> {
        let context = subject.context();
        // SAFETY: the code is pinned, and a body never changes.
        let body: &'vm Body = unsafe { &*std::ptr::from_ref(context.code.body()) };
        FunctionInfo {
            subject,
            bytecode: &body.function,
            liveness: body.liveness(),
            kind: context.kind,
            heat: context.heat,
            argument_types: context.argument_types,
        }
    }

    /// An entry of the function's constants.
    pub fn constant(&mut self, subject: Subject, index: Const) -> Known {
        self.known(subject.context().code.body().constant(index))
    }

    /// How guesses about this instruction have failed before.
    pub fn failures(&self, subject: Subject, pc: Pc) -> Failures {
        let context = subject.context();
        let recorded = context.failures.iter().find(|failure| failure.0 == pc);
        let recorded = recorded.map(|failure| failure.1).unwrap_or_default();
        match self.distrust_period.filter(|&period| pc.0 % period == 0) {
            Some(period) if pc.0 / period % 4 == 3 => Failures { count: u8::MAX, guessed_wrong: true },
            Some(_) => Failures { guessed_wrong: true, ..recorded },
            None => recorded,
        }
    }

    /// Whether the instruction's site has given up.
    pub fn is_broad(&self, subject: Subject, pc: Pc) -> bool {
        let context = subject.context();
        context.vector.is_broad(&context.code.body().function.code[pc.index()])
    }

    /// The types that an operation has met.
    pub fn operands(&self, subject: Subject, slot: TypeSlot) -> Operands {
        *subject.context().site(slot)
    }

    /// For generated code that keeps the site's cache alive.
    pub fn site_address<S: SiteSlot>(&self, subject: Subject, slot: S) -> usize {
        std::ptr::from_mut(subject.context().site(slot)) as usize
    }

    /// What an access with a computed key has recorded.
    pub fn keyed(&mut self, subject: Subject, slot: KeyedSlot) -> KeyedProfile {
        let site = subject.context().site(slot);
        let name = site.flags.contains(KeyedFlags::ONE_NAME).then(|| site.key.to_value(self.vm));
        KeyedProfile {
            indexings: site.indexings().collect(),
            flags: site.flags,
            values: site.values,
            name: name.map(|name| self.known(name)),
        }
    }

    /// `None` if the site never ran.
    pub fn array_kind(&self, subject: Subject, slot: AllocSlot) -> Option<Indexing> {
        let site = subject.context().site(slot);
        (site.elements != Indexing::None).then(|| site.element_kind())
    }

    /// An object literal's shape, its number of in-object slots, and what each field admits.
    pub fn literal(&mut self, subject: Subject, slot: AllocSlot) -> Option<(ShapeId, u8, Vec<Types>)> {
        let id = Some(subject.context().site(slot).shape).filter(|&id| id != ShapeId::NONE)?;
        let shape = self.vm.shape(id);
        Some((
            self.pin_shape(id),
            shape.inline_slots(),
            shape.properties().map(|property| shape.representation(property)).collect(),
        ))
    }

    /// The shape of `{ value, done }`, its number of in-object slots, and those names. Any value fits it.
    pub fn iterator_result(&mut self) -> (ShapeId, u8, [Known; 2]) {
        let model = self.vm.new_iterator_result(Value::UNDEFINED, true);
        let shape = self.vm.shape_of(model);
        debug_assert!(shape.properties().all(|property| shape.representation(property) == Types::ANY));
        (
            self.pin_shape(shape.id()),
            shape.inline_slots(),
            [self.key(|vm| vm.names.value), self.key(|vm| vm.names.done)],
        )
    }

    /// The shape of a function's `arguments` objects, and their slots after the length. `None` stands for the callee.
    pub fn arguments_model(&mut self, subject: Subject) -> (ShapeId, Vec<Option<Known>>) {
        let callee = self.vm.realm.global;
        let model = self.vm.new_arguments(&subject.context().code, callee, &[]);
        let shape = self.vm.shape_of(model);
        let values = shape.properties().skip(1).map(|property| model.slot(property.slot));
        let slots = values.map(|value| (value != callee.into()).then(|| self.known(value))).collect();
        (self.pin_shape(shape.id()), slots)
    }

    /// The context and the shape of the closures from one site.
    pub fn closure_site(&mut self, subject: Subject, slot: AllocSlot) -> Option<(Subject, ShapeId)> {
        let context = Some(subject.context().site(slot).cell).filter(|cell| !cell.is_hole())?.as_boxed::<Context>()?;
        // Optimized code does not count the closures that it makes.
        context.edit_untraced().closures = u8::MAX;
        Some((self.subject(context), self.pin_shape(context.closure_shape)))
    }

    /// The address of the word in which code says where it is, if the engine is observed.
    pub fn marker(&self) -> Option<usize> {
        self.vm.marker().map(|marker| marker.address())
    }

    /// See [`Vm::mark`].
    pub fn mark(&mut self, subject: Subject, pc: Pc, caller: Option<MarkId>, run: &mut Option<Run>) -> Option<Mark> {
        self.vm.mark(Position { context: subject.context(), pc }, caller, run)
    }

    /// The address of a record for stack traces. `caller` is that of the call through which the function was
    /// inlined, or zero.
    pub fn position(&mut self, subject: Subject, pc: Pc, caller: usize) -> usize {
        let record = Box::new(InlinedPosition {
            position: Position { context: subject.context(), pc },
            caller: caller as *const _,
        });
        let address = &raw const *record as usize;
        self.pins.positions.push(record);
        address
    }
}
