//! Keys that the engine needs often. Others come from `Store::key`.

use crate::{Key, Store, trace_fields};

macro_rules! key_tables {
    ($($(#[$doc:meta])* $table:ident($make:expr) { $($field:ident = $text:literal,)* })*) => {$(
        $(#[$doc])*
        pub struct $table { $(#[doc = concat!("`", $text, "`")] pub $field: Key,)* }

        impl $table {
            pub(crate) fn new(store: &mut Store) -> $table {
                $table { $($field: $make(store, $text),)* }
            }

            /// The key with this text, if the table has it.
            pub fn named(&self, text: &str) -> Option<Key> {
                match text {
                    $($text => Some(self.$field),)*
                    _ => None,
                }
            }
        }

        trace_fields!($table { $($field),* });
    )*};
}

fn well_known(store: &mut Store, name: &str) -> Key {
    let description = store.new_string(&["Symbol.", name].concat());
    store.new_symbol(Some(description)).into()
}

key_tables! {
    /// Interned strings.
    Names(Store::key) {
        add = "add",
        apply = "apply",
        bigint = "bigint",
        boolean = "boolean",
        bound_prefix = "bound ",
        callee = "callee",
        cause = "cause",
        configurable = "configurable",
        construct = "construct",
        constructor = "constructor",
        default = "default",
        define_property = "defineProperty",
        delete_property = "deleteProperty",
        done = "done",
        enumerable = "enumerable",
        exec = "exec",
        r#false = "false",
        flags = "flags",
        function = "function",
        get = "get",
        get_own_property_descriptor = "getOwnPropertyDescriptor",
        get_prototype_of = "getPrototypeOf",
        groups = "groups",
        has = "has",
        index = "index",
        input = "input",
        is_extensible = "isExtensible",
        join = "join",
        keys = "keys",
        last_index = "lastIndex",
        length = "length",
        message = "message",
        name = "name",
        next = "next",
        null = "null",
        number = "number",
        object = "object",
        own_keys = "ownKeys",
        prevent_extensions = "preventExtensions",
        prototype = "prototype",
        r#return = "return",
        set = "set",
        set_prototype_of = "setPrototypeOf",
        size = "size",
        stack = "stack",
        stack_trace_limit = "stackTraceLimit",
        string = "string",
        symbol = "symbol",
        then = "then",
        throw = "throw",
        to_json = "toJSON",
        to_string = "toString",
        r#true = "true",
        undefined = "undefined",
        value = "value",
        value_of = "valueOf",
        writable = "writable",
    }

    /// The well-known symbols, which all realms share.
    Symbols(well_known) {
        async_dispose = "asyncDispose",
        async_iterator = "asyncIterator",
        dispose = "dispose",
        has_instance = "hasInstance",
        is_concat_spreadable = "isConcatSpreadable",
        iterator = "iterator",
        r#match = "match",
        match_all = "matchAll",
        replace = "replace",
        search = "search",
        species = "species",
        split = "split",
        to_primitive = "toPrimitive",
        to_string_tag = "toStringTag",
        unscopables = "unscopables",
    }
}
