//! Rust types as JavaScript classes.

use std::any::TypeId;
use std::cell::{Ref, RefCell, RefMut};
use std::collections::HashMap;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use surmise_runtime::{Accessor, Attributes, Gc, Object as RawObject, OwnProperty, Value as Raw, Visitor, Vm};

use crate::call::{Signature, new_function};
use crate::convert::{read, step};
use crate::error::Catch;
use crate::handles::handle;
use crate::roots::{Holder, Roots};
use crate::shield::{Shielded, shield};
use crate::{Call, Engine, Error, Function, Object, Result, Trace, Tracer, Value, WeakEngine};

/// A Rust type whose values can live in the engine as instances of a class. The `class` macro implements it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a JavaScript class",
    note = "put `#[surmise::class]` on an `impl` block of the type, or take it by value if it implements `FromJs`"
)]
pub trait Class: Trace + Send + Sized + 'static {
    /// What scripts call it.
    const NAME: &'static str;

    /// Its constructor and members, in any order.
    const MEMBERS: &'static [Member];

    /// The memory that a new instance owns beyond its own size, which counts toward the heap limit while it lives.
    fn external_bytes(&self) -> usize {
        0
    }
}

/// The code of a [`Member`].
pub type Body = fn(&Call<'_>) -> Result<()>;

/// One part of a [`Class`].
#[derive(Clone, Copy, Debug)]
pub struct Member {
    /// The key, where `[Symbol.iterator]` and the like mean the well-known symbols.
    pub name: &'static str,
    /// Whether it belongs to the constructor rather than to the prototype.
    pub is_static: bool,
    /// What it is.
    pub role: Role,
}

/// What a [`Member`] is.
#[derive(Clone, Copy, Debug)]
pub enum Role {
    /// Takes this many arguments, and ends with [`Call::construct`]. Without one, only the host makes instances.
    Constructor(usize, Body),
    /// Takes this many arguments.
    Method(usize, Body),
    /// Reads a property.
    Getter(Body),
    /// Writes a property.
    Setter(Body),
    /// A property that cannot change.
    Constant(fn(&Engine) -> Result<Value>),
}

/// The payload of an instance.
struct Held<T> {
    data: Shielded<RefCell<T>>,
    bytes: usize,
}

impl<T> surmise_runtime::Trace for Held<T> {
    fn trace(&self, visitor: &mut Visitor) {
        visitor.retain(self.bytes);
    }
}

/// # Safety
/// The instance must stay alive for `'a`, and the engine's lock held.
#[inline(always)]
unsafe fn data_of<'a, T: Class>(raw: Raw) -> Result<&'a RefCell<T>> {
    let held = raw.as_instance::<Held<T>>().ok_or_else(|| Error::expected(Wanted(T::NAME), raw))?;
    // SAFETY: the caller's promise.
    Ok(unsafe { &*std::ptr::from_ref(&*held.data) })
}

struct Wanted(&'static str);

impl std::fmt::Display for Wanted {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "an instance of {}", self.0)
    }
}

fn trace_data<T: Class>(instance: Raw, tracer: &mut Tracer<'_>) {
    // While a method is changing the data, its handles count as held from outside.
    instance.as_instance::<Held<T>>().inspect(|held| held.data.trace(tracer));
}

fn new_instance<T: Class>(vm: &mut Vm, prototype: Gc<RawObject>, data: T) -> Result<Raw> {
    let data = Shielded::new(Box::new(RefCell::new(data)));
    let bytes = shield(|| data.borrow().external_bytes())?.saturating_add(size_of::<T>());
    vm.reserve(bytes).catch(vm)?;
    vm.heap.charge(bytes);
    let instance = vm.new_instance(prototype, Held { data, bytes }).into();
    if T::HOLDS_HANDLES {
        vm.state::<Roots>().add_holder(Holder { instance, trace: trace_data::<T> });
    }
    Ok(instance)
}

#[derive(Clone, Copy)]
struct Defined {
    constructor: Gc<RawObject>,
    prototype: Gc<RawObject>,
}

/// The classes that the engine has met.
#[derive(Default)]
struct Classes(HashMap<TypeId, Defined, foldhash::fast::FixedState>);

impl surmise_runtime::Trace for Classes {
    fn trace(&self, visitor: &mut Visitor) {
        self.0.values().flat_map(|class| [class.constructor, class.prototype]).for_each(|object| visitor.mark(object));
    }
}

#[inline]
fn class_of<T: Class>(vm: &mut Vm) -> Result<Defined> {
    let id = TypeId::of::<T>();
    vm.state::<Classes>().0.get(&id).copied().map_or_else(|| define(vm, id, T::NAME, T::MEMBERS), Ok)
}

fn define(vm: &mut Vm, id: TypeId, name: &'static str, members: &[Member]) -> Result<Defined> {
    let given = members.iter().find_map(|member| match member.role {
        Role::Constructor(length, body) => Some((length, body)),
        Role::Method(..) | Role::Getter(_) | Role::Setter(_) | Role::Constant(_) => None,
    });
    let signature = Signature { name, full_name: name, length: given.map_or(0, |given| given.0), constructs: true };
    let constructor = new_function(vm, signature, move |call| match given {
        None => Err(Error::type_error(format!("{name} cannot be constructed"))),
        Some(_) if call.args.new_target().is_undefined() => {
            Err(Error::type_error(format!("Constructor {name} requires 'new'")))
        }
        Some((_, body)) => {
            body(call)?;
            let forgotten = || Error::type_error(format!("The constructor of {name} made no object"));
            call.result.get().as_object().map(drop).ok_or_else(forgotten)
        }
    });
    let (prototype, tag) = (vm.new_object(), vm.atom(name));
    for (object, key, value, attributes) in [
        (constructor, vm.names.prototype, prototype.into(), Attributes::empty()),
        (prototype, vm.names.constructor, constructor.into(), Attributes::HIDDEN),
        (prototype, vm.symbols.to_string_tag, tag.into(), Attributes::CONFIGURABLE),
    ] {
        vm.put_own(object, key, OwnProperty::data(value, attributes));
    }
    // Known before its members are, as a constant may be an instance.
    let class = Defined { constructor, prototype };
    vm.state::<Classes>().0.insert(id, class);
    let installed = members.iter().try_for_each(|member| install(vm, class, name, member));
    installed.map(|()| class).inspect_err(|_| _ = vm.state::<Classes>().0.remove(&id))
}

fn install(vm: &mut Vm, class: Defined, class_name: &str, member: &Member) -> Result<()> {
    let (object, key) =
        (if member.is_static { class.constructor } else { class.prototype }, vm.member_key(member.name));
    let function = |vm: &mut Vm, prefix: &str, length, body: Body| -> Raw {
        let (name, full_name) = (&format!("{prefix}{}", member.name), &format!("{class_name}.{}", member.name));
        new_function(vm, Signature { name, full_name, length, constructs: false }, body).into()
    };
    let unset = Accessor { getter: Raw::UNDEFINED, setter: Raw::UNDEFINED };
    let pair = vm.ordinary_own_property(object, key).and_then(OwnProperty::accessor).unwrap_or(unset);
    let accessor = |vm: &mut Vm, pair: Accessor| OwnProperty {
        slot: pair.into_value(vm),
        attributes: Attributes::ACCESSOR | Attributes::CONFIGURABLE,
    };
    let property = match member.role {
        Role::Constructor(..) => return Ok(()),
        Role::Method(length, body) => OwnProperty::data(function(vm, "", length, body), Attributes::HIDDEN),
        Role::Getter(body) => {
            let getter = function(vm, "get ", 0, body);
            accessor(vm, Accessor { getter, ..pair })
        }
        Role::Setter(body) => {
            let setter = function(vm, "set ", 1, body);
            accessor(vm, Accessor { setter, ..pair })
        }
        Role::Constant(make) => {
            let value = WeakEngine::of(vm).lend(vm, |loan| make(loan.engine))?;
            OwnProperty::data(value.raw(vm)?, Attributes::ENUMERABLE)
        }
    };
    vm.define_or_throw(object, key, property.into()).catch(vm)
}

handle! {
    /// An instance of the class `T`, or of a JavaScript class that extends it.
    Instance<T: Class>(Object), |raw| raw.as_instance::<Held<T>>().is_some(), Wanted(T::NAME)
}

impl<T: Class> Instance<T> {
    /// Looks at the Rust value. `body` may use the engine. Gives [`Error::Borrowed`] while the value is being changed.
    pub fn with<R>(&self, body: impl FnOnce(&T) -> R) -> Result<R> {
        self.with_cell(|cell| Ok(body(&*cell.try_borrow().map_err(|_| Error::Borrowed)?)))
    }

    /// Changes the Rust value. `body` may use the engine. Gives [`Error::Borrowed`] while the value is in use.
    pub fn with_mut<R>(&self, body: impl FnOnce(&mut T) -> R) -> Result<R> {
        self.with_cell(|cell| Ok(body(&mut *cell.try_borrow_mut().map_err(|_| Error::Borrowed)?)))
    }

    fn with_cell<R>(&self, body: impl FnOnce(&RefCell<T>) -> Result<R>) -> Result<R> {
        let outcome = self.enter(|vm, raw| {
            // SAFETY: the local variable keeps the instance alive, since it is used again below.
            let cell = unsafe { data_of(raw) }?;
            let outcome = self.engine().lend(vm, |_| Ok(catch_unwind(AssertUnwindSafe(|| body(cell)))));
            std::hint::black_box(raw);
            outcome
        });
        outcome?.unwrap_or_else(|panic| resume_unwind(panic))
    }
}

impl<'a> Call<'a> {
    #[inline(always)]
    fn cell<T: Class>(&self, raw: Raw) -> Result<&'a RefCell<T>> {
        // SAFETY: the value is in the call's window, which outlives `'a`, and a `Call` stays on its thread.
        unsafe { data_of(raw) }
    }

    #[inline(always)]
    fn this_cell<T: Class>(&self) -> Result<&'a RefCell<T>> {
        self.cell(self.args.this()).map_err(|error| self.blame(error, format_args!("this")))
    }

    #[inline(always)]
    fn next_cell<T: Class>(&self, name: &str) -> Result<&'a RefCell<T>> {
        self.cell(self.next_raw()).map_err(|error| self.blame_argument(error, name))
    }

    /// Borrows the Rust value of `this`.
    #[inline]
    pub fn this<T: Class>(&self) -> Result<Ref<'a, T>> {
        self.this_cell()?.try_borrow().map_err(|_| Error::Borrowed)
    }

    /// Borrows the Rust value of `this` for changing it.
    #[inline]
    pub fn this_mut<T: Class>(&self) -> Result<RefMut<'a, T>> {
        self.this_cell()?.try_borrow_mut().map_err(|_| Error::Borrowed)
    }

    /// Borrows the Rust value of the next argument.
    #[inline]
    pub fn take_ref<T: Class>(&self, name: &str) -> Result<Ref<'a, T>> {
        self.next_cell(name)?.try_borrow().map_err(|_| Error::Borrowed)
    }

    /// Borrows the Rust value of the next argument for changing it.
    #[inline]
    pub fn take_mut<T: Class>(&self, name: &str) -> Result<RefMut<'a, T>> {
        self.next_cell(name)?.try_borrow_mut().map_err(|_| Error::Borrowed)
    }

    /// Makes an instance the result of a constructor, with the prototype of the class that `new` was used on.
    pub fn construct<T: Class>(&self, data: T) -> Result<()> {
        let instance = self.loan.with_vm(|vm| {
            let asked = match self.args.new_target().as_object() {
                Some(target) => vm.get(target, vm.names.prototype).catch(vm)?.as_object(),
                None => None,
            };
            let prototype = asked.map_or_else(|| class_of::<T>(vm).map(|class| class.prototype), Ok)?;
            new_instance(vm, prototype, data)
        });
        instance.map(|instance| self.result.set(instance))
    }
}

impl Engine {
    /// The constructor of a class, which is the same each time. Scripts see it only where the host puts it.
    pub fn class<T: Class>(&self) -> Result<Function> {
        self.enter(|vm| class_of::<T>(vm).and_then(|class| read(vm, class.constructor.into())))
    }

    /// Makes a global of a class's constructor.
    pub fn register_class<T: Class>(&self) -> Result<()> {
        self.global()?.set(T::NAME, self.class::<T>()?)
    }

    /// Moves a Rust value into the engine. It is dropped when the collector finds it dead, or with the engine.
    pub fn instance<T: Class>(&self, data: T) -> Result<Instance<T>> {
        self.enter(|vm| {
            step(vm)?;
            let class = class_of::<T>(vm)?;
            new_instance(vm, class.prototype, data).and_then(|instance| read(vm, instance))
        })
    }
}
