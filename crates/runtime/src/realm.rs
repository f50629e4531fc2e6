//! A global object, and the standard objects that go with it.

use surmise_bytecode::FunctionKind;

use crate::*;

/// A global object, and the standard objects that go with it.
pub struct Realm {
    standard: [Option<Gc<Object>>; Standard::ALL.len()],
    /// Its global object.
    pub global: Gc<Object>,
    /// A dictionary of the `let`, `const` and `class` declarations of scripts. A binding is the hole until it is
    /// initialized, and a `const` is not writable.
    pub lexicals: Gc<Object>,
    /// `{}`
    pub object_shape: ShapeId,
    /// `[]`
    pub array_shape: ShapeId,
    /// The first shape of a plain function.
    pub closure_shape: ShapeId,
    /// The first shape of a function written in Rust.
    pub native_shape: ShapeId,
    /// What it knows about its regular expressions.
    pub regexps: regexp::RegExpState,
    pub(crate) protocols: protocol::Protocols,
    /// Shapes that are found once and then kept, by the address of a static that names them.
    kept_shapes: Vec<(usize, ShapeId)>,
}

impl Trace for Realm {
    fn trace(&self, visitor: &mut Visitor) {
        self.standard.trace(visitor);
        (self.global, self.lexicals).trace(visitor);
        self.regexps.trace(visitor);
        let fixed = [self.object_shape, self.array_shape, self.closure_shape, self.native_shape];
        fixed.into_iter().chain(self.kept_shapes.iter().map(|kept| kept.1)).for_each(|shape| visitor.mark_shape(shape));
    }
}

/// The payload that marks `Object.prototype`, whose own prototype cannot change.
pub(crate) struct ObjectPrototype;

trace_fields!(ObjectPrototype {});

impl Realm {
    pub(crate) fn empty(store: &mut Store) -> Gc<Boxed<Realm>> {
        let [global, lexicals] = [(); 2].map(|()| {
            let shape = store.root_shape(Kind::Object, None, InlineSlots::NONE);
            let object = store.new_object_of_shape(shape, &[]);
            store.make_dictionary(object);
            object
        });
        store.new_boxed(Realm {
            standard: [None; _],
            global,
            lexicals,
            object_shape: ShapeId::NONE,
            array_shape: ShapeId::NONE,
            closure_shape: ShapeId::NONE,
            native_shape: ShapeId::NONE,
            regexps: Default::default(),
            protocols: Default::default(),
            kept_shapes: Vec::new(),
        })
    }

    /// The object, if it has been made.
    #[inline(always)]
    pub fn existing(&self, id: Standard) -> Option<Gc<Object>> {
        self.standard[id as usize]
    }
}

impl Vm {
    /// Another global object, with standard objects of its own.
    pub fn new_realm(&mut self) -> Gc<Boxed<Realm>> {
        self.single_realm.fire();
        self.load_cache.clear();
        let realm = Realm::empty(self);
        self.in_realm(realm, Vm::populate_realm);
        realm
    }

    /// Runs `body` with another realm as the current one.
    #[inline(always)]
    pub fn in_realm<T>(&mut self, realm: Gc<Boxed<Realm>>, body: impl FnOnce(&mut Vm) -> T) -> T {
        let outer = std::mem::replace(&mut self.realm, realm);
        let result = body(self);
        self.realm = outer;
        result
    }

    /// Makes the few objects that nothing can do without. They need each other, so their members come last.
    pub(crate) fn populate_realm(&mut self) {
        let global = self.realm.global;
        let object = self.new_instance_of_kind(Kind::Instance, None, ObjectPrototype).object();
        let function = self.new_function_prototype(object);
        let array_shape = self.root_shape(Kind::Array, Some(object), InlineSlots::NONE);
        let array = self.new_array_of_shape(array_shape, Indexing::Any, 0).object();
        let shapes = [
            self.root_shape(Kind::Object, Some(object), InlineSlots::for_literal(0)),
            self.root_shape(Kind::Array, Some(array), InlineSlots::NONE),
            self.root_shape(Kind::Closure, Some(function), InlineSlots::NONE),
            self.root_shape(Kind::Native, Some(function), InlineSlots::NONE),
        ];
        self.replace_prototype(global, Some(object));
        let realm = self.realm.edit(self);
        [realm.object_shape, realm.array_shape, realm.closure_shape, realm.native_shape] = shapes;
        let first = [
            (Standard::ObjectPrototype, object),
            (Standard::FunctionPrototype, function),
            (Standard::ArrayPrototype, array),
            (Standard::Global, global),
        ];
        first.iter().for_each(|&(id, object)| realm.standard[id as usize] = Some(object));
        for (id, object) in first {
            self.install_members(object, (self.hooks.definition)(id).members);
        }
    }

    /// One of the current realm's standard objects.
    #[inline(always)]
    pub fn standard(&mut self, id: Standard) -> Gc<Object> {
        self.realm.existing(id).unwrap_or_else(|| self.create_standard(id))
    }

    #[cold]
    fn create_standard(&mut self, id: Standard) -> Gc<Object> {
        let definition = (self.hooks.definition)(id);
        let object = definition.create(self);
        self.realm.edit(self).standard[id as usize] = Some(object);
        self.install_members(object, definition.members);
        object
    }

    /// The shape that `find` gives, which is called once in each realm. `site` must be a `static` of the caller's
    /// that is not zero-sized, and the shape no dictionary's.
    #[inline]
    pub fn kept_shape<T>(&mut self, site: &'static T, find: impl FnOnce(&mut Vm) -> ShapeId) -> ShapeId {
        let site = std::ptr::from_ref(site) as usize;
        if let Some(kept) = self.realm.kept_shapes.iter().find(|kept| kept.0 == site) {
            return kept.1;
        }
        let shape = find(self);
        self.realm.edit(self).kept_shapes.push((site, shape));
        shape
    }

    /// The shape of a new closure.
    pub fn closure_shape(&mut self, kind: FunctionKind) -> ShapeId {
        let prototype = match kind {
            FunctionKind::Generator => Standard::GeneratorFunctionPrototype,
            FunctionKind::Async => Standard::AsyncFunctionPrototype,
            FunctionKind::AsyncGenerator => Standard::AsyncGeneratorFunctionPrototype,
            _ => return self.realm.closure_shape,
        };
        let prototype = self.standard(prototype);
        self.root_shape(Kind::Closure, Some(prototype), InlineSlots::NONE)
    }

    /// The realm that a function belongs to.
    pub fn function_realm(&mut self, mut function: Gc<Object>) -> JsResult<Gc<Boxed<Realm>>> {
        loop {
            if let Some(closure) = Closure::of(function.into()) {
                return Ok(closure.context.realm);
            } else if let Some(native) = function.as_instance::<Native>() {
                return Ok(native.realm);
            } else if let Some(bound) = function.as_instance::<Bound>() {
                function = bound.target;
            } else if function.kind() == Kind::CallableProxy {
                function = exotic::proxy::target(self, function)?;
            } else {
                return Ok(self.realm);
            }
        }
    }

    /// The prototype for an object that `new_target` asks for. That may be `undefined`, for a plain call.
    pub fn prototype_for(&mut self, new_target: Value, fallback: Standard) -> JsResult<Gc<Object>> {
        let Some(constructor) = new_target.as_object() else { return Ok(self.standard(fallback)) };
        if let Some(prototype) = self.get(constructor, self.names.prototype)?.as_object() {
            return Ok(prototype);
        }
        let realm = self.function_realm(constructor)?;
        Ok(self.in_realm(realm, |vm| vm.standard(fallback)))
    }

    /// The constructor that objects derived from `object` are made with.
    pub fn species_constructor(&mut self, object: Gc<Object>, fallback: Standard) -> JsResult<Gc<Object>> {
        let constructor = self.get(object, self.names.constructor)?;
        if constructor.is_undefined() {
            return Ok(self.standard(fallback));
        }
        let constructor =
            constructor.as_object().ok_or_else(|| self.type_error("The .constructor property is not an object"))?;
        let species = self.get(constructor, self.symbols.species)?;
        match species.as_object() {
            _ if species.is_nullish() => Ok(self.standard(fallback)),
            Some(found) if self.is_constructor(species) => Ok(found),
            _ => Err(self.type_error("object.constructor[Symbol.species] is not a constructor")),
        }
    }
}
