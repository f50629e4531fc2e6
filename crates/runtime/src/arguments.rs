//! The `arguments` object.

use crate::*;

impl Vm {
    /// An `arguments` object that aliases nothing, for a call of `callee`.
    pub fn new_arguments(&mut self, code: &Code, callee: Gc<Object>, arguments: &[Value]) -> Gc<Object> {
        static SHAPES: [u8; 2] = [0; 2];
        let exposed = code.body().function.exposes_callee;
        let (callee, callee_attributes) = if exposed {
            (callee.into(), Attributes::HIDDEN)
        } else {
            let thrower = self.standard(Standard::ThrowTypeError).into();
            (Accessor { getter: thrower, setter: thrower }.into_value(self), Attributes::ACCESSOR)
        };
        let values = [arguments.len().into(), callee, self.standard(Standard::ArrayValues).into()];
        let shape = self.kept_shape(&SHAPES[usize::from(exposed)], |vm| {
            let keys = [
                (vm.names.length, Attributes::HIDDEN),
                (vm.names.callee, callee_attributes),
                (vm.symbols.iterator, Attributes::HIDDEN),
            ];
            let prototype = vm.standard(Standard::ObjectPrototype);
            let root = vm.root_shape(Kind::Arguments, Some(prototype), InlineSlots::for_literal(keys.len()));
            let root = vm.shape(root);
            keys.into_iter()
                .zip(values)
                .fold(root, |shape, ((key, attributes), value)| vm.extend_shape(shape, key, attributes, value))
                .id()
        });
        let object = self.new_object_of_shape(shape, &values);
        self.fill_elements(object, arguments);
        object
    }
}
