//! A function's `length`, `name` and `prototype`, which are left out until something could notice. Other names can
//! be added before that, and then move to later slots.

use surmise_bytecode::FunctionKind;

use crate::*;

impl Vm {
    #[inline(always)]
    pub(crate) fn is_function_property(&self, key: Key) -> bool {
        [self.names.prototype, self.names.length, self.names.name].contains(&key)
    }

    /// Whether the objects of a shape are functions whose properties have not been made. Those begin with `length`.
    #[inline]
    pub fn is_lazy_shape(&self, shape: Gc<Boxed<Shape>>) -> bool {
        shape.object_kind() >= Kind::Native
            && !shape.is_dictionary()
            && (shape.slot_count() == 0 || shape.property(0).key != self.names.length)
    }

    /// Whether the object is such a function.
    #[inline]
    pub fn lacks_function_properties(&self, object: Gc<Object>) -> bool {
        object.kind() >= Kind::Native && self.is_lazy_shape(self.shape_of(object))
    }

    /// Makes a function's own properties. Anything that changes an object's properties through the [`Store`] must
    /// call this first.
    #[inline]
    pub fn reify(&mut self, object: Gc<Object>) {
        if self.lacks_function_properties(object) {
            self.reify_function(object);
        }
    }

    fn reify_function(&mut self, function: Gc<Object>) {
        let added = self.take_properties(function);
        let (length, name) = self.natural_length_and_name(function);
        self.name_function(function, length.into(), name);
        if let Some(closure) = Closure::of(function.into()) {
            self.add_prototype_property(function, closure.context);
        }
        for (property, value) in added {
            self.add_property(function, property.key, value, property.attributes);
        }
    }

    /// Gives a function without properties its first two.
    pub fn name_function(&mut self, function: Gc<Object>, length: Value, name: Gc<Str>) {
        for (key, value) in [(self.names.length, length), (self.names.name, name.into())] {
            self.add_property(function, key, value, Attributes::CONFIGURABLE);
        }
    }

    /// What a function starts with. A bound one is only left without them if its target had its own natural ones.
    pub fn natural_length_and_name(&mut self, function: Gc<Object>) -> (usize, Gc<Str>) {
        if let Some(closure) = Closure::of(function.into()) {
            (closure.context.code.template.length as usize, self.function_name(closure.context.code))
        } else if let Some(native) = Native::of(function.into()) {
            (native.builtin.length.into(), self.atom(&[native.builtin.prefix, native.builtin.name].concat()))
        } else {
            let bound = function.as_instance::<Bound>().expect("only these have lazy properties");
            let (length, name) = self.natural_length_and_name(bound.target);
            let prefix = self.names.bound_prefix.as_string().expect("names are strings");
            (length.saturating_sub(bound.arguments.len()), self.try_concat(prefix, name).unwrap_or(prefix))
        }
    }

    fn add_prototype_property(&mut self, function: Gc<Object>, context: Gc<Boxed<Context>>) {
        let inherited = match context.kind {
            FunctionKind::Normal => Standard::ObjectPrototype,
            FunctionKind::Generator => Standard::GeneratorPrototype,
            FunctionKind::AsyncGenerator => Standard::AsyncGeneratorPrototype,
            _ => return,
        };
        let inherited = self.in_realm(context.realm, |vm| vm.standard(inherited));
        let prototype = self.new_object_with_prototype(Some(inherited));
        let Names { prototype: prototype_key, constructor: constructor_key, .. } = self.names;
        if context.kind == FunctionKind::Normal {
            self.add_property(prototype, constructor_key, function.into(), Attributes::HIDDEN);
        }
        self.add_property(function, prototype_key, prototype.into(), Attributes::WRITABLE);
    }

    /// What reading `key` gives, if it is the `length` of a closure that has no properties yet.
    #[inline]
    pub(crate) fn natural_length(&self, value: Value, key: Key) -> Option<Value> {
        let closure = Closure::of(value).filter(|_| key == self.names.length)?;
        self.lacks_function_properties(Closure::object(closure))
            .then(|| (closure.context.code.template.length as usize).into())
    }
}
