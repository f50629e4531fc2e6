//! Carrying a host's error through scripts, inside the `Error` object that stands for it.

use std::sync::Arc;

use surmise_runtime::{Attributes, Key, Kind, Standard, Thrown, Value as Raw, Vm, trace_fields};

use crate::shield::{Shielded, shield};

pub(crate) type Cause = Arc<Shielded<dyn std::error::Error + Send + Sync>>;

struct Carried {
    cause: Cause,
    /// A guess from its text.
    bytes: usize,
}

impl surmise_runtime::Trace for Carried {
    fn trace(&self, visitor: &mut surmise_runtime::Visitor) {
        visitor.retain(self.bytes);
    }
}

/// The private name under which an error object has it, out of the reach of scripts.
#[derive(Default)]
struct Name(Option<Key>);

trace_fields!(Name { 0 });

pub(crate) fn throw(vm: &mut Vm, cause: Box<dyn std::error::Error + Send + Sync>) -> Thrown {
    let cause = Arc::new(Shielded::new(cause));
    let message = shield(|| cause.to_string()).unwrap_or_else(|panic| panic.to_string());
    let error = vm.new_error(Standard::ErrorPrototype, &message).object();
    let key = vm.state::<Name>().0.unwrap_or_else(|| vm.new_private_name(None).into());
    vm.state::<Name>().0 = Some(key);
    vm.heap.charge(message.len());
    let carried = vm.new_instance_of_kind(Kind::Instance, None, Carried { cause, bytes: message.len() });
    vm.add_property(error, key, carried.into(), Attributes::empty());
    vm.throw(error)
}

pub(crate) fn of(vm: &mut Vm, thrown: Raw) -> Option<Cause> {
    let (object, key) = (thrown.as_object()?, vm.state::<Name>().0?);
    Some(object.slot(vm.lookup(object, key)?.slot).as_instance::<Carried>()?.cause.clone())
}
