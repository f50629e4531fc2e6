//! Property descriptors, complete and partial.

use crate::*;

/// A property that exists.
#[derive(Clone, Copy, Debug)]
pub struct OwnProperty {
    /// The value, or with [`Attributes::ACCESSOR`] what [`Accessor::in_slot`] reads.
    pub slot: Value,
    /// What may be done with it.
    pub attributes: Attributes,
}

impl OwnProperty {
    /// A property that holds a value.
    #[inline]
    pub fn data(value: Value, attributes: Attributes) -> OwnProperty {
        OwnProperty { slot: value, attributes }
    }

    /// What `Object.getOwnPropertyDescriptor` gives.
    pub fn to_object(self, vm: &mut Vm) -> Gc<Object> {
        static DATA: [&str; 4] = ["value", "writable", "enumerable", "configurable"];
        static ACCESSOR: [&str; 4] = ["get", "set", "enumerable", "configurable"];
        let (names, first, second) = match self.accessor() {
            Some(Accessor { getter, setter }) => (&ACCESSOR, getter, setter),
            None => (&DATA, self.slot, self.is_writable().into()),
        };
        vm.new_record(names, [first, second, self.is_enumerable().into(), self.is_configurable().into()])
    }

    /// `None` for an accessor.
    #[inline]
    pub fn value(self) -> Option<Value> {
        (!self.attributes.contains(Attributes::ACCESSOR)).then_some(self.slot)
    }

    /// Its getter and setter, if it has those.
    #[inline]
    pub fn accessor(self) -> Option<Accessor> {
        self.attributes.contains(Attributes::ACCESSOR).then(|| Accessor::in_slot(self.slot))
    }

    /// Whether it may be assigned.
    #[inline]
    pub fn is_writable(self) -> bool {
        self.attributes.contains(Attributes::WRITABLE)
    }

    /// Whether `for`-`in` lists it.
    #[inline]
    pub fn is_enumerable(self) -> bool {
        self.attributes.contains(Attributes::ENUMERABLE)
    }

    /// Whether it may be deleted or redefined.
    #[inline]
    pub(crate) fn is_configurable(self) -> bool {
        self.attributes.contains(Attributes::CONFIGURABLE)
    }

    /// The value, or what the getter gives for `receiver`.
    #[inline]
    pub fn read(self, vm: &mut Vm, receiver: Value) -> JsResult {
        match self.accessor() {
            None => Ok(self.slot),
            Some(accessor) if accessor.getter.is_undefined() => Ok(Value::UNDEFINED),
            Some(accessor) => vm.call(accessor.getter, receiver, &[]),
        }
    }
}

/// A request to create or change a property.
#[derive(Clone, Copy, Debug, Default)]
pub struct Descriptor {
    /// The field of this name, if it is present.
    pub value: Option<Value>,
    /// The field of this name, if it is present.
    pub writable: Option<bool>,
    /// The field of this name, if it is present.
    pub get: Option<Value>,
    /// The field of this name, if it is present.
    pub set: Option<Value>,
    /// The field of this name, if it is present.
    pub enumerable: Option<bool>,
    /// The field of this name, if it is present.
    pub configurable: Option<bool>,
}

impl From<OwnProperty> for Descriptor {
    fn from(property: OwnProperty) -> Descriptor {
        Descriptor {
            value: property.value(),
            writable: property.value().map(|_| property.is_writable()),
            get: property.accessor().map(|accessor| accessor.getter),
            set: property.accessor().map(|accessor| accessor.setter),
            enumerable: Some(property.is_enumerable()),
            configurable: Some(property.is_configurable()),
        }
    }
}

impl Descriptor {
    /// A complete descriptor of a property that holds a value.
    #[inline]
    pub fn data(value: Value, attributes: Attributes) -> Descriptor {
        OwnProperty::data(value, attributes).into()
    }

    /// Whether it has `get` or `set`.
    #[inline]
    pub(crate) fn is_accessor(&self) -> bool {
        self.get.is_some() || self.set.is_some()
    }

    /// Whether it has `value` or `writable`.
    #[inline]
    pub(crate) fn is_data(&self) -> bool {
        self.value.is_some() || self.writable.is_some()
    }

    /// Whether `current`, or its absence, may be changed like this.
    pub fn is_allowed(&self, vm: &mut Vm, current: Option<OwnProperty>, extensible: bool) -> bool {
        let Some(current) = current else { return extensible };
        if current.is_configurable() {
            return true;
        }
        let keeps_flags =
            self.configurable != Some(true) && self.enumerable.is_none_or(|flag| flag == current.is_enumerable());
        let keeps_content = match current.accessor() {
            Some(Accessor { getter, setter }) => {
                !self.is_data() && self.get.unwrap_or(getter) == getter && self.set.unwrap_or(setter) == setter
            }
            None if current.is_writable() => !self.is_accessor(),
            None => {
                !self.is_accessor()
                    && self.writable != Some(true)
                    && self.value.is_none_or(|value| vm.same_value(value, current.slot))
            }
        };
        keeps_flags && keeps_content
    }

    /// The property that results from applying this to `current`, or to nothing.
    pub(crate) fn applied_to(&self, vm: &mut Vm, current: Option<OwnProperty>) -> OwnProperty {
        let current = current.unwrap_or(OwnProperty::data(Value::UNDEFINED, Attributes::empty()));
        let mut attributes = Attributes::empty();
        attributes.set(Attributes::ENUMERABLE, self.enumerable.unwrap_or(current.is_enumerable()));
        attributes.set(Attributes::CONFIGURABLE, self.configurable.unwrap_or(current.is_configurable()));
        let slot = if self.is_accessor() {
            attributes |= Attributes::ACCESSOR;
            let old = current.accessor().unwrap_or_default();
            Accessor { getter: self.get.unwrap_or(old.getter), setter: self.set.unwrap_or(old.setter) }.into_value(vm)
        } else if self.is_data() {
            attributes.set(Attributes::WRITABLE, self.writable.unwrap_or(current.is_writable()));
            self.value.or(current.value()).unwrap_or_default()
        } else {
            attributes |= current.attributes & (Attributes::WRITABLE | Attributes::ACCESSOR);
            current.slot
        };
        OwnProperty { slot, attributes }
    }

    /// Reads the object that `Object.defineProperty` takes.
    pub fn from_value(vm: &mut Vm, value: Value) -> JsResult<Descriptor> {
        let object = value
            .as_object()
            .ok_or_else(|| vm.type_error(format!("Property description must be an object: {}", vm.describe(value))))?;
        let field =
            |vm: &mut Vm, key| if vm.has_property(object, key)? { vm.get(object, key).map(Some) } else { Ok(None) };
        let function = |vm: &mut Vm, key, role| match field(vm, key)? {
            Some(found) if !found.is_undefined() && !found.is_callable() => {
                Err(vm.type_error(format!("{role} must be a function: {}", vm.describe(found))))
            }
            found => Ok(found),
        };
        let Names { enumerable, configurable, value, writable, get, set, .. } = vm.names;
        let descriptor = Descriptor {
            enumerable: field(vm, enumerable)?.map(Value::is_truthy),
            configurable: field(vm, configurable)?.map(Value::is_truthy),
            value: field(vm, value)?,
            writable: field(vm, writable)?.map(Value::is_truthy),
            get: function(vm, get, "Getter")?,
            set: function(vm, set, "Setter")?,
        };
        if descriptor.is_accessor() && descriptor.is_data() {
            return Err(vm.type_error(
                "Invalid property descriptor. Cannot both specify accessors and a value or writable attribute",
            ));
        }
        Ok(descriptor)
    }

    /// As scripts see it.
    pub fn to_object(self, vm: &mut Vm) -> Gc<Object> {
        let Names { enumerable, configurable, value, writable, get, set, .. } = vm.names;
        let flag = |flag: Option<bool>| flag.map(Value::bool);
        let fields = [
            (value, self.value),
            (writable, flag(self.writable)),
            (get, self.get),
            (set, self.set),
            (enumerable, flag(self.enumerable)),
            (configurable, flag(self.configurable)),
        ];
        let object = vm.new_object();
        for (key, field) in fields {
            field.inspect(|&field| vm.add_property(object, key, field, Attributes::DEFAULT));
        }
        object
    }
}
