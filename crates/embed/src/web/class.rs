//! Constructors that are not among the language's standard objects.

use surmise_runtime::*;

pub(super) struct Class {
    pub builtin: Builtin,
    /// The prototype's.
    pub members: &'static [Member],
    pub parent: Standard,
}

#[derive(Clone, Copy)]
struct Made {
    class: &'static Class,
    constructor: Gc<Object>,
    prototype: Gc<Object>,
}

trace_fields!(Made { constructor, prototype });

#[derive(Default)]
struct Classes {
    made: Vec<Made>,
}

trace_fields!(Classes { made });

impl Class {
    fn made(&'static self, vm: &mut Vm) -> Made {
        if let Some(&made) = vm.state::<Classes>().made.iter().find(|made| std::ptr::eq(made.class, self)) {
            return made;
        }
        let Names { constructor: constructor_key, prototype: prototype_key, .. } = vm.names;
        let parent = vm.standard(self.parent);
        let (constructor, prototype) = (vm.new_native(&self.builtin), vm.new_object_with_prototype(Some(parent)));
        vm.install_members(prototype, self.members);
        vm.add_property(prototype, constructor_key, constructor.into(), Attributes::HIDDEN);
        vm.reify(constructor);
        vm.add_property(constructor, prototype_key, prototype.into(), Attributes::empty());
        let made = Made { class: self, constructor, prototype };
        vm.state::<Classes>().made.push(made);
        made
    }

    pub fn constructor(&'static self, vm: &mut Vm) -> Gc<Object> {
        self.made(vm).constructor
    }

    pub fn prototype(&'static self, vm: &mut Vm) -> Gc<Object> {
        self.made(vm).prototype
    }

    /// What the object that a call of the constructor makes inherits from.
    pub fn prototype_for(&'static self, vm: &mut Vm, args: &Args) -> JsResult<Gc<Object>> {
        vm.require_new(args, self.builtin.name)?;
        let chosen = vm.get_value(args.new_target(), vm.names.prototype)?;
        Ok(chosen.as_object().unwrap_or_else(|| self.prototype(vm)))
    }
}
