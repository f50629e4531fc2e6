use surmise_runtime::*;

pub(crate) static DEFINITIONS: &[Definition] = &[];
