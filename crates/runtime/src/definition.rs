//! The static tables that standard objects are made from.
//!
//! A member's name is its key, or `[Symbol.name]` for a well-known symbol.

use crate::*;

#[derive(Clone, Copy)]
enum Base {
    Object(Standard),
    Function(Builtin, Standard),
    Custom(fn(&mut Vm) -> Gc<Object>),
}

/// How to make one standard object.
pub struct Definition {
    /// Which object it makes.
    pub id: Standard,
    base: Base,
    pub(crate) members: &'static [Member],
}

impl Definition {
    /// An ordinary object.
    pub const fn object(id: Standard, members: &'static [Member]) -> Definition {
        Definition { id, base: Base::Object(Standard::ObjectPrototype), members }
    }

    /// A built-in function.
    pub const fn function(id: Standard, builtin: Builtin, members: &'static [Member]) -> Definition {
        Definition { id, base: Base::Function(builtin, Standard::FunctionPrototype), members }
    }

    /// An object that `create` makes, which must not ask for the object itself.
    pub const fn custom(id: Standard, create: fn(&mut Vm) -> Gc<Object>, members: &'static [Member]) -> Definition {
        Definition { id, base: Base::Custom(create), members }
    }

    /// Gives an object or a function another prototype.
    pub const fn inheriting(self, prototype: Standard) -> Definition {
        let base = match self.base {
            Base::Object(_) => Base::Object(prototype),
            Base::Function(builtin, _) => Base::Function(builtin, prototype),
            Base::Custom(_) => panic!("a custom object chooses its own prototype"),
        };
        Definition { base, ..self }
    }

    /// The native functions that it declares, itself included.
    pub fn builtins(&self) -> Vec<Builtin> {
        fn declared(member: &Member) -> Vec<Builtin> {
            match *member {
                Member::Method(builtin) => vec![builtin],
                Member::Accessor { get, set } => set.into_iter().chain([get]).collect(),
                Member::Group(members) => members.iter().flat_map(declared).collect(),
                Member::Number { .. }
                | Member::Lazy { .. }
                | Member::Standard { .. }
                | Member::Text { .. }
                | Member::Alias { .. } => Vec::new(),
            }
        }
        let own = if let Base::Function(builtin, _) = self.base { Some(builtin) } else { None };
        self.members.iter().flat_map(declared).chain(own).collect()
    }

    pub(crate) fn create(&'static self, vm: &mut Vm) -> Gc<Object> {
        match &self.base {
            Base::Object(prototype) => {
                let prototype = vm.standard(*prototype);
                vm.new_object_with_prototype(Some(prototype))
            }
            Base::Function(builtin, prototype) => {
                let (function, prototype) = (vm.new_native(builtin), vm.standard(*prototype));
                if vm.shape_of(function).prototype() != Some(prototype) {
                    vm.replace_prototype(function, Some(prototype));
                }
                function
            }
            Base::Custom(create) => create(vm),
        }
    }
}

/// One property of a standard object.
#[derive(Clone, Copy)]
pub enum Member {
    /// A function, under its own name.
    Method(Builtin),
    /// The functions get their `get ` and `set ` prefixes by themselves.
    Accessor {
        /// The getter, whose name is the key.
        get: Builtin,
        /// The setter.
        set: Option<Builtin>,
    },
    /// A constant.
    Number {
        /// Its key.
        name: &'static str,
        /// The number.
        value: f64,
    },
    /// A value that is computed when it is first read. Computing it must not run JavaScript.
    Lazy {
        /// Its key.
        name: &'static str,
        /// What may be done with it.
        attributes: Attributes,
        /// Computes the value.
        make: fn(&mut Vm) -> Value,
    },
    /// Another standard object, made when it is first read.
    Standard {
        /// Its key.
        name: &'static str,
        /// What may be done with it.
        attributes: Attributes,
        /// Which object.
        id: Standard,
    },
    /// A string.
    Text {
        /// Its key.
        name: &'static str,
        /// What may be done with it.
        attributes: Attributes,
        /// The string.
        text: &'static str,
    },
    /// The same function as an earlier member.
    Alias {
        /// Its key.
        name: &'static str,
        /// The earlier member's name.
        of: &'static str,
    },
    /// Members that several objects have.
    Group(&'static [Member]),
}

impl Member {
    /// A plain method.
    pub const fn method(name: &'static str, length: u8, call: NativeFn) -> Member {
        Member::Method(Builtin::new(name, length, call))
    }

    /// A method that the optimizer knows.
    pub const fn intrinsic(name: &'static str, length: u8, call: NativeFn, intrinsic: Intrinsic) -> Member {
        Member::Method(Builtin::new(name, length, call).intrinsic(intrinsic))
    }

    /// A method whose common case optimized code calls directly.
    pub const fn shortcut(name: &'static str, length: u8, call: NativeFn, shortcut: Shortcut) -> Member {
        Member::intrinsic(name, length, call, Intrinsic::Shortcut(shortcut))
    }

    /// A getter that the engine recognizes.
    pub const fn intrinsic_getter(name: &'static str, get: NativeFn, intrinsic: Intrinsic) -> Member {
        Member::Accessor { get: Builtin::new(name, 0, get).prefixed("get ").intrinsic(intrinsic), set: None }
    }

    /// An accessor that can only be read.
    pub const fn getter(name: &'static str, get: NativeFn) -> Member {
        Member::Accessor { get: Builtin::new(name, 0, get).prefixed("get "), set: None }
    }

    /// An accessor with both halves.
    pub const fn accessor(name: &'static str, get: NativeFn, set: NativeFn) -> Member {
        Member::Accessor {
            get: Builtin::new(name, 0, get).prefixed("get "),
            set: Some(Builtin::new(name, 1, set).prefixed("set ")),
        }
    }

    /// Writable and configurable, like a global or a `constructor`.
    pub const fn standard(name: &'static str, id: Standard) -> Member {
        Member::Standard { name, attributes: Attributes::HIDDEN, id }
    }

    /// A constructor's `prototype`.
    pub const fn prototype(id: Standard) -> Member {
        Member::Standard { name: "prototype", attributes: Attributes::empty(), id }
    }

    /// The `Symbol.toStringTag`.
    pub const fn tag(text: &'static str) -> Member {
        Member::Text { name: "[Symbol.toStringTag]", attributes: Attributes::CONFIGURABLE, text }
    }

    /// The `Symbol.species` getter.
    pub const SPECIES: Member = Member::Accessor {
        get: Builtin::new("[Symbol.species]", 0, |_, args| Ok(args.this()))
            .prefixed("get ")
            .intrinsic(Intrinsic::Species),
        set: None,
    };
}

/// What a lazy property's slot holds.
struct Recipe {
    member: &'static Member,
    realm: Gc<Boxed<Realm>>,
}

trace_fields!(Recipe { realm });

impl Vm {
    /// The key for a [`Member`]'s name.
    pub fn member_key(&mut self, name: &str) -> Key {
        let symbol = name.strip_prefix("[Symbol.").and_then(|rest| self.symbols.named(rest.strip_suffix(']')?));
        symbol.unwrap_or_else(|| self.key(name))
    }

    /// Adds members, none of which the object may have already.
    pub fn install_members(&mut self, object: Gc<Object>, members: &'static [Member]) {
        if !members.is_empty() {
            self.reify(object);
            self.make_dictionary(object);
        }
        for member in members {
            let (name, value, attributes) = match member {
                Member::Method(builtin) => (builtin.name, self.new_native(builtin).into(), Attributes::HIDDEN),
                Member::Accessor { get, set } => {
                    let [getter, setter] = [Some(get), set.as_ref()]
                        .map(|half| half.map_or(Value::UNDEFINED, |half| self.new_native(half).into()));
                    (
                        get.name,
                        Accessor { getter, setter }.into_value(self),
                        Attributes::ACCESSOR | Attributes::CONFIGURABLE,
                    )
                }
                Member::Number { name, value } => (*name, Value::number(*value), Attributes::empty()),
                Member::Text { name, attributes, text } => (*name, self.atom(text).into(), *attributes),
                Member::Lazy { name, attributes, .. } | Member::Standard { name, attributes, .. } => {
                    let recipe = Recipe { member, realm: self.realm };
                    (*name, Value::cell(self.new_boxed(recipe)), *attributes | Attributes::LAZY)
                }
                Member::Alias { name, of } => {
                    let key = self.member_key(of);
                    let original = self.lookup(object, key).expect("an earlier member");
                    (*name, object.slot(original.slot), original.attributes)
                }
                Member::Group(members) => {
                    self.install_members(object, members);
                    continue;
                }
            };
            let key = self.member_key(name);
            self.add_property(object, key, value, attributes);
        }
    }

    #[cold]
    pub(crate) fn follow_recipe(&mut self, object: Gc<Object>, key: Key) {
        let property = self.lookup(object, key).expect("the caller has found it");
        let recipe = object.slot(property.slot).as_boxed::<Recipe>().expect("a lazy property holds a recipe");
        let value = self.in_realm(recipe.realm, |vm| match recipe.member {
            Member::Lazy { make, .. } => make(vm),
            Member::Standard { id, .. } => vm.standard(*id).into(),
            _ => unreachable!("no other member is lazy"),
        });
        self.initialize_property(object, property, value);
    }
}
