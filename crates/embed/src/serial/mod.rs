//! Serde, straight to and from the heap.

mod de;
mod keys;
mod records;
mod ser;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::convert::{from_js, into_js};
use crate::shield::shield;
use crate::{Error, Result, Value};

/// How deeply containers may nest, which bounds the stack that serde's own recursion takes.
const MAX_DEPTH: usize = 256;

/// Converts a value by its `Serialize` or `Deserialize`, with no JSON text or tree between.
///
/// Values look as they do in `serde_json`, except that nothing is lost: an integer beyond ±(2⁵³ − 1) is a BigInt,
/// NaN and the infinities stay, and bytes are a `Uint8Array`. Typed arrays, `Set`s and `Map`s can be read too, and a
/// property that is `undefined` counts as missing. A cycle, or nesting more than 256 deep, is an error. Errors name the
/// path to the fault.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Serde<T>(pub T);

impl<T> std::ops::Deref for Serde<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

into_js!([T: Serialize] Serde<T>, |Serde(value), vm| ser::serialize(vm, &value));
from_js!([T: DeserializeOwned] Serde<T>, |reader, raw| shield(|| de::deserialize(reader, raw))?.map(Serde));

impl Value {
    /// Short for converting to a [`Serde<T>`].
    pub fn deserialize<T: DeserializeOwned>(&self) -> Result<T> {
        self.to().map(|Serde(value)| value)
    }
}

/// An error on its way out of a value. It is one word, as each field's result carries one.
#[derive(Debug)]
struct Fault(Box<Details>);

#[derive(Debug)]
struct Details {
    error: Error,
    /// The bits of the object at which nesting became too deep. If that is met again further out, it is in a cycle.
    deepest: Option<u64>,
}

type Outcome<T> = std::result::Result<T, Fault>;

impl Fault {
    #[cold]
    fn too_deep(deepest: Option<u64>) -> Fault {
        let error = Error::type_error(format!("the value is nested more than {MAX_DEPTH} deep"));
        Fault(Box::new(Details { error, deepest }))
    }

    #[cold]
    fn map(self, change: impl FnOnce(Error) -> Error) -> Fault {
        Fault(Box::new(Details { error: change(self.0.error), deepest: self.0.deepest }))
    }
}

impl From<Error> for Fault {
    #[cold]
    fn from(error: Error) -> Fault {
        Fault(Box::new(Details { error, deepest: None }))
    }
}

impl std::fmt::Display for Fault {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.error.fmt(f)
    }
}

impl std::error::Error for Fault {}

impl serde::ser::Error for Fault {
    fn custom<T: std::fmt::Display>(message: T) -> Fault {
        Error::type_error(message.to_string()).into()
    }
}

impl serde::de::Error for Fault {
    fn custom<T: std::fmt::Display>(message: T) -> Fault {
        Error::type_error(message.to_string()).into()
    }
}
