//! Making plain objects and arrays.

use surmise_feedback::AllocSite;

use crate::*;

impl Vm {
    /// `{}`
    #[inline]
    pub fn new_object(&mut self) -> Gc<Object> {
        let shape = self.realm.object_shape;
        self.new_object_of_shape(shape, &[])
    }

    /// An object with these properties, at the speed of a literal. `names` must be a `static`.
    #[inline(always)]
    pub fn new_record<const N: usize>(&mut self, names: &'static [&'static str; N], values: [Value; N]) -> Gc<Object> {
        let shape = self.kept_shape(names, |vm| {
            let (keys, prototype) = (names.map(|name| vm.key(name)), vm.standard(Standard::ObjectPrototype));
            vm.literal_shape(prototype, &keys, &values)
        });
        self.shape(shape).admit_all(&values);
        self.new_object_of_shape(shape, &values)
    }

    /// `{ value, done }`
    pub fn new_iterator_result(&mut self, value: Value, done: bool) -> Gc<Object> {
        static NAMES: [&str; 2] = ["value", "done"];
        self.new_record(&NAMES, [value, done.into()])
    }

    /// `values` may include holes.
    #[inline(always)]
    pub fn new_array(&mut self, values: &[Value]) -> Gc<Array> {
        let shape = self.realm.array_shape;
        self.new_array_of_values(shape, Indexing::Int32, values)
    }

    /// An empty array with room to push.
    #[inline]
    pub fn new_array_with_capacity(&mut self, capacity: usize) -> Gc<Array> {
        let shape = self.realm.array_shape;
        self.new_array_of_shape(shape, Indexing::Int32, capacity)
    }

    /// An object literal. `keys` is the constant that lists its names.
    #[inline(always)]
    pub fn object_literal(
        &mut self,
        context: Gc<Boxed<Context>>,
        site: &mut AllocSite,
        keys: Gc<Values>,
        values: &[Value],
    ) -> Gc<Object> {
        if site.shape == ShapeId::NONE {
            site.shape = self.first_literal(context, keys, values);
        }
        self.shape(site.shape).admit_all(values);
        self.new_object_of_shape(site.shape, values)
    }

    #[cold]
    fn first_literal(&mut self, context: Gc<Boxed<Context>>, keys: Gc<Values>, values: &[Value]) -> ShapeId {
        let keys: Vec<Key> = keys.as_slice().iter().filter_map(|&name| Key::of_name(name)).collect();
        let prototype = self.standard(Standard::ObjectPrototype);
        self.barrier(context);
        self.literal_shape(prototype, &keys, values)
    }

    /// An array literal, born with the kind that its site's arrays reach.
    #[inline(always)]
    pub fn array_literal(&mut self, context: Gc<Boxed<Context>>, site: &mut AllocSite, values: &[Value]) -> Gc<Array> {
        site.elements = site.element_kind();
        let array = self.new_array_of_values(context.realm.array_shape, site.elements, values);
        if site.elements != Indexing::Any {
            site.cell = array.into();
            self.barrier(context);
        }
        array
    }
}
